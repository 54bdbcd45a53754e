//! The loop of a review: when to read, when to fix, and when it has passed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::Ledger;
use super::patch::FileChange;
use super::replies::{Claim, Fix, Report, RowScore, Ruling, Score, Severity};
use super::signs::Sign;
use super::{
    Assignment, Attempt, Conclusion, Dimension, Finding, Reproduced, ReviewOutcome, Row, Rules, Shown, Signature,
    Status,
};

/// A dimension whose findings are all refuted this often in a row is left to a person.
const REFUTED_PASSES: u32 = 3;

pub struct Review {
    pub rules: Rules,
    /// The fingerprint of the artifact as it stands.
    pub version: String,
    pub ledger: Ledger,
    pub rounds: u32,
    pub fixes: u32,
    /// One for each dimension.
    standings: Vec<DimensionStanding>,
    rows: Vec<RowScore>,
    /// By file, the lines that the change adds.
    new_lines: FxHashMap<String, FxHashSet<u32>>,
    /// Small faults get one pass of their own at most, or each reading could find the next.
    has_weighed_polish: bool,
    signs: Vec<Sign>,
    most_parts: usize,
    ran: Vec<String>,
}

#[derive(Debug, Clone, Default)]
struct DimensionStanding {
    /// `None` while it is open.
    signed: Option<CleanVerdict>,
    refuted_passes: u32,
}

#[derive(Debug, Clone)]
struct CleanVerdict {
    version: String,
    note: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    Read(Vec<Assignment>),
    /// All that the ledger has to mend.
    Fix,
    /// The same, where those are only small faults. It may be left out.
    Polish,
    /// A skeptic rules on the disputed findings.
    Settle,
    End(Conclusion),
}

/// What came of one part of an assignment. Claims are numbered from 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub report: Report,
    /// On the claims of [`Review::to_reproduce`], where there was a shell.
    pub attempts: FxHashMap<u32, Attempt>,
    /// On the claims of [`Review::for_the_skeptic`]. `None` if the skeptic gave no answer.
    pub rulings: Option<Vec<Ruling>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Numbered<'a> {
    pub number: u32,
    pub claim: &'a Claim,
}

impl Review {
    pub fn new(rules: Rules, version: String) -> Self {
        Self {
            standings: vec![DimensionStanding::default(); rules.dimensions.len()],
            rules,
            version,
            ledger: Ledger::default(),
            rounds: 0,
            fixes: 0,
            rows: Vec::new(),
            new_lines: FxHashMap::default(),
            has_weighed_polish: false,
            signs: Vec::new(),
            most_parts: 1,
            ran: Vec::new(),
        }
    }

    pub fn next(&self) -> Next {
        if self.ledger.has(Status::Escalated) {
            return Next::End(Conclusion::Escalated);
        }
        if self.ledger.has(Status::Disputed) {
            return Next::Settle;
        }
        if self.ledger.has(Status::Confirmed) {
            return match self.rules.max_fixes {
                0 => Next::End(Conclusion::Reported),
                cap if self.fixes >= cap => Next::End(Conclusion::FixesSpent),
                _ => Next::Fix,
            };
        }
        if self.standings.iter().any(|standing| standing.refuted_passes >= REFUTED_PASSES) {
            return Next::End(Conclusion::Undecided);
        }
        // The last pass is kept for what blocks: the polish itself may break something.
        let has_a_pass_to_spare = self.fixes + 1 < self.rules.max_fixes;
        if self.ledger.has(Status::Small) && !self.has_weighed_polish && has_a_pass_to_spare {
            return Next::Polish;
        }
        let signed: Vec<Option<&str>> = (0..self.standings.len()).map(|index| self.signed(index)).collect();
        let assignments = self.rules.assignments(&self.version, &signed);
        if assignments.is_empty() { Next::End(Conclusion::Passed) } else { Next::Read(assignments) }
    }

    /// Learns which lines of the current version are new.
    pub fn take_change(&mut self, change: &[FileChange]) {
        let lines_of = |file: &FileChange| file.added.iter().map(|line| line.number).collect();
        self.new_lines = change.iter().filter_map(|file| Some((file.path()?.into(), lines_of(file)))).collect();
    }

