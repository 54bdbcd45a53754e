//! A scene's child processes: real ones, and those that a script plays.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Stdio};
use std::rc::Rc;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use async_trait::async_trait;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::StreamExt;
use jiff::Timestamp;

use super::world::World;
use crate::system::machine::{Child, ChildEvent, Command, Facts, Signal};
use crate::testing::ScriptedRun;

/// Something that a process left running may hold its output open for ever.
const LAST_OUTPUT: Duration = Duration::from_secs(10);
/// A process that ends within this has taken no time on the virtual clock.
const NO_TIME: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct RealProcess {
    pub pid: u32,
    exited: Arc<OnceLock<()>>,
}

impl RealProcess {
    pub fn is_running(&self) -> bool {
        self.exited.get().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        let number = match signal {
            Signal::Interrupt => libc::SIGINT,
            Signal::Terminate => libc::SIGTERM,
            Signal::Kill => libc::SIGKILL,
        };
        // SAFETY: `killpg` touches no memory. The group is one that this scene started.
        unsafe { libc::killpg(self.pid as libc::pid_t, number) };
    }

    pub fn kill_and_wait(&self) {
        if self.is_running() {
            self.signal(Signal::Kill);
            self.exited.wait();
        }
    }
}

pub struct RealChild {
    pub process: RealProcess,
    world: Rc<World>,
    events: RefCell<UnboundedReceiver<ChildEvent>>,
    unsent_input: Cell<Option<(ChildStdin, String)>>,
    last_event: RefCell<Option<ChildEvent>>,
}

impl RealChild {
    pub fn start(world: Rc<World>, facts: &Facts, command: &Command) -> io::Result<Self> {
        let mut env = facts.env.clone();
        env.extend(command.env.clone());
        let mut child = std::process::Command::new(on_path(&command.argv[0], &env))
            .args(&command.argv[1..])
            .current_dir(&command.cwd)
            .env_clear()
            .envs(env.into_iter().filter_map(|(name, value)| Some((name, value?))))
            .process_group(0)
            .stdin(if command.stdin.is_empty() { Stdio::null() } else { Stdio::piped() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        world.clock.stand_still(NO_TIME);
        let process = RealProcess { pid: child.id(), exited: Arc::default() };
        let unsent_input = child.stdin.take().map(|pipe| (pipe, command.stdin.clone()));
        let (sender, events) = unbounded();
        let (is_reading, readers) = mpsc::channel();
        relay(child.stdout.take().expect("piped"), |text| ChildEvent::Stdout { text }, &sender, is_reading.clone());
        relay(child.stderr.take().expect("piped"), |text| ChildEvent::Stderr { text }, &sender, is_reading);
        let exited = process.exited.clone();
        thread::spawn(move || {
            let code = child.wait().ok().and_then(|status| status.code());
            exited.get_or_init(|| ());
            let _ = readers.recv_timeout(LAST_OUTPUT);
            let _ = sender.unbounded_send(ChildEvent::Exit { code });
        });
        Ok(Self { process, world, events: events.into(), unsent_input: unsent_input.into(), last_event: None.into() })
    }
}

/// Given a bare name and another PATH, the standard library forks, which is several times slower than spawning.
fn on_path(program: &str, env: &BTreeMap<String, Option<String>>) -> PathBuf {
    let path = env.get("PATH").cloned().flatten().filter(|_| !program.contains('/')).unwrap_or_default();
    let mut places = path.split_terminator(':').map(|dir| Path::new(dir).join(program));
    places.find(|place| place.is_absolute() && place.is_file()).unwrap_or_else(|| program.into())
}

/// Sends each line as an event, and drops `is_reading` at the end.
fn relay(
    pipe: impl Read + Send + 'static,
    event: fn(String) -> ChildEvent,
    sender: &UnboundedSender<ChildEvent>,
    is_reading: mpsc::Sender<()>,
) {
    let sender = sender.clone();
    thread::spawn(move || {
        let mut reader = BufReader::new(pipe);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let _ = sender.unbounded_send(event(String::from_utf8_lossy(&line).into_owned()));
            line.clear();
        }
        drop(is_reading);
    });
}

#[async_trait(?Send)]
impl Child for RealChild {
    fn pid(&self) -> Option<u32> {
        Some(self.process.pid)
    }

    async fn next(&self) -> ChildEvent {
        if let Some(exit) = self.last_event.borrow().clone() {
            return exit;
        }
        if let Some((mut pipe, input)) = self.unsent_input.take() {
            thread::spawn(move || pipe.write_all(input.as_bytes()));
        }
        let next = std::future::poll_fn(|context| self.events.borrow_mut().poll_next_unpin(context));
        let event = self.world.clock.in_real_time(next).await.expect("the exit is always sent");
        if matches!(event, ChildEvent::Exit { .. }) {
            self.last_event.replace(Some(event.clone()));
        }
        event
    }

    fn signal(&self, signal: Signal) {
        self.process.signal(signal);
    }
}

/// Its script runs when it is first listened to, as a real agent starts work only then.
pub struct PlayedChild {
    pid: u32,
    world: Rc<World>,
    script: Cell<Option<Box<dyn FnOnce() -> ScriptedRun>>>,
    ends: Cell<Timestamp>,
    events: RefCell<VecDeque<ChildEvent>>,
}

impl PlayedChild {
    pub fn new(world: Rc<World>, pid: u32, script: impl FnOnce() -> ScriptedRun + 'static) -> Self {
        let ends = world.clock.now().into();
        Self { pid, world, script: Cell::new(Some(Box::new(script))), ends, events: RefCell::default() }
    }
}

#[async_trait(?Send)]
impl Child for PlayedChild {
    fn pid(&self) -> Option<u32> {
        Some(self.pid)
    }

    async fn next(&self) -> ChildEvent {
        let clock = &self.world.clock;
        if let Some(script) = self.script.take().filter(|_| self.world.is_alive(self.pid)) {
            let ScriptedRun { takes, stdout, stderr, code } = script();
            self.ends.set(clock.now() + takes);
            let exit = ChildEvent::Exit { code: Some(code) };
            self.events
                .replace([ChildEvent::Stdout { text: stdout }, ChildEvent::Stderr { text: stderr }, exit].into());
        }
        if self.ends.get() > clock.now() {
            clock.sleep(self.ends.get().duration_since(clock.now())).await;
        }
        self.world.kill(self.pid);
        self.events.borrow_mut().pop_front().unwrap_or(ChildEvent::Exit { code: None })
    }

    fn signal(&self, _signal: Signal) {
        if self.ends.get() > self.world.clock.now() {
            self.ends.set(self.world.clock.now());
            self.events.take();
        }
        self.world.kill(self.pid);
    }
}
