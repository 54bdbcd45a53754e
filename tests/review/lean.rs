//! One reviewer, the specialists that join it, and small faults: on real git.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const TYPO: Defect = Defect { severity: "minor", ..Defect::new("README.md", "Adds too numbers", "Adds two numbers") };
const README: &str = "Sums.\nAdds too numbers.\n";

fn review(scene: &Scene, args: &[&str]) -> Finished {
    scene.cli_answering(&[&["review", "code", "--json"], args].concat(), &["Yes"])
}

fn dimensions(call: &AgentCall) -> Vec<&str> {
    call["task"]["dimensions"].as_array().unwrap().iter().map(text).collect()
}

fn finding(defects: &[Defect]) -> Cast {
    defects.iter().fold(Cast::writing(&[]), |cast, defect| cast.finding(*defect))
}

#[test]
fn a_clean_review_is_one_call_on_the_strongest_tier_for_every_dimension() {
    let scene = project(&[]);
    scene.write("sum.js", GOOD);
    let result = review(&scene, &[]);
    result.assert_code(0);
    assert_eq!(scene.counts(), json!({ "reviewer": 1 }));
    let call = scene.last_call();
    assert_eq!((dimensions(&call).len(), text(&call["tier"])), (9, "reasoning"));
    assert_eq!(result["growth"], json!([]));
}

#[test]
fn specialists_join_by_the_diff_unless_the_rigor_is_light_or_the_project_removed_them() {
    let config = config(json!({ "reviewers": { "webComponentGlobs": ["ui/**"], "remove": ["pipeline"] } }));
    let scene = project(&[(CONFIG, &config), (".claude/thirdshift/review-context/db.md", "Orders is huge.")]);
    scene.write_all(&[
        ("ui/menu.js", "menu\n"),
        ("db/2.sql", "DROP TABLE orders;\n"),
        (".github/workflows/a.yml", "a\n"),
    ]);

    let printed = scene.cli(&["review", "code"]).stdout;
    assert_matches(
        &printed,
        "ui/menu.js is a web component: the accessibility specialist joined.\ndb/2.sql is a migration",
    );
    assert_eq!(scene.counts(), json!({ "reviewer": 1 }));
    assert_eq!(dimensions(&scene.last_call())[8..], ["accessibility", "database", "whole"]);
    assert_matches(scene.last_call().prompt(), "(?s)## Dimension: database.*Orders is huge");

    scene.forget_calls();
    assert_eq!(review(&scene, &["--rigor", "thorough"])["growth"].as_array().unwrap().len(), 2);
    assert_eq!(scene.counts(), json!({ "reviewer": 10, "holistic": 1 }));

    assert_eq!(review(&scene, &["--rigor", "light"])["growth"], json!([]));
    assert_eq!(dimensions(&scene.last_call()).len(), 9);
}

#[test]
fn a_fix_can_call_for_a_specialist() {
    let scene = project(&[]);
    scene.write("sum.js", FLAWED);
    scene.cast(finding(&[DEFECT]).changing("fixer", |call, _| call.write("migrations/1.js", "up\n")));
    review(&scene, &[]).assert_code(0);
    assert!(!dimensions(&scene.calls()[0]).contains(&"database"));
    assert!(dimensions(&scene.last_call()).contains(&"database"));
}

#[test]
fn a_review_panel_row_brings_its_specialists_to_a_run() {
    let record = "## Decision Ledger\n\n| ID | Decision | Resolution | Provenance | Kind |\n|---|---|---|---|---|\n\
        | D-1 | review panel | unit-test-mutation | user-answered | intent |\n\n\
        ## Open Regions\n\nNone.\n\n## Surface Inventory\n\nNone.\n\n## Checks\n\nNone.\n";
    let scene = project(&[(".claude/pipeline-state/add-sums-ledger.md", record)]);
    let summary = run(&scene, &["--rigor", "standard"]);
    summary.assert_ended(0, "approved");
    assert_matches(&summary.stderr, "`review panel` row asks for specialists: test-mutation");
    assert_matches(&scene.cli(&["report"]).stdout, "the test-mutation specialist joined");
    assert_matches(text(&summary["review"]["growth"][0]), "`review panel` row asks for it: the test-mutation");
}

