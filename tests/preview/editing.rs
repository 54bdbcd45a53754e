//! The editor's positions, repairs, and edits that meet changes on disk.

use proptest::prelude::*;
use thirdshift::ui::preview::{CardState, EditorChange, EditorCompletion, Workspace};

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

/// What the picker offers where `|` stands in the last entry's Requires line.
fn picker(others: &str, requires: &str) -> (Workspace, Vec<EditorCompletion>) {
    let text = format!("{others}### 🌙 Own\n\n**Requires:** {requires}\n");
    let (before, after) = text.split_once('|').unwrap();
    let workspace = features(&[before, after].concat());
    let offered = workspace.scene().completions(FILE, units(before), before.rsplit('[').next().unwrap());
    (workspace, offered)
}

#[test]
fn a_picked_link_leaves_a_well_formed_line() {
    let others = [entry("Fix a[0] in *it*", &[]), entry("Old", &[])].concat();
    for (typed, expected) in [
        ("[fix|", "NEW"),
        ("[fix|none.", "NEW."),
        ("none. [fix|", "NEW."),
        ("None[|.", "NEW."),
        ("[fix|ld](FEATURES.md#old).", "NEW."),
        ("[fix|](FEATURES.md#gone), [Old](#old).", "NEW, [Old](#old)."),
        ("[fix|[Old](#old).", "NEW, [Old](#old)."),
        ("[Old](#old).[fix|", "[Old](#old), NEW."),
        ("[Old](#old), [fix|.", "[Old](#old), NEW."),
    ] {
        let (mut workspace, offered) = picker(&others, typed);
        workspace.edit(FILE, &[offered[0].change.clone().unwrap()]);
        let expected = expected.replace("NEW", r"[Fix a\[0\] in \*it\*](FEATURES.md#fix-a-0-in-it)");
        assert_eq!(workspace.text(FILE).unwrap().lines().last().unwrap(), format!("**Requires:** {expected}"));
        assert_eq!(titles(&workspace, CardState::Blocked), ["🌙 Own"], "{typed}");
    }
    assert_eq!(picker(&others, "[own|").1, []);
    assert_eq!(picker(&others, "none.\n\nSee [fix|").1, []);
}

#[test]
fn namesakes_are_told_apart_and_no_ambiguous_link_is_written() {
    let others = [entry("Same", &[]), entry("[Same](features/same.md)", &[])].concat();
    let (_, offered) = picker(&others, "[sa|");
    let shown = offered.into_iter().map(|it| (it.place.unwrap(), it.change.map(|change| change.insert)));
    let expected = [("FEATURES.md:1".into(), None), ("FEATURES.md:7".into(), Some("[Same](features/same.md)".into()))];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}

#[test]
fn a_link_that_lacks_a_bracket_is_called_that() {
    for link in ["[Login(a.md)", "[Login](a.md", "Login](a.md)", "[Login]a.md)", "[Login]"] {
        let workspace = features(&format!("{}### B\n\n**Requires:** {link}.\n", entry("Other", &[])));
        assert!(workspace.scene().problems(None, 9)[0].problem.ends_with("is not a whole link."), "{link}");
    }
}

#[test]
fn links_can_follow_a_renamed_heading_even_after_a_save() {
    let files = [(FILE, entry("Login", &[]) + &entry("B", &["Login"])), ("BUGS.md", entry("C", &["Login", "Gone"]))];
    let mut workspace = Workspace::new(snapshot(&files.each_ref().map(|(path, text)| (*path, text.as_str()))));
    assert!(workspace.offers().is_empty());
    retype(&mut workspace, "### Login", "### ");
    retype(&mut workspace, "### ", "### Sign in");
    workspace.saved(workspace.save_request(FILE).unwrap());
    let [offer] = &workspace.offers()[..] else { panic!("one offer") };
    assert_eq!(offer.label, "Update 2 links");
    workspace.accept_offer(&offer.words);
    assert_eq!(titles(&workspace, CardState::Blocked), ["B"]);
    assert!(workspace.text("BUGS.md").unwrap().contains("[Sign in](FEATURES.md#sign-in), [Gone]"));
    assert!(workspace.offers().is_empty());
}

#[test]
fn an_entry_typed_under_exploring_is_called_a_draft_and_can_become_a_feature() {
    let mut workspace = features("# Features\n\n## Open\n\n## Exploring\n\n### Old idea\n");
    retype(&mut workspace, "idea\n", &format!("idea\n\n{}", entry("First", &[])));
    let [offer] = &workspace.offers()[..] else { panic!("one offer") };
    assert!(offer.words.starts_with("\"First\" is under Exploring"));
    workspace.accept_offer(&offer.words);
    assert_eq!([titles(&workspace, CardState::Ready), titles(&workspace, CardState::Draft)], [["First"], ["Old idea"]]);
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
