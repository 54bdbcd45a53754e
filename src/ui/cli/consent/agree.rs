//! `agree`

use clap::Args;
use serde_json::json;

use crate::base::failure::{Exit, Failure, Result};
use crate::base::text::{dollars, one_line};
use crate::project::Project;
use crate::rules::decisions::{Choices, Item, Origin, digest};
use crate::system::context::Context;
use crate::work::consent::{self, About, AgreementStanding, Agreements, Proposal, items, tickets};
use crate::work::launch::{self, Launch};

#[derive(Args)]
pub struct AgreeArgs {
    /// A backlog entry, a spec file, a draft or a ticket [default: that of the session's last intake]
    item: Vec<String>,
    #[command(flatten)]
    choices: Choices,
    /// The most that it may cost, in US dollars [default: 25]
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_usd: Option<f64>,
    /// Withdraw the agreement, also from work that has started
    #[arg(long, conflicts_with_all = ["show", "json"])]
    revoke: bool,
    /// Show every term in the digest, not only the main ones
    #[arg(long)]
    details: bool,
    /// Print the detailed digest and whether it is agreed, and ask nothing
    #[arg(long)]
    show: bool,
    /// Like --show, as JSON
    #[arg(long)]
    json: bool,
}

pub async fn agree(context: &Context, args: AgreeArgs) -> Result<Exit> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    let typed = args.item.join(" ");
    if args.revoke {
        return revoke(context, &project, typed.trim()).await;
    }
    let item = find(context, &project, typed.trim()).await?;
    let is_on_ticket = tickets::carries_agreement(&project, &item);
    let choices = Choices { max_cost: args.max_usd, ..args.choices };
    let mut proposals = consent::propose(context, &project, vec![item], &choices).await?;
    match Launch::default().agents(context, &project).await {
        Ok(agents) => proposals[0].terms.recipients = agents.recipients().to_vec(),
        // A ticket may be queued, and any digest read, on a machine that has no back end.
        Err(_) if is_on_ticket || args.show || args.json => {}
        Err(failure) => return Err(failure),
    }
    if is_on_ticket && !args.json && !args.show {
        tickets::require_agreeable(&project, &proposals[0].terms.item)?;
        let note = "A yes posts the record on the ticket and queues it. Anyone with write access can then run it.";
        proposals[0].warnings.push(note.into());
    }
    let proposal = &proposals[0];
    let standing = consent::standing(context, &project, &proposals[0]).await?;
    if args.json
        || args.show
        || matches!(standing, AgreementStanding::Agreed(_)) && context.session().is_some() && !is_on_ticket
    {
        show(context, proposal, &standing, args.json);
        return Ok(Exit::Done);
    }
    let about = About { wants_details: args.details, ..about_of(proposal) };
    let reach = match consent::agree(context, &project, &proposals, &about).await? {
        _ if is_on_ticket => "It is queued, and `thirdshift run` or `thirdshift night` can start it from any clone",
        Origin::Session { .. } => "/thirdshift:run or /thirdshift:night can start it from this session",
        _ => "For 12 hours, `thirdshift run` or `thirdshift night` can start it from a terminal",
    };
    context.console.out(&format!("Agreed: \"{}\". {reach}.\n", one_line(&proposal.terms.item.title)));
    Ok(Exit::Done)
}

async fn find(context: &Context, project: &Project, typed: &str) -> Result<Item> {
    if !typed.is_empty() {
        return items::find(context, project, typed).await;
    }
    let missing =
        || Failure::usage("Name a backlog entry or a spec file.").hint("`thirdshift ready` lists the entries.");
    items::latest(context, project).await?.ok_or_else(missing)
}

fn about_of(proposal: &Proposal) -> About {
    About { agents: launch::describe(&proposal.terms.recipients), ..About::default() }
}

fn show(context: &Context, proposal: &Proposal, standing: &AgreementStanding, as_json: bool) {
    let Proposal { terms, left_behind, warnings, .. } = proposal;
    let is_agreed = matches!(standing, AgreementStanding::Agreed(_));
    let why = if let AgreementStanding::Lapsed(why) = standing { Some(why.as_str()) } else { None };
    if as_json {
        return context.print_json(&json!({
            "agreed": is_agreed,
            "lapsed": why,
            "fingerprint": terms.fingerprint(),
            "terms": terms,
            "leftBehind": left_behind,
            "warnings": warnings,
        }));
    }
    let verdict = if is_agreed { "This is agreed, and can start from here." } else { "This is not agreed." };
    let text = digest::detailed(&[proposal], &about_of(proposal)) + why.unwrap_or_default();
    context.console.out(&format!("{text}{verdict}\n"));
}

/// It goes by the agreements as well as by the checkout: the item may have been renamed or deleted since.
async fn revoke(context: &Context, project: &Project, typed: &str) -> Result<Exit> {
    let store = Agreements::of(&*context.machine, project)?;
    let agreed = store.agreed_items().await?;
    let is_named =
        |item: &&Item| [&item.key, item.argument(), &item.title].iter().any(|name| name.eq_ignore_ascii_case(typed));
    let mut named: Vec<Item> = agreed.iter().filter(is_named).cloned().collect();
    if named.is_empty() {
        named.push(find(context, project, typed).await.map_err(|failure| {
            let keys: Vec<&str> = agreed.iter().map(|item| item.key.as_str()).collect();
            let known =
                if keys.is_empty() { "Nothing is agreed.".into() } else { format!("Agreed: {}.", keys.join(", ")) };
            Failure::usage(format!("{failure}\n{known}"))
        })?);
    }
    for item in named {
        let title = one_line(&item.title);
        let (stood, work) = store.revoke(&item.key).await?;
        let is_on_ticket = item.github_issue().is_some() && project.config.tracker.writes != Some(false);
        let was_queued = is_on_ticket && tickets::dequeue(context, project, &item).await?;
        context.console.out(&match (stood || was_queued, work) {
            (false, work) if work.is_empty() => format!("\"{title}\" was not agreed.\n"),
            (_, work) if work.is_empty() => format!("Withdrew the agreement to \"{title}\".\n"),
            (_, work) => format!("Withdrew the agreement to \"{title}\", also from {}.\n", work.join(", ")),
        });
    }
    Ok(Exit::Done)
}
