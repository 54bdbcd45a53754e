//! All the safe repairs at once.

use rustc_hash::FxHashMap;

use super::Edit;
use crate::rules::backlog::outline::Outline;
use crate::rules::backlog::{Backlog, Code, Index, apply_splices, unwrap};

impl Backlog {
    pub fn repair(&self) -> Edit {
        self.repair_errors().unwrapped()
    }

    /// Repairs of one line would overlap, so each line's are worked out together.
    pub fn repair_errors(&self) -> Edit {
        let mut edit = self.edit();
        for index in Index::ALL.into_iter().filter(|index| self.refuse_conflicts(*index).is_ok()) {
            let safe = self.errors().filter(|e| e.file == index.file() && e.repair.as_ref().is_some_and(|r| r.safe));
            let faults: FxHashMap<usize, Code> = safe.map(|error| (error.span.start, error.code)).collect();
            let document = self.sources.document(index);
            let mut splices = Vec::new();
            let slices = document.entries.iter().flat_map(|entry| &entry.slices).map(|slice| &slice.gates);
            for gates in document.entries.iter().map(|entry| &entry.gates).chain(slices) {
                for gate in gates {
                    let fault = |at: &usize| faults.get(&gate.items[*at].span.start);
                    let mut positions: Vec<usize> = (0..gate.items.len()).filter(|at| fault(at).is_some()).collect();
                    if !positions.is_empty() {
                        splices.extend(document.drop_items(gate, &positions));
                    }
                    positions.retain(|at| fault(at) == Some(&Code::TextInRequires));
                    if !positions.is_empty() {
                        splices.push(document.copy_to_external(gates, gate, &positions));
                    }
                }
            }
            edit.splice(index.file(), &splices);
        }
        edit
    }
}

impl Edit {
    pub(super) fn unwrapped(mut self) -> Self {
        let mut repaired = std::mem::take(&mut self.files);
        for (file, text) in self.before.prose_files() {
            let repaired = repaired.iter().position(|(changed, _)| changed == file).map(|at| repaired.remove(at).1);
            let text = repaired.as_deref().unwrap_or(text);
            let joins = unwrap::joins(text, &Outline::of(text).lines);
            if repaired.is_some() || !joins.is_empty() {
                self.files.push((file.into(), apply_splices(text, joins.iter().flatten())));
            }
        }
        self
    }
}
