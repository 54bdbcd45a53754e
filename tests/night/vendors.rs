//! Who takes over when a quota is spent, and that code goes to nobody whom a person was not shown.

use std::cell::Cell;
use std::rc::Rc;

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::{Graph, builders, project};
use thirdshift::testing::scene::{Answer, Scene, assert_matches};
use thirdshift::testing::{ScriptedAgent, ScriptedRun};

const ONE: Graph = &[("One", &[])];
const TWO: Graph = &[("One", &[]), ("Two", &["One"])];
/// The scene's agents play a line that names them, and it counts as another vendor.
const OTHER: &str = "scripted-agent --other";

fn quota_for(seconds: u32) -> Value {
    json!({ "error": { "status": 429, "message": "Usage limit", "retryAfterSeconds": seconds } })
}

/// The first builder is refused for this long.
fn first_builder_meets_a_quota(scene: &Scene, graph: Graph, seconds: u32) {
    let is_first = Cell::new(true);
    scene.cast(builders(graph).role("builder", move |_, honest| match is_first.replace(false) {
        true => Answer::whole(quota_for(seconds)),
        false => Answer::reply(honest()),
    }));
}

/// For each agent so far, whether [`OTHER`] played it.
fn played_by_other(scene: &Scene) -> Vec<bool> {
    let lines = scene.spawned().into_iter().filter_map(|command| command.argv.last().cloned());
    lines.filter(|line| line.contains("scripted-agent")).map(|line| line == OTHER).collect()
}

#[test]
fn the_fallback_serves_only_until_the_quota_returns() {
    let scene = project(TWO, &[]);
    scene.set_user_config(json!({ "agents": { "fallback": OTHER } }));
    first_builder_meets_a_quota(&scene, TWO, 90);
    let night = scene.night(&["--all"]);
    assert_eq!(night.fates(), json!({ "One": "delivered", "Two": "delivered" }));
    let played = played_by_other(&scene);
    assert_eq!((&played[..2], played.last()), (&[false, true][..], Some(&false)), "{played:?}");
}

#[test]
fn a_fallback_that_is_not_logged_in_leaves_the_night_to_wait_for_the_quota() {
    let scene = project(ONE, &[]);
    scene.set_user_config(json!({ "agents": { "fallback": "logged-out" } }));
    first_builder_meets_a_quota(&scene, ONE, 3600);
    let refusals = Rc::new(Cell::new(0));
    let counted = refusals.clone();
    scene.fake(move |command| -> Option<ScriptedRun> {
        command.argv.contains(&"logged-out".into()).then(|| {
            counted.update(|refusals| refusals + 1);
            ScriptedAgent::answer(json!({ "error": { "status": 401, "message": "Log in" } }))
        })
    });
    let start = scene.clock.now();
    assert_eq!(scene.night(&["--all"]).fates(), json!({ "One": "delivered" }));
    assert_eq!(refusals.get(), 1);
    assert!(scene.clock.now().duration_since(start) > SignedDuration::from_hours(1));
}

#[test]
fn an_agreement_does_not_cover_a_vendor_that_was_added_since() {
    let scene = project(ONE, &[]);
    scene.cli_answering(&["agree", "One"], &["Yes"]).assert_code(0);
    scene.set_user_config(json!({ "agents": { "review": OTHER } }));
    assert_matches(&scene.cli(&["run", "One"]).assert_code(3).stderr, "did not cover this: for reviews");
    scene.cli(&["night", "--all", "--for", "8h"]).assert_code(3);
    assert_eq!(scene.calls().len(), 0);
}

#[test]
fn unfinished_work_goes_to_a_new_vendor_only_after_a_yes() {
    let scene = project(ONE, &[]);
    scene.cast(builders(ONE).role("builder", |_, _| Answer::never()));
    assert_eq!(scene.night(&["--all", "--for", "30m"]).fates(), json!({ "One": "unfinished" }));
    scene.cast(builders(ONE));
    scene.set_user_config(json!({ "agents": { "review": OTHER } }));

    let resume = ["night", "--resume", "--for", "8h"];
    scene.cli(&resume).assert_code(3);
    scene.cli_answering(&resume, &["No"]).assert_code(3);
    scene.cli(&["night", "--all", "--for", "8h"]).assert_code(3);
    assert_eq!(played_by_other(&scene), [false]);

    scene.cli_answering(&resume, &["Yes"]).assert_code(0);
    assert_eq!(played_by_other(&scene).last(), Some(&true));
}
