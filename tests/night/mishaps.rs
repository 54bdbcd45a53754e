//! What a night does about a person's changes of mind, and a provider that fails.

use std::cell::Cell;

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

#[test]
fn the_trial_branch_moves_only_from_a_tip_that_the_night_wrote() {
    let scene = project(ALONE, &[]);
    let night = scene.night(&["--all"]);
    let branch = night.text("branch");
    scene.commit("Other work");
    assert_eq!(scene.json(&["night", "--restack"])["trial"]["branch"], branch);
    scene.commit_on(branch, &[]);
    let mine = scene.tip(branch);
    scene.commit("More work");
    let restacked = scene.cli(&["night", "--restack"]);
    assert_matches(&restacked.stdout, &format!("(?s){branch} was left as it is.*{branch}-2 holds them all"));
    assert_eq!(scene.json(&["night", "--resume", night.text("id")])["trial"]["branch"], format!("{branch}-2"));
    assert_eq!(scene.tip(branch), mine);
}

#[test]
fn an_outage_parks_nothing_and_the_next_night_goes_on() {
    let scene = project(ALONE, &[]);
    // The outage begins minutes before the end.
    let (clock, until_outage) = (scene.clock.clone(), Cell::new(SignedDuration::from_mins(474)));
    scene.cast(builders(ALONE).role("*", move |_, _| {
        clock.suspend(until_outage.take());
        Answer::whole(json!({ "error": { "status": 529, "message": "Overloaded" } })).taking(SignedDuration::ZERO)
    }));
    let summary = scene.night(&["--all"]);
    assert_eq!(summary.fates(), json!({ "One": "unfinished" }));
    assert_eq!(summary["spent"]["calls"], 0);
    assert_matches(text(&summary.item("One")["why"]), "The provider is down");
    scene.cast(builders(ALONE));
    assert_eq!(scene.json(&["night", "--for", "8h"]).fates(), json!({ "One": "delivered" }));
}

#[test]
fn a_login_that_is_lost_ends_the_night_with_exit_2() {
    for role in ["builder", "reviewer"] {
        let scene = project(APART, &[]);
        let refusal = json!({ "error": { "status": 401, "message": "Invalid API key" } });
        scene.cast(builders(APART).role(role, move |_, _| Answer::whole(refusal.clone())));
        let summary = scene.night(&["--all"]);
        assert_eq!(summary.assert_code(2).fates(), json!({ "One": "unfinished", "Two": "waiting" }));
        assert_eq!(built(&scene), ["one"]);
        assert_matches(text(&summary["notes"][0]), "Invalid API key. Check your login");
    }
}

/// A night whose money ran out after it had built One.
fn cut_short() -> (Scene, Finished) {
    let scene = project(CHAIN, &[]);
    scene.cast(costly(CHAIN));
    let night = scene.night(&["One", "--max-usd", "1.5"]);
    (scene, night)
}

#[test]
fn unfinished_work_goes_on_under_a_record_that_was_agreed_again() {
    let (scene, _) = cut_short();
    let shown = || scene.shown("thirdshift/one", "docs/plans/project-one-decisions.md");
    scene.cli(&["intake", "One"]).assert_code(0);
    let minimal = scene.read(".git/thirdshift/records/one.md");
    let record = minimal.replace("## Exclusions\n\nNone.", "## Exclusions\n\n- The billing");
    scene.write(".git/thirdshift/records/one.md", record);
    scene.cli_answering(&["agree", "One"], &["yes"]).assert_code(0);
    assert_eq!(scene.json(&["night", "--for", "8h"]).fates(), json!({ "One": "delivered" }));
    assert_matches(&shown(), "The billing");
    assert_matches(&scene.calls_to("builder").pop().unwrap().request.to_string(), "The billing");
}

#[test]
fn max_item_usd_binds_begun_work_and_the_advice_for_the_parked_item_works() {
    let (scene, _) = cut_short();
    let night = scene.json(&["night", "--for", "8h", "--max-item-usd", "1"]);
    let item = night.item("One");
    let run = text(&item["run"]);
    assert_eq!(item["fate"], "parked");
    assert_eq!(scene.run_folder(run).read_json("state.json")["budget"]["usd"], 1.0);
    assert_matches(text(&item["wayOn"]), &format!("^thirdshift run --resume {run} --max-usd N"));
    scene.cli(&["run", "--resume", run, "--max-usd", "9"]).assert_code(0);
}

#[test]
fn deleting_an_unfinished_items_branch_discards_its_work() {
    let (scene, night) = cut_short();
    scene.git(&["branch", "-D", "thirdshift/one"]);
    scene.cli(&["night", "--for", "8h"]).assert_code(3);
    assert_eq!(
        scene.json(&["night", "--resume", night.text("id"), "--max-usd", "50"]).fates(),
        json!({ "One": "held" })
    );
    assert_eq!(scene.git(&["branch", "--list", "thirdshift/one"]), "");
    assert_eq!(scene.night(&["One"]).fates(), json!({ "One": "delivered" }));
    assert_eq!(built(&scene), ["one", "one"]);
}

#[test]
fn a_delivered_item_that_has_changed_is_reworked_when_it_is_asked_for_and_is_unmerged_if_that_fails() {
    let scene = project(CHAIN, &[]);
    let edit = |text| scene.write(".claude/FEATURES.md", scene.read(".claude/FEATURES.md").replacen("one.js", text, 1));
    scene.night(&["One"]);
    edit("one.js, with more");
    assert_eq!(scene.night(&["Two"]).fates(), json!({ "One": "earlier", "Two": "delivered" }));
    scene.cast(Cast::writing(&[("more.js", "\n")]));
    let reworked = scene.night(&["One"]);
    assert_eq!(reworked.assert_code(0).fates(), json!({ "One": "delivered", "Two": "earlier" }));
    assert_matches(&scene.git(&["ls-tree", "--name-only", "thirdshift/one"]), "more.js\none.js");
    assert_eq!(scene.json(&["night", "--rehearse"])["order"], json!([]));

    edit("one.js, twice");
    scene.cast(Cast::building(|call| call.write("one.js", format!("throw {};\n", call.pid))));
    assert_eq!(scene.night(&["--all"]).fates(), json!({ "One": "parked", "Two": "held" }));
    let report = scene.json(&["report", "--since", "1h"]);
    let earlier = report["nights"].as_array().unwrap().iter().find(|night| night["id"] == reworked["id"]).unwrap();
    assert_eq!(fates(earlier), json!({ "One": "held", "Two": "held" }));
}
