//! A pull request's title and description. Our parts stand between markers, so that people's edits survive.

use serde_json::Value;

use super::RunEnd;
use crate::base::json;
use crate::base::outline::{Block, Outline};
use crate::base::text::{clip, count, one_line, span};
use crate::project::redact::Redactor;
use crate::rules::decisions::{Base, Ticket, TicketSource};
use crate::trackers::github::Place;
use crate::trackers::github::markdown::{cell, inert};
use crate::work::run::report::{Detail, ItemReport};
use crate::work::run::{RunJob, RunSummary};

/// Leaves room in GitHub's 65,536 characters. The whole record is in the branch.
const LONGEST_RECORD: usize = 40_000;
const LONGEST_EVIDENCE: usize = 18_000;
const ADDRESSED: &str = "<!-- thirdshift:addressed ";

pub fn title(job: &RunJob) -> String {
    let item = &job.terms.item;
    let title = one_line(&item.title);
    match item.ticket() {
        Some(Ticket { name, source: TicketSource::Jira, .. }) if !title.contains(name) => format!("{name}: {title}"),
        _ => title,
    }
}

/// What one run says on its pull request.
pub struct Description<'a> {
    pub run: &'a str,
    pub job: &'a RunJob,
    pub summary: &'a RunSummary,
    pub end: RunEnd,
    pub place: &'a Place,
    /// Unmerged work that the pull request also holds.
    pub stands_on: Option<&'a Base>,
    pub redactor: &'a Redactor,
}

impl Description<'_> {
    /// For a new pull request.
    pub fn fresh(&self) -> String {
        let closes = match self.job.terms.item.ticket() {
            Some(Ticket { source: TicketSource::GitHub(number), .. }) => format!("Closes #{number}\n\n"),
            Some(Ticket { name, .. }) => format!("### Jira Items\n\nCloses [{name}]\n\n"),
            None => String::new(),
        };
        self.with_our_parts(&format!("built-by: thirdshift run {}\n\n{closes}", self.run))
    }

    /// For one that has a description already.
    pub fn laid_over(&self, body: &str) -> String {
        let mut body = self.with_our_parts(body);
        let remarks = &self.job.options.addresses;
        let addressed = format!("\n\n{ADDRESSED}{} -->", remarks.join(" "));
        if self.end == RunEnd::Approved && !remarks.is_empty() && !body.contains(&addressed) {
            body += &addressed;
        }
        body
    }

    fn with_our_parts(&self, body: &str) -> String {
        // Version 0.1.0 gave this part its name.
        let body = with_part(body, "proof", &(self.stack_notice() + &evidence(self.summary, self.redactor)));
        let body = with_part(&body, "record", &record(self.job, self.redactor));
        with_part(&body, &format!("cost {}", self.run), &cost(self.run, self.summary, self.end.slug()))
    }

    fn stack_notice(&self) -> String {
        let (Some(Base { name, commit }), Some(head)) = (self.stands_on, &self.summary.head) else {
            return String::new();
        };
        let Place { server, repository } = self.place;
        format!(
            "**Built on {}. Merge that first:** until then this pull request holds that work too. \
             [See only this change](https://{server}/{repository}/compare/{commit}...{head}).\n\n",
            cell(name)
        )
    }
}

/// The ids of the review comments that earlier runs took through to an approval.
pub fn addressed(body: &str) -> Vec<&str> {
    body.lines().filter_map(|line| line.strip_prefix(ADDRESSED)).flat_map(str::split_whitespace).collect()
}

fn record(job: &RunJob, redactor: &Redactor) -> String {
    let record = &job.terms.record;
    let is_committed = record.holds_a_decision(&job.terms.item);
    format!(
        "{}\n\n<details><summary>Decision record</summary>\n\n{}{}\n</details>",
        cell(&redactor.clean(&format!("Goal: {}", record.goal))),
        if is_committed { format!("In this branch as `{}`.\n\n", job.record_path()) } else { String::new() },
        inert(&redactor.clean(&clip(&record.without_item_text(), LONGEST_RECORD))),
    )
}

/// What the report says of the item.
fn evidence(summary: &RunSummary, redactor: &Redactor) -> String {
    let mut outline = Outline::default();
    ItemReport::of(&cleaned(summary, redactor)).outline_evidence(&mut outline, Detail::Brief);
    outline.change_sentences(&inert);
    outline.mark_code();
    let mut text = String::new();
    for mut block in outline.0 {
        // Even in a fence, one of our markers would be taken for ours.
        if let Block::Output(_, output) = &mut block {
            *output = inert(output);
        }
        let more = Outline(vec![block]).to_markdown();
        if text.len() + more.len() > LONGEST_EVIDENCE {
            return format!("{text}\n`thirdshift show {}` has the rest.", summary.key);
        }
        text += &more;
    }
    text.trim_end().into()
}

/// Before anything is cut, so that no half of a secret is left.
fn cleaned(summary: &RunSummary, redactor: &Redactor) -> RunSummary {
    fn clean(value: &mut Value, redactor: &Redactor) {
        match value {
            Value::String(text) => *text = redactor.clean(text),
            Value::Array(values) => values.iter_mut().for_each(|value| clean(value, redactor)),
            Value::Object(fields) => fields.values_mut().for_each(|value| clean(value, redactor)),
            _ => {}
        }
    }
    let mut value = serde_json::json!(summary);
    clean(&mut value, redactor);
    json::from_value::<RunSummary>(&value).unwrap_or_default()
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
        let calls = count(stage.spent.calls as usize, "call");
        let time = span(jiff::SignedDuration::from_secs(stage.spent.seconds as i64));
        text += &format!("\n| {} | {calls} | {time} | {} |", stage.name(), stage.spent.cost());
    }
    text
}

/// `body` with `text` between the markers of this name, which are added at its end if it lacks them.
fn with_part(body: &str, name: &str, text: &str) -> String {
    let begin = format!("<!-- thirdshift:begin {name} -->");
    let end = format!("<!-- thirdshift:end {name} -->");
    let part = format!("{begin}\n{text}\n\n{end}");
    if let Some((up_to_end, after)) = body.split_once(&end)
        && let Some((before, _)) = up_to_end.rsplit_once(&begin)
    {
        return format!("{before}{part}{after}");
    }
    format!("{}\n\n{part}", body.trim_end())
}
