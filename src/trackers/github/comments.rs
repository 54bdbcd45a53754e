//! Comments on an issue or a pull request.

use serde::Deserialize;
use serde_json::json;

use super::{GitHub, replies};
use crate::base::failure::{Failure, Result};

/// GitHub's limit on a comment or a description, in characters.
pub(super) const LONGEST: usize = 65_536;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "replies::Comment")]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub url: String,
    pub is_edited: bool,
}

impl From<replies::Comment> for Comment {
    fn from(reply: replies::Comment) -> Self {
        Self {
            id: reply.id,
            author: replies::login_of(reply.user),
            body: reply.body.0,
            url: reply.html_url.0,
            is_edited: reply.created_at.0 != reply.updated_at.0,
        }
    }
}

impl Comment {
    /// Whether it bears one of our markers. Anyone can write those, so it proves nothing.
    pub fn is_ours(&self) -> bool {
        self.body.lines().any(|line| line.starts_with("<!-- thirdshift:"))
    }

    /// Whether `login` wrote exactly this, and nobody has touched it since.
    pub fn is_untouched(&self, login: &str, body: &str) -> bool {
        self.author.eq_ignore_ascii_case(login) && !self.is_edited && self.body.trim() == body.trim()
    }
}

impl GitHub {
    /// Oldest first.
    pub async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.list(&format!("issues/{number}/comments"), "").await
    }

    pub async fn comment(&self, id: u64) -> Result<Option<Comment>> {
        self.fetch(&format!("issues/comments/{id}")).await
    }

    /// Posts `body`. With `may_exist`, as after a crash, it first looks for the same words from us.
    pub async fn post(&self, number: u64, body: &str, may_exist: bool) -> Result<Comment> {
        if body.chars().count() > LONGEST {
            return Err(Failure::usage(format!(
                "The comment for #{number} is over GitHub's {LONGEST} characters. Shorten the ticket, or split it."
            )));
        }
        let find = async || self.own_comment(number, body).await;
        if may_exist && let Some(earlier) = find().await? {
            return Ok(earlier);
        }
        self.create(&format!("issues/{number}/comments"), &json!({ "body": body }), find).await
    }

    /// The latest comment in which we said exactly this.
    async fn own_comment(&self, number: u64, body: &str) -> Result<Option<Comment>> {
        let mut alike = self.comments(number).await?;
        alike.retain(|comment| comment.body.trim() == body.trim());
        if alike.is_empty() {
            return Ok(None);
        }
        let login = self.login().await?;
        Ok(alike.into_iter().rfind(|comment| comment.is_untouched(login, body)))
    }
}
