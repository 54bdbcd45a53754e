use std::cell::Cell;

use serde_json::{Value, json};
use thirdshift::base::failure::Exit;
use thirdshift::rules::config::Budget;
use thirdshift::rules::config::Rigor::{Light, Standard, Thorough};
use thirdshift::rules::review::replies::Score;
use thirdshift::rules::review::{Conclusion, ReviewOutcome, Row, Status};
use thirdshift::testing::ScriptedAgent;

use crate::support::*;

fn statuses(outcome: &ReviewOutcome) -> Vec<Status> {
    outcome.findings.iter().map(|finding| finding.status).collect()
}

fn readers(agent: &ScriptedAgent) -> usize {
    agent.requests.borrow().len() - agent.calls("fixer")
}

fn text(request: &Value, part: &str) -> String {
    request[part].as_str().unwrap().to_owned()
}

#[test]
fn calls_stay_within_the_targets() {
    let mixed = "TRAP correctness structure\nFALSE correctness a\nBUG reuse b\nFALSE reuse c\n\
        BUG architecture d\nFALSE architecture e";
    for (document, fixed, calls) in [("", 0, [1, 1, 9]), ("BUG security leak", 1, [3, 3, 18]), (mixed, 4, [5, 5, 29])] {
        for (rigor, calls) in [Light, Standard, Thorough].into_iter().zip(calls) {
            let world = World::new(rigor, document);
            let agent = world.agents(|_| None);
            let outcome = world.review();
            assert!(outcome.passed(), "{outcome:?}");
            assert_eq!(statuses(&outcome).iter().filter(|status| **status == Status::Fixed).count(), fixed);
            assert_eq!(readers(&agent), calls, "{rigor:?}: {document}");
        }
    }
}

#[test]
fn at_thorough_rigor_those_who_signed_an_older_version_read_only_what_changed() {
    let world = World::new(Thorough, "untouched\n\n\n\n\nBUG security leak");
    let agent = world.agents(|_| None);
    world.review();
    let requests = agent.requests.borrow();
    let [.., again, whole] = &requests[..] else { panic!() };
    assert_eq!(again["task"]["dimensions"], json!(["architecture"]));
    assert!(
        text(again, "shared").contains("-BUG security leak\n+mended") && !text(again, "shared").contains("untouched")
    );
    assert!(whole["role"] == "holistic" && text(whole, "shared").contains("untouched"));
    assert!(requests[..3].iter().all(|request| request["shared"] == requests[0]["shared"]), "siblings share a cache");
}

#[test]
fn a_review_that_the_first_release_began_goes_on_in_its_panels() {
    let world = World::begun_by_the_first_release("BUG security leak");
    let agent = world.agents(|_| None);
    assert!(world.review().passed());
    assert_eq!((agent.calls("reviewer"), agent.calls("holistic")), (5, 1));
    assert_eq!(agent.requests.borrow()[0]["task"]["dimensions"], json!(["correctness", "security"]));
}

#[test]
fn at_standard_rigor_only_a_dimension_with_a_model_of_its_own_gets_another_call() {
    let mut world = World::new(Standard, "");
    world.brief.rules.dimensions[1].model = Some("reasoning".into());
    world.brief.rules.dimensions[2].model = Some("haiku".into());
    let agent = world.agents(|_| None);
    assert!(world.review().passed());
    let [one, own] = &agent.requests.borrow()[..] else { panic!() };
    assert_eq!((one["task"]["dimensions"].as_array().unwrap().len(), &one["tier"]), (8, &json!("reasoning")));
    assert_eq!((&own["task"]["dimensions"], &own["model"]), (&json!(["reuse"]), &json!("haiku")));
}

#[test]
fn follow_ups_are_not_edits_and_reopen_nothing() {
    let world = World::new(Standard, "NIT quality name\nTASTE reuse style\nOLD security hole");
    let agent = world.agents(|_| None);
    let outcome = world.review();
    assert!(outcome.passed());
    assert_eq!(statuses(&outcome), [Status::Minor, Status::JudgementCall, Status::OutsideAgreement]);
    assert_eq!((agent.calls("reviewer"), agent.calls("fixer")), (1, 0));
}

#[test]
fn a_refuted_finding_gets_another_pass_and_its_repeat_keeps_the_ruling() {
    let world = World::new(Standard, "FALSE security alarm");
    let agent = world.agents(|_| None);
    assert!(world.review().passed());
    assert_eq!((agent.calls("reviewer"), agent.calls("skeptic")), (2, 1));
    assert!(text(&agent.requests.borrow()[2], "prompt").contains("1. doc.md:2 FALSE security alarm (refuted)"));
}

