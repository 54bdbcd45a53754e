//! What an agent hands in at intake, and how code turns it into a record. Doc comments are the agent's manual.

use schemars::JsonSchema;
use serde::Deserialize;

use super::evidence::{self, Said};
use super::record::{Decision, OpenRegion, Provenance, Surface};
use super::{Record, Rigor};
use crate::base::text::one_line;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Submission {
    /// As the brief names it. Empty for a new draft.
    pub item: String,
    /// Drafts and JIRA tickets only: the whole spec in Markdown, under a # title.
    pub spec: String,
    pub goal: String,
    pub exclusions: Vec<String>,
    pub decisions: Vec<Proposed>,
    pub surfaces: Vec<ProposedSurface>,
    /// Shell commands that prove this item, beyond the project's checks.
    pub checks: Vec<String>,
    /// Each is [route, state, frame link, what it must show].
    pub frames: Vec<[String; 4]>,
    /// An image file for each frame, in order.
    pub frame_images: Vec<String>,
    /// Why there are no frames.
    pub no_design: String,
    /// light, standard or thorough, only if the person chose one.
    pub rigor: String,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposed {
    /// An existing row's id replaces that row.
    #[serde(default)]
    pub id: String,
    /// If you asked: the question, word for word.
    pub decision: String,
    #[serde(default)]
    pub resolution: String,
    pub provenance: Provenance,
    /// The person's own typed words, if they settled it without a question.
    #[serde(default)]
    pub quote: String,
    /// Deferred only: no default is safe.
    #[serde(default)]
    pub pauses: bool,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposedSurface {
    pub surface: String,
    /// "decided (D-n)" or "out-of-scope — reason"
    pub disposition: String,
}

impl Submission {
    pub const FIELDS: [&str; 11] = [
        "item",
        "spec",
        "goal",
        "exclusions",
        "decisions",
        "surfaces",
        "checks",
        "frames",
        "frame_images",
        "no_design",
        "rigor",
    ];

    /// Adds to `record`; what is left empty stays as it was. `heard` is all that the person has said, and `fresh`
    /// their answers in this intake, each of which gets a row whether or not the agent lists it.
    /// Returns what the agent should be told, or why nothing may be saved.
    pub fn apply(self, record: &mut Record, heard: &[Said], fresh: &[Said]) -> Result<Vec<String>, String> {
        let mut remarks = Vec::new();
        let mut listed = Vec::new();
        for proposed in self.decisions {
            listed.push(proposed.backed_by(heard));
            remarks.extend(proposed.apply(record, heard)?);
        }
        for question in fresh.iter().filter_map(|said| said.question.as_deref()).map(one_line) {
            if !listed.iter().any(|row| row.provenance.claims_a_person() && row.decision == question) {
                Proposed::answer_to(question).apply(record, heard)?;
            }
        }
        if let Some(check) = self.checks.iter().find(|check| check.trim().contains(['\n', '\r'])) {
            return Err(format!("A check is one line, and this is not: {}", one_line(check)));
        }
        if !self.rigor.trim().is_empty() {
            let rigor = <Rigor as clap::ValueEnum>::from_str(self.rigor.trim(), true);
            record.rigor = Some(rigor.map_err(|_| "rigor must be light, standard, thorough or empty.")?);
        }
        let surfaces = self.surfaces.into_iter().zip(1..).map(|(ProposedSurface { surface, disposition }, number)| {
            Surface { id: format!("S-{number}"), surface, disposition }
        });
        let frames = self.frames.into_iter().zip(1..).map(|([route, state, frame, must_show], number)| {
            super::record::Frame { id: format!("RS-{number}"), route, state, frame, must_show }
        });
        let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        replace(&mut record.surfaces, surfaces);
        replace(&mut record.frames, frames);
        replace(&mut record.exclusions, self.exclusions.into_iter().filter_map(filled));
        replace(&mut record.checks, self.checks.into_iter().filter_map(filled));
        record.goal = filled(self.goal).unwrap_or(std::mem::take(&mut record.goal));
        record.no_design = filled(self.no_design).or(record.no_design.take());
        Ok(remarks)
    }
}

impl Proposed {
    fn answer_to(decision: String) -> Self {
        let (id, resolution, quote) = Default::default();
        Self { id, decision, resolution, provenance: Provenance::UserAnswered, quote, pauses: false }
    }

    fn apply(self, record: &mut Record, heard: &[Said]) -> Result<Option<String>, String> {
        let mut row = self.backed_by(heard);
        let id = self.id.trim().to_uppercase();
        let same_id = record.decisions.iter().position(|old| old.id == id);
        let earlier = same_id.or_else(|| record.decisions.iter().position(|old| old.decision == row.decision));
        row.id = earlier.map_or_else(|| record.next_decision_id(), |at| record.decisions[at].id.clone());
        if let Some(old) = earlier.map(|at| record.decisions[at].clone()) {
            let regions = |region: &OpenRegion| old.provenance == Provenance::Deferred && cites(&old, &region.id);
            let is_the_persons =
                old.provenance.claims_a_person() || record.open_regions.iter().any(|r| regions(r) && r.pauses);
            if is_the_persons && !row.provenance.claims_a_person() {
                return Ok(Some(format!("{} stays as it was: only an answer from the person changes it.", old.id)));
            }
            let others =
                |region: &OpenRegion| record.decisions.iter().any(|row| row.id != old.id && cites(row, &region.id));
            record.open_regions.retain(|region| !regions(region) || others(region));
        }
        if row.decision.is_empty() || row.resolution.is_empty() {
            return Err(format!("\"{}\" needs a decision and a resolution, or an answer that backs it.", row.decision));
        }
        if row.provenance == Provenance::Deferred && !record.open_regions.iter().any(|region| cites(&row, &region.id)) {
            let id = next_id("OR-", record.open_regions.iter().map(|region| &region.id));
            row.resolution = format!("{} ({id})", row.resolution);
            record.open_regions.push(OpenRegion { id, region: row.decision.clone(), pauses: self.pauses });
        }
        let remark = (row.provenance != self.provenance).then(|| {
            format!("{} is recorded as agent-proposed: no answer or message of the person's backs it.", row.id)
        });
        match earlier {
            Some(at) => record.decisions[at] = row,
            None => record.decisions.push(row),
        }
        Ok(remark)
    }

    /// A row that claims a person holds that person's words, never the agent's account of them.
    fn backed_by(&self, heard: &[Said]) -> Decision {
        let decision = one_line(&self.decision);
        let resolution = one_line(&self.resolution);
        let own = Decision { id: String::new(), decision, resolution, provenance: self.provenance };
        if !self.provenance.claims_a_person() {
            return own;
        }
        let (decision, words) = match (evidence::answer_to(heard, &own.decision), evidence::quoted(heard, &self.quote))
        {
            (Some(Said { question: Some(question), words }), _) => (one_line(question), one_line(words)),
            (_, Some(sentences)) => (own.decision.clone(), format!("“{sentences}”")),
            _ => return Decision { provenance: Provenance::AgentProposed, ..own },
        };
        let resolution = match self.provenance {
            Provenance::UserDelegated => format!("{words}; the agent chose: {}", own.resolution),
            _ => words,
        };
        Decision { decision, resolution, ..own }
    }
}

impl Record {
    pub fn next_decision_id(&self) -> String {
        next_id("D-", self.decisions.iter().map(|row| &row.id))
    }
}

fn cites(row: &Decision, id: &str) -> bool {
    let texts = [&row.decision, &row.resolution].into_iter();
    texts
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'))
        .any(|word| word.eq_ignore_ascii_case(id))
}

fn next_id<'a>(prefix: &str, ids: impl Iterator<Item = &'a String>) -> String {
    let highest = ids.filter_map(|id| id.strip_prefix(prefix)?.parse::<u64>().ok()).max();
    format!("{prefix}{}", highest.unwrap_or(0) + 1)
}

fn replace<T>(list: &mut Vec<T>, given: impl Iterator<Item = T>) {
    let given: Vec<T> = given.collect();
    if !given.is_empty() {
        *list = given;
    }
}
