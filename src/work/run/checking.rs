//! The checks stage: running them on the head, and sending red back to a builder.

use serde_json::json;

use super::FollowUp;
use super::branch::ItemBranch;
use super::builder::{Blocked, Builder, Work};
use super::setting::Setting;
use super::summary::Route;
use crate::base::excerpt;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{count, section};
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::Run;
use crate::engine::worktree::Edits;

/// How much of a log the person is shown.
const LOG_BYTES: usize = 3000;

#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    builder: Builder<'a>,
    /// The pass's scope. It counts the reds, wherever in it they fall.
    pass: &'a Run,
}

impl<'a> Checker<'a> {
    pub fn new(builder: Builder<'a>, pass: &'a Run) -> Self {
        Self { builder, pass }
    }

    /// Checks the head, and sends red back to a builder with the log.
    pub async fn until_green(self, key: &str) -> Result<CheckResults> {
        let setting = self.builder.setting;
        let run = self.pass.scope(key);
        let mut blocked: Blocked = None;
        let mut previous = CheckResults::default();
        for turn in 1.. {
            let mut results = run.step(&format!("checked-{turn}"), async |_| Box::pin(self.check()).await).await?;
            results.mark_flakes(&previous);
            setting.progress.note_flakes(&results);
            setting.progress.update(|summary| {
                summary.checks = results.runs.clone();
                summary.unchecked = results.unchecked.clone();
                summary.checked = Some(results.head.clone());
            });
            if results.red.is_empty() {
                return Ok(results);
            }
            if let Some(cause) = blocked {
                return Err(setting.progress.blocked_by(&cause));
            }
            let mend = format!("red-{turn}");
            let reds = self.pass.results::<CheckResults>().iter().filter(|earlier| !earlier.red.is_empty()).count();
            if reds >= setting.max_red() as usize && run.recorded::<Work>(&mend)?.is_none() {
                return Err(self.give_up(&results, reds));
            }
            blocked = self.send_back(&run, &mend, &results).await?;
            previous = results;
        }
        unreachable!("the limit on reds ends the loop")
    }

    async fn send_back(self, run: &Run, key: &str, results: &CheckResults) -> Result<Blocked> {
        run.update(|state| state.activity = format!("mending {}", results.red_names()));
        let failed = section("What failed", &results.red);
        let ignored = section(include_str!("prompts/ignored.md").trim(), &results.ignored.join("\n"));
        let prompt = format!("{}\n{failed}{ignored}", include_str!("prompts/red.md"));
        let request = self.builder.request(prompt, json!({ "redChecks": results.red }));
        self.builder.edit(run, key, &request).await
    }

    fn give_up(self, results: &CheckResults, reds: usize) -> Failure {
        let log = &excerpt::keep(results.red.trim_end(), LOG_BYTES);
        let text = format!("The work leaves {} red", results.red_names());
        self.builder.setting.progress.defer(FollowUp::new("checks", &text, &excerpt::failure(log), Route::FixNow));
        Failure::new(Reason::ChecksStayRed, format!("{text}, after {} (--max-red).\n{log}", count(reds, "red run")))
    }

    async fn check(self) -> Result<CheckResults> {
        let Builder { setting, worktree, .. } = self.builder;
        let branch = ItemBranch::of(setting);
        setting.require_time_left()?;
        if branch.built_files(worktree).await?.is_empty() {
            let red = "The work changes no file. Make the change that was agreed.".into();
            return Ok(CheckResults { head: worktree.head(), red, ..CheckResults::default() });
        }
        if let Some(red) = worktree.withheld_secrets(&setting.job.base().commit).await? {
            return Ok(CheckResults { head: worktree.head(), red, ..CheckResults::default() });
        }
        let undone = branch.put_away(worktree).await?;
        let results = checks::in_turn(worktree, setting.job.overlap_checks, self.run_all(undone.as_ref())).await;
        worktree.shelf().drop_output().await?;

        let mut results = results?;
        results.ignored = [undone.unwrap_or_default().files, worktree.shelf().names().await?].concat();
        worktree.shelf().give_back().await?;
        Ok(results)
    }

    /// The project's checks, and then the inspections.
    async fn run_all(self, edits: Option<&Edits>) -> Result<CheckResults> {
        let worktree = self.builder.worktree;
        let Setting { run, job, extensions, .. } = self.builder.setting;
        if let Some(edits) = edits
            && let Some(failed) = worktree.set_up().afresh(edits).await?
        {
            let mut results = CheckResults { head: worktree.head(), ..CheckResults::default() };
            results.add(&failed.name, &failed.line, Some(failed.log), 0);
            return Ok(results);
        }
        let committer = self.builder.committer();
        let mut results = checks::run_all(worktree, Some(&job.base().commit), &committer).await?;
        for inspector in &extensions.inspectors {
            if results.red.is_empty() {
                let inspection = inspector.inspect(run, job, worktree).await?;
                results.red.extend(inspection.red.clone());
                results.inspections.push(inspection);
            }
        }
        // What the checks wrote there is no agent's doing.
        worktree.installed().seal().await?;
        Ok(results)
    }
}
