//! `rework`, `reject` and `restore`, for local branches.

use serde_json::json;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

use crate::support::*;

/// A builder that is given comments writes the last of them into `wish.txt`.
fn obliging(graph: Graph) -> Cast {
    Cast::building(move |call| match call.part()["fixes"].as_array() {
        Some(fixes) => call.write("wish.txt", text(&fixes[fixes.len() - 1])),
        None => build(graph, call),
    })
}

#[test]
fn a_comment_comes_back_as_a_reviewed_head_joins_the_record_and_what_is_built_on_it_follows() {
    let scene = project(CHAIN, &[]);
    scene.cast(obliging(CHAIN));
    scene.night(&["--all"]);
    for words in ["Use `a | b`,\nand not <b>c</b>", "-1 is wrong too"] {
        let before = scene.tip("thirdshift/one");
        scene.forget_calls();
        let sent = scene.cli_answering(&["rework", "One", "--at", "one.js:1", "--max-usd", "3", "--", words], &["Yes"]);
        assert_matches(&sent.assert_code(0).stderr, r#"restacked afterwards: "Two"\.\nLimits: \$3\.00"#);
        assert_matches(&sent.stdout, r#""Two" is built on it: rebased from \w+, and the checks pass"#);
        assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
        assert!(scene.last_call().request.to_string().contains("The person has since asked for"));
        scene.git(&["merge-base", "--is-ancestor", &before, "thirdshift/one"]);
        assert_eq!(scene.tip("thirdshift/two~1"), scene.tip("thirdshift/one"));
        assert_eq!(scene.shown("thirdshift/two", "wish.txt").trim(), format!("Comment on one.js:1: {words}"));
    }
    merge(&scene, "squash").assert_code(0);
    let record = scene.read("docs/plans/project-one-decisions.md");
    assert_matches(&record, r"D-1 \| Sent back with a comment on one.js:1 \| Use .*user-answered.*\n.*-1 is wrong");
    assert_tidy(&scene);
    assert_matches(&scene.cli(&["rework", "One", "More", "--yes"]).assert_code(2).stderr, "merged already");
}

#[test]
fn the_limit_that_is_shown_is_the_reworks_own_and_work_that_ran_out_can_be_sent_back_again() {
    let scene = project(ALONE, &[]);
    scene.cast(obliging(ALONE).role("builder", |_, honest| Answer::costing(2.0, honest())));
    scene.run(&["One", "--max-usd", "2.5"]).assert_code(0);
    assert_matches(&scene.cli(&["rework", "One", " ", "--yes"]).assert_code(2).stderr, "Say what should change");
    scene.git(&["switch", "thirdshift/one"]);
    assert_matches(&scene.cli(&["rework", "One", "Faster", "--yes"]).assert_code(2).stderr, "is checked out in");
    scene.git(&["switch", "main"]);

    scene.cli(&["rework", "One", "Faster", "--yes", "--max-usd", "1"]).assert_code(4);
    assert_matches(&scene.cli(&["merge", "One", "--yes"]).assert_code(2).stderr, "has not passed");
    let again = scene.cli(&["rework", "one", "Go", "on", "--yes", "--detach"]);
    assert_matches(&again.assert_code(0).stderr, r"Limits: \$2\.50");
    assert_matches(&scene.cli(&["reject", "One", "--yes"]).assert_code(2).stderr, "is being worked on");
    scene.wait_for_all();
    merge(&scene, "merge").assert_code(0);
    assert_eq!(scene.read("wish.txt"), "Go on");
}

#[test]
fn a_conflict_that_a_rework_makes_with_what_is_built_on_it_is_resolved() {
    let scene = project(CHAIN, &[]);
    scene.cast(Cast::building(|call| {
        let line = if call.part()["fixes"].is_null() { call.item() } else { "reworked" };
        call.write("shared.txt", format!("{line}\n"));
    }));
    scene.night(&["--all"]);
    let sent = scene.cli(&["rework", "One", "Another word", "--yes"]);
    assert_matches(&sent.assert_code(0).stdout, "an agent resolved shared.txt");
    merge(&scene, "rebase").assert_code(0);
    assert_eq!(scene.read("shared.txt"), "reworked\ntwo\n");
}

#[test]
fn rejected_work_is_put_aside_holds_what_needs_it_and_can_be_restored() {
    let scene = project(CHAIN, &[]);
    scene.night(&["--all"]);
    let tip = scene.tip("thirdshift/one");
    let rejected = scene.cli_answering(&["reject", "One"], &["Yes"]);
    assert_matches(&rejected.assert_code(0).stderr, "Built on it, and so held: \"Two\"");
    assert_eq!(scene.git(&["branch", "--format=%(refname:short)"]), "main\nthirdshift/two");
    assert_eq!(column(&scene.json(&["ready"])["ready"], "title"), ["One"]);
    assert_matches(&merge(&scene, "merge").assert_code(1).stdout, "Not merged: \"Two\": it is built on One");
    assert_matches(&scene.cli(&["merge", "One", "--yes"]).assert_code(2).stderr, "you rejected it.*restore one");
    assert_eq!(scene.cli(&["reject", "One", "--yes"]).assert_code(0).stdout, "\"One\" is rejected already.\n");

    scene.git(&["reflog", "expire", "--expire=now", "--all"]);
    scene.git(&["gc", "--prune=now", "--quiet"]);
    scene.cli(&["restore", "One", "--yes"]).assert_code(0);
    assert_eq!(scene.tip("thirdshift/one"), tip);
    assert_matches(&scene.cli(&["restore", "One", "--yes"]).assert_code(2).stderr, "is not rejected");
    merge(&scene, "merge").assert_code(0);
    assert_eq!(open_entries(&scene), [""; 0]);
}

#[test]
fn the_next_attempt_starts_afresh_and_is_told_why_even_after_unfinished_work() {
    let scene = project(ALONE, &[]);
    scene.cast(Cast::writing(&[("bad.js", "throw 1\n")]));
    scene.run(&["One"]).assert_code(4);
    scene.cli(&["reject", "One", "It", "must", "not", "throw", "--yes"]).assert_code(0);
    scene.cast(builders(ALONE));
    scene.forget_calls();
    scene.run(&["One"]).assert_code(0);
    assert_eq!(scene.changed("thirdshift/one"), ["one.js"]);
    for role in ["builder", "reviewer"] {
        assert_matches(&scene.calls_to(role)[0].request.to_string(), "rejected an earlier attempt.*It must not throw");
    }
    assert_matches(&scene.cli(&["restore", "One", "--yes"]).assert_code(2).stderr, "newer work.*rejected/one/");
}

#[test]
fn what_only_followed_rejected_work_after_a_conflict_is_merged_without_it() {
    let scene = project(APART, &[]);
    scene.cast(Cast::building(|call| {
        build(APART, call);
        call.write("shared.txt", format!("{}\n", call.item()));
    }));
    scene.night(&["--all"]);
    let rejected = scene.cli(&["reject", "One", "--yes"]);
    assert_matches(
        &rejected.assert_code(0).stdout,
        "\"Two\" was on top of it: .*conflicts in shared.txt.\n.*--resolve",
    );
    merge(&scene, "merge").assert_code(1);
    scene.cli(&["night", "--restack", "--resolve"]).assert_code(0);
    merge(&scene, "merge").assert_code(0);
    assert!(scene.exists("two.js") && !scene.exists("one.js"));
}

#[test]
fn a_merge_leaves_alone_the_branch_of_a_rework_that_is_only_starting() {
    let scene = project(APART, &[]);
    scene.cast(obliging(APART));
    scene.night(&["--all"]);
    let tip = scene.tip("thirdshift/two");
    // Its process never takes the run up.
    scene.kill_when(
        |_, action| matches!(action, Action::Write { path, .. } if path.contains("/run-") && path.ends_with("lock")),
    );
    scene.cli(&["rework", "Two", "Faster", "--yes", "--detach"]).assert_code(0);
    scene.wait_for_all();
    scene.kill_when(|_, _| false);
    assert_matches(&merge(&scene, "merge").assert_code(1).stdout, "Not merged: \"Two\": it is being worked on again");
    assert_eq!(scene.tip("thirdshift/two"), tip);
}

#[test]
fn work_from_a_sentence_with_no_backlog_is_rejected_built_anew_sent_back_and_merged() {
    let sentence = "Fix the crash on empty input";
    let scene = Scene::new(&[("Makefile", "test:\n\tsh -n greet.sh\n"), ("greet.sh", "echo \"${1:?}\"\n")]);
    scene.cast(Cast::building(|call| match call.part()["fixes"].is_null() {
        true => call.write("greet.sh", "echo \"$1\"\n"),
        false => call.write("greet.sh", "echo \"${1:-nothing}\"\n"),
    }));
    scene.run(&["-m", sentence]).assert_code(0);
    scene.cli(&["reject", "crash", "Too clever", "--yes"]).assert_code(0);
    scene.run(&["-m", sentence]).assert_code(0);
    assert_matches(scene.calls_to("builder")[1].shared(), "Too clever");

    scene.cli(&["rework", sentence, "Say nothing", "--yes"]).assert_code(0);
    assert_lacks(&scene.cli(&["merge", "Fix the crash", "--yes"]).assert_code(0).stdout, "(?i)ship|backlog");
    assert_eq!(scene.read("greet.sh"), "echo \"${1:-nothing}\"\n");
    assert_tidy(&scene);
}
