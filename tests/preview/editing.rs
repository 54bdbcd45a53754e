//! The editor's positions, repairs, and edits that meet changes on disk.

use proptest::prelude::*;
use thirdshift::ui::preview::{CardState, EditorChange, Workspace};

use crate::support::*;

const FILE: &str = "FEATURES.md";

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Types over the first `old` that the editor shows.
fn retype(workspace: &mut Workspace, old: &str, new: &str) {
    let shown = workspace.editor_text(FILE).unwrap();
    let from = units(&shown[..shown.find(old).unwrap()]);
    workspace.edit(FILE, &[EditorChange { from, to: from + units(old), insert: new.into() }]);
}

#[test]
fn an_edit_keeps_the_byte_order_mark_and_every_line_ending() {
    let mut workspace = features("\u{feff}# 🌙\r\n\r\n### A\n\r\n**Requires:** none.\r\n");
    retype(&mut workspace, "none.", "none.\n**External:** rain.");
    let expected = "\u{feff}# 🌙\r\n\r\n### A\n\r\n**Requires:** none.\r\n**External:** rain.\r\n";
    assert_eq!(workspace.save_request(FILE).unwrap().text, expected);
    assert_eq!(titles(&workspace, CardState::External), ["A"]);
    retype(&mut workspace, "\n**External:** rain.", "");
    assert_eq!(workspace.unsaved(), []);
}

