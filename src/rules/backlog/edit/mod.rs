//! Planning a change to the backlog: a request in, the new text of each file out.
//!
//! An edit lists its files so that stopping after any of them loses nothing, and planning the same request again
//! finishes it. That is how both a crash and an editor's change in between are met.

mod add;
mod graduate;
mod import;
mod placing;
mod prose;
mod repair;
mod scaffold;
mod ship;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::add::{Addition, Gates};
pub use self::graduate::Graduation;
pub use self::import::IMPORTED_LIST;
pub use self::scaffold::Scaffold;
pub use self::ship::Shipment;
use super::{Backlog, Code, Index, Sources, Splice, apply_splices};
use crate::base::failure::{Failure, Result};
use crate::rules::import::Task;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Init(Scaffold),
    Add(Addition),
    Import(Vec<Task>),
    Ship(Shipment),
    Graduate(Graduation),
    /// Every safe repair.
    Repair,
    Unwrap,
}

#[derive(Debug, Clone)]
pub struct Edit {
    /// What it was planned on.
    pub before: Sources,
    /// Each changed file and its new text, in the order to write them.
    pub files: Vec<(String, String)>,
    pub subject: Option<Subject>,
    /// The units that were not ready before, and now are.
    pub became_ready: Vec<String>,
    /// What the subject waits for. If it shipped, what it was still waiting for.
    pub waits_for: Vec<String>,
    /// The titles that an import added, and what it could not carry as it was.
    pub imported: Vec<String>,
    pub notes: Vec<String>,
}

/// The unit or entry that an edit is about, named so that no prefix or namesake can take its place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub index: Index,
    pub title: String,
    pub line: usize,
    /// How many of that title stand before it, and how many there are.
    namesakes: (usize, usize),
}

impl Backlog {
    pub fn plan(&self, request: &Request) -> Result<Edit> {
        self.plan_rest(request, None)
    }

    /// `begun` is the subject of an earlier plan of this request, some of whose files may have been written.
    pub fn plan_rest(&self, request: &Request, begun: Option<&Subject>) -> Result<Edit> {
        match request {
            Request::Init(scaffold) => Ok(self.scaffold(scaffold)),
            Request::Add(addition) => self.add(addition),
            Request::Import(tasks) => self.import(tasks),
            Request::Ship(shipment) => self.ship(shipment, begun),
            Request::Graduate(graduation) => self.graduate(graduation, begun),
            Request::Repair => Ok(self.repair()),
            Request::Unwrap => Ok(self.edit().unwrapped()),
        }
    }

    fn edit(&self) -> Edit {
        Edit {
            before: self.sources.clone(),
            files: vec![],
            subject: None,
            became_ready: vec![],
            waits_for: vec![],
            imported: vec![],
            notes: vec![],
        }
    }

    /// Between conflict markers, nobody can tell which side an edit belongs to.
    fn refuse_conflicts(&self, index: Index) -> Result<()> {
        match self.sources.document(index).diagnostics.iter().find(|found| found.code == Code::ConflictMarkers) {
            Some(at) => Err(Failure::usage(format!("{}:{}: {} {}", at.file, at.line, at.problem, at.remedy))),
            None => Ok(()),
        }
    }

    /// The backlog after `edit`, unless that has an error that this one does not.
    fn checked(&self, edit: &Edit) -> Result<Backlog> {
        let after = Backlog::resolve(edit.after());
        // Titles name the size of a cycle, and the problem its members.
        let known: FxHashSet<_> = self.errors().map(|error| (&error.title, error.code == Code::Cycle)).collect();
        let cycles: Vec<_> = self.errors().filter(|error| error.code == Code::Cycle).map(|e| &e.problem).collect();
        let is_new = |error: &&super::Diagnostic| match error.code {
            Code::Cycle => !cycles.contains(&&error.problem),
            _ => !known.contains(&(&error.title, false)),
        };
        let refusal = after.errors().find(is_new).map(|error| format!("{error}"));
        refusal
            .map_or(Ok(after), |error| Err(Failure::usage(format!("Nothing was changed, as it would cause {error}"))))
    }
}

impl Edit {
    pub fn after(&self) -> Sources {
        let mut sources = self.before.clone();
        self.files.iter().for_each(|(file, text)| sources.set(file, text.clone()));
        sources
    }

    /// The file as the edit has it so far.
    fn text(&self, file: &str) -> Option<&str> {
        let changed = self.files.iter().find(|(changed, _)| changed == file);
        changed.map(|(_, text)| text.as_str()).or_else(|| self.before.text(file))
    }

    fn put(&mut self, file: &str, text: String) {
        match self.files.iter_mut().find(|(changed, _)| changed == file) {
            Some((_, old)) => *old = text,
            None => self.files.push((file.into(), text)),
        }
    }

    fn splice(&mut self, file: &str, splices: &[Splice]) {
        if !splices.is_empty() {
            self.put(file, apply_splices(self.text(file).unwrap_or_default(), splices));
        }
    }
}

impl Subject {
    /// `namesakes` are the places of all that have the title, `own` among them.
    fn new(index: Index, title: &str, line: usize, own: usize, namesakes: &[usize]) -> Self {
        let before = namesakes.iter().take_while(|other| **other != own).count();
        Self { index, title: title.into(), line, namesakes: (before, namesakes.len()) }
    }

    /// `None` once one of them is gone, as the edit's last file has then been written.
    fn among(&self, namesakes: &[usize]) -> Option<usize> {
        namesakes.get(self.namesakes.0).copied().filter(|_| namesakes.len() >= self.namesakes.1)
    }
}
