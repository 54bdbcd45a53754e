//! Which files are written for people, and not for a program.

use crate::base::paths;

const DOCUMENT_ENDINGS: [&str; 4] = [".md", ".mdx", ".rst", ".adoc"];
/// How the names of text files start that a build reads.
const READ_BY_BUILDS: [&str; 3] = ["CMakeLists", "requirements", "constraints"];

/// Whether it is in a markup language for documents.
pub fn is_document(path: &str) -> bool {
    DOCUMENT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// A document, or plain text.
pub fn is_prose(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_plain_text = name.ends_with(".txt") && !READ_BY_BUILDS.iter().any(|start| name.starts_with(start));
    is_plain_text || is_document(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_file_that_a_build_reads_is_no_prose() {
        assert!(["README.md", "docs/use.adoc", "NOTES.txt"].into_iter().all(is_prose));
        assert!(!["src/md.rs", "lib/CMakeLists.txt", "requirements-dev.txt"].into_iter().any(is_prose));
    }
}
