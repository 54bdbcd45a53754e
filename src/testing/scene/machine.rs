//! A [`Machine`] over real files and programs, whose clock and agents are the scene's.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use super::children::{PlayedChild, RealChild};
use super::world::{AGENT_COMMAND, World};
use super::{Action, AgentCall, Moment};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::system::context::{Caller, Context};
use crate::system::machine::*;
use crate::system::repairs::Repairs;
use crate::testing::RecordedConsole;

/// They would reach outside the scene. [`super::Scene::fake`] can play them.
const NOT_INSTALLED: [&str; 5] = ["claude", "opencode", "gh", "systemd-inhibit", "caffeinate"];

/// One process in a scene.
#[derive(Clone)]
pub struct DiskMachine {
    facts: Facts,
    repairs: Rc<Repairs>,
    world: Rc<World>,
}

impl DiskMachine {
    pub(super) fn new(world: Rc<World>, env: BTreeMap<String, String>) -> Self {
        let facts = Facts {
            pid: world.new_pid(None),
            platform: if cfg!(target_os = "macos") { Platform::Macos } else { Platform::Linux },
            home: env["HOME"].clone(),
            package_root: concat!(env!("CARGO_MANIFEST_DIR"), "/pkg").into(),
            node: "node".into(),
            env: env.into_iter().map(|(name, value)| (name, Some(value))).collect(),
        };
        Self { facts, repairs: Rc::default(), world }
    }

    pub fn context(&self, dir: &str, console: Rc<RecordedConsole>) -> Context {
        Context { machine: Rc::new(self.clone()), console, dir: dir.into(), caller: Caller::Process }
    }

    /// Makes one change, unless the process is killed first.
    async fn act<T>(&self, action: Action<'_>, name: &str, work: impl FnOnce() -> io::Result<T>) -> MachineResult<T> {
        self.survive(Moment::Before, &action).await;
        let result = named(name, work());
        self.survive(Moment::After, &action).await;
        result
    }

    async fn survive(&self, moment: Moment, action: &Action<'_>) {
        let is_fatal = self.world.is_fatal.borrow().clone();
        if !self.world.is_alive(self.facts.pid) || is_fatal(moment, action) {
            self.world.kill(self.facts.pid);
            std::future::pending().await
        }
    }

    /// When a file changed, by the scene's clock. A change by another program counts from when we first see it.
    fn changed_at(&self, path: &str, found: &fs::Metadata) -> io::Result<Timestamp> {
        let real = found.modified()?;
        let mut changes = self.world.changes.borrow_mut();
        let change = changes.entry(path.into()).or_insert((real, self.now()));
        if change.0 != real {
            *change = (real, self.now());
        }
        Ok(change.1)
    }

    fn note_change(&self, path: &str) -> io::Result<()> {
        let real = fs::symlink_metadata(path)?.modified()?;
        self.world.changes.borrow_mut().insert(path.into(), (real, self.now()));
        Ok(())
    }

    fn start(&self, command: &Command) -> io::Result<Box<dyn Child>> {
        let world = self.world.clone();
        world.spawned.borrow_mut().push(command.clone());
        let fake = world.fake.borrow().clone();
        if let Some(run) = fake(command) {
            let pid = world.new_pid(Some(self.facts.pid));
            return Ok(Box::new(PlayedChild::new(world, pid, move || run)));
        }
        if command.argv.iter().any(|word| word.contains(AGENT_COMMAND)) {
            return self.start_agent(command);
        }
        if NOT_INSTALLED.contains(&command.argv[0].as_str()) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let child = RealChild::start(world, &self.facts, &command.as_started(&self.facts))?;
        self.world.real.borrow_mut().push((self.facts.pid, child.process.clone()));
        Ok(Box::new(child))
    }

    fn start_agent(&self, command: &Command) -> io::Result<Box<dyn Child>> {
        fs::metadata(&command.cwd)?;
        let world = self.world.clone();
        let pid = world.new_pid(Some(self.facts.pid));
        let call = AgentCall::new(command, pid, &world.root);
        let script = move || {
            world.calls.borrow_mut().push(call.clone());
            let cast = world.cast.borrow().clone();
            cast.play(&call)
        };
        Ok(Box::new(PlayedChild::new(self.world.clone(), pid, script)))
    }
}

#[async_trait(?Send)]
impl Machine for DiskMachine {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn repairs(&self) -> &Repairs {
        &self.repairs
    }

    fn now(&self) -> Timestamp {
        self.world.clock.time_of_day()
    }

