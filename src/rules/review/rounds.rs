//! The loop of a review: who reads next, when to fix, and when it has passed.

use serde::{Deserialize, Serialize};

use super::findings::Ledger;
use super::replies::{Claim, Fix, Report, RowScore, Ruling, Score, Severity};
use super::{Dimension, Finding, Status};
use crate::base::failure::Exit;
use crate::rules::config::Rigor;

/// A dimension whose findings are all refuted this often in a row is left to a person.
const REFUTED_PASSES: u32 = 3;

pub struct Review {
    pub rules: Rules,
    /// The fingerprint of the artifact as it stands.
    pub version: String,
    pub ledger: Ledger,
    pub rounds: u32,
    pub fixes: u32,
    cells: Vec<Cell>,
    rows: Vec<RowScore>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// The last is the holistic reviewer's.
    pub dimensions: Vec<Dimension>,
    pub rigor: Rigor,
    /// With 0, it only reports.
    pub max_fixes: u32,
    /// Decisions that the holistic reviewer must score.
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub text: String,
}

#[derive(Debug, Clone, Default)]
struct Cell {
    /// The version that it last found clean, and the note. `None` while it is open.
    signed: Option<(String, String)>,
    refuted_passes: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    Read(Vec<Assignment>),
    /// The ledger's confirmed findings.
    Fix,
    End(Conclusion),
}

/// One reviewer's work in a round.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// Indexes into the rules' dimensions.
    pub dimensions: Vec<usize>,
    /// The versions that they signed, if it is to read only what changed since.
    pub since: Vec<String>,
    /// It includes the last dimension, and so scores the rows.
    pub is_holistic: bool,
}

