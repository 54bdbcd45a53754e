//! Some tools read settings from the folder of their cache. The entrance links the user's there before each command.

use regex_lite::Regex;

use super::Surroundings;
use super::caches::own_place;
use crate::base::paths;

/// Gradle runs these before every build. The last is a folder of them.
const GRADLE_SCRIPTS: [&str; 3] =
    ["$GRADLE_USER_HOME/init.gradle", "$GRADLE_USER_HOME/init.gradle.kts", "$GRADLE_USER_HOME/init.d"];
const GRADLE_PROPERTIES: &str = "$GRADLE_USER_HOME/gradle.properties";
const CARGO_CONFIG: &str = "$CARGO_HOME/config.toml";

const SIGNS_OF_LOGIN: &str =
    r"(?i)credential|passw|passphrase|token|secret|(?:api|access)[-_.]?key|authoriz|://[^/\s]+@";

pub(super) struct OwnSetting {
    pub path: String,
    /// The user's, to which it is a link if commands can see that. Otherwise it is removed.
    pub users: Option<String>,
}

pub(super) fn all(around: &Surroundings) -> Vec<OwnSetting> {
    let Some(worktree) = around.worktrees.first() else { return Vec::new() };
    let removed = |entry: &str| OwnSetting { path: own_place(around.caches_inside(), entry), users: None };
    let lent = |entry: &str| OwnSetting { users: Some(around.expand(entry)), ..removed(entry) };

    let mut settings = Vec::from(GRADLE_SCRIPTS.map(lent));
    settings.push(lent(GRADLE_PROPERTIES));
    // Cargo also looks in each folder above the project, and would add the file's lists to themselves.
    let cargo = around.expand("$CARGO_HOME");
    let is_found_anyway = paths::ancestors(worktree).any(|above| paths::join(above, ".cargo") == cargo);
    settings.push(if is_found_anyway { removed(CARGO_CONFIG) } else { lent(CARGO_CONFIG) });
    settings
}

/// The user's init scripts, and their folder of more.
pub fn gradle_scripts(around: &Surroundings) -> [String; 3] {
    GRADLE_SCRIPTS.map(|entry| around.expand(entry))
}

/// A script can spell a login in too many ways to mask it, so one that speaks of any stays hidden.
pub fn may_hold_a_login(script: &str) -> bool {
    Regex::new(SIGNS_OF_LOGIN).map_or(true, |signs| signs.is_match(script))
}
