//! The builder's test, run with the change and without it.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const COMMAND: &str = "sh sum.check";
/// It passes only on [`GOOD`].
const REAL_TEST: &str = "grep 'a + b' sum.js && echo adds || { echo does not add; exit 1; }\n";
const EMPTY_TEST: &str = "echo fine\n";

fn names(command: &str, files: &[&str]) -> Value {
    json!({ "command": command, "files": files })
}

/// Every builder writes the sum and this test, and names `test`.
fn cast(script: &str, test: Value) -> Cast {
    Cast::writing(&[("sum.js", GOOD), ("sum.check", script)])
        .changing("builder", move |_, reply| reply["test"] = test.clone())
}

fn is_sent_back(call: &AgentCall) -> bool {
    !call.part()["unproven"].is_null()
}

#[test]
fn a_test_that_fails_before_and_passes_after_proves_a_small_item_with_two_agents() {
    let scene = project(&[("sum.js", FLAWED)]);
    scene.cast(cast(REAL_TEST, names(COMMAND, &["./sum.check"])));
    let before = scene.checkout();
    let summary = run(&scene, &["--rigor", "standard"]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
    assert!(scene.calls().iter().all(|call| call["tier"] == "reasoning"));

    let proof = &summary["proof"];
    assert_eq!(proof["proven"], true);
    assert_eq!(proof["tree"], scene.tip(&format!("{BRANCH}^{{tree}}")));
    assert_eq!(proof["tests"][0]["onBase"], json!({ "result": "failed", "output": "does not add\nIt exited with 1." }));
    assert_matches(text(&proof["tests"][0]["onHead"]["output"]), "adds\nIt exited with 0.$");
    assert_eq!(scene.times_run(COMMAND), 2);
    assert_matches(scene.last_call().shared(), "(?s)proof: proven.*does not add");
    assert_matches(
        &scene.cli(&["report"]).stdout,
        "(?s)Proof: proven. sh sum.check failed before.*Before the change:.* does not add.*After the change:.* adds",
    );
    assert_eq!(scene.checkout(), before);
    assert!(!scene.exists("../project-worktrees"));
}

#[test]
fn a_test_with_the_name_of_its_source_file_is_laid_over_alone() {
    let test = "grep 'a + b' lib/sum.js || { printf '\\033[31mdoes not add\\033[0m\\n'; exit 1; }\n";
    let files = [("lib/sum.js", GOOD), ("checks/sum.js", test), ("lib/__pycache__/sum.pyc", "")];
    for on_the_base in ["lib/sum.js", "lib/other.js"] {
        let scene = project(&[(on_the_base, FLAWED), (".gitignore", "*.pyc\n")]);
        let named = names("sh checks/sum.js 2>/dev/null", &["checks/sum.js"]);
        scene.cast(Cast::writing(&files).changing("builder", move |_, reply| reply["test"] = named.clone()));
        let summary = run(&scene, &[]);
        assert_eq!(summary["proof"]["proven"], true, "{summary}");
        assert_eq!(summary["proof"]["tests"][0]["onBase"]["output"], "does not add\nIt exited with 1.");
        assert_eq!(summary["followUps"], json!([]), "Python's cache is nothing to decide on");
    }
}

#[test]
fn a_test_that_shows_nothing_goes_back_once_and_is_never_proof() {
    let cases = [
        (EMPTY_TEST, names(COMMAND, &["sum.check"]), "passes without the change too"),
        (REAL_TEST, names("sh other.check", &["other.check"]), "needs other.check, which the branch lacks"),
        (REAL_TEST, names("sh other.check", &["sum.check"]), "does not pass with the change"),
        (REAL_TEST, names(COMMAND, &[]), "comes with no test file"),
        (REAL_TEST, names(COMMAND, &["../../project/README.md"]), "which the branch lacks"),
        ("test -f sum.js && echo '0 passing'\n", names(COMMAND, &["sum.check"]), "does not pass with the change"),
        // Each of these would fail on the base, but only for the lack of a file.
        (EMPTY_TEST, names(COMMAND, &["README.md"]), "passes without the change too"),
        (EMPTY_TEST, names("test -f sum.js", &["sum.check"]), "passes without the change too"),
        ("test -f sum.js || no-such-program\n", names(COMMAND, &["sum.check"]), "could not be run without the change"),
    ];
    for (script, test, why) in cases {
        let scene = project(&[]);
        scene.cast(cast(script, test));
        let summary = run(&scene, &[]);
        summary.assert_ended(0, "approved");
        assert_eq!(summary["proof"]["proven"], false, "{why}");
        assert_matches(text(&summary["proof"]["why"]), why);
        assert_eq!(scene.counts(), json!({ "builder": 2, "reviewer": 1 }));
        assert_matches(scene.calls()[1].prompt(), why);
        assert_eq!(scene.last_call()["task"]["rows"], json!(["P-1"]));
        assert!(scene.times_run(COMMAND) <= 2, "nothing had changed for its second turn");
    }
}

#[test]
fn a_test_that_goes_back_comes_with_the_files_that_were_laid_over() {
    let scene = project(&[]);
    let cast = Cast::writing(&[("sum.js", GOOD), ("testdata/sum.txt", "3\n"), ("sum.check", EMPTY_TEST)]);
    scene.cast(cast.changing("builder", |_, reply| reply["test"] = names(COMMAND, &["sum.check"])));
    run(&scene, &[]);
    assert_matches(scene.calls()[1].prompt(), "Laid over the old code: sum.check, testdata/sum.txt\n");
}

#[test]
fn the_lack_of_a_new_dependency_proves_nothing_and_a_real_test_may_need_one() {
    for (script, is_proven) in [(EMPTY_TEST, false), (REAL_TEST, true)] {
        let keys = json!({ "worktree": { "install": "cp requirements.txt installed" } });
        let config = config(keys);
        let scene = project(&[(".gitignore", "installed\n"), ("requirements.txt", "old\n"), (CONFIG, &config)]);
        let script = format!("grep -q helper installed || exit 1\n{script}");
        let cast = Cast::writing(&[("sum.js", GOOD), ("requirements.txt", "old\nhelper\n"), ("sum.check", &script)]);
        scene.cast(cast.changing("builder", |_, reply| reply["test"] = names(COMMAND, &["sum.check"])));
        let proof = &run(&scene, &[])["proof"];
        assert_eq!(proof["proven"], is_proven, "{proof}");
        assert_matches(text(&proof["why"]), if is_proven { "failed before" } else { "lack of the dependencies" });
        let with_the_dependency = if is_proven { "does not add" } else { "fine" };
        assert_matches(text(&proof["tests"][0]["onBase"]["output"]), with_the_dependency);
        assert_eq!(scene.calls_to("builder").len(), 1);
    }
}

#[test]
fn a_better_test_takes_the_place_of_the_one_that_went_back() {
    let scene = project(&[]);
    let file = |call: &AgentCall| if is_sent_back(call) { "real.check" } else { "empty.check" };
    let build = move |call: &AgentCall| {
        call.write("sum.js", GOOD);
        call.write(file(call), if is_sent_back(call) { REAL_TEST } else { EMPTY_TEST });
    };
    let name = move |call: &AgentCall, reply: &mut Value| {
        reply["test"] = names(&format!("cd '{}' && sh {}", call.dir, file(call)), &[&call.path(file(call))]);
    };
    scene.cast(Cast::building(build).changing("builder", name));
    let summary = run(&scene, &[]);
    assert_eq!(summary["proof"]["proven"], true);
    assert_matches(text(&summary["proof"]["why"]), "^`[^`]*sh real.check` failed before");
    assert_eq!(summary["checked"], scene.tip(BRANCH));
    assert_eq!(scene.last_call()["task"]["rows"], json!([]));
}

#[test]
fn work_without_a_test_says_why_and_the_reviewer_judges_that() {
    let scene = project(&[]);
    let docs = Cast::writing(&[("README.md", "Sums, explained.\n")]);
    let cast = docs.changing("builder", |_, reply| reply["noTest"] = json!("Only the README changes."));
    scene.cast(cast.changing("reviewer", |_, reply| reply["rows"][0]["score"] = json!("violated")));
    let summary = run(&scene, &["--max-rounds", "1"]);
    summary.assert_ended(4, "rounds-spent");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
    assert_matches(scene.last_call().shared(), "not proven.*Only the README changes");
    assert_matches(&scene.cli(&["report"]).stdout, "Proof: not proven. The builder names no test, and says: Only");
}

#[test]
fn the_proof_is_of_the_head_that_is_delivered() {
    let scene = project(&[]);
    let weakening = Defect::new("sum.check", "exit 1", "exit 0");
    scene.cast(cast(REAL_TEST, names(COMMAND, &["sum.check"])).finding(Defect { once: true, ..weakening }));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_matches(text(&summary["proof"]["why"]), "passes without the change too");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 3, "skeptic": 1, "fixer": 1 }));
    assert_matches(scene.last_call().prompt(), "F-1: .*no longer proven: `sh sum.check` passes without");
    assert_eq!(scene.times_run(COMMAND), 4, "each side, before the fix and after it");
}

