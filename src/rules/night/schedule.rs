//! Which item starts when. It has no clock and does no I/O, so a night and its rehearsal run the same code.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Effort;
use super::window::Window;
use crate::base::order::Order;
use crate::rules::priority::Priority;

/// Work that has begun keeps its progress, so this much time is enough to take it up again.
const USEFUL_SECONDS: i64 = 10 * 60;
/// Sums of prices are not exact.
const ROUNDING: f64 = 1e-9;

/// Times are Unix seconds.
pub struct Scheduler {
    pub tasks: Vec<Task>,
    limits: Limits,
    /// The tasks that may yet work, the most urgent first.
    queue: Vec<usize>,
    window: Window,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    /// Positions among the tasks.
    pub blockers: Vec<usize>,
    /// Its own, or that of more urgent work that waits for it.
    pub priority: Priority,
    pub estimate: Effort,
    /// The driver keeps it up to date.
    pub spent: Effort,
    pub progress: Progress,
    /// What it does, or what it last waited for.
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// Agreed, and not yet begun.
    Waiting,
    /// Agreed, and begun by an earlier process or night.
    Begun,
    Working,
    Delivered,
    /// It will not work tonight, or no longer: it is not agreed, has a gate, failed, or was cut short.
    Out,
}

/// How an item passes its time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Working,
    /// An item that it needs is not delivered.
    Blocker,
    /// Every job is taken.
    Slot,
    /// The provider turns calls away.
    Quota,
    /// The provider is down.
    Outage,
    /// The provider has refused the login or the billing.
    Login,
    /// The money or the calls that are left would not finish it.
    Budget,
    /// It would not finish before the end.
    Time,
    /// What is left of the subscription's window is kept for the morning.
    Reserve,
    /// The night was stopped, or had no process.
    Stopped,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub jobs: usize,
    pub end: i64,
    pub budget: Effort,
    /// The share of the subscription's window to leave, from 0 to 1.
    pub reserve: f64,
}

/// How the world stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub now: i64,
    /// By the whole night.
    pub spent: Effort,
    /// When a quota that is used up returns.
    pub closed_until: Option<i64>,
    /// It is an outage that `closed_until` waits out, and no quota.
    pub is_down: bool,
    pub is_refused: bool,
    /// The used share of each of the subscription's windows, and when that window ends.
    pub usage: Vec<(f64, Option<i64>)>,
    pub is_stopping: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Turn {
    pub start: Vec<usize>,
    /// The reserve is reached, so work in flight is to start no new step.
    pub wind_down: bool,
    /// Nothing works, and nothing is worth waiting for. Otherwise ask again when a task ends or the quota returns.
    pub is_over: bool,
}

impl Limits {
    /// Whether the rest of a subscription's window is to be left for the morning.
    pub fn is_reserved(&self, used: f64, resets: Option<i64>) -> bool {
        // A window that ends in the night is not the one that the person wakes up to.
        let lasts_into_morning = resets.is_none_or(|resets| resets > self.end);
        self.reserve > 0.0 && used + ROUNDING >= 1.0 - self.reserve && lasts_into_morning
    }
}

impl Task {
    pub fn new(blockers: Vec<usize>, estimate: Effort, progress: Progress) -> Self {
        Self {
            blockers,
            priority: Priority::default(),
            estimate,
            spent: Effort::default(),
            progress,
            cause: Cause::Blocker,
        }
    }

    /// What it is expected to take from here on.
    pub fn remaining(&self) -> Effort {
        self.estimate.less(self.spent)
    }

    /// What must be left for it to start.
    fn need(&self) -> Effort {
        match self.progress {
            Progress::Begun => {
                Effort { seconds: self.remaining().seconds.clamp(1, USEFUL_SECONDS), usd: 0.0, calls: 1 }
            }
            _ => self.estimate,
        }
    }
}

impl Scheduler {
    pub fn new(tasks: Vec<Task>, limits: Limits, now: i64) -> Self {
        Self { queue: by_urgency(&tasks, &limits, now), tasks, limits, window: Window::default() }
    }

