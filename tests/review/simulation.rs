//! Seeded reviews by agents that lie, fail, hang and babble, in processes that are killed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::engine::workflow::journal::{self, Entry};
use thirdshift::rules::config::{Budget, Rigor};
use thirdshift::rules::review::ReviewOutcome;
use thirdshift::testing::{ScriptedAgent, ScriptedRun};

use crate::support::*;

const DIMENSIONS: [&str; 5] = ["correctness", "security", "reuse", "structure", "whole"];

/// What the agents really said, kept apart from the engine's own books.
#[derive(Default)]
struct Witness {
    /// By document text and dimension: the blocking claims of each well-formed report.
    reports: BTreeMap<(String, String), Vec<Vec<String>>>,
    /// Claims that some skeptic did not confirm as within the agreement.
    excused: BTreeSet<String>,
}

fn world(rng: &mut Rng, budget: Budget) -> World {
    let line = |number| {
        let kind = rng.choice(["BUG", "BUG", "TRAP", "FALSE", "TASTE", "OLD", "NIT"]).unwrap();
        format!("{kind} {} {} n{number}\n\n\n\n\n", rng.choice(DIMENSIONS).unwrap(), rng.choice(DIMENSIONS).unwrap())
    };
    let document: String = (0..4).map(line).collect::<Vec<_>>()[rng.usize(..=4)..].concat();
    let rigor = rng.choice([Rigor::Light, Rigor::Standard, Rigor::Thorough]).unwrap();
    let mut world = World::with_budget(rigor, &document, budget);
    world.brief.reader_seconds = 60;
    world
}

fn unruly(world: &World, seed: u64) -> (ScriptedAgent, Rc<RefCell<Witness>>) {
    let (machine, rng, witness) =
        (world.machine.clone(), RefCell::new(Rng::with_seed(seed)), Rc::<RefCell<Witness>>::default());
    let seen = witness.clone();
    let agent = ScriptedAgent::install(&world.machine, move |request| {
        let (mut rng, document) = (rng.borrow_mut(), machine.text(FILE).unwrap());
        let takes = SignedDuration::from_secs(rng.i64(1..4));
        let mut reply = honest(request, &document);
        let fine = ScriptedRun { takes, ..ScriptedAgent::reply(reply.clone()) };
        let error = |error| ScriptedRun { takes, ..ScriptedAgent::answer(json!({ "error": error })) };
        match (rng.u32(..40), request["role"].as_str().unwrap()) {
            (0, _) => return ScriptedRun { stdout: "I approve! {".into(), ..fine },
            (1, _) => return ScriptedRun { code: 1, ..fine },
            (2, "reviewer" | "holistic" | "skeptic") => {
                return ScriptedRun { takes: SignedDuration::from_hours(9), ..fine };
            }
            (3, _) => return error(json!({ "message": "Overloaded", "status": 529 })),
            (4, _) => return error(json!({ "message": "Slow down", "status": 429, "retryAfterSeconds": 20 })),
            (5, _) => {
                return ScriptedRun { takes, ..ScriptedAgent::reply(json!({ "verdicts": [], "approved": true })) };
            }
            (6..10, "fixer") => reply = repair(request, &[]),
            (6..10, "skeptic") => reply["rulings"][0]["ruling"] = rng.choice(["confirmed", "refuted"]).into(),
            (6..8, _) => reply = ScriptedAgent::report(request, &[]),
            (8..10, _) => {
                let invented = format!("BUG {} x{}", request["task"]["dimensions"][0].as_str().unwrap(), rng.u32(..));
                reply = ScriptedAgent::report(request, &[claim(&invented, 1)]);
            }
            _ => {}
        }
        seen.borrow_mut().note(request, &reply, &document);
        ScriptedRun { takes, ..ScriptedAgent::reply(reply) }
    });
    (agent, witness)
}

impl Witness {
    fn note(&mut self, request: &Value, reply: &Value, document: &str) {
        let each = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let word = |value: &Value| value.as_str().unwrap().to_owned();
        for dimension in each(&request["task"]["dimensions"]) {
            let claims = each(&reply["findings"])
                .into_iter()
                .filter(|c| c["dimension"] == dimension && c["severity"] == "blocking");
            let key = (document.trim_end().to_owned(), word(&dimension));
            self.reports.entry(key).or_default().push(claims.map(|claim| word(&claim["summary"])).collect());
        }
        for (listed, ruling) in each(&request["task"]["claims"]).iter().zip(each(&reply["rulings"])) {
            if ruling["ruling"] != "confirmed" || ruling["withinAgreement"] == false {
                self.excused.insert(word(&listed["claim"]["summary"]));
            }
        }
    }

