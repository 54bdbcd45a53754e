//! The stages of a run, top to bottom.

use futures_util::FutureExt;

use super::branch::ItemBranch;
use super::briefing::Briefing;
use super::builder::Builder;
use super::checking::Checker;
use super::code_review::CodeReview;
use super::commits::Committer;
use super::design;
use super::documents::Documents;
use super::history::{History, Place};
use super::pass::{DELIVERED, Pass};
use super::proving::Prover;
use super::setting::Setting;
use super::tasks::Build;
use super::{finishing, lore};
use crate::base::failure::{Failure, Reason, Result};
use crate::engine::checks::{self, CheckResults, Inspection};
use crate::engine::workflow::Guard;
use crate::engine::worktree::Worktree;
use crate::rules::decisions::Stage;
use crate::work::branches;

pub(super) struct Stages<'a> {
    setting: &'a Setting<'a>,
    licence: &'a dyn Guard,
    worktree: &'a Worktree,
    pass: &'a Pass,
    // What earlier stages hand to later ones.
    briefing: Briefing<'a>,
    plan: String,
    trial: Inspection,
    checked: CheckResults,
}

impl<'a> Stages<'a> {
    pub fn new(setting: &'a Setting<'a>, licence: &'a dyn Guard, worktree: &'a Worktree, pass: &'a Pass) -> Self {
        Self {
            setting,
            licence,
            worktree,
            pass,
            briefing: Briefing::new(setting),
            plan: setting.job.plan.as_ref().map(|(_, text)| text.clone()).unwrap_or_default(),
            trial: Inspection::default(),
            checked: CheckResults::default(),
        }
    }

    pub async fn carry_out(mut self) -> Result<()> {
        let Setting { run, job, progress, repository, .. } = self.setting;
        let first = progress.during(None, self.set_up().boxed_local()).await?;
        if !self.pass.is_delivered(run)? {
            progress.update(|summary| (summary.review, summary.proof) = (None, None));
            progress.update(|summary| summary.ci = None);
            // While its CI is being mended, the pull request can still be merged.
            if self.pass.delivered_before.is_none() {
                branches::forget(run.machine(), repository, &job.terms.item.key).await?;
            }
        }
        let growth = job.course().growth.into_iter().filter(|growth| growth.stage >= first);
        progress.update(|summary| summary.growth = growth.map(|growth| growth.describe()).collect());
        for stage in job.stages().into_iter().filter(|stage| *stage >= first) {
            if stage == Stage::Checks {
                self.close_build().await?;
            }
            progress.during(Some(stage), self.go_through(stage).boxed_local()).await?;
        }
        Ok(())
    }

    async fn go_through(&mut self, stage: Stage) -> Result<()> {
        let documents = Documents { setting: self.setting, worktree: self.worktree, briefing: &self.briefing };
        match stage {
            Stage::SpecReview => {
                let spec = documents.review_spec().await?;
                self.briefing.spec = spec.text;
                self.briefing.concerns.extend(spec.concerns);
            }
            Stage::Plan => self.plan = documents.write_plan().await?,
            Stage::PlanReview => {
                let plan = documents.review_plan(&self.plan).await?;
                self.plan = plan.text;
                self.briefing.concerns.extend(plan.concerns);
            }
            Stage::Build => Build::new(self.builder(), &self.plan, self.pass).carry_out().await?,
            Stage::Verify => self.trial = finishing::verify(self.builder()).await?,
            Stage::Docs => finishing::revise_docs(self.builder()).await?,
            Stage::Checks => self.checked = self.check_and_prove().await?,
            Stage::CodeReview => self.review_code().await?,
            Stage::Deliver => self.deliver().await?,
            Stage::Lore => self.learn().await?,
        }
        Ok(())
    }

