//! The link picker: the units that fit what follows a `[` on a Requires line, and the edit that links to each.

use serde::Serialize;
use tsify::Tsify;

use super::editor::Cursor;
use super::{CardState, EditorChange, Scene};
use crate::rules::backlog::{GateKind, Index, Span};

const COMPLETIONS: usize = 50;
const NONE: &str = "none";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct EditorCompletion {
    pub title: String,
    pub state: CardState,
    /// `file:line`, if another unit on offer has the same title.
    pub place: Option<String>,
    /// There is none if no link can tell the unit from a namesake.
    pub change: Option<EditorChange>,
}

/// Where the link goes in its line, and what joins it to the rest.
struct Slot {
    replaced: Span,
    before: &'static str,
    after: &'static str,
}

impl Scene {
    /// The units whose titles hold every word of `typed`, which stands between a `[` and `position`.
    pub fn completions(&self, file: &str, position: usize, typed: &str) -> Vec<EditorCompletion> {
        let Some(index) = Index::of_file(file) else { return Vec::new() };
        let document = self.backlog.sources.document(index);
        let text = &document.text;
        let at = Cursor::new(text).byte_at(position);
        let opened = at.saturating_sub("[".len() + typed.len());
        let found = document.entries.iter().find_map(|entry| {
            let mut gates = entry.all_gates().filter(|gate| gate.kind == GateKind::Requires);
            Some((entry, gates.find(|gate| gate.value <= opened && at <= gate.span.end)?))
        });
        let Some((own, gate)) = found.filter(|_| text.is_char_boundary(opened)) else { return Vec::new() };

        let words: Vec<String> = typed.split_whitespace().map(str::to_lowercase).collect();
        let fits = |id: &usize| {
            let name = self.name(*id).to_lowercase();
            words.iter().all(|word| name.contains(word)) && !std::ptr::eq(self.entry(*id), own)
        };
        let ids: Vec<usize> = self.backlog.ids().filter(fits).take(COMPLETIONS).collect();
        let slot = Slot::find(text, gate.value..gate.span.end, opened..at);
        let mut cursor = Cursor::new(text);
        let from = cursor.position_at(slot.replaced.start);
        let to = cursor.position_at(slot.replaced.end);
        let completion = |(&id, link): (&usize, Option<String>)| {
            let has_namesake = ids.iter().any(|other| *other != id && self.name(*other) == self.name(id));
            let place = || format!("{}:{}", self.document(id).index.file(), self.backlog.line(id));
            EditorCompletion {
                title: self.name(id).into(),
                state: self.state(id),
                place: has_namesake.then(place),
                change: link.map(|link| EditorChange { from, to, insert: [slot.before, &link, slot.after].concat() }),
            }
        };
        ids.iter().zip(self.backlog.links_to(&ids)).map(completion).collect()
    }
}

impl Slot {
    /// `items` is all that follows the gate's label, and `typed` the start of a link in it.
    fn find(text: &str, items: Span, typed: Span) -> Self {
        let ahead = &text[items.start..typed.start];
        let earlier = ahead.trim_end_matches([' ', '.', ',']);
        let passes_full_stop = ahead[earlier.len()..].contains('.');
        let (start, before) = if earlier.trim().eq_ignore_ascii_case(NONE) {
            (items.start, " ")
        } else if earlier.ends_with(')') {
            (items.start + earlier.len(), ", ")
        } else {
            (typed.start, "")
        };

        let mut end = typed.end + rest_of_link(&text[typed.end..items.end]);
        let later = text[end..items.end].trim_start_matches([' ', ',']);
        let mut after = "";
        if later.get(..NONE.len()).is_some_and(|word| word.eq_ignore_ascii_case(NONE)) {
            end = items.end - later.len() + NONE.len();
        } else if later.starts_with('[') {
            end = items.end - later.len();
            after = ", ";
        } else if later.is_empty() && passes_full_stop && start < typed.start {
            after = ".";
        }
        Self { replaced: start..end, before, after }
    }
}

/// How much of `text` ends a link that was opened before it, as `in](a.md)` does.
fn rest_of_link(text: &str) -> usize {
    let Some(close) = text.find(['[', ']', '\n', '\r']).filter(|at| text[*at..].starts_with(']')) else { return 0 };
    let target = text[close + 1..].strip_prefix('(').and_then(|rest| rest.split_once(')'));
    close + 1 + target.map_or(0, |(inside, _)| inside.len() + "()".len())
}
