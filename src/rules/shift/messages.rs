//! What a shift says to a session.

use jiff::{Timestamp, tz::TimeZone};

use super::events::AskKind;
use crate::base::{end_time, text};
use crate::rules::checks::RedCheck;

pub const NO_PROGRESS: &str = include_str!("prompts/no-progress.md");
pub const WRAP_UP: &str = include_str!("prompts/wrap-up.md");

pub fn continuation(template: Option<&str>, now: Timestamp, end: Timestamp, zone: &TimeZone) -> String {
    (template.unwrap_or(include_str!("prompts/continue.md")))
        .replace("{time}", &end_time::clock(now, zone))
        .replace("{remaining}", &text::span(end.duration_since(now)))
}

pub fn refusal(red: &RedCheck) -> String {
    format!(include_str!("prompts/red-check.md"), name = red.name, line = red.line, log = red.log)
}

pub fn declined(kind: AskKind) -> &'static str {
    match kind {
        AskKind::Permission => include_str!("prompts/declined-permission.md").trim_end(),
        AskKind::Question => include_str!("prompts/declined-question.md").trim_end(),
    }
}
