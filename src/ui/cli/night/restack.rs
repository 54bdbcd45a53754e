//! `night --restack`

use serde_json::json;

use crate::base::failure::{Exit, Result};
use crate::base::outline::Outline;
use crate::project::Project;
use crate::system::context::Context;
use crate::work::night::restack::{self, RestackResult, Restacked};
use crate::work::night::{proof, request};

pub async fn restack(context: &Context, project: &Project, as_json: bool) -> Result<Exit> {
    let repository = project.require_repository()?;
    request::refuse_second(context, repository, "").await?;
    let work = async |run: &_| restack::restack(run, repository).await;
    let (branches, night) = Box::pin(proof::errand(context, project, work)).await?;
    let trial = night.as_ref().and_then(|night| night.trial.as_ref());
    if as_json {
        context.print_json(&json!({ "format": 1, "branches": branches, "trial": trial }));
    } else if branches.is_empty() {
        context.console.out("No delivered branch is waiting for a merge.\n");
    } else {
        let mut outline = Outline::default();
        outline.heading("Restacked");
        branches.iter().for_each(|branch| outline.fact(&branch.branch, &describe(branch)));
        night.iter().for_each(|night| night.merging(&mut outline));
        context.console.out(&outline.to_text(context.style()));
    }
    let is_sound =
        branches.iter().all(|branch| matches!(branch.outcome, RestackResult::Green | RestackResult::Unchanged));
    Ok(if is_sound && trial.is_none_or(|trial| trial.is_sound()) { Exit::Done } else { Exit::Failed })
}

fn describe(Restacked { outcome, before, detail, .. }: &Restacked) -> String {
    let before = before.get(..10).unwrap_or(before);
    match outcome {
        RestackResult::Unchanged => "on top already".into(),
        RestackResult::Green => format!("rebased from {before}, and the checks pass"),
        RestackResult::Red => format!("rebased from {before}, and {detail}"),
        RestackResult::Left => format!("left as it was: {detail}"),
    }
}
