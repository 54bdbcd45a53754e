//! What an item is likely to take: from this project's delivered runs, else from stated defaults.

use serde::{Deserialize, Serialize};

use crate::rules::config::Rigor;
use crate::rules::spent::Spent;

/// Projects and models change, so only the latest runs count.
const REMEMBERED: usize = 20;
/// Fewer runs than this say little about the spread.
const ENOUGH_FOR_A_RANGE: usize = 5;

/// Time, money and calls, whether estimated, spent or left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub seconds: i64,
    pub usd: f64,
    pub calls: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub likely: Effort,
    pub low_usd: f64,
    pub high_usd: f64,
    /// How many runs it rests on. With none, it is the default.
    pub runs: usize,
}

/// What delivered runs spent, oldest first.
#[derive(Debug, Clone, Default)]
pub struct Experience(Vec<(Rigor, Spent)>);

impl Experience {
    pub fn add(&mut self, rigor: Rigor, spent: Spent) {
        self.0.push((rigor, spent));
    }

    /// Means, since a night adds its items up. A run with an unpriced call says nothing about money.
    pub fn estimate(&self, rigor: Rigor) -> Estimate {
        let alike = self.0.iter().rev().filter(|(own, _)| *own == rigor).map(|(_, spent)| spent);
        let runs: Vec<&Spent> = alike.take(REMEMBERED).collect();
        let prices: Vec<f64> = runs.iter().filter(|spent| spent.unpriced == 0).map(|spent| spent.usd).collect();
        let default = Effort::by_default(rigor);
        let whole = |of: fn(&Spent) -> f64| mean(runs.iter().map(|spent| of(spent))).map(|mean| mean.ceil() as i64);
        let likely = Effort {
            seconds: whole(|spent| spent.seconds as f64).unwrap_or(default.seconds).max(1),
            usd: mean(prices.iter().copied()).unwrap_or(default.usd),
            calls: whole(|spent| spent.calls.into()).unwrap_or(default.calls).max(1),
        };
        let (low, high) = if prices.len() < ENOUGH_FOR_A_RANGE { (0.5, 2.0) } else { (1.0, 1.0) };
        Estimate {
            likely,
            low_usd: prices.iter().copied().fold(likely.usd * low, f64::min),
            high_usd: prices.iter().copied().fold(likely.usd * high, f64::max),
            runs: runs.len(),
        }
    }
}

impl Effort {
    /// Assumptions for a first night. `docs/night.md` states them.
    pub fn by_default(rigor: Rigor) -> Self {
        let (minutes, usd, calls) = match rigor {
            Rigor::Light => (15, 1.5, 3),
            Rigor::Standard => (20, 3.0, 4),
            Rigor::Thorough => (75, 12.0, 45),
        };
        Self { seconds: minutes * 60, usd, calls }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, usd: self.usd + other.usd, calls: self.calls + other.calls }
    }

    /// Never below nothing.
    pub fn less(self, other: Self) -> Self {
        Self {
            seconds: (self.seconds - other.seconds).max(0),
            usd: (self.usd - other.usd).max(0.0),
            calls: (self.calls - other.calls).max(0),
        }
    }

    pub fn at_most(self, limit: Self) -> Self {
        self.less(self.less(limit))
    }
}

impl From<Spent> for Effort {
    fn from(spent: Spent) -> Self {
        Self { seconds: spent.seconds as i64, usd: spent.usd, calls: spent.calls.into() }
    }
}

impl From<crate::rules::config::Budget> for Effort {
    fn from(budget: crate::rules::config::Budget) -> Self {
        Self { seconds: i64::from(budget.minutes) * 60, usd: budget.usd, calls: budget.calls.into() }
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| values.sum::<f64>() / count as f64)
}
