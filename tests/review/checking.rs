//! A review on its own applies only fixes that pass the project's checks, and runs those only after a yes.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const REVIEW: [&str; 3] = ["review", "code", "--json"];
const CHECK: &str = "sh check.sh";
/// Its fix turns the check red.
const TRAP: Defect = Defect { good: "a + BROKEN", ..DEFECT };

fn flawed(files: &[(&str, &str)], defect: Defect) -> Scene {
    let scene = project(files);
    scene.write("sum.js", FLAWED);
    scene.cast(Cast::writing(&[]).finding(defect));
    scene
}

#[track_caller]
fn assert_held_back(scene: &Scene, review: &Finished, why: &str) {
    assert_eq!(review.assert_code(1)["patch"]["state"], "left", "{review}");
    assert_matches(text(&review["patch"]["why"]), why);
    assert_eq!(scene.read("sum.js"), FLAWED);
}

#[test]
fn without_a_yes_no_command_runs_and_the_fix_waits_in_its_patch() {
    let scene = flawed(&[], DEFECT);
    assert_held_back(&scene, &scene.cli(&REVIEW), "nobody has agreed");
    let declined = scene.cli_answering(&REVIEW, &["No"]);
    assert_matches(&declined.stderr, "test: sh check.sh\n.*without the sandbox");
    assert_held_back(&scene, &declined, "nobody has agreed");

    scene.set_user_config(json!({ "agents": { "mayReview": true } }));
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "an agent's");
    let by_an_agent = scene.cli_answering(&REVIEW, &["Yes"]);
    assert_held_back(&scene, &by_an_agent, "nobody has agreed");
    assert_eq!(scene.times_run(CHECK), 0);

    scene.git(&["apply", text(&by_an_agent["patch"]["file"])]);
    assert_eq!(scene.read("sum.js"), GOOD);
}

#[test]
fn a_broken_manifest_is_reviewed_and_its_unchecked_fix_waits() {
    let scene = flawed(&[("package.json", "{}\n")], DEFECT);
    scene.write("package.json", "{\n  \"name\": \"sums\",\n}\n");
    let review = scene.cli_answering(&REVIEW, &["Yes"]);
    assert_held_back(&scene, &review, r"checks are unknown \(package.json:\d");
    assert_eq!(review["findings"][0]["status"], "fixed");
}

#[test]
fn a_script_says_yes_with_the_code_that_it_was_shown() {
    let scene = flawed(&[], DEFECT);
    let unasked = scene.cli(&["review", "code"]);
    assert_matches(&unasked.assert_code(1).stdout, "^Passes once you apply its fixes: 1 fixed");
    let (_, after_option) = unasked.stderr.split_once("--accept ").unwrap();
    let accepting = |code: &str| scene.cli(&["review", "code", "--accept", code]);
    let code = &after_option[..16];

    scene.forget_calls();
    accepting("0123456789abcdef").assert_code(3);
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "an agent's");
    accepting(code).assert_code(3);
    assert_matches(&scene.cli(&REVIEW).assert_code(3).stderr, "even an editor");
    assert_eq!((scene.calls().len(), scene.times_run(CHECK)), (0, 0));

    scene.set_variable("CLAUDE_CODE_SESSION_ID", "");
    accepting(code).assert_code(0);
    assert_eq!((scene.read("sum.js").as_str(), scene.times_run(CHECK)), (GOOD, 1));
    scene.write("sum.js", FLAWED);
    assert_held_back(&scene, &scene.cli(&REVIEW), "nobody has agreed");
}

#[test]
fn where_the_sandbox_cannot_start_the_review_ends_and_its_fix_waits() {
    let scene = flawed(&[], DEFECT);
    scene.set_user_config(json!({ "sandbox": true }));
    assert_held_back(&scene, &scene.cli_answering(&REVIEW, &["Yes"]), "cannot run .The sandbox cannot start");
    assert_eq!(scene.times_run(CHECK), 0);
}

#[test]
fn a_yes_to_a_run_covers_its_commands_until_they_change() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("other.js", GOOD)]).finding(DEFECT));
    run(&scene, &[]).assert_ended(0, "approved");
    let runs_before = scene.times_run(CHECK);
    scene.write("sum.js", FLAWED);
    scene.cli(&REVIEW).assert_code(0);
    assert_eq!((scene.read("sum.js").as_str(), scene.times_run(CHECK)), (GOOD, runs_before + 1));

    scene.write("sum.js", FLAWED);
    scene.write(CONFIG, config(json!({ "worktree": { "install": "echo unseen" } })));
    assert_held_back(&scene, &scene.cli(&REVIEW), "nobody has agreed");
    assert_eq!(scene.times_run("echo unseen"), 0);
}

#[test]
fn a_check_that_a_fix_broke_goes_back_to_the_fixer_before_anyone_reads_it() {
    let scene = flawed(&[], TRAP);
    scene.cast(Cast::writing(&[]).finding(TRAP).changing("fixer", |call, _| {
        if call.prompt().contains("`test` fails") {
            assert_matches(call.prompt(), r"sh check.sh\n.*a \+ BROKEN");
            call.write("sum.js", GOOD);
        }
    }));
    scene.cli_answering(&REVIEW, &["Yes"]).assert_code(0);
    let calls = scene.calls();
    let roles: Vec<&str> = calls.iter().map(AgentCall::role).collect();
    assert_eq!(roles, ["reviewer", "skeptic", "fixer", "fixer", "reviewer"]);
    assert_eq!(scene.read("sum.js"), GOOD);
    assert_eq!(scene.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_fix_that_leaves_a_check_or_the_install_broken_is_never_applied() {
    let installing = config(json!({ "worktree": { "install": CHECK } }));
    for (files, why) in [(&[][..], "they make `test` fail"), (&[(CONFIG, &*installing)], "they make `set-up` fail")] {
        let scene = flawed(files, TRAP);
        let review = scene.cli_answering(&REVIEW, &["Yes"]);
        assert_held_back(&scene, &review, why);
        assert_eq!(review["conclusion"]["kind"], "escalated");
    }
}

#[test]
fn a_check_that_was_red_already_is_not_the_fixers_to_mend_and_vouches_for_nothing() {
    let scene = flawed(&[("old.js", RED)], DEFECT);
    let review = scene.cli_answering(&REVIEW, &["Yes"]);
    assert_held_back(&scene, &review, "`test` fails in a copy, with or without them");
    assert_eq!(scene.counts()["fixer"], 1);
}

#[test]
fn nothing_is_asked_or_run_where_no_fix_could_be_applied() {
    let scene = flawed(&[], DEFECT);
    assert!(scene.cli_answering(&["review", "code", "--no-fix"], &["Yes"]).questions.is_empty());
    scene.git(&["checkout", "--quiet", "-b", "theirs"]);
    scene.commit("Add sums");
    scene.git(&["checkout", "--quiet", "main"]);
    assert!(scene.cli_answering(&["review", "code", "main..theirs"], &["Yes"]).questions.is_empty());
    assert_eq!(scene.times_run(CHECK), 0);
}
