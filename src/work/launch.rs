//! What all long work shares before it runs: its limits, its folder, finding it again, and a process of its own.

use jiff::SignedDuration;
use serde::Serialize;

use super::login;
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::hosts::{AGENT_VARIABLE, BackEndName};
use crate::base::text;
use crate::engine::agents::Agents;
use crate::engine::workflow::{Folder, Kind, Listing, Liveness, NewRun, State};
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::config::Budget;
use crate::rules::decisions::digest::{About, exact};
use crate::rules::decisions::recipients::{self, Recipient};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, process};

/// The host and the limits that were asked for, in place of the usual ones.
#[derive(Debug, Clone, Copy, Default)]
pub struct Launch {
    pub host: Option<BackEndName>,
    pub max_usd: Option<f64>,
    pub max_calls: Option<u32>,
    pub max_minutes: Option<u32>,
}

impl Launch {
    /// `default` with these limits in it.
    pub fn budget(&self, default: Budget) -> Budget {
        Budget {
            usd: self.max_usd.unwrap_or(default.usd),
            calls: self.max_calls.unwrap_or(default.calls),
            minutes: self.max_minutes.unwrap_or(default.minutes),
        }
    }

    /// The back end that was asked for, else the host of the session.
    pub fn wanted_host(&self, context: &Context) -> Option<BackEndName> {
        self.host.or(context.session().map(|session| session.host.into()))
    }

    /// Who would play the roles of new work.
    pub async fn agents(&self, context: &Context, project: &Project) -> Result<Agents> {
        let agents = Agents::choose(&*context.machine, project, self.wanted_host(context)).await?;
        login::require_outside_session(context, &agents).await?;
        Ok(agents)
    }

    /// Makes the folder of a review or a revision, and tells its limits and who is billed.
    pub async fn create(
        &self,
        context: &Context,
        project: &Project,
        kind: Kind,
        title: &str,
        input: &impl Serialize,
    ) -> Result<Folder> {
        let machine = &*context.machine;
        refuse_in_agent(context)?;
        let agents = self.agents(context, project).await?;
        let usual = project.config.review_budget();
        let budget = self.budget(usual);
        if exceeds(budget, usual) {
            context.only_a_person("raise the limits")?;
        }
        if kind == Kind::Review {
            require_leave_to_spend(context).await?;
        }
        login::agree_to_commands(context, &project.root, &agents).await?;
        let session = context.session().cloned();
        let new = NewRun { kind, title, root: &project.root, budget, host: agents.host(), session };
        let repository = Repository::require(machine, &project.root).await?;
        let folder = Folder::create(machine, &repository, new, input).await?;
        folder.name_recipients(machine, agents.recipients()).await?;
        let limits = limits(budget, &agents);
        context.console.err(&format!("{}: {}\n{limits}\n", folder.id, text::one_line(title)));
        Ok(folder)
    }

    /// The work whose id is `typed`, or with an empty one the latest unfinished. It takes on these limits and host.
    pub async fn resume(&self, context: &Context, kind: Kind, typed: &str) -> Result<Folder> {
        let machine = &*context.machine;
        let name = kind.name();
        refuse_in_agent(context)?;
        let repository = Repository::require(machine, &context.dir).await?;
        let folder = if typed.is_empty() {
            let none = || Failure::usage(format!("No {name} here is unfinished."));
            latest_unfinished(context, &repository, kind).await?.ok_or_else(none)?
        } else {
            Folder::find(machine, &repository, typed).await?
        };
        let id = &folder.id;
        let state = folder.state(machine).await?;
        if state.kind != kind {
            return Err(Failure::usage(format!("Resume {id} with `thirdshift {} --resume {id}`.", state.kind.name())));
        }
        if folder.holder(machine).await?.is_some() {
            return Err(
                Failure::usage(format!("{id} is already running.")).hint(format!("`thirdshift stop {id}` ends it."))
            );
        }
        let mut changed = State { budget: self.budget(state.budget), host: self.host.or(state.host), ..state.clone() };
        if exceeds(changed.budget, state.budget) {
            context.only_a_person("raise the limits")?;
        }
        if state.ended.as_ref().is_some_and(|ended| matches!(ended.exit, Exit::Interrupted | Exit::Terminated)) {
            context.only_a_person("resume work that was stopped")?;
        }
        let agents = Agents::choose(machine, &Project::load(machine, &state.root).await?, changed.host).await?;
        let added = self.agree_to_recipients(context, &agents, &state.recipients).await?;
        login::agree_to_commands(context, &state.root, &agents).await?;
        if state.recipients.is_empty() {
            changed.recipients = agents.recipients().to_vec();
        } else {
            changed.recipients.extend(added);
        }
        if changed != state {
            folder.save(machine, &changed).await?;
        }
        if !state.activity.is_empty() {
            let spent = state.spent.describe();
            let limits = limits(changed.budget, &agents);
            context.console.err(&format!("{id}: {}\nSpent so far: {spent}. {limits}\n", state.title));
        }
        Ok(folder)
    }

