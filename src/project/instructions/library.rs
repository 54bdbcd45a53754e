//! What a host adds to a project's standing rules: the user's own, the rules for certain files, and skills.
//!
//! Agents cannot read the checkout or the user's home. What is too long for every prompt is copied to a folder that
//! they can read, and listed.

use std::collections::BTreeSet;

use super::read_standing;
use super::reader::{Owner, Reader, Rule};
use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::base::paths;
use crate::base::text::{clip, sha256};
use crate::project::hosts;
use crate::system::git::Git;
use crate::system::machine::{FileKind, Machine};
use crate::system::{files, places};

/// Rules for certain files go into the prompt itself, up to this many bytes in all.
const QUOTED_BYTES: usize = 16_000;
const LONGEST_DESCRIPTION: usize = 300;
/// Of one skill, beside its `SKILL.md`.
const MOST_SKILL_FILES: usize = 200;
const LARGEST_SKILL_FILE: u64 = 1 << 20;
/// What makes a folder one with instructions of its own.
const MARKERS: [&str; 5] = [".claude/rules", ".claude/skills", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
const SKILL_FOLDERS: [&str; 4] = [".claude/skills", ".agents/skills", ".opencode/skills", ".opencode/skill"];

pub struct Library {
    dir: String,
    rules: Vec<Rule>,
    skills: Vec<Skill>,
    /// Each file of the repository that any instruction comes from, from its top.
    pub sources: Vec<String>,
}

struct Skill {
    name: String,
    description: String,
    /// Each file's path in the skill's folder, and its real path.
    files: Vec<(String, String)>,
}

impl Library {
    /// Where agents read the copies for the project at `root`. They must not be able to write there.
    pub fn dir(machine: &dyn Machine, root: &str) -> String {
        format!("{}/instructions/{}", places::cache_dir(machine), &sha256(root.as_bytes())[..16])
    }

    /// `back_end` says whose files of the user's count. It only reads.
    pub async fn read(machine: &dyn Machine, root: &str, back_end: Option<BackEndName>) -> Result<Self> {
        let mut reader = Reader::new(machine, root).await?;
        read_standing(&mut reader).await?;
        let mut rules = reader.take_rules();
        // The standing ones are in each request already.
        rules.retain(|rule| rule.scope.is_some());
        let users_skills = read_users_own(&mut reader, back_end).await?;

        let mut skill_folders = Vec::new();
        for folder in [&reader.root, &reader.top] {
            skill_folders.extend(SKILL_FOLDERS.map(|name| (paths::join(folder, name), Owner::Project)));
        }
        for inner in folders_with_instructions(&reader).await? {
            let folder = paths::join(&reader.root, &inner);
            reader.read_folder(&folder, Owner::Project, Some(&format!("files under {inner}/"))).await?;
            skill_folders.push((paths::join(&folder, ".claude/skills"), Owner::Project));
        }
        rules.extend(reader.take_rules());
        skill_folders.extend(users_skills.into_iter().map(|folder| (folder, Owner::User)));

        let mut skills: Vec<Skill> = Vec::new();
        for (folder, owner) in skill_folders {
            for path in reader.matching(&folder, "*/SKILL.md", owner).await? {
                let skill = read_skill(&mut reader, &path, owner).await?;
                skills.extend(skill.filter(|skill| skills.iter().all(|known| known.name != skill.name)));
            }
        }
        let sources =
            reader.sources.iter().filter_map(|path| paths::below(&reader.top, path)).map(Into::into).collect();
        Ok(Self { dir: Self::dir(machine, root), rules, skills, sources })
    }

    /// Makes the copies, and returns the text for every agent's prompt. Empty if there is nothing to tell.
    pub async fn lay_out(&self, machine: &dyn Machine) -> Result<String> {
        let mut quoted = String::new();
        let mut listed = String::new();
        let mut room = QUOTED_BYTES;
        for rule in &self.rules {
            let section = rule.section();
            match &rule.scope {
                None => quoted += &section,
                Some(_) if section.len() <= room => {
                    room -= section.len();
                    quoted += &section;
                }
                Some(scope) => {
                    let copy = format!("{}/rules/{}.md", self.dir, &sha256(rule.name.as_bytes())[..12]);
                    put(machine, &copy, rule.text.as_bytes()).await?;
                    listed += &format!("- Rules for {scope}: {copy}\n");
                }
            }
        }
        for Skill { name, description, files } in &self.skills {
            let folder = format!("{}/skills/{name}", self.dir);
            for (inner, real) in files {
                put(machine, &paths::join(&folder, inner), &machine.read(real).await?).await?;
            }
            listed += &format!("- The skill {name}, {folder}/SKILL.md: {description}\n");
        }
        if listed.is_empty() {
            return Ok(quoted);
        }
        Ok(format!("{quoted}{}{listed}\n", include_str!("library.md")))
    }
}

/// Reads the rules that the user keeps outside the repository, and returns the folders of their skills.
async fn read_users_own(reader: &mut Reader<'_>, back_end: Option<BackEndName>) -> Result<Vec<String>> {
    let machine = reader.machine;
    let claude = hosts::claude_dir(machine);
    match back_end {
        None => Ok(Vec::new()),
        // opencode reads the user's own rules by itself.
        Some(BackEndName::Opencode) => {
            let own = hosts::opencode_dir(machine);
            let home = &machine.facts().home;
            Ok(vec![
                format!("{own}/skills"),
                format!("{own}/skill"),
                format!("{home}/.claude/skills"),
                format!("{home}/.agents/skills"),
            ])
        }
        // So does Codex.
        Some(BackEndName::Codex) => {
            let facts = machine.facts();
            let own = paths::join(&facts.home, facts.var("CODEX_HOME").unwrap_or(".codex"));
            Ok(vec![format!("{own}/skills"), format!("{}/.agents/skills", facts.home)])
        }
        Some(BackEndName::Claude) => {
            reader.read(&format!("{}/CLAUDE.md", hosts::claude_managed_dir(machine)), Owner::User, None).await?;
            reader.read(&format!("{claude}/CLAUDE.md"), Owner::User, None).await?;
            reader.read_rules_in(&format!("{claude}/rules"), Owner::User, None).await?;
            let above: Vec<String> = paths::ancestors(&reader.top).skip(1).map(Into::into).collect();
            for folder in above.iter().rev() {
                reader.read_folder(folder, Owner::User, None).await?;
            }
            Ok(vec![format!("{claude}/skills")])
        }
    }
}

/// The folders below the project's root, from there.
async fn folders_with_instructions(reader: &Reader<'_>) -> Result<BTreeSet<String>> {
    if !files::exists(reader.machine, &paths::join(&reader.top, ".git")).await? {
        return Ok(BTreeSet::new());
    }
    let found = Git::inside(reader.machine, &reader.root).files_at_any_depth(&MARKERS).await?;
    let folder_of = |path: &String| {
        let path = format!("/{path}");
        let end = MARKERS.iter().chain(&[".claude/"]).filter_map(|marker| path.find(&format!("/{marker}"))).min()?;
        path.get(1..end).map(str::to_owned)
    };
    Ok(found.iter().filter_map(folder_of).collect())
}

/// `None` for a skill that only a person may start.
async fn read_skill(reader: &mut Reader<'_>, path: &str, owner: Owner) -> Result<Option<Skill>> {
    let Some(text) = reader.text_of(path, owner).await? else { return Ok(None) };
    if text.field("disable-model-invocation").as_deref() == Some("true") {
        return Ok(None);
    }
    let folder = paths::join(path, "..");
    let mut own = reader.matching(&folder, "**", owner).await?;
    own.retain(|file| file != path);
    own.truncate(MOST_SKILL_FILES);
    own.push(path.into());
    let mut files = Vec::new();
    for file in own {
        let Some(real) = reader.permitted(&file, owner).await else { continue };
        let stat = reader.machine.stat(&real).await?;
        if stat.kind == FileKind::File && stat.size <= LARGEST_SKILL_FILE {
            reader.sources.insert(real.clone());
            files.extend(paths::below(&folder, &file).map(|inner| (inner.to_owned(), real)));
        }
    }
    let description = text.field("description").unwrap_or_else(|| text.body.lines().next().unwrap_or_default().into());
    let description = clip(&description, LONGEST_DESCRIPTION);
    Ok(Some(Skill { name: paths::file_name(&folder).into(), description, files }))
}

async fn put(machine: &dyn Machine, path: &str, bytes: &[u8]) -> Result<()> {
    match machine.read(path).await {
        Ok(there) if there == bytes => Ok(()),
        _ => files::replace_private(machine, path, bytes).await,
    }
}
