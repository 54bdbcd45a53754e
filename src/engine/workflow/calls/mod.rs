//! Getting a valid reply from a fresh agent, within the budget.

mod attempt;
mod limits;
mod recipients;
mod secrets;
mod waiting;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::attempt::{Miss, MissKind};
use self::waiting::Patience;
use super::Run;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::json;
use crate::base::quota;
use crate::engine::agents::purse::LEAST_SHARE_USD;
use crate::engine::agents::{Player, Request, schema_of};

const TRIES: u32 = 3;
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(15);

/// What must hold before every try of every call, such as an agreement or a claim.
#[async_trait::async_trait(?Send)]
pub trait Guard {
    async fn check(&self, run: &Run) -> Result<()>;
}

/// What the tries so far have taught the next.
struct Lessons {
    /// What was wrong with the last reply.
    correction: Option<String>,
    /// A smaller share of the money is not worth starting with.
    least_usd: f64,
}

/// What all tries of one call have in common.
struct Question<'a> {
    /// With the prefix of the run's scope.
    key: String,
    request: &'a Request,
    schema: Value,
    /// Says what is wrong with a reply.
    validate: &'a dyn Fn(&Value) -> Result<(), String>,
}

impl Run {
    pub fn guard_with(&self, guard: std::rc::Rc<dyn Guard>) {
        self.shared.guard.replace(Some(guard));
    }

    /// The reply of a fresh agent, paid for once under this key. `validate` says what is wrong with a reply that
    /// has the right shape, and the next of three tries is told.
    ///
    /// # Errors
    /// By exit: `Failed` if no try gave a usable reply; `BudgetSpent` at a limit or the end time; `Usage` if the
    /// host is missing or needs a login, or the provider stays down; `Interrupted` or `Terminated` on a stop. None
    /// of them is recorded, so a resume asks again: a workflow that goes on without the reply makes that choice
    /// inside a [`Self::step`].
    pub async fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        key: &str,
        request: &Request,
        validate: impl Fn(&T) -> Result<(), String>,
    ) -> Result<T> {
        if self.recorded::<T>(key)?.is_none() {
            let validate = &|reply: &Value| {
                let reply = json::from_value(reply).map_err(|error| error.to_string())?;
                validate(&reply)
            };
            let request = &self.without_secrets(request);
            self.obtain(&Question { key: self.key(key), request, schema: schema_of::<T>(), validate }).await?;
        }
        Ok(self.recorded(key)?.expect("a valid reply is journalled"))
    }

    /// One try by this player, with no waiting, to see whether it works. Returns why it gave no reply, if it gave none.
    pub async fn try_player(&self, key: &str, player: &Player, request: &Request, usd: f64) -> Result<Option<String>> {
        let schema = serde_json::json!({
            "type": "object",
            "properties": { "note": { "type": "string" } },
            "required": ["note"],
        });
        let question = Question { key: self.key(key), request, schema, validate: &|_| Ok(()) };
        self.check_recipient(player, request).await?;
        Ok(self.try_once(&question, player, None, usd).await?.map(|miss| miss.cause))
    }

    /// Tries until a valid reply is journalled.
    async fn obtain(&self, question: &Question<'_>) -> Result<()> {
        let mut patience = Patience::default();
        let mut lessons = Lessons { correction: None, least_usd: LEAST_SHARE_USD };
        let mut failures = 0;
        loop {
            let turn = self.wait_for_turn(question.request, lessons.least_usd, &mut patience).await?;
            let usd = turn.funds.usd;
            let player = turn.player;
            self.check_guard().await?;
            self.check_recipient(player, question.request).await?;
            let missed = self.try_once(question, player, lessons.correction.as_deref(), usd).await?;
            let Some(Miss { kind, cause }) = missed else { return Ok(()) };
            drop(turn);
            if kind != MissKind::Outage {
                patience.provider_is_up();
            }
            match kind {
                MissKind::Outage | MissKind::Quota { .. } => continue,
                // An editor goes on from its edits. A reader starts over, and gets no further with the same sum.
                MissKind::ShareSpent => {
                    if !question.request.tools.edits() {
                        lessons.least_usd = 2.0 * usd;
                    }
                    continue;
                }
                MissKind::ModelQuota { .. } => {
                    if !self.agents().playing(question.request, self.machine().now()).is(player) {
                        continue;
                    }
                    let spent = Failure::new(Reason::ModelQuotaSpent, format!("{cause}."));
                    return Err(spent.hint("`reviewers.tierMap` in the project's config can name another model."));
                }
                MissKind::NeedsPerson => {
                    let lineup = &self.agents().lineup;
                    // The back end that it stood in for is still worth waiting for.
                    if !lineup.first_for(&question.request.role).is(player) {
                        lineup.dismiss_fallback();
                        continue;
                    }
                    let refused = Failure::new(Reason::LoginRefused, format!("The provider refused: {cause}."));
                    return Err(refused.hint("Check your login and billing."));
                }
                MissKind::BadReply | MissKind::BadRequest => failures += 1,
            }
            self.allowance()?;
            if failures == TRIES {
                let role = &question.request.role;
                return Err(Failure::failed(format!("The {role} gave no usable reply in {TRIES} tries: {cause}.")));
            }
            if kind == MissKind::BadReply {
                lessons.correction = Some(cause);
            } else {
                let pause = quota::backoff(failures, FIRST_PAUSE, self.machine().random());
                self.unless_stopped(self.machine().sleep(pause)).await?;
            }
        }
    }

    async fn check_guard(&self) -> Result<()> {
        let guard = self.shared.guard.borrow().clone();
        match guard {
            Some(guard) => guard.check(&self.unscoped()).await,
            None => Ok(()),
        }
    }
}
