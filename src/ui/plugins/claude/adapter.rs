//! What we ask of Claude Code. One process has one session at a time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use serde_json::{Value, json};

use super::hooks::Named;
use crate::base::hosts::HostName;
use crate::base::lenient;
use crate::system::host::{Adapter, Bridge, Dialog};

/// Claude Code draws this much of a log row, and refuses a dialog that is much longer.
const LONGEST_TEXT: usize = 2000;
/// A dialog does not scroll, and the transcript does.
const TALLEST_DIALOG: usize = 26;

pub struct ClaudeAdapter {
    pub bridge: Rc<dyn Bridge>,
    /// On a Team or Enterprise plan, and under managed settings, a guard keeps the events of settings hooks from us.
    /// Nothing names it, so it counts as there until such an event comes.
    pub is_guarded: Cell<bool>,
    session: RefCell<String>,
    /// A plugin has one status line, which our topics share.
    status: RefCell<BTreeMap<&'static str, String>>,
}

impl ClaudeAdapter {
    pub fn new(bridge: Rc<dyn Bridge>) -> Self {
        Self { bridge, is_guarded: Cell::new(true), session: RefCell::default(), status: RefCell::default() }
    }

    pub fn session(&self) -> String {
        self.session.borrow().clone()
    }

    /// `/clear` and `/resume` change the id and raise no `session.start`.
    pub async fn learn_session(&self) {
        if let Ok(Value::String(id)) = self.bridge.call("session.id", Value::Null).await {
            self.session.replace(id);
        }
    }

    /// The names of the tools that the session's agent has.
    pub async fn offered_tools(&self) -> Vec<String> {
        let listed = self.bridge.call("tool.list", Value::Null).await.unwrap_or_default();
        lenient::read::<Vec<Named>>(&listed).into_iter().map(|tool| tool.name).collect()
    }

    /// Queues a prompt without waiting, for it starts only once the running hook has returned.
    /// Under `claude -p`, one queued during a slash command is lost: there, only a brief starts a turn.
    pub fn submit(&self, text: &str) {
        self.bridge.call("prompt.submit", json!({ "text": text })).now_or_never();
    }
}

#[async_trait(?Send)]
impl Adapter for ClaudeAdapter {
    fn name(&self) -> HostName {
        HostName::Claude
    }

    async fn show(&self, _session: &str, text: &str) {
        // A log row cannot hold a line break.
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            for row in line.chars().collect::<Vec<_>>().chunks(LONGEST_TEXT / 2) {
                let _ = self.bridge.call("ui.log", String::from_iter(row).into()).await;
            }
        }
    }

    async fn status(&self, topic: &'static str, line: Option<&str>) {
        let whole = {
            let mut lines = self.status.borrow_mut();
            let before = match line {
                Some(line) => lines.insert(topic, line.to_owned()),
                None => lines.remove(topic),
            };
            if before.as_deref() == line {
                return;
            }
            lines.values().map(String::as_str).collect::<Vec<_>>().join(" · ")
        };
        let _ = self.bridge.call("ui.status", whole.into()).await;
    }

    async fn dialog(&self, _session: &str, question: &str, options: &[&str]) -> Dialog {
        let is_too_long = question.encode_utf16().count() > LONGEST_TEXT || question.lines().count() > TALLEST_DIALOG;
        let question = match question.rsplit_once("\n\n").filter(|_| is_too_long) {
            Some((shown, asked)) => {
                self.show("", shown).await;
                format!("The details are above. {asked}")
            }
            None => question.to_owned(),
        };
        match self.bridge.call("ui.ask", json!({ "question": question, "options": options })).await {
            Ok(Value::String(answer)) if is_too_long => Dialog::AnsweredBelow(answer),
            Ok(Value::String(answer)) => Dialog::Answered(answer),
            _ => Dialog::Unanswered,
        }
    }

    async fn send(&self, _session: &str, text: &str) -> Result<(), String> {
        self.submit(text);
        Ok(())
    }
}
