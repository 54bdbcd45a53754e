//! opencode's turns and prompts, as a shift sees them.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::adapter::OpencodeAdapter;
use super::api::{SeenAnswers, Toast, Verdict};
use super::events::{Event, MessageInfo, PermissionAsked, SessionInfo};
use crate::rules::shift::events::{Ask, AskKind, Event as ShiftEvent, Inspection, Turn};
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::work::shift::{Description, Neighbours, Sessions, Supervisor};

/// Words in the names of plugins that resume a session after an error.
const RECOVERY: &[&str] = &["recover", "auto-resume", "auto-retry", "fallback", "oh-my-open"];

pub struct OpencodeShift {
    pub supervisor: Rc<Supervisor>,
    sessions: Rc<OpencodeSessions>,
    tasks: Tasks,
}

struct OpencodeSessions {
    adapter: Rc<OpencodeAdapter>,
    dir: String,
    tracked: RefCell<FxHashMap<String, Tracked>>,
}

#[derive(Default)]
struct Tracked {
    info: Option<SessionInfo>,
    subagents_cost: f64,
    answers: SeenAnswers,
}

impl OpencodeShift {
    pub fn start(machine: Rc<dyn Machine>, adapter: Rc<OpencodeAdapter>, tasks: Tasks, dir: String) -> Self {
        let sessions = Rc::new(OpencodeSessions { adapter: adapter.clone(), dir, tracked: RefCell::default() });
        Self {
            supervisor: Supervisor::start(machine, adapter, sessions.clone(), tasks.clone(), false),
            sessions,
            tasks,
        }
    }

    pub fn event(&self, event: &Event) {
        match event {
            Event::Session(changed) => {
                self.sessions.track(&changed.info);
                self.tell(&changed.info.id, ShiftEvent::Wake);
            }
            Event::Deleted(deleted) => {
                self.tell(&deleted.info.id, ShiftEvent::Idle);
                self.sessions.tracked.borrow_mut().remove(&deleted.info.id);
            }
            Event::Idle(idle) => self.tell(&idle.session_id, ShiftEvent::Idle),
            Event::Status(changed) => {
                let retry = changed.status.next.and_then(|ms| Timestamp::from_millisecond(ms as i64).ok());
                let event = match retry {
                    _ if changed.status.kind == "idle" => ShiftEvent::Idle,
                    Some(until) => ShiftEvent::Retrying { until },
                    None => ShiftEvent::Busy,
                };
                self.tell(&changed.session_id, event);
            }
            Event::Error(failed) if failed.error.name == "MessageAbortedError" => {
                self.tell(&failed.session_id, ShiftEvent::Aborted);
            }
            Event::Message(updated) if updated.info.role == "assistant" => self.answer_updated(&updated.info),
            Event::PermissionAsked(asked) => {
                let is_for_shell = asked.permission == self.sessions.adapter.api.shell_tool();
                let command = asked.metadata.command.as_str().filter(|_| is_for_shell);
                self.raise(&asked.session_id, permission(asked), command);
            }
            Event::QuestionAsked(asked) => {
                let text = asked.questions.iter().map(|asked| &*asked.question).collect::<Vec<_>>().join(" ");
                let ask = Ask { id: asked.id.clone(), kind: AskKind::Question, text, rule: None };
                self.raise(&asked.session_id, ask, None);
            }
            Event::Replied(reply) | Event::PermissionReplied(reply) => {
                let closed = ShiftEvent::AskClosed { id: reply.request_id.clone() };
                self.supervisor.hear(&self.sessions.top_of(&reply.session_id), closed);
            }
            Event::Error(_) | Event::Message(_) => {}
        }
    }

    /// The session that `session` works for, or itself.
    pub fn top_of(&self, session: &str) -> String {
        self.sessions.top_of(session)
    }

    fn answer_updated(&self, info: &MessageInfo) {
        let session = &info.session_id;
        let mut tracked = self.sessions.tracked.borrow_mut();
        let last = &mut tracked.entry(session.clone()).or_default().answers.last;
        // Ids ascend, and events can arrive out of order.
        if last.as_ref() < Some(&info.id) {
            *last = Some(info.id.clone());
        }
        drop(tracked);
        match info.time.completed {
            Some(_) if info.mode.as_deref() == Some("compaction") => {
                self.tell(session, ShiftEvent::Compacted { id: info.id.clone() })
            }
            Some(_) if info.finish.as_deref() == Some("tool-calls") => {
                self.tell(session, ShiftEvent::ToolUsed);
                self.report_cost(session);
            }
            _ => {}
        }
    }

    /// It asks, since opencode announces a step's cost only once the next one is under way.
    fn report_cost(&self, session: &str) {
        let top = self.top_of(session);
        if !self.supervisor.is_counting_cost(&top) {
            return;
        }
        let session = session.to_owned();
        let sessions = self.sessions.clone();
        let supervisor = self.supervisor.clone();
        self.tasks.spawn(async move {
            if session != top {
                // This adds the subagent's cost to its top session's.
                let _ = sessions.fetch_info(&session).await;
            }
            if let Ok(Some(info)) = sessions.fetch_info(&top).await {
                supervisor.hear(&top, ShiftEvent::Spent { usd: sessions.cost_of(&info), is_on_subscription: false });
            }
        });
    }

    /// A subagent's turns are its parent's business.
    fn tell(&self, session: &str, event: ShiftEvent) {
        if self.sessions.parent_of(session).is_none() {
            self.supervisor.hear(session, event);
        }
    }

