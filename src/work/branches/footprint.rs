//! Whether one version of a file shows a change, whatever else has been done to it.

use rustc_hash::FxHashMap;

/// The lines that a change added and removed. Their places do not count, since other changes move them.
pub struct Footprint<'a> {
    /// How often each such line is in the file.
    lines: Vec<(&'a str, Counts)>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    before: usize,
    after: usize,
}

impl<'a> Footprint<'a> {
    /// `None` if the change leaves no such trace: it only moves lines or punctuation, or the file is not text.
    pub fn of(before: &'a str, after: &'a str) -> Option<Self> {
        let mut counts: FxHashMap<&str, Counts> = FxHashMap::default();
        telling_lines(before).for_each(|line| counts.entry(line).or_default().before += 1);
        telling_lines(after).for_each(|line| counts.entry(line).or_default().after += 1);
        let lines: Vec<_> = counts.into_iter().filter(|(_, counts)| counts.before != counts.after).collect();
        let is_text = !before.contains('\0') && !after.contains('\0');
        (is_text && !lines.is_empty()).then_some(Self { lines })
    }

    /// Whether `text` has every added line and none of the removed ones.
    pub fn is_in(&self, text: &str) -> bool {
        self.holds_for_all(
            text,
            |Counts { before, after }, now| if after > before { now >= after } else { now <= after },
        )
    }

    /// Whether `text` has none of the added lines and every removed one.
    pub fn is_gone_from(&self, text: &str) -> bool {
        self.holds_for_all(
            text,
            |Counts { before, after }, now| if after > before { now <= before } else { now >= before },
        )
    }

    fn holds_for_all(&self, text: &str, test: impl Fn(Counts, usize) -> bool) -> bool {
        let mut now: FxHashMap<&str, usize> = FxHashMap::default();
        telling_lines(text).for_each(|line| *now.entry(line).or_default() += 1);
        self.lines.iter().all(|(line, counts)| test(*counts, now.get(line).copied().unwrap_or_default()))
    }
}

/// Any change adds and removes blank lines and brackets.
fn telling_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric))
}
