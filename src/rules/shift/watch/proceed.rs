//! The way to a send: the wait ends, the shift file clears it, and a last look finds the judged turn still the latest.

use jiff::{SignedDuration, Timestamp};

use super::{HEARTBEAT, Step, Watch};
use crate::rules::checks;
use crate::rules::shift::events::{Clearance, Effect, Inspection, Turn};
use crate::rules::shift::messages;
use crate::rules::shift::record::{Ending, Wait};
use crate::rules::shift::shift_file::DEFAULT_MAX_USD;

/// How soon to ask again when the host or the shift file could not be read, or another session was probing.
const RETRY: SignedDuration = SignedDuration::from_secs(10);
/// How long before the end a session is asked to wrap up, if that is under a tenth of the shift.
const WRAP_UP: SignedDuration = SignedDuration::from_mins(10);

impl Watch {
    pub(super) fn plan_due(&self) -> Option<Timestamp> {
        self.record
            .plan
            .as_ref()
            .filter(|_| !self.record.busy && self.record.unreadable.is_none())
            .map(|plan| plan.until)
    }

    pub(super) fn proceed(&mut self) {
        let now = self.now.wall;
        if self.step.take_if(|(_, deadline)| *deadline <= now).is_some() {
            self.unreadable("the host does not answer");
        }
        if self.step.is_some() {
            return;
        }
        let due = self.record.plan.as_ref().filter(|_| self.plan_due().is_some_and(|until| until <= now));
        match due.map(|plan| plan.wait.clone()) {
            _ if self.look_at <= now => self.look(Step::Looking),
            None => {}
            Some(Wait::Start) => self.look(Step::Looking),
            Some(Wait::Checks) => {
                let patience = checks::LIMIT * self.record.terms.checks.len() as i32 + HEARTBEAT;
                let ticket = self.begin(Step::Checking, patience);
                self.effects.push(Effect::RunChecks(ticket));
            }
            Some(_) if self.record.sent >= self.orders.max_turns => self.end(Ending::TurnCap),
            Some(_) if self.would_reach_cap(0.0) => self.end(Ending::CostCap),
            Some(_) if self.record.wrapped_up && self.time_left() <= self.wrap_up_time() => {
                self.wait(self.orders.end, Wait::End);
            }
            Some(wait) => {
                let probe = if let Wait::Quota(provider) = wait { Some(provider) } else { None };
                let ticket = self.begin(Step::Clearing, HEARTBEAT * 2);
                self.effects.push(Effect::Clear { ticket, probe });
            }
        }
    }

    pub(super) fn cleared(&mut self, clearance: Clearance) {
        let now = self.now.wall;
        let until = match clearance {
            Clearance::Granted => return self.look(Step::Confirming),
            // A backoff is a guess; only a stated reset lies further off.
            Clearance::NotBefore(reset) if reset >= self.orders.end && reset > now + SignedDuration::from_hours(1) => {
                return self.end(Ending::QuotaResetsAt(reset));
            }
            Clearance::NotBefore(until) => until.min(now + RETRY),
            Clearance::Refused(cause) => {
                self.log(format!("skip: {cause}"));
                now + RETRY
            }
        };
        if let Some(plan) = &mut self.record.plan {
            plan.until = until;
        }
    }

    pub(super) fn inspected(&mut self, inspection: Inspection, is_cleared: bool) {
        self.look_at = self.now.wall + HEARTBEAT;
        if !matches!(inspection, Inspection::Unreadable(_)) {
            self.is_dirty |= self.record.unreadable.take().is_some();
        }
        match inspection {
            Inspection::Unreadable(cause) => self.unreadable(&cause),
            Inspection::Occupied => (self.record.busy, self.look_at) = (true, self.now.wall + RETRY),
            Inspection::Deleted => self.end(Ending::Deleted),
            Inspection::Busy => self.work(self.record.retrying_until),
            Inspection::Idle(turn) => self.found_idle(*turn, is_cleared),
        }
    }

    fn found_idle(&mut self, turn: Turn, is_cleared: bool) {
        self.is_dirty |= self.record.busy;
        (self.record.busy, self.record.retrying_until) = (false, None);
        self.book_cost(turn.cost_usd);
        self.record.is_on_subscription = turn.is_on_subscription;
        if self.record.judged.as_ref() != Some(&turn.id) {
            return self.judge(turn);
        }
        let now = self.now.wall;
        match self.record.plan.as_ref().map(|plan| (&plan.wait, plan.until <= now)) {
            _ if self.record.pause.is_some() => {}
            None => self.wait_to_send(Wait::Gap),
            Some((Wait::Start, true)) => self.failed("the session did not take the message", Wait::Backoff),
            Some((Wait::Jobs, false)) if turn.jobs.is_empty() => self.wait_to_send(Wait::Gap),
            Some((_, true)) if is_cleared => self.send(),
            Some(_) => {}
        }
    }

