//! The rule that only a person acts on finished work. No act can be carried out without a [`Person`].

use crate::base::failure::{Failure, Reason, Result};
use crate::project::Project;
use crate::rules::decisions::{Agreement, Choices, Origin, Terms};
use crate::system::context::{Caller, Context};
use crate::system::machine::Machine;
use crate::work::consent::Agreements;

const WHAT: &str = "merge, send back, reject or restore work";

/// Proof that a person has said yes.
pub struct Person {
    pub(super) origin: Origin,
}

impl Person {
    /// By a terminal's question or a host's. A program that drives a host can send a slash command, but cannot answer.
    pub async fn asked(context: &Context, question: &str) -> Result<Self> {
        context.only_a_person(WHAT)?;
        let origin = match context.session() {
            Some(session) => Origin::Session { id: session.id.clone() },
            None => Origin::Terminal,
        };
        // No comes first, so that a stray Enter on a dialog does nothing.
        match context.console.ask(question, &["No", "Yes"]).await {
            Some(answer) if answer.trim().eq_ignore_ascii_case("yes") => Ok(Self { origin }),
            Some(answer) if answer.trim().eq_ignore_ascii_case("no") => Err(refusal("The answer was no.")),
            Some(_) => Err(refusal("Only a plain yes counts.")),
            None if origin == Origin::Terminal => {
                Err(refusal("There is nobody to ask. Use a terminal, or in a script pass --yes."))
            }
            None => Err(refusal("Nobody answered.")),
        }
    }

    /// For `--yes`.
    pub fn by_flag(context: &Context) -> Result<Self> {
        context.only_a_person(WHAT)?;
        if context.caller != Caller::Process {
            return Err(refusal("--yes is for a person's own terminal and scripts. Leave it out in a session."));
        }
        Ok(Self { origin: Origin::Script })
    }

    /// For a click on the page, whose server has let the request in. `context` is the server's own.
    pub fn at_the_page(context: &Context) -> Result<Self> {
        if context.is_agent() {
            let message = format!("An agent started this server, so it cannot start shifts, or {WHAT}.");
            return Err(Failure::new(Reason::NotAgreed, message).hint("Start `thirdshift preview` yourself."));
        }
        Ok(Self { origin: Origin::Terminal })
    }

    /// A delivery ends its run's agreement. The person's yes to more work renews it.
    pub async fn renew_agreement(
        &self,
        machine: &dyn Machine,
        project: &Project,
        run: &str,
        terms: Terms,
    ) -> Result<()> {
        let origin = self.origin.clone();
        let agreement =
            Agreement { terms, choices: Choices::default(), origin, given_at: machine.now(), started_at: None };
        Agreements::of(machine, project)?.bind(run, agreement).await.map(drop)
    }
}

fn refusal(cause: &str) -> Failure {
    Failure::new(Reason::NotAgreed, format!("Nothing was done. {cause}"))
}
