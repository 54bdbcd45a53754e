//! A pass that mends a pull request's red CI. If it falls short, the work that was delivered stands as it was.

use serde::{Deserialize, Serialize};

use super::branch::ItemBranch;
use super::setting::Setting;
use super::{Orders, RunSummary};
use crate::base::failure::{Failure, Result};
use crate::base::text::{clip, one_line, section};
use crate::rules::decisions::Base;

/// The order for one such pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CiMend {
    /// The commit that CI failed on.
    pub head: String,
    /// With none, the pass only takes in what has been mended beneath the work.
    pub failures: Vec<FailedJob>,
    /// The job's [`super::Options::on`] before this order.
    pub was_on: Option<Base>,
    pub is_given_up: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailedJob {
    pub name: String,
    /// Redacted and cut down. Any code that ran in CI could write it.
    pub log: String,
}

/// For a builder's prompt. Empty without failures.
pub fn describe(failures: &[&FailedJob]) -> String {
    if failures.is_empty() {
        return String::new();
    }
    let quote = |job: &&FailedJob| section("A failed job, and its log", &format!("{}\n\n{}", job.name, job.log));
    format!("{}\n{}", include_str!("prompts/red-ci.md"), failures.iter().map(quote).collect::<String>())
}

/// Puts the branch, the job and the summary back to `delivered`, and tells the person why.
pub(super) async fn give_up(setting: &Setting<'_>, delivered: &RunSummary, cause: &Failure) -> Result<()> {
    let Setting { run, job, progress, .. } = setting;
    let machine = run.machine();
    if let Some(head) = &delivered.head {
        ItemBranch::of(setting).put_back(head).await?;
    }
    let mut orders = Orders::load(machine, run.folder()).await?;
    if let Some(mend) = orders.ci_mends.last_mut() {
        let mut job = (*job).clone();
        job.options.on.clone_from(&mend.was_on);
        run.folder().set_input(machine, &job).await?;
        mend.is_given_up = true;
    }
    progress.update(|summary| *summary = RunSummary { stages: summary.stages.clone(), ..delivered.clone() });
    let cause = clip(&one_line(cause.to_string().lines().next().unwrap_or_default()), 300);
    progress.note(format!("Its red CI was not mended, and the pull request is as it was reviewed. {cause}"));
    progress.summary().save(machine, run.folder()).await?;
    orders.save(machine, run.folder()).await
}
