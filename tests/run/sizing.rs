//! Which stages a run has, and what the reviews before the build hand on.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const SPEC_COPY: &str = ".thirdshift-work/spec.md";
const PARTS: &str = "# Sums\n\nAdd numbers.\n\n## Tasks\n\n- Add two.\n- Add a list.\n- Add a table.\n";

fn long_spec() -> String {
    format!("# Sums\n\nAdd two numbers. Round up. Round down. Be nice.\n\n{}\n", "And more. ".repeat(400))
}

fn stages(scene: &Scene, args: &[&str]) -> serde_json::Value {
    scene.json(&[&["run", "--dry-run"], args].concat())["stages"].clone()
}

#[test]
fn standard_is_four_stages_light_never_grows_and_thorough_has_them_all() {
    let scene = project(&[("big.md", &format!("{}{PARTS}", long_spec()))]);
    let lean = json!(["build", "checks", "code review", "deliver"]);
    assert_eq!(stages(&scene, &["Add sums"]), lean);
    assert_eq!(stages(&scene, &["big.md", "--rigor", "light"]), lean);
    assert_eq!(
        stages(&scene, &["big.md"]),
        json!(["spec review", "plan", "build", "checks", "code review", "deliver"])
    );
    assert_eq!(stages(&scene, &["Add sums", "--rigor", "thorough"]).as_array().unwrap().len(), 10);
}

#[test]
fn an_open_region_adds_one_spec_reviewer() {
    let record = "# Decision record: Add sums\n\n## Decision Ledger\n\nNone.\n\n## Open Regions\n\n\
        | ID | Region | Disposition |\n| --- | --- | --- |\n| OR-1 | Rounding | reversible-default-and-flag |\n\n\
        ## Surface Inventory\n\nNone.\n\n## Checks\n\nNone.\n";
    let scene = project(&[(RECORD, record)]);
    let summary = run(&scene, &["--rigor", "standard"]);
    let why = "a spec review is added, since the record has 1 open region";
    assert_eq!(summary.assert_ended(0, "approved")["growth"], json!([why]));
    assert_eq!(scene.counts(), json!({ "reviewer": 2, "builder": 1 }));
    assert_matches(&summary.stderr, why);
    assert_matches(&scene.cli(&["report"]).stdout, why);
}

#[test]
fn several_parts_add_a_plan_and_its_tasks_are_each_proven() {
    let scene = project(&[("parts.md", PARTS)]);
    let build = |call: &AgentCall| {
        let name = text(&call.part()["title"]);
        call.write(&format!("{name}.js"), GOOD);
        call.write(&format!("{name}.check"), format!("test -f {name}.js\n"));
    };
    let tasks = json!([{ "title": "a", "steps": "Write it." }, { "title": "b", "steps": "Write it." }]);
    scene.cast(Cast::building(build).planning(tasks).changing("builder", |call, reply| {
        let file = format!("{}.check", text(&call.part()["title"]));
        reply["test"] = json!({ "command": format!("sh {file}"), "files": [call.path(&file)] });
    }));
    let summary = scene.run(&["parts.md"]);
    assert_eq!(summary.assert_ended(0, "approved")["growth"], json!(["a plan is added, since the spec has 3 parts"]));
    assert_eq!(scene.counts(), json!({ "planner": 1, "builder": 2, "reviewer": 1 }));
    assert_matches(text(&summary["proof"]["why"]), "^`sh a.check` and `sh b.check` failed before");
}

