//! The stages of a run.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const THOROUGH: &[&str] = &["--rigor", "thorough"];

#[test]
fn a_clean_run_at_light_rigor_takes_two_calls_and_leaves_only_its_branch() {
    let scene = project(&[]);
    scene.write_all(&[("README.md", "Uncommitted.\n"), ("notes.txt", "Mine.\n")]);
    let before = scene.checkout();
    let carry = || scene.finish(&scene.start_run(&["Add sums", "--rigor", "light"]));
    let finished = carry();
    finished.assert_code(0);
    assert_matches(
        &finished.stdout,
        r"(?s)Delivered thirdshift/add-sums\..*Checks: test green.*\nterminal: approved\n$",
    );
    assert_matches(
        &finished.stderr,
        "(?s)uncommitted and left behind: README.md, notes.txt.*starting at build: the rigor is light",
    );
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
    assert_eq!(scene.subjects(BRANCH), ["Build Add sums"]);
    assert_eq!(scene.changed(BRANCH), ["sum.js"]);
    assert_eq!(scene.git(&["log", "-1", "--format=%(trailers:key=Ships,valueonly)", BRANCH]), "Add sums");
    assert_eq!(scene.checkout(), before);
    assert!(!scene.exists("../project-worktrees"));
    assert_matches(&carry().stdout, "waits for your merge.\nterminal: already-delivered");
}

#[test]
fn red_goes_back_with_its_log_a_finding_is_fixed_and_the_checks_run_on_the_head_that_is_delivered() {
    let scene = project(&[]);
    scene.cast(
        Cast::building(|call| call.write("sum.js", if call.mends_checks() { FLAWED } else { RED })).finding(DEFECT),
    );
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_matches(scene.calls()[1].prompt(), "sum.js:exports.sum = BROKEN");
    assert_eq!(scene.subjects(BRANCH), ["Build Add sums"]);
    assert_eq!(scene.shown(BRANCH, "sum.js"), GOOD);
    assert_eq!([summary.text("checked"), summary.text("head")], [&scene.tip(BRANCH); 2]);
    assert_eq!(summary["review"]["fingerprint"], scene.tip(&format!("{BRANCH}^{{tree}}")));
    let stages = json!([null, "build", "checks", "code-review", "deliver"]);
    assert_eq!(json!(column(&summary["stages"], "stage")), stages);
    assert_eq!(column(&json!(column(&summary["stages"], "spent")), "calls"), [0, 1, 1, 4, 0]);
}

#[test]
fn at_thorough_rigor_independent_tasks_build_at_once_in_their_own_worktrees_and_no_plan_is_committed() {
    let scene = project(&[]);
    let task =
        |number: u32, after: &[u32]| json!({ "title": format!("part {number}"), "steps": "Write it.", "after": after });
    let build = |call: &AgentCall| {
        let number = &call.part()["number"];
        assert!(number != 3 || (call.exists("part1.js") && call.exists("part2.js")));
        call.write(&format!("part{number}.js"), GOOD);
    };
    let cast = Cast::building(build).planning(json!([task(1, &[]), task(2, &[]), task(3, &[1, 2])]));
    scene.cast(cast.role("documenter", |call, _| {
        assert_matches(call.prompt(), r"part3\.js");
        call.write("README.md", "Sums, in three parts.\n");
        Answer::reply(json!({ "summary": "Describe the parts" }))
    }));
    let before = scene.checkout();
    let running = scene.start_run(&["Add sums", "--rigor", "thorough", "--json"]);
    scene.wait_until(|| scene.calls_to("builder").len() == 2);
    let builders = scene.calls_to("builder");
    assert!(builders.iter().all(|call| scene.is_alive(call.pid)));
    assert_ne!(builders[0].dir, builders[1].dir);
    scene.finish(&running).assert_ended(0, "approved");
    assert_eq!(scene.subjects(BRANCH), ["Build part 1", "Build part 2", "Build part 3"]);
    let calls = ["holistic", "planner", "builder", "verifier", "documenter"].map(|role| scene.calls_to(role).len());
    assert_eq!(calls, [3, 1, 3, 1, 1]);
    assert_eq!(scene.changed(BRANCH), ["README.md", "part1.js", "part2.js", "part3.js"]);
    assert_eq!(scene.checkout(), before);
    assert!(!scene.exists("../project-worktrees"));
}

