//! How often the checks run: once on the same files, and again only to tell a flake from a fault.

use std::cell::Cell;

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::testing::ScriptedRun;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const CHECK: &str = "sh check.sh";

/// The check fails on these of its runs, counted from 1.
fn flake_on(scene: &Scene, runs: &'static [u32]) {
    let so_far = Cell::new(0);
    scene.fake(move |command| {
        command.argv.iter().find(|word| word.contains(CHECK))?;
        so_far.set(so_far.get() + 1);
        runs.contains(&so_far.get()).then(|| ScriptedRun { code: 1, ..ScriptedRun::default() })
    });
}

#[test]
fn the_same_files_are_checked_once_unless_a_command_a_copy_or_the_day_has_changed() {
    let keys = |test: &str| json!({ "commands": { "app": { "test": test } }, "worktree": { "copy": [".env"] } });
    let scene = project(&[(".gitignore", ".env\n"), (CONFIG, &config(keys(CHECK)))]);
    scene.write(".env", "MODE=one\n");
    let checks_of_a_new_run = || {
        let before = scene.times_run(CHECK);
        let summary = run(&scene, &[]);
        assert_eq!(column(&summary.assert_ended(0, "approved")["checks"], "green"), [true]);
        scene.git(&["branch", "-D", BRANCH]);
        scene.times_run(CHECK) - before
    };
    assert_eq!(checks_of_a_new_run(), 2);
    assert_eq!(checks_of_a_new_run(), 0);
    scene.write(".git/thirdshift/checks-passed.json", "{ torn");
    assert_eq!(checks_of_a_new_run(), 2);
    scene.write(".env", "MODE=two\n");
    assert_eq!(checks_of_a_new_run(), 2);
    scene.write(CONFIG, config(keys("sh check.sh --strict")));
    assert_eq!(checks_of_a_new_run(), 2);
    scene.clock.suspend(SignedDuration::from_hours(25));
    assert_eq!(checks_of_a_new_run(), 2);
}

#[test]
fn a_new_value_of_a_passed_variable_has_the_checks_run_again_and_is_not_stored() {
    let scene = project(&[(CONFIG, &config(json!({ "sandbox": { "variables": ["FLAVOUR"] } })))]);
    for (value, checks) in [("vanilla-bean", 2), ("vanilla-bean", 0), ("salted-caramel", 2)] {
        scene.set_variable("FLAVOUR", value);
        let before = scene.times_run(CHECK);
        run(&scene, &[]).assert_ended(0, "approved");
        scene.git(&["branch", "-D", BRANCH]);
        assert_eq!(scene.times_run(CHECK) - before, checks, "{value}");
        assert!(!scene.read(".git/thirdshift/checks-passed.json").contains(value));
    }
}

#[test]
fn a_night_checks_its_base_once_and_each_item_once() {
    let scene = projects::modules::project(projects::modules::CHAIN, &[]);
    assert_eq!(scene.night(&["--all"]).fates(), json!({ "One": "delivered", "Two": "delivered" }));
    assert_eq!(scene.times_run(CHECK), 3, "the second base and the trial merge are trees that have passed");
}

#[test]
fn a_flake_parks_nothing_and_the_report_names_it() {
    let on_the_base: &[u32] = &[1];
    let on_the_work: &[u32] = &[2];
    let until_a_builder_has_changed_nothing: &[u32] = &[2, 3];
    for (runs, builders) in [(on_the_base, 1), (on_the_work, 1), (until_a_builder_has_changed_nothing, 2)] {
        let scene = project(&[]);
        flake_on(&scene, runs);
        let summary = run(&scene, &[]);
        assert_eq!(summary.assert_ended(0, "approved")["flaky"], json!(["test"]));
        assert_eq!(scene.calls_to("builder").len(), builders);
        assert_matches(&scene.cli(&["report"]).stdout, "Flagged:\n +- test failed, and then passed on the same files");
    }
}

#[test]
fn what_a_red_check_leaves_behind_cannot_make_it_pass() {
    for left in ["snapshot", "ignored"] {
        let check = format!("test ! -f sum.js || test -f {left} || {{ touch {left}; false; }}\n");
        let scene = project(&[("check.sh", &check), (".gitignore", "ignored\n")]);
        let summary = run(&scene, &["--max-red", "1"]);
        assert_eq!(summary.assert_ended(4, "checks-red-spent")["flaky"], json!([]));
    }
}

#[test]
fn a_lane_named_record_runs_on_the_base_like_any_other() {
    let app = json!({ "test": CHECK, "extraLanes": [{ "name": "record", "commands": ["false"] }] });
    let scene = project(&[(CONFIG, &config(json!({ "commands": { "app": app } })))]);
    run(&scene, &[]).assert_ended(2, "env-base-red");
}

#[test]
fn a_change_that_no_check_reaches_is_reported_as_unchecked() {
    let commands = config(json!({ "commands": { "app": { "test": "node --check sum.js" } } }));
    let scene = project(&[(CONFIG, &commands), ("sum.js", ""), ("api/Tree.cs", "class Tree {}\n")]);
    assert_eq!(scene.json(&["agree", "Add sums"])["terms"]["routine"]["unchecked"], json!(["api/ (.NET)"]));
    scene.cast(Cast::writing(&[("sum.js", GOOD), ("api/Tree.cs", "class {\n"), ("new.py", "\n"), ("README.md", "\n")]));
    assert_eq!(run(&scene, &[])["unchecked"], json!(["api/Tree.cs", "new.py"]));
}
