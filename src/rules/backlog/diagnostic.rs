//! What is wrong, where, and what to do about it.

use serde::Serialize;

use super::outline::Line;
use super::{Document, Index, Span, Splice, document};
use crate::base::order::Order;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub file: String,
    pub span: Span,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The unit or entry that it is about, else the file.
    pub title: String,
    pub problem: String,
    pub remedy: String,
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Notice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    MissingRequires,
    EmptyRequires,
    TextInRequires,
    BadExternal,
    UnknownTarget,
    AmbiguousTarget,
    DraftTarget,
    ShippedTarget,
    AllSlicesShipped,
    Cycle,
    RequiresItself,
    ConflictMarkers,
    MistypedHeading,
    RunawayBlock,
    GateInBreakout,
    MissingBreakout,
    ProseOnlySection,
    UnreadWork,
    UnlistedSlices,
    IgnoredGate,
    UnclosedBlock,
    HardWrapped,
    Unreadable,
    DuplicateTitle,
    UnknownPriority,
}

/// Splices into the diagnostic's file. Each repair stands alone: apply one, then resolve again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Repair {
    pub label: String,
    pub splices: Vec<Splice>,
    /// Whether `lint --fix` makes it. A guess at what was meant is not safe.
    pub safe: bool,
}

/// A file that diagnostics can point into.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a str,
    pub text: &'a str,
    pub lines: &'a [Line],
}

impl Place<'_> {
    pub fn diagnostic(self, code: Code, span: &Span, title: &str, problem: &str, remedy: &str) -> Diagnostic {
        let (line, column) = document::position(self.text, self.lines, span.start);
        let is_notice = matches!(
            code,
            Code::MissingBreakout
                | Code::ProseOnlySection
                | Code::UnreadWork
                | Code::UnlistedSlices
                | Code::IgnoredGate
                | Code::UnclosedBlock
                | Code::HardWrapped
                | Code::Unreadable
                | Code::DuplicateTitle
                | Code::UnknownPriority
        );
        Diagnostic {
            severity: if is_notice { Severity::Notice } else { Severity::Error },
            code,
            file: self.file.into(),
            span: span.clone(),
            line,
            column,
            title: title.into(),
            problem: problem.into(),
            remedy: remedy.into(),
            repair: None,
        }
    }
}

/// By file, the indexes first, then by place.
pub(super) fn sort(diagnostics: &mut [Diagnostic]) {
    fn order(found: &Diagnostic) -> (usize, &str, usize) {
        (Index::of_file(&found.file).map_or(Index::ALL.len(), |index| index as usize), &found.file, found.span.start)
    }
    diagnostics.order_by(|a, b| order(a).cmp(&order(b)));
}

impl Document {
    pub(super) fn place(&self) -> Place<'_> {
        Place { file: self.index.file(), text: &self.text, lines: &self.outline.lines }
    }
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(super) fn repaired_by(self, label: impl Into<String>, splices: Vec<Splice>, safe: bool) -> Self {
        Self { repair: Some(Repair { label: label.into(), splices, safe }), ..self }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}: {}: {} {}", self.file, self.line, self.title, self.problem, self.remedy)
    }
}
