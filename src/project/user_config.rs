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
    /// Who plays the roles that judge work.
    pub review: Option<Casting>,
    /// Who plays single roles, by name.
    pub roles: BTreeMap<String, Casting>,
    /// Who takes over while a quota is spent.
    pub fallback: Option<Casting>,
    /// For Codex, which tells no prices, by the model's name.
    pub prices: BTreeMap<String, Price>,
    /// Whether agents go on with paid credits once a subscription's limit is reached.
    #[serde(rename = "extraUsage")]
    pub extra_usage: bool,
}

/// Written as a back end's name, or else as a shell command line.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Casting {
    BackEnd(BackEndName),
    Command(String),
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Price {
    pub input: f64,
    pub output: f64,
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
        match config.fault() {
            Some(fault) => Err(Failure::usage(format!("{path}: {fault}."))),
            None => Ok(config),
        }
    }

    /// What the types cannot rule out.
    fn fault(&self) -> Option<String> {
        let Agents { command, review, roles, fallback, prices, .. } = &self.agents;
        let mut lines: Vec<&String> = self.notify.iter().chain(command).collect();
        for casting in roles.values().chain(review).chain(fallback) {
            if let Casting::Command(line) = casting {
                lines.push(line);
            }
        }
        if let Some(fault) = lines.into_iter().find_map(|line| spacing_fault(line)) {
            return Some(format!("a command {fault}"));
        }
        let (model, _) = prices.iter().find(|(_, price)| price.input < 0.0 || price.output < 0.0)?;
        Some(format!("agents.prices.{model}: a price cannot be below 0"))
    }
}

impl From<String> for Casting {
    fn from(written: String) -> Self {
        let named = BackEndName::of_program(&written.trim().to_lowercase());
        named.map_or(Self::Command(written), Self::BackEnd)
    }
}
