//! A new run: its terms, what stands in its way, and a person's yes.

use super::{Admission, Request, earlier};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::one_line;
use crate::engine::sandbox;
use crate::engine::workflow::{Folder, Kind, Liveness};
use crate::project::Project;
use crate::rules::decisions::{Choices, Delivery, Item};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::trackers::github::queue;
use crate::work::consent::{self, About, AgreementStanding, Agreements, Proposal, tickets};
use crate::work::run::delivery::address::ToAddress;
use crate::work::run::delivery::unpushed;
use crate::work::run::{Options, RunJob, RunSummary};
use crate::work::{branches, launch};

/// What a run would do.
pub struct DryRun {
    pub proposal: Proposal,
    pub job: RunJob,
    pub about: About,
    pub is_agreed: bool,
}

pub async fn start(context: &Context, project: &Project, request: &Request, item: Item) -> Result<Admission> {
    let machine = &*context.machine;
    let repository = project.require_repository()?;
    let key = item.key.clone();
    let build_model = request.options.build_model.clone().or(labelled_model(&item));
    let deliver = request.choices.deliver.or(request.addresses_review.then_some(Delivery::Pr));
    let choices = Choices { deliver, ..request.choices.clone() };
    let mut proposal = consent::propose(context, project, vec![item], &choices).await?.remove(0);
    proposal.terms.budget = request.launch.budget(proposal.terms.budget);

    let mut to_address = ToAddress::default();
    if request.addresses_review {
        to_address = ToAddress::read(context, project, &proposal.terms).await?;
        if to_address.ids().is_empty() {
            return Ok(Admission::NothingToAddress { key });
        }
    }
    proposal.warnings.extend(to_address.describe());
    let addresses = to_address.ids();
    let options = Options { build_model, addresses, ..request.options.clone() };
    let mut job = RunJob::freeze(machine, project, proposal.terms.clone(), options).await?;

    let mut fates = branches::fates_and_holds(machine, repository).await?;
    if !request.addresses_review
        && let Some(line) = earlier::already_done(context, project, &job, &mut fates, request.is_dry).await?
    {
        return Ok(Admission::AlreadyDelivered { key, branch: job.branch().into(), line });
    }
    earlier::refuse_obstacle(machine, repository, &fates, &job).await?;

    proposal.warnings.extend(job.plan.iter().map(|(path, _)| format!("It follows your plan, {path}.")));
    let mut agents = request.launch.agents(context, project).await?;
    for model in job.options.build_model.iter().chain(&job.options.review_model) {
        agents.expect_model(machine, model).await?;
    }
    proposal.terms.recipients = agents.recipients().to_vec();
    job.terms.recipients = agents.recipients().to_vec();
    let warnings = Vec::from_iter(unpushed::warning(machine, repository, &job).await?);
    let about = About { warnings, wants_details: request.wants_details, ..launch::about(&agents) };
    if request.is_dry {
        let is_agreed = matches!(consent::standing(context, project, &proposal).await?, AgreementStanding::Agreed(_));
        return Ok(Admission::DryRun(Box::new(DryRun { proposal, job, about, is_agreed })));
    }
    if let Some(refusal) = tickets::refusal(project, &job.terms) {
        return Err(refusal);
    }

    let earlier = RunSummary::latest_for(machine, repository, &key).await?.map(|(folder, _)| folder);
    if let Some(folder) = &earlier {
        refuse_running(machine, folder).await?;
        if is_same_work(machine, project, folder, &job).await? {
            return request.launch.resume(context, Kind::Run, &folder.id).await.map(Admission::Admitted);
        }
    }

    sandbox::probe(machine, project, &job.terms.routine).await?;
    let holder = launch::provisional_holder(machine);
    let accept = request.accept.as_deref();
    let question = consent::Request { proposals: vec![proposal], work: &holder, accept, about: &about };
    job.terms = consent::require(context, project, question).await?.remove(0);
    let enlisted = job.enlist(machine, project, &holder, agents.host(), context.session().cloned()).await;
    let agreements = Agreements::of(machine, project)?;
    agreements.release(&holder, &key).await?;
    let folder = enlisted?;
    if request.addresses_review {
        to_address.into_orders().save(machine, &folder).await?;
    }
    if let Some(earlier) = earlier {
        agreements.release(&earlier.id, &key).await?;
    }
    context.console.err(&format!("{}: {}\n", folder.id, one_line(&job.terms.item.title)));
    Ok(Admission::Admitted(folder))
}

/// A ticket's label may name its builders' model.
fn labelled_model(item: &Item) -> Option<String> {
    let labels = &tickets::listing(item)?.labels;
    ["opus", "sonnet"].into_iter().find(|model| queue::has(labels, model)).map(Into::into)
}

async fn refuse_running(machine: &dyn Machine, folder: &Folder) -> Result<()> {
    let state = folder.state(machine).await?;
    if folder.standing(machine, &state).await? == Liveness::Running {
        let message = format!("{0} is already working on this. `thirdshift stop {0}` ends it.", folder.id);
        return Err(Failure::new(Reason::ClaimedElsewhere, message));
    }
    Ok(())
}

/// Whether the run in `folder` still holds an agreement to this job's terms, and has its options.
async fn is_same_work(machine: &dyn Machine, project: &Project, folder: &Folder, job: &RunJob) -> Result<bool> {
    let held = Agreements::of(machine, project)?.held(&folder.id, &job.terms.item.key).await;
    let has_same_terms = held.is_ok_and(|held| job.terms.changes_since(&held).is_empty());
    Ok(has_same_terms && folder.input::<RunJob>(machine).await?.options == job.options)
}
