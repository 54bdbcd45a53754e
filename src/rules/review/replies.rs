//! What agents reply in a review, and what makes a reply usable. Doc comments here are read by the model.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reproduction;
use crate::base::text;

/// Notes that approve, and say nothing of what was checked.
const EMPTY_NOTES: &[&str] =
    &["", "ok", "okay", "fine", "good", "clean", "lgtm", "looks good", "looks fine", "looks good to me", "no issues"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub verdicts: Vec<DimensionVerdict>,
    #[serde(default)]
    pub findings: Vec<Claim>,
    /// Only when you were given decisions to score.
    #[serde(default)]
    pub rows: Vec<RowScore>,
    /// Only when you have a shell: each command that told you something, and what you saw.
    #[serde(default)]
    pub ran: Vec<String>,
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
    /// Only when you have a shell.
    #[serde(default)]
    pub reproduction: Option<Reproduction>,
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
    /// You left it because it is mistaken, or goes beyond the agreement.
    #[serde(default)]
    pub disputed: bool,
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
        let blocking: Vec<&Claim> = self.findings.iter().filter(|claim| claim.severity == Severity::Blocking).collect();
        for DimensionVerdict { dimension, clean, .. } in &self.verdicts {
            let hides_a_finding = *clean && blocking.iter().any(|claim| claim.dimension == *dimension);
            // One fault may spoil several dimensions, and is reported under only one.
            let lacks_a_finding = !*clean && blocking.is_empty();
            if hides_a_finding || lacks_a_finding {
                return Err(format!("`{dimension}` must be clean exactly when it has no blocking finding"));
            }
        }
        self.validate_notes()
    }

    /// A note may be as short as the truth is. One that would fit any work, or every dimension, is no verdict.
    fn validate_notes(&self) -> Result<(), String> {
        if let Some(verdict) = self.verdicts.iter().find(|verdict| EMPTY_NOTES.contains(&verdict.gist().as_str())) {
            return Err(format!("the note on `{}` does not say what was checked", verdict.dimension));
        }
        let different: FxHashSet<String> = self.verdicts.iter().map(DimensionVerdict::gist).collect();
        if self.verdicts.len() > 1 && different.len() == 1 {
            return Err("every dimension has the same note, and each must say what was checked for it".into());
        }
        Ok(())
    }
}

impl DimensionVerdict {
    /// The note's words, without case or punctuation.
    fn gist(&self) -> String {
        text::words(&self.note).collect::<Vec<_>>().join(" ").to_lowercase()
    }
}

impl Claim {
    /// Its file, as git names it.
    pub fn path(&self) -> &str {
        self.file.trim().trim_start_matches("./")
    }

    pub fn usable_reproduction(&self) -> Option<&Reproduction> {
        self.reproduction.as_ref().filter(|reproduction| reproduction.is_usable())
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
        for fix in self.fixes.iter().filter(|fix| fix.disputed) {
            filled(&fix.note, "note on a disputed finding")?;
        }
        filled(&self.summary, "summary")
    }

    pub fn apply(&self, document: &str) -> Result<String, String> {
        let mut edited = document.to_owned();
        for (Edit { old, new }, number) in self.edits.iter().zip(1..) {
            let Some(first) = edited.find(old) else {
                return Err(format!("the `old` of edit {number} is not in the document"));
            };
            if edited.rfind(old) != Some(first) {
                return Err(format!("the `old` of edit {number} is in the document more than once"));
            }
            edited = edited.replacen(old, new, 1);
        }
        let body = super::stamp::without_stamps(&edited);
        if body.trim_end() != edited.replace("\r\n", "\n").trim_end() {
            return Err("an edit may not add a Hardening section".into());
        }
        filled(&body, "edited document")?;
        Ok(body)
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
