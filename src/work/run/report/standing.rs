//! How an item stands, with the one label that it has everywhere.

use serde::Serialize;
use strum::IntoStaticStr;
use tsify::Tsify;

use crate::base::failure::{Exit, Reason};
use crate::work::run::RunSummary;

/// It is serialized as its label.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, IntoStaticStr, Tsify)]
pub enum Standing {
    #[serde(rename = "To merge")]
    #[strum(serialize = "To merge")]
    ToMerge,
    /// Delivered, but a merge would bring in work that is not to be merged.
    Held,
    /// It ended with nothing to merge, and needs a person.
    Parked,
    /// It was stopped, or the time or the money ran out. A resume or the next night goes on with it.
    Unfinished,
    Running,
    Merged,
    Rejected,
    /// A later run has taken its place.
    Replaced,
    /// A `revise`, which leaves nothing to merge.
    Done,
    #[default]
    #[serde(rename = "Not started")]
    #[strum(serialize = "Not started")]
    NotStarted,
    #[serde(rename = "Left out")]
    #[strum(serialize = "Left out")]
    LeftOut,
}

impl Standing {
    /// As its run left it.
    pub fn of(summary: &RunSummary) -> Self {
        let Some(end) = &summary.outcome else { return Self::Unfinished };
        match end.reason() {
            _ if summary.is_delivered() => Self::ToMerge,
            _ if end.exit == Exit::Done => Self::Done,
            // Only a person can raise the item's own limit.
            _ if end.limit.is_some() => Self::Parked,
            _ if end.exit == Exit::NotAgreed => Self::LeftOut,
            Some(Reason::ClaimedElsewhere) => Self::LeftOut,
            Some(Reason::Interrupted | Reason::Terminated | Reason::BudgetSpent | Reason::EndTime) => Self::Unfinished,
            Some(Reason::LoginRefused | Reason::ProviderDown | Reason::ModelQuotaSpent) => Self::Unfinished,
            Some(Reason::GitFailed | Reason::Usage) => Self::Unfinished,
            _ => Self::Parked,
        }
    }

    pub fn label(self) -> &'static str {
        self.into()
    }
}
