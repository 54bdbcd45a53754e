//! A review on its own: of a snapshot, in a worktree of ours, with the fixes handed back as a patch.

use serde::{Deserialize, Serialize};

use super::{Brief, Target};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::engine::workflow::Run;
use crate::engine::worktree::folders;
use crate::rules::review::{Conclusion, ReviewOutcome, stamp};
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::system::{files, lock};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewJob {
    pub brief: Brief,
    /// The top of the user's checkout.
    pub top: String,
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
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

/// What became of the fixes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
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

#[derive(Serialize, Deserialize)]
struct Snapshot {
    commit: String,
    head: Option<String>,
    document: Option<String>,
}

impl ReviewJob {
    pub async fn carry_out(&self, run: &Run) -> Result<(ReviewOutcome, Patch)> {
        let machine = run.machine();
        let repository = Repository::require(machine, &self.top).await?;
        let snapshot = run.step("snapshot", async |_| self.snapshot(run).await).await?;
        let reviewed = async {
            if let Some(outcome) = run.recorded("outcome")? {
                return Ok(outcome);
            }
            let dir = folders::ensure(machine, &repository, run.id(), &snapshot.commit, None).await?;
            if let (Target::Document { path }, Some(text)) = (&self.brief.target, &snapshot.document) {
                files::replace_private(machine, &paths::join(&dir, path), text.as_bytes()).await?;
            }
            match super::review(&run.scope("review"), &dir, &self.brief, &()).await? {
                outcome @ ReviewOutcome { conclusion: Conclusion::Halted { .. }, .. } => Ok(outcome),
                outcome => run.step("outcome", async |_| Ok(outcome)).await,
            }
        };
        let outcome: Result<ReviewOutcome> = reviewed.await;
        // After a stop it may hold a fixer's finished work.
        if !outcome.as_ref().is_err_and(|failure| failure.reason.is_stop()) {
            folders::remove(machine, &repository, run.id()).await?;
        }
        let outcome = outcome?;
        let patch = match outcome.conclusion {
            Conclusion::Halted { .. } => {
                self.hand_back(run, &snapshot, &outcome, Some("the review is unfinished")).await?
            }
            _ => {
                let hand_back = self.hand_back(run, &snapshot, &outcome, None);
                // Another review may be about to apply its own.
                run.step("hand-back", async |_| {
                    lock::briefly(machine, &repository.state("apply.lock"), hand_back).await
                })
                .await?
            }
        };
        Ok((outcome, patch))
    }

    /// The folder that the patch's paths start from.
    pub fn patch_dir(&self) -> String {
        match (&self.source, &self.brief.target) {
            (Source::File { file }, Target::Document { path }) if !file.ends_with(path) => paths::join(file, ".."),
            _ => self.top.clone(),
        }
    }

    async fn snapshot(&self, run: &Run) -> Result<Snapshot> {
        let git = Git::new(run.machine(), &self.top);
        let head = git.head().await?;
        let document = match &self.source {
            Source::Commit { commit } => return Ok(Snapshot { commit: commit.clone(), head, document: None }),
            Source::WorkingTree => None,
            Source::File { file } => Some(files::decode(file, run.machine().read(file).await?)?),
        };
        let commit = git.private_commit(&git.snapshot_tree().await?, head.as_deref(), "Snapshot for a review").await?;
        Ok(Snapshot { commit, head, document })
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
                let stamped = match outcome.passed() && !stamp::is_hardened(&fixed, self.brief.subject.name()) {
                    true => run.step("stamp", async |_| self.stamped(run, snapshot, &fixed)).await?,
                    false => fixed.clone(),
                };
                self.hand_back_document(run, file, [before, &fixed, &stamped], hold).await
            }
            (Source::Commit { commit }, ..) if snapshot.head.as_ref() != Some(commit) => {
                let hold = hold.or(Some("the reviewed commit is not the one that you have checked out"));
                hand_back_change(run, &self.top, commit, &outcome.fingerprint, hold).await
            }
            _ => hand_back_change(run, &self.top, &snapshot.commit, &outcome.fingerprint, hold).await,
        }
    }

    fn stamped(&self, run: &Run, snapshot: &Snapshot, text: &str) -> Result<String> {
        let (machine, kind) = (run.machine(), self.brief.subject.name());
        let commit = &snapshot.head.as_ref().unwrap_or(&snapshot.commit)[..7];
        stamp::append(text, &format!("revise-{kind} graduated"), machine.time_zone().to_datetime(machine.now()), commit)
            .map_err(|fault| Failure::usage(format!("Line {} of the {kind}: {}.", fault.line, fault.cause)))
    }

    async fn hand_back_document(&self, run: &Run, path: &str, texts: [&str; 3], hold: Option<&str>) -> Result<Patch> {
        let (machine, file, [before, fixed, stamped]) = (run.machine(), run.folder().path("fixes.patch"), texts);
        let name = match &self.brief.target {
            Target::Document { path: inside } if path.ends_with(inside) => inside,
            _ => paths::file_name(path),
        };
        let write_patch = async |after: &str| {
            let diff = similar::TextDiff::from_lines(before, after);
            let patch = diff.unified_diff().header(&format!("a/{name}\t"), &format!("b/{name}\t")).to_string();
            files::replace_private(machine, &file, patch.as_bytes()).await
        };
        let now = crate::system::machine::found(machine.read(path).await)?.unwrap_or_default();
        let is_unchanged = now == before.as_bytes() || now == stamped.as_bytes();
        match hold.or((!is_unchanged).then_some("the file has changed meanwhile")) {
            _ if stamped == before => Ok(Patch::Empty),
            Some(_) if fixed == before => Ok(Patch::Outdated),
            Some(why) => write_patch(fixed).await.map(|()| Patch::Left { file: file.clone(), why: why.into() }),
            None => {
                write_patch(stamped).await?;
                files::replace(machine, path, stamped.as_bytes()).await?;
                Ok(Patch::Applied { file: file.clone(), fixed: fixed != before, stamped: stamped != fixed })
            }
        }
    }
}

