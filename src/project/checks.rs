//! What a project runs: its config, and detection where that is silent.

use super::Project;
use super::detect::{self, Detected, Tree, reach};
use super::login_commands;
use super::user_config::UserConfig;
use crate::base::failure::Result;
use crate::rules::checks::{Check, Routine};
use crate::rules::config::Commands;
use crate::rules::coverage;
use crate::system::machine::Machine;

impl Project {
    /// What the config says, and detection where it is silent. An entry under `commands` without `detect` settles all the checks.
    pub async fn routine(&self, machine: &dyn Machine) -> Result<Routine> {
        let worktree = &self.config.worktree;
        let tree = Tree::read(machine, &self.root).await;
        let detected = match (&self.commands, &worktree.install) {
            (Some(commands), Some(_)) if !commands.detect => Detected::default(),
            _ => Detected::in_tree(&tree, machine.facts().platform)?,
        };
        let all_detected = || Commands { detect: true, ..Commands::default() };
        let commands = self.commands.clone().unwrap_or_else(all_detected).or_detected(detected.as_commands());
        let filled = |line: Option<String>| line.filter(|line| !line.trim().is_empty());
        let checks = commands.checks();
        let reaches = reach::of_checks(&tree, &checks);
        let Routine { copy, mut openings, .. } = self.what_is_let_in();
        for forge in reach::forges(&tree, &checks) {
            openings.open_address(&format!("https://{forge}"));
        }
        Ok(Routine {
            copy,
            install: filled(worktree.install.clone().or(detected.install.map(|found| found.value))),
            set_up: filled(worktree.set_up.clone()),
            left_to_ci: reach::left_to_ci(&tree, &checks),
            checks,
            unchecked: coverage::unchecked_parts(&reaches, &tree.files),
            reaches: Some(reaches),
            tear_down: filled(worktree.tear_down.clone()),
            allow_unverified: commands.allow_unverified,
            render: None,
            openings,
            login: login_commands::of_repository(machine, &self.root).await,
            sandboxed: Some(UserConfig::load(machine).await?.wants_sandbox()),
        })
    }

    /// Only the copies and openings of the config. They need no detection, which a broken manifest stops.
    pub(super) fn what_is_let_in(&self) -> Routine {
        let copy = self.config.worktree.copy.clone().unwrap_or_default();
        Routine { copy, openings: self.config.sandbox.clone(), ..Routine::default() }
    }

    /// Only what the config names, or asks to have detected, in the order to run it.
    pub async fn configured_checks(&self, machine: &dyn Machine) -> Result<Vec<Check>> {
        Ok(match self.commands.clone() {
            Some(commands) if commands.detect => {
                commands.or_detected(detect::commands(machine, &self.root).await?.as_commands()).checks()
            }
            commands => commands.as_ref().map(Commands::checks).unwrap_or_default(),
        })
    }
}
