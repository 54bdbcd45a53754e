//! Finding and reading the backlog that a project keeps for another tool. No source is ever written.

use serde_json::Value;

use super::{BacklogDir, LARGEST_FILE_MIB, is_markdown};
use crate::base::failure::{Failure, Result};
use crate::base::text::{count, first_few, without_bom};
use crate::base::together::join_all;
use crate::base::{paths, yaml};
use crate::rules::backlog::{Index, Request};
use crate::rules::import::backlog_md::{self, Shelf, TaskFile};
use crate::rules::import::{Reading, beads, checklist, ralph};
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};

/// At the project's top, in any case.
const CHECKLISTS: [&str; 2] = ["todo.md", "tasks.md"];
const USUAL_FILES: [&str; 3] = [".beads/issues.jsonl", "prd.json", "scripts/ralph/prd.json"];
/// Backlog.md's settings, where its folder has another name than the usual two.
const BACKLOG_MD_CONFIG: &str = "backlog.config.yml";

/// The sources in their usual places, from `root`.
pub async fn discover(machine: &dyn Machine, root: &str) -> Result<Vec<String>> {
    let mut sources = names_in(machine, root).await;
    sources.retain(|name| CHECKLISTS.contains(&name.to_lowercase().as_str()));
    let features = names_in(machine, &paths::join(root, "specs")).await;
    let mut candidates: Vec<String> = features.iter().map(|feature| format!("specs/{feature}/tasks.md")).collect();
    candidates.extend(USUAL_FILES.map(Into::into));
    for candidate in candidates {
        if machine.stat(&paths::join(root, &candidate)).await.is_ok() {
            sources.push(candidate);
        }
    }
    let config = read_yaml(machine, &paths::join(root, BACKLOG_MD_CONFIG)).await?;
    for folder in config["backlog_directory"].as_str().into_iter().chain(["backlog", ".backlog"]) {
        if machine.stat(&paths::join(root, &format!("{folder}/tasks"))).await.is_ok() {
            sources.push(folder.into());
            break;
        }
    }
    Ok(sources)
}

/// Reads a file or a folder in whichever format it has.
pub async fn read(machine: &dyn Machine, ours: &BacklogDir, path: &str) -> Result<Reading> {
    let name = paths::below(&ours.root, path).unwrap_or(path);
    let missing = || Failure::usage(format!("There is no file or folder {path}."));
    if found(machine.stat(path).await)?.ok_or_else(missing)?.kind == FileKind::Dir {
        return read_backlog_md(machine, &ours.root, path).await;
    }
    if Index::ALL.iter().any(|index| ours.path(index.file()) == path) {
        return Err(Failure::usage(format!("{name} is part of the backlog already.")));
    }
    let text = files::read_edited(machine, path, LARGEST_FILE_MIB).await?.ok_or_else(missing)?;
    let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_list = without_bom(&text).trim_start().starts_with('[');
    let is_of_beads = !text.contains("\"userStories\"") && (is_list || text.contains("\"issue_type\""));
    match ending.as_str() {
        "jsonl" | "ndjson" => beads::read(name, &text, machine.now()),
        "json" if is_of_beads => beads::read(name, &text, machine.now()),
        "json" => ralph::read(name, &text),
        _ if backlog_md::is_task_file(&text) => {
            backlog_md::read(&Value::Null, &[TaskFile { path: name.into(), shelf: Shelf::Tasks, text }])
        }
        _ => Ok(checklist::read(name, &text)),
    }
}

/// What to tell a person whose project has tasks elsewhere that the backlog lacks. An unreadable source offers nothing.
pub async fn offer(machine: &dyn Machine, start: &str) -> Option<String> {
    let ours = BacklogDir::find_or_new(machine, start).await.ok()?;
    let mut holders = Vec::new();
    for source in discover(machine, &ours.root).await.ok()? {
        let Ok(reading) = read(machine, &ours, &paths::join(&ours.root, &source)).await else { continue };
        let new = ours.preview(machine, &Request::Import(reading.tasks)).await.map_or(0, |edit| edit.imported.len());
        holders.extend((new > 0).then(|| format!("{} in {source}", count(new, "open task"))));
    }
    let holders = first_few(holders.into_iter()).join(", ");
    (!holders.is_empty()).then(|| format!("This project has {holders}. `thirdshift import` brings them in."))
}

/// For a failure that says that there is no work.
pub async fn with_offer(machine: &dyn Machine, start: &str, failure: Failure) -> Failure {
    match offer(machine, start).await {
        Some(offer) => Failure::new(failure.reason, format!("{failure}\n{offer}")),
        None => failure,
    }
}

/// `dir` is Backlog.md's folder, or the folder of tasks in it.
async fn read_backlog_md(machine: &dyn Machine, root: &str, dir: &str) -> Result<Reading> {
    let dir = paths::parent(dir).filter(|_| paths::file_name(dir) == "tasks").unwrap_or(dir);
    if !files::exists(machine, &paths::join(dir, "tasks")).await? {
        return Err(Failure::usage(format!("{dir} has no folder `tasks`, so it is no backlog of Backlog.md."))
            .hint("For any other format, name the file."));
    }
    let mut config = Value::Null;
    for path in [paths::join(root, BACKLOG_MD_CONFIG), paths::join(dir, "config.yml"), paths::join(dir, "config.yaml")]
    {
        if config.is_null() {
            config = read_yaml(machine, &path).await?;
        }
    }
    let mut all = Vec::new();
    for shelf in [Shelf::Tasks, Shelf::Completed, Shelf::Drafts] {
        let folder = paths::join(dir, shelf.into());
        let names = names_in(machine, &folder).await;
        let is_task = |name: &&String| is_markdown(name) && !name.eq_ignore_ascii_case("readme.md");
        let places: Vec<String> = names.iter().filter(is_task).map(|name| paths::join(&folder, name)).collect();
        let texts = join_all(places.iter().map(|place| files::read_edited(machine, place, LARGEST_FILE_MIB))).await;
        for (place, text) in places.iter().zip(texts) {
            let path = paths::below(root, place).unwrap_or(place).into();
            all.push(TaskFile { path, shelf, text: text?.unwrap_or_default() });
        }
    }
    backlog_md::read(&config, &all)
}

/// Null if there is no such file.
async fn read_yaml(machine: &dyn Machine, path: &str) -> Result<Value> {
    yaml::parse(path, &files::read_text(machine, path).await?.unwrap_or_default())
}

async fn names_in(machine: &dyn Machine, dir: &str) -> Vec<String> {
    let entries = machine.list(dir).await.unwrap_or_default();
    let mut names: Vec<String> = entries.into_iter().map(|entry| entry.name).collect();
    names.sort();
    names
}