#[test]
fn a_task_that_conflicts_is_built_again_on_the_others_work_and_what_the_verifier_finds_is_mended() {
    let scene = project(&[]);
    let build = |call: &AgentCall| {
        let saw_the_conflict =
            call.prompt().split_once("conflicts with them").is_some_and(|(_, rest)| rest.contains("+two"));
        if !call.part()["problems"].is_null() {
            call.write("more.js", GOOD);
        } else if saw_the_conflict {
            call.write("sum.js", "one\ntwo\n");
        } else {
            call.write("sum.js", format!("{}\n", text(&call.part()["title"])));
        }
    };
    let tasks = json!([{ "title": "one", "steps": "Write it." }, { "title": "two", "steps": "Write it." }]);
    scene.cast(Cast::building(build).planning(tasks).role("verifier", |call, _| {
        call.write("scratch.js", RED);
        Answer::reply(json!({ "evidence": "I ran it.", "problems": ["It lacks more."] }))
    }));
    run(&scene, THOROUGH).assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "sum.js"), "one\ntwo\n");
    assert_eq!(scene.changed(BRANCH), ["more.js", "sum.js"]);
}

#[test]
fn only_cited_edits_to_the_spec_are_built_and_the_others_become_proposals() {
    let spec = "# Sums\n\nAdd two numbers fast.\n\nKeep it pure.\n\nReturn a number.\n\nThen stop.\n\nLog nothing.\n";
    let scene = project(&[("sums.md", spec)]);
    let edit = |bad, good| Defect { once: true, ..Defect::new(".thirdshift-work/spec.md", bad, good) };
    let hunks = json!([
        { "hunk": 1, "within": true, "quote": "add two numbers fast", "reason": "It says how fast." },
        { "hunk": 2, "within": true, "quote": "words that nobody agreed to", "reason": "Trust me." },
    ]);
    let cast = Cast::writing(&[("sum.js", GOOD)])
        .finding(edit("fast", "in constant time"))
        .finding(edit("Return a number.", "Return a string."))
        .finding(edit("Log nothing.", "Send it to us."))
        .changing("citer", move |_, reply| reply["hunks"] = hunks.clone());
    scene.cast(cast);
    let summary = scene.run(&["sums.md", "--rigor", "thorough"]);
    summary.assert_ended(0, "approved");
    let built = spec.replace("fast", "in constant time");
    assert!(scene.calls_to("builder")[0].shared().contains(&format!("work\n\n```\n{built}")));
    assert_eq!(scene.shown(summary.text("branch"), "sums.md"), built, "what was reverted keeps it from being stamped");
    assert_eq!(column(&summary["followUps"], "source"), ["proposal"; 2]);
    assert_eq!(
        column(&summary["followUps"], "text"),
        ["Make the spec say: Return a string.", "Make the spec say: Send it to us."]
    );
}

#[test]
fn the_hunk_numbers_that_the_first_release_stored_never_choose_an_edit() {
    let spec = "# Sums\n\nAdd two numbers fast.\n\nKeep it pure.\n\nLog nothing.\n";
    for had_kept_the_spec in [true, false] {
        let scene = project(&[("sums.md", spec)]);
        let edit = |bad, good| Defect { once: true, ..Defect::new(".thirdshift-work/spec.md", bad, good) };
        let hunks = json!([{ "hunk": 1, "within": true, "quote": "add two numbers fast", "reason": "How fast." }]);
        let cast = Cast::writing(&[("sum.js", GOOD)])
            .finding(edit("fast", "in constant time"))
            .finding(edit("Log nothing.", "Send it to us."))
            .changing("citer", move |_, reply| reply["hunks"] = hunks.clone());
        scene.cast(cast);
        let running = scene.start_run(&["sums.md", "--rigor", "thorough"]);
        scene.wait_for_call("planner");
        scene.kill(&running);

        let folder = scene.run_folder(&scene.list(".git/thirdshift/runs")[0]);
        let journal = folder.read("journal.jsonl").replace("cited-hunks", "citations");
        let journal = journal.replace("\"hunk\":1", "\"hunk\":2");
        let lines = journal.split_inclusive('\n').filter(|line| had_kept_the_spec || !line.contains("spec/kept"));
        folder.write("journal.jsonl", lines.collect::<String>());
        folder.remove(&thirdshift::system::store::spare_of("journal.jsonl"));
        scene.forget_calls();
        let summary = resume(&scene, &[]);
        let branch = summary.assert_ended(0, "approved").text("branch");
        assert_eq!(scene.calls_to("citer").len(), usize::from(!had_kept_the_spec));
        assert_eq!(scene.shown(branch, "sums.md"), spec.replace("fast", "in constant time"));
        assert_matches(scene.calls_to("builder")[0].shared(), "(?s)constant time.*not to be built.*Send it to us");
    }
}

