//! One index file, parsed. It depends on no other file, so an editor can keep it until its text changes.

use serde::{Deserialize, Serialize};

use super::diagnostic::Diagnostic;
use super::gates::{Gate, GateKind};
use super::outline::{Line, Outline};
use super::{Span, inline, splice};
use crate::base::text;
use crate::rules::priority::Priority;

#[derive(Debug, Clone)]
pub struct Document {
    pub index: Index,
    pub text: String,
    pub sections: Vec<Section>,
    pub entries: Vec<Entry>,
    /// What is wrong whatever the other files hold.
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) outline: Outline,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Index {
    #[serde(rename = "QUICK_WINS.md")]
    QuickWins,
    #[serde(rename = "FEATURES.md")]
    Features,
    #[serde(rename = "BUGS.md")]
    Bugs,
    #[serde(rename = "PATTERNS.md")]
    Patterns,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Feature,
    Bug,
    QuickWin,
    Pattern,
    Draft,
}

/// A `##` section, or the text under the file's title.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub title: String,
    pub span: Span,
    /// What its entries are. `None` where it holds conventions or history.
    pub holds: Option<Kind>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub title: String,
    /// The title's source, inside its link or emphasis.
    pub title_span: Span,
    /// Whole lines, without the last line ending.
    pub span: Span,
    /// What follows the heading, or a list item's title.
    pub body: Span,
    /// The opening prose.
    pub opening: Span,
    /// The title's link, as typed.
    pub link: Option<String>,
    /// The file that the link leads to.
    pub breakout: Option<String>,
    pub gates: Vec<Gate>,
    pub slices: Vec<Slice>,
    /// Ticked, struck through, or in a section of finished work.
    pub done: bool,
    pub is_list_item: bool,
    /// It is an item below a heading such as `### Done`.
    pub(super) is_in_column: bool,
    pub priority: Priority,
    /// It holds conflict markers, a mistyped heading or a runaway block, so its gates cannot be trusted.
    pub(super) is_damaged: bool,
    pub(super) key: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slice {
    pub name: String,
    pub name_span: Span,
    /// The name with its emphasis and full stop.
    pub lead: Span,
    /// Whole lines, without the last line ending.
    pub span: Span,
    pub shipped: bool,
    pub gates: Vec<Gate>,
}

impl Index {
    pub const ALL: [Self; 4] = [Self::QuickWins, Self::Features, Self::Bugs, Self::Patterns];

    pub fn file(self) -> &'static str {
        match self {
            Self::QuickWins => "QUICK_WINS.md",
            Self::Features => "FEATURES.md",
            Self::Bugs => "BUGS.md",
            Self::Patterns => "PATTERNS.md",
        }
    }

    pub fn history_file(self) -> Option<&'static str> {
        match self {
            Self::QuickWins => Some("QUICK_WINS_HISTORY.md"),
            Self::Features => Some("FEATURES_HISTORY.md"),
            Self::Bugs => Some("BUGS_HISTORY.md"),
            Self::Patterns => None,
        }
    }

    pub(super) fn usual_kind(self) -> Kind {
        match self {
            Self::QuickWins => Kind::QuickWin,
            Self::Features => Kind::Feature,
            Self::Bugs => Kind::Bug,
            Self::Patterns => Kind::Pattern,
        }
    }

    pub fn of_file(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|index| index.file() == path)
    }
}

impl Kind {
    pub fn index(self) -> Index {
        match self {
            Self::QuickWin => Index::QuickWins,
            Self::Feature | Self::Draft => Index::Features,
            Self::Bug => Index::Bugs,
            Self::Pattern => Index::Patterns,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Feature => "feature",
            Self::Bug => "bug",
            Self::QuickWin => "quick win",
            Self::Pattern => "pattern",
            Self::Draft => "draft",
        }
    }

    pub fn has_gates(self) -> bool {
        matches!(self, Self::Feature | Self::Bug)
    }
}

