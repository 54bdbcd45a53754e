//! Before a night: choosing, the one yes, and proving the base.

use serde_json::json;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

#[test]
fn set_up_and_the_checks_are_proved_in_a_fresh_worktree_before_any_agent_starts() {
    let scene = project(ALONE, &[(".gitignore", "local.js\n"), ("uses.js", "require(\"./local.js\");\n")]);
    scene.write("local.js", "\n");
    let rehearsed = scene.json(&["night", "--rehearse", "--checks"]);
    assert_eq!(rehearsed.assert_code(1)["proved"], false);
    let last_stall = rehearsed["stalls"].as_array().unwrap().last().unwrap();
    assert_matches(text(last_stall), "(?s)test failed in a fresh worktree.*local.js");
    assert!(!scene.exists("../project-worktrees") && !scene.exists(".git/thirdshift/errands"));

    let refused = scene.finish(&scene.start_night(&["One", "--detach"]));
    assert_matches(
        &refused.assert_code(2).stderr,
        "(?s)test failed in a fresh worktree.*start anew.*retry it: thirdshift",
    );
    assert!(scene.calls().is_empty());
    assert_matches(&scene.cli(&["report"]).stdout, "It did not start");
    let mut config = scene.read_json(".claude/thirdshift.json");
    config["worktree"] = json!({ "copy": ["local.js"] });
    scene.write(".claude/thirdshift.json", config.to_string());
    assert_eq!(scene.json(&["night", "--rehearse", "--checks"])["proved"], true);
}

#[test]
fn the_checks_can_be_rehearsed_without_a_backlog() {
    let scene = project(ALONE, &[]);
    scene.remove(".claude/FEATURES.md");
    assert_matches(&scene.cli(&["night", "--rehearse", "--checks"]).assert_code(0).stdout, "Proved");
    assert_matches(&scene.cli(&["night", "--rehearse"]).assert_code(2).stderr, "There is no backlog");
}

#[test]
fn a_resume_while_another_night_goes_on_says_only_that_and_changes_nothing() {
    let scene = project(APART, &[]);
    scene.cast(builders(APART).role("builder", |_, _| Answer::never()));
    let first = scene.start_night(&["One"]);
    scene.wait_for_call("builder");
    scene.kill(&first);
    let older = scene.list(".git/thirdshift/runs").into_iter().find(|id| id.starts_with("night")).unwrap();
    scene.forget_calls();
    scene.start_night(&["Two"]);
    scene.wait_for_call("builder");

    let state = scene.run_folder(&older).read("state.json");
    for resume in ["--resume".to_owned(), format!("--resume={older}")] {
        let refused = scene.cli(&["night", &resume, "--max-usd", "99"]);
        assert_matches(&refused.assert_code(2).stderr, r"^error: night-\S+ is going on");
        assert_lacks(&refused.stderr, &older);
    }
    assert_eq!(scene.run_folder(&older).read("state.json"), state);
}

#[test]
fn nothing_starts_without_a_yes_an_end_or_anything_that_could_finish() {
    let scene = project(&[("One", &[]), ("Two", &["One"]), ("Paid", &["a vote"])], &[]);
    let assert_refused = |args: &str, code, message| {
        let words: Vec<&str> = ["night"].into_iter().chain(args.split(' ')).collect();
        assert_matches(&scene.cli(&words).assert_code(code).stderr, message);
    };
    assert_refused("--all --for 8h", 3, "nobody to ask");
    assert_refused("--all", 2, "Say when the night ends");
    assert_refused("--all until 6:30", 3, "(?s)Ends +by 06:30 tomorrow.*nobody to ask");
    assert_refused(
        "One for 6h --max-item-usd 9 --details",
        3,
        r"(?s)^One \(.*at most \$9 for one item.*, in 6 h.*1 item at a time",
    );
    assert_refused("until 25", 2, "\"25\" is not a time of day");
    assert_refused("--for 5m", 2, "(?s)Nothing would finish.*One: it does not fit before the end");
    assert_refused("Two --for 8h", 2, "Two: it needs One, which this night does not take");
    assert_refused("Paid --for 8h", 2, "Paid: it needs a vote");
    assert_refused("One --all --for 8h", 2, "not both");
    assert_refused("Three --for 8h", 2, "Nothing open in the backlog matches \"Three\"");
    assert_refused("--for 8h --jobs 0", 2, r"1\.\.=16");
    assert_refused("--resume", 2, "No night here is unfinished");
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "s");
    assert_refused("--all --for 8h", 3, "an agent is asking");
    assert!(scene.calls().is_empty() && !scene.exists(".git/thirdshift/runs"));
}

#[test]
fn a_bare_night_takes_what_was_agreed_and_only_that() {
    let scene = project(APART, &[]);
    let agreed = scene.cli_answering(&["agree", "Two"], &["yes"]);
    assert_matches(&agreed.questions[0], r"worked on unattended\?");
    assert_matches(&agreed.to_string(), "Agreed:");
    assert_eq!(column(&scene.json(&["night", "--rehearse"])["order"], "agreed"), [false, true]);
    assert_eq!(scene.json(&["night", "--for", "8h"]).fates(), json!({ "Two": "delivered" }));
    assert_eq!(built(&scene), ["two"]);
}
