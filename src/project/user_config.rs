//! The user's own config. It holds the commands that run without being shown, so no project can supply it.
//! Doc comments become `docs/config.md`, through a schema that the wasm does not have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::base::hosts::BackEndName;
use crate::base::settings;
use crate::rules::checks::spacing_fault;
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct UserConfig {
    /// A shell line to run when work ends or needs you. It gets `THIRDSHIFT_EVENT` (`ended` or `needs-person`) and
    /// `THIRDSHIFT_MESSAGE`, which is also its input.
    pub notify: Option<String>,
    pub agents: Agents,
    pub night: Night,
    /// `false` runs installs, checks and agents' commands without the sandbox.
    sandbox: Option<bool>,
    /// The folder that gets each repository's `REPO-worktrees/`. Default: the repository's parent.
    #[serde(rename = "worktreeRoot")]
    pub worktree_root: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Night {
    /// How many items to work on at once, up to 16. Default: 1.
    pub jobs: Option<u8>,
    /// The percentage of a subscription's quota to leave for the morning. Default: 20.
    pub reserve: Option<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Agents {
    /// The back end that runs agents for work started at a terminal.
    pub host: Option<BackEndName>,
    /// A shell line of your own that plays every role.
    pub command: Option<String>,
    /// The back end or shell line for the roles that judge work.
    pub review: Option<Casting>,
    /// A back end or shell line for single roles, by name.
    pub roles: BTreeMap<String, Casting>,
    /// The back end or shell line that takes over while a quota is spent.
    pub fallback: Option<Casting>,
    /// Dollars for a million tokens of a Codex model.
    pub prices: BTreeMap<String, Price>,
    /// Whether agents go on with paid extra usage past a subscription's limit. Default: `false`.
    #[serde(rename = "extraUsage")]
    pub extra_usage: bool,
    /// Whether your session's agent may start `review` and `revise` unasked. Default: `false`.
    #[serde(rename = "mayReview")]
    pub may_review: bool,
}

/// Written as a back end's name, or else as a shell command line.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(from = "String")]
pub enum Casting {
    BackEnd(BackEndName),
    Command(String),
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

impl Agents {
    /// Who plays the roles that nothing else names. `None` leaves it to what is installed.
    pub fn main_casting(&self, wanted: Option<BackEndName>) -> Option<Casting> {
        match &self.command {
            Some(line) => Some(Casting::Command(line.clone())),
            None => wanted.or(self.host).map(Casting::BackEnd),
        }
    }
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