#[test]
fn a_projects_own_reviewer_brings_its_file_as_the_users_checkout_has_it() {
    let config = config(json!({ "reviewers": { "add": [{ "name": "money-reviewer" }] } }));
    let file = "\u{feff}---\r\nname: money-reviewer\r\ntools: Read\r\n---\r\nAmounts are whole cents.\r\n";
    let others = ".claude/agents/poet.md";
    let scene = project(&[(CONFIG, &config), (".claude/agents/money-reviewer.md", file), (others, "Rhyme.\n")]);
    scene.write("sum.js", GOOD);
    review(&scene, &[]).assert_code(0);
    let call = scene.last_call();
    assert_matches(call.prompt(), "(?s)## Dimension: money.*money-reviewer.md:\n\nAmounts are whole cents.");
    assert_lacks(call.prompt(), "tools: Read|Rhyme");
}

#[test]
fn reviewers_share_a_large_diff_out_by_file() {
    let scene = project(&[]);
    for name in ["one", "two", "three"] {
        scene.write(&format!("{name}.txt"), format!("a line of {name}\n").repeat(5000));
    }
    assert_matches(text(&review(&scene, &[])["growth"][0]), "too large for one reader: it was shared out in 3 parts");
    for name in ["one", "two", "three"] {
        let lines = |call: &AgentCall| call.shared().matches(&format!("+a line of {name}\n")).count();
        let mut shares: Vec<usize> = scene.calls().iter().map(lines).collect();
        shares.sort();
        assert_eq!(shares, [0, 0, 5000]);
    }
}

#[test]
fn a_small_fault_in_the_new_lines_is_mended_with_the_rest_or_alone() {
    for defects in [&[TYPO, DEFECT][..], &[TYPO]] {
        let scene = project(&[]);
        scene.write_all(&[("README.md", README), ("sum.js", FLAWED)]);
        scene.cast(finding(defects));
        assert_eq!(review(&scene, &[])["findings"][0]["status"], "fixed");
        assert_eq!(scene.read("README.md"), "Sums.\nAdds two numbers.\n");
        assert_eq!(scene.counts(), json!({ "reviewer": 2, "skeptic": 1, "fixer": 1 }));
    }
}

#[test]
fn a_small_fault_never_keeps_a_review_from_passing() {
    let passes_with_it = |scene: &Scene, args: &[&str], fixers: usize| {
        scene.forget_calls();
        let result = review(scene, args);
        result.assert_code(0);
        assert_eq!((text(&result["findings"][0]["status"]), scene.calls_to("fixer").len()), ("minor", fixers));
    };
    let scene = project(&[]);
    scene.write("README.md", README);
    scene.cast(finding(&[TYPO]));
    for args in [&["--no-fix"][..], &["--max-fixes", "1"], &["--max-calls", "3"]] {
        passes_with_it(&scene, args, 0);
    }
    scene.cast(finding(&[Defect { good: "Adds too numbers, still", ..TYPO }]));
    passes_with_it(&scene, &[], 1);

    scene.commit("The slip is an old one now");
    scene.write("README.md", scene.read("README.md") + "More.\n");
    passes_with_it(&scene, &[], 0);
}

#[test]
fn without_a_sandbox_no_agent_has_a_shell_and_no_command_of_a_models_is_run() {
    let scene = project(&[]);
    scene.write("sum.js", FLAWED);
    scene.cast(finding(&[DEFECT]).changing("reviewer", |_, reply| {
        for claim in reply["findings"].as_array_mut().unwrap() {
            claim["reproduction"] = json!({ "command": "echo from-a-model; false", "shows": "from-a-model" });
        }
    }));
    assert_matches(
        &scene.cli_answering(&["review", "code"], &["Yes"]).stdout,
        "(?s)^Passed: 1 fixed.*without a sandbox",
    );
    assert_lacks(
        &format!("{:?}", scene.spawned().iter().map(|command| &command.argv).collect::<Vec<_>>()),
        "from-a-model",
    );
    let tools: Vec<Value> = scene.calls().iter().map(|call| call["tools"].clone()).collect();
    let read = json!({ "access": "read" });
    assert_eq!(tools, [read.clone(), read.clone(), json!({ "access": "edit", "commands": [] }), read]);
}

#[test]
fn only_real_choices_wait_for_the_morning() {
    let old_slip = Defect { severity: "minor", ..Defect::new("README.md", "Sums.", "Sums!") };
    let choice = Defect { ruling: "judgement-call", ..Defect::new("sum.js", "a + b", "b + a") };
    let scene = project(&[]);
    scene.cast(
        Cast::writing(&[("sum.js", GOOD), ("README.md", README)]).finding(TYPO).finding(old_slip).finding(choice),
    );
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "README.md"), "Sums.\nAdds two numbers.\n");
    let waiting: Vec<&Value> = summary["followUps"].as_array().unwrap().iter().collect();
    assert!(waiting.len() == 1 && waiting[0].to_string().contains("a + b"), "{waiting:?}");
}
