//! One night, killed at seeded points and with each state file damaged in turn.
//!
//! The suite takes a sample. `npm run sweep` takes every case, and `THIRDSHIFT_SWEEP=FROM..TO` some of them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

const GRAPH: Graph = &[("One", &[]), ("Two", &["One"]), ("Three", &[])];
const EVENING: &[&str] = &["--all", "--jobs", "2", "--json"];
const SAMPLE: usize = 5;
const KILLS: usize = 200;
const PRICE: f64 = 0.01;
/// The git commands that a kill can leave half done.
const WRITING: [&str; 8] = ["worktree", "checkout", "read-tree", "add", "update-ref", "merge", "branch", "clean"];

/// One's build passes at once. Two's is red at first. Three's has a defect, which a fixer mends.
fn scene() -> Scene {
    let scene = project(GRAPH, &[]);
    let build = |call: &AgentCall| match call.item() {
        "two" if !call.mends_checks() => call.write("two.js", "throw 1;\n"),
        "three" => call.write("three.js", "exports.name = \"tree\";\n"),
        _ => build(GRAPH, call),
    };
    let defect = Defect { dimension: Some("correctness"), ..Defect::new("three.js", "tree", "three") };
    let quickly =
        |_: &AgentCall, honest: &dyn Fn() -> Value| Answer::reply(honest()).taking(SignedDuration::from_secs(2));
    scene.cast(Cast::building(build).finding(defect).role("*", quickly));
    scene
}

/// Which of `count` cases to run.
fn chosen(count: usize) -> Vec<usize> {
    let Ok(typed) = std::env::var("THIRDSHIFT_SWEEP") else {
        return (0..count).step_by(count / SAMPLE + 1).collect();
    };
    let bounds = typed.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    let range: Range<usize> = bounds.expect("THIRDSHIFT_SWEEP is a range, such as 0..50");
    range.filter(|case| *case < count).collect()
}

/// Runs every case even after one has failed. Each says whether it needed repairs.
fn sweep(what: &str, cases: &[usize], run_case: impl Fn(usize) -> bool) {
    let outcomes: Vec<_> = cases.iter().map(|&case| catch_unwind(AssertUnwindSafe(|| run_case(case))).ok()).collect();
    let failed: Vec<usize> =
        cases.iter().zip(&outcomes).filter(|(_, ok)| ok.is_none()).map(|(case, _)| *case).collect();
    let repaired = outcomes.iter().filter(|outcome| **outcome == Some(true)).count();
    println!("{} {what}, {repaired} with repairs, {} failed", cases.len(), failed.len());
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
}

/// What a crash must not take away.
struct Stake {
    /// The tip of each branch that was delivered.
    delivered: BTreeMap<String, String>,
    /// The agents that were at work, or had not been journalled yet. Only these may be paid for again.
    calls_in_flight: usize,
}

impl Stake {
    fn of(scene: &Scene) -> Self {
        let deliveries = scene.at(".git/thirdshift/delivered");
        let names = deliveries.list(".").into_iter().filter(|name| name.ends_with(".json"));
        let branches = names.map(|name| text(&deliveries.read_json(&name)["branch"]).to_owned());
        let mut runs = scene.list(".git/thirdshift/runs");
        runs.retain(|id| id.starts_with("run-") && scene.run_folder(id).exists("journal.jsonl"));
        let answered = runs.iter().flat_map(|id| scene.journal(id)).filter(|entry| entry["type"] == "called").count();
        Self {
            delivered: branches.map(|branch| (branch.clone(), scene.tip(&branch))).collect(),
            calls_in_flight: scene.calls().len() - answered,
        }
    }

    /// `usual_calls` is how many a night with no crash makes.
    fn assert_kept(&self, scene: &Scene, night: &Finished, usual_calls: usize) {
        assert_eq!(
            night.assert_code(0).fates(),
            json!({ "One": "delivered", "Two": "delivered", "Three": "delivered" })
        );
        for key in ["one", "two", "three"] {
            for branch in [format!("thirdshift/{key}"), text(&night["trial"]["branch"]).to_owned()] {
                assert_matches(&scene.shown(&branch, &format!("{key}.js")), &format!("exports.name = \"{key}\""));
                assert_eq!(scene.git(&["diff", "--name-only", "--diff-filter=DM", "main", &branch]), "");
            }
        }
        for (branch, tip) in &self.delivered {
            assert_eq!(scene.tip(branch), *tip, "{branch} was delivered");
        }
        let calls = scene.calls().len();
        assert!(calls <= usual_calls + self.calls_in_flight, "work was paid for twice: {}\n{night}", scene.counts());
        assert!(night["spent"]["calls"].as_u64().unwrap() >= calls as u64, "calls were forgotten:\n{night}");
        let paid = PRICE * (calls - self.calls_in_flight) as f64;
        assert!(night["spent"]["usd"].as_f64().unwrap() > paid - PRICE / 2.0, "money was forgotten:\n{night}");
        assert_eq!(scene.root.list("project-worktrees"), [""; 0]);
        assert_eq!(scene.list(".git/worktrees"), [""; 0]);
        let locks: Vec<String> = scene.at(".git").files().into_iter().filter(|name| name.ends_with(".lock")).collect();
        assert!(locks.iter().all(|name| name.starts_with("thirdshift/")), "git's locks are left: {locks:?}");
        assert_eq!(column(&scene.json(&["report"]).assert_code(0)["nights"][0]["merge"], "title").len(), 3);
    }
}

fn has_repairs(night: &Finished) -> bool {
    night["repairs"] != json!([]) || night.stderr.contains("Repaired: ")
}

