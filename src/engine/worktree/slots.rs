//! Each worktree has a small number of its own, from which a project derives ports and the names of databases.

use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, lock, store};

pub const VARIABLE: &str = "THIRDSHIFT_SLOT";

#[derive(Serialize, Deserialize)]
struct Slot {
    worktree: String,
}

/// The lowest number, from 1, that no other worktree has. It stays with the worktree through a kill.
pub async fn take(machine: &dyn Machine, repository: &Repository, dir: &str) -> Result<u32> {
    lock::briefly(machine, &repository.state("slots/lock"), take_unlocked(machine, repository, dir)).await
}

async fn take_unlocked(machine: &dyn Machine, repository: &Repository, dir: &str) -> Result<u32> {
    let file_of = |slot: u32| repository.state(&format!("slots/{slot}.json"));
    let mut next = 1;
    let mut first_free = None;
    while let Some(Slot { worktree }) = store::read(machine, &file_of(next)).await? {
        if worktree == dir {
            return Ok(next);
        }
        if first_free.is_none() && !files::exists(machine, &worktree).await? {
            first_free = Some(next);
        }
        next += 1;
    }
    let slot = first_free.unwrap_or(next);
    store::write(machine, &file_of(slot), &Slot { worktree: dir.into() }).await?;
    Ok(slot)
}
