//! Our questions to a person, as forms. A typed answer could be kept from the model only by an error on the screen.
//!
//! A plugin's context cannot open a form, and every client of the server can. So we ask as one.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use futures_channel::oneshot;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::json;
use crate::project::hosts;
use crate::system::files;
use crate::system::host::Bridge;
use crate::system::machine::Machine;

#[derive(Default)]
pub struct Dialogs {
    /// A terminal window with our plugin has shown itself.
    pub has_window: Cell<bool>,
    /// Who waits for each open form, by its id.
    waiting: RefCell<HashMap<String, oneshot::Sender<String>>>,
}

pub enum Way {
    Service(Registration),
    /// A private server tells its address only to the window that started it.
    Window,
}

/// Where the background service tells its clients how to reach it.
#[derive(Deserialize)]
pub struct Registration {
    pid: u32,
    url: String,
    password: String,
}

pub struct Form<'a> {
    pub session: &'a str,
    pub question: &'a str,
    pub options: &'a [&'a str],
}

impl Dialogs {
    /// `None` if no form can be opened.
    pub async fn way(&self, machine: &dyn Machine) -> Option<Way> {
        let text = files::read_text(machine, &(hosts::opencode_state_dir(machine) + "/service.json")).await;
        match json::from_text::<Registration>(text.ok().flatten().unwrap_or_default()) {
            Ok(service) if service.pid == machine.facts().pid => Some(Way::Service(service)),
            _ => self.has_window.get().then_some(Way::Window),
        }
    }

    /// `None` if the form is dismissed.
    pub async fn ask(&self, bridge: &dyn Bridge, way: Way, id: String, form: Form<'_>) -> Option<String> {
        let (sender, answer) = oneshot::channel();
        self.waiting.borrow_mut().insert(id.clone(), sender);
        let body = form.to_json(&id);
        let opened = match way {
            Way::Window => bridge.call("window.form", body).await,
            Way::Service(Registration { url, password, .. }) => {
                let url = format!("{url}/api/session/{}/form", form.session);
                bridge.call("service.post", json!({ "url": url, "password": password, "body": body })).await
            }
        };
        if opened.is_err() {
            self.close(&id, None);
        }
        answer.await.ok()
    }

    pub fn is_ours(&self, form: &str) -> bool {
        self.waiting.borrow().contains_key(form)
    }

    pub fn close(&self, form: &str, answer: Option<String>) {
        if let Some((waiting, answer)) = self.waiting.borrow_mut().remove(form).zip(answer) {
            // It fails only if the command has gone.
            let _ = waiting.send(answer);
        }
    }
}

impl Form<'_> {
    /// As the agent's `question` tool writes one, which every client can draw.
    fn to_json(&self, id: &str) -> Value {
        let mut field = json!({ "key": "q0", "type": "string", "title": "Thirdshift", "description": self.question });
        if !self.options.is_empty() {
            field["options"] = self.options.iter().map(|label| json!({ "value": label, "label": label })).collect();
            field["custom"] = true.into();
        }
        let metadata = json!({ "kind": "question" });
        json!({ "sessionID": self.session, "id": id, "title": "Thirdshift", "metadata": metadata, "fields": [field] })
    }
}
