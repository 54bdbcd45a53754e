//! Following the CI of the night's pull requests beside its other work, and having what fails there mended.

use std::cell::RefCell;
use std::pin::pin;

use futures_channel::oneshot;
use futures_util::StreamExt;
use futures_util::future::{Either, select};
use futures_util::lock::Mutex;
use futures_util::stream::FuturesUnordered;
use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashSet;

use super::ItemFate;
use super::item::Night;
use crate::base::failure::Result;
use crate::base::text::count;
use crate::engine::workflow::Folder;
use crate::project::redact::Redactor;
use crate::rules::decisions::{Agreement, Choices, Destination, Origin};
use crate::system::git::{Git, RefName};
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::Pull;
use crate::work::consent::Agreements;
use crate::work::run::delivery::ThroughGitHub;
use crate::work::run::delivery::ci::{self, Look};
use crate::work::run::mending::CiMend;
use crate::work::run::{self, Orders, RunJob, RunSummary};

const GLANCE: SignedDuration = SignedDuration::from_secs(1);
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(3);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(1);
/// In a repository that has CI, a commit's first job is listed within this.
const LATEST_START: SignedDuration = SignedDuration::from_mins(3);
/// A job may wait for a runner, or for a person, all night.
const LONGEST_RUN: SignedDuration = SignedDuration::from_hours(2);
/// Looks in a row that GitHub does not answer.
const MOST_FAULTS: u32 = 3;

pub(super) struct Following<'a> {
    night: &'a Night<'a>,
    end: Timestamp,
    /// The items whose CI may yet be mended.
    unsettled: RefCell<FxHashSet<usize>>,
    /// One mend at a time goes on beside the night's jobs.
    mending: Mutex<()>,
}

/// A delivered item's pull request.
struct Followed {
    id: usize,
    number: u64,
    folder: Folder,
}

impl<'a> Following<'a> {
    pub fn new(night: &'a Night<'a>, end: Timestamp) -> Self {
        Self { night, end, unsettled: RefCell::default(), mending: Mutex::default() }
    }

    /// Ends once no further item will be delivered and every pull request has settled, or at the end time.
    pub async fn follow_all(&self, mut work_ending: oneshot::Receiver<()>) {
        let run = self.night.run;
        let mut taken_up = FxHashSet::default();
        let mut followers = FuturesUnordered::new();
        let mut has_work_ended = false;
        loop {
            for pull in self.delivered().into_iter().filter(|pull| taken_up.insert(pull.id)) {
                self.unsettled.borrow_mut().insert(pull.id);
                followers.push(Box::pin(self.follow(pull)));
            }
            if has_work_ended {
                break;
            }
            let follow_meanwhile = async {
                while followers.next().await.is_some() {}
                std::future::pending::<()>().await;
            };
            let next_turn = select(&mut work_ending, run.machine().sleep(GLANCE));
            has_work_ended =
                matches!(select(pin!(follow_meanwhile), next_turn).await, Either::Right((Either::Left(_), _)));
        }
        while !followers.is_empty() {
            let pulls = count(followers.len(), "pull request");
            run.update(|state| state.activity = format!("following the CI of {pulls}"));
            followers.next().await;
        }
    }

    fn delivered(&self) -> Vec<Followed> {
        let Some(repository) = &self.night.project.repository else { return Vec::new() };
        let summary = self.night.summary.borrow();
        let delivered = summary.items.iter().enumerate().filter(|(_, entry)| entry.fate == ItemFate::Delivered);
        delivered
            .filter_map(|(id, entry)| {
                let number = Pull::number_in(entry.branch.as_ref()?.url.as_ref()?)?;
                Some(Followed { id, number, folder: Folder::of(repository, entry.run.as_ref()?) })
            })
            .collect()
    }

