//! The order in which the waiting branches can be merged.

use super::{BranchFate, DeliveredBranch, lineage};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;

#[derive(Clone)]
pub struct Stacked {
    pub delivered: DeliveredBranch,
    /// The keys of the items whose work it holds, and that are not merged.
    pub beneath: Vec<String>,
    /// The commit of its base that it stands on.
    pub ground: String,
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
        let ground = match &delivered.ground {
            Some(ground) => ground.clone(),
            // Version 0.1.0 noted none.
            None => git
                .merge_base(&delivered.into, &[delivered.tip()])
                .await
                .ok()
                .flatten()
                .map_or_else(|| delivered.base.clone(), Into::into),
        };
        let beneath = lineage::beneath(git, &lineages, delivered, &ground).await?;
        let beneath = beneath.into_iter().map(|(other, _)| other.key.clone()).filter(is_unmerged).collect();
        waiting.push(Stacked { delivered: delivered.clone(), beneath, ground });
    }
    // Whatever is beneath a blocker is beneath its dependant too.
    waiting.order_by_key(|stacked| stacked.beneath.len());
    Ok(waiting)
}

/// Each still comes after those that are beneath it, and otherwise in the order of `preferred`, which has keys.
pub fn preferring(mut waiting: Vec<Stacked>, preferred: &[&str]) -> Vec<Stacked> {
    waiting.order_by_key(|stacked| preferred.iter().position(|key| *key == stacked.delivered.key));
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_unplaced = |key: &String| waiting.iter().any(|other| other.delivered.key == *key);
        let next = waiting.iter().position(|stacked| !stacked.beneath.iter().any(is_unplaced));
        // After reworks two branches can each hold a head of the other, and neither would come first.
        ordered.push(waiting.remove(next.unwrap_or(0)));
    }
    ordered
}
