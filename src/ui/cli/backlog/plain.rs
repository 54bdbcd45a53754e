//! `ready` alone, for a core so small that it starts in a few milliseconds.
//!
//! It never reports an error: all that it does not answer goes to [`crate::ui::cli::run`].

use clap::Parser;

use super::{ReportArgs, locate, ready};
use crate::base::failure::Exit;
use crate::system::context::Context;
use crate::work::branches;

#[derive(Parser)]
enum OnlyCommand {
    Ready(ReportArgs),
}

/// Only reads files. With `None` it has printed nothing.
pub async fn plain_ready(context: &Context, words: &[String]) -> Option<Exit> {
    let command_line = std::iter::once("thirdshift").chain(words.iter().map(String::as_str));
    let OnlyCommand::Ready(args) = OnlyCommand::try_parse_from(command_line).ok()?;
    let machine = &*context.machine;
    let folder = locate(context, args.dir.as_deref()).await.ok()?;
    if !folder.is_settled() || branches::has_deliveries(machine, &folder.root).await.ok()? {
        return None;
    }
    let backlog = folder.load_settled(machine).await.ok()?;
    // The whole program looks for another tool's backlog to offer.
    if backlog.units.is_empty() {
        return None;
    }
    ready::show(context, &folder, backlog, &[], args.json).ok()
}
