//! What came of moving one branch.

use serde::Serialize;

use super::some_files;
use crate::base::text::{short_id, tail};
use crate::engine::checks::CheckResults;
use crate::work::branches::DeliveredBranch;

/// How much of a red check's log is shown.
const LOG_BYTES: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Restacked {
    pub title: String,
    pub branch: String,
    pub outcome: RestackResult,
    /// The tip that it had, and has.
    pub before: String,
    pub head: String,
    pub detail: String,
    /// The files in which it conflicted.
    pub conflicts: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RestackResult {
    /// It was on top already.
    Unchanged,
    /// Without a conflict. Its checks are left to its merge.
    Rebased,
    Green,
    /// An agent resolved its conflicts, and the checks and a review of that passed.
    Resolved,
    /// Rebased, and a check fails.
    Red,
    /// Left as it was. `detail` says why.
    Left,
}

impl Restacked {
    pub fn describe(&self) -> String {
        let before = short_id(&self.before);
        match self.outcome {
            RestackResult::Unchanged => "on top already".into(),
            RestackResult::Rebased => format!("rebased from {before}"),
            RestackResult::Green => format!("rebased from {before}, and the checks pass"),
            RestackResult::Resolved => {
                let files = some_files(&self.conflicts);
                format!("moved from {before}; an agent resolved {files}, and the checks and a review of that pass")
            }
            RestackResult::Red => format!("rebased from {before}, and {}", self.detail),
            RestackResult::Left => format!("left as it was: {}", self.detail),
        }
    }

    pub(super) fn unchanged(delivered: &DeliveredBranch) -> Self {
        Self {
            title: delivered.title.clone(),
            branch: delivered.branch.clone(),
            outcome: RestackResult::Unchanged,
            before: delivered.tip().into(),
            head: delivered.tip().into(),
            detail: String::new(),
            conflicts: Vec::new(),
        }
    }

    pub(super) fn rebased(delivered: &DeliveredBranch, head: &str) -> Self {
        Self { outcome: RestackResult::Rebased, head: head.into(), ..Self::unchanged(delivered) }
    }

    pub(super) fn left(delivered: &DeliveredBranch, why: &str) -> Self {
        Self { outcome: RestackResult::Left, detail: why.into(), ..Self::unchanged(delivered) }
    }

    /// `why` agents did not resolve it, if they were asked to.
    pub(super) fn conflicting(delivered: &DeliveredBranch, files: Vec<String>, why: Option<&str>) -> Self {
        let why = why.map(|why| format!(", and {why}")).unwrap_or_default();
        let left = Self::left(delivered, &format!("it conflicts in {}{why}", some_files(&files)));
        Self { conflicts: files, ..left }
    }

    pub(super) fn checked(delivered: &DeliveredBranch, head: &str, results: &CheckResults) -> Self {
        let (outcome, detail) = match results.red.trim_end() {
            "" => (RestackResult::Green, String::new()),
            log => (RestackResult::Red, format!("{} failed. {}", results.red_names(), tail(log, LOG_BYTES))),
        };
        Self { outcome, detail, head: head.into(), ..Self::unchanged(delivered) }
    }
}
