//! Files that git ignores are never delivered. So no check may see those that an agent wrote, and none is thrown away.

use serde::{Deserialize, Serialize};

use super::{SCRATCH, Worktree, copy, folders};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::machine::{FileKind, Machine, found};
use crate::system::{files, stored};

/// A folder that holds one of these says that a tool made it, and can make it again.
const CACHE_TAGS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// What is known of one worktree. Paths are from its top, and a folder's ends in `/`.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    /// What the copies, the install and the set-up made.
    prepared: Vec<String>,
    /// How many of the run's calls are known to have left that as it was.
    calls: usize,
}

impl Worktree {
    /// Takes whatever ignored files `work` makes for a part of the set-up.
    pub async fn preparing<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let before = self.undelivered().await?;
        let result = work.await?;
        let mut made = self.undelivered().await?;
        made.retain(|path| !before.contains(path));
        if !made.is_empty() {
            let mut ledger = self.ledger().await?;
            made.retain(|path| !ledger.prepared.contains(path));
            ledger.prepared.extend(made);
            self.keep(&ledger).await?;
        }
        Ok(result)
    }

    /// Notes these paths, and all that is ignored now, as the set-up's. Returns them all.
    pub async fn open_ledger(&self, made: Vec<String>) -> Result<Vec<String>> {
        let ledger = Ledger { prepared: [made, self.undelivered().await?].concat(), calls: self.run.calls().len() };
        self.keep(&ledger).await.map(|()| ledger.prepared)
    }

    /// What the copies, the install and the set-up made.
    pub async fn prepared(&self) -> Result<Vec<String>> {
        Ok(self.ledger().await?.prepared)
    }

    /// Where the run's ignored files are while the checks run, and once it has ended. It lies beside the worktrees,
    /// so that moving even a large folder there is one rename.
    pub fn shelf(&self) -> String {
        folders::path(&self.repository, &format!("{}-ignored", self.run.id()))
    }

    /// Moves the ignored files that are not the set-up's to the shelf.
    pub async fn shelve(&self) -> Result<()> {
        for path in self.strays().await? {
            let [from, to] = [self.dir.clone(), self.shelf()].map(|top| paths::join(&top, &path));
            merge(self.run.machine(), (&from, path.ends_with('/')), &to, true).await?;
        }
        Ok(())
    }

    /// Gives agents back what is on the shelf.
    pub async fn unshelve(&self) -> Result<()> {
        match files::exists(self.run.machine(), &self.shelf()).await? {
            true => merge(self.run.machine(), (&self.shelf(), true), &self.dir, true).await,
            false => Ok(()),
        }
    }

    /// After the checks: what they made is build output, so it goes, from the shelf too.
    pub async fn drop_output(&self) -> Result<()> {
        if files::exists(self.run.machine(), &self.shelf()).await? {
            merge(self.run.machine(), (&self.shelf(), true), &self.dir, false).await?;
        }
        self.reset_submodules(None).await?;
        self.clean(&self.strays().await?).await
    }

    /// What is on the shelf, in a few names.
    pub async fn shelved(&self) -> Result<Vec<String>> {
        const LISTED: usize = 12;
        let (mut listed, mut folders) = (Vec::new(), std::collections::VecDeque::from([String::new()]));
        while let Some(folder) = folders.pop_front() {
            let entries =
                found(self.run.machine().list(&paths::join(&self.shelf(), &folder)).await)?.unwrap_or_default();
            // One crowded folder must not hide the others.
            let is_crowded = entries.len() > LISTED && !folder.is_empty();
            listed.extend(is_crowded.then(|| folder.clone()));
            for entry in entries.iter().filter(|_| !is_crowded) {
                match entry.kind {
                    FileKind::Dir => folders.push_back(format!("{folder}{}/", entry.name)),
                    _ => listed.push(format!("{folder}{}", entry.name)),
                }
            }
        }
        listed.sort();
        Ok(crate::base::text::first_few(listed.into_iter()))
    }

    /// Removes each part of the set-up that an agent's tools have edited, such as a dependency, and returns the edited
    /// files. The run's folder keeps them under `undone/`.
    pub async fn undo_edits_to_set_up(&self) -> Result<Vec<String>> {
        let (machine, calls, ledger) = (self.run.machine(), self.run.calls(), self.ledger().await?);
        let edits = calls.iter().skip(ledger.calls).flat_map(|call| &call.tools).filter(|tool| tool.is_edit());
        let (mut edited, mut parts) = (Vec::new(), Vec::new());
        for file in edits.map(|tool| paths::join(&self.root, &tool.target)) {
            let Some(path) = paths::below(&self.dir, &file).filter(|path| !path.starts_with(SCRATCH)) else { continue };
            let Some(part) = ledger.prepared.iter().find(|part| paths::below(part, path).is_some()) else { continue };
            let tracked = self.git().run(&["--literal-pathspecs", "ls-files", "--", path]).await?;
            if tracked.is_empty() && !edited.iter().any(|known| known == path) {
                copy(machine, &file, &self.run.folder().path(&format!("undone/{path}"))).await?;
                edited.push(path.to_owned());
                parts.push(part.clone());
            }
        }
        self.clean(&parts).await.map(|()| edited)
    }

    /// The set-up is whole again, so the edits so far are behind it.
    pub async fn close_edits(&self) -> Result<()> {
        self.keep(&Ledger { calls: self.run.calls().len(), ..self.ledger().await? }).await
    }

    async fn strays(&self) -> Result<Vec<String>> {
        let (prepared, mut strays) = (self.prepared().await?, Vec::new());
        for path in self.ignored().await? {
            let mut is_spared = prepared.iter().any(|part| paths::below(part, &path).is_some());
            is_spared |= path.ends_with("node_modules/");
            for tag in CACHE_TAGS.iter().filter(|_| path.ends_with('/')) {
                is_spared |= files::exists(self.run.machine(), &format!("{}/{path}{tag}", self.dir)).await?;
            }
            strays.extend((!is_spared).then_some(path));
        }
        Ok(strays)
    }

    async fn undelivered(&self) -> Result<Vec<String>> {
        Ok([self.ignored().await?, self.in_submodules().await?].concat())
    }

    /// A folder that a pattern matches stands for all that is in it.
    async fn ignored(&self) -> Result<Vec<String>> {
        let list =
            ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--ignored=matching", "-uall"];
        Ok(self.names(&list).await?.iter().filter_map(|line| line.strip_prefix("!! ")).map(Into::into).collect())
    }

    async fn clean(&self, paths: &[String]) -> Result<()> {
        for some in paths.chunks(100) {
            let clean = ["--literal-pathspecs", "clean", "-ffdxq", "--"].into_iter();
            self.write(&clean.chain(some.iter().map(String::as_str)).collect::<Vec<_>>(), "").await?;
        }
        Ok(())
    }

    async fn ledger(&self) -> Result<Ledger> {
        Ok(stored::read(self.run.machine(), &self.ledger).await?.unwrap_or_default())
    }

    async fn keep(&self, ledger: &Ledger) -> Result<()> {
        stored::write(self.run.machine(), &self.ledger, ledger).await
    }
}

/// Takes out of `from` each file that `to` has too, and if it `may_move`, moves the rest there.
async fn merge(machine: &dyn Machine, (from, is_folder): (&str, bool), to: &str, may_move: bool) -> Result<()> {
    match machine.stat(to).await.ok().map(|stat| stat.kind == FileKind::Dir) {
        None if may_move => {
            // Only a write makes the folders above it.
            files::replace_private(machine, to, b"").await?;
            machine.remove(to).await?;
            machine.rename(from, to).await?;
        }
        Some(true) if is_folder => {
            for entry in machine.list(from).await? {
                let [from, to] = [from, to].map(|top| paths::join(top, &entry.name));
                Box::pin(merge(machine, (&from, entry.kind == FileKind::Dir), &to, may_move)).await?;
            }
            // It fails while anything is left in it.
            let _ = machine.remove(from).await;
        }
        Some(false) if !is_folder => machine.remove(from).await?,
        _ => {}
    }
    Ok(())
}
