//! The names that callers used before the split, until each has moved to the type that does the job.

use super::Worktree;
use crate::base::failure::Result;

impl Worktree {
    pub async fn reinstall(&self) -> Result<Option<String>> {
        self.set_up().reinstall().await
    }
    pub async fn attempt(&self, dir: &str, line: &str) -> Result<Option<String>> {
        self.shell().check(dir, line).await
    }
    pub async fn prepare(&self, dir: &str, line: &str) -> Result<Option<String>> {
        self.set_up().run(dir, line).await
    }
    pub async fn furnish(&self, source: &str) -> Result<Option<(&str, String, String)>> {
        Ok(self.set_up().furnish(source).await?.map(|failed| (failed.name, failed.line, failed.log)))
    }
    pub async fn prepared(&self) -> Result<Vec<String>> {
        self.set_up().made().await
    }
    pub async fn undo_edits_to_set_up(&self) -> Result<Vec<String>> {
        self.set_up().undo_edits().await
    }
    pub async fn close_edits(&self) -> Result<()> {
        self.set_up().forget_edits().await
    }
    pub async fn shelve(&self) -> Result<()> {
        self.shelf().put_away().await
    }
    pub async fn unshelve(&self) -> Result<()> {
        self.shelf().give_back().await
    }
    pub async fn drop_output(&self) -> Result<()> {
        self.shelf().drop_output().await
    }
    pub async fn shelved(&self) -> Result<Vec<String>> {
        self.shelf().names().await
    }
    pub async fn dissolve_new_repositories(&self) -> Result<()> {
        self.nested().dissolve_new_repositories().await
    }
    pub async fn reset_submodules(&self, kept: Option<&str>) -> Result<Vec<String>> {
        self.nested().reset_submodules(kept).await
    }
}

impl std::fmt::Display for super::Shelf<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.dir())
    }
}
