//! Keeping this process and the shift file in step.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

use super::presence::Presence;
use super::{Store, Supervisor, is_switched_off};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::HostName;
use crate::rules::shift::events::Event;
use crate::rules::shift::record::Ending;
use crate::rules::shift::shift_file::{Entry, ShiftFile};
use crate::system::awake::{self, Awake};

/// An editor's save can leave the file missing or half written for this long.
const SAVE_TIME: SignedDuration = SignedDuration::from_millis(200);

/// The shift file as last read.
#[derive(Default)]
pub(super) struct View {
    store: Option<Store>,
    text: Option<String>,
    shift_file: ShiftFile,
    first_end: Option<Timestamp>,
    /// The sessions on it that we do not run.
    others: Vec<Entry>,
    reported_fault: Option<Failure>,
    awake: Option<Option<Awake>>,
}

/// What a session's task has to tell the shift file.
#[derive(Debug, Clone, Default)]
pub(super) struct Mirror {
    pub armed_at: Timestamp,
    pub more_sent: u32,
    pub last_sent_at: Option<Timestamp>,
    pub paused: Option<bool>,
    pub has_ended: bool,
    pub has_left: bool,
}

impl Supervisor {
    pub(super) async fn poll(self: Rc<Self>) {
        // A mod's every file access passes through the other mods' hooks.
        let interval = SignedDuration::from_secs(if self.me.host == HostName::Claude { 2 } else { 1 });
        let mut presence = Presence::default();
        while !is_switched_off(self.machine.facts()) {
            self.machine.sleep(interval).await;
            let _ = self.sync().await;
            let store = self.view.lock().await.store.clone();
            if let Some(store) = store.filter(|_| self.has_new_faces.take() && !self.is_headless) {
                presence.publish(&self, &store).await;
            }
        }
    }

    /// Tells the shift file our news and takes in its orders. While it fails, nothing is sent.
    pub async fn sync(self: &Rc<Self>) -> Result<()> {
        self.catch_up(true).await
    }

    /// Without `must_tell`, our news waits for the next poll, so that many sends share one write.
    pub(super) async fn catch_up(self: &Rc<Self>, must_tell: bool) -> Result<()> {
        if is_switched_off(self.machine.facts()) {
            return Ok(());
        }
        let view = &mut *self.view.lock().await;
        let mut outcome = self.refresh(view, must_tell).await;
        if outcome.is_err() && view.reported_fault.is_none() {
            self.machine.sleep(SAVE_TIME).await;
            outcome = self.refresh(view, must_tell).await;
        }
        let fault = outcome.clone().err();
        if let Some(fault) = fault.as_ref().filter(|fault| view.reported_fault.as_ref() != Some(fault)) {
            self.sessions.notice(&format!("No shift goes on until this is mended. {fault}")).await;
            if let Some(store) = &view.store {
                store.log("-", &format!("skip: {fault}")).await;
            }
        }
        view.reported_fault = fault;
        outcome
    }

    async fn refresh(self: &Rc<Self>, view: &mut View, must_tell: bool) -> Result<()> {
        let store = match &view.store {
            Some(store) => store.clone(),
            None => view.store.insert(Store::open(self.machine.clone()).await?).clone(),
        };
        let text = store.shift_file_text().await?;
        if text.is_none() && view.text.is_some() {
            self.machine.sleep(SAVE_TIME).await;
        }
        let has_news = self.has_heard_stop_phrase.get() || (must_tell && !self.unmirrored.borrow().is_empty());
        if text != view.text || has_news || view.first_end.is_some_and(|end| end <= self.machine.now()) {
            self.exchange(&store, view).await?;
            self.pass_on_orders(view);
        }
        self.adopt(&store, &view.shift_file, &mut view.others).await?;
        match view.shift_file.armed().len() > view.others.len() {
            true if view.awake.is_none() => view.awake = Some(awake::hold(&*self.machine).await),
            true => {}
            false => view.awake = None,
        }
        Ok(())
    }

