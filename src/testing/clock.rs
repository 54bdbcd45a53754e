//! Time that passes only when every task is waiting for it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

pub struct VirtualClock {
    now: Cell<Timestamp>,
    timers: RefCell<BTreeMap<(Timestamp, u64), Waker>>,
    timers_made: Cell<u64>,
    halted: Cell<bool>,
    /// How many tasks wait for something real, such as a process.
    real_waits: Cell<usize>,
    /// Until then, such a wait fires no timer.
    still_until: Cell<Instant>,
    suspended: Cell<SignedDuration>,
}

impl VirtualClock {
    pub fn starting_at(now: Timestamp) -> Self {
        Self {
            now: now.into(),
            timers: RefCell::default(),
            timers_made: 0.into(),
            halted: false.into(),
            real_waits: 0.into(),
            still_until: Instant::now().into(),
            suspended: SignedDuration::ZERO.into(),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.now.get()
    }

    pub fn set(&self, now: Timestamp) {
        self.now.set(now);
    }

    /// As when a laptop's lid is shut: [`Self::time_of_day`] moves on, and timers do not.
    pub fn suspend(&self, span: SignedDuration) {
        self.suspended.update(|before| before + span);
    }

    pub fn time_of_day(&self) -> Timestamp {
        self.now() + self.suspended.get()
    }

    /// Waits for something that another thread brings. Meanwhile a timer fires only once its span has really passed.
    pub async fn in_real_time<T>(&self, wait: impl Future<Output = T>) -> T {
        self.real_waits.update(|count| count + 1);
        let _wait = RealWait(self);
        wait.await
    }

    /// Lets real waits take this long from now without any time passing, so that a busy machine changes no test.
    pub fn stand_still(&self, span: Duration) {
        self.still_until.set(Instant::now() + span);
    }

    pub async fn sleep(&self, span: SignedDuration) {
        let key = (self.now() + span.max(SignedDuration::ZERO), self.timers_made.replace(self.timers_made.get() + 1));
        let _timer = RemoveOnDrop(self, key);
        let mut has_waited = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_waited, true) && self.now() >= key.0 {
                return Poll::Ready(());
            }
            self.timers.borrow_mut().insert(key, context.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Ends the current [`Self::run`] as a kill would: nothing of its task runs again.
    pub async fn halt<T>(&self) -> T {
        self.halted.set(true);
        std::future::pending().await
    }

    pub fn is_halted(&self) -> bool {
        self.halted.get()
    }

    /// Runs `task`, jumping to each timer in turn. `None` if it was halted.
    ///
    /// # Panics
    /// If the task waits with no timer set, and so would wait for ever.
    pub fn run<T>(&self, task: impl Future<Output = T>) -> Option<T> {
        let woken = Arc::new(Woken { flag: AtomicBool::new(false), thread: thread::current() });
        let waker = Waker::from(woken.clone());
        let mut task = pin!(task);
        loop {
            let poll = task.as_mut().poll(&mut Context::from_waker(&waker));
            if self.halted.take() {
                return None;
            }
            if let Poll::Ready(value) = poll {
                return Some(value);
            }
            while !woken.flag.swap(false, Ordering::AcqRel) {
                let stillness = self.still_until.get().saturating_duration_since(Instant::now());
                if self.real_waits.get() == 0 || !woken.comes_within(self.time_to_next_timer().max(stillness)) {
                    self.fire_next_timer();
                }
            }
        }
    }

    fn time_to_next_timer(&self) -> Duration {
        let next = self.timers.borrow().first_key_value().map(|((due, _), _)| *due);
        next.map_or(Duration::MAX, |due| due.duration_since(self.now()).try_into().unwrap_or_default())
    }

    fn fire_next_timer(&self) {
        let ((due, _), waker) = self.timers.borrow_mut().pop_first().expect("the task waits for nothing");
        self.now.set(self.now().max(due));
        waker.wake();
    }
}

struct RealWait<'a>(&'a VirtualClock);

impl Drop for RealWait<'_> {
    fn drop(&mut self) {
        self.0.real_waits.update(|count| count - 1);
    }
}

struct RemoveOnDrop<'a>(&'a VirtualClock, (Timestamp, u64));

impl Drop for RemoveOnDrop<'_> {
    fn drop(&mut self) {
        self.0.timers.borrow_mut().remove(&self.1);
    }
}

struct Woken {
    flag: AtomicBool,
    thread: Thread,
}

impl Woken {
    fn comes_within(&self, limit: Duration) -> bool {
        let started = Instant::now();
        while !self.flag.load(Ordering::Acquire) {
            let Some(left) = limit.checked_sub(started.elapsed()) else { return false };
            thread::park_timeout(left);
        }
        true
    }
}

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.flag.store(true, Ordering::Release);
        self.thread.unpark();
    }
}
