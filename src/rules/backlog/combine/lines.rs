//! Combining two changed copies of a text: by line, and inside a line by gate item or by word.

use super::{Clash, Judge, Versions};
use crate::base::diff::{self, Change};
use crate::rules::backlog::gates::{self, Label};
use crate::rules::backlog::{Gate, GateKind, ItemKind, Span};

enum Region<'a> {
    Settled(&'a [&'a str]),
    /// Both sides changed it, and not in the same way.
    Contested(Versions<&'a [&'a str]>),
}

pub fn combine(title: &str, texts: Versions<&str>, judge: &mut Judge) -> String {
    let [base, mine, disk]: [Vec<&str>; 3] =
        [texts.base, texts.mine, texts.disk].map(|text| text.split('\n').collect());
    let mut lines: Vec<String> = Vec::new();
    for region in regions(Versions { base: &base, mine: &mine, disk: &disk }) {
        match region {
            Region::Settled(settled) => lines.extend(settled.iter().map(|line| line.to_string())),
            Region::Contested(contested) => lines.extend(combine_contested(title, contested, judge)),
        }
    }
    lines.join("\n")
}

fn combine_contested(title: &str, lines: Versions<&[&str]>, judge: &mut Judge) -> Vec<String> {
    if lines.base.is_empty() {
        // Both only added, at the same place.
        return lines.disk.iter().chain(lines.mine).map(|line| line.to_string()).collect();
    }
    let [base, mine, disk] = [lines.base, lines.mine, lines.disk].map(|lines| lines.join("\n"));
    let texts = Versions { base: base.as_str(), mine: mine.as_str(), disk: disk.as_str() };
    let combined = combine_gates(lines).or_else(|| combine_words(texts));
    let text = combined.unwrap_or_else(|| judge.settle(Clash { title: title.into(), mine, disk }, "\n"));
    if text.is_empty() { Vec::new() } else { vec![text] }
}

/// A gate line is a set: what either side added is in it, and what either side dropped is not.
fn combine_gates(lines: Versions<&[&str]>) -> Option<String> {
    let base = GateLine::among(lines.base)?;
    let mine = GateLine::among(lines.mine)?;
    let disk = GateLine::among(lines.disk)?;
    if mine.kind != base.kind || disk.kind != base.kind {
        return None;
    }
    let mut items = mine.items.clone();
    items.retain(|item| disk.items.contains(item) || !base.items.contains(item));
    items.extend(disk.items.iter().filter(|item| !base.items.contains(item) && !mine.items.contains(item)));
    let tail = if mine.tail == base.tail { disk.tail } else { mine.tail };
    let line = match (&items[..], base.kind) {
        ([], GateKind::External) => return None,
        ([], GateKind::Requires) => format!("{} none{tail}", mine.label),
        _ => format!("{} {}{tail}", mine.label, items.join(", ")),
    };
    let above = combine_whole_lines(Versions { base: base.above, mine: mine.above, disk: disk.above })?;
    let below = combine_whole_lines(Versions { base: base.below, mine: mine.below, disk: disk.below })?;
    let mut text = format!("{above}{line}\n{below}");
    text.pop();
    Some(text)
}

/// Each line of the result has its line ending.
fn combine_whole_lines(lines: Versions<&[&str]>) -> Option<String> {
    let [base, mine, disk]: [String; 3] =
        [lines.base, lines.mine, lines.disk].map(|lines| lines.iter().map(|line| format!("{line}\n")).collect());
    combine_words(Versions { base: &base, mine: &mine, disk: &disk })
}

/// The first gate among some lines.
struct GateLine<'a> {
    above: &'a [&'a str],
    kind: GateKind,
    label: &'a str,
    /// As written. `none` is no item.
    items: Vec<&'a str>,
    /// What follows the last item, such as a full stop.
    tail: &'a str,
    below: &'a [&'a str],
}

impl<'a> GateLine<'a> {
    fn among(lines: &'a [&'a str]) -> Option<Self> {
        lines.iter().enumerate().find_map(|(at, line)| {
            let (Label::Gate(kind), value) = gates::label(line)? else { return None };
            let mut gate = Gate { kind, span: 0..line.len(), value, items: Vec::new() };
            gates::read_items(&mut gate, line, value..line.len(), &[]);
            let items = gate.items.iter().filter(|item| item.kind != ItemKind::None);
            Some(Self {
                above: &lines[..at],
                kind,
                label: &line[..value],
                items: items.map(|item| &line[item.span.clone()]).collect(),
                tail: &line[gate.items.last()?.span.end..],
                below: &lines[at + 1..],
            })
        })
    }
}

/// `None` if both changed the same word.
fn combine_words(texts: Versions<&str>) -> Option<String> {
    let [base, mine, disk]: [Vec<&str>; 3] =
        [texts.base, texts.mine, texts.disk].map(|text| text.split_inclusive(char::is_whitespace).collect());
    let mut combined = String::new();
    for region in regions(Versions { base: &base, mine: &mine, disk: &disk }) {
        match region {
            Region::Settled(words) => combined += &words.concat(),
            Region::Contested(_) => return None,
        }
    }
    Some(combined)
}

/// Unlike in git, changes that only touch are both taken: neighbouring lines of a backlog have little to do with each
/// other.
fn regions<'a>(pieces: Versions<&'a [&'a str]>) -> Vec<Region<'a>> {
    let mut mine = Side::new(pieces.base, pieces.mine);
    let mut disk = Side::new(pieces.base, pieces.disk);
    let mut regions = Vec::new();
    let mut done = 0;
    loop {
        let upcoming = [mine.next_change(), disk.next_change()].into_iter().flatten();
        let Some(mut old) = upcoming.min_by_key(|old| (old.start, old.end)) else { break };
        regions.push(Region::Settled(&pieces.base[done..old.start]));
        let my_start = mine.place_of(old.start);
        let disk_start = disk.place_of(old.start);
        while mine.take_change_within(&mut old) || disk.take_change_within(&mut old) {}
        let versions = Versions {
            base: &pieces.base[old.clone()],
            mine: &pieces.mine[my_start..mine.place_of(old.end)],
            disk: &pieces.disk[disk_start..disk.place_of(old.end)],
        };
        regions.push(if versions.mine == versions.base || versions.mine == versions.disk {
            Region::Settled(versions.disk)
        } else if versions.disk == versions.base {
            Region::Settled(versions.mine)
        } else {
            Region::Contested(versions)
        });
        done = old.end;
    }
    regions.push(Region::Settled(&pieces.base[done..]));
    regions
}

/// Walks through one side's changes.
struct Side {
    changes: Vec<Change>,
    taken: usize,
}

impl Side {
    fn new(base: &[&str], side: &[&str]) -> Self {
        Self { changes: diff::changes(base, side), taken: 0 }
    }

    fn next_change(&self) -> Option<Span> {
        self.changes.get(self.taken).map(|change| change.old.clone())
    }

    /// Takes the next change if it overlaps `region`, which then grows to hold it.
    fn take_change_within(&mut self, region: &mut Span) -> bool {
        let Some(old) = self.next_change().filter(|old| old.start < region.end || old == region) else { return false };
        region.end = region.end.max(old.end);
        self.taken += 1;
        true
    }

    /// Where a place of the base, past the changes taken so far, lies in this side.
    fn place_of(&self, place: usize) -> usize {
        self.changes[..self.taken].last().map_or(place, |last| last.new.end + place - last.old.end)
    }
}
