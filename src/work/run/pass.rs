//! One way from checks to delivery. Another begins when a person orders fixes or commits on the branch.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::branch::ItemBranch;
use super::setting::Setting;
use crate::base::failure::Result;
use crate::engine::workflow::Run;

/// Keys within a pass's scope.
pub const DELIVERED: &str = "delivered";
pub const FINISHED: &str = "finished";
const BEGAN: &str = "began";

#[derive(Serialize, Deserialize)]
pub(super) struct Pass {
    pub number: usize,
    /// Which of [`super::Orders::fixes`] it builds.
    pub fixes: Range<usize>,
}

impl Pass {
    /// The latest pass, or a new one if a person has ordered fixes or moved the branch since.
    pub async fn current(setting: &Setting<'_>) -> Result<Self> {
        let run = setting.run;
        let mut latest = Self { number: 1, fixes: 0..0 };
        while let Some(next) = scope_of(run, latest.number + 1).recorded(BEGAN)? {
            latest = next;
        }
        let has_moved = !latest.is_finished(run)? && ItemBranch::of(setting).was_moved_by_a_person().await?;
        let ordered = setting.orders.fixes.len();
        if !has_moved && latest.fixes.end >= ordered {
            return Ok(latest);
        }
        let has_built_its_fixes = latest.scope(run).recorded::<()>("amend/kept")?.is_some();
        let first_fix = if has_built_its_fixes { latest.fixes.end } else { latest.fixes.start };
        let next = Self { number: latest.number + 1, fixes: first_fix..ordered };
        next.scope(run).step(BEGAN, async |_| Ok(next)).await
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
        Ok(self.scope(run).recorded::<()>(FINISHED)?.is_some())
    }
}

fn scope_of(run: &Run, number: usize) -> Run {
    run.scope(&format!("pass-{number}"))
}