    /// Whatever goes wrong here, the item stays delivered.
    async fn follow(&self, pull: Followed) {
        if let Err(failure) = self.until_settled(&pull).await
            && !failure.reason.is_stop()
            && let Ok(Some(mut summary)) = RunSummary::load(self.night.run.machine(), &pull.folder).await
        {
            summary.note(format!("Its CI could not be followed. {failure}"));
            let _ = summary.save(self.night.run.machine(), &pull.folder).await;
        }
        self.unsettled.borrow_mut().remove(&pull.id);
    }

    async fn until_settled(&self, pull: &Followed) -> Result<()> {
        let run = self.night.run;
        let machine = run.machine();
        let github = GitHub::for_run(run, &self.night.project).await?;
        loop {
            let job: RunJob = pull.folder.input(machine).await?;
            let orders = Orders::load(machine, &pull.folder).await?;
            // A person has sent it back, or resumed it.
            if pull.folder.state(machine).await?.parent.as_deref() != Some(run.id()) {
                return Ok(());
            }
            let Some(head) = self.head_of(pull.id) else { return Ok(()) };
            let last_mend = orders.ci_mends.last();
            let was_killed = RunSummary::load(machine, &pull.folder).await?.is_some_and(|run| run.outcome.is_none());
            let is_ordered = last_mend.is_some_and(|mend| !mend.is_given_up && (was_killed || mend.head == head));
            if !is_ordered {
                let look = self.wait_for_jobs(&github, pull, &job, &head).await?;
                let may_mend = orders.ci_mends.len() < orders.max_red.unwrap_or(job.max_red) as usize
                    && last_mend.is_none_or(|mend| mend.head != head);
                if !look.has_failed() || !may_mend || !self.order_mend(&github, pull, job, &head).await? {
                    return Ok(());
                }
            }
            let _turn = run.unless_stopped(self.mending.lock()).await?;
            self.mend(pull).await?;
            if self.head_of(pull.id).is_none_or(|now| now == head) {
                return Ok(());
            }
        }
    }

    /// Until they have all ended, or waiting is no use. The report shows each look.
    async fn wait_for_jobs(&self, github: &GitHub, pull: &Followed, job: &RunJob, head: &str) -> Result<Look> {
        let run = self.night.run;
        let machine = run.machine();
        let began = machine.now();
        let mut pause = FIRST_PAUSE;
        let mut faults = 0;
        let mut previous = Look::default();
        loop {
            run.check_stop()?;
            let waited = machine.now().duration_since(began);
            let is_last = waited >= LONGEST_RUN || machine.now() + pause >= self.end;
            match Look::at(github, head, &job.terms, &self.heads_beneath(pull.id)).await {
                Ok(look) => {
                    faults = 0;
                    ci::note(machine, &pull.folder, head, look.standing()).await?;
                    let has_settled = if look.is_empty() {
                        waited >= LATEST_START || !self.expects_jobs(github, job, head).await?
                    } else {
                        // A quick job may have ended before a slow one is even listed.
                        !look.is_pending() && look == previous
                    };
                    if has_settled || is_last {
                        return Ok(look);
                    }
                    previous = look;
                }
                Err(failure) if is_last || faults + 1 == MOST_FAULTS => return Err(failure),
                Err(_) => faults += 1,
            }
            run.unless_stopped(machine.sleep(pause)).await?;
            pause = (pause + pause / 2).min(LONGEST_PAUSE);
        }
    }

    async fn expects_jobs(&self, github: &GitHub, job: &RunJob, head: &str) -> Result<bool> {
        // What is pushed with a job's own token starts no workflow.
        if ThroughGitHub::pushes_from_actions(self.night.run, job) && github.has_job_token().await? {
            return Ok(false);
        }
        let Destination::PullRequest { against, .. } = &job.terms.destination else { return Ok(false) };
        let has_workflows = self.git()?.has_object(&format!("{head}:.github/workflows")).await?;
        Ok(has_workflows || !github.jobs(against).await?.is_empty())
    }

