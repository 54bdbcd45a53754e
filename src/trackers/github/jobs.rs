//! What CI says of a commit: GitHub's check runs, and the older commit statuses.

use serde::Deserialize;

use super::api::{Request, encoded};
use super::replies::Text;
use super::verdict::STATUS_CONTEXT;
use super::{GitHub, job_log};
use crate::base::failure::Result;
use crate::base::text::{clip, one_line};
use crate::project::redact::Redactor;

#[derive(Clone, PartialEq)]
pub struct Job {
    pub name: String,
    pub state: JobState,
    /// Only a job of GitHub Actions has a log that we can read.
    actions_id: Option<u64>,
    /// What it wrote on GitHub itself.
    output: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Pending,
    Passed,
    Failed,
    /// It was cancelled, or waits for a person. That says nothing about the code.
    Halted,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckRun {
    id: u64,
    name: Text,
    /// Empty until it has completed.
    conclusion: Text,
    app: Option<App>,
    output: Option<CheckOutput>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct App {
    slug: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckOutput {
    title: Text,
    summary: Text,
    text: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CommitStatus {
    context: Text,
    state: Text,
}

impl GitHub {
    /// The latest try of each job on a commit, or on a branch's tip. Our own verdict is none of them.
    pub async fn jobs(&self, revision: &str) -> Result<Vec<Job>> {
        let commit = format!("commits/{}", encoded(revision));
        let runs: Vec<CheckRun> = self.list_under("check_runs", &format!("{commit}/check-runs"), "").await?;
        let statuses: Vec<CommitStatus> = self.list_under("statuses", &format!("{commit}/status"), "").await?;
        let mut jobs: Vec<Job> = runs.into_iter().map(Job::of_check_run).collect();
        jobs.extend(statuses.into_iter().filter(|status| status.context.0 != STATUS_CONTEXT).map(Job::of_status));
        Ok(jobs)
    }

    /// The workflows of GitHub Actions on a commit. A job that needs another is listed only once that has ended, and
    /// a workflow that cannot start has no job at all.
    pub async fn workflows(&self, commit: &str) -> Result<Vec<Job>> {
        let query = format!("head_sha={}&", encoded(commit));
        let runs: Vec<CheckRun> = self.list_under("workflow_runs", "actions/runs", &query).await?;
        Ok(runs.into_iter().map(Job::of_check_run).collect())
    }

    /// The part of a failed job's log that tells why, without secrets. Empty if GitHub has nothing of it.
    pub async fn log_of(&self, job: &Job, redactor: &Redactor) -> String {
        let log = match job.actions_id {
            Some(id) => self.download(&format!("actions/jobs/{id}/logs")).await,
            None => None,
        };
        job_log::what_matters(log.as_ref().unwrap_or(&job.output), redactor)
    }

    /// A log may have expired, or be closed to this login.
    async fn download(&self, route: &str) -> Option<String> {
        let plain = self.command(Request::read(&self.below(route)));
        // A recent gh prints a log with colours only if told to, and an older one does not know the flag.
        let mut with_colours = plain.clone();
        with_colours.argv.push("--allow-escape-sequences".into());
        for command in [with_colours, plain] {
            let output = self.run_gh(&command).await.ok()?;
            if output.succeeded() {
                let text = output.stdout.replace("\r\n", "\n");
                return text.split_once("\n\n").map(|(_headers, body)| body.to_owned());
            }
        }
        None
    }
}

impl Job {
    fn of_check_run(run: CheckRun) -> Self {
        let state = match run.conclusion.0.as_str() {
            "" => JobState::Pending,
            "success" | "neutral" | "skipped" => JobState::Passed,
            "failure" | "timed_out" | "startup_failure" => JobState::Failed,
            _ => JobState::Halted,
        };
        let is_of_actions = run.app.is_some_and(|app| app.slug.0 == "github-actions");
        let CheckOutput { title, summary, text } = run.output.unwrap_or_default();
        Self {
            name: clip(&one_line(&run.name.0), 100),
            state,
            actions_id: is_of_actions.then_some(run.id),
            output: [title.0, summary.0, text.0].join("\n"),
        }
    }

    fn of_status(status: CommitStatus) -> Self {
        let state = match status.state.0.as_str() {
            "pending" => JobState::Pending,
            "success" => JobState::Passed,
            _ => JobState::Failed,
        };
        Self { name: clip(&one_line(&status.context.0), 100), state, actions_id: None, output: String::new() }
    }
}
