//! One item, as the report, `show`, the end of a run and a pull request tell of it.

use super::{FindingReport, ItemQuestion, ItemReport, ProofReport, ReviewReport, Standing, TestSide};
use crate::base::outline::Outline;
use crate::base::text::{clip, count, first_few, one_line, short_id};
use crate::system::git::FileSize;
use crate::work::run::change::Explanation;

/// Of a builder's or a reviewer's remark, in a brief card.
const LONGEST_REMARK: usize = 500;
/// Whose output a brief card shows.
const MOST_TESTS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Long lists and texts are cut, and outputs are down to the lines that tell.
    Brief,
    Full,
}

impl ItemReport {
    /// For an item that is shown alone: it also says what to do with it.
    pub fn outline_alone(&self, out: &mut Outline, detail: Detail) {
        out.heading(&self.title);
        self.outline_standing(out, detail);
        super::to_do::commands(out, std::slice::from_ref(self));
        self.outline_evidence(out, detail);
        if !self.questions.is_empty() {
            out.fact("Answer", "`thirdshift report --decide`");
        }
        self.outline_notes(out, detail);
        if !self.timings.is_empty() {
            out.fact("Time", &self.timings.join(", "));
        }
    }

    /// For an item in a report, which has said what to do and leaves timings to its end.
    pub fn outline(&self, out: &mut Outline) {
        out.heading(&self.title);
        self.outline_standing(out, Detail::Brief);
        self.outline_evidence(out, Detail::Brief);
        self.outline_notes(out, Detail::Brief);
    }

    /// What changed, and the grounds for trusting that.
    pub fn outline_evidence(&self, out: &mut Outline, detail: Detail) {
        self.outline_change(out, detail);
        if let Some(commit) = &self.checked {
            let colour = |green| if green { "green" } else { "red" };
            let each: Vec<String> = self.checks.iter().map(|it| format!("{} {}", it.name, colour(it.green))).collect();
            let each = if each.is_empty() { "none ran".into() } else { each.join(", ") };
            let unchecked = self.gap().map(|gap| format!("; {gap}")).unwrap_or_default();
            out.fact("Checks", &format!("{each} at {}{unchecked}", short_id(commit)));
        }
        if let Some(ci) = &self.ci {
            out.fact("CI", &format!("{}. {}", <&str>::from(ci.state), ci.detail));
        }
        if let Some(proof) = &self.proof {
            outline_proof(out, proof, detail);
        }
        if let Some(review) = &self.review {
            outline_review(out, review, detail);
        }
        out.list("Flagged", detail.list(self.flags.iter().cloned()));
        out.list("For you to decide", detail.list(self.questions.iter().map(|it| it.describe(detail))));
        let agents = [("built", &self.built_by), ("reviewed", &self.reviewed_by)];
        let agents = agents.iter().filter_map(|(did, agent)| Some(format!("{did} by {}", agent.as_ref()?)));
        let agents = agents.collect::<Vec<_>>().join(", ");
        if !agents.is_empty() {
            out.fact("Agents", &agents);
        }
        out.fact("Cost", &self.effort);
    }

    /// `2 files, +40 -3`. `None` if it changes none.
    pub fn size(&self) -> Option<String> {
        let added: u32 = self.files.iter().map(|file| file.added).sum();
        let removed: u32 = self.files.iter().map(|file| file.removed).sum();
        (!self.files.is_empty()).then(|| format!("{}, +{added} -{removed}", count(self.files.len(), "file")))
    }

    /// `unchecked: api/Tree.cs`. It goes wherever the checks are called green.
    pub(super) fn gap(&self) -> Option<String> {
        let files = first_few(self.unchecked.iter().cloned()).join(", ");
        (!files.is_empty()).then(|| format!("unchecked: {files}"))
    }

