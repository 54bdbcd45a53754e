//! Keeping git's list of our worktrees true. An entry that a crash, a move or a copy has broken would hold its branch
//! for ever, and a torn one fails every command that reads the list.

use regex_lite::Regex;

use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::worktree::place;
use crate::system::files;
use crate::system::machine::{Machine, found};
use crate::system::places::Repository;

/// Each of our worktrees is named after its run's id. The user's own are never touched.
const OUR_NAMES: &str = r"^(run|night|review|revise)-\d{4}-\d{4}-[0-9a-f]{4}";

/// One entry of the list: a worktree's own git folder.
struct Entry<'a> {
    machine: &'a dyn Machine,
    repo: &'a Repository,
    name: &'a str,
    git_dir: String,
}

/// The caller holds the lock under which worktrees are added.
pub(super) async fn mend(machine: &dyn Machine, repo: &Repository) -> Result<()> {
    let list = format!("{}/worktrees", repo.common_dir);
    let ours = Regex::new(OUR_NAMES).expect("the pattern is fixed");
    for listed in found(machine.list(&list).await)?.unwrap_or_default() {
        if ours.is_match(&listed.name) {
            let git_dir = format!("{list}/{}", listed.name);
            Entry { machine, repo, name: &listed.name, git_dir }.mend().await?;
        }
    }
    Ok(())
}

impl Entry<'_> {
    async fn mend(&self) -> Result<()> {
        let machine = self.machine;
        let listed = folder_named_by(machine, &self.git_dir).await;
        if !self.is_whole().await {
            return self.forget(listed).await;
        }
        if let Some(dir) = &listed
            && is_same(machine, git_dir_named_by(machine, dir).await, &self.git_dir).await
        {
            return Ok(());
        }
        let beside_us = place::choose(machine, self.repo).await.ok().map(|place| paths::join(&place, self.name));
        for dir in beside_us.iter().chain(&listed) {
            if self.can_adopt(dir).await {
                return self.adopt(dir).await;
            }
        }
        self.forget(listed).await
    }

    async fn is_whole(&self) -> bool {
        let size = async |name| self.machine.stat(&self.path(name)).await.ok().map(|stat| stat.size);
        size("HEAD").await > Some(0) && size("commondir").await > Some(0) && size("index").await != Some(0)
    }

    /// Whether `dir` is a worktree that no other repository has.
    async fn can_adopt(&self, dir: &str) -> bool {
        let Some(git_dir) = git_dir_named_by(self.machine, dir).await else { return false };
        !is_same(self.machine, folder_named_by(self.machine, &git_dir).await, dir).await
    }

    /// What `git worktree repair` does, for this worktree alone.
    async fn adopt(&self, dir: &str) -> Result<()> {
        let machine = self.machine;
        let dot_git = format!("{dir}/.git");
        files::replace(machine, &self.path("gitdir"), format!("{dot_git}\n").as_bytes()).await?;
        files::replace(machine, &dot_git, format!("gitdir: {}\n", self.git_dir).as_bytes()).await?;
        machine.repairs().note(format!("The worktree {dir} had lost its repository. It was linked to it again."));
        Ok(())
    }

    async fn forget(&self, listed: Option<String>) -> Result<()> {
        let machine = self.machine;
        files::remove_tree(machine, &self.git_dir).await?;
        if !super::is_unfinished(machine, self.repo, self.name).await? {
            let line = format!("The worktree {} was gone or broken. It was taken off git's list.", self.name);
            machine.repairs().note(line);
        }
        match listed {
            Some(dir) => super::clear_out(machine, self.repo, &dir).await,
            None => Ok(()),
        }
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.git_dir)
    }
}

async fn folder_named_by(machine: &dyn Machine, git_dir: &str) -> Option<String> {
    let pointer = files::read_text(machine, &format!("{git_dir}/gitdir")).await.ok()??;
    Some(paths::join(git_dir, pointer.trim().strip_suffix("/.git")?))
}

async fn git_dir_named_by(machine: &dyn Machine, dir: &str) -> Option<String> {
    let pointer = files::read_text(machine, &format!("{dir}/.git")).await.ok()??;
    Some(paths::join(dir, pointer.strip_prefix("gitdir:")?.trim()))
}

async fn is_same(machine: &dyn Machine, named: Option<String>, path: &str) -> bool {
    let Some(named) = named else { return false };
    let real = machine.real_path(&named).await;
    real.is_ok() && real == machine.real_path(path).await
}
