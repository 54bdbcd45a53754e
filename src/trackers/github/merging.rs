//! Merging, closing and reopening a pull request. Only a person's command comes here.

use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::api::{Method, Request};
use crate::base::failure::{Failure, Result};
use crate::rules::config::MergeMethod;

pub enum PullMerge {
    /// As this commit.
    Merged(String),
    /// In GitHub's words.
    Refused(String),
}

/// GitHub tells these only to those who may push.
#[derive(Default, Deserialize)]
struct Settings {
    allow_merge_commit: Option<bool>,
    allow_squash_merge: Option<bool>,
    allow_rebase_merge: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Standing {
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    /// Absent while GitHub is still working that out.
    mergeable: Option<bool>,
}

#[derive(Deserialize)]
struct Merged {
    sha: String,
}

impl GitHub {
    /// `wanted`, or else the first that the repository allows.
    pub async fn merge_method(&self, wanted: Option<MergeMethod>) -> Result<MergeMethod> {
        let settings: Settings = self.fetch("").await?.unwrap_or_default();
        let methods = [
            (MergeMethod::Merge, settings.allow_merge_commit),
            (MergeMethod::Squash, settings.allow_squash_merge),
            (MergeMethod::Rebase, settings.allow_rebase_merge),
        ];
        let mut allowed = methods.into_iter().filter(|(_, allows)| *allows != Some(false)).map(|(method, _)| method);
        allowed.find(|method| wanted.is_none_or(|wanted| wanted == *method)).ok_or_else(|| {
            let method: &str = wanted.unwrap_or(MergeMethod::Merge).into();
            Failure::usage(format!("Nothing was merged: {} does not allow the method {method}.", self.place.repository))
                .hint("Choose another with --method.")
        })
    }

    /// Only if its head is still `head`.
    pub async fn merge_pull(&self, number: u64, head: &str, method: MergeMethod) -> Result<PullMerge> {
        let route = format!("pulls/{number}/merge");
        let method: &str = method.into();
        let fields = json!({ "sha": head, "merge_method": method });
        let mut pauses = [2, 4].into_iter();
        loop {
            let response = self.request(Request::write(Method::Put, &self.below(&route), Some(&fields))).await?;
            if !matches!(response.status, 403..=405 | 409 | 422) {
                let merged: Merged = self.reply(Method::Put, &route, response)?;
                return Ok(PullMerge::Merged(merged.sha));
            }
            // A first try may have gone through although its answer was lost.
            let standing: Standing = self.fetch(&format!("pulls/{number}")).await?.unwrap_or_default();
            if let (Some(_), Some(commit)) = (standing.merged_at, standing.merge_commit_sha) {
                return Ok(PullMerge::Merged(commit));
            }
            // GitHub takes a moment to catch up with a push, or with the merge before this one.
            let is_catching_up = response.status == 409 || standing.mergeable.is_none();
            match pauses.next().filter(|_| is_catching_up) {
                Some(seconds) => self.machine.sleep(SignedDuration::from_secs(seconds)).await,
                None => return Ok(PullMerge::Refused(response.message())),
            }
        }
    }

    pub async fn set_pull_open(&self, number: u64, is_open: bool) -> Result<()> {
        let state = if is_open { "open" } else { "closed" };
        self.write(Method::Patch, &format!("pulls/{number}"), Some(json!({ "state": state }))).await
    }
}
