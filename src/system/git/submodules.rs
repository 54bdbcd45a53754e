//! Checking out submodules from a clone that is already on this machine.

use super::{CommitId, Git};
use crate::base::failure::Result;

/// A submodule that `.gitmodules` declares.
pub struct DeclaredSubmodule {
    name: String,
    /// From the top of the worktree.
    pub dir: String,
    /// The commit that the index asks for.
    pub commit: CommitId,
}

impl Git<'_> {
    pub async fn declared_submodules(&self) -> Result<Vec<DeclaredSubmodule>> {
        let list = ["config", "--file", ".gitmodules", "--null", "--get-regexp", r"^submodule\..*\.path$"];
        let listed = self.ask(&list).await?.unwrap_or_default();
        let entries = listed.split('\0').filter_map(|entry| entry.strip_prefix("submodule.")?.split_once(".path\n"));
        let in_index = self.submodules().await?;
        let mut declared = Vec::new();
        for (name, dir) in entries.filter(|(_, dir)| in_index.iter().any(|known| known == dir)) {
            let commit = CommitId(self.run(&["rev-parse", &format!(":0:{dir}")]).await?);
            declared.push(DeclaredSubmodule { name: name.into(), dir: dir.into(), commit });
        }
        Ok(declared)
    }

    /// It clones the folder `source`, whatever address `.gitmodules` names, and saves no setting.
    pub async fn check_out_submodule(&self, submodule: &DeclaredSubmodule, source: &str) -> Result<()> {
        let DeclaredSubmodule { name, dir, .. } = submodule;
        let url = format!("submodule.{name}.url={source}");
        let active = format!("submodule.{name}.active=true");
        let settings = ["-c", "protocol.file.allow=always", "-c", &url, "-c", &active];
        let update = ["submodule", "--quiet", "update", "--checkout", "--", dir];
        self.run(&[&settings[..], &update].concat()).await.map(drop)
    }
}
