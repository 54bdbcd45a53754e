//! Running the project's command lines in a worktree, inside its walls.

use jiff::SignedDuration;

use super::Worktree;
use crate::base::failure::{Exit, Reason, Result};
use crate::base::paths;
use crate::engine::agents::WITHHELD;
use crate::engine::sandbox::Enclosed;
use crate::project::verify;
use crate::system::machine::Command;
use crate::system::process::{self, Output};

/// Without walls an install may need a token to fetch what is private. But it runs what an agent wrote, which must
/// not act on GitHub as we do.
const WITHHELD_FROM_INSTALLS: [&str; 2] = ["GH_TOKEN", "GH_ENTERPRISE_TOKEN"];

/// In each method, `dir` is a folder below the project's root, or empty for the root itself.
#[derive(Clone, Copy)]
pub struct Shell<'a> {
    pub(super) worktree: &'a Worktree,
}

impl Shell<'_> {
    /// Runs a command line as a check is run, and returns all that it printed. Call it inside a step of the run.
    pub async fn run(self, dir: &str, line: &str, limit: SignedDuration) -> Result<Output> {
        self.worktree.drop_crates_that_agents_compiled().await?;
        let enclosed = self.enclosed(dir, line).await?;
        self.worktree.run.exec_enclosed(enclosed, &WITHHELD, limit).await
    }

    /// The same for a line that an agent wrote and no commit holds. It runs at the top of the worktree, and needs walls.
    pub async fn run_agents_line(self, line: &str, limit: SignedDuration) -> Result<Output> {
        let Worktree { run, enclosure, dir, .. } = self.worktree;
        let enclosed = enclosure.agents_command(run.machine(), dir, line).await?;
        run.exec_enclosed(enclosed, &WITHHELD, limit).await
    }

    /// Runs a check, and returns its log if it fails or cannot start.
    pub async fn check(self, dir: &str, line: &str) -> Result<Option<String>> {
        log_if_red(self.run(dir, line, verify::LIMIT).await)
    }

    /// The same for an install or a set-up.
    pub(super) async fn install(self, dir: &str, line: &str) -> Result<Option<String>> {
        self.worktree.drop_crates_that_agents_compiled().await?;
        let enclosed = self.enclosed(dir, line).await?;
        log_if_red(self.worktree.run.exec_enclosed(enclosed, &WITHHELD_FROM_INSTALLS, verify::LIMIT).await)
    }

    /// Returns the log of a teardown that failed.
    pub(super) async fn tear_down(self) -> Option<String> {
        let line = self.worktree.routine.tear_down.as_ref()?;
        let Enclosed { command, walls: _standing } = match self.enclosed("", line).await {
            Ok(enclosed) => enclosed,
            Err(failure) => return Some(failure.to_string()),
        };
        let command = WITHHELD_FROM_INSTALLS.into_iter().fold(command, Command::without_env);
        // Not through the run, which starts nothing once it is told to stop.
        match process::run(self.worktree.machine(), &command, verify::LIMIT / 10).await {
            Ok(output) => verify::log_if_red(&output.without(&self.worktree.run.secrets())),
            Err(error) => Some(error.message),
        }
    }

    async fn enclosed(self, dir: &str, line: &str) -> Result<Enclosed> {
        let Worktree { enclosure, root, .. } = self.worktree;
        enclosure.command(self.worktree.machine(), &paths::join(root, dir), line).await
    }
}

fn log_if_red(ran: Result<Output>) -> Result<Option<String>> {
    match ran {
        Ok(output) => Ok(verify::log_if_red(&output)),
        // No builder can mend that.
        Err(failure) if failure.reason == Reason::SandboxUnavailable => Err(failure),
        Err(failure) if failure.exit() == Exit::Usage => Ok(Some(failure.to_string())),
        Err(failure) => Err(failure),
    }
}
