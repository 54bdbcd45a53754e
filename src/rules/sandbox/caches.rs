//! Package managers keep their downloads in a folder that only this repository's sandboxes use. So the user never runs
//! what an agent left in a cache. [`super::loans`] spares them downloading what the user has.

use super::places::expand;
use super::{Surroundings, Variables};
use crate::base::paths;
use crate::base::platform::Platform;

/// Each of these gets a folder of its own name.
const CACHE_VARIABLES: &str = "
    npm_config_cache COREPACK_HOME PNPM_HOME YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR DENO_DIR
    PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR PDM_CACHE_DIR PIPENV_CACHE_DIR VIRTUALENV_OVERRIDE_APP_DATA
    CARGO_HOME GOPATH GOMODCACHE GOCACHE GOLANGCI_LINT_CACHE GRADLE_USER_HOME MAVEN_USER_HOME
    GEM_HOME BUNDLE_USER_CACHE COMPOSER_HOME COMPOSER_CACHE_DIR DOTNET_CLI_HOME NUGET_PACKAGES HEX_HOME
    REBAR_CACHE_DIR CCACHE_DIR PRE_COMMIT_HOME
    PLAYWRIGHT_BROWSERS_PATH PUPPETEER_CACHE_DIR CYPRESS_CACHE_FOLDER";
pub(super) const PLAYWRIGHT_VARIABLE: &str = "PLAYWRIGHT_BROWSERS_PATH";
/// npm warns of these, so only a project of pnpm's gets them.
const PNPM_VARIABLES: [&str; 2] = ["npm_config_store_dir", "npm_config_cache_dir"];
/// From Yarn 2 on, this would move a cache that the project commits.
const YARN_1_VARIABLE: &str = "YARN_CACHE_FOLDER";

/// Whether the user's value of this variable would lead a tool to a cache of theirs. `PNPM_HOME` and `GEM_HOME` hold
/// programs too.
pub(super) fn names_a_cache(name: &str) -> bool {
    let name = name.strip_prefix('p').filter(|rest| rest.starts_with("npm_")).unwrap_or(name);
    let mut known = CACHE_VARIABLES.split_whitespace().chain(PNPM_VARIABLES).chain([YARN_1_VARIABLE]);
    !["PNPM_HOME", "GEM_HOME"].contains(&name) && known.any(|known| known.eq_ignore_ascii_case(name))
}

/// The sandbox's own folder for this variable.
pub(super) fn own_folder(caches: &str, variable: &str) -> String {
    paths::join(caches, &variable.to_ascii_lowercase())
}

/// The sandbox's own place for an entry that starts with a cache's variable, such as `$CARGO_HOME/registry`.
pub(super) fn own_place(caches: &str, entry: &str) -> String {
    let entry = entry.trim_start_matches('$');
    let (variable, below) = entry.split_once('/').unwrap_or((entry, ""));
    paths::join(&own_folder(caches, variable), below)
}

/// The user's caches that their tools can read beside a cache of their own.
pub(super) struct Fallbacks {
    maven: String,
    gradle: String,
    nuget: String,
}

impl Fallbacks {
    pub(super) fn new(home: &str, users: &Variables) -> Self {
        Self {
            maven: expand(".m2/repository", home, users),
            gradle: expand("$GRADLE_USER_HOME/caches/modules-2", home, users),
            nuget: expand("$NUGET_PACKAGES", home, users),
        }
    }

    pub(super) fn folders(self) -> [String; 3] {
        [self.maven, self.gradle, self.nuget]
    }
}

/// Turns each tool to its folder in the caches.
pub(super) fn redirect(variables: &mut Variables, around: &Surroundings) {
    let own = |name: &str| own_folder(around.caches_inside(), name);
    // The user's gems stay in sight. An empty last entry stands for Ruby's usual folders.
    let users_gems = ["GEM_HOME", "GEM_PATH"].iter().filter_map(|name| variables.get(*name));
    let users_gems: String = users_gems.map(|folders| format!("{folders}:")).collect();
    if !users_gems.is_empty() {
        variables.insert("GEM_PATH".into(), users_gems);
    }

    // With `0`, Playwright keeps its browsers in `node_modules`.
    let browsers_in_project = variables.remove(PLAYWRIGHT_VARIABLE).filter(|place| !paths::is_absolute(place));

    variables.retain(|name, _| !names_a_cache(name));
    for name in CACHE_VARIABLES.split_whitespace() {
        variables.insert(name.into(), own(name));
    }
    variables.extend(browsers_in_project.map(|place| (PLAYWRIGHT_VARIABLE.into(), place)));
    // It would remove the browsers of the worktrees that it cannot see.
    variables.insert("PLAYWRIGHT_SKIP_BROWSER_GC".into(), "1".into());
    for name in PNPM_VARIABLES.into_iter().filter(|_| around.is_a_pnpm_project) {
        variables.insert(name.into(), own(name));
        variables.insert(format!("p{name}"), own(name));
    }
    if !around.settings.iter().any(|file| file.path.ends_with("/.yarnrc.yml") && around.is_in_checkout(&file.path)) {
        variables.insert(YARN_1_VARIABLE.into(), own(YARN_1_VARIABLE));
    }
    // Other tools' caches are forgotten with the scratch home, where there is one.
    let is_in_home = paths::below(&around.home, &around.expand("$XDG_CACHE_HOME")).is_some();
    if around.platform != Platform::Linux || !is_in_home {
        variables.insert("XDG_CACHE_HOME".into(), own("other"));
    }
    add_fallbacks(variables, around);
}

fn add_fallbacks(variables: &mut Variables, around: &Surroundings) {
    let Fallbacks { maven, gradle, nuget } = Fallbacks::new(&around.home, &around.variables);
    let is_there = |folder: &String| around.needs.readable.contains(folder);
    let maven_options = variables.entry("MAVEN_OPTS".into()).or_default();
    *maven_options += &format!(" -Dmaven.repo.local={}", own_folder(around.caches_inside(), "maven"));
    if is_there(&maven) {
        *maven_options += &format!(" -Dmaven.repo.local.tail={maven}");
    }
    if is_there(&gradle) {
        variables.insert("GRADLE_RO_DEP_CACHE".into(), paths::join(&gradle, ".."));
    }
    if is_there(&nuget) {
        variables.insert("NUGET_FALLBACK_PACKAGES".into(), nuget);
    }
}
