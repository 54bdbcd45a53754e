//! The session that an agent works in on opencode 2.
//!
//! Whenever its background service starts, it resumes each top session that is in a turn: one that we killed, or even
//! one that still runs. It would do so with the worktree's own config and plugins, outside the walls and the budget.
//! It never resumes a child session, so each agent gets one.

use std::cell::RefCell;

use serde_json::{Value, json};

use super::outcome::last_object;
use super::version;
use crate::base::failure::{Failure, Result};
use crate::base::text;
use crate::system::machine::{Command, Machine};

#[derive(Default)]
pub struct Sessions {
    /// The parents that are known to exist. A child works in its parent's folder, so each folder has one.
    parents: RefCell<Vec<String>>,
}

impl Sessions {
    /// Makes one in the working folder of `opencode`, and returns its id.
    pub async fn new_child(&self, machine: &dyn Machine, opencode: &Command, title: &str) -> Result<String> {
        let parent = format!("ses_thirdshift{}", &text::sha256(opencode.cwd.as_bytes())[..16]);
        if !self.parents.borrow().contains(&parent) {
            // With the id of one that exists, this does nothing.
            let fields =
                json!({ "id": parent, "title": "Thirdshift's agents", "location": { "directory": opencode.cwd } });
            create(machine, opencode, &fields).await?;
            self.parents.borrow_mut().push(parent.clone());
        }
        create(machine, opencode, &json!({ "parentID": parent, "title": title })).await
    }
}

async fn create(machine: &dyn Machine, opencode: &Command, fields: &Value) -> Result<String> {
    let arguments = ["api", "POST", "/api/session", "--standalone", "--data", &fields.to_string()];
    let answer = last_object(&version::ask(machine, opencode, &arguments).await?).unwrap_or_default();
    let id = answer["data"]["id"].as_str().ok_or_else(|| Failure::usage("opencode made no session for an agent."))?;
    Ok(id.to_owned())
}
