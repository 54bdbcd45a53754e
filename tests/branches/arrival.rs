//! An item ships when all of its change has arrived, by whatever way, and needs no committed record for that.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

const BRANCH: &str = "thirdshift/one";
const LIST: &str = "list.txt";

/// One is delivered as three commits, which each add a line to one file. None of them holds a record.
fn delivered_in_three_commits() -> (Scene, Vec<String>) {
    let scene = project(CHAIN, &[(LIST, "first\n\n\n\nlast\n")]);
    scene.git(&["switch", "--quiet", "-c", BRANCH]);
    let mut commits = Vec::new();
    for part in 1..=3 {
        scene.write(LIST, format!("{}part {part}\n", scene.read(LIST)));
        scene.commit(&format!("Add part {part}\n\nShips: One"));
        commits.push(scene.tip("HEAD"));
    }
    scene.git(&["switch", "--quiet", "main"]);
    let delivery = json!({
        "format": 1, "key": "one", "title": "One", "run": "run-1", "branch": BRANCH, "prefix": "thirdshift/",
        "head": commits[2], "base": scene.tip("main"), "into": "main", "isEntry": true,
        "record": "docs/plans/project-one-decisions.md",
    });
    scene.write(".git/thirdshift/delivered/one.json", delivery.to_string());
    // So that nothing below is a fast-forward, or leaves the file just as the branch has it.
    scene.write(LIST, "mine\n\n\n\nlast\n");
    scene.commit("Mine");
    (scene, commits)
}

fn would_ship(scene: &Scene) -> Value {
    scene.json(&["ship", "--merged", "--dry-run"])["shipped"].clone()
}

#[test]
fn one_picked_commit_of_three_ships_nothing_and_frees_nothing() {
    let (scene, commits) = delivered_in_three_commits();
    scene.git(&["cherry-pick", &commits[0]]);
    let shipping = scene.json(&["ship", "--merged"]);
    assert_eq!([&shipping["shipped"], &shipping["becameReady"]], [&json!([]), &json!([])]);
    assert_eq!([&shipping["partlyMerged"], &shipping["waiting"]], [&json!(["One"]), &json!([BRANCH])]);

    scene.git(&["cherry-pick", &commits[1], &commits[2]]);
    assert_eq!(would_ship(&scene), json!(["One"]));
}

#[test]
fn a_clone_that_did_not_deliver_the_item_also_waits_for_all_of_its_branch() {
    let (scene, commits) = delivered_in_three_commits();
    scene.remove(".git/thirdshift/delivered/one.json");
    scene.git(&["cherry-pick", &commits[0]]);
    assert_eq!(would_ship(&scene), json!([]));
    scene.git(&["cherry-pick", &commits[1], &commits[2]]);
    assert_eq!(would_ship(&scene), json!(["One"]));
}

#[test]
fn a_squash_in_the_persons_own_words_ships_even_after_later_edits_and_not_after_it_is_backed_out() {
    let (scene, _) = delivered_in_three_commits();
    scene.git(&["merge", "--squash", BRANCH]);
    scene.commit("In my own words");
    let squash = scene.tip("HEAD");
    scene.git(&["branch", "-D", BRANCH]);
    assert_eq!(would_ship(&scene), json!(["One"]));

    scene.write(LIST, scene.read(LIST).replace("part 2", "the second part"));
    scene.commit("Reword");
    assert_eq!(would_ship(&scene), json!(["One"]));

    scene.git(&["reset", "--hard", &squash]);
    scene.git(&["revert", "--no-commit", "HEAD"]);
    scene.commit("Back it out");
    assert_eq!(would_ship(&scene), json!([]));
}

#[test]
fn a_squash_that_the_person_edited_ships_by_its_trailer_unless_it_lacks_the_change() {
    let (scene, _) = delivered_in_three_commits();
    scene.write("other.txt", "\n");
    scene.commit("Something else\n\nShips: One");
    assert_eq!(would_ship(&scene), json!([]));

    scene.git(&["merge", "--squash", BRANCH]);
    scene.write(LIST, scene.read(LIST).replace("part 2", "the second part"));
    scene.git(&["commit", "--all", "--no-edit"]);
    assert_eq!(would_ship(&scene), json!(["One"]));
}

#[test]
fn a_merge_on_a_detached_head_counts_and_a_look_at_the_branch_does_not() {
    let scene = project(CHAIN, &[]);
    scene.git(&["checkout", "--quiet", "--detach"]);
    scene.run(&["One"]).assert_code(0);
    scene.git(&["checkout", "--quiet", "--detach", BRANCH]);
    assert_eq!(would_ship(&scene), json!([]));

    scene.git(&["checkout", "--quiet", "--detach", "main"]);
    scene.git(&["merge", "--quiet", BRANCH]);
    assert_eq!(would_ship(&scene), json!(["One"]));
}

#[test]
fn work_that_has_shipped_here_and_is_not_pushed_is_named_before_a_pull_request_is_begun() {
    let (scene, _) = delivered_in_three_commits();
    scene.root.git(&["clone", "--quiet", "--bare", "project", "origin.git"]);
    scene.git(&["remote", "add", "origin", &scene.root.path("origin.git")]);
    scene.git(&["merge", "--squash", BRANCH]);
    scene.commit("In my own words");
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!(["One"]));
    let digest = || scene.cli(&["run", "Two", "--deliver", "pr"]).stderr;
    assert_matches(&digest(), r"origin/main lacks work that you have merged here \(One\)");
    scene.git(&["push", "--quiet", "origin", "main"]);
    assert_lacks(&digest(), "lacks work");
}

#[test]
fn a_clone_that_merged_only_the_start_of_the_branch_ships_nothing() {
    let (scene, commits) = delivered_in_three_commits();
    scene.remove(".git/thirdshift/delivered/one.json");
    scene.git(&["merge", "--no-edit", &commits[0]]);
    assert_eq!(would_ship(&scene), json!([]));
    scene.git(&["merge", "--no-edit", BRANCH]);
    assert_eq!(would_ship(&scene), json!(["One"]));
}

#[test]
fn work_that_only_removes_lines_has_not_arrived_because_its_file_was_renamed() {
    let scene = project(ALONE, &[(LIST, "kept\ndead\n")]);
    scene.cast(Cast::writing(&[(LIST, "kept\n")]));
    scene.run(&["One"]).assert_code(0);
    scene.git(&["mv", LIST, "renamed.txt"]);
    scene.commit("Rename");
    assert_eq!(would_ship(&scene), json!([]));
}
