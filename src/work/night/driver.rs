//! A night, top to bottom: prove the base, work through the items, try them together, report.

use std::pin::pin;

use futures_channel::oneshot;
use futures_util::StreamExt;
use futures_util::future::{Either, join, select};
use futures_util::stream::FuturesUnordered;
use jiff::{SignedDuration, Timestamp};

use super::following::Following;
use super::item::Night;
use super::stacking::{self, OnConflict, RestackResult, Stacker};
use super::{ItemFate, NightSummary, Past, announce, proof, report};
use crate::base::failure::{Exit, Reason, Result};
use crate::base::outline::Outline;
use crate::base::style::Style;
use crate::base::text::count;
use crate::engine::workflow::{Ending, Folder, Liveness, Run, StopRequest};
use crate::engine::worktree::Site;
use crate::project::Project;
use crate::rules::night::{Cause, Experience, Limits, Progress, Reading, Scheduler};
use crate::system::git::Git;
use crate::system::places::Repository;

/// How often it looks at the quota and at what the items have spent.
const LOOK: SignedDuration = SignedDuration::from_secs(1);
const SAVE: SignedDuration = SignedDuration::from_secs(30);
/// After so long between two looks, the machine has slept.
const ABSENCE: SignedDuration = SignedDuration::from_mins(2);
/// So that an item's parallel builders, or the reviewers of a large change, can work together.
const AGENTS_PER_JOB: usize = 3;
/// The trial merge may go on this long past the end time. With a teardown after it, the night ends by [`LATEST_END`].
const TRIAL_OVERRUN: SignedDuration = SignedDuration::from_secs(90);
const LATEST_END: SignedDuration = SignedDuration::from_mins(5);
/// The step that holds how long set-up and the checks took on the base.
const PROOF_TIME: &str = "proof-time";

/// Starts or resumes the night whose folder `run` has. Its input is the list of jobs.
pub async fn carry(run: &Run) -> Result<Ending> {
    let machine = run.machine();
    let root = run.state().root;
    let repository = Repository::require(machine, &root).await?;
    let mut summary = NightSummary::load(machine, run.folder()).await?;
    // An item that does not get another turn must not leave its agent running.
    for part in summary.items.iter().filter(|entry| entry.is_open()).filter_map(|entry| entry.run.as_ref()) {
        let folder = Folder::of(&repository, part);
        let has_crashed = match folder.state(machine).await {
            Ok(state) => folder.standing(machine, &state).await? == Liveness::Crashed,
            // Its turn will say what is wrong with it.
            Err(_) => folder.holder(machine).await?.is_none(),
        };
        if has_crashed {
            folder.put_to_rest(machine).await?;
        }
    }
    summary.refresh(machine, &repository).await?;
    // Past its end it only sums up, which makes the night no longer.
    if summary.is_proved && machine.now() < summary.end {
        summary.pass_time(machine.now(), |_| Some(Cause::Stopped));
    }
    summary.notes.clear();
    summary.items.iter_mut().for_each(|entry| entry.has_failed = false);
    announce::expect(machine, &repository, run.id()).await?;
    run.agents().slots.widen(summary.jobs * AGENTS_PER_JOB);
    let project = Project { root, repository: Some(repository.clone()), ..Project::default() };
    let jobs = run.folder().input(machine).await?;
    let night = Night { run, project, jobs, summary: summary.into(), is_refused: false.into(), lining_up: ().into() };

    night.prove(&repository).await?;
    let end = night.summary.borrow().end;
    let work_end = night.work_end();
    let is_resumed_late = machine.now() > work_end;
    run.end_at(work_end);
    run.cut_off_at(Some(work_end));
    Box::pin(night.work_and_follow(&repository)).await?;
    // After a late resume, or on a machine that slept through the end, there is no end time left to keep.
    let is_late = is_resumed_late || machine.now() > end + LATEST_END;
    run.cut_off_at((!is_late).then_some(end + TRIAL_OVERRUN));
    night.try_together(&repository).await?;
    Box::pin(night.learn(&repository)).await?;
    Ok(night.ending())
}

