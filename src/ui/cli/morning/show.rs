//! `show`: one item in full, with its diff or what its agents did.

use clap::Args;

use crate::base::failure::Result;
use crate::base::outline::Outline;
use crate::base::style::Style;
use crate::base::text::{count, printable};
use crate::rules::review::patch::FILE_START;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::morning::{self, ItemReport};
use crate::work::run::report::Detail;
use crate::work::upkeep::TRANSCRIPT_DAYS;

#[derive(Args)]
pub struct ShowArgs {
    /// Its key, branch, title or pull request, or the id of a run
    #[arg(required = true)]
    item: Vec<String>,
    /// Add its diff
    #[arg(long)]
    diff: bool,
    /// Add what each agent was asked, said and ran
    #[arg(long)]
    transcript: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub async fn show(context: &Context, args: ShowArgs) -> Result<()> {
    let machine = &*context.machine;
    let repository = Repository::require(machine, &context.dir).await?;
    let item = morning::find_item(machine, &repository, &args.item.join(" ")).await?;
    let diff = if args.diff { Some(morning::diff(machine, &repository, &item).await?) } else { None };
    let mut transcripts = Vec::new();
    for transcript in item.transcripts.iter().filter(|_| args.transcript) {
        transcripts.push(morning::transcript(machine, &repository, &item, &transcript.name).await?);
    }
    if args.json {
        context.print_json(&to_json(&item, diff, transcripts));
        return Ok(());
    }
    let style = context.style();
    context.console.out(&card(&item, args.transcript).to_text(style));
    if let Some(diff) = diff {
        context.console.out(&coloured(&printable(&diff), style));
    }
    if args.transcript {
        context.console.out(&under_headings(&item, &transcripts, style));
    }
    Ok(())
}

fn card(item: &ItemReport, has_transcripts: bool) -> Outline {
    let mut out = Outline::default();
    item.outline_alone(&mut out, Detail::Full);
    item.outline_screenshots(&mut out);
    if !has_transcripts && !item.transcripts.is_empty() {
        let command = format!("`thirdshift show {} --transcript`", item.run);
        out.fact(&count(item.transcripts.len(), "transcript"), &command);
    }
    out.mark_code();
    out
}

fn to_json(item: &ItemReport, diff: Option<String>, transcripts: Vec<String>) -> serde_json::Value {
    let mut json = serde_json::json!(item);
    if let Some(diff) = diff {
        json["diff"] = diff.into();
    }
    for (at, text) in transcripts.into_iter().enumerate() {
        json["transcripts"][at]["text"] = text.into();
    }
    json
}

fn coloured(diff: &str, style: Style) -> String {
    if diff.is_empty() {
        return "\nIt has changed no file.\n".into();
    }
    let mut text = String::from("\n");
    let mut is_in_header = false;
    for line in diff.split_terminator('\n') {
        is_in_header = line.starts_with(FILE_START) || is_in_header && !line.starts_with("@@");
        text += &match line.chars().next() {
            _ if is_in_header => style.bold(line),
            Some('+') => style.green(line),
            Some('-') => style.red(line),
            Some('@') => style.dim(line),
            _ => line.into(),
        };
        text.push('\n');
    }
    text
}

fn under_headings(item: &ItemReport, texts: &[String], style: Style) -> String {
    if texts.is_empty() {
        return format!("\nIt has no transcript. They are kept for {TRANSCRIPT_DAYS} days, and 0.1.0 kept none.\n");
    }
    let mut all = String::new();
    for (at, (transcript, text)) in item.transcripts.iter().zip(texts).enumerate() {
        let heading = format!("Transcript {} of {}: the {}", at + 1, texts.len(), transcript.role);
        all += &format!("\n{}\n\n{}\n", style.bold(&heading), printable(text.trim_end()));
    }
    all
}