    fn raise(&self, session: &str, ask: Ask, command: Option<&str>) {
        let top = self.sessions.top_of(session);
        if !command.is_some_and(|command| self.supervisor.allows(&top, command)) {
            return self.supervisor.hear(&top, ShiftEvent::Asked(ask));
        }
        let api = self.sessions.adapter.api.clone();
        self.tasks.spawn(async move { api.allow(&ask).await });
    }
}

fn permission(asked: &PermissionAsked) -> Ask {
    let subject = asked.metadata.command.as_str().map_or_else(|| asked.patterns.join(", "), str::to_owned);
    let allowed: serde_json::Map<_, _> =
        asked.patterns.iter().map(|pattern| (pattern.clone(), "allow".into())).collect();
    let rule = format!("{} to opencode's permission", json!({ &asked.permission: allowed }));
    let text = format!("{}: {subject}", asked.permission);
    Ask { id: asked.id.clone(), kind: AskKind::Permission, text, rule: Some(rule) }
}

impl OpencodeSessions {
    fn track(&self, info: &SessionInfo) {
        let before = self.tracked.borrow_mut().entry(info.id.clone()).or_default().info.replace(info.clone());
        if info.parent_id.is_some() {
            let more = info.cost.unwrap_or(0.0) - before.and_then(|before| before.cost).unwrap_or(0.0);
            let top = self.top_of(&info.id);
            self.tracked.borrow_mut().entry(top).or_default().subagents_cost += more;
        }
    }

    fn parent_of(&self, session: &str) -> Option<String> {
        self.tracked.borrow().get(session)?.info.as_ref()?.parent_id.clone()
    }

    fn top_of(&self, session: &str) -> String {
        let line = std::iter::successors(Some(session.to_owned()), |session| self.parent_of(session));
        line.take(100).last().expect("it starts with the session")
    }

    async fn fetch_info(&self, session: &str) -> Result<Option<SessionInfo>, String> {
        let info = self.adapter.api.session(session).await?;
        Ok(info.inspect(|info| self.track(info)))
    }

    fn cost_of(&self, info: &SessionInfo) -> f64 {
        info.cost.unwrap_or(0.0) + self.tracked.borrow().get(&info.id).map_or(0.0, |tracked| tracked.subagents_cost)
    }

    async fn look(&self, session: &str) -> Result<Inspection, String> {
        let activity = self.adapter.api.activity(session).await?;
        if activity.is_busy {
            return Ok(Inspection::Busy);
        }
        let Some(info) = self.fetch_info(session).await? else { return Ok(Inspection::Deleted) };
        let seen = self.tracked.borrow().get(session).map(|tracked| tracked.answers.clone());
        let turn = self.adapter.api.last_turn(session, &seen.unwrap_or_default()).await?;
        let own_jobs = activity.jobs.into_iter().filter(|job| self.top_of(&job.session) == session);
        Ok(Inspection::Idle(Box::new(Turn {
            id: turn.id,
            provider: turn.provider,
            // opencode does not say, and counts what it puts no price on as free.
            is_on_subscription: false,
            outcome: turn.outcome,
            jobs: own_jobs.map(|job| job.id).collect(),
            cost_usd: Some(self.cost_of(&info)).filter(|cost| *cost > 0.0),
            tree: None,
        })))
    }
}

#[async_trait(?Send)]
impl Sessions for OpencodeSessions {
    async fn describe(&self, session: &str) -> Option<Description> {
        let tracked = self.tracked.borrow().get(session).and_then(|tracked| tracked.info.clone());
        let info = match tracked {
            Some(info) => info,
            None => self.fetch_info(session).await.ok().flatten()?,
        };
        let provider = info.model.as_ref().map(|model| format!("your login at {}", model.provider_id));
        (info.directory.as_ref().is_none_or(|dir| *dir == self.dir)).then(|| Description {
            dir: self.dir.clone(),
            cost_usd: self.cost_of(&info),
            title: info.title.filter(|title| !title.starts_with("New session - ")),
            billed_to: provider.unwrap_or_else(|| "your login at the session's provider".into()),
            is_on_subscription: false,
        })
    }

    async fn inspect(&self, session: &str) -> Option<Inspection> {
        let unreadable = |cause| Inspection::Unreadable(format!("the session cannot be read: {cause}"));
        Some(self.look(session).await.unwrap_or_else(unreadable))
    }

    async fn decline(&self, session: &str, ask: &Ask, message: &str) {
        match ask.kind {
            AskKind::Permission => {
                if let Some(Tracked { answers, .. }) = self.tracked.borrow_mut().get_mut(session) {
                    answers.declined_in.clone_from(&answers.last);
                }
            }
            AskKind::Question => self.adapter.own_replies.borrow_mut().push(ask.id.clone()),
        }
        self.adapter.api.decline(ask, message).await;
    }

    async fn interrupt(&self, session: &str) {
        self.adapter.api.interrupt(session).await;
    }

    async fn would_ask(&self, session: &str, command: &str) -> bool {
        let api = &self.adapter.api;
        api.verdict(session, api.shell_tool(), command).await == Some(Verdict::Ask)
    }

    async fn neighbours(&self) -> Neighbours {
        let plugins = self.adapter.api.plugins().await;
        // A path's last two names are the plugin's; the rest is where its user keeps things.
        let names: Vec<&str> = plugins.iter().flat_map(|spec| spec.trim_end_matches('/').rsplit('/').take(2)).collect();
        let named = |words: &[&str]| names.iter().find(|name| words.iter().any(|word| name.contains(word)));
        Neighbours {
            old_plugin: named(&["night-shift"]).map(|name| name.to_string()),
            recovery: named(RECOVERY).map(|name| name.to_string()),
        }
    }

    async fn notice(&self, text: &str) {
        self.adapter.api.toast(Toast::lingering(text)).await;
    }
}
