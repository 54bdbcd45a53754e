//! Short scenarios for the scheduler and the estimates.

use thirdshift::rules::config::Rigor;
use thirdshift::rules::night::{Cause, Effort, Experience, Limits, Progress, Reading, Scheduler, Task, rehearse};
use thirdshift::rules::spent::Spent;

use crate::world::{HOUR, NO_BUDGET};

const LIMITS: Limits = Limits { jobs: 1, end: 8 * HOUR, budget: NO_BUDGET, reserve: 0.2 };

/// An item costs a dollar an hour.
fn task(hours: i64, blockers: &[usize]) -> Task {
    Task::new(blockers.into(), Effort { seconds: hours * HOUR, usd: hours as f64, calls: 1 }, Progress::Waiting)
}

/// Each start as the task and the hour, and how each task was left.
fn night(tasks: Vec<Task>, limits: Limits) -> (Vec<(usize, i64)>, Vec<Cause>) {
    let mut scheduler = Scheduler::new(tasks, limits, 0);
    let starts = rehearse(&mut scheduler, 0).iter().map(|slot| (slot.task, slot.start / HOUR)).collect();
    (starts, scheduler.tasks.iter().map(|task| task.cause).collect())
}

#[test]
fn the_longest_chain_goes_first_and_then_what_unblocks_most() {
    let tasks = vec![task(1, &[]), task(1, &[]), task(1, &[]), task(1, &[0]), task(1, &[1]), task(1, &[1])];
    let (starts, _) = night([tasks, vec![task(1, &[2]), task(1, &[6])]].concat(), LIMITS);
    assert_eq!(starts[..3], [(2, 0), (1, 1), (0, 2)]);
}

#[test]
fn a_diamond_joins_after_its_slower_side() {
    let tasks = vec![task(1, &[]), task(1, &[0]), task(2, &[0]), task(1, &[1, 2])];
    assert_eq!(night(tasks, Limits { jobs: 4, ..LIMITS }).0, [(0, 0), (2, 1), (1, 1), (3, 3)]);
}

#[test]
fn a_night_too_short_for_everything_takes_the_short_items() {
    let (starts, causes) = night(vec![task(7, &[]), task(3, &[]), task(4, &[])], LIMITS);
    assert_eq!((starts, causes[0]), (vec![(1, 0), (2, 3)], Cause::Time));
}

#[test]
fn money_promised_to_running_work_is_not_promised_again() {
    let limits = Limits { jobs: 4, budget: Effort { usd: 5.0, ..NO_BUDGET }, ..LIMITS };
    let (starts, causes) = night(vec![task(3, &[]), task(3, &[]), task(2, &[])], limits);
    assert_eq!((starts, causes[1]), (vec![(2, 0), (0, 0)], Cause::Budget));
}

#[test]
fn a_failure_holds_only_what_depends_on_it() {
    let mut scheduler = Scheduler::new(vec![task(1, &[]), task(1, &[0]), task(1, &[])], LIMITS, 0);
    assert_eq!(scheduler.turn(&Reading::default()).start, [0]);
    scheduler.finish(0, false);
    assert_eq!(scheduler.turn(&Reading::default()).start, [2]);
    scheduler.finish(2, true);
    assert!(scheduler.turn(&Reading::default()).is_over);
    assert_eq!(scheduler.tasks[1].cause, Cause::Blocker);
}

#[test]
fn a_cycle_and_what_waits_for_unagreed_work_never_start() {
    let unagreed = Task { progress: Progress::Out, ..task(1, &[]) };
    assert_eq!(night(vec![task(1, &[1]), task(1, &[0]), unagreed, task(1, &[2]), task(1, &[])], LIMITS).0, [(4, 0)]);
}

#[test]
fn a_quota_reset_is_waited_for_only_if_an_item_fits_after_it() {
    for (reset, is_over) in [(6 * HOUR, false), (6 * HOUR + 1, true)] {
        let mut scheduler = Scheduler::new(vec![task(2, &[])], LIMITS, 0);
        let turn = scheduler.turn(&Reading { closed_until: Some(reset), ..Reading::default() });
        assert_eq!((turn.start.len(), turn.is_over, scheduler.tasks[0].cause), (0, is_over, Cause::Quota));
    }
}

