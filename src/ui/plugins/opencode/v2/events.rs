//! opencode 2's events. Every folder's plugin gets those of all folders, and most do not say whose they are.

use serde::Deserialize;
use serde_json::Value;

use super::Opencode2;
use super::senders::Words;
use crate::base::lenient;
use crate::ui::plugins::opencode::api::{Api, Job, Note};
use crate::ui::plugins::opencode::at_work::Sender;
use crate::ui::plugins::opencode::events::{
    Event, Idle, MessageInfo, MessageTime, MessageUpdated, PermissionAsked, PermissionMetadata, Question,
    QuestionAsked, Replied, SessionChanged, Status, StatusChanged,
};

#[derive(Clone, Copy, strum::EnumString)]
pub enum Kind {
    #[strum(serialize = "session.created", serialize = "session.renamed", serialize = "session.moved")]
    #[strum(serialize = "session.usage.updated", serialize = "session.viewed")]
    Changed,
    #[strum(serialize = "session.deleted")]
    Deleted,
    #[strum(serialize = "session.execution.started", serialize = "session.step.started")]
    Working,
    #[strum(serialize = "session.retry.scheduled")]
    Retrying,
    #[strum(serialize = "session.step.ended")]
    StepEnded,
    #[strum(serialize = "session.compaction.ended")]
    Compacted,
    #[strum(serialize = "session.execution.succeeded", serialize = "session.execution.failed")]
    #[strum(serialize = "session.execution.interrupted")]
    TurnEnded,
    #[strum(serialize = "permission.asked")]
    PermissionAsked,
    #[strum(serialize = "permission.replied")]
    PermissionReplied,
    #[strum(serialize = "form.created")]
    FormOpened,
    #[strum(serialize = "form.replied", serialize = "form.cancelled")]
    FormClosed,
    #[strum(serialize = "shell.created")]
    ShellStarted,
    #[strum(serialize = "shell.exited", serialize = "shell.deleted")]
    ShellEnded,
}

/// The fields that we read of any of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    id: String,
    #[serde(rename = "sessionID")]
    session: String,
    #[serde(rename = "requestID")]
    request: String,
    #[serde(rename = "assistantMessageID")]
    message: String,
    finish: Option<String>,
    /// When a retry is due, in milliseconds since 1970.
    at: Option<f64>,
    /// What a permission is asked for, and by which tool call.
    action: String,
    resources: Vec<String>,
    source: Value,
    /// The decision on it.
    reply: String,
    /// A form's questions, and the answers by their keys.
    fields: Vec<Field>,
    answer: serde_json::Map<String, Value>,
    /// A shell's line.
    command: String,
    metadata: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    title: String,
    description: Option<String>,
}

impl Opencode2 {
    pub(super) async fn event(&self, kind: Kind, event: &Value) {
        let mut data: Data = lenient::read(match kind {
            Kind::FormOpened => &event["data"]["form"],
            Kind::ShellStarted => &event["data"]["info"],
            _ => &event["data"],
        });
        match kind {
            Kind::ShellStarted => {
                data.session = data.metadata["sessionID"].as_str().unwrap_or_default().to_owned();
                self.shells.started(&data.id, &data.command);
                self.common.agents.line_runs(&data.id, &data.command);
            }
            Kind::ShellEnded => {
                self.shells.ended(&data.id);
                self.common.agents.line_ended(&data.id);
                return self.client.jobs.borrow_mut().retain(|job| job.id != data.id);
            }
            // The session of another folder changes nothing here, unless it has moved.
            Kind::Changed if event["type"] == "session.moved" || self.is_known_here(&data.session) => {
                return self.look_up(&data.session).await;
            }
            Kind::Compacted => data.message = event["id"].as_str().unwrap_or_default().to_owned(),
            _ => {}
        }
        if self.is_here(&data.session).await {
            self.follow_jobs(kind, &data);
            self.follow_refusals(kind, &data);
            if matches!(kind, Kind::FormClosed) && !data.answer.is_empty() {
                self.keep_only_a_persons_answer(&mut data).await;
            }
            self.translate(kind, data).into_iter().for_each(|event| self.common.event(event));
        }
    }

    async fn keep_only_a_persons_answer(&self, data: &mut Data) {
        let words = Words { session: data.session.clone(), name: data.id.clone(), content: data.answer.clone().into() };
        let sender = self.sender_of(words).await;
        if sender != Sender::Person {
            data.answer.clear();
        }
        if sender == Sender::Unclear && self.client.dialogs.is_ours(&data.id) {
            self.common.adapter.record(&data.session, Note::shown(&self.common.agents.why_unclear())).await;
        }
    }

    /// Whether the session works in this folder. It is looked up when it first shows itself.
    pub(super) async fn is_here(&self, session: &str) -> bool {
        if !session.is_empty() && !self.sessions.borrow().contains_key(session) {
            self.look_up(session).await;
        }
        self.is_known_here(session)
    }

    fn is_known_here(&self, session: &str) -> bool {
        self.sessions.borrow().get(session).is_some_and(Option::is_some)
    }