    fn outline_standing(&self, out: &mut Outline, detail: Detail) {
        let place = self.url.as_ref().unwrap_or(&self.branch);
        out.line(&match self.standing {
            Standing::ToMerge => {
                format!("Delivered {place}. It waits for a merge into {}{}.", self.into, self.footing())
            }
            Standing::Replaced => "A later run has taken its place.".into(),
            Standing::Merged => "It is merged.".into(),
            Standing::Done => self.cause.clone(),
            standing => format!("{}: {}", standing.label(), self.cause),
        });
        out.output("Its output", if detail == Detail::Full { &self.output } else { &self.output_excerpt });
        if let Some(command) = &self.way_on {
            out.fact("To go on", &super::to_do::as_code(command));
        }
        if self.standing == Standing::Parked && !self.key.is_empty() && !self.files.is_empty() {
            super::to_do::instead_of_a_merge(out, &self.key, "it");
        }
    }

    /// `, on top of One + Two`, or nothing.
    pub(super) fn footing(&self) -> String {
        match first_few(self.on_top_of.iter().cloned()).join(" + ") {
            titles if titles.is_empty() => titles,
            titles => format!(", on top of {titles}"),
        }
    }

    fn outline_change(&self, out: &mut Outline, detail: Detail) {
        match &self.changes[..] {
            [Explanation { what, why }] => {
                out.fact("What changed", what);
                if !why.is_empty() {
                    out.fact("Why", &detail.text(why));
                }
            }
            several => {
                out.list("What changed", detail.list(several.iter().map(|it| format!("{}. {}", it.what, it.why))))
            }
        }
        out.list(&self.size().unwrap_or_default(), detail.list(self.files.iter().map(describe_file)));
    }

    fn outline_notes(&self, out: &mut Outline, detail: Detail) {
        out.list("Notes", detail.list(self.notes.iter().cloned()));
        // The first line of an item that is to be merged has named its branch.
        if let Some(head) = self.head.as_ref().filter(|_| self.standing != Standing::ToMerge || detail == Detail::Full)
        {
            out.fact("Branch", &format!("{} at {}", self.branch, short_id(head)));
        }
    }
}

fn outline_proof(out: &mut Outline, proof: &ProofReport, detail: Detail) {
    out.fact("Proof", &format!("{}. {}", proof.verdict(), proof.why));
    let shown = if detail == Detail::Full { proof.tests.len() } else { MOST_TESTS };
    for (test, number) in proof.tests.iter().zip(1..).take(shown) {
        let which = if proof.tests.len() > 1 { format!(" (test {number})") } else { String::new() };
        for (when, side) in [("Before", &test.before), ("After", &test.after)] {
            if let Some(TestSide { excerpt, output, .. }) = side {
                out.output(&format!("{when} the change{which}"), if detail == Detail::Full { output } else { excerpt });
            }
        }
    }
}

fn outline_review(out: &mut Outline, review: &ReviewReport, detail: Detail) {
    let describe = |FindingReport { place, status, summary, evidence, .. }: &FindingReport| match detail {
        Detail::Brief => format!("{place} ({status}): {summary}"),
        Detail::Full => format!("{place} ({status}): {summary} Evidence: {evidence}"),
    };
    out.fact("Review", &review.verdict);
    out.list("Reviewer ran", detail.list(review.ran.iter().cloned()));
    out.list("Reviewer found", detail.list(review.findings.iter().map(describe)));
    out.list("Not met", detail.list(review.unmet.iter().cloned()));
}

fn describe_file(FileSize { path, renamed_from, added, removed, is_binary }: &FileSize) -> String {
    let size = if *is_binary { "(binary)".into() } else { format!("+{added} -{removed}") };
    let origin = renamed_from.as_ref().map(|old| format!(", was {old}")).unwrap_or_default();
    format!("{path} {size}{origin}")
}

impl ItemQuestion {
    pub(super) fn describe(&self, detail: Detail) -> String {
        let start = if self.is_lesson { "Add this lesson? " } else { "" };
        match detail {
            Detail::Full if !self.detail.is_empty() => format!("{start}{} ({})", self.text, self.detail),
            _ => format!("{start}{}", self.text),
        }
    }
}

impl Detail {
    fn text(self, text: &str) -> String {
        match self {
            Self::Brief => clip(&one_line(text), LONGEST_REMARK),
            Self::Full => text.into(),
        }
    }

    fn list(self, texts: impl Iterator<Item = String>) -> Vec<String> {
        let texts: Vec<String> = texts.map(|text| self.text(&text)).collect();
        match self {
            Self::Brief => first_few(texts.into_iter()),
            Self::Full => texts,
        }
    }
}
