//! Work that a person has merged here and not pushed. Once it has shipped, nothing puts it beneath a pull request.

use crate::base::failure::Result;
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::run::RunJob;

/// Every kind of merge brings the work's record, so the records tell what the job's base lacks.
pub async fn warning(machine: &dyn Machine, repository: &Repository, job: &RunJob) -> Result<Option<String>> {
    if job.terms.destination.remote().is_none() {
        return Ok(None);
    }
    let (own, base) = (job.record_path(), &job.terms.base);
    let records = format!(":(glob){}*-decisions.md", own.trim_end_matches(paths::file_name(&own)));
    let added = ["diff-tree", "-r", "--name-only", "--diff-filter=A", &base.commit, "HEAD", "--", &records];
    let added = Git::new(machine, &repository.root).query(&added).await?.unwrap_or_default();
    let names = added.lines().filter(|path| *path != own).map(|path| paths::file_name(path).to_owned());
    let names = crate::base::text::first_few(names).join(", ");
    Ok((!names.is_empty()).then(|| {
        format!("{} lacks work that you have merged here ({names}). If the new work needs it, push first.", base.name)
    }))
}
