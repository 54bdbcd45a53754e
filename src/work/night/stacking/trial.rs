//! The trial merge: all that waits, in the order of the report, on the base as it is now.

use serde::{Deserialize, Serialize};

use super::{OnConflict, RestackResult, Stacker};
use crate::base::failure::Result;
use crate::engine::checks::in_worktree;
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::Folder;
use crate::engine::worktree::{Site, Worktree};
use crate::rules::checks::Routine;
use crate::rules::decisions::Base;
use crate::system::git::{Branch, Git, Merge, RefName};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;
use crate::work::night::{NightSummary, Report};
use crate::work::run::RunJob;

/// The delivered branches, merged in order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The commit that they were merged into.
    pub onto: String,
    /// Where it is kept: the night's branch, unless a person has taken that over.
    #[serde(default)]
    pub branch: String,
    /// The items that are in it.
    pub merged: Vec<usize>,
    pub conflicts: Vec<Conflict>,
    /// Of the checks on the result.
    pub verdict: CheckResults,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    pub item: usize,
    pub files: Vec<String>,
    /// The merged items that changed those files. With none, the base did.
    pub with: Vec<usize>,
    /// Why it is left, if resolving it was tried.
    #[serde(default)]
    pub why: String,
}

impl Trial {
    pub fn is_sound(&self) -> bool {
        self.conflicts.is_empty() && self.verdict.red.is_empty()
    }
}

/// The commit that a person's merge would go into, even if that branch has been rewritten.
pub async fn base_now(git: Git<'_>, base: &Base, has_pull_requests: bool) -> Result<String> {
    let tip = match base.name.strip_prefix("origin/") {
        Some(branch) if has_pull_requests => git.fetch_branch("origin", branch).await?,
        _ => git.resolve(&base.name).await?,
    };
    Ok(match tip {
        // On no branch, the person may simply have gone somewhere else.
        Some(tip) if base.name != "HEAD" || git.is_ancestor(&base.commit, &tip).await? => tip.into(),
        _ => base.commit.clone(),
    })
}

