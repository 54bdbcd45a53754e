//! The hosts that the plugin runs in, the back ends that play our agents, and the variables that mark an agent's process.

use serde::{Deserialize, Serialize};

/// Set for every agent that we start. The plugin does nothing in a process that has it.
pub const AGENT_VARIABLE: &str = "THIRDSHIFT_AGENT";
/// Names the session in the shells of opencode's agents, as `CLAUDE_CODE_SESSION_ID` does in Claude Code.
pub const SESSION_VARIABLE: &str = "THIRDSHIFT_SESSION";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub host: HostName,
    pub id: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HostName {
    Claude,
    Opencode,
}

/// A program that can play our agents. It need not be a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "lowercase")]
pub enum BackEndName {
    Claude,
    Opencode,
}

impl HostName {
    pub fn title(self) -> &'static str {
        BackEndName::from(self).title()
    }
}

impl BackEndName {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Opencode => "opencode",
        }
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Opencode => "opencode",
        }
    }
}

impl From<HostName> for BackEndName {
    fn from(host: HostName) -> Self {
        match host {
            HostName::Claude => Self::Claude,
            HostName::Opencode => Self::Opencode,
        }
    }
}
