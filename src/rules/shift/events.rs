//! What a [`Watch`](super::Watch) hears, and what it asks for.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::record::Ending;
use crate::base::quota::ProviderError;
use crate::rules::checks::RedCheck;
use crate::rules::notice::Occasion;

/// Hosts repeat, drop and reorder their events, so none of these leads straight to a send:
/// they prompt an [`Inspection`], and the watch acts on that.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The time that the watch asked for has come.
    Wake,
    Busy,
    /// The host is waiting out a provider's error by itself.
    Retrying {
        until: Timestamp,
    },
    Idle,
    ToolUsed,
    /// The turn is about to ask the model again.
    Spent {
        /// The whole session's cost so far.
        usd: f64,
        is_on_subscription: bool,
    },
    /// The same id is the same compaction.
    Compacted {
        id: String,
    },
    Aborted,
    /// The session's user sent it a message.
    Typed,
    /// A person did something here that starts no turn.
    Attended,
    Asked(Ask),
    AskClosed {
        id: String,
    },
    Ordered(Box<Orders>),
    /// The shift file's `paused` was edited.
    PausedByHand(bool),
    Stop(Ending),
    Inspected(Ticket, Inspection),
    Cleared(Ticket, Clearance),
    Checked(Ticket, Option<RedCheck>),
    SendFailed(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// Answered by [`Event::Inspected`].
    Inspect {
        ticket: Ticket,
        with_tree: bool,
    },
    /// Asks whether this process may still send, and for a probe, whether it is this session's turn.
    /// Answered by [`Event::Cleared`].
    Clear {
        ticket: Ticket,
        probe: Option<String>,
    },
    /// Answered by [`Event::Checked`].
    RunChecks(Ticket),
    Send(String),
    /// Ends the running turn, as Esc would.
    Interrupt,
    Decline {
        ask: Ask,
        message: &'static str,
    },
    /// Tells other sessions until when this provider is not worth a probe. `None` says that it answers again.
    Quota {
        provider: String,
        closed_until: Option<Timestamp>,
    },
    Log(String),
    /// For the person, if they are looking.
    Tell(String),
    Notify(Occasion, String),
    /// The record has changed.
    Save,
}

/// Ties an answer to its question. Anything that happens in between voids it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Ticket(pub(super) u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Now {
    pub wall: Timestamp,
    /// See [`crate::system::machine::Machine::awake_time`].
    pub awake: SignedDuration,
    pub random: u64,
}

/// What the host says of a session when asked.
#[derive(Debug, Clone, PartialEq)]
pub enum Inspection {
    Busy,
    /// No turn runs, but something else does, such as a slash command.
    Occupied,
    Idle(Box<Turn>),
    Deleted,
    Unreadable(String),
}

/// A session's latest turn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turn {
    pub id: String,
    pub outcome: TurnOutcome,
    /// Whose quota it drew on.
    pub provider: String,
    /// The ids of background jobs that are still running.
    pub jobs: Vec<String>,
    /// The whole session's cost so far. `None` if its model has no price.
    pub cost_usd: Option<f64>,
    /// A subscription pays, so that cost is only what the same work would cost on an API key.
    pub is_on_subscription: bool,
    /// A fingerprint of the working tree, if it was asked for.
    pub tree: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TurnOutcome {
    Answer(String),
    Aborted,
    Failed(ProviderError),
    /// There is no turn yet, or the host died during it.
    #[default]
    Unfinished,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Clearance {
    Granted,
    /// Another session probes the provider, or has found it closed until then.
    NotBefore(Timestamp),
    Refused(String),
}

/// A permission prompt or a question that holds a turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ask {
    #[serde(skip)]
    pub id: String,
    pub kind: AskKind,
    pub text: String,
    /// What in the host's settings would allow it.
    pub rule: Option<String>,
}

impl Ask {
    /// As it may be logged, saved and sent to `notify`. A rule that holds a secret is no rule to offer.
    pub(super) fn without_secrets(self) -> Self {
        let text = crate::base::text::clip(&crate::base::secrets::secrets(&self.text), 1000);
        Self {
            text,
            rule: self.rule.filter(|rule| rule.len() < 500 && crate::base::secrets::secrets(&self.text) == self.text),
            ..self
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AskKind {
    Permission,
    Question,
}

/// What the shift file and the environment say for one session. They can change during its shift.
#[derive(Debug, Clone, PartialEq)]
pub struct Orders {
    pub end: Timestamp,
    pub message: Option<String>,
    pub max_turns: u32,
    pub max_cost_usd: Option<f64>,
    /// Turns without progress before a warning. Twice as many pause the session.
    pub idle_turns: u32,
    /// How long a prompt stays open for a person who happens to be near.
    pub grace: SignedDuration,
    /// How long a person counts as present after typing.
    pub attended: SignedDuration,
    /// False leaves provider errors to something else.
    pub recover_errors: bool,
    pub pace: Pace,
    pub zone: TimeZone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pace {
    /// From a host's idle to our look: opencode reports idle before it has stored why.
    pub settle: SignedDuration,
    /// From idle to a send, so that a person can step in.
    pub delay: SignedDuration,
    pub least_gap: SignedDuration,
    /// The least gap after a failure, which holds even where `least_gap` does not.
    pub first_backoff: SignedDuration,
}

impl Default for Pace {
    fn default() -> Self {
        let [settle, delay, least_gap] = [1, 15, 30].map(SignedDuration::from_secs);
        Self { settle, delay, least_gap, first_backoff: least_gap }
    }
}