    async fn look_up(&self, session: &str) {
        let Ok(Some(info)) = self.client.session(session).await else { return };
        let own = Some(info).filter(|info| info.directory.as_ref() == Some(&self.common.dir));
        let is_new = self.sessions.borrow_mut().insert(session.to_owned(), own.clone()).is_none();
        if let Some(info) = own {
            self.common.event(Event::Session(SessionChanged { info }));
            if is_new {
                // The service outlives its windows, and the project may have been onboarded since the last.
                self.common.plugin.state.auditor.look(&self.common.dir).await;
            }
        }
    }

    fn follow_jobs(&self, kind: Kind, data: &Data) {
        let mut jobs = self.client.jobs.borrow_mut();
        let job = |id: &String| Job { id: id.clone(), session: data.session.clone() };
        match kind {
            Kind::Working if jobs.iter().all(|job| job.id != data.session) => jobs.push(job(&data.session)),
            Kind::ShellStarted => jobs.push(job(&data.id)),
            Kind::TurnEnded | Kind::Deleted => jobs.retain(|job| job.id != data.session),
            _ => {}
        }
    }

    fn follow_refusals(&self, kind: Kind, data: &Data) {
        let mut refused = self.client.refused.borrow_mut();
        let is_dismissal = data.answer.is_empty() && !self.client.dialogs.is_ours(&data.id);
        match kind {
            Kind::PermissionReplied if data.reply == "reject" => _ = refused.insert(data.session.clone()),
            Kind::FormClosed if is_dismissal => _ = refused.insert(data.session.clone()),
            Kind::Working | Kind::Deleted => _ = refused.remove(&data.session),
            _ => {}
        }
    }

    fn translate(&self, kind: Kind, data: Data) -> Option<Event> {
        let session_id = data.session.clone();
        Some(match kind {
            Kind::Changed | Kind::ShellStarted | Kind::ShellEnded => return None,
            Kind::Deleted => Event::Deleted(SessionChanged { info: self.sessions.borrow_mut().remove(&session_id)?? }),
            Kind::Working | Kind::Retrying => {
                Event::Status(StatusChanged { session_id, status: Status { kind: "busy".into(), next: data.at } })
            }
            Kind::StepEnded => finished_message(data, None),
            Kind::Compacted => finished_message(data, Some("compaction")),
            Kind::TurnEnded => {
                self.shells.forget_calls_of(&session_id);
                Event::Idle(Idle { session_id })
            }
            Kind::PermissionAsked => self.permission_asked(data),
            Kind::PermissionReplied => {
                self.client.askers.borrow_mut().remove(&data.request);
                Event::PermissionReplied(Replied { session_id, request_id: data.request, answers: Vec::new() })
            }
            Kind::FormOpened => self.question_asked(data)?,
            Kind::FormClosed => self.question_closed(data),
        })
    }

    fn permission_asked(&self, data: Data) -> Event {
        self.client.askers.borrow_mut().insert(data.id.clone(), data.session.clone());
        // Its resources are the commands that it found in the line, and not the line.
        let call = data.source["id"].as_str().filter(|_| data.action == self.client.shell_tool());
        let command = call.and_then(|call| self.shells.line_of(call));
        Event::PermissionAsked(PermissionAsked {
            id: data.id,
            session_id: data.session,
            permission: data.action,
            patterns: data.resources,
            metadata: PermissionMetadata { command: command.into() },
        })
    }

    /// `None` for a question of ours that holds up no turn.
    fn question_asked(&self, data: Data) -> Option<Event> {
        let is_in_turn = self.client.jobs.borrow().iter().any(|job| job.id == data.session);
        if self.client.dialogs.is_ours(&data.id) && !is_in_turn {
            return None;
        }
        self.client.askers.borrow_mut().insert(data.id.clone(), data.session.clone());
        let question = |field: Field| Question { question: field.description.unwrap_or(field.title) };
        let questions = data.fields.into_iter().map(question).collect();
        Some(Event::QuestionAsked(QuestionAsked { id: data.id, session_id: data.session, questions }))
    }

    fn question_closed(&self, data: Data) -> Event {
        self.client.askers.borrow_mut().remove(&data.id);
        let mut answers = answers_in_order(&data.answer);
        // The answer to a question of ours goes to the command that asked, and is on no record of an intake.
        if self.client.dialogs.is_ours(&data.id) {
            self.client.dialogs.close(&data.id, answers.drain(..).flatten().next());
        }
        Event::Replied(Replied { session_id: data.session, request_id: data.id, answers })
    }
}

fn finished_message(data: Data, mode: Option<&str>) -> Event {
    let info = MessageInfo {
        id: data.message,
        session_id: data.session,
        role: "assistant".into(),
        finish: data.finish,
        mode: mode.map(str::to_owned),
        time: MessageTime { completed: Some(0.0) },
    };
    Event::Message(MessageUpdated { info })
}

/// The keys are `q0`, `q1` and so on. A question that was skipped has none, and one may have several answers.
fn answers_in_order(by_key: &serde_json::Map<String, Value>) -> Vec<Vec<String>> {
    let last = by_key.keys().filter_map(|key| key.strip_prefix('q')?.parse::<u8>().ok()).max();
    let answers_to = |index| match by_key.get(&format!("q{index}")) {
        Some(Value::String(answer)) => vec![answer.clone()],
        Some(several) => lenient::read(several),
        None => Vec::new(),
    };
    last.into_iter().flat_map(|last| 0..=last).map(answers_to).collect()
}
