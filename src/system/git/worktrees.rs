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

    /// Adds a worktree with no files yet. With a `branch`, that is its HEAD, and is made at `commit` if it is new.
    pub async fn add_worktree(&self, dir: &str, commit: &str, branch: Option<&str>) -> Result<()> {
        let place: &[&str] = match branch {
            None => &["--detach", dir, commit],
            Some(branch) if self.find_branch(branch).await?.is_some() => &[dir, branch],
            Some(branch) => &["--no-track", "-b", branch, dir, commit],
        };
        // The work may reach beyond what the user has checked out.
        let add = ["-c", "core.sparseCheckout=false", "worktree", "add", "--quiet", "--no-checkout"];
        self.run(&[&add, place].concat()).await.map(drop)
    }

    /// Removes it with whatever is uncommitted, or forgets one whose folder is gone. Says whether git did.
    pub async fn remove_worktree(&self, dir: &str) -> Result<bool> {
        let output = self.output(&self.command(&["worktree", "remove", "--force", "--force", dir])).await?;
        Ok(output.succeeded())
    }
}
