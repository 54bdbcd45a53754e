//! What earlier work on an item means for a new run: nothing left to do, or a branch that is held.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::one_line;
use crate::engine::workflow::Folder;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate, DeliveredBranch, rejections};
use crate::work::consent::Agreements;
use crate::work::run::RunJob;

/// Why there is nothing to build, as a line.
pub async fn already_done(
    context: &Context,
    project: &Project,
    job: &RunJob,
    fates: &mut [(DeliveredBranch, BranchFate)],
    is_dry: bool,
) -> Result<Option<String>> {
    let title = one_line(&job.terms.item.title);
    let content = job.terms.content_fingerprint();
    if job.spec_is_stamped("handover completed") {
        return Ok(Some(format!("\"{title}\" is marked as completed in its spec. To build more, change that.\n")));
    }
    let former = branches::former_key(&*context.machine, &job.root, &job.terms.item.key, fates).await?;
    let is_own = |it: &DeliveredBranch| {
        it.key == job.terms.item.key && it.content == content || Some(&it.key) == former.as_ref()
    };
    let Some(own) = fates.iter_mut().rfind(|(delivered, _)| is_own(delivered)) else { return Ok(None) };
    rejections::look_for(context, project, std::slice::from_mut(own), !is_dry).await?;
    let (delivered, fate) = own;
    Ok(match fate {
        BranchFate::Waiting if let Some(why) = &delivered.seen.held => {
            return Err(held(format!("{} is held: {why}", delivered.branch)));
        }
        BranchFate::Waiting if delivered.seen.moved_to.is_some() => None,
        BranchFate::Waiting => {
            Some(format!("\"{title}\" is delivered, and {} waits for your merge.\n", delivered.branch))
        }
        BranchFate::Merged(_) => Some(format!("\"{title}\" is merged. `thirdshift ship --merged` records that.\n")),
        BranchFate::Dropped => None,
    })
}

pub async fn refuse_obstacle(
    machine: &dyn Machine,
    repository: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
    job: &RunJob,
) -> Result<()> {
    let obstacle = branches::obstacle(machine, repository, fates, &job.terms.item.key, job.branch()).await?;
    obstacle.map(held).map_or(Ok(()), Err)
}

fn held(message: String) -> Failure {
    Failure::new(Reason::BranchHeld, message)
}

/// A finished run would repeat its approval, which is of another commit. One with fixes to build has an agreement.
pub async fn refuse_outdated(machine: &dyn Machine, repository: &Repository, folder: &Folder) -> Result<()> {
    let fates = branches::fates(machine, repository).await?;
    refuse_obstacle(machine, repository, &fates, &folder.input(machine).await?).await?;
    let Some((delivered, _)) = fates.iter().find(|(delivered, _)| delivered.run == folder.id) else {
        return Ok(());
    };
    let project = Project { repository: Some(repository.clone()), ..Project::default() };
    if delivered.seen.moved_to.is_some()
        && Agreements::of(machine, &project)?.held(&folder.id, &delivered.key).await.is_err()
    {
        let message = format!(
            "{} has changed since it was approved. To check and review it anew, run \"{}\" again.",
            delivered.branch, delivered.title
        );
        return Err(Failure::new(Reason::ReviewUnbound, message));
    }
    Ok(())
}
