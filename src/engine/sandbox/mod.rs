//! Putting up the walls of [`crate::rules::sandbox`], with `@anthropic-ai/sandbox-runtime`.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Enclosure`] | Some worktrees, with or without walls. It turns a command line into a process to start. |
//! | [`Walls`] | One process, the keeper, that holds the library and its proxy while commands run |
//! | [`AgentShell`] | Walls that stay up for one agent's whole session, and the wrapper that leads into them |

mod agent_shell;
mod borrowing;
mod needs;
pub mod old_caches;
pub mod refusals;
mod survey;
mod trouble;
mod walls;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use jiff::SignedDuration;

pub use self::agent_shell::AgentShell;
pub use self::needs::resolved;
use self::survey::Survey;
pub use self::survey::variables;
pub use self::walls::Walls;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::platform::Platform;
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::checks::Routine;
use crate::rules::sandbox::{self, Layer, LayerKind, Openings, Surroundings};
use crate::system::machine::{Command, Machine};
use crate::system::places::Repository;
use crate::system::{files, process};

const COPY_LIMIT: SignedDuration = SignedDuration::from_mins(20);

/// What is to be enclosed.
pub struct Grounds<'a> {
    pub repository: &'a Repository,
    /// The project's root in the user's checkout.
    pub project: &'a str,
    /// The worktrees in which commands may write. The first is the main one.
    pub dirs: Vec<String>,
    pub routine: &'a Routine,
}

pub struct Enclosure {
    survey: Survey,
    openings: Openings,
    has_borrowed: Cell<bool>,
    /// False only by the user's own choice.
    has_walls: bool,
    /// They go up for the first command.
    walls: RefCell<Option<Rc<Walls>>>,
    variables: RefCell<Vec<(&'static str, String)>>,
    agents_note: OnceCell<String>,
}

/// The enclosures that are in use, by which an agent's folder leads to its walls.
#[derive(Default)]
pub struct Enclosures(RefCell<Vec<Weak<Enclosure>>>);

/// A command line that is ready to start.
pub struct Enclosed {
    pub command: Command,
    /// They must stand until it has ended.
    pub walls: Option<Rc<Walls>>,
}

impl Enclosure {
    pub async fn new(machine: &dyn Machine, grounds: Grounds<'_>) -> Result<Self> {
        let has_walls = match grounds.routine.sandboxed {
            Some(agreed) => agreed,
            None => UserConfig::load(machine).await?.wants_sandbox(),
        };
        Ok(Self {
            openings: grounds.routine.openings.clone(),
            survey: Survey::new(machine, grounds).await,
            has_walls,
            has_borrowed: Cell::default(),
            walls: RefCell::default(),
            variables: RefCell::default(),
            agents_note: OnceCell::new(),
        })
    }

    pub fn has_walls(&self) -> bool {
        self.has_walls
    }

    /// The folder of its own package caches, if it has walls.
    pub fn caches(&self) -> Option<&str> {
        self.has_walls.then_some(&self.survey.caches)
    }

    fn holds(&self, dir: &str) -> bool {
        self.survey.dirs.iter().any(|top| paths::below(top, dir).is_some())
    }

    /// Every command gets it from now on.
    pub fn set_variable(&self, name: &'static str, value: String) {
        self.variables.borrow_mut().push((name, value));
    }

    /// From now on, this file is made when an agent gets walls here, unless it is there.
    pub fn note_agents_in(&self, file: String) {
        self.agents_note.get_or_init(|| file);
    }

    /// Fails, with the remedy, if walls are wanted and cannot stand on this machine.
    pub async fn prove(&self, machine: &dyn Machine) -> Result<()> {
        if self.has_walls {
            self.standing_walls(machine).await?;
        }
        Ok(())
    }

    /// For work that can do without a shell.
    pub async fn walls_stand(&self, machine: &dyn Machine) -> bool {
        self.has_walls && self.prove(machine).await.is_ok()
    }

    pub async fn command(&self, machine: &dyn Machine, cwd: &str, line: &str) -> Result<Enclosed> {
        if self.has_walls {
            let walls = self.standing_walls(machine).await?;
            let command = self.with_variables(walls.command(machine, cwd, line));
            return Ok(Enclosed { command, walls: Some(walls) });
        }
        let mut command = process::shell(machine, cwd, line).with_whole_path();
        let worktree = self.survey.dirs.first().map_or(cwd, String::as_str);
        let users = survey::variables(machine);
        command.env =
            sandbox::changes_without_walls(&users, &self.openings.variables, &self.survey.checkouts, worktree);
        Ok(Enclosed { command: self.with_variables(command), walls: None })
    }

