//! One round of the checks that apply to a change, in their order.

use std::cell::Cell;

use super::passed::Passed;
use super::{CheckResults, Keeper};
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::worktree::Worktree;
use crate::rules::checks::{Check, CheckKind};
use crate::rules::coverage;
use crate::rules::manifests::{is_installs_to_rewrite, lists_dependencies};

const FORMATTED: &str = "Format the change";

pub struct Round<'a> {
    worktree: &'a Worktree,
    keeper: &'a dyn Keeper,
    checks: Vec<&'a Check>,
    /// From the top of the worktree.
    changed: Vec<String>,
    was_recalled: Cell<bool>,
}

impl<'a> Round<'a> {
    pub async fn new(worktree: &'a Worktree, since: Option<&str>, keeper: &'a dyn Keeper) -> Result<Self> {
        let changed = match since {
            Some(base) => worktree.changed_since(base).await?,
            None => Vec::new(),
        };
        let in_project: Vec<&str> = changed.iter().filter_map(|path| from_root(worktree, path)).collect();
        let applies = |check: &&Check| check.applies(&in_project) && (since.is_some() || !check.is_from_the_record());
        let checks = worktree.routine.checks.iter().filter(applies).collect();
        Ok(Self { worktree, keeper, checks, changed, was_recalled: Cell::new(false) })
    }

    /// Whether any of its checks could show a fault in the work.
    pub fn proves_anything(&self) -> bool {
        !self.judging().is_empty()
    }

    pub async fn run(&self) -> Result<CheckResults> {
        let mut results = CheckResults::default();
        // Set-up lanes always run: agents, too, need what they make.
        self.set_up(&mut results).await?;
        if results.red.is_empty() {
            let regenerated = self.undo_set_ups_rewrites().await?;
            self.judge(&mut results).await?;
            if !results.red.is_empty() && !regenerated.is_empty() {
                let names = regenerated.join(", ");
                results.red += &format!("The set-up rewrites {names}. The checks ran on what is committed instead.\n");
            }
        }
        Ok(CheckResults { head: self.worktree.head(), unchecked: self.unchecked(), ..results })
    }

    fn unchecked(&self) -> Vec<String> {
        let Some(reaches) = &self.worktree.routine.reaches else { return Vec::new() };
        let is_unchecked = |path: &&String| match from_root(self.worktree, path) {
            Some(path) => coverage::is_unchecked(reaches, path),
            None => coverage::is_unchecked(&[], path),
        };
        self.changed.iter().filter(is_unchecked).cloned().collect()
    }

    /// Keeps green results for whoever next checks the same files.
    pub async fn remember(&self, results: &CheckResults) -> Result<()> {
        if !results.red.is_empty() || self.was_recalled.get() {
            return Ok(());
        }
        Passed::at_head_of(self.worktree).await?.remember(&self.judging(), &results.runs).await
    }

    async fn judge(&self, results: &mut CheckResults) -> Result<()> {
        // Screens are rendered after the checks of a change, and may need what those build.
        let needs_their_output = self.worktree.routine.render.is_some() && !self.changed.is_empty();
        if !needs_their_output
            && let Some(runs) = Passed::at_head_of(self.worktree).await?.recall(&self.judging()).await?
        {
            results.runs.extend(runs);
            self.was_recalled.set(true);
            return Ok(());
        }
        self.format(results).await?;
        self.verify(results).await
    }

    fn judging(&self) -> Vec<&'a Check> {
        [self.of_kind(CheckKind::Format), self.of_kind(CheckKind::Verify)].concat()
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
        let has_installed = self.changed.iter().any(|path| lists_dependencies(path));
        if !has_installed && self.of_kind(CheckKind::SetUp).is_empty() {
            return Ok(Vec::new());
        }
        let rewritten = self.worktree.rewritten().await?;
        let (lockfiles, others): (Vec<String>, Vec<String>) =
            rewritten.into_iter().partition(|path| has_installed && is_installs_to_rewrite(path));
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

/// `path` is from the top of the worktree. `None` if it lies outside the project.
fn from_root<'a>(worktree: &Worktree, path: &'a str) -> Option<&'a str> {
    match paths::below(&worktree.dir, &worktree.root).unwrap_or_default() {
        "" => Some(path),
        within => paths::below(within, path),
    }
}
