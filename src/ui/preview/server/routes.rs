//! Every route. A new one gets a line here and a module beside `backlog`. None maps a path onto the disk.

use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

use super::reply::{self, Refusal, Reply};
use super::{Server, drafts, records, review, runs, shifts};
use crate::base::end_time;
use crate::base::failure::{Failure, Reason};
use crate::base::json;
use crate::system::context::Context;
use crate::system::machine::Exchange;
use crate::ui::html::asset;
use crate::ui::morning;
use crate::ui::preview::page;
use crate::work::morning::Report;
use crate::work::morning::acts::Person;

/// The largest request body. A save holds its file twice, and 100,000 entries take about 40 MB.
const BODY_LIMIT: usize = 128 << 20;
/// An agent can do the same with its own tools. Any other change takes a person.
const OPEN_TO_AGENTS: [&str; 3] = ["api/backlog/save", "api/shifts/stop", "api/runs/stop"];

pub async fn answer(server: &Server, call: &Call<'_>) -> Reply {
    let context = &server.context;
    let machine = &*server.context.machine;
    let method = call.exchange.request().method.as_str();
    if method != "GET" && !OPEN_TO_AGENTS.contains(&call.path) {
        call.person(context)?;
    }
    match (method, call.path) {
        ("GET", "") => {
            let page = page::served(machine).await?;
            Ok(reply::with_policy(reply::bytes("text/html; charset=utf-8", page.html.into()), &page.policy))
        }
        ("GET", "core.wasm") => Ok(reply::bytes("application/wasm", page::core(machine).await?)),
        ("GET", "review.js") => Ok(reply::bytes("text/javascript", asset(machine, "review.js").await?.into())),
        ("GET", "api/backlog") => server.backlog.changes(machine, call.parameter("known")).await,
        ("POST", "api/backlog/save") => server.backlog.save(machine, call.json().await?).await,
        ("GET", "api/shifts") => shifts::list(context).await,
        ("POST", "api/shifts/plan") => server.shifts.plan(context, call.json().await?).await,
        ("POST", "api/shifts/start") => server.shifts.start(context, call.json().await?).await,
        ("POST", "api/shifts/baseline") => server.shifts.baseline(context, call.json().await?).await,
        ("POST", "api/shifts/stop") => shifts::stop(context, call.json().await?).await,
        ("GET", "api/runs") => runs::list(context).await,
        ("POST", "api/runs/stop") => runs::stop(context, call.json().await?).await,
        ("GET", "api/records") => records::list(context, call.parameter("key")).await,
        ("GET", "api/review") => review::list(server, call).await,
        ("GET", "api/review/diff") => review::diff(context, call).await,
        ("GET", "api/review/transcript") => review::transcript(context, call).await,
        ("GET", "api/review/screenshot") => review::screenshot(context, call).await,
        ("GET", "api/review/drafts") => drafts::list(context).await,
        ("POST", "api/review/drafts") => drafts::change(context, call.json().await?).await,
        ("POST", "api/review/preview") => {
            server.acting.preview(context, call.person(context)?, call.json().await?).await
        }
        ("POST", "api/review/act") => server.acting.take_order(call.person(context)?, call.json().await?),
        ("GET", "api/report") => {
            let since = call.parameter("since").map(|span| end_time::before(span, machine.now())).transpose()?;
            Ok(reply::json(&morning::sections(&Report::gather(context, since).await?, machine)))
        }
        _ => Err(Refusal::new(404, "The previewer has no such page.")),
    }
}

/// A request that the guard has admitted.
pub struct Call<'a> {
    pub exchange: &'a dyn Exchange,
    pub path: &'a str,
    pub query: &'a str,
    /// It came by the address that no agent is shown.
    pub is_person: bool,
}

impl Call<'_> {
    /// As it was sent, not percent-decoded.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// Empty if it was not sent.
    pub fn decoded(&self, name: &str) -> String {
        percent_decode_str(self.parameter(name).unwrap_or_default()).decode_utf8_lossy().into()
    }

    pub fn person(&self, context: &Context) -> Result<Person, Failure> {
        let person = Person::at_the_page(context)?;
        if !self.is_person {
            let why = "This address was shown in a session, where an agent can read it, so it cannot start shifts or act on work.";
            let way = "Use the browser tab that the command opened, or run `thirdshift preview` at a terminal.";
            return Err(Failure::new(Reason::NotAgreed, why).hint(way));
        }
        Ok(person)
    }

    pub async fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        json::from_text(self.body().await?).map_err(malformed)
    }

    async fn body(&self) -> Result<Vec<u8>, Refusal> {
        // A body cannot outrun the length that it declares.
        let length = self.exchange.request().header("content-length").and_then(|length| length.parse::<usize>().ok());
        if length.is_none_or(|length| length > BODY_LIMIT) {
            return Err(Refusal::new(
                413,
                &format!("A request must declare a length of at most {} MB.", BODY_LIMIT >> 20),
            ));
        }
        Ok(self.exchange.body().await?)
    }
}

fn malformed(mistake: json::Mistake) -> Refusal {
    Refusal::new(400, &format!("The request is malformed: {mistake}."))
}
