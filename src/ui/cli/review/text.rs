//! A review's result for a person. What they must act on comes first, since a host shows only the start.

use crate::base::text::{clip, count, one_line};
use crate::engine::workflow::State;
use crate::rules::review::{Conclusion, Finding, Status};
use crate::work::review::{Patch, ReviewJob, Reviewed};

pub fn summary(reviewed: &Reviewed) -> String {
    let Reviewed { outcome, withholds_a_needed_fix, .. } = reviewed;
    let mut tallies = Vec::new();
    for (number, word) in [
        (outcome.remaining().count(), "remaining"),
        (outcome.with(Status::Fixed).count(), "fixed"),
        (outcome.with(Status::Refuted).count(), "refuted"),
    ] {
        if number > 0 {
            tallies.push(format!("{number} {word}"));
        }
    }
    let follow_ups = outcome.follow_ups().count();
    if follow_ups > 0 {
        tallies.push(count(follow_ups, "follow-up"));
    }
    match (outcome.passed(), tallies.is_empty()) {
        (true, true) => "Passed: no findings.".into(),
        (true, false) if *withholds_a_needed_fix => format!("Passes once you apply its fixes: {}.", tallies.join(", ")),
        (true, false) => format!("Passed: {}.", tallies.join(", ")),
        (false, true) => "Unresolved.".into(),
        (false, false) => format!("Unresolved: {}.", tallies.join(", ")),
    }
}

pub fn result(job: &ReviewJob, reviewed: &Reviewed, state: &State) -> String {
    let Reviewed { outcome, patch, .. } = reviewed;
    let rounds = count(outcome.rounds as usize, "round");
    let mut lines = vec![
        format!("{} {}", summary(reviewed), outcome.conclusion.cause()).trim_end().to_owned(),
        format!("Reviewed {} in {rounds}: {}.", state.title, state.spent.describe()),
    ];
    let unsigned = outcome.dimensions.iter().filter(|signed| signed.fingerprint.as_ref() != Some(&outcome.fingerprint));
    let unsigned: Vec<&str> = unsigned.map(|signature| signature.name.as_str()).collect();
    if !unsigned.is_empty() {
        lines.push(format!("Without a clean verdict on this version: {}.", unsigned.join(", ")));
    }
    if let Conclusion::Halted { .. } = outcome.conclusion {
        lines.push(format!("To go on: thirdshift review --resume {}", state.id));
    }
    lines.extend(about_the_patch(job, patch));
    lines.extend(outcome.growth.iter().cloned());
    lines.extend(list("Remaining", outcome.remaining().flat_map(describe)));
    lines.extend(list("Fixed", outcome.with(Status::Fixed).flat_map(describe)));
    lines.extend(list("Follow-ups", outcome.follow_ups().flat_map(describe)));
    lines.extend(list("The reviewer ran", outcome.what_was_run().into_iter()));
    lines.join("\n") + "\n"
}

fn about_the_patch(job: &ReviewJob, patch: &Patch) -> Option<String> {
    let git_apply = |arguments: &[&str]| {
        let dir = job.patch_dir();
        let words = ["git", "-C", &dir, "apply"].into_iter().chain(arguments.iter().copied());
        shlex::try_join(words).unwrap_or_default()
    };
    Some(match patch {
        Patch::Empty => return None,
        Patch::Applied { file, fixed, stamped } => {
            let what = match (fixed, stamped) {
                (true, true) => "The fixes and the stamp are",
                (true, false) => "The fixes are",
                (false, _) => "The stamp is",
            };
            format!("{what} in your working tree. To undo: {}", git_apply(&["--reverse", file]))
        }
        Patch::Left { file, why } => format!("The fixes were not applied: {why}. To apply: {}", git_apply(&[file])),
        Patch::Outdated => "The file has changed since the review began, so it was not stamped.".into(),
    })
}

/// Nothing, if there are no entries.
fn list(heading: &str, entries: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = entries.map(|entry| format!("  {entry}")).collect();
    if !lines.is_empty() {
        lines.insert(0, format!("\n{heading}"));
    }
    lines
}

fn describe(finding: &Finding) -> Vec<String> {
    let Finding { summary, dimension, status, evidence, reason, .. } = finding;
    let detail = |text: &str| format!("  {}", clip(&one_line(text), 400));
    let mut lines = vec![one_line(&format!("{}: {summary} ({dimension}, {})", finding.place(), status.words()))];
    if status.remains() {
        lines.push(detail(&format!("{evidence} {reason}")));
    }
    if let Some(reproduced) = &finding.reproduced {
        lines.push(detail(&format!("Reproduced by: {}", reproduced.reproduction.command)));
    }
    lines
}
