//! What a delivered branch's history looks like.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

fn shown(scene: &Scene, format: &str) -> String {
    scene.git(&["log", "-1", &format!("--format={format}"), BRANCH])
}

/// Its first version is red, and its second has a defect.
fn fumbling() -> Cast {
    Cast::building(|call| call.write("sum.js", if call.mends_checks() { FLAWED } else { RED })).finding(DEFECT)
}

#[test]
fn a_small_item_is_one_commit_that_says_why_with_every_fix_folded_in() {
    let scene = project(&[]);
    let why =
        "Callers added numbers by hand, each in a way of its own, and two of them got it wrong.\n\nShips: Add totals";
    scene.cast(fumbling().changing("builder", move |_, reply| reply["why"] = why.into()));
    let summary = run(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.subjects(BRANCH), ["Build Add sums"]);
    let body = "Callers added numbers by hand, each in a way of its own, and two of them\ngot it wrong.\n\n\
                Ships Add totals\n\nShips: Add sums";
    assert_eq!(shown(&scene, "%b"), body);
    assert_eq!(scene.changed(BRANCH), ["sum.js"]);
    assert_eq!(scene.shown(BRANCH, "sum.js"), GOOD);
    assert_eq!(summary["checked"], scene.tip(BRANCH));
    assert_eq!(summary["review"]["fingerprint"], shown(&scene, "%T"));
}

#[test]
fn a_fix_goes_into_the_task_that_it_mends() {
    let scene = project(&[]);
    let tasks = json!([{ "title": "sum", "steps": "Write it." }, { "title": "more", "steps": "Add.", "after": [1] }]);
    let build = |call: &AgentCall| match call.part()["title"].as_str() {
        Some("sum") => call.write("sum.js", FLAWED),
        _ => call.write("more.js", GOOD),
    };
    scene.cast(Cast::building(build).planning(tasks).finding(DEFECT));
    run(&scene, &["--rigor", "thorough"]).assert_ended(0, "approved");
    assert_eq!(scene.subjects(BRANCH), ["Build sum", "Build more"]);
    assert_eq!(scene.shown(&format!("{BRANCH}~1"), "sum.js"), GOOD);
    assert_eq!(scene.git(&["diff", "--name-only", &format!("{BRANCH}~1"), BRANCH]), "more.js");
}

#[test]
fn a_persons_commit_is_never_rewritten() {
    let scene = project(&[]);
    scene.git(&["checkout", "--quiet", "-b", BRANCH]);
    scene.write("sum.js", FLAWED);
    scene.commit("By hand\n\nShips: Add sums");
    let theirs = scene.tip(BRANCH);
    scene.git(&["checkout", "--quiet", "main"]);
    scene.cast(Cast::writing(&[]).finding(DEFECT));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.subjects(BRANCH), ["By hand", "Mend what the review found"]);
    assert_eq!(scene.tip(&format!("{BRANCH}~1")), theirs);
}

#[test]
fn a_commit_that_a_person_has_pushed_or_branched_from_meanwhile_is_never_rewritten() {
    for holder in ["refs/remotes/origin/thirdshift/add-sums", "refs/heads/mine"] {
        let scene = project(&[]);
        scene.cast(Cast::writing(&[("sum.js", FLAWED)]).finding(DEFECT));
        let process = scene.start_run(&["Add sums", "--rigor", "light", "--json"]);
        scene.wait_for_call("reviewer");
        scene.git(&["update-ref", holder, BRANCH]);
        scene.finish(&process).assert_ended(0, "approved");
        assert_eq!(scene.tip(&format!("{BRANCH}~1")), scene.tip(holder));
    }
}

#[test]
fn subjects_follow_the_projects_convention_and_only_a_record_with_a_decision_is_committed() {
    let scene = project(&[]);
    scene.commit("fix(parser): accept a trailing comma");
    scene.commit("feat!: drop the old format");
    scene.write(RECORD, DECIDED);
    run(&scene, &[]).assert_ended(0, "approved");
    assert_matches(scene.calls_to("builder")[0].shared(), r"feat!: drop the old format\nfix\(parser\)");
    assert_eq!(scene.subjects(BRANCH), ["docs: record the decisions for Add sums", "feat: build Add sums"]);
    assert_eq!(scene.changed(BRANCH), [RECORD, "sum.js"]);
    assert_matches(&shown(&scene, "%b"), "^Export a function that adds two numbers.\n");
}

