//! A base that has lost commits since work began on it. No advice may bring them back.

use serde_json::json;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

fn project_with_a_mistake() -> Scene {
    let scene = project(CHAIN, &[]);
    scene.write_all(&[("keys.txt", "Committed by mistake.\n"), ("mine.txt", "\n")]);
    scene.commit("Mine");
    scene
}

fn amend_it_away(scene: &Scene) {
    scene.git(&["rm", "--quiet", "keys.txt"]);
    scene.git(&["commit", "--quiet", "--amend", "--no-edit"]);
}

#[track_caller]
fn assert_merges_without_the_mistake(scene: &Scene) {
    let night = &scene.json(&["report"])["nights"][0];
    assert_eq!(column(&night["merge"], "branch"), ["thirdshift/one", "thirdshift/two"]);
    assert_eq!(night["trial"]["onto"], scene.tip("main"));
    for branch in ["thirdshift/one", "thirdshift/two", text(&night["trial"]["branch"])] {
        scene.git(&["merge", "--no-edit", branch]);
    }
    assert!(scene.exists("two.js"));
    assert_eq!(scene.git(&["log", "--oneline", "--full-history", "--", "keys.txt"]), "");
}

#[test]
fn a_night_moves_its_branches_onto_a_base_that_was_amended_meanwhile() {
    let scene = project_with_a_mistake();
    let started = scene.start_night(&["--all"]);
    scene.wait_for_call("builder");
    amend_it_away(&scene);
    scene.finish(&started).assert_code(0);
    assert_merges_without_the_mistake(&scene);
}

#[test]
fn branches_are_held_when_the_base_is_amended_after_the_night_until_a_restack() {
    let scene = project_with_a_mistake();
    scene.night(&["--all"]);
    amend_it_away(&scene);
    assert_eq!(scene.json(&["report"])["nights"][0]["merge"], json!([]));
    let report = scene.cli(&["report"]).stdout;
    assert_matches(&report, "main was rewritten, and a merge would bring back.*night --restack");
    assert_lacks(&report, "git merge|holds them all");
    assert_eq!(scene.json(&["ship", "--merged"])["held"], json!(["thirdshift/one", "thirdshift/two"]));

    scene.json(&["night", "--restack"]).assert_code(0);
    assert_merges_without_the_mistake(&scene);
}

#[test]
fn work_that_is_begun_before_an_amend_and_agreed_anew_after_it_is_held_too() {
    let scene = project_with_a_mistake();
    scene.cast(costly(CHAIN));
    scene.run(&["One", "--max-usd", "1.5"]).assert_code(4);
    amend_it_away(&scene);
    scene.cast(builders(CHAIN));
    scene.run(&["One"]).assert_code(0);
    assert_matches(&scene.cli(&["report"]).stdout, "Held: main was rewritten");

    scene.json(&["night", "--restack"]).assert_code(0);
    scene.git(&["merge", "--no-edit", "thirdshift/one"]);
    assert!(scene.exists("one.js"));
    assert_eq!(scene.git(&["log", "--oneline", "--full-history", "--", "keys.txt"]), "");
}

#[test]
fn a_git_that_fails_drops_no_hold() {
    let scene = project(CHAIN, &[]);
    scene.night(&["--all"]);
    scene.git(&["branch", "-D", "thirdshift/one"]);
    scene.fake(|command| {
        let asks_for_holders = command.argv.iter().any(|word| word == "--contains");
        asks_for_holders.then(|| thirdshift::testing::ScriptedRun {
            code: 128,
            stderr: "fatal: bad pack".into(),
            ..Default::default()
        })
    });
    let shipping = scene.cli(&["ship", "--merged"]);
    assert_matches(&shipping.assert_code(2).stderr, "bad pack");
    assert_lacks(&shipping.stdout, "Waiting for a merge");
}

#[test]
fn the_nights_branch_is_not_offered_once_a_commit_that_only_it_holds_is_amended_away() {
    let scene = project(CHAIN, &[]);
    let started = scene.start_night(&["--all"]);
    scene.wait_for_call("builder");
    scene.write_all(&[("keys.txt", "Committed by mistake.\n"), ("mine.txt", "\n")]);
    scene.commit("Mine");
    scene.finish(&started).assert_code(0);
    assert_matches(&scene.cli(&["report"]).stdout, "holds them all");
    amend_it_away(&scene);
    let report = scene.cli(&["report"]).stdout;
    assert_lacks(&report, "holds them all");
    assert_matches(&report, "have not been tried together");

    scene.json(&["night", "--restack"]).assert_code(0);
    assert_merges_without_the_mistake(&scene);
}

#[test]
fn branches_whose_deliveries_name_no_ground_are_held_too() {
    let scene = project_with_a_mistake();
    scene.night(&["--all"]);
    for key in ["one", "two"] {
        let path = format!(".git/thirdshift/delivered/{key}.json");
        let mut delivery: serde_json::Value = serde_json::from_str(&scene.read(&path)).expect("it is JSON");
        delivery.as_object_mut().and_then(|fields| fields.remove("ground")).expect("it has a ground");
        scene.write(&path, delivery.to_string());
    }
    amend_it_away(&scene);
    assert_eq!(scene.json(&["ship", "--merged"])["held"], json!(["thirdshift/one", "thirdshift/two"]));
    scene.json(&["night", "--restack"]).assert_code(0);
    assert_merges_without_the_mistake(&scene);
}
