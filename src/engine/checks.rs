//! Running the agreed checks on one commit of a worktree.

use async_trait::async_trait;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::workflow::try_hold;
use crate::engine::worktree::{Worktree, is_manifest};
use crate::rules::checks::{Check, CheckKind};
use crate::rules::review::Row;
use crate::system::lock::{self, Lock};

const FORMATTED: &str = "Format the change";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub line: String,
    pub green: bool,
    pub seconds: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckResults {
    /// The commit that was checked.
    pub head: String,
    pub runs: Vec<CheckRun>,
    /// The log of each that failed. Empty if all are green.
    pub red: String,
    #[serde(default)]
    pub inspections: Vec<Inspection>,
    /// What agents wrote that git ignores. The checks ran without it.
    #[serde(default)]
    pub ignored: Vec<String>,
}

/// Commits what a check has rewritten. `()` commits nothing.
#[async_trait(?Send)]
pub trait Keeper {
    async fn keep(&self, _files: &[String], _subject: &str) -> Result<()> {
        Ok(())
    }
}

impl Keeper for () {}

/// Runs the checks on the worktree's head as it is, and leaves no trace. `since` is the commit that changes count
/// from, for lanes with globs. With `None` the head is a base: those lanes and the record's checks are left out.
pub async fn prove(worktree: &Worktree, since: Option<&str>, overlap: bool) -> Result<CheckResults> {
    let results = in_turn(worktree, overlap, run_all(worktree, since, &())).await;
    worktree.shelf().drop_output().await?;
    results
}

/// Runs `work` on a clean worktree while no other is being checked, unless they may overlap, and cleans up after it.
pub async fn in_turn<T>(worktree: &Worktree, overlap: bool, work: impl Future<Output = Result<T>>) -> Result<T> {
    let turn = if overlap { None } else { Some(wait_for_turn(worktree).await?) };
    let result = match worktree.restore().await {
        Ok(()) => work.await,
        Err(failure) => Err(failure),
    };
    if let Some(turn) = turn {
        turn.release(worktree.run.machine()).await?;
    }
    worktree.restore().await?;
    result
}

async fn wait_for_turn(worktree: &Worktree) -> Result<Lock> {
    let machine = worktree.run.machine();
    let path = worktree.repository.state("checks.lock");
    loop {
        if let lock::Attempt::Taken(turn) = try_hold(machine, &path).await? {
            return Ok(turn);
        }
        worktree.run.unless_stopped(machine.sleep(SignedDuration::from_millis(250))).await?;
    }
}

/// Formatters go first, and `keeper` may commit what they did to the changed files, so the rest see the final head.
pub async fn run_all(worktree: &Worktree, since: Option<&str>, keeper: &dyn Keeper) -> Result<CheckResults> {
    let round = Round::new(worktree, since, keeper).await?;
    let mut results = round.run().await?;
    let proves_nothing = round.checks.iter().all(|check| check.kind == CheckKind::SetUp);
    if results.red.is_empty() && since.is_some() && proves_nothing && !worktree.routine.allow_unverified {
        results.red = "No check applies to the changed files, and unverified work is not allowed.\n".into();
    }
    Ok(results)
}

/// The checks that apply to one change.
struct Round<'a> {
    worktree: &'a Worktree,
    keeper: &'a dyn Keeper,
    checks: Vec<&'a Check>,
    /// From the top of the worktree.
    changed: Vec<String>,
}

impl<'a> Round<'a> {
    async fn new(worktree: &'a Worktree, since: Option<&str>, keeper: &'a dyn Keeper) -> Result<Self> {
        let changed = match since {
            Some(base) => worktree.changed_since(base).await?,
            None => Vec::new(),
        };
        let within = paths::below(&worktree.dir, &worktree.root).unwrap_or_default();
        let from_root = |path| if within.is_empty() { Some(path) } else { paths::below(within, path) };
        let in_project: Vec<&str> = changed.iter().map(String::as_str).filter_map(from_root).collect();
        let applies = |check: &&Check| check.applies(&in_project) && (since.is_some() || check.name != "record");
        let checks = worktree.routine.checks.iter().filter(applies).collect();
        Ok(Self { worktree, keeper, checks, changed })
    }

