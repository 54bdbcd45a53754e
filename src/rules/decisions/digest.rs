//! What a person reads before saying yes. Prose may be cut short; a command never is.

use jiff::SignedDuration;

use super::record::{Decision, Provenance};
use super::{Course, Terms, fingerprint_of};
use crate::base::text::{clip, count, one_line, span};
use crate::rules::checks::{CheckKind, Routine};
use crate::rules::config::Budget;

const PROSE: usize = 200;
const MOST_NAMES: usize = 5;

/// A label and its lines.
type Field = (&'static str, Vec<String>);

/// Terms, with what is worth knowing about them but not agreed to.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub terms: Terms,
    pub choices: super::Choices,
    /// Uncommitted files that the base lacks.
    pub left_behind: Vec<String>,
    pub warnings: Vec<String>,
}

/// One digest for all. What the items share is shown once.
pub fn render(proposals: &[&Proposal]) -> String {
    let conditions: Vec<Vec<Field>> = proposals.iter().map(|proposal| conditions(proposal)).collect();
    let is_shared = |field: &Field| proposals.len() > 1 && conditions.iter().all(|fields| fields.contains(field));
    let mut text = String::new();
    for (proposal, conditions) in proposals.iter().zip(&conditions) {
        let item = &proposal.terms.item;
        let name = item.ticket().map(|ticket| format!(" {}", ticket.name)).unwrap_or_default();
        text += &format!("{} ({}{name})\n", one_line(&item.title), item.noun());
        let mut fields = substance(&proposal.terms);
        fields.retain(|(_, lines)| proposals.len() == 1 || lines[..] != [NONE]);
        fields.extend(conditions.iter().filter(|field| !is_shared(field)).cloned());
        fields.push(("Note", proposal.warnings.iter().map(|warning| one_line(warning)).collect()));
        text += &table(&fields);
    }
    let shared: Vec<Field> = conditions.iter().take(1).flatten().filter(|field| is_shared(field)).cloned().collect();
    if !shared.is_empty() {
        text += &format!("For each of these\n{}", table(&shared));
    }
    text + &format!("Fingerprint {}\n", fingerprint_of(proposals.iter().map(|proposal| &proposal.terms)))
}

pub fn budget(budget: &Budget) -> String {
    let calls = count(budget.calls as usize, "agent call");
    let time = SignedDuration::from_mins(budget.minutes.into());
    format!("at most ${}, {calls} and {}", budget.usd, span(time))
}

/// Text that must be read exactly: what a terminal would hide or obey is spelled out.
pub fn exact(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

const NONE: &str = "none";

fn substance(Terms { item, record, .. }: &Terms) -> Vec<Field> {
    let or_none = |lines: Vec<String>| if lines.is_empty() { vec![NONE.to_owned()] } else { lines };
    let out_of_scope = record
        .surfaces
        .iter()
        .filter(|row| !row.disposition.to_lowercase().trim_start_matches(['`', '*']).starts_with("decided"));
    let exclusions = record.exclusions.iter().chain(out_of_scope.map(|row| &row.surface));
    let decided = record.decisions.iter().filter(|row| row.provenance != Provenance::Deferred);
    let gates = (item.blockers.iter().map(|title| format!("waits for {}", prose(title))))
        .chain(item.externals.iter().map(|text| format!("external: {}", prose(text))));
    let open = record.open_regions.iter().map(|row| {
        let handling = if row.pauses { "left for you" } else { "takes a default and flags it" };
        format!("{} {} ({handling})", row.id, prose(&row.region))
    });
    vec![
        ("Goal", vec![clip(&one_line(&record.goal), 2 * PROSE)]),
        ("Excludes", or_none(exclusions.map(|text| prose(text)).collect())),
        ("Decisions", or_none(decided.map(decision).collect())),
        ("Gates", or_none(gates.collect())),
        ("Open", or_none(open.collect())),
        (
            "Screens",
            record.frames.iter().map(|row| prose(&format!("{} {} ({})", row.id, row.route, row.state))).collect(),
        ),
        ("Remarks", Vec::from_iter((!record.notes.is_empty()).then(|| prose(&record.notes)))),
    ]
}

fn decision(row: &Decision) -> String {
    let who = match row.provenance {
        Provenance::UserAnswered => "you",
        Provenance::UserDelegated => "agent, at your word",
        Provenance::CodebaseDerived => "agent, from the code",
        Provenance::TicketSourced => "agent, from the ticket",
        Provenance::Deferred | Provenance::AgentProposed => "agent's own",
    };
    // The credit comes first, where no text of the agent's can pass for it.
    format!("{} [{who}] {} → {}", row.id, clip(&one_line(&row.decision), PROSE / 2), prose(&row.resolution))
}

fn conditions(Proposal { terms, left_behind, .. }: &Proposal) -> Vec<Field> {
    let routine = &terms.routine;
    let mut commands: Vec<String> =
        routine.lines().iter().map(|(name, line)| exact(&format!("{name}: {line}"))).collect();
    if routine.checks.iter().all(|check| check.kind == CheckKind::SetUp) {
        let outcome = if routine.allow_unverified { "the work is delivered unchecked" } else { "a run will refuse" };
        commands.push(format!("no checks, so {outcome}"));
    }
    let mut base =
        vec![format!("{} at {}", exact(&terms.base.name), &terms.base.commit[..terms.base.commit.len().min(10)])];
    base.extend((!left_behind.is_empty()).then(|| format!("uncommitted and left behind: {}", names(left_behind))));
    vec![
        ("Rigor", Course::of(terms.rigor, &terms.item, &terms.record).describe()),
        ("Commands", commands),
        ("Copies in", Vec::from_iter((!routine.copy.is_empty()).then(|| exact(&routine.copy.join(", "))))),
        ("Sandbox", sandbox(routine)),
        ("Agents may", vec![agents_may(terms)]),
        ("Budget", vec![budget(&terms.budget)]),
        ("Base", base),
        ("Result", vec![exact(&terms.destination.describe())]),
    ]
}

fn sandbox(routine: &Routine) -> Vec<String> {
    if routine.is_unsandboxed() {
        return vec!["NONE, by your choice: commands run as you, with your files and your network".into()];
    }
    let mut lines = vec!["writes stay in the worktree; no credentials; the network is package registries".to_owned()];
    lines.extend(routine.openings.lines().iter().map(|opening| exact(&format!("also opens {opening}"))));
    lines
}

fn agents_may(terms: &Terms) -> String {
    if !terms.routine.is_unsandboxed() {
        return "run any command inside the sandbox; no git writes".into();
    }
    let rules = match terms.permissions.allow.len() {
        0 => String::new(),
        rules => format!(", plus your {}", count(rules, "allow rule")),
    };
    format!("edit their worktree and run the checks{rules}; no git writes, no gh")
}

fn names(all: &[String]) -> String {
    let shown = exact(&all[..all.len().min(MOST_NAMES)].join(", "));
    if all.len() > MOST_NAMES { format!("{shown} and {} more", all.len() - MOST_NAMES) } else { shown }
}

fn prose(text: &str) -> String {
    clip(&one_line(text), PROSE)
}

fn table(fields: &[Field]) -> String {
    let rows = fields.iter().flat_map(|(label, lines)| {
        lines.iter().enumerate().map(move |(at, line)| format!("  {:<11}{line}\n", if at == 0 { label } else { "" }))
    });
    rows.collect()
}
