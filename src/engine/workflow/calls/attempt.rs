//! One try: starting the agent, following what it costs, and journalling what it came to.

use futures_util::StreamExt;
use futures_util::future::join3;
use jiff::{SignedDuration, Timestamp};

use super::Question;
use crate::base::failure::{Failure, Result};
use crate::base::quota::{self, Trouble};
use crate::base::{end_time, json, text};
use crate::engine::agents::{Call, CallResult, Fault, Player, Usage};
use crate::engine::workflow::Run;
use crate::engine::workflow::journal::{CallRecord, Entry};
use crate::engine::workflow::transcripts::{LiveTranscript, Recorder};
use crate::system::files;
use crate::system::machine::{Command, Machine};

/// All agents wait this long for one model's quota. Past it, only the calls that need that model give up.
const LONGEST_WAIT_FOR_ONE_MODEL: SignedDuration = SignedDuration::from_hours(1);

/// Why a try gave no reply.
pub struct Miss {
    pub kind: MissKind,
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MissKind {
    /// The agent gave none, or one that does not fit.
    BadReply,
    /// It spent its share of the money before it could reply.
    ShareSpent,
    /// The provider found fault with this request.
    BadRequest,
    Quota {
        reset: Option<Timestamp>,
    },
    /// One model's, for too long to hold up the others.
    ModelQuota {
        reset: Timestamp,
    },
    Outage,
    /// Login or billing.
    NeedsPerson,
}

impl Miss {
    fn of(fault: &Fault, has_spent_share: bool, machine: &dyn Machine) -> Self {
        let (kind, cause) = match fault {
            Fault::Unusable(_) if has_spent_share => (MissKind::ShareSpent, "it spent its share of the money"),
            Fault::Unusable(cause) => (MissKind::BadReply, cause.as_str()),
            Fault::ModelQuota { model, reset } => return Self::of_model_quota(model, *reset, machine),
            Fault::Provider(error) => {
                let kind = match quota::classify(error, machine.now(), &machine.time_zone()) {
                    Trouble::Quota { reset } => MissKind::Quota { reset },
                    Trouble::NeedsPerson => MissKind::NeedsPerson,
                    Trouble::Transient if error.is_outage() => MissKind::Outage,
                    Trouble::Transient => MissKind::BadRequest,
                };
                (kind, error.message.as_str())
            }
        };
        Self { kind, cause: text::clip(text::one_line(cause).trim_end_matches('.'), 500) }
    }

    fn of_model_quota(model: &str, reset: Timestamp, machine: &dyn Machine) -> Self {
        let until = end_time::moment(reset, machine.now(), &machine.time_zone());
        let is_soon = reset <= machine.now() + LONGEST_WAIT_FOR_ONE_MODEL;
        let kind = if is_soon {
            MissKind::Quota { reset: Some(reset.max(machine.now())) }
        } else {
            MissKind::ModelQuota { reset }
        };
        Self { kind, cause: format!("The quota for {model} is used up until {until}") }
    }

    fn was_turned_away(&self) -> bool {
        matches!(self.kind, MissKind::Quota { .. } | MissKind::ModelQuota { .. } | MissKind::Outage)
    }
}

impl Run {
    /// `None` once a valid reply is journalled.
    pub(super) async fn try_once(
        &self,
        question: &Question<'_>,
        player: &Player,
        correction: Option<&str>,
        usd: f64,
    ) -> Result<Option<Miss>> {
        let Question { key, request, schema, validate } = question;
        let machine = self.machine();
        let scratch = &self.folder().path("shared");
        let limit = request.limit.min(self.allowance()?);
        let time = limit.min(self.time_to_cut_off());
        let was_tried = self.shared.journal.known.borrow().tries.get(key).is_some_and(|tries| *tries > 0);
        let was_cut_short = was_tried && correction.is_none();
        let shell = self.agents().shell_for(machine, request).await?;
        let call = Call {
            request,
            schema,
            correction,
            was_cut_short,
            usd,
            time,
            scratch,
            shell: shell.as_ref(),
            denials: &[],
        };
        let command = self.agents().command(machine, player, &call).await?;
        // Other calls may have started meanwhile.
        self.check_stop()?;
        self.allowance()?;
        self.append_to_all(key, &|key| Entry::Calling { key }).await?;

        let at = machine.now();
        let started = machine.awake_time();
        let mut recorder = Recorder::new(self.secrets());
        recorder.add("Asked", &request.prompt);
        recorder.add("Told of its last reply", correction.unwrap_or_default());
        let transcript = LiveTranscript::begin(machine, self.folder(), &request.role, recorder).await;
        let outcome = match self.run_agent(key, player, &call, command, limit, &transcript).await {
            Ok(outcome) => outcome,
            Err(failure) => {
                transcript.cut_short(&failure.to_string()).await;
                return Err(failure);
            }
        };
        if let Some(shell) = shell {
            self.note_refusals(&shell.refusals(machine).await?).await?;
        }
        let overshoot = outcome.usd.unwrap_or_default() - usd;
        let has_spent_share = overshoot >= 0.0 && outcome.reply.is_err();
        let reply = outcome.reply.and_then(|reply| match validate(&reply) {
            Ok(()) => Ok(reply),
            Err(fault) => Err(Fault::Unusable(fault)),
        });
        let miss = reply.as_ref().err().map(|fault| Miss::of(fault, has_spent_share, machine));
        let was_turned_away = miss.as_ref().is_some_and(Miss::was_turned_away);
        if !was_turned_away {
            self.agents().purse.note_request(overshoot);
        }
        let model = self.agents().model(player, request);
        self.tell_gate(player, &model, miss.as_ref(), outcome.usage);
        let call = CallRecord {
            key: key.clone(),
            role: request.role.clone(),
            agent: player.describe(&model),
            at,
            seconds: (machine.awake_time() - started).as_secs().max(0) as u64,
            usd: outcome.usd,
            refused: was_turned_away,
            reply: reply.ok(),
            fault: miss.as_ref().map(|miss| miss.cause.clone()),
            tools: outcome.tools,
        };
        transcript.record(|recorder| recorder.add_ending(&call));
        // A night that waits for its quota is turned away again and again.
        let has_worked = !call.refused || transcript.record(|recorder| recorder.has_heard_agent());
        self.record(call).await?;
        if has_worked {
            transcript.finish().await;
        } else {
            transcript.discard().await;
        }
        Ok(miss)
    }

