//! `lint`.

use std::fmt::Write;

use clap::Args;
use serde_json::json;

use super::edits::{Output, changed_paths};
use super::{locate, place};
use crate::base::failure::{Exit, Result};
use crate::base::text::count;
use crate::rules::backlog::{Diagnostic, Request};
use crate::system::context::Context;

/// How many characters of a source line are shown on each side of the place.
const MARGIN: usize = 60;

#[derive(Args)]
pub struct LintArgs {
    /// The project [default: found upward from the current folder]
    dir: Option<String>,
    /// Unwrap prose, move plain text from Requires to External, and drop links to shipped work
    #[arg(long)]
    fix: bool,
    /// Exit 1 for notices too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn lint(context: &Context, args: LintArgs) -> Result<Exit> {
    let folder = locate(context, args.dir.as_deref()).await?;
    let output = args.output;
    let edit = match args.fix || output.dry_run {
        true => Some(output.make(context, &folder, &Request::Repair).await?),
        false => None,
    };
    let backlog = folder.load_all(&*context.machine).await?;
    let found = backlog.lint();
    let errors = backlog.errors().count();
    let exit = if errors > 0 || args.strict && !found.is_empty() { Exit::Failed } else { Exit::Done };
    if output.json {
        let fix = edit.map(|edit| output.to_json(context, &folder, &edit));
        context.print_json(&json!({ "diagnostics": found, "fix": fix }));
        return Ok(exit);
    }
    if let Some(edit) = edit {
        let repaired = changed_paths(context, &folder, &edit).into_iter().map(|path| format!("Repaired {path}\n"));
        output.show(context, &folder, &edit, &repaired.collect::<String>())?;
    }
    if !output.dry_run {
        let mut page = String::new();
        let style = context.style();
        for found in &found {
            let severity = if found.is_error() { style.red("error") } else { style.yellow("notice") };
            let about = if found.title == found.file { String::new() } else { format!("{}: ", found.title) };
            let place = style.bold(&format!("{}:{}", place(context, &folder, found), found.column));
            let _ = writeln!(page, "{place}: {severity}: {about}{}", found.problem);
            page += &backlog.sources.text(&found.file).map_or(String::new(), |text| quoted(text, found));
            let _ = writeln!(page, "  {}\n", found.remedy);
        }
        context.console.out(&(page + &tally(&found, errors)));
    }
    Ok(exit)
}

/// The source line, with the place marked below it.
fn quoted(text: &str, found: &Diagnostic) -> String {
    let is_on_line = |character: &char| !matches!(character, '\r' | '\n' | '\u{feff}');
    let visible = |character: char| if character.is_control() { ' ' } else { character };
    let (before, after) = text.split_at(found.span.start);
    let mut before: Vec<char> = before.chars().rev().take_while(is_on_line).take(MARGIN + 1).map(visible).collect();
    let mut after: Vec<char> = after.chars().take_while(is_on_line).take(MARGIN + 1).map(visible).collect();
    [&mut before, &mut after].into_iter().filter_map(|side| side.get_mut(MARGIN)).for_each(|cut| *cut = '…');
    let marked = text[found.span.clone()].chars().take(after.len()).count().max(1);
    let line: String = before.iter().rev().chain(&after).collect();
    format!("    {line}\n    {}{}\n", " ".repeat(before.len()), "^".repeat(marked))
}

fn tally(found: &[Diagnostic], errors: usize) -> String {
    let counts = format!("{}, {}.", count(errors, "error"), count(found.len() - errors, "notice"));
    match found.iter().filter(|found| found.repair.as_ref().is_some_and(|repair| repair.safe)).count() {
        _ if found.is_empty() => "The backlog has no errors or notices.\n".into(),
        0 => counts + "\n",
        safe => format!("{counts} `thirdshift lint --fix` repairs {safe}.\n"),
    }
}