    /// Says whether there is a mend to carry out.
    async fn order_mend(&self, github: &GitHub, pull: &Followed, mut job: RunJob, head: &str) -> Result<bool> {
        let Night { run, project, .. } = self.night;
        let machine = run.machine();
        // The failure may be theirs, and be mended there.
        while self.blockers(pull.id).iter().any(|blocker| self.unsettled.borrow().contains(blocker)) {
            run.unless_stopped(machine.sleep(GLANCE)).await?;
        }
        if run.allowance().is_err() || !self.is_untouched(github, pull, &job, head).await? {
            return Ok(false);
        }
        let mut mend = CiMend { head: head.into(), was_on: job.options.on.clone(), ..CiMend::default() };
        if self.lacks_work_beneath(pull.id, head).await? {
            job.options.on = self.night.base(pull.id, &job).await?;
        } else {
            let look = Look::at(github, head, &job.terms, &self.heads_beneath(pull.id)).await?;
            ci::note(machine, &pull.folder, head, look.standing()).await?;
            let secrets = run.learn_secrets(&job.root, &job.terms.routine, &job.terms.base.commit).await?;
            mend.failures = look.to_mend(github, &Redactor::knowing(machine, project, &secrets)?).await;
            if mend.failures.is_empty() {
                return Ok(false);
            }
        }
        // The delivery ended the run's hold on the evening's agreement, which covers this.
        let agreement = Agreement {
            terms: job.terms.clone(),
            choices: Choices::default(),
            origin: Origin::Script,
            given_at: self.night.summary.borrow().begun,
            started_at: None,
        };
        Agreements::of(machine, project)?.bind(&pull.folder.id, agreement).await?;
        let mut orders = Orders::load(machine, &pull.folder).await?;
        orders.ci_mends.push(mend);
        orders.save(machine, &pull.folder).await?;
        pull.folder.set_input(machine, &job).await?;
        Ok(true)
    }

    async fn mend(&self, pull: &Followed) -> Result<()> {
        let night = self.night;
        let _worker = night.run.add_worker();
        let ended = Box::pin(run::carry_part(night.run, pull.folder.clone())).await?;
        let job: RunJob = pull.folder.input(night.run.machine()).await?;
        if let Some(branch) = &mut night.summary.borrow_mut().items[pull.id].branch {
            branch.base.clone_from(&job.base().commit);
        }
        night.settle(pull.id, Ok(ended), None);
        night.save().await
    }

    /// Whether the pull request is open, and nobody else has worked on it here or there.
    async fn is_untouched(&self, github: &GitHub, pull: &Followed, job: &RunJob, head: &str) -> Result<bool> {
        let on_github = github.pull(pull.number).await?;
        let local_tip = self.git()?.resolve(&RefName::branch(job.branch())).await?;
        let is_running = pull.folder.holder(self.night.run.machine()).await?.is_some();
        Ok(on_github.is_open && on_github.head == head && local_tip.as_deref() == Some(head) && !is_running)
    }

    async fn lacks_work_beneath(&self, id: usize, head: &str) -> Result<bool> {
        for blockers_head in self.heads_beneath(id) {
            if !self.git()?.is_ancestor(&blockers_head, head).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn blockers(&self, id: usize) -> Vec<usize> {
        self.night.summary.borrow().items[id].blockers.clone()
    }

    fn heads_beneath(&self, id: usize) -> Vec<String> {
        self.blockers(id).into_iter().filter_map(|blocker| self.head_of(blocker)).collect()
    }

    /// `None` unless it waits to be merged.
    fn head_of(&self, id: usize) -> Option<String> {
        let entry = &self.night.summary.borrow().items[id];
        entry.branch.as_ref().filter(|_| entry.awaits_merge()).map(|branch| branch.head.clone())
    }

    fn git(&self) -> Result<Git<'_>> {
        Ok(Git::new(self.night.run.machine(), &self.night.project.require_repository()?.root))
    }
}
