//! Paths as text with `/` separators. `std::path` cannot serve: under wasm it does not know a drive letter.

use crate::base::platform::Platform;

/// A path as the platform or a person wrote it, in our form.
pub fn from_native(path: &str, platform: Platform) -> String {
    match platform {
        Platform::Windows => path.replace('\\', "/"),
        Platform::Linux | Platform::Macos => path.to_owned(),
    }
}

/// `path` seen from `base`, with `.` and `..` worked out. An absolute `path` stands alone.
pub fn join(base: &str, path: &str) -> String {
    let (root, start) = if is_absolute(path) { (split_root(path).0, "") } else { split_root(base) };
    let mut names: Vec<&str> = Vec::new();
    for name in start.split('/').chain(split_root(path).1.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            ".." if !root.is_empty() => {}
            _ => names.push(name),
        }
    }
    format!("{root}{}", names.join("/"))
}

pub fn is_absolute(path: &str) -> bool {
    !split_root(path).0.is_empty()
}

/// `None` at a root.
pub fn parent(path: &str) -> Option<&str> {
    let (root, rest) = split_root(path);
    (!rest.is_empty()).then(|| &path[..root.len() + rest.rfind('/').unwrap_or(0)])
}

/// `path`, its parent, and so on up to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

pub fn file_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The part of `path` below `dir`, or `None` if it lies outside. Neither may hold `..`.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(dir.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [b'/', b'/', ..] => 2,
        [b'/', ..] => 1,
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        _ => 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_works_out_dots_and_stops_at_the_root() {
        assert_eq!(join("/a/b", "../c/./d"), "/a/c/d");
        assert_eq!(join("/a", "../../c"), "/c");
        assert_eq!(join("/a", "/b"), "/b");
        assert_eq!(join("features", "../../x.md"), "../x.md");
    }

    #[test]
    fn windows_paths_keep_their_drive() {
        let home = from_native(r"C:\Users\A B", Platform::Windows);
        assert_eq!(join(&home, "D:/work"), "D:/work");
        assert_eq!(ancestors(&home).collect::<Vec<_>>(), ["C:/Users/A B", "C:/Users", "C:/"]);
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_not_below() {
        assert_eq!(below("/repo", "/repo/a/b"), Some("a/b"));
        assert_eq!(below("/repo", "/repo-worktrees/a"), None);
    }
}
