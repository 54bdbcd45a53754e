//! The shifts' routes. The page can start only a plan that it was given, and the server keeps that plan itself.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::reply::{self, Refusal, Reply};
use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::base::text::dollars;
use crate::base::text::{count, one_line};
use crate::base::{end_time, paths};
use crate::project::Project;
use crate::rules::shift::record::Terms;
use crate::rules::shift::report::{ShiftReport, State};
use crate::rules::shift::shift_file::DEFAULT_MAX_TURNS;
use crate::system::context::Context;
use crate::work::shift::arming::{self, Arming};
use crate::work::shift::presence::{self, OpenSession};
use crate::work::shift::{Proposal, Store, overview};

/// A plan that has been on the screen for longer must be read again.
const OFFER_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// A host that has the session open notices a new shift well within this.
const PICK_UP: SignedDuration = SignedDuration::from_secs(30);

/// The plans that pages are showing.
#[derive(Default)]
pub struct Offers(RefCell<Vec<Offer>>);

#[derive(Clone)]
struct Offer {
    id: u32,
    expires: Timestamp,
    is_started: bool,
    /// One for each project.
    proposals: Vec<Proposal>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct ShiftsModel {
    shifts: Vec<ShiftModel>,
    /// Those that are open and not on shift, this project's first.
    sessions: Vec<SessionModel>,
    usual_turns: u32,
}

#[derive(Serialize, Tsify)]
struct ShiftModel {
    session: SessionModel,
    #[tsify(type = r#""working" | "waiting" | "paused" | "orphaned" | "ended""#)]
    state: State,
    standing: String,
    end: String,
    effort: String,
    /// The share of its time that has passed, from 0 to 1.
    passed: f64,
    /// What it has put aside for the person.
    saved: Vec<String>,
}

#[derive(Serialize, Tsify)]
struct SessionModel {
    id: String,
    title: String,
    /// Its host and folder.
    place: String,
}

/// The form, as typed.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ShiftWish {
    sessions: Vec<String>,
    when: String,
    max_turns: String,
    max_cost: String,
    message: String,
    allow_checks: bool,
}

#[derive(Serialize, Tsify)]
struct ShiftPlan {
    id: u32,
    end: String,
    conditions: Vec<String>,
    projects: Vec<ShiftProject>,
}

#[derive(Serialize, Tsify)]
struct ShiftProject {
    root: String,
    sessions: Vec<String>,
    /// Each one's name and command.
    checks: Vec<(String, String)>,
    warnings: Vec<String>,
}

pub async fn list(context: &Context) -> Reply {
    let store = Store::open(context.machine.clone()).await?;
    let shifts = overview::current(&store).await?;
    let mut open = presence::open_sessions(&store).await?;
    let models = shifts.iter().map(|shift| shift_model(context, shift, &open)).collect();
    open.retain(|session| shifts.iter().all(|shift| shift.session != session.id));
    open.order_by_key(|session| session.dir != context.dir && paths::below(&context.dir, &session.dir).is_none());
    let usual_turns = store.shift_file().await?.max_turns.unwrap_or(DEFAULT_MAX_TURNS);
    let sessions = open.iter().map(|session| session_model(context, session)).collect();
    Ok(reply::json(&ShiftsModel { shifts: models, sessions, usual_turns }))
}

/// These sessions, or with none, all.
pub async fn stop(context: &Context, sessions: Vec<String>) -> Reply {
    let stopped = arming::stop(&Store::open(context.machine.clone()).await?, &sessions).await?;
    Ok(reply::json(&arming::describe_stop(&stopped)))
}

impl Offers {
    /// Says what would happen. It arms nothing and runs nothing.
    pub async fn plan(&self, context: &Context, wish: ShiftWish) -> Reply {
        let machine = &*context.machine;
        let store = Store::open(context.machine.clone()).await?;
        let now = machine.now();
        let arming = wish.arming(context, &store).await?;
        let open = presence::open_sessions(&store).await?;
        // "Done" depends on the checks of the session's own project.
        let mut by_root: BTreeMap<String, Vec<&OpenSession>> = BTreeMap::new();
        for id in &wish.sessions {
            let session = still_open(&open, id)?;
            by_root.entry(Project::load(machine, &session.dir).await?.root).or_default().push(session);
        }
        let mut proposals = Vec::new();
        let mut projects = Vec::new();
        for (root, sessions) in by_root {
            let arming = Arming { sessions: sessions.iter().map(|one| one.id.clone()).collect(), ..arming.clone() };
            let proposal =
                Proposal::new(&Context { dir: root.clone(), ..context.clone() }, None, &store, arming).await?;
            projects.push(ShiftProject {
                root: from_home(context, &root),
                sessions: sessions.iter().map(|session| session_model(context, session).title).collect(),
                checks: proposal.checks().collect(),
                warnings: proposal.warnings.clone(),
            });
            proposals.push(proposal);
        }
        let conditions = proposals.first().ok_or(Refusal::new(422, "Tick at least one session."))?.conditions.clone();
        let id = machine.random() as u32;
        let end = end_time::describe(arming.end, now, &machine.time_zone());
        let mut offers = self.0.borrow_mut();
        offers.retain(|offer| offer.expires > now);
        offers.push(Offer { id, expires: arming.end.min(now + OFFER_LIFE), is_started: false, proposals });
        Ok(reply::json(&ShiftPlan { id, end, conditions, projects }))
    }

