//! `init`.

use std::rc::Rc;

use thirdshift::testing::{MemoryMachine, RecordedConsole};

use crate::support::*;

/// The questions that `init` asks of a person who says `answer`.
fn init_answering(machine: &MemoryMachine, answer: &str) -> Vec<String> {
    let console = Rc::new(RecordedConsole::default());
    console.answers.borrow_mut().push_back(answer.into());
    machine
        .run(thirdshift::ui::cli::run(machine.context(&format!("{PROJECT}/src"), console.clone()), &["init".into()]));
    console.questions.take()
}

#[test]
fn a_new_backlog_is_clean_and_a_second_run_changes_nothing() {
    let machine = project([(".git/HEAD", "")]);
    run(&machine, &["init"]);
    let made = machine.files();
    assert_eq!(made.keys().filter(|path| path.contains("/.claude/")).count(), 4 + 3 + 4);
    assert!(file(&machine, "../CLAUDE.md").starts_with("## Backlogs and indexes\n"));
    run(&machine, &["lint", "--strict"]);
    assert_eq!(run(&machine, &["init"]), "The backlog lacks nothing.\n");
    assert_eq!(machine.files(), made);
}

#[test]
fn it_asks_once_whether_git_should_ignore_the_backlog() {
    let machine = project([(".git/HEAD", ""), (".gitignore", "target\r\n")]);
    assert_eq!(init_answering(&machine, "ignore").len(), 1);
    assert!(file(&machine, "../.gitignore").starts_with("target\r\n\r\n.claude/QUICK_WINS.md\r\n"));
    assert_eq!(init_answering(&machine, "track").len(), 0);
    run(&machine, &["init", "--track"]);
    assert_eq!(file(&machine, "../.gitignore").trim_end(), "target");
}

#[test]
fn a_rerun_fills_the_gaps_and_offers_the_unwrap() {
    let machine = project([(".git/HEAD", ""), (".nightshift/BUGS.md", "One\ntwo.\n"), ("AGENTS.md", "# Rules")]);
    assert!(run(&machine, &["init"]).contains("hard-wrapped prose in 1 file"));
    assert_eq!(file(&machine, "../.nightshift/BUGS.md"), "One\ntwo.\n");
    assert!(
        file(&machine, "../AGENTS.md")
            .starts_with("# Rules\n\n## Backlogs and indexes\n\nPlanned work is in `.nightshift/`")
    );
    assert!(!machine.files().keys().any(|path| path.contains("CLAUDE") || path.contains(".claude")));
    init_answering(&machine, "Yes");
    assert_eq!(file(&machine, "../.nightshift/BUGS.md"), "One two.\n");
}

#[test]
fn instructions_that_import_the_others_are_left_alone() {
    let machine = project([("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", "")]);
    run(&machine, &["init"]);
    assert_eq!(file(&machine, "../CLAUDE.md"), "@AGENTS.md\n");
    assert!(file(&machine, "../AGENTS.md").starts_with("## Backlogs"));
}

#[test]
fn an_index_is_ignored_as_it_is_spelled() {
    let machine = project([(".git/HEAD", ""), (".claude/Features.md", "")]);
    run(&machine, &["init", "--ignore"]);
    assert!(file(&machine, "../.gitignore").contains("\n.claude/Features.md\n"));
}