    pub fn turn(&mut self, reading: &Reading) -> Turn {
        let Limits { jobs, end, budget, .. } = self.limits;
        let wind_down = reading.usage.iter().any(|(used, resets)| self.limits.is_reserved(*used, *resets));
        let opens = reading.closed_until.filter(|until| *until > reading.now);
        let closed = if reading.is_down { Cause::Outage } else { Cause::Quota };
        let seconds = (end - opens.unwrap_or(reading.now)).min(budget.seconds - reading.spent.seconds);
        let mut left = budget.less(reading.spent);
        let mut working = 0;
        for task in self.queue.iter().map(|id| &self.tasks[*id]).filter(|task| task.progress == Progress::Working) {
            left = left.less(task.remaining());
            working += 1;
        }
        // The money that the quota will not let us spend in this window.
        let beyond_quota = self.window.room(reading).map(|room| budget.usd - reading.spent.usd - room);
        let mut start = Vec::new();
        let mut awaits_quota = false;
        for &id in &self.queue {
            let task = &self.tasks[id];
            let need = self.tasks[id].need();
            let is_blocked = || task.blockers.iter().any(|id| self.tasks[*id].progress != Progress::Delivered);
            let cause = if task.progress == Progress::Working {
                if opens.is_some() { closed } else { Cause::Working }
            } else if is_blocked() {
                Cause::Blocker
            } else if reading.is_stopping {
                Cause::Stopped
            } else if reading.is_refused {
                Cause::Login
            } else if wind_down {
                Cause::Reserve
            } else if need.seconds > seconds {
                let would_fit_without_the_wait = opens.is_some() && need.seconds <= end - reading.now;
                if would_fit_without_the_wait { closed } else { Cause::Time }
            } else if left.usd <= 0.0 || need.usd > left.usd + ROUNDING || need.calls > left.calls {
                Cause::Budget
            } else if opens.is_some() {
                awaits_quota = true;
                closed
            } else if working >= jobs {
                Cause::Slot
            } else if working > 0 && beyond_quota.is_some_and(|usd| need.usd > left.usd - usd) {
                // Sharing out what is left would finish neither this nor what is at work.
                Cause::Quota
            } else {
                left = left.less(task.remaining());
                working += 1;
                start.push(id);
                self.tasks[id].progress = Progress::Working;
                Cause::Working
            };
            self.tasks[id].cause = cause;
        }
        Turn { start, wind_down, is_over: working == 0 && !awaits_quota }
    }

    /// A task that was working has ended.
    pub fn finish(&mut self, id: usize, is_delivered: bool) {
        self.tasks[id].progress = if is_delivered { Progress::Delivered } else { Progress::Out };
        self.queue.retain(|other| *other != id);
    }
}

/// The tasks that no task out of the night holds up, each after its blockers. A cycle is left out.
pub fn reachable(tasks: &[Task]) -> Vec<usize> {
    let mut dependants = vec![Vec::new(); tasks.len()];
    let mut unmet = vec![0; tasks.len()];
    for (id, task) in tasks.iter().enumerate() {
        for blocker in task.blockers.iter().filter(|blocker| tasks[**blocker].progress != Progress::Delivered) {
            dependants[*blocker].push(id);
            unmet[id] += 1;
        }
    }
    let is_open = |id: &usize| !matches!(tasks[*id].progress, Progress::Delivered | Progress::Out);
    let mut order: Vec<usize> = (0..tasks.len()).filter(|id| unmet[*id] == 0).filter(is_open).collect();
    let mut next = 0;
    while let Some(&id) = order.get(next) {
        for &dependant in &dependants[id] {
            unmet[dependant] -= 1;
            order.extend(Some(dependant).filter(|id| unmet[*id] == 0).filter(is_open));
        }
        next += 1;
    }
    order
}

/// Begun work first, then by priority, the longest chain, and what unblocks most. Where all fits the night, a task's own
/// length counts towards its chain, which ends the night soonest. Where not, short tasks go first, which delivers most.
fn by_urgency(tasks: &[Task], limits: &Limits, now: i64) -> Vec<usize> {
    let mut order = reachable(tasks);
    let mut behind = vec![0; tasks.len()];
    let mut unblocks = vec![0; tasks.len()];
    let mut all = Effort::default();
    for &id in order.iter().rev() {
        all = all.plus(tasks[id].remaining());
        for &blocker in &tasks[id].blockers {
            behind[blocker] = behind[blocker].max(behind[id] + tasks[id].remaining().seconds);
            unblocks[blocker] += 1;
        }
    }
    let fits = all.seconds <= (limits.end - now) * limits.jobs as i64 && all.usd <= limits.budget.usd;
    order.order_by_key(|&id| {
        let own = tasks[id].remaining().seconds;
        let chain = behind[id] + if fits { own } else { 0 };
        (tasks[id].progress != Progress::Begun, tasks[id].priority, Reverse((chain, unblocks[id])), own, id)
    });
    order
}

impl Cause {
    /// To follow "waited for".
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "work",
            Self::Blocker => "blockers",
            Self::Slot => "a free job",
            Self::Quota => "quota",
            Self::Outage => "the provider",
            Self::Login => "a login",
            Self::Budget => "budget",
            Self::Time => "more time",
            Self::Reserve => "the morning's reserve",
            Self::Stopped => "a resume",
        }
    }

    /// Why an item was left, if the night ends like this.
    pub fn as_reason(self) -> &'static str {
        match self {
            Self::Blocker => "what it needs was not delivered",
            Self::Quota => "the quota returns too late",
            Self::Outage => "the provider is down",
            Self::Login => "the provider refused the login or the billing",
            Self::Budget => "the night's budget does not cover it",
            Self::Time => "it does not fit before the end",
            Self::Reserve => "the rest of the usage window is kept for your morning",
            Self::Working | Self::Slot | Self::Stopped => "the night was stopped",
        }
    }
}
