//! Where to start opencode 1. Whatever it is told, it imports the plugins of the folder that it starts in.

use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::agents::Call;
use crate::project::hosts::OPENCODE_CONFIGS;
use crate::system::git::Git;
use crate::system::machine::{Machine, found};
use crate::system::{files, lock, places};

/// An agent that may run none of the worktree's code starts in an empty repository if the worktree could have plugins.
pub async fn choose(machine: &dyn Machine, call: &Call<'_>, checkout: &str) -> Result<String> {
    let request = call.request;
    // A plugin would run outside the walls.
    let may_run_code = call.shell.is_none() && !request.tools.allowed_without_walls().is_empty();
    if may_run_code || !could_have_plugins(machine, &request.dir, checkout).await? {
        return Ok(request.dir.clone());
    }
    // In a folder that is no repository's top, opencode would take a repository above it for its project.
    let empty = places::data_dir(machine) + "/empty-project";
    let make = async { Git::new(machine, &places::data_dir(machine)).init(&empty).await };
    lock::briefly(machine, &format!("{empty}.lock"), make).await?;
    Ok(empty)
}

async fn could_have_plugins(machine: &dyn Machine, worktree: &str, checkout: &str) -> Result<bool> {
    for name in [".opencode/plugin", ".opencode/plugins"] {
        if files::exists(machine, &paths::join(worktree, name)).await? {
            return Ok(true);
        }
    }
    for name in OPENCODE_CONFIGS {
        let Some(config) = found(machine.read(&paths::join(worktree, name)).await)? else { continue };
        let names_a_file = config.windows(2).any(|pair| pair == b"./");
        let users_config = found(machine.read(&paths::join(checkout, name)).await)?;
        if names_a_file || users_config != Some(config) {
            return Ok(true);
        }
    }
    Ok(false)
}
