//! One answer from GitHub, as `gh api --include` prints it.

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::replies::{Refusal, RefusalDetail};
use crate::base::json;
use crate::base::secrets::secrets;
use crate::base::text::{clip, one_line};
use crate::system::process::Output;

/// The status of a request that got no answer.
pub const UNANSWERED: u16 = 0;
/// What GitHub asks for at a limit that names no time.
const USUAL_WAIT_SECONDS: i64 = 60;

pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Value,
}

impl Response {
    pub fn parse(output: &Output) -> Self {
        let text = output.stdout.replace("\r\n", "\n");
        let (head, body) = text.split_once("\n\n").unwrap_or((&text, ""));
        let status = head.strip_prefix("HTTP/").and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
        let body = json::from_text::<Value>(if body.trim().is_empty() { "null" } else { body });
        let headers = head.lines().filter_map(|line| line.split_once(':'));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
        match (status, body) {
            (Some(status @ 300..), body) => Self { status, headers, body: body.unwrap_or_default() },
            // gh also fails on GraphQL's errors, which come in a whole answer.
            (Some(status), Ok(body)) if output.succeeded() || body["errors"].is_array() => {
                Self { status, headers, body }
            }
            // An answer that was cut off is none.
            _ => Self { status: UNANSWERED, headers, body: json!({ "message": secrets(&output.stderr) }) },
        }
    }

    /// Why GitHub refused, in its own words.
    pub fn message(&self) -> String {
        let refusal = json::from_value::<Refusal>(&self.body).unwrap_or_default();
        let details = refusal.errors.into_iter().filter_map(|detail| match detail {
            RefusalDetail::Worded { message } | RefusalDetail::Plain(message) => Some(message),
            RefusalDetail::OfField { field, code } => Some(format!("`{field}` is {code}")),
            RefusalDetail::Unknown(_) => None,
        });
        let parts: Vec<String> = refusal.message.into_iter().chain(details).collect();
        let said = clip(one_line(&parts.join(": ")).trim_end_matches('.'), 400);
        if said.is_empty() { "it gave no reason".into() } else { said }
    }

    pub fn is_passing_fault(&self) -> bool {
        self.status == UNANSWERED || self.status >= 500
    }

    /// How long to wait, if a rate limit turned the request away. Some limits show only in GitHub's words.
    pub fn rate_limit(&self, now: Timestamp) -> Option<SignedDuration> {
        let named_wait = self.number("retry-after").or_else(|| self.seconds_to_reset(now));
        let seconds = match (self.status, named_wait) {
            (403 | 429, Some(seconds)) => seconds,
            (429, None) => USUAL_WAIT_SECONDS,
            (403, None) if self.message().to_lowercase().contains("rate limit") => USUAL_WAIT_SECONDS,
            // The limit on creating comments and pull requests.
            (422, _) if self.message().contains("submitted too quickly") => USUAL_WAIT_SECONDS,
            _ => return None,
        };
        Some(SignedDuration::from_secs(seconds.clamp(1, 86_400)))
    }

    /// Only the query is taken from the link, so no answer can send the next request elsewhere.
    pub fn next_query(&self) -> Option<String> {
        let link = self.header("link")?.split('<').find(|link| link.contains(r#"rel="next""#))?;
        let (address, _) = link.split_once('>')?;
        let (_, query) = address.split_once('?')?;
        Some(query.to_owned())
    }

    /// By GitHub's own clock, and only if the hour's requests are used up.
    fn seconds_to_reset(&self, now: Timestamp) -> Option<i64> {
        if self.number("x-ratelimit-remaining")? != 0 {
            return None;
        }
        let sent = self.header("date").and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
        Some(self.number("x-ratelimit-reset")?.saturating_sub(sent.unwrap_or(now).as_second()))
    }

    fn number(&self, header: &str) -> Option<i64> {
        self.header(header)?.parse().ok()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}
