//! The questions that are still open before a night. An item that is agreed has none, unless its ticket has changed.

use super::Choice;
use super::request::Request;
use crate::base::failure::Result;
use crate::base::text::{count, one_line};
use crate::project::Project;
use crate::rules::decisions::record::OpenRegion;
use crate::rules::decisions::{Item, Record};
use crate::system::context::{Caller, Context};
use crate::work::consent::{Witness, intake, jira_reads, records};

const LEAVE: &str = "Leave it open";
const DELEGATE: &str = "Take a default and flag it";

#[derive(PartialEq, Eq)]
pub enum Asking {
    Done,
    /// The session's agent has an intake to do, which ends by calling `night` again.
    ByAgent,
}

pub async fn ask(
    context: &Context,
    witness: Option<&Witness>,
    project: &Project,
    choice: &Choice,
    request: &Request,
) -> Result<Asking> {
    if request.skips_questions {
        return Ok(Asking::Done);
    }
    let mut unasked = Vec::new();
    let mut recorded = Vec::new();
    for (item, _) in choice.open().filter(|(item, _)| !choice.agreed.contains(&item.key)) {
        let loaded = records::load(&*context.machine, project, item).await?;
        if loaded.path.is_none() && item.needs_intake() || loaded.record.is_outdated_for(item) {
            unasked.push(item);
        }
        recorded.push((item, loaded.record));
    }
    let listener = witness.zip(context.session());
    let mut round = match listener {
        Some((witness, session)) if request.follows_intake => witness.heard(&session.id).round,
        _ => Vec::new(),
    };
    // A long round makes its first tickets stale again, and would never end.
    for (item, _) in choice.open().filter(|(item, _)| !round.contains(&item.key)) {
        if !unasked.contains(&item) && jira_reads::is_stale(&*context.machine, project, item).await? {
            unasked.push(item);
        }
    }
    let has_agent = matches!(context.caller, Caller::Slash(_)) || request.follows_intake && context.session().is_some();
    if let Some(item) = unasked.first().filter(|_| has_agent) {
        intake::begin(context, witness, project, Some(item), request.after_intake.clone()).await?;
        if let Some((witness, session)) = listener {
            round.push(item.key.clone());
            witness.set_round(&session.id, round);
        }
        context.console.out(&format!(
            "First the agent asks what is open about \"{}\" ({} to go; --no-intake skips this). Then you see one \
             digest, and can leave after your yes.\n",
            one_line(&item.title),
            count(unasked.len(), "item"),
        ));
        return Ok(Asking::ByAgent);
    }
    for (item, record) in recorded {
        ask_left_for_person(context, project, item, record).await?;
    }
    Ok(Asking::Done)
}

/// What the record leaves for a person would otherwise wait until the morning.
async fn ask_left_for_person(context: &Context, project: &Project, item: &Item, mut record: Record) -> Result<()> {
    let before = record.clone();
    for open @ OpenRegion { id, region, .. } in before.open_regions.iter().filter(|region| region.pauses) {
        let question = format!("{}: {} You may decide in your own words.", one_line(&item.title), one_line(region));
        match context.console.ask(&question, &[LEAVE, DELEGATE]).await.as_deref().map(str::trim) {
            None | Some("" | LEAVE) => {}
            Some(DELEGATE) => record.open_regions.iter_mut().filter(|it| it.id == *id).for_each(|it| it.pauses = false),
            Some(answer) => {
                context.console.use_answer();
                record.answer_region(open, &one_line(answer));
            }
        }
    }
    if record != before {
        let record = Record::parse_clean(&records::path(project, item)?, &record.to_markdown())?;
        records::save(&*context.machine, project, item, &record).await?;
    }
    Ok(())
}
