//! Issues and their labels.

use serde::Serialize;
use serde_json::json;

use super::api::{Method, Request, encoded};
use super::references::{self, Reference};
use super::replies::{self, Event, EventKind, Label, State};
use super::{GitHub, markdown};
use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::base::text::one_line;
use crate::rules::decisions::{Item, Ticket, TicketSource};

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

#[derive(Serialize)]
pub struct NewLabel<'a> {
    pub name: &'a str,
    /// Six hexadecimal digits.
    pub color: &'a str,
    pub description: &'a str,
}

impl From<replies::Issue> for Issue {
    fn from(reply: replies::Issue) -> Self {
        Self {
            number: reply.number,
            title: one_line(&reply.title.0),
            body: reply.body.0,
            url: reply.html_url.0,
            is_open: reply.state == State::Open,
            is_blocked: reply.issue_dependencies_summary.is_some_and(|summary| summary.blocked_by > 0),
            labels: reply.labels.into_iter().map(Label::into_name).collect(),
        }
    }
}

impl Issue {
    pub fn has(&self, label: &str) -> bool {
        super::queue::has(&self.labels, label)
    }

    /// What GitHub hides from a reader is left out: nobody could have agreed to it.
    pub fn item(&self) -> Item {
        let ticket = Ticket {
            name: format!("#{}", self.number),
            source: TicketSource::GitHub(self.number),
            url: self.url.clone(),
            listing: None,
        };
        let text = format!("# {}\n\n{}", self.title, markdown::without_hidden(&self.body).trim());
        Item::of_ticket(ticket, &self.title, text.trim_end())
    }
}

impl GitHub {
    pub async fn issue(&self, number: u64) -> Result<Issue> {
        let Some(reply) = self.issue_or_pull(number).await? else {
            let repository = &self.place.repository;
            return Err(Failure::usage(format!("{repository} has no issue #{number} that your gh login can see.")));
        };
        if reply.pull_request.is_some() {
            return Err(Failure::usage(format!("#{number} is a pull request, not a ticket."))
                .hint(format!("`thirdshift review pr {number}` reviews it.")));
        }
        let issue = Issue::from(reply);
        if issue.number != number || !self.holds(&issue.url).await? {
            return Err(Failure::usage(format!("#{number} has moved to {}.", one_line(&issue.url)))
                .hint("Work on it from that repository."));
        }
        Ok(issue)
    }

    /// Whether an issue or a pull request has this number.
    pub async fn has_number(&self, number: u64) -> Result<bool> {
        Ok(self.issue_or_pull(number).await?.is_some())
    }

    async fn issue_or_pull(&self, number: u64) -> Result<Option<replies::Issue>> {
        self.fetch(&format!("issues/{number}")).await
    }

    /// The open issues with this label, oldest first.
    pub async fn labelled(&self, label: &str) -> Result<Vec<Issue>> {
        let query = format!("state=open&labels={}&sort=created&direction=asc&", encoded(label));
        let all: Vec<replies::Issue> = self.list("issues", &query).await?;
        Ok(all.into_iter().filter(|reply| reply.pull_request.is_none()).map(Issue::from).collect())
    }

    /// The open issues that it waits for, each as `#3`, or as its address if it is another repository's.
    pub async fn blockers(&self, issue: &Issue) -> Result<Vec<String>> {
        let mut found: Vec<replies::Issue> = Vec::new();
        if issue.is_blocked {
            found = self.list(&format!("issues/{}/dependencies/blocked_by", issue.number), "").await?;
        }
        let mut names = Vec::new();
        for Reference { repository, number } in references::blockers(&issue.body, &self.place) {
            if self.is_named(&repository).await? {
                found.extend(self.issue_or_pull(number).await?);
                continue;
            }
            let path = format!("repos/{repository}/issues/{number}");
            let response = self.request(Request::read(&path)).await?;
            if response.status == 200 {
                found.push(self.reply(Method::Get, &path, response)?);
            } else {
                // What this login cannot see is not known to be closed.
                names.push(format!("https://{}/{repository}/issues/{number}", self.place.server));
            }
        }
        let own_issues = issue.url.trim_end_matches(|c: char| c.is_ascii_digit());
        for blocker in found.into_iter().map(Issue::from) {
            if blocker.is_open && blocker.url != issue.url {
                let is_here = blocker.url.starts_with(own_issues);
                names.push(if is_here { format!("#{}", blocker.number) } else { blocker.url });
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The login that last added the label.
    pub async fn labeller(&self, number: u64, label: &str) -> Result<String> {
        let mut events: Vec<Event> = self.list(&format!("issues/{number}/events"), "").await?;
        events.order_by_key(|event| event.id);
        for event in events.into_iter().rev().filter(|event| event.event == EventKind::Labeled) {
            let added = event.label.map(Label::into_name);
            if super::queue::has(added.as_slice(), label) {
                return Ok(replies::login_of(event.actor));
            }
        }
        Ok(String::new())
    }

    pub async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        self.write(Method::Post, &format!("issues/{number}/labels"), Some(json!({ "labels": [label] }))).await
    }

    pub async fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        self.write(Method::Delete, &format!("issues/{number}/labels/{}", encoded(label)), None).await
    }

    /// The names of all the repository's labels.
    pub async fn labels(&self) -> Result<Vec<String>> {
        let labels: Vec<Label> = self.list("labels", "").await?;
        Ok(labels.into_iter().map(Label::into_name).collect())
    }

    pub async fn create_label(&self, label: &NewLabel<'_>) -> Result<()> {
        self.write(Method::Post, "labels", Some(json!(label))).await
    }
}
