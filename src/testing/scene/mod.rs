//! Whole commands, natively: real files, git and sh in a temporary folder, scripted agents and a virtual clock.
//!
//! Every command line is a process of its own to the code under test, but all of them run on the test's thread, and
//! only while the test waits for something. `tests/README.md` has an example.

mod cast;
mod children;
mod dir;
mod machine;
mod output;
pub mod projects;
mod world;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::pin::pin;
use std::rc::Rc;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::cast::{AgentCall, Answer, Cast, Defect};
pub use self::dir::Dir;
pub use self::machine::DiskMachine;
pub use self::output::{Finished, assert_lacks, assert_matches, column, fates, item, text};
use self::world::{AGENT_COMMAND, World};
pub use self::world::{Action, Moment, Process};
use super::{ScriptedRun, VirtualClock};
use crate::system::machine::Command;

/// 22:00 UTC on Monday 2 March 2026.
const START: Timestamp = Timestamp::constant(1_772_488_800, 0);
const GIT_CONFIG: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";

/// A home and a project. It has the methods of the project's [`Dir`] too.
pub struct Scene {
    pub project: Dir,
    pub home: Dir,
    /// Holds the other two.
    pub root: Dir,
    pub clock: Rc<VirtualClock>,
    env: RefCell<BTreeMap<String, String>>,
    world: Rc<World>,
    folder: TempDir,
}

