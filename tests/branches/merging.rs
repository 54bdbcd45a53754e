//! `merge`, for local branches.

use serde_json::json;
use thirdshift::system::machine::Machine;
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

use crate::support::*;

#[test]
fn each_method_merges_blockers_first_ships_deletes_the_branches_and_restacks_the_rest() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &["Two"]), ("Four", &["Three"])];
    for (method, subjects) in [
        ("merge", "Ship 2 backlog entries\nMerge Two\nMerge One"),
        ("rebase", "Ship 2 backlog entries\nBuild Two\nBuild One"),
        ("squash", "Ship 2 backlog entries\nBuild Two\nBuild One"),
    ] {
        let config = json!({ "rigor": "light", "merge": method, "commands": { "app": { "test": "sh check.sh" } } });
        let scene = project(graph, &[(".claude/thirdshift.json", &config.to_string())]);
        // Each item rewrites its blocker's line, so only its own change may be applied.
        scene.cast(Cast::building(move |call| {
            build(graph, call);
            call.write("last.txt", call.item());
        }));
        scene.night(&["One", "Two", "Three"]);
        let before = scene.tip("main");

        let merged = scene.cli_answering(&["merge", "Two"], &["Yes"]);
        assert_matches(
            &merged.assert_code(0).stderr,
            r#"1\. One \(thirdshift/one\), which is beneath "Two"\n  2\. Two"#,
        );
        assert_matches(&merged.stdout, r#"Merged "One", "Two" into main.*had passed on exactly these files"#);
        // Only the squash replaces the commits that Three is built on: the rebase is a fast-forward.
        let restacked = if method != "squash" { "" } else { "Restacked 1 item on main.\n" };
        assert_matches(&merged.stdout, &format!("Shipped 2 backlog entries.\n{restacked}Still waiting: \"Three\""));
        assert_eq!(scene.git(&["log", "--first-parent", "--format=%s", &format!("{before}..")]), subjects);
        assert_eq!(open_entries(&scene), ["Three", "Four"]);
        assert_eq!(scene.subjects("thirdshift/three"), ["Build Three"], "{method}");
        assert_eq!(scene.git(&["branch", "--list", "thirdshift/one", "thirdshift/two"]), "");

        let rest = scene.cli(&["merge", "--all", "--yes"]);
        assert_matches(&rest.assert_code(0).stdout, "Now ready: \"Four\".\nNothing else waits");
        assert_eq!(scene.read("last.txt"), "three");
        assert_tidy(&scene);
        assert_eq!(
            fates(&scene.json(&["report"])["nights"][0]),
            json!({ "One": "merged", "Two": "merged", "Three": "merged" })
        );

        let tip = scene.tip("main");
        assert_eq!(scene.cli(&["merge", "Two", "--yes"]).assert_code(0).stdout, "\"Two\" has shipped already.\n");
        assert_eq!(scene.cli(&["merge", "--all", "--yes"]).assert_code(0).stdout, "Nothing waits for a merge.\n");
        assert_eq!(scene.tip("main"), tip);
    }
}

#[test]
fn a_merge_moves_only_what_must_move_in_one_worktree_and_installs_only_to_check() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[]), ("Four", &[])];
    let config = json!({
        "rigor": "light",
        "worktree": { "install": "true install" },
        "commands": { "app": { "test": "sh check.sh" } },
    });
    let scene = project(graph, &[(".claude/thirdshift.json", &config.to_string())]);
    scene.night(&["--all"]);
    let work_of = |command: &[&str]| {
        let counts = || {
            let spawned = scene.spawned();
            let worktrees = spawned.iter().filter(|command| command.argv.join(" ").contains(" worktree add ")).count();
            [worktrees, scene.times_run("true install"), scene.times_run("sh check.sh")]
        };
        let before = counts();
        scene.cli(command).assert_code(0);
        let [worktrees, installs, checks] = std::array::from_fn(|at| counts()[at] - before[at]);
        format!("{worktrees} worktrees, {installs} installs, {checks} checks")
    };

    let apart = scene.tip("thirdshift/three");
    assert_eq!(work_of(&["merge", "One", "--yes", "--method", "squash"]), "1 worktrees, 0 installs, 0 checks");
    assert_eq!(scene.tip("thirdshift/two~1"), scene.tip("main"));
    assert_eq!(scene.tip("thirdshift/three"), apart);
    assert_ne!(scene.json(&["show", "Two"])["checked"], scene.tip("thirdshift/two"));

    assert_eq!(work_of(&["merge", "Two", "--yes"]), "1 worktrees, 1 installs, 1 checks");
    // One worktree is for both branches, and one for the trial merge.
    assert_eq!(work_of(&["night", "--restack"]), "2 worktrees, 2 installs, 3 checks");
    merge(&scene, "merge").assert_code(0);
    assert_tidy(&scene);
}

