//! What a call has cost so far, read from its output as that comes. A call that is cut short never gives its total.

use jiff::Timestamp;
use serde_json::Value;

use super::opencode;
use crate::base::hosts::HostName;

/// Dollars for a million input tokens, erring high. Output costs five times that.
const FAMILIES: [(&str, f64); 3] = [("haiku", 1.0), ("sonnet", 3.0), ("opus", 5.0)];
/// A model that we do not know is taken to be a dear one.
const OTHER_MODEL: f64 = 15.0;
const BYTES_PER_TOKEN: f64 = 3.0;

pub struct Meter {
    host: Option<HostName>,
    allowance: f64,
    /// Of the messages before the latest.
    earlier: f64,
    latest: Message,
}

#[derive(Default)]
struct Message {
    id: Value,
    bytes: usize,
    usd: f64,
}

impl Meter {
    pub(super) fn new(host: Option<HostName>, allowance: f64) -> Self {
        Self { host, allowance, earlier: 0.0, latest: Message::default() }
    }

    /// `None` until the output has shown a cost.
    pub fn usd(&self) -> Option<f64> {
        Some(self.earlier + self.latest.usd).filter(|usd| *usd > 0.0)
    }

    /// Takes in the next line of output, and says whether to end the call's process.
    pub fn read(&mut self, line: &str, now: Timestamp) -> bool {
        let Some((host, event)) = self.host.zip(serde_json::from_str::<Value>(line).ok()) else { return false };
        match host {
            HostName::Opencode => {
                self.earlier += event["part"]["cost"].as_f64().unwrap_or_default();
                opencode::has_had_enough(&event, self.allowance - self.earlier, now)
            }
            HostName::Claude => {
                if event["type"] == "assistant" {
                    self.estimate(&event["message"]);
                }
                false
            }
        }
    }

    /// Claude Code gives tokens and no price. It repeats a message for each of its blocks, with a count of output
    /// tokens that may date from before they were written.
    fn estimate(&mut self, message: &Value) {
        if message["id"] != self.latest.id {
            self.earlier += self.latest.usd;
            self.latest = Message { id: message["id"].clone(), ..Message::default() };
        }
        let model = message["model"].as_str().unwrap_or_default();
        let tokens = |kind: &str| message["usage"][kind].as_f64().unwrap_or_default();
        let input = tokens("input_tokens")
            + 2.0 * tokens("cache_creation_input_tokens")
            + 0.1 * tokens("cache_read_input_tokens");
        // Claude Code's own messages, such as an error's, have no input.
        if input > 0.0 {
            self.latest.bytes += message["content"].to_string().len();
            let output = tokens("output_tokens").max(self.latest.bytes as f64 / BYTES_PER_TOKEN);
            let price = FAMILIES.iter().find(|(name, _)| model.contains(name)).map_or(OTHER_MODEL, |(_, price)| *price);
            self.latest.usd = (input + 5.0 * output) * price / 1e6;
        }
    }
}