impl Scene {
    /// A repository with these files committed on `main`. Of two files with one name, the later counts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scene = Self::without_project();
        scene.project.init(files);
        scene
    }

    pub fn without_project() -> Self {
        let folder = TempDir::with_prefix("thirdshift-").expect("a temporary folder");
        let path = folder.path().canonicalize().expect("it was just made").to_string_lossy().into_owned();
        let env = environment(&path);
        let root = Dir::new(path, env.clone());
        let clock = Rc::new(VirtualClock::starting_at(START));
        let scene = Self {
            project: root.at("project"),
            home: root.at("home"),
            world: World::new(clock.clone(), root.clone()),
            env: env.into(),
            root,
            clock,
            folder,
        };
        std::fs::create_dir(scene.root.path("tmp")).expect("the folder is ours");
        scene.home.write(".gitconfig", GIT_CONFIG);
        scene.set_user_config(json!({}));
        scene
    }

    /// Replaces the user's own config with these keys, and the scripted agents.
    pub fn set_user_config(&self, mut config: Value) {
        config["agents"]["command"] = AGENT_COMMAND.into();
        // The sandbox's keeper is a part of the Node package.
        if config["sandbox"].is_null() {
            config["sandbox"] = false.into();
        }
        self.home.write(".config/thirdshift/config.json", config.to_string());
    }

    /// For the commands that start from now on. An empty value counts as unset.
    pub fn set_variable(&self, name: &str, value: &str) {
        self.env.borrow_mut().insert(name.into(), value.into());
    }

    /// Who plays the agents from now on.
    pub fn cast(&self, cast: Cast) {
        self.world.cast.replace(Rc::new(cast));
    }

    /// `script` sees every program that is about to start, and plays those that it does not return `None` for.
    /// That is how a check takes an hour, or git fails.
    pub fn fake(&self, script: impl Fn(&Command) -> Option<ScriptedRun> + 'static) {
        self.world.fake.replace(Rc::new(script));
    }

    /// Kills a command, and all that it started, at each moment for which `is_fatal` says so.
    pub fn kill_when(&self, is_fatal: impl Fn(Moment, &Action) -> bool + 'static) {
        self.world.is_fatal.replace(Rc::new(is_fatal));
    }

    /// Every call to an agent, oldest first.
    pub fn calls(&self) -> Vec<AgentCall> {
        self.world.calls.borrow().clone()
    }

    pub fn calls_to(&self, role: &str) -> Vec<AgentCall> {
        self.calls().into_iter().filter(|call| call.role() == role).collect()
    }

    pub fn last_call(&self) -> AgentCall {
        self.calls().pop().expect("an agent was called")
    }

    /// The calls of each role, as in `{ "builder": 1 }`.
    pub fn counts(&self) -> Value {
        let mut counts = BTreeMap::<String, u32>::new();
        for call in self.calls() {
            *counts.entry(call.role().into()).or_default() += 1;
        }
        json!(counts)
    }

    pub fn forget_calls(&self) {
        self.world.calls.take();
    }

    /// Every program that a command has started, oldest first.
    pub fn spawned(&self) -> Vec<Command> {
        self.world.spawned.borrow().clone()
    }

    /// How often a command has had a shell run this line, or one that begins with it.
    pub fn times_run(&self, line: &str) -> usize {
        self.spawned().iter().filter(|command| command.argv.last().is_some_and(|last| last.starts_with(line))).count()
    }

    /// Runs a command line in the project, with nobody to ask.
    pub fn cli(&self, args: &[&str]) -> Finished {
        self.finish(&self.start(args))
    }

    /// The same, with a person who gives these answers in turn.
    pub fn cli_answering(&self, args: &[&str], answers: &[&str]) -> Finished {
        let process = self.start(args);
        process.console.answers.borrow_mut().extend(answers.iter().map(|answer| answer.to_string()));
        self.finish(&process)
    }

    /// The same with `--json`. Index the result to read what it printed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Finished {
        let finished = self.cli(&[args, &["--json"]].concat());
        assert!(finished.was_killed() || !finished.json.is_null(), "{args:?} printed no JSON:\n{finished}");
        finished
    }

    /// A command that goes on whenever the test waits.
    pub fn start(&self, args: &[&str]) -> Process {
        // Of two commands, one is always the later.
        self.clock.set(self.clock.now() + SignedDuration::from_millis(1));
        self.world.start_cli(self.machine(), &self.project.dir, args.iter().map(|arg| arg.to_string()).collect())
    }

    pub fn finish(&self, process: &Process) -> Finished {
        self.wait_until(|| !self.is_alive(process.pid));
        Finished::of(process)
    }

    /// As `kill -9` of the command and of all that it started.
    pub fn kill(&self, process: &Process) {
        self.world.kill(process.pid);
    }

    pub fn is_alive(&self, pid: u32) -> bool {
        self.world.is_alive(pid)
    }

    /// Lets the commands work until `is_done`.
    #[track_caller]
    pub fn wait_until(&self, is_done: impl Fn() -> bool) {
        assert!(self.world.work_until(&mut |_| is_done(), false), "every command ended, or worked for days, first");
    }

    /// Lets the commands work until the next call to this role begins. Its answer comes a minute later.
    #[track_caller]
    pub fn wait_for_call(&self, role: &str) -> AgentCall {
        let before = self.calls_to(role).len();
        self.wait_until(|| self.calls_to(role).len() > before);
        self.calls_to(role).swap_remove(before)
    }

    /// Lets the commands work until all have ended, detached ones too.
    pub fn wait_for_all(&self) {
        self.wait_until(|| self.world.is_idle());
    }

    /// Lets the commands work for this long.
    pub fn pass(&self, span: SignedDuration) {
        self.block_on(self.clock.sleep(span));
    }

    /// A new process on this machine, for calling the library with [`Self::block_on`].
    pub fn machine(&self) -> DiskMachine {
        DiskMachine::new(self.world.clone(), self.env.borrow().clone())
    }

    pub fn block_on<T>(&self, task: impl Future<Output = T>) -> T {
        let mut task = pin!(futures_util::future::maybe_done(task));
        self.world.work_until(&mut |context| task.poll_unpin(context).is_ready(), true);
        task.take_output().expect("the task ends within days")
    }

    /// `run ARGS`, with the `--accept` that its digest calls for, started.
    #[track_caller]
    pub fn start_run(&self, args: &[&str]) -> Process {
        let plain: Vec<&str> = args.iter().copied().filter(|arg| !["--json", "--detach"].contains(arg)).collect();
        let dry_run = self.json(&[&["run"], &plain[..], &["--dry-run"]].concat());
        let fingerprint = dry_run["fingerprint"].as_str().unwrap_or("none");
        self.start(&[&["run"], args, &["--accept", fingerprint]].concat())
    }

    /// The same with `--json`, to its end.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Finished {
        self.finish(&self.start_run(&[args, &["--json"]].concat()))
    }

    /// `night ARGS`, for 8 hours unless they say otherwise, with the `--accept` that its digest calls for, started.
    #[track_caller]
    pub fn start_night(&self, args: &[&str]) -> Process {
        let has_end = args.contains(&"--for") || args.contains(&"--until");
        let end: &[&str] = if has_end { &[] } else { &["--for", "8h"] };
        let words = [&["night"], args, end].concat();
        let refusal = self.cli(&[&words[..], &["--accept", "none"]].concat());
        let Some((_, rest)) = refusal.stderr.split_once("The fingerprint is ") else {
            panic!("the night asks for no agreement:\n{refusal}");
        };
        let fingerprint: String = rest.chars().take_while(char::is_ascii_alphanumeric).collect();
        self.start(&[&words[..], &["--accept", &fingerprint]].concat())
    }

    /// The same with `--json`, to its end.
    #[track_caller]
    pub fn night(&self, args: &[&str]) -> Finished {
        self.finish(&self.start_night(&[args, &["--json"]].concat()))
    }
}

impl Deref for Scene {
    type Target = Dir;

    fn deref(&self) -> &Dir {
        &self.project
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.world.end_everything();
        if std::env::var_os("THIRDSHIFT_TEST_KEEP").is_some() {
            self.folder.disable_cleanup(true);
            eprintln!("Kept {}", self.root.dir);
        }
    }
}

/// Nothing of the developer's gets through but PATH, so no real key, proxy or config can.
fn environment(root: &str) -> BTreeMap<String, String> {
    let path = std::env::var("PATH").unwrap_or_default();
    let variables = [
        ("PATH", format!("{root}/bin:{path}")),
        ("HOME", format!("{root}/home")),
        ("TMPDIR", format!("{root}/tmp")),
        ("LANG", "C.UTF-8".into()),
        ("TZ", "UTC".into()),
        ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ("GIT_TEST_FSYNC", "0".into()),
        ("GIT_TERMINAL_PROMPT", "0".into()),
        ("npm_config_offline", "true".into()),
    ];
    variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
