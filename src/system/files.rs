//! Reading text and replacing files so that a crash or a power cut leaves the old content or the new.

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::machine::{DirEntry, FileKind, Machine, MachineResult, WriteMode, WriteOptions, found};

/// The permissions of our own state: it quotes prompts and commands.
pub const PRIVATE: Option<u32> = Some(0o600);
const MOST_LINES: usize = 2_000_000;

/// `None` if there is no such file. A byte order mark stays, so that an edit can keep it.
pub async fn read_text(machine: &dyn Machine, path: &str) -> Result<Option<String>> {
    found(machine.read(path).await)?.map(|bytes| decode(path, bytes)).transpose()
}

/// For a file that people edit. One over `mebibytes` is refused unread.
pub async fn read_edited(machine: &dyn Machine, path: &str, mebibytes: u64) -> Result<Option<String>> {
    let Some(stat) = found(machine.stat(path).await)? else { return Ok(None) };
    check_size(path, stat.size, mebibytes)?;
    found(machine.read(path).await)?.map(|bytes| decode_edited(path, bytes, mebibytes)).transpose()
}

pub fn decode_edited(path: &str, bytes: Vec<u8>, mebibytes: u64) -> Result<String> {
    check_size(path, bytes.len() as u64, mebibytes)?;
    // Parsers spend memory on each line, however short.
    if bytes.len() > MOST_LINES
        && [b'\n', b'\r'].iter().any(|end| memchr::memchr_iter(*end, &bytes).count() > MOST_LINES)
    {
        return Err(Failure::usage(format!("{path} is over the limit of 2 million lines.")).hint("Make it shorter."));
    }
    // Windows PowerShell's `>>` appends UTF-16, which can pass for UTF-8.
    if let Some(at) = memchr::memchr(0, &bytes) {
        let line = memchr::memchr_iter(b'\n', &bytes[..at]).count() + 1;
        return Err(Failure::usage(format!(
            "{path}:{line}: this file is not UTF-8: it has zero bytes, as in the UTF-16 that PowerShell's > and >> \
             write."
        ))
        .hint("Save it as UTF-8 and try again."));
    }
    decode(path, bytes)
}

fn check_size(path: &str, size: u64, mebibytes: u64) -> Result<()> {
    if size > mebibytes << 20 {
        return Err(Failure::usage(format!("{path} is over the limit of {mebibytes} MiB.")).hint("Make it smaller."));
    }
    Ok(())
}

pub fn decode(path: &str, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        Failure::usage(format!("{path}:{line}: this file is not UTF-8.")).hint("Save it as UTF-8 and try again.")
    })
}

pub async fn exists(machine: &dyn Machine, path: &str) -> Result<bool> {
    Ok(found(machine.stat(path).await)?.is_some())
}

/// Where writing to `path` really lands. Neither it nor its folder need exist.
pub async fn real_place(machine: &dyn Machine, path: &str) -> Result<String> {
    for existing in paths::ancestors(path) {
        if let Some(real) = found(machine.real_path(existing).await)? {
            return Ok([&real, &path[existing.len()..]].concat());
        }
    }
    Ok(path.into())
}

/// A write through a link to nothing lands wherever that points.
pub async fn passes_a_dead_link(machine: &dyn Machine, place: &str) -> bool {
    for path in paths::ancestors(place) {
        if machine.stat(path).await.is_ok() {
            break;
        }
        let siblings = machine.list(paths::parent(path).unwrap_or(path)).await.unwrap_or_default();
        if is_dead_link(&siblings, paths::file_name(path)) {
            return true;
        }
    }
    false
}

/// For a name that could not be opened, in the folder that holds `listed`.
pub fn is_dead_link(listed: &[DirEntry], name: &str) -> bool {
    // Some file systems ignore case.
    let name = name.to_lowercase();
    listed.iter().any(|entry| entry.kind == FileKind::Other && entry.name.to_lowercase() == name)
}

/// The names of the files in `dir`, sorted. A missing folder is empty.
pub async fn file_names(machine: &dyn Machine, dir: &str) -> Result<Vec<String>> {
    let entries = found(machine.list(dir).await)?.unwrap_or_default();
    let mut names: Vec<_> = entries.into_iter().filter(|e| e.kind == FileKind::File).map(|e| e.name).collect();
    names.sort();
    Ok(names)
}

/// Replaces one of the user's files. It keeps its permissions, and a link keeps pointing at it.
pub async fn replace(machine: &dyn Machine, path: &str, bytes: &[u8]) -> Result<()> {
    match found(machine.real_path(path).await)? {
        Some(real) => swap_in(machine, &real, bytes, machine.stat(&real).await?.permissions, Wait::ForDisk).await,
        None => swap_in(machine, path, bytes, None, Wait::ForDisk).await,
    }
}

