//! What we ask of opencode, and what we remember of its sessions so as to ask less.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::events::{Message, Model, SessionInfo};
use super::replies::{NamedError, Response};
use crate::base::hosts::HostName;
use crate::base::json;
use crate::base::lenient;
use crate::base::text;
use crate::system::host::{Adapter, Bridge, Dialog};

/// The most characters that a toast shows.
const TOAST_LIMIT: usize = 600;

pub struct OpencodeAdapter {
    bridge: Rc<dyn Bridge>,
    sessions: RefCell<HashMap<String, Known>>,
    toasts: RefCell<HashMap<&'static str, String>>,
    /// The questions that we answered for an absent person. No such answer is theirs.
    pub own_replies: RefCell<Vec<String>>,
}

#[derive(Default)]
struct Known {
    parent: Option<String>,
    /// From the person's last message. A slash command that we answered is stored nowhere else.
    speaker: Option<Speaker>,
    /// Parts for the transcript that wait for the turn to end.
    held: Vec<Value>,
}

/// A prompt without these turns a plan session into a build session.
#[derive(Clone, Deserialize)]
struct Speaker {
    agent: Option<String>,
    model: Option<Model>,
}

impl OpencodeAdapter {
    pub fn new(bridge: Rc<dyn Bridge>) -> Self {
        Self { bridge, sessions: RefCell::default(), toasts: RefCell::default(), own_replies: RefCell::default() }
    }

    pub fn note_session(&self, info: SessionInfo) {
        self.sessions.borrow_mut().entry(info.id).or_default().parent = info.parent_id;
    }

    pub fn note_speaker(&self, message: &Message) {
        let speaker = Speaker { agent: message.message.agent.clone(), model: message.message.model.clone() };
        self.sessions.borrow_mut().entry(message.message.session_id.clone()).or_default().speaker = Some(speaker);
    }

    pub fn is_subagent(&self, session: &str) -> bool {
        self.sessions.borrow().get(session).is_some_and(|known| known.parent.is_some())
    }

    /// Adds parts to the transcript and starts no turn. A running turn would answer them with one more model call,
    /// so until it ends the person gets a toast.
    pub async fn record(&self, session: &str, parts: Vec<Value>) {
        let message = parts.first().and_then(|part| part["text"].as_str()).map(|shown| text::clip(shown, TOAST_LIMIT));
        self.sessions.borrow_mut().entry(session.to_owned()).or_default().held.extend(parts);
        if !self.record_held(session).await {
            let body = json!({ "title": "Thirdshift", "message": message, "variant": "info", "duration": 10_000 });
            let _ = self.bridge.call("tui.showToast", json!({ "body": body })).await;
        }
    }

    pub fn holds_parts(&self, session: &str) -> bool {
        self.sessions.borrow().get(session).is_some_and(|known| !known.held.is_empty())
    }

    /// False if the session is busy, and they must wait longer.
    pub async fn record_held(&self, session: &str) -> bool {
        if !self.holds_parts(session) {
            return true;
        }
        if self.request::<Value>("session.status", json!({})).await.is_ok_and(|busy| !busy[session].is_null()) {
            return false;
        }
        let held = self.sessions.borrow_mut().get_mut(session).map(|known| std::mem::take(&mut known.held));
        if let Some(parts) = held.filter(|parts| !parts.is_empty()) {
            let _ = self.post(session, parts, true).await;
        }
        true
    }

    pub async fn post(&self, session: &str, parts: Vec<Value>, no_reply: bool) -> Result<(), String> {
        let noted = self.sessions.borrow_mut().get_mut(session).and_then(|known| known.speaker.take());
        let Speaker { agent, model } = match noted {
            Some(speaker) => speaker,
            None => self.request("session.get", json!({ "path": { "id": session } })).await?,
        };
        let variant = model.as_ref().and_then(|model| model.variant.clone()).filter(|variant| variant != "default");
        let mut body =
            json!({ "parts": parts, "noReply": no_reply, "agent": agent, "model": model, "variant": variant });
        body.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
        let method = if no_reply { "session.prompt" } else { "session.promptAsync" };
        self.request::<Value>(method, json!({ "path": { "id": session }, "body": body })).await.map(drop)
    }

    pub async fn request<T: DeserializeOwned>(&self, method: &str, options: Value) -> Result<T, String> {
        let response = self.bridge.call(method, options).await?;
        let response: Response = json::from_value(&response).unwrap_or_default();
        if let Some(error) = response.error {
            let named: NamedError = lenient::read(&error);
            return Err(named.data.message.unwrap_or_else(|| error.to_string()));
        }
        json::from_value(&response.data).map_err(|error| error.to_string())
    }
}

/// A text part that says it is ours.
pub fn part(text: &str, mut fields: Value) -> Value {
    fields["type"] = "text".into();
    fields["text"] = text.into();
    fields["metadata"] = json!({ "thirdshift": true });
    fields
}

#[async_trait(?Send)]
impl Adapter for OpencodeAdapter {
    fn name(&self) -> HostName {
        HostName::Opencode
    }

    async fn show(&self, session: &str, text: &str) {
        self.record(session, vec![part(text, json!({ "ignored": true }))]).await;
    }

    async fn status(&self, topic: &'static str, line: Option<&str>) {
        let before = self.toasts.borrow_mut().insert(topic, line.unwrap_or_default().to_owned());
        if let Some(line) = line.filter(|line| before.as_deref() != Some(line)) {
            let body = json!({ "title": "Thirdshift", "message": line, "variant": "info" });
            let _ = self.bridge.call("tui.showToast", json!({ "body": body })).await;
        }
    }

    async fn dialog(&self, _question: &str, _options: &[&str]) -> Dialog {
        Dialog::Unsupported
    }

    async fn send(&self, session: &str, text: &str) -> Result<(), String> {
        self.post(session, vec![part(text, json!({}))], false).await
    }
}