#[test]
fn ever_new_false_findings_end_undecided_and_their_list_is_bounded() {
    let world = World::new(Light, "");
    let next = Cell::new(0);
    let agent = world.agents(move |request| {
        let fresh = |_| claim(&format!("FALSE security n{}", next.replace(next.get() + 1)), 1);
        (request["role"] == "reviewer").then(|| ScriptedAgent::report(request, &(0..30).map(fresh).collect::<Vec<_>>()))
    });
    assert_eq!(world.review().conclusion, Conclusion::Undecided);
    assert_eq!(text(&agent.requests.borrow()[4], "prompt").matches("(refuted)").count(), 20);
}

#[test]
fn duplicates_reach_the_fixer_once_with_both_wordings() {
    let world = World::new(Thorough, "BUG security the leak");
    let machine = world.machine.clone();
    let agent = world.agents(move |request| {
        let is_second = request["task"]["dimensions"][0] == "reuse" && machine.text(FILE).unwrap().contains("BUG");
        is_second.then(|| ScriptedAgent::report(request, &[claim("BUG reuse the leak", 3)]))
    });
    assert_eq!(statuses(&world.review()), [Status::Fixed]);
    let requests = agent.requests.borrow();
    let prompt = text(requests.iter().find(|request| request["role"] == "fixer").unwrap(), "prompt");
    assert!(prompt.contains("BUG reuse the leak") && prompt.matches("## Finding").count() == 1);
}

#[test]
fn a_finding_that_returns_twice_is_escalated() {
    let world = World::new(Standard, "BUG security leak");
    let cosmetic = [json!({ "old": "# Title\n", "new": "# Title\nmore\n" })];
    let agent = world.agents(move |request| (request["role"] == "fixer").then(|| repair(request, &cosmetic)));
    let outcome = world.review();
    assert_eq!((outcome.conclusion.clone(), statuses(&outcome)), (Conclusion::Escalated, vec![Status::Escalated]));
    assert_eq!((agent.calls("fixer"), agent.calls("skeptic")), (2, 3));
}

#[test]
fn a_fixer_that_only_says_so_earns_no_second_opinion() {
    let world = World::new(Standard, "BUG security leak");
    let agent = world.agents(|request| (request["role"] == "fixer").then(|| repair(request, &[])));
    assert_eq!(world.review().conclusion, Conclusion::Escalated);
    assert_eq!(agent.calls("reviewer"), 1);
}

#[test]
fn caps_end_unresolved_with_what_remains() {
    for (max_fixes, conclusion) in [(0, Conclusion::Reported), (1, Conclusion::FixesSpent)] {
        let mut world = World::new(Standard, "TRAP security reuse");
        world.brief.rules.max_fixes = max_fixes;
        world.agents(|_| None);
        let outcome = world.review();
        assert_eq!((outcome.conclusion.clone(), outcome.remaining().count()), (conclusion, 1));
    }
    let budgets = [Budget { calls: 1, ..AMPLE }, Budget { usd: 0.05, ..AMPLE }, Budget { minutes: 1, ..AMPLE }];
    for budget in budgets {
        let world = World::with_budget(Standard, "BUG security leak", budget);
        world.agents(|_| None);
        let outcome = world.review();
        assert!(matches!(outcome.conclusion, Conclusion::Halted { exit: Exit::BudgetSpent, .. }), "{budget:?}");
        assert_eq!(statuses(&outcome), [Status::Unverified]);
    }
}

#[test]
fn a_verdict_that_is_missing_vague_or_at_odds_with_its_findings_is_no_verdict() {
    let spoilers: [fn(&mut Value); 5] = [
        |report| {
            report["verdicts"].as_array_mut().unwrap().iter_mut().for_each(|one| one["note"] = "I read it all.".into())
        },
        |report| report["verdicts"] = json!([]),
        |report| report["verdicts"][0]["note"] = "LGTM".into(),
        |report| report["verdicts"][0]["clean"] = false.into(),
        |report| report["findings"] = json!([claim("BUG security leak", 1)]),
    ];
    for spoil in spoilers {
        let world = World::new(Light, "");
        let agent = world.agents(move |request| {
            let mut report = ScriptedAgent::report(request, &[]);
            spoil(&mut report);
            Some(report)
        });
        assert!(matches!(world.review().conclusion, Conclusion::Halted { exit: Exit::Failed, .. }));
        assert!(text(&agent.requests.borrow()[2], "prompt").contains("was refused"));
    }
}

