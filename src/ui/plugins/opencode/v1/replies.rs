//! What opencode's client answers to our requests, as far as we read it.

use serde::Deserialize;
use serde_json::{Number, Value};

use super::message::Part;
use crate::base::json;
use crate::base::lenient;
use crate::engine::agents::opencode::SessionError;
use crate::ui::plugins::opencode::api::Verdict;

/// The client returns HTTP failures instead of throwing them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response {
    pub data: Value,
    pub error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StoredMessage {
    pub info: StoredInfo,
    #[serde(deserialize_with = "lenient::field")]
    pub parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StoredInfo {
    pub id: String,
    pub role: String,
    #[serde(rename = "providerID")]
    pub provider_id: String,
    pub time: Times,
    pub finish: Option<String>,
    pub error: Option<SessionError>,
    /// Whether it is a compaction's summary. A user's message has an object here.
    #[serde(deserialize_with = "lenient::field")]
    pub summary: bool,
}

#[derive(Default, Deserialize)]
pub struct Times {
    pub completed: Option<Number>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "lowercase")]
pub enum SessionStatus {
    Idle,
    /// Busy, or waiting to try again.
    #[serde(other)]
    Running,
}
json::read_tagged!(SessionStatus, "type");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub name: String,
    #[serde(deserialize_with = "lenient::field")]
    pub permission: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub permission: String,
    pub pattern: String,
    pub action: Verdict,
}
