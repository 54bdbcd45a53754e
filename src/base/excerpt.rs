//! The few lines of a test's or a check's output that tell a person what went wrong.

use crate::base::text::{clip, count, head_and_tail, tail};

const MOST_FAULTS: usize = 10;
const MOST_TALLIES: usize = 3;
/// Of an output in which no line is known for a fault.
const MOST_LAST_LINES: usize = 8;
const LONGEST_LINE: usize = 200;
const GAP: &str = "[…]";
const PYTEST_ERROR: &str = "E   ";

/// How the lines begin that name a failure, or say what was expected. All in lowercase.
const FAULT_STARTS: &str = "not ok|fail|--- fail|[fail|[error|✖|✗|✘|×|●|e   |error|fatal|panic|assert|expected|actual|\
    received|left:|right:|got:|want:|uncaught|unhandled";
const FAULT_WORDS: &str = "error:|error [|error ts|: error|exception|panicked at|_test.go:|... failed|  error  ";
/// A test that passes may well have a word for failure in its name.
const HARMLESS_STARTS: &str = "ok |✔|✓|pass|--- pass|=== run|# |ℹ|▶|at |failuretype|stack:|code:|name:";
const TALLY_WORDS: &str = "pass|passed|passing|fail|failed|failing|failure|failures|problem|problems|errors";

/// At most about `limit` bytes of `output`: its end, and before that the faults that the end lacks.
pub fn keep(output: &str, limit: usize) -> String {
    if output.len() <= limit {
        return output.trim().into();
    }
    let end = tail(output, limit / 2);
    // Half a line tells nothing.
    let end = end.split_once('\n').map(|(_, whole)| whole).filter(|whole| !whole.trim().is_empty()).unwrap_or(end);
    let mut kept = String::new();
    for fault in faults(&output[..output.len() - end.len()]) {
        if kept.len() + fault.len() > limit / 2 {
            break;
        }
        kept += &format!("{fault}\n");
    }
    format!("{kept}{GAP}\n{}", end.trim_end())
}

/// The same with its start, which often names the cause.
pub fn keep_with_start(output: &str, limit: usize) -> String {
    let ends = head_and_tail(output, limit * 3 / 4);
    let mut between = if output.len() > limit { faults(output) } else { return output.into() };
    between.truncate(MOST_FAULTS);
    between.retain(|fault| !ends.contains(fault));
    match ends.split_once(" left out …]\n") {
        Some((start, end)) if !between.is_empty() => {
            format!("{start} left out …]\n{}\n{GAP}\n{end}", clip(&between.join("\n"), limit / 4))
        }
        _ => head_and_tail(output, limit),
    }
}

/// For an output that failed: its first faults and its counts, or else its last lines.
pub fn failure(output: &str) -> String {
    let output = without_colours(output);
    let mut lines = faults(&output);
    if lines.iter().any(|line| line.starts_with(PYTEST_ERROR)) {
        // It also prints each test's source and variables, in which a word such as `expected` tells of no failure.
        lines.retain(|line| [PYTEST_ERROR, "FAILED ", "ERROR "].iter().any(|start| line.starts_with(start)));
    }
    if lines.is_empty() {
        let mut printed = printed_lines(&output);
        printed.retain(|line| !["ok ", "✔", "✓"].iter().any(|passed| line.trim_start().starts_with(passed)));
        return last(printed, MOST_LAST_LINES).join("\n");
    }
    if lines.len() > MOST_FAULTS {
        let more = lines.split_off(MOST_FAULTS).len();
        lines.push(format!("… and {} like these", count(more, "more line")));
    }
    lines.extend(tallies(&output));
    lines.join("\n")
}

/// For an output that passed: its counts, or else its last lines.
pub fn success(output: &str) -> String {
    let output = without_colours(output);
    let tallies = tallies(&output);
    if tallies.is_empty() { last(printed_lines(&output), 2).join("\n") } else { tallies.join("\n") }
}

/// Version 0.1.0 stored outputs with their colours.
pub fn without_colours(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}

fn faults(output: &str) -> Vec<String> {
    let mut faults: Vec<String> = Vec::new();
    let mut is_introduced = false;
    for line in output.lines().map(str::trim).filter(|line| !line.is_empty() && *line != GAP) {
        let is_fault = names_a_fault(line);
        // As in `Expected values to be equal:`, or YAML's `error: |-`.
        let is_block_start = line.ends_with(": |-");
        if (is_fault || is_introduced) && !is_block_start && !is_tally(line) {
            let line = shortened(line);
            // A log may have any number of faults, and only the first few are shown.
            if !faults.iter().take(4 * MOST_FAULTS).any(|known| *known == line) {
                faults.push(line);
            }
        }
        is_introduced = is_fault && (line.ends_with(':') || is_block_start);
    }
    faults
}

fn names_a_fault(line: &str) -> bool {
    let line = line.to_lowercase();
    let starts_with_any = |starts: &str| starts.split('|').any(|start| line.starts_with(start));
    let has_passed = starts_with_any(HARMLESS_STARTS) || line.ends_with("... ok") || line.contains(" passed ");
    // Mocha and RSpec number their failures.
    let is_numbered = line.split_once(") ").is_some_and(|(number, _)| number.parse::<u16>().is_ok());
    // Node's runner prints what a test file throws as a comment.
    let comment = line.strip_prefix("# ").unwrap_or_default();
    // As in `TypeError: …`, or `Error [ERR_MODULE_NOT_FOUND]: …`.
    let (name, rest) = comment.split_once(' ').unwrap_or((comment, ""));
    let is_thrown = name.ends_with("error:") || name.ends_with("error") && rest.starts_with("[err_");
    is_thrown
        || !has_passed
            && (is_numbered || starts_with_any(FAULT_STARTS) || FAULT_WORDS.split('|').any(|it| line.contains(it)))
}

fn tallies(output: &str) -> Vec<String> {
    let mut lines = printed_lines(output);
    lines.retain(|line| is_tally(line));
    last(lines, MOST_TALLIES)
}

/// `11 failed, 10 passed in 0.27s`, or `# fail 12`.
fn is_tally(line: &str) -> bool {
    let words: Vec<&str> = line.split([' ', ',', ';', '(', ')']).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    let is_counted = |word: &str| TALLY_WORDS.split('|').any(|known| known == word);
    match words[..] {
        ["ok" | "not" | "✔" | "✓", ..] => false,
        ["#" | "ℹ", word, number] => is_counted(word) && is_number(number),
        _ => words.windows(2).any(|pair| is_number(pair[0]) && is_counted(pair[1])),
    }
}

fn printed_lines(output: &str) -> Vec<String> {
    output.lines().filter(|line| !line.trim().is_empty()).map(shortened).collect()
}

/// Some runners pad a line with a rule.
fn shortened(line: &str) -> String {
    let bare = line.trim_matches('=');
    let is_padded = line.starts_with("====") && !bare.is_empty();
    clip(if is_padded { bare.trim() } else { line.trim_end() }, LONGEST_LINE)
}

fn last(mut lines: Vec<String>, most: usize) -> Vec<String> {
    lines.split_off(lines.len().saturating_sub(most))
}
