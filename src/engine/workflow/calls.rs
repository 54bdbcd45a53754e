//! Getting a valid reply from a fresh agent, within the budget.

use futures_util::StreamExt;
use futures_util::future::join;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Run;
use super::journal::{CallRecord, Entry};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::quota::{self, Trouble};
use crate::base::{end_time, text};
use crate::engine::agents::{Call, CallResult, Fault, Request, schema_of};
use crate::system::machine::Command;

const TRIES: u32 = 3;
/// Without an end time, nobody expects work to go on later than this.
const LONGEST_QUOTA_WAIT: SignedDuration = SignedDuration::from_hours(12);
/// A call gives up on a provider that has been down for this long.
const LONGEST_OUTAGE: SignedDuration = SignedDuration::from_hours(2);
/// A quota that returns with less than this to the end time is not worth the wait.
const USEFUL_TIME: SignedDuration = SignedDuration::from_mins(10);
/// Calls in flight are ended at this multiple of a limit on money. Below it they finish, since their cost so far is
/// an estimate that errs high, and their work is paid for.
const OVERDRAFT: f64 = 1.5;

type Validate<'a> = &'a dyn Fn(&Value) -> Result<(), String>;

/// Why a try gave no reply.
struct Miss {
    cause: String,
    /// `None` if it was not the provider.
    trouble: Option<Trouble>,
    is_outage: bool,
}

/// What must hold before every try of every call, such as an agreement or a claim.
#[async_trait::async_trait(?Send)]
pub trait Guard {
    async fn check(&self, run: &Run) -> Result<()>;
}

impl Run {
    pub fn guard_with(&self, guard: std::rc::Rc<dyn Guard>) {
        self.shared.guard.replace(Some(guard));
    }

