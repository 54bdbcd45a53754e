//! Work that goes on after a hook has returned.

use futures_channel::mpsc::{UnboundedSender, unbounded};
use futures_util::future::LocalBoxFuture;
use futures_util::{FutureExt, StreamExt};

#[derive(Clone)]
pub struct Tasks(UnboundedSender<LocalBoxFuture<'static, ()>>);

impl Tasks {
    /// The handle, and the future that runs what it is given. Dropping that future ends every task.
    pub fn new() -> (Self, impl Future<Output = ()>) {
        let (sender, receiver) = unbounded();
        (Self(sender), receiver.for_each_concurrent(None, |task| task))
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        // It fails only once the plugin is unloaded.
        let _ = self.0.unbounded_send(task.boxed_local());
    }
}
