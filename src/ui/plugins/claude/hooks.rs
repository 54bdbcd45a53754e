//! The fields that we read of Claude Code's events. Nothing else crosses the boundary.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::ui::plugins::Voice;
use crate::ui::plugins::shallow::shallow;
use crate::work::audit::Call;

pub enum Hook {
    SessionStart(SessionStart),
    Command(Command),
    /// The start as a settings hook sees it. An organisation's guard keeps it from us, with all of its kind.
    Unguarded,
    Prompt(Prompt),
    ToolCall(Box<ToolCall>),
    /// A call of one of our tools: its input, with the name under `tool`.
    OwnTool(Value),
    Shift(ShiftHook),
}

pub enum ShiftHook {
    TurnStart(TurnStart),
    TurnComplete(TurnComplete),
    Stop(Stop),
    StopFailure(StopFailure),
    Interrupted,
    Compacted,
    State(State),
    /// A call has been allowed.
    ToolRun(ToolRun),
    BashCheck(BashCheck),
}

impl Hook {
    /// `None` for an event that we do not use or cannot read.
    pub fn parse<'de>(name: &str, event: impl Deserializer<'de>) -> Option<Self> {
        match name {
            "session.start" => Deserialize::deserialize(event).map(Self::SessionStart),
            "command.run" => Deserialize::deserialize(event).map(Self::Command),
            "classic.SessionStart" => Ok(Self::Unguarded),
            "prompt.submit" => Deserialize::deserialize(event).map(Self::Prompt),
            "tool.call" => Deserialize::deserialize(event).map(Self::ToolCall),
            "own tool" => shallow(event).map(Self::OwnTool),
            _ => ShiftHook::parse(name, event)?.map(Self::Shift),
        }
        .ok()
    }
}

impl ShiftHook {
    fn parse<'de, D: Deserializer<'de>>(name: &str, event: D) -> Option<Result<Self, D::Error>> {
        Some(match name {
            "turn.start" => Deserialize::deserialize(event).map(Self::TurnStart),
            "turn.complete" => Deserialize::deserialize(event).map(Self::TurnComplete),
            "classic.Stop" => Deserialize::deserialize(event).map(Self::Stop),
            "classic.StopFailure" => Deserialize::deserialize(event).map(Self::StopFailure),
            "session.stop" => Ok(Self::Interrupted),
            "classic.PostCompact" => Ok(Self::Compacted),
            "session.state" => Deserialize::deserialize(event).map(Self::State),
            "tool.run" => Deserialize::deserialize(event).map(Self::ToolRun),
            "tool.check" => Deserialize::deserialize(event).map(Self::BashCheck),
            _ => return None,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionStart {
    pub cwd: String,
    /// True only in a terminal.
    pub is_interactive: bool,
}

#[derive(Deserialize)]
pub struct Command {
    pub command: String,
    pub args: String,
    pub origin: Origin,
}

#[derive(Deserialize)]
pub struct Prompt {
    pub text: String,
    pub command: Option<Named>,
    /// What other plugins have added for the model.
    #[serde(default)]
    pub context: Vec<String>,
    pub origin: Origin,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
pub struct ToolCall {
    pub tool: String,
    pub tool_use_id: Option<String>,
    // Any tool may have inputs of these names, and of any type.
    #[serde(default, deserialize_with = "shallow")]
    pub command: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub file_path: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub url: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub questions: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub pattern: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub skill: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub subagent_type: Value,
    #[serde(default, deserialize_with = "shallow")]
    pub task_id: Value,
    #[serde(default, rename = "agentId", deserialize_with = "shallow")]
    pub agent_id: Value,
}

impl ToolCall {
    /// On Windows without Git Bash, the shell is PowerShell.
    pub fn is_shell(&self) -> bool {
        matches!(self.tool.as_str(), "Bash" | "PowerShell")
    }

    pub fn audited(&self, session: String) -> Call {
        let inputs = [&self.command, &self.file_path, &self.url, &self.pattern, &self.skill, &self.subagent_type];
        let target = inputs.into_iter().find_map(Value::as_str).unwrap_or_default().into();
        Call { session, agent: self.agent_id.as_str().unwrap_or_default().into(), tool: self.tool.clone(), target }
    }
}

#[derive(Deserialize)]
pub struct ToolRun {
    pub tool_use_id: Option<String>,
}

#[derive(Deserialize)]
pub struct BashCheck {
    pub input: BashInput,
}

#[derive(Deserialize)]
pub struct BashInput {
    pub command: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnStart {
    pub turn_id: Option<String>,
    pub agent_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnComplete {
    pub agent_id: Option<String>,
    pub turn_id: String,
    pub reason: String,
    pub answer: String,
}

#[derive(Deserialize)]
pub struct Stop {
    #[serde(default)]
    pub background_tasks: Vec<BackgroundTask>,
}

#[derive(Deserialize)]
pub struct BackgroundTask {
    pub id: String,
    pub status: String,
}

#[derive(Deserialize)]
pub struct StopFailure {
    pub error: String,
    pub error_details: Option<String>,
    pub last_assistant_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub status: String,
    pub waiting_for: Option<String>,
}

#[derive(Deserialize)]
pub struct Origin {
    kind: String,
}

impl Origin {
    pub fn is_end_of_job(&self) -> bool {
        self.kind == "task-notification"
    }

    pub fn voice(&self) -> Voice {
        match self.kind.as_str() {
            "composer" | "bridge" => Voice::Person,
            "sdk" => Voice::Script,
            _ => Voice::Machine,
        }
    }
}
