//! `night --restack`

use serde_json::json;

use crate::base::failure::{Exit, Result};
use crate::base::outline::Outline;
use crate::project::Project;
use crate::system::context::Context;
use crate::work::launch::Launch;
use crate::work::night::stacking::{self, RESOLVE, Restack, RestackResult, Restacked};

pub async fn restack(context: &Context, project: &Project, resolving: Option<&Launch>, as_json: bool) -> Result<Exit> {
    let Restack { branches, night } = stacking::restack(context, project, resolving).await?;
    let trial = night.as_ref().and_then(|night| night.trial.as_ref());
    if as_json {
        context.print_json(&json!({ "format": 1, "branches": branches, "trial": trial }));
    } else if branches.is_empty() {
        context.console.out("No delivered branch is waiting for a merge.\n");
    } else {
        let mut outline = Outline::default();
        outline.heading("Restacked");
        branches.iter().for_each(|branch| outline.fact(&branch.branch, &branch.describe()));
        let is_conflicting = |branch: &Restacked| branch.outcome == RestackResult::Left && !branch.conflicts.is_empty();
        let trial_offers_it = trial.is_some_and(|trial| !trial.conflicts.is_empty());
        if resolving.is_none() && !trial_offers_it && branches.iter().any(is_conflicting) {
            outline.fact("For a conflict", RESOLVE);
        }
        night.iter().for_each(|night| night.merging(&mut outline));
        context.console.out(&outline.to_text(context.style()));
    }
    let is_sound = branches.iter().all(|branch| !matches!(branch.outcome, RestackResult::Red | RestackResult::Left));
    Ok(if is_sound && trial.is_none_or(|trial| trial.is_sound()) { Exit::Done } else { Exit::Failed })
}
