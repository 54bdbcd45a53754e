//! The instructions that a host would give a session in the user's checkout.
//!
//! Our agents start without them, since a worktree's own copies are part of the work under review. [`load`] gives the
//! project's standing rules, which work freezes when it starts. The [`Library`] adds the rest.

mod library;
mod reader;

pub use self::library::Library;
use self::reader::{Owner, Reader};
use super::hosts;
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::machine::Machine;

/// The files that a lesson may edit.
pub const FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];

/// Text for [`crate::engine::agents::Request::shared`]. Empty if the project at `root` has no rules. It starts no process.
pub async fn load(machine: &dyn Machine, root: &str) -> Result<String> {
    let mut reader = Reader::new(machine, root).await?;
    read_standing(&mut reader).await?;
    let standing = reader.take_rules().into_iter().filter(|rule| rule.scope.is_none());
    Ok(standing.map(|rule| rule.section()).collect())
}

/// The files of every folder from the top of the repository down to the project, then those of opencode's config.
async fn read_standing(reader: &mut Reader<'_>) -> Result<()> {
    let top = reader.top.clone();
    let root = reader.root.clone();
    let folders: Vec<&str> =
        paths::ancestors(&root).take_while(|folder| paths::below(&top, folder).is_some()).collect();
    for folder in folders.iter().rev() {
        reader.read_folder(folder, Owner::Project, None).await?;
    }
    for pattern in hosts::opencode_instructions(reader.machine, &root).await {
        for folder in &folders {
            for path in reader.matching(folder, &pattern, Owner::Project).await? {
                reader.read(&path, Owner::Project, None).await?;
            }
        }
    }
    Ok(())
}