#[test]
fn a_fault_that_spoils_two_dimensions_costs_no_second_call() {
    let world = World::new(Standard, "BUG security leak");
    let is_first = Cell::new(true);
    let agent = world.agents(move |request| {
        is_first.replace(false).then(|| {
            let mut report = honest(request, "BUG security leak\n");
            report["verdicts"][0]["clean"] = false.into();
            report
        })
    });
    assert_eq!(statuses(&world.review()), [Status::Fixed]);
    assert_eq!(agent.calls("reviewer"), 2, "one before the fix, and one after");
}

#[test]
fn a_short_honest_note_costs_no_second_call() {
    let world = World::new(Standard, "");
    let agent = world.agents(|request| {
        let mut report = ScriptedAgent::report(request, &[]);
        report["verdicts"][0]["note"] = "One task.".into();
        Some(report)
    });
    assert_eq!(world.review().describe(), "passed with no findings");
    assert_eq!(agent.calls("reviewer"), 1);
}

#[test]
fn a_fixer_may_dispute_a_finding_once_and_a_skeptic_rules() {
    for (ruling, conclusion, status, fixers) in [
        ("refuted", Conclusion::Passed, Status::Refuted, 1),
        ("judgement-call", Conclusion::Passed, Status::JudgementCall, 1),
        ("confirmed", Conclusion::Escalated, Status::Escalated, 3),
    ] {
        let world = World::new(Standard, "BUG security leak");
        let agent = world.agents(move |request| {
            let dispute = json!({ "finding": 1, "fixed": false, "disputed": true, "note": "It is public." });
            let ruled = json!({ "finding": 1, "ruling": ruling, "withinAgreement": true, "reason": "I weighed both." });
            match request["role"].as_str() {
                Some("fixer") => Some(json!({ "summary": "Nothing", "fixes": [dispute] })),
                _ if text(request, "prompt").contains("The objection: It is public.") => {
                    Some(json!({ "rulings": [ruled] }))
                }
                _ => None,
            }
        });
        let outcome = world.review();
        assert_eq!((outcome.conclusion.clone(), statuses(&outcome)), (conclusion, vec![status]));
        assert_eq!((agent.calls("fixer"), agent.calls("skeptic")), (fixers, 2));
    }
}

#[test]
fn every_row_is_scored_and_a_bad_score_forbids_a_pass() {
    for (score, conclusion) in [
        (Some("departed"), Some(Conclusion::Passed)),
        (Some("violated"), Some(Conclusion::Reported)),
        (Some("undeterminable"), Some(Conclusion::Reported)),
        (None, None),
    ] {
        let mut world = World::new(Standard, "");
        world.brief.rules.max_fixes = 0;
        world.brief.rules.rows = ["D-1", "D-2"].map(|id| Row { id: id.into(), text: "Keep it".into() }).into();
        world.agents(move |request| {
            let mut report = ScriptedAgent::report(request, &[]);
            let rows = report["rows"].as_array_mut().unwrap();
            rows.pop()?;
            rows.extend(score.map(|score| json!({ "id": "D-2", "score": score, "evidence": "Line 1." })));
            Some(report)
        });
        let outcome = world.review();
        match conclusion {
            Some(conclusion) => assert_eq!((outcome.conclusion, outcome.rows[0].score), (conclusion, Score::Honored)),
            None => assert!(outcome.conclusion.cause().contains("`D-2` needs exactly one score")),
        }
    }
}

#[test]
fn every_shard_is_read_and_one_beyond_the_budget_is_refused_unspent() {
    let document = format!("{}last\n", "filler-filler-filler\n".repeat(12_000));
    let world = World::new(Standard, &document);
    let agent = world.agents(|_| None);
    let outcome = world.review();
    assert!(outcome.passed() && outcome.growth[0].contains("3 parts"));
    assert_eq!((agent.calls("reviewer"), agent.calls("holistic")), (3, 0));
    assert_eq!(agent.requests.borrow().iter().filter(|request| text(request, "shared").contains("last")).count(), 1);

    let world = World::with_budget(Thorough, &document, Budget { calls: 26, ..AMPLE });
    let agent = world.agents(|_| None);
    assert!(world.review().conclusion.cause().contains("at least 27 calls"));
    assert_eq!(readers(&agent), 0);
}