    async fn exchange(&self, store: &Store, view: &mut View) -> Result<()> {
        let mirrors = self.unmirrored.take();
        let must_stop = self.has_heard_stop_phrase.take();
        let now = self.machine.now();
        let change = |shift_file: &mut ShiftFile| {
            self.mirror_into(shift_file, &mirrors);
            if must_stop && shift_file.enabled {
                shift_file.close(Ending::StopPhrase);
            }
            shift_file.expire(now);
            let has_ended = |entry: &&Entry| mirror_of(&mirrors, entry).is_some_and(|mirror| mirror.has_ended);
            let ended: Vec<String> =
                shift_file.armed().iter().filter(has_ended).map(|entry| entry.id.clone()).collect();
            ended.iter().for_each(|id| shift_file.release(id));
        };
        match store.update(change).await {
            Ok(update) => (view.text, view.shift_file) = (update.text, update.shift_file),
            Err(fault) => {
                self.has_heard_stop_phrase.update(|again| again || must_stop);
                let mut newer = self.unmirrored.borrow_mut();
                mirrors.into_iter().for_each(|(id, mirror)| _ = newer.entry(id).or_insert(mirror));
                return Err(fault);
            }
        }
        let mut known = self.known.borrow_mut();
        for (id, mirror) in mirrors {
            if let (Some(paused), Some(watched)) = (mirror.paused, known.get_mut(&id).and_then(|k| k.watched.as_mut()))
            {
                watched.is_paused = paused && watched.armed_at == mirror.armed_at;
            }
        }
        Ok(())
    }

    fn mirror_into(&self, shift_file: &mut ShiftFile, mirrors: &FxHashMap<String, Mirror>) {
        for entry in shift_file.sessions.iter_mut().filter(|entry| entry.owner.as_ref() == Some(&self.me)) {
            let Some(mirror) = mirror_of(mirrors, entry) else { continue };
            entry.sent = entry.sent.saturating_add(mirror.more_sent);
            if let Some(at) = mirror.last_sent_at {
                entry.last_sent_at = Some(at.as_millisecond().into());
            }
            if let Some(paused) = mirror.paused {
                entry.paused = paused.then_some(true);
            }
            entry.owner.take_if(|_| mirror.has_left);
        }
    }

    fn pass_on_orders(&self, view: &mut View) {
        let shift_file = &view.shift_file;
        let pace = self.pace();
        let zone = self.machine.time_zone();
        let entries: FxHashMap<&str, &Entry> =
            shift_file.armed().iter().map(|entry| (entry.id.as_str(), entry)).collect();
        let mut all = self.known.borrow_mut();
        entries.keys().for_each(|id| _ = all.entry(id.to_string()).or_default());
        for (id, known) in all.iter_mut() {
            let entry = entries.get(id.as_str());
            if known.is_listed != entry.is_some() {
                known.is_listed = entry.is_some();
                known.reconsider_at = None;
                known.has_unheard_message = false;
                known.has_stirred &= entry.is_some_and(|entry| entry.owner.is_none());
            }
            let Some(watched) = &mut known.watched else { continue };
            match entry {
                None => watched.tell(Event::Stop(shift_file.stopped_by.clone().unwrap_or(Ending::Stopped))),
                Some(entry) if entry.armed_at != Some(watched.armed_at) => {
                    watched.tell(Event::Stop(Ending::Rearmed));
                    known.reconsider_at = None;
                }
                Some(entry) if entry.owner.as_ref() != Some(&self.me) => known.has_stirred = false,
                Some(entry) => {
                    let mut orders = shift_file.orders(entry, pace, &zone);
                    orders.recover_errors = shift_file.recover_errors.unwrap_or(!watched.leaves_errors);
                    if std::mem::replace(&mut watched.orders, orders.clone()) != orders {
                        watched.tell(Event::Ordered(Box::new(orders)));
                    }
                    let is_paused = entry.paused == Some(true);
                    if std::mem::replace(&mut watched.is_paused, is_paused) != is_paused {
                        watched.tell(Event::PausedByHand(is_paused));
                    }
                    continue;
                }
            }
            known.watched = None;
        }
        view.first_end = shift_file.armed().iter().map(|entry| shift_file.end_of(entry)).min();
        view.others = shift_file.armed().iter().filter(|entry| all[&entry.id].watched.is_none()).cloned().collect();
    }

    pub(super) fn mirror(&self, session: &str, armed_at: Timestamp, change: impl FnOnce(&mut Mirror)) {
        let mut unmirrored = self.unmirrored.borrow_mut();
        let mirror = unmirrored.entry(session.to_owned()).or_default();
        if mirror.armed_at < armed_at {
            *mirror = Mirror { armed_at, ..Mirror::default() };
        }
        if mirror.armed_at == armed_at {
            change(mirror);
        }
    }
}

fn mirror_of<'a>(mirrors: &'a FxHashMap<String, Mirror>, entry: &Entry) -> Option<&'a Mirror> {
    mirrors.get(&entry.id).filter(|mirror| Some(mirror.armed_at) == entry.armed_at)
}
