//! What all calls of one process know of one back end's provider: whether it serves, and how much is used.

use std::cell::{Cell, RefCell};

use futures_util::lock::{Mutex, MutexGuard};
use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

use super::Usage;
use crate::base::quota;
use crate::system::machine::Machine;

/// Clocks differ, and a try just before the reset would be refused again.
const PAST_RESET: SignedDuration = SignedDuration::from_secs(15);
const FIRST_QUOTA_WAIT: SignedDuration = SignedDuration::from_mins(1);
const FIRST_OUTAGE_WAIT: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_OUTAGE_WAIT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default)]
pub struct Gate {
    probe: Mutex<()>,
    closed_until: Cell<Option<Timestamp>>,
    /// Refusals in a row that named no reset.
    blind_refusals: Cell<u32>,
    outage: RefCell<Option<String>>,
    usage: RefCell<Vec<Usage>>,
    /// When the quota of a single model returns.
    spent_models: RefCell<FxHashMap<String, Timestamp>>,
}

/// Why no call may start now.
pub struct Closure {
    pub until: Timestamp,
    /// The provider's error, if it is down. Otherwise a quota is used up.
    pub outage: Option<String>,
}

/// Held by the one call that finds out whether the provider is back.
pub type Probe<'a> = Option<MutexGuard<'a, ()>>;

impl Gate {
    /// While nobody knows when the quota returns, one call at a time gets past this.
    pub async fn probe(&self) -> Probe<'_> {
        if self.blind_refusals.get() == 0 {
            return None;
        }
        let probe = self.probe.lock().await;
        let is_still_unknown = self.blind_refusals.get() > 0;
        is_still_unknown.then_some(probe)
    }

    pub fn closure(&self, now: Timestamp) -> Option<Closure> {
        let until = self.closed_until.get().filter(|until| *until > now)?;
        Some(Closure { until, outage: self.outage.borrow().clone() })
    }

    pub fn refused(&self, machine: &dyn Machine, reset: Option<Timestamp>) {
        let until = match reset {
            Some(reset) => reset + PAST_RESET,
            // Calls that were in flight together met the same limit.
            None if self.closure(machine.now()).is_some() => return,
            None => machine.now() + self.back_off(machine, FIRST_QUOTA_WAIT),
        };
        self.closed_until.set(self.closed_until.get().max(Some(until)));
        self.outage.take();
    }

    pub fn refused_model(&self, model: &str, reset: Timestamp) {
        self.spent_models.borrow_mut().insert(model.into(), reset + PAST_RESET);
    }

    pub fn has_spent_model(&self, model: &str, now: Timestamp) -> bool {
        self.spent_models.borrow().get(model).is_some_and(|reset| *reset > now)
    }

    /// The provider is down, so every call waits while one finds out for how long.
    pub fn failed(&self, machine: &dyn Machine, cause: &str) {
        if self.closure(machine.now()).is_none() {
            let wait = self.back_off(machine, FIRST_OUTAGE_WAIT).min(LONGEST_OUTAGE_WAIT);
            self.closed_until.set(Some(machine.now() + wait));
            self.outage.replace(Some(cause.into()));
        }
    }

    pub fn served(&self, usage: Vec<Usage>) {
        self.blind_refusals.set(0);
        if !usage.is_empty() {
            self.usage.replace(usage);
        }
    }

    /// What the back end last said of the subscription's windows.
    pub fn usage(&self) -> Vec<Usage> {
        self.usage.borrow().clone()
    }

    /// Counts a refusal that named no reset, and says how long to wait after it.
    fn back_off(&self, machine: &dyn Machine, first_wait: SignedDuration) -> SignedDuration {
        self.blind_refusals.update(|refusals| refusals + 1);
        quota::backoff(self.blind_refusals.get(), first_wait, machine.random())
    }
}
