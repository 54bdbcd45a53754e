//! The files of a project as a fresh checkout has them, read once so that the rest of detection is pure.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{TOOLCHAINS, Toolchain, When};
use crate::base::together::join_all;
use crate::base::{paths, text};
use crate::rules::manifests::SIDE_LISTS;
use crate::system::git::Git;
use crate::system::machine::{FileKind, Machine};

/// How far below the root a package is looked for.
const DEEPEST_PACKAGE: usize = 2;
/// Past this many folders with a manifest, a project needs a config.
const MOST_PACKAGES: usize = 200;
/// Without git, no more files than this are listed.
const MOST_WALKED: usize = 20_000;
const NOT_PACKAGES: &str = "node_modules target vendor dist build out venv env tmp third_party deps example examples \
    Example Examples sample samples test tests testdata fixtures templates docs fuzz bench benches benchmark benchmarks";
/// Files that are read beside those that the table names.
const ALSO_READ: &str = "pnpm-workspace.yaml mypy.ini .mypy.ini .pre-commit-config.yaml";
const WORKFLOWS: &str = ".github/workflows/*.{yml,yaml} .gitlab-ci.yml";

/// Paths are from the project's root.
#[derive(Default)]
pub struct Tree {
    pub files: Vec<String>,
    /// The names in each folder.
    names: BTreeMap<String, BTreeSet<String>>,
    texts: BTreeMap<String, String>,
}

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    tree: &'a Tree,
    pub dir: &'a str,
}

impl Tree {
    /// Work starts from a commit, so only tracked files count. Others stand in while no manifest is tracked yet.
    pub async fn read(machine: &dyn Machine, root: &str) -> Self {
        let git = Git::inside(machine, root);
        let mut tree = match git.tracked_files().await {
            Ok(files) => Self::of_names(files),
            Err(_) => Self::of_names(walk(machine, root).await),
        };
        if tree.packages().is_empty() {
            tree.files.extend(git.untracked_files().await.unwrap_or_default());
            tree = Self::of_names(tree.files);
        }
        let wanted = tree.files_to_read();
        let places: Vec<String> = wanted.iter().map(|file| paths::join(root, file)).collect();
        let contents = join_all(places.iter().map(|place| machine.read(place))).await;
        for (file, bytes) in wanted.into_iter().zip(contents) {
            // A link may lead nowhere. Only ASCII is looked for, so any bytes will do.
            let Ok(bytes) = bytes else { continue };
            tree.texts.insert(file, text::without_bom(&String::from_utf8_lossy(&bytes)).to_owned());
        }
        tree
    }

    pub fn of_texts(texts: BTreeMap<String, String>) -> Self {
        let names = Self::of_names(texts.keys().cloned().collect());
        Self { texts, ..names }
    }

    fn of_names(files: Vec<String>) -> Self {
        let mut names: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for file in &files {
            for path in paths::ancestors(file) {
                let Some(dir) = paths::parent(path) else { break };
                if !names.entry(dir.into()).or_default().insert(paths::file_name(path).into()) {
                    break;
                }
            }
        }
        Self { files, names, texts: BTreeMap::new() }
    }

    pub fn folder<'a>(&'a self, dir: &'a str) -> Folder<'a> {
        Folder { tree: self, dir }
    }

    pub fn folders(&self) -> impl Iterator<Item = Folder<'_>> {
        self.names.keys().map(|dir| self.folder(dir))
    }

    /// The folders with a manifest that may hold the project's own code, the root first.
    pub fn packages(&self) -> Vec<Folder<'_>> {
        // The name becomes part of a command line, which every shell must take unquoted.
        let may_be_package = |name: &str| is_plain(name) && !NOT_PACKAGES.split_whitespace().any(|not| not == name);
        let is_in_reach = |dir: &str| {
            dir.is_empty() || dir.split('/').count() <= DEEPEST_PACKAGE && dir.split('/').all(may_be_package)
        };
        let folders = self.folders().filter(|folder| is_in_reach(folder.dir));
        folders.filter(|folder| folder.toolchains().next().is_some()).take(MOST_PACKAGES).collect()
    }

    /// The path and the text of each CI workflow.
    pub fn workflows(&self) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.texts.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        texts.filter(|(path, _)| matches_any(WORKFLOWS, path))
    }

    fn files_to_read(&self) -> Vec<String> {
        let may_be_workflow = |file: &&String| file.starts_with(".git") && matches_any(WORKFLOWS, file);
        let mut wanted: BTreeSet<String> = self.files.iter().filter(may_be_workflow).cloned().collect();
        for folder in self.packages() {
            for patterns in folder.toolchains().flat_map(Toolchain::files_to_read).chain([ALSO_READ, SIDE_LISTS]) {
                wanted.extend(folder.matching(patterns).map(|name| folder.path(name)));
            }
        }
        wanted.into_iter().collect()
    }
}

impl<'a> Folder<'a> {
    /// The first name in the folder that fits the first of `patterns` to have one.
    pub fn has(self, patterns: &'a str) -> Option<&'a str> {
        self.matching(patterns).next()
    }

    pub fn matching(self, patterns: &'a str) -> impl Iterator<Item = &'a str> {
        let names = self.tree.names.get(self.dir);
        patterns.split_whitespace().flat_map(move |pattern| {
            let exact = names.and_then(|names| names.get(pattern));
            let searched = names.filter(|_| pattern.contains('*')).into_iter().flatten();
            searched.filter(move |name| fast_glob::glob_match(pattern, name.as_str())).chain(exact).map(String::as_str)
        })
    }

    pub fn path(self, name: &str) -> String {
        paths::join(self.dir, name)
    }

    /// The text of the first such file. Empty if there is none.
    pub fn text(self, patterns: &'a str) -> &'a str {
        self.has(patterns).and_then(|name| self.tree.texts.get(&self.path(name))).map_or("", String::as_str)
    }

    pub fn toolchains(self) -> impl Iterator<Item = &'static Toolchain> {
        TOOLCHAINS.iter().filter(move |toolchain| self.has(toolchain.manifests).is_some())
    }

    /// The file that makes `when` hold. For a convention, that is the manifest.
    pub fn evidence(self, toolchain: &Toolchain, when: When) -> Option<&'a str> {
        match when {
            When::Always => self.has(toolchain.manifests),
            When::File(patterns) => self.has(patterns),
            When::Text(patterns, words) => self.matching(patterns).find(|name| self.text(name).contains(words)),
        }
    }
}

/// Whether it is safe in any shell's command line.
pub fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

pub fn matches_any(globs: &str, name: &str) -> bool {
    globs.split_whitespace().any(|glob| fast_glob::glob_match(glob, name))
}

/// The files near the top of a folder that git does not know.
async fn walk(machine: &dyn Machine, root: &str) -> Vec<String> {
    let mut files = Vec::new();
    let mut dirs = vec![String::new()];
    while let Some(dir) = dirs.pop().filter(|_| files.len() < MOST_WALKED) {
        // A folder that cannot be listed, such as a database's volume, holds no package of ours.
        for entry in machine.list(&paths::join(root, &dir)).await.unwrap_or_default() {
            let path = paths::join(&dir, &entry.name);
            if entry.kind != FileKind::Dir {
                files.push(path);
            } else if path.split('/').count() <= DEEPEST_PACKAGE && !matches_any(".git node_modules", &entry.name) {
                dirs.push(path);
            }
        }
    }
    files.sort();
    files
}
