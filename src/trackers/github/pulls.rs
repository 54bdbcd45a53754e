//! Reading, opening and describing pull requests.

use serde::Deserialize;
use serde_json::json;

use super::api::{Method, encoded};
use super::replies::{self, ReviewState};
use super::threads::Resolved;
use super::{Comment, GitHub, Issue, markdown};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::order::Order;
use crate::base::text::clip;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "replies::Issue")]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub url: String,
    pub is_open: bool,
    pub is_merged: bool,
    pub head: String,
    /// The branch that it goes against.
    pub base: String,
}

/// What a person with write access said in a review.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// Its kind and number on GitHub, such as `line-7`.
    pub id: String,
    pub author: String,
    /// `file:line`, or empty for the whole change.
    pub place: String,
    pub text: String,
}

#[derive(Default)]
pub struct Remarks {
    /// Oldest first.
    pub all: Vec<Remark>,
    /// Why those in resolved threads could not be left out.
    pub threads_refusal: Option<String>,
}

impl Pull {
    /// The number in a pull request's address.
    pub fn number_in(url: &str) -> Option<u64> {
        url.rsplit('/').next()?.parse().ok()
    }
}

impl From<replies::Issue> for Pull {
    fn from(reply: replies::Issue) -> Self {
        let is_merged = reply.merged_at.is_some();
        let head = reply.head.sha.0.clone();
        let base = reply.base.branch.0.clone();
        let Issue { number, title, body, url, is_open, .. } = reply.into();
        Self { number, title, body, url, is_open, is_merged, head, base }
    }
}

impl GitHub {
    pub async fn pull(&self, number: u64) -> Result<Pull> {
        let missing = || format!("{} has no pull request #{number} that your gh login can see.", self.place.repository);
        self.fetch(&format!("pulls/{number}")).await?.ok_or_else(|| Failure::usage(missing()))
    }

    /// The open pull request from this branch of our own repository. A fork's branch of the same name is not it.
    pub async fn pull_from(&self, branch: &str) -> Result<Option<Pull>> {
        let head = format!("{}:{branch}", self.current().await?.owner());
        let mut open: Vec<Pull> = self.list("pulls", &format!("state=open&head={}&", encoded(&head))).await?;
        if open.len() > 1 {
            let message = format!("{} pull requests are open from {branch}.", open.len());
            return Err(Failure::new(Reason::PullRequestAmbiguous, message).hint("Close all but one."));
        }
        Ok(open.pop())
    }

    /// Opens it, or finds the one that is open.
    pub async fn open_pull(&self, branch: &str, base: &str, title: &str, body: &str) -> Result<Pull> {
        let fields = json!({ "head": branch, "base": base, "title": clip(title, 250), "body": body });
        self.create("pulls", &fields, async || self.pull_from(branch).await).await
    }

    pub async fn retarget_pull(&self, number: u64, base: &str) -> Result<()> {
        self.write(Method::Patch, &format!("pulls/{number}"), Some(json!({ "base": base }))).await
    }

    pub async fn describe_pull(&self, number: u64, body: &str) -> Result<()> {
        self.write(Method::Patch, &format!("pulls/{number}"), Some(json!({ "body": body }))).await
    }

    /// Reviews, comments on lines and comments on the whole. Ours, those in a resolved thread, and those
    /// of people without write access are left out.
    pub async fn remarks(&self, number: u64) -> Result<Remarks> {
        let lists = [
            ("review", format!("pulls/{number}/reviews")),
            ("line", format!("pulls/{number}/comments")),
            ("comment", format!("issues/{number}/comments")),
        ];
        let mut remarks = Remarks::default();
        let mut all = Vec::new();
        for (kind, route) in lists {
            let mut listed: Vec<replies::Comment> = self.list(&route, "").await?;
            if kind == "line" && !listed.is_empty() {
                match self.resolved_comments(number).await? {
                    Resolved::Comments(resolved) => {
                        let is_resolved = |id: u64| resolved.contains(&id);
                        listed.retain(|reply| !is_resolved(reply.id) && !reply.in_reply_to_id.is_some_and(is_resolved));
                    }
                    Resolved::Refused(why) => remarks.threads_refusal = Some(why),
                }
            }
            all.extend(listed.into_iter().map(|reply| (kind, reply)));
        }
        all.order_by_key(|(_, reply)| reply.submitted_at.clone().unwrap_or_else(|| reply.created_at.0.clone()));
        for (kind, reply) in all {
            if let Some(remark) = Remark::of(kind, reply)
                && self.can_write(&remark.author).await?
            {
                remarks.all.push(remark);
            }
        }
        Ok(remarks)
    }
}

impl Remark {
    /// `None` if it asks for nothing, or is our own.
    fn of(kind: &str, reply: replies::Comment) -> Option<Self> {
        if let Some(ReviewState::Pending | ReviewState::Dismissed | ReviewState::Approved) = reply.state {
            return None;
        }
        let place = match reply.line.or(reply.original_line) {
            Some(line) => format!("{}:{line}", reply.path.0),
            None => reply.path.0.clone(),
        };
        let comment = Comment::from(reply);
        let text = markdown::without_hidden(&comment.body).trim().to_owned();
        if text.is_empty() || comment.is_ours() {
            return None;
        }
        Some(Self { id: format!("{kind}-{}", comment.id), author: comment.author, place, text })
    }
}
