//! Secrets reach no commit, prompt, log or report.

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::testing::scene::projects::{modules, sums::*};
use thirdshift::testing::scene::*;

/// Every secret holds the word "dummy", and nothing else in a scene does.
const DOTENV: &str = "DATABASE_URL=postgres://app:Dummy0DbPass1@db.invalid/app\nPGPASSWORD=Dummy0PgPass22\n\
    SLACK_WEBHOOK_URL=https://hooks.invalid/services/T0/B0/Dummy0Hook44\nDB_PASSWORD=dummyhorsebatt\n\
    STORAGE=AccountName=a;AccountKey=Dummy0Azure55==\nPAGE_TOKEN=Dummy0Page777\nPORT=8080\n";
const HARD_CODED: &str = "exports.sum = (a, b) => a + b;\nconnect(\"Dummy0DbPass1\", 8080);\n";
/// `dummyhorsebatt` in base64, and with one letter as JSON may write it.
const WRAPPED: &str = "ZHVtbXlob3\nJzZWJhdHQ=\n";
const ESCAPED: &str = r#""dumm\u0079horsebatt""#;
const IGNORE: (&str, &str) = (".gitignore", ".env\n");

fn with_dotenv(keys: Value, files: &[(&str, &str)]) -> Scene {
    let scene = project(&[&[IGNORE, (CONFIG, &config(keys))], files].concat());
    scene.write(".env", DOTENV);
    scene
}

fn copying() -> Value {
    json!({ "worktree": { "copy": [".env"] } })
}

/// In the commits of every ref, the agents' requests, our stored state, the report and what a command printed.
#[track_caller]
fn assert_nothing_leaked(scene: &Scene, finished: &Finished) {
    let mut seen = format!("{finished}{}", scene.git(&["log", "--all", "--reflog", "--patch", "--text"]));
    for call in scene.calls() {
        seen += &format!("{}{}{}", call.prompt(), call.shared(), call["task"]);
    }
    let state = scene.at(".git/thirdshift");
    seen.extend(state.files().iter().map(|file| state.read(file)));
    seen += &scene.cli(&["report", "--json"]).stdout;
    assert_lacks(&seen, "(?i)dummy");
}

#[test]
fn a_secret_in_the_work_is_never_committed_and_goes_back_to_the_builder() {
    let scene = with_dotenv(json!({}), &[]);
    scene.cast(Cast::building(|call| {
        assert!(!call.exists(".env"));
        if call.mends_checks() {
            call.write("sum.js", GOOD);
            call.remove("env.backup");
        } else {
            call.write_all(&[("sum.js", HARD_CODED), ("env.backup", DOTENV)]);
        }
    }));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_nothing_leaked(&scene, &summary);
    let mend = scene.calls_to("builder").swap_remove(1);
    assert_matches(mend.prompt(), r"env\.backup:2: \[secret removed: PGPASSWORD\]");
    assert_matches(mend.prompt(), r"sum\.js:2: \[secret removed: DATABASE_URL\]");
    assert_lacks(&scene.shown(BRANCH, "sum.js"), "removed");
}

#[test]
fn a_secret_that_is_wrapped_or_escaped_is_not_committed_unless_that_file_had_it() {
    let scene = with_dotenv(json!({}), &[("old.txt", WRAPPED)]);
    let [longer, other] = ["More", "Other"].map(|line| format!("{WRAPPED}{line}\n"));
    scene.cast(Cast::writing(&[("sum.js", GOOD), ("new.txt", &other), ("new.json", ESCAPED), ("old.txt", &longer)]));
    run(&scene, &[]).assert_ended(4, "checks-red-spent");
    for file in ["new.txt", "new.json"] {
        assert_matches(&scene.shown(BRANCH, file), r"\[secret removed: DB_PASSWORD\]");
    }
    assert_eq!(scene.shown(BRANCH, "old.txt").trim_end(), longer.trim_end());
}

#[test]
fn a_committed_file_can_be_moved_or_copied_although_it_wraps_a_value_of_the_environment_file() {
    let scene = with_dotenv(json!({}), &[("public.pem", WRAPPED)]);
    scene.cast(Cast::building(|call| {
        call.remove("public.pem");
        call.write_all(&[("sum.js", GOOD), ("keys/public.pem", WRAPPED), ("copy.pem", WRAPPED)]);
    }));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "keys/public.pem"), WRAPPED);
    assert_eq!(scene.shown(BRANCH, "copy.pem"), WRAPPED);
}

