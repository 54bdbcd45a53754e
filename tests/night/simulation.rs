//! Seeded nights over generated graphs.

use fastrand::Rng;
use thirdshift::rules::night::{Effort, Limits, Progress, Task};

use crate::world::{HOUR, NO_BUDGET, Rules, backlog, baseline, lower_bound, play};

#[test]
fn every_turn_of_two_thousand_nights_keeps_the_rules() {
    let (mut starts, mut overspent, mut met_quota, mut cut_short) = (0, 0, 0, 0);
    for seed in 0..2000 {
        let random = &mut Rng::with_seed(seed);
        let size = random.usize(1..30);
        let mut jobs = backlog(random, size, 0.1);
        jobs.iter_mut().for_each(|job| job.is_agreed = random.usize(..10) > 0);
        let budget = Effort { usd: random.u32(5..150).into(), calls: random.i64(20..600), ..NO_BUDGET };
        let limits = Limits { jobs: random.usize(1..=6), end: random.i64(HOUR / 2..10 * HOUR), budget, reserve: 0.0 };
        let quota = random.bool().then(|| random.u32(5..60).into());
        let mut started = Vec::new();
        let played = play(&jobs, Rules { limits, quota }, |tasks, reading, start| {
            let is_ready = |task: &Task| task.blockers.iter().all(|id| tasks[*id].progress == Progress::Delivered);
            let is_closed = reading.closed_until.is_some_and(|until| until > reading.now);
            let fits = |task: &Task| reading.now + task.estimate.seconds <= limits.end;
            for &id in start {
                assert!(jobs[id].is_agreed, "seed {seed}: {id} was not agreed");
                assert!(is_ready(&tasks[id]), "seed {seed}: {id} started before its blockers");
                assert!(fits(&tasks[id]) && !is_closed, "seed {seed}: {id} could not finish");
                assert!(!started.contains(&id), "seed {seed}: {id} started twice");
                started.push(id);
            }
            let working: Vec<&Task> = tasks.iter().filter(|task| task.progress == Progress::Working).collect();
            let promised = working.iter().fold(reading.spent, |all, task| all.plus(task.remaining()));
            assert!(working.len() <= limits.jobs, "seed {seed}: too many at once");
            assert!(start.is_empty() || promised.usd <= budget.usd + 1e-6, "seed {seed}: more promised than there is");
            let is_affordable = |task: &Task| {
                promised.usd + task.estimate.usd <= budget.usd && promised.calls + task.estimate.calls <= budget.calls
            };
            let waiting = tasks.iter().filter(|task| task.progress == Progress::Waiting);
            let startable = waiting.filter(|task| is_ready(task) && fits(task) && is_affordable(task)).count();
            // A quota that has run out once is not shared out among more items than it can finish.
            let is_rationed = reading.closed_until.is_some() && !working.is_empty();
            let may_idle = is_closed || is_rationed || startable == 0;
            assert!(may_idle || working.len() == limits.jobs, "seed {seed}: a slot idles");
        });
        let in_flight = jobs.iter().map(|job| job.call_usd).fold(0.0, f64::max) * limits.jobs as f64;
        assert!(played.spent.usd <= budget.usd + in_flight && played.spent.calls <= budget.calls, "seed {seed}");
        assert!(played.ended <= limits.end + jobs.iter().map(|job| job.call_seconds).max().unwrap(), "seed {seed}");
        starts += started.len();
        overspent += usize::from(played.spent.usd > budget.usd);
        met_quota += usize::from(played.met_quota);
        cut_short += usize::from(played.ended >= limits.end);
    }
    assert!(starts > 5000 && overspent > 20 && met_quota > 100 && cut_short > 20, "the nights met too few limits");
}

/// `tests/bench/night.mjs` prints these lines.
#[test]
fn benchmark() {
    const NIGHTS: u64 = 300;
    let mean = |of: &dyn Fn(&mut Rng) -> f64| {
        (0..NIGHTS).map(|seed| of(&mut Rng::with_seed(seed))).sum::<f64>() / NIGHTS as f64
    };
    for (name, usd, quota) in [
        ("$50, no quota", 50.0, None),
        ("$200, no quota", 200.0, None),
        ("$200, a quota of $20 in each 5 h", 200.0, Some(20.0)),
    ] {
        let limits = |jobs| Limits { jobs, end: 8 * HOUR, budget: Effort { usd, ..NO_BUDGET }, reserve: 0.0 };
        let rules = |jobs| Rules { limits: limits(jobs), quota };
        let ours = |jobs| mean(&|seed| play(&backlog(seed, 30, 0.1), rules(jobs), |_, _, _| ()).delivered.len() as f64);
        let (theirs, one, four) =
            (mean(&|seed| baseline(&backlog(seed, 30, 0.1), rules(1)).delivered.len() as f64), ours(1), ours(4));
        println!("delivered|{name}|{theirs:.1}|{one:.1} ({:.2}×)|{four:.1} ({:.2}×)", one / theirs, four / theirs);
        assert!(one > theirs && four > theirs);
    }
    for size in [10, 30, 100] {
        let rules = Rules { limits: Limits { jobs: 4, end: 999 * HOUR, budget: NO_BUDGET, reserve: 0.0 }, quota: None };
        let excess = mean(&|seed| {
            let jobs = backlog(seed, size, 0.0);
            play(&jobs, rules, |_, _, _| ()).ended as f64 / lower_bound(&jobs, 4) - 1.0
        });
        println!("makespan|{size}|{:.1}%", excess * 100.0);
        assert!((0.0..0.15).contains(&excess));
    }
}
