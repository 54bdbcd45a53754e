//! The limits on money, calls and time, of a run and of the night that it is part of.

use jiff::{SignedDuration, Timestamp};

use crate::base::failure::{Failure, Reason, Result};
use crate::base::text;
use crate::engine::workflow::Run;

/// Calls in flight are ended at this multiple of a limit on money. Below it they finish, since their cost so far is
/// an estimate that errs high, and their work is paid for.
const OVERDRAFT: f64 = 1.5;

/// What the next call may use.
pub struct Allowance {
    pub usd: f64,
    pub time: SignedDuration,
}

impl Run {
    /// Fails with `BudgetSpent` or `EndTime` if there is to be no further call.
    pub fn allowance(&self) -> Result<Allowance> {
        let mut least = Allowance { usd: f64::MAX, time: SignedDuration::MAX };
        for run in self.lineage() {
            let own = run.own_allowance()?;
            least = Allowance { usd: least.usd.min(own.usd), time: least.time.min(own.time) };
        }
        match self.end() {
            Some(end) if self.machine().now() >= end => Err(Failure::new(Reason::EndTime, "The end time has come.")),
            _ => Ok(least),
        }
    }

    /// The earliest end time of this run and the one that it is part of.
    pub fn end(&self) -> Option<Timestamp> {
        self.lineage().filter_map(|run| run.shared.end.get()).min()
    }

    pub(super) fn is_overdrawn(&self) -> bool {
        let spent = self.shared.journal.known.borrow().usd_with_calls_in_flight();
        spent >= OVERDRAFT * self.shared.state.borrow().budget.usd
    }

    fn own_allowance(&self) -> Result<Allowance> {
        let budget = self.shared.state.borrow().budget;
        let spent = self.spent();
        let usd = budget.usd - spent.usd;
        let time = SignedDuration::from_secs(i64::from(budget.minutes) * 60 - spent.seconds as i64);
        if usd <= 0.0 || self.is_overdrawn() {
            Err(self.limit_reached(&format!("${:.2}", budget.usd), "--max-usd"))
        } else if spent.calls >= budget.calls {
            Err(self.limit_reached(&text::count(budget.calls as usize, "call"), "--max-calls"))
        } else if !time.is_positive() {
            Err(self.limit_reached(&text::count(budget.minutes as usize, "minute"), "--max-minutes"))
        } else {
            Ok(Allowance { usd, time })
        }
    }

    fn limit_reached(&self, limit: &str, flag: &str) -> Failure {
        let kind = self.shared.state.borrow().kind.name();
        Failure::new(Reason::BudgetSpent, format!("The {kind} reached its limit of {limit} ({flag})."))
    }
}
