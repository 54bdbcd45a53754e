//! What we ask of opencode. Each major version answers it in its own way, and knows none of our rules.

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::events::SessionInfo;
use crate::base::json;
use crate::rules::shift::events::{Ask, TurnOutcome};
use crate::system::host::Dialog;

#[async_trait(?Send)]
pub trait Api {
    /// The name of the tool that runs a command line, which is also that of its permission.
    fn shell_tool(&self) -> &'static str;
    /// Whether other programs can send requests to this server.
    async fn is_listening(&self) -> bool;
    /// `None` if there is no such session.
    async fn session(&self, id: &str) -> Result<Option<SessionInfo>, String>;
    async fn activity(&self, session: &str) -> Result<Activity, String>;
    async fn last_turn(&self, session: &str, seen: &SeenAnswers) -> Result<LastTurn, String>;
    /// Adds to the transcript, and starts no turn.
    async fn record(&self, session: &str, notes: Vec<Note>) -> Result<(), String>;
    /// Starts a turn, as the session's own agent and model.
    async fn send(&self, session: &str, text: &str) -> Result<(), String>;
    async fn toast(&self, toast: Toast<'_>);
    async fn dialog(&self, session: &str, question: &str, options: &[&str]) -> Dialog;
    /// Grants a permission, this once.
    async fn allow(&self, ask: &Ask);
    /// Refuses in a way that lets the turn go on.
    async fn decline(&self, ask: &Ask, message: &str);
    async fn interrupt(&self, session: &str);
    async fn rules_of(&self, agent: &str) -> Vec<PermissionRule>;
    /// How the config names each plugin, such as `name@1.2.3` or a path.
    async fn plugins(&self) -> Vec<String>;

    /// What the session's agent would meet on using `tool` for `subject`.
    async fn verdict(&self, session: &str, tool: &str, subject: &str) -> Option<Verdict> {
        let agent = self.session(session).await.ok().flatten().and_then(|info| info.agent);
        let rules = self.rules_of(agent.as_deref().unwrap_or("build")).await;
        let applies = |rule: &PermissionRule| wildcard(&rule.tool, tool) && wildcard(&rule.pattern, subject);
        rules.into_iter().rfind(applies).map(|rule| rule.verdict)
    }
}

/// One entry of ours in a transcript.
#[derive(Default)]
pub struct Note {
    /// The person alone sees this.
    pub shown: String,
    /// The model alone sees these.
    pub for_model: Vec<String>,
}

#[derive(serde::Serialize)]
pub struct Toast<'a> {
    title: &'static str,
    message: &'a str,
    variant: &'static str,
    #[serde(rename = "duration")]
    milliseconds: u32,
}

pub struct Activity {
    /// The session that was asked about is in a turn, or waits to try a request again.
    pub is_busy: bool,
    /// What else runs in this folder.
    pub jobs: Vec<Job>,
}

/// A session's turn, or a shell command.
#[derive(Clone)]
pub struct Job {
    pub id: String,
    pub session: String,
}

/// What events have told of a session's assistant messages, by their ids.
#[derive(Clone, Default)]
pub struct SeenAnswers {
    pub last: Option<String>,
    /// The one during which we last declined a permission.
    pub declined_in: Option<String>,
}

pub struct LastTurn {
    /// It differs for each turn.
    pub id: String,
    pub provider: String,
    pub outcome: TurnOutcome,
}

/// The last rule that applies decides.
pub struct PermissionRule {
    pub tool: String,
    pub pattern: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Ask,
    #[default]
    #[serde(other)]
    Deny,
}

impl Note {
    pub fn shown(text: &str) -> Self {
        Self { shown: text.to_owned(), for_model: Vec::new() }
    }
}

impl<'a> Toast<'a> {
    pub fn passing(message: &'a str) -> Self {
        Self { title: "Thirdshift", message, variant: "info", milliseconds: 5000 }
    }

    /// For what the person can read nowhere else.
    pub fn lingering(message: &'a str) -> Self {
        Self { milliseconds: 10_000, ..Self::passing(message) }
    }
}

/// An answer of opencode's, or what is wrong with its shape.
pub fn read<T: DeserializeOwned>(answer: &Value) -> Result<T, String> {
    json::from_value(answer).map_err(|mistake| mistake.to_string())
}

/// opencode's patterns: `*` is anything, `?` one character, and a final ` *` may be nothing.
fn wildcard(pattern: &str, text: &str) -> bool {
    let expression = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let expression = expression.strip_suffix(" .*").map_or(expression.clone(), |start| format!("{start}( .*)?"));
    regex_lite::Regex::new(&format!("(?s)^{expression}$")).is_ok_and(|regex| regex.is_match(text))
}
