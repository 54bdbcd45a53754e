//! The evening: choose, ask what is open, show it all once, and take one yes.

use jiff::{SignedDuration, Timestamp};

use super::questions::{self, Asking};
use super::request::{Request, refuse_second};
use super::{Choice, Forecast, ItemFate, MOST_ITEMS, NightSummary, Past, stalls};
use crate::base::end_time;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::outline::Outline;
use crate::base::text::{count, span};
use crate::engine::agents::Agents;
use crate::engine::sandbox;
use crate::engine::workflow::{Folder, Kind, NewRun};
use crate::project::Project;
use crate::rules::config::Budget;
use crate::rules::decisions::digest;
use crate::rules::night::Limits;
use crate::system::battery;
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::work::branches::{self, rejections};
use crate::work::consent::{self, About, Agreements, Proposal, Witness};
use crate::work::launch;
use crate::work::run::delivery::unpushed;
use crate::work::run::{Options, RunJob};

/// A night that is agreed, and ready to be carried.
pub struct Begun {
    pub folder: Folder,
    /// Some item is not left over from an earlier night, so set-up and the checks are proved first.
    pub has_new_items: bool,
}

/// A night as it is put to the person.
struct Planned {
    end: Timestamp,
    budget: Budget,
    limits: Limits,
    agents: Agents,
    past: Past,
    choice: Choice,
    /// One for each item that has not begun.
    jobs: Vec<RunJob>,
}

/// `None` while the session's agent asks what is open.
pub async fn evening(
    context: &Context,
    witness: Option<&Witness>,
    project: &Project,
    request: &Request,
) -> Result<Option<Begun>> {
    let machine = &*context.machine;
    let repository = project.require_repository()?;
    let end = request.end.ok_or_else(|| Failure::usage("Say when the night ends: `until 07:30`, or `for 8h`."))?;
    if context.agent_shell() {
        context.only_a_person("start a night")?;
    }
    refuse_second(context, repository, "").await?;
    let budget = request.launch.budget(project.config.night_budget());
    let limits = request.limits(context, budget, end).await?;
    let mut past = Past::read(machine, project).await?;
    rejections::look_for(context, project, &mut past.delivered, true).await?;
    let mut choice = Choice::make(context, project, (&request.pick, &request.choices), &past, limits).await?;
    refuse_if_idle(context, &choice, &past, limits)?;
    let many = choice.open().count();
    if many > MOST_ITEMS {
        let message = format!("A night takes up to {MOST_ITEMS} items, not {many}. Name some, or pass --recommended.");
        return Err(Failure::usage(message));
    }
    let agents = request.launch.agents(context, project).await?;
    if questions::ask(context, witness, project, &choice, request).await? == Asking::ByAgent {
        return Ok(None);
    }
    let (proposals, jobs) = propose(context, project, request, &agents, &mut choice).await?;
    refuse_if_idle(context, &choice, &past, limits)?;
    past.footings(machine, repository, &mut choice.entries, &jobs).await?;
    if let Some(job) = jobs.first() {
        sandbox::probe(machine, project, &job.terms.routine).await?;
    }
    let mut night = Planned { end, budget, limits, agents, past, choice, jobs };

    night.agree_to_recipients_of_leftovers(context, request).await?;
    let about = night.about(context, project, request).await?;
    let holder = launch::provisional_holder(machine);
    if proposals.is_empty() {
        // Nobody is asked, and a new night is a new budget.
        context.only_a_person("start a night")?;
        context.console.err(&digest::limits(&[], &about));
    } else {
        let question = consent::Request { proposals, work: &holder, accept: request.accept.as_deref(), about: &about };
        let agreed = consent::require(context, project, question).await?;
        night.jobs.iter_mut().zip(agreed).for_each(|(job, terms)| job.terms = terms);
    }
    let created = night.create(context, project, &holder).await;
    for job in &night.jobs {
        Agreements::of(machine, project)?.release(&holder, &job.terms.item.key).await?;
    }
    Ok(Some(Begun { folder: created?, has_new_items: !night.jobs.is_empty() }))
}

impl Planned {
    /// What the digest says about the night as a whole.
    async fn about(&self, context: &Context, project: &Project, request: &Request) -> Result<About> {
        let machine = &*context.machine;
        let now = machine.now();
        let zone = machine.time_zone();
        let forecast = Forecast::of(&self.choice.entries, &self.past.experience, self.limits, now);

        let mut plan = Outline::default();
        plan.heading(&format!("The plan, with {} at a time", count(self.limits.jobs, "item")));
        forecast.outline(&mut plan, now, &zone);
        if self.limits.reserve > 0.0 {
            let reserve = self.limits.reserve * 100.0;
            plan.line(&format!("If the host reports a subscription's usage, {reserve:.0}% is left for your morning."));
        }
        let working_time = SignedDuration::from_mins(self.budget.minutes.into());
        let time_left = span(self.end.duration_since(now));
        let mut end =
            format!("by {} {}, in {time_left}", end_time::clock(self.end, &zone), end_time::day(self.end, now, &zone));
        if now + working_time < self.end {
            end += &format!(", or sooner after {} of work", span(working_time));
        }
        let night = digest::Night {
            budget: self.budget,
            likely_cost: forecast.likely_cost(),
            end,
            order: forecast.titles(),
            not_tonight: forecast.not_tonight(),
        };
        Ok(About {
            night: Some(night),
            warnings: self.warnings(machine, project).await?,
            appendix: plan.to_text(context.style()),
            wants_details: request.wants_details,
            is_agents_idea: context.is_agent() && !request.follows_intake,
            ..launch::about(&self.agents)
        })
    }

