//! Codex's app server, behind `js/codex/driver.ts`.
//!
//! `codex exec` would not do: it tells its tokens only at its end, and its own tools can read the user's credentials.
//! So a session gets no access to the machine at all, and tools of ours in place of its own.

mod events;
pub mod guard;
mod orders;
mod price;
mod schema;
pub mod session;
mod survey;
mod tools;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;

use self::events::SpendingMeter;
use self::orders::CodexOrders;
use self::session::{Purpose, Task};
use self::survey::Survey;
use super::back_end::{BackEnd, Meter};
use super::{Call, CallResult, Usage};
use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::project::user_config::{self, Price};
use crate::rules::decisions::recipients::Recipient;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Machine};
use crate::system::process::Output;

pub struct Codex {
    checkout: String,
    /// Whether the user lets agents spend paid credits once their plan's limit is reached.
    may_use_extra: bool,
    prices: BTreeMap<String, Price>,
    latest_survey: RefCell<Option<Rc<Survey>>>,
}

impl Codex {
    pub fn new(checkout: &str, user: &user_config::Agents) -> Self {
        Self {
            checkout: checkout.into(),
            may_use_extra: user.extra_usage,
            prices: user.prices.clone(),
            latest_survey: RefCell::default(),
        }
    }

    async fn survey(&self, machine: &dyn Machine) -> Result<Rc<Survey>> {
        let survey = Rc::new(Survey::take(machine, &self.checkout).await?);
        self.latest_survey.replace(Some(survey.clone()));
        Ok(survey)
    }
}

#[async_trait(?Send)]
impl BackEnd for Codex {
    async fn recipient(&self, machine: &dyn Machine, _: &str) -> Result<Recipient> {
        Ok(self.survey(machine).await?.recipient(self.may_use_extra))
    }

    async fn missing_login(&self, machine: &dyn Machine) -> Option<String> {
        let lacks_login = self.survey(machine).await.ok()?.lacks_login();
        lacks_login.then(|| "Codex is not logged in. Run `codex login`.".into())
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        // A try starts by checking its recipient, so this one is seconds old.
        let latest = self.latest_survey.borrow().clone();
        let survey = match latest {
            Some(survey) => survey,
            None => self.survey(machine).await?,
        };
        let is_foreign = Tier::named(model).is_some() || BackEndName::of_model(model) == Some(BackEndName::Claude);
        let model = if is_foreign { survey.default_model() } else { Some(model) };
        let task = Task {
            thread: orders::thread(call, &survey, &self.checkout, model),
            turn: orders::turn(call),
            price: price::of(model.unwrap_or_default(), &self.prices),
            usd: call.usd,
        };
        let tools = tools::orders(machine, call, &self.checkout);
        Ok(CodexOrders::new(&Purpose::Work(task), Some(tools)).command(machine.facts(), &self.checkout))
    }

    fn meter(&self, _: &Call) -> Box<dyn Meter> {
        Box::new(SpendingMeter::new(self.may_use_extra))
    }

    fn outcome(&self, output: &Output, _: Timestamp) -> CallResult {
        events::outcome(output, self.may_use_extra)
    }

    fn spent_until(&self, usage: &[Usage]) -> Option<Timestamp> {
        events::last_reset_of_full(usage).filter(|_| !self.may_use_extra)
    }
}
