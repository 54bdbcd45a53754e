//! The labels that tickets need on GitHub.

use crate::base::failure::{Failure, Result};
use crate::project::Project;
use crate::rules::config::Labels;
use crate::system::context::Context;
use crate::trackers::github::{GitHub, NewLabel, queue};

/// Creates those that the project's repository lacks, and returns their names.
pub async fn create_missing(context: &Context, project: &Project, labels: &Labels) -> Result<Vec<String>> {
    create(context, project, labels).await.map_err(|failure| {
        Failure::usage(format!("The labels are not complete. {failure}"))
            .hint("Then run `thirdshift onboard --labels`.")
    })
}

async fn create(context: &Context, project: &Project, labels: &Labels) -> Result<Vec<String>> {
    let mut wanted = vec![
        NewLabel { name: &labels.queue, color: "0e8a16", description: "Agreed, and waiting for a run" },
        NewLabel { name: &labels.claimed, color: "fbca04", description: "A run has claimed this" },
    ];
    for name in &labels.blockers {
        wanted.push(NewLabel { name, color: "b60205", description: "No run starts on this" });
    }
    let github = GitHub::for_command(context, project).await?;
    let existing = github.labels().await?;
    let mut created = Vec::new();
    for label in wanted {
        if !queue::has(&existing, label.name) && !queue::has(&created, label.name) {
            github.create_label(&label).await?;
            created.push(label.name.to_owned());
        }
    }
    Ok(created)
}
