//! The project's instruction files. Our agents start without the host's customisations, so they get these from us.

use crate::base::failure::Result;
use crate::base::text::section;
use crate::base::{paths, text};
use crate::system::files;
use crate::system::machine::{Machine, found};

pub const FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];

/// Text for [`crate::engine::agents::Request::shared`], from the user's checkout. Empty if there are no such files.
pub async fn load(machine: &dyn Machine, root: &str) -> Result<String> {
    let real_root = machine.real_path(root).await?;
    let mut rules = String::new();
    for name in FILES {
        let real = found(machine.real_path(&paths::join(root, name)).await)?;
        // A link could put any file of the user's into a prompt.
        let Some(path) = real.filter(|real| paths::below(&real_root, real).is_some()) else { continue };
        let text = files::read_text(machine, &path).await?.unwrap_or_default();
        let text = text::without_bom(&text).replace("\r\n", "\n");
        if !rules.contains(text.trim()) {
            rules += &section(&format!("The project's rules, from {name}"), &text);
        }
    }
    Ok(rules)
}
