//! Finding out what the walls refused a command. It works from the files in their private folder, so that an agent's
//! wrapper can ask from a process of its own.

use super::survey;
use crate::base::failure::Result;
use crate::base::{json, paths};
use crate::rules::sandbox::{self, Bounds, PrivateFolder, Refusal, Suspect};
use crate::system::files;
use crate::system::machine::{FileKind, Machine};

/// The word after `thirdshift` by which the wrapper asks. It is no command for people.
pub const EXPLAIN_COMMAND: &str = "explain-refusals";
/// More would bury the command's own output.
const MOST_AT_ONCE: usize = 5;

/// The hosts that were turned away since the last look, and what `output` tells of.
pub async fn find(machine: &dyn Machine, private: &PrivateFolder, output: &str) -> Result<Vec<Refusal>> {
    let Some(bounds) = bounds(machine, private).await? else { return Ok(Vec::new()) };
    let mut refusals = take_refused_hosts(machine, private).await?;
    for suspect in sandbox::suspects(output, &bounds) {
        refusals.extend(confirm(machine, suspect, &bounds).await);
    }
    let mut distinct = without_repeats(refusals);
    distinct.truncate(MOST_AT_ONCE);
    Ok(distinct)
}

/// `None` once the walls are down.
pub async fn bounds(machine: &dyn Machine, private: &PrivateFolder) -> Result<Option<Bounds>> {
    let text = files::read_text(machine, &bounds_file(private)).await?;
    text.map(|text| json::parse_json(&bounds_file(private), &text)).transpose()
}

/// What a command of an agent was refused.
pub async fn explain_to_agent(machine: &dyn Machine, private_folder: &str, output_file: &str) -> Result<String> {
    let private = &PrivateFolder(private_folder.into());
    let output = files::read_text(machine, output_file).await?.unwrap_or_default();
    let refusals = find(machine, private, &output).await?;
    tell_agent(machine, private, &refusals).await
}

/// Keeps them for [`of_session`], and returns the words for the agent.
pub async fn tell_agent(machine: &dyn Machine, private: &PrivateFolder, refusals: &[Refusal]) -> Result<String> {
    append(machine, &session_file(private), refusals).await?;
    Ok(refusals.iter().map(Refusal::explain).collect())
}

/// All that an agent was refused.
pub(super) async fn of_session(machine: &dyn Machine, private: &PrivateFolder) -> Result<Vec<Refusal>> {
    read(machine, &session_file(private)).await
}

/// One to a line, since several commands may add theirs at once.
pub async fn append(machine: &dyn Machine, file: &str, refusals: &[Refusal]) -> Result<()> {
    for refusal in refusals {
        files::append_private(machine, file, &format!("{}\n", serde_json::json!(refusal))).await?;
    }
    Ok(())
}

pub async fn read(machine: &dyn Machine, file: &str) -> Result<Vec<Refusal>> {
    let kept = files::read_text(machine, file).await?.unwrap_or_default();
    Ok(without_repeats(kept.lines().filter_map(|line| json::from_text(line).ok()).collect()))
}

pub async fn take_refused_hosts(machine: &dyn Machine, private: &PrivateFolder) -> Result<Vec<Refusal>> {
    let Some(lines) = files::read_text(machine, &hosts_file(private)).await? else { return Ok(Vec::new()) };
    files::remove_if_present(machine, &hosts_file(private)).await?;
    let addresses = lines.lines().filter_map(|line| sandbox::Address::parse(&format!("http://{line}")));
    Ok(addresses.map(|to| if to.is_local() { Refusal::Port(to.port) } else { Refusal::Domain(to.host) }).collect())
}

fn without_repeats(refusals: Vec<Refusal>) -> Vec<Refusal> {
    let mut distinct = Vec::new();
    for refusal in refusals {
        if !distinct.contains(&refusal) {
            distinct.push(refusal);
        }
    }
    distinct
}

async fn confirm(machine: &dyn Machine, suspect: Suspect, bounds: &Bounds) -> Option<Refusal> {
    match suspect {
        Suspect::Certain(refusal) => Some(refusal),
        Suspect::Port(port) => survey::listening_ports(machine).await.contains(&port).then_some(Refusal::Port(port)),
        Suspect::Hidden(path) => match machine.stat(&path).await {
            Ok(stat) => Some(Refusal::of_hidden(&path, stat.kind == FileKind::Other, bounds)),
            Err(_) => Refusal::of_missing(&path, bounds),
        },
    }
}

pub(super) fn bounds_file(private: &PrivateFolder) -> String {
    paths::join(&private.keepers(), "bounds.json")
}

pub(super) fn hosts_file(private: &PrivateFolder) -> String {
    paths::join(&private.keepers(), "refused-hosts")
}

fn session_file(private: &PrivateFolder) -> String {
    paths::join(&private.keepers(), "refusals.jsonl")
}
