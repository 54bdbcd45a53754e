//! What a shift asks of git and of the checks, in the user's own tree. It changes neither files nor branches.

use crate::base::failure::Result;
use crate::rules::checks::RedCheck;
use crate::rules::shift::record::Terms;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;

impl Terms {
    /// Keeps the working tree under a private ref. Outside a repository there is nothing to keep it in.
    pub async fn take_snapshot(&mut self, machine: &dyn Machine) -> Result<()> {
        if Repository::find(machine, &self.root).await?.is_none() {
            return Ok(());
        }
        let git = Git::new(machine, &self.root);
        let head = git.head().await?;
        let commit = git.private_commit(&git.snapshot_tree().await?, head.as_deref(), "Before the shift").await?;
        let name = format!("refs/thirdshift/shifts/{}-{}", machine.now().strftime("%Y%m%d-%H%M%S"), &commit[..7]);
        git.run(&["update-ref", &name, &commit]).await?;
        (self.head, self.snapshot) = (head, Some(name));
        Ok(())
    }

    pub async fn drop_snapshot(&self, machine: &dyn Machine) {
        if let Some(name) = &self.snapshot {
            // The project may be gone by now.
            let _ = Git::new(machine, &self.root).query(&["update-ref", "-d", name]).await;
        }
    }

    pub async fn fingerprint(&self, machine: &dyn Machine) -> Option<String> {
        self.snapshot.as_ref()?;
        Git::new(machine, &self.root).snapshot_tree().await.ok()
    }

    /// The first red check among those that the shift's changes call for.
    pub async fn first_red(&self, machine: &dyn Machine) -> Option<RedCheck> {
        let is_selective = self.checks.iter().any(|check| !check.when.is_empty());
        let changed = if is_selective { self.changed_files(machine).await } else { None };
        let changed: Option<Vec<&str>> = changed.as_ref().map(|names| names.split('\0').collect());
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
        let log = Git::new(machine, &self.root).query(&["log", "--reverse", "--format=%h %s", &range, "--"]).await;
        log.ok().flatten().unwrap_or_default().lines().map(str::to_owned).collect()
    }

    async fn changed_files(&self, machine: &dyn Machine) -> Option<String> {
        let (before, tree) = (self.head.as_ref()?, self.fingerprint(machine).await?);
        let args = ["diff", "--name-only", "--no-renames", "--relative", "-z", before, &tree];
        Git::new(machine, &self.root).run(&args).await.ok()
    }
}
