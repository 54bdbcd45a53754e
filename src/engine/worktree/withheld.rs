//! No commit holds a secret. A mark is committed in its place, so the work is kept, and is red until the mark is gone.

use super::Worktree;
use crate::base::failure::Result;
use crate::base::secrets::{Secrets, WITHHELD_MARK};
use crate::system::git::{BlobId, Change, Mode};
use crate::system::machine::{FileKind, Stat, WriteMode, WriteOptions};

/// A larger file is searched by git, which misses a secret that is wrapped over two lines or oddly escaped.
const LARGEST_READ: u64 = 4 << 20;

impl Worktree {
    /// Puts a mark in the place of each secret that is staged, in the file and in the index.
    pub async fn withhold_secrets(&self) -> Result<()> {
        let known = self.run.secrets();
        if known.is_empty() {
            return Ok(());
        }
        let git = self.git();
        let head = self.head();
        let mut staged = git.staged_changes(&head).await?;
        staged.retain(|change| matches!(change.new_mode, Mode::File | Mode::Executable));
        let paths = staged.iter().map(|change| change.path.clone()).collect();
        let mut holding = self.files_with_secrets(&known, paths).await?;
        if holding.is_empty() {
            return Ok(());
        }
        // A committed file is public already, also when it is moved, copied or brought back.
        let public = self.committed_blobs().await?;
        let is_public = |change: &Change| public.contains(&change.new_blob);
        holding.retain(|path| !staged.iter().any(|change| change.path == *path && is_public(change)));
        for path in &holding {
            let mut secrets = (*known).clone();
            // A file that git stores encrypted keeps the secrets that a person put there.
            secrets.forget_those_in(&git.read_as_checked_out(&head, path).await?.unwrap_or_default());
            let file = self.path(path);
            let content = secrets.withhold(&self.machine().read(&file).await?);
            let permissions = self.machine().stat(&file).await?.permissions;
            // It may be read-only, as the copy of a key is.
            self.machine().remove(&file).await?;
            self.machine().write(&file, &content, WriteOptions { mode: WriteMode::Overwrite, permissions }).await?;
        }
        git.stage(&holding).await
    }

    /// The contents of all files, as they were when this was opened and as they are in the head.
    async fn committed_blobs(&self) -> Result<Vec<BlobId>> {
        let git = self.git();
        let nothing = git.empty_tree().await?;
        let mut files = git.changes(&nothing, &self.opened_at).await?;
        files.extend(git.changes(&self.opened_at, &self.head()).await?);
        Ok(files.into_iter().map(|file| file.new_blob).collect())
    }

    async fn files_with_secrets(&self, secrets: &Secrets, paths: Vec<String>) -> Result<Vec<String>> {
        let mut holding = Vec::new();
        let mut large = Vec::new();
        for path in paths {
            let file = self.path(&path);
            let is_small = |stat: Stat| stat.kind == FileKind::File && stat.size <= LARGEST_READ;
            if !self.machine().stat(&file).await.is_ok_and(is_small) {
                large.push(path);
                continue;
            }
            let content = self.machine().read(&file).await?;
            if secrets.name_in(&String::from_utf8_lossy(&content)).is_some() {
                holding.push(path);
            }
        }
        holding.extend(self.git().files_holding(&secrets.forms(), &large).await?);
        Ok(holding)
    }

    /// A log for the builder, if a file has a mark that it did not have in `base`.
    pub async fn withheld_secrets(&self, base: &str) -> Result<Option<String>> {
        let git = self.git();
        let changed = self.changed_since(base).await?;
        let mut places = String::new();
        for path in git.files_holding(&[WITHHELD_MARK], &changed).await? {
            let before = git.read_as_checked_out(base, &path).await?.unwrap_or_default();
            let content = self.machine().read(&self.path(&path)).await?;
            for (line, number) in String::from_utf8_lossy(&content).lines().zip(1..) {
                for mark in marks(line).filter(|mark| !before.contains(mark)) {
                    places += &format!("{path}:{number}: {mark}\n");
                }
            }
        }
        Ok((!places.is_empty()).then(|| format!("{}{places}", include_str!("withheld.md"))))
    }
}

fn marks(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices(WITHHELD_MARK).filter_map(|(start, _)| line[start..].split_inclusive(']').next())
}
