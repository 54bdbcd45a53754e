//! All that a run is told, frozen before it starts, and the little that a person may add later.

use serde::{Deserialize, Serialize};

use super::RunSummary;
use super::mending::CiMend;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::hosts::{BackEndName, Session};
use crate::base::paths;
use crate::base::text::one_line;
use crate::engine::workflow::{Folder, Kind, NewRun};
use crate::project::backlog::BacklogDir;
use crate::project::{Project, instructions};
use crate::rules::checks::CheckKind;
use crate::rules::commits::CommitStyle;
use crate::rules::config::Tracker;
use crate::rules::decisions::record::{Decision, Record};
use crate::rules::decisions::{Base, Course, Rigor, Stage, Terms, layout};
use crate::rules::knowledge::{Audience, Knowledge};
use crate::rules::review::{Subject, stamp};
use crate::system::git::{Git, Log};
use crate::system::machine::Machine;
use crate::system::{files, store};
use crate::work::branches::aside;
use crate::work::consent::Agreements;
use crate::work::review::{Brief, Target};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunJob {
    pub terms: Terms,
    pub options: Options,
    /// The user's project, and its path from the top of the worktree.
    pub root: String,
    pub within: String,
    /// The backlog's folder from the top of the worktree.
    pub backlog: Option<String>,
    pub max_rounds: u32,
    pub max_red: u32,
    pub build_seconds: u32,
    pub overlap_checks: bool,
    /// The project's instruction files, and what it says about its docs.
    pub rules: String,
    pub doc_routing: String,
    /// One for each review that the rigor pays for, still without its target and its agreement.
    pub briefs: Vec<Brief>,
    /// A plan that the person wrote for the item: its path from the top of the worktree, and its text.
    pub plan: Option<(String, String)>,
    /// An earlier run left the branch before its build was done.
    pub is_half_built: bool,
    /// The record's place with links resolved, from the top of the worktree.
    record: String,
    #[serde(default)]
    pub tracker: Tracker,
    #[serde(default)]
    pub commit_style: CommitStyle,
    /// Only for a record with design frames.
    #[serde(default)]
    pub design_tokens: String,
    /// [`Terms::content_fingerprint`] of the item's run before this one, if this clone has had one.
    #[serde(default)]
    pub earlier_content: Option<String>,
    /// Why a person rejected the item's earlier attempts.
    #[serde(default)]
    pub rejected_because: Vec<String>,
    /// False in a job that version 0.1.0 froze. Such a run ends as it began: above light rigor with every stage, and
    /// with no proof.
    #[serde(default)]
    pub is_sized: bool,
}

/// What no agreement covers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Start here instead of the agreed base: on the delivered branch of a blocker, which holds that base.
    pub on: Option<Base>,
    /// The keys of the items whose work `on` holds only because of a conflict. This one does not need them.
    pub follows: Vec<String>,
    pub build_model: Option<String>,
    pub review_model: Option<String>,
    /// Why those models were chosen, for the summary.
    pub model_basis: Vec<String>,
    pub allow_red_base: bool,
    /// The ids of the review comments that its orders come from.
    pub addresses: Vec<String>,
}

/// What a person has said since the run began. Change it only while no process has the run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Orders {
    pub max_rounds: Option<u32>,
    pub max_red: Option<u32>,
    pub allow_red_base: bool,
    /// Each is built, checked and reviewed on the next resume. Only ever add to it.
    pub fixes: Vec<String>,
    /// The answers among them, for the record. They have no ids yet.
    pub decisions: Vec<Decision>,
    /// Like `fixes`, but from the pull request's CI, and so no person's word.
    pub ci_mends: Vec<CiMend>,
}

