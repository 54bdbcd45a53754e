//! A review's result for a person. What they must act on comes first, since a host shows only the start.

use std::fmt::Write;

use crate::base::text::{clip, count, one_line};
use crate::engine::workflow::State;
use crate::rules::review::{Conclusion, Finding, ReviewOutcome, Status};
use crate::work::review::{Patch, ReviewJob};

pub fn summary(outcome: &ReviewOutcome) -> String {
    let with = |status| outcome.findings.iter().filter(|finding| finding.status == status).count();
    let follow_ups = outcome.follow_ups().count();
    let tallies = [
        (outcome.remaining().count(), "remaining"),
        (with(Status::Fixed), "fixed"),
        (with(Status::Refuted), "refuted"),
    ];
    let tallies = tallies.iter().filter(|(number, _)| *number > 0).map(|(number, words)| format!("{number} {words}"));
    let tallies: Vec<String> = tallies.chain((follow_ups > 0).then(|| count(follow_ups, "follow-up"))).collect();
    match (outcome.passed(), tallies.join(", ")) {
        (true, tallies) if tallies.is_empty() => "Passed: no findings.".into(),
        (false, tallies) if tallies.is_empty() => "Unresolved.".into(),
        (passed, tallies) => format!("{}: {tallies}.", if passed { "Passed" } else { "Unresolved" }),
    }
}

pub fn result(job: &ReviewJob, outcome: &ReviewOutcome, patch: &Patch, state: &State) -> String {
    let mut text = format!("{} {}", summary(outcome), outcome.conclusion.cause()).trim_end().to_owned();
    let _ = writeln!(
        text,
        "\nReviewed {} in {}: {}.",
        state.title,
        count(outcome.rounds as usize, "round"),
        state.spent.describe()
    );
    let unsigned = outcome.dimensions.iter().filter(|signed| signed.fingerprint.as_ref() != Some(&outcome.fingerprint));
    let unsigned: Vec<&str> = unsigned.map(|signature| signature.name.as_str()).collect();
    if !unsigned.is_empty() {
        let _ = writeln!(text, "Without a clean verdict on this version: {}.", unsigned.join(", "));
    }
    if let Conclusion::Halted { .. } = outcome.conclusion {
        let _ = writeln!(text, "To go on: thirdshift review --resume {}", state.id);
    }
    let command = |file: &str, flag: &str| {
        let words = ["git", "-C", &job.patch_dir(), "apply", flag, file].map(str::to_owned);
        shlex::try_join(words.iter().map(String::as_str).filter(|word| !word.is_empty())).unwrap_or_default()
    };
    let _ = match patch {
        Patch::Empty => Ok(()),
        Patch::Applied { file, fixed, stamped } => {
            let what = match (fixed, stamped) {
                (true, true) => "The fixes and the stamp are",
                (true, false) => "The fixes are",
                (false, _) => "The stamp is",
            };
            writeln!(text, "{what} in your working tree. To undo: {}", command(file, "--reverse"))
        }
        Patch::Left { file, why } => {
            writeln!(text, "The fixes were not applied: {why}. To apply: {}", command(file, ""))
        }
        Patch::Outdated => writeln!(text, "The file has changed since the review began, so it was not stamped."),
    };
    let fixed = outcome.findings.iter().filter(|finding| finding.status == Status::Fixed);
    let groups: [(&str, Vec<&Finding>); 3] = [
        ("Remaining", outcome.remaining().collect()),
        ("Fixed", fixed.collect()),
        ("Follow-ups", outcome.follow_ups().collect()),
    ];
    for (heading, findings) in groups.iter().filter(|(_, findings)| !findings.is_empty()) {
        let _ = writeln!(text, "\n{heading}");
        for finding in findings {
            let Finding { summary, dimension, status, evidence, reason, .. } = finding;
            let line = format!("{}: {summary} ({dimension}, {})", finding.place(), status.words());
            let _ = writeln!(text, "  {}", one_line(&line));
            if status.remains() {
                let _ = writeln!(text, "    {}", clip(&one_line(&format!("{evidence} {reason}")), 400));
            }
        }
    }
    text
}
