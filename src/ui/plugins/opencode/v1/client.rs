//! The client that opencode 1 hands to a plugin.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{UserMessage, our_part, parts_of, text_of};
use super::replies::{Agent, Response, Rule, SessionStatus, StoredMessage};
use crate::base::lenient;
use crate::project::hosts::OpencodeConfig;
use crate::rules::shift::events::{Ask, AskKind, TurnOutcome};
use crate::system::host::{Bridge, Dialog};
use crate::ui::plugins::opencode::api::{Activity, Api, Job, LastTurn, Note, PermissionRule, SeenAnswers, Toast, read};
use crate::ui::plugins::opencode::events::{Model, SessionInfo};

/// A server without a port makes this up anew each time that it is asked for its address.
const MADE_UP_ADDRESS: &str = "http://localhost:4096/";

pub struct Client {
    bridge: Rc<dyn Bridge>,
    /// By session, from the person's last message. A slash command that we answered is stored nowhere else.
    speakers: RefCell<HashMap<String, Speaker>>,
}

/// A prompt without these turns a plan session into a build session.
#[derive(Deserialize)]
struct Speaker {
    agent: Option<String>,
    model: Option<Model>,
}

impl Client {
    pub fn new(bridge: Rc<dyn Bridge>) -> Self {
        Self { bridge, speakers: RefCell::default() }
    }

    pub fn note_speaker(&self, message: &UserMessage) {
        let speaker = Speaker { agent: message.agent.clone(), model: message.model.clone() };
        self.speakers.borrow_mut().insert(message.session_id.clone(), speaker);
    }

    async fn post(&self, session: &str, parts: Vec<Value>, no_reply: bool) -> Result<(), String> {
        let noted = self.speakers.borrow_mut().remove(session);
        let Speaker { agent, model } = match noted {
            Some(speaker) => speaker,
            None => read(&self.request("session.get", json!({ "path": { "id": session } })).await?)?,
        };
        let variant = model.as_ref().and_then(|model| model.variant.clone()).filter(|variant| variant != "default");
        let mut body =
            json!({ "parts": parts, "noReply": no_reply, "agent": agent, "model": model, "variant": variant });
        body.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
        let method = if no_reply { "session.prompt" } else { "session.promptAsync" };
        self.request(method, json!({ "path": { "id": session }, "body": body })).await.map(drop)
    }

    async fn request(&self, method: &str, options: Value) -> Result<Value, String> {
        let response: Response = lenient::read(&self.bridge.call(method, options).await?);
        match response.error {
            Some(error) => Err(error["data"]["message"].as_str().map_or_else(|| error.to_string(), Into::into)),
            None => Ok(response.data),
        }
    }

    async fn last_answer(&self, session: &str, remembered: Option<&str>) -> Result<Option<StoredMessage>, String> {
        if let Some(id) = remembered {
            let stored = self.request("session.message", json!({ "path": { "id": session, "messageID": id } })).await;
            if let Ok(message) = stored.and_then(|stored| read(&stored)) {
                return Ok(Some(message));
            }
        }
        let latest = json!({ "path": { "id": session }, "query": { "limit": 8 } });
        let messages: Vec<StoredMessage> = read(&self.request("session.messages", latest).await?)?;
        Ok(messages.into_iter().rfind(|message| message.info.role == "assistant"))
    }

    async fn reply(&self, ask: &Ask, body: Value) {
        let group = if ask.kind == AskKind::Question { "question" } else { "permission" };
        let url = format!("/{group}/{}/reply", ask.id);
        // It fails if a person has just answered.
        let _ = self.request("_client.post", json!({ "url": url, "body": body })).await;
    }
}

#[async_trait(?Send)]
impl Api for Client {
    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    async fn is_listening(&self) -> bool {
        let address = self.request("server.address", json!({})).await.unwrap_or_default();
        let is_made_up = address["href"] == MADE_UP_ADDRESS && address["isMadeAnew"] == true;
        !is_made_up
    }

    async fn session(&self, id: &str) -> Result<Option<SessionInfo>, String> {
        match self.request("session.get", json!({ "path": { "id": id } })).await {
            Err(cause) if cause.to_lowercase().contains("not found") => Ok(None),
            info => read(&info?).map(Some),
        }
    }

