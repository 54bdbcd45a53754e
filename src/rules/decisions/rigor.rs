//! The stages that a run may have, and choosing its rigor.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Item, Record, Rigor};

/// In the order of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    #[strum(serialize = "spec review")]
    SpecReview,
    Plan,
    #[strum(serialize = "plan review")]
    PlanReview,
    Build,
    Verify,
    Docs,
    Checks,
    #[strum(serialize = "code review")]
    CodeReview,
    Deliver,
    Lore,
}

impl Stage {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Rigor {
    /// A flag, else the record, else the config, else the kind of work.
    pub fn choose(flag: Option<Self>, record: &Record, config: Option<Self>, item: &Item) -> Self {
        flag.or(record.rigor).or(config).unwrap_or(if item.is_quick_win() { Self::Light } else { Self::Standard })
    }
}
