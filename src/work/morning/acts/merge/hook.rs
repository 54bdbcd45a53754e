//! The person's `post-merge` hook, which keeps their checkout working, such as by installing new dependencies.
//!
//! The hooks that judge a commit do not run. They would run agents' code outside the sandbox before the checks have
//! passed, and the checks do their job.

use crate::base::failure::Result;
use crate::base::paths;
use crate::base::text::tail;
use crate::project::verify;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine};
use crate::system::places::Repository;
use crate::system::process;

const EXECUTABLE: u32 = 0o111;
const LOG_BYTES: usize = 1500;

pub(super) struct PostMergeHook {
    path: String,
}

impl PostMergeHook {
    /// The one that git would run in this checkout.
    pub async fn find(machine: &dyn Machine, repository: &Repository) -> Result<Option<Self>> {
        let folder = match Git::new(machine, &repository.root).users_hooks_path().await? {
            Some(configured) => paths::join(&repository.root, &configured),
            None => paths::join(&repository.common_dir, "hooks"),
        };
        let path = paths::join(&folder, "post-merge");
        let Ok(stat) = machine.stat(&path).await else { return Ok(None) };
        let is_executable = stat.permissions.is_none_or(|permissions| permissions & EXECUTABLE != 0);
        Ok(is_executable.then_some(Self { path }))
    }

    /// For the preview, so that the person's yes covers it.
    pub fn announce(&self) -> String {
        format!("Afterwards your hook {} runs, outside the sandbox.", self.path)
    }

    /// Returns what to tell the person if it fails. As with git, the merge stands.
    pub async fn run(&self, machine: &dyn Machine, repository: &Repository) -> Option<String> {
        // Its argument says that the index holds no uncommitted squash. A shell also runs a script that has no `#!`.
        let command = Command::new(&repository.root, ["sh", "-c", "\"$0\" 0", &self.path]);
        let log = match process::run(machine, &command, verify::LIMIT).await {
            Ok(output) => verify::log_if_red(&output)?,
            Err(error) => error.message,
        };
        Some(format!("Your post-merge hook failed.\n{}", tail(log.trim_end(), LOG_BYTES)))
    }
}
