//! `queue`: the GitHub tickets that carry the queue label, and whether a run could start on each.

use clap::Args;
use serde_json::json;

use crate::base::failure::{Exit, Result};
use crate::base::text::one_line;
use crate::project::Project;
use crate::system::context::Context;
use crate::work::consent::tickets::{self, Queued};

#[derive(Args)]
pub struct QueueArgs {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub async fn queue(context: &Context, args: QueueArgs) -> Result<Exit> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    let mut all = tickets::queued(context, &project).await?;
    for Queued { item, obstacle } in all.iter_mut().filter(|one| !one.item.blockers.is_empty()) {
        obstacle.get_or_insert_with(|| format!("It waits for {}.", item.blockers.join(", ")));
    }
    if args.json {
        let row =
            |Queued { item, obstacle }: &Queued| json!({ "key": item.key, "title": item.title, "obstacle": obstacle });
        let (ready, held): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.obstacle.is_none());
        let [ready, held] = [ready, held].map(|some| some.into_iter().map(row).collect::<Vec<_>>());
        context.print_json(&json!({ "format": 1, "ready": ready, "held": held }));
    } else if all.is_empty() {
        let label = &project.config.tracker.labels.queue;
        context.console.out(&format!("No open ticket has the label `{label}`. `thirdshift agree N` queues one.\n"));
    } else {
        for Queued { item, obstacle } in &all {
            let standing = obstacle.as_ref().map_or("ready".into(), |why| context.style().dim(&one_line(why)));
            context.console.out(&format!("#{} {}: {standing}\n", item.key, one_line(&item.title)));
        }
    }
    Ok(Exit::Done)
}
