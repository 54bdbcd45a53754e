//! Every route. A new one gets a line here and a module beside `backlog`. None maps a path onto the disk.

use serde::de::DeserializeOwned;

use super::reply::{self, Refusal, Reply};
use super::{Server, records, runs, shifts};
use crate::base::end_time;
use crate::base::json;
use crate::system::machine::Exchange;
use crate::ui::morning;
use crate::ui::preview::page;
use crate::work::morning::Report;

/// The largest request body. A save holds its file twice, and 100,000 entries take about 40 MB.
const BODY_LIMIT: usize = 128 << 20;

pub async fn answer(server: &Server, call: &Call<'_>) -> Reply {
    let context = &server.context;
    let machine = &*server.context.machine;
    match (call.exchange.request().method.as_str(), call.path) {
        ("GET", "") => {
            let page = page::served(machine).await?;
            Ok(reply::with_policy(reply::bytes("text/html; charset=utf-8", page.html.into()), &page.policy))
        }
        ("GET", "core.wasm") => Ok(reply::bytes("application/wasm", page::core(machine).await?)),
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
}

impl Call<'_> {
    /// As it was sent, not percent-decoded.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    pub async fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        // A body cannot outrun the length that it declares.
        let length = self.exchange.request().header("content-length").and_then(|length| length.parse::<usize>().ok());
        if length.is_none_or(|length| length > BODY_LIMIT) {
            return Err(Refusal::new(
                413,
                &format!("A request must declare a length of at most {} MB.", BODY_LIMIT >> 20),
            ));
        }
        let body = self.exchange.body().await?;
        json::from_text(&body).map_err(|error| Refusal::new(400, &format!("The request is malformed: {error}.")))
    }
}
