//! What Claude Code answers to our calls, as far as we read it. Read each with [`lenient::read`].

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::base::lenient;

/// Whether a tool may run.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolCheck {
    decision: String,
}

impl ToolCheck {
    pub fn would_ask(&self) -> bool {
        self.decision == "ask"
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    #[serde(deserialize_with = "lenient::field")]
    pub cost: Cost,
    /// Only a subscription or a gateway has any.
    #[serde(deserialize_with = "lenient::field")]
    rate_limits: Vec<RateLimit>,
}

#[derive(Default, Deserialize)]
pub struct Cost {
    pub usd: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RateLimit {
    kind: String,
    percent_used: Option<f64>,
    #[serde(deserialize_with = "lenient::field")]
    resets_at: Option<Timestamp>,
}

impl Usage {
    /// A gateway's limit on spending is money.
    pub fn is_on_subscription(&self) -> bool {
        self.rate_limits.iter().any(|limit| limit.kind != "spend_limit")
    }

    /// When the last of the limits that are used up returns.
    pub fn resets_at(&self) -> Option<Timestamp> {
        let used_up = self.rate_limits.iter().filter(|limit| limit.percent_used >= Some(100.0));
        used_up.filter_map(|limit| limit.resets_at).max()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SessionInfo {
    pub state: SessionState,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SessionState {
    pub status: Status,
    #[serde(deserialize_with = "lenient::field")]
    pub waiting_for: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Busy,
    /// For a person.
    Waiting,
    #[default]
    #[serde(other)]
    Idle,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub role: String,
    pub text: Option<String>,
}

/// One of the questions in a call of `AskUserQuestion`.
#[derive(Deserialize)]
pub struct Question {
    pub question: Option<String>,
}

/// What came of a call of `AskUserQuestion`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    pub result: Dialog,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Dialog {
    /// By question.
    pub answers: Map<String, Value>,
    /// Present if the dialog timed out.
    pub afk_timeout_ms: Option<IgnoredAny>,
}
