//! A person's acts, killed halfway. `THIRDSHIFT_EVERY_WRITE=1` tries every point, and not only a sample.

use std::cell::Cell;
use std::rc::Rc;

use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

use crate::support::*;

const GRAPH: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &["Two"])];
const SAMPLED: usize = 4;

/// A kill before one change is also a kill after the one before it. The crash sweep covers the files of worktrees.
fn changes_something(moment: Moment, action: &Action) -> bool {
    let writing = ["merge", "rebase", "cherry-pick", "update-ref", "worktree"];
    let is_scratch =
        |path: &str| [".spare", "/errands/", "worktrees/", "/slots"].iter().any(|part| path.contains(part));
    match action {
        _ if moment == Moment::After => false,
        Action::Spawn(command) => command.argv.iter().any(|word| writing.contains(&word.as_str())),
        Action::Rename { to: path, .. } | Action::Remove { path } => !is_scratch(path),
        Action::Write { path, .. } => path.ends_with(".lock") && !is_scratch(path),
        Action::Sync { .. } => false,
    }
}

/// Kills `command` before each of its changes in turn, each time on a fresh copy of the project, and calls `verify`.
fn kill_at_each_write(scene: &Scene, command: &[&str], verify: impl Fn()) {
    scene.root.exec("cp", &["-a", "project", "pristine"]);
    let run_until = |fatal: usize| {
        scene.root.exec("sh", &["-c", "rm -rf project project-worktrees && cp -a pristine project"]);
        scene.git(&["update-index", "-q", "--refresh"]);
        let seen = Rc::new(Cell::new(0));
        let counter = seen.clone();
        scene.kill_when(move |moment, action| {
            changes_something(moment, action) && counter.replace(counter.get() + 1) == fatal
        });
        let finished = scene.cli(command);
        scene.kill_when(|_, _| false);
        (finished, seen.get())
    };
    let (whole, points) = run_until(usize::MAX);
    whole.assert_code(0);
    let stride = if std::env::var_os("THIRDSHIFT_EVERY_WRITE").is_some() { 1 } else { points.div_ceil(SAMPLED) };
    for point in (stride / 2..points).step_by(stride) {
        eprintln!("{command:?}, killed at {point} of {points}");
        assert!(run_until(point).0.was_killed());
        verify();
    }
}

fn merge_survives_kills(method: &str) {
    let scene = project(GRAPH, &[("notes.txt", "old\n")]);
    scene.night(&["--all"]);
    scene.write("notes.txt", "uncommitted\n");
    let command = ["merge", "Two", "--yes", "--method", method];
    kill_at_each_write(&scene, &command, || {
        assert_eq!(scene.exists("one.js"), scene.exists("two.js"));
        let rest = merge(&scene, method);
        assert_lacks(&rest.assert_code(0).stderr, "commits of yours");
        assert_eq!(scene.read("notes.txt"), "uncommitted\n");
        scene.git(&["checkout", "notes.txt"]);
        assert_tidy(&scene);
        assert_eq!(open_entries(&scene), [""; 0]);
        assert_eq!(scene.read(".claude/FEATURES_HISTORY.md").matches("Shipped at").count(), 3);
        assert_eq!(scene.git(&["log", "--format=%s", "--grep=^Build"]).lines().count(), 3);
        scene.exec("sh", &["-c", "test -f three.js && sh check.sh"]);
    });
}

#[test]
fn a_killed_merge_loses_nothing() {
    merge_survives_kills("merge");
}

#[test]
fn a_killed_rebase_loses_nothing() {
    merge_survives_kills("rebase");
}

#[test]
fn a_killed_squash_loses_nothing() {
    merge_survives_kills("squash");
}

#[test]
fn files_that_git_had_half_written_are_put_back_and_an_edit_made_since_is_kept() {
    let scene = project(ALONE, &[("a.txt", "old\n"), ("b.txt", "old\n"), ("c.txt", "old\n")]);
    scene.cast(Cast::writing(&[("a.txt", "new\n"), ("b.txt", "new\n"), ("c.txt", "new\n"), ("one.js", "one\n")]));
    scene.run(&["One"]);
    scene.kill_when(|_, action| matches!(action, Action::Spawn(git) if git.argv.contains(&"--ff-only".into())));
    assert!(merge(&scene, "squash").was_killed());
    scene.kill_when(|_, _| false);
    scene.write_all(&[("a.txt", "new\n"), ("one.js", ""), (".git/index.lock", ""), ("c.txt", "mine\n")]);
    scene.remove("b.txt");

    let refused = merge(&scene, "squash");
    assert_matches(&refused.assert_code(2).stderr, r"(?s)They were put back.*uncommitted work in c\.txt\.");
    assert_eq!(scene.git(&["status", "--porcelain"]).trim(), "M c.txt");
    assert_eq!(scene.read("c.txt"), "mine\n");
    scene.git(&["checkout", "c.txt"]);
    merge(&scene, "squash").assert_code(0);
    assert_tidy(&scene);
}

#[test]
fn a_killed_rejection_is_finished_by_the_next_and_can_be_restored() {
    let scene = project(ALONE, &[]);
    scene.run(&["One"]);
    let tip = scene.tip("thirdshift/one");
    let command = ["reject", "One", "Too slow", "--yes"];
    kill_at_each_write(&scene, &command, || {
        scene.cli(&command).assert_code(0);
        assert_tidy(&scene);
        scene.cli(&["restore", "One", "--yes"]).assert_code(0);
        assert_eq!(scene.tip("thirdshift/one"), tip);
    });
}
