//! Work that a person has merged here and not pushed. Once it has shipped, nothing puts it beneath a pull request.

use crate::base::failure::Result;
use crate::base::paths;
use crate::system::git::{ChangeKind, Git};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::run::RunJob;

/// Every kind of merge brings the work's record, so the records tell what the job's base lacks.
pub async fn warning(machine: &dyn Machine, repository: &Repository, job: &RunJob) -> Result<Option<String>> {
    if job.terms.destination.remote().is_none() {
        return Ok(None);
    }
    let git = Git::new(machine, &repository.root);
    let Some(head) = git.head_commit().await? else { return Ok(None) };
    let own = job.record_path();
    let base = &job.terms.base;
    let folder_of = |path: &str| path.strip_suffix(paths::file_name(path)).map(str::to_owned);
    let is_other_record =
        |path: &str| path != own && path.ends_with("-decisions.md") && folder_of(path) == folder_of(&own);
    let mut added = git.changes(&base.commit, &head).await?;
    added.retain(|change| change.kind == ChangeKind::Added && is_other_record(&change.path));
    let names = added.iter().map(|change| paths::file_name(&change.path).to_owned());
    let names = crate::base::text::first_few(names).join(", ");
    Ok((!names.is_empty()).then(|| {
        format!("{} lacks work that you have merged here ({names}). If the new work needs it, push first.", base.name)
    }))
}
