//! opencode 1. A slash command is a message there, and only an exception from a hook keeps it from the model.

mod client;
mod message;
mod replies;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use jiff::SignedDuration;
use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

use self::client::Client;
use self::message::{Message, parts_of};
use super::api::{Api, Toast};
use super::at_work::Sender;
use super::events::Event;
use super::{Handling, Opencode};
use crate::system::context::descends_from_an_agent;
use crate::system::host::Bridge;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;

/// Nothing tells when a window has shown its own toast, so ours is sent after each of these pauses.
const PAUSES_BEFORE_TOAST: [SignedDuration; 2] = [SignedDuration::from_millis(150), SignedDuration::from_secs(1)];
/// A message can reach us this long after the program that sent it has ended.
const MESSAGE_DELAY: SignedDuration = SignedDuration::from_secs(2);

pub struct Opencode1 {
    pub common: Opencode,
    client: Rc<Client>,
    /// By session: the slash command whose message comes next. Only that message says which agent the person chose.
    commands: RefCell<HashMap<String, SlashCommand>>,
}

struct SlashCommand {
    name: String,
    arguments: String,
}

/// What becomes of a user message.
#[derive(Default, Serialize, Tsify)]
pub struct MessageHandling {
    /// We have answered it, and the model is not to.
    pub handled: bool,
    /// Text parts to add to it.
    #[tsify(type = "Record<string, unknown>[]")]
    pub parts: Vec<Value>,
}

impl Opencode1 {
    pub fn new(machine: Rc<dyn Machine>, bridge: Rc<dyn Bridge>, tasks: Tasks, dir: String) -> Self {
        let client = Rc::new(Client::new(bridge));
        Self { common: Opencode::new(machine, client.clone(), tasks, dir), client, commands: RefCell::default() }
    }

    pub fn event(&self, mut event: Event) {
        if let Event::Replied(reply) = &mut event
            && self.sender(SignedDuration::ZERO) != Sender::Person
        {
            reply.answers.clear();
        }
        self.common.event(event);
    }

    /// Who is behind what was sent at most `delay` ago.
    fn sender(&self, delay: SignedDuration) -> Sender {
        let machine = &*self.common.plugin.machine;
        if descends_from_an_agent(machine) {
            Sender::Agent
        } else if self.common.agents.since(machine.now() - delay) {
            Sender::Unclear
        } else {
            Sender::Person
        }
    }

    pub fn before_command(&self, session: String, name: String, arguments: String) {
        self.commands.borrow_mut().insert(session, SlashCommand { name, arguments });
    }

    pub async fn message(&self, message: Message) -> MessageHandling {
        if message.is_ours() {
            return MessageHandling::default();
        }
        let session = &message.message.session_id;
        let command = self.commands.borrow_mut().remove(session);
        self.client.note_speaker(&message.message);
        let is_typed = command.is_none();
        let sender = self.sender(if is_typed { MESSAGE_DELAY } else { SignedDuration::ZERO });
        let handling = match command {
            Some(SlashCommand { name, arguments }) => self.common.command(session, &name, &arguments, sender).await,
            None => self.common.typed(session, &message.typed_text(), sender).await,
        };
        match handling {
            Handling::NotOurs => MessageHandling::default(),
            Handling::Joined(note) => MessageHandling { handled: false, parts: parts_of(note) },
            Handling::Answered => {
                if is_typed && !self.common.adapter.holds_notes(session) {
                    self.replace_error_toast();
                }
                MessageHandling { handled: true, parts: Vec::new() }
            }
        }
    }

    /// A window says "Failed to send prompt" of an answer that we kept from the model. It shows one toast at a time.
    fn replace_error_toast(&self) {
        let client = self.client.clone();
        let machine = self.common.plugin.machine.clone();
        self.common.plugin.tasks.spawn(async move {
            for pause in PAUSES_BEFORE_TOAST {
                machine.sleep(pause).await;
                client.toast(Toast::passing("Your answer was taken.")).await;
            }
        });
    }
}
