//! What a Claude Code session came to.

use serde_json::Value;

use super::events::{Block, Event, LimitStatus, RateLimit, TurnResult};
use crate::base::quota::ProviderError;
use crate::engine::agents::back_end::{events, silence};
use crate::engine::agents::{CallResult, Fault, ToolUse, Usage};
use crate::system::process::Output;

const REPLY_TOOL: &str = "StructuredOutput";
const TOO_MANY_REQUESTS: u16 = 429;
const EXTRA_USAGE: &str = "the subscription's limit is reached, and agents.extraUsage does not allow paid credits";

#[derive(Default)]
struct Session {
    may_use_extra: bool,
    offered_tools: Option<Vec<String>>,
    blocks: Vec<Block>,
    limit: RateLimit,
    turns: Vec<TurnResult>,
}

pub fn of(output: &Output, may_use_extra: bool) -> CallResult {
    let mut session = Session { may_use_extra, ..Session::default() };
    for event in events(&output.stdout) {
        match event {
            Event::System { tools } => session.offered_tools = session.offered_tools.or(tools),
            Event::Assistant { message } => session.blocks.extend(message.content),
            Event::RateLimit { rate_limit_info } => session.limit = rate_limit_info,
            Event::Result(turn) => session.turns.push(turn),
        }
    }
    CallResult {
        reply: session.reply(output),
        usd: session.turns.last().and_then(|turn| turn.total_cost_usd),
        tools: session.tool_uses(),
        usage: session.usage(),
    }
}

impl Session {
    /// The latest reply stands, whatever became of a turn that a background command started after it.
    fn reply(&self, output: &Output) -> Result<Value, Fault> {
        let mut good_turns = self.turns.iter().rev().filter(|turn| !turn.is_error);
        match good_turns.find_map(|turn| turn.structured_output.clone()) {
            Some(reply) => Ok(reply),
            None if self.limit.is_using_overage && !self.may_use_extra => Err(self.limit_reached(EXTRA_USAGE.into())),
            None => Err(self.turns.last().map_or_else(|| silence(output), |turn| self.fault_of(turn))),
        }
    }

    fn fault_of(&self, turn: &TurnResult) -> Fault {
        if !turn.is_error {
            return Fault::Unusable(format!("it did not come through the {REPLY_TOOL} tool"));
        }
        if turn.api_error_status.is_none() && turn.subtype != "success" {
            return Fault::Unusable(format!("the session ended with {}", turn.subtype));
        }
        let message = turn.result.clone().unwrap_or_default();
        // While paid credits serve, the limit is given as rejected too, and an error has some other cause.
        let is_rejected = self.limit.status == LimitStatus::Rejected && !self.limit.is_using_overage;
        match turn.api_error_status {
            Some(TOO_MANY_REQUESTS) if is_rejected => self.limit_reached(message),
            status => Fault::Provider(ProviderError { status, message, ..ProviderError::default() }),
        }
    }

    fn limit_reached(&self, message: String) -> Fault {
        let resets_at = self.limit.nearest.reset();
        match self.limit.model().zip(resets_at) {
            Some((model, reset)) => Fault::ModelQuota { model: model.into(), reset },
            None => Fault::Provider(ProviderError {
                status: Some(TOO_MANY_REQUESTS),
                message,
                retry_after: None,
                resets_at,
            }),
        }
    }

    fn tool_uses(&self) -> Vec<ToolUse> {
        let mut uses = Vec::new();
        for block in &self.blocks {
            if let Block::ToolUse { id, name, input } = block
                && name != REPLY_TOOL
            {
                let is_withheld = self.offered_tools.as_ref().is_some_and(|offered| !offered.contains(name));
                let mut denials = self.turns.iter().flat_map(|turn| &turn.permission_denials);
                let is_denied = denials.any(|denial| denial.tool_use_id.as_ref() == Some(id));
                uses.push(ToolUse::new(name, input, is_withheld || is_denied));
            }
        }
        uses
    }

    fn usage(&self) -> Vec<Usage> {
        let windows = self.limit.unified_windows.values().chain([&self.limit.nearest]);
        windows.filter_map(|window| Some(Usage { used: window.utilization?, resets: window.reset() })).collect()
    }
}
