//! Issues and their labels.

use serde_json::{Value, json};

use super::api::encoded;
use super::references::{self, Reference};
use super::{GitHub, markdown, text_of};
use crate::base::failure::{Failure, Result};
use crate::base::text::one_line;
use crate::rules::decisions::{Item, Ticket};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub url: String,
    pub is_open: bool,
    pub labels: Vec<String>,
    /// Whether GitHub's own dependencies name an open blocker.
    pub is_blocked: bool,
}

impl Issue {
    fn of(json: &Value) -> Self {
        let labels = json["labels"].as_array().into_iter().flatten();
        Self {
            number: json["number"].as_u64().unwrap_or_default(),
            title: one_line(&text_of(&json["title"])),
            body: text_of(&json["body"]),
            url: text_of(&json["html_url"]),
            is_open: json["state"] == "open",
            is_blocked: json["issue_dependencies_summary"]["blocked_by"].as_u64() > Some(0),
            labels: labels.map(|label| text_of(label.get("name").unwrap_or(label))).collect(),
        }
    }

    pub fn has(&self, label: &str) -> bool {
        super::queue::has(&self.labels, label)
    }

    /// What GitHub hides from a reader is left out: nobody could have agreed to it.
    pub fn item(&self) -> Item {
        let ticket = Ticket {
            name: format!("#{}", self.number),
            number: Some(self.number),
            url: self.url.clone(),
            listing: None,
        };
        let text = format!("# {}\n\n{}", self.title, markdown::without_hidden(&self.body).trim());
        Item::of_ticket(ticket, &self.title, text.trim_end())
    }
}

impl GitHub {
    pub async fn issue(&self, number: u64) -> Result<Issue> {
        let repository = &self.place.repository;
        match self.get(&format!("issues/{number}")).await? {
            None => Err(Failure::usage(format!("{repository} has no issue #{number} that your gh login can see."))),
            Some(json) if json["pull_request"].is_object() => {
                Err(Failure::usage(format!("#{number} is a pull request, not a ticket."))
                    .hint(format!("`thirdshift review pr {number}` reviews it.")))
            }
            Some(json) if json["number"] != number || !self.holds(&text_of(&json["html_url"])).await? => {
                Err(Failure::usage(format!(
                    "#{number} has moved to {}. Work on it from that repository.",
                    one_line(&text_of(&json["html_url"]))
                )))
            }
            Some(json) => Ok(Issue::of(&json)),
        }
    }

    /// The open issues with this label, oldest first.
    pub async fn labelled(&self, label: &str) -> Result<Vec<Issue>> {
        let query = format!("state=open&labels={}&sort=created&direction=asc&", encoded(label));
        let all = self.list("issues", &query).await?;
        Ok(all.iter().filter(|json| !json["pull_request"].is_object()).map(Issue::of).collect())
    }

    /// The open issues that it waits for, each as `#3`, or as its address if it is another repository's.
    pub async fn blockers(&self, issue: &Issue) -> Result<Vec<String>> {
        let mut found = Vec::new();
        if issue.is_blocked {
            found = self.list(&format!("issues/{}/dependencies/blocked_by", issue.number), "").await?;
        }
        let mut names = Vec::new();
        for Reference { repository, number } in references::blockers(&issue.body, &self.place) {
            if self.is_named(&repository).await? {
                found.extend(self.get(&format!("issues/{number}")).await?);
                continue;
            }
            match self.request("GET", &format!("repos/{repository}/issues/{number}"), None).await? {
                answer if answer.status == 200 => found.push(answer.body),
                // What this login cannot see is not known to be closed.
                _ => names.push(format!("https://{}/{repository}/issues/{number}", self.place.server)),
            }
        }
        let beside = issue.url.trim_end_matches(|c: char| c.is_ascii_digit());
        let open = found.iter().map(Issue::of).filter(|blocker| blocker.is_open && blocker.url != issue.url);
        names.extend(
            open.map(|Issue { url, number, .. }| if url.starts_with(beside) { format!("#{number}") } else { url }),
        );
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The login that last added the label.
    pub async fn labeller(&self, number: u64, label: &str) -> Result<String> {
        let events = self.list(&format!("issues/{number}/events"), "").await?;
        let adds = |event: &&Value| {
            event["event"] == "labeled" && text_of(&event["label"]["name"]).to_lowercase() == label.to_lowercase()
        };
        let last = events.iter().filter(adds).max_by_key(|event| event["id"].as_u64());
        Ok(last.map(|event| text_of(&event["actor"]["login"])).unwrap_or_default())
    }

    pub async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        self.put("POST", &format!("issues/{number}/labels"), Some(json!({ "labels": [label] }))).await.map(drop)
    }

    pub async fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        self.put("DELETE", &format!("issues/{number}/labels/{}", encoded(label)), None).await.map(drop)
    }
}
