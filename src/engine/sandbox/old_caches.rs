//! Removing the package caches that nobody uses any more, whichever repository they were made for.
//!
//! Beside the folder `NAME` lie its notes, `NAME.*`, where no command can write. Each process that uses it leaves one.

use jiff::SignedDuration;

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::rules::sandbox;
use crate::system::machine::{Command, FileKind, Machine, found};
use crate::system::{files, lock, places, process};

const KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);
const REMOVAL_LIMIT: SignedDuration = SignedDuration::from_mins(10);
/// A process's id follows it.
const USED_BY: &str = ".used-by-";
const DISCARDED: &str = "discarded.";
/// A process's id and a random number follow it.
const LAYER: &str = "layer.";

/// It holds the caches of every repository.
pub(super) fn folder(machine: &dyn Machine) -> String {
    format!("{}/sandbox", places::cache_dir(machine))
}

/// A place for an agent's layer. The walls' keeper removes it, and otherwise [`prune`] does once this process has ended.
pub(super) fn new_layer_folder(machine: &dyn Machine) -> String {
    format!("{}/{LAYER}{}.{:x}", folder(machine), machine.facts().pid, machine.random())
}

/// They stay while this process lives, and for 30 days from now.
pub(super) async fn note_use(machine: &dyn Machine, caches: &str) -> Result<()> {
    let note = format!("{caches}{USED_BY}{}", machine.facts().pid);
    lock::briefly(machine, &lock_of(caches), files::replace_unsynced(machine, &note, b"")).await
}

pub async fn prune(machine: &dyn Machine) -> Result<()> {
    let folder = folder(machine);
    let entries = found(machine.list(&folder).await)?.unwrap_or_default();
    let is_a_hash = |name: &str| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    for entry in entries.iter().filter(|entry| entry.kind == FileKind::Dir && is_a_hash(&entry.name)) {
        let caches = paths::join(&folder, &entry.name);
        lock::briefly(machine, &lock_of(&caches), discard_if_unused(machine, &folder, &entry.name)).await?;
    }
    // Also those whose removal was cut short.
    for entry in found(machine.list(&folder).await)?.unwrap_or_default() {
        let is_left_over = entry.name.starts_with(DISCARDED) || is_abandoned_layer(machine, &entry.name).await;
        if entry.kind == FileKind::Dir && is_left_over {
            remove(machine, &folder, &entry.name).await?;
        }
    }
    Ok(())
}

async fn is_abandoned_layer(machine: &dyn Machine, name: &str) -> bool {
    let owner = name.strip_prefix(LAYER).and_then(|rest| rest.split('.').next()?.parse().ok());
    match owner {
        Some(pid) => !machine.is_alive(pid).await,
        None => false,
    }
}

/// It only renames, so that a run which starts meanwhile finds whole caches or none.
async fn discard_if_unused(machine: &dyn Machine, folder: &str, name: &str) -> Result<()> {
    let caches = paths::join(folder, name);
    let Some(stat) = found(machine.stat(&caches).await)? else { return Ok(()) };
    let mut is_wanted = stat.age(machine.now()) < KEPT;
    let mut old_notes = Vec::new();
    for note in files::file_names(machine, folder).await? {
        let Some(ending) = note.strip_prefix(name).filter(|ending| !ending.starts_with(".lock")) else { continue };
        let path = paths::join(folder, &note);
        let is_recent = found(machine.stat(&path).await)?.is_none_or(|stat| stat.age(machine.now()) < KEPT);
        let user = ending.strip_prefix(USED_BY).and_then(|pid| pid.parse().ok());
        let is_in_use = match user {
            Some(pid) => machine.is_alive(pid).await,
            None => false,
        };
        if is_recent || is_in_use {
            is_wanted = true;
        } else if user.is_some() {
            files::remove_if_present(machine, &path).await?;
        } else {
            old_notes.push(path);
        }
    }
    if is_wanted {
        return Ok(());
    }
    machine.rename(&caches, &format!("{folder}/{DISCARDED}{:x}", machine.random())).await?;
    for note in old_notes {
        files::remove_if_present(machine, &note).await?;
    }
    Ok(())
}

async fn remove(machine: &dyn Machine, folder: &str, name: &str) -> Result<()> {
    let removal = Command::new(folder, sandbox::removal(name));
    let output = process::run(machine, &removal, REMOVAL_LIMIT).await?;
    if !output.succeeded() {
        return Err(Failure::usage(format!("{folder}/{name} could not be removed. Delete it.\n{}", output.stderr)));
    }
    Ok(())
}

fn lock_of(caches: &str) -> String {
    format!("{caches}.lock")
}
