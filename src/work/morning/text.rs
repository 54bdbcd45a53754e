//! The order in which the report tells things: what to do, each item, and at the back time and money.

use super::{ItemReport, Report, Standing};
use crate::base::outline::Outline;
use crate::engine::workflow::Liveness;
use crate::system::machine::Machine;
use crate::work::night;
use crate::work::run::report::to_do;

const TO_DO: &str = "What waits for you";
pub const BACK: &str = "Time and money";

impl Report {
    pub fn outline(&self, machine: &dyn Machine) -> Outline {
        let mut out = self.lead(machine);
        for item in &self.items {
            item.outline(&mut out);
            item.outline_screenshots(&mut out);
        }
        for night in self.nights.iter().skip(1) {
            night.outline_heading(&mut out, machine);
            night.summary.outline_stopped(&mut out, night.is_over());
            night.summary.outline_rest(&mut out);
        }
        out.mark_code();
        self.shifts.iter().for_each(|shift| shift.outline(&mut out, machine.now(), &machine.time_zone()));
        let mut back = Outline::default();
        self.nights
            .iter()
            .for_each(|night| night.summary.outline_accounts(&mut back, &night.state, &machine.time_zone()));
        self.outline_timings(&mut back);
        out.add_under(BACK, back);
        out
    }

    /// What the person has to do, under the latest night's headline. Empty if there is no night, and nothing to do.
    pub fn lead(&self, machine: &dyn Machine) -> Outline {
        let latest = self.nights.first();
        let mut tasks = Outline::default();
        to_do::merges(&mut tasks, &self.items);
        latest.iter().for_each(|night| night.summary.outline_trial(&mut tasks));
        to_do::commands(&mut tasks, &self.items);
        if self.items.iter().any(|item| item.standing == Standing::ToMerge) {
            tasks.fact("Or in a browser", "`thirdshift preview --review`");
            if let Some(night) = latest.filter(|night| night.standing == Liveness::Running) {
                let stop = format!("`thirdshift stop {}`", night.state.id);
                tasks.line(&format!("Nothing can be merged until the night has ended. {stop} ends it now."));
            }
        }
        latest.iter().for_each(|night| night.summary.outline_stopped(&mut tasks, night.is_over()));
        let others: Vec<&ItemReport> = self.items.iter().filter(|item| !self.is_of_a_night(item)).collect();
        to_do::stopped(&mut tasks, &others);
        to_do::questions(&mut tasks, &self.items);

        let mut out = Outline::default();
        match latest {
            Some(night) => {
                night.outline_heading(&mut out, machine);
                out.0.extend(tasks.0);
                night.summary.outline_rest(&mut out);
            }
            None => out.add_under(TO_DO, tasks),
        }
        out.mark_code();
        out
    }

    pub fn outline_timings(&self, out: &mut Outline) {
        let timed = self.items.iter().filter(|item| !item.timings.is_empty());
        out.list("Stages", timed.map(|item| format!("{}: {}", item.title, item.timings.join(", "))));
    }

    fn is_of_a_night(&self, item: &ItemReport) -> bool {
        let has_it = |night: &night::Report| {
            let mut own = night.summary.items.iter().filter(|entry| entry.fate != night::ItemFate::Moved);
            own.any(|entry| entry.run.as_ref() == Some(&item.run))
        };
        self.nights.iter().any(has_it)
    }
}

impl ItemReport {
    /// For text, which cannot show them.
    pub fn outline_screenshots(&self, out: &mut Outline) {
        out.list("Screenshots", self.screenshots.iter().map(|it| format!("{}: {}", it.caption, it.path)));
    }
}
