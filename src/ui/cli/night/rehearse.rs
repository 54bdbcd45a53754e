//! `night --rehearse`

use super::NightArgs;
use crate::base::end_time;
use crate::base::failure::{Exit, Result};
use crate::base::outline::Outline;
use crate::base::text::{count, first_few};
use crate::project::Project;
use crate::system::context::Context;
use crate::work::consent::Witness;
use crate::work::night::rehearsal::Rehearsal;
use crate::work::night::request::Request;
use crate::work::setup::correction;

pub async fn rehearse(
    context: &Context,
    witness: Option<&Witness>,
    project: &Project,
    request: &Request,
    args: &NightArgs,
) -> Result<Exit> {
    let rehearsal = Rehearsal::of(context, project, request, args.checks).await?;
    let Rehearsal { now, end, budget, limits, ref choice, .. } = rehearsal;
    let zone = context.machine.time_zone();
    let forecast = rehearsal.forecast();
    let mut stalls = rehearsal.stalls.clone();
    let likely = forecast.order.iter().map(|slot| &choice.entries[slot.task]);
    let unagreed: Vec<_> = likely.filter(|entry| !choice.agreed.contains(&entry.key)).collect();
    let unagreed = (!unagreed.is_empty()).then(|| {
        let which = match unagreed.len() == forecast.order.len() {
            true => String::new(),
            false => format!(" ({})", first_few(unagreed.iter().map(|entry| entry.title.clone())).join(", ")),
        };
        format!("Not agreed yet: {}{which}. The night asks you once.", count(unagreed.len(), "item"))
    });
    // It stalls only a script, which has nobody to ask.
    stalls.extend(unagreed.clone().filter(|_| args.run.json));
    let proved = if args.checks { Some(rehearsal.prove(context, project, request).await?) } else { None };
    stalls.extend(proved.clone().and_then(Result::err).filter(|_| args.run.json));

    if args.run.json {
        let mut json = forecast.to_json(|key| choice.agreed.contains(key));
        json["stalls"] = stalls.into();
        json["proved"] = proved.as_ref().map(Result::is_ok).into();
        context.print_json(&json);
    } else {
        let mut outline = Outline::default();
        let until = end_time::describe(end, now, &zone);
        outline.heading(&format!(
            "Rehearsal: until {until}, at {}, within ${:.2}",
            count(limits.jobs, "job"),
            budget.usd
        ));
        if choice.open().next().is_none() {
            outline.line("There is nothing that a night could work on.");
        }
        forecast.outline(&mut outline, now, &zone);
        if let Some(Ok(())) = proved {
            outline.fact("Proved", "set-up and the checks, in a throwaway worktree");
        }
        unagreed.iter().for_each(|line| outline.line(line));
        outline.list("Would stall", stalls);
        context.console.out(&outline.to_text(context.style()));
    }
    let Some(Err(failure)) = proved else { return Ok(Exit::Done) };
    if !args.run.json {
        context.console.out(&format!("\n{failure}\n"));
        correction::offer(context, witness, &failure, &request.again);
    }
    Ok(Exit::Failed)
}
