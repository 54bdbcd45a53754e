//! A bound on how many agents of one process run at once.

use std::cell::Cell;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::StreamExt;
use futures_util::lock::Mutex;

const AT_ONCE: usize = 4;

pub struct Slots {
    free: Mutex<UnboundedReceiver<()>>,
    release: UnboundedSender<()>,
    count: Cell<usize>,
}

/// The right to run one agent, until it is dropped.
pub struct Slot<'a>(&'a Slots);

impl Default for Slots {
    fn default() -> Self {
        let (release, free) = unbounded();
        let slots = Self { free: Mutex::new(free), release, count: Cell::default() };
        slots.widen(AT_ONCE);
        slots
    }
}

impl Slots {
    /// Lets at least this many agents run at once.
    pub fn widen(&self, wanted: usize) {
        while self.count.get() < wanted {
            self.count.update(|count| count + 1);
            let _ = self.release.unbounded_send(());
        }
    }

    pub async fn take(&self) -> Slot<'_> {
        self.free.lock().await.next().await;
        Slot(self)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let _ = self.0.release.unbounded_send(());
    }
}
