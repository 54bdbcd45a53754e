//! When each JIRA ticket was last read. Only a session's agent can read one, so the text that we hold may be old.

use jiff::{SignedDuration, Timestamp};

use crate::base::end_time;
use crate::base::failure::Result;
use crate::project::Project;
use crate::rules::decisions::Item;
use crate::system::machine::Machine;
use crate::system::store;

/// Work that follows its intake this soon does not have the ticket read again.
const FRESH_FOR: SignedDuration = SignedDuration::from_mins(15);

pub(super) async fn note(machine: &dyn Machine, project: &Project, item: &Item) -> Result<()> {
    store::write_content(machine, &path(project, item)?, &machine.now()).await
}

/// Whether it is a JIRA ticket that a session should read before work starts on it.
pub async fn is_stale(machine: &dyn Machine, project: &Project, item: &Item) -> Result<bool> {
    if !item.is_from_jira() {
        return Ok(false);
    }
    let read_at = last(machine, project, item).await?;
    Ok(read_at.is_none_or(|time| machine.now().duration_since(time).abs() > FRESH_FOR))
}

/// For the digest. `None` for any other item.
pub(super) async fn describe(machine: &dyn Machine, project: &Project, item: &Item) -> Result<Option<String>> {
    let Some(ticket) = item.ticket().filter(|_| item.is_from_jira()) else { return Ok(None) };
    let when = match last(machine, project, item).await? {
        Some(time) => end_time::moment(time, machine.now(), &machine.time_zone()),
        None => "at an unknown time".into(),
    };
    let name = &ticket.name;
    Ok(Some(format!("{name} is built as it was read {when}. For later edits, type /thirdshift:intake {name}.")))
}

async fn last(machine: &dyn Machine, project: &Project, item: &Item) -> Result<Option<Timestamp>> {
    store::read_content_or_forget(machine, &path(project, item)?).await
}

fn path(project: &Project, item: &Item) -> Result<String> {
    Ok(project.require_repository()?.state(&format!("jira/{}.json", item.key)))
}
