//! What CI says against merging a pull request. GitHub itself refuses only for the jobs that a repository requires.

use rustc_hash::FxHashMap;

use crate::base::failure::Result;
use crate::base::text::{first_few, one_line};
use crate::base::together::join_all;
use crate::engine::workflow::Folder;
use crate::project::Project;
use crate::system::context::Context;
use crate::trackers::github::GitHub;
use crate::work::branches::order::Stacked;
use crate::work::run::delivery::ci::Look;
use crate::work::run::summary::CiState;

pub(super) enum Verdict {
    /// Its jobs have passed, or it has none.
    Clear,
    /// With the names of the jobs that fail only with this work.
    Red(String),
    RedAsOnTheBase,
    Unfinished,
    Unknown,
}

/// For the pull requests among `items`, by key.
pub(super) async fn verdicts(
    context: &Context,
    project: &Project,
    items: &[&Stacked],
) -> Result<FxHashMap<String, Verdict>> {
    let pulls: Vec<&Stacked> = items.iter().copied().filter(|stacked| stacked.delivered.url.is_some()).collect();
    if pulls.is_empty() {
        return Ok(FxHashMap::default());
    }
    let repository = project.require_repository()?;
    let github = GitHub::for_command(context, project).await?;
    let with_verdict = async |Stacked { delivered, .. }: &Stacked| {
        let look = Look::at_delivery(&github, &Folder::of(repository, &delivered.run), &delivered.head).await;
        (delivered.key.clone(), look.map_or(Verdict::Unknown, |look| Verdict::of(&look)))
    };
    Ok(join_all(pulls.into_iter().map(&with_verdict)).await.into_iter().collect())
}

impl Verdict {
    fn of(look: &Look) -> Self {
        let failed = first_few(look.own_failures().map(|job| one_line(&job.name)));
        match look.standing().state {
            CiState::Red if !failed.is_empty() => Self::Red(failed.join(", ")),
            CiState::Red if !look.is_pending() => Self::RedAsOnTheBase,
            CiState::Red | CiState::Pending => Self::Unfinished,
            CiState::Green | CiState::None => Self::Clear,
        }
    }
}
