//! A pull request's title and description. Our parts stand between markers, so that people's edits survive.

use crate::base::reason::APPROVED;
use crate::base::text::{clip, count, one_line, span};
use crate::project::redact::Redactor;
use crate::rules::decisions::Ticket;
use crate::trackers::github::markdown::{cell, inert};
use crate::work::run::{RunJob, RunSummary};

/// Leaves room in GitHub's 65,536 characters. The whole record is in the branch.
const LONGEST_RECORD: usize = 40_000;
const ADDRESSED: &str = "<!-- thirdshift:addressed ";

pub fn title(job: &RunJob) -> String {
    let (item, title) = (&job.terms.item, one_line(&job.terms.item.title));
    match item.ticket() {
        Some(Ticket { name, number: None, .. }) if !title.contains(name) => format!("{name}: {title}"),
        _ => title,
    }
}

pub fn new(run: &str, job: &RunJob, summary: &RunSummary, verdict: &str, redactor: &Redactor) -> String {
    let closes = match job.terms.item.ticket() {
        Some(Ticket { number: Some(number), .. }) => format!("Closes #{number}\n\n"),
        Some(Ticket { name, .. }) => format!("### Jira Items\n\nCloses [{name}]\n\n"),
        None => String::new(),
    };
    let slug = if verdict == "approve" { APPROVED } else { "rounds-spent" };
    let parts = [marked("record", &record(job, redactor)), marked(&format!("cost {run}"), &cost(run, summary, slug))];
    format!("built-by: thirdshift run {run}\n\n{closes}{}", parts.join("\n\n"))
}

pub fn updated(body: &str, run: &str, job: &RunJob, summary: &RunSummary, slug: &str, redactor: &Redactor) -> String {
    let body = with_part(body, "record", &record(job, redactor));
    let mut body = with_part(&body, &format!("cost {run}"), &cost(run, summary, slug));
    let addressed = format!("\n\n{ADDRESSED}{} -->", job.options.addresses.join(" "));
    if slug == APPROVED && !job.options.addresses.is_empty() && !body.contains(&addressed) {
        body += &addressed;
    }
    body
}

/// The ids of the review comments that earlier runs took through to an approval.
pub fn addressed(body: &str) -> Vec<&str> {
    body.lines().filter_map(|line| line.strip_prefix(ADDRESSED)).flat_map(str::split_whitespace).collect()
}

fn record(job: &RunJob, redactor: &Redactor) -> String {
    let (record, clean) = (&job.terms.record, |text: &str| inert(&redactor.clean(text)));
    format!(
        "{}\n\n<details><summary>Decision record</summary>\n\nIn this branch as `{}`.\n\n{}\n</details>",
        cell(&redactor.clean(&format!("Goal: {}", record.goal))),
        job.record_path(),
        clean(&clip(&record.without_item_text(), LONGEST_RECORD)),
    )
}

fn cost(run: &str, summary: &RunSummary, slug: &str) -> String {
    let review = summary.review.as_ref();
    let verdict = review.map_or("none", |review| if review.passed() { "approve" } else { "needs-work" });
    let mut text = format!(
        "| Run | Outcome | Rounds | Verdict | Head | Cost |\n| --- | --- | --- | --- | --- | --- |\n\
         | {run} | {slug} | {} | {verdict} | {:.10} | {} |\n\n| Stage | Agents | Time | Cost |\n| --- | --- | --- | --- |",
        review.map_or(0, |review| review.rounds),
        summary.head.as_deref().unwrap_or_default(),
        summary.spent.cost(),
    );
    for stage in summary.stages.iter().filter(|stage| stage.spent.calls > 0) {
        let (calls, time) = (count(stage.spent.calls as usize, "call"), stage.spent.seconds as i64);
        let time = span(jiff::SignedDuration::from_secs(time));
        text += &format!("\n| {} | {calls} | {time} | {} |", stage.name(), stage.spent.cost());
    }
    text
}

fn marked(name: &str, text: &str) -> String {
    format!("<!-- thirdshift:begin {name} -->\n{text}\n\n<!-- thirdshift:end {name} -->")
}

fn with_part(body: &str, name: &str, text: &str) -> String {
    let (begin, end) = (format!("<!-- thirdshift:begin {name} -->"), format!("<!-- thirdshift:end {name} -->"));
    let around = body.split_once(&end).and_then(|(before, after)| Some((before.rsplit_once(&begin)?.0, after)));
    match around {
        Some((before, after)) => format!("{before}{}{after}", marked(name, text)),
        None => format!("{}\n\n{}", body.trim_end(), marked(name, text)),
    }
}