#[test]
fn an_outage_is_waited_out_under_its_own_name_and_a_refused_login_ends_the_night() {
    let down = Reading { closed_until: Some(60), is_down: true, ..Reading::default() };
    let refused = Reading { is_refused: true, ..Reading::default() };
    for (reading, causes, is_over) in
        [(down, [Cause::Outage; 2], false), (refused, [Cause::Working, Cause::Login], true)]
    {
        let mut scheduler = Scheduler::new(vec![task(1, &[]); 2], Limits { jobs: 1, ..LIMITS }, 0);
        assert_eq!(scheduler.turn(&Reading::default()).start, [0]);
        scheduler.turn(&reading);
        assert_eq!([scheduler.tasks[0].cause, scheduler.tasks[1].cause], causes);
        scheduler.finish(0, false);
        assert_eq!(scheduler.turn(&reading), thirdshift::rules::night::Turn { is_over, ..Default::default() });
    }
}

#[test]
fn a_window_is_not_shared_among_more_items_than_the_last_one_served() {
    for (wait, started) in [(HOUR, 2), (60, 4)] {
        let mut scheduler = Scheduler::new(vec![task(2, &[]); 4], Limits { jobs: 4, ..LIMITS }, 0);
        let spent = Effort { usd: 5.0, ..Effort::default() };
        let refused = Reading { closed_until: Some(wait), spent, ..Reading::default() };
        assert!(scheduler.turn(&refused).start.is_empty());
        assert_eq!(scheduler.turn(&Reading { now: wait, ..refused }).start.len(), started);
    }
}

#[test]
fn the_reserve_is_kept_in_the_window_that_the_person_wakes_up_to() {
    let windows = [(0.79, 9, false), (0.8, 9, true), (0.95, 3, false)];
    for (used, resets, is_kept) in windows {
        let reading = Reading { usage: vec![(used, Some(resets * HOUR))], ..Reading::default() };
        let turn = Scheduler::new(vec![task(1, &[])], LIMITS, 0).turn(&reading);
        assert_eq!((turn.wind_down, turn.start.is_empty()), (is_kept, is_kept), "{used} until hour {resets}");
    }
}

#[test]
fn begun_work_goes_first_even_if_it_may_not_finish() {
    let begun = Task { progress: Progress::Begun, ..task(9, &[]) };
    assert_eq!(night(vec![task(1, &[]), task(1, &[0]), begun], LIMITS).0, [(2, 0)]);
}

#[cfg(unix)]
#[test]
fn a_night_takes_urgent_work_and_what_it_waits_for_first() {
    use thirdshift::testing::scene::projects::modules::{Graph, backlog, built, project};
    const GRAPH: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[]), ("Four", &["Three"]), ("Five", &[])];
    let features = backlog(GRAPH).replace("four.js.", "four.js.\n\n**Priority:** high.");
    let scene =
        project(GRAPH, &[(".claude/FEATURES.md", &features.replace("two.js.", "two.js.\n\n**Priority:** low."))]);
    scene.night(&["--all", "--jobs", "1"]).assert_code(0);
    assert_eq!(built(&scene), ["three", "four", "one", "five", "two"]);
}

#[test]
fn estimates_follow_the_latest_runs_of_the_same_rigor() {
    let mut experience = Experience::default();
    assert_eq!(experience.estimate(Rigor::Light).likely, Effort::by_default(Rigor::Light));
    experience.add(Rigor::Light, Spent { usd: 99.0, calls: 99, unpriced: 0, seconds: 9999 });
    for usd in [1.0, 3.0].repeat(10) {
        experience.add(Rigor::Light, Spent { usd, calls: 2, unpriced: 0, seconds: 60 });
    }
    let estimate = experience.estimate(Rigor::Light);
    assert_eq!(estimate.likely, Effort { seconds: 60, usd: 2.0, calls: 2 });
    assert_eq!((estimate.low_usd, estimate.high_usd, estimate.runs), (1.0, 3.0, 20));
    assert_eq!(experience.estimate(Rigor::Standard).runs, 0);
}

#[test]
fn an_unpriced_run_is_not_taken_for_a_free_one() {
    let mut experience = Experience::default();
    experience.add(Rigor::Standard, Spent { usd: 0.0, calls: 9, unpriced: 9, seconds: 600 });
    let usd = Effort::by_default(Rigor::Standard).usd;
    assert_eq!(experience.estimate(Rigor::Standard).likely, Effort { seconds: 600, usd, calls: 9 });
}
