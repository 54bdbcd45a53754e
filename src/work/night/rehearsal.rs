//! The likely night, with no model and no writes.

use jiff::{SignedDuration, Timestamp};

use super::request::Request;
use super::{Choice, Forecast, Past, proof, stalls};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::one_line;
use crate::engine::sandbox;
use crate::engine::worktree::{self, Site};
use crate::project::Project;
use crate::rules::checks::Routine;
use crate::rules::config::Budget;
use crate::rules::decisions::digest::exact;
use crate::rules::night::Limits;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::work::branches::rejections;

const USUAL_NIGHT: SignedDuration = SignedDuration::from_hours(8);

pub struct Rehearsal {
    pub now: Timestamp,
    pub end: Timestamp,
    pub budget: Budget,
    pub limits: Limits,
    pub choice: Choice,
    /// What would hold the night up.
    pub stalls: Vec<String>,
    past: Past,
    routine: Routine,
}

impl Rehearsal {
    /// The checks can be tried with no work at hand, so with `tries_checks` there need be none.
    pub async fn of(context: &Context, project: &Project, request: &Request, tries_checks: bool) -> Result<Self> {
        let machine = &*context.machine;
        let now = machine.now();
        let end = request.end.unwrap_or(now + USUAL_NIGHT);
        let budget = request.launch.budget(project.config.night_budget());
        let limits = request.limits(context, budget, end).await?;
        let mut past = Past::read(machine, project).await?;
        rejections::look_for(context, project, &mut past.delivered, false).await?;
        let choice = match Choice::make(context, project, (&request.pick, &request.choices), &past, limits).await {
            Err(failure) if failure.reason == Reason::NothingToDo && tries_checks => Choice::default(),
            made => made?,
        };
        let mut routine = project.routine(machine).await?;
        if request.choices.no_sandbox {
            routine.sandboxed = Some(false);
        }
        let mut stalls =
            Vec::from_iter(stalls::of_agents(machine, &project.root, request.launch.wanted_host(context)).await?);
        stalls.extend(stalls::of_project(project, &routine));
        if let Some(repository) = &project.repository {
            stalls.extend(worktree::obstacles(machine, repository).await?);
        }
        if let Err(failure) = sandbox::probe(machine, project, &routine).await {
            stalls.push(failure.to_string());
        }
        Ok(Self { now, end, budget, limits, choice, stalls, past, routine })
    }

    pub fn forecast(&self) -> Forecast<'_> {
        Forecast::of(&self.choice.entries, &self.past.experience, self.limits, self.now)
    }

    /// Runs set-up and the checks in a throwaway worktree. The inner error says what failed there.
    pub async fn prove(&self, context: &Context, project: &Project, request: &Request) -> Result<Result<(), String>> {
        // No agent starts, so nothing logs in.
        let routine = &Routine { login: Vec::new(), ..self.routine.clone() };
        let repository = project.require_repository()?;
        let base = request.choices.base.as_deref().unwrap_or("HEAD");
        let commit = Git::new(&*context.machine, &repository.root).resolve(base).await?;
        let commit =
            commit.ok_or_else(|| Failure::usage(format!("The base `{}` is no commit here.", one_line(base))))?;
        let lines: String =
            routine.lines().iter().map(|(name, line)| exact(&format!("  {name}: {line}")) + "\n").collect();
        context.console.err(&format!("In a throwaway worktree:\n{lines}"));
        let site = Site { repository, root: &project.root, routine };
        let overlap = project.config.worktree.overlap_checks;
        let work = async |run: &_| proof::base(run, &site, &commit, overlap, request.allow_red_base).await.map(drop);
        match Box::pin(proof::errand(context, project, work)).await {
            Err(failure) if failure.exit() == Exit::Usage => Ok(Err(failure.to_string())),
            other => other.map(Ok),
        }
    }
}
