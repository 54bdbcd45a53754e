//! Every finding of a review and what became of it.

use super::findings::{CHECKS, RECORD};
use super::replies::{Claim, Fix, RowScore, Ruling, Score, Severity};
use super::{Attempt, Finding, Shown, Status};
use crate::rules::checks::RedCheck;

/// How many lines apart two findings of one round can be and still be the same.
const TWIN_DISTANCE: u32 = 3;
/// The same for a finding that is raised again, after fixes may have moved its line.
const REPEAT_DISTANCE: u32 = 10;

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    pub findings: Vec<Finding>,
}

impl Ledger {
    /// The earlier finding whose ruling the claim keeps. A wrong match hides a defect, so likeness is not enough:
    /// the reviewer must name the finding or use its very words.
    pub fn ruled_before(&self, claim: &Claim) -> Option<&Finding> {
        if self.fixed_before(claim).is_some() {
            return None;
        }
        self.settled().find(|finding| {
            let has_same_words = finding.summary.eq_ignore_ascii_case(claim.summary.trim());
            let is_near = finding.line.abs_diff(claim.line) <= REPEAT_DISTANCE;
            let is_repeat = claim.repeats == Some(finding.id) || (has_same_words && is_near);
            let was_minor = matches!(finding.status, Status::Minor | Status::Small);
            let has_grown = was_minor && claim.severity == Severity::Blocking;
            finding.file == claim.path() && is_repeat && !has_grown
        })
    }

    /// `finding` is what became of `claim`.
    pub fn add(&mut self, claim: &Claim, finding: Finding) {
        if let Some(twin) = self.findings.iter_mut().find(|known| is_twin(known, &finding)) {
            let words = format!("{} {}", finding.summary, finding.evidence.trim());
            let says_the_same = twin.summary == finding.summary && twin.evidence == finding.evidence;
            if !says_the_same && !twin.also.contains(&words) {
                twin.also.push(words);
            }
            twin.reproduced = twin.reproduced.take().or(finding.reproduced);
            return;
        }
        let is_back = matches!(finding.status, Status::Confirmed | Status::Small);
        let earlier = self.fixed_before(claim).filter(|_| is_back);
        self.put(finding, earlier);
    }

    /// A row that forbids approval is a finding that needs no skeptic.
    pub fn add_row(&mut self, row: &RowScore) {
        let summary = format!("The work does not show that it follows decision {}", row.id);
        let earlier = self.findings.iter().position(|finding| finding.file.is_empty() && finding.summary == summary);
        let reason = if row.score == Score::Violated { "Scored violated." } else { "Scored undeterminable." };
        let finding = Finding {
            status: Status::Confirmed,
            dimension: RECORD.into(),
            summary,
            evidence: row.evidence.clone(),
            reason: reason.into(),
            ..Finding::default()
        };
        self.put(finding, earlier);
    }

    /// A check that the fixes broke is a finding that needs no skeptic.
    pub fn add_broken_check(&mut self, check: &RedCheck) {
        let summary = format!("`{}` fails since the fixes", check.name);
        let evidence = format!("$ {}\n{}", check.line, check.log);
        let earlier =
            self.findings.iter().position(|finding| finding.dimension == CHECKS && finding.summary == summary);
        match earlier {
            // The fixer has left it, which is counted already.
            Some(index) if self.findings[index].status != Status::Fixed => self.findings[index].evidence = evidence,
            _ => self.put(Finding { dimension: CHECKS.into(), summary, evidence, ..Finding::default() }, earlier),
        }
    }

    /// A fixer's word counts only if the artifact changed.
    pub fn note_fixes(&mut self, fixes: &[Fix], has_changed: bool) {
        for finding in self.findings.iter_mut().filter(|finding| waits_for_a_fix(finding)) {
            let fix = fixes.iter().find(|fix| fix.finding == finding.id);
            match fix {
                Some(fix) if fix.fixed && has_changed => finding.status = Status::Fixed,
                Some(fix) if fix.disputed && finding.can_be_disputed() => {
                    finding.status = Status::Disputed;
                    finding.objection = Some(fix.note.clone());
                }
                _ => {
                    let note = fix.filter(|fix| !fix.fixed).map_or("it changed nothing", |fix| &fix.note);
                    finding.reason = format!("A fixer left it: {note}");
                    finding.came_back();
                }
            }
        }
    }

    /// What a fixed finding's command showed when we ran it again.
    pub fn note_attempt(&mut self, id: u32, attempt: Attempt) {
        let Some(finding) = self.findings.iter_mut().find(|finding| finding.id == id) else { return };
        let Some(reproduced) = &mut finding.reproduced else { return };
        reproduced.after_fix = Some(attempt.shown);
        if attempt.shown == Shown::Fault {
            reproduced.output = attempt.output;
            finding.reason = "Its command still shows the fault after the fix.".into();
            finding.came_back();
        }
    }

    /// Each ruling has the id of a disputed finding.
    pub fn note_disputes(&mut self, rulings: &[Ruling]) {
        for finding in self.findings.iter_mut().filter(|finding| finding.status == Status::Disputed) {
            let ruling = rulings.iter().find(|ruling| ruling.finding == finding.id);
            finding.status = ruling.map_or(Status::Confirmed, Status::of);
            finding.reason = ruling.map(|ruling| ruling.reason.clone()).unwrap_or_default();
        }
    }

    pub fn with(&self, status: Status) -> impl DoubleEndedIterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.status == status)
    }

    pub fn has(&self, status: Status) -> bool {
        self.with(status).next().is_some()
    }

    /// What the next fixer gets.
    pub fn to_mend(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| waits_for_a_fix(finding))
    }

    /// The findings that were refuted or deferred. Where two skeptics disagreed, the one who confirmed it stands.
    pub fn settled(&self) -> impl DoubleEndedIterator<Item = &Finding> {
        self.findings.iter().filter(|finding| {
            let is_ruled_on = finding.status == Status::Refuted || finding.status.is_follow_up();
            is_ruled_on && !self.with(Status::Fixed).any(|fixed| fixed.resembles(&finding.file, &finding.summary))
        })
    }

    /// The index of the fixed finding that the claim raises again.
    fn fixed_before(&self, claim: &Claim) -> Option<usize> {
        let named = self.with(Status::Fixed).find(|finding| claim.repeats == Some(finding.id));
        let alike = self.with(Status::Fixed).filter(|finding| finding.resembles(claim.path(), &claim.summary));
        let nearest = alike.min_by_key(|finding| finding.line.abs_diff(claim.line));
        named.or(nearest).map(|finding| finding.id as usize - 1)
    }

    /// In the place of the finding at index `earlier`, which has then come back, or else as a new one.
    fn put(&mut self, finding: Finding, earlier: Option<usize>) {
        let Some(index) = earlier else {
            let id = self.findings.len() as u32 + 1;
            self.findings.push(Finding { id, ..finding });
            return;
        };
        let earlier = &mut self.findings[index];
        let objection = earlier.objection.take();
        *earlier = Finding { id: earlier.id, returns: earlier.returns, objection, ..finding };
        earlier.came_back();
    }
}

fn waits_for_a_fix(finding: &Finding) -> bool {
    matches!(finding.status, Status::Confirmed | Status::Small)
}

fn is_twin(known: &Finding, new: &Finding) -> bool {
    let stands_alike =
        known.status == new.status || (known.status, new.status) == (Status::Escalated, Status::Confirmed);
    stands_alike && known.line.abs_diff(new.line) <= TWIN_DISTANCE && known.resembles(&new.file, &new.summary)
}
