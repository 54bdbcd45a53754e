//! The packages that a project takes from other folders of this machine.

use super::openings::locate;
use crate::base::paths;

const SCHEMES: [&str; 4] = ["file://", "file:", "link:", "portal:"];
const ARCHIVE_ENDINGS: [&str; 3] = [".tgz", ".tar.gz", ".whl"];

pub fn is_packed(path: &str) -> bool {
    ARCHIVE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// The paths in a manifest that could be packages.
pub fn named_in(manifest: &str, text: &str, home: &str) -> Vec<String> {
    let folder = paths::parent(manifest).unwrap_or_default();
    // Its scripts name folders too, and its dependencies always have a scheme.
    let needs_scheme = paths::file_name(manifest) == "package.json";
    // A quoted path may hold a space.
    let words = text.split(['"', '\'']).chain(text.split_whitespace());
    let path_in = |word| {
        let after_scheme = SCHEMES.iter().find_map(|scheme| str::strip_prefix(word, scheme));
        let path = after_scheme.or((!needs_scheme).then_some(word))?;
        ["../", "/", "~/"].iter().any(|start| path.starts_with(start)).then(|| locate(path, home, folder))
    };
    words.filter_map(path_in).collect()
}
