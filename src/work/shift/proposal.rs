//! A shift as a person is shown it before it starts. The command line, both hosts and the dashboard arm through this.

use std::rc::Rc;

use super::arming::{self, Arming};
use super::{Store, Supervisor, is_switched_off, presence};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text;
use crate::project::Project;
use crate::rules::checks::CheckKind;
use crate::rules::decisions::digest;
use crate::rules::shift::shift_file::{DEFAULT_MAX_TURNS, DEFAULT_MAX_USD};
use crate::system::context::Context;
use crate::system::machine::Machine;

#[derive(Debug, Clone)]
pub struct Proposal {
    pub arming: Arming,
    /// Its caps, who is billed, and how it ends, a sentence or two each.
    pub conditions: Vec<String>,
    pub warnings: Vec<String>,
}

impl Proposal {
    /// Gives `arming` the checks of the project in the context's folder. It changes nothing, and runs nothing.
    pub async fn new(
        context: &Context,
        supervisor: Option<&Rc<Supervisor>>,
        store: &Store,
        mut arming: Arming,
    ) -> Result<Self> {
        arming.sessions.sort();
        arming.sessions.dedup();
        // Its tool has the person confirm the shift. From its shell there is nobody to ask.
        if context.agent_shell() {
            let refusal = Failure::new(Reason::NotAgreed, "An agent cannot put a session on shift from its shell.");
            return Err(refusal.hint("The person can type /thirdshift:shift, or use a terminal."));
        }
        if let Some(refusal) = refusal(context, &arming.sessions) {
            return Err(Failure::usage(refusal));
        }
        let project = Project::load(&*context.machine, &context.dir).await?;
        let checks = project.configured_checks(&*context.machine).await?;
        arming.terms.checks = checks.into_iter().filter(|check| check.kind == CheckKind::Verify).collect();
        arming.terms.root = project.root.clone();
        let conditions = conditions(context, supervisor, store, &arming).await?;
        Ok(Self { conditions, warnings: warnings(context, supervisor, store, &arming).await?, arming })
    }

    /// The name and the whole command of each check that "done" will depend on.
    pub fn checks(&self) -> impl Iterator<Item = (String, String)> {
        self.arming.terms.checks.iter().map(|check| (digest::exact(&check.name), digest::exact(&check.line)))
    }

    /// Saves the working tree, and puts the sessions on shift.
    pub async fn accept(&mut self, store: &Store) -> Result<()> {
        if let Err(fault) = self.arming.terms.take_snapshot(&*store.machine).await {
            self.warnings.push(format!("The working tree could not be saved first: {fault}"));
        }
        arming::arm(store, &self.arming).await
    }

    /// Runs the checks once, and warns of one that is red before any work.
    pub async fn baseline(&self, machine: &dyn Machine) -> Option<String> {
        let red = self.arming.terms.first_red(machine).await?;
        Some(format!("The {} check is red already. After three refused \"done\"s the session is parked.", red.name))
    }
}

fn refusal(context: &Context, sessions: &[String]) -> Option<&'static str> {
    if is_switched_off(context.machine.facts()) {
        return Some("Shifts are switched off by OC_NIGHT_SHIFT=0.");
    }
    if sessions.is_empty() {
        return Some("Name a session with --session ID. `thirdshift shift status` lists the open ones.");
    }
    if sessions.iter().any(String::is_empty) {
        return Some("--session is empty. Give it a session's id.");
    }
    None
}

async fn conditions(
    context: &Context,
    supervisor: Option<&Rc<Supervisor>>,
    store: &Store,
    arming: &Arming,
) -> Result<Vec<String>> {
    let shift_file = store.shift_file().await?;
    let described = match (supervisor, context.session()) {
        (Some(supervisor), Some(session)) => supervisor.sessions.describe(&session.id).await,
        _ => None,
    };
    let is_on_subscription = described.as_ref().is_some_and(|session| session.is_on_subscription);
    let billed_to = described.map_or_else(|| "each session's own login".to_owned(), |session| session.billed_to);
    let turns = text::count(arming.max_turns.or(shift_file.max_turns).unwrap_or(DEFAULT_MAX_TURNS) as usize, "turn");
    let caps = match arming.max_cost_usd.or(shift_file.max_cost_usd) {
        Some(usd) => format!("At most {turns} and ${usd:.2} a session, billed to {billed_to}."),
        None if is_on_subscription => format!("At most {turns} a session, billed to {billed_to}."),
        None => format!(
            "At most {turns} and ${DEFAULT_MAX_USD:.2} a session, billed to {billed_to}. \
             That sum does not apply where a subscription pays."
        ),
    };
    let mut lines = vec![
        caps,
        "Prompts that nobody answers are declined, and saved for the morning report.".into(),
        "It ends early when the task is done, or when you say \"stop the shift\". An interrupt pauses it.".into(),
    ];
    lines.extend(arming.message.iter().map(|message| format!("The message: {}", text::one_line(message))));
    if arming.terms.allow_checks {
        lines.push("The session may run the check commands without asking.".into());
    }
    Ok(lines)
}

async fn warnings(
    context: &Context,
    supervisor: Option<&Rc<Supervisor>>,
    store: &Store,
    arming: &Arming,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    if arming.terms.checks.is_empty() {
        warnings.push(
            "No checks are configured, so the session's word counts as done. `thirdshift onboard` sets them up.".into(),
        );
    }
    let (Some(supervisor), Some(session)) = (supervisor, context.session()) else {
        let open = presence::open_sessions(store).await?;
        let unseen = arming.sessions.iter().filter(|id| open.iter().all(|session| session.id != **id));
        warnings
            .extend(unseen.map(|id| format!("No host is known to have {id} open. Its shift starts once one does.")));
        return Ok(warnings);
    };
    let neighbours = supervisor.sessions.neighbours().await;
    if let Some(name) = neighbours.old_plugin {
        return Err(
            Failure::usage(format!("{name} is loaded too, and both would send.")).hint("Remove it, then restart.")
        );
    }
    warnings.extend(neighbours.recovery.map(|name| format!("Provider errors are left to {name}.")));
    for check in arming.terms.checks.iter().filter(|_| !arming.terms.allow_checks) {
        if supervisor.sessions.would_ask(&session.id, &check.line).await {
            let host = session.host.title();
            let line = text::one_line(&check.line);
            warnings.push(format!("{host} would ask before `{line}`. To allow it, start again with --allow-checks."));
        }
    }
    Ok(warnings)
}
