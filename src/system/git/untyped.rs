//! The calls that take and give plain strings. Their callers are moving to the named operations.

use super::Git;
use crate::base::failure::Result;

impl Git<'_> {
    pub async fn query(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(&self.command(args)).await?;
        Ok(output.succeeded().then(|| output.stdout.trim_end_matches('\n').to_owned()))
    }

    pub async fn patch(&self, args: &[&str]) -> Result<String> {
        self.readable_diff(args).await
    }

    pub async fn snapshot_tree(&self) -> Result<String> {
        self.snapshot().await.map(String::from)
    }

    pub async fn private_commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        self.commit_privately(tree, parent, message).await.map(String::from)
    }

    pub async fn branch(&self, name: &str) -> Result<Option<(String, String)>> {
        Ok(self.find_branch(name).await?.map(|branch| (branch.tip.into(), branch.checked_out_in.unwrap_or_default())))
    }

    pub async fn commit(&self, name: &str) -> Result<Option<String>> {
        Ok(self.resolve(name).await?.map(String::from))
    }

    pub async fn head(&self) -> Result<Option<String>> {
        self.commit("HEAD").await
    }
}
