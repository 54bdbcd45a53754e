//! `intake`

use clap::Args;
use serde_json::json;

use crate::base::failure::{Exit, Failure, Result};
use crate::base::text::{count, one_line};
use crate::project::Project;
use crate::rules::decisions::digest::exact;
use crate::rules::decisions::{Item, Record};
use crate::system::context::Context;
use crate::work::consent::{Witness, intake, items, records, tickets};

#[derive(Args)]
pub struct IntakeArgs {
    /// A backlog entry, a spec file or a ticket [default: a draft of the session's conversation]
    item: Vec<String>,
    /// Ask nothing: write the minimal record, or lint the one that exists. Outside a session, intake always does this
    #[arg(long)]
    minimal: bool,
    /// Like --minimal, and print the record and its violations as JSON
    #[arg(long)]
    json: bool,
}

pub async fn intake(context: &Context, witness: Option<&Witness>, args: IntakeArgs) -> Result<Exit> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    let item = match args.item.join(" ").trim() {
        "" => None,
        typed => Some(items::find(context, &project, typed).await?),
    };
    match item {
        Some(item) if args.minimal || args.json || context.session().is_none() => {
            without_questions(context, &project, &item, args.json).await
        }
        None if args.minimal || args.json => Err(Failure::usage("Name a backlog entry or a spec file.")),
        item => {
            intake::begin(context, witness, &project, item.as_ref(), Vec::new()).await?;
            let what = item.map_or("this conversation".into(), |item| format!("\"{}\"", one_line(&item.title)));
            context.console.out(&format!("Intake of {what}. The agent reads the code, then asks what is open.\n"));
            Ok(Exit::Done)
        }
    }
}

async fn without_questions(context: &Context, project: &Project, item: &Item, as_json: bool) -> Result<Exit> {
    let machine = &*context.machine;
    tickets::require_text(item)?;
    let duplicates = tickets::duplicates(context, project, item).await?;
    let existing = records::read(machine, project, item).await?;
    if let Some((path, text)) = &existing
        && let (_, violations) = Record::parse(text)
        && !violations.is_empty()
    {
        if as_json {
            context.print_json(&json!({ "key": item.key, "path": path, "violations": violations }));
        }
        return Record::parse_clean(path, text)
            .map(|_| Exit::Failed)
            .map_err(|failure| Failure::failed(failure.to_string()));
    }
    let records::Loaded { record, unbacked, .. } = records::load(machine, project, item).await?;
    let is_minimal = record == Record::minimal(item);
    let path = match existing {
        Some((path, _)) if !is_minimal => path,
        _ => records::save(machine, project, item, &record).await?,
    };
    items::set_latest(context, project, item.argument()).await?;
    if as_json {
        context.print_json(
            &json!({ "key": item.key, "path": path, "violations": [], "unbacked": unbacked, "duplicates": duplicates, "record": record }),
        );
        return Ok(Exit::Done);
    }
    let title = one_line(&item.title);
    let mut lines = vec![match is_minimal {
        true => format!("Wrote a minimal record for \"{title}\": {path}"),
        false => format!(
            "The record for \"{title}\" is lint-clean, with {}: {path}",
            count(record.decisions.len(), "decision")
        ),
    }];
    lines.extend(duplicates);
    if !unbacked.is_empty() {
        lines.push(format!("No answer of yours backs {}: that counts as agent-proposed.", unbacked.join(", ")));
    }
    if record.is_outdated_for(item) {
        lines.push("The item has changed since the record was written.".into());
    }
    let name = exact(&shlex::try_quote(item.argument()).unwrap_or_default());
    lines.push(match context.session() {
        Some(_) => "Next: /thirdshift:agree".into(),
        None => format!(
            "To be asked about open decisions, type `/thirdshift:intake {name}` in Claude Code or opencode.\n\
             Next: `thirdshift agree {name}`"
        ),
    });
    context.console.out(&(lines.join("\n") + "\n"));
    Ok(Exit::Done)
}
