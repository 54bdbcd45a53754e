//! One session's supervisor.

mod asks;
mod clock;
mod judge;
mod proceed;

use jiff::{SignedDuration, Timestamp};

use super::events::{Ask, Effect, Event, Now, Orders, Ticket};
use super::record::{Ending, Pause, Plan, Record, Streaks, Wait};
use crate::rules::notice::Occasion;

/// How often the watch looks at its session and saves its record when nothing else prompts it.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(1);

pub struct Watch {
    record: Record,
    orders: Orders,
    now: Now,
    effects: Vec<Effect>,
    is_dirty: bool,
    ticket: Ticket,
    /// The question that is out, and when to give up on it.
    step: Option<(Step, Timestamp)>,
    look_at: Timestamp,
    save_at: Timestamp,
    attended_at: Option<Timestamp>,
    asks: Vec<(Ask, Timestamp)>,
    turn: TurnNotes,
    /// What the session last did predates the arming, or the message that resumed it, and is not held against it.
    is_forgiven: bool,
    /// The provider whose quota this session is trying for all.
    probing: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Looking,
    Clearing,
    /// The last look before a send.
    Confirming,
    Checking,
}

#[derive(Default)]
struct TurnNotes {
    /// Tool calls since the last judged turn, less those that we declined.
    tool_calls: i32,
    has_worked_since_compaction: bool,
    compaction: String,
    tree: Option<String>,
    jobs: Vec<String>,
    last_length: SignedDuration,
}

/// Why a watch wants waking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timer {
    /// The shift's end time.
    End,
    /// The plan's wait is over.
    Plan,
    /// The session has settled after an idle, or has not been looked at for a while.
    Look,
    /// The host or the checks have not answered.
    GiveUp,
    /// A prompt's grace, and the person's attendance, have lapsed.
    Decline,
    /// The record's heartbeat is due.
    Save,
}

impl Watch {
    /// Starts on a new record, or resumes one.
    pub fn new(mut record: Record, orders: Orders, now: Now) -> Self {
        record.end_at = orders.end;
        record.account_for_absence(now.wall);
        let is_forgiven = record.judged.is_none() && record.pause.is_none() && !record.busy;
        record.plan.take_if(|plan| plan.wait == Wait::Start && (record.busy || plan.until <= now.wall));
        (record.busy, record.retrying_until, record.unreadable) = (false, None, None);
        Self {
            is_forgiven,
            record,
            orders,
            now,
            effects: Vec::new(),
            is_dirty: true,
            ticket: Ticket::default(),
            step: None,
            look_at: now.wall,
            save_at: now.wall,
            attended_at: None,
            asks: Vec::new(),
            turn: TurnNotes::default(),
            probing: None,
        }
    }

    /// Holds the first look back until the host reports idle.
    pub fn expect_turn(&mut self) {
        self.look_at = self.now.wall + HEARTBEAT;
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn handle(&mut self, event: Event, now: Now) -> Vec<Effect> {
        if self.record.ending.is_some() {
            return Vec::new();
        }
        if let Event::Ordered(orders) = &event {
            self.obey(orders);
        }
        self.advance_to(now);
        if now.wall >= self.orders.end {
            self.end(Ending::EndTime);
        } else {
            self.hear(event);
        }
        if self.record.ending.is_none() {
            self.decline_lapsed_asks();
            self.proceed();
        }
        if std::mem::take(&mut self.is_dirty) || now.wall >= self.save_at {
            self.save_at = now.wall + HEARTBEAT;
            self.effects.push(Effect::Save);
        }
        std::mem::take(&mut self.effects)
    }

    /// When to send [`Event::Wake`], and why. `None` only once the shift has ended.
    pub fn next_wake(&self) -> Option<(Timestamp, Timer)> {
        let timers = [
            (Some(self.orders.end), Timer::End),
            (self.step.map(|(_, deadline)| deadline), Timer::GiveUp),
            (self.plan_due().filter(|_| self.step.is_none()), Timer::Plan),
            (self.step.is_none().then_some(self.look_at), Timer::Look),
            (self.next_decline(), Timer::Decline),
            (Some(self.save_at), Timer::Save),
        ];
        let set = timers.into_iter().filter_map(|(time, timer)| Some((time?, timer)));
        set.min_by_key(|(time, _)| *time).filter(|_| self.record.ending.is_none())
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Wake | Event::Ordered(_) => {}
            Event::Busy => self.work(None),
            Event::Retrying { until } => self.work(Some(until)),
            Event::Idle => {
                self.void_step();
                self.look_at = self.now.wall + self.orders.pace.settle;
            }
            Event::ToolUsed => {
                self.turn.tool_calls += 1;
                self.turn.has_worked_since_compaction = true;
                self.record.streaks.idle_compactions = 0;
                self.report_quota_open();
            }
            Event::Spent { usd, is_on_subscription } => self.spent_in_turn(usd, is_on_subscription),
            Event::Compacted { id } if id == self.turn.compaction => {}
            Event::Compacted { id } => {
                self.turn.compaction = id;
                self.record.streaks.idle_compactions += u32::from(!self.turn.has_worked_since_compaction);
                self.turn.has_worked_since_compaction = false;
            }
            Event::Aborted => self.pause(Pause::Aborted),
            Event::Typed => self.person_wrote(),
            Event::Attended => self.attended_at = Some(self.now.wall),
            Event::Asked(ask) => self.asked(ask),
            Event::AskClosed { id } => self.asks.retain(|(ask, _)| ask.id != id),
            Event::PausedByHand(true) => self.pause(Pause::ByHand),
            Event::PausedByHand(false) => self.resume(),
            Event::Stop(ending) => self.end(ending),
            Event::Inspected(ticket, inspection) => {
                if let Some(step) = self.redeem(ticket) {
                    self.inspected(inspection, step == Step::Confirming);
                }
            }
            Event::Cleared(ticket, clearance) => {
                if self.redeem(ticket).is_some() {
                    self.cleared(clearance);
                }
            }
            Event::Checked(ticket, red) => {
                if self.redeem(ticket).is_some() {
                    self.checked(red);
                }
            }
            Event::SendFailed(cause) => self.failed(&cause, Wait::Backoff),
        }
    }

