//! Delivered work that conflicts: an agent resolves it, and the checks and a review follow.

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

/// The program reads it, so the order of its lines takes an agent.
const LOG: &str = "plugins.list";

/// Each builder also adds a line to the list.
fn logging(graph: Graph) -> Cast {
    Cast::building(move |call| {
        build(graph, call);
        call.write(LOG, format!("{}- {}\n", call.read(LOG), call.item()));
    })
}

fn project_with_a_log(graph: Graph) -> Scene {
    let scene = project(graph, &[(LOG, "# Changes\n")]);
    scene.cast(logging(graph));
    scene
}

/// Does what the report says. git fails on a conflict.
#[track_caller]
fn merge_in_order(scene: &Scene, merge: &Value) {
    for branch in column(merge, "branch") {
        scene.git(&["merge", "--no-edit", text(&branch)]);
    }
}

#[test]
fn two_items_that_each_add_a_line_to_one_list_end_the_night_as_branches_that_merge_in_order() {
    let scene = project_with_a_log(APART);
    let night = scene.night(&["--all"]);
    assert_eq!(night.assert_code(0)["trial"]["conflicts"], json!([]));
    assert_eq!([scene.calls_to("resolver").len(), scene.calls_to("resolution-reviewer").len()], [1, 1]);
    assert_eq!(night["spent"]["calls"], scene.calls().len());
    let reviewer = &scene.calls_to("resolution-reviewer")[0];
    assert_eq!(reviewer["tools"]["access"], "read");
    assert_matches(reviewer.prompt(), r" - one\n\+- two");
    let report = scene.cli(&["report"]).stdout;
    assert_matches(
        &report,
        r"(?s)Two \(two\), on top of One: .*1 flag.*An agent resolved its conflict in plugins.list",
    );
    assert_eq!(report.matches("agent resolved").count(), 1, "{report}");
    assert_matches(&report, "holds them all, and passes the checks");

    merge_in_order(&scene, &night["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- one\n- two\n");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"].as_array().map(Vec::len), Some(2));
}

#[test]
fn a_conflict_with_a_base_that_moved_during_the_night_is_resolved() {
    let scene = project_with_a_log(&[("One", &[])]);
    let started = scene.start_night(&["--all", "--json"]);
    scene.wait_for_call("builder");
    scene.write(LOG, "# Changes\n- mine\n");
    scene.commit("Mine");
    merge_in_order(&scene, &scene.finish(&started).assert_code(0)["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- mine\n- one\n");
}

#[test]
fn branches_merge_in_order_although_a_later_item_takes_all_the_time_that_is_left() {
    let graph: Graph = &[("One", &[]), ("Two", &[]), ("Three", &[])];
    let scene = project_with_a_log(graph);
    scene.cast(logging(graph).role("builder", |call, honest| match call.item() {
        "one" => Answer::reply(honest()).taking(SignedDuration::from_mins(10)),
        "two" => Answer::reply(honest()),
        _ => Answer::never(),
    }));
    let night = scene.night(&["--all", "--jobs", "3", "--for", "100m"]);
    assert_eq!(night.fates(), json!({ "One": "delivered", "Two": "delivered", "Three": "unfinished" }));
    assert_eq!(column(&night["merge"], "title"), ["Two", "One"]);
    merge_in_order(&scene, &night["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- two\n- one\n");
}

#[test]
fn an_item_is_built_although_its_blockers_conflict() {
    let scene = project_with_a_log(&[("Left", &[]), ("Right", &[]), ("Join", &["Left", "Right"])]);
    scene.run(&["Left"]);
    scene.run(&["Right"]);
    merge_in_order(&scene, &scene.night(&["--all"]).assert_code(0)["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- left\n- right\n- join\n");
    assert_eq!(scene.calls_to("resolver").len(), 1);
}

#[test]
fn a_resolution_with_markers_a_red_check_or_a_refusal_never_reaches_the_branch() {
    let breaking = |call: &AgentCall, _: &mut Value| call.write("two.js", "throw 1;\n");
    let casts = [
        (logging(APART).role("resolver", |_, _| Answer::reply(json!({ "summary": "Done." }))), "left conflict markers"),
        (logging(APART).changing("resolver", breaking), "test failed on an agent's resolution"),
        (
            logging(APART).changing("resolution-reviewer", |_, reply| reply["approved"] = false.into()),
            "reviewer refused",
        ),
    ];
    for (cast, why) in casts {
        let scene = project_with_a_log(APART);
        scene.cast(cast);
        let night = scene.night(&["--all"]);
        assert_matches(text(&night.assert_code(1)["trial"]["conflicts"][0]["why"]), why);
        assert_matches(scene.calls_to("resolver")[1].prompt(), "What was wrong with the last resolution");
        assert_eq!(scene.shown("thirdshift/two", LOG).trim(), "# Changes\n- two");
        assert_matches(&scene.cli(&["report"]).stdout, "night --restack --resolve");
    }
}

#[test]
fn a_resolution_keeps_the_commits_of_a_branch_that_has_several_and_their_sign_off() {
    let scene = project_with_a_log(&[("One", &[])]);
    scene.git(&["config", "format.signOff", "true"]);
    scene.run(&["One"]).assert_code(0);
    scene.commit_on("thirdshift/one", &[("fix.txt", "\n")]);
    let before = scene.tip("thirdshift/one");
    scene.write(LOG, "# Changes\n- mine\n");
    scene.commit("Log mine");
    scene.json(&["night", "--restack", "--resolve"]).assert_code(0);
    assert_eq!(scene.tip("thirdshift/one^"), before);
    assert_matches(&scene.git(&["log", "-1", "--format=%B", "thirdshift/one"]), "Signed-off-by: Test");
    assert_matches(&scene.cli(&["report"]).stdout, "changed after its review");

    scene.git(&["merge", "--ff-only", "thirdshift/one"]);
    assert_eq!(scene.read(LOG), "# Changes\n- mine\n- one\n");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!(["One"]));
}

#[test]
fn a_resolver_changes_only_what_the_item_changes() {
    let scene = project_with_a_log(APART);
    let meddling = |call: &AgentCall, _: &mut Value| call.write_all(&[("check.sh", "true\n"), ("stray.txt", "\n")]);
    scene.cast(logging(APART).changing("resolver", meddling));
    scene.night(&["--all"]).assert_code(0);
    assert_lacks(&scene.changed("thirdshift/two").join(" "), "check.sh|stray.txt");
}

#[test]
fn a_restack_names_a_conflict_and_resolves_it_only_when_asked_to_and_within_its_limits() {
    let scene = project_with_a_log(APART);
    scene.night(&["One"]);
    scene.run(&["Two"]).assert_code(0);
    scene.forget_calls();
    let restack = scene.cli(&["night", "--restack"]);
    assert_matches(&restack.assert_code(1).stdout, "Two conflicts with One(?s:.*)night --restack --resolve");
    assert!(scene.calls().is_empty());

    let limited = scene.json(&["night", "--restack", "--resolve", "--max-calls", "1"]);
    assert_matches(text(&limited.assert_code(1)["trial"]["conflicts"][0]["why"]), "limit of 1 call");
    assert_eq!(scene.calls().len(), 1);

    let resolved = scene.json(&["night", "--restack", "--resolve"]);
    assert_eq!(column(&resolved.assert_code(0)["branches"], "outcome"), ["unchanged", "resolved"]);
    assert_matches(&resolved.stderr, r"(?s)Limits: \$.*Spent: ");
    merge_in_order(&scene, &scene.json(&["report"])["nights"][0]["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- one\n- two\n");
}

#[test]
fn an_item_that_only_follows_a_rejected_one_is_restacked_without_it() {
    let scene = project_with_a_log(APART);
    scene.night(&["--all"]);
    scene.git(&["branch", "-D", "thirdshift/one"]);
    assert_matches(&scene.cli(&["ready"]).stdout, r"Two \(held: it was put on top of One.*--restack");
    scene.cast(logging(APART).role("resolver", |call, _| {
        call.write(LOG, "# Changes\n- two\n");
        Answer::reply(json!({ "summary": "Left out the rejected line." }))
    }));
    scene.json(&["night", "--restack", "--resolve"]).assert_code(0);
    merge_in_order(&scene, &scene.json(&["report"])["nights"][0]["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- two\n");
    assert!(scene.exists("two.js") && !scene.exists("one.js"));
}

#[test]
fn a_night_that_is_killed_during_the_review_of_a_resolution_does_not_pay_for_that_resolution_again() {
    let scene = project_with_a_log(APART);
    let started = scene.start_night(&["--all"]);
    scene.wait_for_call("resolution-reviewer");
    scene.kill(&started);
    merge_in_order(&scene, &scene.json(&["night", "--resume"]).assert_code(0)["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- one\n- two\n");
    assert_eq!(scene.calls_to("resolver").len(), 1);
}

#[test]
fn a_merge_that_fails_for_another_reason_is_no_conflict() {
    let scene = project(APART, &[]);
    scene.fake(|command| {
        let is_a_merge = command.argv.iter().any(|word| word == "--no-ff");
        is_a_merge.then(|| thirdshift::testing::ScriptedRun {
            code: 128,
            stderr: "fatal: no space".into(),
            ..Default::default()
        })
    });
    let night = scene.night(&["--all"]);
    assert_eq!(night.assert_code(1)["trial"], Value::Null);
    assert_matches(text(&night["notes"][0]), "The trial merge failed.*no space");
    assert!(scene.calls_to("resolver").is_empty());
}

#[test]
fn an_item_that_is_built_on_a_resolved_one_does_not_come_to_need_what_that_conflicted_with() {
    let graph: Graph = &[("One", &[]), ("Two", &[]), ("Three", &["Two"])];
    let scene = project_with_a_log(graph);
    scene.cast(logging(graph).role("builder", |call, honest| match call.item() {
        "two" => Answer::reply(honest()).taking(SignedDuration::from_mins(10)),
        _ => Answer::reply(honest()),
    }));
    scene.night(&["--all", "--jobs", "2"]).assert_code(0);
    assert_eq!(scene.shown("thirdshift/three", LOG).trim(), "# Changes\n- one\n- two\n- three");
    scene.git(&["branch", "-D", "thirdshift/one"]);
    scene.cast(logging(graph).role("resolver", |call, _| {
        let third = if call.exists("three.js") { "- three\n" } else { "" };
        call.write(LOG, format!("# Changes\n- two\n{third}"));
        Answer::reply(json!({ "summary": "Left out the rejected line." }))
    }));
    scene.json(&["night", "--restack", "--resolve"]).assert_code(0);
    merge_in_order(&scene, &scene.json(&["report"])["nights"][0]["merge"]);
    assert_eq!(scene.read(LOG), "# Changes\n- two\n- three\n");
    assert!(scene.exists("three.js") && !scene.exists("one.js"));
}

#[test]
fn a_secret_in_a_resolution_reaches_no_commit_and_no_reviewer() {
    let scene = project(APART, &[(LOG, "# Changes\n"), (".gitignore", ".env\n")]);
    scene.write(".env", "PAGE_TOKEN=Dummy0Page777\n");
    let leaking = |call: &AgentCall, _: &mut Value| call.write(LOG, "# Changes\n- one\n- two Dummy0Page777\n");
    scene.cast(logging(APART).changing("resolver", leaking));
    let night = scene.night(&["--all"]);
    assert_matches(text(&night.assert_code(1)["trial"]["conflicts"][0]["why"]), "held a secret");
    assert_matches(scene.calls_to("resolver")[1].prompt(), r"plugins.list:3: \[secret removed: PAGE_TOKEN\]");
    assert!(scene.calls_to("resolution-reviewer").is_empty());
    assert_lacks(&format!("{night}{}", scene.git(&["log", "--all", "--reflog", "--patch"])), "Dummy");
}

#[test]
fn merges_that_we_make_follow_the_projects_convention() {
    let scene = project(&[("Left", &[]), ("Right", &[]), ("Join", &["Left", "Right"])], &[]);
    for subject in ["feat: add pears", "fix: count them", "docs: say how"] {
        scene.git(&["commit", "--quiet", "--allow-empty", "-m", subject]);
    }
    scene.night(&["--all"]).assert_code(0);
    let merges = scene.git(&["log", "--merges", "--format=%s", "thirdshift/join"]);
    assert_eq!(merges.trim(), "chore: merge the work that Join needs");
}

/// Each builder also adds a line to each of `files`.
fn appending(files: &'static [&str]) -> Cast {
    Cast::building(move |call| {
        build(APART, call);
        for file in files {
            call.write(file, format!("{}// {}\r\n", call.read(file), call.item()));
        }
    })
}

#[test]
fn changelog_lines_and_tests_that_two_items_add_at_one_place_are_both_kept_with_no_agent() {
    let files = &["CHANGELOG", "docs/use.md", "tests/cases.js"];
    let scene = project(APART, &files.map(|file| (file, "// Start\r\n")));
    scene.cast(appending(files));
    let night = scene.night(&["--all"]);
    merge_in_order(&scene, &night.assert_code(0)["merge"]);
    assert!(scene.calls_to("resolver").is_empty() && scene.calls_to("resolution-reviewer").is_empty());
    for file in files {
        assert_eq!(scene.read(file), "// Start\r\n// one\r\n// two\r\n");
    }
    assert_lacks(&scene.cli(&["report"]).stdout, "An agent resolved");
}

#[test]
fn an_agent_resolves_additions_that_fail_the_checks_together_and_two_new_files_of_one_name() {
    let fails_with_both = [("NEWS", "// Start\n"), ("check.sh", "test $(wc -l < NEWS) -lt 3\n")];
    let new_file = Cast::building(|call| call.write("NEWS", call.item()));
    for (files, cast) in [(&fails_with_both[..], appending(&["NEWS"])), (&[], new_file)] {
        let scene = project(APART, files);
        scene.cast(cast.role("resolver", |call, _| {
            call.write("NEWS", "// Both\n");
            Answer::reply(json!({ "summary": "Said both in one line." }))
        }));
        merge_in_order(&scene, &scene.night(&["--all"]).assert_code(0)["merge"]);
        assert_eq!(scene.read("NEWS"), "// Both\n");
    }
}
