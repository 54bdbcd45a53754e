//! The docs stage or the lore stage on its own, on a snapshot of the user's checkout.

use serde::{Deserialize, Serialize};

use super::builder::Work;
use super::finishing::docs_prompt;
use super::summary::{Route, Terminal};
use super::{FollowUp, RunSummary, lore};
use crate::base::failure::{Exit, Result};
use crate::base::json;
use crate::base::paths;
use crate::base::text::{count, one_line};
use crate::engine::agents::Request;
use crate::engine::workflow::{Ending, Run};
use crate::engine::worktree::folders;
use crate::system::git::Git;
use crate::system::lock;
use crate::system::places::Repository;
use crate::work::review::{Patch, hand_back_change};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// The user's project, and its instruction files.
    pub root: String,
    pub rules: String,
    pub subject: Subject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Subject {
    Docs { base: String, routing: String },
    Lore { events: Vec<String> },
}
json::tagged!(Subject, "kind");

impl Revision {
    pub async fn carry_out(&self, run: &Run) -> Result<Ending> {
        let machine = run.machine();
        let repository = Repository::require(machine, &self.root).await?;
        let git = Git::new(machine, &repository.root);
        let snapshot = async |_| {
            let tree = git.snapshot().await?;
            let head = git.head_commit().await?;
            git.commit_privately(&tree, head.as_deref(), "Snapshot for a revision").await
        };
        let snapshot = run.step("snapshot", snapshot).await?;
        run.learn_configured_secrets("HEAD").await?;
        let mut summary = RunSummary::load(machine, run.folder()).await?.unwrap_or_default();
        let dir = folders::ensure(machine, &repository, run.id(), &snapshot).await?;
        let done = self.revise(run, &repository, &dir, &snapshot, &mut summary).await;
        // After a stop it may hold an agent's finished work.
        if !done.as_ref().is_err_and(|failure| failure.reason.is_stop()) {
            folders::remove(machine, &repository, run.id()).await?;
        }
        let (exit, message) = done?;
        let outcome = Some(Terminal::revised(exit, message));
        let summary =
            RunSummary { id: run.id().into(), title: run.state().title, outcome, spent: run.spent(), ..summary };
        summary.save(machine, run.folder()).await?;
        Ok(Ending { resumable: false, ..summary.ending() })
    }

    async fn revise(
        &self,
        run: &Run,
        repository: &Repository,
        dir: &str,
        snapshot: &str,
        summary: &mut RunSummary,
    ) -> Result<(Exit, String)> {
        let machine = run.machine();
        let top = &repository.root;
        let root = paths::join(dir, paths::below(top, &self.root).unwrap_or_default());
        let (base, routing) = match &self.subject {
            Subject::Docs { base, routing } => (base, routing),
            Subject::Lore { events } => {
                run.update(|state| state.activity = "drawing lessons".into());
                let lessons = lore::propose(run, &root, &self.rules, events).await?;
                let said = match lessons.len() {
                    0 => "No lesson stood.".into(),
                    some => format!(
                        "{} for you: /thirdshift:report, or `thirdshift report --decide`.",
                        count(some, "lesson")
                    ),
                };
                lessons.into_iter().for_each(|lesson| summary.defer(lesson.follow_up()));
                return Ok((Exit::Done, said));
            }
        };
        run.update(|state| state.activity = "updating the docs".into());
        let git = Git::new(machine, dir);
        // Nobody has been shown this project's commands, so it gets none.
        let request = Request::editor("documenter", &root, docs_prompt(git, base, snapshot, routing).await?, &[]);
        let request = Request { shared: self.rules.clone(), ..request };
        let work = Work::ask_for(run, "docs", &request).await?;
        work.questions.iter().for_each(|question| summary.defer(FollowUp::new("question", question, "", Route::Track)));
        let tree = run.step("docs/kept", async |_| git.snapshot().await).await?;
        let hand_back = hand_back_change(run, top, snapshot, &tree, None);
        let apply = async |_| lock::briefly(machine, &repository.state("apply.lock"), hand_back).await;
        Ok(match run.step("hand-back", apply).await? {
            Patch::Empty | Patch::Outdated => (Exit::Done, "No document was outdated.".into()),
            Patch::Applied { file, .. } => {
                summary.note(format!("To undo: git apply --reverse {}", shlex::try_quote(&file).unwrap_or_default()));
                (Exit::Done, format!("In your working tree: {}", one_line(&work.summary)))
            }
            Patch::Left { file, why } => {
                (Exit::Failed, format!("The edits were not applied: {why}. They are in {file}."))
            }
        })
    }
}
