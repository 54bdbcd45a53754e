//! The names of files that hold settings, and so may hold keys.

use crate::base::paths;

/// They end the name of a file that shows which settings there are, with harmless values.
pub const EXAMPLE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];

/// `.env` or `.env.*`. It holds keys even where git does not ignore it.
pub fn is_dotenv(path: &str) -> bool {
    let name = paths::file_name(path);
    (name == ".env" || name.starts_with(".env.")) && is_environment_file(path)
}

/// Also `*.env`, `.envrc` and `.dev.vars`, which some projects commit with nothing secret in them.
pub fn is_environment_file(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_example = EXAMPLE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let is_settings =
        name.ends_with(".env") || name == ".envrc" || name.starts_with(".env.") || name.starts_with(".dev.vars");
    // Some people call their virtual environment `.env`.
    is_settings && !is_example && !path.ends_with('/')
}
