//! Claude Code's turns and prompts, as a shift sees them. It has no way to ask for the last turn, so we keep it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures_channel::oneshot;
use futures_util::future::{Either, select};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::Next;
use super::adapter::ClaudeAdapter;
use super::hooks::{ShiftHook, ToolCall};
use super::jobs::Jobs;
use super::replies::{Message, Question, SessionInfo, SessionState, Status, ToolCheck, Usage};
use crate::base::lenient;
use crate::base::platform::Platform;
use crate::base::quota::ProviderError;
use crate::base::text::{clip, one_line};
use crate::rules::shift::events::{Ask, AskKind, Event, Inspection, Turn, TurnOutcome};
use crate::system::machine::{Command, Machine};
use crate::system::process;
use crate::system::tasks::Tasks;
use crate::work::shift::{Description, Neighbours, Sessions, Supervisor};

const LONGEST_TITLE: usize = 60;

pub struct ClaudeShift {
    pub supervisor: Rc<Supervisor>,
    session: Rc<ClaudeSession>,
}

struct ClaudeSession {
    machine: Rc<dyn Machine>,
    adapter: Rc<ClaudeAdapter>,
    is_headless: bool,
    is_in_turn: Cell<bool>,
    started_turn: RefCell<Option<String>>,
    is_prompting: Cell<bool>,
    /// With the session that it was in, which `/clear` and `/resume` change.
    last_turn: RefCell<(String, Turn)>,
    /// By session, once it has one.
    titles: RefCell<HashMap<String, String>>,
    failure: RefCell<String>,
    jobs: Jobs,
    /// Tool calls that have not been allowed yet, each with a way to decline it.
    pending: RefCell<HashMap<String, (Ask, oneshot::Sender<String>)>>,
}

impl ClaudeShift {
    pub fn start(machine: Rc<dyn Machine>, adapter: Rc<ClaudeAdapter>, tasks: Tasks, is_headless: bool) -> Self {
        let session = Rc::new(ClaudeSession {
            machine: machine.clone(),
            adapter: adapter.clone(),
            is_headless,
            is_in_turn: Cell::default(),
            started_turn: RefCell::default(),
            is_prompting: Cell::default(),
            last_turn: RefCell::default(),
            titles: RefCell::default(),
            failure: RefCell::default(),
            jobs: Jobs::default(),
            pending: RefCell::default(),
        });
        let supervisor = Supervisor::start(machine, adapter, session.clone(), tasks, is_headless);
        let shift = Self { supervisor, session };
        shift.tell(Event::Wake);
        shift
    }

    pub async fn hook(&self, hook: ShiftHook, next: &dyn Next) -> Option<Value> {
        let session = &self.session;
        match hook {
            ShiftHook::TurnStart(turn) if turn.agent_id.is_none() => {
                session.is_in_turn.set(true);
                session.started_turn.replace(turn.turn_id);
                session.failure.take();
                session.adapter.learn_session().await;
                self.tell(Event::Busy);
            }
            ShiftHook::TurnComplete(turn) if turn.agent_id.is_none() => {
                let outcome = match turn.reason.as_str() {
                    "aborted" => TurnOutcome::Aborted,
                    "error" => TurnOutcome::Failed(ProviderError { message: turn.answer, ..ProviderError::default() }),
                    _ => TurnOutcome::Answer(turn.answer),
                };
                session
                    .last_turn
                    .replace((session.adapter.session(), Turn { id: turn.turn_id, outcome, ..Turn::default() }));
                session.is_in_turn.set(false);
                // The shift may have begun during this turn.
                self.tell(Event::Busy);
                self.tell(Event::Idle);
                if session.is_headless {
                    next.run().await;
                    self.hold().await;
                }
            }
            ShiftHook::TurnStart(_) | ShiftHook::TurnComplete(_) => {}
            ShiftHook::Stop(stop) => {
                session.adapter.is_guarded.set(false);
                session.jobs.listed(stop.background_tasks);
            }
            ShiftHook::StopFailure(failure) => {
                let parts = [Some(failure.error), failure.error_details, failure.last_assistant_message];
                session.failure.replace(parts.into_iter().flatten().collect::<Vec<_>>().join(": "));
            }
            ShiftHook::Interrupted => self.tell(Event::Aborted),
            ShiftHook::Compacted => self.tell(Event::Compacted { id: session.machine.random().to_string() }),
            ShiftHook::State(state) => {
                session
                    .is_prompting
                    .set(state.status == "waiting" && state.waiting_for.as_deref() != Some("dialog open"));
                self.raise_asks();
                if state.status == "idle" {
                    self.tell(Event::Idle);
                }
            }
            ShiftHook::ToolRun(call) => {
                let (ask, _) = session.pending.borrow_mut().remove(&call.tool_use_id?)?;
                self.close(ask.id);
            }
            ShiftHook::BashCheck(check) if self.supervisor.allows(&session.adapter.session(), &check.input.command) => {
                next.run().await;
                let allowed = json!({ "decision": "allow", "reason": "The person allowed this check for the shift." });
                let usual: ToolCheck = lenient::read(&next.result());
                return usual.would_ask().then_some(allowed);
            }
            ShiftHook::BashCheck(_) => {}
        }
        None
    }