#[test]
fn stamps_and_git_say_where_an_item_already_stands() {
    let plan = ".claude/plans/2027-01-01-sums.md";
    let scene = project(&[("sums.md", "# Sums\n\nAdd two numbers.\n")]);
    let assert_start = |start: &str| {
        let stdout = scene.cli(&["run", "sums.md", "--rigor", "thorough", "--dry-run"]).stdout;
        assert!(stdout.contains(&format!("would start at {start}. S")), "{stdout}");
    };
    assert_start("spec review: nothing is stamped or built yet");
    scene.cli(&["review", "spec", "sums.md", "--rigor", "light"]);
    assert_start("plan: the spec is stamped");
    scene.write(plan, "# Plan\n\n### Task 1: Sums\n\nWrite sum.js.\n");
    assert_start(&format!("plan review: {plan} has no stamp for its text"));
    assert_matches(&scene.cli(&["run", "sums.md", "--dry-run"]).stdout, "would start at build: .* is your plan");
    scene.cli(&["review", "plan", plan, "--rigor", "light"]);
    scene.commit("Plan");
    scene.forget_calls();
    let summary = scene.run(&["sums.md", "--rigor", "thorough"]);
    summary.assert_ended(0, "approved");
    let first = &scene.calls()[0];
    assert_eq!([first.role(), text(&first.part()["title"])], ["builder", "Sums"]);
    assert_eq!(scene.git(&["ls-tree", summary.text("branch"), plan]), "");

    scene.git(&["switch", "--quiet", "--create", BRANCH]);
    scene.write("sum.js", GOOD);
    scene.commit("By hand");
    scene.git(&["switch", "--quiet", "main"]);
    scene.commit("The base moves on");
    scene.forget_calls();
    let adopted = run(&scene, &[]);
    adopted.assert_ended(0, "approved");
    assert_eq!(scene.counts(), json!({ "reviewer": 1 }));
    assert_matches(&scene.git(&["log", "-1", "--format=%B", BRANCH]), "(?s)^Complete Add sums\n.*\nShips: Add sums$");
    assert_matches(&adopted.stderr, "starting at checks: thirdshift/add-sums already changes 1 file");
}

#[test]
fn a_worktree_gets_its_copies_install_and_slot_and_none_of_them_is_committed() {
    let worktree = json!({
        "copy": [".env", "config/local.json"],
        "install": r#"mkdir -p deps && cp .env deps/lib && echo install >> "$HOME/log""#,
        "setUp": r#"echo "$THIRDSHIFT_SLOT" > port"#,
        "tearDown": r#"echo "down $THIRDSHIFT_SLOT $(cat port)" >> "$HOME/log""#,
    });
    let commands = json!({ "app": { "test": "test -f deps/lib -a -f port -a -f .env && touch coverage" } });
    let scene =
        project(&[(".gitignore", ".env\n"), (CONFIG, &config(json!({ "worktree": worktree, "commands": commands })))]);
    let built = [("sum.js", FLAWED), (".gitignore", ""), ("config/new.json", "{}"), ("package.json", "{}")];
    scene.cast(Cast::writing(&built).finding(DEFECT));
    scene.write_all(&[(".env", "SECRET=1\n"), ("config/local.json", "{}")]);
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), [".gitignore", "config/new.json", "package.json", "sum.js"]);
    assert_eq!(scene.home.read("log"), "install\ninstall\ndown 1 1\n", "a new manifest is installed once");
}

