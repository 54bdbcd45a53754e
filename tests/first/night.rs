//! `night` with no backlog.

use std::rc::Rc;

use serde_json::{Value, json};
use thirdshift::base::failure::Result;
use thirdshift::system::context::{Caller, Context};
use thirdshift::testing::RecordedConsole;
use thirdshift::testing::scene::*;
use thirdshift::work::night::goal;

use crate::support::*;

fn split(scene: &Scene, input: Value) -> Result<Vec<String>> {
    let console = Rc::new(RecordedConsole::default());
    let context = Context { machine: Rc::new(scene.machine()), console, dir: scene.path(""), caller: Caller::Process };
    scene.block_on(goal::split(&context, input))
}

#[test]
fn with_nothing_to_do_it_asks_what_to_work_on() {
    let empty = (".claude/FEATURES.md", "# Features\n\n## Open\n");
    for (files, typed) in [(&[][..], &["night", "until", "7"][..]), (&[empty], &["night", "--all", "until", "7"])] {
        let scene = fresh_project(files);
        let before = scene.checkout();
        scene.cli(typed).assert_code(2);
        scene.cli_answering(typed, &[""]).assert_code(2);
        let finished = scene.cli_answering(typed, &[SENTENCE, "yes"]);
        assert_matches(&finished.assert_code(0).questions[0], "What should the night work on");
        assert_matches(&finished.stderr, "(?s)at most \\$50 in all.*Ends       by 07:00 tomorrow, in ");
        assert_eq!((branches(&scene).len(), scene.checkout()), (1, before));
    }
}

#[test]
fn it_takes_sentences_and_asks_for_a_missing_end() {
    let scene = fresh_project(&[]);
    let unquoted = scene.cli_answering(&["night", "Fix", "the", "crash", "for", "6h"], &["no"]);
    assert_matches(&unquoted.assert_code(3).stderr, r"^Fix the crash \(your words\)");

    let finished = scene.cli_answering(&["night", "-m", SENTENCE, "-m", "Greet in French"], &["6:30", "yes"]);
    assert_matches(&finished.assert_code(0).stderr, "Ends       by 06:30 tomorrow");
    assert_eq!(branches(&scene).len(), 2);
}

#[test]
fn the_next_night_goes_on_with_an_unfinished_sentence() {
    let scene = fresh_project(&[]);
    let night = scene.start_night(&["-m", SENTENCE]);
    scene.wait_for_call("builder");
    scene.cli(&["stop", "--now"]);
    scene.finish(&night);
    assert_eq!(scene.json(&["night", "--for", "8h"]).fates(), json!({ SENTENCE: "delivered" }));
}

#[test]
fn a_split_goal_becomes_entries_whose_order_the_digest_shows() {
    let scene = fresh_project(&[]);
    let entries = json!([
        { "title": "Translate", "summary": "Greet in French.", "requires": ["read the LOCALE"] },
        { "title": "Read the locale", "summary": "From LANG.", "requires": null, "bug": true },
    ]);
    let input = json!({ "entries": entries, "until": "7:30" });
    let command = split(&scene, input.clone()).unwrap();
    assert_eq!(split(&scene, input).unwrap(), command);
    assert_eq!(scene.list(".claude"), ["BUGS.md", "FEATURES.md"]);

    let command: Vec<&str> = command.iter().map(String::as_str).collect();
    let finished = scene.cli_answering(&command, &["yes"]);
    let digest = "(?s)Translate.*Waits for  Read the locale.*Order      1. Read the locale\n +2. Translate.*07:30";
    assert_matches(&finished.assert_code(0).stderr, digest);
    assert_eq!(branches(&scene), ["thirdshift/read-the-locale", "thirdshift/translate"]);
}

#[test]
fn a_split_with_any_fault_adds_nothing() {
    let scene = fresh_project(&[]);
    let entry = |title: &str, requires: &[&str]| json!({ "title": title, "summary": "Do it.", "requires": requires });
    for (input, fault) in [
        (json!({ "entries": [] }), "Give 1 to 100"),
        (json!({ "entries": [entry("A", &[]), entry("B", &["C"]), entry("C", &["B"])] }), "require each other: B; C"),
        (json!({ "entries": [entry("A", &[]), entry("B", &["Zoo"])] }), "matches \"Zoo\""),
        (json!({ "entries": [entry("A", &[]), entry("a", &[])] }), "already in the backlog"),
        (json!({ "entries": [entry("A", &[])], "until": "dawn" }), "not a time"),
        (json!({ "entries": [{ "title": "A" }] }), "summary"),
    ] {
        assert_matches(&split(&scene, input).unwrap_err().to_string(), &format!("(?s)^Nothing was added.*{fault}"));
    }
    assert!(!scene.exists(".claude"));
}
