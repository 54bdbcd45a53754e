//! Combining a person's unsaved edits with what changed on disk meanwhile.
//!
//! An index is combined entry by entry, so an `add` or a `ship` beside an edit is no clash. Where both sides did change
//! the same words, the person chooses: no conflict marker is ever written. All texts here have `\n` line endings.

mod blocks;
mod lines;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use self::blocks::{Block, Blocks, Shape};
use super::Index;
use super::outline::{Outline, Role};
use crate::base::diff;

/// A file as both sides began with it, and as each has it now.
#[derive(Clone, Copy)]
pub struct Versions<T> {
    pub base: T,
    pub mine: T,
    pub disk: T,
}

/// Text that both sides changed. A side that removed it is empty.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Clash {
    /// The entry or section that holds it, else the file.
    pub title: String,
    pub mine: String,
    pub disk: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum ClashSide {
    Mine,
    Disk,
    Both,
}

/// It names the clash by its text, so it lapses when either side changes again.
#[derive(Deserialize, Tsify)]
pub struct ClashChoice {
    pub clash: Clash,
    pub keep: ClashSide,
}

pub struct Combined {
    /// It has my side of each open clash.
    pub text: String,
    /// The clashes that no choice settles.
    pub open: Vec<Clash>,
}

pub fn combine(path: &str, texts: Versions<&str>, choices: &[ClashChoice]) -> Combined {
    let mut judge = Judge { choices, open: Vec::new() };
    let text = match Index::of_file(path) {
        Some(index) => combine_index(index, texts, &mut judge),
        None => lines::combine(path, texts, &mut judge),
    };
    Combined { text, open: judge.open }
}

/// The number of the first line that is a merge's marker. One in a block of code is only text.
pub fn first_conflict_marker(text: &str) -> Option<usize> {
    Outline::of(text).lines.iter().position(|line| line.role == Role::Conflict).map(|at| at + 1)
}

/// Settles each clash as the person chose, and notes those that they have not seen.
struct Judge<'a> {
    choices: &'a [ClashChoice],
    open: Vec<Clash>,
}

impl Judge<'_> {
    /// `between` parts the two sides, if both are kept.
    fn settle(&mut self, clash: Clash, between: &str) -> String {
        match self.choices.iter().find(|choice| choice.clash == clash).map(|choice| choice.keep) {
            Some(ClashSide::Mine) => clash.mine,
            Some(ClashSide::Disk) => clash.disk,
            Some(ClashSide::Both) if clash.mine.is_empty() || clash.disk.is_empty() => clash.mine + &clash.disk,
            Some(ClashSide::Both) => clash.mine + between + &clash.disk,
            None => {
                self.open.push(clash.clone());
                clash.mine
            }
        }
    }
}

fn combine_index(index: Index, texts: Versions<&str>, judge: &mut Judge) -> String {
    let base = Blocks::cut(index, texts.base, None);
    let mine = Blocks::cut(index, texts.mine, Some(&base));
    let disk = Blocks::cut(index, texts.disk, Some(&base));
    let mut text = String::new();
    let mut previous: Option<&Block> = None;
    for block in order(&base, &mine, &disk) {
        let versions = Versions { base: base.get(&block.key), mine: mine.get(&block.key), disk: disk.get(&block.key) };
        let combined = combine_block(block, versions, judge);
        if !combined.is_empty() {
            text += gap_before(block, previous, versions);
            text += &combined;
            previous = Some(block);
        }
    }
    text + if mine.ending == base.ending { disk.ending } else { mine.ending }
}

/// The disk's order. What only I have, and what I moved, goes after the block that it follows in my version.
fn order<'a>(base: &Blocks, mine: &'a Blocks, disk: &'a Blocks) -> Vec<&'a Block<'a>> {
    let changes = diff::changes(&base.keys(), &mine.keys());
    let placed_by_me: FxHashSet<&str> =
        changes.into_iter().flat_map(|change| &mine.all[change.new]).map(|block| block.key.as_str()).collect();
    let mut followers: FxHashMap<Option<&str>, Vec<&Block>> = FxHashMap::default();
    let mut anchor = None;
    for block in &mine.all {
        if placed_by_me.contains(block.key.as_str()) || disk.get(&block.key).is_none() {
            followers.entry(anchor).or_default().push(block);
        } else {
            anchor = Some(block.key.as_str());
        }
    }
    let mut order = Vec::new();
    let mut waiting = followers.remove(&None).unwrap_or_default();
    for block in disk.all.iter().filter(|block| !placed_by_me.contains(block.key.as_str())) {
        // Where both added at one place, the disk's entries go first, or a heading of mine would take them in.
        let is_added_entry = base.get(&block.key).is_none() && block.shape != Shape::Section;
        if !is_added_entry {
            order.append(&mut waiting);
        }
        order.push(block);
        waiting.extend(followers.remove(&Some(block.key.as_str())).unwrap_or_default());
    }
    order.append(&mut waiting);
    order
}

/// It is empty if the block goes.
fn combine_block(block: &Block, versions: Versions<Option<&Block>>, judge: &mut Judge) -> String {
    let [base, mine, disk] = [versions.base, versions.mine, versions.disk].map(|it| it.map_or("", |it| it.text));
    if mine == base || mine == disk {
        disk.into()
    } else if disk == base {
        mine.into()
    } else if base.is_empty() || mine.is_empty() || disk.is_empty() {
        judge.settle(Clash { title: block.title.clone(), mine: mine.into(), disk: disk.into() }, "\n\n")
    } else {
        lines::combine(&block.title, Versions { base, mine, disk }, judge)
    }
}

/// The line breaks that a side has between these two blocks. Blocks that meet for the first time get the usual ones.
fn gap_before<'a>(block: &Block, previous: Option<&Block>, versions: Versions<Option<&Block<'a>>>) -> &'a str {
    let previous_key = previous.map(|previous| &previous.key);
    let gap_in = |side: Option<&Block<'a>>| side.filter(|it| it.follows.as_ref() == previous_key).map(|it| it.gap);
    let my_gap = gap_in(versions.mine);
    let my_new_gap = my_gap.filter(|_| my_gap != gap_in(versions.base));
    let usual = match previous {
        None => "",
        Some(previous) if previous.shape == Shape::ListItem && block.shape == Shape::ListItem => "\n",
        Some(_) => "\n\n",
    };
    my_new_gap.or(gap_in(versions.disk)).or(my_gap).unwrap_or(usual)
}
