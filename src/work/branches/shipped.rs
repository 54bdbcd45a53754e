//! Which commit brought each of the latest items that have shipped. A squash in a person's own words shows no sign.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{BranchFate, fates, trailers};
use crate::base::failure::Result;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;

const FILE: &str = "shipped.json";
const KEPT: usize = 100;

#[derive(Default, Serialize, Deserialize)]
struct Shipped {
    /// Newest first.
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    title: String,
    /// The start of its id.
    commit: String,
}

/// The titles of the work that is merged into HEAD, shipped or not, and that `base` lacks.
pub async fn titles_beyond(machine: &dyn Machine, repo: &Repository, base: &str) -> Result<Vec<String>> {
    let git = Git::new(machine, &repo.root);
    let Some(head) = git.head_commit().await? else { return Ok(Vec::new()) };
    let commits = git.commits_beyond(&[&head], &[base]).await?;
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let mut items = load(machine, repo).await.items;
    items.extend(
        trailers(git, &format!("{base}..{head}")).await?.into_iter().map(|(title, commit)| Item { title, commit }),
    );
    for (delivered, fate) in fates(machine, repo).await? {
        if let BranchFate::Merged(commit) = fate {
            items.push(Item { title: delivered.title, commit });
        }
    }
    let mut seen = FxHashSet::default();
    items.retain(|item| commits.iter().any(|id| id.starts_with(&item.commit)) && seen.insert(item.title.clone()));
    Ok(items.into_iter().map(|item| item.title).collect())
}

pub(super) async fn remember(machine: &dyn Machine, repo: &Repository, title: &str, commit: &str) -> Result<()> {
    let mut shipped = load(machine, repo).await;
    shipped.items.insert(0, Item { title: title.into(), commit: commit.into() });
    shipped.items.truncate(KEPT);
    store::write(machine, &repo.state(FILE), &shipped).await
}

/// It only feeds a warning, so a file that cannot be read stops nothing.
async fn load(machine: &dyn Machine, repo: &Repository) -> Shipped {
    store::read(machine, &repo.state(FILE)).await.ok().flatten().unwrap_or_default()
}
