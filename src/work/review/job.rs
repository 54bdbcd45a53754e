//! A review on its own: of a snapshot, in a worktree of ours, with the fixes handed back as a patch.

use serde::{Deserialize, Serialize};

use super::checking::Checker;
use super::{Brief, FixChecks, Target};
use crate::base::diff;
use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::base::paths;
use crate::base::secrets::is_dotenv;
use crate::engine::workflow::Run;
use crate::engine::worktree::folders;
use crate::rules::review::{Conclusion, ReviewOutcome, Status, stamp};
use crate::system::git::{Git, Mode, TreeId};
use crate::system::machine::found;
use crate::system::places::Repository;
use crate::system::{files, lock};

const PATCH_FILE: &str = "fixes.patch";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewJob {
    pub brief: Brief,
    /// The top of the user's checkout.
    pub top: String,
    pub source: Source,
    #[serde(default)]
    pub checks: FixChecks,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Source {
    WorkingTree,
    Commit {
        commit: String,
    },
    /// A document, which git may ignore or not even hold.
    File {
        file: String,
    },
}
json::tagged!(Source, "kind");

/// What became of the fixes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Patch {
    Empty,
    Applied {
        file: String,
        fixed: bool,
        stamped: bool,
    },
    Left {
        file: String,
        why: String,
    },
    /// A document passed with no fix, but is no longer what passed.
    Outdated,
}
json::tagged!(Patch, "state");

pub struct Reviewed {
    pub outcome: ReviewOutcome,
    pub patch: Patch,
    /// The user's files still have a blocking fault, because the checks do not vouch for its fix.
    pub withholds_a_needed_fix: bool,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    commit: String,
    head: Option<String>,
    document: Option<String>,
}

/// A document before the review, with its fixes, and with its stamp too if it passed.
struct Drafts<'a> {
    before: &'a str,
    fixed: String,
    stamped: String,
}

impl ReviewJob {
    pub async fn carry_out(&self, run: &Run) -> Result<Reviewed> {
        let machine = run.machine();
        let repository = Repository::require(machine, &self.top).await?;
        let snapshot = run.step("snapshot", async |_| self.snapshot(run).await).await?;
        run.learn_configured_secrets(self.public_commit()).await?;
        let base = self.public_commit();
        let checker = Checker { run, repository: &repository, checks: &self.checks, snapshot: &snapshot.commit, base };
        let reviewed = self.review(&checker, &snapshot).await;
        // After a stop it may hold a fixer's finished work.
        let was_stopped = reviewed.as_ref().is_err_and(|failure| failure.reason.is_stop());
        if !was_stopped {
            folders::remove(machine, &repository, run.id()).await?;
        }
        let outcome = reviewed?;
        if let Conclusion::Halted { .. } = outcome.conclusion {
            let patch = self.hand_back(run, &snapshot, &outcome, Some("the review is unfinished")).await?;
            return Ok(Reviewed { outcome, patch, withholds_a_needed_fix: false });
        }
        let objection = checker.objection_to(&outcome.fingerprint).await?;
        // Another review may be about to apply its own.
        let in_turn = async |_| {
            let hand_back = self.hand_back(run, &snapshot, &outcome, objection.as_deref());
            lock::briefly(machine, &repository.state("apply.lock"), hand_back).await
        };
        let patch = run.step("hand-back", in_turn).await?;
        let needed_a_fix = outcome.with(Status::Fixed).any(|finding| !finding.minor);
        let is_withheld = objection.is_some() && matches!(patch, Patch::Left { .. });
        Ok(Reviewed { outcome, patch, withholds_a_needed_fix: needed_a_fix && is_withheld })
    }

    /// An outcome that halted is not journalled, so a resume goes on from there.
    async fn review(&self, checker: &Checker<'_>, snapshot: &Snapshot) -> Result<ReviewOutcome> {
        let Checker { run, repository, .. } = *checker;
        if let Some(outcome) = run.recorded("outcome")? {
            return Ok(outcome);
        }
        let machine = run.machine();
        let dir = folders::ensure(machine, repository, run.id(), &snapshot.commit).await?;
        if let (Target::Document { path }, Some(text)) = (&self.brief.target, &snapshot.document) {
            files::replace_private(machine, &paths::join(&dir, path), text.as_bytes()).await?;
        }
        let outcome = super::review(&run.scope("review"), &dir, &self.brief, checker).await?;
        match outcome.conclusion {
            Conclusion::Halted { .. } => Ok(outcome),
            _ => run.step("outcome", async |_| Ok(outcome)).await,
        }
    }

    /// The folder that the patch's paths start from.
    pub fn patch_dir(&self) -> String {
        match (&self.source, &self.brief.target) {
            (Source::File { file }, Target::Document { path }) if !file.ends_with(path) => paths::join(file, ".."),
            _ => self.top.clone(),
        }
    }

    /// What this holds is no secret, while a value that the change itself brings may be one.
    fn public_commit(&self) -> &str {
        match &self.brief.target {
            Target::Change { base, .. } => base,
            Target::Document { .. } => "HEAD",
        }
    }

    async fn snapshot(&self, run: &Run) -> Result<Snapshot> {
        let git = Git::new(run.machine(), &self.top);
        let head: Option<String> = git.head_commit().await?.map(Into::into);
        let document = match &self.source {
            Source::Commit { commit } => return Ok(Snapshot { commit: commit.clone(), head, document: None }),
            Source::WorkingTree => None,
            Source::File { file } => Some(files::decode(file, run.machine().read(file).await?)?),
        };
        let tree = without_keys(run, git, &git.snapshot().await?, head.as_deref()).await?;
        let commit = git.commit_privately(&tree, head.as_deref(), "Snapshot for a review").await?;
        Ok(Snapshot { commit: commit.into(), head, document })
    }

