//! Comments on an issue or a pull request.

use serde_json::{Value, json};

use super::{GitHub, text_of};
use crate::base::failure::{Failure, Result};

/// GitHub's limit on a comment or a description, in characters.
pub(super) const LONGEST: usize = 65_536;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub url: String,
    pub is_edited: bool,
}

impl Comment {
    pub fn of(json: &Value) -> Self {
        Self {
            id: json["id"].as_u64().unwrap_or_default(),
            author: text_of(&json["user"]["login"]),
            body: text_of(&json["body"]),
            url: text_of(&json["html_url"]),
            is_edited: json["created_at"] != json["updated_at"],
        }
    }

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
        Ok(self.list(&format!("issues/{number}/comments"), "").await?.iter().map(Comment::of).collect())
    }

    pub async fn comment(&self, id: u64) -> Result<Option<Comment>> {
        Ok(self.get(&format!("issues/comments/{id}")).await?.as_ref().map(Comment::of))
    }

    /// Posts `body`. With `may_exist`, as after a crash, it first looks for the same words from us.
    pub async fn post(&self, number: u64, body: &str, may_exist: bool) -> Result<Comment> {
        if body.chars().count() > LONGEST {
            return Err(Failure::usage(format!(
                "The comment for #{number} is over GitHub's {LONGEST} characters. Shorten the ticket, or split it."
            )));
        }
        let route = format!("issues/{number}/comments");
        let find = async || {
            let mut alike = self.list(&route, "").await?;
            alike.retain(|json| text_of(&json["body"]).trim() == body.trim());
            let login = if alike.is_empty() { "" } else { self.login().await? };
            Ok(alike.into_iter().rfind(|json| Comment::of(json).is_untouched(login, body)))
        };
        if may_exist && let Some(earlier) = find().await? {
            return Ok(Comment::of(&earlier));
        }
        Ok(Comment::of(&self.create(&route, &json!({ "body": body }), find).await?))
    }
}
