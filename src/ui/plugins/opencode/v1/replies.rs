//! What opencode's client answers to our requests, as far as we read it.

use serde::Deserialize;
use serde_json::{Number, Value};

use super::message::Part;
use crate::base::lenient;
use crate::base::quota::ProviderError;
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
pub struct NamedError {
    pub name: String,
    #[serde(deserialize_with = "lenient::field")]
    pub data: ErrorData,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ErrorData {
    pub message: Option<String>,
    response_body: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    status_code: Option<u16>,
    #[serde(deserialize_with = "lenient::field")]
    response_headers: Headers,
}

#[derive(Default, Deserialize)]
struct Headers {
    #[serde(rename = "retry-after")]
    retry_after: Option<String>,
}

impl From<NamedError> for ProviderError {
    fn from(NamedError { name, data }: NamedError) -> Self {
        let message = data.message.unwrap_or_default();
        let body = data.response_body.unwrap_or_default();
        Self {
            status: data.status_code,
            message: format!("{name}: {message} {body}"),
            retry_after: data.response_headers.retry_after,
            resets_at: None,
        }
    }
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
    pub error: Option<NamedError>,
    /// Whether it is a compaction's summary. A user's message has an object here.
    #[serde(deserialize_with = "lenient::field")]
    pub summary: bool,
}

#[derive(Default, Deserialize)]
pub struct Times {
    pub completed: Option<Number>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum SessionStatus {
    Idle,
    /// Busy, or waiting to try again.
    #[serde(other)]
    Running,
}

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