impl Stacker<'_> {
    /// Merges what waits for a merge, checks the result, and keeps it on the night's branch. An item whose conflict
    /// stays unresolved is left out, with all that is built on it. `None` if nothing waits.
    pub async fn try_all(&mut self, folder: &Folder, night: &mut NightSummary) -> Result<Option<Trial>> {
        let run = self.run;
        let repository = self.repository;
        let mut jobs = Vec::<(usize, RunJob)>::new();
        let order = night.merge_order();
        for &id in &order {
            let Some(its_run) = &night.items[id].run else { continue };
            jobs.push((id, Folder::of(repository, its_run).input(run.machine()).await?));
        }
        // The checks are those that were agreed last.
        let Some((_, last)) = jobs.iter().max_by_key(|(id, _)| night.items[*id].has_worked()) else { return Ok(None) };
        let routine = joint_routine(last, &[]);
        let site = Site { repository, root: &last.root, routine: &routine };
        let onto = self.onto.clone();
        let work = async |worktree: &Worktree| {
            let mut trial = Box::pin(self.merge_in_order(worktree, night, &order)).await?;
            if trial.merged.is_empty() {
                return Ok(Some(trial));
            }
            let mut worktree = worktree.clone();
            let merged = jobs.iter().filter(|(id, _)| trial.merged.contains(id));
            worktree.routine = joint_routine(last, &merged.map(|(_, job)| job).collect::<Vec<_>>());
            trial.branch = keep(&worktree, folder, &night.branch).await?;
            trial.verdict = checks::prove(&worktree, Some(&onto), last.overlap_checks).await?;
            Ok(Some(trial))
        };
        in_worktree(run, &site, run.id(), &onto, work).await
    }

    /// Resolves the conflicts among all that the item `id` needs, as the trial merge would later.
    pub async fn line_up_blockers(&mut self, night: &mut NightSummary, id: usize) -> Result<()> {
        let order = with_all_beneath(night, night.items[id].blockers.clone());
        self.line_up(night, id, &order).await
    }

    /// Puts the item `id`, which has just been delivered, on top of the waiting ones that it conflicts with. By the
    /// end of the night there may be neither money nor time for that.
    pub async fn line_up_newcomer(&mut self, night: &mut NightSummary, id: usize) -> Result<()> {
        let Some(own) = self.waiting(&night.items[id].key).filter(|own| own.url.is_none()) else { return Ok(()) };
        let own_files = self.git().changed_files(&own.base, own.tip()).await?;
        let mut order = with_all_beneath(night, night.items[id].blockers.clone());
        let mut overlapping = Vec::new();
        for other in night.merge_order().into_iter().filter(|other| *other != id && !order.contains(other)) {
            let Some(branch) = &night.items[other].branch else { continue };
            let files = self.git().changed_files(&branch.base, &branch.head).await?;
            overlapping.extend(files.iter().any(|path| own_files.contains(path)).then_some(other));
        }
        if overlapping.is_empty() {
            return Ok(());
        }
        order = with_all_beneath(night, [order, overlapping].concat());
        // Nothing is built on a newcomer yet, so it is the one to move.
        if !order.contains(&id) {
            order.push(id);
        }
        self.line_up(night, id, &order).await
    }

    /// Merges in a worktree that is named after the item `id` and not set up, for the sake of the resolutions alone.
    async fn line_up(&mut self, night: &mut NightSummary, id: usize, order: &[usize]) -> Result<()> {
        let run = self.run;
        let repository = self.repository;
        let onto = self.onto.clone();
        let site = Site { repository, root: &repository.root, routine: &Routine::default() };
        let work = async |worktree: &Worktree| self.merge_in_order(worktree, night, order).await;
        in_worktree(run, &site, &format!("{}-{id}", run.id()), &onto, work).await.map(drop)
    }

    async fn merge_in_order(
        &mut self,
        worktree: &Worktree,
        night: &mut NightSummary,
        order: &[usize],
    ) -> Result<Trial> {
        let mut trial = Trial { onto: self.onto.clone(), branch: night.branch.clone(), ..Trial::default() };
        for &id in order {
            let is_left_out = |blocker: &usize| order.contains(blocker) && !trial.merged.contains(blocker);
            if night.items[id].branch.is_none() || night.items[id].blockers.iter().any(is_left_out) {
                continue;
            }
            let Some(mut conflict) = self.merge_one(worktree, night, id, &trial.merged).await? else {
                trial.merged.push(id);
                continue;
            };
            let outcome = self.put_behind_the_others(night, &mut conflict).await?;
            if outcome == RestackResult::Left || self.merge_one(worktree, night, id, &trial.merged).await?.is_some() {
                trial.conflicts.push(conflict);
                continue;
            }
            trial.merged.push(id);
        }
        Ok(trial)
    }

    async fn merge_one(
        &self,
        worktree: &Worktree,
        night: &NightSummary,
        id: usize,
        merged: &[usize],
    ) -> Result<Option<Conflict>> {
        let entry = &night.items[id];
        let head = entry.branch.as_ref().map_or("", |branch| &branch.head);
        let Merge::Conflict(files) = worktree.merge(head, Some(&format!("Merge {}", entry.title))).await? else {
            return Ok(None);
        };
        let mut with = Vec::new();
        for (other, branch) in merged.iter().filter_map(|other| Some((*other, night.items[*other].branch.as_ref()?))) {
            let changed = self.git().changed_files(&branch.base, &branch.head).await?;
            with.extend(changed.iter().any(|path| files.contains(path)).then_some(other));
        }
        Ok(Some(Conflict { item: id, files, with, why: String::new() }))
    }

    /// Moves the item's branch on top of those that it conflicts with, so that its own merge holds the resolution.
    async fn put_behind_the_others(
        &mut self,
        night: &mut NightSummary,
        conflict: &mut Conflict,
    ) -> Result<RestackResult> {
        let key = night.items[conflict.item].key.clone();
        let Some(delivered) = self.waiting(&key).cloned().filter(|_| self.on_conflict == OnConflict::Resolve) else {
            return Ok(RestackResult::Left);
        };
        let others: Vec<&str> = conflict.with.iter().map(|other| &*night.items[*other].key).collect();
        let restacked = self.move_one(delivered, &others).await?;
        match self.waiting(&key) {
            Some(moved) if restacked.outcome != RestackResult::Left => night.items[conflict.item].deliver(moved),
            _ => conflict.why = restacked.detail,
        }
        Ok(restacked.outcome)
    }
}

