//! `ready` as it is nearly always typed, for a core so small that it starts in a few milliseconds.
//!
//! Compiling the argument parser takes longer than resolving most backlogs, so this knows the few plain spellings
//! by sight. It never reports an error: all that it does not answer goes to [`crate::ui::cli::run`].

use super::{locate, ready};
use crate::base::failure::Exit;
use crate::system::context::Context;
use crate::work::branches;

/// Only reads files. With `None` it has printed nothing.
pub async fn plain_ready(context: &Context, words: &[String]) -> Option<Exit> {
    let (dir, as_json) = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ready"] => (None, false),
        ["ready", "--json"] => (None, true),
        ["ready", dir] | ["-C", dir, "ready"] => (Some(dir), false),
        ["ready", "--json", dir] | ["ready", dir, "--json"] | ["-C", dir, "ready", "--json"] => (Some(dir), true),
        _ => return None,
    };
    if dir.is_some_and(|dir| dir.is_empty() || dir.starts_with('-')) {
        return None;
    }
    let machine = &*context.machine;
    let folder = locate(context, dir).await.ok()?;
    if !folder.is_settled() || branches::has_deliveries(machine, &folder.root).await.ok()? {
        return None;
    }
    let start = context.path(dir.filter(|_| words[0] == "-C").unwrap_or("."));
    let backlog = folder.load_settled(machine).await.ok()?;
    ready::show(&Context { dir: start, ..context.clone() }, &folder, backlog, &[], as_json).ok()
}
