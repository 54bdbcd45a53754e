//! The files of a backlog, each parsed when it is set. Cloning shares them.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::diagnostic::{Code, Diagnostic, Place};
use super::gates::{self, GateKind, Label};
use super::outline::Outline;
use super::{Document, EntryId, Index, folded};

#[derive(Debug, Clone)]
pub struct Sources {
    documents: [Rc<Document>; 4],
    present: [bool; 4],
    pages: BTreeMap<String, Rc<Page>>,
    /// Files that exist but were not read, each with the reason.
    pub(super) unread: BTreeMap<String, String>,
}

/// A breakout or a history.
#[derive(Debug)]
struct Page {
    text: String,
    stray_gates: Vec<Diagnostic>,
}

impl Default for Sources {
    fn default() -> Self {
        let documents = Index::ALL.map(|index| Rc::new(Document::parse(index, String::new())));
        Self { documents, present: [false; 4], pages: BTreeMap::new(), unread: BTreeMap::new() }
    }
}

impl Sources {
    /// Adds or replaces a file, and parses that file alone.
    pub fn set(&mut self, path: &str, text: String) {
        if let Some(index) = Index::of_file(path) {
            self.documents[index as usize] = Rc::new(Document::parse(index, text));
            self.present[index as usize] = true;
        } else {
            self.pages.insert(path.into(), Rc::new(Page { stray_gates: stray_gates(path, &text), text }));
        }
    }

    /// Notes a breakout that could not be read. `why` is a sentence.
    pub fn set_unread(&mut self, path: &str, why: String) {
        self.unread.insert(path.into(), why);
    }

    /// Each file that was not read, and why.
    pub fn unread(&self) -> impl Iterator<Item = (&str, &str)> {
        self.unread.iter().map(|(path, why)| (path.as_str(), why.as_str()))
    }

    pub fn remove(&mut self, path: &str) {
        self.pages.remove(path);
        if let Some(index) = Index::of_file(path) {
            self.set(path, String::new());
            self.present[index as usize] = false;
        }
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        match Index::of_file(path) {
            Some(index) => self.has(index).then(|| self.document(index).text.as_str()),
            None => self.pages.get(path).map(|page| page.text.as_str()),
        }
    }

    /// Leads these entries to any page whose path differs from their link only as a Mac allows.
    pub(super) fn respell_breakouts(&mut self, entries: &[EntryId]) {
        let spellings =
            LazyCell::new(|| self.pages.keys().map(|path| (folded(path), path)).collect::<FxHashMap<_, _>>());
        for id in entries {
            let document = &mut self.documents[id.index as usize];
            let linked = document.entries[id.position].breakout.as_deref().unwrap_or_default();
            if let Some(path) = spellings.get(&folded(linked)) {
                Rc::make_mut(document).entries[id.position].breakout = Some(path.to_string());
            }
        }
    }

    /// Every file's path and text, the indexes first.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let indexes = Index::ALL.into_iter().filter_map(|index| Some((index.file(), self.text(index.file())?)));
        indexes.chain(self.pages.iter().map(|(path, page)| (path.as_str(), page.text.as_str())))
    }

    /// A missing index is an empty document.
    pub fn document(&self, index: Index) -> &Document {
        &self.documents[index as usize]
    }

    pub fn has(&self, index: Index) -> bool {
        self.present[index as usize]
    }

    /// The breakouts that open entries link to, sorted. A path may lead out of the folder.
    pub fn linked_breakouts(&self) -> Vec<&str> {
        let entries = self.documents.iter().flat_map(|document| &document.entries).filter(|entry| !entry.done);
        let mut paths: Vec<&str> = entries.filter_map(|entry| entry.breakout.as_deref()).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// `None` if the file is not here.
    pub(super) fn stray_gates(&self, path: &str) -> Option<&[Diagnostic]> {
        self.pages.get(path).map(|page| page.stray_gates.as_slice())
    }
}

impl<P: AsRef<str>, T: Into<String>> FromIterator<(P, T)> for Sources {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let mut sources = Self::default();
        files.into_iter().for_each(|(path, text)| sources.set(path.as_ref(), text.into()));
        sources
    }
}

fn stray_gates(file: &str, text: &str) -> Vec<Diagnostic> {
    // Few breakouts name a gate at all, and only those are worth parsing.
    let names_gate = |colon: usize| {
        let word = text[..text.floor_char_boundary(colon)].trim_end_matches(['*', '_', ' ']).as_bytes();
        let word = word.last_chunk::<8>().and_then(|word| str::from_utf8(word).ok());
        word.is_some_and(|word| matches!(gates::named(word), Label::Gate(_)))
    };
    if !memchr::memchr2_iter(b':', "：".as_bytes()[2], text.as_bytes()).any(names_gate) {
        return Vec::new();
    }
    let lines = Outline::of(text).lines;
    let place = Place { file, text, lines: &lines };
    let gates = lines.iter().filter(|line| line.is_prose() && line.text(text).starts_with(['*', '_']));
    let gates = gates.filter_map(|line| match gates::label(line.text(text))? {
        // A design may well list `**Internal:**` and `**External:**`.
        (Label::Gate(GateKind::External), _) if line.opens_item && line.depth == 1 => None,
        (Label::Gate(kind), _) if names_gate(line.content + line.text(text).find([':', '：'])?) => {
            Some((kind, line.content..line.end))
        }
        _ => None,
    });
    let remedy = "Delete the line, and keep gates in the index entry.";
    let problem = |label| format!("A {label} line in a breakout is never read, and drifts from the index.");
    gates
        .map(|(kind, span)| place.diagnostic(Code::GateInBreakout, &span, file, &problem(kind.label()), remedy))
        .collect()
}
