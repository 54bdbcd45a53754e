//! The version of a Python tool that a project has settled on. A newer linter often fails code that its own passes.

use super::tree::{Folder, is_plain};
use crate::base::text::words;
use crate::rules::manifests::SIDE_LISTS;

pub const PRE_COMMIT: &str = ".pre-commit-config.yaml";
/// In the name of a list that is for checks. One for the docs or a GPU may name a tool too, and brings much else.
const CHECKING_WORDS: &str = "dev test lint typ check style format ci qa ruff flake8 mypy pyright pytest black";

/// The further lists of requirements that may say how to get a tool.
pub fn side_lists(folder: Folder<'_>) -> impl Iterator<Item = &str> {
    let is_for_checks = |word: &str| CHECKING_WORDS.split(' ').any(|start| word.starts_with(start));
    folder.matching(SIDE_LISTS).filter(move |list| is_plain(list) && words(list).any(is_for_checks))
}

/// Such as `ruff==0.14.10`, if a pre-commit hook fixes the version. Otherwise the tool's name.
pub fn requirement(folder: Folder, tool: &str) -> String {
    match hook_version(folder.text(PRE_COMMIT), tool) {
        Some(version) => format!("{tool}=={version}"),
        None => tool.to_owned(),
    }
}

/// A tool's hook repository is named after it, and tagged with its versions.
fn hook_version<'a>(config: &'a str, tool: &str) -> Option<&'a str> {
    let is_its_repository = |address: &str| {
        let name = address.trim_end_matches('/').rsplit('/').next().unwrap_or_default().trim_end_matches(".git");
        let usual_words = ["pre", "commit", "mirror", "mirrors", "python"];
        name.split('-').filter(|word| !usual_words.contains(word)).eq([tool])
    };
    let mut lines = config.lines().skip_while(|line| !value_of(line, "repo").is_some_and(is_its_repository)).skip(1);
    let line = lines.find(|line| value_of(line, "rev").or(value_of(line, "repo")).is_some())?;
    // This opens the next repository's entry.
    if line.trim_start().starts_with('-') {
        return None;
    }
    // `pre-commit autoupdate --freeze` writes a commit's id, and the tag in a comment.
    let tag = line.split_once("# frozen:").map(|(_, tag)| tag.trim()).or(value_of(line, "rev"))?;
    let version = tag.trim_start_matches('v');
    (version.starts_with(|c: char| c.is_ascii_digit()) && version.contains('.') && is_plain(version)).then_some(version)
}

fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let value = line.trim_start_matches([' ', '-']).strip_prefix(key)?.strip_prefix(':')?;
    Some(value.split_whitespace().next()?.trim_matches(['"', '\'']))
}
