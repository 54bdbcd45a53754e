//! One way from checks to delivery. Another begins when a person orders fixes or commits on the branch, or CI fails.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::branch::ItemBranch;
use super::mending::{CiMend, FailedJob};
use super::setting::Setting;
use super::{Orders, RunSummary};
use crate::base::failure::Result;
use crate::engine::workflow::Run;

/// Keys within a pass's scope.
pub const DELIVERED: &str = "delivered";
pub const FINISHED: &str = "finished";
const BEGAN: &str = "began";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pass {
    pub number: usize,
    /// Which of [`super::Orders::fixes`] it builds.
    pub fixes: Range<usize>,
    /// Which of [`super::Orders::ci_mends`].
    #[serde(default)]
    ci_mends: Range<usize>,
    /// If it only mends the CI of delivered work: how that work stood, to go back to.
    #[serde(default)]
    pub delivered_before: Option<RunSummary>,
    #[serde(skip)]
    is_given_up: bool,
}

impl Pass {
    /// The latest pass, or a new one if more has been ordered since, or a person has moved the branch.
    pub async fn current(setting: &Setting<'_>) -> Result<Self> {
        let Setting { run, orders, progress, .. } = setting;
        let mut latest = Self { number: 1, ..Self::default() };
        while let Some(next) = scope_of(run, latest.number + 1).recorded(BEGAN)? {
            latest = next;
        }
        latest.is_given_up = latest.mends_in(orders).iter().any(|mend| mend.is_given_up);
        let is_finished = latest.is_finished(run)?;
        let has_moved = !is_finished && ItemBranch::of(setting).was_moved_by_a_person().await?;
        let has_new_fixes = latest.fixes.end < orders.fixes.len();
        if !has_moved && !has_new_fixes && latest.ci_mends.end >= orders.ci_mends.len() {
            return Ok(latest);
        }
        let is_built = is_finished || latest.scope(run).recorded::<()>("amend/kept")?.is_some();
        let first_unbuilt = |range: &Range<usize>| if is_built { range.end } else { range.start };
        let next = Self {
            number: latest.number + 1,
            fixes: first_unbuilt(&latest.fixes)..orders.fixes.len(),
            ci_mends: first_unbuilt(&latest.ci_mends)..orders.ci_mends.len(),
            delivered_before: (is_finished && !has_new_fixes).then(|| progress.summary()),
            is_given_up: false,
        };
        next.scope(run).step(BEGAN, async |_| Ok(next)).await
    }

    /// The jobs of CI that it is to mend.
    pub fn failed_jobs<'a>(&self, orders: &'a Orders) -> Vec<&'a FailedJob> {
        self.mends_in(orders).iter().flat_map(|mend| &mend.failures).collect()
    }

    fn mends_in<'a>(&self, orders: &'a Orders) -> &'a [CiMend] {
        orders.ci_mends.get(self.ci_mends.clone()).unwrap_or_default()
    }

    /// The scope of every pass that has begun, in order.
    pub fn scopes_so_far(run: &Run) -> Result<Vec<Run>> {
        let mut scopes = vec![scope_of(run, 1)];
        while scope_of(run, scopes.len() + 1).recorded::<Self>(BEGAN)?.is_some() {
            scopes.push(scope_of(run, scopes.len() + 1));
        }
        Ok(scopes)
    }

    pub fn scope(&self, run: &Run) -> Run {
        scope_of(run, self.number)
    }

    pub fn is_delivered(&self, run: &Run) -> Result<bool> {
        Ok(self.scope(run).recorded::<Option<String>>(DELIVERED)?.is_some())
    }

    pub fn is_finished(&self, run: &Run) -> Result<bool> {
        Ok(self.is_given_up || self.scope(run).recorded::<()>(FINISHED)?.is_some())
    }
}

fn scope_of(run: &Run, number: usize) -> Run {
    run.scope(&format!("pass-{number}"))
}
