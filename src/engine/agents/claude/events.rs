//! The lines of `claude -p --output-format stream-json`, as far as we read them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::json;

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Event {
    /// The first of these lists the tools that the model is offered.
    System { tools: Option<Vec<String>> },
    /// A message is repeated for each of its blocks.
    Assistant { message: Message },
    #[serde(rename = "rate_limit_event")]
    RateLimit { rate_limit_info: RateLimit },
    /// The end of a turn. A command that ends in the background starts another.
    Result(TurnResult),
}
json::read_tagged!(Event, "type");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: String,
    pub model: String,
    pub content: Vec<Block>,
    pub usage: Tokens,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}
json::read_tagged!(Block, "type");

#[derive(Default, Deserialize)]
pub struct Tokens {
    pub input_tokens: Option<f64>,
    pub cache_creation_input_tokens: Option<f64>,
    pub cache_read_input_tokens: Option<f64>,
    /// It may date from before the message's blocks were written.
    pub output_tokens: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TurnResult {
    /// It is `success` after a provider's error too, and after a turn that never gave its reply.
    pub subtype: String,
    pub is_error: bool,
    pub api_error_status: Option<u16>,
    /// The model's last words, or the provider's error.
    pub result: Option<String>,
    pub structured_output: Option<Value>,
    /// Of all turns so far.
    pub total_cost_usd: Option<f64>,
    pub permission_denials: Vec<Denial>,
}

#[derive(Deserialize)]
pub struct Denial {
    pub tool_use_id: Option<String>,
}

/// How a subscription stands.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RateLimit {
    pub status: LimitStatus,
    /// The limit is reached, and requests are served all the same, on paid credits.
    pub is_using_overage: bool,
    /// The name of `nearest`, such as `five_hour` or `seven_day_opus`.
    rate_limit_type: Option<String>,
    /// The window that is nearest its limit. Its share is given only when that is near.
    #[serde(flatten, deserialize_with = "json::flattened")]
    pub nearest: Window,
    pub unified_windows: BTreeMap<String, Window>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitStatus {
    Rejected,
    #[default]
    #[serde(other)]
    Allowed,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// From 0 to 1.
    pub utilization: Option<f64>,
    resets_at: Option<i64>,
}

impl RateLimit {
    /// The one model that the nearest window counts, if it does not count all.
    pub fn model(&self) -> Option<&'static str> {
        let window = self.rate_limit_type.as_deref()?;
        ["Opus", "Sonnet", "Haiku"].into_iter().find(|model| window.ends_with(&model.to_lowercase()))
    }
}

impl Window {
    pub fn reset(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.resets_at?).ok()
    }
}
