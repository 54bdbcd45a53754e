//! How much a piece of work matters to the person.

use serde::{Deserialize, Serialize};

/// The most urgent sorts first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Priority {
    Highest,
    High,
    #[default]
    Medium,
    Low,
    Lowest,
}

impl Priority {
    /// A word, or a level from `P0` to `P4`, in any case.
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word.trim().to_ascii_lowercase().as_str() {
            "highest" | "critical" | "urgent" | "p0" | "0" => Self::Highest,
            "high" | "p1" | "1" => Self::High,
            "medium" | "normal" | "p2" | "2" => Self::Medium,
            "low" | "p3" | "3" => Self::Low,
            "lowest" | "p4" | "4" => Self::Lowest,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What work has unless it says otherwise.
    pub fn is_usual(&self) -> bool {
        *self == Self::Medium
    }
}
