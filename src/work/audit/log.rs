//! The audit's files: JSON lines, under a first line that names the format and the session.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::base::hosts::HostName;
use crate::base::order::Order;
use crate::base::platform::Platform;
use crate::base::together::join_all;
use crate::base::{json, paths, text};
use crate::engine::workflow::Listing;
use crate::engine::workflow::journal::{self, Entry};
use crate::system::machine::{Command, Machine};
use crate::system::places::Repository;
use crate::system::{files, process};

const FORMAT: u32 = 1;
/// Claude Code's append rewrites the whole file, so a session goes on in a new one after this many bytes.
const LARGEST: usize = 32 << 10;
const KEPT: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub at: Timestamp,
    /// A subagent's id, or the role of one of our agents. Empty for a session's main agent.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub agent: String,
    pub tool: String,
    /// A path, a pattern, a skill, or the start of a command line, without secrets. Never a file's content.
    pub target: String,
    pub outcome: ToolOutcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolOutcome {
    Ok,
    Failed,
    Denied,
}

/// All the calls of one session or run, oldest first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Trail {
    pub id: String,
    /// The session's host, or the run's title.
    pub about: String,
    pub rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    format: u32,
    session: String,
    host: HostName,
}

/// The part of a [`Head`] that every format has.
#[derive(Deserialize)]
struct Format {
    format: u32,
}

/// One file of one session. Only the process that made it writes to it.
pub struct Part {
    path: String,
    size: usize,
}

/// Makes the folder and drops old files. A mod cannot set a file's mode, so the folder is what keeps others out.
pub async fn prepare(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    let dir = repository.state("audit");
    if machine.facts().platform != Platform::Windows {
        let close = Command::new("/", ["sh", "-c", r#"mkdir -p "$0" && chmod 700 "$0""#, &dir]);
        if !process::run(machine, &close, SignedDuration::from_mins(1)).await?.succeeded() {
            return Err(Failure::usage(format!("{dir} cannot be made private")));
        }
    }
    let oldest = stamp(machine.now() - KEPT);
    for name in files::file_names(machine, &dir).await?.iter().filter(|name| is_part(name) && **name < oldest) {
        files::remove_if_present(machine, &paths::join(&dir, name)).await?;
    }
    Ok(())
}

/// Adds `rows` to `part`, or to a new one if that is absent or full, and returns the one to use next.
pub async fn append(
    machine: &dyn Machine,
    repository: &Repository,
    (name, session): (HostName, &str),
    part: Option<Part>,
    rows: &[Row],
) -> Result<Part> {
    let mut text = String::new();
    let part = part.filter(|part| part.size < LARGEST).unwrap_or_else(|| {
        text = line(&Head { format: FORMAT, session: session.into(), host: name });
        Part {
            path: repository.state(&format!("audit/{}-{:08x}.jsonl", stamp(machine.now()), machine.random() as u32)),
            size: 0,
        }
    });
    text.extend(rows.iter().map(line));
    files::append_private(machine, &part.path, &text).await?;
    Ok(Part { size: part.size + text.len(), ..part })
}

/// Every trail with a call since `since`, the latest first. A line that a crash cut short is passed over.
pub async fn read(machine: &dyn Machine, repository: &Repository, since: Timestamp) -> Result<Vec<Trail>> {
    let dir = repository.state("audit");
    let mut trails = Vec::<Trail>::new();
    let names = files::file_names(machine, &dir).await?;
    let parts: Vec<String> = names.iter().filter(|name| is_part(name)).map(|name| paths::join(&dir, name)).collect();
    for (path, stat) in parts.iter().zip(join_all(parts.iter().map(|path| machine.stat(path))).await) {
        if stat?.mtime_ms < since.as_millisecond() as f64 {
            continue;
        }
        let text = String::from_utf8_lossy(&machine.read(path).await?).into_owned();
        let mut lines = text::without_bom(&text).lines();
        let first_line = lines.next().unwrap_or_default();
        let Ok(Format { format }) = serde_json::from_str(first_line) else { continue };
        json::check_format(path, format, FORMAT)?;
        let Ok(head) = serde_json::from_str::<Head>(first_line) else { continue };
        let rows = lines.filter_map(|line| serde_json::from_str::<Row>(line).ok());
        match trails.iter_mut().find(|trail| trail.id == head.session) {
            Some(trail) => trail.rows.extend(rows),
            None => trails.push(Trail {
                id: head.session,
                about: format!("{} session", head.host.title()),
                rows: rows.collect(),
            }),
        }
    }
    for (folder, state) in Listing::of(machine, repository).await?.since(since).read(machine).await {
        let mut rows = Vec::new();
        for entry in journal::read(machine, &folder.journal()).await? {
            let Entry::Called(call) = entry else { continue };
            rows.extend(call.tools.into_iter().map(|used| {
                let outcome = if used.denied { ToolOutcome::Denied } else { ToolOutcome::Ok };
                let target = crate::base::secrets::secrets(&used.target);
                Row { at: call.at, agent: call.role.clone(), tool: used.tool, target, outcome }
            }));
        }
        trails.push(Trail { id: folder.id, about: state.title, rows });
    }
    for trail in &mut trails {
        trail.rows.retain(|row| row.at >= since);
        trail.rows.order_by_key(|row| row.at);
    }
    trails.retain(|trail| !trail.rows.is_empty());
    trails.order_by_key(|trail| std::cmp::Reverse(trail.rows.last().map(|row| row.at)));
    Ok(trails)
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have text keys") + "\n"
}

fn stamp(at: Timestamp) -> String {
    at.strftime("%Y%m%d-%H%M%S").to_string()
}

fn is_part(name: &str) -> bool {
    name.ends_with(".jsonl") && name.starts_with(|c: char| c.is_ascii_digit())
}