impl RunJob {
    /// It only reads, so a dry run may call it. Exit 2 if the work could never be delivered.
    pub async fn freeze(machine: &dyn Machine, project: &Project, terms: Terms, options: Options) -> Result<Self> {
        let top = &project.require_repository()?.root;
        let config = &project.config;
        let routine = &terms.routine;
        if !routine.allow_unverified && routine.checks.iter().all(|check| check.kind == CheckKind::SetUp) {
            let message = "This project has no checks, so nothing could show that the work is sound. Say how it is \
                           tested, with `thirdshift onboard --set \"test=…\"`, or set commands.NAME.allowUnverified \
                           in .claude/thirdshift.json.";
            return Err(Failure::new(Reason::NoChecks, message));
        }
        super::design::require_renderer(project, &terms)?;
        let briefs = load_briefs(machine, project, terms.rigor).await?;
        let backlog = BacklogDir::find(machine, &project.root).await?.map(|folder| folder.dir);
        let places = backlog.iter().map(|dir| format!("{dir}/plans"));
        let places: Vec<String> = places.chain([paths::join(&project.root, config.plans_dir())]).collect();
        let earlier = RunSummary::latest_for(machine, project.require_repository()?, &terms.item.key).await?;
        let knowledge = Knowledge::load(machine, &project.root).await?;
        let design_tokens = knowledge.texts_for(&Audience::Design).filter(|_| !terms.record.frames.is_empty());
        let earlier_job = match &earlier {
            Some((folder, _)) => folder.input::<Self>(machine).await.ok(),
            None => None,
        };
        let within = paths::below(top, &project.root).unwrap_or_default();
        let record = files::real_place(machine, &paths::join(&project.root, &terms.record_path)).await?;
        let record = paths::below(&machine.real_path(top).await?, &record);
        Ok(Self {
            root: project.root.clone(),
            within: within.into(),
            record: record.map_or_else(|| paths::join(within, &terms.record_path), Into::into),
            backlog: backlog.and_then(|dir| paths::below(top, &dir).map(Into::into)),
            max_rounds: config.run.max_rounds.map_or(3, Into::into),
            max_red: config.run.checks_red_max.map_or(3, Into::into),
            build_seconds: config.run.build_timeout_seconds.unwrap_or(2 * 60 * 60),
            overlap_checks: config.worktree.overlap_checks,
            rules: instructions::load(machine, &project.root).await?,
            doc_routing: knowledge.texts_for(&Audience::Docs).collect(),
            plan: written_plan(machine, top, &places, &terms).await?,
            is_half_built: earlier.is_some_and(|(_, summary)| !summary.is_built),
            tracker: config.tracker.clone(),
            commit_style: commit_style(Git::new(machine, top), &terms.base.commit, config.sign_off).await?,
            design_tokens: design_tokens.collect(),
            earlier_content: earlier_job.map(|job| job.terms.content_fingerprint()),
            rejected_because: aside::reasons(machine, project.require_repository()?, &terms.item.key).await?,
            is_sized: true,
            briefs,
            terms,
            options,
        })
    }

    /// Makes the run's folder, and lets the run hold the agreement that the work `holder` holds.
    pub async fn enlist(
        &self,
        machine: &dyn Machine,
        project: &Project,
        holder: &str,
        agents: Option<BackEndName>,
        session: Option<Session>,
    ) -> Result<Folder> {
        let Terms { item, budget, .. } = &self.terms;
        let new =
            NewRun { kind: Kind::Run, title: &item.title, root: &self.root, budget: *budget, host: agents, session };
        let repository = project.require_repository()?;
        let folder = Folder::create(machine, repository, new, self).await?;
        folder.name_recipients(machine, &self.terms.recipients).await?;
        Agreements::of(machine, project)?.share(holder, &item.key, &folder.id).await?;
        RunSummary::of_job(&folder.id, self).save_first(machine, repository, &folder).await?;
        Ok(folder)
    }

    pub fn base(&self) -> &Base {
        self.options.on.as_ref().unwrap_or(&self.terms.base)
    }

    pub fn title(&self) -> String {
        one_line(&self.terms.item.title)
    }

    /// From the top of the worktree, if the spec is a file of the repository.
    pub fn spec_path(&self) -> Option<&str> {
        self.terms.item.spec.as_ref()?.path.as_deref()
    }

    /// Whether it is the record, the spec or the plan, and so no part of the work. `path` is from the top.
    pub fn is_paper(&self, path: &str) -> bool {
        path == self.record || self.spec_path() == Some(path) || self.plan.as_ref().is_some_and(|(own, _)| own == path)
    }

    /// Of the commit that keeps what an agent had written when the run ended short.
    pub fn unfinished_subject(&self) -> String {
        self.commit_style.subject("chore", &format!("Keep unfinished work on {}", self.title()))
    }

    /// The record in `text`, if that is the agreed one but for its layout and for decisions that were added since.
    pub fn own_record_in(&self, text: &str) -> Option<Record> {
        let agreed = &self.terms.record;
        let is_agreed = |text: &str| layout::canonical(text) == layout::canonical(&agreed.to_markdown());
        if is_agreed(text) {
            return Some(agreed.clone());
        }
        let (record, _) = Record::parse(text);
        let mut at_first = record.clone();
        at_first.decisions.truncate(agreed.decisions.len());
        is_agreed(&at_first.to_markdown()).then_some(record)
    }

    pub fn course(&self) -> Course {
        let Terms { rigor, item, record, .. } = &self.terms;
        if self.is_sized || *rigor == Rigor::Light {
            Course::of(*rigor, item, record)
        } else {
            Course::with_every_stage()
        }
    }

    /// In their order.
    pub fn stages(&self) -> Vec<Stage> {
        let course = self.course();
        Stage::ALL.into_iter().filter(|stage| course.includes(*stage)).collect()
    }

    pub fn branch(&self) -> &str {
        self.terms.destination.branch()
    }

