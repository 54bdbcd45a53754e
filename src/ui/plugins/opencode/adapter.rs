//! How the shared plugin code reaches a person in opencode, and what we remember of its sessions so as to ask less.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;

use super::api::{Api, Note, Toast};
use super::events::SessionInfo;
use crate::base::hosts::HostName;
use crate::base::text;
use crate::system::host::{Adapter, Dialog};

/// The most characters that a toast shows.
const TOAST_LIMIT: usize = 600;

pub struct OpencodeAdapter {
    pub api: Rc<dyn Api>,
    sessions: RefCell<HashMap<String, Known>>,
    toasts: RefCell<HashMap<&'static str, String>>,
    /// The questions that we answered for an absent person. No such answer is theirs.
    pub own_replies: RefCell<Vec<String>>,
}

#[derive(Default)]
struct Known {
    parent: Option<String>,
    /// What waits for the turn to end.
    held: Vec<Note>,
}

impl OpencodeAdapter {
    pub fn new(api: Rc<dyn Api>) -> Self {
        Self { api, sessions: RefCell::default(), toasts: RefCell::default(), own_replies: RefCell::default() }
    }

    pub fn note_session(&self, info: SessionInfo) {
        self.sessions.borrow_mut().entry(info.id).or_default().parent = info.parent_id;
    }

    pub fn is_subagent(&self, session: &str) -> bool {
        self.sessions.borrow().get(session).is_some_and(|known| known.parent.is_some())
    }

    /// A window that has just opened has seen none of them.
    pub fn forget_toasts(&self) {
        self.toasts.borrow_mut().clear();
    }

    /// Adds to the transcript and starts no turn. A running turn would answer the note with one more model call,
    /// so until it ends the person gets a toast.
    pub async fn record(&self, session: &str, note: Note) {
        let start = text::clip(&note.shown, TOAST_LIMIT);
        self.sessions.borrow_mut().entry(session.to_owned()).or_default().held.push(note);
        if !self.record_held(session).await {
            self.api.toast(Toast::lingering(&start)).await;
        }
    }

    pub fn holds_notes(&self, session: &str) -> bool {
        self.sessions.borrow().get(session).is_some_and(|known| !known.held.is_empty())
    }

    /// False if the session is busy, and they must wait longer.
    pub async fn record_held(&self, session: &str) -> bool {
        if !self.holds_notes(session) {
            return true;
        }
        if self.api.activity(session).await.is_ok_and(|activity| activity.is_busy) {
            return false;
        }
        let held = self.sessions.borrow_mut().get_mut(session).map(|known| std::mem::take(&mut known.held));
        if let Some(notes) = held.filter(|notes| !notes.is_empty()) {
            let _ = self.api.record(session, notes).await;
        }
        true
    }
}

#[async_trait(?Send)]
impl Adapter for OpencodeAdapter {
    fn name(&self) -> HostName {
        HostName::Opencode
    }

    async fn show(&self, session: &str, text: &str) {
        self.record(session, Note::shown(text)).await;
    }

    async fn status(&self, topic: &'static str, line: Option<&str>) {
        let before = self.toasts.borrow_mut().insert(topic, line.unwrap_or_default().to_owned());
        if let Some(line) = line.filter(|line| before.as_deref() != Some(line)) {
            self.api.toast(Toast::passing(line)).await;
        }
    }

    async fn dialog(&self, session: &str, question: &str, options: &[&str]) -> Dialog {
        self.api.dialog(session, question, options).await
    }

    async fn send(&self, session: &str, text: &str) -> Result<(), String> {
        self.api.send(session, text).await
    }
}
