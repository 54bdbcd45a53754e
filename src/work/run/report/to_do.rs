//! What the person has to do, with the commands that do it. Items come in merge order.

use super::{Detail, ItemReport, Standing};
use crate::base::outline::Outline;
use crate::base::text::{clip, count};

const LONGEST_QUESTION: usize = 200;
/// A longer key only repeats its title, a few words of which name the item too.
const LONGEST_HANDY_KEY: usize = 24;

/// One numbered list for each branch that something is to be merged into.
pub fn merges(out: &mut Outline, items: &[ItemReport]) {
    let mut bases: Vec<&str> = Vec::new();
    for item in to_merge(items) {
        if !bases.contains(&item.into.as_str()) {
            bases.push(&item.into);
        }
    }
    for base in bases {
        let own: Vec<&ItemReport> = to_merge(items).filter(|item| item.into == base).collect();
        let order = if own.len() > 1 { ", in this order" } else { "" };
        let steps = own.iter().zip(1..).map(|(item, place)| format!("{place}. {}", at_a_glance(item)));
        out.list(&format!("Merge into {base}{order}"), steps);
    }
}

/// With several items to merge, the first stands for any of them.
pub fn commands(out: &mut Outline, items: &[ItemReport]) {
    let Some(ItemReport { key, .. }) = to_merge(items).next() else { return };
    let has_several = to_merge(items).nth(1).is_some();
    let it = if has_several { "one" } else { "it" };
    out.fact(&format!("Read {it}"), &format!("`thirdshift show {key} --diff`"));
    if has_several {
        out.fact("Merge them all", "`thirdshift merge --all`");
    }
    out.fact(&format!("Merge {it}"), &format!("`thirdshift merge {key}`"));
    instead_of_a_merge(out, key, it);
}

pub(super) fn instead_of_a_merge(out: &mut Outline, key: &str, it: &str) {
    out.fact(&format!("Send {it} back"), &format!("`thirdshift rework {key} \"what to change\"`"));
    out.fact(&format!("Reject {it}"), &format!("`thirdshift reject {key}`"));
}

/// Those that cannot be merged as they are.
pub fn stopped(out: &mut Outline, items: &[&ItemReport]) {
    for standing in [Standing::Held, Standing::Parked, Standing::Unfinished] {
        let alike = items.iter().filter(|item| item.standing == standing);
        out.list(standing.label(), alike.map(|item| why_stopped(&item.title, &item.cause, item.way_on.as_deref())));
    }
}

pub fn why_stopped(title: &str, cause: &str, way_on: Option<&str>) -> String {
    let way_on = way_on.map(|command| format!(" To go on: {}", as_code(command))).unwrap_or_default();
    format!("{title}: {cause}{way_on}")
}

pub fn questions(out: &mut Outline, items: &[ItemReport]) {
    let mut lines = Vec::new();
    for item in items.iter().filter(|item| item.standing != Standing::Running) {
        let texts = item.questions.iter().map(|question| clip(&question.describe(Detail::Brief), LONGEST_QUESTION));
        lines.extend(texts.map(|text| format!("{}: {text}", item.title)));
    }
    if !lines.is_empty() {
        out.list("For you to decide", lines);
        out.fact("Answer", "`thirdshift report --decide`");
    }
}

/// A way on is a command, which advice may follow after a comma.
pub fn as_code(way_on: &str) -> String {
    match way_on.split_once(", ") {
        Some((command, advice)) => format!("`{command}`, {advice}"),
        None => format!("`{way_on}`"),
    }
}

fn to_merge(items: &[ItemReport]) -> impl Iterator<Item = &ItemReport> {
    items.iter().filter(|item| item.standing == Standing::ToMerge)
}

/// Enough to tell which items need a close look.
fn at_a_glance(item: &ItemReport) -> String {
    let mut facts = Vec::from_iter(item.size());
    facts.extend(item.proof.as_ref().map(|proof| proof.verdict().to_owned()));
    facts.extend(item.gap());
    facts.extend(item.ci.as_ref().map(|ci| format!("CI {}", <&str>::from(ci.state))));
    let unfixed = item.review.iter().flat_map(|review| &review.findings).filter(|finding| !finding.is_fixed).count();
    facts.extend((unfixed > 0).then(|| count(unfixed, "open finding")));
    facts.extend((!item.flags.is_empty()).then(|| count(item.flags.len(), "flag")));
    facts.extend(item.is_changed.then(|| "changed after its review".to_owned()));
    facts.extend(item.url.clone());
    let facts = if facts.is_empty() { String::new() } else { format!(": {}", facts.join("; ")) };
    let key = if item.key.len() <= LONGEST_HANDY_KEY { format!(" (`{}`)", item.key) } else { String::new() };
    format!("{}{key}{}{facts}", item.title, item.footing())
}
