//! The locks and torn files that a killed git leaves behind. Until they are cleared, every later git fails on them.

use jiff::SignedDuration;

use crate::base::failure::Result;
use crate::system::files;
use crate::system::machine::{Machine, found};
use crate::system::places::Repository;

/// Only we write what such a lock guards. A git that has outlived its owner gets this long to finish.
const OWN_LOCK_LIFE: SignedDuration = SignedDuration::from_secs(5);
/// The user's own git takes these too, and waits one second for them at most.
const SHARED_LOCK_LIFE: SignedDuration = SignedDuration::from_secs(30);
const LONGEST_CHECKOUT: SignedDuration = SignedDuration::from_mins(2);
const LOOK: SignedDuration = SignedDuration::from_millis(100);

/// For the git folder of one of our worktrees, while no process works in it.
pub async fn clear_worktree_locks(machine: &dyn Machine, repository: &Repository, git_dir: &str) -> Result<()> {
    for name in files::file_names(machine, git_dir).await?.iter().filter(|name| name.ends_with(".lock")) {
        clear(machine, &format!("{git_dir}/{name}"), OWN_LOCK_LIFE).await?;
    }
    let head = files::read_text(machine, &format!("{git_dir}/HEAD")).await?.unwrap_or_default();
    if let Some(branch) = head.trim().strip_prefix("ref: ") {
        clear(machine, &format!("{}/{branch}.lock", repository.common_dir), OWN_LOCK_LIFE).await?;
    }
    // A checkout or a merge deletes git's own refs, such as AUTO_MERGE.
    clear_packed_refs_lock(machine, repository).await
}

/// For the user's checkout, where a git of ours that began `began_ago` was killed. A lock from much later is theirs.
pub async fn clear_checkout_locks(
    machine: &dyn Machine,
    repository: &Repository,
    began_ago: SignedDuration,
) -> Result<()> {
    let git_dir = repository.own_git_dir(machine).await;
    let mut locks = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE"].map(|name| format!("{git_dir}/{name}.lock")).to_vec();
    let head = files::read_text(machine, &format!("{git_dir}/HEAD")).await?.unwrap_or_default();
    locks.extend(head.trim().strip_prefix("ref: ").map(|branch| format!("{}/{branch}.lock", repository.common_dir)));
    for lock in locks {
        if machine.stat(&lock).await.is_ok_and(|stat| stat.age(machine.now()) + LONGEST_CHECKOUT > began_ago) {
            clear(machine, &lock, SHARED_LOCK_LIFE).await?;
        }
    }
    clear_packed_refs_lock(machine, repository).await
}

/// Comes before we move or delete a ref of our own, in the repository that holds `dir`.
pub async fn clear_ref_lock(machine: &dyn Machine, dir: &str, name: &str) -> Result<()> {
    let Some(repository) = Repository::find(machine, dir).await? else { return Ok(()) };
    let common_dir = &repository.common_dir;
    clear(machine, &format!("{common_dir}/{name}.lock"), OWN_LOCK_LIFE).await?;
    clear(machine, &format!("{common_dir}/reftable/tables.list.lock"), SHARED_LOCK_LIFE).await?;
    clear_packed_refs_lock(machine, &repository).await
}

/// A git that was killed while it added a worktree can leave that one's `commondir` empty, and then no git can list
/// the worktrees. Says whether there was one.
pub async fn mend_torn_worktrees(machine: &dyn Machine, dir: &str) -> Result<bool> {
    let Some(repository) = Repository::find(machine, dir).await? else { return Ok(false) };
    let list = format!("{}/worktrees", repository.common_dir);
    let mut has_mended = false;
    for entry in found(machine.list(&list).await)?.unwrap_or_default() {
        let pointer = format!("{list}/{}/commondir", entry.name);
        if machine.stat(&pointer).await.is_ok_and(|stat| stat.size == 0) {
            files::replace(machine, &pointer, b"../..\n").await?;
            machine
                .repairs()
                .note(format!("The worktree {} had an empty {pointer}. It was written again.", entry.name));
            has_mended = true;
        }
    }
    Ok(has_mended)
}

/// git takes it to delete any ref, and writes the draft while it has it.
async fn clear_packed_refs_lock(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    let packed_refs = format!("{}/packed-refs", repository.common_dir);
    if is_stale(machine, &format!("{packed_refs}.lock"), SHARED_LOCK_LIFE).await {
        files::remove_if_present(machine, &format!("{packed_refs}.new")).await?;
        remove(machine, &format!("{packed_refs}.lock")).await?;
    }
    Ok(())
}

async fn clear(machine: &dyn Machine, lock: &str, life: SignedDuration) -> Result<()> {
    if is_stale(machine, lock, life).await { remove(machine, lock).await } else { Ok(()) }
}

async fn remove(machine: &dyn Machine, lock: &str) -> Result<()> {
    if found(machine.remove(lock).await)?.is_some() {
        machine.repairs().note(format!("A git that was killed had left {lock}. It was removed."));
    }
    Ok(())
}

/// Waits until the lock is gone, or has not changed for all of its `life`.
async fn is_stale(machine: &dyn Machine, lock: &str, life: SignedDuration) -> bool {
    while let Ok(stat) = machine.stat(lock).await {
        if stat.age(machine.now()) > life {
            return true;
        }
        machine.sleep(LOOK).await;
    }
    false
}