    /// Runs a tool call, unless the shift declines its prompt first. Returning early closes that prompt.
    pub async fn guard(&self, call: &ToolCall, next: &dyn Next) -> Option<Value> {
        let id = call.tool_use_id.clone()?;
        let (decline, declined) = oneshot::channel();
        self.session.pending.borrow_mut().insert(id.clone(), (ask_for(call, &id), decline));
        self.tell(Event::ToolUsed);
        self.raise_asks();
        let refusal = match select(next.run(), declined).await {
            Either::Right((Ok(message), _)) => Some(json!({ "deny": message })),
            Either::Right((Err(_), _)) | Either::Left(_) => None,
        };
        self.session.pending.borrow_mut().remove(&id);
        self.close(id);
        self.report_cost().await;
        if self.session.adapter.is_guarded.get() && refusal.is_none() && call.agent_id.is_null() {
            self.session.jobs.follow(call, next).await;
        }
        refusal
    }

    pub fn job_ended(&self, notification: &str) {
        self.session.jobs.notified(notification);
    }

    async fn report_cost(&self) {
        if !self.supervisor.is_counting_cost(&self.session.adapter.session()) {
            return;
        }
        let usage: Usage = lenient::read(&self.session.call("session.usage").await);
        if let Some(usd) = usage.cost.usd {
            self.tell(Event::Spent { usd, is_on_subscription: usage.is_on_subscription() });
        }
    }

    /// Keeps `claude -p` from exiting until the shift has sent its next message, or has none.
    async fn hold(&self) {
        if self.supervisor.sync().await.is_err() {
            return;
        }
        let Some(mut released) = self.supervisor.hold(&self.session.adapter.session()) else { return };
        // A hook's time limit stands still while it waits for a process, and for nothing else.
        let machine = &*self.session.machine;
        let facts = machine.facts();
        let nap: &[&str] =
            if facts.platform == Platform::Windows { &["ping", "-n", "3", "127.0.0.1"] } else { &["sleep", "2"] };
        let nap = Command::new(&facts.home, nap.iter().copied());
        while process::within(machine, SignedDuration::from_millis(1), &mut released).await.is_none() {
            let napping = std::pin::pin!(process::run(machine, &nap, SignedDuration::from_mins(1)));
            if !matches!(select(napping, &mut released).await, Either::Left((Ok(nap), _)) if nap.succeeded()) {
                break;
            }
        }
    }

    fn raise_asks(&self) {
        if self.session.is_prompting.get() {
            self.session.pending.borrow().values().for_each(|(ask, _)| self.tell(Event::Asked(ask.clone())));
        }
    }

    fn close(&self, id: String) {
        self.tell(Event::AskClosed { id });
    }

    fn tell(&self, event: Event) {
        self.supervisor.hear(&self.session.adapter.session(), event);
    }
}

fn ask_for(call: &ToolCall, id: &str) -> Ask {
    let tool = &call.tool;
    let [command, path, url] = [&call.command, &call.file_path, &call.url].map(|v| v.as_str());
    let questions = lenient::read::<Vec<Question>>(&call.questions).into_iter().filter_map(|asked| asked.question);
    let (text, rule) = match (tool.as_str(), command.or(path).or(url)) {
        ("AskUserQuestion", _) => (questions.collect::<Vec<_>>().join(" "), None),
        ("ExitPlanMode", _) => ("May it leave plan mode and carry out its plan?".to_owned(), None),
        (_, Some(command)) if call.is_shell() => (format!("{tool}: {command}"), Some(format!("{tool}({command})"))),
        ("Read", Some(path)) => (format!("Read: {path}"), Some(format!("Read(/{path})"))),
        ("Edit" | "Write", Some(path)) => (format!("{tool}: {path}"), Some(format!("Edit(/{path})"))),
        ("WebFetch", Some(url)) => {
            (format!("WebFetch: {url}"), url.split('/').nth(2).map(|host| format!("WebFetch(domain:{host})")))
        }
        _ => (tool.clone(), Some(tool.clone())),
    };
    let kind = if matches!(tool.as_str(), "AskUserQuestion" | "ExitPlanMode") {
        AskKind::Question
    } else {
        AskKind::Permission
    };
    let rule = rule.map(|rule| format!("{} to permissions.allow", Value::from(rule)));
    Ask { id: id.into(), kind, text, rule }
}

impl ClaudeSession {
    async fn call(&self, method: &str) -> Value {
        self.adapter.bridge.call(method, Value::Null).await.unwrap_or_default()
    }

