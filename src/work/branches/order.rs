//! The order in which the waiting branches can be merged.

use super::{BranchFate, DeliveredBranch, lineage};
use crate::base::failure::Result;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;

#[derive(Clone)]
pub struct Stacked {
    pub delivered: DeliveredBranch,
    /// The keys of the items whose work it holds, and that are not merged.
    pub beneath: Vec<String>,
}

/// Each comes after those that are beneath it.
pub async fn waiting(
    machine: &dyn Machine,
    repo: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<Vec<Stacked>> {
    let git = Git::new(machine, &repo.root);
    let lineages = lineage::all(machine, repo).await?;
    let is_unmerged = |key: &String| {
        fates.iter().any(|(delivered, fate)| delivered.key == *key && !matches!(fate, BranchFate::Merged(_)))
    };
    let mut waiting = Vec::new();
    for (delivered, _) in fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting) {
        let ground = delivered.ground.as_ref().unwrap_or(&delivered.into);
        let beneath = lineage::beneath(git, &lineages, delivered, ground).await?;
        let beneath = beneath.into_iter().map(|(other, _)| other.key.clone()).filter(is_unmerged).collect();
        waiting.push(Stacked { delivered: delivered.clone(), beneath });
    }
    // Whatever is beneath a blocker is beneath its dependant too.
    waiting.sort_by_key(|stacked| stacked.beneath.len());
    Ok(waiting)
}
