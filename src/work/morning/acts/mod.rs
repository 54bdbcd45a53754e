//! What a person does with finished work: merge it, send it back, reject it, or restore it.
//!
//! The command line, both hosts and the page all take the same three steps:
//!
//! ```text
//! let preview = acts::preview(context, &act).await?;
//! let person = Person::asked(context, question).await?;
//! let outcome = acts::carry_out(context, &person, &act, &preview.fingerprint).await?;
//! ```

mod items;
mod merge;
mod person;
mod reject;
mod rework;

use futures_util::FutureExt;

use self::items::Items;
pub use self::merge::Merge;
use self::merge::MergePlan;
pub use self::person::Person;
use self::reject::{RejectPlan, RestorePlan};
use self::rework::ReworkPlan;
pub use self::rework::{Comment, Rework, restack_after_rework};
use crate::base::failure::{Failure, Result};
use crate::base::text::sha256;
use crate::engine::workflow::Folder;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::lock::{self, Attempt, Lock};
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate};

/// Each `item` is a key, a title or its start, a branch, or a pull request's address.
pub enum Act {
    Merge(Merge),
    Rework(Rework),
    Reject { item: String, reason: String },
    Restore { item: String },
}

/// What an act would do.
#[derive(Default)]
pub struct Preview {
    pub lines: Vec<String>,
    /// What to ask the person. `None` if there is nothing to do, and `lines` say why.
    pub question: Option<String>,
    /// Some of what was asked for cannot be done.
    pub leaves_some_out: bool,
    /// Covers these words, and the commits that they are about.
    pub fingerprint: String,
}

/// What happened, and what is next.
pub struct Outcome {
    pub lines: Vec<String>,
    /// All that was asked for was done.
    pub is_whole: bool,
    /// The run that now has comments to build. The caller carries it, or detaches it.
    pub to_carry: Option<Folder>,
}

enum Plan {
    Merge(Box<MergePlan>),
    Rework(Box<ReworkPlan>),
    Reject(Box<RejectPlan>),
    Restore(Box<RestorePlan>),
}

/// It changes nothing, but for undoing the half of a merge that a kill has left in the checkout.
pub async fn preview(context: &Context, act: &Act) -> Result<Preview> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    if !context.is_agent() && merge::was_cut_short(&*context.machine, project.require_repository()?).await? {
        take_turn(context, &project).await?.release(&*context.machine).await?;
    }
    Ok(Plan::of(context, &project, act).boxed_local().await?.preview())
}

/// `fingerprint` is that of the preview which the person has seen. If the work has changed since, nothing is done.
pub async fn carry_out(context: &Context, person: &Person, act: &Act, fingerprint: &str) -> Result<Outcome> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    let turn = take_turn(context, &project).await?;
    let outcome = carry_out_alone(context, &project, person, act, fingerprint).boxed_local().await;
    turn.release(&*context.machine).await?;
    outcome
}

/// Groups typed words into names, so that a title needs no quotes. Words that spell out no name stay apart.
pub async fn group_words(context: &Context, words: &[String]) -> Result<Vec<String>> {
    let project = Project::load(&*context.machine, &context.dir).await?;
    let items = Items::read(&*context.machine, project.require_repository()?, Vec::new()).await?;
    Ok(items.group(words))
}

/// The keys of the items that wait for a merge.
pub async fn waiting_keys(context: &Context) -> Result<Vec<String>> {
    let repository = Repository::require(&*context.machine, &context.dir).await?;
    let mut fates = branches::fates(&*context.machine, &repository).await?;
    fates.retain(|(_, fate)| *fate == BranchFate::Waiting);
    Ok(fates.into_iter().map(|(delivered, _)| delivered.key).collect())
}

async fn carry_out_alone(
    context: &Context,
    project: &Project,
    person: &Person,
    act: &Act,
    fingerprint: &str,
) -> Result<Outcome> {
    let plan = Plan::of(context, project, act).boxed_local().await?;
    if plan.preview().fingerprint != fingerprint {
        return Err(
            Failure::usage("The work has changed since you were asked, so nothing was done.").hint("Try again.")
        );
    }
    match plan {
        Plan::Merge(plan) => plan.carry_out(context, project).await,
        Plan::Rework(plan) => plan.carry_out(context, project, person).await,
        Plan::Reject(plan) => plan.carry_out(context, project).await,
        Plan::Restore(plan) => plan.carry_out(context, project).await,
    }
}

/// One act at a time, on a checkout that holds no half of an earlier merge.
async fn take_turn(context: &Context, project: &Project) -> Result<Lock> {
    let machine = &*context.machine;
    let repository = project.require_repository()?;
    let Attempt::Taken(turn) = lock::try_hold(machine, &repository.state("acts.lock")).await? else {
        return Err(Failure::usage("Another merge or rejection is going on here.").hint("Try again when it has ended."));
    };
    if let Err(failure) = merge::undo_unfinished(machine, repository).boxed_local().await {
        turn.release(machine).await?;
        return Err(failure);
    }
    Ok(turn)
}

impl Plan {
    async fn of(context: &Context, project: &Project, act: &Act) -> Result<Self> {
        let items = Items::as_they_stand(context, project).await?;
        Ok(match act {
            Act::Merge(merge) => Self::Merge(MergePlan::of(context, project, &items, merge).await?.into()),
            Act::Rework(rework) => Self::Rework(ReworkPlan::of(context, project, &items, rework).await?.into()),
            Act::Reject { item, reason } => {
                Self::Reject(RejectPlan::of(context, project, &items, item, reason).await?.into())
            }
            Act::Restore { item } => Self::Restore(RestorePlan::of(context, project, &items, item).await?.into()),
        })
    }

    fn preview(&self) -> Preview {
        match self {
            Self::Merge(plan) => plan.preview(),
            Self::Rework(plan) => plan.preview(),
            Self::Reject(plan) => plan.preview(),
            Self::Restore(plan) => plan.preview(),
        }
    }
}

impl Preview {
    fn asking(question: String, lines: Vec<String>, commits: &str) -> Self {
        let fingerprint = sha256(format!("{}\n{commits}", lines.join("\n")).as_bytes())[..16].to_owned();
        Self { lines, question: Some(question), leaves_some_out: false, fingerprint }
    }
}

impl Outcome {
    fn new() -> Self {
        Self { lines: Vec::new(), is_whole: true, to_carry: None }
    }

    fn say(&mut self, line: String) {
        self.lines.push(line);
    }

    fn fall_short(&mut self, line: String) {
        self.is_whole = false;
        self.lines.push(line);
    }
}

/// `"One", "Two"`
fn quoted(titles: &[&str]) -> String {
    crate::base::text::first_few(titles.iter().map(|title| format!("\"{title}\""))).join(", ")
}
