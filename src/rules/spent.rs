//! What a piece of work has used of its budget.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::config::Budget;
use crate::base::text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    /// Of the calls that have a price.
    pub usd: f64,
    pub calls: u32,
    pub unpriced: u32,
    /// Working time: waits for a quota, and time with no process, are left out.
    pub seconds: u64,
}

/// One of a budget's limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Usd,
    Calls,
    Minutes,
}

impl Limit {
    /// The flag that raises it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Usd => "--max-usd",
            Self::Calls => "--max-calls",
            Self::Minutes => "--max-minutes",
        }
    }
}

impl Spent {
    pub fn limit_reached(&self, budget: Budget) -> Option<Limit> {
        if self.usd >= budget.usd {
            Some(Limit::Usd)
        } else if self.calls >= budget.calls {
            Some(Limit::Calls)
        } else if self.seconds >= u64::from(budget.minutes) * 60 {
            Some(Limit::Minutes)
        } else {
            None
        }
    }

    /// `$1.20`, `unpriced`, `$1.20 and 2 unpriced calls`.
    pub fn cost(&self) -> String {
        match self.unpriced {
            0 => format!("${:.2}", self.usd),
            _ if self.usd == 0.0 => "unpriced".into(),
            unpriced => format!("${:.2} and {}", self.usd, text::count(unpriced as usize, "unpriced call")),
        }
    }

    /// `$1.20 of $25.00`. What has no price is no share of a limit.
    pub fn cost_against(&self, limit_usd: f64) -> String {
        match self.unpriced {
            0 => format!("{} of ${limit_usd:.2}", self.cost()),
            _ if self.usd == 0.0 => "no price reported".into(),
            unpriced => {
                format!("${:.2} of ${limit_usd:.2}, and {}", self.usd, text::count(unpriced as usize, "unpriced call"))
            }
        }
    }

    /// `7 calls, $1.20, 4 min`.
    pub fn describe(&self) -> String {
        let time = text::span(SignedDuration::from_secs(self.seconds as i64));
        format!("{}, {}, {time}", text::count(self.calls as usize, "call"), self.cost())
    }
}
