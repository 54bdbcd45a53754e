//! opencode prices each step. It has no limit on money, and would sit out a quota while the call's time runs.

use jiff::Timestamp;

use super::events::Event;
use crate::base::json;
use crate::engine::agents::Meter;

pub struct StepMeter {
    allowed_usd: f64,
    usd: f64,
    has_finished_a_step: bool,
}

impl StepMeter {
    pub fn new(allowed_usd: f64) -> Self {
        Self { allowed_usd, usd: 0.0, has_finished_a_step: false }
    }
}

impl Meter for StepMeter {
    fn read(&mut self, line: &str, now: Timestamp) -> bool {
        match json::from_text(line).map(Event::unwrapped) {
            Ok(Event::StepFinish { part }) => {
                self.usd += part.cost;
                self.has_finished_a_step = true;
                false
            }
            Ok(Event::HeldAtLimit { usd }) => {
                self.usd = self.usd.max(usd);
                true
            }
            // Only if our plugin did not load.
            Ok(Event::StepStart) => self.usd >= self.allowed_usd,
            Ok(Event::Status { status }) => status.long_wait(now).is_some(),
            _ => false,
        }
    }

    fn usd(&self) -> Option<f64> {
        Some(self.usd).filter(|usd| *usd > 0.0)
    }

    fn lacks_prices(&self) -> bool {
        self.has_finished_a_step && self.usd().is_none()
    }
}