    /// Arms a plan once, whatever the config says by now. It answers with any new warnings.
    pub async fn start(&self, context: &Context, id: u32) -> Reply {
        let lapsed =
            || Refusal::new(409, "That plan was used or is out of date. Nothing was started: review it again.");
        let offer = self.take(id, |offer| !offer.is_started && offer.expires > context.machine.now());
        let mut offer = offer.ok_or_else(lapsed)?;
        let store = Store::open(context.machine.clone()).await?;
        let open = presence::open_sessions(&store).await?;
        for id in offer.proposals.iter().flat_map(|proposal| &proposal.arming.sessions) {
            still_open(&open, id)?;
        }
        let mut warnings = Vec::new();
        for proposal in &mut offer.proposals {
            let shown = proposal.warnings.len();
            proposal.accept(&store).await?;
            warnings.extend(proposal.warnings.split_off(shown));
        }
        self.0.borrow_mut().push(Offer { is_started: true, ..offer });
        Ok(reply::json(&warnings))
    }

    /// Runs the checks of a plan that was started, once. It answers with a warning for each project that is red.
    pub async fn baseline(&self, context: &Context, id: u32) -> Reply {
        let offer = self.take(id, |offer| offer.is_started).ok_or(Refusal::new(409, "That plan was not started."))?;
        let mut warnings = Vec::new();
        for proposal in &offer.proposals {
            let name = paths::file_name(&proposal.arming.terms.root);
            warnings.extend(proposal.baseline(&*context.machine).await.map(|warning| format!("{name}: {warning}")));
        }
        Ok(reply::json(&warnings))
    }

    fn take(&self, id: u32, is_usable: impl Fn(&Offer) -> bool) -> Option<Offer> {
        let mut offers = self.0.borrow_mut();
        offers.iter().position(|offer| offer.id == id && is_usable(offer)).map(|at| offers.swap_remove(at))
    }
}

impl ShiftWish {
    /// A cap that is left empty is fixed at what the shift file says now, since that is what the plan shows.
    async fn arming(&self, context: &Context, store: &Store) -> Result<Arming> {
        let typed = |field: &str| Some(field.trim().to_owned()).filter(|text| !text.is_empty());
        let when = typed(&self.when).ok_or(Failure::usage("Say when the shift ends, such as 8, 07:30 or 6h."))?;
        let turns = typed(&self.max_turns).map(|text| text.parse::<u32>().ok().filter(|turns| *turns > 0));
        let cost = typed(&self.max_cost).map(|text| dollars(&text));
        let shift_file = store.shift_file().await?;
        let turns = turns.unwrap_or(shift_file.max_turns.or(Some(DEFAULT_MAX_TURNS)));
        let bad_cost = |_| Failure::usage("Write the cap on cost in dollars, such as 20 or 7.50.");
        Ok(Arming {
            sessions: Vec::new(),
            end: end_time::in_words(&when, context.machine.now(), &context.machine.time_zone())?,
            message: typed(&self.message),
            max_turns: Some(turns.ok_or(Failure::usage("Write the cap on turns as a whole number, such as 50."))?),
            max_cost_usd: cost.map(|usd| usd.map_err(bad_cost)).transpose()?.or(shift_file.max_cost_usd),
            terms: Terms { allow_checks: self.allow_checks, ..Terms::default() },
        })
    }
}

fn still_open<'a>(open: &'a [OpenSession], id: &str) -> Result<&'a OpenSession, Refusal> {
    let closed = || Refusal::new(409, &format!("The session {} is no longer open. Nothing was started.", one_line(id)));
    open.iter().find(|session| session.id == id).ok_or_else(closed)
}

fn shift_model(context: &Context, shift: &ShiftReport, open: &[OpenSession]) -> ShiftModel {
    let now = context.machine.now();
    let zone = context.machine.time_zone();
    let known = open.iter().find(|session| session.id == shift.session);
    let (state, standing) = match known {
        Some(_) if shift.state == State::Orphaned && shift.host.is_none() && now < shift.armed_at + PICK_UP => {
            (State::Waiting, "starting".into())
        }
        _ => (shift.state, one_line(&shift.standing)),
    };
    let session = match known {
        Some(session) => session_model(context, session),
        None => SessionModel {
            id: shift.session.clone(),
            title: one_line(shift.title.as_ref().unwrap_or(&shift.session)),
            place: from_home(context, shift.project.as_deref().unwrap_or_default()),
        },
    };
    let whole = shift.end_at.duration_since(shift.armed_at).as_secs_f64().max(1.0);
    ShiftModel {
        session,
        state,
        standing,
        end: end_time::describe(shift.end_at, now, &zone),
        effort: if shift.cost_usd.is_some() { shift.effort() } else { count(shift.turns as usize, "turn") },
        passed: (now.duration_since(shift.armed_at).as_secs_f64() / whole).clamp(0.0, 1.0),
        saved: shift.saved.iter().map(|ask| one_line(&ask.text)).collect(),
    }
}

fn session_model(context: &Context, OpenSession { id, host, title, dir }: &OpenSession) -> SessionModel {
    let title = title.as_deref().map(one_line).filter(|title| !title.is_empty()).unwrap_or_else(|| one_line(id));
    SessionModel { id: id.clone(), title, place: format!("{} in {}", host.title(), from_home(context, dir)) }
}

fn from_home(context: &Context, path: &str) -> String {
    paths::below(&context.machine.facts().home, path).map_or_else(|| path.to_owned(), |below| format!("~/{below}"))
}
