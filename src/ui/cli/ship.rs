//! `ship --merged`

use serde_json::json;

use crate::base::failure::{Exit, Result};
use crate::project::backlog::BacklogDir;
use crate::system::context::Context;
use crate::work::branches::DeliveredBranch;
use crate::work::ship::{self, Shipped};

pub async fn merged(context: &Context, folder: &BacklogDir, dry_run: bool, as_json: bool) -> Result<Exit> {
    let result = ship::merged(&*context.machine, folder, dry_run).await?;
    if as_json {
        context.print_json(&to_json(&result, dry_run));
    } else {
        context.console.out(&to_text(&result, dry_run));
    }
    Ok(Exit::Done)
}

fn to_json(result: &Shipped, dry_run: bool) -> serde_json::Value {
    let elsewhere: Vec<&str> = result.elsewhere.iter().map(|delivered| &*delivered.title).collect();
    let held: Vec<&str> = result.held.iter().map(|delivered| &*delivered.branch).collect();
    json!({
        "shipped": result.shipped,
        "becameReady": result.became_ready,
        "waiting": result.waiting,
        "elsewhere": elsewhere,
        "held": held,
        "partlyMerged": result.partly_merged,
        "unmatched": result.unmatched,
        "dryRun": dry_run,
    })
}

fn to_text(result: &Shipped, dry_run: bool) -> String {
    let verb = if dry_run { "Would ship" } else { "Shipped" };
    let mut lines: Vec<String> = result.shipped.iter().map(|title| format!("{verb} \"{title}\".")).collect();
    if result.shipped.is_empty() {
        lines.push("No open entry has been merged into this branch.".into());
    }
    for DeliveredBranch { title, into, .. } in &result.elsewhere {
        lines.push(format!("\"{title}\" is merged into {into}. Switch to that or pull it, then ship."));
    }
    for title in &result.partly_merged {
        lines
            .push(format!("Only part of \"{title}\" is merged. If that is all you want, use `thirdshift ship TITLE`."));
    }
    for title in &result.unmatched {
        lines.push(format!(
            "\"{title}\" is merged, but matches no entry. If you rewrote it, use `thirdshift ship TITLE`."
        ));
    }
    if !result.became_ready.is_empty() {
        lines.push(format!("Now ready: {}.", result.became_ready.join("; ")));
    }
    if !result.waiting.is_empty() {
        lines.push(format!("Waiting for a merge: {}.", result.waiting.join(", ")));
    }
    for DeliveredBranch { branch, seen, .. } in &result.held {
        lines.extend(seen.held.iter().map(|why| format!("{branch} is held: {why}")));
    }
    lines.join("\n") + "\n"
}
