//! Which checks have passed on which files, so that none runs twice on the same ones.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::CheckRun;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::text::sha256;
use crate::engine::worktree::Worktree;
use crate::rules::checks::{Check, CheckKind};
use crate::system::{lock, store};

/// A check also depends on the machine's tools and services, which change from one day to the next.
const LIFE: SignedDuration = SignedDuration::from_hours(24);

/// What is known about a worktree's head.
pub struct Passed<'a> {
    worktree: &'a Worktree,
    /// Covers the head's files, all that is done to a worktree before its checks, and the variables passed in.
    /// It is a hash, since their values may be secret.
    conditions: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    conditions: String,
    at: Timestamp,
    /// The folder that it ran in.
    dir: String,
    run: CheckRun,
}

impl<'a> Passed<'a> {
    pub async fn at_head_of(worktree: &'a Worktree) -> Result<Self> {
        let routine = &worktree.routine;
        let tree = worktree.git().tree_of(&worktree.head()).await?;
        let project = paths::below(&worktree.dir, &worktree.root);
        let lanes: Vec<&Check> = routine.checks.iter().filter(|check| check.kind == CheckKind::SetUp).collect();
        let mut copies = Vec::new();
        for name in &routine.copy {
            // A folder, or a file that the user lacks, counts by its name.
            let content = worktree.run.machine().read(&paths::join(&worktree.root, name)).await.unwrap_or_default();
            copies.push((name, sha256(&content)));
        }
        let environment = worktree.run.machine().variables();
        let value_of = |name: &String| environment.get(name).cloned().flatten();
        let variables: Vec<_> = routine.openings.variables.iter().map(|name| (name, value_of(name))).collect();
        let all = serde_json::json!([tree, project, routine.install, routine.set_up, lanes, copies, variables]);
        Ok(Self { worktree, conditions: sha256(all.to_string().as_bytes()) })
    }

    /// Their earlier runs, if every one of them has passed. Some alone would not do: one may build what the next needs.
    pub async fn recall(&self, checks: &[&Check]) -> Result<Option<Vec<CheckRun>>> {
        let entries = self.read().await?;
        let earlier_run = |check: &&Check| {
            let is_same = |entry: &&Entry| {
                entry.conditions == self.conditions && entry.dir == check.dir && entry.run.line == check.line
            };
            let entry = entries.iter().rfind(is_same)?;
            Some(CheckRun { name: check.name.clone(), ..entry.run.clone() })
        };
        Ok(checks.iter().map(earlier_run).collect())
    }

    pub async fn remember(&self, checks: &[&Check], runs: &[CheckRun]) -> Result<()> {
        let machine = self.worktree.run.machine();
        let entry_of = |check: &&Check| {
            let run = runs.iter().find(|run| run.green && run.name == check.name && run.line == check.line)?.clone();
            Some(Entry { conditions: self.conditions.clone(), at: machine.now(), dir: check.dir.clone(), run })
        };
        let add = async {
            let mut entries = self.read().await?;
            entries.extend(checks.iter().filter_map(entry_of));
            store::write_content(machine, &self.path(), &entries).await
        };
        lock::briefly(machine, &self.worktree.repository.state("checks-passed.lock"), add).await
    }

    async fn read(&self) -> Result<Vec<Entry>> {
        let machine = self.worktree.run.machine();
        let mut entries: Vec<Entry> = store::read_content_or_forget(machine, &self.path()).await?.unwrap_or_default();
        entries.retain(|entry| machine.now().duration_since(entry.at).abs() < LIFE);
        Ok(entries)
    }

    fn path(&self) -> String {
        self.worktree.repository.state("checks-passed.json")
    }
}
