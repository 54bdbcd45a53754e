//! One session's task: feeds its watch, and carries out what the watch asks for.

use std::rc::Rc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use jiff::{SignedDuration, Timestamp};

use super::{Store, Supervisor, Watched};
use crate::base::end_time;
use crate::project::notify;
use crate::rules::shift::Watch;
use crate::rules::shift::events::{Clearance, Effect, Event, Inspection};
use crate::rules::shift::record::{Ending, Record, Wait};
use crate::rules::shift::shift_file::ShiftFile;
use crate::system::process::within;

const LEFT: &str = "The shift stays with the session that you left, and waits until you resume that. \
    This session is not on it: /thirdshift:shift starts one here.";

pub(super) struct Runner {
    shift: Rc<Shift>,
    watch: Watch,
    answers: UnboundedReceiver<Event>,
    is_paused: bool,
}

/// What the task shares with the errands that it starts.
struct Shift {
    supervisor: Rc<Supervisor>,
    store: Store,
    session: String,
    armed_at: Timestamp,
    terms: crate::rules::shift::record::Terms,
    answer: UnboundedSender<Event>,
}

impl Runner {
    pub fn new(supervisor: Rc<Supervisor>, store: Store, watch: Watch, is_paused: bool) -> Self {
        let (answer, answers) = unbounded();
        let Record { session, armed_at, terms, .. } = watch.record().clone();
        Self {
            shift: Rc::new(Shift { supervisor, store, session, armed_at, terms, answer }),
            watch,
            answers,
            is_paused,
        }
    }

    pub async fn run(mut self, mut events: UnboundedReceiver<Event>) {
        let supervisor = self.shift.supervisor.clone();
        while let Some((wake, _)) = self.watch.next_wake() {
            // The host's events go first: one that is waiting may void an answer.
            let mut next = select(events.next(), self.answers.next()).map(|next| match next {
                Either::Left((event, _)) | Either::Right((event, _)) => event,
            });
            // A timer stands still while the machine sleeps, and ignores a clock that is set.
            let wait = wake.duration_since(supervisor.machine.now()).min(SignedDuration::from_mins(1));
            let event = match (&mut next).now_or_never() {
                Some(event) => event,
                None if !wait.is_positive() => Some(Event::Wake),
                None => within(&*supervisor.machine, wait, next).await.unwrap_or(Some(Event::Wake)),
            };
            let Some(event) = event else { break };
            let effects = self.watch.handle(event, supervisor.now());
            let has_sent = effects.iter().any(|effect| matches!(effect, Effect::Send(_)));
            self.perform_all(effects).await;
            let record = self.watch.record();
            let is_up_to_others =
                record.plan.as_ref().is_some_and(|p| matches!(p.wait, Wait::Jobs | Wait::Recovery | Wait::End));
            if has_sent || record.pause.is_some() || is_up_to_others {
                self.shift.with_watched(|watched| watched.holders.clear());
            }
        }
        let last_turn = self.listen_to_last_turn();
        self.finish().await;
        if let Some(costs) = last_turn {
            self.see_out_last_turn(costs).await;
        }
    }

    /// `None` unless the end time has come in the middle of a turn.
    fn listen_to_last_turn(&self) -> Option<UnboundedReceiver<Event>> {
        if self.watch.record().ending != Some(Ending::EndTime) {
            return None;
        }
        let mut all = self.shift.supervisor.known.borrow_mut();
        let known = all.get_mut(&self.shift.session).filter(|known| known.is_in_turn)?;
        let (last_turn, costs) = unbounded();
        known.last_turn = Some(last_turn);
        Some(costs)
    }

    async fn see_out_last_turn(&mut self, mut costs: UnboundedReceiver<Event>) {
        while let Some(Event::Spent { usd, is_on_subscription }) = costs.next().await {
            let effects = self.watch.spent_after_end(usd, is_on_subscription);
            self.perform_all(effects).await;
        }
    }

    async fn finish(&self) {
        let Shift { supervisor, session, armed_at, .. } = &*self.shift;
        if self.watch.record().ending.is_some() {
            supervisor.mirror(session, *armed_at, |mirror| mirror.has_ended = true);
            let _holders = self.shift.with_watched(|watched| std::mem::take(&mut watched.holders));
            let _ = supervisor.sync().await;
        }
        if supervisor.known.borrow().values().all(|known| known.watched.is_none()) {
            supervisor.adapter.status("shift", None).await;
        }
    }

    /// Notices go last. opencode shows one toast at a time, and a save's status line would replace them unread.
    async fn perform_all(&mut self, effects: Vec<Effect>) {
        let (notices, others): (Vec<_>, Vec<_>) =
            effects.into_iter().partition(|effect| matches!(effect, Effect::Tell(_)));
        for effect in others.into_iter().chain(notices) {
            self.perform(effect).await;
        }
    }

    async fn perform(&mut self, effect: Effect) {
        let shift = self.shift.clone();
        let supervisor = &self.shift.supervisor;
        match effect {
            Effect::Send(text) => shift.send(&text).await,
            Effect::Log(line) => shift.store.log(&shift.session, &line).await,
            Effect::Tell(notice) => supervisor.sessions.notice(&notice).await,
            Effect::Save => self.save().await,
            // A process that is about to exit would cut it short.
            Effect::Notify(..) if supervisor.is_headless => shift.errand(effect).await,
            errand => supervisor.tasks.spawn(async move { shift.errand(errand).await }),
        }
    }

