//! The report as HTML that needs no script. The dashboard shows its sections. `report --html` is all of them, with each
//! item's screenshots and diff. Its words are those of the [`Outline`], so it cannot say less than the text does.

mod diff;
mod syntax;
mod timeline;

use base64::Engine;
use serde::Serialize;
use tsify::Tsify;

use crate::base::end_time;
use crate::base::failure::Result;
use crate::base::outline::{Block, Outline, pieces};
use crate::base::text::{count, span};
use crate::engine::workflow::{Folder, Liveness, screenshots};
use crate::rules::shift::report::ShiftReport;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::ui::html::{self, escape};
use crate::work::morning::{self, ItemReport, Report, Standing};
use crate::work::night;

const MOST_DIFF_LINES_OF_AN_ITEM: usize = 3000;
const MOST_DIFF_LINES: usize = 20_000;
const MOST_IMAGE_BYTES: usize = 12 << 20;
const LONGEST_UNBROKEN_WORD: usize = 36;

/// A part that the page replaces only when it changes.
#[derive(Debug, Serialize, Tsify)]
pub struct ReportSection {
    pub key: String,
    pub html: String,
}

/// What a page still has room for.
struct Room {
    diff_lines: usize,
    image_bytes: usize,
}

pub fn sections(report: &Report, machine: &dyn Machine) -> Vec<ReportSection> {
    sections_with(report, machine, &[])
}

/// `attachments` has further HTML for each item, or is empty.
fn sections_with(report: &Report, machine: &dyn Machine, attachments: &[String]) -> Vec<ReportSection> {
    let mut sections = Vec::new();
    let mut add = |key: &str, html: String| {
        if !html.is_empty() {
            sections.push(ReportSection { key: key.into(), html });
        }
    };
    let group = |title: &str, is_empty: bool| if is_empty { String::new() } else { format!("<h2>{title}</h2>") };
    add("lead", lead(report, machine));
    add("items", group("Items", report.items.is_empty()));
    for (at, one) in report.items.iter().enumerate() {
        add(&one.run, item(one, attachments.get(at).map_or("", String::as_str)));
    }
    add("shifts", group("Shifts", report.shifts.is_empty()));
    for one in &report.shifts {
        add(&format!("{} {}", one.session, one.armed_at), shift(one, machine));
    }
    let mut timings = Outline::default();
    report.outline_timings(&mut timings);
    add("back", group(morning::BACK, report.nights.is_empty() && timings.0.is_empty()));
    for (at, one) in report.nights.iter().enumerate() {
        add(&one.state.id, night(one, &report.items, at == 0, machine));
    }
    add("timings", boxed(&timings));
    sections
}

