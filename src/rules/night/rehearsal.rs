//! A night under a virtual clock, in which every item takes just what it is estimated to.

use super::{Effort, Reading, Scheduler};

/// One item's likely turn, in Unix seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub task: usize,
    pub start: i64,
    pub finish: i64,
}

/// By start time. The scheduler is left knowing why each other task did not start.
pub fn rehearse(scheduler: &mut Scheduler, begin: i64) -> Vec<Slot> {
    let mut order = Vec::new();
    let mut working = Vec::<Slot>::new();
    let mut reading = Reading { now: begin, ..Reading::default() };
    loop {
        for task in scheduler.turn(&reading).start {
            let finish = reading.now + scheduler.tasks[task].remaining().seconds;
            let slot = Slot { task, start: reading.now, finish };
            order.push(slot);
            working.push(slot);
        }
        let Some(next) = working.iter().map(|slot| slot.finish).min() else { return order };
        for slot in working.extract_if(.., |slot| slot.finish == next) {
            reading.spent = reading.spent.plus(scheduler.tasks[slot.task].remaining());
            scheduler.finish(slot.task, true);
        }
        reading.now = next;
        reading.spent = Effort { seconds: next - begin, ..reading.spent };
    }
}
