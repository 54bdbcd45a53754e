//! Putting one branch's work on its base, in the way that the project merges.

use super::Stacker;
use super::replay::Move;
use crate::base::failure::Result;
use crate::engine::worktree::Worktree;
use crate::rules::commits;
use crate::rules::config::MergeMethod;
use crate::system::git::Merge;
use crate::work::branches::DeliveredBranch;
use crate::work::run::RunJob;

impl Stacker<'_> {
    /// The worktree's head is the base, with all that the branch is built on. A conflict leaves it there.
    pub async fn land(
        &self,
        worktree: &Worktree,
        delivered: &DeliveredBranch,
        job: &RunJob,
        method: MergeMethod,
    ) -> Result<Merge> {
        let git = worktree.git();
        let base = worktree.head();
        if method == MergeMethod::Merge {
            let subject = job.commit_style.subject("chore", &format!("Merge {}", delivered.title));
            let sign_off = Vec::from_iter(git.sign_off(job.commit_style.signs_off).await?);
            return worktree.merge(delivered.tip(), Some(&commits::message(&subject, "", &sign_off))).await;
        }
        let old_base = self.old_base(delivered, job, &base).await?;
        let step = Move { delivered, job, old_base: &old_base, new_base: &base };
        let landed = match method {
            MergeMethod::Squash => git.cherry_pick(&step.as_one_commit(git).await?).await?,
            _ => step.rebase(git).await?,
        };
        if matches!(landed, Merge::Conflict(_)) {
            worktree.check_out_detached(&base).await?;
        }
        Ok(worktree.follow(landed))
    }
}
