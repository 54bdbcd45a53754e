//! Waiting for a turn and for money, for a quota to return, or for a provider to come back.

use jiff::{SignedDuration, Timestamp};

use super::limits::Funds;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::{end_time, text};
use crate::engine::agents::{Closure, Player, Probe, Request, Slot};
use crate::engine::workflow::Run;

/// Without an end time, nobody expects work to go on later than this.
const LONGEST_QUOTA_WAIT: SignedDuration = SignedDuration::from_hours(12);
/// A call gives up on a provider that has been down for this long.
const LONGEST_OUTAGE: SignedDuration = SignedDuration::from_hours(2);
/// A quota that returns with less than this to the end time is not worth the wait.
const USEFUL_TIME: SignedDuration = SignedDuration::from_mins(10);
/// Waits are short spells by the wall clock, which goes on while the machine sleeps.
const SPELL: SignedDuration = SignedDuration::from_secs(30);

/// The right to run one agent now, and its money.
pub struct Turn<'a> {
    pub player: &'a Player,
    pub funds: Funds<'a>,
    _probe: Probe<'a>,
    _slot: Slot<'a>,
}

/// How long one call has been waiting for the provider.
#[derive(Default)]
pub struct Patience {
    first_wait: Option<Timestamp>,
    down_since: Option<Timestamp>,
}

impl Patience {
    pub fn provider_is_up(&mut self) {
        self.down_since = None;
    }
}

impl Run {
    pub(super) async fn wait_for_turn(
        &self,
        request: &Request,
        least_usd: f64,
        patience: &mut Patience,
    ) -> Result<Turn<'_>> {
        loop {
            let slot = self.wait_for_slot(patience).await?;
            let agents = self.agents();
            let player = agents.playing(request, self.machine().now());
            let probe = self.unless_stopped(player.gate.probe()).await?;
            let funds = self.wait_for_funds(request, player, least_usd).await?;
            // The call that probed, or that gave money back, may have met a quota.
            let now = self.machine().now();
            if agents.lineup.closure(now).is_none() && agents.playing(request, now).is(player) {
                return Ok(Turn { player, funds, _probe: probe, _slot: slot });
            }
        }
    }

    /// A slot, once the providers are worth trying.
    async fn wait_for_slot(&self, patience: &mut Patience) -> Result<Slot<'_>> {
        loop {
            let slot = self.unless_stopped(self.agents().slots.take()).await?;
            self.allowance()?;
            let now = self.machine().now();
            let Some(closure) = self.agents().lineup.closure(now) else { return Ok(slot) };
            drop(slot);
            if let Some(cause) = closure.outage
                && now >= *patience.down_since.get_or_insert(now) + LONGEST_OUTAGE
            {
                let message = format!("The provider has been down for {}: {cause}.", text::span(LONGEST_OUTAGE));
                return Err(Failure::new(Reason::ProviderDown, message));
            }
            self.wait_for_provider(*patience.first_wait.get_or_insert(now)).await?;
        }
    }

    async fn wait_for_provider(&self, since: Timestamp) -> Result<()> {
        let machine = self.machine();
        while let Some(closure) = self.agents().lineup.closure(machine.now()) {
            let latest = self.end().map_or(since + LONGEST_QUOTA_WAIT, |end| end - USEFUL_TIME);
            if closure.until > latest {
                return Err(self.too_long_to_wait(closure));
            }
            let spell = closure.until.duration_since(machine.now()).min(SPELL);
            self.unless_stopped(machine.sleep(spell)).await?;
        }
        Ok(())
    }

    fn too_long_to_wait(&self, closure: Closure) -> Failure {
        if let Some(cause) = closure.outage {
            let message = format!("The provider is down, with no time left to wait: {cause}.");
            return Failure::new(Reason::ProviderDown, message);
        }
        let until = end_time::moment(closure.until, self.machine().now(), &self.machine().time_zone());
        let message = format!("The provider's quota is used up until {until}, which is too long to wait.");
        Failure::new(Reason::BudgetSpent, message)
    }
}
