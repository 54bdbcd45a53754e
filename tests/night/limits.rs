//! A night keeps its limit on money and its end time, whatever its agents and checks do.

use std::cell::Cell;
use std::rc::Rc;

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::testing::ScriptedRun;
use thirdshift::testing::scene::projects::modules::{Graph, build, builders, project};
use thirdshift::testing::scene::{AgentCall, Answer, Cast, Finished, Scene};

const ONE: Graph = &[("One", &[])];
const THREE: Graph = &[("One", &[]), ("Two", &[]), ("Three", &[])];

fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

fn share(call: &AgentCall) -> f64 {
    call["budget"]["usd"].as_f64().unwrap()
}

/// The trial merge then has files that no check has passed on.
fn night_while_main_moves(scene: &Scene, args: &[&str]) -> Finished {
    let night = scene.start_night(&[&["--all", "--json"], args].concat());
    scene.wait_for_call("builder");
    scene.write("news.txt", "Meanwhile.\n");
    scene.commit("Add news");
    scene.finish(&night)
}

/// The nth run of the check takes what `minutes_of` says.
fn slow_checks(scene: &Scene, minutes_of: impl Fn(u32) -> i64 + 'static) {
    let runs = Cell::new(0);
    scene.fake(move |command| {
        command.argv.iter().any(|word| word.contains("sh check.sh")).then(|| {
            runs.set(runs.get() + 1);
            ScriptedRun { takes: minutes(minutes_of(runs.get())), ..ScriptedRun::default() }
        })
    });
}

#[test]
fn items_work_side_by_side_on_shares_of_the_nights_money() {
    let scene = project(THREE, &[]);
    let greedy = |call: &AgentCall| Answer::whole(json!({ "costUsd": share(call) + 0.4 }));
    scene.cast(builders(THREE).role("builder", move |call, _| greedy(call)));
    let night = scene.night(&["--all", "--jobs", "3"]);
    let first_shares: Vec<f64> = scene.calls().iter().take(3).map(share).collect();
    assert!(first_shares.iter().all(|usd| (14.0..15.0).contains(usd)), "{first_shares:?}");
    let spent = night["spent"]["usd"].as_f64().unwrap();
    assert!((50.0..=50.41).contains(&spent), "{night}");
    assert_eq!(night.fates(), json!({ "One": "unfinished", "Two": "unfinished", "Three": "unfinished" }));
}

#[test]
fn last_requests_that_are_all_far_dearer_than_any_before_keep_the_limit() {
    let scene = project(THREE, &[]);
    let dear = |call: &AgentCall| Answer::whole(json!({ "costUsd": share(call) + 3.0 }));
    scene.cast(builders(THREE).role("builder", move |call, _| dear(call)));
    let night = scene.night(&["--all", "--jobs", "3"]);
    let spent = night["spent"]["usd"].as_f64().unwrap();
    assert!((50.0..=53.01).contains(&spent), "{night}");
}

#[test]
fn the_end_time_ends_a_builder_and_the_next_night_goes_on_from_its_work() {
    let scene = project(ONE, &[]);
    scene.cast(builders(ONE).role("builder", |call, _| {
        call.write("half.txt", "Half of it.\n");
        Answer::never()
    }));
    let start = scene.clock.now();
    let night = scene.night(&["--all", "--for", "30m"]);
    assert_eq!(scene.clock.now().duration_since(start).as_mins(), 30);
    assert_eq!(night.fates(), json!({ "One": "unfinished" }));
    let ended = scene.last_call();
    assert!(ended.prompt().contains("You have 30 min for this task."), "{}", ended.prompt());
    assert!((1790..=1800).contains(&ended["budget"]["seconds"].as_i64().unwrap()));
    assert_eq!(scene.git(&["show", "thirdshift/one:half.txt"]), "Half of it.");

    scene.cast(Cast::building(|call| {
        assert!(call.exists("half.txt") && call.prompt().contains("cut short"), "{}", call.prompt());
        build(ONE, call);
    }));
    assert_eq!(scene.json(&["night", "--all", "--for", "8h"]).fates(), json!({ "One": "delivered" }));
}

#[test]
fn a_machine_that_wakes_after_the_end_ends_its_agents_at_once() {
    let scene = project(ONE, &[]);
    scene.cast(builders(ONE).role("builder", |_, _| Answer::never()));
    let night = scene.start_night(&["--all", "--for", "1h"]);
    scene.wait_for_call("builder");
    scene.clock.suspend(minutes(300));
    let woken = scene.clock.now();
    scene.finish(&night);
    assert!(scene.clock.now().duration_since(woken) <= minutes(1));
}

#[test]
fn work_ends_early_enough_for_the_trial_merge() {
    const TWO: Graph = &[("One", &[]), ("Two", &[])];
    let scene = project(TWO, &[]);
    slow_checks(&scene, |_| 12);
    scene.cast(builders(TWO).role("builder", |call, honest| match call.item() {
        "one" => Answer::reply(honest()),
        _ => Answer::never(),
    }));
    let start = scene.clock.now();
    let night = night_while_main_moves(&scene, &["--for", "2h", "--jobs", "2"]);
    assert_eq!(night.fates(), json!({ "One": "delivered", "Two": "unfinished" }));
    assert_eq!(night["trial"]["merged"].as_array().map(Vec::len), Some(1), "{night}");
    assert_eq!(scene.clock.now().duration_since(start).as_mins(), 117);
}

#[test]
fn checks_that_hang_do_not_hold_the_night_past_its_end() {
    let scene = project(THREE, &[]);
    let hangs = Rc::new(Cell::new(false));
    let is_hanging = hangs.clone();
    slow_checks(&scene, move |_| if is_hanging.get() { 1000 } else { 0 });
    scene.cast(builders(THREE).role("builder", move |call, honest| {
        hangs.set(call.item() != "one");
        Answer::reply(honest())
    }));
    let start = scene.clock.now();
    let night = night_while_main_moves(&scene, &["--for", "25m", "--jobs", "1"]);
    assert!(scene.clock.now().duration_since(start) <= minutes(27), "{night}");
    assert_eq!(night.fates()["One"], "delivered");
    assert_eq!(night.fates()["Two"], "unfinished");
    assert!(night["notes"][0].as_str().unwrap().contains("did not finish by the end"), "{night}");

    slow_checks(&scene, |_| 0);
    let resumed = scene.json(&["night", "--resume"]);
    assert_eq!(resumed["trial"]["merged"].as_array().map(Vec::len), Some(1), "{resumed}");
}
