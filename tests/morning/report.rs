//! What the report, `show` and the end of a run say of each item.

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

use super::excerpts::long_tap;

const TEST: &str = "grep -q 'a + b' sum.js && echo '# pass 400' || { cat tap.test.txt; exit 1; }\n";

/// "Add sums" mends a file, with a test, and its reviewer has a doubt about line 1.
fn proven() -> Scene {
    let scene = project(&[("sum.js", FLAWED), ("tap.test.txt", &long_tap())]);
    let files = [("sum.js", GOOD), ("sum.check", TEST), ("a <b>.js", "// </code><script>alert(1)</script>\x1b[2J\n")];
    let cast = Cast::writing(&files).finding(Defect { ruling: "judgement-call", ..Defect::new("sum.js", "a + b", "") });
    scene.cast(cast.changing("builder", |_, reply| {
        reply["summary"] = "Add the two numbers".into();
        reply["why"] = "`sum` subtracted them.".into();
        reply["test"] = json!({ "command": "sh sum.check", "files": ["sum.check"] });
    }));
    scene
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let after =
        |rest: &str, part: &&str| rest.find(*part).unwrap_or_else(|| panic!("{part:?} is not next in:\n{text}"));
    let mut rest = text;
    for part in parts {
        rest = &rest[after(rest, part) + part.len()..];
    }
}

#[test]
fn the_report_leads_with_what_to_do_and_every_form_tells_the_same_of_an_item() {
    let scene = proven();
    let ended = scene.cli_answering(&["run", "Add sums", "--rigor", "light"], &["yes"]).stdout;
    let report = scene.cli(&["report"]).stdout;
    let commands = [
        "thirdshift show add-sums --diff\n",
        "thirdshift merge add-sums\n",
        "thirdshift rework add-sums \"what to change\"\n",
        "thirdshift reject add-sums\n",
    ];
    let evidence = [
        "What changed: Add the two numbers\n  Why: sum subtracted them.\n  3 files, +3 -1:\n",
        "- sum.js +1 -1\n",
        "Proof: proven. sh sum.check failed before the change",
        "Before the change:\n    | not ok 200 encodes the dot\n    | expected: 'a%252Eb=c'\n",
        "After the change:\n    | # pass 400\n",
        "Reviewer found:\n    - sum.js:1 (your call): Wrong: a + b\n",
        "Cost: 3 calls, $0.03",
    ];
    for text in [&report, &ended] {
        assert_in_order(text, &[&commands[..], &evidence, &["build 1 min"]].concat());
        assert_lacks(text, r"`|ok 399|(?i)\b(pin|gates|stamped|lore|unit|fingerprint)\b");
    }
    assert_matches(
        &report,
        r"^What waits for you\n  Merge into main:\n    1\. Add sums \(add-sums\): 3 files, \+3 -1; proven; 1 open",
    );
    assert_matches(
        &scene.cli(&["report", "--markdown"]).stdout,
        r"`thirdshift merge add-sums`(?s:.*)  ```text\n  not ok 200",
    );

    let html = scene.cli(&["report", "--html"]).stdout;
    assert_in_order(
        &html,
        &["<code>thirdshift merge <span>add-sums</span></code>", "Add the two numbers", "<pre>not ok 200"],
    );
    assert_in_order(&html, &["a &lt;b&gt;.js</span>", r#"<span class="comment">// &lt;/code&gt;&lt;script&gt;"#]);
    assert_in_order(
        &html,
        &[r#"class="removed"><i>1</i>"#, "a <mark>-</mark> b", "a <mark>+</mark> b", "Reviewer, your call"],
    );
    assert_lacks(&html, "<script|\x1b|`");
}

#[test]
fn show_finds_an_item_by_any_name_and_prints_its_diff_and_transcripts_also_after_its_merge() {
    let scene = proven();
    let id = run(&scene, &[]).text("id").to_owned();
    for name in ["add-sums", "ADD SUMS", "sums", BRANCH, &id] {
        assert_matches(
            &scene.cli(&["show", name]).assert_code(0).stdout,
            "^Add sums\n(?s:.*)ok 399(?s:.*)3 transcripts",
        );
    }
    for name in ["totals", "../..", ""] {
        assert_matches(&scene.cli(&["show", name]).assert_code(2).stderr, "No work on");
    }
    scene.git(&["merge", "--no-edit", BRANCH]);
    scene.git(&["branch", "-D", BRANCH]);
    let shown = scene.cli(&["show", "Add", "sums", "--diff", "--transcript"]).stdout;
    assert_in_order(&shown, &["It is merged.", "-exports.sum = (a, b) => a - b;\n+exports.sum = (a, b) => a + b;\n"]);
    assert_in_order(
        &shown,
        &["1 of 3: the builder", "[Asked]", "[Replied]", "subtracted", "2 of 3: the reviewer", "skeptic"],
    );
    assert_lacks(&shown, "\x1b|thirdshift merge");
    let json = scene.json(&["show", "add-sums", "--diff", "--transcript"]);
    assert_matches(json.text("diff"), "^diff --git");
    assert_matches(text(&json["transcripts"][0]["text"]), r"^\[Asked]");
}

#[test]
fn a_parked_item_shows_the_output_that_parked_it() {
    let check = "grep -qs BROKEN sum.js || exit 0; cat tap.test.txt; exit 1\n";
    let scene = project(&[("check.sh", check), ("tap.test.txt", &long_tap())]);
    scene.cast(Cast::writing(&[("sum.js", RED)]));
    scene.night(&["Add sums", "--rigor", "light"]).assert_code(1);
    let report = scene.cli(&["report"]).stdout;
    assert_in_order(
        &report,
        &["Parked:\n    - Add sums: The work leaves test red", "To go on: thirdshift run --resume"],
    );
    assert_in_order(
        &report,
        &[
            "\nAdd sums\n  Parked: ",
            "Its output:\n    | not ok 200 encodes the dot\n",
            "thirdshift rework add-sums",
            "Time and money",
        ],
    );
}

#[test]
fn a_diff_past_the_cap_is_named_with_the_command_that_prints_it_and_smaller_files_still_show() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("huge.txt", &"line\n".repeat(3001)), ("sum.js", GOOD)]));
    let id = run(&scene, &[]).text("id").to_owned();
    let html = scene.cli(&["report", "--html"]).stdout;
    let left_out = format!("Left out for its 3002 lines. <code>thirdshift show {id} --diff</code>");
    assert_in_order(&html, &["huge.txt</span>", &left_out, "sum.js</span>", "exports.sum"]);
    assert_eq!(scene.cli(&["show", &id, "--diff"]).stdout.matches("+line\n").count(), 3001);
}

