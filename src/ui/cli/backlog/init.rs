//! `init`.

use clap::Args;

use super::edits::{Output, changed_paths};
use super::existing_folder;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::hosts::HostName;
use crate::base::paths;
use crate::base::text::count;
use crate::project::backlog::{BacklogDir, FOLDERS};
use crate::rules::backlog::{Index, Request, Scaffold};
use crate::system::context::{Caller, Context};
use crate::system::files;
use crate::system::git::Git;
use crate::system::places::Repository;

#[derive(Args)]
pub struct InitArgs {
    /// The project [default: the repository's top, else the current folder]
    dir: Option<String>,
    /// Keep the backlog in git [default without a terminal]
    #[arg(long, conflicts_with = "ignore")]
    track: bool,
    /// Keep the backlog out of git
    #[arg(long)]
    ignore: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn init(context: &Context, args: InitArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let output = args.output;
    let start = existing_folder(context, args.dir.as_deref()).await?;
    let repository = Repository::find(machine, &start).await?;
    let found = match args.dir {
        Some(_) => BacklogDir::at(machine, &start).await?,
        None => BacklogDir::find(machine, &start).await?,
    };
    let top = repository.as_ref().filter(|_| args.dir.is_none()).map_or(&start, |repository| &repository.root);
    let folder = match found {
        Some(folder) => folder,
        None => BacklogDir::open(machine, top, FOLDERS[0]).await?,
    };

    let may_ask = !output.dry_run && !output.json && !matches!(context.caller, Caller::Tool(_));
    let ignore = match args.track || args.ignore {
        true => Some(args.ignore),
        false if may_ask && repository.is_some() && !folder.has_indexes() => wants_it_ignored(context).await?,
        false => None,
    };
    let mut missing_folders = Vec::new();
    for name in Scaffold::folders() {
        missing_folders.extend((!files::exists(machine, &folder.path(name)).await?).then(|| name.to_owned()));
    }
    let prefers_agents_file = context.session().is_some_and(|session| session.host == HostName::Opencode);
    let name = paths::file_name(&folder.dir).into();
    let listed = folder.listed_files();
    let scaffold = Scaffold { folder: name, ignore, prefers_agents_file, missing_folders, listed };
    let edit = output.make(context, &folder, &Request::Init(scaffold)).await?;

    let mut summary = String::new();
    for ((file, _), path) in edit.files.iter().zip(changed_paths(context, &folder, &edit)) {
        let verb = if edit.before.text(file).is_some() { "Updated" } else { "Created" };
        summary += &format!("- {verb} {}\n", path.trim_end_matches(".gitkeep"));
    }
    summary += match (edit.files.is_empty(), folder.has_indexes()) {
        (true, _) => "The backlog lacks nothing.\n",
        (false, true) => "",
        (false, false) => "\nAdd the first entry with `thirdshift add feature TITLE`.\n",
    };
    output.show(context, &folder, &edit, &summary)?;
    let is_to_be_tracked = args.track || ignore.is_none() && !folder.has_indexes();
    if is_to_be_tracked && repository.is_some() && !output.dry_run {
        name_ignoring_rule(context, &folder).await;
    }
    if folder.has_indexes() && !output.json && !output.dry_run {
        offer_unwrap(context, &folder, may_ask).await?;
    }
    Ok(Exit::Done)
}

async fn wants_it_ignored(context: &Context) -> Result<Option<bool>> {
    match context.console.ask("Track the backlog in git, or ignore it?", &["track", "ignore"]).await.as_deref() {
        None | Some("" | "track") => Ok(None),
        Some("ignore") => Ok(Some(true)),
        Some(_) => Err(Failure::usage("Nothing was changed.").hint("Run it again and answer track or ignore.")),
    }
}

/// A wider rule such as `.claude/` also hides private files, so it is the user's to narrow.
async fn name_ignoring_rule(context: &Context, folder: &BacklogDir) {
    let name = paths::file_name(&folder.dir);
    let index = folder.path(Index::Features.file());
    let index = format!("{name}/{}", paths::file_name(&index));
    if let Ok(Some(rule)) = Git::inside(&*context.machine, &folder.root).ignoring_rule(&index).await {
        let remedy = format!("Narrow that rule, for example to {name}/settings.local.json.");
        context.console.err(&format!("Git still ignores the backlog, by the rule at {rule}. {remedy}\n"));
    }
}

async fn offer_unwrap(context: &Context, folder: &BacklogDir, may_ask: bool) -> Result<()> {
    let wrapped = folder.preview(&*context.machine, &Request::Unwrap).await.map_or(0, |edit| edit.files.len());
    if wrapped == 0 {
        return Ok(());
    }
    let finding = format!("There is hard-wrapped prose in {}.", count(wrapped, "file"));
    let question = format!("{finding} Put each paragraph on one line?");
    if may_ask && context.console.ask(&question, &["Yes", "No"]).await.as_deref() == Some("Yes") {
        let edit = folder.edit(&*context.machine, &Request::Unwrap).await?;
        context.console.out(&format!("Unwrapped {}.\n", count(edit.files.len(), "file")));
    } else {
        context.console.out(&format!("{finding} `thirdshift lint --fix` unwraps it.\n"));
    }
    Ok(())
}