#[test]
fn sign_off_follows_our_setting_and_else_gits() {
    for (ours, gits, is_signed) in [
        (json!(null), "true", true),
        (json!(true), "false", true),
        (json!(false), "true", false),
        (json!(null), "false", false),
    ] {
        let scene = project(&[(CONFIG, &config(json!({ "signOff": ours })))]);
        scene.git(&["config", "format.signOff", gits]);
        scene.write(RECORD, DECIDED);
        run(&scene, &[]).assert_ended(0, "approved");
        let trailers =
            scene.git(&["log", "--format=%(trailers:key=Signed-off-by,valueonly)", &format!("main..{BRANCH}")]);
        assert_eq!(trailers.matches("Test <test@example.invalid>").count(), if is_signed { 2 } else { 0 });
        assert_eq!(shown(&scene, "%(trailers:key=Ships,valueonly)"), "Add sums");
    }
}

#[test]
fn with_a_bot_the_bot_is_the_author_of_folded_commits_too() {
    let tracker = json!({ "bot": { "enabled": true, "app": { "appName": "owl" } } });
    let scene = project(&[(CONFIG, &config(json!({ "tracker": tracker })))]);
    scene.cast(fumbling());
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(shown(&scene, "%an <%ae>, %cn"), "owl[bot] <owl[bot]@users.noreply.github.com>, Test");
}

#[test]
fn an_answer_in_the_morning_is_recorded_in_a_new_commit() {
    let scene = project(&[]);
    let build = |call: &AgentCall| call.write(if call.part()["fixes"].is_null() { "sum.js" } else { "round.js" }, GOOD);
    scene.cast(Cast::building(build).changing("builder", |call, reply| {
        if call.part()["fixes"].is_null() {
            reply["questions"] = json!(["Should sums be rounded?"]);
        }
    }));
    run(&scene, &[]).assert_ended(0, "approved");
    let seen = scene.tip(BRANCH);
    scene.cli_answering(&["report", "--decide"], &["Fix now", "To cents | always", "Yes"]).assert_code(0);
    scene.wait_for_all();
    assert_eq!(scene.tip(&format!("{BRANCH}~1")), seen);
    assert_eq!(scene.changed(BRANCH), [RECORD, "round.js", "sum.js"]);
    assert_matches(
        &scene.shown(BRANCH, RECORD),
        r"D-1 \| Should sums be rounded\? \| To cents \\\| always \| user-answered",
    );
}

#[test]
fn an_item_that_has_changed_since_its_delivery_is_built_again_although_no_record_shows_that() {
    let scene = project(&[]);
    run(&scene, &[]).assert_ended(0, "approved");
    scene.write(".claude/FEATURES.md", BACKLOG.replace("two numbers", "three numbers"));
    scene.cast(Cast::writing(&[("three.js", GOOD)]));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), ["sum.js", "three.js"]);
}

#[test]
fn the_builder_of_a_design_gets_its_frames_its_tokens_and_a_render_command_that_works() {
    let design = json!({ "provider": "figma", "liveRender": { "command": "sh shoot.sh {state} {out}" } });
    let scene = project(&[
        (CONFIG, &config(json!({ "design": design }))),
        ("shoot.sh", r#"printf 'GIF89a %s' "$1" > "$2""#),
        (".claude/thirdshift/design-tokens/colours.md", "brand: #6a68e8\n"),
    ]);
    scene.root.write("frame.gif", "GIF89a design");
    let blob = scene.git(&["hash-object", "-w", "../frame.gif"]);
    let frames = format!(
        "\n## Design frames\n\n| RS | route | state | frame | must-show |\n|---|---|---|---|---|\n\
         | RS-1 | /sums | no rows | frame.gif (image {blob}.gif) | No sums |\n"
    );
    scene.write(RECORD, format!("{DECIDED}{frames}"));
    scene.cast(Cast::building(|call| {
        let after = |label: &str| call.shared().lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
        assert_eq!(call.read(after("Design: ")), "GIF89a design");
        call.exec("sh", &["-c", after("Render it with: ")]);
        assert_eq!(call.read(".thirdshift-work/design/RS-1-render.png"), "GIF89a no rows");
        assert_matches(call.shared(), "brand: #6a68e8");
        call.write("sum.js", GOOD);
    }));
    run(&scene, &[]).assert_ended(0, "approved");
    assert_eq!(scene.changed(BRANCH), [RECORD, "sum.js"]);
}
