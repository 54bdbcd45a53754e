//! What a builder may run where the user goes without the sandbox. A list contains nothing, since a check runs any
//! code. It only keeps a confused model from the obvious mistakes.

use super::openings::add_once;

const FILE_COMMANDS: &str = "ls cat head tail wc sort diff grep pwd cd echo true test mkdir touch mv cp rm chmod";
const GIT_READS: &str = "status log diff show blame grep ls-files rev-parse";
const GIT_WRITES: &str = "add am apply branch checkout cherry-pick clean clone commit config fetch gc init merge mv \
    notes pull push rebase reflog remote reset restore revert rm stash submodule switch tag update-index update-ref \
    worktree -c -C";

/// If a check starts with the program, its other ways to run checks and the project's scripts are allowed too.
const RUNNERS: [(&str, &[&str]); 12] = [
    ("npm", &["npm test", "npm t", "npm run", "npx --no-install", "node"]),
    ("pnpm", &["pnpm test", "pnpm run", "pnpm exec", "node"]),
    ("yarn", &["yarn test", "yarn run", "node"]),
    ("bun", &["bun test", "bun run"]),
    ("node", &["node", "npm test", "npm run"]),
    ("uv", &["uv run"]),
    ("poetry", &["poetry run"]),
    ("pytest", &["pytest", "python -m pytest", "python3 -m pytest"]),
    ("cargo", &["cargo test", "cargo check", "cargo build", "cargo clippy", "cargo fmt", "cargo run"]),
    ("go", &["go test", "go vet", "go build", "go run", "gofmt"]),
    ("make", &["make"]),
    ("just", &["just"]),
];

/// The starts of the command lines that are allowed, given those of the checks. With no check there is no shell.
pub fn allowed_without_walls(checks: &[String]) -> Vec<String> {
    // Hosts judge each part of `a && b` alone.
    let parts = checks.iter().flat_map(|line| line.split("&&")).flat_map(|part| part.split([';', '|', '\n']));
    let mut allowed = Vec::new();
    for part in parts.map(str::trim).filter(|part| !part.is_empty()) {
        add_once(&mut allowed, part.to_owned());
        let program = part.split(' ').next();
        let aliases = RUNNERS.iter().filter(|(runner, _)| Some(*runner) == program).flat_map(|(_, aliases)| *aliases);
        aliases.for_each(|alias| add_once(&mut allowed, alias.to_string()));
    }
    if !allowed.is_empty() {
        allowed.extend(FILE_COMMANDS.split_whitespace().map(String::from));
        allowed.extend(GIT_READS.split_whitespace().map(|read| format!("git {read}")));
    }
    allowed
}

/// The starts of those that no rule of the user's allows.
pub fn denied_without_walls() -> Vec<String> {
    GIT_WRITES.split_whitespace().map(|write| format!("git {write}")).chain(["gh".into()]).collect()
}