impl Night<'_> {
    async fn prove(&self, repository: &Repository) -> Result<()> {
        if let Some(job) = self.jobs.first().filter(|_| !self.summary.borrow().is_proved) {
            self.run.update(|state| state.activity = "trying set-up and the checks; stay for this".into());
            let site = Site { repository, root: &job.root, routine: &job.terms.routine };
            let started = self.run.machine().awake_time();
            self.run.cut_off_at(Some(self.summary.borrow().end));
            let checks_take =
                proof::base(self.run, &site, &job.terms.base.commit, job.overlap_checks, job.options.allow_red_base)
                    .await?;
            let took = checks_take.max(self.run.machine().awake_time() - started);
            self.run.step(PROOF_TIME, async |_| Ok(took)).await?;
            self.run.update(|state| state.activity = "set-up and the checks pass; you can leave".into());
        }
        self.summary.borrow_mut().is_proved = true;
        self.save().await
    }

    /// When work on the items ends. The trial merge repeats the proof on more code, so it gets a quarter more time.
    fn work_end(&self) -> Timestamp {
        let proof: SignedDuration = self.run.recorded(PROOF_TIME).ok().flatten().unwrap_or_default();
        self.summary.borrow().end - proof - proof / 4
    }

    async fn work_and_follow(&self, repository: &Repository) -> Result<()> {
        let (has_ended, work_ending) = oneshot::channel();
        let work = async {
            let worked = Box::pin(self.work(repository)).await;
            let _ = has_ended.send(());
            worked
        };
        let following = Following::new(self, self.work_end());
        // Both are large, and an unoptimised build would copy them on the stack.
        let (worked, ()) = join(work, Box::pin(following.follow_all(work_ending))).await;
        worked
    }

    async fn work(&self, repository: &Repository) -> Result<()> {
        let run = self.run;
        let machine = self.run.machine();
        let mut experience = Past::experience(machine, repository).await?;
        let mut scheduler = self.scheduler(&experience);
        let mut working = FuturesUnordered::new();
        let mut saved = None;
        let mut is_winding_down = false;
        let result = loop {
            let turn = scheduler.turn(&self.reading());
            for &id in &turn.start {
                let worker = run.add_worker();
                working.push(async move {
                    let _worker = worker;
                    (id, Box::pin(self.carry(id)).await)
                });
            }
            if turn.wind_down && !std::mem::replace(&mut is_winding_down, true) {
                run.end_at(machine.now());
            }
            if let Err(failure) = self.publish(repository, &mut scheduler, &mut saved).await {
                break Err(failure);
            } else if turn.is_over {
                break Ok(());
            }
            let next = async { if working.is_empty() { std::future::pending().await } else { working.next().await } };
            let ended = match select(pin!(next), machine.sleep(LOOK)).await {
                Either::Left((ended, _)) => ended,
                Either::Right(_) => None,
            };
            // An item can take up its work after a wait, and end, all between two looks.
            if let Some((id, _)) = ended.as_ref().filter(|_| self.reading().closed_until.is_none()) {
                scheduler.tasks[*id].cause = Cause::Working;
            }
            self.pass_time(&scheduler);
            let Some((id, ended)) = ended else { continue };
            self.settle(id, ended, if is_winding_down { Some(Cause::Reserve) } else { self.obstacle() });
            let summary = self.summary.borrow();
            let entry = &summary.items[id];
            scheduler.finish(id, entry.fate == ItemFate::Delivered);
            // A first night need not keep to the defaults once it has runs of its own.
            if entry.fate == ItemFate::Delivered {
                experience.add(entry.rigor, entry.spent);
                let tasks = scheduler.tasks.iter_mut().zip(&summary.items);
                tasks.for_each(|(task, entry)| task.estimate = entry.estimate(&experience));
            }
        };
        // With nowhere to record it, there must be no more spending.
        if let Err(failure) = &result {
            run.stop(StopRequest::Now, failure.reason);
            working.count().await;
        }
        self.explain(&scheduler);
        // The summary is saved after a failure too.
        let saved = self.save().await;
        result.and(saved)
    }

    fn scheduler(&self, experience: &Experience) -> Scheduler {
        let summary = self.summary.borrow();
        let tasks = summary.items.iter().map(|entry| entry.task(experience)).collect();
        let limits = Limits { end: self.work_end().as_second(), ..summary.limits(self.run.state().budget) };
        self.run.agents().lineup.keep_reserve(limits);
        Scheduler::new(tasks, limits, self.run.machine().now().as_second())
    }

    fn reading(&self) -> Reading {
        let lineup = &self.run.agents().lineup;
        let now = self.run.machine().now();
        let closure = lineup.closure(now);
        Reading {
            now: now.as_second(),
            spent: self.run.state().spent.into(),
            closed_until: closure.as_ref().map(|closure| closure.until.as_second() + 1),
            is_down: closure.is_some_and(|closure| closure.outage.is_some()),
            is_refused: self.is_refused.get(),
            usage: lineup.usage(now).iter().map(|usage| (usage.used, usage.resets.map(|at| at.as_second()))).collect(),
            is_stopping: self.run.check_stop().is_err(),
        }
    }

    /// Why no item can go on now, if none can.
    fn obstacle(&self) -> Option<Cause> {
        let now = self.run.machine().now();
        if now >= self.work_end() {
            return Some(Cause::Time);
        }
        if self.run.allowance().is_err() {
            return Some(Cause::Budget);
        }
        let closure = self.run.agents().lineup.closure(now)?;
        Some(if closure.outage.is_some() { Cause::Outage } else { Cause::Quota })
    }

    fn pass_time(&self, scheduler: &Scheduler) {
        let mut summary = self.summary.borrow_mut();
        let now = self.run.machine().now();
        let has_slept = now.duration_since(summary.through) > ABSENCE;
        summary.pass_time(now, |id| {
            let task = &scheduler.tasks[id];
            (task.progress != Progress::Out).then_some(if has_slept { Cause::Stopped } else { task.cause })
        });
    }

    /// Shows how each item stands, and saves the summary when that changes or has not been saved for a while.
    async fn publish(
        &self,
        repository: &Repository,
        scheduler: &mut Scheduler,
        saved: &mut Option<Timestamp>,
    ) -> Result<()> {
        let machine = self.run.machine();
        let mut parts = Vec::new();
        for (id, task) in scheduler.tasks.iter_mut().enumerate() {
            let run = self.summary.borrow().items[id].run.clone();
            let fate = self.summary.borrow().items[id].fate;
            let standing = match (task.progress, &run) {
                (Progress::Working, Some(run)) if let Ok(state) = Folder::of(repository, run).state(machine).await => {
                    task.spent = state.spent.into();
                    self.summary.borrow_mut().items[id].spent = state.spent;
                    if state.ended.is_some() || state.activity.is_empty() { "set-up".into() } else { state.activity }
                }
                (Progress::Working, _) => "starting".into(),
                (Progress::Waiting | Progress::Begun, _) => format!("waits for {}", task.cause.name()),
                _ if self.summary.borrow().items[id].has_failed => "failed".into(),
                _ if fate == ItemFate::Delivered => "delivered".into(),
                _ if fate == ItemFate::Parked => "parked".into(),
                _ if fate == ItemFate::Unfinished => "unfinished".into(),
                _ => continue,
            };
            parts.push((self.summary.borrow().items[id].title.clone(), standing));
        }
        let many = |progress| scheduler.tasks.iter().filter(|task| task.progress == progress).count();
        let delivered = self.summary.borrow().with(ItemFate::Delivered).count();
        let activity = format!("{} at work, {delivered} of {} delivered", many(Progress::Working), parts.len());
        let has_changed = self.run.state().parts != parts;
        if has_changed || saved.is_none() {
            self.run.update(|state| (state.activity, state.parts) = (activity, parts));
        }
        if has_changed || saved.is_none_or(|saved| machine.now() >= saved + SAVE) {
            *saved = Some(machine.now());
            self.save().await?;
        }
        Ok(())
    }

    /// Says why each item that did not get its turn did not.
    fn explain(&self, scheduler: &Scheduler) {
        let mut summary = self.summary.borrow_mut();
        for (id, task) in scheduler.tasks.iter().enumerate() {
            if matches!(task.progress, Progress::Waiting | Progress::Begun) {
                let missing = task.blockers.iter().filter(|id| scheduler.tasks[**id].progress != Progress::Delivered);
                summary.items[id].why = match task.cause {
                    Cause::Blocker => format!("it needs {}", summary.titles(missing)),
                    cause => cause.as_reason().into(),
                };
            }
        }
    }

    /// Onto the base's branch as it is by now. Whatever goes wrong here, the items stay delivered.
    async fn try_together(&self, repository: &Repository) -> Result<()> {
        let machine = self.run.machine();
        let mut summary = self.summary.borrow().clone();
        let trial = async {
            let has_pull_requests =
                summary.to_merge().filter_map(|entry| entry.branch.as_ref()).any(|it| it.url.is_some());
            let onto =
                stacking::base_now(Git::new(machine, &repository.root), &summary.base, has_pull_requests).await?;
            let mut stacker = Stacker::new(self.run, repository, &onto, OnConflict::Resolve).await?;
            if self.run.check_stop().is_ok() {
                stacker.leave_lost_commits_behind(&summary.base.name).await?;
            }
            for left in stacker.done.iter().filter(|tried| tried.outcome == RestackResult::Left) {
                let base = &summary.base.name;
                summary
                    .notes
                    .push(format!("{base} was rewritten, and {} cannot follow: {}.", left.branch, left.detail));
            }
            summary.gather(machine, repository, &onto).await?;
            self.summary.replace(summary.clone());
            self.run.check_stop()?;
            let branches = count(summary.merge_order().len(), "branch");
            self.run.update(|state| state.activity = format!("trying {branches} together"));
            let trial = stacker.try_all(self.run.folder(), &mut summary).await;
            // Branches may have moved, even if it failed.
            self.summary.replace(summary);
            trial
        };
        let trial = Box::pin(trial).await;
        let note = match &trial {
            Err(_) if self.run.check_stop().is_err() => None,
            Err(failure) if failure.reason == Reason::EndTime => Some(format!(
                "The checks of the trial merge did not finish by the end. `thirdshift night --resume {}` runs them.",
                self.run.id()
            )),
            Err(failure) => Some(format!("The trial merge failed. {failure}")),
            Ok(_) => None,
        };
        self.summary.borrow_mut().notes.extend(note);
        self.summary.borrow_mut().trial = trial.ok().flatten();
        self.save().await
    }

    fn ending(&self) -> Ending {
        let summary = self.summary.borrow();
        let state = self.run.state();
        let machine = self.run.machine();
        let stop = self.run.check_stop().err().map(|stop| stop.exit());
        let standing = stop.map(|_| report::cut_short(report::STOPPED, &state));
        let mut outline = Outline::default();
        summary.outline(&mut outline, &state, standing.as_deref(), machine.now(), &machine.time_zone());
        let exit = stop.unwrap_or_else(|| summary.exit());
        Ending {
            exit: if exit == Exit::Done && !summary.notes.is_empty() { Exit::Failed } else { exit },
            summary: summary.headline(),
            text: outline.to_text(Style::default()),
            json: summary.to_json(&state),
            resumable: stop.is_some() || summary.items.iter().any(|entry| entry.is_open()),
        }
    }

    pub(super) async fn save(&self) -> Result<()> {
        self.summary.borrow_mut().repairs.extend(self.run.machine().repairs().take());
        let summary = self.summary.borrow().clone();
        summary.save(self.run.machine(), self.run.folder()).await
    }
}
