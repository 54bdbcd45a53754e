//! How a review ended.

use serde::{Deserialize, Serialize};

use super::replies::RowScore;
use super::{Finding, Status};
use crate::base::failure::Exit;
use crate::base::json;
use crate::base::text::{clip, count, first_few, one_line};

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
    /// Why it took more readers or more criteria than usual, in a sentence for each cause.
    #[serde(default)]
    pub growth: Vec<String>,
    /// What reviewers say that they ran on the final version, and saw.
    #[serde(default)]
    pub ran: Vec<String>,
    /// Reviewers would have had a shell, but there was no sandbox to give them one in.
    #[serde(default)]
    pub lacked_sandbox: bool,
    /// A document's text as it now stands, without stamps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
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
json::tagged!(Conclusion, "kind");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The version that it last found clean. `None` if it is open.
    pub fingerprint: Option<String>,
    pub note: Option<String>,
}

impl ReviewOutcome {
    pub fn passed(&self) -> bool {
        self.conclusion == Conclusion::Passed
    }

    pub fn with(&self, status: Status) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.status == status)
    }

    pub fn follow_ups(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status.is_follow_up())
    }

    /// The follow-ups that a person must decide on.
    pub fn choices(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status.is_choice())
    }

    /// What keeps it from passing.
    pub fn remaining(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status.remains())
    }

    /// For a person: what reviewers say that they ran, or why they could not.
    pub fn what_was_run(&self) -> Vec<String> {
        if self.lacked_sandbox {
            return vec!["nothing: without a sandbox, a reviewer has no shell".into()];
        }
        first_few(self.ran.iter().map(|command| clip(&one_line(command), 200)))
    }

    /// Such as `passed with no findings`, or `passed in 2 rounds, 1 finding fixed`.
    pub fn describe(&self) -> String {
        let verdict = if self.passed() { "passed in" } else { "not passed after" };
        let rounds = count(self.rounds as usize, "round");
        let has_findings = self.findings.iter().any(|finding| finding.status != Status::Refuted);
        match self.with(Status::Fixed).count() {
            0 if self.passed() && !has_findings => "passed with no findings".into(),
            0 if self.passed() => "passed with nothing to fix".into(),
            0 => format!("{verdict} {rounds}"),
            fixed => format!("{verdict} {rounds}, {} fixed", count(fixed, "finding")),
        }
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