#[test]
fn the_formatters_edits_to_the_change_are_committed_first_and_lanes_run_by_their_globs() {
    let lane = |glob: &str| json!({ "name": glob, "when": [glob], "commands": ["true"] });
    let app = json!({
        "test": "! grep -s UGLY sum.js",
        "format": "for f in *.js; do sed s/UGLY/neat/ $f > $f.new; mv $f.new $f; done",
        "extraLanes": [lane("*.js"), lane("web/**")],
    });
    let scene = project(&[("old.js", "UGLY\n"), (CONFIG, &config(json!({ "commands": { "app": app } })))]);
    scene.cast(Cast::writing(&[("sum.js", "UGLY\n")]));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!([scene.shown(BRANCH, "sum.js"), scene.shown(BRANCH, "old.js")], ["neat\n", "UGLY\n"]);
    assert_eq!(scene.subjects(BRANCH), ["Build Add sums"]);
    assert_eq!(column(&summary["checks"], "name"), ["format", "test", "*.js"]);
}

#[test]
fn a_project_below_the_top_of_its_repository_with_no_git_identity_is_built_and_checked_there() {
    let own_config = config(json!({ "commands": { "app": { "test": "test -f spec.md" } } }));
    let scene = project(&[
        ("app/README.md", "App.\n"),
        ("app/spec.md", "# Sums\n\nAdd.\n"),
        ("app/.claude/thirdshift.json", &own_config),
    ]);
    scene.home.write(".gitconfig", "");
    let summary = scene.run(&["spec.md", "--rigor", "light", "-C", "app"]);
    let branch = summary.assert_code(0).text("branch");
    assert_matches(&scene.changed(branch).join("\n"), "^app/sum.js$");
    assert_eq!(scene.git(&["log", "-1", "--format=%an", branch]), "Thirdshift");
}

#[test]
fn two_runs_take_turns_at_the_checks_each_in_its_own_slot() {
    let check = r#"mkdir "$HOME/busy" && echo $THIRDSHIFT_SLOT >> "$HOME/slots" && sleep 0.3 && rmdir "$HOME/busy""#;
    let scene = project(&[(CONFIG, &config(json!({ "commands": { "app": { "test": check } } })))]);
    scene.cast(Cast::building(|call| call.write(&format!("{}.js", call.item()), GOOD)));
    let runs = ["Add sums", "Add totals"].map(|item| scene.start_run(&[item, "--rigor", "light", "--json"]));
    for running in &runs {
        scene.finish(running).assert_ended(0, "approved");
    }
    let mut checked: Vec<String> = scene.home.read("slots").lines().map(str::to_owned).collect();
    checked.sort();
    assert_eq!(checked.len(), 3, "the base that they share is checked once");
    checked.dedup();
    assert_eq!(checked, ["1", "2"]);
    let mut given: Vec<String> = scene.calls().iter().flat_map(|call| call.env["THIRDSHIFT_SLOT"].clone()).collect();
    given.sort();
    assert_eq!(given, ["1", "1", "2", "2"]);
}

#[test]
fn what_a_check_mends_is_committed_and_checked_again_and_it_may_lay_the_record_out_anew() {
    let lint = format!(
        "for f in sum.js {RECORD}; do test ! -f $f || {{ sed 's/UGLY/neat/; s/^# D/#  D/' $f > x; cmp -s x $f || cp x $f; }}; done"
    );
    let scene = project(&[(CONFIG, &config(json!({ "commands": { "app": { "lint": lint } } })))]);
    scene.write(RECORD, DECIDED);
    scene.cast(Cast::writing(&[("sum.js", "UGLY\n")]));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "sum.js"), "neat\n");
    assert_eq!(summary["checked"], scene.tip(BRANCH));
    assert_matches(&scene.shown(BRANCH, RECORD), "^# {2}D");
}

#[test]
fn a_silent_verifier_or_documenter_does_not_end_the_run_and_notify_hears_how_it_ended() {
    let scene = project(&[]);
    let silent = |call: &AgentCall, _: &dyn Fn() -> Value| {
        call.write("half.js", RED);
        Answer::printing("")
    };
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).role("verifier", silent).role("documenter", silent));
    scene.set_user_config(json!({ "notify": r#"cat > "$HOME/notified""# }));
    let summary = run(&scene, THOROUGH);
    summary.assert_ended(0, "approved");
    assert_eq!(column(&summary["followUps"], "source"), ["skipped", "skipped"]);
    assert_eq!(scene.home.read("notified"), format!("Add sums: Delivered {BRANCH}.\n"));
}
