//! The user's own config. It holds the commands that run without being shown, so no project can supply it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::failure::{Failure, Result};
use crate::base::hosts::BackEndName;
use crate::base::settings;
use crate::rules::checks::spacing_fault;
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct UserConfig {
    /// A shell command line, run when work ends or needs a person.
    pub notify: Option<String>,
    pub agents: Agents,
    pub night: Night,
    /// `false` runs installs, checks and agents' commands without the sandbox.
    sandbox: Option<bool>,
    /// Where worktrees go, instead of beside each repository.
    #[serde(rename = "worktreeRoot")]
    pub worktree_root: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Night {
    /// How many items to work on at once.
    pub jobs: Option<u8>,
    /// The percentage of the subscription's window to leave for the morning.
    pub reserve: Option<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Agents {
    /// The back end that runs agents for work started at a terminal.
    pub host: Option<BackEndName>,
    /// A shell command line that plays every role, in place of a host.
    pub command: Option<String>,
    /// The same for single roles, by name.
    pub roles: BTreeMap<String, String>,
    /// Whether agents go on with paid credits once a subscription's limit is reached.
    #[serde(rename = "extraUsage")]
    pub extra_usage: bool,
}

impl UserConfig {
    pub fn path(machine: &dyn Machine) -> String {
        places::config_dir(machine) + "/config.json"
    }

    pub fn wants_sandbox(&self) -> bool {
        self.sandbox != Some(false)
    }

    pub async fn load(machine: &dyn Machine) -> Result<Self> {
        let path = Self::path(machine);
        let Some(text) = files::read_settings(machine, &path).await? else { return Ok(Self::default()) };
        let config: Self = settings::parse(&path, &text)?;
        let mut lines = config.notify.iter().chain(&config.agents.command).chain(config.agents.roles.values());
        match lines.find_map(|line| spacing_fault(line)) {
            Some(fault) => Err(Failure::usage(format!("{path}: a command {fault}."))),
            None => Ok(config),
        }
    }
}

impl Agents {
    pub fn command_for(&self, role: &str) -> Option<&str> {
        self.roles.get(role).or(self.command.as_ref()).map(String::as_str)
    }
}
