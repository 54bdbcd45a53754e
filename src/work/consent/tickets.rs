//! Tickets as items, and the agreement that a GitHub issue carries.

use std::rc::Rc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{Proposal, records};
use crate::base::failure::{Failure, Reason, Result};
use crate::project::Project;
use crate::rules::config::TrackerKind;
use crate::rules::decisions::{Choices, Item, Listing, Posted, Record, RecordFault, Terms, Ticket, TicketSource};
use crate::system::context::Context;
use crate::system::files;
use crate::system::git::{Git, Push};
use crate::trackers::claim::Claims;
use crate::trackers::github::{GitHub, Issue, queue};
use crate::trackers::jira;
use crate::work::branches;

/// GitHub asks clients not to send many requests at once.
const AT_ONCE: usize = 3;

pub struct Queued {
    pub item: Item,
    /// Why no new run can start on it, as a sentence. The tickets that it waits for are in the item.
    pub obstacle: Option<String>,
}

/// The ticket that `typed` names, if it names one. A bare number counts only where `is_number_free`.
pub async fn find(context: &Context, project: &Project, typed: &str, is_number_free: bool) -> Result<Option<Item>> {
    let tracker = &project.config.tracker;
    if let Some(key) = jira::key_in(tracker, typed) {
        return from_jira(context, project, key).await.map(Some);
    }
    let digits = typed.strip_prefix('#').or(is_number_free.then_some(typed));
    let is_link = typed.starts_with("http") && typed.contains("/issues/");
    if !is_link && digits.is_none_or(|digits| digits.parse::<u64>().is_err()) {
        return Ok(None);
    }
    let read = async {
        let github = GitHub::for_command(context, project).await?;
        let number = github.number_in(typed, "issues").await.map_err(|failure| failure.because(Reason::UnknownItem))?;
        let number = number.ok_or_else(|| Failure::new(Reason::UnknownItem, "That link names no issue."))?;
        if let Some(pattern) = tracker.key_pattern.as_deref().filter(|_| tracker.kind != Some(TrackerKind::Jira))
            && !crate::rules::config::key_pattern(pattern).is_ok_and(|pattern| pattern.is_match(&number.to_string()))
        {
            let message = format!("{number} does not match tracker.keyPattern, `{pattern}`.");
            return Err(Failure::new(Reason::UnknownItem, message));
        }
        listed(&github, project, &github.issue(number).await?).await
    };
    read.await.map(Some).map_err(|failure| failure.because(Reason::TrackerUnreadable))
}

/// Every open issue with the queue label, oldest first. It asks the gate that `run` asks.
pub async fn queued(context: &Context, project: &Project) -> Result<Vec<Queued>> {
    let github = GitHub::for_command(context, project).await?;
    let labels = &project.config.tracker.labels;
    let issues = github.labelled(&labels.queue).await?;
    let reads = stream::iter(&issues).map(|issue| listed(&github, project, issue)).buffered(AT_ONCE);
    let items: Vec<Item> = reads.try_collect().await?;
    let claims = Claims::new(Git::new(&*context.machine, &project.require_repository()?.root), "origin");
    let proposals = super::propose(context, project, items, &Choices::default()).await?;
    let mut all = Vec::new();
    for (issue, Proposal { terms, .. }) in issues.iter().zip(proposals) {
        let obstacle = match (refusal(project, &terms), claims.holder(&terms.item.key).await?) {
            (Some(failure), _) => Some(failure.to_string()),
            (_, Some(holder)) if holder.expires > context.machine.now() => {
                Some(format!("{} is working on it.", holder.run))
            }
            (_, None) if issue.has(&labels.claimed) => Some(format!("It has the label `{}`.", labels.claimed)),
            _ => None,
        };
        all.push(Queued { item: terms.item, obstacle });
    }
    Ok(all)
}

/// The issue as an item, with how it stands in the queue.
pub async fn listed(github: &GitHub, project: &Project, issue: &Issue) -> Result<Item> {
    let listing = github.listing(issue, &project.config.tracker.labels).await?;
    let mut item = Item { blockers: github.blockers(issue).await?, ..issue.item() };
    // Work starts from the words that were agreed to, and not from another text that merely renders the same.
    if let Ok(Posted { record, .. }) = &listing.posted
        && !record.item_text.is_empty()
        && !record.is_outdated_for(&item)
        && !record.is_redacted_from(&item)
    {
        item.entry.clone_from(&record.item_text);
    }
    if let crate::rules::decisions::Source::Ticket(ticket) = &mut item.source {
        ticket.listing = Some(Rc::new(listing));
    }
    Ok(item)
}

/// With no record yet, its text is empty: only an intake can fill it.
async fn from_jira(context: &Context, project: &Project, key: String) -> Result<Item> {
    let ticket = Ticket { name: key.clone(), source: TicketSource::Jira, url: String::new(), listing: None };
    let unread = Item::of_ticket(ticket.clone(), &key, "");
    let Some((_, text)) = records::read(&*context.machine, project, &unread).await? else { return Ok(unread) };
    let Record { title, item_text, .. } = Record::parse(&text).0;
    let title = if title.is_empty() { key.clone() } else { title };
    let text = if item_text.is_empty() {
        format!("# {title}\n\nThe record holds all that is known of {key}.")
    } else {
        item_text
    };
    Ok(Item::of_ticket(ticket, &title, &text))
}

/// Fails for a JIRA ticket that no intake has read.
pub fn require_text(item: &Item) -> Result<()> {
    match item.ticket().filter(|_| item.entry.is_empty()) {
        None => Ok(()),
        Some(Ticket { name, .. }) => Err(Failure::new(
            Reason::NoRecord,
            format!(
                "{name} has no record here. In a session with your Atlassian server, type /thirdshift:intake {name}."
            ),
        )),
    }
}

