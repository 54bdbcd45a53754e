//! The comment in which `agree` leaves a record on its ticket.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::markdown;
use crate::base::json;
use crate::rules::decisions::{Choices, Posted, Record, RecordFault, Seal, Terms};

const FORMAT: u32 = 1;
const MARK: &str = "<!-- thirdshift:record ";

/// The JSON that follows the mark.
#[derive(Serialize)]
struct Header<'a> {
    #[serde(flatten)]
    seal: &'a Seal,
    format: u32,
}

/// Read before the rest, which a later format may have changed.
#[derive(Deserialize)]
struct Format {
    #[serde(default)]
    format: u32,
}

impl Posted {
    /// The rigor and the budget are written out, so that no machine's config can change them.
    pub fn of(terms: &Terms, choices: &Choices) -> Self {
        let seal = Seal {
            fingerprint: terms.content_fingerprint(),
            commands: terms.commands_fingerprint(),
            choices: Choices {
                rigor: Some(terms.rigor),
                max_cost: Some(terms.budget.usd),
                no_sandbox: false,
                ..choices.clone()
            },
        };
        Self { seal, record: terms.record.clone() }
    }

    pub fn to_comment(&self) -> String {
        let Seal { fingerprint, choices, .. } = &self.seal;
        let header = json!(Header { seal: &self.seal, format: FORMAT });
        format!(
            "{MARK}{} -->\n\
             **Agreed for unattended work**, at {} rigor and for at most ${}. Fingerprint `{fingerprint}`.\n\n\
             {}\n\n\
             Editing the ticket or this comment, or removing the queue label, withdraws the agreement.\n\n\
             <details><summary>Decision record</summary>\n\n{}\n</details>",
            header.to_string().replace('>', "\\u003e"),
            choices.rigor.map_or("standard", |rigor| rigor.name()),
            choices.max_cost.unwrap_or_default(),
            markdown::cell(&format!("Goal: {}", self.record.goal)),
            markdown::fenced("markdown", &self.record.to_markdown()),
        )
    }

    pub fn is_in(comment: &str) -> bool {
        comment.starts_with(MARK)
    }

    pub fn parse(comment: &str) -> Result<Self, RecordFault> {
        use RecordFault::Damaged;
        let (header, rest) = comment.strip_prefix(MARK).and_then(|rest| rest.split_once(" -->\n")).ok_or(Damaged)?;
        let Format { format } = json::from_text(header).or(Err(Damaged))?;
        if format > FORMAT {
            return Err(RecordFault::FromLaterVersion);
        }
        let mut lines = rest.lines().skip_while(|line| !line.starts_with("```"));
        let fence = lines.next().ok_or(Damaged)?.trim_end_matches("markdown");
        let text: Vec<&str> = lines.take_while(|line| *line != fence).collect();
        let mut seal: Seal = json::from_text(header).or(Err(Damaged))?;
        // That is for the user of each machine to choose.
        seal.choices.no_sandbox = false;
        let (record, violations) = Record::parse(&text.join("\n"));
        if violations.is_empty() { Ok(Self { seal, record }) } else { Err(Damaged) }
    }
}
