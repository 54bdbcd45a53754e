//! What a person does to delivered branches, and what later nights and restacks make of it.

use std::cell::Cell;

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

fn has_file(scene: &Scene, branch: &str, file: &str) -> bool {
    !scene.git(&["ls-tree", branch, file]).is_empty()
}

fn last_night(scene: &Scene) -> Value {
    scene.json(&["report"])["nights"][0].clone()
}

fn restack(scene: &Scene) -> Finished {
    scene.json(&["night", "--restack"])
}

/// Commits an empty line in a new file.
fn add(scene: &Scene, file: &str) {
    scene.write(file, "\n");
    scene.commit("Mine");
}

#[track_caller]
fn assert_runs_refused(scene: &Scene, item: &str, why: &str) {
    for refused in [scene.json(&["run", item]), scene.json(&["run", item, "--resume"])] {
        assert_matches(refused.assert_ended(2, "env-branch-held").text("error"), why);
    }
}

/// The first build of One adds `bad.txt`.
fn bad_at_first(graph: Graph) -> Cast {
    let is_first = Cell::new(true);
    Cast::building(move |call| {
        if call.item() == "one" && is_first.take() {
            call.write_all(&[("one.js", "\n"), ("bad.txt", "\n")]);
        } else {
            build(graph, call);
        }
    })
}

#[test]
fn a_restack_does_not_bring_back_what_main_removed_after_a_merge_or_a_rebase_from_it() {
    for update in ["merge", "rebase"] {
        let scene = project(CHAIN, &[]);
        scene.night(&["--all"]);
        scene.git(&["merge", "--squash", "thirdshift/one"]);
        add(&scene, "debug.txt");
        scene.git(&["switch", "thirdshift/two"]);
        scene.git(&[update, "main"]);
        scene.git(&["switch", "main"]);
        scene.remove("debug.txt");
        scene.commit("Remove it");
        restack(&scene).assert_code(0);
        assert_eq!(scene.changed("thirdshift/two"), ["two.js"], "{update}");
    }
}

#[test]
fn a_restack_moves_work_only_onto_the_branch_that_it_is_for_while_that_exists() {
    let scene = project(ALONE, &[]);
    let night = scene.night(&["--all"]);
    scene.git(&["switch", "-c", "next"]);
    add(&scene, "next.txt");
    assert_matches(&scene.cli(&["night", "--restack"]).stderr, "Switch to the branch that you merge into, main");
    assert_eq!(night["merge"][0]["head"], scene.tip("thirdshift/one"));
    scene.git(&["branch", "-D", "main"]);
    assert_eq!(restack(&scene)["branches"][0]["outcome"], "green");
    assert_matches(&scene.cli(&["report"]).stdout, "(?s)Merge into next.*holds them all");
}

#[test]
fn a_persons_commit_is_built_on_tried_and_restacked_and_never_passes_for_reviewed() {
    let scene = project(CHAIN, &[]);
    scene.night(&["One"]);
    scene.commit_on("thirdshift/one", &[("fix.txt", "\n")]);
    let night = scene.night(&["Two"]);
    assert!(has_file(&scene, night.text("branch"), "fix.txt") && has_file(&scene, "thirdshift/two", "fix.txt"));
    add(&scene, "other.txt");
    restack(&scene).assert_code(0);
    assert_eq!(scene.tip("thirdshift/two~1"), scene.tip("thirdshift/one"));
    let report = scene.json(&["report"]);
    let changed = report["nights"][0]["merge"].as_array().unwrap().iter().filter(|one| one["isChanged"] == true);
    assert_eq!(changed.map(|one| text(&one["title"])).collect::<Vec<_>>(), ["One"]);
    let run = report["runs"].as_array().unwrap().iter().find(|run| run["key"] == "one").unwrap();
    assert_matches(&run["notes"].to_string(), "changed after its review");
}

#[test]
fn what_is_built_on_rejected_work_is_held_until_it_is_restacked_on_the_new_work() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &["Two"])];
    let scene = project(graph, &[]);
    scene.cast(bad_at_first(graph));
    scene.night(&["One", "Two"]);
    scene.git(&["branch", "-D", "thirdshift/one"]);
    let rejected = last_night(&scene);
    assert_eq!(rejected["merge"], json!([]));
    assert_matches(text(&item(&rejected, "Two")["why"]), "built on One, which was dropped.*delete thirdshift/two");
    assert_eq!(restack(&scene)["branches"][0]["outcome"], "left");
    assert_matches(&scene.cli(&["ready"]).stdout, r"Two \(held: it is built on One, which was dropped");
    let shipped = scene.json(&["ship", "--merged"]);
    assert_eq!(shipped["waiting"], json!([]));
    assert_eq!(shipped["held"], json!(["thirdshift/two"]));
    assert_runs_refused(&scene, "Two", "thirdshift/two is held.*--restack");

    assert_eq!(scene.night(&["--all"]).fates(), json!({ "One": "delivered", "Two": "held", "Three": "held" }));
    scene.git(&["merge", "thirdshift/one"]);
    scene.cli(&["ship", "--merged"]);
    scene.commit("Ship");
    assert_matches(text(&item(&last_night(&scene), "Two")["why"]), "an earlier One, which was replaced.*--restack");
    restack(&scene).assert_code(0);
    assert_eq!(column(&last_night(&scene)["merge"], "title"), ["Two"]);
    assert!(!has_file(&scene, "thirdshift/two", "bad.txt"));
}

