//! What must be settled about Claude Code's login while the person is still here.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::hosts::{BackEndName, HostName};
use crate::engine::agents::Agents;
use crate::project::{claude_files, login_commands};
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::system::places::Repository;

/// A session may work on a token that agents do not get, as under the desktop app.
pub async fn require_outside_session(context: &Context, agents: &Agents) -> Result<()> {
    let main = agents.lineup.main();
    let is_in_claude = context.session().is_some_and(|session| session.host == HostName::Claude);
    if !is_in_claude || main.name() != Some(BackEndName::Claude) {
        return Ok(());
    }
    if main.back_end.missing_login(&*context.machine).await.is_none() {
        return Ok(());
    }
    let cause =
        "Agents would not be logged in: Claude Code keeps this session's token from the programs that it starts.";
    let remedy = "Store a login with /login or `claude auth login`.";
    Err(Failure::usage(cause).hint(remedy))
}

/// For work that has no digest to show a repository's commands in. A person is asked once for each command in a clone. Without their yes it is exit 3.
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
    if !context.confirms("May agents log in with that?").await {
        let remedy =
            "Say yes at a terminal or in a session, or copy the key into your own .claude/settings.local.json.";
        return Err(Failure::new(Reason::NotAgreed, "Not agreed, so no agent was started.").hint(remedy));
    }
    login_commands::accept(machine, &Repository::require(machine, checkout).await?, &commands).await
}
