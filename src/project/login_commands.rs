//! The commands by which a repository's settings log Claude Code in. They run as the user, so a person sees each first.

use super::claude_files::{self, Scope, SettingsFile};
use crate::base::failure::Result;
use crate::base::text::sha256;
use crate::rules::checks::LoginCommand;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, store};

/// The keys of Claude Code's settings that hold one.
pub const KEYS: [&str; 5] =
    ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"];

/// All that come with the repository, so the list is the same on every machine.
pub async fn of_repository(machine: &dyn Machine, checkout: &str) -> Vec<LoginCommand> {
    // A file that cannot be read is refused where an agent would start.
    let files = claude_files::read(machine, checkout).await.unwrap_or_default();
    let teams = files.iter().filter(|file| file.scope == Scope::Team);
    teams.flat_map(|file| KEYS.into_iter().filter_map(|key| command_in(file, key))).collect()
}

/// Those of the repository's that would run here, and that nobody has accepted in this clone.
pub async fn unaccepted(machine: &dyn Machine, checkout: &str, settings: &[SettingsFile]) -> Result<Vec<LoginCommand>> {
    let mut commands = Vec::new();
    for (file, command) in in_force(settings) {
        if file.scope == Scope::Team {
            let repository = Repository::require(machine, checkout).await?;
            if !files::exists(machine, &path(&repository, &command)).await? {
                commands.push(command);
            }
        }
    }
    Ok(commands)
}

/// The strongest file's command for each key.
pub fn in_force(settings: &[SettingsFile]) -> Vec<(&SettingsFile, LoginCommand)> {
    let of_key = |key: &str| {
        let (file, _) = claude_files::strongest(settings, &format!("/{key}"))?;
        Some((file, command_in(file, key)?))
    };
    KEYS.into_iter().filter_map(of_key).collect()
}

pub async fn accept(machine: &dyn Machine, repository: &Repository, commands: &[LoginCommand]) -> Result<()> {
    for command in commands {
        store::write(machine, &path(repository, command), command).await?;
    }
    Ok(())
}

fn command_in(file: &SettingsFile, key: &str) -> Option<LoginCommand> {
    let line = file.content[key].as_str().filter(|line| !line.trim().is_empty())?;
    Some(LoginCommand { key: key.into(), line: line.into() })
}

fn path(repository: &Repository, LoginCommand { key, line }: &LoginCommand) -> String {
    repository.state(&format!("shown/{key}-{:.32}.json", sha256(line.as_bytes())))
}
