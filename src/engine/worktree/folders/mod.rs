//! Making and removing our worktrees. Agents work there and never in the user's checkout.

mod listed;

use super::{filters, place};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::stale_locks::clear_worktree_locks;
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
pub async fn ensure(machine: &dyn Machine, repo: &Repository, name: &str, commit: &str) -> Result<String> {
    mend_list(machine, repo).await?;
    if !is_unfinished(machine, repo, name).await?
        && let Some(dir) = find(machine, repo, name).await?
    {
        let git_dir = Repository { root: dir.clone(), ..repo.clone() }.own_git_dir(machine).await;
        clear_worktree_locks(machine, repo, &git_dir).await?;
        return Ok(dir);
    }
    let dir = paths::join(&place::choose(machine, repo).await?, name);
    make_room(machine, repo, &dir).await?;
    let unfinished = unfinished_note(repo, name);
    files::replace_private(machine, &unfinished, b"").await?;
    remove_folders(machine, repo, name).await?;
    let git = Git::new(machine, &repo.root);
    lock::briefly(machine, &list_lock(repo), git.add_worktree(&dir, commit)).await?;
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
    mend_list(machine, repo).await?;
    let unfinished = unfinished_note(repo, name);
    if find(machine, repo, name).await?.is_some() {
        // Half a worktree must never pass for an agent's work.
        files::replace_private(machine, &unfinished, b"").await?;
        remove_folders(machine, repo, name).await?;
    } else if files::exists(machine, &unfinished).await? {
        clear_out(machine, repo, &paths::join(&place::choose(machine, repo).await?, name)).await?;
    }
    files::remove_if_present(machine, &unfinished).await
}

async fn remove_folders(machine: &dyn Machine, repo: &Repository, name: &str) -> Result<()> {
    if let Some(dir) = find(machine, repo, name).await? {
        let git = Git::new(machine, &repo.root);
        lock::briefly(machine, &list_lock(repo), Box::pin(git.remove_worktree(&dir))).await?;
        place::tidy(machine, &paths::join(&dir, "..")).await;
    }
    Ok(())
}

async fn mend_list(machine: &dyn Machine, repo: &Repository) -> Result<()> {
    lock::briefly(machine, &list_lock(repo), Box::pin(listed::mend(machine, repo))).await
}

/// git reads its list of worktrees without a lock, and fails on one that is being added. With the last worktree it
/// also removes the list's folder, from under one that is being added.
fn list_lock(repo: &Repository) -> String {
    repo.state("worktrees/lock")
}

/// It is there while the worktree is being made or removed.
fn unfinished_note(repo: &Repository, name: &str) -> String {
    repo.state(&format!("worktrees/{name}.unfinished"))
}

async fn is_unfinished(machine: &dyn Machine, repo: &Repository, name: &str) -> Result<bool> {
    files::exists(machine, &unfinished_note(repo, name)).await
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
    clear_out(machine, repo, dir).await
}

/// For a folder that is no worktree any more. It is kept under another name if it may hold an agent's work.
async fn clear_out(machine: &dyn Machine, repo: &Repository, dir: &str) -> Result<()> {
    if owner_of(machine, repo, dir).await? != Owner::Nobody {
        return Ok(());
    }
    if is_unfinished(machine, repo, paths::file_name(dir)).await? {
        files::remove_tree(machine, dir).await?;
    } else if files::exists(machine, dir).await? && machine.remove(dir).await.is_err() {
        let kept = format!("{dir}-left-{:08x}", machine.random() as u32);
        machine.rename(dir, &kept).await?;
        machine.repairs().note(format!("{dir} was no worktree any more. Its files are in {kept}."));
    }
    place::tidy(machine, &paths::join(dir, "..")).await;
    Ok(())
}
