//! What a night learns, and what its report says of the evidence.

use serde_json::json;
use thirdshift::testing::ScriptedRun;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

const FOR_REVIEWERS: &str = ".claude/second-shift/review-context.md";

fn asking_and_learning() -> Cast {
    let lesson = json!({ "file": FOR_REVIEWERS, "old": "Be kind.", "rule": "Check rounding.", "why": "Both asked." });
    builders(CHAIN)
        .changing("builder", |call, reply| reply["questions"] = json!([format!("Round {}?", call.item())]))
        .changing("chronicler", move |_, reply| reply["lessons"] = json!([lesson]))
}

#[test]
fn a_night_learns_once_from_all_its_items_and_may_propose_an_edit_for_reviewers() {
    for rigor in ["standard", "thorough"] {
        let scene = project(CHAIN, &[(FOR_REVIEWERS, "Be kind.\n")]);
        scene.cast(asking_and_learning());
        let night = scene.night(&["--all", "--rigor", rigor]);
        assert_eq!(night.assert_code(0).fates(), json!({ "One": "delivered", "Two": "delivered" }));
        assert_eq!([scene.calls_to("chronicler").len(), scene.calls_to("vetter").len()], [1, 1]);
        assert_matches(scene.last_call().shared(), "(?s)Be kind.*Round one.*Round two");
        assert_matches(&night.item("Two")["decisions"].to_string(), "Check rounding");
        assert!(!scene.exists("../project-worktrees"));

        assert_eq!(scene.read(FOR_REVIEWERS), "Be kind.\n");
        scene.cli_answering(&["report", "--decide"], &["skip", "skip", "fix"]).assert_code(0);
        assert_eq!(scene.read(FOR_REVIEWERS), "Check rounding.\n");
    }
}

#[test]
fn light_items_pay_for_no_lessons_and_a_failed_lesson_fails_no_night() {
    let scene = project(CHAIN, &[]);
    scene.cast(asking_and_learning());
    scene.night(&["--all"]).assert_code(0);
    assert!(scene.calls_to("chronicler").is_empty());

    // This project lacks the file that the lesson names.
    let scene = project(CHAIN, &[]);
    scene.cast(asking_and_learning());
    scene.night(&["--all", "--rigor", "standard"]).assert_code(0);
    assert_matches(&scene.cli(&["report"]).stdout, "The night drew no lessons. thirdshift revise lore run-");
}

#[test]
fn the_nights_account_says_what_is_proven_and_which_check_is_flaky() {
    let scene = project(CHAIN, &[]);
    scene.cast(builders(CHAIN).changing("builder", |call, reply| {
        if call.item() == "one" {
            call.write("one.check", "test -f one.js\n");
            reply["test"] = json!({ "command": "sh one.check", "files": ["one.check"] });
        }
    }));
    let is_first = std::cell::Cell::new(true);
    scene.fake(move |command| {
        let flakes = command.argv.last().is_some_and(|line| line == "sh check.sh") && is_first.replace(false);
        flakes.then(|| ScriptedRun { code: 1, ..ScriptedRun::default() })
    });
    let night = scene.finish(&scene.start_night(&["--all"]));
    assert_matches(
        &night.assert_code(0).stdout,
        r"One \(one\): proven\n.*Two \(two\), on top of One: not proven\n.*\n +Flaky: test failed, and then passed",
    );
}
