//! The files of the Backlog.md program: one for each task, with its fields as YAML at the top.

use serde_json::Value;

use super::{Reading, Task, list_items, origin};
use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::base::text::{plain_lines, split_front_matter};
use crate::base::yaml;
use crate::rules::priority::Priority;

/// Its ids are the same whether one file is imported or all.
const SOURCE: &str = "Backlog.md";
const NOT_CARRIED: [&str; 5] = ["labels", "assignee", "milestone", "due_date", "parent_task_id"];

/// The folder that a task's file lies in.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Shelf {
    Tasks,
    Completed,
    Drafts,
}

pub struct TaskFile {
    pub path: String,
    pub shelf: Shelf,
    pub text: String,
}

/// `config` is its `config.yml`, or null.
pub fn read(config: &Value, files: &[TaskFile]) -> Result<Reading> {
    let statuses = yaml::texts(&config["statuses"]);
    let first_status = statuses.first().copied().unwrap_or("To Do");
    let last_status = statuses.last().copied().unwrap_or("Done");
    let mut reading = Reading::default();
    let mut lost = Vec::new();
    let mut begun = Vec::new();
    let mut not_tasks = Vec::new();
    for file in files {
        let text = plain_lines(&file.text);
        let (front_matter, body) = split_front_matter(&text);
        let fields = match fields(&file.path, front_matter) {
            // Nothing of it is carried, and what waits for it is told that it is missing.
            Err(_) if file.shelf == Shelf::Completed => Value::Null,
            fields => fields?,
        };
        if yaml::text(&fields["id"]).is_empty() {
            not_tasks.push(file.path.clone());
            continue;
        }
        let mut task = task_of(config, &fields, body);
        let status = yaml::text(&fields["status"]).trim();
        task.is_draft = file.shelf == Shelf::Drafts;
        task.is_done = file.shelf == Shelf::Completed || status.eq_ignore_ascii_case(last_status);
        if !task.is_done {
            let filled = NOT_CARRIED.iter().filter(|field| !yaml::texts(&fields[**field]).is_empty());
            lost.extend(filled.map(|field| field.replace('_', " ")));
            let has_begun = !task.is_draft && !status.is_empty() && !status.eq_ignore_ascii_case(first_status);
            begun.extend(has_begun.then(|| format!("{} ({status})", task.id())));
        }
        reading.tasks.push(task);
    }
    // File names put task 10 before task 2.
    reading.tasks.order_by_key(|task| numbers_in(task.id()));
    reading.note("Left out, since they have no id", not_tasks);
    reading.note("Open like any other task, whatever their status", begun);
    reading.note("Not carried", lost);
    Ok(reading)
}

pub fn is_task_file(text: &str) -> bool {
    let text = plain_lines(text);
    let (front_matter, _) = split_front_matter(&text);
    ["id:", "title:", "status:"].iter().all(|key| front_matter.lines().any(|line| line.starts_with(key)))
}

fn fields(path: &str, front_matter: &str) -> Result<Value> {
    // The program takes `assignee: @name`, which YAML does not.
    let is_person = |line: &str| line.starts_with("assignee:") || line.starts_with("reporter:");
    let lines = front_matter.lines().map(|line| if is_person(line) { line.replace('@', "") } else { line.into() });
    // With the line of dashes, an error names the file's own line.
    let document = format!("---\n{}\n", lines.collect::<Vec<_>>().join("\n"));
    yaml::parse(path, &document).map_err(|failure: Failure| failure.hint("Mend it, and import again."))
}

fn task_of(config: &Value, fields: &Value, body: &str) -> Task {
    let prefix = config["task_prefix"].as_str().unwrap_or("task");
    let origin_of = |id: &str| origin(SOURCE, &canonical_id(id, prefix));
    let mut task = Task { origin: origin_of(yaml::text(&fields["id"])), ..Task::default() };
    task.title = yaml::text(&fields["title"]).into();
    task.blockers = yaml::texts(&fields["dependencies"]).into_iter().map(origin_of).collect();
    task.priority = priority(config, yaml::text(&fields["priority"]));
    task.is_bug = yaml::text(&fields["type"]).eq_ignore_ascii_case("bug");

    let mut criteria = String::new();
    let mut text = String::new();
    let mut is_in_criteria = false;
    for line in body.lines() {
        let heading = line.strip_prefix("## ").map(|heading| heading.trim().to_lowercase());
        if let Some(heading) = &heading {
            is_in_criteria = heading.starts_with("acceptance criteria");
        }
        let is_marker =
            line.starts_with("<!--") && [":BEGIN -->", ":END -->"].iter().any(|end| line.trim_end().ends_with(end));
        let is_implied = heading.is_some_and(|heading| is_in_criteria || heading == "description");
        if !is_marker && !is_implied {
            let part = if is_in_criteria { &mut criteria } else { &mut text };
            part.extend([line, "\n"]);
        }
    }
    task.criteria = list_items(&criteria).iter().map(|criterion| without_number(criterion).into()).collect();
    task.add_text("", &text);
    let references = [yaml::texts(&fields["references"]), yaml::texts(&fields["documentation"])].concat();
    task.add_text("See", &references.join(", "));
    task
}

/// The program numbers criteria `#1`, `#2`.
fn without_number(criterion: &str) -> &str {
    let numbered = criterion.strip_prefix('#').and_then(|rest| rest.split_once(' '));
    numbered.filter(|(number, _)| number.parse::<u32>().is_ok()).map_or(criterion, |(_, words)| words)
}

/// A project may list priorities of its own, the highest first.
fn priority(config: &Value, word: &str) -> Priority {
    let own = yaml::texts(&config["priorities"]);
    let place = own.iter().position(|known| known.eq_ignore_ascii_case(word));
    let by_place = || Priority::parse(&(place? * 4 / own.len().max(2).saturating_sub(1)).to_string());
    let are_all_known = own.iter().all(|known| Priority::parse(known).is_some());
    if are_all_known { Priority::parse(word) } else { by_place() }.unwrap_or_default()
}

/// `task-007`, `TASK-7` and `7` are the same task.
fn canonical_id(id: &str, usual_prefix: &str) -> String {
    let (prefix, number) = id.trim().rsplit_once('-').unwrap_or((usual_prefix, id.trim()));
    let parts = number.split('.').map(|part| part.parse::<u64>().map_or(part.into(), |number| number.to_string()));
    format!("{prefix}-{}", parts.collect::<Vec<String>>().join(".")).to_uppercase()
}

fn numbers_in(id: &str) -> Vec<u64> {
    id.split(['-', '.']).filter_map(|part| part.parse().ok()).collect()
}
