//! Where a change goes in the branch's history. A fix is folded into the work that it mends.
//!
//! That happens as the fix is committed, before its checks and its review, so the commit that they see is the one that
//! is delivered. Only this pass's own commits are ever rewritten, and none that anything else holds.

use serde::{Deserialize, Serialize};

use super::pass::Pass;
use super::setting::Setting;
use crate::base::failure::Result;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::rules::config::Bot;
use crate::system::git::{Change, Identity, Log, Logged, NewCommit};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A new commit on top, whatever is there.
    OnTop,
    /// A new commit, which takes in the unfinished work that a stop left.
    AsWork,
    /// The commit of the work that it mends. If none may be rewritten, like [`Self::AsWork`].
    Folded,
}

/// This commit and all beneath it stay as they are.
#[derive(Serialize, Deserialize)]
struct Floor {
    in_pass: usize,
    floor: String,
}

pub(super) struct History<'a> {
    pub setting: &'a Setting<'a>,
    pub worktree: &'a Worktree,
}

impl History<'_> {
    /// Call it once the branch is taken. A pass begins with what a person has seen or committed.
    pub async fn set_floor(&self, pass: &Pass) -> Result<()> {
        let Setting { run, job, progress, .. } = self.setting;
        let floors = floors(run)?;
        // Work is pushed only after a review, and not every clone keeps a record of that.
        let may_be_pushed = job.terms.destination.remote().is_some() && progress.summary().review.is_some();
        if may_be_pushed || floors.last().is_none_or(|last| last.in_pass != pass.number) {
            let floor = Floor { in_pass: pass.number, floor: self.worktree.head() };
            run.step(&floor_key(floors.len()), async |_| Ok(floor)).await?;
        }
        Ok(())
    }

    /// Makes the commits, and returns the new head, whose files are `tree`. No ref moves.
    pub async fn add(&self, tree: &str, message: &str, place: Place) -> Result<String> {
        let mut parent = self.worktree.head();
        let mut open = if place == Place::OnTop { Vec::new() } else { self.rewritable().await? };
        let unfinished = self.setting.job.unfinished_subject();
        while open.first().is_some_and(|newest| newest.subject == unfinished) {
            parent = open.remove(0).parents[0].to_string();
        }
        let changes = self.worktree.git().changes(&parent, tree).await?;
        if changes.is_empty() {
            return Ok(parent);
        }
        if place == Place::Folded
            && let Some(at) = self.mended_by(&changes, &open).await?
        {
            return self.fold(&changes, &open[..=at]).await;
        }
        self.commit(tree, &parent, message).await
    }

    pub async fn commit(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        let author = self.setting.job.tracker.bot.as_ref().and_then(identity_of);
        let commit = NewCommit { tree, parents: &[parent], message, author: author.as_ref() };
        Ok(self.worktree.git().make_commit(commit).await?.into())
    }

    /// Newest first.
    async fn rewritable(&self) -> Result<Vec<Logged>> {
        let Setting { run, job, .. } = self.setting;
        let git = self.worktree.git();
        let head = self.worktree.head();
        let Some(Floor { floor, .. }) = floors(run)?.pop().filter(|last| last.floor != head) else {
            return Ok(Vec::new());
        };
        let unshared = git.commits_only_on(job.branch(), &floor).await?;
        let commits = git.log(Log::of(&format!("{floor}..{head}"))).await?.into_iter();
        Ok(commits.take_while(|commit| commit.parents.len() == 1 && unshared.contains(&commit.id)).collect())
    }

    /// The place in `open` of the commit that last changed all of these files, else of the newest work.
    async fn mended_by(&self, changes: &[Change], open: &[Logged]) -> Result<Option<usize>> {
        let job = self.setting.job;
        let mut newest_work = None;
        for (at, commit) in open.iter().enumerate() {
            let files = self.worktree.git().changed_files(&commit.parents[0], &commit.id).await?;
            if files.iter().all(|file| job.is_paper(file)) {
                continue;
            }
            newest_work.get_or_insert(at);
            match changes.iter().filter(|change| files.contains(&change.path)).count() {
                0 => {}
                shared if shared == changes.len() => return Ok(Some(at)),
                _ => break,
            }
        }
        Ok(newest_work)
    }

    /// Makes `commits` anew, each with `changes` in it.
    async fn fold(&self, changes: &[Change], commits: &[Logged]) -> Result<String> {
        let mut head = commits[commits.len() - 1].parents[0].to_string();
        for commit in commits.iter().rev() {
            let tree = self.worktree.git().tree_with_changes(&commit.id, changes).await?;
            head = self.commit(&tree, &head, &commit.message).await?;
        }
        Ok(head)
    }
}

fn floors(run: &Run) -> Result<Vec<Floor>> {
    let mut floors = Vec::new();
    while let Some(floor) = run.recorded(&floor_key(floors.len()))? {
        floors.push(floor);
    }
    Ok(floors)
}

fn floor_key(earlier: usize) -> String {
    format!("floor-{}", earlier + 1)
}

/// GitHub shows a commit with this address as the app's.
fn identity_of(bot: &Bot) -> Option<Identity> {
    let app = bot.app.as_ref().filter(|_| bot.enabled)?.app_name.as_ref()?;
    let name = format!("{}[bot]", app.trim_end_matches("[bot]"));
    Some(Identity { email: format!("{name}@users.noreply.github.com"), name })
}
