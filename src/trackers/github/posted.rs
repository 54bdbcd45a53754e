//! The comment in which `agree` leaves a record on its ticket.

use serde::Deserialize;
use serde_json::{Value, json};

use super::markdown;
use crate::rules::decisions::{Choices, Posted, Record, Seal, Terms};

const FORMAT: u32 = 1;
const MARK: &str = "<!-- thirdshift:record ";

impl Posted {
    /// The rigor and the budget are written out, so that no machine's config can change them.
    pub fn of(terms: &Terms, choices: &Choices) -> Self {
        let seal = Seal {
            fingerprint: terms.content_fingerprint(),
            commands: terms.commands_fingerprint(),
            choices: Choices { rigor: Some(terms.rigor), max_cost: Some(terms.budget.usd), ..choices.clone() },
        };
        Self { seal, record: terms.record.clone() }
    }

    pub fn to_comment(&self) -> String {
        let Seal { fingerprint, choices, .. } = &self.seal;
        let mut seal = json!(self.seal);
        seal["format"] = FORMAT.into();
        format!(
            "{MARK}{} -->\n\
             **Agreed for unattended work**, at {} rigor and for at most ${}. Fingerprint `{fingerprint}`.\n\n\
             {}\n\n\
             Editing the ticket or this comment, or removing the queue label, withdraws the agreement.\n\n\
             <details><summary>Decision record</summary>\n\n{}\n</details>",
            seal.to_string().replace('>', "\\u003e"),
            choices.rigor.map_or("standard", |rigor| rigor.name()),
            choices.max_cost.unwrap_or_default(),
            markdown::cell(&format!("Goal: {}", self.record.goal)),
            markdown::fenced("markdown", &self.record.to_markdown()),
        )
    }

    pub fn is_in(comment: &str) -> bool {
        comment.starts_with(MARK)
    }

    /// The error completes the words "its record".
    pub fn parse(comment: &str) -> Result<Self, &'static str> {
        let damaged = "is damaged";
        let (seal, rest) = comment.strip_prefix(MARK).and_then(|rest| rest.split_once(" -->\n")).ok_or(damaged)?;
        let seal: Value = serde_json::from_str(seal).or(Err(damaged))?;
        if seal["format"].as_u64() > Some(FORMAT.into()) {
            return Err("was written by a later Thirdshift");
        }
        let mut lines = rest.lines().skip_while(|line| !line.starts_with("```"));
        let fence = lines.next().ok_or(damaged)?.trim_end_matches("markdown");
        let text: Vec<&str> = lines.take_while(|line| *line != fence).collect();
        match (Seal::deserialize(&seal), Record::parse(&text.join("\n"))) {
            (Ok(seal), (record, violations)) if violations.is_empty() => Ok(Self { seal, record }),
            _ => Err(damaged),
        }
    }
}
