//! `onboard`

use clap::Args;
use serde_json::{Value, json};

use crate::base::failure::{Exit, Failure, Result};
use crate::base::paths;
use crate::project::user_config::UserConfig;
use crate::project::{CONFIG_FILE, Project};
use crate::rules::config::{Config, TrackerKind};
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::work::consent::shown;
use crate::work::setup::onboard::second_vendor::SecondVendor;
use crate::work::setup::onboard::{Pins, Plan, actions, labels};

#[derive(Args)]
pub struct OnboardArgs {
    /// Write the settings without asking
    #[arg(long, short)]
    yes: bool,
    /// Change a line, such as test="make check". The names include install, lint, typecheck, format and each package's
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Create the missing GitHub labels, without asking
    #[arg(long)]
    labels: bool,
    /// Also write a GitHub Actions workflow that runs the queued tickets
    #[arg(long)]
    actions: bool,
    /// Move the team's pins to this version
    #[arg(long)]
    repin: bool,
    /// Pin a tag of this git repository [default: where your hosts got Thirdshift, unless that is a folder]
    #[arg(long, value_name = "URL")]
    source: Option<String>,
    /// Leave the hosts' settings alone
    #[arg(long, conflicts_with_all = ["repin", "source"])]
    no_pins: bool,
    /// Print the settings and their sources as JSON. Only with --yes does it write
    #[arg(long)]
    json: bool,
    /// Print the config's JSON Schema, and do nothing else
    #[arg(long)]
    schema: bool,
}

pub async fn onboard(context: &Context, args: OnboardArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let console = &context.console;
    if args.schema {
        context.print_json(&Config::json_schema());
        return Ok(Exit::Done);
    }
    let project = Project::load(machine, &context.dir).await?;
    // A person who corrects one command has not asked to set up a team.
    let only_corrects = !args.set.is_empty() && !args.repin && !args.actions && args.source.is_none();
    let pins = Pins { skip: args.no_pins || only_corrects, renew: args.repin, git_url: args.source.clone() };
    let mut plan = Plan::detect(machine, &project, &pins).await?;
    args.set.iter().try_for_each(|change| plan.edit(change))?;
    if args.actions || args.labels {
        plan.choose_github_if_detected()?;
    }
    if args.actions {
        actions::require_fit(&plan.config()?)?;
        actions::require_source(plan.git_package(machine, &project.require_repository()?.root).await?.as_deref())?;
    }
    if args.json {
        let written = if args.yes { write(context, &project, &plan, &args).await? } else { Vec::new() };
        let wants_labels = args.yes && args.labels;
        let created = if wants_labels {
            labels::create_missing(context, &project, &plan.config()?.tracker.labels).await?
        } else {
            Vec::new()
        };
        context.print_json(&json!({ "settings": plan.settings, "written": written, "labels": created }));
        return Ok(Exit::Done);
    }
    console.out(&screen(context, &plan)?);
    if args.actions {
        console.out(&actions::notice(&plan.config()?));
    }
    if !args.yes && !accept_or_edit(context, &mut plan).await? {
        console.out("Nothing was written.\n");
        return Ok(Exit::Failed);
    }
    let written = write(context, &project, &plan, &args).await?;
    let names: Vec<&str> = written.iter().map(|path| relative(&plan, path)).collect();
    console.out(&if names.is_empty() {
        "Nothing needed to change.\n".into()
    } else {
        format!("Wrote {}.\n", names.join(", "))
    });
    if Git::inside(machine, &plan.root).is_ignored(CONFIG_FILE).await? {
        console.out(&format!("git ignores {CONFIG_FILE}, so your team will not get it.\n"));
    }
    let tracker = plan.config()?.tracker;
    if args.labels || tracker.kind == Some(TrackerKind::Github) && tracker.writes != Some(false) {
        let names =
            [&[tracker.labels.queue.clone(), tracker.labels.claimed.clone()][..], &tracker.labels.blockers].concat();
        let question = format!("Create any of these labels that GitHub lacks: {}?", exact(&names.join(", ")));
        if args.labels || !args.yes && console.ask(&question, &["Yes", "No"]).await.as_deref() == Some("Yes") {
            let created = labels::create_missing(context, &project, &tracker.labels).await?;
            let created = if created.is_empty() { "none was missing".into() } else { exact(&created.join(", ")) };
            console.out(&format!("Labels created: {created}.\n"));
        } else {
            console.out("`thirdshift onboard --labels` creates the GitHub labels.\n");
        }
    }
    if !written.is_empty() {
        console.out("What you did not set is detected each time. Commit this if your team is to have it.\n");
    }
    if let Some(offer) = SecondVendor::find(context, &project.root).await? {
        offer_second_vendor(context, &offer, !args.yes && !context.is_agent()).await?;
    }
    Ok(Exit::Done)
}

