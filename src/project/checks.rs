//! What a project runs: its config, and detection where that is silent.

use super::user_config::UserConfig;
use super::{Project, detect};
use crate::base::failure::Result;
use crate::rules::checks::{Check, Routine};
use crate::rules::config::Commands;
use crate::system::machine::Machine;

impl Project {
    /// What the config says, and detection where it is silent. An entry under `commands` settles all the checks.
    pub async fn routine(&self, machine: &dyn Machine) -> Result<Routine> {
        let worktree = &self.config.worktree;
        let detected = match (&self.commands, &worktree.install) {
            (Some(_), Some(_)) => detect::Detected::default(),
            _ => detect::commands(machine, &self.root).await?,
        };
        let commands = self.commands.clone().unwrap_or_else(|| detected.as_commands());
        let filled = |line: Option<String>| line.filter(|line| !line.trim().is_empty());
        Ok(Routine {
            copy: worktree.copy.clone().unwrap_or_default(),
            install: filled(worktree.install.clone().or(detected.install.map(|found| found.value))),
            set_up: filled(worktree.set_up.clone()),
            checks: commands.checks(),
            tear_down: filled(worktree.tear_down.clone()),
            allow_unverified: commands.allow_unverified,
            render: None,
            openings: self.config.sandbox.clone(),
            sandboxed: Some(UserConfig::load(machine).await?.wants_sandbox()),
        })
    }

    /// Only what the config names, in the order to run it.
    pub fn configured_checks(&self) -> Vec<Check> {
        self.commands.as_ref().map(Commands::checks).unwrap_or_default()
    }
}
