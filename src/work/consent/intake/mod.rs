//! Intake: the session's agent finds and asks the open decisions, and code writes the record.

use serde_json::Value;

use super::witness::{OpenIntake, Witness};
use super::{frames, items, jira_reads, records, tickets};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::{HostName, Session};
use crate::base::json;
use crate::base::text::{count, one_line, section, tail};
use crate::project::Project;
use crate::rules::decisions::submission::Submission;
use crate::rules::decisions::{Item, Record, Source, Ticket, TicketSource};
use crate::rules::knowledge::{Audience, Knowledge};
use crate::system::context::Context;
use crate::system::files;
use crate::system::git::Git;

/// Past this many decisions, work is better split.
const MANY_DECISIONS: usize = 10;
/// Of a longer one, the agent reads the end.
const LONGEST_DISCUSSION: usize = 30_000;

/// Hands the session's agent the interview for `item`, or with none for a draft of the conversation. Once the record
/// is saved, `then` runs with the item as its last argument, such as `["run"]`. It needs a session.
pub async fn begin(
    context: &Context,
    witness: Option<&Witness>,
    project: &Project,
    item: Option<&Item>,
    then: Vec<String>,
) -> Result<()> {
    let (Some(session), Some(witness)) = (context.session(), witness) else {
        return Err(Failure::usage("There is no conversation here.").hint("Name a backlog entry or a spec file."));
    };
    project.require_repository()?;
    context.console.brief_agent(&brief(context, project, session, item).await?);
    let is_jira = item.is_some_and(Item::is_from_jira);
    let only_reads_jira = is_jira && project.config.tracker.writes != Some(true);
    let intake = OpenIntake { key: item.map(|item| item.key.clone()), answers: Vec::new(), then, only_reads_jira };
    witness.set_intake(&session.id, Some(intake));
    match item {
        Some(item) => items::set_latest(context, project, &name_of(context, project, item)).await,
        None => items::forget_latest(context, project).await,
    }
}

/// The JSON Schema of the agent's `record` tool.
pub fn tool_schema() -> Value {
    let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Submission>();
    serde_json::json!({ "type": "object", "properties": schema.get("properties") })
}

/// The agent's `record` tool. Returns the command line to go on with, if the intake came before another command.
pub async fn record(context: &Context, witness: &Witness, mut input: Value) -> Result<Option<Vec<String>>> {
    let machine = &*context.machine;
    let Some(session) = context.session() else {
        return Err(Failure::usage("This tool works only in a session."));
    };
    if let Some(fields) = input.as_object_mut() {
        // Claude Code passes the call's own fields beside its input, and a model writes null for "none".
        fields.retain(|name, value| !value.is_null() && Submission::FIELDS.contains(&name.as_str()));
    }
    let submission: Submission = json::from_value(&input).map_err(|error| unsaved(error.to_string()))?;
    let project = Project::load(machine, &context.dir).await?;
    let heard = witness.heard(&session.id);
    let item = item_of(context, &project, session, &submission).await?;
    let is_for_item =
        |intake: &OpenIntake| intake.key.as_ref().map_or(item.source == Source::Conversation, |key| *key == item.key);
    let intake = heard.intake.filter(is_for_item);

    let has_read_jira = item.is_from_jira() && !submission.spec.trim().is_empty();
    if item.is_from_jira() && intake.is_some() && !has_read_jira {
        return Err(unsaved("Read the ticket, and pass its text as `spec`."));
    }

    let mut record = records::load(machine, &project, &item).await?.record;
    let answers = intake.as_ref().map_or(&[][..], |intake| &intake.answers);
    let images = submission.frame_images.clone();
    let remarks = submission.apply(&mut record, &heard.all, answers).map_err(unsaved)?;
    let git = Git::inside(machine, &project.root);
    frames::save(git, &mut record, &images).await.map_err(unsaved)?;
    frames::kept(git, &item.key, &record).await.map_err(unsaved)?;
    record.title = item.title.clone();
    record.item_text = item.text();
    // What is vouched for must be what a later read finds.
    let (record, violations) = Record::parse(&record.to_markdown());
    if !violations.is_empty() {
        return Err(unsaved(
            violations.iter().map(|found| format!("{}.", found.message)).collect::<Vec<_>>().join(" "),
        ));
    } else if project.config.design.is_some() && !record.declares_design() {
        return Err(unsaved(include_str!("design.md").trim()));
    }
    if let (Source::Conversation, Some(spec)) = (&item.source, &item.spec) {
        files::replace(machine, &items::draft_path(&project, &item.key)?, spec.text.as_bytes()).await?;
    }
    let path = records::save(machine, &project, &item, &record).await?;
    if has_read_jira {
        jira_reads::note(machine, &project, &item).await?;
    }
    let name = name_of(context, &project, &item);
    items::set_latest(context, &project, &name).await?;

    let mut lines = vec![format!("Recorded {} for {} in {path}.", count(record.decisions.len(), "decision"), item.key)];
    lines.extend(remarks);
    if record.decisions.len() > MANY_DECISIONS {
        lines.push("That is a lot for one item. Consider splitting it.".into());
    }
    if intake.is_some() {
        witness.set_intake(&session.id, None);
    }
    let then = intake.map(|intake| intake.then).unwrap_or_default();
    if then.is_empty() {
        lines.push("Nothing is agreed yet: the person does that with /thirdshift:agree.".into());
    }
    context.console.out(&(lines.join("\n") + "\n"));
    if then.is_empty() {
        return Ok(None);
    }
    Ok(Some([then, vec!["--".into(), name]].concat()))
}

