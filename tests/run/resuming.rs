//! Kills, spent budgets and what a person does in between.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use regex_lite::Regex;
use serde_json::{Value, json};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

struct Survived {
    summary: Finished,
    deaths: usize,
    /// How many calls gave a reply.
    replies: usize,
}

/// Resumes one run until it ends, killing it once at each journal point that `points` matches.
fn kill_everywhere(scene: &Scene, rigor: &str, points: &str) -> Survived {
    let before = scene.checkout();
    let deaths = kill_once_at_each(scene, Regex::new(points).unwrap());
    let mut summary = run(scene, &["--rigor", rigor, "--max-calls", "999", "--max-usd", "999"]);
    let id = scene.list(".git/thirdshift/runs").remove(0);
    while summary.was_killed() {
        summary = scene.json(&["run", "--resume", &id]);
    }
    summary.assert_code(0);

    let (mut tries, mut replied) = (0, BTreeSet::new());
    for entry in scene.journal(&id) {
        if entry["type"] == "calling" {
            assert!(!replied.contains(text(&entry["key"])), "{} was paid for again", entry["key"]);
            tries += 1;
        } else if entry["type"] == "called" && !entry["reply"].is_null() {
            replied.insert(text(&entry["key"]).to_owned());
        }
    }
    assert!(scene.calls().len() <= tries);
    assert_eq!(scene.checkout(), before);
    assert!(!scene.exists("../project-worktrees"));
    assert_eq!([summary.text("checked"), summary.text("head")], [&scene.tip(BRANCH); 2]);
    Survived { summary, deaths: deaths.take().len(), replies: replied.len() }
}

/// A point reads like `After done build/1`. Gives the points at which the command has died.
fn kill_once_at_each(scene: &Scene, points: Regex) -> Rc<RefCell<BTreeSet<String>>> {
    let deaths = Rc::new(RefCell::new(BTreeSet::new()));
    let (noted, latest_key) = (deaths.clone(), RefCell::new(String::new()));
    scene.kill_when(move |moment, action| {
        let Action::Write { path, bytes } = action else { return false };
        if !path.ends_with("journal.jsonl") {
            return false;
        }
        let entry: Value = serde_json::from_slice(bytes).unwrap();
        if let Some(key) = entry["key"].as_str() {
            latest_key.replace(key.into());
        }
        let point = format!("{moment:?} {} {}", text(&entry["type"]), latest_key.borrow());
        points.is_match(&point) && noted.borrow_mut().insert(point)
    });
    deaths
}

#[test]
fn killed_at_every_journal_point_a_run_with_a_red_check_and_a_finding_comes_to_the_same_result() {
    let scene = project(&[]);
    scene.cast(
        Cast::building(|call| call.write("sum.js", if call.mends_checks() { FLAWED } else { RED })).finding(DEFECT),
    );
    let points = "^After (begun|done|calling|called|spawned|exited)|^Before (done|called)";
    let survived = kill_everywhere(&scene, "light", points);
    assert!(survived.deaths > 70);
    assert_eq!(scene.subjects(BRANCH), ["Build Add sums"]);
    assert_eq!(scene.shown(BRANCH, "sum.js"), GOOD);
    assert_eq!(survived.replies, 6);
}

#[test]
fn so_do_the_stages_of_thorough_rigor_killed_after_each_has_taken_effect_and_before_that_is_noted() {
    let scene = project(&[]);
    let tasks = ["a", "b"].map(|title| json!({ "title": title, "steps": "Write it." }));
    let cast = Cast::building(|call| call.write(&format!("{}.js", text(&call.part()["title"])), GOOD));
    scene.cast(cast.planning(json!(tasks)).changing("builder", |_, reply| reply["questions"] = json!(["Round it?"])));
    let points = "^Before done (spec/(reviewed|kept)|plan/reviewed|build|verify|docs|plan-deleted|learned)";
    let survived = kill_everywhere(&scene, "thorough", points);
    assert_eq!(scene.subjects(BRANCH), ["Build a", "Build b"]);
    assert_eq!(column(&survived.summary["followUps"], "text"), ["Round it?"]);
}

#[test]
fn budgets_persist_across_resumes_and_an_unknown_cost_is_unpriced() {
    let scene = project(&[]);
    scene.cast(
        Cast::writing(&[("sum.js", GOOD)]).role("builder", |_, honest| Answer::whole(json!({ "reply": honest() }))),
    );
    run(&scene, &["--max-calls", "1"]).assert_ended(4, "cost-spent");
    assert_matches(&scene.cli(&["run", "--resume"]).assert_code(4).stdout, "Cost: 1 call, unpriced");
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "s");
    scene.cli(&["run", "--resume", "--max-calls", "2"]).assert_code(3);
    scene.set_variable("CLAUDE_CODE_SESSION_ID", "");
    resume(&scene, &["--max-calls", "2"]).assert_ended(0, "approved");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1 }));
}

#[test]
fn the_rounds_run_out_stay_spent_and_a_persons_own_commit_is_then_checked_and_reviewed() {
    let scene = project(&[(CONFIG, &config(json!({ "run": { "maxRounds": 1 } })))]);
    scene.cast(Cast::writing(&[("sum.js", FLAWED)]).finding(DEFECT));
    let spent = run(&scene, &[]);
    spent.assert_ended(4, "rounds-spent");
    assert_eq!(column(&spent["followUps"], "source"), ["unresolved"]);
    assert_eq!(column(&spent["followUps"], "recommended"), ["fix-now"]);
    resume(&scene, &[]).assert_ended(4, "rounds-spent");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 1, "skeptic": 1 }));

    scene.git(&["switch", "--quiet", BRANCH]);
    scene.write("sum.js", GOOD);
    scene.commit("By hand");
    resume(&scene, &[]).assert_ended(2, "env-worktree-mismatch");
    scene.git(&["switch", "--quiet", "main"]);
    let summary = resume(&scene, &[]);
    summary.assert_ended(0, "approved");
    assert_eq!(scene.subjects(BRANCH).pop().unwrap(), "By hand");
    assert_eq!(summary["followUps"], json!([]));
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 2, "skeptic": 1 }));
}

#[test]
fn more_rounds_take_a_review_on_from_where_it_stopped() {
    let scene = project(&[]);
    scene.cast(Cast::writing(&[("sum.js", FLAWED)]).finding(DEFECT));
    run(&scene, &["--max-rounds", "1"]).assert_ended(4, "rounds-spent");
    resume(&scene, &["--max-rounds", "2"]).assert_ended(0, "approved");
    assert_eq!(scene.counts(), json!({ "builder": 1, "reviewer": 2, "skeptic": 1, "fixer": 1 }));
}

#[test]
fn a_withdrawn_agreement_ends_a_run_before_its_next_call() {
    let scene = project(&[]);
    let running = scene.start_run(&["Add sums", "--rigor", "light", "--json"]);
    scene.wait_for_call("builder");
    scene.cli(&["agree", "--revoke", "Add sums"]).assert_code(0);
    scene.finish(&running).assert_ended(3, "not-agreed");
    assert_eq!(scene.counts(), json!({ "builder": 1 }));
    assert_eq!(scene.shown(BRANCH, "sum.js"), GOOD);
}
