//! One worktree for several jobs in turn. Making one writes every file of the project, and setting it up installs.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Site, Worktree, folders};
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::workflow::Run;
use crate::rules::checks::Routine;
use crate::system::files;
use crate::system::git::LOCAL_EXCLUDES;
use crate::system::places::Repository;

/// It makes its worktree when that is first asked for. Each request ends the use of what the one before it gave.
pub struct Workbench<'a> {
    run: &'a Run,
    repository: &'a Repository,
    name: String,
    opened: RefCell<Option<Opened>>,
}

struct Opened {
    worktree: Rc<Worktree>,
    /// The user's project that it was set up from.
    source: String,
    /// The commit at which that was done.
    commit: String,
}

impl<'a> Workbench<'a> {
    pub fn new(run: &'a Run, repository: &'a Repository, name: &str) -> Self {
        Self { run, repository, name: name.into(), opened: RefCell::default() }
    }

    /// At `commit`, for git's own work. It runs no command of the project.
    pub async fn bare(&self, commit: &str) -> Result<Rc<Worktree>> {
        let current = self.opened.borrow().as_ref().map(|opened| opened.worktree.clone());
        if let Some(worktree) = current {
            worktree.check_out_detached(commit).await?;
            return Ok(worktree);
        }
        let site = Site { repository: self.repository, root: &self.repository.root, routine: &Routine::default() };
        self.set_up(&site, commit).await
    }

    /// At `commit`, and ready for the checks of `site`.
    pub async fn set_up(&self, site: &Site<'_>, commit: &str) -> Result<Rc<Worktree>> {
        match self.opened.take() {
            Some(opened) if opened.serves(site, commit) => {
                let worktree = Rc::new(Worktree { routine: site.routine.clone(), ..(*opened.worktree).clone() });
                self.opened.replace(Some(Opened { worktree, ..opened }));
                return Box::pin(self.bare(commit)).await;
            }
            Some(opened) if opened.worktree.routine == Routine::default() => {
                opened.worktree.check_out_detached(commit).await?;
                // Without this mark, opening it again sets it up.
                let mark = paths::join(&opened.worktree.git_dir, LOCAL_EXCLUDES);
                files::remove_if_present(self.run.machine(), &mark).await?;
            }
            Some(opened) => drop(opened.worktree.close().await?),
            // A kill may have left one, in the middle of anything.
            None => folders::remove(self.run.machine(), self.repository, &self.name).await?,
        }
        let worktree = Rc::new(Box::pin(Worktree::open(self.run, site, &self.name, commit)).await?);
        self.opened.replace(Some(Opened {
            worktree: worktree.clone(),
            source: site.root.into(),
            commit: commit.into(),
        }));
        Ok(worktree)
    }

    pub async fn close(&self) -> Result<()> {
        if let Some(opened) = self.opened.take() {
            opened.worktree.close().await?;
        }
        Ok(())
    }
}

impl Opened {
    /// The checks install again when a manifest has changed. What a set-up command reads is not known, so its work
    /// counts only for the commit that it ran on.
    fn serves(&self, site: &Site<'_>, commit: &str) -> bool {
        let is_set_up_current = site.routine.set_up.is_none() || self.commit == commit;
        is_set_up_current
            && self.source == site.root
            && shared_part(&self.worktree.routine) == shared_part(site.routine)
    }
}

/// All but one item's own checks.
fn shared_part(routine: &Routine) -> Routine {
    let mut shared = routine.clone();
    shared.checks.retain(|check| !check.is_from_the_record());
    shared
}
