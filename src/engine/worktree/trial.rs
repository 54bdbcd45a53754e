//! Ending work whose commands fail in a fresh worktree, before any agent has touched it.

use super::Worktree;
use crate::base::failure::{Failure, Reason, Result};
use crate::project::detect::CHECK_NAMES;
use crate::project::left_out;
use crate::project::trial::FailedCommand;
use crate::system::files;

/// In our state folder: all that the commands printed, the last time that they failed so.
const LOG_FILE: &str = "trial.log";

impl Worktree {
    /// `reason` is [`Reason::SetUpFailed`] or [`Reason::BaseRed`]. `source` is the user's project.
    pub async fn failed_trial(&self, reason: Reason, failed: &[FailedCommand], source: &str) -> Result<Failure> {
        let log_file = self.repository.state(LOG_FILE);
        let log: String = failed.iter().map(FailedCommand::with_log).collect();
        files::replace_private(self.machine(), &log_file, log.as_bytes()).await?;
        let offer = left_out::offer(self.machine(), source, &self.routine).await?;
        Ok(Failure::new(reason, explanation(reason, failed, &log_file) + &offer))
    }
}

fn explanation(reason: Reason, failed: &[FailedCommand], log_file: &str) -> String {
    let mut names: Vec<&str> = failed.iter().map(|command| command.name.as_str()).collect();
    names.dedup();
    let mut text = format!("Before any work, {} failed in a fresh worktree.\n", names.join(" and "));
    text.extend(failed.iter().map(FailedCommand::with_cause));
    text += &format!("The whole output is in {log_file}\n");
    text += &match names.iter().find(|name| **name == "install" || CHECK_NAMES.contains(name)) {
        Some(name) => {
            format!("If the command is wrong, correct it with `thirdshift onboard --set \"{name}=…\"`.")
        }
        None => "If the command is wrong, correct it with `thirdshift onboard`, or in the project's config.".into(),
    };
    if reason == Reason::BaseRed {
        text += " If the work is to mend this very failure, pass --allow-red-base.";
    }
    // Work that is resumed keeps the commands and the commit that were agreed to.
    text + "\nA change to the config, or a new commit, counts once you start anew."
}
