//! `run --address`: what people have asked for on an item's pull request, and what its CI has found.

use super::ci::Look;
use super::description;
use crate::base::failure::{Failure, Result};
use crate::base::text::clip;
use crate::project::redact::Redactor;
use crate::project::{Project, secrets};
use crate::rules::decisions::Terms;
use crate::system::context::Context;
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::{Remark, Remarks};
use crate::work::run::Orders;
use crate::work::run::mending::CiMend;

#[derive(Default)]
pub struct ToAddress {
    /// Those of people with write access that no run has addressed yet.
    remarks: Vec<Remark>,
    /// Why some of them may be in resolved threads.
    threads_refusal: Option<String>,
    /// The jobs that fail on the pull request and not on its base.
    mend: Option<CiMend>,
}

impl ToAddress {
    pub async fn read(context: &Context, project: &Project, terms: &Terms) -> Result<Self> {
        let machine = &*context.machine;
        let github = GitHub::for_command(context, project).await?;
        let branch = terms.destination.branch();
        let none = || Failure::usage(format!("No pull request is open from {branch}, so there is nothing to address."));
        let pull = github.pull_from(branch).await?.ok_or_else(none)?;
        let Remarks { all: mut remarks, threads_refusal } = github.remarks(pull.number).await?;
        let done = description::addressed(&pull.body);
        remarks.retain(|remark| !done.contains(&remark.id.as_str()));

        // A login may be allowed to read comments, and not checks.
        let look = Look::at(&github, &pull.head, terms, &[]).await.unwrap_or_else(|failure| {
            context.console.err(&format!("warning: Its CI cannot be read. {failure}\n"));
            Look::default()
        });
        if !look.has_failed() {
            return Ok(Self { remarks, threads_refusal, mend: None });
        }
        let known = secrets::gather(machine, &project.root, &terms.routine, &terms.base.commit).await?;
        let failures = look.to_mend(&github, &Redactor::knowing(machine, project, &known)?).await;
        if failures.is_empty() {
            context
                .console
                .err(&format!("Its CI is red, with nothing to hand a builder. {}\n", look.standing().detail));
            return Ok(Self { remarks, threads_refusal, mend: None });
        }
        Ok(Self { remarks, threads_refusal, mend: Some(CiMend { head: pull.head, failures, ..CiMend::default() }) })
    }

    /// As [`crate::work::run::Options::addresses`] holds them.
    pub fn ids(&self) -> Vec<String> {
        let remarks = self.remarks.iter().map(|remark| remark.id.clone());
        remarks.chain(self.mend.iter().map(|mend| format!("ci-{}", mend.head))).collect()
    }

    /// For the digest.
    pub fn describe(&self) -> Vec<String> {
        let remarks = self.remarks.iter().map(|remark| clip(&remark.order(), 300));
        let jobs = self.mend.iter().flat_map(|mend| &mend.failures).map(|job| format!("the failed job {}", job.name));
        let mut lines: Vec<String> = remarks.chain(jobs).map(|what| format!("To address: {what}")).collect();
        if let Some(why) = &self.threads_refusal {
            lines.push(format!("That includes any resolved threads, since GitHub does not say which they are: {why}."));
        }
        lines
    }

    pub fn into_orders(self) -> Orders {
        let fixes = self.remarks.iter().map(Remark::order).collect();
        Orders { fixes, ci_mends: Vec::from_iter(self.mend), ..Orders::default() }
    }
}

impl Remark {
    /// As a builder and the reviewers are told it.
    pub fn order(&self) -> String {
        let place = if self.place.is_empty() { "the pull request" } else { &self.place };
        format!("{}, on {place}: {}", self.author, self.text)
    }
}