    fn send(&mut self) {
        let now = self.now.wall;
        let orders = &self.orders;
        let wait = self.record.plan.take().map(|plan| plan.wait);
        let mut parts = vec![match &wait {
            Some(Wait::Refusal(red)) => messages::refusal(red),
            _ => messages::continuation(orders.message.as_deref(), now, orders.end, &orders.zone),
        }];
        if orders.idle_turns > 0 && self.record.streaks.idle_turns >= orders.idle_turns {
            parts.push(messages::NO_PROGRESS.into());
        }
        self.record.sent += 1;
        self.record.wrapped_up = self.time_left() <= self.wrap_up_time();
        // If this turn is as long as the last, there will be no later chance.
        let is_last = self.record.sent >= orders.max_turns || self.time_left() <= self.turn.last_length;
        if self.record.wrapped_up || is_last {
            parts.push(messages::WRAP_UP.into());
        }
        let reason = match wait {
            Some(Wait::Quota(provider)) => {
                self.probing = Some(provider);
                "the quota may be back"
            }
            Some(Wait::Refusal(_)) => "a check is red",
            Some(Wait::Backoff) => "another try",
            Some(Wait::Jobs) => "the background job has not ended",
            _ => "the session is idle",
        };
        self.effects.push(Effect::Send(parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")));
        self.log(format!("send: turn {} of {}, as {reason}", self.record.sent, self.orders.max_turns));
        (self.record.last_sent_at, self.is_forgiven) = (Some(now), false);
        self.wait(now + HEARTBEAT, Wait::Start);
    }

    fn look(&mut self, step: Step) {
        let ticket = self.begin(step, HEARTBEAT);
        // The tree matters only to a turn that is yet to be judged and has nothing else to show.
        let is_unjudged = self.record.busy || self.record.plan.as_ref().is_none_or(|plan| plan.wait == Wait::Start);
        let with_tree = is_unjudged && self.turn.tool_calls <= 0 && self.record.pause.is_none();
        self.effects.push(Effect::Inspect { ticket, with_tree });
    }

    /// A turn that cannot be read is neither done nor not done.
    fn unreadable(&mut self, cause: &str) {
        if self.record.unreadable.replace(cause.to_owned()).is_none() {
            self.is_dirty = true;
            self.log(format!("skip: {cause}"));
        }
        self.look_at = self.now.wall + RETRY;
    }

    fn book_cost(&mut self, reading: Option<f64>) {
        let Some(reading) = reading else { return };
        let before = self.record.cost_reading.replace(reading).unwrap_or(reading);
        let spent = if reading >= before { reading - before } else { reading };
        *self.record.cost_usd.get_or_insert(0.0) += spent;
        self.record.unbooked_usd = 0.0;
    }

    /// One turn can cost any sum, so it is ended at the cap. Below that, the cost is booked when the turn is over:
    /// these readings come in no order, and booking takes a lower one for a count that began again.
    pub(super) fn spent_in_turn(&mut self, reading: f64, is_on_subscription: bool) {
        self.record.is_on_subscription = is_on_subscription;
        let unbooked = reading - *self.record.cost_reading.get_or_insert(reading);
        if unbooked > self.record.unbooked_usd {
            self.record.unbooked_usd = unbooked;
            self.is_dirty = true;
        }
        if unbooked > 0.0 && self.record.pause.is_none() && self.would_reach_cap(unbooked) {
            self.book_cost(Some(reading));
            self.effects.push(Effect::Interrupt);
            self.end(Ending::CostCap);
        }
    }

    /// The turn that outlasts the end time may finish, but only within the cap on cost.
    pub fn spent_after_end(&mut self, reading: f64, is_on_subscription: bool) -> Vec<Effect> {
        let is_news = self.record.cost_reading.is_none_or(|before| reading > before);
        if self.record.ending != Some(Ending::EndTime) || !is_news {
            return Vec::new();
        }
        self.spent_in_turn(reading, is_on_subscription);
        // No later look will book it.
        self.book_cost(Some(reading));
        self.effects.push(Effect::Save);
        std::mem::take(&mut self.effects)
    }

    fn would_reach_cap(&self, more_usd: f64) -> bool {
        let default_cap = (!self.record.is_on_subscription).then_some(DEFAULT_MAX_USD);
        let spent = self.record.cost_usd.unwrap_or_default() + more_usd;
        spent > 0.0 && self.orders.max_cost_usd.or(default_cap).is_some_and(|cap| spent >= cap)
    }

    fn time_left(&self) -> SignedDuration {
        self.orders.end.duration_since(self.now.wall)
    }

    fn wrap_up_time(&self) -> SignedDuration {
        WRAP_UP.min(self.orders.end.duration_since(self.record.armed_at) / 10)
    }
}
