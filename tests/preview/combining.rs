//! Unsaved edits combined with what `add`, `ship` or another editor did to the same file.

use proptest::prelude::*;
use thirdshift::base::failure::Exit;
use thirdshift::rules::backlog::{ClashChoice, ClashSide, Combined, Versions, combine};
use thirdshift::testing::MemoryMachine;

use crate::support::*;

const FILE: &str = "FEATURES.md";

fn after_command(file: &str, text: &str, command: &[&str]) -> String {
    let machine = MemoryMachine::default();
    let path = format!("/app/.claude/{file}");
    machine.put(&path, text);
    let (exit, _, complaint) = machine.cli("/app", command);
    assert_eq!(exit, Exit::Done, "{complaint}");
    machine.text(&path).unwrap()
}

fn combined(file: &str, base: &str, mine: &str, disk: &str) -> String {
    let Combined { text, open } = combine(file, Versions { base, mine, disk }, &[]);
    assert!(open.is_empty(), "mine: {:?}, on disk: {:?}", open[0].mine, open[0].disk);
    text
}

/// Combining gives what the edit would have given, had it come after the command.
fn assert_commutes(file: &str, base: &str, command: &[&str], edit: impl Fn(&str) -> String) {
    for base in [base.trim_end().to_owned(), format!("{}\n", base.trim_end())] {
        let disk = after_command(file, &base, command);
        assert_ne!(edit(&base), base);
        assert_eq!(combined(file, &base, &edit(&base), &disk), edit(&disk));
    }
}

#[test]
fn an_edit_beside_an_add_or_a_ship_is_no_clash() {
    let base = format!("# Features\n\n## Open\n\n{}{}{}", entry("A", &[]), entry("B", &[]), entry("C", &["B"]));
    for command in [&["add", "feature", "New"][..], &["add", "draft", "Idea"], &["ship", "A"]] {
        assert_commutes(FILE, &base, command, |text| text.replace("[B](FEATURES.md)", "none"));
        assert_commutes(FILE, &base, command, |text| text.replace("### B", "### Renamed"));
        assert_commutes(FILE, &base, command, |text| text.replace(&entry("B", &[]), ""));
    }
    assert_commutes(FILE, &base, &["ship", "B"], |text| text.replace("### C", "### Renamed"));
    assert_commutes(FILE, &base, &["ship", "B"], |text| text.replace("### C\n\nAbout it.", "### C\n\nMore."));
}

#[test]
fn quick_wins_stay_one_list() {
    let base = "# Quick wins\n\n## Open\n\n- **One.** First.\n- **Two.** Second.\n";
    let file = "QUICK_WINS.md";
    assert_commutes(file, base, &["add", "quick-win", "Three"], |text| text.replace("Second", "Next"));
    assert_commutes(file, base, &["ship", "One"], |text| text.replace("Second.", "Second.\n- **Mine.** New."));
}

#[test]
fn a_link_added_beside_one_that_shipped_stays() {
    let base = [entry("A", &[]), entry("B", &[]), entry("C", &["A"])].concat();
    let mine = base.replace("[A](FEATURES.md).", "[A](FEATURES.md), [B](FEATURES.md).\n**External:** rain.");
    let disk = after_command(FILE, &base, &["ship", "A"]);
    let expected = disk.replace(
        "### C\n\nAbout it.\n\n**Requires:** none.",
        "### C\n\nAbout it.\n\n**Requires:** [B](FEATURES.md).\n**External:** rain.",
    );
    assert_eq!(combined(FILE, &base, &mine, &disk), expected);
}

#[test]
fn entries_that_both_append_are_both_kept_in_their_own_sections() {
    let base = format!("## Open\n\n{}", entry("A", &[]));
    let mine = format!("{base}## Later\n\n{}", entry("Mine", &[]));
    let disk = format!("{base}{}", entry("Theirs", &[]));
    assert_eq!(combined(FILE, &base, &mine, &disk), format!("{disk}## Later\n\n{}", entry("Mine", &[])));
    assert_eq!(combined("features/a.md", "a\n", "a\nmine\n", "a\ntheirs\n"), "a\ntheirs\nmine\n");
}

#[test]
fn an_entry_that_i_moved_takes_the_disks_change_along() {
    let base = [entry("A", &[]), entry("B", &[]), entry("C", &["A"])].concat();
    let mine = [entry("C", &["A"]), entry("A", &[]), entry("B", &[])].concat();
    let disk = [entry("B", &[]), entry("C", &[])].concat();
    assert_eq!(combined(FILE, &base, &mine, &disk), [entry("C", &[]), entry("B", &[])].concat());
}

#[test]
fn the_person_settles_a_real_clash() {
    let base = [entry("A", &[]), entry("B", &[])].concat();
    let mine = base.replace("About", "Mine, on");
    let disk = entry("A", &[]).replace("About", "Theirs, on");
    let versions = Versions { base: base.as_str(), mine: mine.as_str(), disk: disk.as_str() };
    let open = combine(FILE, versions, &[]).open;
    let shown: Vec<_> = open.iter().map(|clash| (clash.title.as_str(), clash.disk.as_str())).collect();
    assert_eq!(shown, [("A", "Theirs, on it."), ("B", "")]);
    let keeping = |keep| {
        let choices: Vec<_> = open.iter().map(|clash| ClashChoice { clash: clash.clone(), keep }).collect();
        combine(FILE, versions, &choices).text
    };
    assert_eq!(keeping(ClashSide::Mine), mine);
    assert_eq!(keeping(ClashSide::Disk), disk);
    assert_eq!(keeping(ClashSide::Both), mine.replacen("it.", "it.\nTheirs, on it.", 1));
}

const INDEX: &str = "((### [abc]|## [st]|- \\*\\*[abc]\\*\\*|\\*\\*Requires:\\*\\* (none|\\[[ab]\\]\\(x\\))\\.|[xyz] é|---| |)\n){0,12}[x]?";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_side_that_changed_nothing_changes_nothing(base in INDEX, changed in INDEX) {
        for file in [FILE, "QUICK_WINS.md", "features/a.md"] {
            prop_assert_eq!(&combined(file, &base, &changed, &base), &changed);
            prop_assert_eq!(&combined(file, &base, &base, &changed), &changed);
        }
    }

    #[test]
    fn a_word_that_either_side_added_is_kept_or_asked_about(base in INDEX, mine in INDEX, disk in INDEX) {
        let mine = mine.replacen('é', "mine", 1);
        let disk = disk.replacen('é', "theirs", 1);
        for file in [FILE, "QUICK_WINS.md", "features/a.md"] {
            let Combined { text, open } = combine(file, Versions { base: &base, mine: &mine, disk: &disk }, &[]);
            prop_assert_eq!(text.contains("mine"), mine.contains("mine"));
            let is_asked = open.iter().any(|clash| clash.disk.contains("theirs"));
            prop_assert_eq!(text.contains("theirs") || is_asked, disk.contains("theirs"));
        }
    }
}
