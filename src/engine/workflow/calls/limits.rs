//! The limits on money, calls and time, of a run and of the night that it is part of.

use std::task::Poll;

use jiff::{SignedDuration, Timestamp};

use crate::base::failure::{Failure, Reason, Result};
use crate::base::text;
use crate::engine::agents::purse::{Balance, Share, Worker};
use crate::engine::agents::{Player, Request};
use crate::engine::workflow::Run;

/// The money that one try may spend. Other calls cannot have it until this is dropped.
pub struct Funds<'a> {
    pub usd: f64,
    _share: Share<'a>,
}

impl Run {
    /// The working time that is left. Fails with `BudgetSpent` or `EndTime` if there is to be no further call.
    pub fn allowance(&self) -> Result<SignedDuration> {
        let mut time = SignedDuration::MAX;
        for run in self.lineage() {
            time = time.min(run.own_allowance()?);
        }
        match self.end() {
            Some(end) if self.machine().now() >= end => Err(Failure::new(Reason::EndTime, "The end time has come.")),
            _ => Ok(time),
        }
    }

    /// The earliest end time of this run and the one that it is part of.
    pub fn end(&self) -> Option<Timestamp> {
        self.lineage().filter_map(|run| run.shared.end.get()).min()
    }

    /// Hold this while work goes on beside other work in this run, each in its own worktree. Otherwise the first to
    /// call an agent is given all the money, and the others wait for it.
    pub fn add_worker(&self) -> Worker<'_> {
        self.agents().purse.add_worker(self.id())
    }

    /// Waits until this call can have `least_usd`, or all that is left.
    pub(super) async fn wait_for_funds(&self, request: &Request, player: &Player, least_usd: f64) -> Result<Funds<'_>> {
        let purse = &self.agents().purse;
        let payers = self.lineage().map(|run| run.id().to_owned()).collect();
        let is_metered = player.name().is_some();
        let share = purse.queue(payers, &request.dir, is_metered);
        let_siblings_queue().await;
        loop {
            self.allowance()?;
            let balances: Vec<Balance> = self.lineage().map(Run::balance).collect();
            if let Some(usd) = share.take(&balances, least_usd) {
                return Ok(Funds { usd, _share: share });
            }
            let _ = self.unless_stopped(purse.next_change()).await?;
        }
    }

    fn balance(&self) -> Balance<'_> {
        Balance { run: self.id(), usd: self.shared.state.borrow().budget.usd - self.spent().usd }
    }

    fn own_allowance(&self) -> Result<SignedDuration> {
        let budget = self.shared.state.borrow().budget;
        let spent = self.spent();
        let time = SignedDuration::from_secs(i64::from(budget.minutes) * 60 - spent.seconds as i64);
        if spent.usd >= budget.usd {
            Err(self.limit_reached(&format!("${:.2}", budget.usd), "--max-usd"))
        } else if spent.calls >= budget.calls {
            Err(self.limit_reached(&text::count(budget.calls as usize, "call"), "--max-calls"))
        } else if !time.is_positive() {
            Err(self.limit_reached(&text::count(budget.minutes as usize, "minute"), "--max-minutes"))
        } else {
            Ok(time)
        }
    }

    fn limit_reached(&self, limit: &str, flag: &str) -> Failure {
        let kind = self.shared.state.borrow().kind.name();
        Failure::new(Reason::BudgetSpent, format!("The {kind} reached its limit of {limit} ({flag})."))
    }
}

/// Calls that a workflow starts together are polled one by one. Giving way once lets each of them see the others.
async fn let_siblings_queue() {
    let mut has_given_way = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_given_way, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
