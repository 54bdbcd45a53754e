//! How two texts differ, line by line or piece by piece.

use std::ops::Range;

use diffy::{DiffOptions, HunkRange, PatchFormatter};
use rustc_hash::FxHashMap;

/// Whole lines that two texts share, or that differ between them.
#[derive(Debug, PartialEq)]
pub struct Stretch {
    pub old: String,
    pub new: String,
}

/// The pieces at `old` became those at `new`.
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// As `git apply` reads it. Empty if the texts are equal.
pub fn unified(old_name: &str, new_name: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let patch = diffy::create_patch(old, new);
    let text = PatchFormatter::new().suppress_blank_empty(false).fmt_patch(&patch).to_string();
    // The library's own two header lines would put a name with a tab in quotes.
    let hunks = text.splitn(3, '\n').nth(2).unwrap_or_default();
    format!("--- {old_name}\n+++ {new_name}\n{hunks}")
}

/// Both texts in full, cut where they begin or cease to differ.
pub fn stretches(old: &str, new: &str) -> Vec<Stretch> {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
    let shared = |lines: &[&str]| Stretch { old: lines.concat(), new: lines.concat() };
    let mut stretches = Vec::new();
    let mut old_done = 0;
    for Change { old: in_old, new: in_new } in changed_lines(old, new) {
        stretches.push(shared(&old_lines[old_done..in_old.start]));
        old_done = in_old.end;
        stretches.push(Stretch { old: old_lines[in_old].concat(), new: new_lines[in_new].concat() });
    }
    stretches.push(shared(&old_lines[old_done..]));
    stretches.retain(|stretch| !stretch.old.is_empty() || !stretch.new.is_empty());
    stretches
}

/// How one list of pieces, such as words or titles, became another.
pub fn changes<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<Change> {
    // The library compares only lines, so each piece is given a number to stand for it on one.
    let mut numbers = FxHashMap::default();
    let [old_lines, new_lines] = [old, new].map(|pieces| {
        let mut lines = String::new();
        for piece in pieces {
            let unused = numbers.len();
            lines += &format!("{}\n", numbers.entry(*piece).or_insert(unused));
        }
        lines
    });
    changed_lines(&old_lines, &new_lines)
}

fn changed_lines(old: &str, new: &str) -> Vec<Change> {
    let patch = DiffOptions::new().set_context_len(0).create_patch(old, new);
    patch.hunks().iter().map(|hunk| Change { old: indexes(hunk.old_range()), new: indexes(hunk.new_range()) }).collect()
}

/// A hunk counts lines from 1, and an empty one names the line before it.
fn indexes(range: HunkRange) -> Range<usize> {
    let start = if range.is_empty() { range.start() } else { range.start() - 1 };
    start..start + range.len()
}

impl Stretch {
    pub fn is_change(&self) -> bool {
        self.old != self.new
    }

    /// The old lines after `-`, then the new ones after `+`.
    pub fn signed_lines(&self) -> Vec<String> {
        let removed = self.old.lines().map(|line| format!("- {}", line.trim_end()));
        let added = self.new.lines().map(|line| format!("+ {}", line.trim_end()));
        removed.chain(added).collect()
    }
}
