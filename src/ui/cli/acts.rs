//! `merge`, `rework`, `reject` and `restore`: each says what it would do, asks, and says what happened.

use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;

use super::workflow::RunArgs;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::text::dollars;
use crate::rules::config::MergeMethod;
use crate::system::context::Context;
use crate::work::launch::Launch;
use crate::work::morning::acts::{self, Act, Comment, Merge, Person, Rework};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Merge delivered work, and ship its entry
    Merge(MergeArgs),
    /// Send work back to a builder with your comment
    Rework(ReworkArgs),
    /// Put an item's work aside, so that it can be built anew
    Reject(RejectArgs),
    /// Bring back work that you rejected
    Restore(RestoreArgs),
}

#[derive(Args)]
#[command(group(ArgGroup::new("what").args(["items", "all"]).required(true)))]
pub struct MergeArgs {
    /// Each by its title, key or branch. What it is built on is merged first
    #[arg(value_name = "ITEM")]
    items: Vec<String>,
    /// Merge every item that waits for a merge
    #[arg(long)]
    all: bool,
    /// How to merge [default: the config's, else merge]
    #[arg(long)]
    method: Option<MergeMethod>,
    /// Do not run the checks first, and merge a pull request even if its CI fails
    #[arg(long)]
    no_checks: bool,
    /// Leave the other branches where they are
    #[arg(long)]
    no_restack: bool,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub struct ReworkArgs {
    /// Its title, key or branch
    item: String,
    /// What should change
    comment: Vec<String>,
    /// The place that the comment is about
    #[arg(long, value_name = "FILE[:LINE]")]
    at: Option<String>,
    /// The most dollars for this rework [default: the item's limit]
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_usd: Option<f64>,
    /// The most agent calls for this rework
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_calls: Option<u32>,
    /// The most minutes for this rework
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_minutes: Option<u32>,
    /// Work in the background, and print the id
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub struct RejectArgs {
    /// Its title, key or branch
    item: String,
    /// Why, for the next attempt
    reason: Vec<String>,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub struct RestoreArgs {
    /// Its title, key or branch
    #[arg(required = true)]
    item: Vec<String>,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args, Clone, Copy)]
struct Asking {
    /// Do not ask first. This works only at your own terminal and in your scripts
    #[arg(long, short)]
    yes: bool,
    /// Show what would change, and change nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let mut carrying = RunArgs::default();
        let (act, asking) = match self {
            Self::Merge(args) => (args.act(context).await?, args.asking),
            Self::Rework(args) => {
                carrying.detach = args.detach;
                (args.act(context).await?, args.asking)
            }
            Self::Reject(args) => {
                let (item, reason) = item_and_words(context, &args.item, &args.reason).await?;
                (Act::Reject { item, reason }, args.asking)
            }
            Self::Restore(args) => (Act::Restore { item: args.item.join(" ") }, args.asking),
        };
        carrying.json = asking.json;
        ask_and_carry_out(context, &act, asking, &carrying).await
    }
}

async fn ask_and_carry_out(context: &Context, act: &Act, asking: Asking, carrying: &RunArgs) -> Result<Exit> {
    let preview = acts::preview(context, act).await?;
    let Some(question) = preview.question.as_ref().filter(|_| !asking.dry_run) else {
        let result = ActResult { lines: preview.lines, has_acted: false, is_whole: !preview.leaves_some_out };
        return result.print(context, asking).await;
    };
    context.console.err(&as_text(&preview.lines));
    let person = if asking.yes { Person::by_flag(context)? } else { Person::asked(context, question).await? };
    // A host gives a command only moments before it must answer.
    context.console.carry_on().await;
    let outcome = acts::carry_out(context, &person, act, &preview.fingerprint).await?;
    let Some(folder) = outcome.to_carry else {
        let result = ActResult { lines: outcome.lines, has_acted: true, is_whole: outcome.is_whole };
        return result.print(context, asking).await;
    };
    context.console.err(&as_text(&outcome.lines));
    Box::pin(super::run::carry(context, carrying, folder)).await
}

/// How a command ends that starts no run.
struct ActResult {
    lines: Vec<String>,
    /// False for a dry run, and where there was nothing to do.
    has_acted: bool,
    is_whole: bool,
}

impl ActResult {
    async fn print(self, context: &Context, asking: Asking) -> Result<Exit> {
        if asking.json {
            context.print_json(&json!({
                "format": 1,
                "acted": self.has_acted,
                "complete": self.is_whole,
                "lines": self.lines,
                "waiting": acts::waiting_keys(context).await?,
            }));
        } else {
            context.console.out(&as_text(&self.lines));
        }
        Ok(if self.is_whole { Exit::Done } else { Exit::Failed })
    }
}

impl MergeArgs {
    async fn act(&self, context: &Context) -> Result<Act> {
        Ok(Act::Merge(Merge {
            items: acts::group_words(context, &self.items).await?,
            method: self.method,
            skips_checks: self.no_checks,
            skips_restack: self.no_restack,
        }))
    }
}

impl ReworkArgs {
    async fn act(&self, context: &Context) -> Result<Act> {
        let (item, text) = item_and_words(context, &self.item, &self.comment).await?;
        let mut comment = Comment { text, file: self.at.clone(), line: None };
        if let Some((file, line)) = self.at.as_deref().and_then(|place| place.rsplit_once(':')) {
            let no_line = |_| Failure::usage("--at takes a file, or a file and a line, such as src/sum.js:12.");
            comment.line = Some(line.parse().map_err(no_line)?);
            comment.file = Some(file.into());
        }
        let launch = Launch {
            max_usd: self.max_usd,
            max_calls: self.max_calls,
            max_minutes: self.max_minutes,
            ..Launch::default()
        };
        Ok(Act::Rework(Rework { item, comments: vec![comment], launch }))
    }
}

/// A title that was typed without quotes runs on into `rest`.
async fn item_and_words(context: &Context, first: &str, rest: &[String]) -> Result<(String, String)> {
    let mut groups = acts::group_words(context, &[&[first.to_owned()], rest].concat()).await?;
    let item = groups.remove(0);
    Ok((item, groups.join(" ")))
}

fn as_text(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}
