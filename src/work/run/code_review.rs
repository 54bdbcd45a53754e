//! The code-review stage: what reviewers are told, the checks after each fix, and binding the verdict to the head.

use std::cell::Cell;

use async_trait::async_trait;

use super::branch::ItemBranch;
use super::builder::Builder;
use super::checking::Checker;
use super::documents::Within;
use super::history::Place;
use super::proving::Prover;
use super::setting::Setting;
use super::{FollowUp, flags};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::{count, section};
use crate::engine::checks::CheckResults;
use crate::engine::workflow::Run;
use crate::engine::worktree::Site;
use crate::rules::review::{Conclusion, ReviewOutcome, Row, Subject};
use crate::work::review::{self, Brief, Hooks, Target};

/// How many of the builders' denied tool calls a reviewer is told of.
const MOST_DENIALS: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct CodeReview<'a> {
    builder: Builder<'a>,
    /// The pass's scope.
    pass: &'a Run,
}

struct AfterFix<'a> {
    stage: CodeReview<'a>,
    /// The review's key, and how many of its fixes are behind it.
    key: &'a str,
    fixes: Cell<u32>,
}

impl<'a> CodeReview<'a> {
    pub fn new(builder: Builder<'a>, pass: &'a Run) -> Self {
        Self { builder, pass }
    }

    /// Succeeds only if the head has green checks and is the very tree that passed.
    pub async fn carry_out(self, checked: &CheckResults) -> Result<()> {
        let Builder { setting, worktree, .. } = self.builder;
        for inspector in &setting.extensions.inspectors {
            inspector.restore(setting.run, setting.job, worktree).await?;
        }
        let mut flags = self.raise_flags(self.pass).await?;
        let was_proven = setting.progress.summary().proof.is_some_and(|proof| proof.proven);
        let mut fixes_left = setting.max_rounds() - 1;
        // A fix may raise a flag that no reviewer was asked about. That takes another review.
        for number in 1.. {
            setting.progress.update(|summary| summary.flags.clone_from(&flags));
            let mut brief = self.brief(checked, &flags);
            brief.rules.max_fixes = fixes_left;
            let key = format!("review-{number}");
            let run = self.pass.scope(&key);
            let hooks = AfterFix::resume(self, &key)?;
            let outcome = review::review(&run, &worktree.dir, &brief, &hooks).await?;
            self.take_outcome(&outcome)?;

            let mut flags_now = if outcome.fixes == 0 { flags.clone() } else { self.raise_flags(&run).await? };
            if outcome.fixes > 0 && was_proven {
                flags_now.extend(self.flag_lost_proof(&key).await?);
            }
            if flags_now.iter().all(|flag| flags.contains(flag)) {
                setting.progress.update(|summary| summary.flags = flags_now);
                let latest = match (outcome.fixes, number) {
                    (0, 1) => checked.clone(),
                    (0, _) => self.checker().until_green("checks-again").await?,
                    // They may have run in an earlier process.
                    (fixes, _) => self.checker().until_green(&checks_after_fix(&key, fixes)).await?,
                };
                return self.bind(&outcome, &latest).await;
            }
            flags = flags_now;
            fixes_left -= outcome.fixes;
        }
        unreachable!("each further review uses up a fix")
    }

