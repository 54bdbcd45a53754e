//! The decision record: second-shift's format, plus the goal, the exclusions and the item's text as it stood.

mod answer;
mod blocks;
mod lint;
mod parse;
mod write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::lint::Violation;
use super::{Item, Rigor, layout};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub title: String,
    pub goal: String,
    pub exclusions: Vec<String>,
    pub rigor: Option<Rigor>,
    pub decisions: Vec<Decision>,
    pub open_regions: Vec<OpenRegion>,
    pub surfaces: Vec<Surface>,
    /// Shell command lines, on top of the project's checks.
    pub checks: Vec<String>,
    pub frames: Vec<Frame>,
    /// The reason in `Design: none — reason`.
    pub no_design: Option<String>,
    /// Everything else in the file, as Markdown.
    pub notes: String,
    /// [`Item::text`] when the record was written. Empty in second-shift's records.
    pub item_text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// `D-1`
    pub id: String,
    pub decision: String,
    pub resolution: String,
    pub provenance: Provenance,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::EnumIter, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Provenance {
    UserAnswered,
    UserDelegated,
    CodebaseDerived,
    TicketSourced,
    Deferred,
    AgentProposed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenRegion {
    /// `OR-1`
    pub id: String,
    pub region: String,
    /// `pause-and-ask`; otherwise `reversible-default-and-flag`.
    pub pauses: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surface {
    /// `S-1`
    pub id: String,
    pub surface: String,
    /// `decided (D-1)` or `out-of-scope — reason`.
    pub disposition: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    /// `RS-1`
    pub id: String,
    pub route: String,
    pub state: String,
    pub frame: String,
    pub must_show: String,
}

impl Record {
    /// The record of an item with nothing to ask. It holds only the item's own words.
    pub fn minimal(item: &Item) -> Self {
        let item_text = item.text();
        let lines = layout::canonical(layout::without_front_matter(&layout::plain_lines(&item_text)));
        let lines: Vec<&str> = lines.split("```").step_by(2).flat_map(str::lines).collect();
        let prose = |line: &&&str| !line.is_empty() && !line.starts_with(['#', '<', '|']);
        let opening = under_heading(&lines, &["goal", "goals"]).chain(lines.iter().filter(prose).copied()).next();
        let goal = opening.map_or_else(|| item.title.clone(), unmarked);
        let labelled = lines.iter().filter_map(|line| labelled_exclusion(line));
        let exclusions = under_heading(&lines, EXCLUDING).map(unmarked).chain(labelled).collect();
        Self { title: item.title.clone(), goal, exclusions, item_text, ..Self::default() }
    }

    /// The blocks of an item's text, one to a line, that its title, the goal and the exclusions do not already say.
    pub fn rest_of(&self, text: &str) -> Vec<String> {
        let is_said = |line: &str| {
            let words = labelled_exclusion(line).unwrap_or_else(|| unmarked(line));
            words == self.goal || self.exclusions.contains(&words)
        };
        let is_bookkeeping = |line: &str| {
            line.starts_with("**Imported from:** `") && line.matches('`').count() == 2 && line.ends_with('`')
        };
        let lines = layout::canonical(text);
        let has_heading = lines.starts_with('#') && lines.trim_start_matches('#').starts_with(' ');
        let below_title = lines.lines().skip(usize::from(has_heading));
        below_title
            .filter(|line| !line.trim().is_empty() && !is_said(line) && !is_bookkeeping(line))
            .map(Into::into)
            .collect()
    }

    /// Whether it holds nothing for an agent but a goal that `text` states too.
    pub fn only_repeats(&self, text: &str) -> bool {
        let bare = Self {
            title: self.title.clone(),
            goal: self.goal.clone(),
            rigor: self.rigor,
            item_text: self.item_text.clone(),
            ..Self::default()
        };
        *self == bare && text.contains(&self.goal)
    }

    /// With `clean` applied to all its prose. Commands stay.
    pub fn redacted(mut self, clean: impl Fn(&str) -> String) -> Self {
        let shown = clean(&self.item_text);
        if shown != self.item_text {
            self.item_text = format!("{shown}\n\n{}", redaction_note(&self.item_text));
        }
        let texts = [&mut self.title, &mut self.goal, &mut self.notes]
            .into_iter()
            .chain(&mut self.exclusions)
            .chain(&mut self.no_design)
            .chain(self.decisions.iter_mut().flat_map(|row| [&mut row.decision, &mut row.resolution]))
            .chain(self.open_regions.iter_mut().map(|row| &mut row.region))
            .chain(self.surfaces.iter_mut().flat_map(|row| [&mut row.surface, &mut row.disposition]))
            .chain(
                self.frames
                    .iter_mut()
                    .flat_map(|row| [&mut row.route, &mut row.state, &mut row.frame, &mut row.must_show]),
            );
        texts.for_each(|text| *text = clean(text));
        self
    }

    /// Whether the item's words have changed since the record was written.
    pub fn is_outdated_for(&self, item: &Item) -> bool {
        !self.item_text.is_empty()
            && layout::canonical(&self.item_text) != layout::canonical(&item.text())
            && !self.is_redacted_from(item)
    }

    /// Whether it quotes exactly this item's text, less its secrets.
    pub fn is_redacted_from(&self, item: &Item) -> bool {
        self.item_text.contains(&redaction_note(&item.text()))
    }
}

impl Provenance {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The ledger's Kind column.
    pub fn kind(self) -> &'static str {
        match self {
            Self::UserAnswered | Self::UserDelegated => "intent",
            Self::CodebaseDerived | Self::TicketSourced => "fact",
            Self::Deferred => "open",
            Self::AgentProposed => "proposal",
        }
    }

    pub fn claims_a_person(self) -> bool {
        matches!(self, Self::UserAnswered | Self::UserDelegated)
    }
}

const EXCLUDING: &[&str] = &["out of scope", "non-goals", "non-goal", "exclusions", "not in scope"];
const PAUSE: &str = "pause-and-ask";
const DEFAULT_AND_FLAG: &str = "reversible-default-and-flag";

fn redaction_note(text: &str) -> String {
    format!("(Redacted from the text with SHA-256 {}.)", crate::base::text::sha256(text.as_bytes()))
}

fn under_heading<'a>(lines: &'a [&'a str], titles: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let is_wanted = |line: &str| line.starts_with('#') && titles.contains(&parse::bare(line).as_str());
    let after = lines.iter().copied().skip_while(move |line| !is_wanted(line)).skip(1);
    after.take_while(|line| !line.starts_with('#')).filter(|line| !line.is_empty())
}

/// What follows a label such as `Out of scope:`.
fn labelled_exclusion(line: &str) -> Option<String> {
    let line = unmarked(line);
    let (label, rest) = line.split_once(':')?;
    (EXCLUDING.contains(&label.to_lowercase().as_str()) && !rest.is_empty()).then(|| rest.trim().to_owned())
}

fn unmarked(line: &str) -> String {
    line.trim_start().trim_start_matches("- ").replace("**", "")
}
