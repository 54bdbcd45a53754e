//! Generated backlogs, and a world that plays them call by call around the real scheduler.

use fastrand::Rng;
use thirdshift::rules::config::Rigor;
use thirdshift::rules::night::{Effort, Limits, Progress, Reading, Scheduler, Task};

pub const HOUR: i64 = 3600;
pub const WINDOW: i64 = 5 * HOUR;
pub const NO_BUDGET: Effort = Effort { seconds: i64::MAX / 2, usd: 1e9, calls: i64::MAX / 2 };

/// What an item is thought to take, and what it really does.
#[derive(Debug, Clone)]
pub struct Job {
    pub blockers: Vec<usize>,
    pub estimate: Effort,
    pub is_agreed: bool,
    pub calls: i64,
    pub call_seconds: i64,
    pub call_usd: f64,
    pub fails: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub limits: Limits,
    /// What the provider serves in each window, in dollars.
    pub quota: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Played {
    pub delivered: Vec<usize>,
    pub spent: Effort,
    pub ended: i64,
    pub met_quota: bool,
}

/// Three in ten are light and one is thorough. Each really takes from half to twice its estimate.
/// Up to three blockers, among the eight entries made before it; the file's order is shuffled.
pub fn backlog(random: &mut Rng, size: usize, failing: f64) -> Vec<Job> {
    let mut place: Vec<usize> = (0..size).collect();
    random.shuffle(&mut place);
    let mut jobs: Vec<(usize, Job)> = Vec::new();
    for at in 0..size {
        let rigor =
            [Rigor::Light, Rigor::Standard, Rigor::Thorough][[0, 0, 0, 1, 1, 1, 1, 1, 1, 2][random.usize(..10)]];
        let (estimate, factor) = (Effort::by_default(rigor), 2f64.powf(random.f64() * 2.0 - 1.0));
        let gates = if at == 0 { 0 } else { [0, 0, 0, 0, 1, 1, 1, 2, 2, 3][random.usize(..10)] };
        let mut blockers: Vec<usize> = (0..gates).map(|_| place[random.usize(at.saturating_sub(8)..at)]).collect();
        blockers.sort_unstable();
        blockers.dedup();
        let job = Job {
            blockers,
            estimate,
            is_agreed: true,
            calls: estimate.calls,
            call_seconds: (estimate.seconds as f64 * factor) as i64 / estimate.calls,
            call_usd: estimate.usd * factor / estimate.calls as f64,
            fails: random.f64() < failing,
        };
        jobs.push((place[at], job));
    }
    jobs.sort_by_key(|(place, _)| *place);
    jobs.into_iter().map(|(_, job)| job).collect()
}

impl Job {
    pub fn seconds(&self) -> i64 {
        self.calls * self.call_seconds
    }
}

/// A run's own rules, as `Run::ask` has them: no call past the budget or the end, and none while the quota is out.
/// `observe` sees each turn: the tasks after it, what the scheduler was told, and what it started.
pub fn play(jobs: &[Job], rules: Rules, mut observe: impl FnMut(&[Task], &Reading, &[usize])) -> Played {
    let progress = |job: &Job| if job.is_agreed { Progress::Waiting } else { Progress::Out };
    let tasks = jobs.iter().map(|job| Task::new(job.blockers.clone(), job.estimate, progress(job))).collect();
    let (Rules { limits, .. }, mut scheduler) = (rules, Scheduler::new(tasks, rules.limits, 0));
    let (mut played, mut provider, mut reading) = (Played::default(), Provider::new(rules.quota), Reading::default());
    // Each working item, when it next acts, and whether a call is in flight until then.
    let mut working: Vec<(usize, i64, bool)> = Vec::new();
    loop {
        let turn = scheduler.turn(&reading);
        observe(&scheduler.tasks, &reading, &turn.start);
        if turn.is_over {
            return Played { spent: reading.spent, ended: reading.now, ..played };
        }
        working.extend(turn.start.iter().map(|id| (*id, reading.now, false)));
        let reopens = reading.closed_until.filter(|until| *until > reading.now);
        reading.now = working.iter().map(|(_, at, _)| *at).chain(reopens).min().expect("it waits for something");
        let Some(due) = working.iter().position(|(_, at, _)| *at == reading.now) else { continue };
        let (id, _, was_calling) = working.swap_remove(due);
        let (job, spent) = (&jobs[id], &mut scheduler.tasks[id].spent);
        if was_calling {
            *spent = spent.plus(Effort { seconds: job.call_seconds, usd: job.call_usd, calls: 0 });
            reading.spent.usd += job.call_usd;
        }
        let is_spent = reading.spent.usd >= limits.budget.usd || reading.spent.calls >= limits.budget.calls;
        if spent.calls == job.calls {
            scheduler.finish(id, !job.fails);
            played.delivered.extend((!job.fails).then_some(id));
        } else if is_spent || reading.now >= limits.end {
            scheduler.finish(id, false);
        } else if let Some(reset) = provider.refuses(reading.now, job.call_usd) {
            (reading.closed_until, played.met_quota) = (Some(reset), true);
            match reset > limits.end - 600 {
                true => scheduler.finish(id, false),
                false => working.push((id, reset, false)),
            }
        } else {
            (spent.calls, reading.spent.calls) = (spent.calls + 1, reading.spent.calls + 1);
            working.push((id, reading.now + job.call_seconds, true));
        }
    }
}

/// One at a time, always the first ready entry in the file, until the end, the budget or the first quota limit.
pub fn baseline(jobs: &[Job], rules: Rules) -> Played {
    let (mut played, mut provider, mut tried) = (Played::default(), Provider::new(rules.quota), Vec::new());
    let is_ready = |id: &usize, done: &[usize]| jobs[*id].blockers.iter().all(|blocker| done.contains(blocker));
    while let Some(id) = (0..jobs.len()).find(|id| !tried.contains(id) && is_ready(id, &played.delivered)) {
        tried.push(id);
        for _ in 0..jobs[id].calls {
            let is_out = played.ended >= rules.limits.end || played.spent.usd >= rules.limits.budget.usd;
            if is_out || provider.refuses(played.ended, jobs[id].call_usd).is_some() {
                return played;
            }
            played.ended += jobs[id].call_seconds;
            played.spent.usd += jobs[id].call_usd;
        }
        played.delivered.extend((!jobs[id].fails).then_some(id));
    }
    played
}

/// No schedule beats the longest chain, or the work shared out evenly.
pub fn lower_bound(jobs: &[Job], slots: usize) -> f64 {
    let mut finish = vec![0; jobs.len()];
    for _ in jobs {
        for (id, job) in jobs.iter().enumerate() {
            finish[id] = job.seconds() + job.blockers.iter().map(|blocker| finish[*blocker]).max().unwrap_or(0);
        }
    }
    let shared = jobs.iter().map(Job::seconds).sum::<i64>() as f64 / slots as f64;
    shared.max(finish.into_iter().max().unwrap_or(0) as f64)
}

struct Provider {
    quota: Option<f64>,
    window: i64,
    used: f64,
}

impl Provider {
    fn new(quota: Option<f64>) -> Self {
        Self { quota, window: 0, used: 0.0 }
    }

    /// The reset, if the call is turned away.
    fn refuses(&mut self, now: i64, usd: f64) -> Option<i64> {
        if now / WINDOW != self.window {
            (self.window, self.used) = (now / WINDOW, 0.0);
        }
        let reset = self.quota.filter(|quota| self.used >= *quota).map(|_| (self.window + 1) * WINDOW);
        self.used += if reset.is_none() { usd } else { 0.0 };
        reset
    }
}
