//! `merge` and the person's own checkout: their signing, their hooks, and their other worktrees.

use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

use crate::support::*;

/// It answers git as gpg does, while the file `unlocked` is beside it.
const SIGNER: &str = r#"#!/bin/sh
cat > /dev/null
test -e "$(dirname "$0")/unlocked" || exit 2
printf '\n[GNUPG:] SIG_CREATED \n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\n\nsigned\n-----END PGP SIGNATURE-----\n'
"#;

fn write_program(dir: &Dir, name: &str, script: &str) {
    dir.write(name, script);
    dir.exec("chmod", &["+x", name]);
}

#[test]
fn what_a_merge_puts_on_the_persons_branch_is_signed_or_nothing_is_merged() {
    let graph: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &["Two"])];
    for method in METHODS {
        let scene = project(graph, &[]);
        write_program(&scene.root, "signer", SIGNER);
        scene.git(&["config", "gpg.program", &scene.root.path("signer")]);
        scene.git(&["config", "commit.gpgSign", "true"]);
        scene.night(&["--all"]).assert_code(0);
        let before = scene.tip("main");
        let command = ["merge", "Two", "--yes", "--method", method];
        assert_matches(&scene.cli(&command).stderr, "(?s)Nothing was merged: commit.gpgSign is set.*Unlock your key");
        assert_eq!(scene.tip("main"), before);

        scene.root.write("unlocked", "");
        scene.cli(&command).assert_code(0);
        merge(&scene, method).assert_code(0);
        let line = scene.git(&["rev-list", "--first-parent", &format!("{before}..")]);
        assert_eq!(line.lines().count(), 5);
        for commit in line.lines() {
            assert_matches(&scene.git(&["cat-file", "commit", commit]), "\ngpgsig ");
        }
        assert_eq!(scene.git(&["log", "--format=%s", "--grep=^Ships: "]).lines().count(), 3, "{method}");
        for shipped in scene.read(".claude/FEATURES_HISTORY.md").split("Shipped at ").skip(1) {
            assert!(line.contains(&shipped[..7]), "{shipped}");
        }
        assert_tidy(&scene);
    }
}

#[test]
fn only_the_post_merge_hook_runs_once_the_person_has_been_told() {
    let scene = project(APART, &[]);
    scene.night(&["--all"]);
    for hook in ["post-merge", "pre-merge-commit", "commit-msg", "post-checkout"] {
        let script = format!("#!/bin/sh\necho {hook} $1 $(git diff --name-only ORIG_HEAD -- '*.js') >> ../hooks.log\n");
        write_program(&scene.project, &format!(".git/hooks/{hook}"), &script);
    }
    let merged = scene.cli(&["merge", "One", "--yes"]);
    assert_matches(&merged.assert_code(0).stderr, r"Afterwards your hook .*\.git/hooks/post-merge runs");
    assert_eq!(scene.root.read("hooks.log"), "post-merge 0 one.js\n");

    write_program(&scene.root, "hooks/post-merge", "echo No network; exit 1\n");
    scene.git(&["config", "core.hooksPath", "../hooks"]);
    let merged = scene.cli(&["merge", "Two", "--yes"]);
    assert_matches(&merged.assert_code(0).stdout, "(?s)^Merged \"Two\".*post-merge hook failed.*No network");
}

#[test]
fn the_post_merge_hook_finds_programs_in_a_relative_folder_on_path_but_not_its_shell() {
    let scene = project(APART, &[]);
    scene.night(&["--all"]);
    write_program(&scene.root, "tools/refresh", "#!/bin/sh\necho refreshed > ../hooks.log\n");
    write_program(&scene.root, "tools/sh", "#!/bin/sh\nexit 1\n");
    write_program(&scene.project, ".git/hooks/post-merge", "#!/bin/sh\nrefresh\n");
    scene.set_variable("PATH", &format!("../tools:{}", std::env::var("PATH").unwrap()));
    scene.cli(&["merge", "One", "--yes"]).assert_code(0);
    assert_eq!(scene.root.read("hooks.log"), "refreshed\n");
}

#[test]
fn a_hook_that_the_merge_has_brought_or_changed_does_not_run() {
    // How the person has set their hook up, the file that the agent writes, and whether the hook then runs.
    let cases = [
        ("git config core.hooksPath hooks", "hooks/post-merge", false),
        ("git config core.hooksPath empty", "empty/post-merge", false),
        ("ln -s ../../hooks/post-merge .git/hooks/post-merge", "hooks/post-merge", false),
        ("cp hooks/post-merge .git/hooks", ".husky/post-merge", false),
        ("cp hooks/post-merge .git/hooks", "lefthook.yml", false),
        ("git config core.hooksPath hooks", "scripts/sync.sh", false),
        ("git config core.hooksPath hooks", "deps.lock", true),
    ];
    for (set_up, file, runs) in cases {
        let scene = project(ALONE, &[]);
        let script = "#!/bin/sh\ntouch ../ran\ntest ! -e deps.lock || sh ./scripts/sync.sh\n";
        write_program(&scene.project, "hooks/post-merge", script);
        scene.commit("Share the hook");
        scene.cast(Cast::building(move |call| {
            build(ALONE, call);
            write_program(call, file, "#!/bin/sh\ntouch ../ran\n");
        }));
        scene.run(&["One"]).assert_code(0);
        scene.project.exec("sh", &["-c", &format!("mkdir -p .git/hooks && {set_up}")]);

        let merged = scene.cli(&["merge", "One", "--yes"]);
        let is_told = merged.assert_code(0).stdout.contains(&format!("has not run, since the merge changed {file}."));
        assert_eq!((scene.root.exists("ran"), is_told), (runs, !runs), "{set_up}, {file}");
    }
}

#[test]
fn a_merge_in_a_linked_worktree_ships_in_the_checkout_that_has_the_ignored_backlog() {
    let scene = project(CHAIN, &[]);
    scene.git(&["rm", "--cached", "--quiet", ".claude/FEATURES.md"]);
    scene.write(".gitignore", ".claude/*.md\n");
    scene.commit("Keep the backlog to myself");
    scene.run(&["One"]).assert_code(0);
    scene.git(&["switch", "-c", "elsewhere"]);
    scene.git(&["worktree", "add", "../linked", "main"]);

    let merged = scene.cli(&["-C", &scene.root.path("linked"), "merge", "One", "--yes"]);
    assert_matches(&merged.assert_code(0).stdout, "Shipped its backlog entry.\nNow ready: \"Two\"");
    assert!(scene.root.exists("linked/one.js") && !scene.exists("one.js"));
    assert_eq!(open_entries(&scene), ["Two"]);
}
