//! The one gate between an item and unattended work on it.

use super::{Agreements, Proposal, items, shown, tickets};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, count, one_line};
use crate::project::{Project, login_commands};
use crate::rules::decisions::digest::About;
use crate::rules::decisions::recipients;
use crate::rules::decisions::{Agreement, Origin, Terms, digest, fingerprint_of};
use crate::rules::review::stamp::without_stamps;
use crate::system::context::{Caller, Context};

const MOST_CHANGES: usize = 24;

pub struct Request<'a> {
    pub proposals: Vec<Proposal>,
    /// The id of the run or night that the agreements will stay with. Safe as a file name.
    pub work: &'a str,
    /// The value of `--accept`.
    pub accept: Option<&'a str>,
    pub about: &'a About,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AgreementStanding {
    Agreed(Box<Agreement>),
    /// There is an agreement, but it cannot start this work from here. The text says why, with any difference.
    Lapsed(String),
    Absent,
}

/// The agreed terms of every proposal, in order, now held by `request.work`. Those with no standing agreement are
/// put to a person in one digest. Without their yes it is exit 3, and nothing is held.
pub async fn require(context: &Context, project: &Project, request: Request<'_>) -> Result<Vec<Terms>> {
    let Request { proposals, work, accept, about } = request;
    let store = Agreements::of(&*context.machine, project)?;
    let mut standings = Vec::new();
    for proposal in &proposals {
        tickets::refusal(project, &proposal.terms).map_or(Ok(()), Err)?;
        standings.push(if accept.is_some() || about.is_agents_idea {
            AgreementStanding::Absent
        } else {
            standing(context, project, proposal).await?
        });
    }
    let open =
        proposals.iter().zip(&standings).filter(|(_, standing)| !matches!(standing, AgreementStanding::Agreed(_)));
    let origin = match (accept, open.collect::<Vec<_>>()) {
        (Some(given), _) => accepted(context, &proposals, given, about)?,
        (None, open) if open.is_empty() => {
            // Nobody on this machine may have seen a ticket's terms.
            let unseen: Vec<_> =
                proposals.iter().filter(|one| tickets::carries_agreement(project, &one.terms.item)).collect();
            let all: Vec<&Proposal> = proposals.iter().collect();
            let text = if unseen.is_empty() { digest::limits(&all, about) } else { digest::as_asked(&unseen, about) };
            context.console.err(&text);
            Origin::Script
        }
        (None, open) => ask(context, &open, about, &fingerprint_of(proposals.iter().map(|p| &p.terms))).await?,
    };
    let bind_all = async {
        let mut agreements = Vec::new();
        for (proposal, stood) in proposals.iter().zip(standings) {
            agreements.push(match stood {
                // The question may have been open for a long time.
                AgreementStanding::Agreed(_) if standing(context, project, proposal).await? != stood => {
                    let title = one_line(&proposal.terms.item.title);
                    return Err(refusal(format!("The agreement to \"{title}\" was used or withdrawn meanwhile.")));
                }
                AgreementStanding::Agreed(agreement) => refreshed(*agreement, proposal),
                _ => {
                    let repository = project.require_repository()?;
                    shown::remember_routine(&*context.machine, repository, &proposal.terms.routine).await?;
                    given(context, proposal, &origin)
                }
            });
        }
        let mut all = Vec::new();
        for agreement in agreements {
            items::remember(&*context.machine, project, &agreement.terms.item).await?;
            login_commands::accept(&*context.machine, project.require_repository()?, &agreement.terms.routine.login)
                .await?;
            all.push(store.bind(work, agreement).await?);
        }
        Ok(all)
    };
    store.exclusively(bind_all).await
}

/// Asks a person, and leaves the agreements standing for a later `run` or `night`. Returns where they hold.
pub async fn agree(context: &Context, project: &Project, proposals: &[Proposal], about: &About) -> Result<Origin> {
    let mut standings = Vec::new();
    for proposal in proposals {
        standings.push(standing(context, project, proposal).await?);
    }
    let open: Vec<_> = proposals.iter().zip(&standings).collect();
    let origin = ask(context, &open, about, &fingerprint_of(proposals.iter().map(|proposal| &proposal.terms))).await?;
    let store = Agreements::of(&*context.machine, project)?;
    for proposal in proposals {
        shown::remember_routine(&*context.machine, project.require_repository()?, &proposal.terms.routine).await?;
        if tickets::carries_agreement(project, &proposal.terms.item) {
            tickets::enqueue(context, project, proposal).await?
        } else {
            store.put(&given(context, proposal, &origin)).await?
        }
    }
    Ok(origin)
}

/// Whether the proposal could start from here without a question. It changes nothing, so a dry run may ask.
pub async fn standing(context: &Context, project: &Project, proposal: &Proposal) -> Result<AgreementStanding> {
    let item = &proposal.terms.item;
    if tickets::carries_agreement(project, item) {
        return Ok(by_ticket(context, project, proposal));
    }
    let Some(agreement) = Agreements::of(&*context.machine, project)?.standing(&item.key).await? else {
        return Ok(AgreementStanding::Absent);
    };
    let title = one_line(&item.title);
    let changes = proposal.terms.changes_since(&agreement.terms);
    if !changes.is_empty() {
        let shown = changes.iter().take(MOST_CHANGES).map(|line| format!("  {}\n", digest::exact(&clip(line, 2000))));
        let mut text = format!("\"{title}\" has changed since you agreed to it:\n{}", shown.collect::<String>());
        if changes.len() > MOST_CHANGES {
            text += &format!("  and {}\n", count(changes.len() - MOST_CHANGES, "more line"));
        }
        return Ok(AgreementStanding::Lapsed(text));
    }
    if let Some(added) = recipients::unnamed(&proposal.terms.recipients, &agreement.terms.recipients).first() {
        let route = digest::exact(&added.describe());
        return Ok(AgreementStanding::Lapsed(format!(
            "Your earlier yes to \"{title}\" did not cover this: {route}.\n"
        )));
    }
    Ok(match obstacle(context, &agreement) {
        Some(cause) => AgreementStanding::Lapsed(format!("The earlier agreement to \"{title}\" {cause}.\n")),
        None => AgreementStanding::Agreed(Box::new(agreement)),
    })
}