#[test]
fn such_a_file_can_be_brought_back() {
    let scene = with_dotenv(json!({}), &[("public.pem", WRAPPED)]);
    scene.cast(Cast::building(|call| {
        if call.mends_checks() {
            call.write_all(&[("sum.js", GOOD), ("public.pem", WRAPPED)]);
        } else {
            call.remove("public.pem");
            call.write("sum.js", HARD_CODED);
        }
    }));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.shown(BRANCH, "public.pem"), WRAPPED);
}

#[test]
fn deleting_such_a_file_makes_no_other_file_public() {
    let scene = with_dotenv(json!({}), &[("old.json", ESCAPED)]);
    scene.cast(Cast::building(|call| {
        if call.exists("old.json") {
            call.remove("old.json");
            call.write_all(&[("sum.js", GOOD), ("password.txt", "dummyhorsebatt\n")]);
        }
    }));
    run(&scene, &[]).assert_ended(4, "checks-red-spent");
    assert_matches(&scene.shown(BRANCH, "password.txt"), r"\[secret removed: DB_PASSWORD\]");
}

#[test]
fn a_builder_that_insists_stays_red_and_no_reviewer_is_paid() {
    let scene = with_dotenv(copying(), &[]);
    scene.cast(Cast::writing(&[("sum.js", HARD_CODED)]));
    let summary = run(&scene, &[]);
    summary.assert_ended(4, "checks-red-spent");
    assert_nothing_leaked(&scene, &summary);
    assert!(scene.calls_to("reviewer").is_empty());
}

