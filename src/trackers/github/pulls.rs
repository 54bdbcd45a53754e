//! Pull requests. Nothing here merges one.

use serde_json::{Value, json};

use super::api::encoded;
use super::{Comment, GitHub, text_of};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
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

impl Pull {
    /// The number in a pull request's address.
    pub fn number_in(url: &str) -> Option<u64> {
        url.rsplit('/').next()?.parse().ok()
    }

    fn of(json: &Value) -> Self {
        Self {
            number: json["number"].as_u64().unwrap_or_default(),
            title: one_line(&text_of(&json["title"])),
            body: text_of(&json["body"]),
            url: text_of(&json["html_url"]),
            is_open: json["state"] == "open",
            is_merged: json["merged_at"].is_string(),
            head: text_of(&json["head"]["sha"]),
            base: text_of(&json["base"]["ref"]),
        }
    }
}

impl GitHub {
    pub async fn pull(&self, number: u64) -> Result<Pull> {
        let missing = || format!("{} has no pull request #{number} that your gh login can see.", self.place.repository);
        self.get(&format!("pulls/{number}")).await?.as_ref().map(Pull::of).ok_or_else(|| Failure::usage(missing()))
    }

    /// The open pull request from this branch of our own repository. A fork's branch of the same name is not it.
    pub async fn pull_from(&self, branch: &str) -> Result<Option<Pull>> {
        Ok(self.find_pull(branch).await?.as_ref().map(Pull::of))
    }

    /// Opens it, or finds the one that is open.
    pub async fn open_pull(&self, branch: &str, base: &str, title: &str, body: &str) -> Result<Pull> {
        let fields = json!({ "head": branch, "base": base, "title": clip(title, 250), "body": body });
        Ok(Pull::of(&self.create("pulls", &fields, async || self.find_pull(branch).await).await?))
    }

    pub async fn edit_pull(&self, number: u64, fields: Value) -> Result<()> {
        self.put("PATCH", &format!("pulls/{number}"), Some(fields)).await.map(drop)
    }

    /// Reviews, comments on lines and comments on the whole, oldest first. Ours, and those of people without write
    /// access, are left out.
    pub async fn remarks(&self, number: u64) -> Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        let lists = [("review", "pulls", "reviews"), ("line", "pulls", "comments"), ("comment", "issues", "comments")];
        for (kind, group, list) in lists {
            for json in self.list(&format!("{group}/{number}/{list}"), "").await? {
                let comment = Comment::of(&json);
                let (is_ours, Comment { id, author, body, .. }) = (comment.is_ours(), comment);
                let text = super::markdown::without_hidden(&body).trim().to_owned();
                let is_moot = ["PENDING", "DISMISSED", "APPROVED"].iter().any(|state| json["state"] == *state);
                if text.is_empty() || is_moot || is_ours || !self.can_write(&author).await? {
                    continue;
                }
                let line = json["line"].as_u64().or(json["original_line"].as_u64());
                let place = text_of(&json["path"]) + &line.map(|line| format!(":{line}")).unwrap_or_default();
                let at = text_of(json.get("submitted_at").unwrap_or(&json["created_at"]));
                remarks.push((at, Remark { id: format!("{kind}-{id}"), author, place, text }));
            }
        }
        remarks.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(remarks.into_iter().map(|(_, remark)| remark).collect())
    }

    async fn find_pull(&self, branch: &str) -> Result<Option<Value>> {
        let query = format!("state=open&head={}&", encoded(&format!("{}:{branch}", self.current().await?.owner())));
        let mut open = self.list("pulls", &query).await?;
        if open.len() > 1 {
            let count = open.len();
            let message = format!("{count} pull requests are open from {branch}. Close all but one.");
            return Err(Failure::new(Reason::PullRequestAmbiguous, message));
        }
        Ok(open.pop())
    }
}
