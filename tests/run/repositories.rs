//! Repositories as people really have them: submodules, links, sparse checkouts, generated files and unusual settings.

use std::os::unix::fs::symlink;

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

fn also_writing(files: &[(&str, &str)]) -> Cast {
    Cast::writing(&[&[("sum.js", GOOD)], files].concat())
}

/// A check that passes on the base, and on the change only if `condition` holds.
fn needing(condition: &str) -> String {
    format!("[ ! -e sum.js ] || {condition}\n")
}

/// Commits a submodule at `lib`, whose `l.js` says "old".
fn add_submodule(scene: &Scene) {
    let origin = scene.root.at("lib");
    origin.init(&[("l.js", "old\n")]);
    scene.git(&["-c", "protocol.file.allow=always", "submodule", "add", &origin.dir, "lib"]);
    scene.commit("Add lib");
}

#[test]
fn what_the_set_up_made_stays_local_when_an_agent_rewrites_gitignore_and_work_beside_it_is_delivered() {
    let set_up = "echo KEY=1 > .env; mkdir -p node_modules/x db; touch node_modules/x/i.js db/dev.sqlite";
    let scene = project(&[
        (".gitignore", ".env\nnode_modules/\n"),
        ("config/app.yml", "old\n"),
        (CONFIG, &config(json!({ "worktree": { "setUp": set_up, "copy": ["config"] } }))),
    ]);
    scene.cast(also_writing(&[(".gitignore", "!.env\n"), ("db/schema.sql", "x\n"), ("config/app.yml", "new\n")]));
    scene.write("config/master.key", "k");
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), [".gitignore", "config/app.yml", "db/schema.sql", "sum.js"]);
}

#[test]
fn no_check_sees_an_edit_inside_a_submodule_and_it_is_kept() {
    let checked_out = "git -c protocol.file.allow=always submodule update --init; touch lib/built";
    for (set_up, seen) in [("true", "No such file"), (checked_out, "\nold\n")] {
        let scene = project(&[
            (CONFIG, &config(json!({ "worktree": { "setUp": set_up } }))),
            ("check.sh", &needing("{ cat lib/l.js; grep -q new lib/l.js; }")),
        ]);
        scene.cast(also_writing(&[("lib/l.js", "new\n")]));
        add_submodule(&scene);
        let summary = run(&scene, &["--max-red", "1"]);
        summary.assert_ended(4, "checks-red-spent");
        assert_matches(text(&summary["outcome"]["message"]), seen);
        let told = summary["followUps"].as_array().unwrap().iter().filter(|one| one["source"] == "submodule");
        assert_eq!(
            told.map(|one| text(&one["text"])).collect::<Vec<_>>(),
            ["An agent changed lib/l.js, inside a submodule, so the branch lacks that"]
        );
        assert_eq!(scene.run_folder(summary.text("id")).read("undone/lib/l.js"), "new\n");
    }
}

#[test]
fn a_scaffolded_repository_is_delivered_as_files_whatever_the_users_git_settings_and_cone() {
    let scene = project(&[(CONFIG, &config(json!({ "commands": { "app": { "test": "test -e lib" } } })))]);
    scene.cast(Cast::building(|call| {
        call.at("app").init(&[("x.js", GOOD)]);
        call.write("empty/y.js", GOOD);
        call.git(&["init", "-q", "empty"]);
    }));
    add_submodule(&scene);
    scene.git(&["sparse-checkout", "set", ".claude"]);
    for key in ["submodule.recurse", "core.autocrlf", "core.safecrlf"] {
        scene.git(&["config", key, "true"]);
    }
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), ["app/x.js", "empty/y.js"]);
}

#[test]
fn a_review_sees_a_new_file_outside_a_sparse_checkouts_cone_and_takes_no_absent_one_for_deleted() {
    let scene = project(&[("far/old.js", GOOD)]);
    scene.git(&["sparse-checkout", "set", "--sparse-index", ".claude"]);
    scene.write("near/new.js", GOOD);
    scene.cli(&["review", "code", "--no-fix"]).assert_code(0);
    let reviewer = &scene.calls()[0];
    let headers: Vec<&str> = reviewer.shared().lines().filter(|line| line.starts_with("diff --git ")).collect();
    assert_eq!(headers, ["diff --git a/near/new.js b/near/new.js"]);
}

#[test]
fn a_python_dependency_is_installed_before_the_checks_wherever_it_is_declared() {
    for manifest in ["setup.cfg", "Pipfile"] {
        let scene = project(&[
            ("setup.cfg", ""),
            ("Pipfile", ""),
            ("check.sh", &needing("grep new installed")),
            (CONFIG, &config(json!({ "worktree": { "install": "cat setup.cfg Pipfile > installed" } }))),
        ]);
        scene.cast(also_writing(&[(manifest, "new\n")]));
        run(&scene, &[]).assert_ended(0, "approved");
    }
}

