//! Which source files a project's checks reach, so that no other file passes for checked.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::order::Order;
use crate::base::{paths, text};

/// Each language, and how the names of its files end. Prose, data and shell scripts have no checks of their own.
const LANGUAGES: &[(&str, &str)] = &[
    ("JavaScript", "js jsx mjs cjs vue svelte astro"),
    ("TypeScript", "ts tsx mts cts"),
    ("Python", "py pyi pyx"),
    ("Rust", "rs"),
    ("Go", "go"),
    ("Java", "java"),
    ("Kotlin", "kt"),
    ("Groovy", "groovy"),
    ("Scala", "scala"),
    (".NET", "cs fs vb razor cshtml csproj fsproj vbproj"),
    ("Ruby", "rb"),
    ("PHP", "php"),
    ("Elixir", "ex exs heex"),
    ("Erlang", "erl"),
    ("Swift", "swift"),
    ("C", "c h"),
    ("C++", "cc cpp cxx hpp"),
    ("Objective-C", "m mm"),
    ("Dart", "dart"),
    ("Haskell", "hs"),
    ("OCaml", "ml"),
    ("Clojure", "clj cljs cljc"),
    ("Zig", "zig"),
    ("Lua", "lua"),
    ("Perl", "pl pm"),
    ("R", "R"),
    ("Julia", "jl"),
    ("Solidity", "sol"),
    ("Terraform", "tf"),
];
/// What lies in these is other people's code or a test's input, and no part of the project worth naming.
const NOT_THE_PROJECTS: [&str; 6] = ["node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__"];

/// The files that one command checks. Paths are from the project's root.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    pub dir: String,
    pub languages: Vec<String>,
    /// Folders below `dir` that are packages of their own.
    pub except: Vec<String>,
}

pub fn languages() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().map(|(language, _)| *language)
}

fn language_of(path: &str) -> Option<&'static str> {
    let (_, ending) = paths::file_name(path).rsplit_once('.')?;
    let found = LANGUAGES.iter().find(|(_, endings)| endings.split(' ').any(|known| known == ending));
    found.map(|(language, _)| *language)
}

/// Whether it is source code that none of the checks reach.
pub fn is_unchecked(reaches: &[Reach], path: &str) -> bool {
    language_of(path).is_some_and(|language| !reaches.iter().any(|reach| reach.holds(path, language)))
}

/// The largest places that hold only unchecked code of a language, such as `api/ (.NET)`.
pub fn unchecked_parts(reaches: &[Reach], files: &[String]) -> Vec<String> {
    let is_foreign = |name: &str| name.starts_with('.') || NOT_THE_PROJECTS.contains(&name);
    let mut unchecked = Vec::new();
    let mut partly_checked = FxHashSet::default();
    for path in files {
        let Some(language) = language_of(path) else { continue };
        if reaches.iter().any(|reach| reach.holds(path, language)) {
            partly_checked.extend(paths::ancestors(path).skip(1).map(|dir| (dir, language)));
        } else if !path.split('/').any(is_foreign) {
            unchecked.push((path.as_str(), language));
        }
    }
    let mut parts: Vec<(String, Vec<&str>)> = Vec::new();
    for (path, language) in unchecked {
        let is_wholly_unchecked = |dir: &&str| !dir.is_empty() && !partly_checked.contains(&(*dir, language));
        let place = match paths::ancestors(path).skip(1).take_while(is_wholly_unchecked).last() {
            Some(dir) => format!("{dir}/"),
            None => path.to_owned(),
        };
        match parts.iter_mut().rfind(|(known, _)| *known == place) {
            Some((_, languages)) if languages.contains(&language) => {}
            Some((_, languages)) => languages.push(language),
            None => parts.push((place, vec![language])),
        }
    }
    // Folders say more than single files, and the list may be cut.
    parts.order_by_key(|(place, _)| !place.ends_with('/'));
    text::first_few(parts.iter().map(|(place, languages)| format!("{place} ({})", languages.join(", "))))
}

impl Reach {
    fn holds(&self, path: &str, language: &str) -> bool {
        let is_in = |dir: &String| dir.is_empty() || paths::below(dir, path).is_some();
        is_in(&self.dir) && self.languages.iter().any(|own| own == language) && !self.except.iter().any(is_in)
    }
}
