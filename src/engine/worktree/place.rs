//! Where a repository's worktrees go.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::project::user_config::UserConfig;
use crate::rules::sandbox::locate;
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places::{self, Repository};

/// second-shift's name for the folder itself.
const VARIABLE: &str = "RUN_WORKTREE_ROOT";
/// How the name of a folder that we make for one repository ends.
const SUFFIX: &str = "-worktrees";

/// The folder that the user has asked for. Otherwise the one beside the repository, or if that cannot be written to,
/// one among the user's data. It leaves nothing behind.
pub async fn choose(machine: &dyn Machine, repo: &Repository) -> Result<String> {
    let checkout = main_checkout(repo);
    let own = format!("{}{SUFFIX}", paths::file_name(checkout));
    let candidates = if let Some(folder) = machine.facts().var(VARIABLE) {
        vec![expand(machine, checkout, folder)]
    } else if let Some(root) = UserConfig::load(machine).await?.worktree_root {
        vec![paths::join(&expand(machine, checkout, &root), &own)]
    } else {
        vec![format!("{checkout}{SUFFIX}"), paths::join(&places::data_dir(machine), &own)]
    };
    let mut faults = Vec::new();
    for folder in candidates {
        match try_writing(machine, &folder).await {
            Ok(()) => return files::real_place(machine, &folder).await,
            Err(fault) => faults.push(format!("{folder} ({fault})")),
        }
    }
    let setting = match machine.facts().var(VARIABLE) {
        Some(_) => VARIABLE.to_owned(),
        None => format!("worktreeRoot in {}", UserConfig::path(machine)),
    };
    let failure = Failure::new(Reason::WorktreeUnusable, format!("Cannot make worktrees in {}.", faults.join(" or ")));
    Err(failure.hint(format!("Set {setting} to a folder that you can write to.")))
}

/// Keeps a worktree that lies inside the user's checkout out of their commits and of our snapshots.
pub(super) async fn hide(machine: &dyn Machine, repo: &Repository, worktree: &str) -> Result<()> {
    let checkout = machine.real_path(main_checkout(repo)).await?;
    let ignore_file = paths::join(worktree, "../.gitignore");
    let is_in_a_subfolder = paths::below(&checkout, worktree).is_some_and(|path| path.contains('/'));
    if is_in_a_subfolder && !files::exists(machine, &ignore_file).await? {
        files::replace(machine, &ignore_file, b"/.gitignore\n/run-*/\n/night-*/\n/review-*/\n/revise-*/\n").await?;
    }
    Ok(())
}

/// Removes a folder that we made, once it is empty.
pub(super) async fn tidy(machine: &dyn Machine, folder: &str) {
    if folder.ends_with(SUFFIX) {
        let _ = machine.remove(folder).await;
    }
}

fn main_checkout(repo: &Repository) -> &str {
    repo.common_dir.strip_suffix("/.git").unwrap_or(&repo.root)
}

/// A relative path counts from the checkout, wherever the command was typed.
fn expand(machine: &dyn Machine, checkout: &str, typed: &str) -> String {
    let facts = machine.facts();
    locate(&paths::from_native(typed, facts.platform), &facts.home, checkout)
}

async fn try_writing(machine: &dyn Machine, folder: &str) -> Result<()> {
    let probe = format!("{folder}/.probe-{:08x}", machine.random() as u32);
    // Another process may tidy the folder away between its making and the write.
    if files::append_private(machine, &probe, "").await.is_err() {
        files::append_private(machine, &probe, "").await?;
    }
    files::remove_if_present(machine, &probe).await?;
    tidy(machine, folder).await;
    Ok(())
}
