//! What a finished turn means for the shift.

use jiff::{SignedDuration, Timestamp};

use super::Watch;
use crate::base::quota::{self, ProviderError, Trouble};
use crate::base::{end_time, text};
use crate::rules::checks::RedCheck;
use crate::rules::shift::events::{Effect, Turn, TurnOutcome};
use crate::rules::shift::phrases::{Marker, marker};
use crate::rules::shift::record::{Ending, Pause, Wait};

/// With the default gap they span over five hours, which outlasts a subscription's window.
const MOST_FAILURES: u32 = 16;
const MOST_REFUSALS: u32 = 3;
/// A job that takes longer may be a server that never ends.
const JOB_PATIENCE: SignedDuration = SignedDuration::from_mins(20);

impl Watch {
    pub(super) fn judge(&mut self, turn: Turn) {
        let has_used_tools = std::mem::take(&mut self.turn.tool_calls) > 0;
        let tree_before = std::mem::replace(&mut self.turn.tree, turn.tree.clone());
        let has_progressed = has_used_tools || tree_before.zip(turn.tree).is_some_and(|(before, now)| before != now);
        let has_new_job = turn.jobs.iter().any(|job| !self.turn.jobs.contains(job));
        let awaits_job = has_new_job || (!turn.jobs.is_empty() && !has_progressed);
        self.turn.jobs = turn.jobs;
        // Only a turn that we asked for began at our last send.
        let is_ours = self.record.plan.as_ref().is_some_and(|plan| plan.wait == Wait::Start);
        let sent_at = self.record.last_sent_at.filter(|_| is_ours);
        self.turn.last_length = sent_at.map_or(SignedDuration::ZERO, |at| self.now.wall.duration_since(at));
        self.record.judged = Some(turn.id);
        self.is_dirty = true;
        let earlier = self.record.plan.take().filter(|plan| plan.wait != Wait::Start);
        match turn.outcome {
            _ if self.record.pause.is_some() => {}
            // A restarted host has forgotten the turn, and its quota is no more back for that.
            TurnOutcome::Unfinished if earlier.is_some() => self.record.plan = earlier,
            _ if std::mem::take(&mut self.is_forgiven) => self.wait_to_send(Wait::Gap),
            TurnOutcome::Unfinished => self.weigh_progress(has_progressed),
            TurnOutcome::Aborted => self.pause(Pause::Aborted),
            TurnOutcome::Failed(error) => self.provider_failed(&error, turn.provider),
            TurnOutcome::Answer(answer) => {
                self.record.streaks.failures = 0;
                self.report_quota_open();
                match marker(&answer) {
                    Some(Marker::Done) if self.record.terms.checks.is_empty() => self.end(Ending::Done),
                    Some(Marker::Done) => self.wait(self.now.wall, Wait::Checks),
                    Some(Marker::Blocked(reason)) => self.pause(Pause::Blocked(reason)),
                    None if awaits_job => {
                        self.log("skip: a background job is running".into());
                        self.wait(self.now.wall + JOB_PATIENCE, Wait::Jobs);
                    }
                    None => self.weigh_progress(has_progressed),
                }
            }
        }
    }

    pub(super) fn checked(&mut self, red: Option<RedCheck>) {
        let Some(red) = red else { return self.end(Ending::Done) };
        self.record.streaks.refusals += 1;
        self.log(format!("refuse: it says it is done, but the {} check is red", red.name));
        if self.record.streaks.refusals >= MOST_REFUSALS {
            return self.pause(Pause::RedCheck(red.name));
        }
        self.wait_to_send(Wait::Refusal(red));
    }

    pub(super) fn failed(&mut self, cause: &str, wait: Wait) {
        if self.record.pause.is_some() {
            return;
        }
        let cause = brief(cause);
        self.record.streaks.failures += 1;
        let failures = self.record.streaks.failures;
        if failures >= MOST_FAILURES {
            return self.pause(Pause::Failures(cause));
        }
        let backoff = quota::backoff(failures, self.orders.pace.first_backoff, self.now.random);
        self.log(format!("skip: error {failures} in a row, next try in {}: {cause}", text::span(backoff)));
        self.wait_out(self.now.wall + backoff, wait);
    }

    pub(super) fn wait_to_send(&mut self, wait: Wait) {
        let pace = self.orders.pace;
        let after_delay = self.now.wall + (pace.delay - pace.settle).max(SignedDuration::ZERO);
        self.wait(self.record.last_sent_at.map_or(after_delay, |at| after_delay.max(at + pace.least_gap)), wait);
    }

    pub(super) fn report_quota_open(&mut self) {
        self.effects.extend(self.probing.take().map(|provider| Effect::Quota { provider, closed_until: None }));
    }

    fn weigh_progress(&mut self, has_progressed: bool) {
        let streaks = &mut self.record.streaks;
        let limit = self.orders.idle_turns;
        streaks.idle_turns = if has_progressed { 0 } else { streaks.idle_turns + 1 };
        if streaks.idle_compactions >= 2 {
            return self.pause(Pause::Compactions);
        }
        if limit > 0 && streaks.idle_turns >= limit.saturating_mul(2) {
            return self.pause(Pause::NoProgress);
        }
        if limit > 0 && streaks.idle_turns == limit {
            let turns = text::count(limit as usize, "turn");
            self.announce("warn", format!("{turns} made no progress. As many again will pause the shift."), None);
        }
        self.wait_to_send(Wait::Gap);
    }

    fn provider_failed(&mut self, error: &ProviderError, provider: String) {
        let now = self.now.wall;
        match quota::classify(error, now, &self.orders.zone) {
            Trouble::NeedsPerson => self.pause(Pause::NeedsPerson(brief(&error.message))),
            _ if !self.orders.recover_errors => {
                self.log(format!("skip: the error is left to others: {}", brief(&error.message)));
                self.wait(self.orders.end, Wait::Recovery);
            }
            Trouble::Transient => self.failed(&error.message, Wait::Backoff),
            Trouble::Quota { reset: None } => self.failed(&error.message, Wait::Quota(provider)),
            Trouble::Quota { reset: Some(reset) } if reset >= self.orders.end => {
                self.effects.push(Effect::Quota { provider, closed_until: Some(reset) });
                self.end(Ending::QuotaResetsAt(reset));
            }
            Trouble::Quota { reset: Some(reset) } => {
                self.log(format!("skip: the quota resets {}", end_time::moment(reset, now, &self.orders.zone)));
                self.wait_out(reset.max(now + self.orders.pace.first_backoff), Wait::Quota(provider));
            }
        }
    }

    fn wait_out(&mut self, until: Timestamp, wait: Wait) {
        if let Wait::Quota(provider) = &wait {
            self.probing = None;
            self.effects.push(Effect::Quota { provider: provider.clone(), closed_until: Some(until) });
        }
        self.wait(until, wait);
    }
}

fn brief(error: &str) -> String {
    text::clip(&text::one_line(&crate::base::secrets::secrets(error)), 200)
}
