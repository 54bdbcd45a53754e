//! One process's turn at a run: from taking it up to its summary. [`super::stages`] has the work in between.

use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::select;

use super::branch::ItemBranch;
use super::extensions::{Deliverer, Extensions};
use super::pass::{FINISHED, Pass};
use super::progress::Progress;
use super::setting::Setting;
use super::stages::Stages;
use super::summary::Terminal;
use super::{Orders, RunJob, RunSummary, delivery, mending};
use crate::base::failure::{Failure, Reason, Result};
use crate::engine::workflow::{Folder, Guard, Run};
use crate::engine::worktree::{Worktree, folders};
use crate::project::Project;
use crate::project::redact::Redactor;
use crate::rules::spent::Limit;
use crate::system::places::Repository;
use crate::work::consent::Agreements;

/// Carries the job as far as it goes. However it ends, the work is on its branch and the worktrees are gone.
///
/// # Errors
/// Only if the run's own files cannot be read or written.
pub async fn carry(run: &Run, job: &RunJob) -> Result<RunSummary> {
    let extensions = Extensions::of(run, job).await?;
    carry_with(run, job, extensions).await
}

/// Starts or resumes the run in `folder` as a part of `parent`, whose budget, end time and stop it shares.
pub async fn carry_part(parent: &Run, folder: Folder) -> Result<RunSummary> {
    let job: RunJob = folder.input(parent.machine()).await?;
    let run = parent.open_part(folder).await?;
    let summary = run.supervise(carry(&run, &job)).await;
    let ending = summary.as_ref().map(RunSummary::ending).map_err(Failure::clone);
    run.close(&ending).await?;
    summary
}

pub async fn carry_with(run: &Run, job: &RunJob, extensions: Extensions) -> Result<RunSummary> {
    let machine = run.machine();
    let repository = Repository::require(machine, &job.root).await?;
    let known = RunSummary::load(machine, run.folder()).await?.unwrap_or_else(|| RunSummary::of_job(run.id(), job));
    let orders = Orders::load(machine, run.folder()).await?;
    // The agreement is found through the repository alone: a config that has changed since plays no part.
    let project = Project { root: job.root.clone(), repository: Some(repository.clone()), ..Project::default() };
    let secrets = run.learn_secrets(&job.root, &job.terms.routine, &job.base().commit).await?;
    let redactor = Redactor::knowing(machine, &project, &secrets)?;
    let deliverer = extensions.deliverer.clone();
    let licence = Rc::new(Licence { project, key: job.terms.item.key.clone(), deliverer: deliverer.clone() });
    run.guard_with(licence.clone());
    let progress = Progress::new(run, job.stages(), RunSummary { outcome: None, ..known });
    let setting = Setting { run, job, orders, extensions, repository, redactor, progress };

    let attend = deliverer.attend(run).then(|()| std::future::pending());
    let (outcome, _) = select(Box::pin(work(&setting, &licence)), attend).await.factor_first();
    setting.note_change().await;
    let mut summary = setting.progress.summary();
    summary.outcome = Some(Terminal { limit: limit_reached(run, &outcome), ..Terminal::of(&outcome) });
    summary.defer_denials(&run.calls(), run.state().host);
    summary.defer_refusals(&run.refusals().await?);
    if let Err(failure) = deliverer.conclude(run, job, &mut summary).await {
        summary.note(failure.to_string());
    }
    summary.save(machine, run.folder()).await?;
    Ok(summary)
}

/// What must still hold before each agent call, and before the delivery.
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

async fn work(setting: &Setting<'_>, licence: &Licence) -> Result<()> {
    let run = setting.run;
    let pass = Pass::current(setting).await?;
    let Err(failure) = go_through(setting, licence, &pass).await else { return Ok(()) };
    // What has been pushed is not taken back.
    let head = setting.progress.summary().head.unwrap_or_default();
    match &pass.delivered_before {
        Some(before) if before.head.as_ref() == Some(&head) || !delivery::was_pushed(run, &head)? => {
            mending::give_up(setting, before, &failure).await?;
            Agreements::of(run.machine(), &licence.project)?.release(run.id(), &licence.key).await
        }
        _ => Err(failure),
    }
}

async fn go_through(setting: &Setting<'_>, licence: &Licence, pass: &Pass) -> Result<()> {
    let Setting { run, job, progress, .. } = setting;
    let deliverer = &setting.extensions.deliverer;
    let branch = ItemBranch::of(setting);
    let agreements = Agreements::of(run.machine(), &licence.project)?;
    if pass.is_delivered(run)? {
        deliverer.reaffirm(run, job, &progress.summary()).await?;
    }
    if !pass.is_finished(run)? {
        agreements.held(run.id(), &licence.key).await?;
        setting.require_time_left()?;
        deliverer.begin(run, job).await?;
        let worktree = progress.during(None, setting.open_worktree(run.id()).boxed_local()).await?;
        let finished = Box::pin(finish(setting, licence, &worktree, pass)).await;
        // Nothing is committed after the review that passes.
        if !pass.is_delivered(run)? {
            branch.keep_unfinished(&worktree).await?;
        }
        branch.leave(&worktree).await?;
        finished?;
    } else if folders::find(run.machine(), &setting.repository, run.id()).await?.is_some() {
        let left_by_a_kill = setting.open_worktree(run.id()).await?;
        branch.leave(&left_by_a_kill).await?;
    } else {
        // A kill may have come in the middle of its removal.
        folders::remove(run.machine(), &setting.repository, run.id()).await?;
    }
    branch.forget_tip().await?;
    agreements.release(run.id(), &licence.key).await
}

async fn finish(setting: &Setting<'_>, licence: &Licence, worktree: &Worktree, pass: &Pass) -> Result<()> {
    Stages::new(setting, licence, worktree, pass).carry_out().await?;
    pass.scope(setting.run).step(FINISHED, async |_| Ok(())).await
}

/// Which of its own limits on spending ended the run. A night's limit does not bind a run that is resumed alone.
fn limit_reached(run: &Run, outcome: &Result<()>) -> Option<Limit> {
    let is_spent = outcome.as_ref().is_err_and(|failure| failure.reason == Reason::BudgetSpent);
    run.spent().limit_reached(run.state().budget).filter(|_| is_spent)
}
