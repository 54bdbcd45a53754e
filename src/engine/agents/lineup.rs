//! Which back end plays which role, and which takes over while a quota is spent.

use std::cell::Cell;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::back_end::{self, BackEnd};
use super::command::UserCommand;
use super::gate::{Closure, Gate};
use super::{CallResult, Fault, Usage};
use crate::base::hosts::BackEndName;
use crate::project::user_config::{self, Casting};
use crate::rules::night::Limits;
use crate::system::process::{self, Output};

/// Those that judge work. `agents.review` casts them all.
pub const REVIEWING_ROLES: [&str; 4] = ["reviewer", "skeptic", "holistic", "resolution-reviewer"];

/// One back end, and how its provider stands.
pub struct Player {
    pub casting: Casting,
    pub back_end: Box<dyn BackEnd>,
    pub gate: Gate,
}

pub struct Lineup {
    /// The first plays every role that has no player of its own.
    players: Vec<Player>,
    by_role: BTreeMap<String, usize>,
    fallback: Cell<Option<usize>>,
    /// Those of the night, which say how much of a subscription to leave for the morning.
    night_limits: Cell<Option<Limits>>,
}

impl Player {
    fn new(casting: Casting, checkout: &str, user: &user_config::Agents) -> Self {
        let back_end = match &casting {
            Casting::BackEnd(name) => back_end::named(*name, checkout, user),
            Casting::Command(line) => Box::new(UserCommand { line: line.clone() }),
        };
        Self { casting, back_end, gate: Gate::default() }
    }

    /// `None` for a command of the user's own.
    pub fn name(&self) -> Option<BackEndName> {
        match self.casting {
            Casting::BackEnd(name) => Some(name),
            Casting::Command(_) => None,
        }
    }

    /// For a report: `Codex`, or with a model that was named `Claude Code (opus)`.
    pub fn describe(&self, model: &str) -> String {
        match self.name() {
            None => "your own command".into(),
            Some(name) if BackEndName::of_model(model) == Some(name) => format!("{} ({model})", name.title()),
            Some(name) => name.title().into(),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.casting == other.casting
    }

    /// What its process came to. The reply is not validated yet.
    pub fn outcome(&self, output: &Output, now: Timestamp) -> CallResult {
        let mut outcome = self.back_end.outcome(output, now);
        if output.timed_out && !matches!(outcome.reply, Err(Fault::Provider(_) | Fault::ModelQuota { .. })) {
            outcome.reply = Err(Fault::Unusable("it ran out of time".into()));
        } else if output.is_flooded() {
            outcome.reply = Err(Fault::Unusable(process::FLOODED.into()));
        }
        outcome
    }
}

impl Lineup {
    /// `checkout` is the user's own.
    pub fn new(main: Casting, checkout: &str, user: &user_config::Agents) -> Self {
        let mut players = vec![Player::new(main, checkout, user)];
        let mut place_of = |casting: &Casting| {
            players.iter().position(|player| player.casting == *casting).unwrap_or_else(|| {
                players.push(Player::new(casting.clone(), checkout, user));
                players.len() - 1
            })
        };
        let mut castings: BTreeMap<&str, &Casting> = BTreeMap::new();
        if let Some(casting) = &user.review {
            castings.extend(REVIEWING_ROLES.map(|role| (role, casting)));
        }
        castings.extend(user.roles.iter().map(|(role, casting)| (role.as_str(), casting)));
        let by_role = castings.into_iter().map(|(role, casting)| (role.to_owned(), place_of(casting))).collect();
        let fallback = user.fallback.as_ref().map(place_of).into();
        Self { players, by_role, fallback, night_limits: Cell::default() }
    }

    pub fn main(&self) -> &Player {
        &self.players[0]
    }

    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// Who plays the role while all is well.
    pub fn first_for(&self, role: &str) -> &Player {
        self.by_role.get(role).map_or(self.main(), |place| &self.players[*place])
    }

    /// Who takes over from `first`, if anyone does.
    pub fn fallback_for(&self, first: &Player) -> Option<&Player> {
        self.fallback.get().map(|place| &self.players[place]).filter(|fallback| !fallback.is(first))
    }

    /// From now on, a spent quota is waited for.
    pub fn dismiss_fallback(&self) {
        self.fallback.set(None);
    }

    /// The fallback also takes over from a subscription whose rest this night leaves for the morning.
    pub fn keep_reserve(&self, limits: Limits) {
        self.night_limits.set(Some(limits));
    }

    /// Who does the work of `first` now, or will be the earlier to do it again.
    pub fn acting_for<'a>(&'a self, first: &'a Player, now: Timestamp) -> &'a Player {
        let Some(fallback) = self.fallback_for(first) else { return first };
        if self.is_reserved(first) {
            return fallback;
        }
        let Some(spent) = first.gate.closure(now).filter(|closure| closure.outage.is_none()) else { return first };
        let serves_sooner = fallback.gate.closure(now).is_none_or(|closure| closure.until < spent.until);
        if serves_sooner && !self.is_reserved(fallback) { fallback } else { first }
    }

    /// While some role has nobody to play it, all agents wait.
    pub fn closure(&self, now: Timestamp) -> Option<Closure> {
        self.acting(now).filter_map(|player| player.gate.closure(now)).max_by_key(|closure| closure.until)
    }

    /// The windows of the subscriptions that are being drawn on.
    pub fn usage(&self, now: Timestamp) -> Vec<Usage> {
        self.acting(now).flat_map(|player| player.gate.usage()).collect()
    }

    /// As [`crate::rules::decisions::recipients::Recipient::duty`] has it.
    pub fn duty_of(&self, player: &Player) -> String {
        if player.is(self.main()) {
            return String::new();
        }
        let mut roles: Vec<&str> = self.by_role.keys().map(String::as_str).collect();
        roles.retain(|role| self.first_for(role).is(player));
        if REVIEWING_ROLES.iter().all(|role| roles.contains(role)) {
            roles.retain(|role| !REVIEWING_ROLES.contains(role));
            roles.insert(0, "reviews");
        }
        let is_fallback = self.fallback_for(self.main()).is_some_and(|fallback| fallback.is(player));
        match (roles.is_empty(), is_fallback) {
            (true, _) => "when a quota is spent".into(),
            (false, true) => format!("for {} and when a quota is spent", roles.join(", ")),
            (false, false) => format!("for {}", roles.join(", ")),
        }
    }

    fn acting(&self, now: Timestamp) -> impl Iterator<Item = &Player> {
        let places = std::iter::once(&0).chain(self.by_role.values());
        places.map(move |place| self.acting_for(&self.players[*place], now))
    }

    fn is_reserved(&self, player: &Player) -> bool {
        let Some(limits) = self.night_limits.get() else { return false };
        player.gate.usage().iter().any(|usage| limits.is_reserved(usage.used, usage.resets.map(Timestamp::as_second)))
    }
}
