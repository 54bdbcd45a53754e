//! The one loop: the review engine on the branch, with the checks after each fix.

use std::cell::Cell;

use async_trait::async_trait;

use super::documents::Within;
use super::flow::Pipeline;
use super::{FollowUp, flags};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::{count, section};
use crate::engine::checks::CheckResults;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::rules::review::{Conclusion, ReviewOutcome, Row, Subject};
use crate::work::review::{self, Brief, Hooks, Target};

struct AfterFix<'a> {
    pipeline: &'a Pipeline<'a>,
    pass: &'a Run,
    worktree: &'a Worktree,
    spec: &'a str,
    /// The review's key, and how many of its fixes are behind it.
    key: String,
    fixes: Cell<u32>,
}

impl Pipeline<'_> {
    /// Succeeds only if the head has green checks and is the very tree that passed.
    pub async fn review_code(
        &self,
        pass: &Run,
        worktree: &Worktree,
        spec: &str,
        verdict: CheckResults,
        notes: Vec<String>,
    ) -> Result<()> {
        let rounds = self.orders.max_rounds.unwrap_or(self.job.max_rounds);
        let raise = async |_| flags::raise(worktree, &self.job.base().commit).await;
        let mut flags: Vec<String> = pass.step("flags", raise).await?;
        let mut fixes_left = rounds - 1;
        // A fix may raise a flag that no reviewer was asked about. That takes another review.
        for number in 1.. {
            self.summary.borrow_mut().flags.clone_from(&flags);
            let mut brief = self.code_brief(spec, &verdict, &flags);
            brief.notes.extend(notes.iter().cloned());
            brief.rules.max_fixes = fixes_left;
            let key = format!("review-{number}");
            let run = pass.scope(&key);
            let hooks = AfterFix { pipeline: self, pass, worktree, spec, key, fixes: Cell::new(0) };
            while run.recorded::<serde_json::Value>(&format!("fix-{}/kept", hooks.fixes.get() + 1))?.is_some() {
                hooks.fixes.update(|fixes| fixes + 1);
            }
            let outcome = review::review(&run, &worktree.dir, &brief, &hooks).await?;
            self.take_outcome(&outcome, rounds)?;
            let now: Vec<String> = if outcome.fixes == 0 { flags.clone() } else { run.step("flags", raise).await? };
            if now.iter().all(|flag| flags.contains(flag)) {
                self.summary.borrow_mut().flags = now;
                // The checks of the last fix may have run in an earlier process.
                let last = format!("review-{number}/fix-{}/checks", outcome.fixes);
                let checked = match (outcome.fixes, number) {
                    (0, 1) => verdict,
                    (0, _) => self.until_green(pass, "checks-again", worktree, spec).await?,
                    _ => self.until_green(pass, &last, worktree, spec).await?,
                };
                return self.bind(worktree, &outcome, &checked).await;
            }
            (flags, fixes_left) = (now, fixes_left - outcome.fixes);
        }
        unreachable!("each further review uses up a fix")
    }

    fn code_brief(&self, spec: &str, verdict: &CheckResults, flags: &[String]) -> Brief {
        let (record, mut brief) = (&self.job.terms.record, self.brief(Subject::Code));
        brief.target = Target::Change { base: self.job.base().commit.clone(), paths: Vec::new() };
        brief.background += &section("The agreed work", spec);
        brief.goal.extend(self.orders.fixes.iter().map(|fix| format!("\nThe person has since asked for: {fix}")));
        brief.commands = self.commands();
        // A fixer starts at the top of the worktree.
        if let Some(within) = shlex::try_quote(&self.job.within).ok().filter(|_| !self.job.within.is_empty()) {
            brief.commands.iter_mut().for_each(|line| *line = format!("cd {within} && {line}"));
        }
        let decisions = record.decisions.iter();
        let rows =
            decisions.map(|row| Row { id: row.id.clone(), text: format!("{}: {}", row.decision, row.resolution) });
        let flagged = flags.iter().zip(1..).map(|(flag, number)| Row {
            id: format!("F-{number}"),
            text: format!("The agreed work calls for this, and it hides no failure: {flag}"),
        });
        let inspected = verdict.inspections.iter().flat_map(|inspection| inspection.rows.iter().cloned());
        brief.rules.rows = rows.chain(flagged).chain(inspected).collect();
        brief.notes.extend(flags.iter().cloned());
        brief.notes.extend(verdict.inspections.iter().flat_map(|inspection| inspection.notes.iter().cloned()));
        let ignored = verdict.ignored.join(", ");
        brief
            .notes
            .extend((!ignored.is_empty()).then(|| {
                format!("Git ignores these, or a submodule holds them, so they are not delivered: {ignored}")
            }));
        let builds = self.run.calls().into_iter().filter(|call| call.role == "builder").flat_map(|call| call.tools);
        let denied = builds.filter(|tool| tool.denied).take(10);
        brief.notes.extend(denied.map(|tool| format!("The builder was denied {} {}", tool.tool, tool.target)));
        brief
    }

    fn take_outcome(&self, outcome: &ReviewOutcome, rounds: u32) -> Result<()> {
        let mut summary = self.summary.borrow_mut();
        summary.review = Some(outcome.clone());
        // What stood in the way before is either mended now, or in this outcome too.
        summary
            .follow_ups
            .retain(|one| one.decided.is_some() || !["checks", "blocked", "unresolved"].contains(&&*one.source));
        outcome.follow_ups().for_each(|finding| summary.defer(FollowUp::of_finding("finding", finding)));
        let cause = match &outcome.conclusion {
            Conclusion::Passed => return Ok(()),
            Conclusion::Halted { exit: Exit::Failed, message } => {
                return Err(Failure::new(Reason::ReviewUnbound, message));
            }
            Conclusion::Halted { exit, message } => return Err(Failure::of_stored(*exit, message)),
            Conclusion::FixesSpent | Conclusion::Reported => {
                format!("The code review did not pass in {} (--max-rounds).", count(rounds as usize, "round"))
            }
            conclusion => conclusion.cause().into(),
        };
        outcome.remaining().for_each(|finding| summary.defer(FollowUp::of_finding("unresolved", finding)));
        Err(Failure::new(Reason::RoundsSpent, cause))
    }

    async fn bind(&self, worktree: &Worktree, outcome: &ReviewOutcome, checked: &CheckResults) -> Result<()> {
        let [branch, _] = self.refs();
        let found = worktree.git().run(&["rev-parse", &branch, &format!("{branch}^{{tree}}")]).await?;
        if found == format!("{}\n{}", checked.head, outcome.fingerprint) {
            return Ok(());
        }
        let message =
            format!("{} is no longer what was checked and reviewed. Resume to do both again.", self.job.branch());
        Err(Failure::new(Reason::ReviewUnbound, message))
    }
}

#[async_trait(?Send)]
impl Hooks for AfterFix<'_> {
    /// Red goes to a builder here, so it counts against the limit on reds and not against the rounds.
    async fn after_fix(&self, run: &Run, summary: &str) -> Result<()> {
        let Self { pipeline, pass, worktree, spec, key, fixes } = self;
        let commit = async |_| pipeline.commit(worktree, &pipeline.refs(), &pipeline.message(summary)).await;
        run.step("committed", commit).await?;
        fixes.update(|fixes| fixes + 1);
        pipeline.until_green(pass, &format!("{key}/fix-{}/checks", fixes.get()), worktree, spec).await.map(drop)
    }

    fn commits(&self) -> bool {
        true
    }

    fn progress(&self, run: &Run, activity: String, dimensions: Vec<(String, String)>) {
        Within("code review").progress(run, activity, dimensions);
    }
}
