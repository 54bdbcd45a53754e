//! Where a night's time went, drawn by item and by cause. Every bar has a pattern, a name and its times in words.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::base::end_time::clock;
use crate::base::order::Order;
use crate::base::text::{count, span};
use crate::rules::night::Cause;
use crate::rules::shift::report::Minutes;
use crate::ui::html::escape;
use crate::work::morning::ItemReport;
use crate::work::night::{Entry, NightSummary, Span};

/// A whole backlog may be in a night. Items that worked are drawn beyond this too.
const MOST_ROWS: usize = 30;
const MOST_TICKS: i64 = 10;
const TICK_MINUTES: [i64; 11] = [1, 2, 5, 10, 15, 30, 60, 120, 240, 720, 1440];

/// Each cause's pattern and name.
const CAUSES: [(Cause, &str, &str); 10] = [
    (Cause::Working, "working", "Working"),
    (Cause::Blocker, "blocker", "Waiting for blockers"),
    (Cause::Slot, "slot", "Waiting for a free job"),
    (Cause::Quota, "quota", "Waiting for quota"),
    (Cause::Outage, "outage", "The provider is down"),
    (Cause::Login, "outage", "The login was refused"),
    (Cause::Budget, "budget", "Short of budget"),
    (Cause::Time, "time", "Short of time"),
    (Cause::Reserve, "reserve", "Quota kept for the morning"),
    (Cause::Stopped, "stopped", "Stopped or asleep"),
];

/// While it runs, the axis reaches to its end time. Empty until some time has passed.
pub fn of_night(summary: &NightSummary, items: &[ItemReport], is_running: bool, zone: &TimeZone) -> String {
    let mut entries: Vec<&Entry> = summary.items.iter().filter(|entry| !entry.spans.is_empty()).collect();
    if entries.is_empty() {
        return String::new();
    }
    let began = |entry: &Entry| entry.spans.iter().find(|span| span.cause == Cause::Working).map(|span| span.from);
    entries.order_by_key(|entry| began(entry).unwrap_or(Timestamp::MAX));
    let drawn = entries.iter().filter(|entry| entry.has_worked()).count().max(MOST_ROWS).min(entries.len());
    let to = if is_running { summary.end.max(summary.through) } else { summary.through };
    let axis = Axis { from: summary.begun, to, zone };

    let rows: String = entries[..drawn].iter().map(|entry| axis.row(entry, items)).collect();
    let more = match entries.len() - drawn {
        0 => String::new(),
        more => format!(r#"<p class="note">and {} that did not start</p>"#, count(more, "more item")),
    };
    let totals = CAUSES.map(|(cause, pattern, name)| (pattern, name, entries.iter().map(|e| e.time(cause)).sum()));
    format!(
        r#"<div class="box timeline"><h3>By item</h3><div class="lanes">{}{rows}</div>{more}<h3>By cause <span class="note">added up over {}</span></h3>{}</div>"#,
        axis.ticks(),
        count(entries.len(), "item"),
        by_cause(&totals),
    )
}

/// A shift keeps its totals, and not their order.
pub fn of_shift(minutes: &Minutes) -> String {
    let patterns = ["working", "quota", "slot", "budget", "stopped"];
    let parts = patterns.into_iter().zip(minutes.parts());
    let totals: Vec<_> =
        parts.map(|(pattern, (time, name))| (pattern, name, SignedDuration::from_mins(time))).collect();
    by_cause(&totals)
}

/// The bars are also the legend.
fn by_cause(totals: &[(&str, &str, SignedDuration)]) -> String {
    let Some(longest) = totals.iter().map(|total| total.2).max().filter(SignedDuration::is_positive) else {
        return String::new();
    };
    let row = |(pattern, name, time): &(&str, &str, SignedDuration)| {
        let width = 100.0 * time.as_secs_f64() / longest.as_secs_f64();
        let time = span(*time);
        format!(
            r#"<li><span class="name"><i class="bar {pattern}"></i><span>{name}</span></span><span class="track"><i class="bar {pattern}" style="width:{width:.2}%"></i></span><span class="count">{time}</span></li>"#
        )
    };
    let rows: String = totals.iter().filter(|total| total.2.is_positive()).map(row).collect();
    format!(r#"<ul class="causes">{rows}</ul>"#)
}

struct Axis<'a> {
    from: Timestamp,
    to: Timestamp,
    zone: &'a TimeZone,
}

impl Axis<'_> {
    /// From 0 to 100.
    fn place(&self, time: Timestamp) -> f64 {
        let whole = self.to.duration_since(self.from).as_secs_f64().max(0.001);
        (100.0 * time.duration_since(self.from).as_secs_f64() / whole).clamp(0.0, 100.0)
    }

    /// At round times of the local clock.
    fn ticks(&self) -> String {
        let from = self.from.as_second();
        let to = self.to.as_second();
        let fitting = TICK_MINUTES.iter().map(|minutes| minutes * 60).find(|step| (to - from) / step < MOST_TICKS);
        let step = fitting.unwrap_or(((to - from) / MOST_TICKS / 86_400 + 1) * 86_400);
        let first = from + (-from - i64::from(self.zone.to_offset(self.from).seconds())).rem_euclid(step);
        let times = (first..=to).step_by(step as usize).filter_map(|second| Timestamp::from_second(second).ok());
        let tick = |time| format!(r#"<span style="left:{:.2}%">{}</span>"#, self.place(time), self.moment(time));
        format!(r#"<div class="ticks" aria-hidden="true"><div>{}</div></div>"#, times.map(tick).collect::<String>())
    }

    /// A resumed night may span days.
    fn moment(&self, time: Timestamp) -> String {
        match self.to.duration_since(self.from).as_hours() {
            ..24 => clock(time, self.zone),
            _ => self.zone.to_datetime(time).strftime("%a %H:%M").to_string(),
        }
    }

    /// It opens to the same spans in words.
    fn row(&self, entry: &Entry, items: &[ItemReport]) -> String {
        let mut bars = String::new();
        let mut words = String::new();
        for &Span { from, to, cause } in &entry.spans {
            let (_, pattern, name) = CAUSES.iter().find(|known| known.0 == cause).expect("every cause is listed");
            let left = self.place(from);
            let length = span(to.duration_since(from));
            let width = self.place(to) - left;
            let times = format!("{} to {}", self.moment(from), self.moment(to));
            let label = if cause == Cause::Working { &length } else { "" };
            let size = if label.len() > "59 min".len() { "long" } else { "short" };
            bars += &format!(
                r#"<i class="bar {pattern}" style="left:{left:.2}%;width:{width:.2}%" title="{name}, {times}"><span class="{size}-label">{label}</span></i>"#
            );
            words +=
                &format!(r#"<li><span class="count">{times}</span><i class="bar {pattern}"></i>{name}, {length}</li>"#);
        }
        if !entry.why.is_empty() {
            words += &format!("<li>{}</li>", escape(&entry.why.replace('`', "")));
        }
        // A slice is named in brackets.
        let title = entry.title.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(&entry.title);
        let own = items.iter().find(|item| entry.run.as_ref() == Some(&item.run));
        let tag = super::tag(own.map_or(entry.standing(), |item| item.standing));
        let title = escape(title);
        let cost = if entry.has_worked() { entry.cost() } else { String::new() };
        format!(
            r#"<details><summary><span class="title" title="{title}">{title}</span><span class="track" aria-hidden="true">{bars}</span><span class="result">{tag}<span class="count">{cost}</span></span></summary><ul class="spans">{words}</ul></details>"#
        )
    }
}
