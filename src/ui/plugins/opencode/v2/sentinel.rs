//! opencode 2 unloads a folder in which nothing has run for an hour, and its plugins with it. A shift may be waiting
//! out a quota there, or be started from outside later. This is what stays behind to load the folder again.

use std::collections::HashSet;
use std::rc::Rc;

use jiff::SignedDuration;
use serde_json::json;

use super::client::Client;
use crate::system::host::Bridge;
use crate::system::machine::Machine;
use crate::ui::plugins::opencode::api::Api;
use crate::work::shift::Store;

/// A service that is stopping is gone by the first look.
const INTERVAL: SignedDuration = SignedDuration::from_secs(3);

/// The shim ends it once the folder is loaded, whoever did that.
pub async fn reload_for_a_shift(machine: Rc<dyn Machine>, bridge: Rc<dyn Bridge>, dir: String) {
    let client = Client::new(machine.clone(), bridge);
    let Ok(store) = Store::open(machine.clone()).await else { return };
    let mut elsewhere = HashSet::new();
    loop {
        machine.sleep(INTERVAL).await;
        let shift_file = store.shift_file().await.unwrap_or_default();
        for entry in shift_file.armed() {
            if elsewhere.contains(&entry.id) {
                continue;
            }
            let Ok(session) = client.session(&entry.id).await else { continue };
            if session.and_then(|info| info.directory).as_ref() == Some(&dir) {
                // To learn that there is no such command, opencode loads the session's folder.
                let nothing = json!({ "sessionID": entry.id, "name": "thirdshift:", "text": "" });
                let _ = client.call("session.command", nothing).await;
                return;
            }
            elsewhere.insert(entry.id.clone());
        }
    }
}