/// How the name of a draft of [`replace_unless_changed`] ends. It is fixed, so the next attempt clears what a crash left.
pub const LOCKED_DRAFT: &str = ".thirdshift-draft";

/// Replaces the file at a real path if it still holds `expected`, and says whether it did. The caller holds a lock on
/// `locked_dir` against our own writers.
///
/// Editors take none, so the comparison comes as late as it can. Most write into the file that is there. That file
/// keeps a second name until it has been replaced, and is put back if a save reached it after the comparison.
pub async fn replace_unless_changed(
    machine: &dyn Machine,
    locked_dir: &str,
    path: &str,
    expected: Option<&str>,
    text: &str,
) -> Result<bool> {
    let draft = paths::join(path, &format!("../.{}{LOCKED_DRAFT}", paths::file_name(path)));
    let second_name = paths::join(locked_dir, &format!(".replaced{LOCKED_DRAFT}"));
    let expected = expected.map(str::as_bytes);
    let permissions = found(machine.stat(path).await)?.and_then(|stat| stat.permissions);
    remove_if_present(machine, &draft).await?;
    let mut has_second_name = false;
    let swap = async {
        machine.write(&draft, text.as_bytes(), WriteOptions { mode: WriteMode::CreateNew, permissions }).await?;
        machine.sync(&draft).await;
        has_second_name = expected.is_some() && machine.hard_link(path, &second_name).await.is_ok();
        if found(machine.read(path).await)?.as_deref() != expected {
            return Ok(false);
        }
        machine.rename(&draft, path).await?;
        let was_saved_meanwhile = has_second_name && Some(&*machine.read(&second_name).await?) != expected;
        if was_saved_meanwhile {
            machine.rename(&second_name, path).await?;
        }
        sync_name(machine, path).await;
        Ok(!was_saved_meanwhile)
    };
    let outcome: MachineResult<bool> = swap.await;
    if has_second_name {
        let _ = machine.remove(&second_name).await;
    }
    if outcome != Ok(true) {
        let _ = machine.remove(&draft).await;
    }
    Ok(outcome?)
}

/// Replaces one of our own files, readable only by the user.
pub async fn replace_private(machine: &dyn Machine, path: &str, bytes: &[u8]) -> Result<()> {
    swap_in(machine, path, bytes, PRIVATE, Wait::ForDisk).await
}

/// The same without waiting for the disk, for a file that a power cut may take.
pub async fn replace_unsynced(machine: &dyn Machine, path: &str, bytes: &[u8]) -> Result<()> {
    swap_in(machine, path, bytes, PRIVATE, Wait::No).await
}

/// Waits until the disk knows that `path` was made, renamed or removed.
pub async fn sync_name(machine: &dyn Machine, path: &str) {
    machine.sync(&paths::join(path, "..")).await;
}

/// Removes a folder with all that it holds. Links are not followed.
pub async fn remove_tree(machine: &dyn Machine, dir: &str) -> Result<()> {
    for entry in found(machine.list(dir).await)?.unwrap_or_default() {
        let path = format!("{dir}/{}", entry.name);
        match entry.kind {
            FileKind::Dir => Box::pin(remove_tree(machine, &path)).await?,
            FileKind::File | FileKind::Other => remove_if_present(machine, &path).await?,
        }
    }
    remove_if_present(machine, dir).await
}

pub async fn append_private(machine: &dyn Machine, path: &str, text: &str) -> Result<()> {
    Ok(machine.write(path, text.as_bytes(), WriteOptions { mode: WriteMode::Append, permissions: PRIVATE }).await?)
}

pub async fn remove_if_present(machine: &dyn Machine, path: &str) -> Result<()> {
    Ok(found(machine.remove(path).await).map(drop)?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    ForDisk,
    No,
}

async fn swap_in(machine: &dyn Machine, path: &str, bytes: &[u8], permissions: Option<u32>, wait: Wait) -> Result<()> {
    let draft = paths::join(path, &format!("../.{}.{:08x}.tmp", paths::file_name(path), machine.random() as u32));
    let written = async {
        machine.write(&draft, bytes, WriteOptions { mode: WriteMode::Overwrite, permissions }).await?;
        if wait == Wait::ForDisk {
            machine.sync(&draft).await;
        }
        machine.rename(&draft, path).await
    };
    if let Err(error) = written.await {
        // The first error is the one to report.
        let _ = machine.remove(&draft).await;
        return Err(error.into());
    }
    if wait == Wait::ForDisk {
        sync_name(machine, path).await;
    }
    Ok(())
}

/// A config or the shift file. `None` if there is no such file.
pub async fn read_settings(machine: &dyn Machine, path: &str) -> Result<Option<String>> {
    read_edited(machine, path, 4).await
}
