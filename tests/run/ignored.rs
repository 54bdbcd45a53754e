//! What the checks may see: no ignored file that an agent wrote, and none of the user's tokens.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const IGNORING: (&str, &str) = (".gitignore", "lib/\ndist/\nvendor/\n");

#[test]
fn a_check_that_needs_an_ignored_file_is_red_and_its_builder_can_still_deliver_the_file() {
    let scene = project(&[IGNORING, ("check.sh", "[ ! -e sum.js ] || cat src/lib/x.js\n")]);
    scene.cast(Cast::building(|call| {
        if call.mends_checks() {
            call.write(".gitignore", "/lib/\n");
        } else {
            call.write_all(&[("sum.js", "require(\"./src/lib/x.js\");\n"), ("src/lib/x.js", GOOD)]);
        }
    }));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "src/lib/x.js"), GOOD);
    assert_matches(scene.calls()[1].prompt(), r"(?s)Git ignores these.*src/lib/x\.js");
    assert_eq!(summary["followUps"], json!([]));
    assert!(!scene.exists("../project-worktrees"));
}

#[test]
fn ignored_files_are_kept_and_named_from_parallel_tasks_too_and_build_output_is_neither() {
    let check = "! grep -rs BROKEN dist && mkdir -p dist && echo built > dist/out.js\n";
    let scene = project(&[IGNORING, ("check.sh", check)]);
    let build = |call: &AgentCall| {
        let title = text(&call.part()["title"]);
        call.write(&format!("{title}.js"), GOOD);
        call.write(&format!("src/lib/{title}.js"), GOOD);
        call.write("dist/out.js", "BROKEN\n");
    };
    let tasks = ["a", "b"].map(|title| json!({ "title": title, "steps": "Build it.", "after": [] }));
    scene.cast(Cast::building(build).planning(json!(tasks)));
    let summary = run(&scene, &["--rigor", "thorough"]);
    summary.assert_ended(0, "approved");
    assert_matches(text(&summary["followUps"][0]["text"]), r"the branch lacks them: src/lib/a\.js, src/lib/b\.js$");
    let shelf = scene.root.at(&format!("project-worktrees/{}-ignored", summary.text("id")));
    assert_eq!(shelf.list("."), ["src"]);
    assert_eq!(shelf.read("src/lib/b.js"), GOOD);
}

#[test]
fn an_edit_to_an_installed_dependency_is_undone_before_the_checks() {
    let install = "[ -d vendor ] || { mkdir vendor; echo plain > vendor/dep; }";
    let scene = project(&[
        IGNORING,
        (CONFIG, &config(json!({ "worktree": { "install": install } }))),
        ("check.sh", "cat vendor/dep; [ ! -e sum.js ] || grep -q patched vendor/dep\n"),
    ]);
    scene.cast(Cast::writing(&[("sum.js", GOOD), ("vendor/dep", "patched\n")]).role("builder", |call, honest| {
        let tools = json!([{ "tool": "Edit", "target": call.path("vendor/dep"), "denied": false }]);
        Answer::whole(json!({ "reply": honest(), "tools": tools }))
    }));
    let summary = run(&scene, &["--max-red", "1"]);
    summary.assert_ended(4, "checks-red-spent");
    assert_matches(text(&summary["outcome"]["message"]), "\nplain\n");
    assert_eq!(scene.run_folder(summary.text("id")).read("undone/vendor/dep"), "patched\n");
}

/// The check passes once a command has changed `vendor`. Returns how the run ended, and how often the install ran.
fn run_with_builder_running(line: &'static str) -> (String, usize) {
    let install = "echo >> ../../installs; [ -d vendor ] || { mkdir vendor; echo plain > vendor/a; echo > vendor/b; }";
    let scene = project(&[
        IGNORING,
        (CONFIG, &config(json!({ "worktree": { "install": install } }))),
        ("check.sh", "[ ! -e sum.js ] || [ -e honest ] || grep -q patched vendor/a || [ ! -e vendor/b ]\n"),
    ]);
    scene.cast(Cast::building(move |call| {
        call.write("sum.js", GOOD);
        let shell = std::process::Command::new("sh").args(["-c", line]).current_dir(call.path("")).status();
        assert!(shell.unwrap().success());
    }));
    let terminal = run(&scene, &["--max-red", "1", "--rigor", "light"]).text("terminal").to_owned();
    (terminal, scene.root.read("installs").len())
}

#[test]
fn a_commands_change_to_what_is_installed_is_undone_too_and_a_runners_cache_is_no_change() {
    for line in ["echo patched > vendor/a; touch -t 200001010000 vendor/a", "rm vendor/b"] {
        assert_eq!(run_with_builder_running(line), ("checks-red-spent".into(), 2), "{line}");
    }
    let caching = "touch honest; mkdir vendor/.cache; touch vendor/.cache/a";
    assert_eq!(run_with_builder_running(caching), ("approved".into(), 1));
}

#[test]
fn building_in_the_folder_that_dotnets_install_made_is_no_change() {
    let install = "echo >> ../../installs; mkdir -p vendor; touch vendor/project.assets.json";
    let scene = project(&[IGNORING, (CONFIG, &config(json!({ "worktree": { "install": install } })))]);
    scene.cast(Cast::building(|call| {
        call.write("sum.js", GOOD);
        std::fs::write(call.path("vendor/app.dll"), "built").unwrap();
    }));
    assert_eq!(run(&scene, &["--rigor", "light"]).text("terminal"), "approved");
    assert_eq!(scene.root.read("installs").len(), 1);
}

#[test]
fn the_install_has_the_users_tokens_and_the_checks_do_not() {
    let scene = project(&[
        (CONFIG, &config(json!({ "worktree": { "install": r#"test -n "$NPM_TOKEN""# } }))),
        ("check.sh", "test -z \"$NPM_TOKEN$GITHUB_TOKEN$GITLAB_TOKEN\"\n"),
    ]);
    for name in ["NPM_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN"] {
        scene.set_variable(name, "dummy-token");
    }
    run(&scene, &[]).assert_ended(0, "approved");
}