#[test]
fn a_branch_that_a_merge_puts_in_conflict_is_restacked_or_named() {
    let graph: Graph = &[("One", &[]), ("Two", &[]), ("Three", &[])];
    let scene = project(graph, &[("CHANGELOG.md", "# Changes\n"), ("shared.js", "old\n")]);
    scene.cast(Cast::building(|call| {
        if call.item() != "three" {
            call.write("CHANGELOG.md", format!("# Changes\n- {}\n", call.item()));
        }
        if call.item() != "two" {
            call.write("shared.js", format!("{}\n", call.item()));
        }
    }));
    for title in ["One", "Two", "Three"] {
        scene.run(&[title]).assert_code(0);
    }
    let merged = scene.cli(&["merge", "One", "--yes"]);
    assert_matches(&merged.stdout, "Restacked 1 item on main.\n\"Three\" needs you: .*conflicts in shared.js");
    assert_eq!(scene.shown("thirdshift/two", "CHANGELOG.md"), "# Changes\n- one\n- two\n");
    assert_eq!(scene.json(&["show", "Two"])["checked"], scene.tip("thirdshift/two"));
}

#[test]
fn each_act_can_print_json() {
    let scene = project(APART, &[]);
    scene.night(&["--all"]);
    let result = |args: &[&str]| {
        let printed = scene.json(args);
        json!([printed.assert_code(0)["acted"], printed["complete"], printed["waiting"]])
    };
    assert_eq!(result(&["merge", "One", "--dry-run"]), json!([false, true, ["one", "two"]]));
    assert_eq!(result(&["reject", "Two", "--yes"]), json!([true, true, ["one"]]));
    assert_eq!(result(&["restore", "Two", "--yes"]), json!([true, true, ["one", "two"]]));
    assert_eq!(result(&["merge", "One", "--yes"]), json!([true, true, ["two"]]));
    scene.cast(Cast::writing(&[("two.js", "// Again.\n")]));
    scene.json(&["rework", "Two", "Again", "--yes"]).assert_ended(0, "approved");
}

#[test]
fn uncommitted_work_is_never_touched() {
    for method in METHODS {
        let scene = project(ALONE, &[("notes.txt", "old\n"), ("staged.txt", "old\n"), (".gitignore", "*.local\n")]);
        scene.cast(Cast::writing(&[("one.js", "\n"), ("notes.txt", "built\n"), (".gitignore", ""), ("a.local", "\n")]));
        scene.run(&["One"]);
        for file in ["notes.txt", "one.js", "a.local"] {
            scene.write(file, "mine\n");
            let before = scene.checkout();
            let refused = merge(&scene, method);
            assert_matches(&refused.assert_code(2).stderr, &format!("uncommitted work in {file}\\."));
            assert_eq!(scene.checkout(), before);
            scene.remove(file);
            scene.git(&["checkout", "--", "."]);
        }

        scene.write_all(&[("staged.txt", "staged\n"), ("draft.txt", "new\n")]);
        scene.git(&["add", "staged.txt"]);
        scene.write("staged.txt", "edited again\n");
        scene.cli(&["add", "feature", "Mine"]).assert_code(0);
        assert_matches(&merge(&scene, method).assert_code(0).stdout, "Shipped its backlog entry. That edit is yours");
        assert_eq!(scene.read("notes.txt"), "built\n");
        assert_eq!(scene.git(&["show", ":staged.txt"]), "staged");
        assert_eq!([scene.read("staged.txt"), scene.read("draft.txt")], ["edited again\n", "new\n"]);
        assert_eq!(open_entries(&scene), ["Mine"]);
        assert_lacks(&scene.shown("main", ".claude/FEATURES.md"), "Mine");
    }
}

