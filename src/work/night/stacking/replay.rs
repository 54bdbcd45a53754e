//! The commits that a branch gets on its new base. They keep its author, its trailers and the project's style.

use crate::base::failure::Result;
use crate::rules::commits;
use crate::system::git::{CommitId, Git, Log, Logged, Merge, NewCommit};
use crate::work::branches::{DeliveredBranch, TRAILER};
use crate::work::run::RunJob;

const SIGN_OFF: &str = "Signed-off-by: ";

/// One branch's work, and where it goes.
pub(super) struct Move<'a> {
    pub delivered: &'a DeliveredBranch,
    pub job: &'a RunJob,
    pub old_base: &'a str,
    pub new_base: &'a str,
}

impl Move<'_> {
    /// A rebase drops merges and what they resolved, so a branch that has any moves as one commit.
    pub async fn rebase(&self, git: Git<'_>) -> Result<Merge> {
        if self.own_commits(git).await?.iter().any(is_a_merge) {
            return git.cherry_pick(&self.as_one_commit(git).await?).await;
        }
        git.rebase(self.old_base, self.delivered.tip(), self.new_base).await
    }

    /// The branch's whole change, on its old base.
    pub async fn as_one_commit(&self, git: Git<'_>) -> Result<CommitId> {
        let message = self.whole_message(&self.own_commits(git).await?);
        self.commit(git, self.delivered.tip(), &[self.old_base], &message).await
    }

    /// The branch's new tip, once its conflicts are resolved to `tree`.
    pub async fn commit_resolved(&self, git: Git<'_>, tree: &str) -> Result<CommitId> {
        let own = self.own_commits(git).await?;
        // A merge keeps several commits apart, but would bring back whatever the new base has lost.
        if own.len() == 1 || git.has_work_beyond(&[self.old_base], &[self.new_base]).await? {
            return self.commit(git, tree, &[self.new_base], &self.whole_message(&own)).await;
        }
        let subject = format!("Merge the work that {} conflicted with", self.delivered.title);
        let message = commits::message(&self.job.commit_style.subject("chore", &subject), "", &sign_offs(&own));
        self.commit(git, tree, &[self.delivered.tip(), self.new_base], &message).await
    }

    async fn own_commits(&self, git: Git<'_>) -> Result<Vec<Logged>> {
        git.log(Log::of(&format!("{}..{}", self.old_base, self.delivered.tip()))).await
    }

    async fn commit(&self, git: Git<'_>, tree: &str, parents: &[&str], message: &str) -> Result<CommitId> {
        let author = git.author_of(self.delivered.tip()).await?;
        git.make_commit(NewCommit { tree, parents, message, author: author.as_ref() }).await
    }

    /// That of its only commit, or else its title and a list of the commits.
    fn whole_message(&self, own: &[Logged]) -> String {
        let work: Vec<&Logged> = own.iter().rev().filter(|commit| !is_a_merge(commit)).collect();
        if let [only] = work[..] {
            return only.message.clone();
        }
        let DeliveredBranch { title, is_entry, .. } = self.delivered;
        let subjects: String = work.iter().map(|commit| format!("- {}\n", commit.subject)).collect();
        let mut trailers = Vec::from_iter(is_entry.then(|| format!("{TRAILER}{title}")));
        trailers.extend(sign_offs(own));
        commits::message(&self.job.commit_style.subject("feat", title), &subjects, &trailers)
    }
}

fn is_a_merge(commit: &Logged) -> bool {
    commit.parents.len() > 1
}

fn sign_offs(commits: &[Logged]) -> Vec<String> {
    let lines = commits.iter().flat_map(|commit| commit.message.lines());
    let mut sign_offs: Vec<String> = lines.filter(|line| line.starts_with(SIGN_OFF)).map(Into::into).collect();
    sign_offs.sort();
    sign_offs.dedup();
    sign_offs
}