    /// Walls of its own for one agent, so that what it starts lives as long as its session and no longer.
    /// `denied` is what the person's deny rules keep from it.
    pub async fn agent_shell(&self, machine: &dyn Machine, cwd: &str, denied: Vec<String>) -> Result<AgentShell> {
        let walls = self.agents_walls(machine, denied).await?;
        let server = self.with_variables(walls.command(machine, cwd, &AgentShell::server_line(&walls)));
        AgentShell::open(machine, walls, &server, self.survey.dirs.clone()).await
    }

    /// For a line that an agent wrote and no commit holds. Like an agent's shell, it leaves the caches as they were.
    pub async fn agents_command(&self, machine: &dyn Machine, cwd: &str, line: &str) -> Result<Enclosed> {
        let walls = Rc::new(self.agents_walls(machine, Vec::new()).await?);
        Ok(Enclosed { command: self.with_variables(walls.command(machine, cwd, line)), walls: Some(walls) })
    }

    /// With a layer over the caches: an overlay, or a copy where none can be mounted.
    async fn agents_walls(&self, machine: &dyn Machine, denied: Vec<String>) -> Result<Walls> {
        if !self.has_borrowed.get() {
            self.standing_walls(machine).await?;
        }
        if let Some(note) = self.agents_note.get()
            && !files::exists(machine, note).await?
        {
            files::replace_unsynced(machine, note, b"").await?;
        }
        let mut around = Surroundings { denied, ..self.survey.surroundings(machine, &self.openings).await };
        if around.platform == Platform::Linux {
            around.layer = Some(Layer { kind: LayerKind::Overlay, folder: old_caches::new_layer_folder(machine) });
            if let Ok(walls) = self.raise(machine, &around).await {
                return Ok(walls);
            }
        }
        let folder = resolved(machine, &old_caches::new_layer_folder(machine)).await;
        // macOS clones files with `-c`. GNU's `cp` does so by itself where it can.
        let flags = if around.platform == Platform::Macos { "-ac" } else { "-a" };
        let copy = Command::new("/", ["cp", flags, &self.survey.caches, &folder]);
        // It fails for a file that another worktree's install removes meanwhile. What the copy lacks is downloaded.
        process::run(machine, &copy, COPY_LIMIT).await?;
        around.layer = Some(Layer { kind: LayerKind::Copy, folder });
        self.raise(machine, &around).await
    }

    /// Credentials and sockets come and go, and walls cover only those that were there when they went up.
    async fn standing_walls(&self, machine: &dyn Machine) -> Result<Rc<Walls>> {
        let around = self.survey.surroundings(machine, &self.openings).await;
        let standing = self.walls.borrow().clone();
        if let Some(walls) = standing
            && walls.still_fit(machine, &around, &self.openings).await
        {
            return Ok(walls);
        }
        let walls = Rc::new(self.raise(machine, &around).await?);
        if !around.worktrees.is_empty() && !self.has_borrowed.replace(true) {
            walls.borrow_from_users_caches(machine, self.survey.loans()).await;
        }
        self.walls.replace(Some(walls.clone()));
        Ok(walls)
    }

    async fn raise(&self, machine: &dyn Machine, around: &Surroundings) -> Result<Walls> {
        // Where no note can be written, nothing can be pruned either.
        old_caches::note_use(machine, &self.survey.caches).await.ok();
        Walls::raise(machine, around, &self.openings).await
    }

    fn with_variables(&self, command: Command) -> Command {
        let cwd = command.cwd.clone();
        let variables = self.variables.borrow();
        variables.iter().fold(command.env("PWD", cwd), |command, (name, value)| command.env(name, value))
    }
}

impl Enclosures {
    pub fn add(&self, enclosure: &Rc<Enclosure>) {
        let mut all = self.0.borrow_mut();
        all.retain(|earlier| earlier.strong_count() > 0);
        all.push(Rc::downgrade(enclosure));
    }

    /// The latest that holds `dir`.
    pub fn around(&self, dir: &str) -> Option<Rc<Enclosure>> {
        self.0.borrow().iter().rev().filter_map(Weak::upgrade).find(|enclosure| enclosure.holds(dir))
    }
}

/// Fails, with the remedy, if the walls that this project's work needs cannot stand on this machine.
pub async fn probe(machine: &dyn Machine, project: &Project, routine: &Routine) -> Result<()> {
    let Some(repository) = &project.repository else { return Ok(()) };
    let grounds = Grounds { repository, project: &project.root, dirs: Vec::new(), routine };
    Enclosure::new(machine, grounds).await?.prove(machine).await
}
