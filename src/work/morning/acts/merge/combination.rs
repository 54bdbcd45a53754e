//! The commits that a base would get, made apart from the person's checkout, and the checks on them.

use super::{Merging, not_merged};
use crate::base::failure::{Failure, Result};
use crate::base::text::{first_few, tail};
use crate::engine::checks;
use crate::engine::workflow::Folder;
use crate::engine::worktree::Site;
use crate::rules::config::MergeMethod;
use crate::system::git::Merge;
use crate::work::branches::DeliveredBranch;
use crate::work::branches::order::Stacked;
use crate::work::night::stacking::{self, Stacker};
use crate::work::run::{RunJob, RunSummary};

/// How much of a red check's log is shown.
const LOG_BYTES: usize = 1500;

pub(super) struct Combination {
    /// The base's tip, and what it would become.
    pub from: String,
    pub to: String,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub delivered: DeliveredBranch,
    pub job: RunJob,
    /// The base once this item is on it.
    pub commit: String,
}

impl Merging<'_> {
    /// An item that conflicts is left out, with all that is built on it.
    pub(super) async fn combine(&mut self, from: &str, items: &[&Stacked], method: MergeMethod) -> Result<Combination> {
        let worktree = self.bench.bare(from).await?;
        let from = worktree.head();
        let stacker = Stacker::knowing(self.run, self.repository, &from, self.plan.fates.clone());
        let mut steps: Vec<Step> = Vec::new();
        for Stacked { delivered, beneath, .. } in items {
            let is_there =
                |key: &String| self.merged.contains(key) || steps.iter().any(|step| step.delivered.key == *key);
            if !beneath.iter().all(is_there) {
                self.outcome.fall_short(not_merged(&delivered.title, "what it is built on is not merged"));
                continue;
            }
            let job: RunJob = Folder::of(self.repository, &delivered.run).input(self.machine()).await?;
            match stacker.land(&worktree, delivered, &job, method).await? {
                Merge::Clean(commit) => steps.push(Step { delivered: delivered.clone(), job, commit: commit.into() }),
                Merge::Conflict(files) => {
                    let remedy = match delivered.url {
                        Some(_) => "Resolve that on its pull request",
                        None => stacking::RESOLVE,
                    };
                    let why = format!("it conflicts in {}. {remedy}", first_few(files.into_iter()).join(", "));
                    self.outcome.fall_short(not_merged(&delivered.title, &why));
                }
            }
        }
        Ok(Combination { from, to: worktree.head(), steps })
    }

    /// Fails if a check does. Otherwise it gives the sentence that says what is known of the result.
    pub(super) async fn check(&self, combination: &Combination) -> Result<&'static str> {
        if self.plan.request.skips_checks {
            return Ok("The result was not checked.");
        }
        if self.has_passed(combination).await? {
            return Ok("The checks had passed on exactly these files.");
        }
        let jobs: Vec<&RunJob> = combination.steps.iter().map(|step| &step.job).collect();
        let last = self.agreed_last(&combination.steps).await?;
        self.tell("Running the checks, since nothing has checked this combination yet.").await;
        let site =
            Site { repository: self.repository, root: &last.root, routine: &stacking::joint_routine(last, &jobs) };
        let worktree = self.bench.set_up(&site, &combination.from).await?;
        worktree.check_out_detached(&combination.to).await?;
        let results = checks::prove(&worktree, Some(&combination.from), last.overlap_checks).await?;
        if !results.red.is_empty() {
            return Err(Failure::failed(format!(
                "Nothing was merged: {} failed on the result. Merge fewer items, or send one back with \
                 `thirdshift rework`. --no-checks merges regardless.\n{}",
                results.red_names(),
                tail(results.red.trim_end(), LOG_BYTES)
            )));
        }
        Ok(if results.runs.is_empty() { "No check applies, so none ran." } else { "The checks pass on the result." })
    }

    /// Whether an item's own checks, or the night's trial merge, were green on the very same files.
    async fn has_passed(&self, combination: &Combination) -> Result<bool> {
        let machine = self.machine();
        let mut green = Vec::new();
        if let Some(step) = combination.steps.last()
            && let Some(summary) = RunSummary::load(machine, &Folder::of(self.repository, &step.delivered.run)).await?
            && !summary.checks.is_empty()
            && summary.checks.iter().all(|check| check.green)
        {
            green.extend(summary.checked);
        }
        green.extend(self.plan.green_trial.clone());
        for commit in green {
            if self.git().resolve(&commit).await?.is_some() && self.have_same_files(&commit, &combination.to).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn have_same_files(&self, one: &str, other: &str) -> Result<bool> {
        Ok(self.git().tree_of(one).await? == self.git().tree_of(other).await?)
    }

    /// Its commands are the newest that a person has been shown.
    async fn agreed_last<'s>(&self, steps: &'s [Step]) -> Result<&'s RunJob> {
        let mut last = &steps[0].job;
        let mut latest_start = jiff::Timestamp::MIN;
        for step in steps {
            let started = Folder::of(self.repository, &step.delivered.run).state(self.machine()).await?.started;
            if started > latest_start {
                latest_start = started;
                last = &step.job;
            }
        }
        Ok(last)
    }
}
