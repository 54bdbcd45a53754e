//! Which item a run is for, and whether an intake has to come first.

use super::Request;
use crate::base::failure::{Failure, Reason, Result};
use crate::project::Project;
use crate::rules::decisions::Item;
use crate::system::context::{Caller, Context};
use crate::system::machine::Machine;
use crate::work::consent::{Agreements, items, jira_reads, records};
use crate::work::run::RunSummary;
use crate::work::sentence::Reader;

pub enum Found {
    Settled(Item),
    /// The session's agent has first to ask what is open. Without an item, it drafts one from the conversation.
    Open(Option<Item>),
}

pub async fn find(context: &Context, project: &Project, request: &Request) -> Result<Found> {
    let machine = &*context.machine;
    let can_ask = matches!(context.caller, Caller::Slash(_)) && !request.is_dry && !request.addresses_review;
    let Some(item) = named(context, project, request).await? else {
        let message = "Say what to do with -m \"…\", or name a backlog entry or a spec file.";
        return if can_ask { Ok(Found::Open(None)) } else { Err(Failure::new(Reason::MissingItem, message)) };
    };
    let loaded = records::load(machine, project, &item).await.map_err(|failure| failure.because(Reason::NoRecord))?;
    let is_agreed = Agreements::of(machine, project)?.standing(&item.key).await?.is_some();
    let is_known = is_agreed || has_run(machine, project, &item).await?;
    let lacks_record = loaded.path.is_none() && item.needs_intake() && !is_known;
    let is_stale = jira_reads::is_stale(machine, project, &item).await?;
    let is_open = request.wants_intake || lacks_record || is_stale || loaded.record.is_outdated_for(&item);
    Ok(if can_ask && is_open { Found::Open(Some(item)) } else { Found::Settled(item) })
}

/// What was typed, or with nothing typed what the session has been about.
async fn named(context: &Context, project: &Project, request: &Request) -> Result<Option<Item>> {
    let reader = Reader::new(context, project, !request.is_dry && request.accept.is_none());
    if request.is_message {
        return reader.message(&request.item).await.map(Some);
    } else if !request.item.is_empty() {
        let item = reader.name_or_sentence(&request.item).await;
        return item.map(Some).map_err(|failure| failure.because(Reason::UnknownItem));
    }
    match items::latest(context, project).await {
        // Once it has run, the session has moved on to something else.
        Ok(Some(item)) if !has_run(&*context.machine, project, &item).await? => Ok(Some(item)),
        _ => Ok(None),
    }
}

async fn has_run(machine: &dyn Machine, project: &Project, item: &Item) -> Result<bool> {
    Ok(RunSummary::latest_for(machine, project.require_repository()?, &item.key).await?.is_some())
}
