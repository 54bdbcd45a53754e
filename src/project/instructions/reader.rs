//! Reading instruction files and their imports, each once, and none that a repository has no right to name.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::failure::Result;
use crate::base::json;
use crate::base::paths;
use crate::base::secrets::is_environment_file;
use crate::base::text::{section, without_bom};
use crate::project::hosts;
use crate::rules::instructions::InstructionText;
use crate::rules::sandbox::locate;
use crate::system::machine::{FileKind, Machine};
use crate::system::places::Repository;

/// Claude Code follows this many imports in a row.
const MOST_HOPS: usize = 4;
const LARGEST_FILE: u64 = 4 << 20;
/// A search for files gives up after this many folders.
const MOST_FOLDERS: usize = 5000;
const NEVER_SEARCHED: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];

/// Who chose to have a file read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// Anyone who can commit. An import or a link of theirs could put any file of the user's into a prompt.
    Project,
    User,
}

pub struct Rule {
    pub owner: Owner,
    /// From the project's root, or absolute.
    pub name: String,
    /// Which files it is for, as in "files under src/". `None` for all work.
    pub scope: Option<String>,
    pub text: String,
}

pub struct Reader<'a> {
    pub machine: &'a dyn Machine,
    /// The project and the top of its repository, with links resolved.
    pub root: String,
    pub top: String,
    /// The real path of every file that was read.
    pub sources: BTreeSet<String>,
    rules: Vec<Rule>,
    /// Each file that was read, with the scope that it was read for.
    seen: FxHashSet<(String, Option<String>)>,
    excludes: Vec<String>,
    /// The user has told Claude Code that this project may import files from elsewhere.
    may_leave_project: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClaudeExclusions {
    claude_md_excludes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClaudeState {
    projects: FxHashMap<String, ClaudeProject>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClaudeProject {
    has_claude_md_external_includes_approved: bool,
}

impl Rule {
    pub fn section(&self) -> String {
        let whose = if self.owner == Owner::User { "The user's own" } else { "The project's" };
        let scope = self.scope.as_ref().map(|scope| format!(" for {scope}")).unwrap_or_default();
        section(&format!("{whose} rules{scope}, from {}", self.name), &self.text)
    }
}

impl<'a> Reader<'a> {
    pub async fn new(machine: &'a dyn Machine, root: &str) -> Result<Self> {
        let root = machine.real_path(root).await?;
        let top = Repository::find(machine, &root).await?.map_or_else(|| root.clone(), |repository| repository.root);
        let mut excludes = Vec::new();
        for path in hosts::claude_settings(machine, &root) {
            excludes.extend(read_or_default::<ClaudeExclusions>(machine, &path).await.claude_md_excludes);
        }
        let state: ClaudeState = read_or_default(machine, &hosts::claude_state(machine)).await;
        let is_approved = |dir| state.projects.get(dir).is_some_and(|it| it.has_claude_md_external_includes_approved);
        let may_leave_project = is_approved(&root) || is_approved(&top);
        Ok(Self {
            machine,
            root,
            top,
            sources: BTreeSet::new(),
            rules: Vec::new(),
            seen: FxHashSet::default(),
            excludes,
            may_leave_project,
        })
    }

    /// What has been read since the last call.
    pub fn take_rules(&mut self) -> Vec<Rule> {
        std::mem::take(&mut self.rules)
    }

    /// All the instruction files that one folder can have.
    pub async fn read_folder(&mut self, folder: &str, owner: Owner, scope: Option<&str>) -> Result<()> {
        for name in super::FILES {
            // Above the repository, opencode reads nothing.
            if name != "AGENTS.md" || owner == Owner::Project {
                self.read(&paths::join(folder, name), owner, scope).await?;
            }
        }
        self.read_rules_in(&paths::join(folder, ".claude/rules"), owner, scope).await?;
        self.read(&paths::join(folder, "CLAUDE.local.md"), owner, scope).await
    }

    pub async fn read_rules_in(&mut self, dir: &str, owner: Owner, scope: Option<&str>) -> Result<()> {
        for path in self.matching(dir, "**/*.md", owner).await? {
            let globs = self.text_of(&path, owner).await?.and_then(|text| text.field("paths"));
            let own_scope = match (globs, scope) {
                (Some(globs), Some(scope)) => Some(format!("{scope} that match {globs}")),
                (Some(globs), None) => Some(format!("files that match {globs}")),
                (None, _) => scope.map(Into::into),
            };
            self.read(&path, owner, own_scope.as_deref()).await?;
        }
        Ok(())
    }

    /// One file, and then what it imports.
    pub async fn read(&mut self, path: &str, owner: Owner, scope: Option<&str>) -> Result<()> {
        let scope = scope.map(str::to_owned);
        let mut waiting = vec![(path.to_owned(), 0)];
        while let Some((path, hops)) = waiting.pop() {
            let Some(real) = self.permitted(&path, owner).await else { continue };
            let is_excluded = self.excludes.iter().any(|glob| fast_glob::glob_match(glob, &path));
            if is_excluded
                || self.seen.contains(&(real.clone(), None))
                || !self.seen.insert((real.clone(), scope.clone()))
            {
                continue;
            }
            let Some(text) = self.text_of(&path, owner).await? else { continue };
            if hops < MOST_HOPS {
                waiting.extend(text.imports().iter().rev().map(|import| (self.imported(&real, import), hops + 1)));
            }
            // Projects often keep one text under both hosts' names.
            let is_copy = self.rules.iter().any(|rule| rule.scope == scope && rule.text == text.body);
            if !is_copy && !text.body.trim().is_empty() {
                let name = paths::below(&self.root, &path).or(paths::below(&self.top, &path)).unwrap_or(&path).into();
                self.rules.push(Rule { owner, name, scope: scope.clone(), text: text.body });
            }
        }
        Ok(())
    }

    /// `None` unless it is a text file that its owner may name.
    pub async fn text_of(&mut self, path: &str, owner: Owner) -> Result<Option<InstructionText>> {
        let Some(real) = self.permitted(path, owner).await else { return Ok(None) };
        let stat = self.machine.stat(&real).await?;
        if stat.kind != FileKind::File || stat.size > LARGEST_FILE {
            return Ok(None);
        }
        let text = decode(&self.machine.read(&real).await?);
        self.sources.insert(real);
        Ok(text.as_deref().map(InstructionText::parse))
    }

    /// The files that `pattern` names, seen from `dir`, in order.
    pub async fn matching(&self, dir: &str, pattern: &str, owner: Owner) -> Result<Vec<String>> {
        let Some(wildcard) = pattern.find(['*', '?', '[', '{']) else { return Ok(vec![paths::join(dir, pattern)]) };
        let (fixed, glob) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let start = paths::join(dir, fixed);
        let depth = if glob.contains("**") { usize::MAX } else { glob.matches('/').count() };
        let mut found = Vec::new();
        let mut searched = FxHashSet::default();
        let mut waiting = vec![(start.clone(), 0)];
        while let Some((folder, level)) = waiting.pop() {
            let Some(real) = self.permitted(&folder, owner).await else { continue };
            // Links may lead in a circle.
            if searched.len() == MOST_FOLDERS || !searched.insert(real) {
                continue;
            }
            // A link in the list may lead to a file or to a folder, so both are tried.
            for entry in self.machine.list(&folder).await.unwrap_or_default() {
                let path = paths::join(&folder, &entry.name);
                if entry.kind != FileKind::File && level < depth && !NEVER_SEARCHED.contains(&entry.name.as_str()) {
                    waiting.push((path.clone(), level + 1));
                }
                let is_match = paths::below(&start, &path).is_some_and(|inner| fast_glob::glob_match(glob, inner));
                if entry.kind != FileKind::Dir && is_match {
                    found.push(path);
                }
            }
        }
        found.sort();
        Ok(found)
    }

    /// Its real path, if it exists and its owner may name it.
    pub async fn permitted(&self, path: &str, owner: Owner) -> Option<String> {
        // Any word after an `@` comes here, so a path that cannot be resolved is no fault.
        let real = self.machine.real_path(path).await.ok()?;
        let is_in_reach = owner == Owner::User || self.may_leave_project || paths::below(&self.top, &real).is_some();
        let holds_secrets = is_environment_file(&real);
        let is_gits = paths::below(&paths::join(&self.top, ".git"), &real).is_some();
        (is_in_reach && !holds_secrets && !is_gits).then_some(real)
    }

    fn imported(&self, importer: &str, import: &str) -> String {
        locate(import, &self.machine.facts().home, &paths::join(importer, ".."))
    }
}

/// The hosts refuse no file for its encoding, and so neither do we. `None` for one that is no text.
fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |pairs: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&pairs.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => Some(utf16(rest, u16::from_le_bytes)),
        [0xfe, 0xff, rest @ ..] => Some(utf16(rest, u16::from_be_bytes)),
        _ if bytes.contains(&0) => None,
        _ => Some(String::from_utf8_lossy(bytes).into_owned()),
    }
}

/// For a host's own file. If that is broken, it is for the host to say so.
async fn read_or_default<T: DeserializeOwned + Default>(machine: &dyn Machine, path: &str) -> T {
    let bytes = machine.read(path).await.unwrap_or_default();
    json::from_text(without_bom(&String::from_utf8_lossy(&bytes))).unwrap_or_default()
}
