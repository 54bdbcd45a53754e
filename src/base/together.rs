//! Waiting for many futures, in code that is compiled once.
//!
//! The library's `join_all` adds 4 KB to the core for each type of future. Here it sees only one.

use std::pin::Pin;

use futures_util::future::{self, maybe_done};

type Waiting<'a> = Pin<&'a mut (dyn Future<Output = ()> + 'a)>;

/// The results, in the order of the futures.
pub async fn join_all<F: Future>(futures: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut slots = Vec::new();
    for future in futures {
        slots.push(Box::pin(maybe_done(future)));
    }
    let mut waiting: Vec<Waiting> = Vec::new();
    for slot in &mut slots {
        waiting.push(slot.as_mut());
    }
    future::join_all(waiting).await;
    let mut results = Vec::new();
    for slot in &mut slots {
        results.extend(slot.as_mut().take_output());
    }
    results
}
