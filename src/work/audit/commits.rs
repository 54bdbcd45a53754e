//! An agent's `git commit` first passes the project's typecheck. This stops a slip; a program could still commit.

use super::scripts::commit_place;
use crate::base::failure::Result;
use crate::project::Project;
use crate::rules::prose::is_prose;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::consent::shown;
use crate::work::consent::shown::CHECK;

pub enum Ruling {
    Pass,
    Refuse(String),
    /// There is a typecheck, which no person here has seen.
    Unshown,
}

/// For the shell command `line`, run in `dir`, of a session in `repository`.
pub async fn rule(machine: &dyn Machine, repository: &Repository, dir: &str, line: &str) -> Result<Ruling> {
    let Some(place) = commit_place(machine, dir, line).await else { return Ok(Ruling::Pass) };
    let project = Project::load(machine, &place).await?;
    let check = project.configured_checks(machine).await?.into_iter().find(|check| check.name == CHECK);
    let (Some(check), Some(there)) = (check, &project.repository) else { return Ok(Ruling::Pass) };
    if machine.real_path(&there.common_dir).await? != machine.real_path(&repository.common_dir).await? {
        return Ok(Ruling::Pass);
    }
    let uncommitted = Git::inside(machine, &there.root).uncommitted_files().await?;
    if uncommitted.iter().all(|path| is_prose(path)) {
        return Ok(Ruling::Pass);
    } else if !shown::was_shown(machine, repository, &check).await? {
        return Ok(Ruling::Unshown);
    }
    Ok(check.run(machine, &project.root).await.map_or(Ruling::Pass, |red| {
        Ruling::Refuse(format!(
            "Thirdshift ran none of this command: it commits, and the typecheck (`{}`) fails. \
             Fix that, then commit in a command of its own.\n{}",
            red.line, red.log
        ))
    }))
}