/// Where a kill may come.
#[derive(Clone, Copy)]
enum Points {
    /// Before and after every change to a file, and every start of a program.
    All,
    /// While git writes.
    InsideGit,
}

impl Points {
    fn include(self, moment: Moment, action: &Action) -> bool {
        match (self, action) {
            (_, Action::Sync { .. }) => false,
            (Self::All, _) => true,
            (Self::InsideGit, Action::Spawn(command)) => {
                moment == Moment::After && command.argv.iter().any(|word| WRITING.contains(&word.as_str()))
            }
            (Self::InsideGit, _) => false,
        }
    }
}

/// A night with no crash.
struct Usual {
    calls: usize,
    points: usize,
    points_inside_git: usize,
}

impl Usual {
    fn measure() -> Self {
        let scene = scene();
        let running = scene.start_night(EVENING);
        let counts = Rc::new([Cell::new(0), Cell::new(0)]);
        let counting = counts.clone();
        scene.kill_when(move |moment, action| {
            for (count, points) in counting.iter().zip([Points::All, Points::InsideGit]) {
                count.update(|count| count + usize::from(points.include(moment, action)));
            }
            false
        });
        scene.finish(&running).assert_code(0);
        Self { calls: scene.calls().len(), points: counts[0].get(), points_inside_git: counts[1].get() }
    }
}

/// Starts the night, and kills it and its children at the seed's point. `None` if it ended first, since the order of
/// two jobs differs a little from night to night.
fn killed_night(seed: u64, usual: &Usual) -> Option<(Scene, Vec<String>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (points, count) =
        if random.bool() { (Points::All, usual.points) } else { (Points::InsideGit, usual.points_inside_git) };
    let points_left = Cell::new(random.usize(..count));
    let delay = Duration::from_micros(random.u64(..200));
    let scene = scene();
    let checkout = scene.checkout();
    let running = scene.start_night(EVENING);
    let git_dir = scene.at(".git");
    scene.kill_when(move |moment, action| {
        let is_due = points.include(moment, action) && points_left.replace(points_left.get().wrapping_sub(1)) == 0;
        if is_due && Points::InsideGit.include(moment, action) {
            wait_for_a_lock(&git_dir);
            std::thread::sleep(delay);
        }
        is_due
    });
    scene.finish(&running).was_killed().then_some((scene, checkout))
}

/// Lets a git that has just started get as far as holding a lock, if it takes one.
fn wait_for_a_lock(git_dir: &Dir) {
    let is_lock = |name: &String| name.ends_with(".lock") || name == "locked";
    let is_locked = || {
        let mut folders = vec![".".to_owned(), "refs/heads/thirdshift".to_owned()];
        folders.extend(git_dir.list("worktrees").iter().map(|name| format!("worktrees/{name}")));
        folders.iter().any(|folder| git_dir.list(folder).iter().any(is_lock))
    };
    let started = Instant::now();
    while !is_locked() && started.elapsed() < Duration::from_millis(50) {
        std::thread::sleep(Duration::from_micros(20));
    }
}

/// `night --resume`, or the evening's command again if no night had begun.
fn next_command(scene: &Scene) -> Finished {
    let ids = scene.list(".git/thirdshift/runs");
    match ids.iter().find(|id| scene.run_folder(id).exists("night.json")) {
        Some(id) => scene.json(&["night", "--resume", id]),
        None => {
            // A night counts as starting for its first minute.
            scene.pass(SignedDuration::from_mins(1));
            scene.finish(&scene.start_night(EVENING))
        }
    }
}

#[test]
fn after_a_kill_at_any_point_the_next_command_finishes_the_night() {
    let usual = Usual::measure();
    sweep("kills", &chosen(KILLS), |case| {
        let mut seeds = (case as u64..).step_by(KILLS);
        let (scene, checkout) = seeds.find_map(|seed| killed_night(seed, &usual)).unwrap();
        let stake = Stake::of(&scene);
        let night = next_command(&scene);
        stake.assert_kept(&scene, &night, usual.calls);
        assert_eq!(scene.checkout(), checkout);
        has_repairs(&night)
    });
}

/// A night that was killed with One delivered, Two's builder at work, and Three in review.
fn night_cut_short() -> Scene {
    let scene = scene();
    let running = scene.start_night(EVENING);
    scene.wait_until(|| built(&scene).iter().any(|key| key == "two"));
    scene.kill(&running);
    scene
}

/// All that we keep in the git folder.
fn state_files(scene: &Scene) -> Vec<String> {
    let mut files = scene.at(".git").files();
    let is_ours = |name: &String| name.starts_with("thirdshift/") || name.contains("/thirdshift-");
    files.retain(|name| is_ours(name) && !scene.at(".git").read(name).is_empty());
    files
}

#[test]
fn with_any_state_file_emptied_cut_or_zeroed_the_next_command_finishes_the_night() {
    let usual = Usual::measure();
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            let half = bytes.len() / 2;
            bytes[half..].fill(0);
        },
    ];
    let files = state_files(&night_cut_short()).len();
    sweep("damaged files", &chosen(files * damages.len()), |case| {
        let scene = night_cut_short();
        let stake = Stake::of(&scene);
        let files = state_files(&scene);
        let file = format!(".git/{}", files[case % files.len()]);
        let mut bytes = std::fs::read(scene.path(&file)).unwrap();
        damages[case / files.len() % damages.len()](&mut bytes);
        scene.write(&file, bytes);
        println!("case {case}: {file}");
        let night = scene.json(&["night", "--resume"]);
        stake.assert_kept(&scene, &night, usual.calls);
        has_repairs(&night)
    });
}
