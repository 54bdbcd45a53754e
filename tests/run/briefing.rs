//! What agents are told, so that they need not find it out, and where their remarks go.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

#[test]
fn agents_hear_which_checks_have_passed_and_read_the_goal_once() {
    let scene = project(&[]);
    run(&scene, &[]).assert_ended(0, "approved");
    let builder = &scene.calls_to("builder")[0];
    assert_matches(builder.shared(), "(?s)The agreed work.*passed before the work began");
    assert_lacks(builder.shared(), "The decision record");
    let reviewer = &scene.calls_to("reviewer")[0];
    assert_matches(reviewer.shared(), "(?s)The agreed work.*they pass, so do not repeat them: test\\.");
    assert_lacks(reviewer.shared(), "The agreed goal");

    let scene = project(&[("sum.js", RED)]);
    run(&scene, &["--allow-red-base"]).assert_ended(0, "approved");
    assert_lacks(scene.calls_to("builder")[0].shared(), "passed before");
}

#[test]
fn an_older_fault_that_a_builder_noticed_is_reported_and_asks_for_no_decision() {
    let scene = project(&[]);
    let builders = Cast::writing(&[("sum.js", GOOD)]);
    scene.cast(builders.changing("builder", |_, reply| reply["noticed"] = json!(["Halves\nare dropped.", " "])));
    let summary = run(&scene, &[]);
    assert_eq!(summary["followUps"], json!([]));
    assert_matches(&scene.cli(&["report"]).stdout, "The builder noticed, and left: Halves are dropped.");
}
