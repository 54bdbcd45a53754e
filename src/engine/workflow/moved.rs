//! Work follows its repository through a move or a copy. A stored path counts only while it leads to this repository.

use serde_json::Value;

use super::{Folder, State};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::machine::Machine;
use crate::system::places::Repository;

impl Folder {
    /// Makes the state's root the project's folder as it is now.
    pub(super) async fn find_project(&self, machine: &dyn Machine, state: &mut State) -> Result<()> {
        let here = &self.repository;
        if state.root == paths::join(&here.root, state.within.as_deref().unwrap_or_default()) {
            state.within.get_or_insert_default();
        } else if let Some(top) = self.checkout_around(machine, &state.root).await {
            state.within = paths::below(&top, &state.root).map(Into::into);
        } else {
            let within = match state.within.take() {
                Some(within) => within,
                None => within_of_input(&self.stored_input(machine).await?, &state.root),
            };
            state.root = paths::join(&here.root, &within);
            state.within = Some(within);
        }
        Ok(())
    }

    /// The top of the worktree that holds `dir`, if that is one of this repository's.
    async fn checkout_around(&self, machine: &dyn Machine, dir: &str) -> Option<String> {
        machine.stat(dir).await.ok()?;
        let found = Repository::find(machine, dir).await.ok()??;
        let theirs = machine.real_path(&found.common_dir).await.ok()?;
        let ours = machine.real_path(&self.repository.common_dir).await.ok()?;
        (theirs == ours).then_some(found.root)
    }
}

/// Points an input at the project of `state`.
///
/// An input is one job or a list of jobs. A job names the project as `root`, or the top
/// of the checkout as `top` and a document in that as `source.file`. Its other paths must be relative.
pub(super) fn follow(input: &mut Value, state: &State) {
    if let Some(jobs) = input.as_array_mut() {
        jobs.iter_mut().for_each(|job| follow(job, state));
    } else if let Some(root) = input.get_mut("root") {
        *root = state.root.as_str().into();
    } else if let Some(old_top) = input["top"].as_str().map(str::to_owned) {
        let top = state.top();
        if let Some(Value::String(file)) = input.pointer_mut("/source/file")
            && let Some(inside) = paths::below(&old_top, file)
        {
            *file = paths::join(&top, inside);
        }
        input["top"] = top.into();
    }
}

/// The first release's state does not say where in its checkout the project is, but its jobs do.
fn within_of_input(input: &Value, root: &str) -> String {
    let job = input.get(0).unwrap_or(input);
    let below_top = job["top"].as_str().and_then(|top| paths::below(top, root));
    job["within"].as_str().or(below_top).unwrap_or_default().into()
}

impl State {
    /// The top of the user's checkout.
    fn top(&self) -> String {
        let within = self.within.as_deref().unwrap_or_default();
        paths::join(self.root.strip_suffix(within).unwrap_or(&self.root), "")
    }
}
