//! A run that this process has taken up.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::control::Control;
use super::journal::{CallRecord, Entry, Journal};
use super::state::Ended;
use super::{Folder, State, children};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::json;
use crate::base::secrets::Secrets;
use crate::engine::agents::Agents;
use crate::rules::spent::Spent;
use crate::system::files;
use crate::system::lock::{self, Lock};
use crate::system::machine::Machine;

/// Cheap to clone. Clones share everything but the prefix of their keys.
#[derive(Clone)]
pub struct Run {
    pub(super) shared: Rc<Shared>,
    prefix: String,
}

pub(super) struct Shared {
    pub machine: Rc<dyn Machine>,
    pub folder: Folder,
    pub agents: Rc<Agents>,
    pub parent: Option<Run>,
    pub journal: Journal,
    pub control: Control,
    pub state: RefCell<State>,
    pub end: Cell<Option<Timestamp>>,
    pub secrets: OnceCell<Rc<Secrets>>,
    pub guard: RefCell<Option<Rc<dyn super::Guard>>>,
    /// The working time, and the reading of the awake clock up to which it is counted.
    worked: Cell<(SignedDuration, SignedDuration)>,
    lock: Cell<Option<Lock>>,
}

/// Tells a step whether it may already have taken effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    First,
    /// It was begun before, and crashed or failed. Look at the world before changing it.
    Again,
}

/// How a workflow ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub exit: Exit,
    /// One line, for `status`.
    pub summary: String,
    /// For a person. It is kept as `result.txt`.
    pub text: String,
    /// For `--json`. It is kept as `result.json`.
    pub json: Value,
    pub resumable: bool,
}

impl Run {
    /// Takes the lock, reads the journal, and ends what an earlier process left running.
    pub async fn open(machine: Rc<dyn Machine>, folder: Folder, agents: Rc<Agents>) -> Result<Self> {
        Self::take_up(machine, folder, agents, None).await
    }

    /// Opens another run as a part of this one. It shares this one's agents and end time, stops when this one
    /// does, and spends from both budgets.
    pub async fn open_part(&self, folder: Folder) -> Result<Self> {
        Self::take_up(self.shared.machine.clone(), folder, self.shared.agents.clone(), Some(self.clone())).await
    }

    async fn take_up(
        machine: Rc<dyn Machine>,
        folder: Folder,
        agents: Rc<Agents>,
        parent: Option<Run>,
    ) -> Result<Self> {
        // A run that cannot be read is left unlocked.
        folder.state(&*machine).await?;
        let (lock, journal) = folder.seize(&*machine).await?;
        let mut state = folder.state(&*machine).await?;
        folder.clear_prompts(&*machine).await?;
        // A request that came before the first process did still counts.
        if !state.activity.is_empty() {
            files::remove_if_present(&*machine, &folder.path("stop")).await?;
        }
        folder.forget_end(&*machine).await?;
        state.ended = None;
        state.activity = "starting".into();
        state.parent = parent.as_ref().map(|parent| parent.id().to_owned());
        let worked = SignedDuration::from_secs(journal.known.borrow().spent.seconds as i64);
        let shared = Shared {
            worked: (worked, machine.awake_time()).into(),
            control: Control::default(),
            state: state.into(),
            end: Cell::default(),
            secrets: OnceCell::new(),
            guard: RefCell::default(),
            lock: Some(lock).into(),
            machine,
            folder,
            agents,
            parent,
            journal,
        };
        let run = Self { shared: shared.into(), prefix: String::new() };
        run.publish().await.map(|()| run)
    }

    pub fn machine(&self) -> &dyn Machine {
        &*self.shared.machine
    }

    pub fn shared_machine(&self) -> Rc<dyn Machine> {
        self.shared.machine.clone()
    }

    pub fn id(&self) -> &str {
        &self.shared.folder.id
    }

    pub fn folder(&self) -> &Folder {
        &self.shared.folder
    }

