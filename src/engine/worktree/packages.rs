//! Undoing edits to the packages in the sandbox's caches, which all of a repository's worktrees share.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::Worktree;
use crate::base::failure::{Failure, Result};
use crate::rules::sandbox::quoted;
use crate::rules::sandbox::unpacked::{self, Package};
use crate::system::machine::{Command, found};
use crate::system::{files, process};

const LIMIT: SignedDuration = SignedDuration::from_mins(5);

/// Its notes are empty files whose times count. They lie beside the caches, where no command can write.
#[derive(Clone, Copy)]
pub(super) struct CachedPackages<'a> {
    worktree: &'a Worktree,
    caches: &'a str,
}

impl<'a> CachedPackages<'a> {
    /// Without walls, commands use the user's own caches.
    pub fn of(worktree: &'a Worktree) -> Option<Self> {
        Some(Self { worktree, caches: worktree.enclosure.caches()? })
    }

    /// Removes each package that was edited since the last look, by whichever run.
    pub async fn restore(self) -> Result<()> {
        let machine = self.worktree.machine();
        let mut folders = Vec::new();
        for folder in unpacked::FOLDERS {
            folders.extend(files::exists(machine, &format!("{}/{folder}", self.caches)).await?.then_some(folder));
        }
        if folders.is_empty() {
            return Ok(());
        }
        let last_look = self.note("looked");
        let this_look = self.note(&format!("looking-{}", self.worktree.slot));
        files::replace_unsynced(machine, &this_look, b"").await?;
        // An archive may date its files in the future.
        let mut recent = format!("! -newer {}", quoted(&this_look));
        if files::exists(machine, &last_look).await? {
            recent += &format!(" -cnewer {}", quoted(&last_look));
        }

        let edited = self.edited(&folders, &recent).await?;
        if !edited.is_empty() {
            // Inside the walls, where no link can lead it to the user's files.
            if let Some(log) = self.worktree.shell().install("", &unpacked::removal(self.caches, &edited)).await? {
                let caches = self.caches;
                return Err(Failure::usage(format!("A package in {caches} was edited. Delete that folder.\n{log}")));
            }
            files::replace_unsynced(machine, &self.note("restored"), b"").await?;
        }
        Ok(machine.rename(&this_look, &last_look).await?)
    }

    /// Whether any worktree has restored a package since `file` was written.
    pub async fn were_restored_since(self, file: &str) -> Result<bool> {
        let machine = self.worktree.machine();
        let Some(restored) = found(machine.stat(&self.note("restored")).await)? else { return Ok(false) };
        Ok(found(machine.stat(file).await)?.is_some_and(|since| restored.mtime_ms > since.mtime_ms))
    }

    /// `recent` are tests of `find`'s. Most files that pass them were only downloaded.
    async fn edited(self, folders: &[&str], recent: &str) -> Result<BTreeSet<Package>> {
        let written = self.printed_by(format!("find {} ! -type d {recent}", folders.join(" "))).await?;
        let mut packages: BTreeSet<Package> = written.lines().filter_map(Package::holding).collect();
        if !packages.is_empty() {
            let edited = self.printed_by(packages.iter().map(|package| package.edit_test(recent)).collect()).await?;
            packages.retain(|package| edited.lines().any(|path| path == package.path));
        }
        Ok(packages)
    }

    /// It only reads. `find` fails for whatever another worktree's install has not finished, so failures do not count.
    async fn printed_by(self, script: String) -> Result<String> {
        let shell = Command::new(self.caches, ["/bin/sh"]).stdin(script);
        Ok(process::run(self.worktree.machine(), &shell, LIMIT).await?.stdout)
    }

    fn note(self, name: &str) -> String {
        format!("{}.{name}", self.caches)
    }
}
