//! Making repositories and worktrees, and finding their git folders.

use super::Git;
use crate::base::failure::Result;

impl Git<'_> {
    /// Makes an empty repository in `dir`, unless there is one.
    pub async fn init(&self, dir: &str) -> Result<()> {
        self.run(&["init", "--quiet", dir]).await.map(drop)
    }

    /// This worktree's own. It fails if git will not work here.
    pub async fn git_dir(&self) -> Result<String> {
        self.run(&["rev-parse", "--absolute-git-dir"]).await
    }

    /// Adds a worktree with `commit` as its detached HEAD, and no files yet.
    pub async fn add_worktree(&self, dir: &str, commit: &str) -> Result<()> {
        // The work may reach beyond what the user has checked out.
        let add = ["-c", "core.sparseCheckout=false", "worktree", "add", "--quiet", "--no-checkout"];
        self.run(&[&add[..], &["--detach", dir, commit]].concat()).await.map(drop)
    }

    /// Removes it with whatever is uncommitted, or forgets one whose folder is gone. Says whether git did.
    pub async fn remove_worktree(&self, dir: &str) -> Result<bool> {
        let output = self.output(&self.command(&["worktree", "remove", "--force", "--force", dir])).await?;
        Ok(output.succeeded())
    }
}
