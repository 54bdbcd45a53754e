//! Deciding which process runs a session on the shift file.

use std::rc::Rc;

use futures_channel::mpsc::unbounded;
use jiff::{SignedDuration, Timestamp};

use super::runner::Runner;
use super::{Description, Store, Supervisor, Watched};
use crate::base::failure::Result;
use crate::base::paths;
use crate::rules::shift::Watch;
use crate::rules::shift::events::Event;
use crate::rules::shift::record::{Record, Terms};
use crate::rules::shift::shift_file::{Entry, ShiftFile};
use crate::system::places::Repository;

/// Every opencode in a folder can reach its sessions. The one where a session ran gets this head start.
const HEAD_START: SignedDuration = SignedDuration::from_secs(4);
const RECONSIDER: SignedDuration = SignedDuration::from_secs(15);
/// An owner that has not saved for this long is gone, whoever has its process id now.
pub(super) const SILENCE: SignedDuration = SignedDuration::from_mins(5);
/// When the machine wakes, every owner has been silent. These looks give it two minutes to save.
const SILENT_LOOKS: u32 = 8;

/// A session that is ours to claim.
struct Candidate {
    entry: Entry,
    record: Record,
    description: Description,
    leaves_errors: bool,
}

impl Supervisor {
    /// Takes on those of `others` that are ours to run, and removes them from the list.
    pub(super) async fn adopt(
        self: &Rc<Self>,
        store: &Store,
        shift_file: &ShiftFile,
        others: &mut Vec<Entry>,
    ) -> Result<()> {
        let mut candidates = Vec::new();
        for entry in others.iter() {
            candidates.extend(self.consider(store, shift_file, entry).await);
        }
        if candidates.is_empty() {
            return Ok(());
        }
        let claim = |shift_file: &mut ShiftFile| {
            let claim_one = |Candidate { entry: seen, .. }: &Candidate| {
                let same = shift_file
                    .entry_mut(&seen.id)
                    .filter(|now| now.owner == seen.owner && now.armed_at == seen.armed_at);
                same.map(|entry| entry.owner = Some(self.me.clone())).is_some()
            };
            candidates.iter().map(claim_one).collect::<Vec<_>>()
        };
        let won = store.update(claim).await?.value;
        for (Candidate { entry, record, description, leaves_errors }, _) in
            candidates.into_iter().zip(won).filter(|(_, won)| *won)
        {
            let record = self.take_over(store, record, description).await;
            self.watch(store, shift_file, &entry, record, leaves_errors);
        }
        others.retain(|entry| !self.is_watching(&entry.id));
        Ok(())
    }

    async fn consider(&self, store: &Store, shift_file: &ShiftFile, entry: &Entry) -> Option<Candidate> {
        let armed_at = entry.armed_at?;
        let has_stirred = self.is_due(&entry.id)?;
        let description = self.sessions.describe(&entry.id).await?;
        let record = store.record(&store.record_path(&entry.id, armed_at)).await;
        if let Some(owner) = entry.owner.as_ref().filter(|owner| owner.pid != self.me.pid && !has_stirred) {
            let heartbeat = record.iter().flatten().map(|record| record.time.through).next().unwrap_or(armed_at);
            if !self.stays_silent(&entry.id, heartbeat) && self.machine.is_alive(owner.pid).await {
                return None;
            }
        }
        let neighbours = self.sessions.neighbours().await;
        match (record, neighbours.old_plugin) {
            (_, Some(name)) => self.refuse(store, entry, &format!("{name} is loaded too. Remove it.")).await,
            (Err(fault), _) => self.refuse(store, entry, &format!("{fault} Start the shift again.")).await,
            (Ok(Some(record)), _) if record.ending.is_some() => {
                self.mirror(&entry.id, armed_at, |m| m.has_ended = true)
            }
            (Ok(record), _) => {
                let record = record
                    .unwrap_or_else(|| Record::new(&entry.id, armed_at, shift_file.end_of(entry), Terms::default()));
                return Some(Candidate {
                    entry: entry.clone(),
                    record,
                    description,
                    leaves_errors: neighbours.recovery.is_some(),
                });
            }
        }
        None
    }

