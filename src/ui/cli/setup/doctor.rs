//! `doctor`

use clap::Args;

use crate::base::failure::{Exit, Result};
use crate::base::hosts::HostName;
use crate::base::text::count;
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::work::setup::doctor::{self, Status};

#[derive(Args)]
pub struct DoctorArgs {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub async fn doctor(context: &Context, args: DoctorArgs) -> Result<Exit> {
    let is_mod = context.session().is_some_and(|session| session.host == HostName::Claude);
    let findings = doctor::examine(&*context.machine, &context.dir, is_mod).await;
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
