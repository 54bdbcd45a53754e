//! Shifts at work: [`crate::rules::shift`]'s machines, given files, timers and a host.
//!
//! Each plugin instance has one [`Supervisor`]. It polls the shift file, adopts the sessions that are its to run,
//! and runs one task for each. An event from any other session touches only memory.

mod adopt;
pub mod arming;
pub mod overview;
pub mod presence;
mod proposal;
mod runner;
mod sessions;
mod store;
mod sync;
mod tree;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_channel::mpsc::UnboundedSender;
use futures_channel::oneshot;
use futures_util::lock::Mutex;
use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

pub use self::proposal::Proposal;
pub use self::sessions::{Description, Neighbours, Sessions};
pub use self::store::Store;
use crate::rules::shift::events::{Ask, Event, Now, Orders, Pace};
use crate::rules::shift::phrases;
use crate::rules::shift::record::Ending;
use crate::rules::shift::shift_file::Owner;
use crate::system::host::Adapter;
use crate::system::machine::{Facts, Machine};
use crate::system::tasks::Tasks;

pub struct Supervisor {
    machine: Rc<dyn Machine>,
    adapter: Rc<dyn Adapter>,
    pub sessions: Rc<dyn Sessions>,
    tasks: Tasks,
    me: Owner,
    /// Under `claude -p` nobody can step in, and the process ends when no hook holds it.
    pub is_headless: bool,
    known: RefCell<FxHashMap<String, Known>>,
    /// What the shift file has yet to be told, by session.
    unmirrored: RefCell<FxHashMap<String, sync::Mirror>>,
    has_heard_stop_phrase: Cell<bool>,
    has_new_faces: Cell<bool>,
    view: Mutex<sync::View>,
}

/// A session that has shown itself in this process, or is on the shift file.
#[derive(Default)]
struct Known {
    watched: Option<Watched>,
    /// Hears the cost of a turn that has outlasted its shift's end time.
    last_turn: Option<UnboundedSender<Event>>,
    is_in_turn: bool,
    is_listed: bool,
    /// When it last did anything here.
    seen_at: Option<Timestamp>,
    /// It has worked here since we last thought about adopting it.
    has_stirred: bool,
    /// By [`Machine::awake_time`].
    reconsider_at: Option<SignedDuration>,
    /// How many looks in a row found its owner alive and silent.
    silent_looks: u32,
    typed_at: Option<Timestamp>,
    /// A person wrote to it while it was on shift, and no watch of ours has heard.
    has_unheard_message: bool,
    asks: Vec<Ask>,
}

/// Dropping it ends the session's task, and not its shift.
struct Watched {
    events: UnboundedSender<Event>,
    armed_at: Timestamp,
    orders: Orders,
    leaves_errors: bool,
    /// The check commands that the person allowed at arming.
    allowed: Vec<String>,
    /// As the shift file last had it, so that an edit shows.
    is_paused: bool,
    holders: Vec<oneshot::Sender<()>>,
}

pub fn is_switched_off(facts: &Facts) -> bool {
    facts.var("OC_NIGHT_SHIFT").is_some_and(|value| value.trim() == "0")
}

impl Supervisor {
    pub fn start(
        machine: Rc<dyn Machine>,
        adapter: Rc<dyn Adapter>,
        sessions: Rc<dyn Sessions>,
        tasks: Tasks,
        is_headless: bool,
    ) -> Rc<Self> {
        let supervisor = Rc::new(Self {
            me: Owner { host: adapter.name(), pid: machine.facts().pid, instance: machine.random() as u32 },
            machine,
            adapter,
            sessions,
            tasks,
            is_headless,
            known: RefCell::default(),
            unmirrored: RefCell::default(),
            has_heard_stop_phrase: Cell::default(),
            has_new_faces: Cell::default(),
            view: Mutex::default(),
        });
        supervisor.tasks.spawn(supervisor.clone().poll());
        supervisor
    }

