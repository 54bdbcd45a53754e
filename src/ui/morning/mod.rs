//! The report as HTML that needs no script. The dashboard shows its sections, and `report --html` is all of them.
//! Its words are those of the [`Outline`], so it cannot say less than the text does.

mod timeline;

use serde::Serialize;
use tsify::Tsify;

use crate::base::failure::Result;
use crate::base::outline::{Block, Outline};
use crate::base::text::{count, span};
use crate::engine::workflow::Liveness;
use crate::rules::shift::report::ShiftReport;
use crate::system::machine::Machine;
use crate::ui::html::{self, escape};
use crate::work::morning::{Report, Reported};
use crate::work::night;

/// A part that the page replaces only when it changes.
#[derive(Debug, Serialize, Tsify)]
pub struct ReportSection {
    pub key: String,
    pub html: String,
}

pub fn sections(report: &Report, machine: &dyn Machine) -> Vec<ReportSection> {
    let section = |key: &str, html| ReportSection { key: key.into(), html };
    let group = |title: &str, is_empty: bool| (!is_empty).then(|| section(title, format!("<h2>{title}</h2>")));
    let mut sections: Vec<_> = report.nights.iter().map(|one| section(&one.state.id, night(one, machine))).collect();
    sections.extend(group("Runs", report.runs.is_empty()));
    // A night has told of its own runs already.
    let is_told = |one: &Reported| report.nights.iter().any(|night| one.state.parent.as_ref() == Some(&night.state.id));
    sections.extend(report.runs.iter().map(|one| section(&one.state.id, run(one, machine, !is_told(one)))));
    sections.extend(group("Shifts", report.shifts.is_empty()));
    let shifts =
        report.shifts.iter().map(|one| section(&format!("{} {}", one.session, one.armed_at), shift(one, machine)));
    sections.into_iter().chain(shifts).collect()
}

pub async fn document(report: &Report, machine: &dyn Machine) -> Result<String> {
    let mut body: String =
        sections(report, machine).iter().map(|section| format!("<div>{}</div>\n", section.html)).collect();
    if body.is_empty() {
        body = "<p>There is nothing to report yet.</p>".into();
    }
    let project = escape(&report.project);
    let written = machine.time_zone().to_datetime(machine.now()).strftime("%a %-d %b %Y, %H:%M");
    let top =
        format!(r#"<header class="top"><h1>{project}</h1><span class="note">Report of {written}</span></header>"#);
    let body = format!(r#"{top}<main class="sheet report">{body}</main>"#);
    html::inert(machine, &format!("{project} · Report · Thirdshift"), &body).await
}

fn night(report: &night::Report, machine: &dyn Machine) -> String {
    let night::Report { summary, state, standing } = report;
    let mut outline = Outline::default();
    report.outline(&mut outline, machine);
    // The timeline says this, item by item.
    outline.0.retain(|block| !matches!(block, Block::List(label, _) if label == night::ACCOUNTS));
    let decisions: usize = summary.items.iter().map(|entry| entry.decisions.len()).sum();
    let length = span(summary.through.duration_since(summary.begun));
    let figures = [
        ("To merge", summary.to_merge().count().to_string(), format!("into {}", summary.base.name)),
        ("To decide", decisions.to_string(), if decisions == 0 { "" } else { "with report --decide" }.into()),
        ("Spent", state.spent.cost(), format!("of ${:.2}", state.budget.usd)),
        ("Time", length, format!("at {}", count(summary.jobs, "job"))),
    ];
    let figures = figures.map(|(label, figure, note)| {
        format!("<div><dt>{label}</dt><dd><b>{}</b> {}</dd></div>", escape(&figure), escape(&note))
    });
    let timeline = timeline::of_night(summary, *standing == Liveness::Running, &machine.time_zone());
    let heading = heading(&outline);
    let figures = figures.concat();
    let facts = facts(&outline);
    format!(r#"<h2>{heading}</h2><dl class="figures">{figures}</dl>{timeline}<div class="box">{facts}</div>"#)
}

fn run(run: &Reported, machine: &dyn Machine, is_open: bool) -> String {
    let mut outline = Outline::default();
    run.outline(&mut outline, machine);
    let (tone, word) = match (run.standing, &run.summary.outcome) {
        (Liveness::Running, _) => ("shipped", "Running"),
        _ if run.summary.is_delivered() => ("ready", "Delivered"),
        (_, Some(end)) if end.exit == crate::base::failure::Exit::Done => ("ready", "Done"),
        (_, Some(_)) => ("error", "Stopped short"),
        (_, None) => ("external", "Cut short"),
    };
    let waiting = Some(run.summary.waiting().count()).filter(|many| *many > 0);
    let waiting = waiting.map(|many| format!(r#"<span class="tag external">{many} to decide</span>"#));
    format!(
        r#"<details class="box"{}><summary><span class="title">{}</span>{}<span class="tag {tone}">{word}</span></summary>{}</details>"#,
        if is_open { " open" } else { "" },
        heading(&outline),
        waiting.unwrap_or_default(),
        facts(&outline),
    )
}

fn shift(shift: &ShiftReport, machine: &dyn Machine) -> String {
    let mut outline = Outline::default();
    shift.outline(&mut outline, machine.now(), &machine.time_zone());
    let name = escape(&shift.name());
    let bar = timeline::of_shift(&shift.minutes);
    let facts = facts(&outline);
    format!(r#"<div class="box"><h3>{name}</h3>{bar}{facts}</div>"#)
}

fn heading(outline: &Outline) -> String {
    let title = outline.0.iter().find_map(|block| if let Block::Heading(title) = block { Some(title) } else { None });
    escape(title.map_or("", String::as_str))
}

fn facts(outline: &Outline) -> String {
    let fact =
        |label: &str, html: String| format!(r#"<dl class="fact"><dt>{}</dt><dd>{html}</dd></dl>"#, escape(label));
    let block = |block: &Block| match block {
        Block::Heading(_) => String::new(),
        Block::Line(line) => format!(r#"<p class="fact">{}</p>"#, escape(line)),
        Block::Fact(label, value) => fact(label, escape(value)),
        Block::List(label, items) => {
            let items: String = items.iter().map(|item| format!("<li>{}</li>", escape(item))).collect();
            fact(label, format!("<ul>{items}</ul>"))
        }
    };
    outline.0.iter().map(block).collect()
}
