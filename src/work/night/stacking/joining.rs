//! One commit that holds several: the base of an item that needs more than one other.

use crate::base::failure::Result;
use crate::engine::workflow::Run;
use crate::engine::worktree::Workbench;
use crate::system::git::{Git, Merge};
use crate::system::places::Repository;
use crate::work::run::RunJob;

/// It merges only if none of `commits` holds the others. `name` is for its worktree, and `job` needs them.
pub async fn join(run: &Run, repository: &Repository, name: &str, commits: &[&str], job: &RunJob) -> Result<Merge> {
    let bench = Workbench::new(run, repository, name);
    let joined = join_at(&bench, Git::new(run.machine(), &repository.root), commits, job).await;
    bench.close().await?;
    joined
}

pub(super) async fn join_at(bench: &Workbench<'_>, git: Git<'_>, commits: &[&str], job: &RunJob) -> Result<Merge> {
    let mut others = git.independent(commits).await?;
    let first = others.remove(0);
    let mut joined = Merge::Clean(first.clone());
    if others.is_empty() {
        return Ok(joined);
    }
    let message = job.commit_style.subject("chore", &format!("Merge the work that {} needs", job.title()));
    let worktree = bench.bare(&first).await?;
    for other in &others {
        joined = worktree.merge(other, Some(&message)).await?;
        if matches!(joined, Merge::Conflict(_)) {
            break;
        }
    }
    Ok(joined)
}
