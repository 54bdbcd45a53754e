//! What happens in a session, in words that both hosts share.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde_json::Value;

use super::conversation::{Conversation, OpenQuestion};
use super::{Reply, commands};
use crate::base::failure::Exit;
use crate::base::hosts::{HostName, Session};
use crate::rules::shift::events::Event;
use crate::system::context::{Caller, Context};
use crate::system::host::Adapter;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::ui::cli::{self, HostState};
use crate::work::audit::log::ToolOutcome;
use crate::work::audit::{Auditor, Call};
use crate::work::morning;

pub struct Plugin {
    pub machine: Rc<dyn Machine>,
    pub adapter: Rc<dyn Adapter>,
    pub tasks: Tasks,
    pub state: HostState,
    has_greeted: Cell<bool>,
    open_questions: RefCell<HashMap<String, OpenQuestion>>,
}

/// A session, and the folder that it works in.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub session: &'a str,
    pub dir: &'a str,
}

/// Who sent a message or a slash command, by the host's word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Person,
    /// A program that drives the host for its user, such as `claude -p`. It steers, and cannot consent.
    Script,
    /// An agent, a plugin or a timer.
    Machine,
}

/// One question that the session's agent asked, and what the person answered in the host's dialog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub question: String,
    pub answer: String,
}

impl Plugin {
    pub fn new(machine: Rc<dyn Machine>, adapter: Rc<dyn Adapter>, tasks: Tasks) -> Rc<Self> {
        Rc::new(Self {
            state: HostState::new(Auditor::new(machine.clone(), adapter.clone(), tasks.clone())),
            machine,
            adapter,
            tasks,
            has_greeted: Cell::default(),
            open_questions: RefCell::default(),
        })
    }

    /// A person has opened a session. Once in a process, they hear what unattended work has left for them.
    pub fn greet(self: &Rc<Self>, place: Place<'_>) {
        if self.has_greeted.replace(true) {
            return;
        }
        let plugin = self.clone();
        let session = place.session.to_owned();
        let dir = crate::base::paths::from_native(place.dir, self.machine.facts().platform);
        self.tasks.spawn(async move {
            let text = morning::greeting(&*plugin.machine, &dir).await.unwrap_or_default().join("\n");
            match plugin.adapter.name() {
                _ if text.is_empty() => {}
                HostName::Claude => plugin.adapter.show(&session, &text).await,
                // There, a message of ours would be the session's first, and give it its title.
                HostName::Opencode => plugin.adapter.status("greeting", Some(&text)).await,
            }
        });
    }

    /// A new window has joined a process that outlives its windows, so the next session is greeted too.
    pub fn expect_newcomer(&self) {
        self.has_greeted.set(false);
    }

    /// `None` if `name` is not ours.
    pub async fn slash(self: &Rc<Self>, place: Place<'_>, name: &str, typed: &str, voice: Voice) -> Option<Reply> {
        let args = commands::slash_arguments(name, typed)?;
        if let Some(supervisor) = self.state.supervisor.get().filter(|_| voice == Voice::Person) {
            supervisor.hear(place.session, Event::Attended);
        }
        // Moving on to another command is not an answer.
        self.open_questions.borrow_mut().remove(place.session);
        let caller = if voice == Voice::Machine { Caller::Tool } else { Caller::Slash };
        let plugin = self.clone();
        let command = |context| async move { cli::run_in(context, Some(&plugin.state), &args).await }.boxed_local();
        Some(self.run(place, caller, command).await)
    }

    pub async fn tool(self: &Rc<Self>, place: Place<'_>, name: &str, input: Value) -> Reply {
        let name = name.to_owned();
        let plugin = self.clone();
        let call =
            |context| async move { commands::run_tool(context, &plugin.state, &name, input).await }.boxed_local();
        let mut reply = self.run(place, Caller::Tool, call).await;
        if reply.is_question {
            // The agent could reword the question, so the person gets it from us.
            self.adapter.show(place.session, reply.text.trim()).await;
            reply.text = include_str!("asked-the-person.md").to_owned();
        }
        reply.text.extend(reply.brief.take());
        reply
    }

    /// A message that is not a slash command and not our own. If a command was waiting for it,
    /// returns that command's reply and whether the message was for that command alone.
    pub async fn typed(&self, place: Place<'_>, text: &str, voice: Voice) -> Option<(Reply, bool)> {
        if let Some(supervisor) = self.state.supervisor.get().filter(|_| voice != Voice::Machine) {
            supervisor.typed(place.session, text);
        }
        if voice != Voice::Person {
            return None;
        }
        self.state.witness.typed(place.session, text);
        let question = self.open_questions.borrow_mut().remove(place.session)?;
        question.answer(text).await
    }

    /// A slash command that is not ours goes to the model. To a shift, it is a message like any other.
    pub fn commanded(&self, session: &str, voice: Voice) {
        if let Some(supervisor) = self.state.supervisor.get().filter(|_| voice != Voice::Machine) {
            supervisor.hear(session, Event::Typed);
        }
    }

    /// Why the agent may not make this call. A refusal is audited.
    pub async fn refusal(&self, call: &Call, dir: &str) -> Option<String> {
        let refusal = match call.tool.as_str() {
            "Bash" | "bash" | "shell" | "PowerShell" => {
                self.state.auditor.commit_refusal(&call.session, dir, &call.target).await?
            }
            tool if self.state.witness.only_reads_jira(&call.session) && crate::trackers::jira::is_write_tool(tool) => {
                "An intake only reads JIRA, since `tracker.writes` is off.".into()
            }
            _ => return None,
        };
        self.state.auditor.note(call.clone(), ToolOutcome::Denied);
        Some(refusal)
    }

    /// The person answered the agent's questions. Replies that we sent ourselves never come here.
    pub async fn answered(&self, place: Place<'_>, answers: &[Answer]) {
        if let Some(supervisor) = self.state.supervisor.get().filter(|_| !answers.is_empty()) {
            supervisor.hear(place.session, Event::Attended);
        }
        answers.iter().for_each(|given| self.state.witness.answered(place.session, &given.question, &given.answer));
    }

    pub(super) fn await_typed(&self, session: &str, question: OpenQuestion) {
        self.open_questions.borrow_mut().insert(session.to_owned(), question);
    }

    pub(super) fn awaits_typed(&self, session: &str) -> bool {
        self.open_questions.borrow().contains_key(session)
    }

    async fn run(
        self: &Rc<Self>,
        place: Place<'_>,
        caller: fn(Session) -> Caller,
        command: impl FnOnce(Context) -> LocalBoxFuture<'static, Exit>,
    ) -> Reply {
        let conversation = Conversation::new(self.clone(), place.session);
        let reply = conversation.listen();
        let running = command(Context {
            machine: self.machine.clone(),
            console: Rc::new(conversation.clone()),
            dir: crate::base::paths::from_native(place.dir, self.machine.facts().platform),
            caller: caller(Session { host: self.adapter.name(), id: place.session.to_owned() }),
        });
        self.tasks.spawn(async move { conversation.finish(running.await).await });
        reply.await
    }
}
