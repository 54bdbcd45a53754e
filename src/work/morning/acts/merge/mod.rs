//! Merging delivered work into its base.
//!
//! The result is put together and checked in a worktree of ours. Only then does the base move, in one step.
//!
//! | File | Its job |
//! |---|---|
//! | `plan` | What is merged, in what order, and what is left out |
//! | `ci` | What a pull request's CI says against its merge |
//! | `combination` | The commits that the base would get, and their checks |
//! | `local` | Merging local branches |
//! | `signing` | Signing the commits of that |
//! | `pulls` | Merging through GitHub |
//! | `checkout` | Moving the person's checkout, whatever is uncommitted and wherever a kill falls |
//! | `hook` | The person's `post-merge` hook |
//! | `clearing` | Deleting the branches, shipping the entries and restacking the rest |

mod checkout;
mod ci;
mod clearing;
mod combination;
mod hook;
mod local;
mod plan;
mod pulls;
mod signing;

use futures_util::FutureExt;

pub(super) use self::checkout::{undo_unfinished, was_cut_short};
use self::hook::PostMergeHook;
pub(super) use self::plan::MergePlan;
use super::Outcome;
use crate::base::failure::Result;
use crate::engine::workflow::Run;
use crate::engine::worktree::Workbench;
use crate::project::Project;
use crate::rules::config::MergeMethod;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::night::proof;

#[derive(Clone, Default)]
pub struct Merge {
    /// Empty for all that waits.
    pub items: Vec<String>,
    /// In place of the config's.
    pub method: Option<MergeMethod>,
    pub skips_checks: bool,
    pub skips_restack: bool,
}

/// One merge while it goes on.
struct Merging<'a> {
    context: &'a Context,
    project: &'a Project,
    repository: &'a Repository,
    /// An errand, for the worktree and the checks.
    run: &'a Run,
    bench: &'a Workbench<'a>,
    plan: &'a MergePlan,
    /// The keys of the items that are on their base by now.
    merged: Vec<String>,
    /// The titles of the items whose entries have shipped in the merge's own last commit.
    shipped: Vec<String>,
    /// The titles of the entries that shipping has freed.
    became_ready: Vec<String>,
    outcome: Outcome,
}

impl MergePlan {
    pub async fn carry_out(&self, context: &Context, project: &Project) -> Result<Outcome> {
        let repository = project.require_repository()?;
        let work = async |run: &Run| {
            let bench = Workbench::new(run, repository, run.id());
            let merging = Merging {
                context,
                project,
                repository,
                run,
                bench: &bench,
                plan: self,
                merged: self.to_clear.iter().map(|delivered| delivered.key.clone()).collect(),
                shipped: Vec::new(),
                became_ready: Vec::new(),
                outcome: Outcome::new(),
            };
            let outcome = merging.carry_out().boxed_local().await;
            bench.close().await?;
            outcome
        };
        proof::errand(context, project, work).await
    }
}

impl<'a> Merging<'a> {
    async fn carry_out(mut self) -> Result<Outcome> {
        // Whatever has been merged by the time that something fails is still cleared up, and told.
        if let Err(failure) = self.merge_all().await {
            if self.merged.is_empty() || failure.reason.is_stop() {
                return Err(failure);
            }
            self.outcome.fall_short(failure.to_string());
        }
        for left_out in &self.plan.left_out {
            self.outcome.fall_short(left_out.clone());
        }
        if !self.merged.is_empty() {
            self.clear_up().boxed_local().await?;
        }
        Ok(self.outcome)
    }

    async fn merge_all(&mut self) -> Result<()> {
        self.merge_pulls().boxed_local().await?;
        self.merge_local().boxed_local().await
    }

    /// Moves the person's branch and their files, as a fast-forward of their own would.
    async fn advance_checkout(&mut self, from: &str, to: &str) -> Result<()> {
        checkout::advance(self.machine(), self.repository, from, to).await?;
        let to_tell = match self.run_hook(from, to).await {
            Ok(to_tell) => to_tell,
            // The merge stands.
            Err(failure) => Some(format!("No post-merge hook has run. {failure}")),
        };
        self.outcome.lines.extend(to_tell);
        Ok(())
    }

    /// Returns what to tell the person. It looks for the hook again, since the merge may have brought one.
    async fn run_hook(&self, from: &str, to: &str) -> Result<Option<String>> {
        let Some(hook) = PostMergeHook::find(self.machine(), self.repository).await? else { return Ok(None) };
        let objection = hook.objection(self.machine(), self.repository, from, to).await?;
        let was_announced = self.plan.hook.is_some();
        if objection.is_some() || !was_announced {
            return Ok(objection);
        }
        self.tell("Running your post-merge hook.").await;
        Ok(hook.run(self.machine(), self.repository, &self.project.root).await)
    }

    fn machine(&self) -> &'a dyn Machine {
        self.run.machine()
    }

    /// In the person's checkout.
    fn git(&self) -> Git<'a> {
        Git::new(self.machine(), &self.repository.root)
    }

    /// For a step that may take minutes.
    async fn tell(&self, progress: &str) {
        self.context.console.err(&format!("{progress}\n"));
        self.context.console.carry_on().await;
    }
}

fn not_merged(title: &str, why: &str) -> String {
    format!("Not merged: \"{title}\": {}.", why.trim_end_matches('.'))
}