    /// Passes on what a session did; [`Event::Wake`] only says that it exists.
    /// A subagent's prompts come under its top session's id.
    pub fn hear(&self, session: &str, event: Event) {
        let mut all = self.known.borrow_mut();
        let known = match all.get_mut(session) {
            Some(known) => known,
            None => all.entry(session.to_owned()).or_default(),
        };
        match &event {
            Event::Typed => {
                known.typed_at = Some(self.machine.now());
                known.has_stirred = true;
                known.has_unheard_message = known.is_listed && known.watched.is_none();
            }
            // Looking in from a second window takes no session from the host that is running it.
            Event::Attended => (known.typed_at, known.reconsider_at) = (Some(self.machine.now()), None),
            Event::Aborted => known.has_unheard_message = false,
            Event::Busy => known.has_stirred = true,
            Event::Asked(ask) if known.asks.iter().all(|open| open.id != ask.id) => known.asks.push(ask.clone()),
            Event::AskClosed { id } => known.asks.retain(|ask| ask.id != *id),
            _ => {}
        }
        known.follow_turn(&event);
        if known.seen_at.is_none() || event == Event::Idle {
            known.seen_at = Some(self.machine.now());
            self.has_new_faces.set(true);
        }
        if let Some(watched) = known.watched.as_ref().filter(|_| event != Event::Wake) {
            watched.tell(event);
        }
    }

    /// A message from the session's user.
    pub fn typed(self: &Rc<Self>, session: &str, text: &str) {
        let is_listed = self.known.borrow().get(session).is_some_and(|known| known.is_listed);
        if !(is_listed && phrases::is_stop_phrase(text)) {
            return self.hear(session, Event::Typed);
        }
        self.has_heard_stop_phrase.set(true);
        let known = self.known.borrow();
        known.values().flat_map(|known| &known.watched).for_each(|w| w.tell(Event::Stop(Ending::StopPhrase)));
        let this = self.clone();
        self.tasks.spawn(async move { drop(this.sync().await) });
    }

    /// Reports a session idle, and returns once it has been sent on or nothing more will be sent to it.
    pub fn hold(&self, session: &str) -> Option<oneshot::Receiver<()>> {
        let mut known = self.known.borrow_mut();
        let known = known.get_mut(session)?;
        known.follow_turn(&Event::Idle);
        let watched = known.watched.as_mut()?;
        let (holder, released) = oneshot::channel();
        watched.holders.push(holder);
        watched.tell(Event::Idle);
        Some(released)
    }

    /// The only permission that a shift ever grants.
    pub fn allows(&self, session: &str, command: &str) -> bool {
        let known = self.known.borrow();
        let watched = known.get(session).and_then(|known| known.watched.as_ref());
        watched.is_some_and(|watched| watched.allowed.iter().any(|line| line == command.trim()))
    }

    pub fn is_watching(&self, session: &str) -> bool {
        self.known.borrow().get(session).is_some_and(|known| known.watched.is_some())
    }

    pub fn is_counting_cost(&self, session: &str) -> bool {
        self.known.borrow().get(session).is_some_and(|known| known.watched.is_some() || known.last_turn.is_some())
    }

    fn pace(&self) -> Pace {
        let set = |name| {
            Some(SignedDuration::from_millis(self.machine.facts().var(name)?.trim().parse::<u32>().ok()?.into()))
        };
        let usual = Pace::default();
        let delay = set("OC_NIGHT_DELAY_MS").unwrap_or(usual.delay);
        let least_gap = set("OC_NIGHT_MIN_INTERVAL_MS").unwrap_or(usual.least_gap);
        let first_backoff = least_gap.max(SignedDuration::from_secs(1));
        if self.is_headless {
            let none = SignedDuration::ZERO;
            return Pace { settle: none, delay: none, least_gap: none, first_backoff };
        }
        Pace { settle: delay.clamp(SignedDuration::from_millis(100), usual.settle), delay, least_gap, first_backoff }
    }

    fn now(&self) -> Now {
        Now { wall: self.machine.now(), awake: self.machine.awake_time(), random: self.machine.random() }
    }
}

impl Known {
    fn follow_turn(&mut self, event: &Event) {
        match event {
            Event::Busy => self.is_in_turn = true,
            Event::Idle | Event::Aborted => {
                self.is_in_turn = false;
                self.last_turn = None;
            }
            // From here on the turn is the person's own.
            Event::Typed => self.last_turn = None,
            Event::Spent { .. } if let Some(last_turn) = &self.last_turn => {
                // It fails only once the task has ended.
                let _ = last_turn.unbounded_send(event.clone());
            }
            _ => {}
        }
    }
}

impl Watched {
    fn tell(&self, event: Event) {
        // It fails only once the shift has ended.
        let _ = self.events.unbounded_send(event);
    }
}
