//! Sizing a run to its work: which stages it has, and which signs in the work added them.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::record::Provenance;
use super::wording::words_in;
use super::{Item, Record, Rigor, Stage};
use crate::base::text::{count, one_line};
use crate::rules::review::{signs, stamp};

/// From about two pages on, a spec can contradict itself without its writer noticing.
const LONG_SPEC_WORDS: usize = 800;
/// Each part is a session that has to learn the code again, so two are cheaper built as one.
const SEVERAL_PARTS: usize = 3;
const PART_NAMES: [&str; 5] = ["part", "task", "phase", "milestone", "deliverable"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Course {
    rigor: Rigor,
    pub growth: Vec<Growth>,
    /// The specialists that the record asks for. Others join by the diff, which does not exist yet.
    panel: Vec<String>,
}

/// A stage that a sign in the work adds at standard rigor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Growth {
    pub stage: Stage,
    /// Such as `the spec has 950 words`.
    pub sign: String,
}

impl Course {
    pub fn of(rigor: Rigor, item: &Item, record: &Record) -> Self {
        let growth = if rigor == Rigor::Standard { signs_in(item, record) } else { Vec::new() };
        let panel = if rigor == Rigor::Light { Vec::new() } else { record.review_panel() };
        Self { rigor, growth, panel }
    }

    pub fn with_every_stage() -> Self {
        Self { rigor: Rigor::Thorough, growth: Vec::new(), panel: Vec::new() }
    }

    pub fn includes(&self, stage: Stage) -> bool {
        match stage {
            Stage::Build | Stage::Checks | Stage::CodeReview | Stage::Deliver => true,
            Stage::SpecReview | Stage::Plan => {
                self.rigor == Rigor::Thorough || self.growth.iter().any(|growth| growth.stage == stage)
            }
            Stage::PlanReview | Stage::Verify | Stage::Docs | Stage::Lore => self.rigor == Rigor::Thorough,
        }
    }

    /// For the digest: the rigor, and then what it adds.
    pub fn describe(&self) -> Vec<String> {
        let rigor = match self.rigor {
            Rigor::Light => "light: build, checks and proof, one review; it never grows",
            Rigor::Standard => "standard: build, checks and proof, one review; a large or risky diff adds reviewers",
            Rigor::Thorough => "thorough: every stage, with one reviewer for each dimension",
        };
        let mut lines = vec![rigor.to_owned()];
        lines.extend(self.growth.iter().map(Growth::describe));
        if !self.panel.is_empty() {
            lines.push(format!("the `{}` row asks for specialists: {}", signs::PANEL_ROW, self.panel.join(", ")));
        }
        lines
    }
}

impl Record {
    /// The specialists that it asks for. Whoever wrote the row, a person agrees to it, and it can only add criteria.
    pub fn review_panel(&self) -> Vec<String> {
        let mut panel = Vec::new();
        for row in self.decisions.iter().filter(|row| row.provenance != Provenance::Deferred) {
            let decision = one_line(&row.decision.replace(['-', '`', '*'], " ")).to_lowercase();
            if decision.starts_with(signs::PANEL_ROW) {
                panel.extend(signs::listed_in(&row.resolution));
            }
        }
        panel.sort();
        panel.dedup();
        panel
    }
}

impl Growth {
    /// `a plan, since the spec has 4 parts`
    pub fn describe(&self) -> String {
        format!("a {} is added, since {}", self.stage.name(), self.sign)
    }
}

fn signs_in(item: &Item, record: &Record) -> Vec<Growth> {
    let text = item.text();
    let mut doubts = Vec::new();
    let words = text.split_whitespace().map(words_in).sum();
    if words >= LONG_SPEC_WORDS {
        doubts.push(format!("the spec has {}", count(words, "word")));
    }
    if !record.open_regions.is_empty() {
        doubts.push(format!("the record has {}", count(record.open_regions.len(), "open region")));
    }

    let mut growth = Vec::new();
    let was_reviewed = item.spec.as_ref().is_some_and(|spec| stamp::is_hardened(&spec.text, "spec"));
    if !doubts.is_empty() && !was_reviewed {
        growth.push(Growth { stage: Stage::SpecReview, sign: doubts.join(" and ") });
    }
    let parts = parts_in(&text);
    if parts >= SEVERAL_PARTS {
        growth.push(Growth { stage: Stage::Plan, sign: format!("the spec has {}", count(parts, "part")) });
    }
    growth
}

struct Section {
    level: HeadingLevel,
    /// In lower case.
    title: String,
    /// How many items its outermost lists have.
    items: usize,
}

/// Headings such as `Part 2`, or else the items or the subheadings under a heading such as `Tasks`.
fn parts_in(text: &str) -> usize {
    let sections = sections_of(text);
    let numbered = sections.iter().filter(|section| is_numbered_part(&section.title)).count();
    let listed = sections.iter().enumerate().filter(|(_, section)| lists_parts(&section.title)).map(|(at, list)| {
        let below = sections[at + 1..].iter().take_while(|section| section.level > list.level);
        let next_level = below.filter(|section| section.level as usize == list.level as usize + 1);
        list.items.max(next_level.count())
    });
    listed.fold(numbered, usize::max)
}

fn is_numbered_part(title: &str) -> bool {
    let (name, rest) = title.split_once(' ').unwrap_or_default();
    PART_NAMES.contains(&name) && rest.starts_with(|c: char| c.is_ascii_digit())
}

fn lists_parts(title: &str) -> bool {
    title.trim_end_matches(':').strip_suffix('s').is_some_and(|name| PART_NAMES.contains(&name))
}

fn sections_of(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut is_in_heading = false;
    let mut list_depth = 0;
    for event in Parser::new(text) {
        match (event, sections.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                sections.push(Section { level, title: String::new(), items: 0 });
                is_in_heading = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => is_in_heading = false,
            (Event::Text(words), Some(section)) if is_in_heading => section.title += &words.to_lowercase(),
            (Event::Start(Tag::List(_)), _) => list_depth += 1,
            (Event::End(TagEnd::List(_)), _) => list_depth -= 1,
            (Event::Start(Tag::Item), Some(section)) if list_depth == 1 => section.items += 1,
            _ => {}
        }
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_what_the_spec_calls_parts() {
        for (text, parts) in [
            ("# A\n## Part 1: x\n## Part 2\n## **Phase 3**\n", 3),
            ("# A\r\n## Tasks:\r\n- [ ] a\r\n  - inner\r\n- [ ] b\r\n## Notes\r\n- c\r\n", 2),
            ("## Deliverables\n### API\n#### Errors\n### CLI\n### Docs\n## Risks\n### One\n", 3),
            ("# Bug\n## Steps to reproduce\n1. a\n2. b\n3. c\n## Task list view\n", 0),
            ("```\n## Part 1\n## Part 2\n## Part 3\n```\n", 0),
        ] {
            assert_eq!(parts_in(text), parts, "{text}");
        }
    }

    #[test]
    fn text_without_spaces_has_words_too() {
        assert_eq!([words_in("night"), words_in("夜间任务列表")], [1, 3]);
    }
}
