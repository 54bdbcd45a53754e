//! The stages of a run, top to bottom.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::select;
use serde::{Deserialize, Serialize};

use super::extensions::{Deliverer, Extensions};
use super::summary::{StageTime, Terminal};
use super::{FollowUp, Orders, RunJob, RunSummary, lore};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{one_line, short_id};
use crate::engine::checks;
use crate::engine::workflow::{Folder, Guard, Run};
use crate::engine::worktree::{Site, Worktree};
use crate::project::Project;
use crate::project::redact::Redactor;
use crate::rules::decisions::Stage;
use crate::system::files;
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::work::branches;
use crate::work::consent::Agreements;

/// Carries the job as far as it goes. However it ends, the work is on its branch and the worktrees are gone.
///
/// # Errors
/// Only if the run's own files cannot be read or written.
pub async fn carry(run: &Run, job: &RunJob) -> Result<RunSummary> {
    carry_with(run, job, Extensions::of(run, job).await?).await
}

/// Starts or resumes the run in `folder` as a part of `parent`, whose budget, end time and stop it shares.
pub async fn carry_part(parent: &Run, folder: Folder) -> Result<RunSummary> {
    let job: RunJob = folder.input(parent.machine()).await?;
    let run = parent.open_part(folder).await?;
    let summary = run.supervise(carry(&run, &job)).await;
    run.close(&summary.as_ref().map(RunSummary::ending).map_err(Failure::clone)).await?;
    summary
}

pub async fn carry_with(run: &Run, job: &RunJob, extensions: Extensions) -> Result<RunSummary> {
    let machine = run.machine();
    let repository = Repository::require(machine, &job.root).await?;
    let known = RunSummary::load(machine, run.folder()).await?.unwrap_or_else(|| RunSummary::of_job(run.id(), job));
    let orders = Orders::load(machine, run.folder()).await?;
    // The agreement is found through the repository alone: a config that has changed since plays no part.
    let project = Project { root: job.root.clone(), repository: Some(repository.clone()), ..Project::default() };
    let redactor = Redactor::for_posting(machine, &project, &job.terms.routine.copy).await?;
    let licence =
        Rc::new(Licence { project, key: job.terms.item.key.clone(), deliverer: extensions.deliverer.clone() });
    run.guard_with(licence.clone());
    let summary = RunSummary { outcome: None, ..known }.into();
    let pipeline = Pipeline { run, job, extensions, orders, repository, redactor, licence, summary };

    let attend = pipeline.extensions.deliverer.attend(run).then(|()| std::future::pending());
    let outcome = select(Box::pin(pipeline.work()), attend).await.factor_first().0;
    let mut summary = pipeline.summary.take();
    summary.outcome = Some(Terminal::of(&outcome));
    summary.spent = run.spent();
    summary.defer_denials(&run.calls());
    if let Err(failure) = pipeline.extensions.deliverer.conclude(run, job, &mut summary).await {
        summary.note(failure.to_string());
    }
    summary.save(machine, run.folder()).await.map(|()| summary)
}

pub(super) struct Pipeline<'a> {
    pub run: &'a Run,
    pub job: &'a RunJob,
    pub extensions: Extensions,
    pub orders: Orders,
    pub repository: Repository,
    /// For commit messages, which may be pushed.
    pub redactor: Redactor,
    licence: Rc<Licence>,
    pub summary: RefCell<RunSummary>,
}

/// One way from checks to delivery. Another begins when a person orders fixes or commits on the branch.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pass {
    pub number: usize,
    /// Which of [`Orders::fixes`] it builds.
    pub fixes: std::ops::Range<usize>,
}

/// What must still hold before each agent call.
struct Licence {
    project: Project,
    key: String,
    deliverer: Rc<dyn Deliverer>,
}

#[async_trait(?Send)]
impl Guard for Licence {
    async fn check(&self, run: &Run) -> Result<()> {
        Agreements::of(run.machine(), &self.project)?.held(run.id(), &self.key).await?;
        self.deliverer.confirm(run).await
    }
}

