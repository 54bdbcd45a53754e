//! `import`.

use clap::Args;

use super::edits::{Output, changed_paths};
use crate::base::failure::{Exit, Failure, Result};
use crate::base::paths;
use crate::base::text::{count, first_few, one_line};
use crate::project::backlog::{BacklogDir, import};
use crate::rules::backlog::{Edit, IMPORTED_LIST, Request};
use crate::system::context::Context;

#[derive(Args)]
pub struct ImportArgs {
    /// A checklist, Backlog.md's folder, an export of beads, or a ralph prd.json [default: all that the project has]
    source: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub async fn import(context: &Context, args: ImportArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let output = args.output;
    let folder = BacklogDir::find_or_new(machine, &context.dir).await?;
    let mut tasks = Vec::new();
    let mut summary = String::new();
    let mut notes = Vec::new();
    for path in sources(context, &folder, &args.source).await? {
        let reading = import::read(machine, &folder, &path).await?;
        let name = one_line(paths::below(&folder.root, &path).unwrap_or(&path));
        let done = reading.tasks.iter().filter(|task| task.is_done).count();
        summary += &format!("Read {name}: {}, {done} done.\n", count(reading.tasks.len() - done, "open task"));
        notes.extend(reading.notes.iter().map(|note| format!("{name}: {}", one_line(note))));
        tasks.extend(reading.tasks);
    }
    let request = Request::Import(tasks);
    // With nothing new, not even the backlog's folder is made.
    let mut edit = folder.preview(machine, &request).await?;
    if !edit.files.is_empty() {
        edit = output.make(context, &folder, &request).await?;
    }
    notes.extend(edit.notes.iter().map(|note| one_line(note)));

    if output.json {
        let mut result = output.to_json(context, &folder, &edit);
        result["imported"] = edit.imported.into();
        result["notes"] = notes.into();
        context.print_json(&result);
        return Ok(Exit::Done);
    }
    if output.dry_run {
        context.console.err(&format!("{summary}{}", listed(context, "Notes", &notes)));
    }
    summary += &outcome(context, &folder, &edit);
    summary += &listed(context, "Notes", &notes);
    output.show(context, &folder, &edit, &summary)
}

async fn sources(context: &Context, folder: &BacklogDir, typed: &[String]) -> Result<Vec<String>> {
    if !typed.is_empty() {
        // Both hosts complete file names after an `@`.
        return Ok(typed.iter().map(|name| context.path(name.strip_prefix('@').unwrap_or(name))).collect());
    }
    let found = import::discover(&*context.machine, &folder.root).await?;
    if found.is_empty() {
        let problem = "This project has no TODO.md, and no backlog of spec-kit, Backlog.md, beads or ralph.";
        return Err(Failure::usage(problem).hint("Name the file. For beads, first run `bd export -o issues.jsonl`."));
    }
    Ok(found.iter().map(|source| paths::join(&folder.root, source)).collect())
}

fn outcome(context: &Context, folder: &BacklogDir, edit: &Edit) -> String {
    if edit.imported.is_empty() {
        return "Nothing is new.\n".into();
    }
    let mut indexes = changed_paths(context, folder, edit);
    indexes.retain(|path| !path.ends_with(IMPORTED_LIST));
    let files = indexes.join(" and ");
    let ready = first_few(edit.became_ready.iter().cloned());
    format!("Added {} to {files}.\n{}", count(edit.imported.len(), "entry"), listed(context, "Ready", &ready))
}

fn listed(context: &Context, title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("\n{}\n- {}\n", context.style().bold(title), lines.join("\n- "))
}
