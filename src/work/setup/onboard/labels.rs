//! The labels that tickets need on GitHub.

use serde_json::json;

use crate::base::failure::{Failure, Result};
use crate::project::Project;
use crate::rules::config::Labels;
use crate::system::context::Context;
use crate::trackers::github::{GitHub, queue, text_of};

/// Creates those that the project's repository lacks, and returns their names.
pub async fn create_missing(context: &Context, project: &Project, labels: &Labels) -> Result<Vec<String>> {
    let own = [
        (&labels.queue, "0e8a16", "Agreed, and waiting for a run"),
        (&labels.claimed, "fbca04", "A run has claimed this"),
    ];
    let blockers = labels.blockers.iter().map(|name| (name, "b60205", "No run starts on this"));
    let create = async {
        let github = GitHub::for_command(context, project).await?;
        let existing: Vec<String> =
            github.list("labels", "").await?.iter().map(|label| text_of(&label["name"])).collect();
        let mut created = Vec::new();
        for (name, colour, meaning) in own.into_iter().chain(blockers) {
            if !queue::has(&existing, name) && !queue::has(&created, name) {
                github
                    .put("POST", "labels", Some(json!({ "name": name, "color": colour, "description": meaning })))
                    .await?;
                created.push(name.clone());
            }
        }
        Ok(created)
    };
    create.await.map_err(|failure: Failure| {
        Failure::usage(format!("The labels are not complete. {failure} Then run `thirdshift onboard --labels`."))
    })
}
