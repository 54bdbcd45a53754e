//! Seeded nights in which the host repeats, delays and drops events, the clock jumps and the process dies.

use fastrand::Rng;
use jiff::SignedDuration;
use thirdshift::base::quota::ProviderError;
use thirdshift::rules::checks::{Check, CheckKind, RedCheck};
use thirdshift::rules::shift::Watch;
use thirdshift::rules::shift::events::*;
use thirdshift::rules::shift::record::{Record, Terms};
use thirdshift::rules::shift::report::ShiftReport;

use crate::clock::{EVENING, orders};

const NIGHTS: u64 = 10_000;

#[test]
fn ten_thousand_nights_keep_every_promise() {
    let half =
        |parity| move || (0..NIGHTS).filter(|seed| seed % 2 == parity).map(|seed| Night::new(seed).run()).sum::<u32>();
    let sends = std::thread::spawn(half(0));
    let sends = half(1)() + sends.join().unwrap();
    assert!(sends > 30_000, "only {sends} sends: the nights test too little");
}

/// Times are milliseconds awake.
struct Night {
    seed: u64,
    rng: Rng,
    awake: i64,
    /// What the clock shows, less the time awake.
    skew: i64,
    orders: Orders,
    watch: Watch,
    saved: Record,
    in_flight: Vec<(i64, Event)>,
    next_mishap: i64,
    // The truth, which the watch sees only through events and inspections.
    turn_ends: Option<i64>,
    turn: Turn,
    turns: u32,
    is_aborted: bool,
    is_armed: bool,
    unanswered_send: Option<i64>,
    sends: u32,
}

