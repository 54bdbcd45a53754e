//! What `night` asks when its command line leaves out the end, or there is no work.

use crate::base::failure::{Failure, Result};
use crate::system::context::{Caller, Context};

const NOTHING: &str = "Nothing tonight";
const DISCUSSED: &str = "What we have discussed";

pub enum Work {
    /// A sentence, or the name of a spec file or a ticket.
    Typed(String),
    /// The session's agent is to split up what the conversation is about.
    Discussed,
}

/// `None` if nobody answers.
pub async fn end(context: &Context) -> Option<String> {
    let question = "When should the night end? You may give any time, such as 6:30, or a span, such as 4h.";
    let answer = context.console.ask(question, &["until 7", "for 8h"]).await?;
    let is_a_time = answer.contains(|c: char| c.is_ascii_digit()) || answer.split_whitespace().count() <= 2;
    if !is_a_time || answer.trim().is_empty() {
        return None;
    }
    context.console.use_answer();
    Some(answer)
}

/// `idle` says why there is nothing to do, and stands if the person names nothing.
pub async fn work(context: &Context, idle: Failure) -> Result<Work> {
    let has_agent = matches!(context.caller, Caller::Slash(_));
    let options: &[&str] = if has_agent { &[DISCUSSED, NOTHING] } else { &[] };
    let question = format!("{idle}\nWhat should the night work on? Say it in a sentence, or name a spec file.");
    match context.console.ask(&question, options).await.as_deref().map(str::trim) {
        None => Err(idle),
        Some("" | NOTHING) => Err(Failure::usage("Nothing was started.")),
        Some(DISCUSSED) => Ok(Work::Discussed),
        Some(typed) => {
            context.console.use_answer();
            Ok(Work::Typed(typed.into()))
        }
    }
}