    /// The reply of a fresh agent, paid for once under this key. `validate` says what is wrong with a reply that
    /// has the right shape, and the next of three tries is told.
    ///
    /// # Errors
    /// By exit: `Failed` if no try gave a usable reply; `BudgetSpent` at a limit or the end time; `Usage` if the
    /// host is missing or needs a login, or the provider stays down; `Interrupted` or `Terminated` on a stop. None
    /// of them is recorded, so a resume asks again: a workflow that goes on without the reply makes that choice
    /// inside a [`Self::step`].
    pub async fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        key: &str,
        request: &Request,
        validate: impl Fn(&T) -> Result<(), String>,
    ) -> Result<T> {
        if self.recorded::<T>(key)?.is_none() {
            let check = |reply: &Value| validate(&serde_path_to_error::deserialize(reply).map_err(|e| e.to_string())?);
            self.obtain(key, request, &schema_of::<T>(), &check).await?;
        }
        Ok(self.recorded(key)?.expect("a valid reply is journalled"))
    }

    /// The money and the time that the next call may use. Fails with `BudgetSpent` if there is to be none.
    pub fn allowance(&self) -> Result<(f64, SignedDuration)> {
        let (mut usd, mut time) = (f64::MAX, SignedDuration::MAX);
        for run in self.lineage() {
            let (budget, spent) = (run.shared.state.borrow().budget, run.spent());
            usd = usd.min(budget.usd - spent.usd);
            time = time.min(SignedDuration::from_secs(i64::from(budget.minutes) * 60 - spent.seconds as i64));
            let (limit, flag) = match () {
                () if usd <= 0.0 || run.is_overdrawn() => (format!("${:.2}", budget.usd), "--max-usd"),
                () if spent.calls >= budget.calls => (text::count(budget.calls as usize, "call"), "--max-calls"),
                () if !time.is_positive() => (text::count(budget.minutes as usize, "minute"), "--max-minutes"),
                () => continue,
            };
            let kind = run.shared.state.borrow().kind.name();
            return Err(Failure::new(
                Reason::BudgetSpent,
                format!("The {kind} reached its limit of {limit} ({flag})."),
            ));
        }
        match self.end() {
            Some(end) if self.machine().now() >= end => Err(Failure::new(Reason::EndTime, "The end time has come.")),
            _ => Ok((usd, time)),
        }
    }

    fn is_overdrawn(&self) -> bool {
        self.shared.journal.known.borrow().usd_with_calls_in_flight()
            >= OVERDRAFT * self.shared.state.borrow().budget.usd
    }

    async fn obtain(&self, key: &str, request: &Request, schema: &Value, validate: Validate<'_>) -> Result<()> {
        let (machine, gate) = (self.machine(), &self.agents().gate);
        let (mut failures, mut correction, mut first_wait, mut down_since) = (0, None, None, None);
        loop {
            let slot = self.unless_stopped(gate.slot()).await?;
            self.allowance()?;
            if gate.closed_until(machine.now()).is_some() {
                drop(slot);
                if let Some(cause) = gate.outage()
                    && machine.now() >= *down_since.get_or_insert(machine.now()) + LONGEST_OUTAGE
                {
                    let time = text::span(LONGEST_OUTAGE);
                    return Err(Failure::new(
                        Reason::ProviderDown,
                        format!("The provider has been down for {time}: {cause}."),
                    ));
                }
                self.wait_for_quota(*first_wait.get_or_insert(machine.now())).await?;
                continue;
            }
            let guard = self.shared.guard.borrow().clone();
            if let Some(guard) = guard {
                guard.check(&self.unscoped()).await?;
            }
            let miss = self.try_once(key, request, schema, correction.as_deref(), validate).await?;
            let Some(Miss { cause, trouble, is_outage }) = miss else {
                return Ok(());
            };
            drop(slot);
            down_since = down_since.filter(|_| is_outage);
            match trouble {
                _ if is_outage => continue,
                Some(Trouble::Quota { .. }) => continue,
                Some(Trouble::NeedsPerson) => {
                    let refused = Failure::new(Reason::LoginRefused, format!("The provider refused: {cause}."));
                    return Err(refused.hint("Check your login and billing."));
                }
                _ => failures += 1,
            }
            self.allowance()?;
            if failures == TRIES {
                let role = &request.role;
                return Err(Failure::failed(format!("The {role} gave no usable reply in {TRIES} tries: {cause}.")));
            }
            match trouble {
                None => correction = Some(cause),
                Some(_) => {
                    let pause = quota::backoff(failures, SignedDuration::from_secs(15), machine.random());
                    self.unless_stopped(machine.sleep(pause)).await?;
                }
            }
        }
    }

    /// `None` once a valid reply is journalled.
    async fn try_once(
        &self,
        key: &str,
        request: &Request,
        schema: &Value,
        correction: Option<&str>,
        validate: Validate<'_>,
    ) -> Result<Option<Miss>> {
        let (machine, agents, key) = (self.machine(), self.agents(), self.key(key));
        let scratch = &self.folder().path("shared");
        let call = Call { request, schema, correction, usd_left: self.allowance()?.0, scratch };
        let command = agents.command(machine, &call).await?;
        // Other calls may have started meanwhile.
        self.check_stop()?;
        let limit = request.limit.min(self.allowance()?.1);
        self.append_to_all(&key, |key| Entry::Calling { key }).await?;
        let (at, started) = (machine.now(), machine.awake_time());
        let outcome = self.metered(&key, &call, command, limit).await?;
        let reply = outcome.reply.and_then(|reply| validate(&reply).map(|()| reply).map_err(Fault::Unusable));
        let fault = reply.as_ref().err().map(|fault| {
            let (cause, trouble) = match fault {
                Fault::Provider(error) => {
                    (&error.message, Some(quota::classify(error, machine.now(), &machine.time_zone())))
                }
                Fault::Unusable(cause) => (cause, None),
            };
            let is_outage =
                trouble == Some(Trouble::Transient) && matches!(fault, Fault::Provider(error) if error.is_outage());
            Miss { cause: text::clip(text::one_line(cause).trim_end_matches('.'), 500), trouble, is_outage }
        });
        let refused =
            matches!(fault, Some(Miss { is_outage: true, .. } | Miss { trouble: Some(Trouble::Quota { .. }), .. }));
        match &fault {
            Some(Miss { trouble: Some(Trouble::Quota { reset }), .. }) => agents.gate.refused(machine, *reset),
            Some(Miss { is_outage: true, cause, .. }) => agents.gate.failed(machine, cause),
            _ => agents.gate.served(outcome.usage),
        }
        let record = CallRecord {
            key,
            role: request.role.clone(),
            at,
            seconds: (machine.awake_time() - started).as_secs().max(0) as u64,
            usd: outcome.usd,
            refused,
            reply: None,
            fault: fault.as_ref().map(|miss| miss.cause.clone()),
            tools: Vec::new(),
        };
        self.append(Entry::Called(CallRecord { reply: reply.ok(), tools: outcome.tools, ..record.clone() })).await?;
        for run in self.lineage().skip(1) {
            run.append(Entry::Called(CallRecord { key: self.key_in(run, &record.key), ..record.clone() })).await?;
        }
        Ok(fault)
    }

    /// Runs the agent, and journals its cost as that grows: neither a time-out, a stop nor a kill makes it free.
    async fn metered(&self, key: &str, call: &Call<'_>, command: Command, limit: SignedDuration) -> Result<CallResult> {
        let (machine, mut meter) = (self.machine(), self.agents().meter(call));
        let (report, mut readings) = futures_channel::mpsc::unbounded();
        let exec = async {
            let mut is_enough = |line: &str| {
                let (before, is_enough) = (meter.usd(), meter.read(line, machine.now()));
                if let Some(usd) = meter.usd().filter(|usd| Some(*usd) != before) {
                    let _ = report.unbounded_send(usd);
                    return is_enough || self.lineage().any(Run::is_overdrawn);
                }
                is_enough
            };
            let output = self.exec_until(command, limit, &mut is_enough).await;
            report.close_channel();
            output
        };
        let journal = async {
            while let Some(usd) = readings.next().await {
                self.append_to_all(key, |key| Entry::Metered { key, usd }).await?;
            }
            Ok::<_, Failure>(())
        };
        let (output, journalled) = join(exec, journal).await;
        if output.is_err() && meter.usd().is_some() {
            self.append_to_all(key, |key| Entry::Abandoned { key }).await?;
        }
        let outcome = self.agents().outcome(call.request, &journalled.and(output)?, machine.now());
        Ok(CallResult { usd: outcome.usd.filter(|usd| *usd > 0.0).or(meter.usd()).or(outcome.usd), ..outcome })
    }

    /// To the journals of this run and the one that it is part of.
    async fn append_to_all(&self, key: &str, entry: impl Fn(String) -> Entry) -> Result<()> {
        for run in self.lineage() {
            run.append(entry(self.key_in(run, key))).await?;
        }
        Ok(())
    }

    /// Waits in short spells by the wall clock, which goes on while the machine sleeps.
    async fn wait_for_quota(&self, since: Timestamp) -> Result<()> {
        let machine = self.machine();
        while let Some(until) = self.agents().gate.closed_until(machine.now()) {
            if until > self.end().map_or(since + LONGEST_QUOTA_WAIT, |end| end - USEFUL_TIME) {
                if let Some(cause) = self.agents().gate.outage() {
                    return Err(Failure::new(
                        Reason::ProviderDown,
                        format!("The provider is down, with no time left to wait: {cause}."),
                    ));
                }
                let until = end_time::moment(until, machine.now(), &machine.time_zone());
                let message = format!("The provider's quota is used up until {until}, which is too long to wait.");
                return Err(Failure::new(Reason::BudgetSpent, message));
            }
            let spell = until.duration_since(machine.now()).min(SignedDuration::from_secs(30));
            self.unless_stopped(machine.sleep(spell)).await?;
        }
        Ok(())
    }

    /// The earliest end time of this run and the one that it is part of.
    pub fn end(&self) -> Option<Timestamp> {
        self.lineage().filter_map(|run| run.shared.end.get()).min()
    }

    /// What `run`, which is this one or its parent, calls one of this one's keys.
    fn key_in(&self, run: &Run, key: &str) -> String {
        if run.id() == self.id() { key.to_owned() } else { format!("{}/{key}", self.id()) }
    }
}
