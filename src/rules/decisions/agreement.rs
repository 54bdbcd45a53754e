//! A person's yes, and what it lets start.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Choices, Terms};
use crate::base::json;

const TERMINAL_LIFE: SignedDuration = SignedDuration::from_hours(12);
/// How long an agreement stays with the work that it started.
pub const WORK_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Clocks get corrected by this much. An agreement from further in the future would never run out.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agreement {
    pub terms: Terms,
    /// The flags that shaped the terms, so that `run` need not repeat those given to `agree`.
    pub choices: Choices,
    pub origin: Origin,
    pub given_at: Timestamp,
    /// When work first started on it.
    pub started_at: Option<Timestamp>,
}

/// Where a yes was given, or where a command runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Origin {
    Session {
        id: String,
    },
    Terminal,
    /// By `--accept`, for one command.
    Script,
    /// By a tracker's word, which is checked anew each time.
    Ticket,
}
json::tagged!(Origin, "in");

impl Agreement {
    /// Why it cannot start work from `here`, if it cannot. The terms are compared apart.
    pub fn obstacle(&self, here: &Origin, now: Timestamp) -> Option<&'static str> {
        let age = now.duration_since(self.given_at);
        match &self.origin {
            _ if age < -CLOCK_SLACK => Some("is dated in the future"),
            Origin::Session { .. } if *here != self.origin => Some("holds only in the session where it was given"),
            Origin::Session { .. } => (age > WORK_LIFE).then_some("is over 7 days old"),
            Origin::Terminal if *here != self.origin => Some("was given at a terminal, and holds only there"),
            Origin::Terminal => (age > TERMINAL_LIFE).then_some("is over 12 hours old"),
            Origin::Script | Origin::Ticket => Some("held for one command"),
        }
    }

    /// Whether the work that it started may go on.
    pub fn holds_for_work(&self, now: Timestamp) -> bool {
        self.started_at.is_some_and(|start| now.duration_since(start) <= WORK_LIFE)
    }
}
