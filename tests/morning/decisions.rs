//! After a run: the report, its decisions, the merge, and `revise`.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

/// The chronicler draws two lessons, and the vetter keeps the first.
fn with_lore(cast: Cast) -> Cast {
    let lesson = |rule: &str| json!({ "file": "CLAUDE.md", "rule": rule, "why": "A check was red." });
    let lessons = json!([lesson("Run check.sh before you finish."), lesson("Skip slow tests.")]);
    cast.changing("chronicler", move |_, reply| reply["lessons"] = lessons.clone())
        .changing("vetter", |_, reply| reply["verdicts"][1]["keep"] = false.into())
}

#[test]
fn delivered_work_waits_for_a_merge_and_ships_after_any_kind_of_merge() {
    let scene = project(&[]);
    scene.cli(&["ready"]).assert_code(0);
    assert!(scene.spawned().is_empty(), "with nothing delivered, ready starts no git");
    run(&scene, &[]).assert_ended(0, "approved");
    let ready = scene.json(&["ready"]);
    assert_eq!([&ready["ready"], &ready["recommendations"]], [&json!([]); 2]);
    assert_eq!(ready["delivered"][0]["branch"], BRANCH);
    assert_eq!(ready["delivered"][0]["merged"], false);
    assert_matches(&scene.cli(&["ready"]).stdout, r"Delivered \(1\)\n- Add sums \(waiting for merge: thirdshift");
    scene.git(&["switch", "--quiet", BRANCH]);
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!([]), "looking at the branch is not merging it");
    scene.git(&["switch", "--quiet", "main"]);

    let start = scene.tip("HEAD");
    let merges: [&[&[&str]]; 4] = [
        &[&["merge", "--no-ff", "--no-edit", BRANCH]],
        &[&["commit", "--allow-empty", "--message", "Other work"], &["cherry-pick", &format!("{start}..{BRANCH}")]],
        &[&["merge", "--squash", BRANCH], &["commit", "--no-edit"]],
        &[&["merge", "--squash", BRANCH], &["commit", "--message", "In my own words"]],
    ];
    for commands in merges {
        scene.git(&["reset", "--hard", &start]);
        for command in commands {
            scene.git(command);
        }
        assert_eq!(scene.json(&["ship", "--merged", "--dry-run"])["shipped"], json!(["Add sums"]), "{commands:?}");
    }
    scene.git(&["branch", "-D", BRANCH]);
    assert_matches(&scene.cli(&["ready"]).stdout, r"Add sums \(merged: run");
    assert_eq!(scene.cli(&["ship", "--merged"]).stdout, "Shipped \"Add sums\".\nNow ready: Add totals.\n");
    let commit = scene.git(&["log", "-1", "--format=%h"]);
    assert_matches(&scene.read(".claude/FEATURES_HISTORY.md"), &format!("Shipped at {commit}"));
    assert_matches(&scene.cli(&["ship", "--merged"]).stdout, "No open entry");
    scene.cli(&["lint"]).assert_code(0);
}

#[test]
fn a_deleted_branch_makes_its_entry_ready_again_and_another_clones_trailer_ships_an_entry_once() {
    let scene = project(&[]);
    run(&scene, &[]);
    scene.git(&["branch", "-D", BRANCH]);
    assert_eq!(scene.json(&["ready"])["ready"][0]["title"], "Add sums");
    scene.commit("Totals\n\nShips: Add totals");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!(["Add totals"]));
    scene.write(".claude/QUICK_WINS.md", "# Quick wins\n\n## Open\n\n- **Add totals** Again, for lists of lists.\n");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!([]));
}

#[test]
fn the_report_gives_the_evidence_and_each_decision_is_tracked_fixed_or_applied_on_the_persons_word() {
    let scene = project(&[("CLAUDE.md", "Be brief.\r\n")]);
    let build = |call: &AgentCall| match &call.part()["fixes"] {
        serde_json::Value::Null => call.write("sum.js", if call.mends_checks() { FLAWED } else { RED }),
        fixes => call.write("round.js", format!("// {fixes}\n")),
    };
    let cast = Cast::building(build).finding(Defect { ruling: "judgement-call", once: true, ..DEFECT });
    scene.cast(with_lore(cast).changing("builder", |_, reply| reply["questions"] = json!(["Round the sum?"])));
    let summary = run(&scene, &["--rigor", "thorough"]);
    assert_matches(scene.calls_to("chronicler")[0].shared(), "A check was red: test");
    let report = scene.cli(&["report"]).stdout;
    let head = &summary.text("head")[..10];
    assert_matches(
        &report,
        &format!("Checks: test green at {head}\n  Proof: not proven.*\n  Review: passed with nothing to fix"),
    );
    assert_matches(
        &report,
        r"(?s)For you to decide:.*Round the sum.*Add this lesson\? CLAUDE.md: Run check.sh.*Cost: \d+ calls, \$0\.\d\d",
    );
    assert_matches(&scene.cli(&["report", "--markdown"]).stdout, "\n## Add sums\n");
    assert_eq!(scene.read("CLAUDE.md"), "Be brief.\r\n");

    let decided = scene.cli_answering(&["report", "--decide"], &["fix", "Round half up", "track", "fix", "yes"]);
    assert_matches(
        &decided.assert_code(0).questions.join("\n"),
        "(?s)Decision 1 of 3.*What should the builder do.*Decision 2 of 3.*Decision 3 of 3.*worked on unattended",
    );
    scene.wait_for_all();
    let after = &scene.json(&["report"])["runs"][0];
    assert_eq!(after["outcome"]["slug"], "approved");
    assert_eq!(after["checked"], scene.tip(BRANCH));
    assert_eq!(column(&after["followUps"], "decided"), ["fix-now", "track", "fix-now"]);
    assert_matches(&scene.shown(BRANCH, "round.js"), "The person answers: Round half up");
    assert_matches(scene.last_call().shared(), "The person has since asked for: Round the sum");
    assert_matches(&scene.read(".claude/BUGS.md"), "(?s)Wrong: a - b.*From the work on \"Add sums\"");
    assert_eq!(scene.read("CLAUDE.md"), "Be brief.\r\n\r\nRun check.sh before you finish.\r\n");
}