impl Entry {
    /// Whether it is still to be built.
    pub fn is_work(&self) -> bool {
        !self.done && !matches!(self.kind, Kind::Draft | Kind::Pattern)
    }

    /// The slice that the entry's own gate lines belong to.
    pub fn next_slice(&self) -> Option<usize> {
        self.slices.iter().position(|slice| !slice.shipped)
    }

    pub(super) fn has_requires(&self) -> bool {
        self.gates.iter().any(|gate| gate.kind == GateKind::Requires)
    }

    pub fn all_gates(&self) -> impl Iterator<Item = &Gate> {
        self.gates.iter().chain(self.slices.iter().flat_map(|slice| &slice.gates))
    }
}

impl Document {
    /// The line and column of a byte, both from 1. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        position(&self.text, &self.outline.lines, offset)
    }

    /// `span` as it is shown: on one line, without escapes.
    pub fn shown(&self, span: &Span) -> String {
        inline::display(&self.text[span.clone()])
    }

    /// At most 200 characters of `span`.
    pub fn excerpt(&self, span: &Span) -> String {
        let source = &self.text[span.clone()];
        let opening = text::clip(source, 200);
        if !opening.bytes().any(|byte| byte < b' ' || byte == 0x7f || byte == 0xc2) {
            return opening;
        }
        text::clip(&text::one_line(&source[..source.floor_char_boundary(2000)]), 200)
    }

    /// `span` of `entry` without its gate lines, with `\n` line endings.
    pub fn without_gates(&self, entry: &Entry, span: &Span) -> String {
        let gates = entry.all_gates().filter(|gate| span.contains(&gate.span.start));
        let cuts =
            gates.map(|gate| self.lines_of(&gate.span)).map(|cut| cut.start.max(span.start)..cut.end.min(span.end));
        let cuts: Vec<_> = cuts.map(|cut| (cut.start - span.start..cut.end - span.start, "")).collect();
        let kept = splice::replace_spans(&self.text[span.clone()], cuts).replace("\r\n", "\n");
        let mut lines: Vec<&str> = kept.trim_end().split(['\n', '\r']).collect();
        lines.dedup_by(|line, before| line.trim().is_empty() && before.trim().is_empty());
        lines.join("\n")
    }

    /// A line for each link definition that `text` uses and does not hold.
    pub(super) fn definitions_for(&self, text: &str) -> String {
        let mut lines = String::new();
        for (name, _) in
            text.split('[').skip(1).filter_map(|rest| rest.split_once(']')).filter(|(_, after)| !after.starts_with('('))
        {
            if let Some((label, target)) = inline::definition(name, &self.outline.definitions) {
                let start = format!("[{label}]:");
                if !text.contains(&start) && !lines.contains(&start) {
                    lines += &format!("\n{start} {target}");
                }
            }
        }
        lines
    }

    /// The lines that `span` touches, with the last line ending. A label that shares its line takes only its own part.
    pub(super) fn lines_of(&self, span: &Span) -> Span {
        let first = self.line_at(span.start);
        let last = self.line_at(span.end);
        let lines = &self.outline.lines;
        if span.start > lines[first].content {
            return self.text[..span.start].trim_end().len()..span.end;
        } else if !self.text[span.end..lines[last].end.max(span.end)].trim().is_empty() {
            return span.start..inline::trimmed(&self.text, span.end..lines[last].end).start;
        }
        lines[first].start..lines.get(last + 1).map_or(self.text.len(), |next| next.start)
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        line_at(&self.outline.lines, offset)
    }
}

pub(super) fn position(text: &str, lines: &[Line], offset: usize) -> (usize, usize) {
    let number = line_at(lines, offset);
    (number + 1, text[lines[number].start.min(offset)..offset].chars().count() + 1)
}

fn line_at(lines: &[Line], offset: usize) -> usize {
    lines.partition_point(|line| line.start <= offset).saturating_sub(1)
}
