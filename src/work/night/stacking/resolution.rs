//! An agent resolves a conflict. The result counts only once the checks pass and a second agent has approved it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::replay::Move;
use super::some_files;
use crate::base::failure::{Reason, Result};
use crate::base::text::{clip, one_line, section, short_id};
use crate::engine::agents::Request;
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::{Attempt, Run};
use crate::engine::worktree::Worktree;
use crate::rules::review::replies::filled;
use crate::rules::review::shards::without_secrets;
use crate::rules::tier::Tier;
use crate::system::git::Patch;

/// The second is told what was wrong with the first.
const TRIES: u32 = 2;
const PATCH_BYTES: usize = 60_000;

pub(super) struct Resolution<'a> {
    pub run: &'a Run,
    pub worktree: &'a Worktree,
    pub step: &'a Move<'a>,
}

pub(super) struct Resolved {
    pub head: String,
    pub results: CheckResults,
}

#[derive(Deserialize, JsonSchema)]
struct ResolverReply {
    /// What you kept of each side, in a sentence or two.
    summary: String,
    /// Only if the two sides cannot both hold: the choice that the person has to make.
    blocked: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ReviewerReply {
    /// Whether all of both sides is there, and nothing else.
    approved: bool,
    /// What you compared, or what is lost, doubled or added.
    reason: String,
}

/// What a resolver has left.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Draft {
    Tree(String),
    Blocked(String),
}

/// Why a draft was turned down.
struct Objection {
    /// For the person. It completes "it conflicts in FILE, and".
    brief: String,
    /// For the next try.
    detail: String,
}

