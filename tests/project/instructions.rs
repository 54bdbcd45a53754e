//! What agents are told of a checkout. `tests/run/instructions.test.mjs` compares that with the real hosts.

use std::os::unix::fs::symlink;

use serde_json::json;
use thirdshift::base::hosts::BackEndName;
use thirdshift::project::instructions::{self, Library};
use thirdshift::testing::scene::{Scene, assert_lacks};

use crate::assert_has;

fn standing(scene: &Scene) -> String {
    scene.block_on(instructions::load(&scene.machine(), &scene.dir)).unwrap()
}

fn further(scene: &Scene, back_end: Option<BackEndName>) -> String {
    let machine = scene.machine();
    let library = scene.block_on(Library::read(&machine, &scene.dir, back_end)).unwrap();
    scene.block_on(library.lay_out(&machine)).unwrap()
}

#[test]
fn a_repository_cannot_have_a_file_of_the_users_read_until_they_approve_that() {
    let imports =
        "@~/notes.md @../beside.md @.env @.envrc @prod.env @.git/config @linked.md @CLAUDE.md @docs @nobody\n";
    let token = "TOKEN=secret\n";
    let scene = Scene::new(&[
        ("CLAUDE.md", imports),
        (".env", token),
        (".envrc", token),
        ("prod.env", token),
        ("docs/a.md", "A.\n"),
    ]);
    scene.home.write_all(&[("notes.md", "private notes"), ("shared/rule.md", "private rule")]);
    scene.home.write("shared/skill/SKILL.md", "private skill");
    scene.root.write("beside.md", "private neighbour");
    scene.write(".claude/keep", "");
    symlink(scene.home.path("notes.md"), scene.path("linked.md")).unwrap();
    symlink(scene.home.path("shared"), scene.path(".claude/rules")).unwrap();
    symlink(scene.home.path("shared"), scene.path(".claude/skills")).unwrap();
    assert_lacks(&(standing(&scene) + &further(&scene, None)), r"private|secret|\[core\]");

    let approved = json!({ "projects": { &scene.dir: { "hasClaudeMdExternalIncludesApproved": true } } });
    scene.home.write(".claude.json", approved.to_string());
    let told = standing(&scene);
    assert_eq!(told.matches("private notes").count(), 1);
    assert_has(&told, "private rule");
    assert_lacks(&told, r"secret|\[core\]");
}

#[test]
fn our_own_section_is_left_out_and_what_the_user_added_to_it_stays() {
    let scene = Scene::new(&[("CLAUDE.md", "# Rules\n\nUse tabs.\n")]);
    scene.cli(&["init"]).assert_code(0);
    let written = scene.read("CLAUDE.md");
    assert_has(&written, "Backlogs and indexes");
    assert_eq!(standing(&scene), "## The project's rules, from CLAUDE.md\n\n```\n# Rules\n\nUse tabs.\n```\n\n");

    let reformatted = written.replace("- ", "* ").replace(" rather than", "\n  rather than");
    scene.write("CLAUDE.md", reformatted + "* Bugs name their version.\n");
    assert_has(&standing(&scene), "* Bugs name their version.");
    assert_lacks(&standing(&scene), "tool|FEATURES");
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let rule = "---\npaths:\n  - \"db/**\"\n  - '*.sql'\n---\nCafé rule. @../../more.md\n";
    let scene = Scene::new(&[(".claude/rules/db.md", rule), ("more.md", "More.\n")]);
    let clean = further(&scene, None);
    assert_has(&clean, "rules for files that match db/**, *.sql, from .claude/rules/db.md\n\n```\nCafé rule.");
    assert_has(&clean, "rules for files that match db/**, *.sql, from more.md");
    let windows = format!("\u{feff}{}", rule.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16, rule.trim_end().as_bytes()] {
        scene.write(".claude/rules/db.md", saved);
        assert_eq!(further(&scene, None), clean);
    }
    scene.write(".claude/rules/db.md", b"Caf\xe9 in Latin-1.\n");
    assert_has(&standing(&scene), "in Latin-1.");
}

#[test]
fn ignored_nested_files_count_and_rules_too_long_for_each_prompt_are_copied_and_listed() {
    let long = "Keep the schema in order.\n".repeat(1000);
    let scene = Scene::new(&[(".gitignore", "CLAUDE.local.md\nvendor/\n"), ("db/AGENTS.md", &long)]);
    scene.write_all(&[("web app/CLAUDE.local.md", "Mine.\n"), ("vendor/x/CLAUDE.md", "Theirs.\n")]);
    let told = further(&scene, None);
    assert_has(&told, "rules for files under web app/, from web app/CLAUDE.local.md");
    assert_lacks(&told, "Theirs|Keep the schema");
    let copy = told.lines().find_map(|line| line.strip_prefix("- Rules for files under db/: ")).unwrap();
    assert!(copy.starts_with(&scene.home.path(".cache/thirdshift/")));
    assert_eq!(scene.read(copy), long.trim_end());
}

#[test]
fn the_users_own_file_goes_only_to_its_host_and_only_once() {
    let scene = Scene::without_project();
    let project = scene.home.at("code/app");
    project.init(&[("CLAUDE.md", "Same.\n"), ("AGENTS.md", "Same.\n")]);
    scene.home.write(".claude/CLAUDE.md", "Mine.\n");
    let machine = scene.machine();
    let told = |back_end| {
        let library = scene.block_on(Library::read(&machine, &project.dir, back_end)).unwrap();
        let standing = scene.block_on(instructions::load(&machine, &project.dir)).unwrap();
        scene.block_on(library.lay_out(&machine)).unwrap() + &standing
    };
    let counts = |told: String| ["Mine.", "Same."].map(|text| told.matches(text).count());
    assert_eq!(counts(told(Some(BackEndName::Claude))), [1, 1]);
    assert_eq!(counts(told(Some(BackEndName::Opencode))), [0, 1]);
    assert_eq!(counts(told(None)), [0, 1]);
}
