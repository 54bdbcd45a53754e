//! Optional Markdown files in which a project tells particular agents its rules.

use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::rules::knowledge::{Audience, Knowledge, KnowledgeFile};
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};

const FOLDERS: [&str; 2] = [".claude/thirdshift", ".claude/second-shift"];

impl Knowledge {
    /// Reads both folders. Where they hold the same name, ours wins.
    pub async fn load(machine: &dyn Machine, root: &str) -> Result<Self> {
        let mut knowledge = Self::default();
        let mut seen = Vec::new();
        for folder in FOLDERS {
            for name in markdown_in(machine, &paths::join(root, folder)).await? {
                let path = format!("{folder}/{name}");
                match Audience::of(&name).filter(|_| !seen.contains(&name)) {
                    None => knowledge.strays.push(path),
                    Some(audience) => {
                        let text = files::read_text(machine, &paths::join(root, &path)).await?.unwrap_or_default();
                        let text = text::without_bom(&text).replace("\r\n", "\n");
                        knowledge.files.push(KnowledgeFile { path, audience, text });
                    }
                }
                seen.push(name);
            }
        }
        Ok(knowledge)
    }
}

/// Two levels deep, sorted. Links are left out: one could put any file of the user's into a prompt.
async fn markdown_in(machine: &dyn Machine, dir: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in found(machine.list(dir).await)?.unwrap_or_default() {
        match entry.kind {
            FileKind::File => names.push(entry.name),
            FileKind::Dir => {
                let inner = files::file_names(machine, &paths::join(dir, &entry.name)).await?;
                names.extend(inner.iter().map(|name| format!("{}/{name}", entry.name)));
            }
            FileKind::Other => {}
        }
    }
    names.retain(|name| name.to_lowercase().ends_with(".md"));
    names.sort();
    Ok(names)
}
