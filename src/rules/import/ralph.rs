//! A ralph `prd.json`: user stories, built one after another in the order of their priority.

use serde_json::Value;

use super::{Reading, Task, list_items, origin};
use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::base::order::Order;

pub fn read(path: &str, text: &str) -> Result<Reading> {
    let prd: Value = json::parse_json(path, text)?;
    let missing = || Failure::usage(format!("{path}: it has no list `userStories`, so it is no ralph prd.json."));
    let mut stories: Vec<(usize, &Value)> = (1..).zip(prd["userStories"].as_array().ok_or_else(missing)?).collect();
    let rank = |story: &Value| words(&story["priority"]).parse().unwrap_or(f64::INFINITY);
    stories.order_by(|(_, one), (_, other)| rank(one).total_cmp(&rank(other)));

    let mut reading = Reading::default();
    let mut before: Option<String> = None;
    for (number, story) in stories {
        let id = Some(words(&story["id"])).filter(|id| !id.is_empty()).unwrap_or(number.to_string());
        // Each feature's file starts at US-001 again.
        let id = format!("{}/{id}", words(&prd["branchName"]));
        let mut task = Task { origin: origin(path, id.trim_start_matches('/')), ..Task::default() };
        task.title = words(&story["title"]);
        task.is_done = words(&story["passes"]).eq_ignore_ascii_case("true");
        task.add_text("", &words(&story["description"]));
        task.add_text("Notes", &words(&story["notes"]));
        task.add_text("Part of", &words(&prd["description"]));
        task.criteria = match &story["acceptanceCriteria"] {
            Value::Array(criteria) => criteria.iter().map(words).collect(),
            other => list_items(&words(other)),
        };
        if !task.is_done {
            task.blockers.extend(before.replace(task.origin.clone()));
        }
        reading.tasks.push(task);
    }
    if reading.tasks.iter().any(|task| !task.blockers.is_empty()) {
        reading
            .notes
            .push("ralph builds stories in the order of their priority, so each waits for the one before.".into());
    }
    Ok(reading)
}

/// Agents write this file, and may quote a number or leave an id unquoted.
fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
