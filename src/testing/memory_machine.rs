//! A [`Machine`] whose files are a map and whose processes are scripted.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use super::{RecordedConsole, VirtualClock};
use crate::base::failure::Exit;
use crate::base::paths;
use crate::system::context::{Caller, Context};
use crate::system::machine::*;
use crate::system::repairs::Repairs;
use crate::ui::cli;

/// One process on a machine in memory. Clones and [`Self::another_process`] share the machine.
#[derive(Clone)]
pub struct MemoryMachine {
    pub facts: Facts,
    pub zone: TimeZone,
    pub clock: Rc<VirtualClock>,
    world: Rc<World>,
}

#[derive(Debug, Clone, Default)]
pub struct ScriptedRun {
    pub takes: SignedDuration,
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

type Script = dyn Fn(&Command) -> Option<ScriptedRun>;

#[derive(Default)]
struct World {
    files: RefCell<BTreeMap<String, (Vec<u8>, Timestamp)>>,
    live: RefCell<BTreeSet<u32>>,
    last_pid: Cell<u32>,
    repairs: Repairs,
    random: Cell<u64>,
    script: RefCell<Option<Rc<Script>>>,
    spawned: RefCell<Vec<Command>>,
    file_calls: Cell<usize>,
    changes_before_crash: Cell<Option<usize>>,
}

impl Default for MemoryMachine {
    /// A Linux machine in UTC, at 22:00 on Monday 2 March 2026.
    fn default() -> Self {
        let facts = Facts {
            home: "/home/user".into(),
            package_root: "/opt/thirdshift".into(),
            node: "node".into(),
            ..Facts::default()
        };
        let clock = Rc::new(VirtualClock::starting_at(Timestamp::constant(1_772_488_800, 0)));
        Self { facts, zone: TimeZone::UTC, clock, world: Rc::default() }.another_process()
    }
}

impl MemoryMachine {
    pub fn another_process(&self) -> Self {
        Self { facts: Facts { pid: self.world.new_pid(), ..self.facts.clone() }, ..self.clone() }
    }

    pub fn with_var(mut self, name: &str, value: &str) -> Self {
        self.facts.env.insert(name.into(), Some(value.into()));
        self
    }

    pub fn seed(&self, seed: u64) {
        self.world.random.set(seed);
    }

    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.world.files.borrow_mut().insert(path.into(), (bytes.into(), self.now()));
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.world.files.borrow().get(path).map(|(bytes, _)| String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        self.world.files.borrow().iter().map(|(path, (bytes, _))| (path.clone(), bytes.clone())).collect()
    }

    pub fn file_calls(&self) -> usize {
        self.world.file_calls.get()
    }

    /// `script` plays every program. It returns `None` for one that is not installed.
    pub fn script(&self, script: impl Fn(&Command) -> Option<ScriptedRun> + 'static) {
        self.world.script.replace(Some(Rc::new(script)));
    }

    pub fn spawned(&self) -> Vec<Command> {
        self.world.spawned.borrow().clone()
    }

    /// Lets `changes` writes, renames and removals through, and kills the process that tries the next.
    pub fn crash_after(&self, changes: Option<usize>) {
        self.world.changes_before_crash.set(changes);
    }

    pub fn kill(&self) {
        self.world.live.borrow_mut().remove(&self.facts.pid);
    }

    /// Runs `task` to its end in virtual time.
    pub fn run<T>(&self, task: impl Future<Output = T>) -> T {
        self.clock.run(task).expect("the process was killed")
    }

    /// Runs a command line in `dir`, with nobody to ask. Returns the exit, stdout and stderr.
    pub fn cli(&self, dir: &str, args: &[&str]) -> (Exit, String, String) {
        let console = Rc::new(RecordedConsole::default());
        let args: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
        let exit = self.run(cli::run(self.context(dir, console.clone()), &args));
        (exit, console.out.take(), console.err.take())
    }

    pub fn context(&self, dir: &str, console: Rc<RecordedConsole>) -> Context {
        Context { machine: Rc::new(self.clone()), console, dir: dir.into(), caller: Caller::Process }
    }

    fn look(&self) -> std::cell::RefMut<'_, BTreeMap<String, (Vec<u8>, Timestamp)>> {
        self.world.file_calls.update(|calls| calls + 1);
        self.world.files.borrow_mut()
    }

    async fn survive(&self) {
        let left = self.world.changes_before_crash.get();
        self.world.changes_before_crash.set(left.and_then(|left| left.checked_sub(1)));
        if left == Some(0) || self.clock.is_halted() {
            self.kill();
            self.clock.halt().await
        }
    }
}

impl World {
    fn new_pid(&self) -> u32 {
        self.last_pid.update(|pid| pid + 1);
        self.live.borrow_mut().insert(self.last_pid.get());
        self.last_pid.get()
    }
}

#[async_trait(?Send)]
impl Machine for MemoryMachine {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn repairs(&self) -> &Repairs {
        &self.world.repairs
    }

    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn time_zone(&self) -> TimeZone {
        self.zone.clone()
    }

    fn random(&self) -> u64 {
        next_random(&self.world.random)
    }

