//! Stopping a run, from `stop` or a signal, and keeping its state file fresh.

use std::cell::{Cell, RefCell};
use std::pin::pin;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::{Either, Shared, select, select_all};
use jiff::{SignedDuration, Timestamp};

use super::{Folder, Run, State};
use crate::base::failure::{Failure, Reason, Result};
use crate::system::files;
use crate::system::machine::{Machine, Signal};

const LOOK: SignedDuration = SignedDuration::from_secs(1);
const HEARTBEAT: SignedDuration = SignedDuration::from_secs(30);
/// Timers stand still while the machine sleeps, so a time of day is awaited in spells no longer than this.
const SPELL: SignedDuration = SignedDuration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StopRequest {
    /// Steps in flight finish, and no other starts.
    AfterStep,
    Now,
}

type Watcher = Box<dyn Fn(&State)>;

#[derive(Default)]
pub(super) struct Control {
    reason: Cell<Option<Reason>>,
    after_step: Latch,
    now: Latch,
    cut_off: Cell<Option<Timestamp>>,
    watcher: RefCell<Option<Watcher>>,
}

struct Latch(Cell<Option<oneshot::Sender<()>>>, Shared<oneshot::Receiver<()>>);

/// Asks the run's process to stop. A second request means now.
pub async fn request_stop(machine: &dyn Machine, folder: &Folder, now: bool) -> Result<StopRequest> {
    let now = now || requested_stop(machine, folder).await?.is_some();
    files::replace_private(machine, &folder.path("stop"), if now { b"now\n" } else { b"after-step\n" }).await?;
    Ok(if now { StopRequest::Now } else { StopRequest::AfterStep })
}

pub async fn requested_stop(machine: &dyn Machine, folder: &Folder) -> Result<Option<StopRequest>> {
    let text = files::read_text(machine, &folder.path("stop")).await?;
    Ok(text.map(|text| if text.trim() == "now" { StopRequest::Now } else { StopRequest::AfterStep }))
}

impl Run {
    /// Runs a workflow while looking for `stop` and keeping the state file and the working time up to date.
    pub async fn supervise<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match select(pin!(self.keep_watch()), pin!(work)).await {
            Either::Right((result, _)) => result,
            // With no journal there must be no more spending.
            Either::Left((failure, work)) => {
                self.stop(StopRequest::Now, failure.reason);
                drop(work.await);
                Err(failure)
            }
        }
    }

    pub fn stop(&self, request: StopRequest, reason: Reason) {
        let control = &self.shared.control;
        control.reason.set(Some(reason));
        control.after_step.open();
        if request == StopRequest::Now {
            control.now.open();
        }
    }

    pub fn stop_for(&self, signal: Signal) {
        self.stop(StopRequest::Now, if signal == Signal::Interrupt { Reason::Interrupted } else { Reason::Terminated });
    }

    /// At that time the agents and checks in flight are ended, and fail with `EndTime`.
    pub fn cut_off_at(&self, time: Option<Timestamp>) {
        self.shared.control.cut_off.set(time);
    }

    /// Until the earliest cut-off of this run and the one that it is part of.
    pub(super) fn time_to_cut_off(&self) -> SignedDuration {
        let cut_off = self.lineage().filter_map(|run| run.shared.control.cut_off.get()).min();
        cut_off.map_or(SignedDuration::MAX, |time| time.duration_since(self.machine().now()))
    }

    /// Gives up `work` at the cut-off, or when the run is to stop now.
    pub(super) async fn unless_cut_off<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let cut_off = async {
            while self.time_to_cut_off().is_positive() {
                self.machine().sleep(self.time_to_cut_off().min(SPELL)).await;
            }
        };
        match select(pin!(cut_off), pin!(self.until(StopRequest::Now, work))).await {
            Either::Left(_) => Err(Failure::new(Reason::EndTime, "The end time has come.")),
            Either::Right((result, _)) => result,
        }
    }

    /// Fails once the run has been asked to stop.
    pub fn check_stop(&self) -> Result<()> {
        let reason = self.lineage().find_map(|run| run.shared.control.reason.get());
        reason.map_or(Ok(()), |reason| Err(Failure::new(reason, "Stopped.")))
    }

    /// Waits for something that costs nothing to give up, such as a timer or a turn. A stop ends the wait.
    pub async fn unless_stopped<T>(&self, wait: impl Future<Output = T>) -> Result<T> {
        self.until(StopRequest::AfterStep, wait).await
    }

    /// `watcher` is called after each [`Self::update`], and when it begins to stop or to wait for a quota.
    pub fn watch(&self, watcher: impl Fn(&State) + 'static) {
        self.shared.control.watcher.replace(Some(Box::new(watcher)));
    }

    async fn until<T>(&self, request: StopRequest, work: impl Future<Output = T>) -> Result<T> {
        let latches = self.lineage().map(|run| match request {
            StopRequest::AfterStep => run.shared.control.after_step.1.clone(),
            StopRequest::Now => run.shared.control.now.1.clone(),
        });
        match select(select_all(latches), pin!(work)).await {
            Either::Right((value, _)) => Ok(value),
            Either::Left(_) => Err(self.check_stop().expect_err("a latch opens only on a stop")),
        }
    }

    async fn keep_watch(&self) -> Failure {
        let mut published = self.state();
        let mut beat = self.machine().awake_time();
        loop {
            let looked = async {
                if let Some(request) = requested_stop(self.machine(), self.folder()).await? {
                    self.stop(request, self.shared.control.reason.get().unwrap_or(Reason::Interrupted));
                }
                let state = self.state();
                published.spent.seconds = state.spent.seconds;
                let is_due = self.machine().awake_time() - beat >= HEARTBEAT;
                if is_due {
                    beat = self.machine().awake_time();
                    if state.waiting_until.is_none() {
                        self.note_time().await?;
                    }
                }
                if (state.waiting_until, state.stopping) != (published.waiting_until, published.stopping) {
                    self.shared.control.announce(&state);
                }
                if is_due || state != published {
                    self.publish().await?;
                }
                published = state;
                Ok(())
            };
            if let Err(failure) = looked.await {
                return failure;
            }
            self.machine().sleep(LOOK).await;
        }
    }
}

impl Control {
    pub fn announce(&self, state: &State) {
        if let Some(watcher) = &*self.watcher.borrow() {
            watcher(state);
        }
    }
}

impl Latch {
    fn open(&self) {
        drop(self.0.take());
    }
}

impl Default for Latch {
    fn default() -> Self {
        let (sender, receiver) = oneshot::channel();
        Self(Some(sender).into(), receiver.shared())
    }
}
