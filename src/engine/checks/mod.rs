//! Running the agreed checks on one commit of a worktree.

mod passed;
mod round;

use async_trait::async_trait;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use self::round::Round;
use crate::base::failure::Result;
use crate::engine::workflow::{Run, try_hold};
use crate::engine::worktree::{Site, Worktree, folders};
use crate::project::trial::FailedCommand;
use crate::rules::checks::{Check, CheckKind};
use crate::rules::review::Row;
use crate::system::lock::{self, Lock};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub line: String,
    pub green: bool,
    pub seconds: u64,
    /// It failed, and then passed on the same files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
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
    /// The changed source files that no check reaches, from the top of the worktree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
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
    if results.runs.iter().any(|run| !run.green) {
        results = run_again(worktree, &round, &results).await?;
    }
    round.remember(&results).await?;
    if results.red.is_empty() && since.is_some() && !round.proves_anything() && !worktree.routine.allow_unverified {
        results.red = "No check applies to the changed files, and unverified work is not allowed.\n".into();
    }
    Ok(results)
}

/// Red may be a flake. The second round starts clean, so that nothing which the first left behind can make it pass.
async fn run_again(worktree: &Worktree, round: &Round<'_>, first: &CheckResults) -> Result<CheckResults> {
    worktree.restore().await?;
    worktree.shelf().drop_output().await?;
    let mut second = round.run().await?;
    second.mark_flakes(first);
    Ok(second)
}

/// Does `work` in a new worktree, which is gone afterwards.
pub async fn in_worktree<T>(
    run: &Run,
    site: &Site<'_>,
    name: &str,
    commit: &str,
    work: impl AsyncFnOnce(&Worktree) -> Result<T>,
) -> Result<T> {
    // A kill may have left one, in the middle of anything.
    folders::remove(run.machine(), site.repository, name).await?;
    let worktree = Worktree::open(run, site, name, commit).await?;
    let result = work(&worktree).await;
    worktree.close().await?;
    result
}

impl CheckResults {
    /// Marks the checks that are green now, and were red `earlier` on the same commit.
    pub fn mark_flakes(&mut self, earlier: &Self) {
        for run in self.runs.iter_mut().filter(|run| run.green && self.head == earlier.head) {
            run.flaky |=
                earlier.runs.iter().any(|before| !before.green && before.name == run.name && before.line == run.line);
        }
    }

    pub fn flaky_names(&self) -> Vec<String> {
        self.runs.iter().filter(|run| run.flaky).map(|run| run.name.clone()).collect()
    }

    /// Each red check with its part of the log.
    pub fn failed_commands(&self) -> Vec<FailedCommand> {
        let mut failed = Vec::new();
        let mut earlier_logs = self.red.as_str();
        for CheckRun { name, line, .. } in self.runs.iter().rev().filter(|run| !run.green) {
            let Some((before, log)) = earlier_logs.rsplit_once(&format!("{name}: {line}\n")) else { continue };
            failed.insert(0, FailedCommand { name: name.clone(), line: line.clone(), log: log.trim_end().into() });
            earlier_logs = before;
        }
        if failed.is_empty() {
            failed.push(FailedCommand { name: self.red_names(), line: String::new(), log: self.red.clone() });
        }
        failed
    }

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
        self.runs.push(CheckRun { name: name.into(), line: line.into(), green: log.is_none(), seconds, flaky: false });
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