#[test]
fn the_fixer_is_told_what_a_violated_row_says() {
    let scene = project(&[]);
    let cast = Cast::writing(&[("sum.js", GOOD)]);
    scene.cast(cast.changing("reviewer", |_, reply| reply["rows"][0]["score"] = json!("violated")));
    run(&scene, &["--max-rounds", "2"]).assert_ended(4, "rounds-spent");
    assert_matches(scene.calls_to("fixer")[0].prompt(), "P-1: A test shows this change");
}

#[test]
fn tests_inside_a_rust_file_are_laid_over_without_its_code() {
    let with_tests = |code: &str| format!("{code}\n#[cfg(test)]\nmod tests {{\n    fn adds() {{}}\n}}\n");
    // Like Cargo, it passes where the test does not exist.
    let runner = "! grep -q 'fn adds' src/lib.rs || grep 'a + b' src/lib.rs\n";
    let scene = project(&[("src/lib.rs", "fn sum() { a - b }\n"), ("sum.check", runner)]);
    let build = move |call: &AgentCall| call.write("src/lib.rs", with_tests("fn sum() { a + b }\n"));
    scene.cast(Cast::building(build).changing("builder", |_, reply| reply["test"] = names(COMMAND, &["src/lib.rs"])));
    assert_eq!(run(&scene, &[])["proof"]["proven"], true);
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
}