    fn checker(self) -> Checker<'a> {
        Checker::new(self.builder, self.pass)
    }

    async fn raise_flags(self, run: &Run) -> Result<Vec<String>> {
        let Builder { setting, worktree, .. } = self.builder;
        run.step("flags", async |_| flags::raise(worktree, &setting.job.base().commit).await).await
    }

    /// The reviewer was told that the work is proven. If a fix has ended that, it passed the work on a false premise.
    async fn flag_lost_proof(self, review: &str) -> Result<Option<String>> {
        let proof = Prover::new(self.builder, self.pass).prove_again(&format!("{review}/proof")).await?;
        Ok((!proof.proven).then(|| format!("since a fix, the work is no longer proven: {}", proof.why)))
    }

    fn brief(self, checked: &CheckResults, flags: &[String]) -> Brief {
        let Builder { setting, briefing, .. } = self.builder;
        let mut brief = briefing.for_review(Subject::Code);
        brief.target = Target::Change { base: setting.job.base().commit.clone(), paths: Vec::new() };
        brief.background += &section("The agreed work", &briefing.spec);
        if briefing.spec.contains(brief.goal.trim()) {
            brief.goal.clear();
        }
        brief.goal.extend(setting.orders.fixes.iter().map(|fix| format!("\nThe person has since asked for: {fix}")));
        brief.commands = self.commands_from_the_top();
        brief.rules.rows = self.rows(checked, flags);
        brief.notes.extend(self.notes(checked, flags));
        brief
    }

    /// A fixer starts at the top of the worktree, and not in the project's folder.
    fn commands_from_the_top(self) -> Vec<String> {
        let commands = self.builder.briefing.commands();
        let within = &self.builder.setting.job.within;
        match shlex::try_quote(within) {
            Ok(folder) if !within.is_empty() => commands.iter().map(|line| format!("cd {folder} && {line}")).collect(),
            _ => commands,
        }
    }

    /// What the reviewer must score.
    fn rows(self, checked: &CheckResults, flags: &[String]) -> Vec<Row> {
        let decisions = self.builder.setting.job.terms.record.decisions.iter();
        let decided =
            decisions.map(|row| Row { id: row.id.clone(), text: format!("{}: {}", row.decision, row.resolution) });
        let flagged = flags.iter().zip(1..).map(|(flag, number)| Row {
            id: format!("F-{number}"),
            text: format!("The agreed work calls for this, and it hides no failure: {flag}"),
        });
        let criteria = self.builder.setting.job.terms.item.criteria().into_iter().zip(1..);
        let accepted = criteria.map(|(criterion, number)| Row { id: format!("A-{number}"), text: criterion });
        let inspected = checked.inspections.iter().flat_map(|inspection| inspection.rows.iter().cloned());
        decided.chain(accepted).chain(flagged).chain(inspected).collect()
    }

    fn notes(self, checked: &CheckResults, flags: &[String]) -> Vec<String> {
        let mut notes = flags.to_vec();
        if !checked.runs.is_empty() {
            let names: Vec<&str> = checked.runs.iter().map(|run| run.name.as_str()).collect();
            let names = names.join(", ");
            notes.push(format!(
                "Thirdshift ran these checks on this version, and they pass, so do not repeat them: {names}."
            ));
        }
        if self.builder.setting.orders.ci_mends.iter().any(|mend| !mend.is_given_up) {
            notes.push("Part of this was written from the log of a failed CI job. It must hide no failure.".into());
        }
        notes.extend(checked.inspections.iter().flat_map(|inspection| inspection.notes.iter().cloned()));
        if !checked.ignored.is_empty() {
            let ignored = checked.ignored.join(", ");
            notes.push(format!("Git ignores these, or a submodule holds them, so they are not delivered: {ignored}"));
        }
        let builds = self.builder.setting.run.calls().into_iter().filter(|call| call.role == "builder");
        let denied = builds.flat_map(|call| call.tools).filter(|tool| tool.denied).take(MOST_DENIALS);
        notes.extend(denied.map(|tool| format!("The builder was denied {} {}", tool.tool, tool.target)));
        notes
    }

    fn take_outcome(self, outcome: &ReviewOutcome) -> Result<()> {
        let setting = self.builder.setting;
        let progress = &setting.progress;
        progress.update(|summary| {
            summary.review = Some(outcome.clone());
            // What stood in the way before is either mended now, or in this outcome too.
            let stood_in_the_way = |one: &FollowUp| ["checks", "blocked", "unresolved"].contains(&one.source.as_str());
            summary.follow_ups.retain(|one| one.decided.is_some() || !stood_in_the_way(one));
        });
        outcome.choices().for_each(|finding| progress.defer(FollowUp::of_finding("finding", finding)));
        let cause = match &outcome.conclusion {
            Conclusion::Passed => return Ok(()),
            Conclusion::Halted { exit: Exit::Failed, message } => {
                return Err(Failure::new(Reason::ReviewUnbound, message));
            }
            Conclusion::Halted { exit, message } => return Err(Failure::of_stored(*exit, message)),
            Conclusion::FixesSpent | Conclusion::Reported => {
                let rounds = count(setting.max_rounds() as usize, "round");
                format!("The code review did not pass in {rounds} (--max-rounds).")
            }
            conclusion => conclusion.cause().into(),
        };
        outcome.remaining().for_each(|finding| progress.defer(FollowUp::of_finding("unresolved", finding)));
        Err(Failure::new(Reason::RoundsSpent, cause))
    }

    async fn bind(self, outcome: &ReviewOutcome, checked: &CheckResults) -> Result<()> {
        let setting @ Setting { job, .. } = self.builder.setting;
        let git = self.builder.worktree.git();
        let tip = git.require_commit(&ItemBranch::of(setting).name()).await?;
        if tip == checked.head && git.tree_of(&tip).await? == outcome.fingerprint {
            return Ok(());
        }
        let message = format!("{} is no longer what was checked and reviewed.", job.branch());
        Err(Failure::new(Reason::ReviewUnbound, message).hint("Resume to do both again."))
    }
}

impl<'a> AfterFix<'a> {
    fn resume(stage: CodeReview<'a>, key: &'a str) -> Result<Self> {
        let run = stage.pass.scope(key);
        let mut fixes = 0;
        while run.recorded::<serde::de::IgnoredAny>(&format!("fix-{}/kept", fixes + 1))?.is_some() {
            fixes += 1;
        }
        Ok(Self { stage, key, fixes: Cell::new(fixes) })
    }
}

#[async_trait(?Send)]
impl Hooks for AfterFix<'_> {
    /// Red goes to a builder here, so it counts against the limit on reds and not against the rounds.
    async fn after_fix(&self, run: &Run, summary: &str) -> Result<()> {
        let committer = self.stage.builder.committer();
        run.step("committed", async |_| committer.commit_work(summary, "", Place::Folded).await).await?;
        self.fixes.update(|fixes| fixes + 1);
        self.stage.checker().until_green(&checks_after_fix(self.key, self.fixes.get())).await?;
        Ok(())
    }

    fn commits(&self) -> bool {
        true
    }

    fn site(&self) -> Option<Site<'_>> {
        Some(self.stage.builder.setting.site())
    }

    fn progress(&self, run: &Run, activity: String, dimensions: Vec<(String, String)>) {
        Within("code review").progress(run, activity, dimensions);
    }
}

fn checks_after_fix(review: &str, fix: u32) -> String {
    format!("{review}/fix-{fix}/checks")
}