#[test]
fn revise_docs_edits_the_working_tree_and_revise_lore_only_proposes() {
    let scene = project(&[]);
    scene.cast(with_lore(Cast::writing(&[("sum.js", GOOD)])).role("documenter", |call, _| {
        assert_matches(call.prompt(), r"\+exports.sum");
        assert_lacks(call.prompt(), "hunter2");
        assert_eq!(call["tools"]["commands"], json!([]));
        call.write("README.md", "Sums: call `sum`.\n");
        Answer::reply(json!({ "summary": "Describe sum" }))
    }));
    assert_matches(&scene.cli(&["revise", "docs"]).stderr, "Nothing has changed.*revise docs HEAD~1");
    run(&scene, &[]);
    assert_matches(&scene.cli(&["revise", "lore"]).stderr, "Nothing went wrong in run-");
    scene.write_all(&[("sum.js", GOOD), (".env", "KEY=hunter2\n")]);
    assert_matches(&scene.cli(&["revise", "docs"]).stdout, "(?s)In your working tree: Describe sum.*To undo");
    assert_eq!(scene.read("README.md"), "Sums: call `sum`.\n");
    let lore = scene.json(&["revise", "lore", "--event", "It forgot the checks."]);
    assert_eq!(column(&lore.assert_code(0)["followUps"], "text"), ["CLAUDE.md: Run check.sh before you finish."]);
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1, "documenter": 1, "chronicler": 1, "vetter": 1 }));
    assert!(!scene.exists("CLAUDE.md") && !scene.exists("../project-worktrees"));
}

#[test]
fn a_sentence_typed_at_what_now_goes_to_the_builder_and_into_the_record() {
    let scene = project(&[]);
    let build = |call: &AgentCall| call.write(if call.part().is_null() { "sum.js" } else { "round.js" }, GOOD);
    let questions = json!(["Round the sum?", "Log it?"]);
    scene.cast(Cast::building(build).changing("builder", move |_, reply| reply["questions"] = questions.clone()));
    run(&scene, &[]);
    let decided = scene.cli_answering(&["report", "--decide"], &["Round it to cents, please", "later", "yes"]);
    assert_matches(&decided.questions[0], "in your own words. What now");
    assert_matches(&decided.stderr, "Left for later: 1 decision");
    scene.wait_for_all();
    assert_matches(scene.calls_to("builder")[1].prompt(), "The person answers: Round it to cents, please");
    assert_matches(&scene.shown(BRANCH, RECORD), r"Round the sum\? \| Round it to cents, please \| user-answered");

    scene.git(&["merge", "--no-edit", BRANCH]);
    let decided = scene.cli_answering(&["report", "--decide"], &["Log it to a file"]);
    assert_matches(&decided.stderr, "No builder can take words on this. Its choices are: Track, Skip, Later");
}

#[test]
fn words_start_no_work_on_a_parked_item_without_a_yes() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).changing("builder", |call, reply| {
        reply["blocked"] = json!(call.part().is_null().then_some("I need a rate."));
    }));
    run(&scene, &[]).assert_ended(1, "build-blocked");
    scene.cli_answering(&["report", "--decide"], &["skp", "no"]);
    scene.wait_for_all();
    assert_eq!(scene.calls().len(), 1);
    scene.cli_answering(&["report", "--decide"], &["Use 5%", "yes"]);
    scene.wait_for_all();
    assert_eq!(scene.json(&["report"])["items"][0]["standing"], "To merge");
}

#[test]
fn an_agents_shell_answers_no_question_even_at_a_terminal() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).changing("builder", |_, reply| {
        reply["blocked"] = json!("I need a rate.");
    }));
    run(&scene, &[]).assert_ended(1, "build-blocked");
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "1");
    let refused = scene.cli_answering(&["report", "--decide"], &["Use 5%", "yes"]);
    assert_matches(&refused.assert_code(3).stderr, "Only a person can answer");
    scene.wait_for_all();
    assert!(refused.questions.is_empty());
    assert_eq!(scene.calls().len(), 1);
    assert_matches(&scene.cli(&["report"]).assert_code(0).stdout, "For you to decide");
}