#[test]
fn fixtures_are_laid_over_and_source_with_a_word_like_spec_is_not() {
    for (file, is_proven) in [("testdata/sum.txt", false), ("src/spec.js", true)] {
        let scene = project(&[]);
        let cast = Cast::writing(&[(file, GOOD), ("sum.check", &format!("test -f {file}\n"))]);
        scene.cast(cast.changing("builder", |_, reply| reply["test"] = names(COMMAND, &["sum.check"])));
        assert_eq!(run(&scene, &[])["proof"]["proven"], is_proven, "{file}");
    }
}

#[test]
fn an_old_test_that_the_work_broke_and_a_builder_mended_is_no_part_of_the_proof() {
    let scene = project(&[]);
    let is_mending = |call: &AgentCall| !call.part()["redChecks"].is_null();
    let build = move |call: &AgentCall| {
        call.write("sum.js", if is_mending(call) { GOOD } else { RED });
        call.write("sum.check", REAL_TEST);
    };
    scene.cast(Cast::building(build).changing("builder", move |call, reply| {
        let file = if is_mending(call) { "check.sh" } else { "sum.check" };
        reply["test"] = names(&format!("sh {file}"), &[file]);
    }));
    assert_eq!(run(&scene, &[])["proof"]["proven"], true);
    assert_eq!(scene.counts(), json!({ "builder": 2, "reviewer": 1 }));
}

#[test]
fn mending_one_of_two_empty_tests_does_not_prove_the_work() {
    let scene = project(&[("parts.md", "# Sums\n\n## Tasks\n\n- One.\n- Two.\n- Three.\n")]);
    let file = |call: &AgentCall| format!("{}.check", call.part()["title"].as_str().unwrap_or("a"));
    let build = move |call: &AgentCall| {
        call.write("sum.js", GOOD);
        call.write(&file(call), if is_sent_back(call) { REAL_TEST } else { EMPTY_TEST });
    };
    let tasks = json!([{ "title": "a", "steps": "Write it." }, { "title": "b", "steps": "Write it." }]);
    scene.cast(Cast::building(build).planning(tasks).changing("builder", move |call, reply| {
        reply["test"] = names(&format!("sh {}", file(call)), &[&file(call)]);
    }));
    assert_matches(text(&scene.run(&["parts.md"])["proof"]["why"]), "^`sh b.check` passes without the change too");
}

#[test]
fn what_was_built_from_the_change_does_not_reach_the_base() {
    let lane = json!({ "name": "build", "commands": ["mkdir -p dist && cp sum.js dist/"] });
    let keys = json!({ "commands": { "app": { "lanes": [lane], "test": COMMAND } } });
    let files = [(".gitignore", "dist\n"), ("sum.js", FLAWED), ("sum.check", EMPTY_TEST), (CONFIG, &config(keys))];
    let scene = project(&files);
    scene.cast(cast("grep 'a + b' dist/sum.js\n", names(COMMAND, &["sum.check"])));
    let summary = run(&scene, &[]);
    assert_eq!(summary["proof"]["proven"], true, "{summary}");
    assert_eq!(scene.times_run(COMMAND), 3, "the base, the head, and the base with the new test");
}

#[test]
fn a_kill_while_the_base_is_tested_loses_nothing() {
    let scene = project(&[]);
    scene.cast(cast(REAL_TEST, names(COMMAND, &["sum.check"])));
    let is_first = std::cell::Cell::new(true);
    scene.fake(move |command| {
        let is_the_test = command.argv.iter().any(|word| word.contains(COMMAND));
        let hangs = is_the_test && command.cwd.ends_with("-proof") && is_first.replace(false);
        let takes = jiff::SignedDuration::from_mins(20);
        hangs.then(|| thirdshift::testing::ScriptedRun { takes, ..Default::default() })
    });
    let running = scene.start_run(&["Add sums", "--rigor", "light"]);
    scene.wait_until(|| scene.times_run(COMMAND) == 2);
    scene.kill(&running);
    assert_eq!(resume(&scene, &[]).assert_ended(0, "approved")["proof"]["proven"], true);
    assert_eq!(scene.shown(BRANCH, "sum.js"), GOOD);
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
    assert!(!scene.exists("../project-worktrees"));
}
