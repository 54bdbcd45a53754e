//! `audit`

use std::rc::Rc;

use clap::Args;
use jiff::Timestamp;
use serde_json::json;

use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::outline::Outline;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::audit::{Auditor, log};

#[derive(Args)]
pub struct AuditArgs {
    /// List every call of this session or run. The start or the end of its id is enough
    id: Option<String>,
    /// Go back this far, such as 3d [default: 7d, or with an id all that is kept]
    #[arg(long, value_name = "SPAN")]
    since: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub async fn audit(context: &Context, auditor: Option<&Rc<Auditor>>, args: AuditArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let span = args.since.as_deref().or(args.id.is_none().then_some("7d"));
    let since = span.map_or(Ok(Timestamp::UNIX_EPOCH), |span| end_time::before(span, machine.now()))?;
    if let Some(auditor) = auditor {
        auditor.flush().await;
    }
    let mut trails = log::read(machine, &Repository::require(machine, &context.dir).await?, since).await?;
    if let Some(id) = &args.id {
        trails.retain(|trail| trail.id.starts_with(id) || trail.id.ends_with(id));
        if trails.len() != 1 {
            let cause = if trails.is_empty() { "No session or run has" } else { "Several have" };
            return Err(
                Failure::usage(format!("{cause} calls under `{id}`.")).hint("`thirdshift audit` lists the ids.")
            );
        }
    }
    if args.json {
        context.print_json(&json!({ "format": 1, "trails": trails }));
        return Ok(Exit::Done);
    }
    let mut outline = Outline::default();
    let zone = machine.time_zone();
    trails.iter().for_each(|trail| trail.outline(&mut outline, machine.now(), &zone));
    context.console.out(&match trails.first() {
        None => "No calls are on record for that time. Your own sessions are audited once the project is onboarded.\n"
            .into(),
        Some(trail) if args.id.is_some() => trail.lines(&zone),
        Some(_) => outline.to_text(context.style()),
    });
    Ok(Exit::Done)
}
