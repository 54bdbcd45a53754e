//! The processes of one scene: commands of ours, scripted programs and real ones.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;
use std::task::{self, Poll};
use std::time::SystemTime;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use jiff::{SignedDuration, Timestamp};

use super::children::RealProcess;
use super::{AgentCall, Cast, Dir, DiskMachine};
use crate::base::failure::Exit;
use crate::system::machine::{Command, Machine, Signal};
use crate::testing::{RecordedConsole, ScriptedRun, VirtualClock};
use crate::ui::cli;

pub const AGENT_COMMAND: &str = "scripted-agent";
/// Above any real process id, so that none is mistaken for ours.
const FIRST_PID: u32 = 5_000_000;
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(72);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    /// A program has only just started then.
    After,
}

/// A change that a command makes to the world.
#[derive(Debug)]
pub enum Action<'a> {
    Write { path: &'a str, bytes: &'a [u8] },
    Sync { path: &'a str },
    Rename { from: &'a str, to: &'a str },
    Remove { path: &'a str },
    Spawn(&'a Command),
}

/// A command of ours.
#[derive(Clone)]
pub struct Process {
    pub pid: u32,
    pub console: Rc<RecordedConsole>,
    pub(super) exit: Rc<Cell<Option<Exit>>>,
}

type Fake = dyn Fn(&Command) -> Option<ScriptedRun>;
type IsFatal = dyn Fn(Moment, &Action) -> bool;

pub struct World {
    pub clock: Rc<VirtualClock>,
    pub root: Dir,
    pub cast: RefCell<Rc<Cast>>,
    pub fake: RefCell<Rc<Fake>>,
    pub is_fatal: RefCell<Rc<IsFatal>>,
    pub calls: RefCell<Vec<AgentCall>>,
    pub spawned: RefCell<Vec<Command>>,
    pub random: Cell<u64>,
    /// For each file, the real time of its last change and what our clock showed then.
    pub changes: RefCell<BTreeMap<String, (SystemTime, Timestamp)>>,
    /// Each real process, with the id of the command that started it.
    pub real: RefCell<Vec<(u32, RealProcess)>>,
    /// Each live process that is not real, with its parent's id.
    live: RefCell<BTreeMap<u32, Option<u32>>>,
    last_pid: Cell<u32>,
    commands: RefCell<Vec<(u32, LocalBoxFuture<'static, ()>)>>,
}

impl World {
    pub fn new(clock: Rc<VirtualClock>, root: Dir) -> Rc<Self> {
        Rc::new(Self {
            clock,
            root,
            cast: RefCell::new(Rc::new(Cast::building(|_| {}))),
            fake: RefCell::new(Rc::new(|_| None)),
            is_fatal: RefCell::new(Rc::new(|_, _| false)),
            calls: RefCell::default(),
            spawned: RefCell::default(),
            random: Cell::default(),
            changes: RefCell::default(),
            real: RefCell::default(),
            live: RefCell::default(),
            last_pid: FIRST_PID.into(),
            commands: RefCell::default(),
        })
    }

    pub fn new_pid(&self, parent: Option<u32>) -> u32 {
        self.last_pid.update(|pid| pid + 1);
        self.live.borrow_mut().insert(self.last_pid.get(), parent);
        self.last_pid.get()
    }

    pub fn is_alive(&self, pid: u32) -> bool {
        self.live.borrow().contains_key(&pid)
            || self.real.borrow().iter().any(|(_, process)| process.pid == pid && process.is_running())
    }

    pub fn is_idle(&self) -> bool {
        self.commands.borrow().is_empty()
    }

    pub fn start_cli(self: &Rc<Self>, machine: DiskMachine, dir: &str, args: Vec<String>) -> Process {
        let process = Process { pid: machine.facts().pid, console: Rc::default(), exit: Rc::default() };
        let context = machine.context(dir, process.console.clone());
        let world = self.clone();
        let ending = process.clone();
        let command = async move {
            ending.exit.set(Some(cli::run(context, &args).await));
            world.live.borrow_mut().remove(&ending.pid);
        };
        self.commands.borrow_mut().push((process.pid, command.boxed_local()));
        process
    }

    /// It reaches only processes that this scene started.
    pub fn signal(&self, pid: u32, signal: Signal) {
        match self.real.borrow().iter().find(|(_, process)| process.pid == pid) {
            Some((_, process)) => process.signal(signal),
            None => self.kill(pid),
        }
    }

    pub fn kill(&self, pid: u32) {
        self.live.borrow_mut().retain(|own, parent| *own != pid && *parent != Some(pid));
        for (_, process) in self.real.borrow().iter().filter(|(owner, _)| *owner == pid) {
            process.kill_and_wait();
        }
    }

    pub fn end_everything(&self) {
        for (_, process) in self.real.take() {
            process.kill_and_wait();
        }
        drop(self.commands.take());
    }

    /// Polls the commands until `is_done`, and says whether that came. `has_own_work` is for a condition that can
    /// come true with no command left.
    pub fn work_until(&self, is_done: &mut dyn FnMut(&mut task::Context) -> bool, has_own_work: bool) -> bool {
        let mut too_long = pin!(self.clock.sleep(LONGEST_WAIT));
        let work = std::future::poll_fn(|context| {
            self.poll_commands(context);
            if is_done(context) {
                Poll::Ready(true)
            } else if too_long.poll_unpin(context).is_ready() || (self.is_idle() && !has_own_work) {
                Poll::Ready(false)
            } else {
                Poll::Pending
            }
        });
        self.clock.run(work).expect("a scene never halts its clock")
    }

    fn poll_commands(&self, context: &mut task::Context) {
        let mut waiting = Vec::new();
        // A command may start another while it is polled.
        while !self.is_idle() {
            for (pid, mut command) in self.commands.take() {
                if self.is_alive(pid) && command.poll_unpin(context).is_pending() && self.is_alive(pid) {
                    waiting.push((pid, command));
                }
            }
        }
        self.commands.replace(waiting);
    }
}
