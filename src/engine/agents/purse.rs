//! How the calls of one process share the money that is left.
//!
//! A back end learns what a request to the model cost only after it, so every call passes its share by up to one
//! request. Room for that is set aside for all calls but one. While requests fit their room, the total passes a limit by
//! one request at most. Where money is short, the first call goes alone until a request has shown what room is needed.

use std::cell::{Cell, RefCell};

use futures_channel::oneshot;
use rustc_hash::{FxHashMap, FxHashSet};

/// The room for one request, until a dearer one has been seen.
const USUAL_REQUEST_USD: f64 = 0.5;
/// About what a full context costs on a dear model. With less room than this, a guess is not good enough.
const DEAR_REQUEST_USD: f64 = 3.0;
/// Requests grow dearer as a session grows, long after its share was fixed. So its room is at least this part of that.
const ROOM_PER_USD: f64 = 0.25;
/// Rather than start with less, a call waits for what others give back.
pub const LEAST_SHARE_USD: f64 = 1.0;

#[derive(Default)]
pub struct Purse {
    calls: RefCell<FxHashMap<u64, Claim>>,
    next_id: Cell<u64>,
    /// For each [`Worker`], the run that it spends from.
    workers: RefCell<FxHashMap<u64, String>>,
    /// `None` until a request has been served.
    dearest_request: Cell<Option<f64>>,
    waiters: RefCell<Vec<oneshot::Sender<()>>>,
}

struct Claim {
    /// The ids of the runs whose limits it counts against.
    payers: Vec<String>,
    /// Calls in one worktree belong to one [`Worker`].
    dir: String,
    /// `None` while it waits for its share.
    usd: Option<f64>,
    /// Whether its back end tells what each request cost. A user's command need not.
    is_metered: bool,
}

/// What one run, or the night that it is part of, has not spent. Calls in flight are not taken off.
pub struct Balance<'a> {
    pub run: &'a str,
    pub usd: f64,
}

/// One call's place among those that want money, and then its part of it. Dropping it gives that back.
pub struct Share<'a> {
    purse: &'a Purse,
    id: u64,
}

/// Work that will make calls in a worktree of its own, such as an item of a night. While it lives, others leave it a part.
pub struct Worker<'a> {
    purse: &'a Purse,
    id: u64,
}

impl Purse {
    pub fn queue(&self, payers: Vec<String>, dir: &str, is_metered: bool) -> Share<'_> {
        let id = self.new_id();
        self.calls.borrow_mut().insert(id, Claim { payers, dir: dir.into(), usd: None, is_metered });
        Share { purse: self, id }
    }

    pub fn add_worker(&self, run: &str) -> Worker<'_> {
        let id = self.new_id();
        self.workers.borrow_mut().insert(id, run.into());
        Worker { purse: self, id }
    }

    pub fn note_request(&self, usd: f64) {
        let before = self.dearest_request.get();
        self.dearest_request.set(Some(usd.max(before.unwrap_or_default())));
        if before.is_none() {
            self.wake_waiters();
        }
    }

    /// Resolves when a share is next given back, or the first price is known.
    pub fn next_change(&self) -> oneshot::Receiver<()> {
        let (sender, receiver) = oneshot::channel();
        self.waiters.borrow_mut().push(sender);
        receiver
    }

    fn wake_waiters(&self) {
        for waiter in self.waiters.take() {
            let _ = waiter.send(());
        }
    }

    /// Whether a call is at work that will soon show what a request costs, and none has yet.
    fn awaits_first_price(&self) -> bool {
        let will_tell = |call: &Claim| call.is_metered && call.usd.is_some();
        self.dearest_request.get().is_none() && self.calls.borrow().values().any(will_tell)
    }

    /// An even part of what is not promised, for fewer takers if it would be under `least`. `None` if even all is.
    fn part_of(&self, balance: &Balance, least: f64) -> Option<f64> {
        let room = self.dearest_request.get().unwrap_or_default().max(USUAL_REQUEST_USD);
        let calls = self.calls.borrow();
        let calls: Vec<&Claim> = calls.values().filter(|call| call.payers.iter().any(|id| id == balance.run)).collect();
        let with_room = |usd: f64| usd + room.max(usd * ROOM_PER_USD);
        let promised: f64 = calls.iter().filter_map(|call| call.usd).map(with_room).sum();
        let free = balance.usd - promised;

        let waiting = calls.iter().filter(|call| call.usd.is_none()).count();
        let workers = self.workers.borrow().values().filter(|run| *run == balance.run).count();
        let busy_workers = calls.iter().map(|call| &call.dir).collect::<FxHashSet<_>>().len();
        let takers = waiting + workers.saturating_sub(busy_workers);
        let part_among = |takers: usize| {
            let parts = takers as f64;
            let rooms = parts - 1.0;
            f64::min((free - room * rooms) / parts, free / (parts + ROOM_PER_USD * rooms))
        };
        (1..=takers).rev().map(part_among).find(|part| *part >= least)
    }

    fn new_id(&self) -> u64 {
        self.next_id.replace(self.next_id.get() + 1)
    }
}

impl Share<'_> {
    /// Takes this call's part of every balance. It is `least` or more, or all that is left if that is less.
    /// `None` while other calls hold too much of it, or nobody knows how much they may need.
    pub fn take(&self, balances: &[Balance], least: f64) -> Option<f64> {
        let least = balances.iter().map(|balance| balance.usd).fold(least, f64::min);
        let mut usd = f64::MAX;
        for balance in balances {
            usd = usd.min(self.purse.part_of(balance, least)?);
        }
        if usd * ROOM_PER_USD < DEAR_REQUEST_USD && self.purse.awaits_first_price() {
            return None;
        }
        self.purse.calls.borrow_mut().get_mut(&self.id)?.usd = Some(usd);
        Some(usd)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.purse.calls.borrow_mut().remove(&self.id);
        self.purse.wake_waiters();
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.purse.workers.borrow_mut().remove(&self.id);
    }
}
