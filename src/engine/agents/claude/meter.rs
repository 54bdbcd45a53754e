//! Claude Code gives its price only at its end. Until then the cost is estimated from its tokens.

use jiff::Timestamp;

use super::events::{Block, Event, Message};
use crate::base::json;
use crate::engine::agents::Meter;

/// Dollars for a million input tokens, erring high.
const FAMILIES: [(&str, f64); 3] = [("haiku", 1.0), ("sonnet", 3.0), ("opus", 5.0)];
/// A model that we do not know is taken to be a dear one.
const OTHER_MODEL: f64 = 15.0;
/// What other tokens cost, in input tokens.
const OUTPUT: f64 = 5.0;
const CACHE_WRITE: f64 = 2.0;
const CACHE_READ: f64 = 0.1;
const BYTES_PER_TOKEN: f64 = 3.0;

pub struct TokenMeter {
    may_use_extra: bool,
    /// Of the messages before the latest.
    earlier_usd: f64,
    latest: Latest,
}

/// The message whose blocks are still coming.
#[derive(Default)]
struct Latest {
    id: String,
    bytes: usize,
    usd: f64,
}

impl Meter for TokenMeter {
    fn read(&mut self, line: &str, _: Timestamp) -> bool {
        match json::from_text(line) {
            Ok(Event::Assistant { message }) => self.add(message),
            Ok(Event::RateLimit { rate_limit_info }) => return rate_limit_info.is_using_overage && !self.may_use_extra,
            _ => {}
        }
        false
    }

    fn usd(&self) -> Option<f64> {
        Some(self.earlier_usd + self.latest.usd).filter(|usd| *usd > 0.0)
    }
}

impl TokenMeter {
    pub fn new(may_use_extra: bool) -> Self {
        Self { may_use_extra, earlier_usd: 0.0, latest: Latest::default() }
    }

    fn add(&mut self, message: Message) {
        if message.id != self.latest.id {
            self.earlier_usd += self.latest.usd;
            self.latest = Latest { id: message.id, ..Latest::default() };
        }
        let tokens = message.usage;
        let input = tokens.input_tokens.unwrap_or_default()
            + CACHE_WRITE * tokens.cache_creation_input_tokens.unwrap_or_default()
            + CACHE_READ * tokens.cache_read_input_tokens.unwrap_or_default();
        // Claude Code's own messages, such as an error's, have no input.
        if input > 0.0 {
            self.latest.bytes += message.content.iter().map(bytes_of).sum::<usize>();
            let written = self.latest.bytes as f64 / BYTES_PER_TOKEN;
            let output = tokens.output_tokens.unwrap_or_default().max(written);
            self.latest.usd = (input + OUTPUT * output) * price_of(&message.model) / 1e6;
        }
    }
}

fn bytes_of(block: &Block) -> usize {
    match block {
        Block::Text { text } | Block::Thinking { thinking: text } => text.len(),
        Block::ToolUse { input, .. } => input.to_string().len(),
        Block::Other => 0,
    }
}

fn price_of(model: &str) -> f64 {
    let family = FAMILIES.iter().find(|(name, _)| model.contains(name));
    family.map_or(OTHER_MODEL, |(_, price)| *price)
}