    fn obey(&mut self, orders: &Orders) {
        if orders.end != self.orders.end {
            (self.record.end_at, self.record.wrapped_up, self.is_dirty) = (orders.end, false, true);
            self.record.plan.take_if(|plan| plan.wait == Wait::End);
        }
        self.orders = orders.clone();
    }

    fn work(&mut self, retrying_until: Option<Timestamp>) {
        self.step = None;
        self.is_forgiven = false;
        self.look_at = self.now.wall + HEARTBEAT;
        self.is_dirty |= self.record.unreadable.take().is_some();
        self.is_dirty |= !self.record.busy || self.record.retrying_until != retrying_until;
        (self.record.busy, self.record.retrying_until) = (true, retrying_until);
    }

    fn person_wrote(&mut self) {
        self.attended_at = Some(self.now.wall);
        self.step = None;
        self.record.streaks = Streaks::default();
        self.resume();
        // Their turn takes a moment to start.
        let earliest = self.now.wall + self.orders.pace.delay.max(SignedDuration::from_secs(5));
        self.look_at = earliest;
        if let Some(plan) = &mut self.record.plan {
            plan.until = plan.until.max(earliest);
        }
    }

    fn resume(&mut self) {
        if self.record.pause.take().is_some() {
            self.is_forgiven = !self.record.busy;
            self.record.streaks = Streaks::default();
            self.look_at = self.now.wall;
            self.announce("resume", "The shift has resumed.".into(), None);
        }
    }

    fn pause(&mut self, pause: Pause) {
        self.is_forgiven = false;
        if self.record.pause.is_some() {
            return;
        }
        let is_their_doing = matches!(pause, Pause::Aborted | Pause::ByHand);
        let notice = format!("The shift is paused: {}. Your next message resumes it.", pause.reason());
        (self.record.pause, self.record.plan, self.step) = (Some(pause), None, None);
        self.announce("pause", notice, (!is_their_doing).then_some(Occasion::NeedsPerson));
    }

    fn end(&mut self, ending: Ending) {
        let notice = format!("The shift has ended: {}.", ending.reason(self.now.wall, &self.orders.zone));
        let is_their_doing = matches!(ending, Ending::StopPhrase | Ending::Stopped | Ending::Rearmed);
        (self.record.ending, self.record.plan, self.step) = (Some(ending), None, None);
        self.announce("stop", notice, (!is_their_doing).then_some(Occasion::Ended));
    }

    fn announce(&mut self, action: &str, notice: String, occasion: Option<Occasion>) {
        self.is_dirty = true;
        self.effects.push(Effect::Log(format!("{action}: {notice}")));
        self.effects.extend(occasion.map(|occasion| Effect::Notify(occasion, notice.clone())));
        self.effects.push(Effect::Tell(notice));
    }

    fn log(&mut self, line: String) {
        self.effects.push(Effect::Log(line));
    }

    fn wait(&mut self, until: Timestamp, wait: Wait) {
        (self.record.plan, self.is_dirty) = (Some(Plan { until, wait }), true);
    }

    fn begin(&mut self, step: Step, patience: SignedDuration) -> Ticket {
        self.ticket.0 += 1;
        self.step = Some((step, self.now.wall + patience));
        self.ticket
    }

    fn redeem(&mut self, ticket: Ticket) -> Option<Step> {
        self.step.take_if(|_| ticket == self.ticket).map(|(step, _)| step)
    }

    /// A second idle says nothing against checks that are under way.
    fn void_step(&mut self) {
        self.step.take_if(|(step, _)| *step != Step::Checking);
    }
}
