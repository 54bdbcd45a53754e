//! Whether a command may deploy or publish. Nothing that may is taken from a CI workflow: a false alarm only costs
//! us the plainer convention.

use super::tree::matches_any;

/// Anywhere in a word and in any case, as in `bintrayUpload`.
const PARTS: [&str; 8] = ["deploy", "publish", "upload", "push", "sonar", "coveralls", "codecov", "goreleaser"];
/// As whole words, since `--release` and `-c Release` only choose how to build.
const WORDS: &str = "release release-* *-release release.* ship gh-pages twine rsync scp ssh vercel netlify aws gcloud \
    kubectl helm terraform --scan";

/// `text` is a command line, or a script of several.
pub fn is_named_in(text: &str) -> bool {
    let lower_case = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    let mut names = words.filter_map(|word| word.rsplit('/').next()).filter(|name| *name != "--release");
    PARTS.iter().any(|part| lower_case.contains(part)) || names.any(|name| matches_any(WORDS, name))
}
