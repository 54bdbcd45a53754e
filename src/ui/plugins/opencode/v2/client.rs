//! The context that opencode 2 hands to a plugin, and the few calls that our shim adds to it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::dialogs::{Dialogs, Form};
use super::replies::{self, Rule, StoredSession};
use crate::base::lenient;
use crate::rules::shift::events::{Ask, AskKind, TurnOutcome};
use crate::system::host::{Bridge, Dialog};
use crate::system::machine::Machine;
use crate::system::process::within;
use crate::ui::plugins::opencode::api::{Activity, Api, Job, LastTurn, Note, PermissionRule, SeenAnswers, Toast, read};
use crate::ui::plugins::opencode::events::SessionInfo;

/// A turn's end is among this many of a session's last messages.
const LATEST_MESSAGES: u32 = 20;
/// Waiting for a session that is idle takes less than this.
const INSTANT: SignedDuration = SignedDuration::from_millis(500);

pub struct Client {
    machine: Rc<dyn Machine>,
    bridge: Rc<dyn Bridge>,
    /// What events have shown to be running. A plugin cannot ask.
    pub jobs: RefCell<Vec<Job>>,
    /// The session of each open permission or form, by its id.
    pub askers: RefCell<HashMap<String, String>>,
    /// The sessions in whose latest step a permission was rejected or a question dismissed.
    pub refused: RefCell<HashSet<String>>,
    pub dialogs: Dialogs,
}

impl Client {
    pub fn new(machine: Rc<dyn Machine>, bridge: Rc<dyn Bridge>) -> Self {
        let (jobs, askers, refused, dialogs) = Default::default();
        Self { machine, bridge, jobs, askers, refused, dialogs }
    }

    pub async fn call(&self, method: &str, argument: Value) -> Result<Value, String> {
        self.bridge.call(method, argument).await
    }

    /// One message, of which the person sees the description and the model the text.
    pub async fn post(&self, session: &str, note: Note, starts_turn: bool) -> Result<(), String> {
        let text = note.for_model.join("\n\n");
        let message = json!({ "sessionID": session, "text": text, "description": note.shown, "resume": starts_turn });
        self.call("session.synthetic", message).await.map(drop)
    }

    async fn stored(&self, session: &str) -> Result<Option<StoredSession>, String> {
        read(&self.call("session.find", json!({ "sessionID": session })).await?)
    }

    async fn is_idle(&self, session: &str) -> bool {
        within(&*self.machine, INSTANT, self.call("session.wait", json!({ "sessionID": session }))).await.is_some()
    }

    async fn reply(&self, ask: &Ask, mut reply: Value) {
        reply["sessionID"] = self.askers.borrow().get(&ask.id).cloned().into();
        reply["requestID"] = ask.id.as_str().into();
        // It fails if a person has just answered.
        let _ = self.call("permission.reply", reply).await;
    }
}

#[async_trait(?Send)]
impl Api for Client {
    fn shell_tool(&self) -> &'static str {
        "shell"
    }

    async fn is_listening(&self) -> bool {
        true
    }

    async fn session(&self, id: &str) -> Result<Option<SessionInfo>, String> {
        Ok(self.stored(id).await?.map(SessionInfo::from))
    }

    async fn activity(&self, session: &str) -> Result<Activity, String> {
        let time = self.stored(session).await?.map(|stored| stored.time).unwrap_or_default();
        let mut jobs = self.jobs.borrow().clone();
        let was_seen_working = jobs.extract_if(.., |job| job.id == session).count() > 0;
        // A turn that a refusal ended, or that a service died in, is never marked as ended.
        let is_busy = time.busy > time.idle && (was_seen_working || !self.is_idle(session).await);
        Ok(Activity { is_busy, jobs })
    }

    async fn last_turn(&self, session: &str, _seen: &SeenAnswers) -> Result<LastTurn, String> {
        let latest = self.call("session.latest", json!({ "sessionID": session, "count": LATEST_MESSAGES })).await?;
        let messages = latest.as_array().into_iter().flatten().map(lenient::read);
        let mut turn = replies::last_turn(messages.collect());
        // opencode stores a turn that a person's refusal ended just as one that it was shut down in.
        if turn.outcome == TurnOutcome::Unfinished && self.refused.borrow().contains(session) {
            turn.outcome = TurnOutcome::Aborted;
        }
        Ok(turn)
    }

    async fn record(&self, session: &str, notes: Vec<Note>) -> Result<(), String> {
        for note in notes {
            self.post(session, note, false).await?;
        }
        Ok(())
    }

    async fn send(&self, session: &str, text: &str) -> Result<(), String> {
        let message = json!({ "sessionID": session, "text": text, "metadata": { "thirdshift": true } });
        self.call("session.prompt", message).await.map(drop)
    }

    async fn toast(&self, toast: Toast<'_>) {
        let _ = self.call("window.toast", json!(toast)).await;
    }

    async fn dialog(&self, session: &str, question: &str, options: &[&str]) -> Dialog {
        let Some(way) = self.dialogs.way(&*self.machine).await else { return Dialog::Unsupported };
        let (details, asked) = question.rsplit_once("\n\n").unwrap_or(("", question));
        if !details.is_empty() && self.post(session, Note::shown(details), false).await.is_err() {
            return Dialog::Unanswered;
        }
        let id = format!("frm_thirdshift{:x}", self.machine.random());
        let answer = self.dialogs.ask(&*self.bridge, way, id, Form { session, question: asked, options }).await;
        answer.map_or(Dialog::Unanswered, Dialog::AnsweredBelow)
    }

    async fn allow(&self, ask: &Ask) {
        self.reply(ask, json!({ "decision": "once" })).await;
    }

    async fn decline(&self, ask: &Ask, message: &str) {
        match ask.kind {
            AskKind::Permission => self.reply(ask, json!({ "decision": "reject", "message": message })).await,
            // A plugin cannot answer a form. Ending the step closes it, and the turn resumes with our message.
            AskKind::Question => {
                let Some(session) = self.askers.borrow().get(&ask.id).cloned() else { return };
                let note = Note { shown: message.to_owned(), for_model: vec![message.to_owned()] };
                if self.post(&session, note, false).await.is_ok() {
                    let _ = self.call("session.interrupt", json!({ "sessionID": session, "resume": true })).await;
                }
            }
        }
    }

    async fn interrupt(&self, session: &str) {
        let _ = self.call("session.interrupt", json!({ "sessionID": session })).await;
    }

    async fn rules_of(&self, agent: &str) -> Vec<PermissionRule> {
        let found = self.call("agent.get", json!({ "agentID": agent })).await.unwrap_or_default();
        let rules: Vec<Rule> = read(&found["data"]["permissions"]).unwrap_or_default();
        let common = |rule: Rule| PermissionRule { tool: rule.action, pattern: rule.resource, verdict: rule.effect };
        rules.into_iter().map(common).collect()
    }

    async fn plugins(&self) -> Vec<String> {
        let listed = self.call("plugin.list", json!({})).await.unwrap_or_default();
        let plugins = listed["data"].as_array().into_iter().flatten();
        // One that was written for version 1 fails to load, and sends nothing.
        let sources = plugins.filter(|plugin| plugin["state"]["status"] == "active").map(|plugin| &plugin["source"]);
        sources.filter_map(|source| source["target"].as_str().or(source["path"].as_str())).map(str::to_owned).collect()
    }
}