/// Whether the ticket itself carries the agreement. With `tracker.writes` off it carries only the label.
pub fn carries_agreement(project: &Project, item: &Item) -> bool {
    listing(item).is_some() && project.config.tracker.writes != Some(false)
}

/// Why a GitHub issue may not start on these terms, with second-shift's exit code and reason.
pub fn refusal(project: &Project, terms: &Terms) -> Option<Failure> {
    let item = &terms.item;
    let listing = listing(&terms.item)?;
    let name = &item.ticket()?.name;
    let key = &item.key;
    let (reason, why) = match (&listing.label_fault, &listing.posted) {
        _ if !listing.is_open => return Some(closed(item)),
        (Some(why), _) => (Reason::NotQueued, why.clone()),
        _ if !carries_agreement(project, item) => return None,
        (_, Err(fault @ RecordFault::Absent)) => (Reason::NoRecord, fault.to_string()),
        (_, Err(fault)) => (Reason::NotQueued, fault.to_string()),
        (_, Ok(Posted { record, .. })) if record.is_outdated_for(item) => {
            (Reason::NotQueued, "its title or text has changed since it was agreed".into())
        }
        (_, Ok(Posted { seal, .. })) if seal.fingerprint != terms.content_fingerprint() => {
            (Reason::NotQueued, "the record here is not the one that was agreed on the ticket".into())
        }
        (_, Ok(Posted { seal, .. })) if seal.commands != terms.commands_fingerprint() => {
            (Reason::NotQueued, "the project's commands here are not those that were agreed".into())
        }
        _ => return None,
    };
    let next = if carries_agreement(project, item) {
        format!("`thirdshift agree {key}` shows the terms and queues it.")
    } else {
        "`tracker.writes` is off, so the label is yours to set.".into()
    };
    Some(Failure::new(reason, format!("{name} is not queued: {why}. {next}")))
}

/// What `agree` can know before it asks.
pub fn require_agreeable(project: &Project, item: &Item) -> Result<()> {
    let Some(listing) = listing(item) else { return Ok(()) };
    match queue::blocker(&listing.labels, &project.config.tracker.labels) {
        _ if !listing.is_open => Err(closed(item)),
        Some(label) => {
            Err(Failure::new(Reason::NotAgreed, format!("#{} has the label `{label}`.", item.key))
                .hint("Remove it first."))
        }
        None => Ok(()),
    }
}

/// Puts a person's yes on the ticket, in their own name. From then on the ticket holds the record.
pub async fn enqueue(context: &Context, project: &Project, Proposal { terms, choices, .. }: &Proposal) -> Result<()> {
    let machine = &*context.machine;
    let labels = &project.config.tracker.labels;
    let item = &terms.item;
    let github = GitHub::for_command(context, project).await?;
    let git = Git::new(machine, &project.require_repository()?.root);
    let issue = github.issue(number(item)).await?;
    if terms.record.is_outdated_for(&issue.item()) && !terms.record.is_outdated_for(item) {
        return Err(Failure::new(Reason::NotAgreed, format!("#{} was edited meanwhile. Agree again.", issue.number)));
    }
    if let Some(frames) = super::frames::kept(git, &item.key, &terms.record).await?
        && let Some(said) = git.push("origin", Some(&frames), &frames, Push::Force).await?
    {
        return Err(Failure::new(Reason::PushRefused, format!("Cannot push the design's frames to origin: {said}")));
    }
    github.enqueue(&issue, labels, &Posted::of(terms, choices)).await?;
    // A new yes frees a ticket on which a run has ended.
    if issue.has(&labels.claimed) && Claims::new(git, "origin").live(&item.key).await?.is_none() {
        github.remove_label(issue.number, &labels.claimed).await?;
    }
    for delivery in branches::deliveries(machine, project.require_repository()?)
        .await?
        .iter()
        .filter(|delivery| delivery.key == item.key)
    {
        delivery.remove(machine, project.require_repository()?).await?;
    }
    files::remove_if_present(machine, &records::path(project, item)?).await
}

/// Removes the queue label, and says whether it was there.
pub async fn dequeue(context: &Context, project: &Project, item: &Item) -> Result<bool> {
    let github = GitHub::for_command(context, project).await?;
    let label = &project.config.tracker.labels.queue;
    let is_queued = github.issue(number(item)).await?.has(label);
    if is_queued {
        github.remove_label(number(item), label).await?;
    }
    Ok(is_queued)
}

/// A line for each ticket that may ask for the same thing. A scan that fails is an error, and not "none".
pub async fn duplicates(context: &Context, project: &Project, item: &Item) -> Result<Vec<String>> {
    if listing(item).is_none() {
        return Ok(Vec::new());
    }
    let issue = Issue { number: number(item), title: item.title.clone(), body: item.entry.clone(), ..Issue::default() };
    let github = GitHub::for_command(context, project).await?;
    let alike = github.likely_duplicates(&issue, &project.config.tracker.labels).await?;
    Ok(alike.iter().map(|other| format!("Possible duplicate: #{} {}", other.number, other.title)).collect())
}

pub fn listing(item: &Item) -> Option<&Listing> {
    item.ticket()?.listing.as_deref()
}

fn number(item: &Item) -> u64 {
    item.github_issue().unwrap_or_default()
}

fn closed(item: &Item) -> Failure {
    Failure::new(Reason::TicketAlreadyClosed, format!("#{} is closed. Reopen it to work on it.", item.key))
}
