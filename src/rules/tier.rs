//! How strong a model a piece of work gets.

use serde::{Deserialize, Serialize};

/// second-shift's tiers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Emit,
    Code,
    Reasoning,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Emit => "emit",
            Self::Code => "code",
            Self::Reasoning => "reasoning",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Emit, Self::Code, Self::Reasoning].into_iter().find(|tier| tier.name() == name)
    }
}
