//! What a shift asks of git and of the checks, in the user's own tree. It changes neither files nor branches.

use crate::base::failure::Result;
use crate::rules::checks::RedCheck;
use crate::rules::shift::record::Terms;
use crate::system::git::{Git, Log, RefName};
use crate::system::machine::Machine;
use crate::system::places::Repository;

impl Terms {
    /// Keeps the working tree under a private ref. Outside a repository there is nothing to keep it in.
    pub async fn take_snapshot(&mut self, machine: &dyn Machine) -> Result<()> {
        if Repository::find(machine, &self.root).await?.is_none() {
            return Ok(());
        }
        let git = Git::inside(machine, &self.root);
        let head = git.head_commit().await?;
        let commit = git.commit_privately(&git.snapshot().await?, head.as_deref(), "Before the shift").await?;
        let name = RefName::ours(&format!("shifts/{}-{}", machine.now().strftime("%Y%m%d-%H%M%S"), &commit[..7]));
        git.set_ref(&name, &commit).await?;
        self.head = head.map(String::from);
        self.snapshot = Some(name.into());
        Ok(())
    }

    pub async fn drop_snapshot(&self, machine: &dyn Machine) {
        if let Some(name) = &self.snapshot {
            // The project may be gone by now.
            let _ = Git::inside(machine, &self.root).delete_ref(&RefName::full(name)).await;
        }
    }

    pub async fn fingerprint(&self, machine: &dyn Machine) -> Option<String> {
        self.snapshot.as_ref()?;
        Git::inside(machine, &self.root).snapshot().await.ok().map(String::from)
    }

    /// The first red check among those that the shift's changes call for.
    pub async fn first_red(&self, machine: &dyn Machine) -> Option<RedCheck> {
        let is_selective = self.checks.iter().any(|check| !check.when.is_empty());
        let changed = if is_selective { self.changed_files(machine).await } else { None };
        let changed: Option<Vec<&str>> = changed.as_ref().map(|names| names.iter().map(String::as_str).collect());
        for check in self.checks.iter().filter(|check| changed.as_ref().is_none_or(|names| check.applies(names))) {
            if let Some(red) = check.run(machine, &self.root).await {
                return Some(red);
            }
        }
        None
    }

    pub async fn commits(&self, machine: &dyn Machine) -> Vec<String> {
        if self.snapshot.is_none() {
            return Vec::new();
        }
        let range = self.head.as_ref().map_or_else(|| "HEAD".to_owned(), |head| format!("{head}..HEAD"));
        let log = Git::inside(machine, &self.root).log(Log::of(&range)).await.unwrap_or_default();
        log.iter().rev().map(|commit| format!("{} {}", commit.short_id, commit.subject)).collect()
    }

    async fn changed_files(&self, machine: &dyn Machine) -> Option<Vec<String>> {
        let before = self.head.as_ref()?;
        let tree = self.fingerprint(machine).await?;
        Git::inside(machine, &self.root).changed_files_here(before, &tree).await.ok()
    }
}
