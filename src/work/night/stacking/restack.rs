//! After a person has merged some of what was delivered: putting the rest on their HEAD, and checking it again.

use super::{OnConflict, RestackResult, Restacked, Stacker};
use crate::base::failure::{Failure, Result};
use crate::engine::workflow::{Folder, Run};
use crate::project::Project;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate, local_name, order};
use crate::work::launch::{self, Launch};
use crate::work::night::{NightSummary, Report, proof, request};

#[derive(Default)]
pub struct Restack {
    /// Each that waits for a merge into the user's branch, in the order to merge them.
    pub branches: Vec<Restacked>,
    /// The latest night after that, if it is for the same branch.
    pub night: Option<NightSummary>,
}

/// With `resolving`, agents resolve conflicts within those limits, which are told first.
pub async fn restack(context: &Context, project: &Project, resolving: Option<&Launch>) -> Result<Restack> {
    let repository = project.require_repository()?;
    request::refuse_second(context, repository, "").await?;
    let Some(launch) = resolving else {
        let work = async |run: &Run| Box::pin(move_all(run, repository, OnConflict::Leave)).await;
        return Box::pin(proof::errand(context, project, work)).await;
    };
    launch::refuse_in_agent(context)?;
    context.only_a_person("have agents resolve conflicts")?;
    let agents = launch.agents(context, project).await?;
    let budget = launch.budget(project.config.review_budget());
    context.console.err(&format!("{}\n", launch::limits(budget, &agents)));
    let work = async |run: &Run| {
        let restack = move_all(run, repository, OnConflict::Resolve).await;
        context.console.err(&format!("Spent: {}.\n", run.spent().describe()));
        restack
    };
    Box::pin(proof::errand_with(context, project, agents, budget, work)).await
}

/// The item `key` has a new head, or is rejected. The local branches on top of it follow that, and stay on their base.
pub async fn restack_dependants(
    run: &Run,
    repository: &Repository,
    key: &str,
    on_conflict: OnConflict,
) -> Result<Vec<Restacked>> {
    let fates = branches::fates(run.machine(), repository).await?;
    let mut dependants = order::waiting(run.machine(), repository, &fates).await?;
    dependants.retain(|stacked| stacked.delivered.url.is_none() && stacked.beneath.iter().any(|other| other == key));
    let Some(first) = dependants.first() else { return Ok(Vec::new()) };
    let mut stacker = Stacker::new(run, repository, &first.ground, on_conflict).await?;
    Box::pin(stacker.move_all(dependants.into_iter().map(|stacked| stacked.delivered).collect())).await?;
    Ok(stacker.done)
}

async fn move_all(run: &Run, repository: &Repository, on_conflict: OnConflict) -> Result<Restack> {
    let machine = run.machine();
    let git = Git::new(run.machine(), &repository.root);
    let Some(head) = git.head_commit().await? else { return Ok(Restack::default()) };
    let mut stacker = Stacker::new(run, repository, &head, on_conflict).await?;
    let fates = stacker.fates.clone();
    let unmerged = || fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting).map(|(delivered, _)| delivered);
    let Some(first) = unmerged().next() else { return Ok(Restack::default()) };
    let elsewhere = || {
        let name = local_name(&first.into);
        Failure::usage(format!("Switch to the branch that you merge into, {name}, and restack from there."))
    };
    let trunk = branches::trunk(git, fates.iter().map(|(delivered, _)| delivered)).await?.ok_or_else(elsewhere)?;
    let is_for_trunk = async |into: &str| branches::is_for_trunk(git, &trunk, into, &fates).await;
    let mut waiting = Vec::new();
    for delivered in unmerged() {
        if is_for_trunk(&delivered.into).await? {
            let mut delivered = delivered.clone();
            if delivered.url.is_none() {
                delivered.into.clone_from(&trunk);
            }
            waiting.push(delivered);
        }
    }
    if waiting.is_empty() {
        return Err(elsewhere());
    }
    stacker.move_all(waiting.clone()).await?;

    let night = match Report::since(machine, repository, None).await?.pop() {
        // It is tried again, so that its report and its branch stay true.
        Some(Report { mut summary, state, .. }) if is_for_trunk(&summary.base.name).await? => {
            if !waiting.iter().any(|delivered| delivered.into == summary.base.name) {
                summary.base.name.clone_from(&trunk);
            }
            let folder = Folder::of(repository, &state.id);
            summary.gather(machine, repository, &head).await?;
            summary.trial = stacker.try_all(&folder, &mut summary).await?;
            summary.save(machine, &folder).await?;
            Some(summary)
        }
        _ => None,
    };
    Ok(Restack { branches: one_for_each_branch(stacker.done), night })
}

/// The trial merge may have moved a branch a second time. If it could not, the trial tells of that.
fn one_for_each_branch(tries: Vec<Restacked>) -> Vec<Restacked> {
    let mut branches: Vec<Restacked> = Vec::new();
    for tried in tries {
        match branches.iter_mut().find(|earlier| earlier.branch == tried.branch) {
            Some(_) if tried.outcome == RestackResult::Left => {}
            Some(earlier) => *earlier = Restacked { before: earlier.before.clone(), ..tried },
            None => branches.push(tried),
        }
    }
    branches
}
