//! Prompts that nobody is there to answer.

use jiff::Timestamp;

use super::Watch;
use crate::rules::notice::Occasion;
use crate::rules::shift::events::{Ask, Effect};
use crate::rules::shift::messages;

/// More than anyone reads in a morning. The log has the rest.
const MOST_SAVED: usize = 200;

impl Watch {
    pub(super) fn asked(&mut self, ask: Ask) {
        if self.asks.iter().all(|(open, _)| open.id != ask.id) {
            self.asks.push((ask, self.now.wall));
        }
    }

    /// Whoever paused the shift themselves has taken the session back, prompts and all.
    pub(super) fn next_decline(&self) -> Option<Timestamp> {
        use crate::rules::shift::record::Pause::{Aborted, ByHand};
        let (_, asked_at) = self.asks.first().filter(|_| !matches!(self.record.pause, Some(Aborted | ByHand)))?;
        let grace_ends = *asked_at + self.orders.grace;
        Some(self.attended_at.map_or(grace_ends, |at| grace_ends.max(at + self.orders.attended)))
    }

    pub(super) fn decline_lapsed_asks(&mut self) {
        while self.next_decline().is_some_and(|due| due <= self.now.wall) {
            let ask = self.asks.remove(0).0.without_secrets();
            self.turn.tool_calls -= 1;
            self.log(format!("decline: nobody is there for {}", ask.text));
            let saved = &mut self.record.saved;
            if saved.is_empty() {
                let notice = format!("A prompt was declined and saved for you: {}", ask.text);
                self.effects.push(Effect::Notify(Occasion::NeedsPerson, notice));
            }
            if saved.len() < MOST_SAVED && saved.iter().all(|earlier| earlier.text != ask.text) {
                saved.push(ask.clone());
                self.is_dirty = true;
            }
            self.effects.push(Effect::Decline { message: messages::declined(ask.kind), ask });
        }
    }
}
