//! Turning a draft into a feature.

use serde::{Deserialize, Serialize};

use super::{Edit, Gates, Subject};
use crate::base::failure::Result;
use crate::rules::backlog::{Backlog, Document, GateKind, Index, Kind, Splice, apply_splices, outline};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graduation {
    /// As [`Backlog::find_draft`] takes it.
    pub title: String,
    /// Added to any that the draft has.
    pub gates: Gates,
    pub section: Option<String>,
}

impl Backlog {
    pub(super) fn graduate(&self, graduation: &Graduation, begun: Option<&Subject>) -> Result<Edit> {
        let document = self.sources.document(Index::Features);
        let mut edit = self.edit();
        let draft = match begun.map(|begun| self.drafts().find(|draft| draft.title == begun.title)) {
            Some(None) => return Ok(edit),
            Some(Some(draft)) => draft,
            None => self.find_draft(&graduation.title)?,
        };
        self.refuse_conflicts(Index::Features)?;
        let position = document.entries.iter().position(|entry| std::ptr::eq(entry, draft));
        self.refuse_duplicate(&draft.title, Kind::Feature, position)?;
        let (requires, externals) = self.gate_items(&graduation.gates)?;

        let has_requires = draft.gates.iter().any(|gate| gate.kind == GateKind::Requires && !gate.items.is_empty());
        let mut gates = Vec::new();
        if !has_requires || !requires.is_empty() || !externals.is_empty() {
            let with_own = |kind, added: Vec<String>| {
                let own = draft.gates.iter().filter(|gate| gate.kind == kind).flat_map(|gate| &gate.items);
                let mut items = document.item_sources(own);
                items.retain(|item| !added.contains(item));
                [items, added].concat()
            };
            let requires = with_own(GateKind::Requires, requires);
            let externals = with_own(GateKind::External, externals);
            gates = document.set_gates(draft, &requires, &externals, &draft.gates);
        }
        let within = |at: usize| at.clamp(draft.span.start, draft.span.end) - draft.span.start;
        gates.iter_mut().for_each(|splice| splice.span = within(splice.span.start)..within(splice.span.end));
        let block = apply_splices(&document.text[draft.span.clone()], &gates);

        if let Some((path, text)) = draft.breakout.as_deref().and_then(|path| Some((path, self.sources.text(path)?))) {
            edit.splice(path, without_status(text).as_slice());
        }
        // The draft may stand where the feature goes, so it is taken out first.
        let rest =
            Document::parse(Index::Features, apply_splices(&document.text, [&document.delete_lines(&draft.span)]));
        let spot = rest.spot_for(Kind::Feature, graduation.section.as_deref())?;
        edit.put(Index::Features.file(), apply_splices(&rest.text, [&spot.insert(block.trim_end(), false)]));
        self.with_new_entry(edit, Kind::Feature, &draft.title)
    }
}

/// Deletes `status: exploring` from the front matter, and the front matter if that was all of it.
fn without_status(text: &str) -> Option<Splice> {
    let lines = outline::split(text);
    let length = outline::front_matter(text, &lines);
    let status = lines[..length].iter().position(|line| {
        let value = line.whole(text).strip_prefix("status:");
        value.is_some_and(|value| value.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case("exploring"))
    })?;
    let start_of = |number: usize| lines.get(number).map_or(text.len(), |line| line.start);
    let has_gap = lines.get(length).is_some_and(|line| line.role == outline::Role::Blank);
    Some(Splice::delete(match length {
        3 => start_of(0)..start_of(length + usize::from(has_gap)),
        _ => start_of(status)..start_of(status + 1),
    }))
}
