//! Work in repositories as people have them, and what `doctor` and the rehearsal say where it cannot be done.

use serde_json::json;
use thirdshift::testing::ScriptedRun;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

#[track_caller]
fn assert_named_beforehand(scene: &Scene, pattern: &str) {
    assert_matches(&scene.cli(&["doctor"]).stdout, pattern);
    assert_matches(&scene.json(&["night", "--rehearse"])["stalls"].to_string(), pattern);
}

fn builders_folder(scene: &Scene) -> String {
    scene.calls_to("builder").pop().expect("a builder was called").dir.clone()
}

#[test]
fn worktrees_go_among_the_users_data_when_they_cannot_go_beside_the_repository() {
    let scene = project(&[]);
    // A file in the way stops even root, whom no permission does.
    scene.root.write("project-worktrees", "");
    run(&scene, &[]).assert_ended(0, "approved");
    assert_matches(&builders_folder(&scene), "/home/.local/share/thirdshift/project-worktrees/run-");
    assert!(!scene.home.exists(".local/share/thirdshift/project-worktrees"));
}

#[test]
fn the_users_setting_places_the_worktrees_and_second_shifts_variable_beats_it() {
    let scene = project(&[]);
    scene.set_user_config(json!({ "worktreeRoot": "~/fast" }));
    let started = scene.start_run(&["Add sums", "--rigor", "light"]);
    assert_matches(&scene.wait_for_call("builder").dir, "/home/fast/project-worktrees/run-");
    scene.kill(&started);

    // Work that has begun stays where it is.
    scene.set_variable("RUN_WORKTREE_ROOT", ".trees");
    resume(&scene, &[]).assert_ended(0, "approved");
    assert_matches(&builders_folder(&scene), "/home/fast/project-worktrees/run-");

    scene.git(&["branch", "-D", BRANCH]);
    scene.start_run(&["Add sums", "--rigor", "light"]);
    assert_matches(&scene.wait_for_call("builder").dir, "/project/.trees/run-");
    assert_eq!(scene.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_place_for_worktrees_that_cannot_be_written_is_named_with_its_setting() {
    let scene = project(&[]);
    scene.set_user_config(json!({ "worktreeRoot": scene.path("README.md") }));
    let pattern = "Cannot make worktrees in .*README.md.*Set worktreeRoot in";
    assert_named_beforehand(&scene, pattern);
    assert_matches(text(&run(&scene, &[]).assert_ended(2, "env-worktree")["outcome"]["message"]), pattern);
}

#[test]
fn a_worktree_that_loses_its_git_file_never_reaches_a_repository_above() {
    for is_removed in [false, true] {
        let scene = project(&[]);
        scene.root.git(&["init", "--quiet"]);
        scene.root.write("private.txt", "\n");
        let project = scene.project.clone();
        scene.cast(Cast::building(move |call| {
            if is_removed {
                project.git(&["worktree", "remove", "--force", &call.dir]);
            } else {
                call.remove(".git");
            }
            call.write("sum.js", GOOD);
        }));
        run(&scene, &[]);
        assert_eq!(scene.root.git(&["ls-files"]), "");
        assert_eq!(scene.root.git(&["for-each-ref"]), "");
        assert!(scene.root.exists("private.txt"));
    }
}

#[test]
fn a_branch_named_thirdshift_changes_the_names_of_ours() {
    let scene = project(&[]);
    scene.git(&["branch", "thirdshift"]);
    let night = scene.night(&["Add sums", "--rigor", "light"]);
    assert_eq!(column(&night.assert_code(0)["merge"], "branch"), ["thirdshift-add-sums"]);
    scene.git(&["merge", text(&night["trial"]["branch"])]);
    assert_eq!(scene.json(&["ship", "--merged"])["shipped"], json!(["Add sums"]));
}

#[test]
fn git_crypt_shows_the_checks_its_files_and_encrypts_new_ones() {
    let attributes = "*.secret filter=git-crypt diff=git-crypt\n";
    let scene = project(&[(".gitattributes", attributes), ("check.sh", "grep -q swordfish old.secret\n")]);
    scene.exec("git-crypt", &["init"]);
    scene.write("old.secret", "swordfish\n");
    scene.commit("Add a secret");
    scene.cast(Cast::writing(&[("sum.js", GOOD), ("new.secret", "marlin\n")]));
    run(&scene, &[]).assert_ended(0, "approved");
    assert!(scene.git(&["cat-file", "blob", &format!("{BRANCH}:new.secret")]).starts_with("\0GITCRYPT"));
    assert_lacks(&scene.changed(BRANCH).join(" "), "old.secret");

    std::fs::rename(scene.path(".git/git-crypt"), scene.root.path("keys")).expect("the keys are there");
    assert_named_beforehand(&scene, "git-crypt has no key");
    scene.git(&["config", "filter.git-crypt.smudge", "/nowhere/git-crypt smudge"]);
    assert_named_beforehand(&scene, "/nowhere/git-crypt`, which cannot be run");
}

#[test]
fn a_review_in_a_sparse_checkout_takes_no_absent_file_for_deleted() {
    let scene = project(&[("far/old.js", GOOD), ("near/old.js", GOOD)]);
    scene.git(&["sparse-checkout", "init", "--cone"]);
    scene.git(&["sparse-checkout", "set", ".claude", "near"]);
    scene.write_all(&[("near/old.js", FLAWED), ("outside/new.js", GOOD)]);
    scene.cli(&["review", "code", "--no-fix"]).assert_code(0);
    let reviewer = &scene.calls()[0];
    let headers: Vec<&str> = reviewer.shared().lines().filter(|line| line.starts_with("diff --git ")).collect();
    assert_eq!(headers, ["diff --git a/near/old.js b/near/old.js", "diff --git a/outside/new.js b/outside/new.js"]);
    assert!(!scene.exists("far/old.js"));
}

#[test]
fn a_run_from_a_sparse_checkout_has_every_file() {
    let scene = project(&[("far/old.js", GOOD), ("check.sh", "test -e far/old.js\n")]);
    scene.git(&["sparse-checkout", "init", "--cone"]);
    scene.git(&["sparse-checkout", "set", ".claude"]);
    scene.cast(Cast::writing(&[("far/new.js", GOOD)]));
    run(&scene, &[]).assert_ended(0, "approved");
    let changed = scene.changed(BRANCH).join(" ");
    assert_matches(&changed, "far/new.js");
    assert_lacks(&changed, "far/old.js");
}

#[test]
fn no_attribute_hides_a_line_from_the_reviewer() {
    let scene = project(&[(".gitattributes", "* -diff\n")]);
    run(&scene, &[]).assert_ended(0, "approved");
    assert!(scene.last_call().shared().contains(&format!("+{GOOD}")));
}

#[test]
fn a_remote_that_cannot_be_read_does_not_make_main_its_default_branch() {
    let scene = project(&[]);
    scene.git(&["remote", "add", "origin", &scene.project.dir]);
    scene.fake(|command| {
        let asks_for_the_default = command.argv.iter().any(|word| word == "--symref");
        asks_for_the_default.then(|| ScriptedRun { code: 128, stderr: "fatal: timed out".into(), ..Default::default() })
    });
    let refused = scene.json(&["run", "Add sums", "--deliver", "pr", "--dry-run"]);
    assert_matches(refused.assert_ended(2, "env-base-unreadable").text("error"), "timed out");
}
