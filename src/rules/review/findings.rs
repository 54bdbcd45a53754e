//! One finding, and how it stands.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::Reproduced;
use super::replies::{Claim, Judgement, Ruling, Severity};
use crate::base::text;

/// A finding that is still there after this many fixes goes to a person.
const RETURNS: u32 = 2;
/// The dimension and the place of a finding about a row of the record.
pub(super) const RECORD: &str = "record";
/// The same for a check that the fixes broke.
pub(super) const CHECKS: &str = "checks";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: u32,
    pub status: Status,
    pub dimension: String,
    /// Empty for a row of the record, or a check.
    pub file: String,
    pub line: u32,
    pub summary: String,
    pub evidence: String,
    /// The skeptic's reason, or the fixer's for not fixing it.
    pub reason: String,
    /// The words of its duplicates, so that a wrong merge loses nothing.
    pub also: Vec<String>,
    /// How often it was still there after a fixer's pass.
    pub returns: u32,
    /// Its reviewer rated it minor, so it never keeps a review from passing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub minor: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduced: Option<Reproduced>,
    /// What a fixer said against it. It can be disputed only once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objection: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// It waits for a fix.
    #[default]
    Confirmed,
    /// A confirmed minor fault in the new lines. It waits for a fix, and is `Minor` if the review ends without one.
    #[strum(serialize = "minor")]
    Small,
    Fixed,
    Escalated,
    /// The review ended before a skeptic ruled.
    Unverified,
    /// A fixer objects, and a skeptic is to rule.
    Disputed,
    Refuted,
    Minor,
    #[strum(serialize = "judgement call")]
    JudgementCall,
    #[strum(serialize = "outside the agreement")]
    OutsideAgreement,
}

impl Status {
    pub fn is_follow_up(self) -> bool {
        self.is_choice() || matches!(self, Self::Minor | Self::Small)
    }

    /// Whether only a person can say what is to be done about it.
    pub fn is_choice(self) -> bool {
        matches!(self, Self::JudgementCall | Self::OutsideAgreement)
    }

    pub fn remains(self) -> bool {
        matches!(self, Self::Confirmed | Self::Escalated | Self::Unverified | Self::Disputed)
    }

    pub fn words(self) -> &'static str {
        self.into()
    }

    pub(super) fn of(ruling: &Ruling) -> Self {
        match ruling.ruling {
            Judgement::Refuted => Self::Refuted,
            Judgement::JudgementCall => Self::JudgementCall,
            Judgement::Confirmed if ruling.within_agreement => Self::Confirmed,
            Judgement::Confirmed => Self::OutsideAgreement,
        }
    }
}

impl Finding {
    /// The ledger gives it its id.
    pub(super) fn of(claim: &Claim, status: Status, reason: &str) -> Self {
        Self {
            status,
            dimension: claim.dimension.clone(),
            file: claim.path().into(),
            line: claim.line,
            summary: claim.summary.trim().into(),
            evidence: claim.evidence.clone(),
            reason: reason.into(),
            minor: claim.severity == Severity::Minor,
            ..Self::default()
        }
    }

    /// `file:line`, `record` or `checks`.
    pub fn place(&self) -> String {
        match (self.file.as_str(), self.line) {
            ("", _) if self.dimension == CHECKS => CHECKS.into(),
            ("", _) => RECORD.into(),
            (file, 0) => file.into(),
            (file, line) => format!("{file}:{line}"),
        }
    }

    /// Whether they are in one file, and share three fifths of their words.
    pub(super) fn resembles(&self, file: &str, summary: &str) -> bool {
        let ours = vocabulary(&self.summary);
        let theirs = vocabulary(summary);
        let shared = ours.intersection(&theirs).count();
        let all = ours.union(&theirs).count();
        self.file == file && shared * 5 >= all * 3
    }

    /// A row is scored anew in every round, and a check is run anew, so a ruling on it would settle nothing.
    pub(super) fn can_be_disputed(&self) -> bool {
        !self.minor && !self.file.is_empty() && self.objection.is_none()
    }

    pub(super) fn came_back(&mut self) {
        self.returns += 1;
        self.status = match self.returns {
            _ if self.minor => Status::Minor,
            RETURNS.. => Status::Escalated,
            _ => Status::Confirmed,
        };
    }
}

fn vocabulary(summary: &str) -> FxHashSet<String> {
    text::words(summary).map(str::to_lowercase).collect()
}