pub async fn document(report: &Report, machine: &dyn Machine) -> Result<String> {
    let mut attachments = Vec::new();
    let mut room = Room { diff_lines: MOST_DIFF_LINES, image_bytes: MOST_IMAGE_BYTES };
    if let Some(repository) = &report.repository {
        for item in &report.items {
            attachments.push(attach(machine, repository, item, &mut room).await);
        }
    }
    let sections = sections_with(report, machine, &attachments);
    let mut body: String = sections.iter().map(|section| format!("<div>{}</div>\n", section.html)).collect();
    if body.is_empty() {
        body = "<p>There is nothing to report yet.</p>".into();
    }
    let project = escape(&report.project);
    let zone = machine.time_zone();
    let written = zone.to_datetime(machine.now()).strftime("%a %-d %b %Y, %H:%M");
    let written = format!("{written} {}", end_time::zone_name(machine.now(), &zone));
    let top =
        format!(r#"<header class="top"><h1>{project}</h1><span class="note">Report of {written}</span></header>"#);
    let body = format!(r#"{top}<main class="sheet report">{body}</main>"#);
    html::inert(machine, &format!("{project} · Report · Thirdshift"), &body).await
}

/// The item's screenshots and its diff. What cannot be read is said so, and the rest of the page stands.
async fn attach(machine: &dyn Machine, repository: &Repository, item: &ItemReport, room: &mut Room) -> String {
    let mut html = String::new();
    let are_private = screenshots::are_private(machine, &Folder::of(repository, &item.run)).await;
    for screenshot in &item.screenshots {
        let caption = escape(&screenshot.caption);
        if are_private {
            html += &format!(r#"<p class="note">The screenshot "{caption}" is left out: it could show a secret.</p>"#);
            continue;
        }
        html += &match morning::screenshot(machine, repository, item, &screenshot.name).await {
            Ok(image) if image.bytes.len() <= room.image_bytes => {
                room.image_bytes -= image.bytes.len();
                let data = base64::engine::general_purpose::STANDARD.encode(&image.bytes);
                let image =
                    format!(r#"<img alt="The reviewer's screenshot" src="data:{};base64,{data}">"#, image.media_type);
                format!("<figure>{image}<figcaption>{caption}</figcaption></figure>")
            }
            _ => format!(r#"<p class="note">The screenshot "{caption}" is left out.</p>"#),
        };
    }
    let diff = match morning::diff(machine, repository, item).await {
        Ok(diff) => diff,
        Err(failure) => return html + &format!(r#"<p class="note">{}</p>"#, escape(&failure.to_string())),
    };
    let granted = room.diff_lines.min(MOST_DIFF_LINES_OF_AN_ITEM);
    let mut left = granted;
    let findings = item.review.as_ref().map_or(&[][..], |review| &review.findings);
    html += &diff::to_html(&diff, findings, &mut left, &format!("thirdshift show {} --diff", item.run));
    room.diff_lines -= granted - left;
    html
}

fn lead(report: &Report, machine: &dyn Machine) -> String {
    let outline = report.lead(machine);
    if outline.0.is_empty() {
        return String::new();
    }
    let many = |standing| report.items.iter().filter(|item| item.standing == standing).count();
    let questions: usize = report.items.iter().map(|item| item.questions.len()).sum();
    let mut figures = figure("To merge", &many(Standing::ToMerge).to_string(), "");
    figures += &figure("To decide", &questions.to_string(), "");
    if let Some(night::Report { summary, state, .. }) = report.nights.first() {
        let limit = format!("limit ${:.2}{}", state.budget.usd, summary.spending_since());
        figures += &figure("Spent", &state.spent.cost(), &limit);
        let length = span(summary.through.duration_since(summary.begun));
        figures += &figure("Time", &length, &format!("at {}", count(summary.jobs, "job")));
    }
    format!(r#"<h2>{}</h2><dl class="figures">{figures}</dl>{}"#, heading(&outline), boxed(&outline))
}

fn figure(label: &str, figure: &str, note: &str) -> String {
    format!("<div><dt>{label}</dt><dd><b>{}</b> {}</dd></div>", escape(figure), escape(note))
}

/// The lead has told how the latest one went.
fn night(night: &night::Report, items: &[ItemReport], is_latest: bool, machine: &dyn Machine) -> String {
    let mut outline = Outline::default();
    if !is_latest {
        night.outline_heading(&mut outline, machine);
        night.summary.outline_stopped(&mut outline, night.is_over());
        night.summary.outline_rest(&mut outline);
    }
    night.summary.outline_spending(&mut outline, &night.state, &machine.time_zone());
    outline.mark_code();
    let is_running = night.standing == Liveness::Running;
    let timeline = timeline::of_night(&night.summary, items, is_running, &machine.time_zone());
    let heading = if is_latest { String::new() } else { format!("<h3>{}</h3>", heading(&outline)) };
    format!("{heading}{}{timeline}", boxed(&outline))
}

fn item(item: &ItemReport, attachments: &str) -> String {
    let mut outline = Outline::default();
    item.outline(&mut outline);
    outline.mark_code();
    let is_settled = matches!(item.standing, Standing::Merged | Standing::Rejected | Standing::Replaced);
    let open = if is_settled { "" } else { " open" };
    let mut tags = item.size().map(|size| format!(r#"<span class="note">{size}</span>"#)).unwrap_or_default();
    if !item.questions.is_empty() {
        tags += &format!(r#"<span class="tag external">{} to decide</span>"#, item.questions.len());
    }
    tags += &tag(item.standing);
    let summary = format!(r#"<summary><span class="title">{}</span>{tags}</summary>"#, heading(&outline));
    format!(r#"<details class="box item"{open}>{summary}{}{attachments}</details>"#, facts(&outline))
}

fn tag(standing: Standing) -> String {
    let tone = match standing {
        Standing::ToMerge | Standing::Done => "ready",
        Standing::Merged | Standing::Running => "shipped",
        Standing::Parked => "error",
        Standing::Held | Standing::Unfinished => "external",
        Standing::Rejected | Standing::Replaced | Standing::NotStarted | Standing::LeftOut => "blocked",
    };
    format!(r#"<span class="tag {tone}">{}</span>"#, standing.label())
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
    prose(title.map_or("", String::as_str))
}

fn boxed(outline: &Outline) -> String {
    let facts = facts(outline);
    if facts.is_empty() { facts } else { format!(r#"<div class="box">{facts}</div>"#) }
}

fn facts(outline: &Outline) -> String {
    let fact =
        |label: &str, html: String| format!(r#"<dl class="fact"><dt>{}</dt><dd>{html}</dd></dl>"#, escape(label));
    let block = |block: &Block| match block {
        Block::Heading(_) => String::new(),
        Block::Line(line) => format!(r#"<p class="fact">{}</p>"#, prose(line)),
        Block::Fact(label, value) => fact(label, prose(value)),
        Block::List(label, items) => {
            let items: String = items.iter().map(|item| format!("<li>{}</li>", prose(item))).collect();
            fact(label, format!("<ul>{items}</ul>"))
        }
        Block::Output(label, output) => fact(label, format!("<pre>{}</pre>", escape(output))),
    };
    outline.0.iter().map(block).collect()
}

fn prose(text: &str) -> String {
    let piece = |(text, is_code)| if is_code { code(text) } else { escape(text) };
    pieces(text).map(piece).collect()
}

/// A browser would break a line at any hyphen, in the middle of a flag or an id. Only a word too long for a phone may.
fn code(text: &str) -> String {
    let word = |word: &str| match word.contains('-') && word.len() <= LONGEST_UNBROKEN_WORD {
        true => format!("<span>{}</span>", escape(word)),
        false => escape(word),
    };
    format!("<code>{}</code>", text.split(' ').map(word).collect::<Vec<_>>().join(" "))
}
