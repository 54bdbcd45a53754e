//! Where a project's secrets come from: its ignored settings, the files that are copied in, and passed variables.

use super::Project;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::secrets::{Secrets, is_environment_file};
use crate::rules::checks::Routine;
use crate::system::git::Git;
use crate::system::machine::{Facts, FileKind, Machine, found};

/// A larger file is data, not settings.
const LARGEST_FILE: u64 = 256 << 10;
/// A folder with more files is a tool's own, such as `node_modules`.
const MOST_FILES: usize = 100;

/// The secrets of the project in `root`. What `commit` holds is public already.
pub async fn gather(machine: &dyn Machine, root: &str, routine: &Routine, commit: &str) -> Result<Secrets> {
    let git = Git::inside(machine, root);
    let mut secrets = Secrets::default();
    // These count even if they are not copied: an agent that has no sandbox can find them.
    let mut sources = git.ignored_files().await?;
    sources.retain(|path| is_environment_file(path) && !routine.copy.contains(path));
    for source in routine.copy.iter().chain(&sources) {
        for file in files_at(machine, paths::join(root, source)).await {
            // What we cannot read, no agent of ours can.
            let bytes = machine.read(&file).await.unwrap_or_default();
            secrets.learn_file(paths::file_name(&file), &bytes);
        }
    }
    let facts = machine.facts();
    for name in &routine.openings.variables {
        secrets.learn(name, facts.var(name).unwrap_or_default());
    }
    learn_environment(facts, &mut secrets);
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
    gather(machine, &project.root, &project.routine(machine).await?, commit).await
}

/// The secrets among our own variables.
pub fn in_environment(facts: &Facts) -> Secrets {
    let mut secrets = Secrets::default();
    learn_environment(facts, &mut secrets);
    secrets
}

fn learn_environment(facts: &Facts, secrets: &mut Secrets) {
    for (name, value) in &facts.env {
        secrets.learn_unpassed(name, value.as_deref().unwrap_or_default());
    }
}

/// The file at `path`, or those in the folder there.
async fn files_at(machine: &dyn Machine, path: String) -> Vec<String> {
    let mut files = Vec::new();
    let mut pending = vec![path];
    while let Some(path) = pending.pop() {
        let Ok(Some(stat)) = found(machine.stat(&path).await) else { continue };
        if stat.kind == FileKind::Dir {
            let entries = machine.list(&path).await.unwrap_or_default();
            let copied = entries.iter().filter(|entry| entry.kind != FileKind::Other);
            pending.extend(copied.map(|entry| paths::join(&path, &entry.name)));
        } else if stat.kind == FileKind::File && stat.size <= LARGEST_FILE {
            files.push(path);
        }
        if files.len() + pending.len() > MOST_FILES {
            return Vec::new();
        }
    }
    files
}
