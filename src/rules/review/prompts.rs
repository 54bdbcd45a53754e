//! The words that reviewers, skeptics and fixers get. None of them comes from a conversation or from the author.

use rustc_hash::FxHashMap;

use super::{Assignment, Attempt, Finding, Numbered, Review, Status, Subject};
use crate::base::text::{clip, one_line, section};

/// For a reviewer or a skeptic that has a shell.
pub const SHELL: &str = include_str!("prompts/shell.md");

pub fn reviewer(subject: Subject, review: &Review, assignment: &Assignment, has_shell: bool) -> String {
    let mut prompt = about(subject, include_str!("prompts/reviewer.md"));
    if has_shell {
        prompt += &about(subject, include_str!("prompts/try-it.md"));
    }
    if !assignment.since.is_empty() {
        prompt += &about(subject, include_str!("prompts/recertify.md"));
    }
    for dimension in review.rules.dimensions_of(assignment) {
        prompt += &format!("## Dimension: {}\n\n{}\n\n", dimension.name, dimension.criteria);
    }
    if assignment.is_holistic && !review.rules.rows.is_empty() {
        prompt += &section("Decisions to score", &list_rows(review));
        prompt += &about(subject, include_str!("prompts/rows.md"));
    }
    let settled = reminder(review.ledger.settled());
    let fixed = reminder(review.ledger.with(Status::Fixed));
    prompt += &section("Already ruled on: do not raise these again", &settled);
    prompt + &section("Edited since they were raised: raise one again if it is still there", &fixed)
}

/// `attempts` are by claim number.
pub fn skeptic(subject: Subject, claims: &[Numbered], attempts: &FxHashMap<u32, Attempt>) -> String {
    let mut prompt = about(subject, include_str!("prompts/skeptic.md"));
    for Numbered { number, claim } in claims {
        let mut body = format!("{}:{}\n{}\n\n{}", claim.file, claim.line, claim.summary, claim.evidence);
        if let (Some(reproduction), Some(attempt)) = (&claim.reproduction, attempts.get(number)) {
            body += "\n\nWe ran its command, which did not show the fault:\n";
            body += &transcript(&reproduction.command, &attempt.output);
        }
        prompt += &section(&format!("Claim {number}"), &body);
    }
    prompt
}

pub fn dispute(subject: Subject, review: &Review) -> String {
    let mut prompt = about(subject, include_str!("prompts/skeptic.md"));
    prompt += &about(subject, include_str!("prompts/dispute.md"));
    for finding in review.ledger.with(Status::Disputed) {
        let objection = finding.objection.as_deref().unwrap_or_default();
        let body = format!("{}\n\nThe objection: {objection}", case_for(finding));
        prompt += &section(&format!("Claim {}", finding.id), &body);
    }
    prompt
}

pub fn fixer(review: &Review, returns_edits: bool) -> String {
    let mut prompt = format!("{}\n", include_str!("prompts/fixer.md"));
    if returns_edits {
        prompt += &format!("{}\n", include_str!("prompts/document-fixer.md"));
    }
    for finding in review.ledger.to_mend() {
        let history = match finding {
            Finding { objection: Some(_), .. } => ", which was disputed and upheld",
            Finding { returns: 1.., .. } => ", which an earlier pass did not mend",
            _ => "",
        };
        let body = format!("{}\n\n{}\n{}", case_for(finding), finding.reason, finding.also.join("\n"));
        prompt += &section(&format!("Finding {}{history}", finding.id), &body);
    }
    // The finding for a row has no file, and gives only the row's id.
    if review.ledger.to_mend().any(|finding| finding.file.is_empty()) {
        prompt += &section("The decisions that were scored", &list_rows(review));
    }
    prompt
}

fn list_rows(review: &Review) -> String {
    review.rules.rows.iter().map(|row| format!("{}: {}\n", row.id, one_line(&row.text))).collect()
}

fn case_for(finding: &Finding) -> String {
    let mut case = format!("{}\n{}\n\n{}", finding.place(), finding.summary, finding.evidence);
    if let Some(reproduced) = &finding.reproduced {
        case += "\n\nWe ran its command, which failed:\n";
        case += &transcript(&reproduced.reproduction.command, &reproduced.output);
    }
    case
}

fn transcript(command: &str, output: &str) -> String {
    format!("$ {command}\n{output}")
}

/// The latest of these findings, one to a line.
fn reminder<'a>(findings: impl DoubleEndedIterator<Item = &'a Finding>) -> String {
    const MOST: usize = 20;
    let line = |finding: &Finding| {
        let Finding { id, summary, status, .. } = finding;
        let reason = if *status == Status::Fixed { "" } else { &finding.reason };
        let line = format!("{id}. {} {summary} ({}) {reason}", finding.place(), status.words());
        clip(&one_line(&line), 400) + "\n"
    };
    findings.rev().take(MOST).map(line).collect()
}

fn about(subject: Subject, template: &str) -> String {
    let noun = if subject == Subject::Code { "change" } else { subject.name() };
    template.replace("{subject}", noun) + "\n"
}