#[test]
fn unfinished_work_does_not_go_on_from_a_rejected_blocker_even_one_that_was_restacked() {
    let scene = project(CHAIN, &[]);
    scene.cast(
        bad_at_first(CHAIN)
            .role("builder", |call, honest| Answer::costing(if call.item() == "two" { 2.0 } else { 0.01 }, honest())),
    );
    assert_eq!(scene.night(&["--all", "--max-usd", "1.8"]).fates(), json!({ "One": "delivered", "Two": "unfinished" }));
    add(&scene, "other.txt");
    restack(&scene);
    assert_eq!(fates(&last_night(&scene))["Two"], "unfinished");
    scene.git(&["branch", "-D", "thirdshift/one"]);
    assert_runs_refused(&scene, "Two", "built on One, which was dropped");
    assert_eq!(scene.night(&["One"]).fates(), json!({ "One": "delivered", "Two": "held" }));
    scene.git(&["branch", "-D", "thirdshift/two"]);
    assert_eq!(scene.night(&["Two"]).fates(), json!({ "One": "earlier", "Two": "delivered" }));
    assert!(!has_file(&scene, "thirdshift/two", "bad.txt"));
}

#[test]
fn a_night_tries_its_branches_together_with_those_that_waited_already() {
    let scene = project(APART, &[]);
    scene.cast(Cast::building(|call| call.write("shared.txt", call.item())));
    scene.night(&["One"]);
    let night = scene.night(&["Two"]);
    let mut titles = column(&night.assert_code(0)["merge"], "title");
    titles.sort_by_key(Value::to_string);
    assert_eq!(titles, ["One", "Two"]);
    assert_eq!(scene.calls_to("resolver")[0]["task"]["files"], json!(["shared.txt"]));
}

#[test]
fn a_merge_counts_from_any_checkout_and_a_renamed_branch_is_followed() {
    let scene = project(APART, &[]);
    scene.night(&["--all"]);
    scene.git(&["merge", "thirdshift/one"]);
    scene.git(&["branch", "-d", "thirdshift/one"]);
    scene.git(&["branch", "-m", "thirdshift/two", "feat/two"]);
    scene.git(&["switch", "feat/two"]);
    let seen = last_night(&scene);
    assert_eq!(fates(&seen), json!({ "One": "merged", "Two": "delivered" }));
    assert_eq!(seen["merge"][0]["branch"], "feat/two");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!([]));
    add(&scene, "mine.txt");
    scene.git(&["switch", "main"]);
    assert_runs_refused(&scene, "Two", "git branch -m feat/two thirdshift/two");
}

#[test]
fn old_deliveries_are_forgotten_but_not_a_rejection_that_still_holds_a_branch() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[]), ("Four", &[])];
    let scene = project(graph, &[("five.md", "# Five\n\nWrite it.\n")]);
    scene.cast(Cast::building(|call| call.write(&format!("{}.txt", call.item()), "\n")));
    let kept = |folder: &str| {
        let mut names = scene.list(&format!(".git/thirdshift/{folder}"));
        let spares = names.extract_if(.., |name| name.ends_with(".spare")).count();
        assert_eq!(spares, names.len());
        names.join(" ")
    };
    scene.run(&["One"]);
    scene.night(&["Two"]);
    scene.git(&["branch", "-D", "thirdshift/one"]);
    scene.cli(&["ship", "One"]);
    scene.git(&["merge", scene.run(&["five.md"]).text("branch")]);
    for id in scene.list(".git/thirdshift/runs") {
        let mut state = scene.run_folder(&id).read_json("state.json");
        state["updated"] = "2020-01-01T00:00:00Z".into();
        scene.run_folder(&id).write("state.json", state.to_string());
    }
    scene.run(&["Three"]);
    assert_eq!(kept("latest"), "three.json two.json");
    assert_eq!(kept("lineage"), "one.json three.json two.json");
    assert_eq!(kept("delivered"), "three.json two.json");
    scene.git(&["branch", "-D", "thirdshift/two"]);
    scene.run(&["Four"]);
    assert_eq!(kept("lineage"), "four.json three.json two.json");
}
