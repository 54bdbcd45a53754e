//! Links for an editor to write: to a unit that the person picks, and to an entry that they have renamed.

use rustc_hash::FxHashMap;

use super::lookup::{Lookup, Target};
use super::{Backlog, Code, Diagnostic, Entry, EntryId, Index, ItemKind, Sources, Splice, UnitId, inline};
use crate::base::diff;

/// A link that a rename broke, and what mends it.
pub struct Relink {
    pub new_title: String,
    pub index: Index,
    pub splice: Splice,
}

impl Backlog {
    /// For each unit, a link that leads to it. There is none where a namesake would answer to it too.
    pub fn links_to(&self, ids: &[UnitId]) -> Vec<Option<String>> {
        let lookup = Lookup::new(&self.sources);
        let link_to = |id: &UnitId| {
            let link = self.document(*id).link_to(self.entry(*id), self.slice(*id));
            let parts = inline::link(&link, &[])?;
            let target = lookup.target(&link[parts.text], parts.target);
            matches!(target, Target::Open { entry, .. } if entry == self.units[*id].entry).then_some(link)
        };
        ids.iter().map(link_to).collect()
    }

    pub fn broken_links(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors().filter(|error| matches!(error.code, Code::UnknownTarget | Code::ShippedTarget))
    }

    /// The broken links that led, in `before`, to an entry that now has another title.
    pub fn relinks(&self, before: &Sources) -> Vec<Relink> {
        let renamed = renamed(before, &self.sources);
        if renamed.is_empty() {
            return Vec::new();
        }
        let lookup = Lookup::new(before);
        let relink = |error: &Diagnostic| {
            let document = self.sources.document(Index::of_file(&error.file)?);
            let owner = document.entries.iter().rfind(|entry| entry.span.start <= error.span.start)?;
            let item = owner.all_gates().flat_map(|gate| &gate.items).find(|item| item.span == error.span)?;
            let ItemKind::Link { text, target } = &item.kind else { return None };
            let Target::Open { entry: old, slice } = lookup.target(&document.text[text.clone()], target) else {
                return None;
            };
            let new = renamed.get(&old)?;
            let slice = match slice {
                Some(at) => Some(new.slices.iter().find(|slice| slice.name == lookup.entry(old).slices[at].name)?),
                None => None,
            };
            let splice = Splice::new(item.span.clone(), self.sources.document(old.index).link_to(new, slice));
            Some(Relink { new_title: new.title.clone(), index: document.index, splice })
        };
        self.broken_links().filter_map(relink).collect()
    }
}

/// Each entry of `before` in whose place there now stands one with a new title.
fn renamed<'a>(before: &Sources, now: &'a Sources) -> FxHashMap<EntryId, &'a Entry> {
    let mut renamed = FxHashMap::default();
    for index in Index::ALL {
        let entries = &now.document(index).entries;
        let old_titles: Vec<&str> = before.document(index).entries.iter().map(|entry| entry.title.as_str()).collect();
        let new_titles: Vec<&str> = entries.iter().map(|entry| entry.title.as_str()).collect();
        for change in diff::changes(&old_titles, &new_titles).into_iter().filter(|it| it.old.len() == it.new.len()) {
            for (position, entry) in change.old.zip(&entries[change.new]) {
                if entry.is_work() && !entry.title.is_empty() && !old_titles.contains(&entry.title.as_str()) {
                    renamed.insert(EntryId { index, position }, entry);
                }
            }
        }
    }
    renamed
}
