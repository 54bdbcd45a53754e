//! What beads' `bd export` writes: an issue on each line. The list that `bd list --json` prints is read too.

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Reading, Task, list_items, origin};
use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::base::text::without_bom;
use crate::rules::priority::Priority;

/// Its ids are the same in whichever file they are exported to.
const SOURCE: &str = "beads";
/// What beads keeps for its own and its agents' use.
const NOT_WORK: [&str; 9] = ["gate", "message", "molecule", "event", "agent", "role", "rig", "convoy", "merge-request"];
const NOT_CARRIED: [&str; 6] = ["labels", "assignee", "due_at", "estimated_minutes", "comments", "metadata"];

pub fn read(path: &str, text: &str, now: Timestamp) -> Result<Reading> {
    let mut reading = Reading::default();
    let mut lost = Vec::new();
    let mut not_work = Vec::new();
    let mut parents = Vec::new();
    for issue in issues(path, without_bom(text))? {
        let id = words(&issue["id"]);
        if issue["_type"] == "memory" || issue.get("_schema").is_some() {
            continue;
        } else if id.is_empty() {
            return Err(Failure::usage(format!("{path}: an issue has no `id`, so this is no export of beads.")));
        }
        let mut task = task_of(&issue, now);
        if !task.is_done && !is_work(&issue) {
            not_work.push(id.to_owned());
            continue;
        }
        for link in issue["dependencies"].as_array().into_iter().flatten() {
            let either = |exported: &str, listed: &str| words(link.get(exported).unwrap_or(&link[listed]));
            let other = either("depends_on_id", "id");
            match either("type", "dependency_type") {
                "blocks" | "waits-for" | "" => task.blockers.push(origin(SOURCE, other)),
                "parent-child" => parents.push((task.origin.clone(), origin(SOURCE, other))),
                "conditional-blocks" => task.externals.push(format!("the failure of {other}")),
                kind => lost.extend((!task.is_done).then(|| format!("{kind} links"))),
            }
        }
        let carried_by_it = NOT_CARRIED.iter().filter(|field| !task.is_done && !issue[**field].is_null());
        lost.extend(carried_by_it.map(|field| field.replace('_', " ")));
        reading.tasks.push(task);
    }
    link_families(&mut reading.tasks, &parents);
    reading.note("Left out, since they are no work", not_work);
    reading.note("Not carried", lost);
    Ok(reading)
}

fn issues(path: &str, text: &str) -> Result<Vec<Value>> {
    if text.trim_start().starts_with('[') {
        return json::parse_json(path, text);
    }
    let each = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let fault = |error: serde_json::Error| {
        Failure::usage(format!("{path}:{}: this line is not JSON.", error.line())).hint("Export it again.")
    };
    each.map(|issue| issue.map_err(fault)).collect()
}

fn task_of(issue: &Value, now: Timestamp) -> Task {
    let mut task = Task { origin: origin(SOURCE, words(&issue["id"])), ..Task::default() };
    task.title = words(&issue["title"]).into();
    task.add_text("", words(&issue["description"]));
    task.add_text("Design", words(&issue["design"]));
    task.add_text("Notes", words(&issue["notes"]));
    task.add_text("See", words(&issue["external_ref"]));
    task.criteria = list_items(words(&issue["acceptance_criteria"]));
    let level = issue["priority"].as_f64().map_or_else(|| words(&issue["priority"]).into(), |level| level.to_string());
    task.priority = Priority::parse(&level).unwrap_or_default();
    task.is_bug = issue["issue_type"] == "bug";
    match words(&issue["status"]).trim().to_lowercase().as_str() {
        "closed" | "tombstone" => task.is_done = true,
        "open" | "" => {}
        // `bd ready` offers no other, since someone has it or has put it aside.
        status => task.externals.push(format!("a change of its status in beads from {status}")),
    }
    let deferred_until = words(&issue["defer_until"]).parse::<Timestamp>().ok().filter(|time| *time > now);
    task.externals.extend(deferred_until.map(|time| format!("the date {}", time.strftime("%F"))));
    task
}

fn is_work(issue: &Value) -> bool {
    let is_marked = ["pinned", "is_template", "ephemeral"].iter().any(|mark| issue[mark] == true);
    !is_marked && issue["status"] != "pinned" && !NOT_WORK.contains(&words(&issue["issue_type"]))
}

/// In beads, what blocks a parent blocks its children. The parent's own work is what is left once they are done.
fn link_families(tasks: &mut [Task], children_and_parents: &[(String, String)]) {
    let places: FxHashMap<String, usize> = tasks.iter().map(|task| task.origin.clone()).zip(0..).collect();
    let mut parent_of = vec![None; tasks.len()];
    for (child, parent) in children_and_parents {
        parent_of[places[child]] = places.get(parent).copied().filter(|parent| !tasks[*parent].is_done);
    }
    let own_blockers: Vec<Vec<String>> = tasks.iter().map(|task| task.blockers.clone()).collect();
    for child in 0..tasks.len() {
        // Bad data may make a task its own ancestor.
        let ancestors: Vec<usize> = std::iter::successors(parent_of[child], |at| parent_of[*at]).take(16).collect();
        let own_line: Vec<String> = ancestors.iter().chain([&child]).map(|at| tasks[*at].origin.clone()).collect();
        // An epic is often blocked by its own children.
        let is_family = |blocker: &String| {
            let blockers_parent = places.get(blocker).and_then(|at| parent_of[*at]);
            own_line.contains(blocker) || blockers_parent.is_some_and(|parent| ancestors.contains(&parent))
        };
        let inherited = ancestors.iter().flat_map(|at| &own_blockers[*at]).filter(|blocker| !is_family(blocker));
        tasks[child].blockers.extend(inherited.cloned());
        if let Some(parent) = parent_of[child].filter(|parent| !own_blockers[child].contains(&tasks[*parent].origin)) {
            let origin = tasks[child].origin.clone();
            tasks[parent].blockers.push(origin);
        }
    }
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