    fn builder(&self) -> Builder<'_> {
        Builder { setting: self.setting, worktree: self.worktree, briefing: &self.briefing }
    }

    /// Proves the base, takes the branch, commits the record, and says which stage comes first.
    async fn set_up(&self) -> Result<Stage> {
        let Setting { run, progress, .. } = self.setting;
        let branch = ItemBranch::of(self.setting);
        run.step("base", async |_| self.prove_base().await).await?;
        branch.take(self.worktree).await.map_err(|failure| failure.because(Reason::BranchUnusable))?;
        History { setting: self.setting, worktree: self.worktree }.set_floor(self.pass).await?;
        design::lay_out_frames(self.setting.job, self.worktree).await?;

        let (first, why) = run.step("start", async |_| branch.first_stage(self.worktree).await).await?;
        if first > Stage::Build {
            progress.note(format!("It started at {}: {why}.", first.name()));
        }
        run.update(|state| state.activity = format!("starting at {}: {why}", first.name()));

        let committer = Committer::on_branch(self.setting, self.worktree);
        let recorded = run.step("record", async |_| committer.commit_record(Place::OnTop).await).await;
        recorded.map_err(|failure| failure.because(Reason::RecordUncommitted))?;
        Ok(first)
    }

    async fn prove_base(&self) -> Result<()> {
        let Setting { job, orders, .. } = self.setting;
        let results = checks::prove(self.worktree, None, job.overlap_checks).await?;
        self.setting.progress.note_flakes(&results);
        if results.red.is_empty() || job.options.allow_red_base || orders.allow_red_base {
            return Ok(());
        }
        Err(self.worktree.failed_trial(Reason::BaseRed, &results.failed_commands(), &job.root).await?)
    }

    /// Builds what the person has ordered since, and makes the branch ready for its checks.
    async fn close_build(&self) -> Result<()> {
        let Setting { run, progress, .. } = self.setting;
        let has_failed_jobs = !self.pass.failed_jobs(&self.setting.orders).is_empty();
        if !self.pass.fixes.is_empty() || has_failed_jobs {
            let amend = self.builder().amend(self.pass, "").boxed_local();
            if let Some(cause) = progress.during(Some(Stage::Build), amend).await? {
                return Err(progress.blocked_by(&cause));
            }
        }
        if self.pass.delivered_before.as_ref().is_some_and(|before| before.head == Some(self.worktree.head())) {
            return Err(Failure::failed("The builder found nothing to change."));
        }
        progress.update(|summary| summary.is_built = true);
        let committer = Committer::on_branch(self.setting, self.worktree);
        if !self.setting.orders.decisions.is_empty() {
            self.pass.scope(run).step("decided", async |_| committer.commit_record(Place::Folded).await).await?;
        }
        run.step("plan-deleted", async |_| committer.delete_plan().await).await?;
        run.step("trailer", async |_| committer.ensure_trailer().await).await
    }

    async fn check_and_prove(&self) -> Result<CheckResults> {
        let this_pass = self.pass.scope(self.setting.run);
        let mut checked = Checker::new(self.builder(), &this_pass).until_green("checks").await?;
        if self.setting.job.is_sized {
            checked = Prover::new(self.builder(), &this_pass).before_review(checked).await?;
        }
        checked.inspections.push(self.trial.clone());
        Ok(checked)
    }

    async fn review_code(&self) -> Result<()> {
        let this_pass = self.pass.scope(self.setting.run);
        CodeReview::new(self.builder(), &this_pass).carry_out(&self.checked).await?;
        if self.setting.job.is_sized {
            Prover::new(self.builder(), &this_pass).after_review().await?;
        }
        Ok(())
    }

    async fn deliver(&self) -> Result<()> {
        let Setting { run, job, progress, extensions, repository, .. } = self.setting;
        let this_pass = self.pass.scope(run);
        let deliver = async |_| {
            self.licence.check(run).await?;
            self.setting.note_change().await;
            let url = extensions.deliverer.deliver(&this_pass.scope("deliver"), job, &progress.summary()).await?;
            let delivery = branches::Delivery {
                run: run.id(),
                terms: &job.terms,
                root: &job.root,
                branch: job.branch(),
                base: &job.base().commit,
                follows: job.options.follows.clone(),
                head: self.worktree.head(),
                record: job.record_path(),
                url: url.clone(),
            };
            branches::record(run.machine(), repository, delivery).await?;
            Ok(url)
        };
        let url = this_pass.step(DELIVERED, deliver).await?;
        progress.update(|summary| summary.url = url);
        Ok(())
    }

    /// The work is delivered, so nothing that goes wrong here changes the outcome.
    async fn learn(&self) -> Result<()> {
        let Setting { run, job, progress, .. } = self.setting;
        // A night learns once, from all of its runs.
        if self.pass.number > 1 || run.state().parent.is_some() {
            return Ok(());
        }
        let learn = async |_| {
            let events = lore::events(run.machine(), run.folder()).await?;
            match lore::propose(&run.scope("lore"), &self.worktree.root, &job.rules, &events).await {
                Err(failure) if failure.reason.is_stop() => Err(failure),
                proposed => Ok(proposed.map_err(|failure| failure.to_string())),
            }
        };
        match run.step("learned", learn).await? {
            Ok(lessons) => lessons.into_iter().for_each(|lesson| progress.defer(lesson.follow_up())),
            Err(cause) => progress.note(format!("No lessons were proposed. {cause}")),
        }
        Ok(())
    }
}
