//! The commands that a person has seen and accepted in this clone.
//!
//! A config comes with a repository. Cloning one and letting an agent commit, or reviewing a change, must not run
//! its commands.

use crate::base::failure::Result;
use crate::base::json;
use crate::base::text::sha256;
use crate::rules::checks::{Check, Routine};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, store};

/// The check that an agent's commit must pass.
pub const CHECK: &str = "typecheck";

pub async fn remember(machine: &dyn Machine, repository: &Repository, checks: &[Check]) -> Result<()> {
    for check in checks.iter().filter(|check| check.name == CHECK) {
        store::write(machine, &path(repository, check), check).await?;
    }
    Ok(())
}

pub async fn was_shown(machine: &dyn Machine, repository: &Repository, check: &Check) -> Result<bool> {
    files::exists(machine, &path(repository, check)).await
}

/// A person has said yes to all of [`what_runs`].
pub async fn remember_routine(machine: &dyn Machine, repository: &Repository, routine: &Routine) -> Result<()> {
    remember(machine, repository, &routine.checks).await?;
    let text = what_runs(routine).join("\n");
    files::replace_private(machine, &routine_path(repository, routine), text.as_bytes()).await
}

pub async fn is_agreed(machine: &dyn Machine, repository: &Repository, routine: &Routine) -> Result<bool> {
    files::exists(machine, &routine_path(repository, routine)).await
}

/// The commands that check any change to the project, and what they can reach. One item's own are left out.
pub fn what_runs(routine: &Routine) -> Vec<String> {
    let mut general = Routine { render: None, login: Vec::new(), ..routine.clone() };
    general.checks.retain(|check| !check.is_from_the_record());
    let mut lines: Vec<String> = general.lines().iter().map(|(name, line)| format!("{name}: {line}")).collect();
    lines.extend(routine.copy.iter().map(|file| format!("copies in {file}")));
    lines.extend(routine.openings.lines().iter().map(|opening| format!("opens {opening}")));
    lines.extend(routine.is_unsandboxed().then(|| "all without the sandbox".into()));
    lines
}

/// What a script passes to `--accept`, to say yes to [`what_runs`].
pub fn code_of(routine: &Routine) -> String {
    format!("{:.16}", hash_of(routine))
}

fn routine_path(repository: &Repository, routine: &Routine) -> String {
    repository.state(&format!("shown/{:.32}.txt", hash_of(routine)))
}

fn hash_of(routine: &Routine) -> String {
    sha256(json::to_json(&what_runs(routine)).as_bytes())
}

fn path(repository: &Repository, check: &Check) -> String {
    repository.state(&format!("shown/{:.32}.json", sha256(format!("{}\n{}", check.dir, check.line).as_bytes())))
}
