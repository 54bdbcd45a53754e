//! Work that was begun in one place, and goes on after the repository was moved or copied.

use serde_json::json;
use thirdshift::testing::scene::projects::{modules, sums};
use thirdshift::testing::scene::*;

/// A night that was killed while its builder had written `half.js`.
fn half_built() -> Scene {
    let scene = modules::project(modules::CHAIN, &[]);
    scene.cast(Cast::writing(&[("half.js", "\n")]));
    let running = scene.start_night(&["--all"]);
    scene.wait_for_call("builder");
    scene.kill(&running);
    scene.cast(modules::builders(modules::CHAIN));
    scene
}

#[track_caller]
fn finish_night_in(scene: &Scene, place: &Dir, args: &[&str]) {
    let night = scene.json(&[&["-C", &place.dir, "night"], args].concat());
    assert_eq!(night.assert_code(0).fates(), json!({ "One": "delivered", "Two": "delivered" }));
    assert_matches(&place.shown("thirdshift/two", "one.js"), "one");
}

#[test]
fn a_night_goes_on_in_a_moved_repository_with_what_its_builder_had_written() {
    let moves: [&[&str]; 2] = [&["project", "elsewhere"], &["project", "project-worktrees", "elsewhere"]];
    for moved in moves {
        let scene = half_built();
        scene.root.write("elsewhere/.keep", "");
        scene.root.exec("mv", moved);
        let place = scene.root.at("elsewhere/project");
        finish_night_in(&scene, &place, &["--resume"]);
        assert!(place.changed("thirdshift/one").contains(&"half.js".into()));
        assert!(!scene.root.exists("project"));
    }
}

#[test]
fn a_night_in_a_copy_leaves_the_original_as_it_was_and_both_finish() {
    let copies: [&[&str]; 2] = [&["-a", "project", "elsewhere"], &["-a", "project", "project-worktrees", "elsewhere"]];
    for copied in copies {
        let scene = half_built();
        scene.root.write("elsewhere/.keep", "");
        scene.root.exec("cp", copied);
        let digest =
            || scene.root.exec("sh", &["-c", "find project project-worktrees -type f -exec cksum {} + | sort"]);
        let before = digest();
        finish_night_in(&scene, &scene.root.at("elsewhere/project"), &["--resume"]);
        assert_eq!(digest(), before);
        finish_night_in(&scene, &scene, &["--resume"]);
    }
}

#[test]
fn a_project_below_the_top_is_found_again_after_two_moves() {
    let config = sums::config(json!({ "commands": { "app": { "test": "test -f spec.md" } } }));
    let scene = sums::project(&[("app/spec.md", "# Sums\n\nAdd.\n"), ("app/.claude/thirdshift.json", &config)]);
    scene.run(&["spec.md", "--rigor", "light", "--max-calls", "1", "-C", "app"]).assert_code(4);
    scene.root.exec("mv", &["project", "second"]);
    scene.json(&["-C", "../second", "run", "--resume"]).assert_code(4);
    scene.root.exec("mv", &["second", "third"]);
    let summary = scene.json(&["-C", "../third", "run", "--resume", "--max-calls", "9"]);
    summary.assert_ended(0, "approved");
    assert!(scene.root.at("third").changed(summary.text("branch")).contains(&"app/sum.js".into()));
}

#[test]
fn a_review_that_goes_on_in_a_copy_hands_its_fix_to_the_copy() {
    let document = Defect::new("spec.md", "fast", "in constant time");
    for (args, file, defect) in
        [(&["review", "code"][..], "sum.js", sums::DEFECT), (&["review", "spec", "spec.md"], "spec.md", document)]
    {
        let scene = sums::project(&[]);
        let flawed = format!("# Sums\n\n{}\n", defect.bad);
        scene.write(file, &flawed);
        // It finds nothing, and leaves a yes to the project's checks.
        scene.write("other.js", sums::GOOD);
        scene.cli_answering(&["review", "code", "other.js"], &["Yes"]).assert_code(0);
        scene.forget_calls();
        scene.cast(Cast::writing(&[]).finding(defect));
        let running = scene.start(args);
        scene.wait_for_call("reviewer");
        scene.kill(&running);
        scene.root.exec("cp", &["-a", "project", "copy"]);
        scene.cli(&["-C", "../copy", "review", "--resume"]).assert_code(0);
        assert!(scene.root.at("copy").read(file).contains(defect.good));
        assert_eq!(scene.read(file), flawed);
    }
}