    pub fn agents(&self) -> &Agents {
        &self.shared.agents
    }

    /// The same run, with `name/` before every key.
    pub fn scope(&self, name: &str) -> Self {
        Self { shared: self.shared.clone(), prefix: format!("{}{name}/", self.prefix) }
    }

    /// Does `work` once: after it has succeeded, this key gives its recorded result. A failure is not recorded.
    /// Journal here, too, whatever a workflow reads from the world and then branches on.
    pub async fn step<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl AsyncFnOnce(Attempt) -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.recorded(key)? {
            return Ok(value);
        }
        let attempt = self.begin_step(key).await?;
        let result = work(attempt).await?;
        self.end_step(key, json::to_value(&result)).await?;
        Ok(result)
    }

    async fn begin_step(&self, key: &str) -> Result<Attempt> {
        self.check_stop()?;
        let key = self.key(key);
        let was_begun = self.shared.journal.known.borrow().begun.contains(&key);
        self.append(Entry::Begun { key }).await?;
        Ok(if was_begun { Attempt::Again } else { Attempt::First })
    }

    async fn end_step(&self, key: &str, value: serde_json::Value) -> Result<()> {
        self.append(Entry::Done { key: self.key(key), value }).await
    }

    /// The result of a step or a call that has finished.
    pub fn recorded<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(value) = self.recorded_value(key) else { return Ok(None) };
        json::from_value(&value).map(Some).map_err(|mistake| self.misfit(key, mistake))
    }

    fn recorded_value(&self, key: &str) -> Option<Ref<'_, Value>> {
        Ref::filter_map(self.shared.journal.known.borrow(), |known| known.results.get(&self.key(key))).ok()
    }

    fn misfit(&self, key: &str, mistake: json::Mistake) -> Failure {
        let key = self.key(key);
        Failure::usage(format!("{}: {key}: {mistake}.", self.folder().journal())).hint("Start the work anew.")
    }

    /// The results in this scope that are a `T`, whatever their keys.
    pub fn results<T: DeserializeOwned>(&self) -> Vec<T> {
        let known = self.shared.journal.known.borrow();
        let in_scope = known.results.iter().filter(|(key, _)| key.starts_with(&self.prefix));
        in_scope.filter_map(|(_, value)| json::from_value::<T>(value).ok()).collect()
    }

    /// The tries of every call in this scope, with the tools that they used or were denied.
    pub fn calls(&self) -> Vec<CallRecord> {
        let known = self.shared.journal.known.borrow();
        known.calls.iter().filter(|call| call.key.starts_with(&self.prefix)).cloned().collect()
    }

    /// By the whole run, over all its processes.
    pub fn spent(&self) -> Spent {
        let (mut worked, counted) = self.shared.worked.get();
        let awake = self.machine().awake_time();
        if self.agents().lineup.closure(self.machine().now()).is_none() {
            worked += awake - counted;
        }
        self.shared.worked.set((worked, awake));
        Spent { seconds: worked.as_secs().max(0) as u64, ..self.shared.journal.known.borrow().spent }
    }

    pub fn state(&self) -> State {
        let closure = self.agents().lineup.closure(self.machine().now());
        State {
            spent: self.shared.journal.known.borrow().with_calls_in_flight(self.spent()),
            waiting_until: closure.as_ref().map(|closure| closure.until),
            is_outage: closure.is_some_and(|closure| closure.outage.is_some()),
            stopping: self.check_stop().is_err(),
            ..self.shared.state.borrow().clone()
        }
    }

    /// Changes the activity, the parts or the budget. Watchers see it within a second.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.shared.state.borrow_mut());
        self.shared.control.announce(&self.state());
    }

    /// From then on no agent starts, and none waits for a quota that returns too late.
    pub fn end_at(&self, end: Timestamp) {
        self.shared.end.set(Some(end));
    }

    /// Records how it ended, and lets go of the run. A failure leaves it resumable.
    pub async fn close(&self, outcome: &Result<Ending>) -> Result<()> {
        let machine = self.machine();
        let folder = self.folder();
        let ending = outcome.clone().unwrap_or_else(|failure| Ending::of_failure(&self.state(), &failure));
        files::replace_private(machine, &folder.path("result.txt"), ending.text.as_bytes()).await?;
        files::replace_private(machine, &folder.path("result.json"), json::to_json(&ending.json).as_bytes()).await?;
        folder.clear_prompts(machine).await?;
        let Ending { exit, summary, resumable, .. } = ending;
        self.shared.state.borrow_mut().ended = Some(Ended { exit, summary, resumable });
        self.note_time().await?;
        self.publish().await?;
        match self.shared.lock.take() {
            Some(lock) => lock.release(machine).await,
            None => Ok(()),
        }
    }

    pub(super) fn unscoped(&self) -> Self {
        Self { shared: self.shared.clone(), prefix: String::new() }
    }

    pub(super) fn key(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    /// This run, then the one that it is part of.
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Run> {
        std::iter::successors(Some(self), |run| run.shared.parent.as_ref())
    }

    pub(super) async fn append(&self, entry: Entry) -> Result<()> {
        self.shared.journal.append(self.machine(), entry).await
    }

    pub(super) async fn note_time(&self) -> Result<()> {
        self.append(Entry::Worked { seconds: self.spent().seconds }).await
    }

    pub(super) async fn publish(&self) -> Result<()> {
        self.folder().save(self.machine(), &State { updated: self.machine().now(), ..self.state() }).await
    }
}

