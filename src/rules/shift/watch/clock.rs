//! Booking the time between two events, on a machine that sleeps and whose clock gets set.

use jiff::SignedDuration;

use super::Watch;
use crate::base::text;
use crate::rules::shift::events::Now;
use crate::rules::shift::record::{Record, Wait};

/// Two clocks and a timer disagree by less than this on a healthy machine.
const SLACK: SignedDuration = SignedDuration::from_secs(10);

impl Watch {
    pub(super) fn advance_to(&mut self, now: Now) {
        let awake = (now.awake - self.now.awake).max(SignedDuration::ZERO);
        let shown = now.wall.duration_since(self.record.time.through);
        if shown.is_negative() || shown + SLACK < awake {
            self.set_back(awake - shown);
        }
        let through = self.record.time.through;
        let expected = self.save_at.duration_since(through).max(SignedDuration::ZERO);
        let elapsed = now.wall.min(self.orders.end).duration_since(through).max(SignedDuration::ZERO);
        let beyond = |limit: SignedDuration, span: SignedDuration| match span - limit {
            excess if excess > SLACK => excess,
            _ => SignedDuration::ZERO,
        };
        let asleep = beyond(awake, elapsed);
        let silent = beyond(expected, elapsed - asleep);
        for (gap, cause) in [(asleep, "the machine slept, or its clock jumped"), (silent, "no timer fired")] {
            if gap.is_positive() {
                self.log(format!("gap: {cause}, for {}", text::span(gap)));
            }
        }
        let [elapsed_ms, asleep, silent] = [elapsed, asleep, silent].map(|span| span.as_millis() as i64);
        *account(&mut self.record) += elapsed_ms - asleep - silent;
        let time = &mut self.record.time;
        time.asleep += asleep;
        time.stalled += silent;
        time.through += SignedDuration::from_millis(elapsed_ms);
        self.now = now;
    }

    /// The end is a time on the clock, and stays. Every wait is a length, and keeps it.
    fn set_back(&mut self, by: SignedDuration) {
        let by = SignedDuration::from_millis(by.as_millis() as i64 + i64::from(by.subsec_nanos() % 1_000_000 != 0));
        let record = &mut self.record;
        record.time.set_back += by.as_millis() as i64;
        let times = [&mut record.time.through, &mut self.look_at, &mut self.save_at]
            .into_iter()
            .chain(record.plan.as_mut().map(|plan| &mut plan.until))
            .chain(self.step.as_mut().map(|(_, deadline)| deadline))
            .chain(self.asks.iter_mut().map(|(_, asked_at)| asked_at))
            .chain([&mut record.last_sent_at, &mut record.retrying_until, &mut self.attended_at].into_iter().flatten());
        times.for_each(|time| *time -= by);
        if by > SLACK {
            self.log(format!("gap: the clock was set back by {}", text::span(by)));
        }
    }
}

fn account(record: &mut Record) -> &mut i64 {
    let time = &mut record.time;
    match record.plan.as_ref().map(|plan| &plan.wait) {
        _ if record.unreadable.is_some() => &mut time.stalled,
        _ if record.retrying_until.is_some() => &mut time.quota,
        _ if record.busy => &mut time.working,
        _ if record.pause.is_some() => &mut time.stalled,
        Some(Wait::Start | Wait::Jobs) => &mut time.working,
        Some(Wait::Quota(_)) => &mut time.quota,
        Some(Wait::Backoff | Wait::Recovery) => &mut time.stalled,
        Some(Wait::Gap | Wait::Refusal(_) | Wait::Checks | Wait::End) | None => &mut time.on_us,
    }
}
