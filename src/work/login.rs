//! Asking before a repository's login command runs, for work that has no digest to show it in.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::hosts::BackEndName;
use crate::engine::agents::Agents;
use crate::project::{claude_files, login_commands};
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::system::places::Repository;

/// A person is asked once for each command in a clone. Without their yes it is exit 3.
pub async fn agree_to_commands(context: &Context, checkout: &str, agents: &Agents) -> Result<()> {
    let machine = &*context.machine;
    if agents.recipients().iter().all(|recipient| recipient.back_end != Some(BackEndName::Claude)) {
        return Ok(());
    }
    let settings = claude_files::read(machine, checkout).await?;
    let commands = login_commands::unaccepted(machine, checkout, &settings).await?;
    if commands.is_empty() {
        return Ok(());
    }
    context.console.err("This repository's settings log Claude Code in with a command of their own:\n");
    for command in &commands {
        context.console.err(&format!("  {}\n", exact(&format!("{}: {}", command.title(), command.line))));
    }
    context.only_a_person("let a repository's command run")?;
    let answer = context.console.ask("May agents log in with that?", &["No", "Yes"]).await;
    if !answer.is_some_and(|answer| answer.trim().eq_ignore_ascii_case("yes")) {
        let remedy =
            "Say yes at a terminal or in a session, or copy the key into your own .claude/settings.local.json.";
        return Err(Failure::new(Reason::NotAgreed, "Not agreed, so no agent was started.").hint(remedy));
    }
    login_commands::accept(machine, &Repository::require(machine, checkout).await?, &commands).await
}
