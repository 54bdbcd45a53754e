//! Cutting a large artifact into parts that each fit a reviewer. Only secrets are left out.

use super::patch::{self, FILE_START, FileChange};
use crate::base::secrets::is_dotenv;

/// About 30,000 tokens, which leaves a reviewer room to read around the change.
pub const SHARD_BYTES: usize = 120_000;

/// Cuts between files where it can, else between lines. There is always at least one part.
pub fn split(text: &str, limit: usize) -> Vec<String> {
    let mut shards = Vec::new();
    let mut start = 0;
    loop {
        let rest = &text[start..];
        let fits = &rest[..rest.floor_char_boundary(limit)];
        let last_break = fits.rfind(&format!("\n{FILE_START}")).or(fits.rfind('\n'));
        let length = match last_break {
            Some(at) if fits.len() < rest.len() => at + 1,
            _ => fits.len(),
        };
        shards.push(format!("{}{}", header_for(&text[..start], rest), &rest[..length]));
        start += length;
        if start == text.len() {
            return shards;
        }
    }
}

/// A git diff with the lines of environment files left out. They hold keys, and a diff goes to a provider.
pub fn without_secrets(diff: &str) -> String {
    let mut shown = String::with_capacity(diff.len());
    for file in patch::files(diff) {
        if holds_secrets(&file) {
            shown += file.first_line();
            shown += "\n(An environment file that git does not ignore. Its contents are withheld.)\n";
        } else {
            shown += file.text;
        }
    }
    shown
}

fn holds_secrets(file: &FileChange) -> bool {
    match &file.paths {
        Some(paths) => is_dotenv(&paths.old) || is_dotenv(&paths.new),
        None => file.first_line().contains(".env"),
    }
}

/// Names the file that a part starts in the middle of.
fn header_for(before: &str, rest: &str) -> String {
    let header = before.lines().rfind(|line| line.starts_with(FILE_START));
    let header = header.filter(|_| !rest.starts_with(FILE_START));
    header.map(|header| format!("{header} (continued)\n")).unwrap_or_default()
}
