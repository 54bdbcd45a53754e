//! A run's folder, and the small file in it that says how the run stands.

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{children, moved};
use crate::base::failure::{Exit, Failure, Result};
use crate::base::hosts::{BackEndName, Session};
use crate::base::json;
use crate::base::{paths, text};
use crate::rules::config::Budget;
use crate::rules::decisions::recipients::Recipient;
use crate::rules::spent::Spent;
use crate::system::machine::{Machine, found};
use crate::system::places::Repository;
use crate::system::{files, lock, store};

/// A run that no process has taken up by now never will be.
const START: SignedDuration = SignedDuration::from_secs(60);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    /// Such as `review-0302-2200-9f3a`.
    pub id: String,
    pub dir: String,
    pub(super) repository: Repository,
}

pub struct NewRun<'a> {
    pub kind: Kind,
    pub title: &'a str,
    /// The user's checkout, as [`crate::project::Project::root`].
    pub root: &'a str,
    pub budget: Budget,
    pub host: Option<BackEndName>,
    pub session: Option<Session>,
}

/// Also the command that resumes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Review,
    Run,
    Night,
    Revise,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub format: u32,
    pub id: String,
    pub kind: Kind,
    pub title: String,
    /// The user's project. If the repository has been moved or copied, reading the state finds it anew.
    pub root: String,
    /// Its path from the top of the checkout.
    pub within: Option<String>,
    /// The back end that runs its agents.
    pub host: Option<BackEndName>,
    /// Who a person was told may get the code.
    #[serde(default)]
    pub recipients: Vec<Recipient>,
    /// The session that started it.
    pub session: Option<Session>,
    /// The night that it is part of.
    pub parent: Option<String>,
    pub started: Timestamp,
    /// Renewed twice a minute while it runs.
    pub updated: Timestamp,
    /// What it is doing, in a few words. Empty until a process takes it up.
    pub activity: String,
    /// Its dimensions, stages or items, each with how it stands.
    pub parts: Vec<(String, String)>,
    /// When the quota that it waits for returns.
    pub waiting_until: Option<Timestamp>,
    /// It waits for a provider that is down, and not for a quota.
    #[serde(default)]
    pub is_outage: bool,
    /// It has been asked to stop, and is finishing its step.
    pub stopping: bool,
    pub budget: Budget,
    pub spent: Spent,
    pub ended: Option<Ended>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub exit: Exit,
    pub summary: String,
    /// Whether `--resume` could take it further.
    pub resumable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Running,
    /// Its process died.
    Crashed,
    Ended,
}

#[derive(Serialize, Deserialize)]
struct InputFile<T> {
    input: T,
}

impl Folder {
    /// Freezes `input`, which every process that takes the run up reads with [`Self::input`].
    pub async fn create(
        machine: &dyn Machine,
        repo: &Repository,
        new: NewRun<'_>,
        input: &impl Serialize,
    ) -> Result<Self> {
        Self::create_with(machine, repo, new, &json::to_value(input)).await
    }

    /// Compiled once, whatever the input's type.
    async fn create_with(machine: &dyn Machine, repo: &Repository, new: NewRun<'_>, input: &Value) -> Result<Self> {
        let now = machine.now();
        let time = machine.time_zone().to_datetime(now).strftime("%m%d-%H%M");
        let folder = loop {
            let folder = Self::of(repo, &format!("{}-{time}-{:04x}", new.kind.name(), machine.random() as u16));
            if !files::exists(machine, &folder.dir).await? {
                break folder;
            }
        };
        folder.set_input(machine, input).await?;
        let state = State {
            format: store::FORMAT,
            id: folder.id.clone(),
            kind: new.kind,
            title: text::one_line(new.title),
            root: new.root.into(),
            within: paths::below(&repo.root, new.root).map(Into::into),
            host: new.host,
            recipients: Vec::new(),
            session: new.session,
            parent: None,
            started: now,
            updated: now,
            activity: String::new(),
            parts: Vec::new(),
            waiting_until: None,
            is_outage: false,
            stopping: false,
            budget: new.budget,
            spent: Spent::default(),
            ended: None,
        };
        folder.save(machine, &state).await.map(|()| folder)
    }

    pub fn of(repo: &Repository, id: &str) -> Self {
        Self { id: id.into(), dir: repo.state(&format!("runs/{id}")), repository: repo.clone() }
    }

