//! What a crash leaves lying about, and what becomes of state that no spare can restore.

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::system::store::spare_of;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

/// A night that was killed in its first call to this role, and the id of that call's run.
fn killed_during(graph: Graph, role: &str) -> (Scene, String) {
    let scene = project(graph, &[]);
    scene.cast(costly(graph));
    let running = scene.start_night(&["--all"]);
    scene.wait_for_call(role);
    scene.pass(SignedDuration::from_secs(5));
    scene.kill(&running);
    let run = scene.list(".git/thirdshift/runs").pop().unwrap();
    (scene, run)
}

fn empty_with_its_spare(folder: &Dir, file: &str) {
    folder.write(file, "");
    folder.write(&spare_of(&folder.path(file)), "");
}

/// Resumes a night of one item, and gives its lines about repairs.
#[track_caller]
fn resume_to_delivery(scene: &Scene) -> String {
    let night = scene.json(&["night", "--resume"]);
    assert_eq!(night.assert_code(0).fates(), json!({ "One": "delivered" }));
    format!("{}\n{}", night["repairs"], night.stderr)
}

#[test]
fn the_locks_of_a_killed_git_are_removed_and_the_report_says_so() {
    let (scene, run) = killed_during(ALONE, "builder");
    let locks = [
        format!(".git/worktrees/{run}/index.lock"),
        format!(".git/worktrees/{run}/HEAD.lock"),
        format!(".git/refs/thirdshift/{run}/tip.lock"),
        ".git/refs/heads/thirdshift/one.lock".into(),
        ".git/packed-refs.lock".into(),
    ];
    let users_own = [".git/index.lock", ".git/refs/heads/main.lock"];
    for lock in locks.iter().map(String::as_str).chain(users_own) {
        scene.write(lock, "");
    }
    resume_to_delivery(&scene);
    let report = scene.cli(&["report"]).stdout;
    for lock in locks {
        assert!(report.contains(&format!("{lock}. It was removed.")) && !scene.exists(&lock), "{lock}:\n{report}");
    }
    assert!(users_own.iter().all(|lock| scene.exists(lock)));
}

#[test]
fn a_lock_that_a_live_git_gives_back_is_only_waited_for() {
    let (scene, run) = killed_during(ALONE, "builder");
    let lock = format!(".git/worktrees/{run}/index.lock");
    scene.write(&lock, "");
    let running = scene.start(&["night", "--resume", "--json"]);
    scene.pass(SignedDuration::from_secs(2));
    assert!(scene.exists(&lock));
    scene.remove(&lock);
    assert_eq!(scene.finish(&running).assert_code(0)["repairs"], json!([]));
}

#[test]
fn a_worktree_that_is_missing_or_half_listed_is_made_again() {
    for lost in ["../project-worktrees/ID", ".git/worktrees/ID/HEAD", ".git/worktrees/ID"] {
        let (scene, run) = killed_during(ALONE, "reviewer");
        scene.remove(&lost.replace("ID", &run));
        assert_matches(&resume_to_delivery(&scene), "taken off git's list|was no worktree any more");
        assert_eq!(built(&scene), ["one"], "{lost}");
    }
    for emptied in ["commondir", "gitdir", "index"] {
        let (scene, run) = killed_during(ALONE, "reviewer");
        scene.write(&format!(".git/worktrees/{run}/{emptied}"), "");
        assert_matches(&resume_to_delivery(&scene), "The worktree");
        assert_eq!(built(&scene), ["one"], "{emptied}");
    }
}

#[test]
fn a_missing_worktree_does_not_hold_its_branch_against_a_new_run_and_the_users_own_stays_listed() {
    let (scene, _) = killed_during(ALONE, "builder");
    scene.git(&["worktree", "add", "--detach", "../review-notes"]);
    for folder in ["project-worktrees", "review-notes"] {
        scene.root.remove(folder);
    }
    scene.run(&["One", "--max-usd", "9"]).assert_ended(0, "approved");
    assert_eq!(scene.list(".git/worktrees"), ["review-notes"]);
}

#[test]
fn spending_that_the_journals_have_lost_is_assumed_spent() {
    let (scene, _) = killed_during(ALONE, "reviewer");
    for id in scene.list(".git/thirdshift/runs") {
        empty_with_its_spare(&scene.run_folder(&id), "journal.jsonl");
    }
    let night = scene.json(&["night", "--resume"]);
    assert_eq!(night.fates(), json!({ "One": "delivered" }));
    assert!(
        night["spent"]["usd"].as_f64() > Some(2.0) && night.item("One")["spent"]["usd"].as_f64() > Some(2.0),
        "{night}"
    );
    assert_matches(&night["repairs"].to_string(), r"has lost lines. It is taken to have spent 2 calls, \$2.00");
}

#[test]
fn a_run_that_is_damaged_beyond_repair_stops_only_its_own_item_and_a_new_night_takes_that() {
    for file in ["state.json", "input.json"] {
        let (scene, run) = killed_during(APART, "builder");
        empty_with_its_spare(&scene.run_folder(&run), file);
        let night = scene.json(&["night", "--resume"]);
        assert_eq!(night.assert_code(1).fates(), json!({ "One": "parked", "Two": "delivered" }), "{file}");
        assert_matches(text(&night.item("One")["why"]), &format!("{file} is missing, or was damaged"));
        assert!(scene.run_folder(&run).exists(&format!("{file}.damaged")));
        scene.cli(&["report"]).assert_code(0);
        assert_eq!(scene.night(&["--all"]).assert_code(0).fates()["One"], "delivered", "{file}");
        assert!(!scene.root.exists("project-worktrees"));
    }
}

#[test]
fn small_files_that_are_damaged_beyond_repair_are_set_aside() {
    for file in ["slots/1.json", "latest/one.json", "unread-night.json", "runs/ID/summary.json"] {
        let (scene, run) = killed_during(ALONE, "builder");
        empty_with_its_spare(&scene.at(".git/thirdshift"), &file.replace("ID", &run));
        resume_to_delivery(&scene);
        scene.cli(&["report"]).assert_code(0);
    }
}

#[test]
fn a_spare_never_brings_back_an_agreement_that_was_withdrawn() {
    let (scene, _) = killed_during(ALONE, "builder");
    scene.cli(&["agree", "--revoke", "One"]).assert_code(0);
    assert_eq!(scene.at(".git/thirdshift/agreements").files(), [""; 0]);
    assert_eq!(scene.json(&["night", "--resume"]).fates(), json!({ "One": "held" }));
}
