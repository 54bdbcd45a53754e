//! What a person reads before saying yes. Neither a command nor a word that is agreed to is cut short.
//!
//! The short digest says what will be done, what will run, what it can reach, the most that it costs and when it
//! ends. `--details` adds the rest. Both come from the same rows, and a yes covers the same terms after either.

mod rows;

use jiff::SignedDuration;

use self::rows::{Label, Row};
use super::{Terms, fingerprint_of};
use crate::base::text::{count, one_line, span};
use crate::rules::config::Budget;

/// Terms, with what is worth knowing about them but not agreed to.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub terms: Terms,
    pub choices: super::Choices,
    /// Uncommitted files that the base lacks.
    pub left_behind: Vec<String>,
    pub warnings: Vec<String>,
}

/// What holds for the work as a whole.
#[derive(Clone, Default)]
pub struct About {
    /// Who gets the code, and who pays.
    pub agents: Vec<String>,
    pub night: Option<Night>,
    pub warnings: Vec<String>,
    /// Whole lines that follow the detailed digest, such as a night's forecast.
    pub appendix: String,
    /// The person has passed `--details`.
    pub wants_details: bool,
    /// An agent chose the items and the end, so the person is asked even about items that they have agreed to.
    pub is_agents_idea: bool,
}

#[derive(Clone)]
pub struct Night {
    pub budget: Budget,
    /// Such as `$3.00 to $12.00`.
    pub likely_cost: String,
    /// Such as `by 07:00 tomorrow, in 9 h`.
    pub end: String,
    /// The titles of all its items, also those that were agreed earlier.
    pub order: Vec<String>,
    /// Each item that it will not get to, with the reason.
    pub not_tonight: Vec<String>,
}

/// The digest in the length that the person asked for.
pub fn as_asked(proposals: &[&Proposal], about: &About) -> String {
    if about.wants_details {
        return detailed(proposals, about);
    }
    render(proposals, about, &|row| !row.is_detail) + "Add --details to the command for the rest.\n"
}

/// With every term, and what `--accept` takes for them.
pub fn detailed(proposals: &[&Proposal], about: &About) -> String {
    let fingerprint = fingerprint_of(proposals.iter().map(|proposal| &proposal.terms));
    format!("{}Fingerprint {fingerprint}\n{}", render(proposals, about, &|_| true), about.appendix)
}

/// For work that is agreed already: who pays, how much, and until when.
pub fn limits(proposals: &[&Proposal], about: &About) -> String {
    let mut rows = rows::of_whole(about, 0);
    for proposal in proposals.iter().filter(|_| about.night.is_none()) {
        rows.extend(rows::limits(&proposal.terms.budget, false));
    }
    rows.retain(|row| about.wants_details || !row.is_detail);
    let appendix = if about.wants_details { about.appendix.as_str() } else { "" };
    format!("Agreed already\n{}{appendix}", table(rows))
}

/// Whether this output holds a digest, whose commands must reach the person exactly as they will run.
pub fn is_in(text: &str) -> bool {
    text.contains(&format!("\n{}", margin(Label::WillRun.into())))
}

pub fn budget(budget: &Budget) -> String {
    format!("at most ${}, {} and {}", budget.usd, calls(budget), working_time(budget))
}

/// Text that must be read exactly: what a terminal would hide or obey is spelled out.
pub fn exact(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn calls(budget: &Budget) -> String {
    count(budget.calls as usize, "agent call")
}

fn working_time(budget: &Budget) -> String {
    span(SignedDuration::from_mins(budget.minutes.into()))
}

/// One digest for all. A condition that the items share is shown once.
fn render(proposals: &[&Proposal], about: &About, is_shown: &dyn Fn(&Row) -> bool) -> String {
    let is_one_of_many = proposals.len() > 1 || about.night.is_some();
    let conditions: Vec<Vec<Row>> =
        proposals.iter().map(|proposal| rows::conditions(proposal, is_one_of_many)).collect();
    let is_shared = |row: &Row| conditions.iter().all(|rows| rows.contains(row));
    let mut common = rows::of_whole(about, proposals.len());
    common.extend(conditions.iter().take(1).flatten().filter(|row| is_shared(row)).cloned());

    let mut text = String::new();
    for (proposal, conditions) in proposals.iter().zip(&conditions) {
        let item = &proposal.terms.item;
        let ticket = item.ticket().map(|ticket| format!(" {}", ticket.name)).unwrap_or_default();
        text += &format!("{} ({}{ticket})\n", one_line(&item.title), item.noun());
        let mut rows = rows::substance(proposal);
        rows.extend(conditions.iter().filter(|row| !is_shared(row)).cloned());
        if proposals.len() == 1 {
            rows.append(&mut common);
        }
        rows.retain(is_shown);
        text += &table(rows);
    }
    common.retain(is_shown);
    if !common.is_empty() {
        text += &format!("For all of these\n{}", table(common));
    }
    text
}

fn table(rows: Vec<Row>) -> String {
    let mut text = String::new();
    for label in <Label as strum::IntoEnumIterator>::iter() {
        for (at, row) in rows.iter().filter(|row| row.label == label).enumerate() {
            let name = if at == 0 { label.into() } else { "" };
            text += &format!("{}{}\n", margin(name), row.text);
        }
    }
    text
}

fn margin(label: &str) -> String {
    format!("  {label:<11}")
}
