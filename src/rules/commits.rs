//! How a project writes its commit messages, and writing one that way.

use serde::{Deserialize, Serialize};

use crate::base::text::{clip, one_line};

const LONGEST_SUBJECT: usize = 100;
const LONGEST_BODY: usize = 2000;
const BODY_WIDTH: usize = 72;
const MOST_EXAMPLES: usize = 8;
/// The types of Conventional Commits.
const TYPES: [&str; 11] =
    ["feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"];
/// At the start of a line, these would pass for trailers of ours or of a person's.
const TRAILER_WORDS: [&str; 3] = ["ships:", "signed-off-by:", "co-authored-by:"];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CommitStyle {
    /// The project's latest subjects, for a builder to follow.
    pub examples: Vec<String>,
    /// Most of its subjects follow Conventional Commits, so a linter may insist on that.
    pub is_conventional: bool,
    pub signs_off: bool,
}

impl CommitStyle {
    /// `subjects` are of recent commits that are no merges, newest first.
    pub fn of(subjects: &[&str], signs_off: bool) -> Self {
        let conventional = subjects.iter().filter(|subject| is_conventional(subject)).count();
        let examples = subjects.iter().take(MOST_EXAMPLES).map(|subject| clip(&one_line(subject), LONGEST_SUBJECT));
        Self { examples: examples.collect(), is_conventional: conventional * 2 > subjects.len(), signs_off }
    }

    /// `kind` is the type that it gets if the project wants one and `summary` has none.
    pub fn subject(&self, kind: &str, summary: &str) -> String {
        let summary = one_line(summary);
        let summary = summary.trim_end_matches('.');
        if self.is_conventional && !is_conventional(summary) {
            return clip(&format!("{kind}: {}", uncapitalised(summary)), LONGEST_SUBJECT);
        }
        clip(summary, LONGEST_SUBJECT)
    }
}

/// A whole message. `why` may be empty, and is anybody's text.
pub fn message(subject: &str, why: &str, trailers: &[String]) -> String {
    let why = clip(why, LONGEST_BODY).replace("\r\n", "\n").replace("\n- ", "\n\n- ");
    let mut paragraphs = vec![subject.to_owned()];
    paragraphs.extend(why.split("\n\n").map(wrapped));
    paragraphs.push(trailers.join("\n"));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n") + "\n"
}

fn is_conventional(subject: &str) -> bool {
    let Some((prefix, _)) = subject.split_once(": ") else { return false };
    let prefix = prefix.trim_end_matches('!');
    let kind = prefix.strip_suffix(')').and_then(|rest| rest.split_once('(')).map_or(prefix, |(kind, _)| kind);
    TYPES.contains(&kind)
}

/// A first word such as `API` or `GitHub` stays as it is.
fn uncapitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
    if first.chars().skip(1).any(char::is_uppercase) { text.into() } else { first.to_lowercase() + rest }
}

fn wrapped(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(paragraph).split(' ') {
        let word =
            if TRAILER_WORDS.contains(&word.to_lowercase().as_str()) { word.trim_end_matches(':') } else { word };
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < BODY_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
