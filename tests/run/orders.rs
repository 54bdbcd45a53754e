//! A run that goes on with what the person has ordered.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

/// Answers the one decision that waits with "fix now" and these further answers, and gives the run's next report.
fn fix_now(scene: &Scene, answers: &[&str]) -> Value {
    let decided = scene.cli_answering(&["report", "--decide"], &[&["fix"], answers].concat());
    assert_matches(&decided.questions.join("\n"), "(?s)Decision 1 of 1.*What should the builder do");
    assert_eq!(decided.questions.len(), 1 + answers.len(), "{decided}");
    scene.wait_for_all();
    scene.json(&["report"])["runs"][0].clone()
}

#[test]
fn each_answer_to_a_blocked_build_lets_the_rest_of_the_plan_verify_and_docs_run() {
    let scene = project(&[]);
    let task = |title: &str, after: &[u32]| json!({ "title": title, "steps": "Build it.", "after": after });
    let build = |call: &AgentCall| {
        let name = call.part()["title"].as_str().unwrap_or("answer");
        call.write(&format!("{name}.js"), format!("// {}\n", call.part()));
    };
    let cast = Cast::building(build).planning(json!([task("a", &[]), task("b", &[1]), task("c", &[2])]));
    scene.cast(cast.changing("builder", |call, reply| match call.part()["title"].as_str() {
        Some("a") => reply["blocked"] = "I need a table.".into(),
        Some("b") => reply["blocked"] = "I need a rate.".into(),
        _ => {}
    }));
    run(&scene, &["--rigor", "thorough"]).assert_ended(1, "build-blocked");
    assert_matches(text(&fix_now(&scene, &["Use the 2027 table"])["outcome"]["message"]), "I need a rate");
    assert_eq!(fix_now(&scene, &["Use 5%"])["outcome"]["slug"], "approved");

    let mut editors = scene.calls();
    editors.retain(|call| ["builder", "verifier", "documenter"].contains(&call.role()));
    let job = |call: &AgentCall| match call.part()["fixes"].as_array() {
        Some(fixes) => format!("{} fix", fixes.len()),
        None => call.part()["title"].as_str().unwrap_or(call.role()).to_owned(),
    };
    let jobs: Vec<String> = editors.iter().map(job).collect();
    assert_eq!(jobs, ["a", "1 fix", "b", "1 fix", "c", "verifier", "documenter"]);
    assert_matches(editors[4].shared(), "(?s)Use the 2027 table.*Use 5%");
}

#[test]
fn a_fix_after_a_restack_stays_on_the_new_base() {
    let scene = project(&[]);
    let cast = Cast::building(|call| call.write(if call.part().is_null() { "sum.js" } else { "round.js" }, GOOD));
    scene.cast(cast.changing("builder", |_, reply| reply["questions"] = json!(["Round the sum?"])));
    run(&scene, &[]);
    scene.write("README.md", "Rewritten.\n");
    scene.git(&["commit", "--all", "--amend", "--no-edit"]);
    scene.cli(&["night", "--restack"]).assert_code(0);
    assert_eq!(fix_now(&scene, &["Round half up", "yes"])["outcome"]["slug"], "approved");
    assert_eq!(scene.shown(BRANCH, "round.js"), GOOD);
    assert_eq!(scene.git(&["rev-list", "--merges", BRANCH]), "");
    assert_eq!(scene.git(&["merge-base", "main", BRANCH]), scene.tip("main"));
}
