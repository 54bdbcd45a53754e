//! opencode: our server plugin. There is one for each folder that opencode has open.
//!
//! [`v1`] and [`v2`] translate the hooks, events and API of each major version. All else is common to both.

mod adapter;
mod api;
pub mod at_work;
pub mod events;
mod leftovers;
mod shift;
mod tools;
pub mod v1;
pub mod v2;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};

use self::adapter::OpencodeAdapter;
use self::api::{Api, Note, Toast};
use self::at_work::{AgentsAtWork, Sender};
use self::events::{Event, Replied};
use self::shift::OpencodeShift;
use super::{Answer, Place, Plugin, Reply, Voice, commands};
use crate::base::failure::Exit;
use crate::base::hosts::SESSION_VARIABLE;
use crate::base::text;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::work::audit::Call;

pub struct Opencode {
    plugin: Rc<Plugin>,
    adapter: Rc<OpencodeAdapter>,
    shift: OpencodeShift,
    dir: String,
    agents: Rc<AgentsAtWork>,
    /// The questions that the agent has asked, by request id.
    questions: RefCell<HashMap<String, Vec<String>>>,
    /// Tool calls that have begun, by id. opencode 1 reports the end only of those that succeed.
    running: RefCell<Vec<(String, Call)>>,
}

/// What becomes of a message or a slash command.
enum Handling {
    /// It goes to the model as it is.
    NotOurs,
    /// It goes to the model with this note.
    Joined(Note),
    /// We have answered it, and the model is not to.
    Answered,
}

impl Opencode {
    fn new(machine: Rc<dyn Machine>, api: Rc<dyn Api>, tasks: Tasks, dir: String) -> Self {
        let adapter = Rc::new(OpencodeAdapter::new(api));
        let shift = OpencodeShift::start(machine.clone(), adapter.clone(), tasks.clone(), dir.clone());
        let plugin = Plugin::new(machine, adapter.clone(), tasks);
        plugin.state.supervisor.get_or_init(|| shift.supervisor.clone());
        let auditor = plugin.state.auditor.clone();
        let folder = dir.clone();
        plugin.tasks.spawn(async move { auditor.look(&folder).await });
        let agents = AgentsAtWork::shared();
        Self { plugin, adapter, shift, dir, agents, running: RefCell::default(), questions: RefCell::default() }
    }

    pub fn event(&self, event: Event) {
        self.shift.event(&event);
        match event {
            Event::Session(session) => {
                self.plugin.greet(self.place(&session.info.id));
                self.adapter.note_session(session.info);
            }
            Event::Idle(idle) => {
                self.agents.step_ended(&idle.session_id);
                self.plugin.tasks.spawn(self.settle(Some(&idle.session_id)));
                let adapter = self.adapter.clone();
                self.plugin.tasks.spawn(async move { _ = adapter.record_held(&idle.session_id).await });
            }
            Event::Message(message) if message.info.time.completed.is_some() => {
                self.agents.step_ended(&message.info.session_id);
            }
            Event::QuestionAsked(asked) => {
                let questions = asked.questions.into_iter().map(|asked| asked.question).collect();
                self.questions.borrow_mut().insert(asked.id, questions);
            }
            Event::Replied(reply) => self.replied(reply),
            _ => {}
        }
    }

    /// What to add to the environment of a session's shell. A subagent's shell counts as its top session's.
    pub fn shell_env(&self, session: Option<String>) -> Value {
        session.map_or(json!({}), |session| json!({ SESSION_VARIABLE: self.shift.top_of(&session) }))
    }

    /// A tool's output. `Err` makes it a tool error.
    pub async fn tool(&self, session: &str, name: &str, input: Value) -> Result<String, String> {
        let reply = self.plugin.tool(self.place(session), name, input).await;
        if reply.exit == Some(Exit::Usage) { Err(reply.text) } else { Ok(reply.text) }
    }

    fn place<'a>(&'a self, session: &'a str) -> Place<'a> {
        Place { session, dir: &self.dir }
    }

    fn voice(&self, session: &str, sender: Sender) -> Voice {
        match sender {
            _ if self.adapter.is_subagent(session) => Voice::Machine,
            Sender::Agent => Voice::Machine,
            Sender::Unclear => Voice::Script,
            Sender::Person => Voice::Person,
        }
    }

    async fn command(&self, session: &str, name: &str, arguments: &str, sender: Sender) -> Handling {
        let voice = self.voice(session, sender);
        // A script's slash command could raise a limit, or start a shift unasked.
        let rights = if sender == Sender::Unclear { Voice::Machine } else { voice };
        let Some(mut reply) = self.plugin.slash(self.place(session), name, arguments, rights).await else {
            self.plugin.commanded(session, voice);
            return Handling::NotOurs;
        };
        if sender == Sender::Unclear && reply.exit == Some(Exit::NotAgreed) {
            reply.text += &self.agents.why_unclear();
        }
        self.deliver(session, &format!("/{name} {arguments}"), reply, commands::is_shared_with_agent(name)).await
    }

    async fn typed(&self, session: &str, typed: &str, sender: Sender) -> Handling {
        if typed.is_empty() {
            return Handling::NotOurs;
        }
        if sender == Sender::Unclear && self.plugin.awaits_typed(session) {
            self.adapter.api.toast(Toast::lingering(&self.agents.why_unclear())).await;
        }
        let voice = self.voice(session, sender);
        // A question that waits for the turn to end has not been read, so nothing typed meanwhile answers it.
        let is_unread = voice == Voice::Person && self.adapter.holds_notes(session);
        let voice = if is_unread { Voice::Script } else { voice };
        match self.plugin.typed(self.place(session), typed, voice).await {
            Some((reply, true)) => self.deliver(session, typed, reply, false).await,
            Some((reply, false)) => Handling::Joined(note_of("", reply, true)),
            None => Handling::NotOurs,
        }
    }

    async fn deliver(&self, session: &str, typed: &str, reply: Reply, is_shared: bool) -> Handling {
        if reply.brief.is_some() {
            return Handling::Joined(note_of(typed, reply, is_shared));
        }
        self.adapter.record(session, note_of(typed, reply, is_shared)).await;
        Handling::Answered
    }

    fn replied(&self, reply: Replied) {
        let Some(questions) = self.questions.borrow_mut().remove(&reply.request_id) else { return };
        let was_ours = self.adapter.own_replies.borrow_mut().extract_if(.., |id| *id == reply.request_id).count() > 0;
        if was_ours {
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
}

fn note_of(typed: &str, reply: Reply, is_shared: bool) -> Note {
    let shown = format!("{}\n\n{}", typed.trim_end(), reply.text.trim_end());
    let shared =
        is_shared.then(|| format!("Thirdshift showed the person:\n\n{}", text::clip(&shown, Reply::SHARED_LIMIT)));
    Note { shown: shown.trim().to_owned(), for_model: shared.into_iter().chain(reply.brief).collect() }
}
