//! The commonest conflict of a night: two items each add a changelog line, or a test, at the same place.

use crate::base::paths;
use crate::rules::test_conventions::is_test_material;

const PROSE_ENDINGS: [&str; 4] = [".md", ".mdx", ".rst", ".adoc"];
const LOG_NAMES: [&str; 4] = ["changelog", "changes", "history", "news"];

/// Whether two additions may stand one after the other with nobody reading them. In code their order can matter.
pub fn may_keep_both(path: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    let is_log = LOG_NAMES.contains(&name.trim_end_matches(".txt"));
    is_log || PROSE_ENDINGS.iter().any(|ending| name.ends_with(ending)) || is_test_material(path)
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Shared,
    Ours,
    /// What both sides began from.
    Original,
    Theirs,
}

/// `marked` has git's conflict markers, in the diff3 style. `None` unless it has a conflict, and in each one both sides
/// only added lines.
pub fn keep_both(marked: &str) -> Option<String> {
    let mut kept = String::new();
    let mut part = Part::Shared;
    for line in marked.split_inclusive('\n') {
        part = match (part, line.split_whitespace().next()) {
            (Part::Shared, Some("<<<<<<<")) => Part::Ours,
            (Part::Ours, Some("|||||||")) => Part::Original,
            (Part::Original, Some("=======")) => Part::Theirs,
            (Part::Theirs, Some(">>>>>>>")) => Part::Shared,
            (Part::Original, _) => return None,
            _ => {
                kept += line;
                part
            }
        };
    }
    (part == Part::Shared && kept != marked).then_some(kept)
}