    async fn sleep(&self, span: SignedDuration) {
        self.clock.sleep(span).await;
    }

    async fn read(&self, path: &str) -> MachineResult<Vec<u8>> {
        self.look().get(path).map(|(bytes, _)| bytes.clone()).ok_or_else(|| missing(path))
    }

    async fn write(&self, path: &str, bytes: &[u8], options: WriteOptions) -> MachineResult<()> {
        self.survive().await;
        let mut files = self.look();
        let mut content = match (options.mode, files.get_mut(path)) {
            (WriteMode::CreateNew, Some(_)) => {
                return Err(MachineError { kind: MachineErrorKind::AlreadyExists, message: format!("{path} exists") });
            }
            (WriteMode::Append, Some((before, _))) => std::mem::take(before),
            _ => Vec::new(),
        };
        content.extend_from_slice(bytes);
        files.insert(path.into(), (content, self.now()));
        Ok(())
    }

    async fn rename(&self, from: &str, to: &str) -> MachineResult<()> {
        self.survive().await;
        let mut files = self.look();
        let file = files.remove(from).ok_or_else(|| missing(from))?;
        files.insert(to.into(), file);
        Ok(())
    }

    async fn remove(&self, path: &str) -> MachineResult<()> {
        self.survive().await;
        self.look().remove(path).map(drop).ok_or_else(|| missing(path))
    }

    async fn list(&self, dir: &str) -> MachineResult<Vec<DirEntry>> {
        let files = self.look();
        let mut entries: Vec<DirEntry> = inside(&files, dir)
            .map(|rest| match rest.split_once('/') {
                Some((name, _)) => DirEntry { name: name.into(), kind: FileKind::Dir },
                None => DirEntry { name: rest.into(), kind: FileKind::File },
            })
            .collect();
        entries.dedup();
        if entries.is_empty() { Err(missing(dir)) } else { Ok(entries) }
    }

    async fn stat(&self, path: &str) -> MachineResult<Stat> {
        let files = self.look();
        let (kind, size, modified) = match files.get(path) {
            Some((bytes, modified)) => (FileKind::File, bytes.len() as u64, *modified),
            None if inside(&files, path).next().is_some() => (FileKind::Dir, 0, Timestamp::UNIX_EPOCH),
            None => return Err(missing(path)),
        };
        Ok(Stat { kind, size, mtime_ms: modified.as_millisecond() as f64, permissions: None })
    }

    async fn real_path(&self, path: &str) -> MachineResult<String> {
        self.stat(path).await.map(|_| path.to_owned())
    }

    async fn spawn(&self, command: &Command) -> MachineResult<Box<dyn Child>> {
        let script = self.world.script.borrow().clone();
        let run = script.and_then(|script| script(command)).ok_or_else(|| missing(&command.argv[0]))?;
        self.world.spawned.borrow_mut().push(command.clone());
        let events = [ChildEvent::Stdout { text: run.stdout }, ChildEvent::Stderr { text: run.stderr }];
        Ok(Box::new(ScriptedChild {
            machine: self.another_process(),
            ends: (self.now() + run.takes).into(),
            events: RefCell::new(events.into()),
            code: Some(run.code).into(),
        }))
    }

    async fn spawn_detached(&self, command: &Command, _log: &str) -> MachineResult<u32> {
        Ok(self.spawn(command).await?.pid().expect("scripted processes have ids"))
    }

    async fn is_alive(&self, pid: u32) -> bool {
        self.world.live.borrow().contains(&pid)
    }

    async fn signal_tree(&self, pid: u32, _signal: Signal) {
        self.world.live.borrow_mut().remove(&pid);
    }
}

struct ScriptedChild {
    machine: MemoryMachine,
    ends: Cell<Timestamp>,
    events: RefCell<VecDeque<ChildEvent>>,
    code: Cell<Option<i32>>,
}

#[async_trait(?Send)]
impl Child for ScriptedChild {
    fn pid(&self) -> Option<u32> {
        Some(self.machine.facts.pid)
    }

    async fn next(&self) -> ChildEvent {
        if self.ends.get() > self.machine.now() {
            self.machine.sleep(self.ends.get().duration_since(self.machine.now())).await;
        }
        self.machine.kill();
        self.events.borrow_mut().pop_front().unwrap_or(ChildEvent::Exit { code: self.code.get() })
    }

    fn signal(&self, _signal: Signal) {
        if self.ends.get() > self.machine.now() {
            self.ends.set(self.machine.now());
            self.events.take();
            self.code.set(None);
        }
        self.machine.kill();
    }
}

pub(super) fn next_random(state: &Cell<u64>) -> u64 {
    state.update(|state| state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    state.get().rotate_left(32)
}

fn inside<'a, T>(files: &'a BTreeMap<String, T>, dir: &'a str) -> impl Iterator<Item = &'a str> {
    let first = format!("{}/", dir.trim_end_matches('/'));
    files.range(first..).map_while(move |(path, _)| paths::below(dir, path))
}

fn missing(path: &str) -> MachineError {
    MachineError { kind: MachineErrorKind::NotFound, message: format!("{path}: no such file or folder") }
}
