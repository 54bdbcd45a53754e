//! How much of the pipeline a piece of work pays for.

use serde::{Deserialize, Serialize};

use super::{Item, Record, Rigor};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    SpecReview,
    Plan,
    PlanReview,
    Build,
    Verify,
    Docs,
    Checks,
    CodeReview,
    Deliver,
    Lore,
}

impl Stage {
    /// In the order of a run.
    pub const ALL: [Self; 10] = {
        use Stage::*;
        [SpecReview, Plan, PlanReview, Build, Verify, Docs, Checks, CodeReview, Deliver, Lore]
    };

    pub fn name(self) -> &'static str {
        ["spec review", "plan", "plan review", "build", "verify", "docs", "checks", "code review", "deliver", "lore"]
            [self as usize]
    }
}

impl Rigor {
    /// A flag, else the record, else the config, else the kind of work.
    pub fn choose(flag: Option<Self>, record: &Record, config: Option<Self>, item: &Item) -> Self {
        flag.or(record.rigor).or(config).unwrap_or(if item.is_quick_win() { Self::Light } else { Self::Standard })
    }

    pub fn includes(self, stage: Stage) -> bool {
        self != Self::Light || matches!(stage, Stage::Build | Stage::Checks | Stage::CodeReview | Stage::Deliver)
    }
}