#[test]
fn what_only_git_finds_in_the_way_is_kept_too() {
    let scene = project(ALONE, &[(".gitignore", "data\n")]);
    scene.cast(Cast::writing(&[("one.js", "\n"), (".gitignore", ""), ("data", "built\n")]));
    scene.run(&["One"]);
    let before = scene.tip("main");

    scene.exec("ln", &["-s", "../unmounted", "data"]);
    assert_matches(&merge(&scene, "merge").stderr, "Nothing was merged");
    assert_eq!(scene.exec("readlink", &["data"]), "../unmounted");
    scene.exec("rm", &["data"]);

    scene.write("data/mine.csv", "mine\n");
    assert_matches(&merge(&scene, "merge").stderr, "Nothing was merged");
    assert_eq!(scene.read("data/mine.csv"), "mine\n");
    assert_eq!(scene.tip("main"), before);
    assert_eq!(scene.git(&["status", "--porcelain"]), "");
}

#[test]
fn on_a_moved_base_the_result_is_checked_and_a_conflict_or_a_red_check_keeps_work_out() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[])];
    for method in METHODS {
        let scene = project(graph, &[]);
        scene.night(&["--all"]);
        scene.write_all(&[("one.js", "mine\n"), ("mine.js", "require(\"./gone.js\");\n")]);
        scene.commit("Mine");
        let before = scene.checkout();
        let red = merge(&scene, method);
        assert_matches(
            &red.assert_code(1).stderr,
            "(?s)Nothing was merged: test failed on the result.*needs ./gone.js",
        );
        assert_eq!(scene.checkout(), before);

        scene.remove("mine.js");
        scene.commit("Mend");
        let partly = merge(&scene, method);
        assert_matches(&partly.assert_code(1).stdout, r#"Merged "Three" into main.*The checks pass on the result"#);
        assert_matches(&partly.stdout, "\"One\": it conflicts in one.js.*\nNot merged: \"Two\": what it is built on");
        assert_lacks(&partly.stdout, "needs you");
        assert_eq!(scene.read("one.js"), "mine\n");
        assert_eq!(open_entries(&scene), ["One", "Two"]);
        assert_eq!(scene.changed("thirdshift/two").iter().filter(|file| *file == "two.js").count(), 1);
    }
}

#[test]
fn what_is_merged_unchecked_or_unreviewed_says_so_and_a_base_that_moves_meanwhile_stays() {
    let scene = project(APART, &[]);
    scene.night(&["--all"]);
    scene.commit_on("thirdshift/one", &[("mine.js", "throw 1\n")]);
    let red = scene.cli(&["merge", "One", "--yes"]);
    assert_matches(&red.assert_code(1).stderr, "commits of yours that no reviewer has read");

    let another_command = scene.machine().facts().pid;
    scene.write(".git/thirdshift/acts.lock", format!("{another_command} 0\n"));
    assert_matches(&scene.cli(&["reject", "One", "--yes"]).assert_code(2).stderr, "Another merge");
    scene.remove(".git/thirdshift/acts.lock");
    let unchecked = scene.cli(&["merge", "Two", "One", "--yes", "--no-checks"]);
    assert_matches(&unchecked.assert_code(0).stdout, "The result was not checked");

    let scene = project(ALONE, &[]);
    scene.run(&["One"]);
    let running = scene.start(&["merge", "One", "--yes"]);
    scene.wait_until(|| scene.exists(".git/worktrees"));
    scene.git(&["commit", "--allow-empty", "-m", "Meanwhile"]);
    assert_matches(&scene.finish(&running).assert_code(1).stderr, "main has moved meanwhile");
    assert_eq!(scene.git(&["log", "-1", "--format=%s"]), "Meanwhile");
    scene.cli(&["merge", "One", "--yes"]).assert_code(0);
}

