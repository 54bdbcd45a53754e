//! What our branches are called.

use crate::base::failure::Result;
use crate::project::Project;
use crate::system::git::Git;
use crate::system::machine::Machine;

/// How the name of each of our branches begins. git cannot have both `thirdshift` and `thirdshift/x`, so beside a
/// branch of the first name, here or on origin, the slash becomes a hyphen.
pub async fn branch_prefix(machine: &dyn Machine, project: &Project) -> Result<String> {
    let mut prefix = project.config.branch_prefix().to_owned();
    let Some(repository) = &project.repository else { return Ok(prefix) };
    let tips = Git::new(machine, &repository.root).branch_tips().await?;
    let is_taken = |name: &str| tips.iter().any(|(own, _)| own.short().trim_start_matches("origin/") == name);
    while let Some((slash, _)) = prefix.match_indices('/').find(|(slash, _)| is_taken(&prefix[..*slash])) {
        prefix.replace_range(slash..=slash, "-");
    }
    Ok(prefix)
}
