//! What a record decides, and adding a person's answers to it.

use super::parse::cited;
use super::{Decision, OpenRegion, Provenance, Record};
use crate::rules::decisions::Item;

impl Record {
    /// Whether it says anything that the item's own words do not.
    pub fn holds_a_decision(&self, item: &Item) -> bool {
        let has_rows = !(self.decisions.is_empty() && self.open_regions.is_empty() && self.frames.is_empty());
        let stated = Self::minimal(item).exclusions;
        has_rows || !self.checks.is_empty() || self.exclusions.iter().any(|exclusion| !stated.contains(exclusion))
    }

    /// Adds the row under the next free id, unless it is there already.
    pub fn add_decision(&mut self, row: Decision) {
        if !self.decisions.iter().any(|known| known.decision == row.decision && known.resolution == row.resolution) {
            self.decisions.push(Decision { id: self.next_decision_id(), ..row });
        }
    }

    /// The answer takes the place of the region, and of every default that was deferred to it alone.
    pub fn answer_region(&mut self, region: &OpenRegion, answer: &str) {
        self.open_regions.retain(|open| open.id != region.id);
        let first = self.decisions.iter().position(|row| row.waits_only_for(region));
        let id = first.map_or_else(|| self.next_decision_id(), |at| self.decisions[at].id.clone());
        for row in self.decisions.iter_mut().filter(|row| row.provenance == Provenance::Deferred) {
            if row.waits_only_for(region) {
                row.resolution = format!("As {id}: {answer}");
                row.provenance = Provenance::UserAnswered;
            }
            row.decision = with_id_replaced(&row.decision, &region.id, &id);
            row.resolution = with_id_replaced(&row.resolution, &region.id, &id);
        }
        let decision = region.region.clone();
        let row = Decision { id, decision, resolution: answer.into(), provenance: Provenance::UserAnswered };
        match first {
            Some(at) => self.decisions[at] = row,
            None => self.decisions.push(row),
        }
    }
}

impl Decision {
    fn waits_only_for(&self, region: &OpenRegion) -> bool {
        let regions = cited(&format!("{} {}", self.decision, self.resolution), "OR-");
        self.provenance == Provenance::Deferred && !regions.is_empty() && regions.iter().all(|id| *id == region.id)
    }
}

fn with_id_replaced(text: &str, old: &str, new: &str) -> String {
    let is_between_words = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let replaced = |piece: &str| {
        let word = piece.trim_end_matches(is_between_words);
        if word.eq_ignore_ascii_case(old) { [new, &piece[word.len()..]].concat() } else { piece.into() }
    };
    text.split_inclusive(is_between_words).map(replaced).collect()
}