#[test]
fn a_problem_lies_where_the_editor_shows_its_text() {
    let workspace = features("\u{feff}### 🌙 夜\r\n\r\n**Requires:** [🌙 gone](a.md), [Nor this](b.md).\r\n");
    let shown: Vec<u16> = workspace.editor_text(FILE).unwrap().encode_utf16().collect();
    let problems = workspace.scene().problems(Some(FILE), 10);
    let placed = problems.iter().map(|it| (String::from_utf16(&shown[it.from..it.to]).unwrap(), it.line, it.column));
    assert_eq!(placed.collect::<Vec<_>>(), [("[🌙 gone](a.md)".into(), 3, 15), ("[Nor this](b.md)".into(), 3, 31)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_core_and_the_editor_never_hold_different_text(
        text in "\u{feff}?([a#é夜🌙\r\n]|\r\n|\\*\\*Requires:\\*\\* ){0,24}",
        edits in prop::collection::vec((any::<usize>(), 0..4usize, "[b🌙\n]{0,3}"), 1..6),
    ) {
        let mut workspace = features(&text);
        let mut shown: Vec<char> = workspace.editor_text(FILE).unwrap().chars().collect();
        for (start, length, insert) in edits {
            let start = start % (shown.len() + 1);
            let end = (start + length).min(shown.len());
            let [from, to] = [start, end].map(|at| units(&String::from_iter(&shown[..at])));
            shown.splice(start..end, insert.chars());
            workspace.edit(FILE, &[EditorChange { from, to, insert }]);
            prop_assert_eq!(workspace.editor_text(FILE).unwrap(), String::from_iter(&shown));
            let length = units(&String::from_iter(&shown));
            prop_assert!(workspace.scene().problems(None, 9).iter().all(|it| it.from <= it.to && it.to <= length));
        }
    }

    #[test]
    fn the_changes_for_an_editor_bring_it_to_the_cores_text(held in "[ab🌙\n]{0,24}", text in "[ab🌙\r\n]{0,24}") {
        let (core, mut editor) = (features(&text), features(&held));
        editor.edit(FILE, &core.editor_changes(FILE, &held));
        prop_assert_eq!(editor.editor_text(FILE), core.editor_text(FILE));
    }
}

#[test]
fn safe_repairs_leave_guesses_and_wrapped_lines_alone() {
    let text = "### Login\n\nA line that\nwraps.\n\n**Requires:** [Old](old.md), a vendor.\n\n".to_owned()
        + &entry("B", &["Logni"]);
    let mut workspace = Workspace::new(snapshot(&[(FILE, &text), ("FEATURES_HISTORY.md", "- Old: done.\n")]));
    assert_eq!(workspace.scene().tally().safe_repairs, 2);
    workspace.repair_safely();
    assert!(workspace.text(FILE).unwrap().contains("that\nwraps.\n\n**Requires:** none.\n**External:** a vendor."));
    let [guess] = &workspace.scene().problems(None, 9)[..] else { panic!("one problem is left") };
    workspace.repair(guess.id);
    assert_eq!(titles(&workspace, CardState::Blocked), ["B"]);
}

#[test]
fn a_completed_link_resolves() {
    let mut workspace = features(&[entry("Fix a[0] in *it*", &[]), entry("Fix B", &["?"])].concat());
    retype(&mut workspace, "[?](FEATURES.md)", "[fix");
    let shown = workspace.editor_text(FILE).unwrap();
    let at = |text: &str| shown.find(text).unwrap() + text.len();
    assert_eq!(workspace.scene().completions(FILE, at("About"), "fix"), []);
    let [only] = &workspace.scene().completions(FILE, at("[fix"), "fix")[..] else { panic!("itself is left out") };
    retype(&mut workspace, "[fix", &only.link);
    assert_eq!(titles(&workspace, CardState::Blocked), ["Fix B"]);
}

#[test]
fn a_newly_linked_breakout_is_not_called_missing() {
    let mut workspace = features(&entry("A", &[]));
    retype(&mut workspace, "### A", "### [A](features/a.md)");
    assert!(workspace.scene().problems(None, 9)[0].problem.contains("was not read"));
}

#[test]
fn unsaved_edits_outlast_a_change_on_disk_and_combine_with_it() {
    let mut workspace = features(&[entry("A", &[]), entry("B", &[])].concat());
    retype(&mut workspace, "### A", "### Mine");
    workspace.follow(snapshot(&[(FILE, &[entry("A", &[]), entry("Theirs", &[])].concat())]));
    assert!(workspace.unsaved()[0].is_overtaken);
    assert_eq!(titles(&workspace, CardState::Ready), ["Mine", "B"]);

    workspace.combine(FILE, &[]);
    assert_eq!(titles(&workspace, CardState::Ready), ["Mine", "Theirs"]);
    assert!(workspace.save_request(FILE).unwrap().base.contains("Theirs"));
    workspace.discard(FILE);
    assert_eq!(titles(&workspace, CardState::Ready), ["A", "Theirs"]);
}

#[test]
fn new_line_endings_on_disk_are_no_conflict_and_stay() {
    let text = [entry("A", &[]), entry("B", &[])].concat();
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace("### B", "### Theirs").replace('\n', "\r\n"));
    let mut workspace = features(&text);
    retype(&mut workspace, "### A", "### Mine");
    workspace.follow(snapshot(&[(FILE, &from_windows(&text))]));
    assert!(workspace.clashes(FILE, &[]).is_empty());
    workspace.combine(FILE, &[]);
    assert_eq!(workspace.text(FILE).unwrap(), from_windows(&text.replace("### A", "### Mine")));
}

#[test]
fn typing_during_a_save_stays_unsaved_without_a_conflict() {
    let mut workspace = features(&entry("A", &[]));
    retype(&mut workspace, "### A", "### AB");
    let save = workspace.save_request(FILE).unwrap();
    retype(&mut workspace, "### AB", "### ABC");
    workspace.saved(save.clone());
    assert!(!workspace.unsaved()[0].is_overtaken);
    assert_eq!(workspace.save_request(FILE).unwrap().base, save.text);
}

#[test]
fn edits_to_a_deleted_file_stay_in_the_page() {
    let mut workspace = features(&entry("A", &[]));
    retype(&mut workspace, "### A", "### Mine");
    workspace.follow(snapshot(&[]));
    assert!(workspace.unsaved()[0].is_deleted);
    assert_eq!(titles(&workspace, CardState::Ready), ["Mine"]);
}
