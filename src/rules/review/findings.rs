//! Every finding of a review and what became of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::replies::{Claim, Fix, Judgement, RowScore, Ruling, Score, Severity};

/// A finding that is still there after this many fixes goes to a person.
const RETURNS: u32 = 2;
/// How many earlier findings of each sort a reviewer is told of.
const RECALLED: usize = 20;
const RECORD: &str = "record";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: u32,
    pub status: Status,
    pub dimension: String,
    /// Empty for a row of the record.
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It waits for a fix.
    Confirmed,
    Fixed,
    Escalated,
    /// The review ended before a skeptic ruled.
    Unverified,
    Refuted,
    Minor,
    JudgementCall,
    OutsideAgreement,
}

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    pub findings: Vec<Finding>,
}

impl Status {
    pub fn is_follow_up(self) -> bool {
        matches!(self, Self::Minor | Self::JudgementCall | Self::OutsideAgreement)
    }

    pub fn remains(self) -> bool {
        matches!(self, Self::Confirmed | Self::Escalated | Self::Unverified)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Fixed => "fixed",
            Self::Escalated => "escalated",
            Self::Unverified => "unverified",
            Self::Refuted => "refuted",
            Self::Minor => "minor",
            Self::JudgementCall => "judgement call",
            Self::OutsideAgreement => "outside the agreement",
        }
    }

    pub(super) fn of(claim: &Claim, ruling: &Ruling) -> Self {
        match ruling.ruling {
            Judgement::Refuted => Self::Refuted,
            Judgement::JudgementCall => Self::JudgementCall,
            Judgement::Confirmed if !ruling.within_agreement => Self::OutsideAgreement,
            Judgement::Confirmed if claim.severity == Severity::Minor => Self::Minor,
            Judgement::Confirmed => Self::Confirmed,
        }
    }
}

impl Finding {
    /// `file:line`, or `record`.
    pub fn place(&self) -> String {
        match (self.file.as_str(), self.line) {
            ("", _) => RECORD.into(),
            (file, 0) => file.into(),
            (file, line) => format!("{file}:{line}"),
        }
    }

    fn resembles(&self, file: &str, summary: &str) -> bool {
        let (ours, theirs) = (words(&self.summary), words(summary));
        self.file == tidy(file) && ours.intersection(&theirs).count() * 5 >= ours.union(&theirs).count() * 3
    }

    fn came_back(&mut self) {
        self.returns += 1;
        self.status = if self.returns >= RETURNS { Status::Escalated } else { Status::Confirmed };
    }
}

impl Ledger {
    /// Whether the claim keeps an earlier ruling. A wrong yes hides a defect, so likeness is not enough:
    /// the reviewer must name the finding or use its very words.
    pub fn is_settled(&self, claim: &Claim) -> bool {
        let repeats = |finding: &&Finding| {
            let is_same =
                finding.summary.eq_ignore_ascii_case(claim.summary.trim()) && finding.line.abs_diff(claim.line) <= 10;
            finding.file == tidy(&claim.file) && (claim.repeats == Some(finding.id) || is_same)
        };
        let has_grown = |finding: &Finding| finding.status == Status::Minor && claim.severity == Severity::Blocking;
        self.fixed_before(claim).is_none() && self.settled().filter(repeats).any(|finding| !has_grown(finding))
    }

    pub fn add(&mut self, claim: &Claim, status: Status, reason: &str) {
        let is_twin = |finding: &&mut Finding| {
            (finding.status == status || (finding.status, status) == (Status::Escalated, Status::Confirmed))
                && finding.line.abs_diff(claim.line) <= 3
                && finding.resembles(&claim.file, &claim.summary)
        };
        if let Some(twin) = self.findings.iter_mut().find(is_twin) {
            let words = format!("{} {}", claim.summary.trim(), claim.evidence.trim());
            if (twin.summary != claim.summary.trim() || twin.evidence != claim.evidence) && !twin.also.contains(&words)
            {
                twin.also.push(words);
            }
            return;
        }
        let finding = Finding {
            id: self.findings.len() as u32 + 1,
            status,
            dimension: claim.dimension.clone(),
            file: tidy(&claim.file).into(),
            line: claim.line,
            summary: claim.summary.trim().into(),
            evidence: claim.evidence.clone(),
            reason: reason.into(),
            also: Vec::new(),
            returns: 0,
        };
        self.put(finding, self.fixed_before(claim).filter(|_| status == Status::Confirmed));
    }

    /// A row that forbids approval is a finding that needs no skeptic.
    pub fn add_row(&mut self, row: &RowScore) {
        let summary = format!("The work does not show that it follows decision {}", row.id);
        let earlier = self.findings.iter().position(|finding| finding.file.is_empty() && finding.summary == summary);
        let finding = Finding {
            id: self.findings.len() as u32 + 1,
            status: Status::Confirmed,
            dimension: RECORD.into(),
            file: String::new(),
            line: 0,
            summary,
            evidence: row.evidence.clone(),
            reason: if row.score == Score::Violated { "Scored violated." } else { "Scored undeterminable." }.into(),
            also: Vec::new(),
            returns: 0,
        };
        self.put(finding, earlier);
    }

    /// A fixer's word counts only if the artifact changed.
    pub fn note_fixes(&mut self, fixes: &[Fix], changed: bool) {
        for finding in self.findings.iter_mut().filter(|finding| finding.status == Status::Confirmed) {
            match fixes.iter().find(|fix| fix.finding == finding.id) {
                Some(fix) if fix.fixed && changed => finding.status = Status::Fixed,
                fix => {
                    let note = fix.filter(|fix| !fix.fixed).map_or("it changed nothing", |fix| &fix.note);
                    finding.reason = format!("A fixer left it: {note}");
                    finding.came_back();
                }
            }
        }
    }

    pub fn with(&self, status: Status) -> impl DoubleEndedIterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.status == status)
    }

    /// The latest findings that were refuted or deferred, then the latest that were fixed.
    pub fn recalled(&self) -> [Vec<&Finding>; 2] {
        [self.settled().rev().take(RECALLED).collect(), self.with(Status::Fixed).rev().take(RECALLED).collect()]
    }

    /// Where two skeptics disagreed, the one who confirmed it stands.
    fn settled(&self) -> impl DoubleEndedIterator<Item = &Finding> {
        let was_confirmed =
            |finding: &Finding| self.with(Status::Fixed).any(|f| f.resembles(&finding.file, &finding.summary));
        let ruled = self.findings.iter().filter(|f| f.status == Status::Refuted || f.status.is_follow_up());
        ruled.filter(move |finding| !was_confirmed(finding))
    }

    fn fixed_before(&self, claim: &Claim) -> Option<usize> {
        let fixed = || self.with(Status::Fixed);
        let alike =
            || fixed().filter(|f| f.resembles(&claim.file, &claim.summary)).min_by_key(|f| f.line.abs_diff(claim.line));
        fixed().find(|finding| claim.repeats == Some(finding.id)).or_else(alike).map(|finding| finding.id as usize - 1)
    }

    fn put(&mut self, finding: Finding, earlier: Option<usize>) {
        match earlier.map(|index| &mut self.findings[index]) {
            Some(earlier) => {
                *earlier = Finding { id: earlier.id, returns: earlier.returns, ..finding };
                earlier.came_back();
            }
            None => self.findings.push(finding),
        }
    }
}

fn tidy(file: &str) -> &str {
    file.trim().trim_start_matches("./")
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
