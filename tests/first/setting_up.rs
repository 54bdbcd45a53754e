//! What `add` and `onboard` write, and a command that fails its trial.

use serde_json::{Value, json};
use thirdshift::testing::scene::*;

use crate::support::*;

const CONFIG: &str = ".claude/thirdshift.json";

fn new_files(scene: &Scene) -> String {
    scene.git(&["status", "--porcelain", "--untracked-files"])
}

fn commands(scene: &Scene) -> Vec<Value> {
    column(&scene.json(&["run", "-m", SENTENCE, "--dry-run"])["terms"]["routine"]["checks"], "line")
}

#[test]
fn add_starts_a_backlog_with_the_one_file_that_it_needs() {
    let scene = fresh_project(&[("src/main.sh", "")]);
    scene.cli(&["add", "bug", "Crash", "--dry-run"]).assert_code(0);
    scene.cli(&["add", "bug", "Crash", "--requires", "Nothing like it"]).assert_code(2);
    assert_eq!(new_files(&scene), "");

    scene.cli(&["-C", "src", "add", "bug", "Crash"]).assert_code(0);
    assert_eq!(new_files(&scene), "?? .claude/BUGS.md");
    assert_matches(&scene.cli(&["ready"]).assert_code(0).stdout, "Crash");
    scene.cli(&["lint"]).assert_code(0);
    scene.cli(&["ship", "Crash"]).assert_code(0);
    assert_eq!(scene.list(".claude"), ["BUGS.md", "BUGS_HISTORY.md"]);
}

#[test]
fn onboard_writes_no_guess_so_the_project_can_still_change() {
    let scene = fresh_project(&[]);
    scene.git(&["remote", "add", "origin", "https://github.com/o/r.git"]);
    assert_matches(&scene.cli(&["onboard", "--yes"]).assert_code(0).stdout, "`tracker = github` would take");
    assert_eq!(new_files(&scene), format!("?? {CONFIG}"));
    assert_eq!(scene.read_json(CONFIG), json!({ "configVersion": 3, "commands": { "project": { "detect": true } } }));

    scene.write("Makefile", "lint:\n\ttrue\ncheck:\n\ttrue\n");
    assert_eq!(commands(&scene), ["make lint", "make check"]);
    scene.cli(&["onboard", "--yes", "--set", "test=sh -n greet.sh"]).assert_code(0);
    assert_eq!(commands(&scene), ["make lint", "sh -n greet.sh"]);
    scene.cli(&["onboard", "--yes", "--set", "lint=none"]).assert_code(0);
    assert_eq!(commands(&scene), ["sh -n greet.sh"]);
}

#[test]
fn one_packages_command_is_corrected_alone() {
    let package = r#"{ "scripts": { "test": "node --test" } }"#;
    let scene = Scene::new(&[("api/package.json", package), ("web/package.json", package)]);
    scene.cli(&["onboard", "--yes", "--set", "api=cd api && node --test"]).assert_code(0);
    assert_eq!(commands(&scene), ["cd api && node --test", "cd web && npm run test"]);
    assert_matches(&scene.cli(&["onboard", "--yes", "--set", "packages=none"]).stdout, "There is no check");
}

#[test]
fn a_failed_trial_shows_its_cause_in_a_few_lines_and_the_corrected_command_works() {
    let noisy = "test:\n\t@seq -f 'ok %g' 200; echo 'Error: no module named greeting'; seq -f 'at line %g' 40; false\n";
    for command in [&["run", "-m", SENTENCE][..], &["night", "-m", SENTENCE, "--for", "8h"]] {
        let scene = fresh_project(&[("Makefile", noisy)]);
        let failed = scene.cli_answering(command, &["yes"]).assert_code(2).to_string();
        let (_, told) = failed.split_once("Before any work, test failed").expect(&failed);
        assert_matches(told, r"(?s)test: make test.*no module named greeting.*exited with 2.*onboard --set .test=");
        assert!(told.lines().count() < 20, "{told}");
        assert_matches(&scene.read(".git/thirdshift/trial.log"), "at line 40");
        assert!(scene.calls().is_empty());

        scene.cli(&["onboard", "--yes", "--set", "test=sh -n greet.sh"]).assert_code(0);
        assert_matches(&scene.cli_answering(command, &["yes"]).assert_code(0).stderr, "test: sh -n greet.sh");
    }
}

#[test]
fn the_digest_names_a_part_that_no_check_covers() {
    let web = r#"{ "scripts": { "test": "node --test" } }"#;
    let config = r#"{ "commands": { "app": { "test": "cd web && npm test" } } }"#;
    let scene = Scene::new(&[("web/package.json", web), ("api/go.mod", ""), ("api/main.go", ""), (CONFIG, config)]);
    assert_matches(&scene.cli(&["run", "-m", SENTENCE]).stderr, "Unchecked  api/");
}