#[test]
fn stale_generated_code_is_red_and_a_lockfile_that_the_install_rewrote_is_delivered() {
    let generate = json!({ "name": "generate", "commands": ["cp schema generated"] });
    let app = json!({ "test": "cmp schema generated", "lanes": [generate] });
    let scene = project(&[
        ("schema", "1\n"),
        ("generated", "1\n"),
        ("package.json", "{}\n"),
        ("yarn.lock", "{}\n"),
        (
            CONFIG,
            &config(json!({ "commands": { "app": app }, "worktree": { "install": "cp package.json yarn.lock" } })),
        ),
    ]);
    scene.cast(Cast::building(|call| {
        if call.mends_checks() {
            call.write("generated", "2\n");
        } else {
            call.write_all(&[("schema", "2\n"), ("package.json", "{\"v\":2}\n")]);
        }
    }));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_matches(scene.calls()[1].prompt(), r"The set-up rewrites generated\.");
    assert_eq!([scene.shown(BRANCH, "generated"), scene.shown(BRANCH, "yarn.lock")], ["2\n", "{\"v\":2}\n"]);
}

#[test]
fn a_packages_weakened_script_is_flagged_and_no_attribute_hides_a_change_from_the_reviewer() {
    let manifest = |test: &str| json!({ "scripts": { "test": test } }).to_string();
    let scene = project(&[
        (CONFIG, &config(json!({ "commands": { "app": { "test": "echo test" } } }))),
        ("api/package.json", &manifest("node t.js")),
    ]);
    scene.cast(also_writing(&[("api/package.json", &manifest("true")), (".gitattributes", "* -diff\n")]));
    assert_eq!(
        run(&scene, &[])["flags"],
        json!(["api/package.json: the script `test`, which a check runs, was changed"])
    );
    assert!(scene.last_call().shared().contains(&format!("+{GOOD}")));
}

#[test]
fn a_link_within_the_repository_is_followed_and_nothing_behind_one_that_leaves_it_is_touched() {
    let scene = project(&[("site/docs/a.md", "a\n")]);
    scene.home.write("plans/add-sums.md", "Just do it.\n");
    for link in [".claude/plans", "docs"] {
        symlink(scene.home.path("plans"), scene.path(link)).unwrap();
    }
    scene.commit("Link");
    scene.write(".git/thirdshift/records/add-sums.md", DECIDED);
    run(&scene, &[]).assert_ended(2, "env-record-commit");
    scene.remove("docs");
    symlink("site/docs", scene.path("docs")).unwrap();
    scene.commit("Link anew");
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), [&format!("site/{RECORD}"), "sum.js"]);
    assert_eq!(scene.home.list("plans"), ["add-sums.md"]);
}

#[test]
fn a_builder_that_cannot_mend_the_checks_ends_the_run_with_its_question_and_saw_no_secret() {
    let copying = config(json!({ "worktree": { "copy": [".env"] } }));
    let scene =
        project(&[(".gitignore", ".env\n"), (CONFIG, &copying), ("check.sh", &needing("{ cat .env; false; }"))]);
    scene.cast(also_writing(&[]).changing("builder", |call, reply| {
        if call.mends_checks() {
            *reply = json!({ "summary": "Nothing", "blocked": "The live key is needed" });
        }
    }));
    scene.write(".env", "STRIPE_KEY=dummy-abcdefgh12345678\n");
    let summary = run(&scene, &[]);
    summary.assert_ended(1, "build-blocked");
    assert_eq!(column(&summary["followUps"], "text").pop().unwrap(), "The live key is needed");
    assert_eq!(scene.calls().len(), 2);
    assert_matches(scene.calls()[1].prompt(), r"STRIPE_KEY=\[redacted\]");
}

#[test]
fn a_branch_that_was_changed_after_its_delivery_is_no_longer_approved() {
    let scene = project(&[]);
    let first = run(&scene, &[]);
    scene.commit_on(BRANCH, &[("sum.js", RED)]);
    let resumed = scene.cli(&["run", "--resume", first.text("id")]);
    assert_matches(&resumed.assert_code(5).stderr, "has changed since it was approved");
    let again = run(&scene, &[]);
    again.assert_ended(0, "approved");
    assert_eq!(again["head"], scene.tip(BRANCH));
    assert_eq!(again["spent"]["calls"], 2);
}