/// For checking several items together: the project's commands as `last` has them, and each record's own checks.
pub fn joint_routine(last: &RunJob, jobs: &[&RunJob]) -> Routine {
    let mut routine = last.terms.routine.clone();
    routine.checks.retain(|check| !check.is_from_the_record());
    for check in jobs.iter().flat_map(|job| &job.terms.routine.checks) {
        if check.is_from_the_record() && !routine.checks.contains(check) {
            routine.checks.push(check.clone());
        }
    }
    routine
}

/// Deletes the latest night's branch once nothing waits, or its trial no longer counts. It may hold rejected work.
pub async fn discard_trial(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    let Some(Report { summary, state, .. }) = Report::since(machine, repository, None).await?.pop() else {
        return Ok(());
    };
    if summary.trial.is_some() && !summary.merge_order().is_empty() {
        return Ok(());
    }
    let git = Git::new(machine, &repository.root);
    let written = Written::load(machine, &Folder::of(repository, &state.id)).await?;
    match git.find_branch(&summary.branch).await?.filter(|branch| written.is_still_ours(branch)) {
        Some(branch) => git.delete_branch_at(&summary.branch, &branch.tip).await,
        None => Ok(()),
    }
}

/// Every tip that a night has put on its branch.
#[derive(Default, Serialize, Deserialize)]
struct Written {
    tips: Vec<String>,
}

impl Written {
    const FILE: &str = "trials.json";

    async fn load(machine: &dyn Machine, folder: &Folder) -> Result<Self> {
        Ok(store::read(machine, &folder.path(Self::FILE)).await?.unwrap_or_default())
    }

    fn is_still_ours(&self, branch: &Branch) -> bool {
        branch.checked_out_in.is_none() && self.tips.iter().any(|tip| branch.tip == *tip)
    }
}

/// Those of `items` that wait for a merge, and all that they are on top of, in the order to merge them.
fn with_all_beneath(night: &NightSummary, mut items: Vec<usize>) -> Vec<usize> {
    let mut order = night.merge_order();
    for id in order.iter().rev() {
        if items.contains(id) {
            items.extend(night.beneath(*id));
        }
    }
    order.retain(|id| items.contains(id));
    order
}

/// Puts the worktree's head on the branch `wanted`. One that a person has moved or checked out is theirs, so it then
/// takes `wanted-2`, and so on. Returns the name that it took.
async fn keep(worktree: &Worktree, folder: &Folder, wanted: &str) -> Result<String> {
    let git = worktree.git();
    let head = worktree.head();
    let mut written = Written::load(git.machine, folder).await?;
    let mut name = wanted.to_owned();
    let mut number = 1;
    let former_tip = loop {
        match git.find_branch(&name).await? {
            None => break None,
            Some(branch) if written.is_still_ours(&branch) => break Some(branch.tip),
            Some(_) => number += 1,
        }
        name = format!("{wanted}-{number}");
    };
    written.tips.push(head.clone());
    store::write(git.machine, &folder.path(Written::FILE), &written).await?;
    git.move_ref(&RefName::branch(&name), former_tip.as_deref(), &head, "thirdshift trial").await?;
    Ok(name)
}
