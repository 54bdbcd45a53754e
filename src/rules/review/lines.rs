//! Where a line of a file is after a change to it.

use crate::base::diff::{self, Stretch};
use crate::base::text::words;

/// Lines count from 1, and 0 is the whole file. A line that was rewritten leads to what is most like it, and one that
/// was removed to what follows it.
pub fn line_after(old: &str, new: &str, line: u32) -> u32 {
    let stretches = diff::stretches(old, new);
    let mut lines_before = 0;
    let mut offset = line as usize;
    for stretch in &stretches {
        let old_lines: Vec<&str> = stretch.old.lines().collect();
        if (1..=old_lines.len()).contains(&offset) {
            let found = match stretch.is_change() {
                true => rewritten(&stretches, stretch, offset - 1, lines_before),
                false => lines_before + offset,
            };
            return found.min(new.lines().count()) as u32;
        }
        offset = offset.saturating_sub(old_lines.len());
        lines_before += stretch.new.lines().count();
    }
    // It names no line of the file.
    0
}

/// The number of the line that has taken the place of the one at `index` in `own`, which follows `lines_before` lines.
fn rewritten(stretches: &[Stretch], own: &Stretch, index: usize, lines_before: usize) -> usize {
    let text = own.old.lines().nth(index).unwrap_or_default();
    if let Some(number) = moved_to(stretches, text) {
        return number;
    }
    let own_words: Vec<&str> = words(text).collect();
    let likeness = |(at, candidate): &(usize, &str)| {
        let shared = own_words.iter().filter(|word| words(candidate).any(|other| other == **word)).count();
        (shared, std::cmp::Reverse(at.abs_diff(index)))
    };
    let likest = own.new.lines().enumerate().max_by_key(likeness);
    lines_before + likest.map_or(0, |(at, _)| at) + 1
}

/// The number of the only added line that has this text, however it is indented.
fn moved_to(stretches: &[Stretch], text: &str) -> Option<usize> {
    words(text).next()?;
    let new_lines = stretches.iter().flat_map(|stretch| {
        let is_added = stretch.is_change();
        stretch.new.lines().map(move |line| (line, is_added))
    });
    let mut same = new_lines.zip(1..).filter(|((line, is_added), _)| *is_added && line.trim() == text.trim());
    let (_, number) = same.next()?;
    same.next().is_none().then_some(number)
}
