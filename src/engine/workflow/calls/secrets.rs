//! What a run keeps from its logs, its agents and its commits.

use std::rc::Rc;

use crate::base::failure::Result;
use crate::base::secrets::Secrets;
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::project::secrets;
use crate::rules::checks::Routine;

impl Run {
    /// Gathers the secrets of the project in `root`, once in each process. They are never stored.
    pub async fn learn_secrets(&self, root: &str, routine: &Routine, base: &str) -> Result<Rc<Secrets>> {
        if self.shared.secrets.get().is_none() {
            let gathered = Box::pin(secrets::gather(self.machine(), root, routine, base)).await?;
            self.shared.secrets.get_or_init(|| gathered.into());
        }
        Ok(self.secrets())
    }

    /// The same for a review or a revision, which has no agreed terms.
    pub async fn learn_configured_secrets(&self, base: &str) -> Result<()> {
        let gathered = Box::pin(secrets::gather_as_configured(self.machine(), &self.state().root, base)).await?;
        self.shared.secrets.get_or_init(|| gathered.into());
        Ok(())
    }

    /// Until they are learned, those among our own variables.
    pub fn secrets(&self) -> Rc<Secrets> {
        let learned = self.shared.secrets.get().cloned();
        learned.unwrap_or_else(|| secrets::in_environment(self.machine()).into())
    }

    /// A request may quote what no process of the run has printed, such as a person's uncommitted change.
    pub(super) fn without_secrets(&self, request: &Request) -> Request {
        let secrets = self.secrets();
        let mut request = request.clone();
        request.shared = secrets.redact(&request.shared);
        request.prompt = secrets.redact(&request.prompt);
        secrets.redact_json(&mut request.task);
        request
    }
}
