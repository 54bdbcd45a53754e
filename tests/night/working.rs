//! Whole nights on real git, with scripted agents.

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

fn rate_limit(seconds: u32) -> Answer {
    Answer::whole(json!({ "error": { "status": 429, "message": "Rate limit reached", "retryAfterSeconds": seconds } }))
}

#[test]
fn a_night_waits_for_a_quota_that_returns_in_time_and_its_timeline_says_so() {
    let scene = project(CHAIN, &[]);
    scene.cast(builders(CHAIN).role("*", |_, _| rate_limit(1)));
    let running = scene.start_night(&["--all", "--json"]);
    scene.wait_for_call("builder");
    scene.cast(builders(CHAIN));
    let summary = scene.finish(&running);
    assert_eq!(summary.assert_code(0).fates(), json!({ "One": "delivered", "Two": "delivered" }));
    let causes = |title| column(&summary.item(title)["spans"], "cause");
    assert!(causes("One").ends_with(&["working".into(), "quota".into(), "working".into()]), "{summary}");
    assert!(causes("Two").ends_with(&["blocker".into(), "working".into()]), "{summary}");
    for spans in column(&summary["items"], "spans") {
        let (starts, ends) = (column(&spans, "from"), column(&spans, "to"));
        assert_eq!(starts[0], summary["begun"]);
        assert_eq!(starts[1..], ends[..ends.len() - 1]);
    }
}

#[test]
fn a_night_builds_a_diamonds_sides_at_once_joins_them_and_restacks_after_a_squash() {
    let diamond: Graph = &[("Top", &[]), ("Left", &["Top"]), ("Right", &["Top"]), ("Join", &["Left", "Right"])];
    let scene = project(diamond, &[]);
    let before = scene.checkout();
    let running = scene.start_night(&["--all", "--jobs", "2", "--json"]);
    scene.wait_until(|| built(&scene).len() == 3);
    assert!(scene.calls_to("builder")[1..].iter().all(|side| scene.is_alive(side.pid)));
    let summary = scene.finish(&running);
    let trial = summary.assert_code(0).text("branch");
    assert_eq!(column(&summary["merge"], "title"), ["Top", "Left", "Right", "Join"]);
    assert_matches(&scene.git(&["ls-tree", "--name-only", trial]), "join.js\nleft.js\nright.js\ntop.js");
    assert_eq!(scene.checkout(), before);
    assert!(!scene.exists("../project-worktrees"));
    let report = scene.cli(&["report"]).stdout;
    assert_matches(
        &report,
        r"^The night from .*: 4 delivered\n {2}Merge into main, in this order:\n {4}1\. Top \(top\)",
    );
    assert_matches(
        &report,
        r"(?s)Join \(join\), on top of Left \+ Right.*holds them all, and passes the checks.*Time and money",
    );

    scene.git(&["merge", "--squash", "thirdshift/top"]);
    scene.commit("The top, in my words");
    scene.write("top.js", "exports.name = 'mine';\n");
    scene.commit("Change the top");
    scene.cli(&["ship", "--merged"]);
    scene.commit("Ship");
    let restacked = scene.json(&["night", "--restack"]);
    assert_eq!(column(&restacked.assert_code(0)["branches"], "title"), ["Left", "Right", "Join"]);
    assert_eq!(column(&restacked["branches"], "outcome"), ["green"; 3]);
    assert_eq!(scene.subjects("thirdshift/left"), ["Build Left"]);
    assert_eq!(scene.git(&["diff", "thirdshift/join", trial]), "");
    assert_eq!(column(&scene.json(&["night", "--restack"])["branches"], "outcome"), ["unchanged"; 3]);
    let branches = column(&scene.json(&["report"])["nights"][0]["merge"], "branch");
    for branch in &branches {
        scene.git(&["merge", "--no-edit", text(branch)]);
    }
    assert_eq!(branches.len(), 3);
    assert_eq!(scene.git(&["diff", "main", trial]), "");
}

#[test]
fn a_night_names_a_conflict_parks_what_needs_both_sides_and_a_restack_leaves_the_loser_as_it_was() {
    let scene = project(&[("Left", &[]), ("Right", &[]), ("Join", &["Left", "Right"])], &[]);
    scene.cast(
        Cast::building(|call| call.write("shared.txt", call.item()))
            .role("resolver", |_, _| Answer::reply(json!({ "summary": "Nothing.", "blocked": "Which to keep." }))),
    );
    let summary = scene.night(&["--all"]);
    summary.assert_code(1);
    assert_eq!(built(&scene), ["left", "right"]);
    assert_matches(text(&summary.item("Join")["why"]), r"thirdshift/left \+ thirdshift/right, conflicts in shared.txt");
    assert_matches(&scene.cli(&["report"]).stdout, "(?s)Right conflicts with Left in shared.txt.*holds only Left");

    scene.git(&["merge", "thirdshift/left"]);
    let tip = scene.tip("thirdshift/right");
    let restacked = scene.json(&["night", "--restack"]);
    assert_eq!(restacked.assert_code(1)["branches"][0]["detail"], "it conflicts in shared.txt");
    assert_eq!(scene.tip("thirdshift/right"), tip);
}