impl Pipeline<'_> {
    async fn work(&self) -> Result<()> {
        let (run, job) = (self.run, self.job);
        let agreements = Agreements::of(run.machine(), &self.licence.project)?;
        let pass = self.pass().await?;
        let finished = format!("pass-{}/finished", pass.number);
        let is_left =
            files::exists(run.machine(), &crate::engine::worktree::folders::path(&self.repository, run.id())).await?;
        if run.recorded::<Option<String>>(&format!("pass-{}/delivered", pass.number))?.is_some() {
            let summary = self.summary.borrow().clone();
            self.extensions.deliverer.reaffirm(run, job, &summary).await?;
        }
        if run.recorded::<()>(&finished)?.is_none() {
            agreements.held(run.id(), &job.terms.item.key).await?;
            self.in_time()?;
            self.extensions.deliverer.begin(run, job).await?;
            let worktree = self.stage(None, self.worktree(run.id())).await?;
            let done = Box::pin(self.stages(&worktree, &pass)).await;
            let done = async { done.and(Ok(run.step(&finished, async |_| Ok(()))))?.await }.await;
            // Nothing is committed after the review that passes.
            let delivered = run.recorded::<Option<String>>(&format!("pass-{}/delivered", pass.number))?;
            self.leave(&worktree, delivered.is_none()).await?;
            done?;
        } else if is_left {
            self.leave(&self.worktree(run.id()).await?, false).await?;
        }
        Git::new(run.machine(), &self.repository.root).run(&["update-ref", "-d", &self.refs()[1]]).await?;
        agreements.release(run.id(), &job.terms.item.key).await
    }

    async fn stages(&self, worktree: &Worktree, pass: &Pass) -> Result<()> {
        let (run, job) = (self.run, self.job);
        let first = self.stage(None, self.prepare(worktree)).await?;
        let this_pass = run.scope(&format!("pass-{}", pass.number));
        if this_pass.recorded::<Option<String>>("delivered")?.is_none() {
            self.summary.borrow_mut().review = None;
            branches::forget(run.machine(), &self.repository, &job.terms.item.key).await?;
        }
        let is_due = |stage| stage >= first && job.terms.rigor.includes(stage);

        let mut spec = job.terms.item.text();
        if is_due(Stage::SpecReview) {
            spec = self.stage(Some(Stage::SpecReview), self.review_spec(worktree)).await?;
        }
        let mut plan = job.plan.as_ref().map(|(_, text)| text.clone()).unwrap_or_default();
        if is_due(Stage::Plan) {
            plan = self.stage(Some(Stage::Plan), self.write_plan(worktree, &spec)).await?;
        }
        if is_due(Stage::PlanReview) {
            plan = self.stage(Some(Stage::PlanReview), self.review_plan(worktree, &spec, &plan)).await?;
        }
        let mut blocked = None;
        if is_due(Stage::Build) {
            blocked = self.stage(Some(Stage::Build), self.build(worktree, &spec, &plan, pass)).await?;
        }
        let mut notes = Vec::new();
        if blocked.is_none() && is_due(Stage::Verify) {
            let verify = self.or_without("verify", worktree, self.verify(worktree, &spec));
            notes = self.stage(Some(Stage::Verify), verify).await?;
        }
        if blocked.is_none() && is_due(Stage::Docs) {
            let docs = self.or_without("docs", worktree, self.revise_docs(worktree, &spec));
            self.stage(Some(Stage::Docs), docs).await?;
        }
        if blocked.is_none() && !pass.fixes.is_empty() {
            blocked = self.stage(Some(Stage::Build), self.amend(worktree, &spec, pass, "")).await?;
        }
        if let Some(cause) = blocked {
            return Err(self.blocked_by(cause));
        }
        self.summary.borrow_mut().is_built = true;

        run.step("plan-deleted", async |_| self.delete_plan(worktree).await).await?;
        run.step("trailer", async |_| self.ensure_trailer(worktree).await).await?;
        let verdict = self.stage(Some(Stage::Checks), self.until_green(&this_pass, "checks", worktree, &spec)).await?;
        for inspector in &self.extensions.inspectors {
            inspector.restore(run, job, worktree).await?;
        }
        let review = self.review_code(&this_pass, worktree, &spec, verdict, notes);
        self.stage(Some(Stage::CodeReview), review).await?;
        self.stage(Some(Stage::Deliver), self.deliver(&this_pass, worktree)).await?;
        if pass.number == 1 && job.terms.rigor.includes(Stage::Lore) {
            self.stage(Some(Stage::Lore), self.learn(worktree)).await?;
        }
        Ok(())
    }

    /// Proves the base, takes the branch, commits the record, and says which stage comes first.
    async fn prepare(&self, worktree: &Worktree) -> Result<Stage> {
        let (run, job, base) = (self.run, self.job, &self.job.base().commit);
        let prove = async |_| {
            let verdict = checks::prove(worktree, None, job.overlap_checks).await?;
            if verdict.red.is_empty() || job.options.allow_red_base || self.orders.allow_red_base {
                return Ok(());
            }
            let (names, at, log) =
                (verdict.red_names(), short_id(base), self.redactor.without_known(verdict.red.trim_end()));
            let advice = "Mend the base, or change the commands with `thirdshift onboard`, and run it anew. \
                          If this work is the mend, pass --allow-red-base";
            let message = format!("Before any work, {names} failed on the base, {at}. {advice}.\n{log}");
            Err(Failure::new(Reason::BaseRed, message))
        };
        run.step("base", prove).await?;
        self.take_branch(worktree).await.map_err(|failure| failure.because(Reason::BranchUnusable))?;
        let (first, why) = run.step("start", async |_| self.first_stage(worktree).await).await?;
        let line = format!("starting at {}: {why}", first.name());
        self.summary.borrow_mut().note(format!("It started at {}: {why}.", first.name()));
        run.update(|state| state.activity = line);
        let commit = async |_| {
            let (path, record) = (job.record_path(), job.terms.record.to_markdown());
            let record = crate::rules::decisions::Record::parse_clean(&path, &record).map(|_| record)?;
            self.commit_file(worktree, &path, Some(&record), &format!("Record the decisions for {}", self.title()))
                .await
        };
        run.step("record", commit).await.map_err(|failure| failure.because(Reason::RecordUncommitted))?;
        Ok(first)
    }

    /// The latest pass, or a new one if a person has ordered fixes or moved the branch since.
    async fn pass(&self) -> Result<Pass> {
        let (run, key) = (self.run, |number: usize| format!("pass-{number}/began"));
        let mut pass = Pass { number: 1, fixes: 0..0 };
        while let Some(next) = run.recorded(&key(pass.number + 1))? {
            pass = next;
        }
        let mut has_moved = false;
        let is_finished = run.recorded::<()>(&format!("pass-{}/finished", pass.number))?.is_some();
        if !is_finished && run.recorded::<()>("record")?.is_some() {
            let [branch, ours] = self.refs();
            let tips =
                Git::new(run.machine(), &self.repository.root).query(&["rev-parse", &branch, &ours, "--"]).await?;
            has_moved = tips.is_some_and(|tips| tips.lines().next() != tips.lines().nth(1));
        }
        if !has_moved && pass.fixes.end >= self.orders.fixes.len() {
            return Ok(pass);
        }
        let is_amended = run.recorded::<()>(&format!("pass-{}/amend/kept", pass.number))?.is_some();
        let start = if is_amended { pass.fixes.end } else { pass.fixes.start };
        let next = Pass { number: pass.number + 1, fixes: start..self.orders.fixes.len() };
        run.step(&key(next.number), async |_| Ok(next)).await
    }

    async fn deliver(&self, pass: &Run, worktree: &Worktree) -> Result<()> {
        let deliver = async |_| {
            self.licence.check(self.run).await?;
            let summary = RunSummary { spent: self.run.spent(), ..self.summary.borrow().clone() };
            let url = self.extensions.deliverer.deliver(&pass.scope("deliver"), self.job, &summary).await?;
            let work = (self.run.id(), self.job);
            branches::record(self.run.machine(), &self.repository, work, worktree.head(), url.clone())
                .await
                .map(|()| url)
        };
        let url = pass.step("delivered", deliver).await?;
        self.summary.borrow_mut().url = url;
        Ok(())
    }

    /// The work is delivered, so nothing that goes wrong here changes the outcome.
    async fn learn(&self, worktree: &Worktree) -> Result<()> {
        let run = self.run;
        let learn = async |_| {
            let events = lore::events(run.machine(), run.folder()).await?;
            match lore::propose(&run.scope("lore"), &worktree.root, &self.job.rules, &events).await {
                Err(failure) if failure.reason.is_stop() => Err(failure),
                proposed => Ok(proposed.map_err(|failure| failure.to_string())),
            }
        };
        match run.step("learned", learn).await? {
            Ok(lessons) => lessons.into_iter().for_each(|lesson| self.defer(lesson.follow_up())),
            Err(cause) => self.summary.borrow_mut().note(format!("No lore was proposed. {cause}")),
        }
        Ok(())
    }

    /// Shows the stage, and adds what it takes to the summary. `None` is the set-up.
    async fn stage<T>(&self, stage: Option<Stage>, work: impl Future<Output = Result<T>>) -> Result<T> {
        let (run, before) = (self.run, self.run.spent());
        let standing = |other: Stage| match stage {
            Some(now) if other == now => "running",
            Some(now) if other < now => "done",
            _ => "waiting",
        };
        let stages = Stage::ALL.into_iter().filter(|other| self.job.terms.rigor.includes(*other));
        let parts = stages.map(|other| (other.name().into(), standing(other).into())).collect();
        run.update(|state| (state.activity, state.parts) = (stage.map_or("set-up", Stage::name).into(), parts));

        let result = Box::pin(work).await;
        let (after, mut summary) = (run.spent(), self.summary.borrow().clone());
        let at = summary.stages.iter().position(|known| known.stage == stage).unwrap_or_else(|| {
            summary.stages.push(StageTime { stage, spent: Default::default() });
            summary.stages.len() - 1
        });
        let spent = &mut summary.stages[at].spent;
        spent.seconds += after.seconds - before.seconds;
        spent.calls += after.calls - before.calls;
        spent.unpriced += after.unpriced - before.unpriced;
        spent.usd += after.usd - before.usd;
        summary.spent = after;
        let saved = summary.save(run.machine(), run.folder()).await;
        self.summary.replace(summary);
        result.and_then(|value| saved.map(|()| value))
    }

    /// Every worktree is set up on the base, so that nothing an agent wrote can pass for a fault of the environment.
    pub async fn worktree(&self, name: &str) -> Result<Worktree> {
        let site = Site { repository: &self.repository, root: &self.job.root, routine: &self.job.terms.routine };
        Worktree::open(self.run, &site, name, &self.job.base().commit).await
    }

    /// The branch, and our own note of its tip, which tells a person's commits from ours.
    pub fn refs(&self) -> [String; 2] {
        [format!("refs/heads/{}", self.job.branch()), format!("refs/thirdshift/{}/tip", self.run.id())]
    }

    pub fn in_time(&self) -> Result<()> {
        match self.run.end() {
            Some(end) if self.run.machine().now() >= end => {
                Err(Failure::new(Reason::EndTime, "The end time has come."))
            }
            _ => Ok(()),
        }
    }

    pub fn defer(&self, follow_up: FollowUp) {
        self.summary.borrow_mut().defer(follow_up);
    }

    pub fn title(&self) -> String {
        one_line(&self.job.terms.item.title)
    }
}
