//! Putting delivered branches together: beneath an item that needs several, and all of them at the end.

use serde::{Deserialize, Serialize};

use super::proof::in_worktree;
use super::{Conflict, NightSummary, Trial};
use crate::base::failure::Result;
use crate::engine::checks;
use crate::engine::workflow::{Folder, Run};
use crate::engine::worktree::{Site, Worktree};
use crate::rules::checks::Routine;
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::system::store;
use crate::work::run::RunJob;

/// A commit, or the files whose conflict stands in its way.
pub type Joined = Result<String, Vec<String>>;

/// One commit that holds all of `commits`. It merges only if none of them does. `name` is for its worktree.
pub async fn join(run: &Run, repository: &Repository, name: &str, commits: &[&str], title: &str) -> Result<Joined> {
    let tips = match commits {
        [only] => (*only).to_owned(),
        _ => {
            Git::new(run.machine(), &repository.root).run(&[&["merge-base", "--independent"], commits].concat()).await?
        }
    };
    let Some((first, others)) = tips.split_once('\n') else { return Ok(Ok(tips)) };
    let site = Site { repository, root: &repository.root, routine: &Routine::default() };
    in_worktree(run, &site, name, first, async |worktree| {
        for other in others.lines() {
            if let Err(files) = merge(worktree, other, &format!("Merge the work that {title} needs")).await? {
                return Ok(Err(files));
            }
        }
        Ok(Ok(worktree.head()))
    })
    .await
}

/// Merges what waits for a merge into `onto`, in the order of the report, checks the result, and keeps it on the
/// night's branch. An item that conflicts is left out, with all that is built on it. `None` if nothing waits.
pub async fn try_all(
    run: &Run,
    repository: &Repository,
    (folder, night): (&Folder, &NightSummary),
    onto: &str,
) -> Result<Option<Trial>> {
    let (order, mut jobs) = (night.merge_order(), Vec::<(usize, RunJob)>::new());
    for (id, run_id) in order.iter().filter_map(|id| Some((*id, night.items[*id].run.as_ref()?))) {
        jobs.push((id, Folder::of(repository, run_id).input(run.machine()).await?));
    }
    // The checks are those that were agreed last.
    let Some((_, last)) = jobs.iter().max_by_key(|(id, _)| night.items[*id].has_worked()) else { return Ok(None) };
    let mut routine = last.terms.routine.clone();
    routine.checks.retain(|check| check.name != "record");
    let site = Site { repository, root: &last.root, routine: &routine };
    let work = async |worktree: &Worktree| {
        let mut trial = Trial {
            onto: onto.into(),
            branch: night.branch.clone(),
            merged: vec![],
            conflicts: vec![],
            verdict: Default::default(),
        };
        for &id in &order {
            let entry = &night.items[id];
            let lacks = |blocker: &usize| order.contains(blocker) && !trial.merged.contains(blocker);
            let Some(branch) = entry.branch.as_ref().filter(|_| !entry.blockers.iter().any(lacks)) else { continue };
            match merge(worktree, &branch.head, &format!("Merge {}", entry.title)).await? {
                Ok(_) => trial.merged.push(id),
                Err(files) => {
                    let with = changers(worktree, night, &trial.merged, &files).await?;
                    trial.conflicts.push(Conflict { item: id, files, with });
                }
            }
        }
        if !trial.merged.is_empty() {
            let mut worktree = worktree.clone();
            let merged = jobs.iter().filter(|(id, _)| trial.merged.contains(id));
            for check in merged.flat_map(|(_, job)| &job.terms.routine.checks).filter(|check| check.name == "record") {
                if !worktree.routine.checks.contains(check) {
                    worktree.routine.checks.push(check.clone());
                }
            }
            trial.branch = keep(run, &worktree, folder, &night.branch).await?;
            trial.verdict = checks::prove(&worktree, Some(onto), last.overlap_checks).await?;
        }
        Ok(Some(trial))
    };
    in_worktree(run, &site, run.id(), onto, work).await
}

/// Puts the worktree's head on the branch `name`. One that a person has moved or checked out is theirs, so it then
/// takes `name-2`, and so on. Returns the name that it took.
async fn keep(run: &Run, worktree: &Worktree, folder: &Folder, name: &str) -> Result<String> {
    #[derive(Default, Serialize, Deserialize)]
    struct Written {
        tips: Vec<String>,
    }
    let (path, head) = (folder.path("trials.json"), worktree.head());
    let mut written: Written = store::read(run.machine(), &path).await?.unwrap_or_default();
    for name in std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}"))) {
        let (tip, place) = worktree.git().branch(&name).await?.unwrap_or_default();
        if tip.is_empty() || (place.is_empty() && written.tips.contains(&tip)) {
            written.tips.push(head.clone());
            store::write(run.machine(), &path, &written).await?;
            let branch = format!("refs/heads/{name}");
            worktree
                .write(&["update-ref", "--create-reflog", "-m", "thirdshift trial", &branch, &head, &tip], "")
                .await?;
            return Ok(name);
        }
    }
    unreachable!("some name is free")
}

async fn merge(worktree: &Worktree, commit: &str, message: &str) -> Result<Joined> {
    attempt(worktree, &["merge", "--quiet", "--no-ff", "--no-verify-signatures", "-m", message, commit], "merge").await
}

/// Runs a merge, a rebase or a cherry-pick, which `command` names, and undoes one that conflicts.
pub(super) async fn attempt(worktree: &Worktree, args: &[&str], command: &str) -> Result<Joined> {
    let Err(failure) = worktree.move_head(args).await else { return Ok(Ok(worktree.head())) };
    let files = worktree.names(&["diff", "-z", "--name-only", "--diff-filter=U"]).await?;
    if files.is_empty() {
        return Err(failure);
    }
    worktree.write(&[command, "--abort"], "").await.map(|_| Err(files))
}

/// Those of `merged` whose own work changed one of the files.
async fn changers(worktree: &Worktree, night: &NightSummary, merged: &[usize], files: &[String]) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for (id, branch) in merged.iter().filter_map(|id| Some((*id, night.items[*id].branch.as_ref()?))) {
        let changed = worktree.names(&["diff-tree", "-r", "-z", "--name-only", &branch.base, &branch.head]).await?;
        found.extend(changed.iter().any(|path| files.contains(path)).then_some(id));
    }
    Ok(found)
}
