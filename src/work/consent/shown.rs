//! The typecheck commands that a person has seen and accepted in this clone.
//!
//! A config comes with a repository. Cloning one and letting an agent commit must not run its commands.

use crate::base::failure::Result;
use crate::base::text::sha256;
use crate::rules::checks::Check;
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

fn path(repository: &Repository, check: &Check) -> String {
    repository.state(&format!("shown/{:.32}.json", sha256(format!("{}\n{}", check.dir, check.line).as_bytes())))
}
