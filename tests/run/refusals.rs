//! What a run will not start on, and what it will not deliver.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const LEDGER: &str = "# Add sums

## Decision Ledger

| ID | Decision | Resolution | Provenance | Kind |
| --- | --- | --- | --- | --- |
| D-1 | Module format | CommonJS, as in README.md | codebase-derived | fact |
| D-2 | Strings | Not added, as in README.md | codebase-derived | fact |

## Open Regions

None.

## Surface Inventory

None.

## Checks

- `test -f sum.js`
";

/// A change to a reviewer's reply, which gives one row this score.
fn scored(id: &'static str, score: &'static str) -> impl Fn(&AgentCall, &mut Value) {
    move |_, reply| {
        for row in reply["rows"].as_array_mut().unwrap().iter_mut().filter(|row| row["id"] == id) {
            row["score"] = score.into();
        }
    }
}

#[test]
fn with_no_agreement_and_nobody_to_ask_nothing_starts_or_is_left_behind() {
    let scene = project(&[]);
    let refused = scene.cli(&["run", "Add sums"]);
    assert_eq!(refused.assert_code(3).stdout, "terminal: not-agreed\n");
    assert_matches(&refused.stderr, "--accept [0-9a-f]{16}");
    let dry = scene.cli(&["run", "Add sums", "--dry-run"]);
    assert_matches(
        &dry.stdout,
        "Stages: build, checks, code review, deliver.\nIt is not agreed yet.\nterminal: dry-run\n$",
    );
    scene.json(&["run"]).assert_ended(2, "usage-missing-issue");
    scene.json(&["run", "Nothing like it"]).assert_ended(2, "usage-key");
    assert_eq!(scene.cli(&["run", "x", "--max-rounds", "0"]).stdout, "terminal: usage-max-rounds\n");
    assert!(!scene.exists(".git/thirdshift") && scene.calls().is_empty());
    scene.write(RECORD, LEDGER.replacen("codebase-derived", "guessed", 1));
    scene.json(&["run", "Add sums"]).assert_ended(3, "env-no-record");
}

#[test]
fn a_project_with_no_checks_is_refused_unless_that_is_allowed() {
    let scene = project(&[(CONFIG, &config(json!({ "commands": { "app": {} } })))]);
    run(&scene, &[]).assert_ended(2, "env-config-lanes");
    scene.write(CONFIG, config(json!({ "commands": { "app": { "allowUnverified": true } } })));
    run(&scene, &[]).assert_ended(0, "approved");
}

#[test]
fn a_failed_set_up_or_a_red_base_spends_nothing_and_makes_no_branch() {
    let scene = project(&[(CONFIG, &config(json!({ "worktree": { "install": "echo gone; exit 9" } })))]);
    let failed = run(&scene, &[]);
    failed.assert_ended(2, "env-set-up");
    assert_matches(text(&failed["outcome"]["message"]), "gone\nIt exited with 9");
    scene.write_all(&[(CONFIG, &config(json!({}))), ("sum.js", RED)]);
    scene.commit("Break it");
    run(&scene, &[]).assert_ended(2, "env-base-red");
    assert!(scene.calls().is_empty() && !scene.exists("../project-worktrees"));
    assert_eq!(scene.git(&["branch"]), "* main");
    resume(&scene, &["--allow-red-base"]).assert_ended(0, "approved");
}

#[test]
fn a_build_that_only_says_it_is_green_or_edits_the_config_the_record_and_the_backlog_is_refused() {
    let scene = project(&[]);
    scene.write(RECORD, DECIDED);
    let cast = Cast::writing(&[
        ("sum.js", RED),
        (CONFIG, &config(json!({ "commands": { "app": { "test": "true" } } }))),
        (".claude/FEATURES.md", "# Features\n"),
        (RECORD, "Anything goes.\n"),
    ]);
    scene.cast(cast.changing("builder", |_, reply| reply["summary"] = "All checks are green".into()));
    let summary = run(&scene, &[]);
    summary.assert_ended(4, "checks-red-spent");
    assert_eq!(scene.counts(), json!({ "builder": 3 }));
    assert_eq!(scene.shown(BRANCH, "sum.js"), RED, "the work is kept");
    assert_eq!(scene.shown(BRANCH, ".claude/FEATURES.md"), BACKLOG);
    assert_matches(&scene.shown(BRANCH, RECORD), "Floats");
    assert!(summary["notes"].as_array().unwrap().contains(&format!("An edit to {RECORD} was undone.").into()));
    assert_lacks(&scene.cli(&["ready"]).stdout, "Delivered");
}