/// It sends code to one more vendor, so only a person's own yes turns it on.
async fn offer_second_vendor(context: &Context, offer: &SecondVendor, may_ask: bool) -> Result<()> {
    let console = &context.console;
    let path = UserConfig::path(&*context.machine);
    let reviewer = offer.reviewer.title();
    let builder = offer.builder.title();
    let route = exact(&offer.recipient.describe());
    let question = format!("Have {reviewer} review what {builder} builds, in all your projects? {route}.");
    if may_ask && console.ask(&question, &["No", "Yes"]).await.as_deref() == Some("Yes") {
        offer.accept(&*context.machine).await?;
        console.out(&format!("{reviewer} reviews from now on. That is `agents.review` in {path}.\n"));
    } else {
        let name = offer.reviewer.program();
        console.out(&format!(
            "To have {reviewer} review what {builder} builds, set `agents.review` to \"{name}\" in {path}.\n"
        ));
    }
    Ok(())
}

/// Returns the paths of the files that changed.
async fn write(context: &Context, project: &Project, plan: &Plan, args: &OnboardArgs) -> Result<Vec<String>> {
    let machine = &*context.machine;
    let repository = project.require_repository()?;
    let mut written = plan.write(machine).await?;
    let top = &repository.root;
    if let Some(package) = plan.git_package(machine, top).await? {
        let is_new = args.actions && actions::create(machine, top, &plan.root, &package).await?;
        let is_moving = args.repin || args.source.is_some();
        if is_new || actions::repin(machine, top, &package, is_moving).await? {
            written.push(paths::join(top, actions::FILE));
        }
    }
    if !context.is_agent() {
        let checks = Project::load(machine, &plan.root).await?.configured_checks(machine).await?;
        shown::remember(machine, repository, &checks).await?;
    }
    Ok(written)
}

async fn accept_or_edit(context: &Context, plan: &mut Plan) -> Result<bool> {
    loop {
        let question = "Use this? To change a line, answer with it, as in `test = make check`.";
        let nobody = || Failure::usage("Nobody answered, so nothing was written.").hint("Pass --yes to accept this.");
        let answer = context.console.ask(question, &["Yes", "No"]).await.ok_or_else(nobody)?;
        match answer.as_str() {
            "Yes" => return Ok(true),
            "No" => return Ok(false),
            change => match plan.edit(change) {
                Ok(()) => {
                    context.console.use_answer();
                    context.console.out(&screen(context, plan)?);
                }
                // In a session this is the person's next message, which may be about anything.
                Err(_) if context.session().is_some() && !change.contains('=') => return Ok(false),
                Err(failure) => {
                    context.console.use_answer();
                    context.console.err(&format!("{failure}\n"));
                }
            },
        }
    }
}

fn screen(context: &Context, plan: &Plan) -> Result<String> {
    let style = context.style();
    let mut text = format!("{}\n", style.bold(CONFIG_FILE));
    for setting in plan.settings.iter().filter(|setting| setting.name != "packages" || !setting.value.is_null()) {
        let mut lines = lines_of(&setting.value).into_iter();
        let first = lines.next().unwrap_or_else(|| "none".into());
        text +=
            &format!("  {:<10}{first:<32}  {}\n", setting.name, style.dim(&format!("({})", exact(&setting.source))));
        text.extend(lines.map(|line| format!("  {:<10}{line}\n", "")));
    }
    if !plan.has_checks()? {
        text += &format!(
            "  {}\n",
            style.yellow("There is no check, so `run` will refuse to deliver. Set one, such as test.")
        );
    }
    text.extend(
        plan.pins().map(|(path, outcome)| format!("{} {}\n", style.bold(relative(plan, path)), exact(outcome))),
    );
    Ok(text)
}

fn lines_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![exact(text)],
        Value::Array(items) => items.iter().flat_map(lines_of).collect(),
        Value::Object(lane) => lane.get("commands").map(lines_of).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn relative<'a>(plan: &Plan, path: &'a str) -> &'a str {
    paths::below(&plan.root, path).unwrap_or(path)
}
