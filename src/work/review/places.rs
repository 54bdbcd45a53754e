//! Keeping each finding at its line while the files change.

use crate::base::failure::Result;
use crate::rules::review::Finding;
use crate::rules::review::lines::line_after;
use crate::system::git::Git;

/// The findings' places are those in the tree or commit `from`, and become those in `to`.
pub async fn follow_findings(git: Git<'_>, findings: &mut [Finding], from: &str, to: &str) -> Result<()> {
    if findings.iter().all(|finding| finding.file.is_empty()) {
        return Ok(());
    }
    let old_paths: Vec<String> = findings.iter().map(|finding| finding.file.clone()).collect();
    for file in git.file_sizes(from, to).await? {
        let old_path = file.renamed_from.as_ref().unwrap_or(&file.path);
        if !old_paths.contains(old_path) {
            continue;
        }
        let old = git.read_file(from, old_path).await?.unwrap_or_default();
        let new = git.read_file(to, &file.path).await?.unwrap_or_default();
        for (finding, _) in findings.iter_mut().zip(&old_paths).filter(|(_, path)| *path == old_path) {
            finding.line = line_after(&old, &new, finding.line);
            finding.file.clone_from(&file.path);
        }
    }
    Ok(())
}
