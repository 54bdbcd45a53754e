//! Signing the commits that a merge puts on the person's own branch, as their own `git merge` would.

use super::combination::Combination;
use crate::base::failure::{Failure, Result};
use crate::system::git::Git;

/// Signs in the person's checkout, where all of their settings apply.
#[derive(Clone, Copy)]
pub(super) struct Signer<'a> {
    git: Git<'a>,
    is_on: bool,
}

impl<'a> Signer<'a> {
    pub async fn of(git: Git<'a>) -> Result<Self> {
        Ok(Self { git, is_on: git.is_on("commit.gpgSign").await? })
    }

    /// Signs the base's own line of commits. Those that a merge commit brings in stay as they were reviewed.
    pub async fn sign_all(self, combination: &mut Combination) -> Result<()> {
        if !self.is_on {
            return Ok(());
        }
        let mut unsigned_tip = combination.from.clone();
        let mut signed_tip = combination.from.clone();
        for step in &mut combination.steps {
            for commit in self.git.first_parent_line(&unsigned_tip, &step.commit).await? {
                signed_tip = self.sign(&commit, &signed_tip).await?;
            }
            unsigned_tip = std::mem::replace(&mut step.commit, signed_tip.clone());
        }
        combination.to = signed_tip;
        Ok(())
    }

    /// The commit to use for `commit`, whose first parent is now `parent`.
    pub async fn sign(self, commit: &str, parent: &str) -> Result<String> {
        if !self.is_on {
            return Ok(commit.into());
        }
        let unsigned = |failure: Failure| {
            Failure::new(failure.reason, format!("Nothing was merged: commit.gpgSign is set, and {failure}")).hint(
                "No passphrase can be typed here. Unlock your key in its agent, as `ssh-add` does, and try again.",
            )
        };
        self.git.signed_copy(commit, parent).await.map(Into::into).map_err(unsigned)
    }
}