    async fn activity(&self, session: &str) -> Result<Activity, String> {
        let mut statuses: BTreeMap<String, SessionStatus> = read(&self.request("session.status", json!({})).await?)?;
        statuses.retain(|_, status| matches!(status, SessionStatus::Running));
        let is_busy = statuses.remove(session).is_some();
        Ok(Activity { is_busy, jobs: statuses.into_keys().map(|id| Job { session: id.clone(), id }).collect() })
    }

    async fn last_turn(&self, session: &str, seen: &SeenAnswers) -> Result<LastTurn, String> {
        let message = self.last_answer(session, seen.last.as_deref()).await?.unwrap_or_default();
        Ok(LastTurn {
            // opencode can report idle before it has stored how the message ended.
            id: format!("{} {}", message.info.id, json!(message.info.time.completed)),
            provider: message.info.provider_id.clone(),
            outcome: outcome(message, seen.declined_in.as_deref()),
        })
    }

    async fn record(&self, session: &str, notes: Vec<Note>) -> Result<(), String> {
        self.post(session, notes.into_iter().flat_map(parts_of).collect(), true).await
    }

    async fn send(&self, session: &str, text: &str) -> Result<(), String> {
        self.post(session, vec![our_part(text, json!({}))], false).await
    }

    async fn toast(&self, toast: Toast<'_>) {
        let _ = self.request("tui.showToast", json!({ "body": toast })).await;
    }

    async fn dialog(&self, _session: &str, _question: &str, _options: &[&str]) -> Dialog {
        let arguments: Vec<String> =
            lenient::read(&self.request("process.arguments", json!({})).await.unwrap_or_default());
        let has = |word: &str| arguments.iter().any(|argument| argument.split('=').next() == Some(word));
        // It exits with its command, so no answer could be typed.
        let is_headless = has("run") && has("--command") && !has("--interactive") && !has("-i");
        if is_headless { Dialog::Unanswered } else { Dialog::Unsupported }
    }

    async fn allow(&self, ask: &Ask) {
        self.reply(ask, json!({ "reply": "once" })).await;
    }

    /// A bare refusal would end the turn.
    async fn decline(&self, ask: &Ask, message: &str) {
        let body = match ask.kind {
            AskKind::Permission => json!({ "reply": "reject", "message": message }),
            AskKind::Question => json!({ "answers": [[message]] }),
        };
        self.reply(ask, body).await;
    }

    async fn interrupt(&self, session: &str) {
        let _ = self.request("session.abort", json!({ "path": { "id": session } })).await;
    }

    async fn rules_of(&self, agent: &str) -> Vec<PermissionRule> {
        let agents: Vec<Agent> = lenient::read(&self.request("app.agents", json!({})).await.unwrap_or_default());
        let rules = agents.into_iter().find(|listed| listed.name == agent).unwrap_or_default().permission;
        let common = |rule: Rule| PermissionRule { tool: rule.permission, pattern: rule.pattern, verdict: rule.action };
        rules.into_iter().map(common).collect()
    }

    async fn plugins(&self) -> Vec<String> {
        let config: OpencodeConfig = lenient::read(&self.request("config.get", json!({})).await.unwrap_or_default());
        config.plugins().map(str::to_owned).collect()
    }
}

/// The message that a turn ended on, as opencode stores it.
fn outcome(StoredMessage { info, parts }: StoredMessage, declined_in: Option<&str>) -> TurnOutcome {
    match info.error {
        Some(error) if error.is_abort() => return TurnOutcome::Aborted,
        Some(error) => return TurnOutcome::Failed(error.into()),
        None if info.time.completed.is_none() => return TurnOutcome::Unfinished,
        None => {}
    }
    match info.finish.as_deref() {
        // Our refusal of one prompt makes opencode reject the session's other open ones bare, which ends the turn.
        Some("tool-calls") if declined_in == Some(info.id.as_str()) => TurnOutcome::Unfinished,
        // An abort during a retry wait leaves no error, and a person's bare "reject" ends the turn at a tool call.
        None | Some("tool-calls") => TurnOutcome::Aborted,
        Some(_) if info.summary => TurnOutcome::Unfinished,
        Some(_) => TurnOutcome::Answer(text_of(&parts)),
    }
}
