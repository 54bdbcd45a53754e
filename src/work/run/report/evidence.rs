//! An item's checks, proof and review, as a person reads them.

use serde::Serialize;
use tsify::Tsify;

use crate::base::excerpt;
use crate::base::order::Order;
use crate::base::text::one_line;
use crate::engine::checks::CheckRun;
use crate::rules::proof::{Proof, TestResult, TestRun};
use crate::rules::review::replies::Score;
use crate::rules::review::{Finding, ReviewOutcome, Status};

#[derive(Clone, Serialize, Tsify)]
pub struct CheckReport {
    pub name: String,
    pub command: String,
    pub green: bool,
}

#[derive(Clone, Serialize, Tsify)]
pub struct ProofReport {
    pub proven: bool,
    /// One sentence.
    pub why: String,
    pub tests: Vec<TestReport>,
}

#[derive(Clone, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct TestReport {
    pub command: String,
    /// Without the change, and with it. `None` where there was no point in running it.
    pub before: Option<TestSide>,
    pub after: Option<TestSide>,
}

#[derive(Clone, Serialize, Tsify)]
pub struct TestSide {
    pub passed: bool,
    /// `passed`, `failed` or `did not run`.
    pub result: &'static str,
    /// The few lines of `output` that tell the result.
    pub excerpt: String,
    pub output: String,
}

#[derive(Clone, Serialize, Tsify)]
pub struct ReviewReport {
    pub passed: bool,
    /// Such as `passed in 2 rounds, 1 finding fixed`.
    pub verdict: String,
    /// What reviewers say that they ran, and saw.
    pub ran: Vec<String>,
    /// Those that still stand come first. Refuted ones are left out.
    pub findings: Vec<FindingReport>,
    /// The decisions and flags that a reviewer did not find met, each with its reason.
    pub unmet: Vec<String>,
}

#[derive(Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FindingReport {
    /// Empty for a finding about a decision.
    pub file: String,
    /// In the item's head. 0 for the whole file.
    pub line: u32,
    /// `file:line`.
    pub place: String,
    /// Such as `fixed`, `not fixed`, `minor, not fixed` or `your call`.
    pub status: &'static str,
    pub is_fixed: bool,
    pub summary: String,
    pub evidence: String,
}

impl CheckReport {
    pub(super) fn of(run: &CheckRun) -> Self {
        Self { name: run.name.clone(), command: run.line.clone(), green: run.green }
    }
}

impl ProofReport {
    pub(super) fn of(proof: &Proof) -> Self {
        let tests = proof.tests.iter().map(|tried| TestReport {
            command: tried.test.command.clone(),
            before: tried.on_base.as_ref().map(TestSide::of),
            after: tried.on_head.as_ref().map(TestSide::of),
        });
        Self { proven: proof.proven, why: proof.why.clone(), tests: tests.collect() }
    }

    pub fn verdict(&self) -> &'static str {
        if self.proven { "proven" } else { "not proven" }
    }
}

impl TestSide {
    fn of(run: &TestRun) -> Self {
        let passed = run.result == TestResult::Passed;
        Self {
            passed,
            result: match run.result {
                TestResult::Passed => "passed",
                TestResult::Failed | TestResult::LackedDependencies => "failed",
                TestResult::DidNotRun => "did not run",
            },
            excerpt: if passed { excerpt::success(&run.output) } else { excerpt::failure(&run.output) },
            output: excerpt::without_colours(&run.output),
        }
    }
}

impl ReviewReport {
    pub(super) fn of(review: &ReviewOutcome) -> Self {
        let mut findings: Vec<FindingReport> = review.findings.iter().filter_map(FindingReport::of).collect();
        findings.order_by_key(|finding| finding.is_fixed);
        let unmet = review.rows.iter().filter(|row| row.score != Score::Honored);
        let unmet: Vec<String> = unmet.map(|row| format!("{}: {}", row.id, one_line(&row.evidence))).collect();
        let mut verdict = review.describe();
        for (prefix, what) in [("D-", "decisions followed"), ("A-", "acceptance criteria met")] {
            let rows = || review.rows.iter().filter(|row| row.id.starts_with(prefix));
            if rows().next().is_some() {
                let met = rows().filter(|row| row.score == Score::Honored).count();
                verdict += &format!("; {what}: {met} of {}", rows().count());
            }
        }
        let ran = if review.lacked_sandbox { review.what_was_run() } else { review.ran.clone() };
        Self { passed: review.passed(), verdict, ran, findings, unmet }
    }
}

impl FindingReport {
    fn of(finding: &Finding) -> Option<Self> {
        let status = match finding.status {
            Status::Refuted => return None,
            Status::Fixed => "fixed",
            Status::Small | Status::Minor => "minor, not fixed",
            Status::Confirmed | Status::Escalated => "not fixed",
            Status::Unverified => "not confirmed",
            Status::Disputed => "disputed",
            Status::JudgementCall => "your call",
            Status::OutsideAgreement => "outside this work",
        };
        Some(Self {
            file: finding.file.clone(),
            line: finding.line,
            place: finding.place(),
            status,
            is_fixed: finding.status == Status::Fixed,
            summary: finding.summary.clone(),
            evidence: finding.evidence.clone(),
        })
    }
}