/// What came of one shard of an assignment.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub report: Report,
    /// On the claims of [`Review::unsettled`]. `None` if the skeptic gave no answer.
    pub rulings: Option<Vec<Ruling>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Conclusion {
    Passed,
    /// Findings were confirmed, and no fix was wanted.
    Reported,
    FixesSpent,
    /// A finding outlived two fixes.
    Escalated,
    /// A dimension kept raising findings that were refuted.
    Undecided,
    /// A budget ran out (`BudgetSpent`) or an agent gave no usable reply (`Failed`). A resume goes on from there.
    Halted {
        exit: Exit,
        message: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewOutcome {
    pub conclusion: Conclusion,
    /// For a change, the id of the git tree. For a document, the SHA-256 that its stamp's fingerprint begins.
    pub fingerprint: String,
    pub dimensions: Vec<Signature>,
    pub findings: Vec<Finding>,
    /// Empty unless they were scored at `fingerprint`.
    pub rows: Vec<RowScore>,
    pub rounds: u32,
    pub fixes: u32,
    /// A document's text as it now stands, without stamps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The version that it last found clean. `None` if it is open.
    pub fingerprint: Option<String>,
    pub note: Option<String>,
}

impl Review {
    pub fn new(rules: Rules, version: String) -> Self {
        let cells = vec![Cell::default(); rules.dimensions.len()];
        Self { rules, version, ledger: Ledger::default(), rounds: 0, fixes: 0, cells, rows: Vec::new() }
    }

    pub fn next(&self) -> Next {
        let any = |status| self.ledger.with(status).next().is_some();
        if any(Status::Escalated) {
            return Next::End(Conclusion::Escalated);
        }
        if any(Status::Confirmed) {
            return match self.rules.max_fixes {
                0 => Next::End(Conclusion::Reported),
                cap if self.fixes >= cap => Next::End(Conclusion::FixesSpent),
                _ => Next::Fix,
            };
        }
        if self.cells.iter().any(|cell| cell.refuted_passes >= REFUTED_PASSES) {
            return Next::End(Conclusion::Undecided);
        }
        let whole = self.cells.len() - 1;
        let wanting: Vec<usize> = (0..=whole).filter(|index| self.signed(*index) != Some(&self.version)).collect();
        let narrow = wanting.iter().copied().filter(|index| *index != whole);
        let (open, stale): (Vec<usize>, Vec<usize>) = narrow.partition(|index| self.signed(*index).is_none());
        let holistic = |dimensions| vec![Assignment { dimensions, since: Vec::new(), is_holistic: true }];
        match () {
            () if wanting.is_empty() => Next::End(Conclusion::Passed),
            () if self.rules.rigor == Rigor::Light => Next::Read(holistic((0..=whole).collect())),
            () if !open.is_empty() => Next::Read(self.share_out(open, |dimension| dimension.panel)),
            () if !stale.is_empty() => Next::Read(self.share_out(stale, |_| 0)),
            () => Next::Read(holistic(vec![whole])),
        }
    }

    /// The claims that need a skeptic, each with its number.
    pub fn unsettled<'a>(&self, report: &'a Report) -> Vec<(u32, &'a Claim)> {
        (1..).zip(&report.findings).filter(|(_, claim)| !self.ledger.is_settled(claim)).collect()
    }

    /// Takes in a whole round: for each assignment, a reading of each shard, or `None` where there was no answer.
    pub fn take_round(&mut self, round: &[(Assignment, Vec<Option<Reading>>)]) {
        self.rounds += 1;
        for (assignment, readings) in round {
            let mut blocking: Vec<(&str, Status)> = Vec::new();
            for Reading { report, rulings } in readings.iter().flatten() {
                for (number, claim) in (1..).zip(&report.findings) {
                    let (status, reason) = match rulings.iter().flatten().find(|ruling| ruling.finding == number) {
                        Some(ruling) => (Status::of(claim, ruling), ruling.reason.as_str()),
                        None if rulings.is_some() || self.ledger.is_settled(claim) => continue,
                        None => (Status::Unverified, ""),
                    };
                    self.ledger.add(claim, status, reason);
                    blocking.extend((claim.severity == Severity::Blocking).then_some((&*claim.dimension, status)));
                }
            }
            let reports: Option<Vec<&Report>> =
                readings.iter().map(|reading| Some(&reading.as_ref()?.report)).collect();
            let reports = reports.filter(|reports| !reports.is_empty());
            for &index in &assignment.dimensions {
                let (name, cell) = (&self.rules.dimensions[index].name, &mut self.cells[index]);
                let statuses: Vec<Status> = blocking.iter().filter(|(of, _)| of == name).map(|(_, s)| *s).collect();
                let all_refuted = !statuses.is_empty() && statuses.iter().all(|status| *status == Status::Refuted);
                cell.refuted_passes = if all_refuted { cell.refuted_passes + 1 } else { 0 };
                let is_clean = !all_refuted && !statuses.iter().any(|status| status.remains());
                cell.signed = reports.as_ref().filter(|_| is_clean).map(|reports| {
                    let verdicts = reports.iter().flat_map(|report| &report.verdicts).filter(|v| v.dimension == *name);
                    (self.version.clone(), verdicts.map(|verdict| verdict.note.trim()).collect::<Vec<_>>().join(" "))
                });
            }
            if let Some(reports) = reports.filter(|_| assignment.is_holistic) {
                self.take_scores(&reports);
            }
        }
    }

    pub fn take_fix(&mut self, fixes: &[Fix], version: String) {
        let changed = version != self.version;
        self.ledger.note_fixes(fixes, changed);
        if changed {
            self.rows.clear();
            self.cells.iter_mut().for_each(|cell| cell.refuted_passes = 0);
        }
        (self.version, self.fixes) = (version, self.fixes + 1);
    }

    pub fn signed(&self, dimension: usize) -> Option<&String> {
        self.cells[dimension].signed.as_ref().map(|(version, _)| version)
    }

    pub fn outcome(self, conclusion: Conclusion) -> ReviewOutcome {
        let signature = |(dimension, cell): (Dimension, Cell)| {
            let (fingerprint, note) = cell.signed.unzip();
            Signature { name: dimension.name, fingerprint, note }
        };
        ReviewOutcome {
            conclusion,
            fingerprint: self.version,
            dimensions: self.rules.dimensions.into_iter().zip(self.cells).map(signature).collect(),
            findings: self.ledger.findings,
            rows: self.rows,
            rounds: self.rounds,
            fixes: self.fixes,
            document: None,
        }
    }

    fn take_scores(&mut self, reports: &[&Report]) {
        let scores = || reports.iter().flat_map(|report| &report.rows);
        let of_row = |row: &Row| {
            let unscored = || RowScore { id: row.id.clone(), score: Score::Undeterminable, evidence: String::new() };
            scores()
                .filter(|score| score.id == row.id)
                .max_by_key(|score| score.score)
                .cloned()
                .unwrap_or_else(unscored)
        };
        self.rows = self.rules.rows.iter().map(of_row).collect();
        for row in self.rows.iter().filter(|row| matches!(row.score, Score::Violated | Score::Undeterminable)) {
            self.ledger.add_row(row);
        }
    }

    /// At thorough rigor each dimension is alone. Otherwise those with the same group and model go together.
    fn share_out(&self, indexes: Vec<usize>, group: fn(&Dimension) -> usize) -> Vec<Assignment> {
        let key = |index: usize| {
            let dimension = &self.rules.dimensions[index];
            (if self.rules.rigor == Rigor::Thorough { index } else { group(dimension) }, &dimension.model)
        };
        let mut assignments: Vec<Assignment> = Vec::new();
        for index in indexes {
            let at = assignments.iter().position(|other| key(other.dimensions[0]) == key(index)).unwrap_or_else(|| {
                assignments.push(Assignment { dimensions: Vec::new(), since: Vec::new(), is_holistic: false });
                assignments.len() - 1
            });
            let assignment = &mut assignments[at];
            assignment.dimensions.push(index);
            let since = self.signed(index).filter(|version| !assignment.since.contains(version));
            assignment.since.extend(since.cloned());
        }
        assignments
    }
}

impl ReviewOutcome {
    pub fn passed(&self) -> bool {
        self.conclusion == Conclusion::Passed
    }

    pub fn follow_ups(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status.is_follow_up())
    }

    /// What keeps it from passing.
    pub fn remaining(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status.remains())
    }
}

impl Conclusion {
    /// Why it did not pass, as a sentence.
    pub fn cause(&self) -> &str {
        match self {
            Self::Passed => "",
            Self::Reported => "Findings were confirmed, and no fix was asked for.",
            Self::FixesSpent => "The review reached its limit of fixer passes.",
            Self::Escalated => "A finding was still there after two fixes, and needs a person.",
            Self::Undecided => "A reviewer kept raising findings that were refuted, and gave no clean verdict.",
            Self::Halted { message, .. } => message,
        }
    }
}
