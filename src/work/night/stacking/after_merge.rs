//! What a merge means for the branches that still wait.
//!
//! Most need nothing: they still merge cleanly, and their own merge checks the result.

use super::moving::{Checking, Footing};
use super::{Restacked, Stacker};
use crate::base::failure::Result;
use crate::engine::workflow::Run;
use crate::engine::worktree::Workbench;
use crate::system::git::{Git, Merge};
use crate::system::places::Repository;
use crate::work::branches::{BranchFate, DeliveredBranch};

/// Puts those of the `waiting` branches on the user's HEAD that cannot stay where they are. It calls no agent.
pub async fn restack_after_merge(
    run: &Run,
    repository: &Repository,
    bench: &Workbench<'_>,
    fates: Vec<(DeliveredBranch, BranchFate)>,
    waiting: Vec<DeliveredBranch>,
) -> Result<Vec<Restacked>> {
    let head = Git::new(run.machine(), &repository.root).require_commit("HEAD").await?;
    let mut stacker = Stacker::knowing(run, repository, &head, fates);
    for delivered in stacker.lowest_first(waiting).await? {
        let can_stay = match stacker.footing(&delivered, &[]).await? {
            Ok(footing) => stacker.can_stay(bench, &delivered, &footing).await?,
            Err(_) => false,
        };
        if !can_stay {
            stacker.move_with(bench, delivered, &[], Checking::OnlyAfterAConflict).await?;
        }
    }
    Ok(stacker.done)
}

impl Stacker<'_> {
    async fn can_stay(&self, bench: &Workbench<'_>, delivered: &DeliveredBranch, footing: &Footing) -> Result<bool> {
        let git = self.git();
        // A squash or a rebase has put other commits in the place of those that it is built on.
        if footing.has_lost_work(git).await? {
            return Ok(false);
        }
        let Some(fork) = git.merge_base(&self.onto, &[delivered.tip()]).await? else { return Ok(false) };
        let own_files = git.changed_files(&fork, delivered.tip()).await?;
        let merged_files = git.changed_files(&fork, &self.onto).await?;
        if !own_files.iter().any(|path| merged_files.contains(path)) {
            return Ok(true);
        }
        let tried = bench.bare(&self.onto).await?.merge(delivered.tip(), None).await?;
        Ok(matches!(tried, Merge::Clean(_)))
    }
}
