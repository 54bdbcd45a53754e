//! A worktree's head, and how its files differ from that.

use super::Worktree;
use crate::base::failure::Result;
use crate::system::git::{Merge, RefName, TreeId};

impl Worktree {
    pub fn head(&self) -> String {
        self.head.borrow().clone()
    }

    /// Checks out the branch `name`, made or moved to `commit`. What is uncommitted is lost.
    pub async fn check_out_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.git().check_out_branch(name, commit).await?;
        self.read_head().await
    }

    /// Checks out `commit` on no branch. What is uncommitted is lost.
    pub async fn check_out_detached(&self, commit: &str) -> Result<()> {
        self.git().check_out_detached(commit).await?;
        self.read_head().await
    }

    /// Merges `commit` with a merge commit. A conflict is undone.
    pub async fn merge(&self, commit: &str, message: Option<&str>) -> Result<Merge> {
        Ok(self.follow(self.git().merge(commit, message).await?))
    }

    /// Takes note of where a merge, a pick or a rebase has left HEAD.
    pub fn follow(&self, merge: Merge) -> Merge {
        if let Merge::Clean(head) = &merge {
            self.head.replace(head.to_string());
        }
        merge
    }

    async fn read_head(&self) -> Result<()> {
        let head = self.git().require_commit("HEAD").await?;
        self.head.replace(head.into());
        Ok(())
    }

    /// What is staged, less what holds a secret. Every commit of a worktree's files is of this.
    pub async fn tree_to_commit(&self) -> Result<TreeId> {
        self.withhold_secrets().await?;
        self.git().staged_tree().await
    }

    /// Makes `commit`, whose files are those of the worktree, the head.
    pub async fn advance(&self, commit: String, refs: &[impl AsRef<str>]) -> Result<()> {
        let refs: Vec<RefName> = refs.iter().map(|name| RefName::full(name.as_ref())).collect();
        self.git().set_refs(&refs, &commit).await?;
        self.head.replace(commit);
        Ok(())
    }

    /// Drops whatever is not committed.
    pub async fn restore(&self) -> Result<()> {
        self.git().reset_and_clean(&self.head()).await
    }

    /// The tracked files that differ from what is staged.
    pub async fn rewritten(&self) -> Result<Vec<String>> {
        self.git().modified_files().await
    }

    /// Makes the tracked files those of the head.
    pub async fn drop_rewrites(&self) -> Result<()> {
        self.git().reset_files(&self.head()).await
    }

    /// The files that differ, from the top of the worktree.
    pub async fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        self.git().changed_files(commit, &self.head()).await
    }
}
