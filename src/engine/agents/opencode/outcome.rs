//! What an opencode session came to.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::events::{Event, LONG_WAIT, ToolPart};
use crate::base::json;
use crate::base::quota::ProviderError;
use crate::engine::agents::back_end::{events, silence};
use crate::engine::agents::{CallResult, Fault, ToolUse};
use crate::system::process::Output;

/// opencode says that a tool was refused only in these words.
const REFUSALS: &[&str] =
    &["permission", "rule which prevents", "unavailable tool", "Permission denied: ", "No tool named"];

#[derive(Default)]
struct Step {
    said: String,
    error: Option<ProviderError>,
}

/// A denied tool is not offered, and a call to it arrives as a call to `invalid` with this input.
#[derive(Default, Deserialize)]
struct InvalidCall {
    tool: String,
}

pub fn of(output: &Output, now: Timestamp) -> CallResult {
    let mut last_step = Step::default();
    let mut error_before_it = None;
    let mut usd: f64 = 0.0;
    let mut usd_when_held = 0.0;
    let mut tools = Vec::new();
    for event in events(&output.stdout).map(Event::unwrapped) {
        match event {
            Event::StepStart => error_before_it = std::mem::take(&mut last_step).error,
            Event::Text { part } => last_step.said.push_str(&part.text),
            Event::ToolUse { part } => tools.push(tool_use(&part)),
            Event::StepFinish { part } => usd += part.cost,
            Event::HeldAtLimit { usd } => usd_when_held = usd,
            Event::Error { error } => last_step.error = last_step.error.or(Some(error.into())),
            // Being ended for it takes some of the wait.
            Event::Status { status } => last_step.error = status.long_wait(now - LONG_WAIT).or(last_step.error),
        }
    }
    // Version 2 can print the error that ends a step before it prints that step's start.
    if output.code == Some(1) {
        last_step.error = last_step.error.or(error_before_it);
    }
    let usd = usd.max(usd_when_held);
    CallResult { reply: last_step.reply(output), usd: (usd > 0.0).then_some(usd), tools, usage: Vec::new() }
}

impl Step {
    fn reply(self, output: &Output) -> Result<Value, Fault> {
        if let Some(error) = self.error {
            return Err(Fault::Provider(error));
        }
        if self.said.is_empty() || !output.succeeded() {
            return Err(silence(output));
        }
        last_object(&self.said).ok_or_else(|| Fault::Unusable("it did not end with a JSON object".into()))
    }
}

fn tool_use(ToolPart { tool, state }: &ToolPart) -> ToolUse {
    if tool == "invalid" {
        let withheld = json::from_value::<InvalidCall>(&state.input).unwrap_or_default();
        return ToolUse::new(&withheld.tool, &state.input, true);
    }
    let error = state.error.as_deref().unwrap_or_default();
    ToolUse::new(tool, &state.input, REFUSALS.iter().any(|words| error.contains(words)))
}

/// The object that `text` ends with, a closing fence aside. One that prose follows may be only a quotation.
pub fn last_object(text: &str) -> Option<Value> {
    let text = text.trim_end().trim_end_matches('`');
    text.match_indices('{').find_map(|(at, _)| json::from_text(&text[at..]).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_counts_although_it_is_printed_before_its_step() {
        let error = r#"{"type":"error","error":{"type":"provider.rate-limit","message":"Limit","status":429}}"#;
        let stdout = format!("{error}\n{}\n", r#"{"type":"step_start"}"#);
        let result = of(&Output { code: Some(1), stdout, ..Output::default() }, Timestamp::UNIX_EPOCH);
        assert!(matches!(result.reply, Err(Fault::Provider(_))));
    }
}
