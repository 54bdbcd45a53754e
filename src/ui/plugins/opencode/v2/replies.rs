//! What opencode 2 answers to our requests, as far as we read it.

use serde::Deserialize;

use crate::base::quota::ProviderError;
use crate::engine::agents::opencode::SessionError;
use crate::rules::shift::events::TurnOutcome;
use crate::ui::plugins::opencode::api::{LastTurn, Verdict};
use crate::ui::plugins::opencode::events::{Model, SessionInfo};

#[derive(Deserialize)]
pub struct StoredSession {
    id: String,
    #[serde(rename = "parentID")]
    parent_id: Option<String>,
    cost: Option<f64>,
    location: Location,
    title: Option<String>,
    agent: Option<String>,
    model: Option<Model>,
    pub time: Times,
}

#[derive(Deserialize)]
struct Location {
    directory: String,
}

/// When its last turn began, and when one last ended, in milliseconds since 1970.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Times {
    pub busy: f64,
    pub idle: f64,
}

impl From<StoredSession> for SessionInfo {
    fn from(stored: StoredSession) -> Self {
        let StoredSession { id, parent_id, cost, location, title, agent, model, .. } = stored;
        Self { id, parent_id, cost, directory: Some(location.directory), title, agent, model }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StoredMessage {
    id: String,
    #[serde(rename = "type")]
    kind: MessageKind,
    /// Of an assistant's message.
    model: Option<Model>,
    content: Vec<Content>,
    finish: Option<String>,
    /// Of the mark that ends a turn.
    outcome: Option<Ending>,
    error: Option<SessionError>,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MessageKind {
    User,
    Assistant,
    /// The mark that ends a turn.
    Idle,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Succeeded,
    Failed,
    Interrupted,
}

#[derive(Deserialize)]
struct Content {
    #[serde(rename = "type")]
    kind: String,
    text: Option<String>,
}

/// `messages` are a session's latest, oldest first.
pub fn last_turn(mut messages: Vec<StoredMessage>) -> LastTurn {
    messages.retain(|message| message.kind != MessageKind::Other);
    let model = messages.iter().rev().find_map(|message| message.model.as_ref());
    let provider = model.map(|model| model.provider_id.clone()).unwrap_or_default();
    let last = messages.pop().unwrap_or_default();
    let answer = messages.pop().filter(|message| message.kind == MessageKind::Assistant);
    let outcome = match (last.outcome, last.error, answer) {
        (Some(Ending::Interrupted), ..) => TurnOutcome::Aborted,
        (Some(Ending::Failed), Some(error), _) if error.is_abort() => TurnOutcome::Aborted,
        (Some(Ending::Failed), error, _) => TurnOutcome::Failed(error.map(ProviderError::from).unwrap_or_default()),
        (Some(Ending::Succeeded), _, Some(answer)) => answer.outcome(),
        // The service died in the turn, or all that ran was a compaction.
        _ => TurnOutcome::Unfinished,
    };
    LastTurn { id: last.id, provider, outcome }
}

impl StoredMessage {
    fn outcome(self) -> TurnOutcome {
        // A person's bare "reject" ends the turn at a tool call.
        if self.finish.as_deref() == Some("tool-calls") {
            return TurnOutcome::Aborted;
        }
        let texts = self.content.into_iter().filter(|content| content.kind == "text").filter_map(|said| said.text);
        TurnOutcome::Answer(texts.collect::<Vec<_>>().join("\n"))
    }
}

#[derive(Deserialize)]
pub struct Rule {
    pub action: String,
    pub resource: String,
    pub effect: Verdict,
}
