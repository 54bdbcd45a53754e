//! Where programs keep credentials, and where they fetch packages.
//!
//! A path starts in the home folder, or with one of the names of [`FOLDER_VARIABLES`].

use super::{Variables, settings_files};
use crate::base::paths;

/// On Linux, the folders where other programs keep sockets and scratch files. Each command gets empty ones.
pub const SHARED_FOLDERS: [&str; 6] = ["/tmp", "/var/tmp", "/run", "/var/run", "/mnt/wsl", "/mnt/wslg"];

/// Where other people's homes, mounted drives and servers' data lie. They are hidden as the home folder is.
pub const OTHERS_FOLDERS: [&str; 7] = ["/home", "/root", "/Users", "/mnt", "/media", "/Volumes", "/srv"];

/// A variable that moves a folder, and where that folder is without it.
const FOLDER_VARIABLES: [(&str, &str); 18] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("CARGO_HOME", ".cargo"),
    ("GOPATH", "go"),
    ("GRADLE_USER_HOME", ".gradle"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("CODEX_HOME", ".codex"),
    ("npm_config_cache", ".npm"),
    ("COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack"),
    ("UV_CACHE_DIR", "$XDG_CACHE_HOME/uv"),
    ("GOMODCACHE", "$GOPATH/pkg/mod"),
    ("MAVEN_USER_HOME", ".m2"),
    ("NUGET_PACKAGES", ".nuget/packages"),
    ("PLAYWRIGHT_BROWSERS_PATH", "$XDG_CACHE_HOME/ms-playwright"),
    ("PUPPETEER_CACHE_DIR", ".cache/puppeteer"),
    ("CYPRESS_CACHE_FOLDER", "$XDG_CACHE_HOME/Cypress"),
];

/// Hidden even inside what a toolchain opens. Package managers' settings, which hold more than
/// credentials, are in [`super::settings`].
pub(super) const CREDENTIALS: &str = "
    .ssh .gnupg .netrc .git-credentials .git-credential-cache .pgpass .my.cnf .pypirc .gem/credentials
    .aws .azure .kube .docker .oci .boto .s3cfg .vault-token .terraformrc .terraform.d/credentials.tfrc.json
    .pulumi/credentials.json .fly .netlify .wrangler .sentryclirc .databrickscfg .composer/auth.json
    .hex/hex.config .nuget/NuGet .swiftpm/security $XDG_DATA_HOME/gem/credentials $XDG_CONFIG_HOME/NuGet
    .password-store .1password .pki .mozilla .thunderbird .colima .orbstack .lima .env .envrc
    .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
    .bash_history .zsh_history .psql_history .mysql_history .python_history .node_repl_history
    .claude.json .gemini $CLAUDE_CONFIG_DIR $CODEX_HOME
    $XDG_CONFIG_HOME/gh $XDG_CONFIG_HOME/hub $XDG_CONFIG_HOME/glab-cli $XDG_CONFIG_HOME/git/credentials
    $XDG_CONFIG_HOME/github-copilot $XDG_CONFIG_HOME/gcloud $XDG_CONFIG_HOME/doctl $XDG_CONFIG_HOME/op
    $XDG_CONFIG_HOME/rclone $XDG_CONFIG_HOME/sops $XDG_CONFIG_HOME/stripe $XDG_CONFIG_HOME/netlify
    $XDG_CONFIG_HOME/.wrangler $XDG_CONFIG_HOME/containers/auth.json $XDG_CONFIG_HOME/composer/auth.json
    $XDG_CONFIG_HOME/configstore $XDG_CONFIG_HOME/fish $XDG_CONFIG_HOME/opencode $XDG_CONFIG_HOME/thirdshift
    $XDG_CONFIG_HOME/mise/age.txt
    $XDG_CONFIG_HOME/google-chrome $XDG_CONFIG_HOME/chromium $XDG_CONFIG_HOME/BraveSoftware
    $XDG_DATA_HOME/keyrings $XDG_DATA_HOME/python_keyring $XDG_DATA_HOME/uv/credentials $XDG_DATA_HOME/fish
    $XDG_DATA_HOME/com.vercel.cli $XDG_DATA_HOME/opencode $XDG_DATA_HOME/thirdshift
    $XDG_CACHE_HOME/huggingface/token $XDG_CACHE_HOME/huggingface/stored_tokens $XDG_CACHE_HOME/git/credential
    Library/Keychains Library/Cookies Library/Safari";

/// Each of these names a credentials file or a socket, wherever that is.
pub(super) const CREDENTIAL_VARIABLES: &str = "
    SSH_AUTH_SOCK DOCKER_HOST DOCKER_CONFIG KUBECONFIG GNUPGHOME NETRC PGPASSFILE GH_CONFIG_DIR
    AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG";

/// A package manager. Its public registry can be reached if it is installed.
pub struct PackageTool {
    pub programs: &'static [&'static str],
    pub(super) domains: &'static str,
}

const NPM_DOMAINS: &str = "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com npm.jsr.io nodejs.org";
const PYPI_DOMAINS: &str = "pypi.org files.pythonhosted.org";
const MAVEN_DOMAINS: &str = "repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org \
    services.gradle.org downloads.gradle.org dl.google.com maven.google.com";

/// Swift's packages are repositories, so detection opens their forge for the project that has some.
pub const PACKAGE_TOOLS: [PackageTool; 10] = [
    PackageTool { programs: &["npm", "pnpm", "yarn", "bun"], domains: NPM_DOMAINS },
    PackageTool { programs: &["deno"], domains: "jsr.io npm.jsr.io deno.land esm.sh registry.npmjs.org" },
    PackageTool { programs: &["python3", "python", "uv", "poetry", "pdm", "pipenv"], domains: PYPI_DOMAINS },
    PackageTool { programs: &["cargo"], domains: "index.crates.io static.crates.io" },
    PackageTool { programs: &["go"], domains: "proxy.golang.org sum.golang.org" },
    PackageTool { programs: &["java"], domains: MAVEN_DOMAINS },
    PackageTool { programs: &["bundle"], domains: "rubygems.org index.rubygems.org" },
    PackageTool { programs: &["composer"], domains: "repo.packagist.org packagist.org" },
    PackageTool { programs: &["dotnet"], domains: "api.nuget.org globalcdn.nuget.org" },
    PackageTool { programs: &["mix"], domains: "repo.hex.pm builds.hex.pm" },
];

/// The path that an entry of these tables stands for.
pub(super) fn expand(entry: &str, home: &str, variables: &Variables) -> String {
    for (name, usual) in FOLDER_VARIABLES {
        if let Some(rest) = paths::below(&format!("${name}"), entry) {
            let named = variables.get(name).or(variables.get(&name.to_ascii_uppercase()));
            let folder = named.map_or_else(|| expand(usual, home, variables), |named| paths::join(home, named));
            return paths::join(&folder, rest);
        }
    }
    paths::join(home, entry)
}

/// Where credentials are usually kept, the package managers' settings included.
pub fn usual_credentials(home: &str, variables: &Variables) -> Vec<String> {
    let credentials = CREDENTIALS.split_whitespace().map(|entry| expand(entry, home, variables));
    credentials.chain(settings_files(home, variables, &[]).into_iter().map(|(path, _)| path)).collect()
}