/// A ticket's agreement holds on any machine, for a person or their script.
fn by_ticket(context: &Context, project: &Project, proposal: &Proposal) -> AgreementStanding {
    let was_posted = proposal.terms.item.ticket().and_then(|ticket| ticket.posted()).is_some();
    match tickets::refusal(project, &proposal.terms) {
        Some(_) if !was_posted => AgreementStanding::Absent,
        Some(failure) => AgreementStanding::Lapsed(format!("{}\n", failure)),
        None if context.is_agent() => {
            AgreementStanding::Lapsed("The ticket is queued, but an agent cannot start work on that.\n".into())
        }
        // It is compared with a later reading of itself, so it bears no time.
        None => AgreementStanding::Agreed(Box::new(Agreement {
            given_at: jiff::Timestamp::UNIX_EPOCH,
            ..given(context, proposal, &Origin::Ticket)
        })),
    }
}

pub(super) fn obstacle(context: &Context, agreement: &Agreement) -> Option<&'static str> {
    here(context)
        .map_or(Some("cannot be used from an agent's shell"), |here| agreement.obstacle(&here, context.machine.now()))
}

/// `None` in an agent's shell, where a terminal proves nothing.
fn here(context: &Context) -> Option<Origin> {
    match context.session() {
        Some(session) => Some(Origin::Session { id: session.id.clone() }),
        None => (!context.agent_shell()).then_some(Origin::Terminal),
    }
}

async fn ask(
    context: &Context,
    open: &[(&Proposal, &AgreementStanding)],
    about: &About,
    fingerprint: &str,
) -> Result<Origin> {
    let proposals: Vec<&Proposal> = open.iter().map(|(proposal, _)| *proposal).collect();
    context.console.err(&digest::as_asked(&proposals, about));
    for (_, standing) in open {
        if let AgreementStanding::Lapsed(why) = standing {
            context.console.err(why);
        }
    }
    let Some(origin) = here(context) else {
        return Err(refusal(
            "Only a person can agree, and this is an agent's shell. They can type /thirdshift:agree, or use a terminal.",
        ));
    };
    let what = if proposals.len() == 1 { "this".to_owned() } else { format!("these {} items", proposals.len()) };
    // No comes first, so that a stray Enter on a dialog agrees to nothing.
    match context.console.ask(&format!("Agree to {what}, to be worked on unattended?"), &["No", "Yes"]).await {
        Some(answer) if answer.trim().eq_ignore_ascii_case("yes") => Ok(origin),
        Some(answer) if answer.trim().eq_ignore_ascii_case("no") => Err(refusal("The answer was no.")),
        Some(_) => Err(refusal("Only a plain yes counts. Change the item or its record, and ask again.")),
        None if origin == Origin::Terminal => Err(refusal(format!(
            "There is nobody to ask. Use a terminal, or in a script pass `--accept {fingerprint}` to `run` or `night`."
        ))),
        None => Err(refusal("Nobody answered.")),
    }
}

pub fn require_a_persons_script(context: &Context) -> Result<()> {
    if context.caller != Caller::Process || context.agent_shell() {
        return Err(refusal("`--accept` is for a person's own scripts, not for a session or an agent's shell."));
    }
    Ok(())
}

fn accepted(context: &Context, proposals: &[Proposal], given: &str, about: &About) -> Result<Origin> {
    require_a_persons_script(context)?;
    context.console.err(&digest::detailed(&proposals.iter().collect::<Vec<_>>(), about));
    let wanted = fingerprint_of(proposals.iter().map(|proposal| &proposal.terms));
    if !given.trim().eq_ignore_ascii_case(&wanted) {
        return Err(refusal(format!("The fingerprint is {wanted}, not {}. Read the digest above.", one_line(given))));
    }
    Ok(Origin::Script)
}

fn given(context: &Context, proposal: &Proposal, origin: &Origin) -> Agreement {
    let terms = proposal.terms.clone();
    let choices = proposal.choices.clone();
    Agreement { terms, choices, origin: origin.clone(), given_at: context.machine.now(), started_at: None }
}

/// The snapshot that was agreed to, with the gates and stamps of now.
fn refreshed(mut agreement: Agreement, proposal: &Proposal) -> Agreement {
    let then = &mut agreement.terms.item;
    let now = proposal.terms.item.clone();
    then.blockers = now.blockers;
    then.externals = now.externals;
    if let (Some(then), Some(now)) = (&mut then.spec, now.spec)
        && without_stamps(&then.text) == without_stamps(&now.text)
    {
        *then = now;
    }
    agreement
}

fn refusal(cause: impl std::fmt::Display) -> Failure {
    Failure::new(Reason::NotAgreed, format!("Not agreed. {cause}"))
}
