//! The lines of `opencode run --format json`, and those that our plugin adds, as far as we read them.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::base::quota::ProviderError;
use crate::base::{json, lenient, text};

/// opencode's own backoff is shorter than this. A longer wait is a quota's, and is ours to do.
pub const LONG_WAIT: SignedDuration = SignedDuration::from_secs(90);
const LONGEST_BODY: usize = 400;

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Event {
    /// A step is one request to the model, and the tools that it calls.
    StepStart,
    Text {
        part: TextPart,
    },
    ToolUse {
        part: ToolPart,
    },
    StepFinish {
        part: FinishPart,
    },
    Error {
        error: SessionError,
    },
    #[serde(rename = "session.status")]
    Status {
        status: Status,
    },
    /// The call has spent its share, and our plugin holds back its next request. Its last steps may be unprinted yet.
    HeldAtLimit {
        usd: f64,
    },
}
json::read_tagged!(Event, "type");

#[derive(Deserialize)]
pub struct TextPart {
    pub text: String,
}

#[derive(Deserialize)]
pub struct ToolPart {
    pub tool: String,
    pub state: ToolState,
}

#[derive(Deserialize)]
pub struct ToolState {
    #[serde(default)]
    pub input: Value,
    pub error: Option<String>,
}

#[derive(Deserialize)]
pub struct FinishPart {
    /// It is 0 for a model without prices.
    pub cost: f64,
}

/// Version 1 gives `name` and `data`, and version 2 the rest.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SessionError {
    #[serde(alias = "type")]
    name: String,
    #[serde(deserialize_with = "lenient::field")]
    data: Option<ErrorData>,
    message: String,
    status: Option<u16>,
    retry_after_ms: Option<f64>,
    response: Option<Response>,
}

#[derive(Deserialize)]
struct Response {
    body: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ErrorData {
    message: String,
    #[serde(deserialize_with = "lenient::field")]
    status_code: Option<u16>,
    #[serde(deserialize_with = "lenient::field")]
    response_headers: Option<Headers>,
    /// JSON, as the provider sent it.
    response_body: Option<String>,
}

#[derive(Deserialize)]
struct ResponseBody {
    error: BodyError,
}

/// OpenAI says only here that the credit is gone, and ChatGPT when its limit resets.
#[derive(Default, Deserialize)]
struct BodyError {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: Option<String>,
    resets_at: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Headers {
    retry_after: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Status {
    /// While it waits to retry: until when, in milliseconds since 1970, and why.
    next: Option<f64>,
    message: String,
}

impl Status {
    /// The quota that opencode has begun to sit out, if it has.
    pub fn long_wait(self, now: Timestamp) -> Option<ProviderError> {
        let next = Timestamp::from_millisecond(self.next? as i64).ok()?;
        let quota = ProviderError { message: self.message, resets_at: Some(next), ..ProviderError::default() };
        (next > now + LONG_WAIT).then_some(quota)
    }
}

impl Event {
    /// On version 2 our plugin cannot print, so it throws its line as an error's message.
    pub fn unwrapped(self) -> Self {
        match &self {
            Self::Error { error } => match json::from_text(&error.message) {
                Ok(held @ Self::HeldAtLimit { .. }) => held,
                _ => self,
            },
            _ => self,
        }
    }
}

impl SessionError {
    /// Whether a person ended the turn.
    pub fn is_abort(&self) -> bool {
        matches!(self.name.as_str(), "MessageAbortedError" | "aborted" | "permission.rejected")
    }
}

impl BodyError {
    /// A gateway may give its cause in another shape, or as plain text.
    fn in_body(body: String) -> Self {
        match json::from_text::<ResponseBody>(&body) {
            Ok(parsed) => parsed.error,
            Err(_) => Self { message: Some(text::clip(&body, LONGEST_BODY)), ..Self::default() },
        }
    }
}

impl From<SessionError> for ProviderError {
    fn from(SessionError { name, data, message, status, retry_after_ms, response }: SessionError) -> Self {
        let data = data.unwrap_or_else(|| ErrorData {
            message,
            status_code: status,
            response_headers: Some(Headers { retry_after: retry_after_ms.map(|ms| (ms / 1000.0).to_string()) }),
            response_body: response.map(|response| response.body),
        });
        let BodyError { kind, message: said, resets_at } = BodyError::in_body(data.response_body.unwrap_or_default());
        let kind = kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
        let more = said.filter(|said| !data.message.contains(said)).map(|said| format!(" {said}")).unwrap_or_default();
        Self {
            status: data.status_code,
            message: format!("{name}: {}{kind}{more}", data.message),
            retry_after: data.response_headers.and_then(|headers| headers.retry_after),
            resets_at: resets_at.and_then(|second| Timestamp::from_second(second).ok()),
        }
    }
}
