//! The fields that we read of opencode's events, in the shape that version 1 gives them. Those of version 2 are
//! translated to these.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::ui::plugins::shallow::shallow;

pub enum Event {
    Session(SessionChanged),
    Idle(Idle),
    Deleted(SessionChanged),
    Status(StatusChanged),
    Error(Failed),
    Message(MessageUpdated),
    PermissionAsked(PermissionAsked),
    PermissionReplied(Replied),
    QuestionAsked(QuestionAsked),
    Replied(Replied),
}

impl Event {
    /// `None` for an event that we do not use or cannot read.
    pub fn parse<'de>(kind: &str, properties: impl Deserializer<'de>) -> Option<Self> {
        match kind {
            "session.created" | "session.updated" => Deserialize::deserialize(properties).map(Self::Session),
            "session.deleted" => Deserialize::deserialize(properties).map(Self::Deleted),
            "session.status" => Deserialize::deserialize(properties).map(Self::Status),
            "session.idle" => Deserialize::deserialize(properties).map(Self::Idle),
            "session.error" => Deserialize::deserialize(properties).map(Self::Error),
            "message.updated" => Deserialize::deserialize(properties).map(Self::Message),
            "permission.asked" => Deserialize::deserialize(properties).map(Self::PermissionAsked),
            "permission.replied" => Deserialize::deserialize(properties).map(Self::PermissionReplied),
            "question.asked" => Deserialize::deserialize(properties).map(Self::QuestionAsked),
            "question.replied" | "question.rejected" => Deserialize::deserialize(properties).map(Self::Replied),
            _ => return None,
        }
        .ok()
    }
}

#[derive(Deserialize)]
pub struct SessionChanged {
    pub info: SessionInfo,
}

#[derive(Clone, Deserialize)]
pub struct SessionInfo {
    pub id: String,
    #[serde(rename = "parentID")]
    pub parent_id: Option<String>,
    pub cost: Option<f64>,
    pub directory: Option<String>,
    pub title: Option<String>,
    pub agent: Option<String>,
    pub model: Option<Model>,
}

#[derive(Deserialize)]
pub struct StatusChanged {
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub status: Status,
}

#[derive(Deserialize)]
pub struct Status {
    #[serde(rename = "type")]
    pub kind: String,
    /// When a retry is due, in epoch milliseconds.
    pub next: Option<f64>,
}

#[derive(Deserialize)]
pub struct Failed {
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub error: Named,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
pub struct MessageUpdated {
    pub info: MessageInfo,
}

#[derive(Deserialize)]
pub struct MessageInfo {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub role: String,
    pub finish: Option<String>,
    /// Only a compaction's summary has this mode.
    pub mode: Option<String>,
    #[serde(default)]
    pub time: MessageTime,
}

#[derive(Default, Deserialize)]
pub struct MessageTime {
    pub completed: Option<f64>,
}

#[derive(Deserialize)]
pub struct PermissionAsked {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub permission: String,
    pub patterns: Vec<String>,
    #[serde(default)]
    pub metadata: PermissionMetadata,
}

#[derive(Default, Deserialize)]
pub struct PermissionMetadata {
    #[serde(default, deserialize_with = "shallow")]
    pub command: Value,
}

#[derive(Deserialize)]
pub struct Idle {
    #[serde(rename = "sessionID")]
    pub session_id: String,
}

#[derive(Deserialize)]
pub struct QuestionAsked {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
pub struct Question {
    pub question: String,
}

#[derive(Deserialize)]
pub struct Replied {
    #[serde(rename = "sessionID")]
    pub session_id: String,
    #[serde(rename = "requestID")]
    pub request_id: String,
    #[serde(default)]
    pub answers: Vec<Vec<String>>,
}

/// What the `tool.execute.before` hook gets.
#[derive(Deserialize)]
pub struct ToolStart {
    pub tool: String,
    #[serde(rename = "sessionID")]
    pub session_id: String,
    #[serde(rename = "callID")]
    pub call_id: String,
}

/// Any tool may have inputs of these names, and of any type.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolArguments {
    #[serde(deserialize_with = "shallow")]
    command: Value,
    #[serde(rename = "filePath", deserialize_with = "shallow")]
    file_path: Value,
    #[serde(deserialize_with = "shallow")]
    url: Value,
    /// Version 2's name for a file, and both versions' for the folder that a search starts in.
    #[serde(deserialize_with = "shallow")]
    path: Value,
    /// Version 2's name for a subagent's type.
    #[serde(deserialize_with = "shallow")]
    agent: Value,
    /// And for a skill's name.
    #[serde(deserialize_with = "shallow")]
    id: Value,
    #[serde(deserialize_with = "shallow")]
    pattern: Value,
    #[serde(deserialize_with = "shallow")]
    subagent_type: Value,
    #[serde(deserialize_with = "shallow")]
    name: Value,
    #[serde(deserialize_with = "shallow")]
    pub workdir: Value,
}

impl ToolArguments {
    pub fn target(&self) -> &str {
        let inputs = [&self.command, &self.file_path, &self.url, &self.pattern, &self.subagent_type, &self.name];
        let in_version_2 = [&self.path, &self.agent, &self.id];
        inputs.into_iter().chain(in_version_2).find_map(Value::as_str).unwrap_or_default()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    #[serde(rename = "providerID")]
    pub provider_id: String,
    #[serde(rename = "modelID", alias = "id")]
    pub model_id: String,
    #[serde(skip_serializing)]
    pub variant: Option<String>,
}
