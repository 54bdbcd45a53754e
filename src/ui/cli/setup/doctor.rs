//! `doctor`

use clap::Args;

use crate::base::failure::{Exit, Result};
use crate::base::hosts::{BackEndName, HostName};
use crate::base::text::count;
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::ui::cli::workflow::back_end_names;
use crate::work::launch::{self, Launch};
use crate::work::setup::doctor::{self, Finding, Status};

#[derive(Args)]
pub struct DoctorArgs {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also try each back end with one real call, which costs at most $0.50
    #[arg(long)]
    probe: bool,
    /// The back end to check for [default: this session's, else the one that a run would use]
    #[arg(long, value_parser = back_end_names())]
    host: Option<BackEndName>,
}

pub async fn doctor(context: &Context, args: DoctorArgs) -> Result<Exit> {
    let is_mod = context.session().is_some_and(|session| session.host == HostName::Claude);
    let wanted = Launch { host: args.host, ..Launch::default() }.wanted_host(context);
    if args.probe {
        launch::refuse_in_agent(context)?;
        context.only_a_person("pay for a probe")?;
    }
    let mut findings = doctor::examine(&*context.machine, &context.dir, is_mod, wanted).await;
    if args.probe {
        match Box::pin(doctor::probe(context, wanted)).await {
            Ok(probed) => findings.extend(probed),
            Err(failure) if matches!(failure.exit(), Exit::Interrupted | Exit::Terminated) => return Err(failure),
            Err(failure) => findings.push(Finding::broken_file("probe", failure)),
        }
    } else {
        let most = doctor::MOST_USD;
        let offer = format!("not run; `thirdshift doctor --probe` tries each back end, for at most ${most:.2} each");
        findings.push(Finding::note("probe", offer));
    }
    let problems = findings.iter().filter(|finding| matches!(finding.status, Status::Fail | Status::Unknown)).count();
    let exit = if problems == 0 { Exit::Done } else { Exit::Failed };
    if args.json {
        context.print_json(&serde_json::json!({ "ok": problems == 0, "findings": findings }));
        return Ok(exit);
    }
    let style = context.style();
    let mut text = String::new();
    for finding in &findings {
        let status = match finding.status {
            Status::Ok => style.green("ok     "),
            Status::Note => style.dim("note   "),
            Status::Warn => style.yellow("warn   "),
            Status::Fail => style.red("FAIL   "),
            Status::Unknown => style.red("UNKNOWN"),
        };
        text += &format!("{status} {:<12} {}\n", finding.topic, exact(&finding.detail));
        text.extend(finding.fix.iter().map(|fix| format!("{:21}Fix: {}\n", "", exact(fix))));
    }
    text += &if problems == 0 { "No problems.\n".into() } else { format!("{}.\n", count(problems, "problem")) };
    context.console.out(&text);
    Ok(exit)
}
