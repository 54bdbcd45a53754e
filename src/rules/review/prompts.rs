//! The words that reviewers, skeptics and fixers get. None of them comes from a conversation or from the author.

use std::fmt::Write;

use super::replies::Claim;
use super::{Assignment, Finding, Review, Status, Subject};
use crate::base::text::{clip, one_line, section};

pub fn reviewer(subject: Subject, review: &Review, assignment: &Assignment) -> String {
    let mut prompt = about(subject, include_str!("prompts/reviewer.md"));
    if !assignment.since.is_empty() {
        prompt += &about(subject, include_str!("prompts/recertify.md"));
    }
    for dimension in assignment.dimensions.iter().map(|index| &review.rules.dimensions[*index]) {
        let _ = write!(prompt, "## Dimension: {}\n\n{}\n\n", dimension.name, dimension.criteria);
    }
    if assignment.is_holistic && !review.rules.rows.is_empty() {
        let rows: String =
            review.rules.rows.iter().map(|row| format!("{}: {}\n", row.id, one_line(&row.text))).collect();
        prompt += &(section("Decisions to score", &rows) + &about(subject, include_str!("prompts/rows.md")));
    }
    let line = |finding: &&Finding| {
        let (id, place, status) = (finding.id, finding.place(), finding.status.words());
        let reason = if finding.status == Status::Fixed { "" } else { &finding.reason };
        clip(&one_line(&format!("{id}. {place} {} ({status}) {reason}", finding.summary)), 400) + "\n"
    };
    let [settled, fixed] = review.ledger.recalled().map(|findings| findings.iter().map(line).collect::<String>());
    prompt
        + &section("Already ruled on: do not raise these again", &settled)
        + &section("Edited since they were raised: raise one again if it is still there", &fixed)
}

pub fn skeptic(subject: Subject, claims: &[(u32, &Claim)]) -> String {
    let claim = |(number, claim): &(u32, &Claim)| {
        let body = format!("{}:{}\n{}\n\n{}", claim.file, claim.line, claim.summary, claim.evidence);
        section(&format!("Claim {number}"), &body)
    };
    about(subject, include_str!("prompts/skeptic.md")) + &claims.iter().map(claim).collect::<String>()
}

pub fn fixer(review: &Review, returns_edits: bool) -> String {
    let mut prompt = format!("{}\n", include_str!("prompts/fixer.md"));
    if returns_edits {
        let _ = writeln!(prompt, "{}", include_str!("prompts/document-fixer.md"));
    }
    for finding in review.ledger.with(Status::Confirmed) {
        let Finding { id, summary, evidence, reason, also, returns, .. } = finding;
        let again = if *returns > 0 { ", which an earlier pass did not mend" } else { "" };
        let body = format!("{}\n{summary}\n\n{evidence}\n\n{reason}\n{}", finding.place(), also.join("\n"));
        prompt += &section(&format!("Finding {id}{again}"), &body);
    }
    prompt
}

fn about(subject: Subject, template: &str) -> String {
    template.replace("{subject}", if subject == Subject::Code { "change" } else { subject.name() }) + "\n"
}
