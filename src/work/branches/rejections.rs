//! Learning that a pull request was merged or closed. Its delivery keeps the answer, so `ready` need never ask.

use super::{BranchFate, DeliveredBranch};
use crate::base::failure::Result;
use crate::project::Project;
use crate::system::context::Context;
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::Pull;
use crate::work::branches;

/// Brings the fates of pull requests up to date, and if it `may_write`, their deliveries. Where GitHub cannot be read, it
/// says so and what was known stands.
pub async fn look_for(
    context: &Context,
    project: &Project,
    fates: &mut [(DeliveredBranch, BranchFate)],
    may_write: bool,
) -> Result<()> {
    let mut github = None;
    for (delivered, fate) in fates.iter_mut().filter(|(_, fate)| !matches!(fate, BranchFate::Merged(_))) {
        let Some(number) = delivered.url.as_deref().and_then(Pull::number_in) else { continue };
        let pull = async {
            match &github {
                Some(github) => github,
                None => &*github.insert(GitHub::for_command(context, project).await?),
            }
            .pull(number)
            .await
        };
        match pull.await {
            Ok(pull) => {
                let standing = match pull {
                    Pull { is_open: false, is_merged: false, .. } => branches::Pull::Rejected,
                    Pull { is_merged: true, base, .. } if delivered.into == format!("origin/{base}") => {
                        branches::Pull::Merged
                    }
                    // Merged into the pull request beneath it, it still waits with that one.
                    _ => branches::Pull::Open,
                };
                let has_changed = std::mem::replace(&mut delivered.pull, standing) != standing;
                *fate = delivered.fate_on_record();
                if may_write && has_changed {
                    delivered.save(&*context.machine, project.require_repository()?).await?;
                }
            }
            Err(failure) => {
                let cause = failure;
                context.console.err(&format!("warning: Cannot tell whether #{number} is still open. {cause}\n"));
            }
        }
    }
    Ok(())
}
