//! The shape of `ready --json`. Nightshift's keys keep their meaning and order.

use serde::Serialize;

use super::{Backlog, Class, Code, Index, Ranking, UnitId};
use crate::rules::priority::Priority;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    pub indexes: Indexes,
    pub ready: Vec<Ready<'a>>,
    pub blocked: Vec<Blocked<'a>>,
    pub external: Vec<External<'a>>,
    pub exploring: Vec<Draft<'a>>,
    pub structural_errors: Vec<StructuralError<'a>>,
    pub notices: Vec<String>,
    #[serde(flatten)]
    pub ranking: Ranking,
}

#[derive(Debug, Serialize)]
pub struct Indexes {
    pub found: Vec<Index>,
    pub missing: Vec<Index>,
}

#[derive(Debug, Serialize)]
pub struct Ready<'a> {
    pub index: Index,
    pub title: &'a str,
    pub excerpt: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Priority::is_usual")]
    pub priority: Priority,
}

#[derive(Debug, Serialize)]
pub struct Blocked<'a> {
    pub index: Index,
    pub title: &'a str,
    pub blockers: Vec<String>,
    pub externals: &'a [String],
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct External<'a> {
    pub index: Index,
    pub title: &'a str,
    pub primitives: &'a [String],
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct Draft<'a> {
    pub index: Index,
    pub title: &'a str,
    pub link: Option<&'a str>,
    pub excerpt: String,
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct StructuralError<'a> {
    /// The index of the entry, which is not `file` for an error in a breakout.
    pub index: Index,
    pub title: &'a str,
    pub problem: &'a str,
    pub remedy: &'a str,
    pub code: Code,
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

impl Backlog {
    pub fn report(&self) -> Report<'_> {
        let (found, missing) = Index::ALL.into_iter().partition(|index| self.sources.has(*index));
        let about = |id: UnitId| (self.units[id].entry.index, self.units[id].title.as_str(), self.line(id));
        let ready = self.in_class(Class::Ready).map(|id| {
            let (index, title, line) = about(id);
            Ready { index, title, excerpt: self.excerpt(id), line, priority: self.entry(id).priority }
        });
        let blocked = self.in_class(Class::Blocked).map(|id| {
            let (index, title, line) = about(id);
            let unit = &self.units[id];
            let blockers = unit.blockers.iter().map(|blocker| self.label(*blocker)).collect();
            Blocked { index, title, blockers, externals: &unit.externals, line }
        });
        let external = self.in_class(Class::External).map(|id| {
            let (index, title, line) = about(id);
            External { index, title, primitives: &self.units[id].externals, line }
        });
        Report {
            indexes: Indexes { found, missing },
            ready: ready.collect(),
            blocked: blocked.collect(),
            external: external.collect(),
            exploring: self.draft_reports(),
            structural_errors: self.error_reports(),
            notices: self.diagnostics.iter().filter(|found| !found.is_error()).map(ToString::to_string).collect(),
            ranking: self.recommend(),
        }
    }

    pub fn draft_reports(&self) -> Vec<Draft<'_>> {
        let features = self.sources.document(Index::Features);
        let drafts = self.drafts().map(|draft| Draft {
            index: Index::Features,
            title: &draft.title,
            link: draft.link.as_deref(),
            excerpt: features.excerpt(&draft.opening),
            line: features.position(draft.span.start).0,
        });
        drafts.collect()
    }

    pub fn error_reports(&self) -> Vec<StructuralError<'_>> {
        let mut owners = rustc_hash::FxHashMap::default();
        if self.errors().any(|error| error.code == Code::GateInBreakout) {
            owners.extend(
                self.ids().filter_map(|id| Some((self.entry(id).breakout.as_deref()?, self.units[id].entry.index))),
            );
        }
        let errors = self.errors().map(|error| StructuralError {
            index: Index::of_file(&error.file).unwrap_or_else(|| owners[error.file.as_str()]),
            title: &error.title,
            problem: &error.problem,
            remedy: &error.remedy,
            code: error.code,
            file: &error.file,
            line: error.line,
            column: error.column,
        });
        errors.collect()
    }
}
