//! Running the agreed checks on one commit of a worktree.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::worktree::{Worktree, is_manifest};
use crate::rules::checks::{Check, CheckKind};
use crate::rules::review::Row;
use crate::system::lock;

const FORMATTED: &str = "Format the change";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub line: String,
    pub green: bool,
    pub seconds: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckResults {
    /// The commit that was checked.
    pub head: String,
    pub runs: Vec<CheckRun>,
    /// The log of each that failed. Empty if all are green.
    pub red: String,
    pub inspections: Vec<Inspection>,
    /// What agents wrote that git ignores. The checks ran without it.
    pub ignored: Vec<String>,
}

/// Runs the checks on the worktree's head as it is, and leaves no trace. `since` is the commit that changes count
/// from, for lanes with globs. With `None` the head is a base: those lanes and the record's checks are left out.
pub async fn prove(worktree: &Worktree, since: Option<&str>, overlap: bool) -> Result<CheckResults> {
    let verdict = in_turn(worktree, overlap, run_all(worktree, since, async |_, _| Ok(()))).await;
    worktree.drop_output().await.and(verdict)
}

/// Runs `work` on a clean worktree while no other is being checked, unless they may overlap, and cleans up after it.
pub async fn in_turn<T>(worktree: &Worktree, overlap: bool, work: impl Future<Output = Result<T>>) -> Result<T> {
    let (run, path) = (&worktree.run, worktree.repository.state("checks.lock"));
    let machine = run.machine();
    let turn = loop {
        if overlap {
            break None;
        }
        match crate::engine::workflow::try_hold(machine, &path).await? {
            lock::Attempt::Taken(turn) => break Some(turn),
            lock::Attempt::HeldBy(_) => run.unless_stopped(machine.sleep(SignedDuration::from_millis(250))).await?,
        }
    };
    let result = async { worktree.restore().await.and(Ok(work))?.await }.await;
    if let Some(turn) = turn {
        turn.release(machine).await?;
    }
    worktree.restore().await.and(result)
}

/// Formatters go first, and `keep` may commit what they did to the changed files, so the rest see the final head.
pub async fn run_all(
    worktree: &Worktree,
    since: Option<&str>,
    keep: impl AsyncFn(&[String], &str) -> Result<()>,
) -> Result<CheckResults> {
    let changed = match since {
        Some(base) => worktree.changed_since(base).await?,
        None => Vec::new(),
    };
    let within = paths::below(&worktree.dir, &worktree.root).unwrap_or_default();
    let from_root = |path| if within.is_empty() { Some(path) } else { paths::below(within, path) };
    let in_project: Vec<&str> = changed.iter().map(String::as_str).filter_map(from_root).collect();
    let applies = |check: &&Check| check.applies(&in_project) && (since.is_some() || check.name != "record");
    let of_kind = |kind| worktree.routine.checks.iter().filter(applies).filter(move |check| check.kind == kind);

    let mut verdict = CheckResults::default();
    if let Some(log) = worktree.reinstall().await? {
        verdict.add("install", worktree.routine.install.as_deref().unwrap_or_default(), Some(log), 0);
    }
    for check in of_kind(CheckKind::SetUp) {
        if verdict.red.is_empty() {
            verdict.run(worktree, check).await?;
        }
    }
    if verdict.red.is_empty() {
        // No builder can run the install, so its lockfile is kept. The rest may hold this machine's settings.
        let (has_installed, mut regenerated) = (changed.iter().any(|path| is_manifest(path)), Vec::new());
        if has_installed || of_kind(CheckKind::SetUp).next().is_some() {
            let rewritten = worktree.rewritten().await?;
            let locks: Vec<String>;
            (locks, regenerated) = rewritten.into_iter().partition(|path| has_installed && is_manifest(path));
            if !locks.is_empty() {
                keep(&locks, "Update the lockfile").await?;
            }
            worktree.drop_rewrites().await?;
        }
        for check in of_kind(CheckKind::Format) {
            verdict.run(worktree, check).await?;
        }
        if of_kind(CheckKind::Format).next().is_some() {
            let mut rewritten = worktree.rewritten().await?;
            if !rewritten.is_empty() {
                rewritten.retain(|path| changed.contains(path));
                keep(&rewritten, FORMATTED).await?;
                worktree.drop_rewrites().await?;
            }
        }
        // A check that mends what it finds has judged other files than the head's.
        let before = verdict.clone();
        for is_first in [true, false] {
            for check in of_kind(CheckKind::Verify) {
                verdict.run(worktree, check).await?;
            }
            let mut rewritten = worktree.rewritten().await?;
            rewritten.retain(|path| changed.contains(path));
            if rewritten.is_empty() || !verdict.red.is_empty() {
                break;
            } else if is_first {
                keep(&rewritten, FORMATTED).await?;
                verdict = before.clone();
            } else {
                verdict.red = format!("The checks rewrite {} each time that they run.\n", rewritten.join(", "));
            }
        }
        if !verdict.red.is_empty() && !regenerated.is_empty() {
            let names = regenerated.join(", ");
            verdict.red += &format!("The set-up rewrites {names}. The checks ran on what is committed instead.\n");
        }
        let proves_nothing = of_kind(CheckKind::Verify).chain(of_kind(CheckKind::Format)).next().is_none();
        if since.is_some() && proves_nothing && !worktree.routine.allow_unverified {
            verdict.red = "No check applies to the changed files, and unverified work is not allowed.\n".into();
        }
    }
    Ok(CheckResults { head: worktree.head(), ..verdict })
}

impl CheckResults {
    /// `lint and test`
    pub fn red_names(&self) -> String {
        let names: Vec<&str> = self.runs.iter().filter(|run| !run.green).map(|run| run.name.as_str()).collect();
        if names.is_empty() { "the checks".into() } else { names.join(" and ") }
    }

    async fn run(&mut self, worktree: &Worktree, check: &Check) -> Result<()> {
        let started = worktree.run.machine().awake_time();
        let log = match check.kind {
            CheckKind::SetUp => worktree.prepare(&check.dir, &check.line).await?,
            _ => worktree.attempt(&check.dir, &check.line).await?,
        };
        self.add(&check.name, &check.line, log, (worktree.run.machine().awake_time() - started).as_secs() as u64);
        Ok(())
    }

    pub fn add(&mut self, name: &str, line: &str, log: Option<String>, seconds: u64) {
        self.runs.push(CheckRun { name: name.into(), line: line.into(), green: log.is_none(), seconds });
        self.red.extend(log.map(|log| format!("{name}: {line}\n{log}\n\n")));
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inspection {
    /// A log for the builder. It counts as a red check.
    pub red: Option<String>,
    /// Facts for the code review, and rows that it must score. Those of the head that it starts on are used.
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
}
