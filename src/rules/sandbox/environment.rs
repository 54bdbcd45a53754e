//! The variables that a command gets.

use std::collections::BTreeMap;

use super::bounds::is_within;
use super::registries::without_logins;
use crate::base::paths;

pub type Variables = BTreeMap<String, String>;

/// What finds and tunes toolchains. A `*` ends a prefix.
const ALLOWED: &str = "
    PATH HOME USER LOGNAME SHELL TERM NO_COLOR LANG LANGUAGE LC_* TZ TZDIR
    XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO GIT_CONFIG_NOSYSTEM
    CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR
    NIX_* LOCALE_ARCHIVE HOMEBREW_PREFIX ASDF_* MISE_*
    NODE_OPTIONS NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL* DENO_DIR COREPACK_* YARN_* npm_config_* NPM_CONFIG_*
    pnpm_config_* PLAYWRIGHT_BROWSERS_PATH PUPPETEER_EXECUTABLE_PATH CHROME_BIN CHROME_PATH
    PYENV_ROOT PYENV_VERSION PIP_* UV_* POETRY_* PDM_*
    CARGO_HOME CARGO_BUILD_JOBS CARGO_HTTP_CAINFO CARGO_NET_* CARGO_REGISTRIES_* RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS
    GOROOT GOPATH GOFLAGS GOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOTOOLCHAIN GOCACHE GOMODCACHE CGO_*
    JAVA_HOME GRADLE_USER_HOME MAVEN_HOME ANDROID_HOME DOTNET_ROOT RBENV_ROOT RBENV_VERSION GEM_HOME GEM_PATH
    ANDROID_SDK_ROOT SDKMAN_DIR NUGET_PACKAGES COMPOSER_CACHE_DIR PHP_INI_SCAN_DIR MIX_HOME HEX_MIRROR SWIFTLY_*";

/// A name with one of these words in it is never allowed by a prefix. Proxies are the sandbox's to set.
const BARRED_WORDS: [&str; 9] =
    ["TOKEN", "KEY", "SECRET", "PASS", "AUTH", "CREDENTIAL", "OTP", "_PROXY", "ENVIRONMENT"];

/// They say which environment the user's shell has activated.
const ACTIVATION: [&str; 6] =
    ["VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "POETRY_ACTIVE", "PIPENV_ACTIVE", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"];

/// For every command: no runner watches, and no install sets up git hooks.
const UNATTENDED: [(&str, &str); 2] = [("CI", "true"), ("HUSKY", "0")];

/// They keep tools to what is writable inside the walls, and send them through the proxy.
const INSIDE_THE_WALLS: &[(&str, &str)] = &[
    ("NETRC", "/dev/null"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("POETRY_VIRTUALENVS_IN_PROJECT", "true"),
    ("PIPENV_VENV_IN_PROJECT", "1"),
    // No hard link crosses from the cache's mount to the worktree's.
    ("UV_LINK_MODE", "copy"),
    ("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring"),
    ("NODE_USE_ENV_PROXY", "1"),
    (
        "MAVEN_OPTS",
        "-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true",
    ),
    // A server that a build leaves running would belong to these walls, and serve the next command from them.
    ("GRADLE_OPTS", "-Dorg.gradle.daemon=false"),
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
];

/// Turns what points into the user's checkout to the worktree, and drops what points at an activated environment.
pub(super) struct Redirection<'a> {
    checkouts: &'a [String],
    worktree: &'a str,
    activated: Vec<&'a str>,
}

impl<'a> Redirection<'a> {
    /// An environment stays activated if its variable is among those `opened`.
    pub(super) fn new(users: &'a Variables, opened: &[String], checkouts: &'a [String], worktree: &'a str) -> Self {
        // conda's base is often the only Python, and is active in every shell.
        let is_conda_base = users.get("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base");
        let names = if is_conda_base { &["VIRTUAL_ENV"][..] } else { &["VIRTUAL_ENV", "CONDA_PREFIX"] };
        let closed = names.iter().filter(|name| !opened.iter().any(|open| open == *name));
        let activated = closed.filter_map(|name| users.get(*name)).map(String::as_str).collect();
        Self { checkouts, worktree, activated }
    }

    /// The value may be a list of paths. `None` if nothing is left of it.
    fn apply(&self, value: &str) -> Option<String> {
        let kept: Vec<String> = value.split(':').filter_map(|part| self.apply_to_path(part)).collect();
        (!kept.is_empty()).then(|| kept.join(":"))
    }

    fn apply_to_path(&self, path: &str) -> Option<String> {
        let checkout = self.checkouts.iter().find(|checkout| is_within(checkout, path));
        match checkout.and_then(|checkout| paths::below(checkout, path)) {
            Some(rest) if !is_within(self.worktree, path) => Some(paths::join(self.worktree, rest)),
            _ if self.activated.iter().any(|environment| is_within(environment, path)) => None,
            _ => Some(path.to_owned()),
        }
    }
}

/// All the variables of a command inside the walls. Those `opened` pass whatever they hold.
pub(super) fn inside_the_walls(users: &Variables, opened: &[String], redirection: &Redirection) -> Variables {
    let mut inside = Variables::new();
    for (name, value) in users.iter().filter(|(name, _)| is_allowed(name)) {
        inside.extend(redirection.apply(&without_logins(value)).map(|value| (name.clone(), value)));
    }
    for (name, value) in UNATTENDED.into_iter().chain(INSIDE_THE_WALLS.iter().copied()) {
        inside.insert(name.into(), value.into());
    }
    for (name, value) in users.iter().filter(|(name, _)| opened.contains(name)) {
        inside.extend(redirection.apply(value).map(|value| (name.clone(), value)));
    }
    inside
}

/// Those of the user's that commands get without an opening.
pub fn passed_variables(users: &Variables, opened: &[String], checkouts: &[String], worktree: &str) -> Variables {
    inside_the_walls(users, &[], &Redirection::new(users, opened, checkouts, worktree))
}

/// What changes in the user's variables where there are no walls, so that a check still tests the worktree's code
/// and comes to an end. `None` removes a variable.
pub fn changes_without_walls(
    users: &Variables,
    opened: &[String],
    checkouts: &[String],
    worktree: &str,
) -> BTreeMap<String, Option<String>> {
    let redirection = Redirection::new(users, opened, checkouts, worktree);
    let mut changes = BTreeMap::new();
    for (name, value) in users {
        let is_activation = ACTIVATION.contains(&name.as_str()) && !opened.contains(name);
        let redirected = redirection.apply(value).filter(|_| !is_activation);
        if redirected.as_ref() != Some(value) {
            changes.insert(name.clone(), redirected);
        }
    }
    changes.extend(UNATTENDED.map(|(name, value)| (name.into(), Some(value.into()))));
    changes
}

fn is_allowed(name: &str) -> bool {
    let upper = name.to_ascii_uppercase();
    ALLOWED.split_whitespace().any(|allowed| match allowed.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix) && !BARRED_WORDS.iter().any(|word| upper.contains(word)),
        None => name == allowed,
    })
}
