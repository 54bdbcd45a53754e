//! Keeping a run's summary, and what watchers see of it, up to date.

use std::cell::RefCell;
use std::cmp::Ordering;

use futures_util::future::LocalBoxFuture;

use super::summary::{Route, StageTime};
use super::{FollowUp, RunSummary};
use crate::base::failure::{Failure, Result};
use crate::base::text::one_line;
use crate::engine::agents::REVIEWING_ROLES;
use crate::engine::checks::CheckResults;
use crate::engine::workflow::Run;
use crate::engine::workflow::journal::CallRecord;
use crate::rules::decisions::Stage;
use crate::rules::spent::Spent;

pub(super) struct Progress<'a> {
    run: &'a Run,
    /// Those that this run has.
    stages: Vec<Stage>,
    summary: RefCell<RunSummary>,
}

impl<'a> Progress<'a> {
    pub fn new(run: &'a Run, stages: Vec<Stage>, summary: RunSummary) -> Self {
        Self { run, stages, summary: summary.into() }
    }

    /// As it stands now.
    pub fn summary(&self) -> RunSummary {
        let calls = self.run.calls();
        RunSummary {
            spent: self.run.spent(),
            built_by: agents_in(&calls, &["builder", "fixer"]),
            reviewed_by: agents_in(&calls, &REVIEWING_ROLES),
            ..self.summary.borrow().clone()
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut RunSummary)) {
        change(&mut self.summary.borrow_mut());
    }

    pub fn note(&self, note: String) {
        self.summary.borrow_mut().note(note);
    }

    pub fn defer(&self, follow_up: FollowUp) {
        self.summary.borrow_mut().defer(follow_up);
    }

    /// For a question that the run can go on without.
    pub fn ask_later(&self, question: &str) {
        self.defer(FollowUp::new("question", question, "", Route::Track));
    }

    pub fn note_flakes(&self, results: &CheckResults) {
        self.summary.borrow_mut().flaky.extend(results.flaky_names());
    }

    /// Leaves the person the question, and gives the failure that ends the run.
    pub fn blocked_by(&self, cause: &str) -> Failure {
        self.defer(FollowUp::new("blocked", cause, "The build cannot go on without this.", Route::FixNow));
        Failure::failed(format!("The builder cannot go on: {}", one_line(cause)))
    }

    /// Shows the stage while `work` goes on, and adds what that takes to the summary. `None` is the set-up.
    pub async fn during<T>(&self, stage: Option<Stage>, work: LocalBoxFuture<'_, Result<T>>) -> Result<T> {
        let before = self.run.spent();
        self.show(stage);
        let result = work.await;
        self.add_spending(stage, before);
        let saved = self.summary().save(self.run.machine(), self.run.folder()).await;
        let value = result?;
        saved?;
        Ok(value)
    }

    fn show(&self, current: Option<Stage>) {
        let standing = |stage: Stage| match current.map(|current| stage.cmp(&current)) {
            Some(Ordering::Less) => "done",
            Some(Ordering::Equal) => "running",
            Some(Ordering::Greater) | None => "waiting",
        };
        self.run.update(|state| {
            state.activity = current.map_or("set-up", Stage::name).into();
            state.parts = self.stages.iter().map(|stage| (stage.name().into(), standing(*stage).into())).collect();
        });
    }

    fn add_spending(&self, stage: Option<Stage>, before: Spent) {
        let after = self.run.spent();
        let stages = &mut self.summary.borrow_mut().stages;
        let place = stages.iter().position(|known| known.stage == stage).unwrap_or_else(|| {
            stages.push(StageTime { stage, spent: Spent::default() });
            stages.len() - 1
        });
        let spent = &mut stages[place].spent;
        spent.seconds += after.seconds.saturating_sub(before.seconds);
        spent.calls += after.calls.saturating_sub(before.calls);
        spent.unpriced += after.unpriced.saturating_sub(before.unpriced);
        spent.usd += after.usd - before.usd;
    }
}

/// Those who did work in these roles, in the order that they began.
fn agents_in(calls: &[CallRecord], roles: &[&str]) -> Option<String> {
    let mut agents: Vec<&str> = Vec::new();
    for call in calls.iter().filter(|call| roles.contains(&call.role.as_str()) && !call.agent.is_empty()) {
        let has_worked = call.fault.is_none() || call.tools.iter().any(|tool| tool.is_edit());
        if has_worked && !agents.contains(&call.agent.as_str()) {
            agents.push(&call.agent);
        }
    }
    (!agents.is_empty()).then(|| agents.join(" and "))
}
