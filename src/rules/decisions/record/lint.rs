//! The rules that join one row of a record to another.

use serde::Serialize;

use super::parse::{Reader, after_dash, cited};
use super::{Provenance, Record};
use crate::base::failure::{Failure, Reason, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Violation {
    pub line: usize,
    pub message: String,
}

impl Record {
    /// A lint-clean record. Otherwise exit 3, with each violation at its place in `path`.
    pub fn parse_clean(path: &str, text: &str) -> Result<Self> {
        let (record, violations) = Self::parse(text);
        if violations.is_empty() {
            return Ok(record);
        }
        let lines = violations.iter().take(20).map(|found| format!("\n{path}:{}: {}.", found.line, found.message));
        Err(Failure::new(Reason::NotAgreed, format!("The decision record needs fixing:{}", lines.collect::<String>())))
    }

    /// A project with a design provider needs frames, or the reason why there are none.
    pub fn declares_design(&self) -> bool {
        !self.frames.is_empty() || self.no_design.is_some()
    }
}

impl Reader {
    pub(super) fn lint(&mut self) {
        let cites_declared = |text: &str, prefix: &str| {
            let cited = cited(text, prefix);
            !cited.is_empty() && cited.iter().all(|id| self.places.iter().any(|(declared, _)| declared == id))
        };
        let decisions = self.record.decisions.iter().filter_map(|row| {
            let text = format!("{} {}", row.decision, row.resolution);
            let fault = match row.provenance {
                Provenance::TicketSourced if !text.contains("https://") => "needs the https link to its source",
                Provenance::Deferred if !cites_declared(&text, "OR-") => "must name a declared open region, as OR-n",
                _ => return None,
            };
            Some((&row.id, fault))
        });
        let surfaces = self.record.surfaces.iter().filter_map(|row| {
            let disposition = row.disposition.trim_start_matches(['`', '*']).to_lowercase();
            let fault = match disposition.replacen(' ', "-", 2).strip_prefix("out-of-scope") {
                Some(reason) if after_dash(reason).is_empty() => "is out of scope, and needs a reason after a dash",
                Some(_) => return None,
                None if !disposition.starts_with("decided") => "must be `decided (D-n)` or `out-of-scope — reason`",
                None if !cites_declared(&disposition, "D-") => "must name a declared decision, as `decided (D-n)`",
                None => return None,
            };
            Some((&row.id, fault))
        });
        let has_pipe = |row: &&super::Frame| {
            [&row.route, &row.state, &row.frame, &row.must_show].iter().any(|cell| cell.contains('|'))
        };
        let frames = self.record.frames.iter().filter(has_pipe).map(|row| (&row.id, "may not hold a `|`"));
        for (id, fault) in decisions.chain(surfaces).chain(frames) {
            let line = self.places.iter().find(|(own, _)| own == id).map_or(1, |(_, line)| *line);
            self.violations.push(Violation { line, message: format!("{id} {fault}") });
        }
    }
}