    /// If it is time to think about the session, whether it has worked here meanwhile.
    fn is_due(&self, session: &str) -> Option<bool> {
        let now = self.machine.awake_time();
        let mut all = self.known.borrow_mut();
        let known = all.get_mut(session)?;
        let first = if known.seen_at.is_some() { now } else { now + HEAD_START };
        let due = *known.reconsider_at.get_or_insert(first);
        (due <= now || known.has_stirred).then(|| {
            known.reconsider_at = Some(now + RECONSIDER);
            std::mem::take(&mut known.has_stirred)
        })
    }

    fn stays_silent(&self, session: &str, heartbeat: Timestamp) -> bool {
        let mut all = self.known.borrow_mut();
        let looks = &mut all.entry(session.to_owned()).or_default().silent_looks;
        *looks = if heartbeat + SILENCE > self.machine.now() { 0 } else { *looks + 1 };
        *looks > SILENT_LOOKS
    }

    async fn refuse(&self, store: &Store, entry: &Entry, cause: &str) {
        let until_it_stirs = self.machine.awake_time() + SignedDuration::from_hours(1);
        self.known.borrow_mut().entry(entry.id.clone()).or_default().reconsider_at = Some(until_it_stirs);
        store.log(&entry.id, &format!("skip: {cause}")).await;
        self.sessions.notice(&format!("This session's shift cannot run: {cause}")).await;
    }

    async fn take_over(&self, store: &Store, mut record: Record, session: Description) -> Record {
        let machine = &*self.machine;
        let dir = paths::from_native(&session.dir, machine.facts().platform);
        let dir = machine.real_path(&dir).await.unwrap_or(dir);
        let root = machine.real_path(&record.terms.root).await.ok().filter(|_| !record.terms.root.is_empty());
        store.rotate_log().await;
        if record.host.is_none() && root.is_none_or(|root| paths::below(&root, &dir).is_none()) {
            store.log(&record.session, "arm: nobody was shown this project's checks, so none will run").await;
            let repository = Repository::find(machine, &dir).await.ok().flatten();
            record.terms = Terms { root: repository.map_or(dir, |repository| repository.root), ..Terms::default() };
            if let Err(fault) = record.terms.take_snapshot(machine).await {
                store.log(&record.session, &format!("arm: there is no snapshot: {fault}")).await;
            }
        }
        store.log(&record.session, &format!("adopt: {} process {}", self.me.host.title(), self.me.pid)).await;
        record.carry_cost_over(session.cost_usd);
        Record { host: Some(self.me.host), title: session.title, ..record }
    }

    fn watch(
        self: &Rc<Self>,
        store: &Store,
        shift_file: &ShiftFile,
        entry: &Entry,
        record: Record,
        leaves_errors: bool,
    ) {
        let mut orders = shift_file.orders(entry, self.pace(), &self.machine.time_zone());
        orders.recover_errors = shift_file.recover_errors.unwrap_or(!leaves_errors);
        let (events, received) = unbounded();
        let armed_at = record.armed_at;
        let is_paused = entry.paused == Some(true);
        let checks = record.terms.checks.iter().filter(|_| record.terms.allow_checks);
        let allowed = checks.map(|check| check.line.clone()).collect();
        let mut watch = Watch::new(record, orders.clone(), self.now());
        if self.is_headless {
            watch.expect_turn();
        }
        let watched = Watched { events, armed_at, orders, leaves_errors, allowed, is_paused, holders: Vec::new() };
        let mut all = self.known.borrow_mut();
        let known = all.entry(entry.id.clone()).or_default();
        let typed_lately = |at: Timestamp| at + watched.orders.attended > self.machine.now();
        let past = (is_paused.then_some(Event::PausedByHand(true)).into_iter())
            .chain(known.typed_at.filter(|at| typed_lately(*at)).map(|_| Event::Attended))
            .chain(std::mem::take(&mut known.has_unheard_message).then_some(Event::Typed))
            .chain(known.asks.iter().cloned().map(Event::Asked));
        past.for_each(|event| watched.tell(event));
        known.watched = Some(watched);
        known.last_turn = None;
        known.silent_looks = 0;
        self.tasks.spawn(Runner::new(self.clone(), store.clone(), watch, is_paused).run(received));
    }
}
