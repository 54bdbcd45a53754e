//! What agents reply in a review, and what makes a reply usable. Doc comments here are read by the model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// "Looks good" and its kin are shorter than this.
const SHORTEST_NOTE: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub verdicts: Vec<DimensionVerdict>,
    #[serde(default)]
    pub findings: Vec<Claim>,
    /// Only when you were given decisions to score.
    #[serde(default)]
    pub rows: Vec<RowScore>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DimensionVerdict {
    pub dimension: String,
    pub clean: bool,
    /// What you checked.
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub dimension: String,
    /// Relative to the working folder.
    pub file: String,
    /// In the file as it now stands.
    pub line: u32,
    pub severity: Severity,
    /// One sentence.
    pub summary: String,
    pub evidence: String,
    /// The number of the earlier finding that this one repeats, if any.
    #[serde(default)]
    pub repeats: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Blocking,
    Minor,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowScore {
    pub id: String,
    pub score: Score,
    pub evidence: String,
}

// Where shards disagree, the later variant wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Score {
    Undeterminable,
    Honored,
    Departed,
    Violated,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rulings {
    pub rulings: Vec<Ruling>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    /// The claim's number.
    pub finding: u32,
    pub ruling: Judgement,
    pub within_agreement: bool,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Judgement {
    Confirmed,
    Refuted,
    JudgementCall,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repair {
    /// What you changed, as a commit's subject.
    pub summary: String,
    pub fixes: Vec<Fix>,
    /// Only when you were asked for edits.
    #[serde(default)]
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// The finding's number.
    pub finding: u32,
    pub fixed: bool,
    /// How, or why not.
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    pub old: String,
    pub new: String,
}

impl Report {
    pub fn validate(&self, dimensions: &[&str], rows: &[&str]) -> Result<(), String> {
        once_each("verdict", dimensions, self.verdicts.iter().map(|verdict| verdict.dimension.as_str()))?;
        if !rows.is_empty() {
            once_each("score", rows, self.rows.iter().map(|row| row.id.as_str()))?;
            self.rows.iter().try_for_each(|row| filled(&row.evidence, "evidence of a score"))?;
        }
        for claim in &self.findings {
            if !dimensions.contains(&claim.dimension.as_str()) {
                return Err(format!("a finding is under `{}`, which is not one of your dimensions", claim.dimension));
            }
            filled(&claim.file, "file of a finding")?;
            filled(&claim.summary, "summary of a finding")?;
            filled(&claim.evidence, "evidence of a finding")?;
        }
        for DimensionVerdict { dimension, clean, note } in &self.verdicts {
            if note.trim().chars().count() < SHORTEST_NOTE {
                return Err(format!("the note on `{dimension}` does not say what was checked"));
            }
            if *clean == self.findings.iter().any(|c| c.dimension == *dimension && c.severity == Severity::Blocking) {
                return Err(format!("`{dimension}` must be clean exactly when it has no blocking finding"));
            }
        }
        Ok(())
    }
}

impl Rulings {
    pub fn validate(&self, claims: &[u32]) -> Result<(), String> {
        once_each("ruling", claims, self.rulings.iter().map(|ruling| ruling.finding))?;
        self.rulings.iter().try_for_each(|ruling| filled(&ruling.reason, "reason of a ruling"))
    }
}

impl Repair {
    pub fn validate(&self, findings: &[u32]) -> Result<(), String> {
        once_each("entry in `fixes`", findings, self.fixes.iter().map(|fix| fix.finding))?;
        filled(&self.summary, "summary")
    }

    pub fn apply(&self, document: &str) -> Result<String, String> {
        let edited =
            self.edits.iter().zip(1..).try_fold(document.to_owned(), |text, (Edit { old, new }, number)| {
                match (text.find(old), text.rfind(old)) {
                    (Some(first), Some(last)) if first == last => Ok(text.replacen(old, new, 1)),
                    (None, _) => Err(format!("the `old` of edit {number} is not in the document")),
                    _ => Err(format!("the `old` of edit {number} is in the document more than once")),
                }
            })?;
        let body = super::stamp::without_stamps(&edited);
        if body.trim_end() != edited.replace("\r\n", "\n").trim_end() {
            return Err("an edit may not add a Hardening section".into());
        }
        filled(&body, "edited document").map(|()| body)
    }
}

fn once_each<T: PartialEq + std::fmt::Display>(
    what: &str,
    wanted: &[T],
    given: impl Iterator<Item = T>,
) -> Result<(), String> {
    let given: Vec<T> = given.collect();
    if let Some(stray) = given.iter().find(|one| !wanted.contains(one)) {
        return Err(format!("no {what} was wanted for `{stray}`"));
    }
    match wanted.iter().find(|one| given.iter().filter(|other| other == one).count() != 1) {
        Some(one) => Err(format!("`{one}` needs exactly one {what}")),
        None => Ok(()),
    }
}

pub fn filled(text: &str, what: &str) -> Result<(), String> {
    if text.trim().is_empty() { Err(format!("the {what} is empty")) } else { Ok(()) }
}
