//! `run --address`: what people have asked for on an item's pull request.

use super::description;
use crate::base::failure::{Failure, Result};
use crate::project::Project;
use crate::rules::decisions::Terms;
use crate::system::context::Context;
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::Remark;

/// The remarks of people with write access that no run has addressed yet.
pub async fn open_remarks(context: &Context, project: &Project, terms: &Terms) -> Result<Vec<Remark>> {
    let github = GitHub::for_command(context, project).await?;
    let branch = terms.destination.branch();
    let none = || Failure::usage(format!("No pull request is open from {branch}, so there is nothing to address."));
    let pull = github.pull_from(branch).await?.ok_or_else(none)?;
    let mut remarks = github.remarks(pull.number).await?;
    let done = description::addressed(&pull.body);
    remarks.retain(|remark| !done.contains(&remark.id.as_str()));
    Ok(remarks)
}

impl Remark {
    /// As a builder and the reviewers are told it.
    pub fn order(&self) -> String {
        let place = if self.place.is_empty() { "the pull request" } else { &self.place };
        format!("{}, on {place}: {}", self.author, self.text)
    }
}
