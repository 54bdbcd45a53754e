//! Arming: say what will happen, make it so, and warn of what would stall.

use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;

use clap::Args;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Result};
use crate::rules::shift::events::Event;
use crate::rules::shift::messages;
use crate::rules::shift::record::Terms;
use crate::system::context::{Caller, Context};
use crate::system::process::within;
use crate::work::shift::arming::Arming;
use crate::work::shift::{Proposal, Store, Supervisor, presence};

/// A session waits this long for the first run of the checks, and hears of a slower one later.
const BASELINE_WAIT: SignedDuration = SignedDuration::from_secs(3);

#[derive(Args)]
pub struct Start {
    /// The end in words: `until 8`, `8.30am`, `for 6h`
    #[arg(value_name = "WHEN", conflicts_with_all = ["until", "span"])]
    when: Vec<String>,
    /// The time of day to end at, such as 8 or 07:30
    #[arg(long, value_name = "TIME", conflicts_with = "span")]
    until: Option<String>,
    /// How long to go on, such as 6h or 90m
    #[arg(long = "for", value_name = "SPAN")]
    span: Option<String>,
    /// A session to put on shift [default: the one in which this is typed]
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// What to send. {time} and {remaining} are filled in
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// The most messages to send to each session [default: 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: Option<u32>,
    /// The most that each session may cost, in US dollars [default: 50, or no limit on a subscription]
    #[arg(long = "max-usd", value_name = "USD", value_parser = crate::base::text::dollars)]
    max_cost: Option<f64>,
    /// Let the session run the project's check commands without asking
    #[arg(long)]
    allow_checks: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Start {
    pub fn is_empty(&self) -> bool {
        let has_end = !self.when.is_empty() || self.until.is_some() || self.span.is_some();
        let has_cap = self.max_turns.is_some() || self.max_cost.is_some();
        !has_end && !has_cap && !self.allow_checks && self.message.is_none() && self.session.is_empty()
    }

    pub async fn run(self, context: &Context, supervisor: Option<&Rc<Supervisor>>, store: &Store) -> Result<Exit> {
        let arming = self.arming(context)?;
        let mut proposals = Vec::new();
        for (dir, sessions) in by_folder(context, store, &arming.sessions).await? {
            let there = Context { dir, ..context.clone() };
            proposals.push(Proposal::new(&there, supervisor, store, Arming { sessions, ..arming.clone() }).await?);
        }
        if matches!(context.caller, Caller::Tool(_)) {
            proposals
                .iter()
                .for_each(|one| context.console.out(&format!("The agent proposes a shift {}", plan(context, one))));
            // No comes first, so that a stray Enter on a dialog starts nothing.
            if !context.confirms("Start this shift?").await {
                context.console.out("No shift was started.\n");
                return Ok(Exit::NotAgreed);
            }
        }
        for proposal in &mut proposals {
            proposal.accept(store).await?;
            if !self.json {
                context.console.out(&format!("On shift {}", plan(context, proposal)));
                let kept = |name| context.console.out(&format!("  The working tree as it is now is kept at {name}.\n"));
                proposal.arming.terms.snapshot.iter().for_each(kept);
            }
            proposal.warnings.iter().for_each(|warning| warn(context, warning));
        }
        take_up(context, supervisor, &arming).await?;
        for proposal in &mut proposals {
            let red = baseline(context, supervisor, proposal).await.inspect(|warning| warn(context, warning));
            proposal.warnings.extend(red);
        }
        if self.json {
            let project = |Proposal { arming: Arming { sessions, terms, .. }, warnings, .. }: &Proposal| {
                let root = &terms.root;
                let checks = &terms.checks;
                let snapshot = &terms.snapshot;
                json!({ "root": root, "sessions": sessions, "checks": checks, "snapshot": snapshot, "warnings": warnings })
            };
            let projects: Vec<_> = proposals.iter().map(project).collect();
            context.print_json(&json!({ "sessions": arming.sessions, "endAt": arming.end, "projects": projects }));
        }
        Ok(Exit::Done)
    }

    fn arming(&self, context: &Context) -> Result<Arming> {
        let mut sessions: Vec<String> = self.session.iter().map(|id| id.trim().to_owned()).collect();
        sessions.extend(context.session().filter(|_| self.session.is_empty()).map(|session| session.id.clone()));
        Ok(Arming {
            sessions,
            end: self.end(context)?,
            message: self.message.clone(),
            max_turns: self.max_turns,
            max_cost_usd: self.max_cost,
            terms: Terms { allow_checks: self.allow_checks, ..Terms::default() },
        })
    }

    fn end(&self, context: &Context) -> Result<Timestamp> {
        let now = context.machine.now();
        let zone = context.machine.time_zone();
        match (&self.until, &self.span) {
            (Some(time), _) => end_time::until(time, now, &zone),
            (_, Some(span)) => end_time::after(span, now),
            _ if self.when.is_empty() => Err(Failure::usage("Say when the shift ends: `until 8`, or `for 6h`.")),
            _ => end_time::in_words(&self.when.join(" "), now, &zone),
        }
    }
}

/// Each session gets the checks and the snapshot of the folder that it works in, where a host has said which that is.
async fn by_folder(context: &Context, store: &Store, sessions: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
    let open = if context.session().is_some() { Vec::new() } else { presence::open_sessions(store).await? };
    let mut folders = BTreeMap::<String, Vec<String>>::new();
    for id in sessions {
        let dir = open.iter().find(|session| session.id == *id).map_or(".", |session| &session.dir);
        folders.entry(context.path(dir)).or_default().push(id.clone());
    }
    // With no session, the proposal says what is missing.
    Ok(if folders.is_empty() { [(context.dir.clone(), Vec::new())].into() } else { folders })
}

/// Inside a host, the shift begins without waiting for the next look at the shift file.
async fn take_up(context: &Context, supervisor: Option<&Rc<Supervisor>>, arming: &Arming) -> Result<()> {
    let (Some(supervisor), Some(session)) = (supervisor, context.session()) else { return Ok(()) };
    supervisor.hear(&session.id, Event::Attended);
    supervisor.sync().await?;
    // `claude -p` exits after a command that starts no turn.
    if supervisor.is_headless && supervisor.is_watching(&session.id) {
        let now = context.machine.now();
        let zone = context.machine.time_zone();
        context.console.brief_agent(&messages::continuation(arming.message.as_deref(), now, arming.end, &zone));
    }
    Ok(())
}

fn plan(context: &Context, proposal: &Proposal) -> String {
    let end = end_time::describe(proposal.arming.end, context.machine.now(), &context.machine.time_zone());
    let mut lines = vec![format!("until {end}.")];
    lines.extend(proposal.conditions.iter().cloned());
    if proposal.checks().next().is_some() {
        lines.push("\"Done\" counts only once these pass. They run now too:".into());
        lines.extend(proposal.checks().map(|(name, line)| format!("  {name}: {line}")));
    }
    lines.join("\n  ") + "\n"
}

async fn baseline(context: &Context, supervisor: Option<&Rc<Supervisor>>, proposal: &Proposal) -> Option<String> {
    let mut run = pin!(proposal.baseline(&*context.machine));
    if let Some(warning) = within(&*context.machine, BASELINE_WAIT, &mut run).await {
        return warning;
    }
    if supervisor.is_none_or(|supervisor| !supervisor.is_headless) {
        context.console.carry_on().await;
    }
    run.await
}

fn warn(context: &Context, warning: &str) {
    context.console.err(&format!("{} {warning}\n", context.style().yellow("Warning:")));
}