#[test]
fn unfinished_work_is_kept_without_its_secret_and_is_red_when_it_goes_on() {
    let scene = with_dotenv(json!({}), &[]);
    scene.cast(
        Cast::writing(&[("sum.js", HARD_CODED)])
            .role("builder", |_, honest| Answer::reply(honest()).taking(SignedDuration::from_hours(1))),
    );
    let stopped = run(&scene, &["--max-minutes", "5"]);
    assert_nothing_leaked(&scene, stopped.assert_code(4));
    assert_matches(&scene.shown(BRANCH, "sum.js"), r#"connect\("\[secret removed: DATABASE_URL\]", 8080\)"#);

    scene.cast(Cast::building(|call| {
        if call.mends_checks() {
            call.write("sum.js", GOOD);
        }
    }));
    resume(&scene, &["--max-minutes", "600"]).assert_ended(0, "approved");
    assert_lacks(&scene.shown(BRANCH, "sum.js"), "removed");
}

#[test]
fn a_secret_that_a_fixer_writes_goes_back_too() {
    let scene = with_dotenv(json!({}), &[]);
    let build = |call: &AgentCall| call.write("sum.js", if call.mends_checks() { GOOD } else { FLAWED });
    scene.cast(Cast::building(build).finding(DEFECT).changing("fixer", |call, _| call.write("sum.js", HARD_CODED)));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_nothing_leaked(&scene, &summary);
    assert_lacks(&scene.shown(BRANCH, "sum.js"), "removed");
}

#[test]
fn a_value_that_the_repository_holds_is_no_secret() {
    let scene = with_dotenv(copying(), &[(".env.example", "DB_PASSWORD=dummyhorsebatt\n")]);
    scene.cast(Cast::writing(&[("sum.js", "// dummyhorsebatt\n")]));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_matches(&scene.shown(BRANCH, "sum.js"), "dummyhorsebatt");
}

#[test]
fn any_copied_file_is_a_source_of_secrets_and_a_red_log_shows_none() {
    let keys = json!({ "worktree": { "copy": [".env", "config"] } });
    let scene = with_dotenv(keys, &[("check.sh", "test ! -f sum.js || { cat .env config/*; exit 1; }\n")]);
    scene.write("config/local.json", r#"{ "mail": { "word": "dummy-in-json" } }"#);
    let summary = run(&scene, &[]);
    summary.assert_ended(4, "checks-red-spent");
    assert_matches(scene.last_call().prompt(), r#"PAGE_TOKEN=\[redacted\]\nPORT=8080\n.*"word": "\[redacted\]""#);
    assert_nothing_leaked(&scene, &summary);
}

#[test]
fn a_variable_that_is_passed_in_is_a_secret_whatever_its_name() {
    let check = ("check.sh", "test ! -f sum.js || { echo \"got $COLOUR\"; exit 1; }\n");
    let scene = with_dotenv(json!({ "sandbox": { "variables": ["COLOUR"] } }), &[check]);
    scene.set_variable("COLOUR", "dummy-colour");
    scene.cast(Cast::building(|call| call.write("sum.js", if call.mends_checks() { GOOD } else { "dummy-colour" })));
    let summary = run(&scene, &[]);
    assert_matches(scene.calls()[1].prompt(), r"sum\.js:1: \[secret removed: COLOUR\]");
    assert_matches(scene.last_call().prompt(), r"got \[redacted\]");
    assert_nothing_leaked(&scene, &summary);
}

#[test]
fn what_an_agent_says_is_redacted_before_it_is_stored_or_committed() {
    let scene = with_dotenv(copying(), &[]);
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).changing("builder", |_, reply| {
        reply["summary"] = "Log in with dummyhorsebatt".into();
        reply["questions"] = json!([DOTENV]);
    }));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_nothing_leaked(&scene, &summary);
    assert_matches(&scene.git(&["log", BRANCH]), r"Log in with \[redacted\]");
}

#[test]
fn a_red_base_a_failed_install_and_a_failed_teardown_show_no_secret() {
    let fail = "cat .env; exit 1";
    for (mut keys, check) in [(copying(), fail), (json!({ "worktree": { "install": fail } }), "true")] {
        keys["worktree"]["copy"] = json!([".env"]);
        let scene = with_dotenv(keys, &[("check.sh", check)]);
        let by_night = scene.finish(&scene.start_night(&["Add sums"]));
        for finished in [by_night, run(&scene, &[])] {
            assert_matches(&finished.assert_code(2).to_string(), r"PGPASSWORD=\[redacted\]");
            assert_nothing_leaked(&scene, &finished);
        }
    }
    let scene = with_dotenv(json!({ "worktree": { "copy": [".env"], "tearDown": fail } }), &[]);
    let summary = run(&scene, &[]);
    assert_matches(&summary.stdout, r"PGPASSWORD=\[redacted\]");
    assert_nothing_leaked(&scene, &summary);
}

#[test]
fn a_red_trial_merge_shows_no_secret() {
    let check = ("check.sh", "test ! -f one.js -o ! -f two.js || { cat .env; exit 1; }\n");
    let keys = config(json!({ "rigor": "light", "worktree": { "copy": [".env"] } }));
    let scene = modules::project(&[("One", &[]), ("Two", &[])], &[IGNORE, check, (CONFIG, &keys)]);
    scene.write(".env", DOTENV);
    let night = scene.night(&["--all"]);
    assert_matches(&night.stdout, r"PGPASSWORD=\[redacted\]");
    assert_nothing_leaked(&scene, &night);
}

#[test]
fn a_reviewer_of_a_persons_own_change_is_shown_no_secret() {
    let scene = with_dotenv(json!({}), &[]);
    scene.write("sum.js", HARD_CODED);
    scene.cli(&["review", "code"]);
    let call = scene.calls_to("reviewer").swap_remove(0);
    assert_matches(&format!("{}{}", call.shared(), call.prompt()), r#"connect\("\[redacted\]", 8080\)"#);
    assert_eq!(scene.read("sum.js"), HARD_CODED);
}

#[test]
fn a_base_that_is_red_without_its_settings_is_offered_the_example_first() {
    let needs_dotenv = ("check.sh", "test -f .env\n");
    let scene = with_dotenv(json!({}), &[needs_dotenv, (".env.example", "PORT=1\n")]);
    let offer = "start from the example: thirdshift onboard --set install='cp .env.example .env'\n\
        If the example will not do, copy in your own .env, but agents can then read it: \
        thirdshift onboard --set copy=.env";
    assert_matches(text(&run(&scene, &[]).assert_ended(2, "env-base-red")["outcome"]["message"]), offer);
    assert_matches(&scene.finish(&scene.start_night(&["Add sums"])).assert_code(2).to_string(), offer);
    scene.cli(&["onboard", "--yes", "--set", "install=cp .env.example .env"]).assert_code(0);
    run(&scene, &[]).assert_ended(0, "approved");
    assert!(!scene.changed(BRANCH).contains(&".env".into()));

    let scene = with_dotenv(json!({ "worktree": { "install": "sh check.sh" } }), &[needs_dotenv]);
    assert_matches(&run(&scene, &[]).stdout, "Your .env was not copied in.*agents can then read it.*copy=.env");
    scene.cli(&["onboard", "--yes", "--set", "copy=.env"]).assert_code(0);
    run(&scene, &[]).assert_ended(0, "approved");
}
