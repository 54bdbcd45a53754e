//! The copies in which reviewers have a shell and their commands are run. Nothing in one is kept.

use std::rc::Rc;

use futures_util::lock::{Mutex, MutexGuard};
use jiff::SignedDuration;

use crate::base::failure::{Reason, Result};
use crate::base::text::section;
use crate::engine::agents::{Request, Tools};
use crate::engine::sandbox::{Enclosure, Grounds};
use crate::engine::workflow::{Run, screenshots};
use crate::engine::worktree::{SCRATCH, Site, Worktree, folders};
use crate::rules::checks::Routine;
use crate::rules::review::{Attempt, Reproduction, prompts};
use crate::system::git::{CommitId, Git};
use crate::system::places::Repository;

/// As many as there are calls at a time. Further reviewers take turns, so each copy is installed only once.
const COPIES: usize = 3;
const COMMAND_LIMIT: SignedDuration = SignedDuration::from_mins(10);

pub struct Copies<'a> {
    run: &'a Run,
    /// The worktree under review.
    dir: &'a str,
    /// A commit, or the empty tree.
    base: &'a str,
    repository: Repository,
    /// The user's project.
    root: String,
    /// A copy gets the install and no set-up, which may start or reset what other worktrees are using.
    routine: Routine,
    set_up_left_out: Option<String>,
    /// While it lives, a fixer has its shell inside the walls too. A run's worktree has walls of its own.
    _around_the_fixer: Option<Rc<Enclosure>>,
    /// Each is made when it is first needed.
    worktrees: [Mutex<Option<Worktree>>; COPIES],
}

/// The sole use of one copy.
pub struct Desk<'a> {
    copies: &'a Copies<'a>,
    name: String,
    worktree: MutexGuard<'a, Option<Worktree>>,
}

impl<'a> Copies<'a> {
    /// `None` where no sandbox stands. Without a `site`, nothing of the project's is run to make a copy.
    pub async fn if_walled(run: &'a Run, dir: &'a str, base: &'a str, site: Option<Site<'_>>) -> Result<Option<Self>> {
        let root = site.as_ref().map_or_else(|| run.state().root, |site| site.root.into());
        let is_standalone = site.is_none();
        let routine = site.map(|site| site.routine.clone()).unwrap_or_default();
        let repository = Repository::require(run.machine(), &root).await?;
        let dirs = if is_standalone { vec![dir.into()] } else { Vec::new() };
        let grounds = Grounds { repository: &repository, project: &root, dirs, routine: &routine };
        let enclosure = run.enclose(grounds).await?;
        if !enclosure.walls_stand(run.machine()).await {
            return Ok(None);
        }
        Ok(Some(Self {
            run,
            dir,
            base,
            repository,
            root,
            _around_the_fixer: is_standalone.then_some(enclosure),
            set_up_left_out: routine.set_up.clone(),
            // Whatever the user's config comes to say meanwhile, a model's command never runs outside the walls.
            routine: Routine { set_up: None, tear_down: None, sandboxed: Some(true), ..routine },
            worktrees: Default::default(),
        }))
    }

    pub async fn desk(&self, seat: usize) -> Desk<'_> {
        let index = seat % COPIES;
        Desk { copies: self, name: self.name_of(index), worktree: self.worktrees[index].lock().await }
    }

    /// Also those that a killed process left.
    pub async fn throw_away(&self) -> Result<()> {
        for index in 0..COPIES {
            self.worktrees[index].lock().await.take();
            folders::remove(self.run.machine(), &self.repository, &self.name_of(index)).await?;
        }
        Ok(())
    }

    fn name_of(&self, index: usize) -> String {
        format!("{}-copy-{}", self.run.id(), index + 1)
    }

    /// The tree `version` as one commit on the base, so that no author's message is in its log.
    async fn commit_of(&self, version: &str) -> Result<CommitId> {
        let git = Git::new(self.run.machine(), self.dir);
        let base = match git.resolve(self.base).await? {
            Some(commit) => commit,
            None => git.commit_privately(self.base, None, "The base").await?,
        };
        git.commit_privately(version, Some(&base), "The change under review").await
    }

    /// An install that fails is no reason to go without a review: the reviewer can install from its shell.
    async fn open(&self, name: &str, commit: &str) -> Result<Worktree> {
        let site = Site { repository: &self.repository, root: &self.root, routine: &self.routine };
        match Worktree::open(self.run, &site, name, commit).await {
            Err(failure) if failure.reason == Reason::SetUpFailed => {
                let routine = &Routine { install: None, ..self.routine.clone() };
                Worktree::open(self.run, &Site { routine, ..site }, name, commit).await
            }
            opened => opened,
        }
    }
}

impl Desk<'_> {
    /// Moves a reader here, with `version` before it, and gives it a shell.
    pub async fn seat(&mut self, reader: Request, version: &str) -> Result<Request> {
        let set_up = self.copies.set_up_left_out.as_deref().unwrap_or_default();
        let set_up = section("The project's set-up, which has not been run in your copy", set_up);
        let prompt = format!("{}{}\n{set_up}", reader.prompt, prompts::SHELL);
        let dir = self.clean_copy(version).await?.dir.clone();
        Ok(Request { dir, prompt, tools: Tools::Shell, ..reader })
    }

    /// It runs at the top of the copy, where the reviewer worked.
    pub async fn attempt(&mut self, version: &str, reproduction: &Reproduction) -> Result<Attempt> {
        let copy = self.clean_copy(version).await?;
        let output = copy.shell().run_agents_line(&reproduction.command, COMMAND_LIMIT).await?;
        let code = output.code.filter(|_| !output.timed_out);
        Ok(reproduction.judge(code, &format!("{}\n{}", output.stdout, output.stderr)))
    }

    /// Keeps what a reader has left for the person. The review stands without it.
    pub async fn keep_screenshots(&self, version: &str) {
        if let Some(copy) = &*self.worktree {
            let Routine { copy: copied, openings, .. } = &copy.routine;
            let could_show_a_secret = !copied.is_empty() || !openings.lines().is_empty();
            if could_show_a_secret && screenshots::mark_as_private(copy.run.machine(), copy.run.folder()).await.is_err()
            {
                return;
            }
            let within = format!("{SCRATCH}/screenshots");
            let _ = screenshots::take(copy.run.machine(), copy.run.folder(), &copy.dir, &within, version).await;
        }
    }

    /// A whole path into this copy, from its top.
    pub fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.split_once(&format!("/{}/", self.name)).map(|(_, inside)| inside)
    }

    /// Whatever was done in it is undone. Ignored files stay, and of those only dependencies outlast a fix.
    async fn clean_copy(&mut self, version: &str) -> Result<&Worktree> {
        let copies = self.copies;
        let commit = copies.commit_of(version).await?;
        let copy = match self.worktree.take() {
            Some(copy) => copy,
            None => {
                let copy = copies.open(&self.name, &commit).await?;
                copy.borrow_build_cache(copies.dir).await;
                copy
            }
        };
        let copy = self.worktree.insert(copy);
        let was_of_another_version = *copy.git().tree_of(&copy.head()).await? != *version;
        copy.check_out_detached(&commit).await?;
        copy.restore().await?;
        if was_of_another_version {
            // What was built from the old files would go on showing a fault that is mended.
            copy.shelf().drop_output().await?;
        }
        // If this fails, the command or the reviewer that needs the dependency says so.
        copy.set_up().reinstall().await?;
        // Notes to the reviewer may name what is there, such as renders.
        copy.set_up().copy_scratch_from(copies.dir).await?;
        Ok(copy)
    }
}
