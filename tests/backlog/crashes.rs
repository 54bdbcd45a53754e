//! A process that dies at any write leaves the backlog as it was, or as the next command completes it.

use std::rc::Rc;

use thirdshift::testing::{MemoryMachine, RecordedConsole};

use crate::support::*;

fn start() -> MemoryMachine {
    let features = "### Login\n\nBy\nemail.\n\n**Requires:** none.\n\n### Login page\n\n**Slices:**\n\n- One.\n- Two.\n- Three.\n\n\
        **Requires:** [Login](#login).\n\n## Exploring\n\n### [Idea](features/idea.md)\n\n### Idea two\n";
    backlog([
        ("FEATURES.md", features),
        ("BUGS.md", "### Crash\n\n**Requires:** [Login](#login), [Login page](#).\n"),
        ("QUICK_WINS.md", "- **Tidy.** Left.\n- **Tidy.** Right.\n"),
        ("features/idea.md", "---\nstatus: exploring\n---\nSome\nwords.\n"),
    ])
}

/// Whether the command was killed before it finished.
fn dies_after(machine: &MemoryMachine, changes: usize, args: &[&str]) -> bool {
    let process = machine.another_process();
    let args: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
    process.crash_after(Some(changes));
    let context = process.context(PROJECT, Rc::new(RecordedConsole::default()));
    let died = process.clock.run(thirdshift::ui::cli::run(context, &args)).is_none();
    process.crash_after(None);
    died
}

#[test]
fn every_edit_lands_whole_or_not_at_all() {
    let edits: [&[&str]; 8] = [
        &["ship", "Login"],
        &["ship", "Login page"],
        &["ship", "QUICK_WINS.md:1"],
        &["add", "bug", "Leak"],
        &["add", "feature", "Logout", "--breakout"],
        &["graduate", "Idea"],
        &["lint", "--fix"],
        &["init", "--ignore"],
    ];
    for args in edits {
        let finished = start();
        run(&finished, args);
        let (before, after) = (start().files(), finished.files());
        let mut outcomes = Vec::new();
        for changes in 0.. {
            let machine = start();
            if !dies_after(&machine, changes, args) {
                break;
            }
            // The command that completes the edit may die too.
            dies_after(&machine, changes / 2, &["ready"]);
            run(&machine, &["ready"]);
            let mut left = machine.files();
            left.retain(|path, _| !path.ends_with(".lock.evict"));
            assert!(left == before || left == after, "{args:?} after {changes} changes: {:?}", left.keys());
            outcomes.push(left == after);
        }
        assert!(outcomes.is_sorted() && outcomes.contains(&true) && outcomes.contains(&false), "{args:?}");
    }
}

#[test]
fn what_was_typed_after_a_crash_survives_the_recovery() {
    let is_cut = |machine: &MemoryMachine| machine.files().keys().any(|path| path.ends_with("/FEATURES_HISTORY.md"));
    let mut cut_off = (0..).map(|changes| (start(), changes));
    let (machine, _) =
        cut_off.find(|(machine, at)| dies_after(machine, *at, &["ship", "Login"]) && is_cut(machine)).unwrap();
    let typed = "### Mine\n\n**Requires:** [Login](#login).\n\n";
    machine.put(&format!("{PROJECT}/.claude/FEATURES.md"), typed.to_owned() + &file(&machine, "FEATURES.md"));
    run(&machine, &["ready"]);
    assert!(file(&machine, "FEATURES.md").starts_with("### Mine\n\n**Requires:** none.\n\n### Login page\n"));
    assert_eq!(file(&machine, "FEATURES_HISTORY.md").matches("- Login: ").count(), 1);
}

#[test]
fn a_later_releases_journal_is_not_guessed_at() {
    let machine = backlog([("BUGS.md", ""), (".thirdshift-edit.json", r#"{ "format": 2, "steps": [] }"#)]);
    refused(&machine, &["add", "bug", "X"], "Update Thirdshift");
}