    async fn save(&mut self) {
        let Shift { supervisor, store, session, armed_at, terms, .. } = &*self.shift;
        let mut record = self.watch.record().clone();
        if record.ending.is_some() {
            record.commits = terms.commits(&*supervisor.machine).await;
        }
        if let Err(fault) = store.save(&record).await {
            store.log(session, &format!("warn: {fault}")).await;
        }
        if std::mem::replace(&mut self.is_paused, record.pause.is_some()) != self.is_paused {
            supervisor.mirror(session, *armed_at, |mirror| mirror.paused = Some(self.is_paused));
        }
        if record.ending.is_none() {
            supervisor.adapter.status("shift", Some(&self.status_line(&record))).await;
        }
    }

    /// It leaves out what changes with every turn, since opencode shows each change as a toast.
    fn status_line(&self, record: &Record) -> String {
        let machine = &self.shift.supervisor.machine;
        let now = machine.now();
        let zone = machine.time_zone();
        let is_long = |wait: &Wait| !matches!(wait, Wait::Gap | Wait::Refusal(_) | Wait::Start);
        let is_waiting = !record.busy && record.plan.as_ref().is_some_and(|plan| is_long(&plan.wait));
        let line = format!("On shift until {}", end_time::clock(record.end_at, &zone));
        if is_waiting || record.pause.is_some() { format!("{line}; {}", record.standing(now, &zone)) } else { line }
    }
}

impl Shift {
    async fn send(&self, text: &str) {
        let Self { supervisor, session, .. } = self;
        let now = supervisor.machine.now();
        supervisor.mirror(session, self.armed_at, |mirror| {
            (mirror.more_sent, mirror.last_sent_at) = (mirror.more_sent + 1, Some(now));
        });
        let sent = within(&*supervisor.machine, SignedDuration::from_secs(30), supervisor.adapter.send(session, text));
        if let Some(Err(cause)) = sent.await {
            self.reply(Event::SendFailed(cause));
        }
    }

    /// Work that the watch does not wait for.
    async fn errand(&self, effect: Effect) {
        let Self { supervisor, store, session, terms, .. } = self;
        let machine = &*supervisor.machine;
        match effect {
            Effect::Inspect { ticket, with_tree } => match supervisor.sessions.inspect(session).await {
                Some(Inspection::Idle(mut turn)) if with_tree => {
                    turn.tree = terms.fingerprint(machine).await;
                    self.reply(Event::Inspected(ticket, Inspection::Idle(turn)));
                }
                Some(inspection) => self.reply(Event::Inspected(ticket, inspection)),
                None => {
                    supervisor.mirror(session, self.armed_at, |mirror| mirror.has_left = true);
                    store.log(session, "skip: the session is no longer open here").await;
                    supervisor.sessions.notice(LEFT).await;
                }
            },
            Effect::Clear { ticket, probe } => self.reply(Event::Cleared(ticket, self.clear(probe).await)),
            Effect::RunChecks(ticket) => self.reply(Event::Checked(ticket, terms.first_red(machine).await)),
            Effect::Decline { ask, message } => supervisor.sessions.decline(session, &ask, message).await,
            Effect::Interrupt => supervisor.sessions.interrupt(session).await,
            Effect::Quota { provider, closed_until } => {
                // Without the note, another session probes once too often.
                let _ = store.update(|shift_file| shift_file.note_quota(&provider, session, closed_until)).await;
            }
            Effect::Notify(occasion, notice) => {
                if let Err(fault) = notify::send(machine, occasion, &format!("{session}: {notice}")).await {
                    store.log(session, &format!("warn: {fault}")).await;
                }
            }
            Effect::Send(_) | Effect::Log(_) | Effect::Tell(_) | Effect::Save => {}
        }
    }

    async fn clear(&self, probe: Option<String>) -> Clearance {
        let now = self.supervisor.machine.now();
        match (self.supervisor.catch_up(false).await, probe) {
            (Err(fault), _) => Clearance::Refused(fault.to_string()),
            _ if self.with_watched(|_| ()).is_none() => Clearance::Refused("the session is no longer ours".into()),
            (_, None) => Clearance::Granted,
            (_, Some(provider)) => {
                let claim = |shift_file: &mut ShiftFile| shift_file.claim_probe(&provider, &self.session, now);
                self.store.update(claim).await.map_or_else(|fault| Clearance::Refused(fault.to_string()), |u| u.value)
            }
        }
    }

    fn reply(&self, event: Event) {
        // It fails only once the task has ended.
        let _ = self.answer.unbounded_send(event);
    }

    fn with_watched<T>(&self, work: impl FnOnce(&mut Watched) -> T) -> Option<T> {
        let mut known = self.supervisor.known.borrow_mut();
        known.get_mut(&self.session)?.watched.as_mut().filter(|watched| watched.armed_at == self.armed_at).map(work)
    }
}
