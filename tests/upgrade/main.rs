//! State that an earlier release really wrote opens, resumes and ships. `record.mjs` made the fixture.
#![cfg(unix)]

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use thirdshift::testing::scene::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/upgrade/fixtures/0.1.0.tar.gz");
/// Where the fixture says that it was made.
const OLD_PLACE: &str = "/home/ada/work";
/// Each is named after what its run was doing when it was killed, stopped or out of money.
const UNFINISHED: [&str; 7] = ["Spec", "Plan", "Build", "Mend", "Fix", "Docs", "Spent"];

/// The fixture, an hour later, in a place that none of its paths name.
fn moved() -> Scene {
    let scene = Scene::without_project();
    scene.root.exec("tar", &["--no-same-owner", "-xzf", FIXTURE]);
    let started: Timestamp = text(&state_of(&scene, "Delivered")["started"]).parse().unwrap();
    scene.clock.set(started + SignedDuration::from_hours(1));
    scene.cast(cast("fix.js"));
    scene
}

/// The release's reviewers had found a defect in `flawed`.
fn cast(flawed: &'static str) -> Cast {
    let cast = Cast::building(|call| call.write(&format!("{}.js", call.item()), "// Built.\n"));
    cast.finding(Defect { dimension: Some("correctness"), ..Defect::new(flawed, "a - b", "a + b") })
}

/// The fixture, an hour later, as if it had been made here.
fn in_place() -> Scene {
    let scene = moved();
    for file in scene.root.files() {
        let content = scene.root.read(&file);
        if content.contains(OLD_PLACE) {
            scene.root.write(&file, content.replace(OLD_PLACE, &scene.root.dir));
        }
    }
    scene
}

fn state_of(scene: &Scene, title: &str) -> Value {
    let ids = scene.list(".git/thirdshift/runs");
    let mut states = ids.iter().map(|id| scene.run_folder(id).read_json("state.json"));
    states.find(|state| state["title"] == title).unwrap()
}

fn sorted(list: Vec<Value>) -> Vec<String> {
    let mut texts: Vec<String> = list.iter().map(|value| text(value).to_owned()).collect();
    texts.sort();
    texts
}

/// Resumes one run to its delivery, and gives the roles that this called.
#[track_caller]
fn resume(scene: &Scene, title: &str) -> Vec<String> {
    let before = state_of(scene, title);
    scene.forget_calls();
    let summary = scene.json(&["run", "--resume", text(&before["id"]), "--max-usd", "25"]);
    summary.assert_ended(0, "approved");
    assert!(summary["spent"]["usd"].as_f64() >= before["spent"]["usd"].as_f64(), "{summary}");
    scene.calls().iter().map(|call| call.role().to_owned()).collect()
}

#[test]
fn everything_opens_whole_with_nothing_to_repair() {
    let scene = in_place();
    for command in ["ready", "status", "report", "audit", "lint"] {
        assert_lacks(&scene.cli(&[command]).assert_code(0).stderr, "Repaired|error");
    }
    let report = scene.json(&["report", "--since", "2h"]);
    let mut titles = [&UNFINISHED[..], &["Delivered", "First", "Second"]].concat();
    titles.sort();
    assert_eq!(sorted(column(&report["runs"], "title")), titles);
    assert_eq!(
        fates(&report["nights"][0]),
        json!({ "First": "delivered", "Second": "unfinished", "Third": "waiting" })
    );
    assert_eq!(column(&report["shifts"], "turns"), [3]);
    assert_eq!(sorted(column(&scene.json(&["ready"])["delivered"], "title")), ["Delivered", "First"]);
    assert_matches(&scene.cli(&["status"]).stdout, "76be5211");
    assert_matches(
        &scene.cli(&["show", "delivered", "--diff", "--transcript"]).assert_code(0).stdout,
        r"(?s)waits for a merge into main.*What changed.*delivered\.js \+1 -0.*\+\+\+ b/delivered\.js.*0\.1\.0 kept none",
    );
}

#[test]
fn every_unfinished_run_goes_on_where_it_was_and_all_of_it_ships() {
    let scene = in_place();
    for title in UNFINISHED {
        let roles = resume(&scene, title);
        let is_built_already = ["Fix", "Docs", "Spent"].contains(&title);
        assert_eq!(roles.contains(&"builder".into()), !is_built_already, "{title}: {roles:?}");
    }
    assert_eq!(scene.shown("thirdshift/fix", "fix.js"), "a + b\n");
    assert_eq!(scene.shown("thirdshift/build", "build-half.js"), "// Begun.\n");

    let mut titles = [&UNFINISHED[..], &["Delivered", "First"]].concat();
    for title in &titles {
        scene.git(&["merge", "--no-edit", &format!("thirdshift/{}", title.to_lowercase())]);
    }
    titles.sort();
    assert_eq!(sorted(scene.json(&["ship", "--merged"])["shipped"].as_array().unwrap().clone()), titles);
    scene.cli(&["lint"]).assert_code(0);
}

#[test]
fn the_night_the_review_and_a_run_go_on_also_after_a_move() {
    for scene in [in_place(), moved()] {
        let first = scene.tip("thirdshift/first");
        let night = scene.json(&["night", "--resume"]);
        let fates = night.assert_code(0).fates();
        assert!(["First", "Second", "Third"].iter().all(|title| fates[title] == "delivered"), "{night}");
        assert_eq!(scene.tip("thirdshift/first"), first);
        assert_eq!(scene.shown("thirdshift/third", "second-half.js"), "// Begun.\n");

        scene.cast(cast("mine.js"));
        scene.cli(&["review", "--resume"]).assert_code(0);
        assert_eq!(scene.read("mine.js"), "a + b\n");
        resume(&scene, "Mend");

        scene.git(&["merge", "--no-edit", "thirdshift/third"]);
        assert_eq!(
            sorted(scene.json(&["ship", "--merged"])["shipped"].as_array().unwrap().clone()),
            ["First", "Second", "Third"]
        );
    }
}

#[test]
fn a_standing_agreement_is_asked_again_only_for_what_has_changed_since() {
    let scene = in_place();
    let summary = scene.cli_answering(&["run", "Agreed", "--json"], &["yes"]);
    summary.assert_ended(0, "approved");
    // A scene does without the sandbox, which the release had never asked about.
    assert_matches(&summary.stderr, r"since you agreed to it:\n  \+ runs without the sandbox\n\S");
}