    /// Lets the specialists that these signs name join, between two rounds.
    pub fn take_signs(&mut self, signs: Vec<Sign>) {
        for sign in signs {
            let waiting = &mut self.rules.specialists.dimensions;
            let Some(index) = waiting.iter().position(|specialist| specialist.name == sign.dimension) else { continue };
            let specialist = waiting.remove(index);
            let before_whole = self.rules.whole();
            self.rules.dimensions.insert(before_whole, specialist);
            self.standings.insert(before_whole, DimensionStanding::default());
            self.signs.push(sign);
        }
    }

    /// The claims whose command we run. One that a skeptic refuted unaided may yet be shown to be true.
    pub fn to_reproduce<'a>(&self, report: &'a Report) -> Vec<Numbered<'a>> {
        let can_be_overturned = |earlier: &Finding| earlier.status == Status::Refuted && earlier.objection.is_none();
        let with_command = numbered(report).filter(|one| one.claim.usable_reproduction().is_some());
        with_command.filter(|one| self.ledger.ruled_before(one.claim).is_none_or(can_be_overturned)).collect()
    }

    /// The claims that are neither reproduced nor ruled on already.
    pub fn for_the_skeptic<'a>(&self, report: &'a Report, attempts: &FxHashMap<u32, Attempt>) -> Vec<Numbered<'a>> {
        let unproven = numbered(report).filter(|one| reproduced(*one, attempts).is_none());
        unproven.filter(|one| self.ledger.ruled_before(one.claim).is_none()).collect()
    }

    /// Takes in a whole round: for each assignment, a reading of each part, or `None` where there was no answer.
    pub fn take_round(&mut self, round: &[(Assignment, Vec<Option<Reading>>)]) {
        self.rounds += 1;
        for (assignment, readings) in round {
            self.most_parts = self.most_parts.max(readings.len());
            let mut blocking = Vec::new();
            for reading in readings.iter().flatten() {
                blocking.extend(self.take_reading(reading));
            }
            let reports: Vec<&Report> = readings.iter().flatten().map(|reading| &reading.report).collect();
            let is_complete = !reports.is_empty() && reports.len() == readings.len();
            for &index in &assignment.dimensions {
                self.take_verdict(index, &blocking, is_complete.then_some(&reports));
            }
            if is_complete && assignment.is_holistic {
                self.take_scores(&reports);
            }
        }
    }

    /// Whether or not it is then made, [`Next::Polish`] comes up no more.
    pub fn weigh_polish(&mut self) {
        self.has_weighed_polish = true;
    }

    pub fn take_fix(&mut self, fixes: &[Fix], version: String) {
        let has_changed = version != self.version;
        self.ledger.note_fixes(fixes, has_changed);
        if has_changed {
            self.rows.clear();
            self.ran.clear();
            self.standings.iter_mut().for_each(|standing| standing.refuted_passes = 0);
        }
        self.version = version;
        self.fixes += 1;
    }

    /// The version that the dimension last found clean.
    pub fn signed(&self, dimension: usize) -> Option<&str> {
        self.standings[dimension].signed.as_ref().map(|verdict| verdict.version.as_str())
    }

    pub fn outcome(self, conclusion: Conclusion) -> ReviewOutcome {
        let signature = |(dimension, standing): (Dimension, DimensionStanding)| {
            let (fingerprint, note) = standing.signed.map(|verdict| (verdict.version, verdict.note)).unzip();
            Signature { name: dimension.name, fingerprint, note }
        };
        let mut findings = self.ledger.findings;
        for unmended in findings.iter_mut().filter(|finding| finding.status == Status::Small) {
            unmended.status = Status::Minor;
        }
        let mut growth: Vec<String> = self.signs.iter().map(Sign::describe).collect();
        if self.most_parts > 1 {
            growth.push(format!("It is too large for one reader: it was shared out in {} parts.", self.most_parts));
        }
        ReviewOutcome {
            conclusion,
            fingerprint: self.version,
            dimensions: self.rules.dimensions.into_iter().zip(self.standings).map(signature).collect(),
            findings,
            rows: self.rows,
            rounds: self.rounds,
            fixes: self.fixes,
            growth,
            ran: self.ran,
            lacked_sandbox: false,
            document: None,
        }
    }

    /// Returns what became of its blocking claims.
    fn take_reading(&mut self, reading: &Reading) -> Vec<Finding> {
        for command in &reading.report.ran {
            if !command.trim().is_empty() && !self.ran.contains(command) {
                self.ran.push(command.clone());
            }
        }
        let mut blocking = Vec::new();
        for one in numbered(&reading.report) {
            let Some(finding) = self.finding_of(one, reading) else { continue };
            if one.claim.severity == Severity::Blocking {
                blocking.push(finding.clone());
            }
            self.ledger.add(one.claim, finding);
        }
        blocking
    }

    /// `None` if the claim keeps an earlier ruling.
    fn finding_of(&self, one: Numbered, reading: &Reading) -> Option<Finding> {
        let Numbered { number, claim } = one;
        let reproduced = reproduced(one, &reading.attempts);
        let ruling = reading.rulings.iter().flatten().find(|ruling| ruling.finding == number);
        let mut finding = match ruling {
            _ if reproduced.is_some() => Finding::of(claim, Status::Confirmed, "Its command shows the fault."),
            Some(ruling) => Finding::of(claim, Status::of(ruling), &ruling.reason),
            None if reading.rulings.is_some() || self.ledger.ruled_before(claim).is_some() => return None,
            None => Finding::of(claim, Status::Unverified, ""),
        };
        if finding.status == Status::Confirmed && finding.minor {
            let is_in_new_lines = self.new_lines.get(&finding.file).is_some_and(|lines| lines.contains(&finding.line));
            finding.status = if is_in_new_lines && !self.rules.in_panels { Status::Small } else { Status::Minor };
        }
        Some(Finding { reproduced, ..finding })
    }

    /// `reports` is `None` if a part went unread.
    fn take_verdict(&mut self, dimension: usize, blocking: &[Finding], reports: Option<&Vec<&Report>>) {
        let name = &self.rules.dimensions[dimension].name;
        let own: Vec<&Finding> = blocking.iter().filter(|finding| finding.dimension == *name).collect();
        let are_all_refuted = !own.is_empty() && own.iter().all(|finding| finding.status == Status::Refuted);
        let is_clean = !are_all_refuted && !own.iter().any(|finding| finding.status.remains());

        let standing = &mut self.standings[dimension];
        standing.refuted_passes = if are_all_refuted { standing.refuted_passes + 1 } else { 0 };
        standing.signed = reports.filter(|_| is_clean).map(|reports| {
            let verdicts = reports.iter().flat_map(|report| &report.verdicts);
            let notes: Vec<&str> = verdicts.filter(|one| one.dimension == *name).map(|one| one.note.trim()).collect();
            CleanVerdict { version: self.version.clone(), note: notes.join(" ") }
        });
    }

    fn take_scores(&mut self, reports: &[&Report]) {
        let score_of = |row: &Row| {
            let scores = reports.iter().flat_map(|report| &report.rows).filter(|score| score.id == row.id);
            let unscored = RowScore { id: row.id.clone(), score: Score::Undeterminable, evidence: String::new() };
            scores.max_by_key(|score| score.score).cloned().unwrap_or(unscored)
        };
        self.rows = self.rules.rows.iter().map(score_of).collect();
        for row in self.rows.iter().filter(|row| matches!(row.score, Score::Violated | Score::Undeterminable)) {
            self.ledger.add_row(row);
        }
    }
}

fn numbered(report: &Report) -> impl Iterator<Item = Numbered<'_>> {
    report.findings.iter().zip(1..).map(|(claim, number)| Numbered { number, claim })
}

fn reproduced(one: Numbered, attempts: &FxHashMap<u32, Attempt>) -> Option<Reproduced> {
    let attempt = attempts.get(&one.number).filter(|attempt| attempt.shown == Shown::Fault)?;
    let reproduction = one.claim.usable_reproduction()?.clone();
    Some(Reproduced { reproduction, output: attempt.output.clone(), after_fix: None })
}