impl Night {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let orders =
            Orders { max_turns: rng.u32(5..60), ..orders(EVENING + SignedDuration::from_mins(rng.i64(10..240))) };
        let checks = (0..rng.u8(..2)).map(|_| Check::new("test", "make", CheckKind::Verify)).collect();
        let saved = Record::new("a", EVENING, orders.end, Terms { checks, ..Terms::default() });
        let watch =
            Watch::new(saved.clone(), orders.clone(), Now { wall: EVENING, awake: SignedDuration::ZERO, random: 0 });
        let (in_flight, turn) = Default::default();
        let (turn_ends, unanswered_send, next_mishap) = (None, None, rng.i64(..).rem_euclid(900_000));
        let (awake, skew, turns, sends, is_aborted, is_armed) = (0, 0, 0, 0, false, true);
        Self {
            seed,
            rng,
            awake,
            skew,
            orders,
            watch,
            saved,
            in_flight,
            next_mishap,
            turn_ends,
            turn,
            turns,
            is_aborted,
            is_armed,
            unanswered_send,
            sends,
        }
    }

    fn run(mut self) -> u32 {
        for _ in 0..100_000 {
            let Some((wake, _)) = self.watch.next_wake() else { return self.audit() };
            let wake =
                wake.duration_since(self.now().wall).as_millis_f64().ceil().clamp(0.0, 60_000.0) as i64 + self.awake;
            let event = (0..self.in_flight.len()).min_by_key(|index| self.in_flight[*index].0);
            let due = event.map(|index| self.in_flight[index].0);
            self.awake =
                [due, self.turn_ends].into_iter().flatten().fold(wake.min(self.next_mishap), i64::min).max(self.awake);
            match event {
                _ if self.turn_ends.is_some_and(|end| end <= self.awake) => self.end_turn(None),
                Some(index) if due <= Some(self.awake) => {
                    let (_, event) = self.in_flight.remove(index);
                    self.deliver(event);
                }
                _ if self.next_mishap <= self.awake => self.mishap(),
                _ => self.deliver(Event::Wake),
            }
        }
        panic!("night {} never ends", self.seed);
    }

    fn now(&mut self) -> Now {
        let [wall, awake] = [self.awake + self.skew, self.awake].map(SignedDuration::from_millis);
        Now { wall: EVENING + wall, awake, random: self.rng.u64(..) }
    }

    fn deliver(&mut self, event: Event) {
        let now = self.now();
        for effect in self.watch.handle(event, now) {
            match effect {
                Effect::Save => self.saved = self.watch.record().clone(),
                Effect::Send(_) => self.sent(now),
                Effect::Inspect { ticket, .. } => {
                    let seen = match self.turn_ends {
                        _ if self.rng.u8(..30) == 0 => Inspection::Unreadable("500".into()),
                        Some(_) => Inspection::Busy,
                        None => Inspection::Idle(Box::new(self.turn.clone())),
                    };
                    self.answer(Event::Inspected(ticket, seen), 50);
                }
                Effect::Clear { ticket, .. } if self.is_armed => {
                    self.answer(Event::Cleared(ticket, Clearance::Granted), 50)
                }
                Effect::Clear { .. } => self.answer(Event::Stop(thirdshift::rules::shift::record::Ending::Stopped), 50),
                Effect::RunChecks(ticket) => {
                    let red = (self.rng.u8(..4) > 0).then(|| RedCheck {
                        name: "test".into(),
                        line: "make".into(),
                        log: "".into(),
                    });
                    self.answer(Event::Checked(ticket, red), 90_000);
                }
                _ => {}
            }
        }
        let record = self.watch.record();
        let is_waiting = record.ending.is_none() && record.pause.is_none();
        let wake = self.watch.next_wake().map(|(wake, _)| wake.duration_since(now.wall));
        assert!(!is_waiting || wake.is_some_and(|wake| wake.as_secs() <= 60), "night {}: no wake time", self.seed);
    }

    fn sent(&mut self, now: Now) {
        let seed = self.seed;
        assert!(now.wall < self.orders.end, "night {seed}: a send after the end");
        assert!(self.turn_ends.is_none(), "night {seed}: a send into a busy turn");
        assert!(!self.is_aborted, "night {seed}: a send after an abort");
        assert!(self.is_armed, "night {seed}: a send to an unarmed session");
        assert!(self.unanswered_send.is_none_or(|at| self.awake - at >= 60_000), "night {seed}: a duplicate");
        self.sends += 1;
        assert!(self.sends <= self.orders.max_turns, "night {seed}: past the cap");
        self.unanswered_send = Some(self.awake);
        if self.rng.u8(..25) > 0 {
            self.begin_turn();
        }
    }

    fn begin_turn(&mut self) {
        self.unanswered_send = None;
        self.turn_ends = Some(self.awake + self.rng.i64(500..400_000));
        self.emit(Event::Busy);
        if self.rng.u8(..4) > 0 {
            self.emit(Event::ToolUsed);
        }
        if self.rng.u8(..8) == 0 {
            self.emit(Event::Asked(Ask {
                id: self.turns.to_string(),
                kind: AskKind::Question,
                text: "?".into(),
                rule: None,
            }));
        }
    }

    fn end_turn(&mut self, outcome: Option<TurnOutcome>) {
        let error = |status, retry_after| {
            TurnOutcome::Failed(ProviderError { status: Some(status), retry_after, ..Default::default() })
        };
        let outcome = outcome.unwrap_or_else(|| match self.rng.u8(..60) {
            0 | 1 => TurnOutcome::Answer("[task done]".into()),
            2 => TurnOutcome::Answer("[blocked: why]".into()),
            3 => error(401, None),
            4 | 5 => error(429, Some(self.rng.u32(1..3000).to_string())),
            6..9 => error(529, None),
            _ => TurnOutcome::Answer(String::new()),
        });
        self.turns += 1;
        let jobs = (self.rng.u8(..20) == 0).then(|| self.turns.to_string()).into_iter().collect();
        (self.turn, self.turn_ends) = (Turn { id: self.turns.to_string(), outcome, jobs, ..Turn::default() }, None);
        self.emit(Event::Idle);
    }

    fn mishap(&mut self) {
        self.next_mishap = self.awake + self.rng.i64(5_000..900_000);
        match self.rng.u8(..40) {
            0..8 if self.turn_ends.is_some() && self.saved.judged.is_some() => {
                self.is_aborted = true;
                self.emit(Event::Aborted);
                self.end_turn(Some(TurnOutcome::Aborted));
            }
            // The host awaits the hook for a message, so it is never late or lost.
            8..22 if self.turn_ends.is_none() => {
                self.is_aborted = false;
                self.deliver(Event::Typed);
                self.begin_turn();
            }
            22..26 => {
                let slept = self.rng.i64(1..3_600_000);
                self.skew += slept;
                self.unanswered_send = self.unanswered_send.map(|at| at - slept);
            }
            26..30 => self.skew -= self.rng.i64(1..1_800_000),
            30..36 => self.crash(),
            // The shift file is read before each send, and what happens after that comes too late for it.
            36 if self.watch.record().busy && self.turn_ends.is_some() => self.is_armed = false,
            _ => self.emit(Event::Idle),
        }
    }

    fn crash(&mut self) {
        if self.turn_ends.is_some() {
            self.end_turn(Some(TurnOutcome::Unfinished));
        }
        self.in_flight.clear();
        // A message that the dead host had not started on is lost with it.
        self.unanswered_send = None;
        self.awake += self.rng.i64(1000..600_000);
        let stored = serde_json::from_str(&serde_json::to_string(&self.saved).unwrap()).unwrap();
        self.watch = Watch::new(stored, self.orders.clone(), self.now());
    }

    /// Some events are lost and some come twice, each up to 3 s late.
    fn emit(&mut self, event: Event) {
        for _ in 0..[0, 1, 1, 1, 1, 1, 2, 2][self.rng.usize(..8)] {
            let due = self.awake + self.rng.i64(0..3000);
            self.in_flight.push((due, event.clone()));
        }
    }

    fn answer(&mut self, event: Event, longest: i64) {
        if self.rng.u8(..100) > 0 {
            let due = self.awake + self.rng.i64(0..longest);
            self.in_flight.push((due, event));
        }
    }

    fn audit(mut self) -> u32 {
        let (record, seed) = (self.watch.record().clone(), self.seed);
        assert_eq!(record, self.saved, "night {seed}: the end was not saved");
        let length = record.time.through.duration_since(EVENING).as_millis() as i64 + record.time.set_back;
        assert_eq!(record.time.total(), length, "night {seed}: time went missing");
        let minutes = ShiftReport::new(record, None, self.now().wall, &self.orders.zone).minutes;
        let parts =
            [minutes.working, minutes.waiting_for_quota, minutes.waiting_on_us, minutes.stalled, minutes.asleep];
        assert!(
            parts.iter().all(|part| *part >= 0) && parts.iter().sum::<i64>() == minutes.total,
            "night {seed}: {minutes:?}"
        );
        self.sends
    }
}
