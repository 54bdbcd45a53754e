//! One commit that holds several: the base of an item that needs more than one other.

use crate::base::failure::Result;
use crate::engine::checks::in_worktree;
use crate::engine::workflow::Run;
use crate::engine::worktree::Site;
use crate::rules::checks::Routine;
use crate::system::git::{Git, Merge};
use crate::system::places::Repository;
use crate::work::run::RunJob;

/// It merges only if none of `commits` holds the others. `name` is for its worktree, and `job` needs them.
pub async fn join(run: &Run, repository: &Repository, name: &str, commits: &[&str], job: &RunJob) -> Result<Merge> {
    let mut others = Git::new(run.machine(), &repository.root).independent(commits).await?;
    let first = others.remove(0);
    let mut joined = Merge::Clean(first.clone());
    if others.is_empty() {
        return Ok(joined);
    }
    let site = Site { repository, root: &repository.root, routine: &Routine::default() };
    let message = job.commit_style.subject("chore", &format!("Merge the work that {} needs", job.title()));
    in_worktree(run, &site, name, &first, async |worktree| {
        for other in &others {
            joined = worktree.merge(other, Some(&message)).await?;
            if matches!(joined, Merge::Conflict(_)) {
                break;
            }
        }
        Ok(joined)
    })
    .await
}
