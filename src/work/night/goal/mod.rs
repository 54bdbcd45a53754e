//! "Turn this into tonight's work": the session's agent splits a goal, and code puts the entries in the backlog.

use serde::Deserialize;
use serde_json::{Value, json};

use super::MOST_ITEMS;
use super::request::end_flag;
use crate::base::failure::{Failure, Result};
use crate::base::text::{count, one_line};
use crate::base::{end_time, json, lenient};
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Addition, Backlog, Gates, Kind, Request};
use crate::rules::decisions::BacklogItems;
use crate::system::context::Context;

#[derive(Deserialize)]
struct Split {
    entries: Vec<Part>,
    #[serde(default, deserialize_with = "lenient::field")]
    until: String,
}

#[derive(Deserialize)]
struct Part {
    title: String,
    summary: String,
    #[serde(default)]
    requires: Option<Vec<String>>,
    #[serde(default, deserialize_with = "lenient::field")]
    bug: bool,
}

/// The JSON Schema of the agent's `tonight` tool.
pub fn tool_schema() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let part = json!({
        "type": "object",
        "properties": {
            "title": text("A few words. An open backlog entry's title takes that entry."),
            "summary": text("What to build and how to tell that it works, for a builder who has not seen this conversation"),
            "requires": { "type": "array", "items": text("The title of an entry that must be built first") },
            "bug": { "type": "boolean" },
        },
        "required": ["title", "summary"],
    });
    json!({
        "type": "object",
        "properties": {
            "entries": { "type": "array", "items": part },
            "until": text("The end that the person gave, such as 7:30 or 8h. Empty if they gave none."),
        },
        "required": ["entries"],
    })
}

/// What the session's agent is told when the person, asked what to work on, points to the conversation.
pub fn brief(until: &str) -> String {
    include_str!("brief.md").replace("{until}", &one_line(until))
}

/// The agent's `tonight` tool. It adds every entry or none, and returns the command line that puts them to the person.
pub async fn split(context: &Context, input: Value) -> Result<Vec<String>> {
    let machine = &*context.machine;
    let Split { entries, until } = json::from_value(&input).map_err(nothing_added)?;
    if !(1..=MOST_ITEMS).contains(&entries.len()) {
        return Err(nothing_added(format!("Give 1 to {MOST_ITEMS} entries.")));
    }
    let mut command = vec!["night".to_owned(), "--no-intake".to_owned()];
    if !until.trim().is_empty() {
        end_time::in_words(&until, machine.now(), &machine.time_zone()).map_err(nothing_added)?;
        command.push(end_flag(&until));
    }
    Project::load(machine, &context.dir).await?.require_repository()?;
    let folder = BacklogDir::find_or_new(machine, &context.dir).await?;
    let titles: Vec<String> = entries.iter().map(|part| one_line(&part.title)).collect();
    let additions = additions(folder.load(machine).await?, entries).map_err(nothing_added)?;
    let added = count(additions.len(), "entry");
    for addition in additions {
        folder.add(machine, addition).await?;
    }
    context.console.out(&format!("Added {added} to the backlog. They stay there if you say no.\n"));

    let backlog = BacklogDir::require(machine, &context.dir).await?.load(machine).await?;
    let items = BacklogItems::new(&backlog, "");
    command.push("--".into());
    for title in titles {
        command.push(items.key(backlog.find(&title)?).into());
    }
    Ok(command)
}

/// The entries that `backlog` lacks, each after those that it requires. Each is tried on a copy in memory.
fn additions(mut backlog: Backlog, mut parts: Vec<Part>) -> Result<Vec<Addition>> {
    let is_open = |title: &str| backlog.ids().any(|id| is_same_title(backlog.name(id), title));
    parts.retain(|part| !is_open(&part.title));
    let mut additions = Vec::new();
    while !parts.is_empty() {
        let is_pending = |title: &String| parts.iter().any(|part| is_same_title(&part.title, title));
        let Some(next) = parts.iter().position(|part| !part.requires.iter().flatten().any(is_pending)) else {
            let titles: Vec<String> = parts.iter().map(|part| one_line(&part.title)).collect();
            return Err(Failure::usage(format!("Some of these require each other: {}.", titles.join("; "))));
        };
        let addition = parts.remove(next).into_addition()?;
        let edit = backlog.plan(&Request::Add(addition.clone()))?;
        let mut sources = backlog.sources;
        for (file, text) in edit.files {
            sources.set(&file, text);
        }
        backlog = Backlog::resolve(sources);
        additions.push(addition);
    }
    Ok(additions)
}

impl Part {
    fn into_addition(self) -> Result<Addition> {
        if self.summary.trim().is_empty() {
            return Err(Failure::usage(format!("\"{}\" has no summary.", one_line(&self.title))));
        }
        let kind = if self.bug { Kind::Bug } else { Kind::Feature };
        let mut requires = self.requires.unwrap_or_default();
        requires.retain(|title| !title.trim().is_empty());
        let gates = Gates { requires, ..Gates::default() };
        Ok(Addition { gates, ..Addition::new(kind, self.title, self.summary) })
    }
}

fn is_same_title(one: &str, other: &str) -> bool {
    one_line(one).to_lowercase() == one_line(other).to_lowercase()
}

fn nothing_added(cause: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("Nothing was added. {cause}"))
}