async fn item_of(context: &Context, project: &Project, session: &Session, submission: &Submission) -> Result<Item> {
    let spec = Some(submission.spec.trim()).filter(|spec| !spec.is_empty()).map(|spec| format!("{spec}\n"));
    let named = match submission.item.trim() {
        "" if spec.is_some() => None,
        "" => items::latest(context, project).await?,
        typed => Some(items::find(context, project, typed).await?),
    };
    match (named, spec) {
        (Some(item), None) if item.ticket().is_some() && item.entry.is_empty() => {
            Err(unsaved("Pass the ticket's text as `spec`."))
        }
        (Some(item), None) => Ok(item),
        (Some(Item { source: Source::Ticket(ticket @ Ticket { source: TicketSource::Jira, .. }), .. }), Some(spec)) => {
            let title = crate::rules::decisions::layout::first_heading(&spec)
                .ok_or_else(|| unsaved("`spec` needs a # title."))?;
            Ok(Item::of_ticket(ticket, &title, spec.trim()))
        }
        (Some(item), Some(spec)) if item.source == Source::Conversation => Ok(Item::of_conversation(&item.key, spec)),
        (Some(_), Some(_)) => Err(unsaved("This item has a text of its own. Leave `spec` empty.")),
        (None, Some(spec)) => {
            let title = crate::rules::decisions::layout::first_heading(&spec)
                .ok_or_else(|| unsaved("`spec` needs a # title."))?;
            Ok(Item::of_conversation(&Item::conversation_key(&title, &session.id), spec))
        }
        (None, None) => Err(unsaved("Give `item`, or `spec` for a draft.")),
    }
}

async fn brief(context: &Context, project: &Project, session: &Session, item: Option<&Item>) -> Result<String> {
    let machine = &*context.machine;
    let loaded = match item {
        Some(item) => Some(records::load(machine, project, item).await?).filter(|loaded| loaded.path.is_some()),
        None => None,
    };
    let ask = if session.host == HostName::Claude { "AskUserQuestion" } else { "question" };
    let next =
        loaded.as_ref().map_or_else(|| Record::default().next_decision_id(), |loaded| loaded.record.next_decision_id());
    let rules = include_str!("brief.md").replace("{ask}", ask).replace("{record}", "Thirdshift `record`");
    let mut parts = vec![rules.replace("{next}", &next)];
    let knowledge = Knowledge::load(machine, &project.root).await?;
    let mut audiences = vec![Audience::Intake];
    if project.config.design.is_some() {
        parts.push(include_str!("design.md").into());
        audiences.push(Audience::Design);
    }
    let texts = audiences.iter().flat_map(|audience| knowledge.texts_for(audience));
    parts.extend(texts.map(|text| format!("<project-rules>\n{}\n</project-rules>", text.trim())));
    let Some(item) = item else { return Ok(parts.join("\n") + "\n" + include_str!("draft.md")) };
    let name = one_line(&name_of(context, project, item));
    parts.push(format!("Pass `{name}` as `item`. Its text:\n<item>\n{}\n</item>", item.text()));
    if let Some(ticket) = item.ticket() {
        parts.extend(item.is_from_jira().then(|| include_str!("jira.md").replace("{key}", &ticket.name)));
        parts.push(include_str!("ticket.md").into());
        let said = ticket.listing.iter().flat_map(|listing| &listing.discussion);
        let said: String = said.map(|(author, text)| format!("{author}: {}\n\n", text.trim())).collect();
        parts.push(section(&format!("Comments on {}", ticket.url), tail(&said, LONGEST_DISCUSSION)));
        let alike = tickets::duplicates(context, project, item).await?;
        alike.iter().for_each(|line| context.console.out(&format!("{line}\n")));
        parts.push(section("If one of these is the same work, first ask whether to go on", &alike.join("\n")));
    }
    if let Some(record) = loaded.map(|loaded| loaded.record) {
        let since = if record.is_outdated_for(item) { " The item has changed since." } else { "" };
        parts.push(format!(
            "On record, and not to be asked again.{since}\n<record>\n{}</record>",
            record.without_item_text()
        ));
    }
    Ok(parts.join("\n"))
}

/// What [`items::find`] takes for this item, from any folder.
fn name_of(context: &Context, project: &Project, item: &Item) -> String {
    let top = project.repository.as_ref().map_or(&project.root, |repository| &repository.root);
    match item.source {
        Source::Spec if context.dir != *top => crate::base::paths::join(top, item.argument()),
        Source::Ticket(ref ticket) => ticket.name.clone(),
        _ => item.argument().to_owned(),
    }
}

fn unsaved(cause: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("Nothing was recorded. {cause}"))
}
