//! Everything that `lint` reports: what resolving found, and what takes a look at every file.

use super::diagnostic::{self, Place};
use super::outline::{self, Outline};
use super::{Backlog, Code, Diagnostic, unwrap};

impl Backlog {
    /// By file, then by place.
    pub fn lint(&self) -> Vec<Diagnostic> {
        let mut found = self.diagnostics.clone();
        for (file, text) in self.sources.prose_files() {
            let lines = Outline::of(text).lines;
            let place = Place { file, text, lines: &lines };
            let problem = "This paragraph is hard-wrapped.";
            let remedy = "Run `thirdshift lint --fix` to join it.";
            found.extend(unwrap::joins(text, &lines).into_iter().map(|splices| {
                let notice = place.diagnostic(Code::HardWrapped, &splices[0].span, file, problem, remedy);
                notice.repaired_by("Join the lines", splices, true)
            }));
        }
        let linked = self.sources.linked_breakouts();
        let lines = outline::split("");
        for (file, why) in self.sources.unread.iter().filter(|(file, _)| !linked.contains(&file.as_str())) {
            let place = Place { file, text: "", lines: &lines };
            found.push(place.diagnostic(Code::Unreadable, &(0..0), file, why, "It was left as it is."));
        }
        diagnostic::sort(&mut found);
        found
    }
}