    async fn run(&self) -> Result<CheckResults> {
        let mut results = CheckResults::default();
        self.set_up(&mut results).await?;
        if results.red.is_empty() {
            let regenerated = self.undo_set_ups_rewrites().await?;
            self.format(&mut results).await?;
            self.verify(&mut results).await?;
            if !results.red.is_empty() && !regenerated.is_empty() {
                let names = regenerated.join(", ");
                results.red += &format!("The set-up rewrites {names}. The checks ran on what is committed instead.\n");
            }
        }
        Ok(CheckResults { head: self.worktree.head(), ..results })
    }

    async fn set_up(&self, results: &mut CheckResults) -> Result<()> {
        if let Some(log) = self.worktree.set_up().reinstall().await? {
            results.add("install", self.worktree.routine.install.as_deref().unwrap_or_default(), Some(log), 0);
        }
        for check in self.of_kind(CheckKind::SetUp) {
            if results.red.is_empty() {
                results.run(self.worktree, check).await?;
            }
        }
        Ok(())
    }

    /// A lockfile that the install rewrote is kept. The rest may hold this machine's settings, and is named.
    async fn undo_set_ups_rewrites(&self) -> Result<Vec<String>> {
        let has_installed = self.changed.iter().any(|path| is_manifest(path));
        if !has_installed && self.of_kind(CheckKind::SetUp).is_empty() {
            return Ok(Vec::new());
        }
        let rewritten = self.worktree.rewritten().await?;
        let (lockfiles, others): (Vec<String>, Vec<String>) =
            rewritten.into_iter().partition(|path| has_installed && is_manifest(path));
        if !lockfiles.is_empty() {
            self.keeper.keep(&lockfiles, "Update the lockfile").await?;
        }
        self.worktree.drop_rewrites().await?;
        Ok(others)
    }

    async fn format(&self, results: &mut CheckResults) -> Result<()> {
        let formatters = self.of_kind(CheckKind::Format);
        if formatters.is_empty() {
            return Ok(());
        }
        for check in formatters {
            results.run(self.worktree, check).await?;
        }
        let rewritten = self.worktree.rewritten().await?;
        if !rewritten.is_empty() {
            self.keeper.keep(&self.among_the_changed(rewritten), FORMATTED).await?;
            self.worktree.drop_rewrites().await?;
        }
        Ok(())
    }

    /// A check that mends what it finds has judged other files than the head's, so all run again on a commit of those.
    async fn verify(&self, results: &mut CheckResults) -> Result<()> {
        let before = results.clone();
        let mended = self.verify_once(results).await?;
        if mended.is_empty() || !results.red.is_empty() {
            return Ok(());
        }
        self.keeper.keep(&mended, FORMATTED).await?;
        *results = before;
        let mended = self.verify_once(results).await?;
        if !mended.is_empty() && results.red.is_empty() {
            results.red = format!("The checks rewrite {} each time that they run.\n", mended.join(", "));
        }
        Ok(())
    }

    /// Returns the changed files that the checks rewrote.
    async fn verify_once(&self, results: &mut CheckResults) -> Result<Vec<String>> {
        for check in self.of_kind(CheckKind::Verify) {
            results.run(self.worktree, check).await?;
        }
        Ok(self.among_the_changed(self.worktree.rewritten().await?))
    }

    fn of_kind(&self, kind: CheckKind) -> Vec<&'a Check> {
        self.checks.iter().copied().filter(|check| check.kind == kind).collect()
    }

    fn among_the_changed(&self, files: Vec<String>) -> Vec<String> {
        files.into_iter().filter(|path| self.changed.contains(path)).collect()
    }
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
            CheckKind::SetUp => worktree.set_up().run(&check.dir, &check.line).await?,
            _ => worktree.shell().check(&check.dir, &check.line).await?,
        };
        let taken = worktree.run.machine().awake_time() - started;
        self.add(&check.name, &check.line, log, taken.as_secs() as u64);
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
