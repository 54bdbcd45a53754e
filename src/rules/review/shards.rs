//! Cutting a large artifact into parts that each fit a reviewer. Only secrets are left out.

/// About 30,000 tokens, which leaves a reviewer room to read around the change.
pub const SHARD_BYTES: usize = 120_000;

/// Cuts between files where it can, else between lines. There is always at least one part.
pub fn split(text: &str, limit: usize) -> Vec<String> {
    let mut shards = Vec::new();
    let mut start = 0;
    loop {
        let rest = &text[start..];
        let fits = &rest[..rest.floor_char_boundary(limit)];
        let length = match fits.rfind("\ndiff --git ").or(fits.rfind('\n')) {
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
    let mut is_secret = false;
    let shown = diff.split_inclusive('\n').flat_map(|line| {
        if !line.starts_with("diff --git ") {
            return [if is_secret { "" } else { line }, ""];
        }
        let name = line.trim_end().trim_end_matches('"').rsplit('/').next().unwrap_or_default();
        let is_model = [".example", ".sample", ".template"].iter().any(|end| name.ends_with(end));
        is_secret = (name == ".env" || name.starts_with(".env.")) && !is_model;
        [
            line,
            if is_secret { "(An environment file that git does not ignore. Its contents are withheld.)\n" } else { "" },
        ]
    });
    shown.collect()
}

/// Names the file that a part starts in the middle of.
fn header_for(before: &str, rest: &str) -> String {
    let header = before.lines().rfind(|line| line.starts_with("diff --git "));
    let header = header.filter(|_| !rest.starts_with("diff --git "));
    header.map(|header| format!("{header} (continued)\n")).unwrap_or_default()
}
