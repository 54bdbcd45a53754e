//! How a pull request's CI stands, and which of its failures are the work's own.

use jiff::SignedDuration;

use crate::base::failure::Result;
use crate::base::text::first_few;
use crate::base::together::join_all;
use crate::engine::workflow::Folder;
use crate::project::Project;
use crate::project::redact::Redactor;
use crate::rules::decisions::{Destination, Terms};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::process;
use crate::trackers::github::GitHub;
use crate::trackers::github::jobs::{Job, JobState};
use crate::work::branches;
use crate::work::run::mending::FailedJob;
use crate::work::run::summary::{Ci, CiState};
use crate::work::run::{RunJob, RunSummary};

/// A matrix fails many times for one cause.
const MOST_LOGS: usize = 4;
/// A person waits for their report.
const REFRESH_LIMIT: SignedDuration = SignedDuration::from_secs(6);

/// One look at the jobs on a commit.
#[derive(Default, PartialEq)]
pub struct Look {
    jobs: Vec<Job>,
    /// The names of those that fail without the work too.
    failing_on_base: Vec<String>,
}

impl Look {
    /// `beneath` are the heads of other work that this work is built on.
    pub async fn at(github: &GitHub, head: &str, terms: &Terms, beneath: &[String]) -> Result<Self> {
        let mut look = Self { jobs: github.jobs(head).await?, failing_on_base: Vec::new() };
        if !look.is_pending() {
            // A login may be allowed to read checks, and not Actions.
            let mut workflows = github.workflows(head).await.unwrap_or_default();
            workflows.retain(|workflow| match workflow.state {
                JobState::Pending => true,
                JobState::Failed => !look.has_failed(),
                JobState::Halted => look.jobs.is_empty(),
                JobState::Passed => false,
            });
            look.jobs.extend(workflows);
        }
        if look.has_failed() {
            look.failing_on_base = failing_on_base(github, terms, beneath).await?;
        }
        Ok(look)
    }

    /// At `head`, which the run in `folder` has delivered.
    pub async fn at_delivery(github: &GitHub, folder: &Folder, head: &str) -> Result<Self> {
        let job: RunJob = folder.input(&*github.machine).await?;
        let beneath = Vec::from_iter(job.options.on.map(|on| on.commit));
        Self::at(github, head, &job.terms, &beneath).await
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub fn is_pending(&self) -> bool {
        self.with(JobState::Pending).next().is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.with(JobState::Failed).next().is_some()
    }

    /// The jobs that fail with the work, and not without it.
    pub fn own_failures(&self) -> impl Iterator<Item = &Job> {
        self.with(JobState::Failed).filter(|job| !self.failing_on_base.contains(&job.name))
    }

    /// The failures that are the work's own, and that have a log to go by.
    pub async fn to_mend(&self, github: &GitHub, redactor: &Redactor) -> Vec<FailedJob> {
        let mut failures = Vec::new();
        for job in self.own_failures() {
            let log = github.log_of(job, redactor).await;
            if !log.is_empty() {
                failures.push(FailedJob { name: job.name.clone(), log });
            }
            if failures.len() == MOST_LOGS {
                break;
            }
        }
        failures
    }

    /// For the report.
    pub fn standing(&self) -> Ci {
        let names = |state| self.with(state).map(|job| job.name.clone()).collect::<Vec<_>>();
        let (inherited, own): (Vec<_>, Vec<_>) =
            names(JobState::Failed).into_iter().partition(|name| self.failing_on_base.contains(name));
        let halted = names(JobState::Halted);
        let state = if self.has_failed() {
            CiState::Red
        } else if self.is_pending() || !halted.is_empty() {
            CiState::Pending
        } else if self.is_empty() {
            CiState::None
        } else {
            CiState::Green
        };
        let sentences = [
            listed("Failed", own),
            listed("Failed, as on the base", inherited),
            listed("Cancelled, or waiting for a person", halted),
            listed("Not finished", names(JobState::Pending)),
        ];
        Ci { state, detail: sentences.into_iter().flatten().collect::<Vec<_>>().join(" ") }
    }

    fn with(&self, state: JobState) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| job.state == state)
    }
}

fn listed(label: &str, names: Vec<String>) -> Option<String> {
    (!names.is_empty()).then(|| format!("{label}: {}.", first_few(names.into_iter()).join(", ")))
}

/// CI tries a pull request on its base's tip. Where a job has not ended there, the agreed commit tells.
async fn failing_on_base(github: &GitHub, terms: &Terms, beneath: &[String]) -> Result<Vec<String>> {
    let Destination::PullRequest { against, .. } = &terms.destination else { return Ok(Vec::new()) };
    let mut jobs = github.jobs(against).await?;
    jobs.retain(|job| matches!(job.state, JobState::Passed | JobState::Failed));
    // A base that was never pushed is unknown to GitHub.
    let mut agreed = github.jobs(&terms.base.commit).await.unwrap_or_default();
    agreed.retain(|job| jobs.iter().all(|later| later.name != job.name));
    jobs.extend(agreed);
    for head in beneath {
        jobs.extend(github.jobs(head).await.unwrap_or_default());
    }
    Ok(jobs.into_iter().filter(|job| job.state == JobState::Failed).map(|job| job.name).collect())
}

/// Notes in a run's summary how CI stands on `head`, unless the run has gone on since.
pub async fn note(machine: &dyn Machine, folder: &Folder, head: &str, ci: Ci) -> Result<()> {
    let Some(mut summary) = RunSummary::load(machine, folder).await? else { return Ok(()) };
    let is_current = summary.head.as_deref() == Some(head) && folder.holder(machine).await?.is_none();
    if !is_current || summary.ci.as_ref() == Some(&ci) {
        return Ok(());
    }
    summary.ci = Some(ci);
    summary.save(machine, folder).await
}

/// Looks at each open pull request of this repository that is not known to be green. Offline, what was known stands.
pub async fn refresh(context: &Context) {
    let machine = &*context.machine;
    let Ok(Some(repository)) = Repository::find(machine, &context.dir).await else { return };
    let mut deliveries = branches::deliveries(machine, &repository).await.unwrap_or_default();
    deliveries.retain(|delivered| delivered.url.is_some() && delivered.pull == branches::Pull::Open);
    if deliveries.is_empty() {
        return;
    }
    let project = Project { repository: Some(repository.clone()), ..Project::default() };
    let Ok(github) = GitHub::new(context.machine.clone(), &project, SignedDuration::ZERO).await else { return };
    let folders: Vec<Folder> = deliveries.iter().map(|delivered| Folder::of(&repository, &delivered.run)).collect();
    let refresh_all = join_all(folders.iter().map(|folder| refresh_one(&github, folder)));
    process::within(machine, REFRESH_LIMIT, refresh_all).await;
}

async fn refresh_one(github: &GitHub, folder: &Folder) -> Result<()> {
    let machine = &*github.machine;
    let Some(RunSummary { head: Some(head), ci, .. }) = RunSummary::load(machine, folder).await? else { return Ok(()) };
    if ci.is_some_and(|ci| ci.state == CiState::Green) {
        return Ok(());
    }
    let look = Look::at_delivery(github, folder, &head).await?;
    note(machine, folder, &head, look.standing()).await
}
