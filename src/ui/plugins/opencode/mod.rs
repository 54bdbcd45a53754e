//! opencode: the hooks of our server plugin. There is one for each folder that opencode has open.

mod adapter;
pub mod events;
mod replies;
mod shift;
mod tools;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::Serialize;
use serde_json::{Value, json};
use tsify::Tsify;

use self::adapter::OpencodeAdapter;
use self::events::{Event, Message};
use self::shift::OpencodeShift;
use super::{Answer, Place, Plugin, Reply, Voice, commands};
use crate::base::failure::Exit;
use crate::base::hosts::SESSION_VARIABLE;
use crate::base::text;
use crate::system::host::Bridge;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::work::audit::Call;

pub struct Opencode {
    plugin: Rc<Plugin>,
    adapter: Rc<OpencodeAdapter>,
    shift: OpencodeShift,
    dir: String,
    /// By session: the slash command whose message comes next. Only that message says which agent the person chose.
    commands: RefCell<HashMap<String, (String, String)>>,
    /// By request id: the session that asked, and its questions.
    questions: RefCell<HashMap<String, Vec<String>>>,
    /// Tool calls that have begun, by id. opencode reports the end only of those that succeed.
    running: RefCell<Vec<(String, Call)>>,
}

/// What becomes of a user message.
#[derive(Debug, Default, Serialize, Tsify)]
pub struct MessageHandling {
    /// We have answered it, and the model is not to. opencode allows that only by an exception from the hook.
    pub handled: bool,
    /// Text parts to add to it.
    #[tsify(type = "Record<string, unknown>[]")]
    pub parts: Vec<Value>,
}

impl Opencode {
    pub fn new(machine: Rc<dyn Machine>, bridge: Rc<dyn Bridge>, tasks: Tasks, dir: String) -> Self {
        let adapter = Rc::new(OpencodeAdapter::new(bridge));
        let shift = OpencodeShift::start(machine.clone(), adapter.clone(), tasks.clone(), dir.clone());
        let plugin = Plugin::new(machine, adapter.clone(), tasks);
        plugin.state.supervisor.get_or_init(|| shift.supervisor.clone());
        let auditor = plugin.state.auditor.clone();
        let folder = dir.clone();
        plugin.tasks.spawn(async move { auditor.look(&folder).await });
        Self {
            plugin,
            adapter,
            shift,
            dir,
            running: RefCell::default(),
            commands: RefCell::default(),
            questions: RefCell::default(),
        }
    }

    pub fn event(&self, event: Event) {
        self.shift.event(&event);
        match event {
            Event::Session(session) => {
                self.plugin.greet(Place { session: &session.info.id, dir: &self.dir });
                self.adapter.note_session(session.info);
            }
            Event::Idle(idle) => {
                self.plugin.tasks.spawn(self.settle(Some(&idle.session_id)));
                let adapter = self.adapter.clone();
                self.plugin.tasks.spawn(async move { _ = adapter.record_held(&idle.session_id).await });
            }
            Event::QuestionAsked(asked) => {
                self.questions.borrow_mut().insert(asked.id, asked.questions.into_iter().map(|q| q.question).collect());
            }
            Event::Replied(reply) => {
                let Some(questions) = self.questions.borrow_mut().remove(&reply.request_id) else { return };
                if self.adapter.own_replies.borrow_mut().extract_if(.., |id| *id == reply.request_id).count() > 0 {
                    return;
                }
                let pair = |(question, answers): (String, Vec<String>)| Answer { question, answer: answers.join(", ") };
                let answers: Vec<Answer> = questions.into_iter().zip(reply.answers).map(pair).collect();
                let plugin = self.plugin.clone();
                let dir = self.dir.clone();
                self.plugin.tasks.spawn(async move {
                    plugin.answered(Place { session: &reply.session_id, dir: &dir }, &answers).await;
                });
            }
            _ => {}
        }
    }

    /// What to add to the environment of a session's shell. A subagent's shell counts as its top session's.
    pub fn shell_env(&self, session: Option<String>) -> Value {
        session.map_or(json!({}), |session| json!({ SESSION_VARIABLE: self.shift.top_of(&session) }))
    }

    pub fn before_command(&self, session: String, name: String, typed: String) {
        self.commands.borrow_mut().insert(session, (name, typed));
    }

    pub async fn message(&self, message: Message) -> MessageHandling {
        if message.is_ours() {
            return MessageHandling::default();
        }
        let place = Place { session: &message.message.session_id, dir: &self.dir };
        let command = self.commands.borrow_mut().remove(place.session);
        let typed = message.typed_text();
        let is_in_agents_shell = self.plugin.machine.facts().var(SESSION_VARIABLE).is_some();
        let voice =
            if is_in_agents_shell || self.adapter.is_subagent(place.session) { Voice::Machine } else { Voice::Person };
        self.adapter.note_speaker(&message);
        match command {
            Some((name, arguments)) => match self.plugin.slash(place, &name, &arguments, voice).await {
                Some(reply) => {
                    let shared = commands::is_shared_with_agent(&name);
                    self.deliver(place.session, &format!("/{name} {arguments}"), reply, shared).await
                }
                None => {
                    self.plugin.commanded(place.session, voice);
                    MessageHandling::default()
                }
            },
            None if typed.is_empty() => MessageHandling::default(),
            None => match self.plugin.typed(place, &typed, self.as_answerer(place.session, voice)).await {
                Some((reply, true)) => self.deliver(place.session, &typed, reply, false).await,
                Some((reply, false)) => MessageHandling { handled: false, parts: parts_of("", reply, true) },
                None => MessageHandling::default(),
            },
        }
    }

    /// A tool's output. `Err` makes it a tool error.
    pub async fn tool(&self, session: &str, name: &str, input: Value) -> Result<String, String> {
        let reply = self.plugin.tool(Place { session, dir: &self.dir }, name, input).await;
        if reply.exit == Some(Exit::Usage) { Err(reply.text) } else { Ok(reply.text) }
    }

    /// A question that waits for the turn to end has not been read, so nothing typed meanwhile answers it.
    fn as_answerer(&self, session: &str, voice: Voice) -> Voice {
        if voice == Voice::Person && self.adapter.holds_parts(session) { Voice::Script } else { voice }
    }

    async fn deliver(&self, session: &str, typed: &str, reply: Reply, shared: bool) -> MessageHandling {
        if reply.brief.is_some() {
            return MessageHandling { handled: false, parts: parts_of(typed, reply, shared) };
        }
        self.adapter.record(session, parts_of(typed, reply, shared)).await;
        MessageHandling { handled: true, parts: Vec::new() }
    }
}

/// The person alone sees an `ignored` part, and the model alone a `synthetic` one.
fn parts_of(typed: &str, reply: Reply, shared: bool) -> Vec<Value> {
    let shown = format!("{}\n\n{}", typed.trim_end(), reply.text.trim_end());
    let for_model =
        shared.then(|| format!("Thirdshift showed the person:\n\n{}", text::clip(&shown, Reply::SHARED_LIMIT)));
    let hidden =
        for_model.into_iter().chain(reply.brief).map(|text| adapter::part(&text, json!({ "synthetic": true })));
    std::iter::once(adapter::part(shown.trim(), json!({ "ignored": true }))).chain(hidden).collect()
}
