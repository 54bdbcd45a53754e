//! What the review screen reads: the items, and each one's diff, transcripts and screenshots.

use rustc_hash::FxHashSet;
use serde::Serialize;
use tsify::Tsify;

use super::Server;
use super::acting::ActProgress;
use super::reply::{self, Reply};
use super::routes::Call;
use crate::base::failure::Result;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::morning::{self, ItemReport, Report, Standing};

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
struct ReviewModel {
    /// One for each key. Those to merge come first, in merge order.
    items: Vec<ItemReport>,
    /// Why this page cannot act, if it cannot.
    refusal: Option<String>,
    /// The last act that was asked of this server.
    act: Option<ActProgress>,
}

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
struct ItemDiff {
    /// The commit that it leads to.
    head: Option<String>,
    patch: String,
}

pub async fn list(server: &Server, call: &Call<'_>) -> Reply {
    // It is read first, so that the items are never older than the outcome beside them.
    let act = server.acting.progress();
    let Report { mut items, runs, .. } = Report::gather(&server.context, None).await?;
    let is_latest = |item: &ItemReport| {
        runs.iter().rfind(|run| run.summary.key == item.key).is_none_or(|run| run.folder.id == item.run)
    };
    items.retain(|item| {
        let has_work = !item.key.is_empty() && !item.run.is_empty();
        has_work && (item.standing == Standing::ToMerge || is_latest(item))
    });
    let mut keys = FxHashSet::default();
    items.retain(|item| keys.insert(item.key.clone()));
    let refusal = call.person(&server.context).err().map(|failure| failure.to_string());
    Ok(reply::json(&ReviewModel { items, refusal, act }))
}

pub async fn diff(context: &Context, call: &Call<'_>) -> Reply {
    let (repository, item) = named_item(context, call).await?;
    let patch = morning::diff(&*context.machine, &repository, &item).await?;
    Ok(reply::json(&ItemDiff { head: item.head, patch }))
}

pub async fn transcript(context: &Context, call: &Call<'_>) -> Reply {
    let (repository, item) = named_item(context, call).await?;
    Ok(reply::json(&morning::transcript(&*context.machine, &repository, &item, &call.decoded("name")).await?))
}

pub async fn screenshot(context: &Context, call: &Call<'_>) -> Reply {
    let (repository, item) = named_item(context, call).await?;
    let image = morning::screenshot(&*context.machine, &repository, &item, &call.decoded("name")).await?;
    Ok(reply::bytes(image.media_type, image.bytes))
}

async fn named_item(context: &Context, call: &Call<'_>) -> Result<(Repository, ItemReport)> {
    let repository = Repository::require(&*context.machine, &context.dir).await?;
    let item = morning::find_item(&*context.machine, &repository, &call.decoded("run")).await?;
    Ok((repository, item))
}