    /// StopFailure says why a turn failed, and may come before its start, after its end, or never. The transcript says less.
    async fn await_failure_text(&self) {
        for _ in 0..30 {
            let has_failed = matches!(self.last_turn.borrow().1.outcome, TurnOutcome::Failed(_));
            if !has_failed || self.is_in_turn.get() || !self.failure.borrow().is_empty() {
                return;
            }
            if self.adapter.is_guarded.get() {
                break;
            }
            self.machine.sleep(SignedDuration::from_millis(100)).await;
        }
        let last = self.adapter.bridge.call("session.messages", json!({ "last": 1 })).await.unwrap_or_default();
        let last = lenient::read::<Vec<Message>>(&last).into_iter().next();
        let said = last.filter(|message| message.role == "assistant").and_then(|message| message.text);
        self.failure.replace(said.unwrap_or_else(|| "Claude Code gave no reason".into()));
    }

    /// A mod is not told a session's name, so it goes by the first thing that the person asked in it.
    async fn title(&self, session: &str) -> Option<String> {
        if let Some(known) = self.titles.borrow().get(session) {
            return Some(known.clone());
        }
        let messages = self.adapter.bridge.call("session.messages", json!({})).await.ok()?;
        let from_the_user = lenient::read::<Vec<Message>>(&messages).into_iter().filter(|it| it.role == "user");
        // Commands and the host's own notes come in tags.
        let mut prompts = from_the_user.map(|message| one_line(&message.text.unwrap_or_default()));
        let title = clip(&prompts.find(|text| !text.is_empty() && !text.starts_with(['<', '/']))?, LONGEST_TITLE);
        self.titles.borrow_mut().insert(session.into(), title.clone());
        Some(title)
    }

    async fn is_open(&self, session: &str) -> bool {
        self.adapter.learn_session().await;
        self.adapter.session() == session
    }
}

#[async_trait(?Send)]
impl Sessions for ClaudeSession {
    async fn describe(&self, session: &str) -> Option<Description> {
        if !self.is_open(session).await {
            return None;
        }
        let usage: Usage = lenient::read(&self.call("session.usage").await);
        let cost_usd = usage.cost.usd.unwrap_or(0.0);
        let is_on_subscription = usage.is_on_subscription();
        let billed_to = if is_on_subscription {
            "your Claude subscription"
        } else if cost_usd > 0.0 {
            "your API key"
        } else {
            "the subscription or API key that Claude Code is logged in with"
        };
        let dir = self.call("session.cwd").await.as_str()?.to_owned();
        let title = self.title(session).await;
        Some(Description { dir, title, cost_usd, billed_to: billed_to.into(), is_on_subscription })
    }

    async fn inspect(&self, session: &str) -> Option<Inspection> {
        if !self.is_open(session).await {
            return None;
        }
        self.await_failure_text().await;
        let usage: Usage = lenient::read(&self.call("session.usage").await);
        let state = if self.is_headless {
            SessionState::default()
        } else {
            lenient::read::<SessionInfo>(&self.call("session.info").await).state
        };
        match state.status {
            Status::Waiting if self.pending.borrow().is_empty() => {
                let cause = state.waiting_for.as_deref().unwrap_or("dialog open");
                return Some(Inspection::Unreadable(format!("Claude Code is waiting for a person ({cause})")));
            }
            _ if self.is_in_turn.get() => return Some(Inspection::Busy),
            Status::Busy | Status::Waiting => return Some(Inspection::Occupied),
            Status::Idle => {}
        }
        let (owner, turn) = self.last_turn.borrow().clone();
        let mut turn = if owner == session { turn } else { Turn::default() };
        if let TurnOutcome::Failed(error) = &mut turn.outcome {
            error.resets_at = usage.resets_at();
            if !self.failure.borrow().is_empty() {
                error.message = self.failure.borrow().clone();
            }
        }
        let jobs = self.jobs.running();
        let cost_usd = usage.cost.usd;
        let is_on_subscription = usage.is_on_subscription();
        Some(Inspection::Idle(Box::new(Turn { provider: "claude".into(), jobs, cost_usd, is_on_subscription, ..turn })))
    }

    async fn decline(&self, _session: &str, ask: &Ask, message: &str) {
        if let Some((_, decline)) = self.pending.borrow_mut().remove(&ask.id) {
            // It fails if the call has just ended.
            let _ = decline.send(message.to_owned());
        }
    }

    async fn interrupt(&self, _session: &str) {
        let turn = json!({ "turnId": *self.started_turn.borrow() });
        // It fails if the turn has just ended.
        let _ = self.adapter.bridge.call("turn.abort", turn).await;
    }

    async fn would_ask(&self, _session: &str, command: &str) -> bool {
        let verdict =
            self.adapter.bridge.call("tool.check", json!({ "tool": "Bash", "input": { "command": command } }));
        verdict.await.is_ok_and(|verdict| lenient::read::<ToolCheck>(&verdict).would_ask())
    }

    /// Claude Code's own `autoContinueAtUsageLimit` covers one kind of error, and a session that it resumes gets no send.
    async fn neighbours(&self) -> Neighbours {
        Neighbours::default()
    }

    async fn notice(&self, text: &str) {
        let _ = self.adapter.bridge.call("ui.log", text.into()).await;
    }
}