impl Resolution<'_> {
    /// The inner error says why it stays unresolved. It completes "it conflicts in FILE, and".
    pub async fn carry(&self) -> Result<Result<Resolved, String>> {
        match self.try_until_approved().await {
            Err(failure) if failure.reason.is_stop() || failure.reason == Reason::GitFailed => Err(failure),
            Err(failure) => {
                let cause = one_line(&failure.to_string());
                Ok(Err(format!("no agent could resolve that: {}", cause.trim_end_matches('.'))))
            }
            ended => ended,
        }
    }

    async fn try_until_approved(&self) -> Result<Result<Resolved, String>> {
        let git = self.worktree.git();
        let delivered = self.step.delivered;
        self.run.update(|state| state.activity = format!("resolving a conflict in {}", delivered.branch));
        // A base that joins several commits gets a new id each time, but keeps its files.
        let base_tree = git.tree_of(self.step.new_base).await?;
        let conflict = self.run.scope(&format!("resolve/{}-{}", short_id(delivered.tip()), short_id(&base_tree)));
        self.worktree.check_out_detached(self.step.new_base).await?;
        let files = git.stage_change_with_markers(&self.step.as_one_commit(git).await?).await?;
        let mut objection: Option<Objection> = None;
        for number in 1..=TRIES {
            let run = conflict.scope(&number.to_string());
            let earlier = objection.as_ref().map_or("", |objection| &objection.detail);
            let tree = match run.step("draft", async |attempt| self.draft(&run, attempt, &files, earlier).await).await?
            {
                Draft::Tree(tree) => tree,
                Draft::Blocked(choice) => return Ok(Err(format!("that takes your decision: {choice}"))),
            };
            self.commit(&tree).await?;
            match self.judge(&run, &files).await? {
                Ok(results) => return Ok(Ok(Resolved { head: self.worktree.head(), results })),
                Err(new) => objection = Some(new),
            }
        }
        Ok(Err(objection.map(|objection| objection.brief).unwrap_or_default()))
    }

    /// `files` are those that conflict. `earlier` is what was wrong with the draft that the worktree holds, if any.
    async fn draft(&self, run: &Run, attempt: Attempt, files: &[String], earlier: &str) -> Result<Draft> {
        let git = self.worktree.git();
        let job = self.step.job;
        // Single commits can conflict where their sum does not.
        if files.is_empty() && earlier.is_empty() {
            return Ok(Draft::Tree(git.staged_tree().await?.into()));
        }
        let commands: Vec<String> = job.terms.routine.checks.iter().map(|check| check.line.clone()).collect();
        let prompt = include_str!("resolver.md").to_owned()
            + "\n"
            + &section("The checks, which you may run", &commands.join("\n"))
            + &section("What was wrong with the last resolution, which the files now hold", earlier);
        let request = Request {
            allow: Some(job.terms.permissions.allow.clone()),
            ..self.briefed(Request::editor("resolver", &self.worktree.root, prompt, &commands), files).await?
        };
        // A reply from before a crash tells of edits that went with its worktree.
        let key = match attempt {
            Attempt::First => "resolver".to_owned(),
            Attempt::Again => format!("resolver-{:08x}", run.machine().random() as u32),
        };
        let reply = run.ask(&key, &request, |reply: &ResolverReply| filled(&reply.summary, "summary")).await?;
        if let Some(choice) = reply.blocked.filter(|choice| !choice.trim().is_empty()) {
            return Ok(Draft::Blocked(clip(one_line(&choice).trim_end_matches('.'), 300)));
        }
        // It may change what the item changes, and nothing else.
        let mut own = git.changed_files(self.step.old_base, self.step.delivered.tip()).await?;
        own.retain(|path| *path != self.step.delivered.record);
        git.stage(&[&own, files].concat()).await?;
        self.worktree.withhold_secrets().await?;
        Ok(Draft::Tree(git.staged_tree().await?.into()))
    }

    /// Makes `tree` the worktree's head, and drops whatever else the agent left.
    async fn commit(&self, tree: &str) -> Result<()> {
        let commit = self.step.commit_resolved(self.worktree.git(), tree).await?;
        self.worktree.check_out_detached(&commit).await?;
        self.worktree.restore().await?;
        if let Some(edits) = self.worktree.set_up().keep_edits().await? {
            // If it fails, the checks say so.
            self.worktree.set_up().afresh(&edits).await?;
        }
        self.worktree.shelf().drop_output().await
    }

    /// The cheapest test goes first.
    async fn judge(&self, run: &Run, files: &[String]) -> Result<Result<CheckResults, Objection>> {
        let marked = self.still_marked(files).await?;
        if !marked.is_empty() {
            let brief = format!("an agent left conflict markers in {}", some_files(&marked));
            return Ok(Err(Objection {
                detail: format!("There are conflict markers in {}.", marked.join(", ")),
                brief,
            }));
        }
        if let Some(detail) = self.worktree.withheld_secrets(self.step.new_base).await? {
            return Ok(Err(Objection { brief: "an agent's resolution held a secret".into(), detail }));
        }
        let results = checks::prove(self.worktree, Some(self.step.new_base), self.step.job.overlap_checks).await?;
        if !results.red.is_empty() {
            let brief = format!("{} failed on an agent's resolution", results.red_names());
            return Ok(Err(Objection { brief, detail: results.red }));
        }
        let resolved = self.patch(self.step.new_base, &self.worktree.head(), &[]).await?;
        let prompt = include_str!("resolution-reviewer.md").to_owned()
            + "\n"
            + &section("The item's change as it is now, on top of the other work", &resolved);
        let request = self.briefed(Request::reader("resolution-reviewer", &self.worktree.root, prompt), files).await?;
        let review = run.ask("review", &request, |reply: &ReviewerReply| filled(&reply.reason, "reason")).await?;
        if !review.approved {
            let reason = clip(one_line(&review.reason).trim_end_matches('.'), 300);
            let brief = format!("a reviewer refused an agent's resolution: {reason}");
            return Ok(Err(Objection { brief, detail: review.reason }));
        }
        Ok(Ok(results))
    }

    /// Those that have more markers than the two sides had, since a file may be about markers.
    async fn still_marked(&self, files: &[String]) -> Result<Vec<String>> {
        let mut marked = Vec::new();
        for path in files {
            let markers_in = async |commit: &str| {
                let text = self.worktree.git().read_file(commit, path).await?.unwrap_or_default();
                let is_marker =
                    |line: &&str| ["<<<<<<<", "|||||||", ">>>>>>>"].iter().any(|start| line.starts_with(start));
                Result::<usize>::Ok(text.lines().filter(is_marker).count())
            };
            let before = markers_in(self.step.new_base).await? + markers_in(self.step.delivered.tip()).await?;
            if markers_in(&self.worktree.head()).await? > before {
                marked.push(path.clone());
            }
        }
        Ok(marked)
    }

    /// Adds what both agents are told.
    async fn briefed(&self, request: Request, files: &[String]) -> Result<Request> {
        let Move { delivered, job, old_base, new_base } = self.step;
        let shared = job.rules.clone()
            + &section("The item", &job.terms.item.text())
            + &section("Its decision record", &job.terms.record.without_item_text())
            + &section("The files that conflict, from the top of the repository", &files.join("\n"))
            + &section("The item's change, as it was reviewed", &self.patch(old_base, delivered.tip(), &[]).await?)
            + &section("What the other work did to those files", &self.patch(old_base, new_base, files).await?);
        let task = json!({ "item": delivered.key, "title": delivered.title, "files": files });
        Ok(Request { shared, task, tier: Tier::Reasoning, ..request })
    }

    async fn patch(&self, from: &str, to: &str, paths: &[String]) -> Result<String> {
        let patch = self.worktree.git().diff(Patch { paths, ..Patch::between(from, to) }).await?;
        Ok(clip(&without_secrets(&(patch + "\n")), PATCH_BYTES))
    }
}