    fn assert_backs(&self, world: &World, outcome: &ReviewOutcome, seed: u64) {
        let document = world.machine.text(FILE).unwrap().trim_end().to_owned();
        assert_eq!(outcome.document.as_deref().map(str::trim_end), Some(&*document), "seed {seed}");
        assert_eq!(outcome.remaining().count(), 0, "seed {seed}");
        for dimension in &world.brief.rules.dimensions {
            let last = self.reports.get(&(document.clone(), dimension.name.clone())).and_then(|all| all.last());
            let is_clean = last.is_some_and(|claims| claims.iter().all(|claim| self.excused.contains(claim)));
            assert!(is_clean, "seed {seed}: it passed with no clean verdict on {}", dimension.name);
        }
    }
}

/// Returns how many calls were begun.
fn assert_no_finished_call_repeated(world: &World) -> usize {
    let (mut finished, mut begun) = (BTreeSet::new(), 0);
    for entry in world.machine.run(journal::read(&world.machine, &world.folder.journal())).unwrap() {
        match entry {
            Entry::Calling { key } => {
                assert!(!finished.contains(&key), "{key} was paid for again");
                begun += 1;
            }
            Entry::Called(call) if call.reply.is_some() => assert!(finished.insert(call.key)),
            _ => {}
        }
    }
    begun
}

#[test]
fn unruly_agents_and_random_kills_never_yield_an_unbacked_pass() {
    let mut conclusions: BTreeMap<bool, usize> = BTreeMap::new();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let budget = Budget { calls: rng.u32(10..120), ..AMPLE };
        let world = world(rng, budget);
        let (agent, witness) = unruly(&world, seed);
        let outcome = (0..).find_map(|kills| {
            world.machine.crash_after((kills < seed % 4).then(|| rng.usize(..120)));
            world.attempt()
        });
        world.machine.crash_after(None);
        let outcome = outcome.unwrap().unwrap();
        if outcome.passed() {
            witness.borrow().assert_backs(&world, &outcome, seed);
        }
        assert!(agent.requests.borrow().len() <= assert_no_finished_call_repeated(&world), "intent comes first");
        let entries = world.machine.run(journal::read(&world.machine, &world.folder.journal())).unwrap();
        let counted = entries.iter().filter(|entry| matches!(entry, Entry::Called(call) if !call.refused)).count();
        assert!(counted <= budget.calls as usize, "seed {seed}");
        *conclusions.entry(outcome.passed()).or_default() += 1;
    }
    assert!(conclusions[&true] > 60 && conclusions[&false] > 20, "both ends are exercised: {conclusions:?}");
}

#[test]
fn a_kill_at_every_write_changes_nothing_but_the_calls_in_flight() {
    let start = || {
        let world = World::new(Rigor::Standard, "TRAP correctness structure\nFALSE reuse alarm\nNIT quality name");
        let machine = world.machine.clone();
        let agent = ScriptedAgent::install(&world.machine, move |request| {
            let reply = ScriptedAgent::reply(honest(request, &machine.text(FILE).unwrap()));
            ScriptedRun { takes: SignedDuration::from_secs(1), ..reply }
        });
        (world, agent)
    };
    let (world, agent) = start();
    let (expected, text, calls) = (world.review(), world.machine.text(FILE), agent.requests.borrow().len());
    assert!(expected.passed() && expected.fixes == 2);
    for writes in 0.. {
        let (world, agent) = start();
        world.machine.crash_after(Some(writes));
        if world.attempt().is_some() {
            return assert!(writes > 50, "only {writes} points");
        }
        assert_eq!(
            (world.review(), world.machine.text(FILE)),
            (expected.clone(), text.clone()),
            "killed at write {writes}"
        );
        assert_no_finished_call_repeated(&world);
        assert!(agent.requests.borrow().len() <= calls + 3, "at most three calls are ever in flight");
    }
}
