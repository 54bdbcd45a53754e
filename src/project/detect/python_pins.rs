//! The version of a Python tool that a project has settled on. A newer linter often fails code that its own passes.

use super::tree::{Folder, is_plain};

pub const PRE_COMMIT: &str = ".pre-commit-config.yaml";
/// Lists that are not installed whole unless one names a tool that we run.
pub const SIDE_LISTS: &str = "requirements-*.txt requirements_*.txt *-requirements.txt *_requirements.txt";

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
    // `pre-commit autoupdate --freeze` writes a commit's id, and the tag in a comment.
    let tag = line.split_once("# frozen:").map(|(_, tag)| tag.trim()).or(value_of(line, "rev"))?;
    let version = tag.trim_start_matches('v');
    (version.starts_with(|c: char| c.is_ascii_digit()) && version.contains('.') && is_plain(version)).then_some(version)
}

fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let value = line.trim_start_matches([' ', '-']).strip_prefix(key)?.strip_prefix(':')?;
    Some(value.split_whitespace().next()?.trim_matches(['"', '\'']))
}
