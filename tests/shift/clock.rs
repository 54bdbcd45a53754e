//! A machine that sleeps, timers that fall silent and a clock that is set.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use thirdshift::rules::shift::Watch;
use thirdshift::rules::shift::events::{Effect, Event, Inspection, Now, Orders, Pace};
use thirdshift::rules::shift::record::{Ending, Record, Terms};
use thirdshift::rules::shift::shift_file::{Entry, ShiftFile};

pub const EVENING: Timestamp = Timestamp::constant(1_772_488_800, 0);
const MINUTE: i64 = 60_000;

pub fn orders(end: Timestamp) -> Orders {
    Orders { end, ..ShiftFile::default().orders(&Entry::default(), Pace::default(), &TimeZone::UTC) }
}

fn at(wall_minutes: i64, awake_minutes: i64) -> Now {
    Now {
        wall: EVENING + SignedDuration::from_mins(wall_minutes),
        awake: SignedDuration::from_mins(awake_minutes),
        random: 0,
    }
}

/// A ten-hour shift whose session is idle, with a send due in 14 s.
fn idle_watch() -> Watch {
    let end = at(600, 0).wall;
    let mut watch = Watch::new(Record::new("a", EVENING, end, Terms::default()), orders(end), at(0, 0));
    let Effect::Inspect { ticket, .. } = watch.handle(Event::Wake, at(0, 0))[0] else { panic!("it looks first") };
    watch.handle(Event::Inspected(ticket, Inspection::Idle(Box::default())), at(0, 0));
    watch
}

#[test]
fn a_laptop_that_wakes_after_the_end_sends_nothing_and_reports_the_gap() {
    let mut watch = idle_watch();
    let effects = watch.handle(Event::Wake, at(700, 1));
    assert!(
        !effects.iter().any(|effect| matches!(effect, Effect::Send(_) | Effect::Clear { .. } | Effect::Inspect { .. }))
    );
    assert_eq!((&watch.record().ending, watch.record().time.asleep), (&Some(Ending::EndTime), 599 * MINUTE));
}

#[test]
fn timers_that_fall_silent_on_a_waking_machine_show_as_a_stall() {
    let mut watch = idle_watch();
    watch.handle(Event::Wake, at(360, 360));
    assert_eq!((watch.record().time.stalled, watch.record().time.asleep), (359 * MINUTE, 0));
}

#[test]
fn a_clock_set_back_lengthens_no_wait_and_loses_no_minute() {
    let mut watch = idle_watch();
    watch.handle(Event::Attended, at(-60, 0));
    assert_eq!(watch.next_wake().unwrap().0, at(-60, 0).wall + SignedDuration::from_secs(14));
    watch.handle(Event::Wake, at(600, 660));
    assert_eq!(watch.record().time.total(), 660 * MINUTE);
}
