//! opencode's turns and prompts, as a shift sees them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::adapter::OpencodeAdapter;
use super::events::{Event, MessageInfo, PermissionAsked, SessionInfo, text_of};
use super::replies::{Agent, PermissionRule, SessionStatus, StoredMessage};
use crate::project::hosts::OpencodeConfig;
use crate::rules::shift::events::{Ask, AskKind, Event as ShiftEvent, Inspection, Turn, TurnOutcome};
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
    last_answer: Option<String>,
    /// The answer during which we last declined a permission.
    declined_in: Option<String>,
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
                let command = asked.metadata.command.as_str().filter(|_| asked.permission == "bash");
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
        let last = &mut tracked.entry(session.clone()).or_default().last_answer;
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
            if let Ok(info) = sessions.fetch_info(&top).await {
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
        let sessions = self.sessions.clone();
        self.tasks.spawn(async move { sessions.reply(&ask, json!({ "reply": "once" })).await });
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

/// The message that a turn ended on, as opencode stores it.
fn outcome(StoredMessage { info, parts }: StoredMessage, declined_in: Option<&str>) -> TurnOutcome {
    match info.error {
        Some(error) if error.name == "MessageAbortedError" => return TurnOutcome::Aborted,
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

    async fn fetch_info(&self, session: &str) -> Result<SessionInfo, String> {
        let info = self.adapter.request("session.get", json!({ "path": { "id": session } })).await?;
        self.track(&info);
        Ok(info)
    }

    fn cost_of(&self, info: &SessionInfo) -> f64 {
        info.cost.unwrap_or(0.0) + self.tracked.borrow().get(&info.id).map_or(0.0, |tracked| tracked.subagents_cost)
    }

    async fn last_answer(&self, session: &str) -> Result<Option<StoredMessage>, String> {
        let remembered = self.tracked.borrow().get(session).and_then(|tracked| tracked.last_answer.clone());
        if let Some(id) = remembered
            && let Ok(message) =
                self.adapter.request("session.message", json!({ "path": { "id": session, "messageID": id } })).await
        {
            return Ok(Some(message));
        }
        let latest = json!({ "path": { "id": session }, "query": { "limit": 8 } });
        let messages: Vec<StoredMessage> = self.adapter.request("session.messages", latest).await?;
        Ok(messages.into_iter().rfind(|message| message.info.role == "assistant"))
    }

    /// The sessions that are busy or retrying.
    async fn running(&self) -> Result<Vec<String>, String> {
        let statuses: BTreeMap<String, SessionStatus> = self.adapter.request("session.status", json!({})).await?;
        Ok(statuses
            .into_iter()
            .filter(|(_, status)| matches!(status, SessionStatus::Running))
            .map(|(id, _)| id)
            .collect())
    }

    async fn look(&self, session: &str) -> Result<Inspection, String> {
        let running = self.running().await?;
        if running.iter().any(|id| id == session) {
            return Ok(Inspection::Busy);
        }
        let cost = match self.fetch_info(session).await {
            Err(cause) if cause.to_lowercase().contains("not found") => return Ok(Inspection::Deleted),
            info => self.cost_of(&info?),
        };
        let message = self.last_answer(session).await?.unwrap_or_default();
        let info = &message.info;
        let declined_in = self.tracked.borrow().get(session).and_then(|tracked| tracked.declined_in.clone());
        Ok(Inspection::Idle(Box::new(Turn {
            // opencode can report idle before it has stored how the message ended.
            id: format!("{} {}", info.id, json!(info.time.completed)),
            provider: info.provider_id.clone(),
            // opencode does not say, and counts what it puts no price on as free.
            is_on_subscription: false,
            outcome: outcome(message, declined_in.as_deref()),
            jobs: running.into_iter().filter(|id| self.top_of(id) == session).collect(),
            cost_usd: Some(cost).filter(|cost| *cost > 0.0),
            tree: None,
        })))
    }

    async fn reply(&self, ask: &Ask, body: Value) {
        let group = if ask.kind == AskKind::Question { "question" } else { "permission" };
        let url = format!("/{group}/{}/reply", ask.id);
        // It fails if a person has just answered.
        let _ = self.adapter.request::<Value>("_client.post", json!({ "url": url, "body": body })).await;
    }
}

#[async_trait(?Send)]
impl Sessions for OpencodeSessions {
    async fn describe(&self, session: &str) -> Option<Description> {
        let tracked = self.tracked.borrow().get(session).and_then(|tracked| tracked.info.clone());
        let info = match tracked {
            Some(info) => info,
            None => self.fetch_info(session).await.ok()?,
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

    /// A bare refusal would end the turn.
    async fn decline(&self, session: &str, ask: &Ask, message: &str) {
        let body = match ask.kind {
            AskKind::Permission => {
                if let Some(tracked) = self.tracked.borrow_mut().get_mut(session) {
                    tracked.declined_in.clone_from(&tracked.last_answer);
                }
                json!({ "reply": "reject", "message": message })
            }
            AskKind::Question => {
                self.adapter.own_replies.borrow_mut().push(ask.id.clone());
                json!({ "answers": [[message]] })
            }
        };
        self.reply(ask, body).await;
    }

    async fn interrupt(&self, session: &str) {
        let _ = self.adapter.request::<Value>("session.abort", json!({ "path": { "id": session } })).await;
    }

    async fn would_ask(&self, session: &str, command: &str) -> bool {
        let agents: Vec<Agent> = self.adapter.request("app.agents", json!({})).await.unwrap_or_default();
        let name = self.fetch_info(session).await.ok().and_then(|info| info.agent).unwrap_or_else(|| "build".into());
        let Some(agent) = agents.iter().find(|agent| agent.name == name) else { return false };
        let applies = |rule: &&PermissionRule| wildcard(&rule.permission, "bash") && wildcard(&rule.pattern, command);
        agent.permission.iter().rfind(applies).is_some_and(|rule| rule.action == "ask")
    }

    async fn neighbours(&self) -> Neighbours {
        let config: OpencodeConfig = self.adapter.request("config.get", json!({})).await.unwrap_or_default();
        // A path's last two names are the plugin's; the rest is where its user keeps things.
        let names: Vec<&str> =
            config.plugins().flat_map(|spec| spec.trim_end_matches('/').rsplit('/').take(2)).collect();
        let named = |words: &[&str]| names.iter().find(|name| words.iter().any(|word| name.contains(word)));
        Neighbours {
            old_plugin: named(&["night-shift"]).map(|name| name.to_string()),
            recovery: named(RECOVERY).map(|name| name.to_string()),
        }
    }

    async fn notice(&self, text: &str) {
        let body = json!({ "title": "Thirdshift", "message": text, "variant": "info", "duration": 10_000 });
        let _ = self.adapter.request::<Value>("tui.showToast", json!({ "body": body })).await;
    }
}

/// opencode's patterns: `*` is anything, `?` one character, and a final ` *` may be nothing.
fn wildcard(pattern: &str, text: &str) -> bool {
    let expression = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let expression = expression.strip_suffix(" .*").map_or(expression.clone(), |start| format!("{start}( .*)?"));
    regex_lite::Regex::new(&format!("(?s)^{expression}$")).is_ok_and(|regex| regex.is_match(text))
}
