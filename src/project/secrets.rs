//! Where a project's secrets come from: its ignored settings, the files that are copied in, and passed variables.

use super::Project;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::secrets::{Secrets, is_environment_file};
use crate::rules::checks::Routine;
use crate::system::git::Git;
use crate::system::machine::{FileKind, Machine, found};

/// A larger file is data, not settings.
const LARGEST_FILE: usize = 256 << 10;
/// So is a folder with more files.
const MOST_FILES: usize = 100;
const PACKAGES_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// The secrets of the project in `root`. What `commit` holds is public already.
pub async fn gather(machine: &dyn Machine, root: &str, routine: &Routine, commit: &str) -> Result<Secrets> {
    let git = Git::inside(machine, root);
    let mut secrets = Secrets::default();
    for source in &routine.copy {
        learn_copied(machine, paths::join(root, source), &mut secrets).await;
    }
    learn_environment_files(machine, root, &mut secrets).await?;
    let variables = machine.variables();
    for name in &routine.openings.variables {
        secrets.learn(name, variables.get(name).and_then(Option::as_deref).unwrap_or_default());
    }
    learn_environment(machine, &mut secrets);
    // The project's name and place are in the path of every worktree.
    secrets.forget_those_in(root);
    if !secrets.is_empty() {
        let public = git.texts_held_by(commit, &secrets.values()).await?;
        secrets.forget_those_in(&public);
    }
    Ok(secrets)
}

/// The same by the config as it is now, for work that has no agreed terms.
pub async fn gather_as_configured(machine: &dyn Machine, root: &str, commit: &str) -> Result<Secrets> {
    let project = Project::load(machine, root).await?;
    gather(machine, &project.root, &project.what_is_let_in(), commit).await
}

/// For the output of the person's own commands, which counts also outside a repository or with a broken config.
pub async fn as_far_as_known(machine: &dyn Machine, root: &str) -> Secrets {
    machine.refresh_variables().await.ok();
    gather_as_configured(machine, root, "HEAD").await.unwrap_or_else(|_| in_environment(machine))
}

/// Those in the project's environment files and our own variables. It is quick enough for a host's own process.
pub async fn near_at_hand(machine: &dyn Machine, root: &str) -> Secrets {
    let mut secrets = in_environment(machine);
    learn_environment_files(machine, root, &mut secrets).await.ok();
    secrets.forget_those_in(root);
    secrets
}

/// The secrets among our own variables.
pub fn in_environment(machine: &dyn Machine) -> Secrets {
    let mut secrets = Secrets::default();
    learn_environment(machine, &mut secrets);
    secrets
}

/// Those of a host's process are secret too, where its window has others.
fn learn_environment(machine: &dyn Machine, secrets: &mut Secrets) {
    for (name, value) in machine.facts().env.iter().chain(&machine.variables()) {
        secrets.learn_unpassed(name, value.as_deref().unwrap_or_default());
    }
}

/// These count even if they are not copied: an agent that has no sandbox can find them.
async fn learn_environment_files(machine: &dyn Machine, root: &str, secrets: &mut Secrets) -> Result<()> {
    for file in Git::inside(machine, root).ignored_files().await?.iter().filter(|path| is_environment_file(path)) {
        // What we cannot read, no agent of ours can.
        let bytes = machine.read(&paths::join(root, file)).await.unwrap_or_default();
        secrets.learn_file(paths::file_name(file), &bytes);
    }
    Ok(())
}

async fn learn_copied(machine: &dyn Machine, path: String, secrets: &mut Secrets) {
    let files = files_at(machine, path).await;
    for file in &files {
        // Published packages are full of example keys.
        if file.split('/').any(|name| PACKAGES_FOLDERS.contains(&name)) {
            continue;
        }
        let bytes = machine.read(file).await.unwrap_or_default();
        if files.len() > MOST_FILES || bytes.len() > LARGEST_FILE {
            secrets.learn_data(paths::file_name(file), &bytes);
        } else {
            secrets.learn_file(paths::file_name(file), &bytes);
        }
    }
}

/// The file at `path`, or those in the folder there.
async fn files_at(machine: &dyn Machine, path: String) -> Vec<String> {
    let Ok(Some(stat)) = found(machine.stat(&path).await) else { return Vec::new() };
    let mut files = Vec::new();
    let mut pending = vec![(path, stat.kind)];
    while let Some((path, kind)) = pending.pop() {
        match kind {
            FileKind::File => files.push(path),
            FileKind::Dir => {
                let entries = machine.list(&path).await.unwrap_or_default();
                pending.extend(entries.iter().map(|entry| (paths::join(&path, &entry.name), entry.kind)));
            }
            FileKind::Other => {}
        }
    }
    files
}
