//! A night that could not do its work says so: in its exit code, its report and its notice.

use serde_json::json;
use thirdshift::testing::ScriptedRun;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

fn notifying(graph: Graph) -> Scene {
    let scene = project(graph, &[]);
    scene.set_user_config(json!({ "notify": r#"echo "$THIRDSHIFT_EVENT $THIRDSHIFT_MESSAGE" > "$HOME/notified""# }));
    scene
}

#[test]
fn a_git_error_fails_the_night_and_is_no_outage() {
    let scene = notifying(CHAIN);
    let running = scene.start_night(&["--all", "--json"]);
    scene.wait_for_call("builder");
    let full = ScriptedRun { code: 128, stderr: "fatal: No space left on device\n".into(), ..ScriptedRun::default() };
    scene.fake(move |command| command.argv.contains(&"add".to_owned()).then(|| full.clone()));
    let night = scene.finish(&running);
    assert_eq!(night.assert_code(1).fates(), json!({ "One": "unfinished", "Two": "waiting" }));
    assert_matches(text(&night.item("One")["why"]), "No space left on device");
    assert_lacks(&night.stdout, "(?i)outage|provider");
    assert_matches(&scene.home.read("notified"), "^needs-person .*: 0 delivered, 1 failed, 1 not started");
    assert_matches(&scene.cli(&["report"]).stdout, "(?s)Failed.*One .*No space left on device");

    scene.fake(|_| None);
    let resumed = scene.json(&["night", "--resume"]);
    assert_eq!(resumed.assert_code(0).fates(), json!({ "One": "delivered", "Two": "delivered" }));
    assert_eq!(built(&scene), ["one", "two"]);
    assert_matches(&scene.home.read("notified"), "^ended ");
}

#[test]
fn a_provider_that_never_comes_back_fails_the_night() {
    let scene = notifying(ALONE);
    let overloaded = json!({ "error": { "status": 529, "message": "Overloaded" } });
    scene.cast(builders(ALONE).role("*", move |_, _| Answer::whole(overloaded.clone())));
    assert_eq!(scene.night(&["--all", "--for", "1h"]).assert_code(1).fates(), json!({ "One": "unfinished" }));
    assert_matches(&scene.home.read("notified"), "^needs-person .*1 failed");
}

#[test]
fn a_night_that_cannot_record_its_end_still_notifies() {
    let scene = notifying(ALONE);
    let running = scene.start_night(&["--all"]);
    scene.wait_for_call("builder");
    let id = scene.list(".git/thirdshift/runs").remove(0);
    scene.run_folder(&id).write("result.txt/in-the-way", "");
    scene.finish(&running).assert_code(2);
    assert_matches(&scene.home.read("notified"), "^needs-person .*result.txt");
}
