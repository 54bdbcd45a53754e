//! The commonest conflict of a night: two items each add a changelog line, or a test, at the same place.

use crate::base::paths;
use crate::rules::prose::is_document;
use crate::rules::test_conventions::is_test_material;

const LOG_NAMES: [&str; 5] = ["CHANGELOG", "ChangeLog", "CHANGES", "HISTORY", "NEWS"];
/// In these, a key that is written twice hides the first.
const DATA_ENDINGS: [&str; 5] = [".json", ".yaml", ".yml", ".toml", ".snap"];
/// How a line starts that gives something a name.
const NAMING: [&str; 9] = ["def ", "async def ", "class ", "function ", "sub ", "# ", "## ", "### ", "#### "];

/// Whether two additions may stand one after the other with nobody reading them. In code their order can matter.
pub fn may_keep_both(path: &str) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    let is_log = LOG_NAMES.contains(&paths::file_name(path).trim_end_matches(".txt"));
    is_log || is_document(path) || is_test_material(path) && !ends_in(&DATA_ENDINGS)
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
/// only added lines. Two tests or headings of one name are `None` too, since the second would hide the first, unless
/// they are one section that both sides began.
pub fn keep_both(marked: &str) -> Option<String> {
    let mut kept = String::new();
    let mut our_names = Vec::new();
    let mut ours = String::new();
    let mut theirs = String::new();
    let mut part = Part::Shared;
    for line in marked.split_inclusive('\n') {
        match (part, line.trim_end().split(' ').next()?) {
            (Part::Shared, "<<<<<<<") => part = Part::Ours,
            (Part::Ours, "|||||||") => part = Part::Original,
            (Part::Original, "=======") => part = Part::Theirs,
            (Part::Theirs, ">>>>>>>") => {
                our_names.extend(ours.lines().filter_map(name_in));
                let repeats_a_name = theirs.lines().filter_map(name_in).any(|name| our_names.contains(&name));
                kept += &if repeats_a_name { as_one_section(&ours, &theirs)? } else { format!("{ours}{theirs}") };
                ours.clear();
                theirs.clear();
                part = Part::Shared;
            }
            // An underline in either side cannot be told from git's own separator.
            (Part::Original, _) | (Part::Ours | Part::Theirs, "=======" | "<<<<<<<") => return None,
            (Part::Shared, _) => kept += line,
            (Part::Ours, _) => ours += line,
            (Part::Theirs, _) => theirs += line,
        }
    }
    (part == Part::Shared && kept != marked).then_some(kept)
}

/// Two lists under the same heading, such as `## Unreleased`, as one.
fn as_one_section(ours: &str, theirs: &str) -> Option<String> {
    let (our_heading, _) = list_under_heading(ours)?;
    let (their_heading, their_list) = list_under_heading(theirs)?;
    let newline = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    (our_heading == their_heading).then(|| format!("{}{newline}{their_list}", ours.trim_end()))
}

/// The heading's name and the list, if `text` is nothing else.
fn list_under_heading(text: &str) -> Option<(String, &str)> {
    let (heading, list) = text.trim_start().split_once('\n')?;
    let list = list.trim_start();
    let is_of_a_list = |line: &str| line.is_empty() || ["- ", "* ", "  "].iter().any(|start| line.starts_with(start));
    let is_section = heading.starts_with("##") && list.lines().all(is_of_a_list);
    is_section.then_some((name_in(heading)?, list))
}

/// Without the marks that make a heading bold, or a link.
fn name_in(line: &str) -> Option<String> {
    let line = line.trim();
    let name = line.split('(').next().filter(|_| NAMING.iter().any(|start| line.starts_with(start)))?;
    Some(name.replace(['*', '[', ']'], ""))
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
        assert_eq!(keep_both(&conflict("## Next\nUse a.\n", "", "## **Next**\nUse b.\n")), None);
        assert_eq!(keep_both(&conflict("a\n", "old\n", "b\n")), None);
        assert_eq!(keep_both(&conflict("a\n", "=======\n", "b\n")), None);
        assert_eq!(keep_both("no conflict\n"), None);
    }

    #[test]
    fn a_changelog_section_that_both_began_is_written_once() {
        let both = keep_both(&conflict("## Unreleased\n- a\n\n", "", "## **Unreleased**\n\n- b\n  c\n\n"));
        assert_eq!(both.as_deref(), Some("top\n## Unreleased\n- a\n- b\n  c\n\nend\n"));
        assert_eq!(keep_both(&conflict("## Next\n### Added\n- a\n", "", "## Next\n### Fixed\n- b\n")), None);
    }

    #[test]
    fn code_and_data_are_left_to_an_agent() {
        assert!(["CHANGELOG", "docs/use.md", "test/test_a.py"].into_iter().all(may_keep_both));
        assert!(!["src/a.py", "spec/api.yaml", "bin/history", "requirements.txt"].into_iter().any(may_keep_both));
    }
}
