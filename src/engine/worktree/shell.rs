//! Running the project's command lines in a worktree.

use jiff::SignedDuration;

use super::{Worktree, slots};
use crate::base::failure::{Exit, Result};
use crate::base::paths;
use crate::engine::agents::WITHHELD;
use crate::project::verify;
use crate::system::machine::Command;
use crate::system::process::{self, Output};

/// In each method, `dir` is a folder below the project's root, or empty for the root itself.
#[derive(Clone, Copy)]
pub struct Shell<'a> {
    pub(super) worktree: &'a Worktree,
}

impl Shell<'_> {
    /// Runs a command line as a check is run, and returns all that it printed. Call it inside a step of the run.
    pub async fn run(self, dir: &str, line: &str, limit: SignedDuration) -> Result<Output> {
        let command = WITHHELD.into_iter().fold(self.command(dir, line), Command::without_env);
        self.worktree.run.exec(command, limit).await
    }

    /// Runs a check, and returns its log if it fails or cannot start.
    pub async fn check(self, dir: &str, line: &str) -> Result<Option<String>> {
        log_if_red(self.run(dir, line, verify::LIMIT).await)
    }

    /// The same for an install or a set-up, which may need a token to fetch what is private.
    pub(super) async fn install(self, dir: &str, line: &str) -> Result<Option<String>> {
        log_if_red(self.worktree.run.exec(self.command(dir, line), verify::LIMIT).await)
    }

    /// Returns the log of a teardown that failed.
    pub(super) async fn tear_down(self) -> Option<String> {
        let line = self.worktree.routine.tear_down.as_ref()?;
        // Not through the run, which starts nothing once it is told to stop.
        match process::run(self.worktree.machine(), &self.command("", line), verify::LIMIT / 10).await {
            Ok(output) => verify::log_if_red(&output),
            Err(error) => Some(error.message),
        }
    }

    fn command(self, dir: &str, line: &str) -> Command {
        let cwd = paths::join(&self.worktree.root, dir);
        // Even an install runs what an agent wrote, which must not act on GitHub as we do.
        process::shell(self.worktree.machine(), &cwd, line)
            .without_env("GH_TOKEN")
            .without_env("GH_ENTERPRISE_TOKEN")
            .env(slots::VARIABLE, self.worktree.slot.to_string())
            .env("PWD", cwd)
    }
}

fn log_if_red(ran: Result<Output>) -> Result<Option<String>> {
    match ran {
        Ok(output) => Ok(verify::log_if_red(&output)),
        Err(failure) if failure.exit() == Exit::Usage => Ok(Some(failure.to_string())),
        Err(failure) => Err(failure),
    }
}
