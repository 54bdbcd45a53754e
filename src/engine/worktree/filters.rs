//! Repositories whose files pass through another program on their way in and out of git: git-crypt and Git LFS.

use jiff::SignedDuration;

use super::set_up::copy;
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine};
use crate::system::places::Repository;
use crate::system::{files, process};

const GIT_CRYPT: &str = "git-crypt";
/// In a git folder.
const KEYS: &str = "git-crypt/keys";
const PATIENCE: SignedDuration = SignedDuration::from_secs(30);

/// git-crypt looks for its keys in each worktree's own git folder, and fails the checkout without them.
pub(super) async fn lend_keys(machine: &dyn Machine, repo: &Repository, worktree: &str) -> Result<()> {
    if let Some(keys) = keys_of(machine, repo).await? {
        let git_dir = Git::new(machine, worktree).git_dir().await?;
        copy(machine, &keys, &paths::join(&git_dir, KEYS)).await?;
    }
    Ok(())
}

/// Why no worktree of HEAD could be filled, and what to do.
pub async fn obstacle(machine: &dyn Machine, repo: &Repository) -> Result<Option<String>> {
    let git = Git::new(machine, &repo.root);
    for filter in [GIT_CRYPT, "lfs"] {
        let Some(line) = git.setting(&format!("filter.{filter}.smudge")).await? else { continue };
        if git.head_commit().await?.is_none() || !git.uses_filter("HEAD", filter).await? {
            continue;
        }
        let Some(program) = shlex::split(&line).and_then(|words| words.into_iter().next()) else { continue };
        if process::run(machine, &Command::new(&repo.root, [&*program, "--version"]), PATIENCE).await.is_err() {
            return Ok(Some(format!("Files here pass through `{program}`, which cannot be run. Install it.")));
        }
        if filter == GIT_CRYPT && keys_of(machine, repo).await?.is_none() {
            return Ok(Some("git-crypt has no key for this repository. Run `git-crypt unlock`.".into()));
        }
    }
    Ok(None)
}

async fn keys_of(machine: &dyn Machine, repo: &Repository) -> Result<Option<String>> {
    for git_dir in [repo.own_git_dir(machine).await, repo.common_dir.clone()] {
        let keys = paths::join(&git_dir, KEYS);
        if files::exists(machine, &keys).await? {
            return Ok(Some(keys));
        }
    }
    Ok(None)
}
