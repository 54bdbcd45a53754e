//! Keeping the code from anyone whom the person was not shown.

use crate::base::failure::{Failure, Result};
use crate::engine::agents::{Player, Request};
use crate::engine::workflow::Run;

impl Run {
    /// A back end reads its settings at each start, so each try looks anew at where they lead.
    pub(super) async fn check_recipient(&self, player: &Player, request: &Request) -> Result<()> {
        let model = self.agents().model(player, request);
        let recipient = player.back_end.recipient(self.machine(), &model).await?;
        let whole_work = self.lineage().last().unwrap_or(self);
        let stored = &whole_work.shared.state.borrow().recipients;
        // An errand stores none, and has just shown those of its agents.
        let named = if stored.is_empty() { self.agents().recipients() } else { stored };
        if recipient.is_among(named) {
            return Ok(());
        }
        let route = recipient.describe();
        let message = format!("The settings have changed, so no agent was started. By them, {route}.");
        Err(Failure::usage(message).hint("Put them back, or resume the work and agree to that."))
    }
}