    fn awake_time(&self) -> SignedDuration {
        self.world.clock.now().as_duration()
    }

    fn time_zone(&self) -> TimeZone {
        self.facts.var("TZ").and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }

    fn random(&self) -> u64 {
        crate::testing::memory_machine::next_random(&self.world.random)
    }

    async fn sleep(&self, span: SignedDuration) {
        self.world.clock.sleep(span).await;
    }

    async fn read(&self, path: &str) -> MachineResult<Vec<u8>> {
        named(path, fs::read(path))
    }

    async fn write(&self, path: &str, bytes: &[u8], options: WriteOptions) -> MachineResult<()> {
        let write = || {
            fs::create_dir_all(paths::join(path, ".."))?;
            let mut open = fs::OpenOptions::new();
            match options.mode {
                WriteMode::Overwrite => open.write(true).create(true).truncate(true),
                WriteMode::CreateNew => open.write(true).create_new(true),
                WriteMode::Append => open.append(true).create(true),
            };
            open.mode(options.permissions.unwrap_or(0o666)).open(path)?.write_all(bytes)?;
            self.note_change(path)
        };
        self.act(Action::Write { path, bytes }, path, write).await
    }

    /// No test cuts the power, so it only shows the action to [`super::Scene::kill_when`].
    async fn sync(&self, path: &str) {
        self.survive(Moment::After, &Action::Sync { path }).await;
    }

    async fn rename(&self, from: &str, to: &str) -> MachineResult<()> {
        self.act(Action::Rename { from, to }, from, || fs::rename(from, to).and_then(|()| self.note_change(to))).await
    }

    async fn remove(&self, path: &str) -> MachineResult<()> {
        let remove = || if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) };
        self.act(Action::Remove { path }, path, remove).await
    }

    async fn list(&self, dir: &str) -> MachineResult<Vec<DirEntry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok(DirEntry { name: entry.file_name().to_string_lossy().into_owned(), kind: kind_of(entry.file_type()?) })
        };
        let mut entries: Vec<DirEntry> = named(dir, fs::read_dir(dir).and_then(|all| all.map(describe).collect()))?;
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(entries)
    }

    async fn stat(&self, path: &str) -> MachineResult<Stat> {
        let found = named(path, fs::metadata(path))?;
        Ok(Stat {
            kind: kind_of(found.file_type()),
            size: found.len(),
            mtime_ms: named(path, self.changed_at(path, &found))?.as_millisecond() as f64,
            permissions: Some(found.permissions().mode() & 0o777),
        })
    }

    async fn real_path(&self, path: &str) -> MachineResult<String> {
        Ok(named(path, fs::canonicalize(path))?.to_string_lossy().into_owned())
    }

    async fn spawn(&self, command: &Command) -> MachineResult<Box<dyn Child>> {
        self.act(Action::Spawn(command), &command.argv[0], || self.start(command)).await
    }

    /// Only our own CLI can be detached. It prints to its own console, not to the log.
    async fn spawn_detached(&self, command: &Command, _log: &str) -> MachineResult<u32> {
        let start = || {
            if !command.argv.get(1).is_some_and(|script| script.ends_with("bin/thirdshift")) {
                return Err(io::ErrorKind::NotFound.into());
            }
            let mut machine = Self { repairs: Rc::default(), ..self.clone() };
            machine.facts.pid = self.world.new_pid(None);
            machine.facts.env.extend(command.env.clone());
            Ok(self.world.start_cli(machine, &command.cwd, command.argv[2..].to_vec()).pid)
        };
        self.act(Action::Spawn(command), &command.argv[0], start).await
    }

    async fn is_alive(&self, pid: u32) -> bool {
        self.world.is_alive(pid)
    }

    async fn signal_tree(&self, pid: u32, signal: Signal) {
        self.world.signal(pid, signal);
    }
}

fn kind_of(kind: fs::FileType) -> FileKind {
    if kind.is_file() {
        FileKind::File
    } else if kind.is_dir() {
        FileKind::Dir
    } else {
        FileKind::Other
    }
}

fn named<T>(name: &str, result: io::Result<T>) -> MachineResult<T> {
    result.map_err(|error| {
        let kind = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => MachineErrorKind::NotFound,
            io::ErrorKind::AlreadyExists => MachineErrorKind::AlreadyExists,
            _ => MachineErrorKind::Other,
        };
        MachineError { kind, message: format!("{name}: {error}") }
    })
}
