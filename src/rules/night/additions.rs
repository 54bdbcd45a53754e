//! The commonest conflict of a night: two items each add a changelog line, or a test, at the same place.

use crate::base::paths;
use crate::rules::test_conventions::is_test_material;

const PROSE_ENDINGS: [&str; 3] = [".md", ".rst", ".adoc"];
const LOG_NAMES: [&str; 5] = ["CHANGELOG", "ChangeLog", "CHANGES", "HISTORY", "NEWS"];
/// In these, a key that is written twice hides the first.
const DATA_ENDINGS: [&str; 5] = [".json", ".yaml", ".yml", ".toml", ".snap"];
/// How a line starts that gives something a name.
const NAMING: [&str; 9] = ["def ", "async def ", "class ", "function ", "sub ", "# ", "## ", "### ", "#### "];

/// Whether two additions may stand one after the other with nobody reading them. In code their order can matter.
pub fn may_keep_both(path: &str) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    let is_log = LOG_NAMES.contains(&paths::file_name(path).trim_end_matches(".txt"));
    is_log || ends_in(&PROSE_ENDINGS) || is_test_material(path) && !ends_in(&DATA_ENDINGS)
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
/// only added lines. Two tests or headings of one name are `None` too, since the second would hide the first.
pub fn keep_both(marked: &str) -> Option<String> {
    let mut kept = String::new();
    let mut our_names = Vec::new();
    let mut part = Part::Shared;
    for line in marked.split_inclusive('\n') {
        part = match (part, line.trim_end().split(' ').next()?) {
            (Part::Shared, "<<<<<<<") => Part::Ours,
            (Part::Ours, "|||||||") => Part::Original,
            (Part::Original, "=======") => Part::Theirs,
            (Part::Theirs, ">>>>>>>") => Part::Shared,
            // An underline in either side cannot be told from git's own separator.
            (Part::Original, _) | (Part::Ours | Part::Theirs, "=======" | "<<<<<<<") => return None,
            (Part::Theirs, _) if name_in(line).is_some_and(|name| our_names.contains(&name)) => return None,
            _ => {
                our_names.extend(name_in(line).filter(|_| part == Part::Ours));
                kept += line;
                part
            }
        };
    }
    (part == Part::Shared && kept != marked).then_some(kept)
}

fn name_in(line: &str) -> Option<&str> {
    let line = line.trim();
    line.split('(').next().filter(|_| NAMING.iter().any(|start| line.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(ours: &str, original: &str, theirs: &str) -> String {
        format!("top\n<<<<<<< HEAD\n{ours}||||||| base\n{original}=======\n{theirs}>>>>>>> item\nend\n")
    }

    #[test]
    fn only_additions_that_name_different_things_are_kept() {
        let both = keep_both(&conflict("def test_a():\n", "", "def test_b():\n"));
        assert_eq!(both.as_deref(), Some("top\ndef test_a():\ndef test_b():\nend\n"));
        assert_eq!(keep_both(&conflict("def test_a():\n", "", "def test_a(row):\n")), None);
        assert_eq!(keep_both(&conflict("## Next\n- a\n", "", "## Next\n- b\n")), None);
        assert_eq!(keep_both(&conflict("a\n", "old\n", "b\n")), None);
        assert_eq!(keep_both(&conflict("a\n", "=======\n", "b\n")), None);
        assert_eq!(keep_both("no conflict\n"), None);
    }

    #[test]
    fn code_and_data_are_left_to_an_agent() {
        assert!(["CHANGELOG", "docs/use.md", "test/test_a.py"].into_iter().all(may_keep_both));
        assert!(!["src/a.py", "spec/api.yaml", "bin/history", "requirements.txt"].into_iter().any(may_keep_both));
    }
}
