//! What all calls of one process share: a bound on how many run at once, and what is known of the provider.

use std::cell::{Cell, RefCell};

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::StreamExt;
use futures_util::lock::{Mutex, MutexGuard};
use jiff::{SignedDuration, Timestamp};

use super::Usage;
use crate::base::quota;
use crate::system::machine::Machine;

const AT_ONCE: usize = 4;
/// Clocks differ, and a try just before the reset would be refused again.
const PAST_RESET: SignedDuration = SignedDuration::from_secs(15);
const FIRST_QUOTA_WAIT: SignedDuration = SignedDuration::from_mins(1);
const FIRST_OUTAGE_WAIT: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_OUTAGE_WAIT: SignedDuration = SignedDuration::from_mins(5);

pub struct Gate {
    free: Mutex<UnboundedReceiver<()>>,
    release: UnboundedSender<()>,
    slots: Cell<usize>,
    probe: Mutex<()>,
    closed_until: Cell<Option<Timestamp>>,
    /// Refusals in a row that named no reset.
    blind_refusals: Cell<u32>,
    outage: RefCell<Option<String>>,
    usage: RefCell<Vec<Usage>>,
}

/// The right to run one agent, until it is dropped.
pub struct Slot<'a> {
    gate: &'a Gate,
    _probe: Option<MutexGuard<'a, ()>>,
}

impl Default for Gate {
    fn default() -> Self {
        let (release, free) = unbounded();
        let gate = Self {
            free: Mutex::new(free),
            release,
            slots: Cell::default(),
            probe: Mutex::default(),
            closed_until: Cell::default(),
            blind_refusals: Cell::default(),
            outage: RefCell::default(),
            usage: RefCell::default(),
        };
        gate.widen(AT_ONCE);
        gate
    }
}

impl Gate {
    /// Lets at least this many agents run at once.
    pub fn widen(&self, slots: usize) {
        while self.slots.get() < slots {
            self.slots.update(|slots| slots + 1);
            let _ = self.release.unbounded_send(());
        }
    }

    /// While nobody knows when the quota returns, one call at a time finds out.
    pub async fn slot(&self) -> Slot<'_> {
        self.free.lock().await.next().await;
        let mut slot = Slot { gate: self, _probe: None };
        if self.blind_refusals.get() > 0 {
            let probe = self.probe.lock().await;
            let is_still_unknown = self.blind_refusals.get() > 0;
            slot._probe = is_still_unknown.then_some(probe);
        }
        slot
    }

    /// When calls may start again, if not now.
    pub fn closed_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.closed_until.get().filter(|until| *until > now)
    }

    pub fn refused(&self, machine: &dyn Machine, reset: Option<Timestamp>) {
        let until = match reset {
            Some(reset) => reset + PAST_RESET,
            // Calls that were in flight together met the same limit.
            None if self.closed_until(machine.now()).is_some() => return,
            None => machine.now() + self.back_off(machine, FIRST_QUOTA_WAIT),
        };
        self.closed_until.set(self.closed_until.get().max(Some(until)));
        self.outage.take();
    }

    /// The provider is down, so every call waits while one finds out for how long.
    pub fn failed(&self, machine: &dyn Machine, cause: &str) {
        if self.closed_until(machine.now()).is_none() {
            let wait = self.back_off(machine, FIRST_OUTAGE_WAIT).min(LONGEST_OUTAGE_WAIT);
            self.closed_until.set(Some(machine.now() + wait));
            self.outage.replace(Some(cause.into()));
        }
    }

    /// The provider's error, if it was an outage that last closed it and not a quota.
    pub fn outage(&self) -> Option<String> {
        self.outage.borrow().clone()
    }

    pub fn served(&self, usage: Vec<Usage>) {
        self.blind_refusals.set(0);
        if !usage.is_empty() {
            self.usage.replace(usage);
        }
    }

    /// What the host last said of the subscription's windows.
    pub fn usage(&self) -> Vec<Usage> {
        self.usage.borrow().clone()
    }

    /// Counts a refusal that named no reset, and says how long to wait after it.
    fn back_off(&self, machine: &dyn Machine, first_wait: SignedDuration) -> SignedDuration {
        self.blind_refusals.update(|refusals| refusals + 1);
        quota::backoff(self.blind_refusals.get(), first_wait, machine.random())
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let _ = self.gate.release.unbounded_send(());
    }
}
