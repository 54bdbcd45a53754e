//! The project's checks, on the fixes of a review on its own. Only fixes that pass them reach the user's files.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::Hooks;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line};
use crate::engine::checks;
use crate::engine::workflow::Run;
use crate::engine::worktree::{Site, Worktree};
use crate::project::Project;
use crate::project::trial::FailedCommand;
use crate::rules::checks::{RedCheck, Routine};
use crate::rules::decisions::digest::exact;
use crate::system::context::{Caller, Context};
use crate::system::git::Git;
use crate::system::places::Repository;
use crate::work::consent::{require_a_persons_script, shown};

const NOT_AGREED: &str = "nobody has agreed to run the project's checks on them";
/// What counts as the red check when a copy cannot be made ready for the real ones.
const SET_UP: &str = "set-up";

/// What stands between the fixes and the user's files. It is settled when the review starts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FixChecks {
    /// The project has none, or no fix of code will be applied.
    #[default]
    None,
    NotAgreed,
    /// They cannot be found out, for this cause. A broken manifest may be the very thing under review.
    Unknown(String),
    Agreed(Box<Routine>),
}

impl FixChecks {
    /// A person is asked once for each set of commands in a clone, unless they have agreed to it in a digest.
    /// `accept` is a script's yes, for this review alone.
    pub async fn settle(context: &Context, project: &Project, accept: Option<&str>) -> Result<Self> {
        let machine = &*context.machine;
        let routine = match project.routine(machine).await {
            Ok(routine) => routine,
            Err(failure) => return Ok(Self::Unknown(one_line(&failure.to_string()))),
        };
        if routine.checks.is_empty() {
            return Ok(Self::None);
        }
        let repository = project.require_repository()?;
        if let Some(code) = accept {
            require_matching_code(context, &routine, code)?;
        } else if !shown::is_agreed(machine, repository, &routine).await? {
            if context.is_agent() || !person_agrees(context, &routine).await {
                return Ok(Self::NotAgreed);
            }
            shown::remember_routine(machine, repository, &routine).await?;
        }
        // A change that no check reaches is the user's own affair.
        Ok(Self::Agreed(Box::new(Routine { allow_unverified: true, ..routine })))
    }
}

async fn person_agrees(context: &Context, routine: &Routine) -> bool {
    show_commands(context, routine);
    let agrees = context.confirms("Run them on the fixes?").await;
    if !agrees && context.caller == Caller::Process {
        context.console.err(&format!("To say yes in a script, pass `--accept {}`.\n", shown::code_of(routine)));
    }
    agrees
}

fn require_matching_code(context: &Context, routine: &Routine, given: &str) -> Result<()> {
    require_a_persons_script(context)?;
    show_commands(context, routine);
    let wanted = shown::code_of(routine);
    if given.trim().eq_ignore_ascii_case(&wanted) {
        return Ok(());
    }
    let message = format!("The code of the commands above is {wanted}, not {}.", one_line(given));
    Err(Failure::new(Reason::NotAgreed, message))
}

fn show_commands(context: &Context, routine: &Routine) {
    context.console.err("A fix is applied only if it passes these in a copy. Otherwise it waits in a patch.\n");
    for line in shown::what_runs(routine) {
        context.console.err(&format!("  {}\n", exact(&line)));
    }
}

pub struct Checker<'a> {
    pub run: &'a Run,
    pub repository: &'a Repository,
    pub checks: &'a FixChecks,
    /// The commit that the review began with.
    pub snapshot: &'a str,
    /// What the user's change counts from, for lanes with globs.
    pub base: &'a str,
}

impl Checker<'_> {
    /// Why the fixes that lead to the tree `version` are not to be applied.
    pub async fn objection_to(&self, version: &str) -> Result<Option<String>> {
        match self.checks {
            FixChecks::None => return Ok(None),
            FixChecks::NotAgreed => return Ok(Some(NOT_AGREED.into())),
            FixChecks::Unknown(cause) => return Ok(Some(format!("the project's checks are unknown ({cause})"))),
            FixChecks::Agreed(_) => {}
        }
        if version == self.first_version().await? {
            return Ok(None);
        }
        let red = self.red_at(version).await?;
        let Some(first_red) = red.first() else { return Ok(None) };
        Ok(Some(match self.broken_in(version).await?.first() {
            Some(broken) => format!("they make `{}` fail", broken.name),
            None if first_red.name == SET_UP => {
                format!("the checks cannot run ({})", clip(&one_line(&first_red.log), 400))
            }
            None => format!("`{}` fails in a copy, with or without them", first_red.name),
        }))
    }

    async fn first_version(&self) -> Result<String> {
        Ok(self.git().tree_of(self.snapshot).await?.into())
    }

    /// Each version is checked once.
    async fn red_at(&self, version: &str) -> Result<Vec<RedCheck>> {
        let FixChecks::Agreed(routine) = self.checks else { return Ok(Vec::new()) };
        self.run.step(&format!("checks/{version}"), async |_| Box::pin(self.check(routine, version)).await).await
    }

    async fn check(&self, routine: &Routine, version: &str) -> Result<Vec<RedCheck>> {
        self.run.update(|state| state.activity = "checking the fixes".into());
        let commit = self.git().commit_privately(version, Some(self.snapshot), "A review's fixes").await?;
        let site = Site { repository: self.repository, root: &self.run.state().root, routine };
        let name = format!("{}-checks", self.run.id());
        let prove = async |copy: &Worktree| checks::prove(copy, Some(self.base), false).await;
        match checks::in_worktree(self.run, &site, &name, &commit, prove).await {
            Ok(results) if results.runs.iter().all(|run| run.green) => Ok(Vec::new()),
            Ok(results) => Ok(results.failed_commands().into_iter().map(as_red_check).collect()),
            // A fix can break the install too. A review needs no sandbox, so it goes on without one.
            Err(failure) if matches!(failure.reason, Reason::SetUpFailed | Reason::SandboxUnavailable) => {
                Ok(vec![RedCheck { name: SET_UP.into(), line: String::new(), log: failure.to_string() }])
            }
            Err(failure) => Err(failure),
        }
    }

    fn git(&self) -> Git<'_> {
        Git::new(self.run.machine(), &self.repository.root)
    }
}

fn as_red_check(FailedCommand { name, line, log }: FailedCommand) -> RedCheck {
    RedCheck { name, line, log }
}

#[async_trait(?Send)]
impl Hooks for Checker<'_> {
    async fn broken_in(&self, version: &str) -> Result<Vec<RedCheck>> {
        let mut red = self.red_at(version).await?;
        if !red.is_empty() {
            let red_before = self.red_at(&self.first_version().await?).await?;
            red.retain(|check| !red_before.iter().any(|before| before.name == check.name && before.line == check.line));
        }
        Ok(red)
    }
}
