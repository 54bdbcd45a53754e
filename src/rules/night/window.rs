//! How much a quota's window serves, learnt from the one that ran out.

use super::Reading;

/// A shorter wait is a rate limit, which says nothing about a window.
const SHORTEST_WAIT: i64 = 30 * 60;
/// Served this many times over, the figure was wrong: the person may have used part of that window by day.
const DISPROVED_AT: f64 = 1.25;

#[derive(Default)]
pub(super) struct Window {
    /// What the night had spent when the last window began, and when this one did.
    bounds: Option<(f64, f64)>,
    is_closed: bool,
}

impl Window {
    /// The dollars that this window is likely to serve yet. `None` if there is no telling.
    pub fn room(&mut self, reading: &Reading) -> Option<f64> {
        let wait = reading.closed_until.map_or(0, |until| until - reading.now);
        let spent = reading.spent.usd;
        if !self.is_closed && wait >= SHORTEST_WAIT {
            (self.is_closed, self.bounds) = (true, Some((self.bounds.map_or(0.0, |(_, begun)| begun), spent)));
        }
        self.is_closed &= wait > 0;
        let (last, this) = self.bounds.as_mut()?;
        // Calls that were in flight belong to the window that ran out.
        if self.is_closed {
            *this = spent;
        }
        let served = *this - *last;
        let used = spent - *this;
        (used < served * DISPROVED_AT).then_some(served - used)
    }
}
