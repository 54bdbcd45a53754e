//! Work that a person has merged here and not pushed. Once it has shipped, nothing puts it beneath a pull request.

use crate::base::failure::Result;
use crate::base::text::{first_few, one_line};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::shipped;
use crate::work::run::RunJob;

pub async fn warning(machine: &dyn Machine, repository: &Repository, job: &RunJob) -> Result<Option<String>> {
    if job.terms.destination.remote().is_none() {
        return Ok(None);
    }
    let base = &job.terms.base;
    let mut titles = shipped::titles_beyond(machine, repository, &base.commit).await?;
    titles.retain(|title| *title != one_line(&job.terms.item.title));
    let names = first_few(titles.into_iter()).join(", ");
    Ok((!names.is_empty()).then(|| {
        format!("{} lacks work that you have merged here ({names}). If the new work needs it, push first.", base.name)
    }))
}
