//! Secrets: those that we know by where they came from, and those that only their shape gives away.

mod data;
mod encodings;
mod index;
mod known;
mod names;
mod plain;
mod shapes;
mod values;

pub use self::known::{Secrets, WITHHELD_MARK};
pub use self::names::{EXAMPLE_ENDINGS, is_dotenv, is_environment_file};
pub use self::shapes::{secrets, without_random_words};

/// What stands in a log, a prompt or a post where a secret was.
pub const MARK: &str = "[redacted]";
