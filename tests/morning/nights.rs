//! A night's figures and labels, as they stand after the person has acted.

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::base::end_time;
use thirdshift::rules::spent::Spent;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

#[test]
fn a_stopped_night_of_many_items_stays_in_status_with_its_resume_command() {
    const SEVEN: Graph = &[("A", &[]), ("B", &[]), ("C", &[]), ("D", &[]), ("E", &[]), ("F", &[]), ("G", &[])];
    let scene = project(SEVEN, &[]);
    let night = scene.start_night(&["--all"]);
    scene.wait_until(|| scene.calls_to("builder").len() == 7);
    scene.cli(&["stop"]);
    scene.finish(&night).assert_code(130);
    assert_matches(&scene.cli(&["status"]).stdout, "To go on: thirdshift night --resume night-");
}

#[test]
fn the_report_of_a_night_that_goes_on_says_that_merging_must_wait() {
    let scene = project(APART, &[]);
    let night = scene.start_night(&["--all"]);
    scene.wait_until(|| scene.calls_to("builder").len() == 2);
    assert_matches(
        &scene.cli(&["report"]).stdout,
        "Nothing can be merged until the night has ended. thirdshift stop night-",
    );
    scene.finish(&night).assert_code(0);
    assert_lacks(&scene.cli(&["report"]).stdout, "Nothing can be merged");
}

#[test]
fn the_list_to_merge_leaves_out_a_key_that_only_repeats_a_long_title() {
    let scene = project(&[("Add sums to every table of the report", &[])], &[]);
    scene.cast(Cast::writing(&[("sums.txt", "\n")]));
    scene.run(&["Add sums to every table of the report"]);
    assert_matches(&scene.cli(&["report"]).stdout, r"1\. Add sums to every table of the report: \d+ file");
    assert_matches(&scene.cli(&["merge", "add sums", "--dry-run"]).assert_code(0).stdout, r"1\. Add sums to");
}

#[test]
fn what_an_item_costs_after_its_night_is_not_counted_as_the_nights() {
    let scene = project(ALONE, &[]);
    scene.cast(costly(ALONE));
    scene.night(&["--all", "--max-item-usd", "1.5"]).assert_code(1);
    scene.cast(costly(ALONE).role("reviewer", |_, honest| Answer::costing(3.0, honest())));
    scene.json(&["run", "--resume", "--max-usd", "20"]).assert_ended(0, "approved");
    for _ in 0..2 {
        let report = scene.cli(&["report"]).stdout;
        assert_matches(
            &report,
            r"Spent: \$2\.00 of .*; \$3\.00 more on its items since\n  By item:\n    - One: \$2\.00,",
        );
        assert_matches(&report, r"Cost: 2 calls, \$5\.00");
        // It saves the night anew.
        scene.cli(&["night", "--restack"]).assert_code(0);
    }
}

#[test]
fn a_night_past_its_end_is_offered_more_time_and_a_resume_without_that_leaves_its_length_alone() {
    let scene = project(APART, &[]);
    let night = scene.start_night(&["--all"]);
    scene.wait_for_call("builder");
    scene.cli(&["stop"]);
    scene.finish(&night).assert_code(130);
    let through = || scene.json(&["report"])["nights"][0]["through"].clone();
    let before = through();
    scene.clock.suspend(SignedDuration::from_hours(11));
    assert_matches(&scene.cli(&["report"]).stdout, r"To go on: thirdshift night --resume \S+ --for 2h\n");
    assert_matches(&scene.cli(&["night", "--resume"]).stderr, "end time has passed");
    assert_eq!(through(), before);
    assert_eq!(
        scene.json(&["night", "--resume", "--for", "2h"]).fates(),
        json!({ "One": "delivered", "Two": "delivered" })
    );
}

#[test]
fn an_item_has_one_label_wherever_it_is_shown() {
    const THREE: Graph = &[("One", &[]), ("Two", &[]), ("Three", &["Two"])];
    let scene = project(THREE, &[]);
    let slow = |call: &AgentCall, honest: &dyn Fn() -> serde_json::Value| match call.item() {
        "three" => Answer::never(),
        _ => Answer::reply(honest()),
    };
    scene.cast(builders(THREE).role("builder", slow));
    scene.night(&["--all", "--for", "100m"]);
    scene.git(&["branch", "-D", "thirdshift/one"]);
    let report = scene.json(&["report"]);
    assert_eq!(column(&report["items"], "title"), ["Two", "Three", "One"]);
    assert_eq!(column(&report["items"], "standing"), ["To merge", "Unfinished", "Rejected"]);
    let html = scene.cli(&["report", "--html"]).stdout;
    for label in ["To merge", "Unfinished", "Rejected"] {
        assert_eq!(html.matches(&format!(">{label}</span>")).count(), 2, "on its card and in the timeline: {label}");
    }
    assert_matches(&html, r"The night from \w+ \d\d:\d\d UTC: (?s:.*)\d\d:\d\d UTC at 1 job");
    assert_lacks(&scene.cli(&["report"]).stdout, "Delivered thirdshift/one");
}

#[test]
fn times_and_costs_read_as_a_person_says_them() {
    let now = "2027-01-02T12:00:00Z".parse().unwrap();
    let zone = |rule: &str| jiff::tz::TimeZone::posix(rule).unwrap();
    assert_eq!(end_time::in_words("In 5 minutes", now, &zone("UTC0")), Ok(now + SignedDuration::from_mins(5)));
    assert_eq!([zone("CET-1"), zone("<-03>3")].map(|zone| end_time::zone_name(now, &zone)), ["CET", "UTC-03"]);
    let spent = |usd, unpriced| Spent { usd, unpriced, calls: 2, seconds: 0 }.cost_against(25.0);
    assert_eq!([spent(1.2, 0), spent(0.0, 2)], ["$1.20 of $25.00", "no price reported"]);
    assert_eq!(spent(1.2, 1), "$1.20 of $25.00, and 1 unpriced call");
}