    /// The run with this id, or the only one whose id ends so.
    pub async fn find(machine: &dyn Machine, repo: &Repository, typed: &str) -> Result<Self> {
        let entries = found(machine.list(&repo.state("runs")).await)?.unwrap_or_default();
        let ids: Vec<&str> = entries.iter().map(|entry| &*entry.name).filter(|id| id.ends_with(typed)).collect();
        match ids[..] {
            [id] => Ok(Self::of(repo, id)),
            [] => Err(Failure::usage(format!("There is no run {typed} here.")).hint("`thirdshift status` lists them.")),
            _ => Err(Failure::usage(format!("{typed} could be any of {}.", ids.join(", "))).hint("Give the whole id.")),
        }
    }

    pub fn path(&self, name: &str) -> String {
        paths::join(&self.dir, name)
    }

    pub fn journal(&self) -> String {
        self.path("journal.jsonl")
    }

    pub async fn input<T: DeserializeOwned>(&self, machine: &dyn Machine) -> Result<T> {
        let misfit =
            |error| Failure::usage(format!("{}: {error}.", self.path("input.json"))).hint("Start the work anew.");
        json::from_value::<T>(&self.current_input(machine).await?).map_err(misfit)
    }

    async fn current_input(&self, machine: &dyn Machine) -> Result<Value> {
        let mut input = self.stored_input(machine).await?;
        moved::follow(&mut input, &self.state(machine).await?);
        Ok(input)
    }

    pub(super) async fn stored_input(&self, machine: &dyn Machine) -> Result<Value> {
        let file: InputFile<Value> = store::read_existing(machine, &self.path("input.json")).await?;
        Ok(file.input)
    }

    /// Only while no process has the run.
    pub async fn set_input(&self, machine: &dyn Machine, input: &impl Serialize) -> Result<()> {
        store::write(machine, &self.path("input.json"), &InputFile { input }).await
    }

    pub async fn state(&self, machine: &dyn Machine) -> Result<State> {
        let mut state = store::read_existing(machine, &self.path("state.json")).await?;
        self.find_project(machine, &mut state).await?;
        Ok(state)
    }

    /// Only for the holder of the lock, or before any process has been started.
    pub async fn save(&self, machine: &dyn Machine, state: &State) -> Result<()> {
        store::write(machine, &self.path("state.json"), state).await?;
        if state.ended.is_some() { self.note_end(machine, state.updated).await } else { Ok(()) }
    }

    /// Records who a person was shown. Only while no process has the run.
    pub async fn name_recipients(&self, machine: &dyn Machine, recipients: &[Recipient]) -> Result<()> {
        let mut state = self.state(machine).await?;
        state.recipients = recipients.to_vec();
        self.save(machine, &state).await
    }

    pub async fn standing(&self, machine: &dyn Machine, state: &State) -> Result<Liveness> {
        let is_starting = state.activity.is_empty() && machine.now() < state.updated + START;
        Ok(match state.ended {
            Some(_) => Liveness::Ended,
            None if is_starting || self.holder(machine).await?.is_some() => Liveness::Running,
            None => Liveness::Crashed,
        })
    }

    /// The process that is working on it. After a reboot, the id in the lock may be a stranger's.
    pub async fn holder(&self, machine: &dyn Machine) -> Result<Option<u32>> {
        Ok(match lock::holder(machine, &self.path("lock")).await? {
            Some(pid) if !children::is_stranger(machine, pid).await => Some(pid),
            _ => None,
        })
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Review => "review",
            Self::Run => "run",
            Self::Night => "night",
            Self::Revise => "revise",
        }
    }
}

impl State {
    /// What it does or waits for, or how it ended.
    pub fn doing(&self, machine: &dyn Machine) -> String {
        match (&self.ended, self.waiting_until) {
            (Some(ended), _) => ended.summary.clone(),
            (None, _) if self.stopping => format!("stopping after {}", self.activity),
            (None, Some(_)) if self.is_outage => "waiting for the provider, which is down".into(),
            (None, Some(until)) => {
                format!(
                    "waiting for quota until {}",
                    crate::base::end_time::moment(until, machine.now(), &machine.time_zone())
                )
            }
            (None, None) if self.activity.is_empty() => "starting".into(),
            (None, None) => self.activity.clone(),
        }
    }
}
