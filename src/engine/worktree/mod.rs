//! A worktree that works: installed, set up, with a slot of its own, and committed to only by us.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Worktree`] | Opening and closing; the head, and the git commands that move it |
//! | [`Shell`] | Running the project's command lines in it |
//! | [`SetUp`] | The copies, the install and the set-up, and the record of what they made |
//! | [`Installed`] | Noticing that a command has changed what those made |
//! | [`Shelf`] | Keeping the ignored files that agents wrote away from the checks |
//! | [`Nested`] | Submodules, and repositories that an agent began inside it |
//! | [`Workbench`] | One worktree for several jobs in turn |

mod build_cache;
pub mod filters;
pub mod folders;
mod head;
mod installed;
pub mod nested;
pub mod place;
mod set_up;
mod shelf;
mod shell;
mod slots;
mod trial;
mod withheld;
mod workbench;

use std::cell::RefCell;
use std::rc::Rc;

pub use self::installed::Installed;
pub use self::nested::Nested;
pub use self::set_up::{Edits, SetUp};
pub use self::shelf::Shelf;
pub use self::shell::Shell;
pub use self::workbench::Workbench;
use crate::base::failure::{Reason, Result};
use crate::base::paths;
use crate::engine::sandbox::{Enclosure, Grounds};
use crate::engine::workflow::Run;
use crate::rules::checks::Routine;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;

/// A folder at the top of the worktree for files that agents read and nobody commits.
pub const SCRATCH: &str = ".thirdshift-work";

#[derive(Clone)]
pub struct Worktree {
    /// The top of the worktree.
    pub dir: String,
    /// The project in it.
    pub root: String,
    pub slot: u32,
    pub routine: Routine,
    pub run: Run,
    pub repository: Repository,
    pub enclosure: Rc<Enclosure>,
    name: String,
    /// The user's project, which ignored files are copied from.
    source: String,
    /// The worktree's own git folder, which also holds our notes on it.
    git_dir: String,
    /// The commit that it was asked to be at.
    opened_at: String,
    head: RefCell<String>,
    /// The commit whose dependencies are installed.
    installed_for: RefCell<String>,
}

/// Where a worktree is made, and how.
pub struct Site<'a> {
    pub repository: &'a Repository,
    /// The user's project, which ignored files are copied from.
    pub root: &'a str,
    pub routine: &'a Routine,
}

/// What would keep work from starting in any worktree, each with its remedy.
pub async fn obstacles(machine: &dyn Machine, repository: &Repository) -> Result<Vec<String>> {
    let unwritable = place::choose(machine, repository).await.err().map(|failure| failure.to_string());
    Ok(unwritable.into_iter().chain(filters::obstacle(machine, repository).await?).collect())
}

impl Worktree {
    /// The worktree `name`, set up at `commit`. One that is already set up is taken as it is, files and all.
    /// A failed set-up is exit 2, and leaves nothing behind.
    pub async fn open(run: &Run, site: &Site<'_>, name: &str, commit: &str) -> Result<Self> {
        let machine = run.machine();
        run.learn_secrets(site.root, site.routine, commit).await?;
        let made = folders::ensure(machine, site.repository, name, commit).await;
        let dir = made.map_err(|failure| failure.because(Reason::WorktreeUnusable))?;
        let git = Git::new(machine, &dir);
        let git_dir = git.git_dir().await?;
        let head = git.require_commit("HEAD").await?;
        let project_folder = paths::below(&site.repository.root, site.root).unwrap_or_default();
        let grounds =
            Grounds { repository: site.repository, project: site.root, dirs: vec![dir.clone()], routine: site.routine };
        let worktree = Self {
            enclosure: run.enclose(grounds).await?,
            root: paths::join(&dir, project_folder),
            slot: slots::take(machine, site.repository, &dir).await?,
            routine: site.routine.clone(),
            run: run.clone(),
            repository: site.repository.clone(),
            name: name.into(),
            source: site.root.into(),
            git_dir,
            opened_at: commit.into(),
            head: RefCell::new(head.into()),
            installed_for: commit.to_owned().into(),
            dir: dir.clone(),
        };
        worktree.enclosure.set_variable(slots::VARIABLE, worktree.slot.to_string());
        worktree.enclosure.note_agents_in(worktree.agents_note());
        run.agents().set_variable(&dir, slots::VARIABLE, worktree.slot.to_string());
        if let Err(failure) = worktree.make_ready().await {
            worktree.close().await?;
            return Err(failure.because(Reason::SetUpFailed));
        }
        Ok(worktree)
    }

    /// Agreed walls are tried first, so that work that cannot have them ends before it spends.
    async fn make_ready(&self) -> Result<()> {
        if self.routine.sandboxed == Some(true) {
            self.enclosure.prove(self.machine()).await?;
        }
        self.set_up().once().await
    }

    /// Tears it down and removes it, with whatever is uncommitted. Returns the log of a teardown that failed.
    pub async fn close(&self) -> Result<Option<String>> {
        let log = self.shell().tear_down().await;
        folders::remove(self.machine(), &self.repository, &self.name).await?;
        Ok(log)
    }

    pub fn git(&self) -> Git<'_> {
        Git::with_git_dir(self.machine(), &self.dir, &self.git_dir)
    }

    pub fn shell(&self) -> Shell<'_> {
        Shell { worktree: self }
    }

    pub fn set_up(&self) -> SetUp<'_> {
        SetUp { worktree: self }
    }

    pub fn installed(&self) -> Installed<'_> {
        Installed { worktree: self }
    }

    pub fn shelf(&self) -> Shelf<'_> {
        Shelf { worktree: self }
    }

    pub fn nested(&self) -> Nested<'_> {
        Nested { worktree: self }
    }

    fn machine(&self) -> &dyn Machine {
        self.run.machine()
    }

    /// Where a path from the top of the worktree is.
    fn path(&self, from_top: &str) -> String {
        paths::join(&self.dir, from_top)
    }
}
