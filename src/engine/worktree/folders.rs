//! Our worktrees, in `../<repo>-worktrees/`. Agents work there and never in the user's checkout.

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, lock};

pub fn path(repo: &Repository, name: &str) -> String {
    format!("{}-worktrees/{name}", repo.common_dir.strip_suffix("/.git").unwrap_or(&repo.root))
}

/// Makes the worktree `name` and returns its path. With a `branch`, that is checked out, and made at `commit` if
/// it is new. A finished worktree is left as it is; one that a crash left half made is made again.
pub async fn ensure(
    machine: &dyn Machine,
    repo: &Repository,
    name: &str,
    commit: &str,
    branch: Option<&str>,
) -> Result<String> {
    let (git, dir) = (Git::new(machine, &repo.root), path(repo, name));
    let unfinished = repo.state(&format!("worktrees/{name}.unfinished"));
    if files::exists(machine, &unfinished).await? {
        remove(machine, repo, name).await?;
    } else if let Some(found) = Repository::find(machine, &dir).await?.filter(|found| found.root == dir) {
        if machine.real_path(&found.common_dir).await? == machine.real_path(&repo.common_dir).await? {
            return Ok(dir);
        }
        return Err(
            Failure::usage(format!("{dir} belongs to another repository.")).hint("Move it away, and try again.")
        );
    }
    files::replace_private(machine, &unfinished, b"").await?;
    // If the user deleted the folder, git still has it on its list.
    if !files::exists(machine, &dir).await? {
        git.query(&["worktree", "remove", "--force", "--force", &dir]).await?;
    }
    let place: &[&str] = match branch {
        None => &["--detach", &dir, commit],
        Some(branch) => match git.query(&["show-ref", "--verify", &format!("refs/heads/{branch}")]).await? {
            Some(_) => &[&dir, branch],
            None => &["--no-track", "-b", branch, &dir, commit],
        },
    };
    // The work may reach beyond what the user has checked out.
    let add = [&["-c", "core.sparseCheckout=false", "worktree", "add", "--quiet", "--no-checkout"][..], place].concat();
    // git reads its list of worktrees without a lock, and fails on one that is being added.
    lock::briefly(machine, &repo.state("worktrees/lock"), git.run(&add)).await?;
    restore(machine, &dir, "HEAD").await?;
    files::remove_if_present(machine, &unfinished).await.map(|()| dir)
}

/// Makes the files and the index those of `tree`. HEAD and ignored files stay.
pub async fn restore(machine: &dyn Machine, dir: &str, tree: &str) -> Result<()> {
    let git = Git::new(machine, dir);
    git.run(&["read-tree", "--reset", "-u", tree]).await?;
    git.run_command(git.sparing_local(&["clean", "-fdq", ":/"]).await).await.map(drop)
}

/// Removes it with whatever is uncommitted in it. Its branch stays.
pub async fn remove(machine: &dyn Machine, repo: &Repository, name: &str) -> Result<()> {
    let (git, dir) = (Git::new(machine, &repo.root), path(repo, name));
    git.query(&["worktree", "remove", "--force", "--force", &dir]).await?;
    // It fails while other worktrees are in it.
    let _ = machine.remove(&paths::join(&dir, "..")).await;
    Ok(())
}