    /// Asks a person about those who would get the code or the bill now, and were not `named` when the work began.
    /// Returns them.
    pub async fn agree_to_recipients(
        &self,
        context: &Context,
        agents: &Agents,
        named: &[Recipient],
    ) -> Result<Vec<Recipient>> {
        let added: Vec<Recipient> = recipients::unnamed(agents.recipients(), named).into_iter().cloned().collect();
        if added.is_empty() {
            return Ok(added);
        }
        context.only_a_person("change who gets the code or who pays")?;
        let is_new_host = self.host.is_some() && named.iter().all(|earlier| earlier.back_end != self.host);
        if is_new_host && added.iter().all(|recipient| recipient.back_end == self.host) {
            return Ok(added);
        }
        let routes = describe(&added).join("; ");
        context.console.err(&format!("The settings have changed since this work was agreed to. Now {routes}.\n"));
        if context.confirms("Go on that way?").await {
            return Ok(added);
        }
        Err(Failure::new(Reason::NotAgreed, "Not agreed, so no agent was started.")
            .hint("Put the settings back, or say yes at a terminal. `--host NAME` also agrees to that back end."))
    }
}

/// Hands the work to a process of its own, `thirdshift KIND --resume ID`, and returns that process's id.
pub async fn detach(machine: &dyn Machine, folder: &Folder) -> Result<u32> {
    let state = folder.state(machine).await?;
    let command =
        process::worker(machine, &state.root, vec![state.kind.name().into(), "--resume".into(), folder.id.clone()]);
    // From here it counts as running, although its process has yet to take the lock.
    files::remove_if_present(machine, &folder.path("stop")).await?;
    folder.forget_end(machine).await?;
    let starting = State { activity: String::new(), ended: None, stopping: false, updated: machine.now(), ..state };
    folder.save(machine, &starting).await?;
    machine.spawn_detached(&command, &folder.path("log.txt")).await.map_err(|error| {
        Failure::usage(format!("Cannot start Node: {error}. Long work needs Node 20 or later on PATH."))
    })
}

/// Work that nobody agrees to leaves no folder, so its agreements are first held under this name.
pub fn provisional_holder(machine: &dyn Machine) -> String {
    format!("starting-{:08x}", machine.random() as u32)
}

/// What a digest says about who gets the code, and who pays.
pub fn about(agents: &Agents) -> About {
    About { agents: describe(agents.recipients()), ..About::default() }
}

/// `Limits: $10.00, 100 calls, 2 h. Agents: Claude Code sends the code to …, billed to ….`
pub fn limits(budget: Budget, agents: &Agents) -> String {
    let calls = text::count(budget.calls as usize, "call");
    let time = text::span(SignedDuration::from_mins(budget.minutes.into()));
    format!("Limits: ${:.2}, {calls}, {time}. Agents: {}.", budget.usd, describe(agents.recipients()).join("; "))
}

/// A repository's settings can supply some of the words.
pub fn describe(recipients: &[Recipient]) -> Vec<String> {
    recipients.iter().map(|recipient| exact(&recipient.describe())).collect()
}

async fn latest_unfinished(context: &Context, repository: &Repository, kind: Kind) -> Result<Option<Folder>> {
    for (folder, state) in
        Listing::of(&*context.machine, repository).await?.of_kinds(&[kind]).read(&*context.machine).await
    {
        let is_unfinished = state.ended.as_ref().is_none_or(|ended| ended.resumable);
        if is_unfinished && folder.standing(&*context.machine, &state).await? != Liveness::Running {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

fn exceeds(budget: Budget, allowed: Budget) -> bool {
    budget.usd > allowed.usd || budget.calls > allowed.calls || budget.minutes > allowed.minutes
}

/// A review or a revision has no digest to agree to, so the command that starts it is the yes.
pub async fn require_leave_to_spend(context: &Context) -> Result<()> {
    if context.is_agent() && UserConfig::load(&*context.machine).await?.agents.may_review {
        return Ok(());
    }
    context.only_a_person("start work that spends money")
}

/// An agent of ours that started more agents would spend outside its budget.
pub fn refuse_in_agent(context: &Context) -> Result<()> {
    match context.machine.facts().var(AGENT_VARIABLE) {
        Some(_) => Err(Failure::usage("An agent that Thirdshift started cannot start more work.")),
        None => Ok(()),
    }
}
