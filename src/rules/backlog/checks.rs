//! The diagnostics that one entry gives rise to, without looking at any other.

use super::{
    Code, Diagnostic, Document, Entry, EntryId, Gate, GateKind, ItemKind, Sources, Splice, gates, lookup, splice,
};
use crate::base::text;

pub fn entry(document: &Document, entry: &Entry, is_spent: bool, lacks_requires: bool) -> Option<Diagnostic> {
    let at = |code, span, problem: &str, remedy: &str| {
        document.place().diagnostic(code, span, &entry.title, problem, remedy)
    };
    if is_spent {
        let remedy = "Run `thirdshift ship` on it, or add a slice.";
        return Some(at(Code::AllSlicesShipped, &entry.title_span, "All its slices have shipped.", remedy));
    } else if lacks_requires {
        let remedy = "Add `**Requires:** none.`, or links to what it waits for.";
        let line = "\n\n**Requires:** none.".replace('\n', splice::line_ending(&document.text));
        let error = at(Code::MissingRequires, &entry.title_span, "It has no **Requires:** line.", remedy);
        return Some(error.repaired_by("Require nothing", vec![Splice::insert(entry.span.end, line)], false));
    }
    let unread = entry.gates.iter().filter(|_| !entry.kind.has_gates());
    let item = unread.flat_map(|gate| &gate.items).find(|item| item.kind != ItemKind::None)?;
    let problem = "Quick wins have no gates, so this is not read.";
    let remedy = "Make it a feature, or remove the line.";
    Some(at(Code::IgnoredGate, &item.span, problem, remedy))
}

pub fn empty_gate(document: &Document, title: &str, gate: &Gate) -> Diagnostic {
    let problem = format!("Its {} line is empty.", gate.kind.label());
    let (code, remedy, label) = match gate.kind {
        GateKind::Requires => (Code::EmptyRequires, "Write `none.`, or links to what it waits for.", "Require nothing"),
        GateKind::External => (Code::BadExternal, "Delete the line.", "Delete the line"),
    };
    let error = document.place().diagnostic(code, &gate.span, title, &problem, remedy);
    error.repaired_by(label, document.drop_items(gate, &[]), false)
}

pub fn flooded_gate(document: &Document, title: &str, gate: &Gate) -> Diagnostic {
    let problem = format!("Its {} line is over the limit of 1,000 faulty items.", gate.kind.label());
    let code = if gate.kind == GateKind::Requires { Code::TextInRequires } else { Code::BadExternal };
    document.place().diagnostic(code, &gate.span, title, &problem, "Write the line anew.")
}

/// An item on the wrong kind of line. `gates` are that line and those beside it.
pub fn misplaced_item(
    document: &Document,
    title: &str,
    gates: &[Gate],
    gate: &Gate,
    position: usize,
    in_prose: bool,
) -> Diagnostic {
    let item = &gate.items[position];
    let words = document.shown(&item.span);
    let error =
        |code, problem: &str, remedy: &str| document.place().diagnostic(code, &item.span, title, problem, remedy);
    match item.kind {
        ItemKind::None => error(Code::BadExternal, "**External:** says none.", "Delete the line.").repaired_by(
            "Delete it",
            document.drop_items(gate, &[position]),
            false,
        ),
        ItemKind::Link { .. } => {
            let remedy = "Move it to **Requires:** if it is in the backlog, else describe it in words.";
            error(Code::BadExternal, &format!("{words} is a link in **External:**."), remedy)
        }
        ItemKind::Text if is_broken_link(&document.text[item.span.clone()]) => {
            let remedy = "Write it as `[Title](file.md)`, with both pairs of brackets closed.";
            error(Code::TextInRequires, &format!("\"{words}\" in **Requires:** is not a whole link."), remedy)
        }
        ItemKind::Text if document.holds_local_link(item) => {
            let remedy = "Leave only the link, and move the words to the entry's text.";
            error(Code::TextInRequires, &format!("\"{words}\" in **Requires:** is more than a link."), remedy)
        }
        ItemKind::Text if gates::says_nothing(&words) => {
            error(Code::TextInRequires, &format!("\"{words}\" is plain text in **Requires:**."), "Write only `none.`")
        }
        ItemKind::Text if in_prose => {
            let remedy = "Put a blank line before any prose, and what it waits for in **External:**.";
            error(Code::TextInRequires, &format!("\"{words}\" is plain text in **Requires:**."), remedy)
        }
        ItemKind::Text => {
            let problem =
                format!("\"{words}\" is plain text in **Requires:**, which meant External in older backlogs.");
            let error =
                error(Code::TextInRequires, &problem, "Move it to **External:**, or run `thirdshift lint --fix`.");
            error.repaired_by("Move to External", document.move_to_external(gates, gate, &[position]), true)
        }
    }
}

/// Whether `words` begin or end as a link does, and lack one of its brackets.
fn is_broken_link(words: &str) -> bool {
    let is_unpaired = |open: char, close: char| words.matches(open).count() != words.matches(close).count();
    match words.contains("](") {
        true => is_unpaired('[', ']') || is_unpaired('(', ')'),
        false => words.starts_with('[') && !words.contains("]["),
    }
}

/// Each open entry's breakout must be there, and hold no gates.
pub fn breakouts(sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) {
    let linking = lookup::entries(sources).filter(|(_, entry)| !entry.done && entry.breakout.is_some());
    let missed: Vec<EntryId> =
        linking.filter(|(_, entry)| !check_gates(sources, entry, diagnostics)).map(|(id, _)| id).collect();
    sources.respell_breakouts(&missed);
    for id in missed {
        let document = sources.document(id.index);
        let entry = &document.entries[id.position];
        let path = entry.breakout.as_deref().unwrap_or_default();
        let (problem, remedy) = match sources.unread.get(path) {
            _ if check_gates(sources, entry, diagnostics) => continue,
            Some(why) => (format!("Its breakout was not read. {why}"), "Correct the file or the link."),
            None => {
                (format!("Its breakout {} does not exist.", text::one_line(path)), "Create it, or remove the link.")
            }
        };
        diagnostics.push(document.place().diagnostic(
            Code::MissingBreakout,
            &entry.title_span,
            &entry.title,
            &problem,
            remedy,
        ));
    }
}

/// Says whether the breakout is there.
fn check_gates(sources: &Sources, entry: &Entry, diagnostics: &mut Vec<Diagnostic>) -> bool {
    let Some(gates) = entry.breakout.as_deref().and_then(|path| sources.stray_gates(path)) else { return false };
    let gates = gates.iter().filter(|_| entry.is_work());
    diagnostics.extend(gates.map(|gate| Diagnostic { title: entry.title.clone(), ..gate.clone() }));
    true
}
