//! What a person reads when a project's commands fail before any work: the cause in a few lines, and the way on.

use crate::base::excerpt;
use crate::base::text::{clip, one_line};

/// An output of this many lines is shown whole.
const FEW_LINES: usize = 8;
const LONGEST_LINE: usize = 300;
/// npm says what is wrong first, and then prints pages of usage behind the same mark.
const NPM_MARKS: [&str; 2] = ["npm error", "npm ERR!"];
const NPM_LINES: usize = 5;
const NPM_CHATTER: [&str; 4] = ["> ", "npm warn", "npm WARN", "npm notice"];
/// How our own lines about a refusal begin.
const REFUSAL: &str = "The sandbox ";

pub struct FailedCommand {
    /// Such as `install` or `test`.
    pub name: String,
    pub line: String,
    /// What it printed. The last line says how it ended.
    pub log: String,
}

impl FailedCommand {
    /// The command, and why it failed.
    pub fn with_cause(&self) -> String {
        format!("{}: {}\n{}\n", self.name, one_line(&self.line), cause(&self.log))
    }

    pub fn with_log(&self) -> String {
        format!("{}: {}\n{}\n\n", self.name, self.line, self.log)
    }
}

fn cause(log: &str) -> String {
    let log = excerpt::without_colours(log);
    let mut lines: Vec<&str> = log.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let ending = lines.pop();
    let (refusals, printed): (Vec<&str>, Vec<&str>) = lines.into_iter().partition(|line| line.starts_with(REFUSAL));
    let telling = telling_lines(printed);
    // What the command said is set in, and our own words follow.
    let mut told: Vec<String> = telling.lines().map(|line| format!("  {}", clip(line, LONGEST_LINE))).collect();
    told.extend(ending.into_iter().chain(refusals).map(String::from));
    told.join("\n")
}

fn telling_lines(printed: Vec<&str>) -> String {
    let mut from_npm = Vec::new();
    let mut others = Vec::new();
    for line in printed {
        match NPM_MARKS.iter().find_map(|mark| line.strip_prefix(mark)) {
            Some(said) => from_npm.extend(Some(said.trim()).filter(|said| !said.is_empty())),
            None if NPM_CHATTER.iter().any(|start| line.starts_with(start)) => {}
            None => others.push(line),
        }
    }
    if others.is_empty() {
        let said = before_usage(&from_npm);
        return said[..said.len().min(NPM_LINES)].join("\n");
    }
    let said = before_usage(&others);
    if said.len() <= FEW_LINES { said.join("\n") } else { excerpt::failure(&said.join("\n")) }
}

/// Some programs print their usage first and the fault last, so with nothing before it all is kept.
fn before_usage<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let usage = lines.iter().position(|line| line.trim_start().to_lowercase().starts_with("usage:"));
    &lines[..usage.filter(|at| *at > 0).unwrap_or(lines.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_kept_and_the_usage_is_not() {
        let options = "npm error [--install-strategy <hoisted>]\n".repeat(30);
        let npm =
            format!("npm error code EUSAGE\nnpm error\nnpm error No lockfile\nnpm error Usage:\n{options}It ended.");
        assert_eq!(cause(&npm), "  code EUSAGE\n  No lockfile\nIt ended.");

        let flags = "  [--flag]\n".repeat(30);
        let usage_first = format!("usage: pytest\n{flags}pytest: error: unrecognized arguments: --cov\nIt ended.");
        assert_eq!(cause(&usage_first), "  pytest: error: unrecognized arguments: --cov\nIt ended.");
    }

    #[test]
    fn a_scripts_own_words_come_before_npms_and_a_refusal_always_stays() {
        let passed = "ok 1 - fine\n".repeat(30);
        let log = format!("> app test\nnot ok 2 - db\n{passed}npm error code 1\nThe sandbox hides /db\nIt ended.");
        assert_eq!(cause(&log), "  not ok 2 - db\nIt ended.\nThe sandbox hides /db");
    }
}