    /// Doing it twice is doing it once. `hold` is a reason to leave the patch unapplied.
    async fn hand_back(
        &self,
        run: &Run,
        snapshot: &Snapshot,
        outcome: &ReviewOutcome,
        hold: Option<&str>,
    ) -> Result<Patch> {
        match (&self.source, &snapshot.document, &outcome.document) {
            (Source::File { file }, Some(before), Some(body)) => {
                let fixed = stamp::with_body(before, body);
                let earns_a_stamp = outcome.passed() && !stamp::is_hardened(&fixed, self.brief.subject.name());
                let stamped = if earns_a_stamp {
                    run.step("stamp", async |_| self.stamped(run, snapshot, &fixed)).await?
                } else {
                    fixed.clone()
                };
                self.hand_back_document(run, file, Drafts { before, fixed, stamped }, hold).await
            }
            (Source::Commit { commit }, ..) if snapshot.head.as_ref() != Some(commit) => {
                let hold = hold.or(Some("the reviewed commit is not the one that you have checked out"));
                hand_back_change(run, &self.top, commit, &outcome.fingerprint, hold).await
            }
            _ => hand_back_change(run, &self.top, &snapshot.commit, &outcome.fingerprint, hold).await,
        }
    }

    fn stamped(&self, run: &Run, snapshot: &Snapshot, text: &str) -> Result<String> {
        let machine = run.machine();
        let kind = self.brief.subject.name();
        let commit = &snapshot.head.as_ref().unwrap_or(&snapshot.commit)[..7];
        stamp::append(text, &format!("revise-{kind} graduated"), machine.time_zone().to_datetime(machine.now()), commit)
            .map_err(|fault| Failure::usage(format!("Line {} of the {kind}: {}.", fault.line, fault.cause)))
    }

    async fn hand_back_document(&self, run: &Run, path: &str, drafts: Drafts<'_>, hold: Option<&str>) -> Result<Patch> {
        let Drafts { before, fixed, stamped } = drafts;
        if stamped == before {
            return Ok(Patch::Empty);
        }
        let machine = run.machine();
        let now = found(machine.read(path).await)?.unwrap_or_default();
        let is_unchanged = now == before.as_bytes() || now == stamped.as_bytes();
        let hold = if is_unchanged { hold } else { hold.or(Some("the file has changed meanwhile")) };
        match hold {
            Some(_) if fixed == before => Ok(Patch::Outdated),
            Some(why) => {
                let file = self.write_patch(run, path, before, &fixed).await?;
                Ok(Patch::Left { file, why: why.into() })
            }
            None => {
                let file = self.write_patch(run, path, before, &stamped).await?;
                files::replace(machine, path, stamped.as_bytes()).await?;
                Ok(Patch::Applied { file, fixed: fixed != before, stamped: stamped != fixed })
            }
        }
    }

    /// Of the document at `path`. Returns the patch's own file.
    async fn write_patch(&self, run: &Run, path: &str, before: &str, after: &str) -> Result<String> {
        let name = match &self.brief.target {
            Target::Document { path: inside } if path.ends_with(inside) => inside,
            _ => paths::file_name(path),
        };
        let patch = diff::unified(&format!("a/{name}\t"), &format!("b/{name}\t"), before, after);
        let file = run.folder().path(PATCH_FILE);
        files::replace_private(run.machine(), &file, patch.as_bytes()).await?;
        Ok(file)
    }
}

/// The tree with a note in place of each uncommitted environment file, which an agent's shell could read.
async fn without_keys(run: &Run, git: Git<'_>, tree: &TreeId, head: Option<&str>) -> Result<TreeId> {
    let committed = match head {
        Some(head) => head.to_owned(),
        None => git.empty_tree().await?.into(),
    };
    let mut changes = git.changes(&committed, tree).await?;
    changes.retain(|change| is_dotenv(&change.path) && change.new_mode != Mode::Absent);
    if changes.is_empty() {
        return Ok(tree.clone());
    }
    let file = run.folder().path("withheld.txt");
    files::replace_private(run.machine(), &file, b"# Thirdshift withholds this file's contents.\n").await?;
    let note = git.store_file(&file).await?;
    let notes: Vec<(String, &str)> = changes.into_iter().map(|change| (change.path, note.as_str())).collect();
    git.tree_with(tree, &notes).await
}

/// Applies the difference between two trees to the checkout at `top`, unless it has moved on or `hold` says why not.
pub async fn hand_back_change(run: &Run, top: &str, before: &str, after: &str, hold: Option<&str>) -> Result<Patch> {
    let git = Git::new(run.machine(), top);
    let touched = git.changed_files(before, after).await?;
    if touched.is_empty() {
        return Ok(Patch::Empty);
    }
    // The patch keeps the permissions of this empty file.
    let file = run.folder().path(PATCH_FILE);
    files::replace_private(run.machine(), &file, b"").await?;
    git.write_patch(before, after, &file).await?;
    if let Some(why) = hold {
        return Ok(Patch::Left { file, why: why.into() });
    }
    let now = git.snapshot().await?;
    let still_to_change = git.changed_files(after, &now).await?;
    if still_to_change.iter().any(|name| touched.contains(name)) {
        let edited_meanwhile = git.changed_files(before, &now).await?;
        if let Some(name) = edited_meanwhile.iter().find(|name| touched.contains(name)) {
            return Ok(Patch::Left { file, why: format!("{name} is no longer as it was reviewed") });
        }
        if let Some(why) = git.apply(&file).await? {
            return Ok(Patch::Left { file, why });
        }
    }
    Ok(Patch::Applied { file, fixed: true, stamped: false })
}