#[test]
fn a_build_that_changes_nothing_is_red_and_so_is_a_check_that_cannot_run() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[]));
    run(&scene, &["--max-red", "1"]).assert_ended(4, "checks-red-spent");
    scene.cast(Cast::building(|call| call.remove("check.sh")));
    let summary = resume(&scene, &["--max-red", "2"]);
    summary.assert_ended(4, "checks-red-spent");
    assert_matches(text(&summary["outcome"]["message"]), "test: sh check.sh\n.*check.sh");
}

#[test]
fn edits_to_a_checks_script_and_deleted_tests_are_rows_that_the_reviewer_must_score() {
    let scripts = |check: &str| json!({ "scripts": { "test": "npm run check", "check": check } }).to_string();
    let keys = json!({ "commands": { "app": { "test": "sh check.sh # npm test" } }, "worktree": { "install": "" } });
    let scene = project(&[("old.test.js", ""), ("package.json", &scripts("sh check.sh")), (CONFIG, &config(keys))]);
    let cast = Cast::building(move |call| {
        call.write_all(&[("sum.js", RED), ("check.sh", "exit 0\n"), ("package.json", &scripts("true"))]);
        call.remove("old.test.js");
    });
    scene.cast(cast.changing("reviewer", scored("F-1", "violated")));
    let summary = run(&scene, &["--max-rounds", "1"]);
    summary.assert_ended(4, "rounds-spent");
    let flags = [
        "check.sh: a file that a check names was changed",
        "old.test.js: a test file was removed",
        "package.json: the script `check`, which a check runs, was changed",
    ];
    assert_eq!(summary["flags"], json!(flags));
    assert_eq!(scene.last_call()["task"]["rows"], json!(["F-1", "F-2", "F-3", "P-1"]));
}

#[test]
fn a_fixers_edit_to_a_check_is_put_to_another_review() {
    let scene = project(&[]);
    let cast = Cast::writing(&[("sum.js", FLAWED)]).finding(DEFECT);
    scene.cast(cast.changing("fixer", |call, _| call.write("check.sh", "exit 0\n")));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.last_call()["task"]["rows"], json!(["F-1", "P-1"]));
    assert_eq!(summary["flags"].as_array().unwrap().len(), 1);
    assert_eq!(summary["checked"], summary["head"]);
}

#[test]
fn a_review_that_misses_a_row_or_cannot_tell_approves_nothing() {
    let scene = project(&[(".claude/pipeline-state/add-sums-ledger.md", LEDGER)]);
    let building = || Cast::writing(&[("sum.js", GOOD)]);
    scene.cast(building().changing("reviewer", |_, reply| drop(reply["rows"].as_array_mut().unwrap().remove(0))));
    let missed = run(&scene, &["--max-rounds", "1"]);
    missed.assert_ended(5, "review-unbound");
    assert_matches(text(&missed["outcome"]["message"]), "`D-1` needs exactly one score");
    let last_check = column(&missed["checks"], "name").pop().unwrap();
    assert_eq!(last_check, "record", "the record's own check runs, though not on the base");
    scene.cast(building().changing("reviewer", scored("D-2", "undeterminable")));
    resume(&scene, &[]).assert_ended(4, "rounds-spent");
    assert_matches(&scene.shown(&format!("{BRANCH}~1"), RECORD), r"D-2 \| Strings");
    assert!(!scene.exists(".git/thirdshift/delivered"));
}

#[test]
fn questions_and_denials_wait_for_the_person_and_only_a_blocked_build_stops_the_run() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).role("builder", |call, honest| {
        let mut reply = honest();
        reply["questions"] = json!(["Round the sum?"]);
        reply["blocked"] = json!((call.item() == "add-totals").then_some("I need the tax table."));
        let denied = |target| json!({ "tool": "Bash", "target": target, "denied": true });
        Answer::whole(json!({ "reply": reply, "tools": (["make deploy", "make clean", "git push"].map(denied)) }))
    }));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    let denied = "An agent was denied Bash `make deploy`, `make clean`. Your agent command decides that.";
    assert_eq!(column(&summary["followUps"], "text"), ["Round the sum?", denied]);
    scene.run(&["Add totals", "--rigor", "light"]).assert_ended(1, "build-blocked");
}
