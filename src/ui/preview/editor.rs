//! What the editor asks for, in its own positions.
//!
//! The editor counts UTF-16 units, sees every line ending as one `\n`, and sees no byte order mark. Its changes are
//! mapped onto the file's bytes, so a save alters nothing that was not typed.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Scene;
use crate::base::diff::{self, Stretch};
use crate::base::order::Order;
use crate::base::text::without_bom;
use crate::rules::backlog::line_ending;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct EditorChange {
    pub from: usize,
    pub to: usize,
    pub insert: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct EditorProblem {
    /// What [`super::Workspace::repair`] takes. It means nothing after an edit.
    pub id: usize,
    pub is_error: bool,
    pub file: String,
    pub from: usize,
    pub to: usize,
    pub line: usize,
    pub column: usize,
    pub title: String,
    pub problem: String,
    pub remedy: String,
    /// The label of the repair on offer.
    pub repair: Option<String>,
    /// Whether that repair guesses nothing.
    pub is_safe: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct EditorTally {
    pub errors: usize,
    pub notices: usize,
    pub safe_repairs: usize,
}

impl Scene {
    pub fn tally(&self) -> EditorTally {
        let all = &self.backlog.diagnostics;
        let errors = self.backlog.errors().count();
        let safe_repairs = all.iter().filter(|found| found.repair.as_ref().is_some_and(|repair| repair.safe)).count();
        EditorTally { errors, notices: all.len() - errors, safe_repairs }
    }

    /// The first problems of one file, or of all. Errors go before notices.
    pub fn problems(&self, file: Option<&str>, limit: usize) -> Vec<EditorProblem> {
        let all = &self.backlog.diagnostics;
        let mut ids: Vec<usize> = (0..all.len()).filter(|id| file.is_none_or(|file| all[*id].file == file)).collect();
        ids.order_by_key(|id| !all[*id].is_error());
        self.problems_numbered(ids.into_iter().take(limit))
    }

    pub(super) fn problems_numbered(&self, ids: impl Iterator<Item = usize>) -> Vec<EditorProblem> {
        let mut file = "";
        let mut cursor = Cursor::new("");
        let problem = |id: usize| {
            let found = &self.backlog.diagnostics[id];
            // Problems mostly come in order, so one pass over the file places them all.
            if found.file != file || found.span.start < cursor.byte {
                file = &found.file;
                cursor = Cursor::new(self.backlog.sources.text(&found.file).unwrap_or_default());
            }
            EditorProblem {
                id,
                is_error: found.is_error(),
                file: found.file.clone(),
                from: cursor.position_at(found.span.start),
                to: cursor.clone().position_at(found.span.end),
                line: found.line,
                column: found.column,
                title: found.title.clone(),
                problem: found.problem.clone(),
                remedy: found.remedy.clone(),
                repair: found.repair.as_ref().map(|repair| repair.label.clone()),
                is_safe: found.repair.as_ref().is_some_and(|repair| repair.safe),
            }
        };
        ids.map(problem).collect()
    }
}

pub(super) fn shown(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// What to replace in `before` to get `after`. The cursor and the undo history of all else stay in place.
pub(super) fn difference(before: &str, after: &str) -> Vec<EditorChange> {
    let mut changes = Vec::new();
    let mut to = 0;
    for Stretch { old, new } in diff::stretches(before, after) {
        let from = to;
        to += old.encode_utf16().count();
        if old == new {
            continue;
        }
        changes.push(match new.strip_prefix(&old) {
            // A last line that only gained its line ending is still the line that the person typed.
            Some(added) => EditorChange { from: to, to, insert: added.into() },
            None => EditorChange { from, to, insert: new },
        });
    }
    changes
}

/// `changes` ascend, and refer to `text` as given. New lines take the file's line ending.
pub(super) fn apply(text: &str, changes: &[EditorChange]) -> String {
    let mut result = String::with_capacity(text.len() + 64);
    let mut cursor = Cursor::new(text);
    let mut kept = 0;
    let mut push = |piece: &str| {
        // In a file with mixed endings, two line breaks that meet must not fuse into one.
        if result.ends_with('\r') && piece.starts_with('\n') {
            result.push('\n');
        }
        result.push_str(piece);
    };
    for change in changes {
        push(&text[kept..cursor.byte_at(change.from)]);
        push(&change.insert.replace('\n', line_ending(text)));
        kept = cursor.byte_at(change.to);
    }
    push(&text[kept..]);
    result
}

/// Walks forward through a file, counting bytes and the editor's positions.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    byte: usize,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), byte: text.len() - without_bom(text).len(), position: 0 }
    }

    pub fn byte_at(&mut self, position: usize) -> usize {
        while self.position < position && self.step() {}
        self.byte
    }

    pub fn position_at(&mut self, byte: usize) -> usize {
        while self.byte < byte && self.step() {}
        self.position
    }

    fn step(&mut self) -> bool {
        let (bytes, units) = match self.bytes[self.byte..] {
            [] => return false,
            [b'\r', b'\n', ..] => (2, 1),
            [0..0x80, ..] => (1, 1),
            [0x80..0xe0, ..] => (2, 1),
            [0xe0..0xf0, ..] => (3, 1),
            _ => (4, 2),
        };
        (self.byte, self.position) = (self.byte + bytes, self.position + units);
        true
    }
}
