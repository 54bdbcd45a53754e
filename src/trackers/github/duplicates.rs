//! Tickets in the queue or in progress that may ask for the same thing. It is advice, by shared words alone.

use futures_util::future::try_join;
use rustc_hash::FxHashSet;

use super::{GitHub, Issue, markdown};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::base::text;
use crate::rules::config::Labels;

const MOST: usize = 5;
/// The share of two titles' words, or of two texts', that must be common to both.
const ALIKE: f64 = 0.5;
/// Where Unicode's Chinese, Japanese and Korean characters begin.
const FIRST_UNSPACED: char = '\u{2e80}';
const FILLER: &str = "the and for with when that this from into should not are add fix can make use has have bug";

impl GitHub {
    pub async fn likely_duplicates(&self, issue: &Issue, labels: &Labels) -> Result<Vec<Issue>> {
        let (queued, claimed) = try_join(self.labelled(&labels.queue), self.labelled(&labels.claimed)).await?;
        Ok(likely(issue, [queued, claimed].concat()))
    }
}

/// The most alike first.
pub fn likely(issue: &Issue, mut others: Vec<Issue>) -> Vec<Issue> {
    others.order_by_key(|other| other.number);
    others.dedup_by_key(|other| other.number);
    let title = words(&issue.title);
    let body = words(&prose(issue));
    let likeness = |other: &Issue| {
        let by_title = overlap(&title, &words(&other.title));
        let by_body = overlap(&body, &words(&prose(other)));
        by_title.max((by_title + by_body) / 2.0)
    };
    let others = others.into_iter().filter(|other| other.number != issue.number);
    let mut alike: Vec<_> =
        others.map(|other| (likeness(&other), other)).filter(|(share, _)| *share >= ALIKE).collect();
    alike.order_by(|(a, _), (b, _)| b.total_cmp(a));
    alike.into_iter().take(MOST).map(|(_, other)| other).collect()
}

/// Headings and checklists come from the template, and are the same in every ticket.
fn prose(issue: &Issue) -> String {
    let text = markdown::without_hidden(&issue.body);
    text.lines().filter(|line| !line.starts_with('#') && !line.starts_with("- [")).collect::<Vec<_>>().join(" ")
}

/// Stems, roughly. In a script without spaces, each character is a word.
fn words(text: &str) -> FxHashSet<String> {
    let mut spaced = String::new();
    for character in text.chars() {
        spaced.push(character);
        if character >= FIRST_UNSPACED {
            spaced.push(' ');
        }
    }
    let lower = spaced.to_lowercase();
    let telling = |word: &&str| word.len() > 2 && !FILLER.split(' ').any(|filler| filler == *word);
    let stem = |word: &str| word.trim_end_matches('s').chars().take(5).collect();
    text::words(&lower).filter(telling).map(stem).collect()
}

fn overlap(ours: &FxHashSet<String>, theirs: &FxHashSet<String>) -> f64 {
    (2 * ours.intersection(theirs).count()) as f64 / (ours.len() + theirs.len()).max(1) as f64
}
