//! Who is behind what reaches the service. Our plugin in a terminal window announces all that its person sends.

use std::cell::RefCell;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Input, Opencode2};
use crate::system::context::AGENT_SHELL_VARIABLES;
use crate::ui::plugins::opencode::at_work::Sender;

/// What has not arrived this long after its announcement has failed on the way.
const ANNOUNCEMENT_LIFE: SignedDuration = SignedDuration::from_secs(30);

/// A message, a slash command or the answer to a form.
#[derive(PartialEq)]
pub struct Words {
    pub session: String,
    /// The command's name or the form's id. A message has none.
    pub name: String,
    pub content: Value,
}

#[derive(Default)]
pub struct Announcements(RefCell<Vec<Announcement>>);

struct Announcement {
    words: Words,
    expires: Timestamp,
}

impl Announcements {
    /// Each one vouches once.
    fn take(&self, words: &Words, now: Timestamp) -> bool {
        let mut all = self.0.borrow_mut();
        all.retain(|announcement| announcement.expires > now);
        let found = all.iter().position(|announcement| announcement.words == *words);
        found.map(|at| all.remove(at)).is_some()
    }
}

impl Words {
    pub(super) fn typed(input: &Input) -> Self {
        Self { session: input.session.clone(), name: input.name.clone(), content: input.text.trim().into() }
    }
}

impl Opencode2 {
    pub(super) fn window_sends(&self, input: &Input) {
        let is_agents_window = input.variables.iter().any(|name| AGENT_SHELL_VARIABLES.contains(&name.as_str()));
        if is_agents_window {
            return;
        }
        let mut words = Words::typed(input);
        if input.answer.is_object() {
            words.content = input.answer.clone();
        }
        let expires = self.common.plugin.machine.now() + ANNOUNCEMENT_LIFE;
        self.announcements.0.borrow_mut().push(Announcement { words, expires });
    }

    pub(super) async fn sender_of(&self, words: Words) -> Sender {
        if self.announcements.take(&words, self.common.plugin.machine.now()) {
            return Sender::Person;
        }
        if self.is_agents_server || self.shells.is_one_driving_opencode() {
            return Sender::Agent;
        }
        if self.is_agent_at_work() || self.is_agent_at_work_in_any_folder().await {
            return Sender::Unclear;
        }
        Sender::Person
    }

    pub(super) fn is_agent_at_work(&self) -> bool {
        self.common.agents.since(self.common.plugin.machine.now())
    }

    /// Each folder has a core of its own, which hears only of that folder's tool calls.
    async fn is_agent_at_work_in_any_folder(&self) -> bool {
        let answers = self.client.call("folders.hook", json!("roll-call")).await.unwrap_or_default();
        answers.as_array().into_iter().flatten().any(|answer| answer["is_agent_at_work"] == true)
    }
}
