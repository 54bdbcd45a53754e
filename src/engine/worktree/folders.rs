//! Making and removing our worktrees. Agents work there and never in the user's checkout.

use super::{filters, place};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, lock};

/// The worktree `name`, wherever the settings put it at the time.
pub async fn find(machine: &dyn Machine, repo: &Repository, name: &str) -> Result<Option<String>> {
    for dir in repo.linked_worktrees(machine, name).await? {
        // A copy of a repository lists the worktrees of the original.
        if owner_of(machine, repo, &dir).await? == Owner::Us {
            return Ok(Some(dir));
        }
    }
    Ok(None)
}

/// Makes the worktree `name` at `commit`, and returns its path. A finished one is left as it is; one that a crash
/// left half made is made again.
pub async fn ensure(
    machine: &dyn Machine,
    repo: &Repository,
    name: &str,
    commit: &str,
    _: Option<&str>,
) -> Result<String> {
    let unfinished = repo.state(&format!("worktrees/{name}.unfinished"));
    if !files::exists(machine, &unfinished).await?
        && let Some(dir) = find(machine, repo, name).await?
    {
        return Ok(dir);
    }
    files::replace_private(machine, &unfinished, b"").await?;
    remove(machine, repo, name).await?;
    let dir = paths::join(&place::choose(machine, repo).await?, name);
    make_room(machine, repo, &dir).await?;
    let git = Git::new(machine, &repo.root);
    // git reads its list of worktrees without a lock, and fails on one that is being added.
    lock::briefly(machine, &repo.state("worktrees/lock"), git.add_worktree(&dir, commit)).await?;
    place::hide(machine, repo, &dir).await?;
    filters::lend_keys(machine, repo, &dir).await?;
    restore(machine, &dir, "HEAD").await?;
    files::remove_if_present(machine, &unfinished).await?;
    Ok(dir)
}

/// Makes the files and the index those of `tree`. HEAD and ignored files stay.
pub async fn restore(machine: &dyn Machine, dir: &str, tree: &str) -> Result<()> {
    Git::new(machine, dir).reset_and_clean(tree).await
}

/// Removes it with whatever is uncommitted in it, or takes it off git's list if its folder is gone. Its branch stays.
pub async fn remove(machine: &dyn Machine, repo: &Repository, name: &str) -> Result<()> {
    for dir in repo.linked_worktrees(machine, name).await? {
        match owner_of(machine, repo, &dir).await? {
            Owner::Another => continue,
            // git neither removes nor forgets a folder that has lost its `.git` file.
            Owner::Nobody => set_aside(machine, &dir).await?,
            Owner::Us => {}
        }
        Git::new(machine, &repo.root).remove_worktree(&dir).await?;
        place::tidy(machine, &paths::join(&dir, "..")).await;
    }
    Ok(())
}

#[derive(PartialEq, Eq)]
enum Owner {
    Us,
    Another,
    /// The folder is gone, or is no worktree.
    Nobody,
}

async fn owner_of(machine: &dyn Machine, repo: &Repository, dir: &str) -> Result<Owner> {
    let Some(found) = Repository::find(machine, dir).await?.filter(|found| found.root == dir) else {
        return Ok(Owner::Nobody);
    };
    let Ok(common_dir) = machine.real_path(&found.common_dir).await else { return Ok(Owner::Nobody) };
    Ok(if common_dir == machine.real_path(&repo.common_dir).await? { Owner::Us } else { Owner::Another })
}

async fn make_room(machine: &dyn Machine, repo: &Repository, dir: &str) -> Result<()> {
    if owner_of(machine, repo, dir).await? == Owner::Another {
        return Err(
            Failure::usage(format!("{dir} belongs to another repository.")).hint("Move it away, and try again.")
        );
    }
    set_aside(machine, dir).await
}

/// What is in the way may hold an agent's work, so it is kept.
async fn set_aside(machine: &dyn Machine, dir: &str) -> Result<()> {
    if files::exists(machine, dir).await? && machine.remove(dir).await.is_err() {
        machine.rename(dir, &format!("{dir}-left-{:08x}", machine.random() as u32)).await?;
    }
    Ok(())
}