    /// The digest does not ask again about an item that an earlier night began.
    async fn agree_to_recipients_of_leftovers(&self, context: &Context, request: &Request) -> Result<()> {
        let mut agreed = Vec::new();
        for left in &self.past.leftovers {
            let is_tonight = self.choice.open().any(|(item, _)| item.key == left.entry.key);
            let named = [&left.terms.recipients[..], &agreed].concat();
            if is_tonight {
                agreed.extend(request.launch.agree_to_recipients(context, &self.agents, &named).await?);
            }
        }
        Ok(())
    }

    async fn warnings(&self, machine: &dyn Machine, project: &Project) -> Result<Vec<String>> {
        let mut warnings = stalls::of_agents(machine, &project.root, self.agents.host()).await?;
        if let Some(job) = self.jobs.iter().find(|job| job.terms.destination.remote().is_some()) {
            warnings.extend(unpushed::warning(machine, project.require_repository()?, job).await?);
        }
        if battery::is_draining(machine).await {
            warnings.push("This machine is on battery. Plug it in, and leave the lid open.".into());
        }
        Ok(warnings)
    }

    /// Makes the night's folder, and lets the night hold the agreements that `holder` holds.
    async fn create(&self, context: &Context, project: &Project, holder: &str) -> Result<Folder> {
        let Self { end, budget, limits, agents, past, choice, jobs } = self;
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        // The question may have been open for a long time.
        refuse_second(context, repository, "").await?;
        let resumed = past.leftovers.iter().filter(|left| choice.open().any(|(item, _)| item.key == left.entry.key));
        let mut all_terms = jobs.iter().map(|job| &job.terms).chain(resumed.map(|left| &left.terms));
        let base = all_terms.next().expect("some item is open").base.clone();
        let title =
            format!("{} until {}", count(choice.open().count(), "item"), end_time::clock(*end, &machine.time_zone()));
        let session = context.session().cloned();
        let new = NewRun {
            kind: Kind::Night,
            title: &title,
            root: &project.root,
            budget: *budget,
            host: agents.host(),
            session,
        };
        let folder = Folder::create(machine, repository, new, jobs).await?;
        folder.name_recipients(machine, agents.recipients()).await?;
        for job in jobs {
            Agreements::of(machine, project)?.share(holder, &job.terms.item.key, &folder.id).await?;
        }
        let begun = machine.now();
        let summary = NightSummary {
            begun,
            end: *end,
            through: begun,
            jobs: limits.jobs,
            reserve: limits.reserve,
            base,
            is_proved: false,
            branch: format!("{}{}", branches::branch_prefix(machine, project).await?, folder.id),
            items: choice.entries.clone(),
            trial: None,
            notes: Vec::new(),
            repairs: Vec::new(),
        };
        summary.save(machine, &folder).await?;
        past.take_over(machine, project, &summary.items).await?;
        context.console.err(&format!("{}: {title}\n", folder.id));
        Ok(folder)
    }
}

/// The terms and the job of each item that has not begun.
async fn propose(
    context: &Context,
    project: &Project,
    request: &Request,
    agents: &Agents,
    choice: &mut Choice,
) -> Result<(Vec<Proposal>, Vec<RunJob>)> {
    let waiting = choice.open().filter(|(_, entry)| entry.fate == ItemFate::Waiting).map(|(item, _)| item.clone());
    let mut proposals = consent::propose(context, project, waiting.collect(), &request.choices).await?;
    for proposal in &mut proposals {
        proposal.terms.recipients = agents.recipients().to_vec();
    }
    let mut jobs = Vec::new();
    for (entry, proposal) in choice.entries.iter_mut().filter(|entry| entry.fate == ItemFate::Waiting).zip(&proposals) {
        entry.agree_to(&proposal.terms);
        let options = Options { allow_red_base: request.allow_red_base, ..Options::default() };
        let job = RunJob::freeze(&*context.machine, project, proposal.terms.clone(), options).await;
        jobs.push(job?);
    }
    Ok((proposals, jobs))
}

fn refuse_if_idle(context: &Context, choice: &Choice, past: &Past, limits: Limits) -> Result<()> {
    let now = context.machine.now();
    let mut why = Outline::default();
    let forecast = Forecast::of(&choice.entries, &past.experience, limits, now);
    if !forecast.order.is_empty() {
        return Ok(());
    }
    forecast.outline(&mut why, now, &context.machine.time_zone());
    let explained = |advice: &str| format!("{advice}\n{}", why.to_text(context.style())).trim_end().to_owned();
    if forecast.left.is_empty() {
        let advice = "There is nothing that a night could work on. `thirdshift ready` shows the backlog.";
        return Err(Failure::new(Reason::NothingToDo, explained(advice)));
    }
    Err(Failure::usage(explained("Nothing would finish. Give it more time or budget, or a lower --rigor.")))
}
