//! The hosts that the plugin runs in, the back ends that play our agents, and the variables that mark an agent's process.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

/// Set for every agent that we start. The plugin does nothing in a process that has it.
pub const AGENT_VARIABLE: &str = "THIRDSHIFT_AGENT";
/// Names the session in the shells of opencode's agents, as `CLAUDE_CODE_SESSION_ID` does in Claude Code.
pub const SESSION_VARIABLE: &str = "THIRDSHIFT_SESSION";
/// A subscription's login. Claude Code keeps it from the programs that it starts.
pub const LOGIN_TOKEN_VARIABLE: &str = "CLAUDE_CODE_OAUTH_TOKEN";
/// Names the Claude Code that an editor or the desktop app has brought.
pub const OWN_CLAUDE_VARIABLE: &str = "CLAUDE_CODE_EXECPATH";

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
#[cfg_attr(not(target_arch = "wasm32"), derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum BackEndName {
    Claude,
    Opencode,
    Codex,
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
            Self::Codex => "Codex",
        }
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Opencode => "opencode",
            Self::Codex => "codex",
        }
    }

    pub fn of_program(program: &str) -> Option<Self> {
        Self::iter().find(|name| name.program() == program)
    }

    /// The back end that a model's name is meant for, if the name shows that.
    pub fn of_model(model: &str) -> Option<Self> {
        if model.contains('/') {
            Some(Self::Opencode)
        } else if ["claude", "opus", "sonnet", "haiku", "fable"].iter().any(|start| model.starts_with(start)) {
            Some(Self::Claude)
        } else {
            model.starts_with("gpt-").then_some(Self::Codex)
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