    /// From the top of the worktree.
    pub fn record_path(&self) -> String {
        self.record.clone()
    }

    /// Whether the spec bears this event's stamp for the text that it has now.
    pub fn spec_is_stamped(&self, event: &str) -> bool {
        self.terms.item.spec.as_ref().is_some_and(|spec| {
            let stamps = stamp::read(&spec.text).unwrap_or_default();
            let content = stamp::fingerprint(&spec.text);
            stamps.iter().any(|stamp| stamp.event == event && stamp.content == content)
        })
    }

    /// The stage that the rigor and the stamps start it at, and why. Work on its branch may take it further.
    pub fn first_stage(&self) -> (Stage, String) {
        let is_hardened = self.terms.item.spec.as_ref().is_some_and(|spec| stamp::is_hardened(&spec.text, "spec"));
        let course = self.course();
        let has_every_stage = course.includes(Stage::PlanReview);
        match &self.plan {
            _ if self.terms.rigor == Rigor::Light => (Stage::Build, "the rigor is light".into()),
            Some((path, text)) if stamp::is_hardened(text, "plan") => (Stage::Build, format!("{path} is stamped")),
            Some((path, _)) if has_every_stage => (Stage::PlanReview, format!("{path} has no stamp for its text")),
            Some((path, _)) => (Stage::Build, format!("{path} is your plan")),
            None if has_every_stage && is_hardened => (Stage::Plan, "the spec is stamped".into()),
            None if has_every_stage => (Stage::SpecReview, "nothing is stamped or built yet".into()),
            None => match course.growth.into_iter().next() {
                Some(growth) => (growth.stage, growth.sign),
                None => (Stage::Build, "nothing calls for a spec review or a plan".into()),
            },
        }
    }
}

impl Orders {
    pub async fn load(machine: &dyn Machine, folder: &Folder) -> Result<Self> {
        Ok(store::read(machine, &folder.path("orders.json")).await?.unwrap_or_default())
    }

    pub async fn save(&self, machine: &dyn Machine, folder: &Folder) -> Result<()> {
        store::write(machine, &folder.path("orders.json"), self).await
    }
}

/// At standard rigor, a spec gets one reviewer and a plan none.
async fn load_briefs(machine: &dyn Machine, project: &Project, rigor: Rigor) -> Result<Vec<Brief>> {
    let reviews = match rigor {
        Rigor::Light => vec![(Subject::Code, rigor)],
        Rigor::Standard => vec![(Subject::Spec, Rigor::Light), (Subject::Code, rigor)],
        Rigor::Thorough => vec![(Subject::Spec, rigor), (Subject::Plan, rigor), (Subject::Code, rigor)],
    };
    let mut briefs = Vec::new();
    for (subject, rigor) in reviews {
        let target = Target::Document { path: String::new() };
        briefs.push(Brief::load(machine, project, subject, target, rigor).await?);
    }
    Ok(briefs)
}

async fn commit_style(git: Git<'_>, base: &str, sign_off: Option<bool>) -> Result<CommitStyle> {
    let recent = git.log(Log { limit: Some(40), ..Log::of(base) }).await?;
    let subjects: Vec<&str> =
        recent.iter().filter(|one| one.parents.len() < 2).map(|one| one.subject.as_str()).collect();
    let signs_off = match sign_off {
        Some(ours) => ours,
        None => git.is_on("format.signOff").await?,
    };
    Ok(CommitStyle::of(&subjects, signs_off))
}

/// The newest file that is named after the item or its spec, with or without a date before and `-plan` after.
async fn written_plan(
    machine: &dyn Machine,
    top: &str,
    places: &[String],
    terms: &Terms,
) -> Result<Option<(String, String)>> {
    let bare = |name: &str| {
        let stem = name.strip_suffix(".md")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        Some(stem.trim_end_matches("-plan").trim_end_matches("-design").to_lowercase()).filter(|stem| !stem.is_empty())
    };
    let spec = terms.item.spec.as_ref().and_then(|spec| spec.path.as_deref());
    // The slices of one feature share its breakout, and a plan that is named after it is none of theirs.
    let is_slice = terms.item.title.contains(": ") && !terms.item.entry.is_empty();
    let names =
        [Some(terms.item.key.clone()), spec.filter(|_| !is_slice).and_then(|path| bare(paths::file_name(path)))];
    for place in places {
        for name in files::file_names(machine, place).await?.iter().rev() {
            let path = paths::join(place, name);
            let inside = paths::below(top, &path).unwrap_or(&path);
            if bare(name).is_some_and(|stem| names.contains(&Some(stem))) && Some(inside) != spec {
                return Ok(files::read_text(machine, &path).await?.map(|text| (inside.into(), text)));
            }
        }
    }
    Ok(None)
}