#[test]
fn a_night_finds_work_that_is_green_alone_and_red_together() {
    let scene = project(&[("Uses", &[]), ("Drops", &[])], &[("old.js", "\n")]);
    scene.cast(Cast::building(|call| match call.item() {
        "uses" => call.write("uses.js", "require(\"./old.js\");\n"),
        _ => call.remove("old.js"),
    }));
    assert_eq!(scene.night(&["--all"]).assert_code(1).fates(), json!({ "Uses": "delivered", "Drops": "delivered" }));
    assert_matches(&scene.cli(&["report"]).stdout, "Red when merged: .* holds them all, and test failed there");
}

#[test]
fn a_night_keeps_what_its_budget_cut_short_and_the_next_finishes_it_without_asking_or_paying_again() {
    let scene = project(CHAIN, &[]);
    scene.cast(costly(CHAIN));
    let first = scene.night(&["--all", "--max-usd", "1.5"]);
    assert_eq!(first.assert_code(4).fates(), json!({ "One": "unfinished", "Two": "waiting" }));
    assert_eq!(first["spent"]["calls"], 1);
    assert_matches(&scene.shown("thirdshift/one", "one.js"), "\"one\"");

    let second = scene.json(&["night", "One", "--for", "8h"]);
    assert_eq!(second.assert_code(0).fates(), json!({ "One": "delivered" }));
    assert_eq!(second["spent"]["calls"], 1);
    assert_eq!(second.item("One")["run"], first.item("One")["run"]);
    let third = scene.night(&[]);
    assert_eq!(third.assert_code(0).fates(), json!({ "One": "earlier", "Two": "delivered" }));
    assert_eq!(column(&third["merge"], "title"), ["One", "Two"]);
    scene.json(&["night", "--resume", first.text("id")]);
    assert_eq!(built(&scene), ["one", "two"]);
    let light = &scene.json(&["night", "--rehearse"])["estimates"]["light"];
    assert_eq!(json!([light["runs"], light["likely"]["usd"]]), json!([2, 2.01]));
}

#[test]
fn a_night_starts_no_step_after_its_end() {
    let scene = project(APART, &[]);
    let clock = scene.clock.clone();
    scene.cast(builders(APART).role("builder", move |_, honest| {
        clock.suspend(SignedDuration::from_hours(9));
        Answer::reply(honest()).taking(SignedDuration::ZERO)
    }));
    let summary = scene.night(&["--all"]);
    assert_eq!(summary.assert_code(0).fates(), json!({ "One": "unfinished", "Two": "waiting" }));
    assert_eq!(scene.calls().len(), 1);
    assert_eq!(column(&summary["items"], "why"), ["it does not fit before the end"; 2]);
    assert_matches(&scene.shown("thirdshift/one", "one.js"), "\"one\"");
    assert_eq!(scene.json(&["night", "--rehearse"])["order"][0]["agreed"], true);
}

#[test]
fn a_restack_moves_a_branch_that_holds_a_merge_and_says_when_the_result_is_red() {
    let scene = project(ALONE, &[("old.js", "\n")]);
    scene.night(&["--all"]);
    scene.git(&["branch", "mine", "thirdshift/one"]);
    scene.commit_on("mine", &[("mine.js", "require(\"./old.js\");\n")]);
    scene.git(&["switch", "thirdshift/one"]);
    scene.git(&["merge", "--no-ff", "--no-edit", "mine"]);
    assert_matches(&scene.cli(&["night", "--restack"]).stderr, "Switch to the branch that you merge into");
    scene.git(&["switch", "main"]);
    scene.remove("old.js");
    scene.commit("Drop the old");
    assert_eq!(scene.json(&["night", "--restack"]).assert_code(1)["branches"][0]["outcome"], "red");
    assert_eq!(
        scene.git(&["log", "--format=%B", "main..thirdshift/one"]),
        "One\n\n- Build One\n\n- Mine\n\nShips: One"
    );
    assert_matches(&scene.changed("thirdshift/one").join("\n"), "^mine.js\none.js$");
}

#[test]
fn a_night_ends_at_once_for_a_quota_that_returns_too_late() {
    let scene = project(APART, &[]);
    scene.cast(builders(APART).role("*", |_, _| rate_limit(9 * 3600)));
    let summary = scene.night(&["--all"]);
    assert_eq!(summary.fates(), json!({ "One": "unfinished", "Two": "waiting" }));
    assert_eq!(scene.calls().len(), 1);
    assert_eq!(column(&summary["items"], "why"), ["the quota returns too late"; 2]);
}
