//! Cutting the log of a CI job down to the step that failed.

use jiff::Timestamp;

use crate::base::excerpt;
use crate::base::text::without_bom;
use crate::project::redact::Redactor;

const MOST_BYTES: usize = 8_000;
/// A step's log begins with this and its command. Its variables follow, up to [`END_OF_GROUP`].
const STEP: &str = "##[group]Run ";
const END_OF_GROUP: &str = "##[endgroup]";
const ERROR: &str = "##[error]";

pub fn what_matters(log: &str, redactor: &Redactor) -> String {
    let log = excerpt::without_colours(without_bom(log));
    let lines: Vec<&str> = log.lines().map(without_time).collect();
    // The runner's clean-up follows the last error. An earlier step may have had errors that it went on from.
    let end = lines.iter().rposition(|line| line.starts_with(ERROR)).map_or(lines.len(), |last| last + 1);
    let has_error = end > 0 && lines[end - 1].starts_with(ERROR);
    let start = lines[..end].iter().rposition(|line| line.starts_with(STEP)).filter(|_| has_error);
    let Some(start) = start else { return shortened(&lines[..end], redactor) };

    let command = redactor.target(&lines[start][STEP.len()..]);
    let step = &lines[start + 1..end];
    let output_start = step.iter().position(|line| *line == END_OF_GROUP).map_or(0, |at| at + 1);
    format!("$ {command}\n{}", shortened(&step[output_start..], redactor))
}

/// It is cut last, so that no half of a secret is left.
fn shortened(lines: &[&str], redactor: &Redactor) -> String {
    let text = lines.join("\n").replace(ERROR, "Error: ");
    excerpt::keep(&redactor.clean(&text), MOST_BYTES)
}

fn without_time(line: &str) -> &str {
    let (first_word, rest) = line.split_once(' ').unwrap_or((line, ""));
    if first_word.ends_with('Z') && first_word.parse::<Timestamp>().is_ok() { rest } else { line }
}