#[test]
fn what_the_review_of_a_long_spec_finds_goes_to_planner_and_builder_and_only_choices_to_the_person() {
    let spec = format!("{}{PARTS}", long_spec());
    let scene = project(&[("long.md", &spec)]);
    let found = |words| Defect::new(SPEC_COPY, words, "");
    let cast = Cast::writing(&[("sum.js", GOOD)])
        .finding(found("Round up"))
        .finding(Defect { severity: "minor", ..found("Be nice") })
        .finding(Defect { ruling: "judgement-call", ..found("Round down") })
        .finding(Defect { ruling: "refuted", ..found("Add two numbers") });
    scene.cast(cast);
    let summary = scene.run(&["long.md"]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.counts(), json!({ "reviewer": 2, "skeptic": 1, "planner": 1, "builder": 1 }));
    for role in ["planner", "builder"] {
        let told = scene.calls_to(role).remove(0);
        assert_matches(told.shared(), "Wrong: Round up");
        assert_matches(told.shared(), "Wrong: Be nice");
        assert_lacks(told.shared(), "Wrong: Add two numbers");
    }
    assert_eq!(scene.shown(summary.text("branch"), "long.md"), spec);
    assert_eq!(column(&summary["followUps"], "text"), ["Wrong: Round down"]);
    assert_eq!(column(&summary["followUps"], "recommended"), ["skip"]);
    assert_lacks(&summary["followUps"].to_string(), "thirdshift-work");
}

#[test]
fn the_builder_hears_of_an_edit_that_was_reverted_and_lore_of_the_finding_behind_it() {
    let scene = project(&[]);
    let edit = Defect { once: true, ..Defect::new(SPEC_COPY, "two numbers", "any numbers") };
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).finding(edit));
    run(&scene, &["--rigor", "thorough"]).assert_ended(0, "approved");
    for role in ["planner", "builder"] {
        assert_matches(scene.calls_to(role)[0].shared(), "(?s)not agreed.*any numbers.*Wrong: two numbers");
    }
    assert_matches(scene.calls_to("chronicler")[0].shared(), "Wrong: two numbers The file says so. I followed it");
}

#[test]
fn a_problem_that_the_builder_left_alone_is_put_to_the_reviewer_as_open() {
    let scene = project(&[]);
    let cast = Cast::writing(&[("sum.js", GOOD)]);
    scene.cast(cast.changing("verifier", |_, reply| reply["problems"] = json!(["It rounds."])));
    let summary = run(&scene, &["--rigor", "thorough"]);
    assert!(column(&summary["review"]["rows"], "id").contains(&json!("V-1")));
    let told: String = scene.calls().iter().map(|call| format!("{}{}", call.shared(), call.prompt())).collect();
    assert_matches(&told, "V-1: .*nobody has tried since: It rounds.");
    assert_lacks(&told, "Before a fix");
}

#[test]
fn a_run_that_began_with_every_stage_ends_with_them() {
    let scene = project(&[]);
    let stopped = run(&scene, &["--rigor", "thorough", "--max-calls", "1"]);
    stopped.assert_ended(4, "cost-spent");
    // As version 0.1.0 froze it.
    let path = format!(".git/thirdshift/runs/{}/input.json", stopped.text("id"));
    let mut frozen = scene.read_json(&path);
    frozen["input"].as_object_mut().unwrap().remove("isSized").unwrap();
    frozen["input"]["terms"]["rigor"] = json!("standard");
    scene.write(&path, frozen.to_string());
    let summary = resume(&scene, &["--max-calls", "99"]);
    assert_eq!(summary.assert_ended(0, "approved")["stages"].as_array().unwrap().len(), 11);
}

#[test]
fn acceptance_criteria_are_rows_that_the_reviewer_scores() {
    let criteria = "two numbers.\n\n**Acceptance criteria:**\n\n- It adds\n- It rounds up";
    let scene = project(&[(".claude/FEATURES.md", &BACKLOG.replace("two numbers.", criteria))]);
    let unmet = |_: &AgentCall, reply: &mut serde_json::Value| reply["rows"][1]["score"] = json!("violated");
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).changing("reviewer", unmet));
    assert_ne!(run(&scene, &[])["terminal"], "approved");
    assert!(scene.calls_to("reviewer")[0].prompt().contains("A-1: It adds\nA-2: It rounds up\n"));
    assert!(scene.calls_to("fixer")[0].prompt().contains("It rounds up"));
}
