//! Proving set-up and the checks in a throwaway worktree, while somebody is there to mend them.

use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};
use jiff::SignedDuration;

use crate::base::failure::{Reason, Result};
use crate::base::paths;
use crate::engine::agents::Agents;
use crate::engine::checks::{self, in_worktree};
use crate::engine::workflow::{Folder, Kind, Listing, Liveness, NewRun, Run};
use crate::engine::worktree::{Site, Worktree, folders};
use crate::project::Project;
use crate::rules::config::Budget;
use crate::system::context::Context;
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places::Repository;

/// Returns how long the checks take, also if they had passed before and did not run.
/// Exit 2 if set-up fails, or unless `may_be_red` a check.
pub async fn base(run: &Run, site: &Site<'_>, commit: &str, overlap: bool, may_be_red: bool) -> Result<SignedDuration> {
    let prove = async |worktree: &Worktree| {
        let verdict = Box::pin(checks::prove(worktree, None, overlap)).await?;
        if !verdict.red.is_empty() && !may_be_red {
            return Err(worktree.failed_trial(Reason::BaseRed, &verdict.failed_commands(), site.root).await?);
        }
        Ok(SignedDuration::from_secs(verdict.runs.iter().map(|run| run.seconds as i64).sum()))
    };
    in_worktree(run, site, run.id(), commit, prove).await
}

/// Gives `work` a run that calls no agent, is listed nowhere, and leaves no files. A signal stops it.
pub async fn errand<T>(context: &Context, project: &Project, work: impl AsyncFnOnce(&Run) -> Result<T>) -> Result<T> {
    errand_with(context, project, Agents::unused(project), project.config.night_budget(), work).await
}

/// The same for work that may call these agents.
pub async fn errand_with<T>(
    context: &Context,
    project: &Project,
    agents: Agents,
    budget: Budget,
    work: impl AsyncFnOnce(&Run) -> Result<T>,
) -> Result<T> {
    let run = open_errand(context, project, agents, budget).await?;
    let result = match select(context.console.signalled(), pin!(work(&run))).await {
        Either::Right((result, _)) => result,
        Either::Left((signal, work)) => {
            run.stop_for(signal);
            work.await
        }
    };
    remove_errand(&*context.machine, run.folder()).await?;
    result
}

async fn open_errand(context: &Context, project: &Project, agents: Agents, budget: Budget) -> Result<Run> {
    let machine = &*context.machine;
    // It may run in a host's process, and the sandbox holds back only the variables that it knows of.
    machine.refresh_variables().await?;
    let repository = project.require_repository()?;
    let apart = Repository { common_dir: repository.state("errands"), ..repository.clone() };
    Box::pin(clear_killed_errands(machine, repository, &apart)).await?;
    let new = NewRun { kind: Kind::Night, title: "", root: &project.root, budget, host: None, session: None };
    let folder = Folder::create(machine, &apart, new, &()).await?;
    let run = Run::open(context.machine.clone(), folder, Rc::new(agents)).await?;
    context.console.carry_on().await;
    Ok(run)
}

async fn remove_errand(machine: &dyn Machine, folder: &Folder) -> Result<()> {
    for name in files::file_names(machine, &folder.dir).await? {
        files::remove_if_present(machine, &folder.path(&name)).await?;
    }
    // Each goes only once it is empty.
    for dir in paths::ancestors(&folder.dir).take(4) {
        let _ = machine.remove(dir).await;
    }
    Ok(())
}

/// Nobody resumes an errand, so the next one removes its worktrees, whose names begin with its id.
async fn clear_killed_errands(machine: &dyn Machine, repository: &Repository, apart: &Repository) -> Result<()> {
    for (folder, state) in Listing::of(machine, apart).await?.read(machine).await {
        if folder.standing(machine, &state).await? == Liveness::Running {
            continue;
        }
        folder.put_to_rest(machine).await?;
        for dir in repository.all_linked_worktrees(machine).await? {
            if paths::file_name(&dir).starts_with(&folder.id) {
                folders::remove(machine, repository, paths::file_name(&dir)).await?;
            }
        }
        files::remove_tree(machine, &folder.dir).await?;
    }
    Ok(())
}
