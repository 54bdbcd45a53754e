//! `add`, `ship` and `graduate`, and how any edit is made and shown.

use clap::{ArgAction, Args};
use serde_json::json;

use super::locate;
use crate::base::diff;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::text;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Addition, Edit, Gates, Graduation, Kind, Request, Shipment};
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::ui;
use crate::work::ship::Deliveries;

#[derive(Args)]
pub struct AddArgs {
    /// What it is
    kind: Kind,
    /// Its title, as plain text
    #[arg(required = true, action = ArgAction::Set, num_args = 1..)]
    title: Vec<String>,
    /// What is wanted and why, in a few sentences
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
    #[command(flatten)]
    placing: Placing,
    /// Also start a file for a longer description
    #[arg(long)]
    breakout: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct ShipArgs {
    /// Its title or the start of it, `Feature: Slice`, a breakout's file name, or FILE:LINE
    #[arg(required_unless_present = "merged", action = ArgAction::Set, num_args = 1..)]
    title: Vec<String>,
    /// Ship every entry whose delivered work has been merged into this branch
    #[arg(long, conflicts_with_all = ["title", "note", "commit"])]
    merged: bool,
    /// What shipped, for the history
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// The commit that holds the work [default: HEAD]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct GraduateArgs {
    /// The draft's title or the start of it
    #[arg(required = true, action = ArgAction::Set, num_args = 1..)]
    title: Vec<String>,
    #[command(flatten)]
    placing: Placing,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
struct Placing {
    /// An entry that it waits for, by title
    #[arg(long, value_name = "TITLE")]
    requires: Vec<String>,
    /// Something outside the backlog that it waits for
    #[arg(long, value_name = "TEXT")]
    external: Vec<String>,
    /// The section to put it in, made if missing [default: Open]
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

pub async fn add(context: &Context, args: AddArgs) -> Result<Exit> {
    let Placing { requires, external: externals, section } = args.placing;
    let addition = Addition::new(args.kind, args.title.join(" "), args.summary.unwrap_or_default());
    let addition = Addition { gates: Gates { requires, externals }, section, breakout: args.breakout, ..addition };
    let folder = BacklogDir::find_or_new(&*context.machine, &context.dir).await?;
    let edit = args.output.make(context, &folder, &Request::Add(addition)).await?;
    let mut summary = placed(context, &folder, &edit, &format!("Added the {}", args.kind.noun()));
    if let [(breakout, _), _] = &edit.files[..] {
        summary += &format!("Describe it in {}.\n", folder.path_from(&context.dir, breakout));
    }
    args.output.show(context, &folder, &edit, &summary)
}

pub async fn graduate(context: &Context, args: GraduateArgs) -> Result<Exit> {
    let Placing { requires, external: externals, section } = args.placing;
    let graduation = Graduation { title: args.title.join(" "), gates: Gates { requires, externals }, section };
    let folder = locate(context, None).await?;
    let edit = args.output.make(context, &folder, &Request::Graduate(graduation)).await?;
    args.output.show(context, &folder, &edit, &placed(context, &folder, &edit, "Graduated"))
}

pub async fn ship(context: &Context, args: ShipArgs) -> Result<Exit> {
    let folder = locate(context, None).await?;
    if args.merged {
        return Box::pin(ui::cli::ship::merged(context, &folder, args.output.dry_run, args.output.json)).await;
    }
    let commit = commit_id(context, &folder, args.commit).await?;
    let shipment = Shipment { title: args.title.join(" "), note: args.note.unwrap_or_default(), commit };
    let deliveries = Deliveries::read(&*context.machine, &folder).await?;
    let mut edit = args.output.make(context, &folder, &Request::Ship(shipment)).await?;
    if let Some(deliveries) = deliveries.filter(|_| !args.output.dry_run) {
        deliveries.settle(&*context.machine, &folder, &mut edit.became_ready).await?;
    }
    let title = edit.subject.as_ref().map_or("", |subject| &subject.title);
    let mut summary = format!("Shipped \"{title}\".\n");
    if !edit.waits_for.is_empty() {
        summary += &format!("It was still waiting for: {}.\n", edit.waits_for.join("; "));
    }
    summary += &match edit.became_ready.len() {
        0 => "Nothing else became ready.\n".into(),
        count => format!("\n{}\n", context.style().bold(&format!("Now ready ({count})"))),
    };
    edit.became_ready.iter().for_each(|title| summary.extend(["- ", title, "\n"]));
    args.output.show(context, &folder, &edit, &summary)
}

/// Digits enough to stay unique in a large repository.
const SHORT_ID: usize = 10;

/// A name such as HEAD moves on, so the history gets the id. An id is taken as it is: it may be another clone's.
async fn commit_id(context: &Context, folder: &BacklogDir, typed: Option<String>) -> Result<Option<String>> {
    let git = Git::inside(&*context.machine, &folder.root);
    match typed {
        Some(id) if id.len() >= 4 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(Some(id)),
        Some(name) => match git.short_id(&name, SHORT_ID).await? {
            None => Err(Failure::usage(format!("--commit {}: git knows no such commit.", text::one_line(&name)))),
            id => Ok(id),
        },
        None if Repository::find(&*context.machine, &folder.root).await?.is_none() => Ok(None),
        // An entry ships without an id where git is not installed.
        None => Ok(git.short_id("HEAD", SHORT_ID).await.unwrap_or_default()),
    }
}

fn placed(context: &Context, folder: &BacklogDir, edit: &Edit, verb: &str) -> String {
    let Some(subject) = &edit.subject else { return String::new() };
    let state = match &edit.waits_for[..] {
        [] if edit.became_ready.is_empty() => String::new(),
        [] => " It is ready.".into(),
        gates => format!(" It waits for: {}.", gates.join("; ")),
    };
    let file = folder.path_from(&context.dir, subject.index.file());
    format!("{verb} \"{}\" at {file}:{}.{state}\n", subject.title, subject.line)
}

impl Output {
    pub async fn make(self, context: &Context, folder: &BacklogDir, request: &Request) -> Result<Edit> {
        match self.dry_run {
            true => folder.preview(&*context.machine, request).await,
            false => folder.edit(&*context.machine, request).await,
        }
    }

    pub fn show(self, context: &Context, folder: &BacklogDir, edit: &Edit, summary: &str) -> Result<Exit> {
        match self {
            Self { json: true, .. } => context.print_json(&self.to_json(context, folder, edit)),
            Self { dry_run: true, .. } if edit.files.is_empty() => context.console.err("Nothing would change.\n"),
            Self { dry_run: true, .. } => context.console.out(&painted(context, &diff(context, folder, edit))),
            _ => context.console.out(summary),
        }
        Ok(Exit::Done)
    }

    pub fn to_json(self, context: &Context, folder: &BacklogDir, edit: &Edit) -> serde_json::Value {
        let subject = edit.subject.as_ref();
        json!({
            "title": subject.map(|subject| &subject.title),
            "index": subject.map(|subject| subject.index),
            "line": subject.map(|subject| subject.line),
            "waitsFor": edit.waits_for,
            "becameReady": edit.became_ready,
            "files": changed_paths(context, folder, edit),
            "diff": self.dry_run.then(|| diff(context, folder, edit)),
        })
    }
}

pub fn changed_paths(context: &Context, folder: &BacklogDir, edit: &Edit) -> Vec<String> {
    edit.files.iter().map(|(file, _)| text::one_line(&folder.path_from(&context.dir, file))).collect()
}

fn diff(context: &Context, folder: &BacklogDir, edit: &Edit) -> String {
    let of_file = |((file, after), path): (&(String, String), String)| {
        let before = edit.before.text(file);
        let from = if before.is_some() { format!("a/{path}") } else { "/dev/null".into() };
        diff::unified(&from, &format!("b/{path}"), before.unwrap_or_default(), after)
    };
    edit.files.iter().zip(changed_paths(context, folder, edit)).map(of_file).collect()
}

/// A pipe gets the exact bytes. A terminal gets colour, and none of a file's own escape codes.
fn painted(context: &Context, diff: &str) -> String {
    if !context.console.is_terminal() {
        return diff.into();
    }
    let paint = |line: &str| match line.replace(|c: char| c.is_control() && c != '\t', "") {
        line if line.starts_with('+') => context.style().green(&line) + "\n",
        line if line.starts_with('-') => context.style().red(&line) + "\n",
        line => line + "\n",
    };
    diff.lines().map(paint).collect()
}