#[test]
fn a_kill_leaves_the_transcript_of_the_agent_at_work() {
    let scene = project(&[]);
    scene.set_variable("SHOP_API_KEY", "s3cr3t-of-the-shop");
    let said = json!({ "type": "said", "text": "Reading sum.js" });
    let agent = format!("echo '{said}'; echo Logged s3cr3t-of-the-shop >&2; exec sleep 30");
    let config = json!({ "agents": { "command": agent }, "sandbox": false });
    scene.home.write(".config/thirdshift/config.json", config.to_string());
    let running = scene.start_run(&["Add sums", "--rigor", "light"]);
    scene.wait_until(|| {
        let files = scene.at(".git/thirdshift").files();
        let transcript = files.iter().find(|file| file.ends_with("/0001-builder.txt"));
        let text = transcript.map(|file| scene.at(".git/thirdshift").read(file)).unwrap_or_default();
        text.contains("[Said]") && text.contains("[Log]")
    });
    scene.kill(&running);
    let shown = scene.cli(&["show", "add-sums", "--transcript"]).stdout;
    // Its two streams may arrive in either order.
    assert_in_order(&shown, &["still at work", "[Asked]", "Reading sum.js"]);
    assert_in_order(&shown, &["[Asked]", "Logged [redacted]"]);
}

#[test]
fn a_transcript_is_redacted_and_capped_outlasts_a_stop_and_goes_after_30_days() {
    let scene = project(&[]);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    scene.set_variable("SHOP_API_KEY", "s3cr3t-of-the-shop");
    let said = |text: &str| json!({ "type": "text", "part": { "text": text } }).to_string() + "\n";
    let chatter: String = (0..200).map(|n| said(&format!("Step {n}. {}", "words ".repeat(3000)))).collect();
    let printed = said(&format!("Found {token} and s3cr3t-of-the-shop")) + &chatter;
    scene.cast(Cast::writing(&[("sum.js", GOOD)]).role("builder", move |_, _| Answer::printing(&printed)));
    let id = run(&scene, &[]).text("id").to_owned();
    let folder = scene.run_folder(&id);
    let first = folder.read("transcripts/0001-builder.txt");
    assert_in_order(
        &first,
        &["[Said]\nFound [redacted] and [redacted]", "steps left out", "Step 199.", "no usable reply"],
    );
    assert!(first.len() < 257 * 1024);

    scene.cast(Cast::writing(&[("sum.js", GOOD)]).role("builder", |_, _| Answer::never()));
    let resumed = scene.start(&["run", "--resume"]);
    scene.forget_calls();
    scene.wait_for_call("builder");
    scene.cli(&["stop", "--now"]);
    scene.finish(&resumed);
    assert_matches(&folder.read("transcripts/0004-builder.txt"), r"\[Cut short]");

    scene.cast(Cast::building(|call| call.write(&format!("{}.js", call.item()), GOOD)));
    resume(&scene, &[]).assert_ended(0, "approved");
    let other_work_a_month_later = || {
        scene.clock.suspend(SignedDuration::from_hours(31 * 24));
        scene.write("mine.js", GOOD);
        scene.cli(&["review", "code"]).assert_code(0);
        scene.remove("mine.js");
    };
    other_work_a_month_later();
    assert!(folder.exists("transcripts"), "its item still waits");
    scene.git(&["merge", "--no-edit", BRANCH]);
    scene.cli(&["ship", "--merged"]).assert_code(0);
    other_work_a_month_later();
    assert!(folder.exists("summary.json") && !folder.exists("transcripts"));
    assert_matches(&scene.cli(&["show", "add-sums", "--transcript"]).stdout, "kept for 30 days");
}
