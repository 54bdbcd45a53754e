//! When a project's commands fail their trial in a session, its agent looks for the right ones.

use crate::base::failure::Result;
use crate::base::text::section;
use crate::engine::workflow::Folder;
use crate::system::context::Context;
use crate::system::files;
use crate::work::consent::Witness;

/// For the run or night in `folder`, which has ended so. `again` is the command line that starts it anew.
pub async fn offer_after(
    context: &Context,
    witness: Option<&Witness>,
    folder: &Folder,
    again: &[String],
) -> Result<()> {
    let told = files::read_text(&*context.machine, &folder.path("result.txt")).await?.unwrap_or_default();
    offer(context, witness, &told, again);
    Ok(())
}

/// `failure` is what the person was told. A terminal has no agent to ask.
pub fn offer(context: &Context, witness: Option<&Witness>, failure: &str, again: &[String]) {
    let (Some(witness), Some(session)) = (witness, context.session()) else { return };
    witness.set_retry(&session.id, again.to_vec());
    context.console.out("The agent looks for the right command, and you decide on it.\n");
    context.console.brief_agent(&format!("{}\n{}", include_str!("correction.md"), section("What failed", failure)));
}
