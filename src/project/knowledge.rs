//! Optional Markdown files in which a project tells particular agents its rules.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::rules::knowledge::{Audience, Knowledge, KnowledgeFile};
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};

const FOLDERS: [&str; 2] = [".claude/thirdshift", ".claude/second-shift"];
const AGENTS: &str = ".claude/agents";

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
                        let text = read(machine, root, &path).await?;
                        knowledge.files.push(KnowledgeFile { path, audience, text });
                    }
                }
                seen.push(name);
            }
        }
        Ok(knowledge)
    }

    /// Adds the subagents that the project has as reviewers. Each one's file holds its criteria.
    pub async fn load_reviewers(
        &mut self,
        machine: &dyn Machine,
        root: &str,
        is_reviewer: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for file in markdown_in(machine, &paths::join(root, AGENTS)).await? {
            let file_name = paths::file_name(&file);
            let name = &file_name[..file_name.len() - ".md".len()];
            if is_reviewer(name) {
                let path = format!("{AGENTS}/{file}");
                let text = without_front_matter(&read(machine, root, &path).await?).into();
                self.files.push(KnowledgeFile { path, audience: Audience::Reviewer(name.into()), text });
            }
        }
        Ok(())
    }
}

async fn read(machine: &dyn Machine, root: &str, path: &str) -> Result<String> {
    let text = files::read_text(machine, &paths::join(root, path)).await?.unwrap_or_default();
    Ok(text::without_bom(&text).replace("\r\n", "\n"))
}

/// A subagent's front matter is for its host: the tools and the model.
fn without_front_matter(text: &str) -> &str {
    match Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), block)) => &text[block.end..],
        _ => text,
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
