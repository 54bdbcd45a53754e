//! The queue: a ticket may run while a label and a record, both from people with write access, say so.

use futures_util::future::try_join;

use super::{Comment, GitHub, Issue, markdown};
use crate::base::failure::{Failure, Result};
use crate::rules::config::Labels;
use crate::rules::decisions::{Listing, Posted, RecordFault};

impl GitHub {
    pub async fn listing(&self, issue: &Issue, labels: &Labels) -> Result<Listing> {
        let (label_fault, comments) = try_join(self.label_fault(issue, labels), self.comments(issue.number)).await?;
        let said = comments.iter().filter(|comment| !comment.is_ours());
        Ok(Listing {
            is_open: issue.is_open,
            labels: issue.labels.clone(),
            label_fault,
            posted: self.posted_record(&comments).await?,
            discussion: said.map(|comment| (comment.author.clone(), markdown::without_hidden(&comment.body))).collect(),
        })
    }

    /// The latest record from someone with write access. An outsider's neither counts nor stands in the way.
    pub async fn posted_record(&self, comments: &[Comment]) -> Result<Result<Posted, RecordFault>> {
        let mut fault = RecordFault::Absent;
        for comment in comments.iter().rev().filter(|comment| Posted::is_in(&comment.body)) {
            if !self.can_write(&comment.author).await? {
                fault = RecordFault::FromOutsider(named(&comment.author).into());
            } else if comment.is_edited {
                return Ok(Err(RecordFault::Edited));
            } else {
                return Ok(Posted::parse(&comment.body));
            }
        }
        Ok(Err(fault))
    }

    /// Posts the record, unless it already stands, and adds the queue label.
    pub async fn enqueue(&self, issue: &Issue, labels: &Labels, posted: &Posted) -> Result<()> {
        let number = issue.number;
        let login = self.login().await?;
        if !self.can_write(login).await? {
            let repository = &self.place.repository;
            return Err(Failure::usage(format!(
                "{login} has no write access to {repository}, and so cannot queue #{number}."
            ))
            .hint("Ask someone who has."));
        }
        let standing = self.posted_record(&self.comments(number).await?).await?;
        if standing.as_ref() != Ok(posted) {
            self.post(number, &posted.to_comment(), false).await?;
        }
        // Adding a label that is there leaves no trace of who meant it.
        if issue.has(&labels.queue) && self.label_fault(issue, labels).await?.is_some() {
            self.remove_label(number, &labels.queue).await?;
        }
        self.add_label(number, &labels.queue).await
    }

    async fn label_fault(&self, issue: &Issue, labels: &Labels) -> Result<Option<String>> {
        if let Some(why) = plain_fault(issue, labels) {
            return Ok(Some(why));
        }
        let login = self.labeller(issue.number, &labels.queue).await?;
        let why = format!("its label `{}` was added by {}, who has no write access", labels.queue, named(&login));
        Ok((!self.can_write(&login).await?).then_some(why))
    }
}

/// What the labels say, whoever added them.
pub fn plain_fault(issue: &Issue, labels: &Labels) -> Option<String> {
    match blocker(&issue.labels, labels) {
        Some(label) => Some(format!("it has the label `{label}`")),
        None => (!issue.has(&labels.queue)).then(|| format!("it lacks the label `{}`", labels.queue)),
    }
}

pub fn blocker<'a>(present: &[String], labels: &'a Labels) -> Option<&'a String> {
    labels.blockers.iter().find(|label| has(present, label))
}

/// GitHub's labels ignore case.
pub fn has(present: &[String], label: &str) -> bool {
    present.iter().any(|own| own.to_lowercase() == label.to_lowercase())
}

fn named(login: &str) -> &str {
    if login.is_empty() { "an unknown account" } else { login }
}