/// Applies the difference between two trees to the checkout at `top`, unless it has moved on or `hold` says why not.
pub async fn hand_back_change(run: &Run, top: &str, before: &str, after: &str, hold: Option<&str>) -> Result<Patch> {
    let (git, file) = (Git::new(run.machine(), top), run.folder().path("fixes.patch"));
    let changed = async |from: &str, to: &str| {
        let names = git.run(&["diff-tree", "-r", "-z", "--name-only", from, to]).await?;
        Ok::<Vec<String>, Failure>(names.split_terminator('\0').map(Into::into).collect())
    };
    let touched = changed(before, after).await?;
    if touched.is_empty() {
        return Ok(Patch::Empty);
    }
    // git writes the patch, since files need not be UTF-8. It keeps the permissions of the empty one.
    files::replace_private(run.machine(), &file, b"").await?;
    git.run(&["diff-tree", "-r", "--binary", &format!("--output={file}"), before, after]).await?;
    if let Some(why) = hold {
        return Ok(Patch::Left { file, why: why.into() });
    }
    let now = git.snapshot_tree().await?;
    let applied = Patch::Applied { file: file.clone(), fixed: true, stamped: false };
    if !changed(after, &now).await?.iter().any(|name| touched.contains(name)) {
        return Ok(applied);
    }
    if let Some(name) = changed(before, &now).await?.iter().find(|name| touched.contains(name)) {
        return Ok(Patch::Left { file, why: format!("{name} is no longer as it was reviewed") });
    }
    let output = git.output(&git.command(&["apply", "--whitespace=nowarn", &file])).await?;
    let why = crate::base::text::one_line(&output.stderr);
    Ok(if output.succeeded() { applied } else { Patch::Left { file, why } })
}
