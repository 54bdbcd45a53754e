//! The hosts that the plugin runs in, and the variables by which a process knows that an agent started it.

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, strum::EnumIter)]
#[serde(rename_all = "lowercase")]
pub enum HostName {
    Claude,
    Opencode,
}

/// A program that can play our agents.
pub type BackEndName = HostName;

impl HostName {
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Opencode => "opencode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Opencode => "opencode",
        }
    }
}