#[test]
fn only_a_persons_yes_acts() {
    let scene = project(ALONE, &[]);
    scene.run(&["One"]);
    let before = (scene.checkout(), scene.tip("thirdshift/one"));
    for act in [&["merge", "One"][..], &["rework", "One", "Again"], &["reject", "One"]] {
        assert_matches(&scene.cli(act).assert_code(3).stderr, "nobody to ask.*--yes");
        assert_matches(&scene.cli_answering(act, &["No"]).assert_code(3).stderr, "Nothing was done");
        scene.cli_answering(act, &["yes, but wait"]).assert_code(3);
        assert_matches(&scene.cli(&[act, &["--dry-run"]].concat()).assert_code(0).stdout, "One");
        for variable in ["CLAUDE_CODE_SESSION_ID", "THIRDSHIFT_AGENT"] {
            scene.set_variable(variable, "1");
            assert_matches(&scene.cli(&[act, &["--yes"]].concat()).assert_code(3).stderr, "Only a person");
            assert!(scene.cli_answering(act, &["Yes"]).assert_code(3).questions.is_empty());
            scene.set_variable(variable, "");
        }
    }
    assert_eq!((scene.checkout(), scene.tip("thirdshift/one")), before);
    assert_eq!(built(&scene), ["one"]);
}

#[test]
fn names_need_no_quotes_and_work_without_an_entry_or_merged_by_hand_is_cleared_up() {
    let scene = project(&[], &[("a.md", "# Add sums\n\nAdd.\n"), ("b.md", "# Add totals\n\nTotal.\n")]);
    scene.remove(".claude/FEATURES.md");
    scene.commit("Do without a backlog");
    scene.cast(Cast::building(|call| call.write(&format!("{}.txt", call.item()), "\n")));
    let sums = scene.run(&["a.md"]);
    scene.run(&["b.md"]);
    assert_matches(&scene.cli(&["merge", "Add"]).assert_code(2).stderr, "could be \"");
    assert_matches(&scene.cli(&["merge", "Sub"]).assert_code(2).stderr, "No work here.*Waiting for a merge: \"Add");
    let both = scene.cli(&["merge", "add", "sums", "Add", "totals", "--dry-run"]);
    assert_matches(&both.stdout, r"1\. Add sums.*\n  2\. Add totals");

    scene.git(&["switch", "-c", "other"]);
    assert_matches(&scene.cli(&["merge", "--all", "--yes"]).assert_code(1).stdout, "it is for main. Switch to that");
    scene.git(&["switch", "main"]);
    scene.git(&["branch", "-d", "other"]);
    scene.git(&["merge", sums.text("branch")]);
    let rest = scene.cli(&["merge", "--all", "--yes"]);
    assert_matches(&rest.assert_code(0).stderr, "Merged already, and still to clear up: \"Add sums\"");
    assert_tidy(&scene);
}

#[test]
fn an_entry_that_was_retitled_ships_and_the_order_is_the_reports() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[]), ("Four", &["Three"])];
    let scene = project(graph, &[]);
    scene.night(&["--all"]);
    let reported = column(&scene.json(&["report"])["items"], "title");
    let preview = scene.cli(&["merge", "--all", "--dry-run"]).stdout;
    let listed: Vec<&str> = preview.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(reported, listed);

    scene.write(".claude/FEATURES.md", scene.read(".claude/FEATURES.md").replace("### Two", "### Deux"));
    scene.commit("Retitle");
    assert_matches(&merge(&scene, "squash").assert_code(0).stdout, "Shipped 4 backlog entries.\nNothing else");
    assert_eq!(open_entries(&scene), [""; 0]);
}
