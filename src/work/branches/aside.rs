//! Work that a person has rejected. A ref of ours keeps each attempt, and its reason waits for the next.

use serde::{Deserialize, Serialize};

use super::DeliveredBranch;
use crate::base::failure::Result;
use crate::base::text::short_id;
use crate::system::git::{Git, RefName};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;

#[derive(Clone, Serialize, Deserialize)]
pub struct Rejected {
    pub run: String,
    pub branch: String,
    pub tip: String,
    /// The person's words. It may be empty.
    pub reason: String,
    /// As it stood. `None` for work that was not delivered.
    pub delivered: Option<DeliveredBranch>,
}

/// Oldest first.
pub async fn all(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<Vec<Rejected>> {
    Ok(store::read_content(machine, &path(repo, key)).await?.unwrap_or_default())
}

/// Why the item's earlier attempts were rejected, oldest first.
pub async fn reasons(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<Vec<String>> {
    let attempts = all(machine, repo, key).await?;
    Ok(attempts.into_iter().map(|attempt| attempt.reason).filter(|reason| !reason.is_empty()).collect())
}

/// Keeping the same attempt twice is keeping it once.
pub async fn keep(machine: &dyn Machine, repo: &Repository, key: &str, rejected: &Rejected) -> Result<()> {
    Git::new(machine, &repo.root).set_ref(&ref_for(key, &rejected.tip), &rejected.tip).await?;
    let mut attempts = all(machine, repo, key).await?;
    attempts.retain(|attempt| attempt.tip != rejected.tip);
    attempts.push(rejected.clone());
    store::write_content_with_spare(machine, &path(repo, key), &attempts).await
}

/// The latest attempt is on its branch again.
pub async fn take_back(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<()> {
    let mut attempts = all(machine, repo, key).await?;
    let Some(restored) = attempts.pop() else { return Ok(()) };
    store::write_content_with_spare(machine, &path(repo, key), &attempts).await?;
    Git::new(machine, &repo.root).delete_ref(&ref_for(key, &restored.tip)).await
}

/// The item has shipped, and later work of the same name is another matter. The refs stay.
pub(super) async fn forget(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<()> {
    store::remove(machine, &path(repo, key)).await
}

pub fn ref_for(key: &str, tip: &str) -> RefName {
    RefName::ours(&format!("rejected/{key}/{}", short_id(tip)))
}

fn path(repo: &Repository, key: &str) -> String {
    repo.state(&format!("rejected/{key}.json"))
}