    /// Journals its cost as that grows: neither a time-out, a stop nor a kill makes it free. A call that
    /// ends in one of those ways may have had a request on its way, which is taken to be as dear as its dearest.
    async fn run_agent(
        &self,
        key: &str,
        player: &Player,
        call: &Call<'_>,
        command: Command,
        limit: SignedDuration,
        transcript: &LiveTranscript<'_>,
    ) -> Result<CallResult> {
        let machine = self.machine();
        let mut meter = player.back_end.meter(call);
        let cost_file = player.back_end.unprinted_cost_file(&command);
        let mut dearest_request: f64 = 0.0;
        let (report, mut readings) = futures_channel::mpsc::unbounded();
        let (tell_of_change, changes) = futures_channel::mpsc::unbounded();
        let exec = async {
            let hear_log = |lines: &str| {
                if transcript.hear_log(lines) {
                    let _ = tell_of_change.unbounded_send(());
                }
            };
            let mut is_enough = |line: &str| {
                if transcript.record(|recorder| recorder.read(line)) {
                    let _ = tell_of_change.unbounded_send(());
                }
                let before = meter.usd();
                let is_enough = meter.read(line, machine.now());
                if let Some(usd) = meter.usd().filter(|usd| Some(*usd) != before) {
                    dearest_request = dearest_request.max(usd - before.unwrap_or_default());
                    self.agents().purse.note_request(dearest_request);
                    let _ = report.unbounded_send(usd + dearest_request);
                }
                if meter.lacks_prices() {
                    self.agents().purse.note_request(0.0);
                }
                is_enough
            };
            let output = self.exec_until(command, limit, &mut is_enough, &hear_log).await;
            tell_of_change.close_channel();
            report.close_channel();
            output
        };
        let journal = async {
            while let Some(usd) = readings.next().await {
                self.append_to_all(key, &|key| Entry::Metered { key, usd }).await?;
            }
            Ok::<_, Failure>(())
        };
        let (output, journalled, ()) = join3(exec, journal, transcript.keep_up(changes)).await;
        if output.is_err() && meter.usd().is_some() {
            self.append_to_all(key, &|key| Entry::Abandoned { key }).await?;
        }
        journalled?;
        let output = output?;
        transcript.record(|recorder| recorder.add_log(&output.stderr));
        let mut outcome = player.outcome(&output, machine.now());
        let has_total = outcome.usd.is_some_and(|usd| usd > 0.0);
        if !has_total {
            outcome.usd = meter.usd().or(outcome.usd);
        }
        if let Some(file) = cost_file
            && let Ok(Some(text)) = files::read_text(machine, &file).await
            && let Ok(unprinted) = json::from_text::<f64>(&text)
        {
            outcome.usd = Some(outcome.usd.unwrap_or_default() + unprinted).filter(|usd| *usd > 0.0);
        }
        if output.timed_out {
            outcome.usd = outcome.usd.map(|usd| usd + dearest_request);
        }
        Ok(outcome)
    }

    fn tell_gate(&self, player: &Player, model: &str, miss: Option<&Miss>, usage: Vec<Usage>) {
        let gate = &player.gate;
        if let Some(reset) = player.back_end.spent_until(&usage) {
            gate.refused(self.machine(), Some(reset));
        }
        match miss {
            Some(Miss { kind: MissKind::Quota { reset }, .. }) => gate.refused(self.machine(), *reset),
            Some(Miss { kind: MissKind::Outage, cause }) => gate.failed(self.machine(), cause),
            Some(Miss { kind: MissKind::ModelQuota { reset }, .. }) => {
                gate.served(usage);
                gate.refused_model(model, *reset);
            }
            _ => gate.served(usage),
        }
    }

    /// The night that this run is part of gets the cost, without the reply and the tools. It comes first: a reply that
    /// the run has is never asked for again, so a crash in between would hide its cost from the night.
    async fn record(&self, call: CallRecord) -> Result<()> {
        let brief = CallRecord { reply: None, tools: Vec::new(), ..call.clone() };
        for parent in self.lineage().skip(1) {
            parent.append(Entry::Called(CallRecord { key: self.key_in(parent, &brief.key), ..brief.clone() })).await?;
        }
        self.append(Entry::Called(call)).await
    }

    /// To the journals of this run and the one that it is part of.
    async fn append_to_all(&self, key: &str, entry: &dyn Fn(String) -> Entry) -> Result<()> {
        for run in self.lineage() {
            run.append(entry(self.key_in(run, key))).await?;
        }
        Ok(())
    }

    /// What `run`, which is this one or its parent, calls one of this one's keys.
    fn key_in(&self, run: &Run, key: &str) -> String {
        if run.id() == self.id() { key.to_owned() } else { format!("{}/{key}", self.id()) }
    }
}
