//! Having an agent edit the worktree. We make the commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::briefing::Briefing;
use super::commits::Committer;
use super::history::Place;
use super::mending;
use super::pass::Pass;
use super::setting::Setting;
use crate::base::failure::Result;
use crate::base::text::{one_line, section};
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::rules::proof::NamedTest;
use crate::rules::review::replies::filled;

pub const RULES: &str = include_str!("prompts/builder.md");

// Doc comments on the fields of replies are read by the model.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Work {
    /// What you changed, as a commit's subject.
    pub summary: String,
    /// The commit's body: what was wrong or missing, and why you did it this way. One to three sentences.
    #[serde(default)]
    pub why: String,
    /// The test that fails without your change and passes with it.
    #[serde(default)]
    pub test: Option<NamedTest>,
    /// Only if no test can show the work: why not.
    #[serde(default, rename = "noTest")]
    pub no_test: Option<String>,
    /// Usually none. Each is a choice that only the person can make, with what you did meanwhile.
    #[serde(default)]
    pub questions: Vec<String>,
    /// Older faults outside the work, which you saw and left. One sentence each.
    #[serde(default)]
    pub noticed: Vec<String>,
    /// Only if the work cannot be done at all without the person: what is missing.
    #[serde(default)]
    pub blocked: Option<String>,
}

/// What a builder says that it lacks, if it cannot go on without the person.
pub type Blocked = Option<String>;

#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    pub setting: &'a Setting<'a>,
    pub worktree: &'a Worktree,
    pub briefing: &'a Briefing<'a>,
}

impl Work {
    pub fn test(&self) -> Option<&NamedTest> {
        self.test.as_ref().filter(|test| !test.command.trim().is_empty())
    }

    /// Its reason for naming no test.
    pub fn excuse(&self) -> Option<&str> {
        self.no_test.as_deref().filter(|why| !why.trim().is_empty())
    }

    pub async fn ask_for(run: &Run, key: &str, request: &Request) -> Result<Self> {
        run.ask(key, request, |work: &Self| filled(&work.summary, "summary")).await
    }
}

impl<'a> Builder<'a> {
    pub fn request(self, prompt: String, part: Value) -> Request {
        self.briefing.for_builder(self.worktree, prompt, part)
    }

    pub fn committer(self) -> Committer<'a> {
        Committer::on_branch(self.setting, self.worktree)
    }

    /// One agent's edits, as a commit of their own.
    pub async fn build(self, run: &Run, key: &str, request: &Request) -> Result<Blocked> {
        self.ask_and_commit(run, key, request, Place::AsWork).await
    }

    /// One agent's edits to work that is built, folded into that work.
    pub async fn edit(self, run: &Run, key: &str, request: &Request) -> Result<Blocked> {
        self.ask_and_commit(run, key, request, Place::Folded).await
    }

    async fn ask_and_commit(self, run: &Run, key: &str, request: &Request, place: Place) -> Result<Blocked> {
        let work = Work::ask_for(run, key, request).await?;
        let kept = format!("{key}/kept");
        // Before the step, which a stop would refuse: finished work is committed under its own name.
        if run.recorded::<()>(&kept)?.is_none() {
            self.committer().commit_work(&work.summary, &work.why, place).await?;
        }
        run.step(&kept, async |_| Ok(())).await?;
        Ok(self.take_in(work))
    }

    /// Builds what has been ordered since, once in a pass. `more` is added to the prompt.
    pub async fn amend(self, pass: &Pass, more: &str) -> Result<Blocked> {
        let fixes = self.setting.orders.fixes.get(pass.fixes.clone()).unwrap_or_default();
        let asked = section("The person has seen the work so far, and asks for this", &fixes.join("\n\n"));
        let failed_jobs = pass.failed_jobs(&self.setting.orders);
        let prompt = format!("{RULES}\n{asked}{}{more}", mending::describe(&failed_jobs));
        let mut part = json!({ "fixes": fixes });
        if !failed_jobs.is_empty() {
            part["failedJobs"] = json!(failed_jobs);
        }
        let request = self.request(prompt, part);
        self.build(&pass.scope(self.setting.run), "amend", &request).await
    }

    /// Leaves the person the builder's questions, and what it noticed.
    pub fn take_in(self, work: Work) -> Blocked {
        for question in work.questions.iter().filter(|question| !question.trim().is_empty()) {
            self.setting.progress.ask_later(question);
        }
        for fault in work.noticed.iter().filter(|fault| !fault.trim().is_empty()) {
            self.setting.progress.note(format!("The builder noticed, and left: {}", one_line(fault)));
        }
        work.blocked.filter(|cause| !cause.trim().is_empty())
    }
}
