//! The previewer's server. A request passes the guard, then [`routes`] answers it.

mod acting;
mod backlog;
mod drafts;
mod guard;
mod records;
mod reply;
mod review;
mod routes;
mod runs;
mod shifts;

use std::cell::Cell;
use std::pin::pin;

use futures_util::future::select;
use futures_util::{StreamExt, stream};
use jiff::SignedDuration;

use self::backlog::ServedBacklog;
use self::guard::{Admission, Guard};
use crate::project::backlog::BacklogDir;
use crate::system::context::Context;
use crate::system::machine::{Exchange, HttpResponse, Listener};

/// The only address that the server listens on.
pub const ADDRESS: &str = "127.0.0.1";

pub struct Server {
    /// Its folder is the project's root.
    context: Context,
    guard: Guard,
    backlog: ServedBacklog,
    shifts: shifts::Offers,
    acting: acting::Acting,
    /// When the page was last heard from, by [`crate::system::machine::Machine::awake_time`].
    last_heard: Cell<SignedDuration>,
}

impl Server {
    pub fn new(context: &Context, folder: BacklogDir, port: u16) -> Self {
        let machine = &*context.machine;
        Self {
            context: Context { dir: folder.root.clone(), ..context.clone() },
            guard: Guard::new(machine, port),
            backlog: ServedBacklog::new(folder),
            shifts: shifts::Offers::default(),
            acting: acting::Acting::default(),
            last_heard: Cell::new(machine.awake_time()),
        }
    }

    /// The page's address. Whoever has it can edit the backlog, start shifts, stop work and merge it.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// The address to show where an agent can read it. It can do only what an agent could do without it.
    pub fn session_url(&self) -> String {
        self.guard.session_url()
    }

    /// An address that leads to the page once, and only at first. Other users can read a browser's command line, so it gets this one.
    pub fn launch_url(&self) -> String {
        self.guard.launch_url()
    }

    /// Answers requests until the page has been silent for `patience`.
    pub async fn run(&self, listener: &dyn Listener, patience: SignedDuration) {
        let requests = stream::unfold((), async |()| Some((listener.next().await?, ())));
        let answering = requests.for_each_concurrent(None, async |exchange| {
            exchange.respond(self.answer(&*exchange).await);
            self.carry_out_order().await;
        });
        let silence = async {
            let machine = &*self.context.machine;
            let left = || patience - (machine.awake_time() - self.last_heard.get());
            while left().is_positive() || self.acting.is_busy() {
                machine.sleep(left().max(SignedDuration::from_secs(1))).await;
            }
        };
        select(pin!(answering), pin!(silence)).await;
    }

    /// Does what the last request ordered, if anything. Other requests are answered meanwhile.
    pub async fn carry_out_order(&self) {
        self.acting.carry_out_order(&self.context).await;
    }

    pub async fn answer(&self, exchange: &dyn Exchange) -> HttpResponse {
        let response = match self.guard.admit(&*self.context.machine, exchange.request()) {
            Admission::Answered(response) => response,
            Admission::Admitted { path, query, is_person } => {
                self.last_heard.set(self.context.machine.awake_time());
                let call = routes::Call { exchange, path, query, is_person };
                routes::answer(self, &call).await.unwrap_or_else(|refusal| refusal.0)
            }
        };
        reply::confined(response)
    }
}
