//! What the driver prints, and what a session came to.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::survey::Survey;
use crate::base::json;
use crate::base::quota::ProviderError;
use crate::engine::agents::back_end::{events, silence};
use crate::engine::agents::{CallResult, Fault, Meter, ToolUse, Usage};
use crate::system::process::Output;

const TOO_MANY_REQUESTS: u16 = 429;
const EXTRA_USAGE: &str = "the plan's limit is reached, and agents.extraUsage does not allow paid credits";

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Event {
    Answers {
        answers: Survey,
    },
    /// Codex could not be started, or refused what it was asked.
    Broken {
        message: String,
    },
    Said {
        text: String,
    },
    Used {
        tool: String,
        input: Value,
        denied: bool,
    },
    /// So far.
    Spent {
        usd: f64,
    },
    Limits {
        limits: Limits,
    },
    Ended {
        error: Option<TurnError>,
    },
}
json::read_tagged!(Event, "type");

#[derive(Deserialize)]
pub struct Limits {
    primary: Option<Window>,
    secondary: Option<Window>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    used_percent: f64,
    resets_at: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    message: String,
    /// A name, or `{ NAME: { httpStatusCode } }`.
    #[serde(default)]
    codex_error_info: Value,
}

/// The session in the driver's process keeps to the call's share.
pub struct SpendingMeter {
    may_use_extra: bool,
    usd: Option<f64>,
    /// Codex goes on past a plan's limit if the user has credits, and does not say so.
    is_plan_spent: bool,
}

impl SpendingMeter {
    pub fn new(may_use_extra: bool) -> Self {
        Self { may_use_extra, usd: None, is_plan_spent: false }
    }
}

impl Meter for SpendingMeter {
    fn read(&mut self, line: &str, _: Timestamp) -> bool {
        match json::from_text(line) {
            Ok(Event::Spent { usd }) => self.usd = Some(usd),
            Ok(Event::Limits { limits }) => self.is_plan_spent = last_reset_of_full(&limits.usage()).is_some(),
            Ok(Event::Used { .. }) => return self.is_plan_spent && !self.may_use_extra,
            _ => {}
        }
        false
    }

    fn usd(&self) -> Option<f64> {
        self.usd
    }
}

pub fn outcome(output: &Output, may_use_extra: bool) -> CallResult {
    let mut result = CallResult::of(Err(silence(output)));
    let mut last_words = String::new();
    let mut has_ended = false;
    for event in events(&output.stdout) {
        match event {
            Event::Said { text } => last_words = text,
            Event::Used { tool, input, denied } => result.tools.push(ToolUse::new(&tool, &input, denied)),
            Event::Spent { usd } => result.usd = Some(usd),
            Event::Limits { limits } => result.usage = limits.usage(),
            Event::Broken { message } => result.reply = Err(Fault::Unusable(message)),
            Event::Ended { error } => {
                has_ended = true;
                result.reply = match error {
                    Some(error) => Err(Fault::Provider(error.explained_by(&result.usage))),
                    None => json::from_text(&last_words).map_err(|_| Fault::Unusable("it was not JSON".into())),
                };
            }
            Event::Answers { .. } => {}
        }
    }
    let resets_at = last_reset_of_full(&result.usage);
    if resets_at.is_some() && !has_ended && !may_use_extra {
        let status = Some(TOO_MANY_REQUESTS);
        let error = ProviderError { status, message: EXTRA_USAGE.into(), retry_after: None, resets_at };
        result.reply = Err(Fault::Provider(error));
    }
    result
}

/// When the plan serves again, if a window of it is used up.
pub fn last_reset_of_full(usage: &[Usage]) -> Option<Timestamp> {
    usage.iter().filter(|window| window.used >= 1.0).filter_map(|window| window.resets).max()
}

impl Limits {
    fn usage(&self) -> Vec<Usage> {
        let usage_of = |window: &Window| Usage {
            used: window.used_percent / 100.0,
            resets: window.resets_at.and_then(|second| Timestamp::from_second(second).ok()),
        };
        self.primary.iter().chain(&self.secondary).map(usage_of).collect()
    }
}

impl TurnError {
    fn explained_by(self, usage: &[Usage]) -> ProviderError {
        let status = self.status();
        let resets_at = last_reset_of_full(usage).filter(|_| status == Some(TOO_MANY_REQUESTS));
        ProviderError { status, message: self.message, retry_after: None, resets_at }
    }

    /// The HTTP status that says the same.
    fn status(&self) -> Option<u16> {
        if let Some(details) = self.codex_error_info.as_object() {
            let stated = details.values().find_map(|detail| detail["httpStatusCode"].as_u64());
            return Some(stated.map_or(503, |status| status as u16));
        }
        match self.codex_error_info.as_str()? {
            "usageLimitExceeded" | "rateLimitExceeded" => Some(TOO_MANY_REQUESTS),
            "apiKeySpendLimitExceeded" | "projectSpendLimitExceeded" | "organizationSpendLimitExceeded" => Some(402),
            "unauthorized" => Some(401),
            "serverOverloaded" | "internalServerError" | "flexUnavailable" => Some(503),
            "badRequest" | "contextWindowExceeded" | "modelNotFound" => Some(400),
            _ => None,
        }
    }
}
