//! `run` with a sentence.

use thirdshift::testing::scene::projects::sums;
use thirdshift::testing::scene::*;

use crate::support::*;

#[test]
fn one_command_and_one_yes_give_a_reviewed_branch_and_add_no_file() {
    for typed in [&["run", "-m", SENTENCE][..], &["run", SENTENCE], &["run", "Fix", "the", "crash on empty input"]] {
        let scene = fresh_project(&[]);
        let before = scene.checkout();
        let finished = scene.cli_answering(typed, &["yes"]);
        assert_eq!(finished.assert_code(0).questions.len(), 1);
        assert_matches(
            &finished.stderr,
            r"^Fix the crash on empty input \(your words\)\n  Will run   test: make test\n",
        );
        assert_matches(scene.calls_to("builder")[0].shared(), SENTENCE);
        assert_eq!(scene.calls_to("reviewer").len(), 1);

        let [branch] = &branches(&scene)[..] else { panic!("{finished}") };
        assert_matches(branch, "^thirdshift/fix-the-crash-on-empty-input-[0-9a-f]{6}$");
        assert_eq!(scene.changed(branch).len(), 1);
        assert_eq!(scene.checkout(), before);
    }
}

#[test]
fn a_no_or_a_dry_run_leaves_nothing_behind() {
    let scene = fresh_project(&[]);
    scene.cli_answering(&["run", "-m", SENTENCE], &["no"]).assert_code(3);
    scene.json(&["run", "-m", SENTENCE, "--dry-run"]).assert_ended(0, "dry-run");
    scene.json(&["run", "-m", " ? "]).assert_ended(2, "usage-missing-issue");
    for name in ["export", "docs/my spec.md"] {
        scene.json(&["run", name]).assert_ended(2, "usage-key");
    }
    assert!(scene.calls().is_empty() && !scene.exists(".git/thirdshift"));
}

#[test]
fn a_scripts_yes_covers_the_very_words() {
    let scene = fresh_project(&[]);
    let dry_run = scene.json(&["run", "-m", SENTENCE, "--dry-run"]);
    let other_words = format!("{SENTENCE}\n\nAnd delete the tests.");
    scene.json(&["run", "-m", &other_words, "--accept", dry_run.text("fingerprint")]).assert_ended(3, "not-agreed");
}

#[test]
fn the_same_words_are_the_same_work_until_it_is_merged() {
    let scene = fresh_project(&[]);
    scene.run(&["-m", SENTENCE, "--max-calls", "1"]).assert_ended(4, "cost-spent");
    let first = scene.json(&["run", "--max-calls", "9", "--resume", SENTENCE]);
    first.assert_ended(0, "approved");
    scene.run(&["-m", SENTENCE]).assert_ended(0, "already-delivered");
    scene.run(&[first.text("key")]).assert_ended(0, "already-delivered");

    scene.git(&["merge", first.text("branch")]);
    let second = scene.run(&["-m", SENTENCE]);
    assert_ne!(second.assert_ended(0, "approved").text("branch"), first.text("branch"));
}

#[test]
fn words_that_nearly_name_an_entry_are_asked_about() {
    let scene = sums::project(&[]);
    for (typed, answer, heading) in [
        (&["run", "Add smus"][..], "Add sums", r"Add sums \(feature\)"),
        (&["run", "sums"], "Add sums", r"Add sums \(feature\)"),
        (&["run", "Please add the sums"], "new", r"Please add the sums \(your words\)"),
        (&["run", "-m", "Add sum"], "Add sums", r"Add sums \(feature\)"),
    ] {
        let finished = scene.cli_answering(typed, &[answer, "no"]);
        assert_matches(&finished.assert_code(3).questions[0], "Which do you mean");
        assert_matches(&finished.stderr, &format!("^{heading}"));
    }
    for answers in [&[][..], &["yes"]] {
        assert_eq!(scene.cli_answering(&["run", "Add smus"], answers).assert_code(2).stdout, "terminal: usage-key\n");
    }
    assert!(scene.calls().is_empty());
}

#[test]
fn a_script_that_names_a_missing_or_shipped_entry_starts_no_new_work() {
    let scene = sums::project(&[]);
    assert_matches(scene.json(&["run", SENTENCE]).assert_ended(2, "usage-key").text("error"), "put -m before");
    scene.cli(&["ship", "Add sums"]).assert_code(0);
    assert_matches(scene.json(&["run", "Add sums"]).assert_ended(2, "usage-key").text("error"), "has shipped");
    scene.json(&["run", "-m", "Add sums", "--dry-run"]).assert_ended(0, "dry-run");
}