impl Ending {
    pub fn of_failure(state: &State, failure: &Failure) -> Self {
        let resume = format!("thirdshift {} --resume {}", state.kind.name(), state.id);
        let has_failed_trial = matches!(failure.reason, Reason::SetUpFailed | Reason::BaseRed);
        let lead = if has_failed_trial { "If only this machine was at fault, retry it" } else { "To go on" };
        Self {
            exit: failure.exit(),
            summary: crate::base::text::clip(&crate::base::text::one_line(&failure.to_string()), 200),
            text: format!("{failure}\nSpent: {}. {lead}: {resume}\n", state.spent.describe()),
            json: serde_json::json!({ "format": 1, "id": state.id, "error": failure.to_string(), "spent": state.spent }),
            resumable: true,
        }
    }
}

impl Folder {
    /// Ends what the run's dead process left running, and marks it as stopped.
    pub async fn put_to_rest(&self, machine: &dyn Machine) -> Result<()> {
        let (lock, journal) = self.seize(machine).await?;
        let ended = Some(Ended { exit: Exit::Interrupted, summary: "Stopped.".into(), resumable: true });
        let spent = journal.known.borrow().spent;
        if let Ok(state) = self.state(machine).await {
            self.save(machine, &State { ended, spent, updated: machine.now(), ..state }).await?;
        }
        lock.release(machine).await
    }

    /// These copies of prompts are large, and are made again when needed.
    async fn clear_prompts(&self, machine: &dyn Machine) -> Result<()> {
        for name in files::file_names(machine, &self.path("shared")).await? {
            files::remove_if_present(machine, &self.path(&format!("shared/{name}"))).await?;
        }
        Ok(())
    }

    async fn seize(&self, machine: &dyn Machine) -> Result<(Lock, Journal)> {
        let lock::Attempt::Taken(lock) = children::try_hold(machine, &self.path("lock")).await? else {
            let id = &self.id;
            return Err(
                Failure::usage(format!("{id} is already running.")).hint(format!("`thirdshift stop {id}` ends it."))
            );
        };
        let published = self.state(machine).await.map(|state| state.spent).unwrap_or_default();
        let journal = Journal::open(machine, self.journal(), published).await?;
        children::end_survivors(machine, &self.id, &journal).await?;
        Ok((lock, journal))
    }
}
