//! One REST request at a time, with the waits and repeats that GitHub asks for. No text of a ticket is an argument.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use jiff::SignedDuration;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::Display;

use super::Place;
use super::bot::Bot;
use super::replies::{Access, Account, Permission, ViewerAnswer};
use super::response::{Response, UNANSWERED};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::json;
use crate::base::text::span;
use crate::engine::workflow::Run;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::process::{self, Output};

const TRIES: u32 = 4;
pub(super) const MOST_PAGES: usize = 50;
const LIMIT: SignedDuration = SignedDuration::from_mins(2);

pub struct GitHub {
    pub machine: Rc<dyn Machine>,
    /// As the remote names it.
    pub place: Place,
    pub(super) current: OnceCell<Place>,
    /// How long one request may spend waiting.
    patience: SignedDuration,
    run: Option<Run>,
    bot: Option<Bot>,
    login: OnceCell<String>,
    writers: RefCell<FxHashMap<String, bool>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "UPPERCASE")]
pub(super) enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    method: Method,
    /// From the top of the API.
    path: &'a str,
    body: Option<&'a Value>,
    /// Whether the bot makes it, where there is one.
    as_writer: bool,
}

impl<'a> Request<'a> {
    pub fn read(path: &'a str) -> Self {
        Self { method: Method::Get, path, body: None, as_writer: false }
    }

    /// A GraphQL query, which only reads.
    pub fn query(body: &'a Value) -> Self {
        Self { method: Method::Post, path: "graphql", body: Some(body), as_writer: false }
    }

    pub fn write(method: Method, path: &'a str, body: Option<&'a Value>) -> Self {
        Self { method, path, body, as_writer: true }
    }
}

impl GitHub {
    /// For a person's command. It writes as them, and waits only briefly: a host gives a hook seconds.
    pub async fn for_command(context: &Context, project: &Project) -> Result<Self> {
        let seconds = if context.session().is_some() { 4 } else { 90 };
        Self::new(context.machine.clone(), project, SignedDuration::from_secs(seconds)).await
    }

    /// For unattended work. It writes as the bot, if there is one, and waits out a whole rate limit window.
    pub async fn for_run(run: &Run, project: &Project) -> Result<Self> {
        let github = Self::new(run.shared_machine(), project, SignedDuration::from_mins(65)).await?;
        let bot =
            Bot::configured(run.machine(), project).await.map_err(|failure| failure.because(Reason::BotUnusable))?;
        Ok(Self { run: Some(run.clone()), bot, ..github })
    }

    pub async fn new(machine: Rc<dyn Machine>, project: &Project, patience: SignedDuration) -> Result<Self> {
        let place = Place::of(Git::new(&*machine, &project.require_repository()?.root)).await?;
        Ok(Self {
            machine,
            place,
            current: OnceCell::new(),
            patience,
            run: None,
            bot: None,
            login: OnceCell::new(),
            writers: RefCell::default(),
        })
    }

    /// `route` is below the repository's. `None` for a 404.
    pub(super) async fn fetch<T: DeserializeOwned>(&self, route: &str) -> Result<Option<T>> {
        let response = self.request(Request::read(&self.below(route))).await?;
        if matches!(response.status, 404 | 410) {
            return Ok(None);
        }
        self.reply(Method::Get, route, response).map(Some)
    }

    /// Every page of a list. `query` is empty, or ends with `&`.
    pub async fn list<T: DeserializeOwned>(&self, route: &str, query: &str) -> Result<Vec<T>> {
        self.list_under("", route, query).await
    }

    /// The same where each page is an object, and holds the list in `field`.
    pub(super) async fn list_under<T: DeserializeOwned>(
        &self,
        field: &str,
        route: &str,
        query: &str,
    ) -> Result<Vec<T>> {
        let entries = self.all_pages(field, route, query).await?;
        entries.into_iter().map(|entry| parse(Method::Get, route, entry)).collect()
    }

    async fn all_pages(&self, field: &str, route: &str, query: &str) -> Result<Vec<Value>> {
        let mut entries = Vec::new();
        let mut query = format!("{query}per_page=100");
        for _ in 0..MOST_PAGES {
            let path = format!("{}?{query}", self.below(route));
            let response = self.request(Request::read(&path)).await?;
            let next = response.next_query();
            self.require_success(Method::Get, route, &response)?;
            let list = if field.is_empty() { response.body } else { response.body[field].clone() };
            entries.extend(parse::<Vec<Value>>(Method::Get, route, list)?);
            match next {
                Some(next) => query = next,
                None => return Ok(entries),
            }
        }
        Err(Failure::usage(format!("GitHub has over {} entries at {route}, too many to read.", MOST_PAGES * 100)))
    }

    /// A write that does no harm if it happens twice. Removing what is not there succeeds.
    pub(super) async fn write(&self, method: Method, route: &str, body: Option<Value>) -> Result<()> {
        let response = self.request(Request::write(method, &self.below(route), body.as_ref())).await?;
        if method == Method::Delete && response.status == 404 {
            return Ok(());
        }
        self.require_success(method, route, &response)
    }

    /// Creates something exactly once. A 502 may come after the deed, so `find` looks before each further try.
    pub(super) async fn create<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &Value,
        find: impl AsyncFn() -> Result<Option<T>>,
    ) -> Result<T> {
        let mut tries = 0;
        loop {
            tries += 1;
            let response = self.within_limits(Request::write(Method::Post, &self.below(route), Some(body))).await?;
            // GitHub refuses a second of the same with a 422.
            let may_be_twin = response.status == 422;
            if response.is_passing_fault() && tries < TRIES {
                self.wait(pause(tries)).await?;
            } else if !may_be_twin {
                return self.reply(Method::Post, route, response);
            }
            match find().await? {
                Some(found) => return Ok(found),
                None if may_be_twin => return self.reply(Method::Post, route, response),
                None => {}
            }
        }
    }

    /// The login that our writes carry.
    pub async fn login(&self) -> Result<&str> {
        let configured = self.bot.as_ref().and_then(|bot| bot.login.as_ref());
        if let Some(known) = self.login.get().or(configured) {
            return Ok(known);
        }
        let login = self.ask_login(true).await?;
        Ok(self.login.get_or_init(|| login))
    }

    /// Whether gh, and so git, has only the token that GitHub Actions gives each job.
    pub async fn has_job_token(&self) -> Result<bool> {
        Ok(self.ask_login(false).await? == "github-actions[bot]")
    }

    async fn ask_login(&self, as_writer: bool) -> Result<String> {
        let response = self.request(Request { as_writer, ..Request::read("user") }).await?;
        if response.status != 403 {
            let account: Account = self.reply(Method::Get, "user", response)?;
            return Ok(account.login.0);
        }
        // An app's token, such as that of GitHub Actions, may ask who it is only through GraphQL.
        let query = json!({ "query": "{viewer{login}}" });
        let response = self.request(Request { as_writer, ..Request::query(&query) }).await?;
        let answer: ViewerAnswer = self.reply(Method::Post, "graphql", response)?;
        Ok(format!("{}[bot]", answer.data.viewer.login.0.trim_end_matches("[bot]")))
    }

    /// Fails if a bot is configured and cannot log in.
    pub async fn check_bot(&self) -> Result<()> {
        if self.bot.is_none() {
            return Ok(());
        }
        let response = self.request(Request { as_writer: true, ..Request::read(&self.below("")) }).await?;
        self.require_success(Method::Get, "the repository as the bot", &response)
    }

    pub async fn can_write(&self, login: &str) -> Result<bool> {
        if let Some(known) = self.writers.borrow().get(login) {
            return Ok(*known);
        }
        let access: Option<Access> = match login {
            "" => None,
            _ => self.fetch(&format!("collaborators/{}/permission", encoded(login))).await?,
        };
        let can = access.is_some_and(|access| access.permission != Permission::Less);
        self.writers.borrow_mut().insert(login.to_owned(), can);
        Ok(can)
    }

    /// Outside every repository, so that no file of one can be taken for a script or a setting.
    pub(super) fn command(&self, request: Request) -> Command {
        let method = request.method.to_string();
        let argv = ["gh", "api", "--include", "--hostname", &self.place.server, "--method", &method, request.path];
        let mut command = Command::new(&self.machine.facts().package_root, argv);
        if let Some(body) = request.body {
            command.argv.extend(["--input".into(), "-".into()]);
            command.stdin = body.to_string();
        }
        let plain = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"].into_iter().fold(command, Command::without_env);
        plain.env("GH_PROMPT_DISABLED", "1").env("GH_NO_UPDATE_NOTIFIER", "1")
    }

    pub(super) async fn send(&self, command: &Command) -> Result<Response> {
        Ok(Response::parse(&self.run_gh(command).await?))
    }

    pub(super) async fn run_gh(&self, command: &Command) -> Result<Output> {
        let program = &command.argv[0];
        let missing =
            || Failure::usage(format!("Cannot start `{program}`. Tickets and pull requests need GitHub's CLI."));
        match process::run(&*self.machine, command, LIMIT).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => Err(missing()),
            Err(error) => Err(error.into()),
            Ok(Output { code: Some(127), .. }) => Err(missing()),
            Ok(Output { code: Some(4), .. }) => Err(Failure::usage(format!("gh is not logged in. {}", self.log_in()))),
            Ok(output) => Ok(output),
        }
    }

    /// The body of an answer that is a success.
    pub(super) fn reply<T: DeserializeOwned>(&self, method: Method, route: &str, response: Response) -> Result<T> {
        self.require_success(method, route, &response)?;
        parse(method, route, response.body)
    }

    fn require_success(&self, method: Method, route: &str, response: &Response) -> Result<()> {
        if (200..300).contains(&response.status) {
            return Ok(());
        }
        let said = response.message();
        let answered = Failure::usage(format!("GitHub answered {} to {method} {route}: {said}.", response.status));
        Err(match response.status {
            UNANSWERED => Failure::usage(format!("GitHub gave no answer to {method} {route}: {said}."))
                .hint("Check the network, and try again."),
            401 => Failure::usage(format!("GitHub refused the login: {said}.")).hint(self.log_in()),
            403 | 404 => answered.hint(format!("Check your access to {}.", self.place.repository)),
            _ => answered,
        })
    }

    /// Sends it again after a passing fault.
    pub(super) async fn request(&self, request: Request<'_>) -> Result<Response> {
        let mut tries = 0;
        loop {
            tries += 1;
            let response = self.within_limits(request).await?;
            if !response.is_passing_fault() || tries == TRIES || pause(tries + 1) > self.patience {
                return Ok(response);
            }
            self.wait(pause(tries)).await?;
        }
    }

    /// A request that a rate limit turned away had no effect, so any kind can be sent again.
    async fn within_limits(&self, request: Request<'_>) -> Result<Response> {
        let mut path = request.path.to_owned();
        let mut waited = SignedDuration::ZERO;
        loop {
            let mut command = self.command(Request { path: &path, ..request });
            if request.as_writer
                && let Some(bot) = &self.bot
            {
                command = bot.dress(self, command).await?;
            }
            let response = self.send(&command).await?;
            // gh follows a redirect only for a request without a body.
            if response.status == 307
                && let Some(route) = path.strip_prefix(&format!("repos/{}/", self.place.repository))
                && *self.current().await? != self.place
            {
                path = self.below(route);
                continue;
            }
            let Some(wait) = response.rate_limit(self.machine.now()) else { return Ok(response) };
            // Asking again and again at a limit gets an account blocked.
            let wait = wait.max(waited.min(SignedDuration::from_mins(5)));
            waited += wait;
            if waited > self.patience {
                return Err(
                    Failure::usage("GitHub's rate limit is used up.").hint(format!("Try again in {}.", span(wait)))
                );
            }
            self.wait(wait).await?;
        }
    }

    async fn wait(&self, time: SignedDuration) -> Result<()> {
        let Some(run) = &self.run else {
            self.machine.sleep(time).await;
            return Ok(());
        };
        let activity = run.state().activity;
        run.update(|state| state.activity = format!("waiting {} for GitHub", span(time)));
        run.unless_stopped(self.machine.sleep(time)).await?;
        run.update(|state| state.activity = activity);
        Ok(())
    }

    pub(super) fn below(&self, route: &str) -> String {
        let Place { repository, .. } = self.current.get().unwrap_or(&self.place);
        format!("repos/{repository}/{route}").trim_end_matches('/').to_owned()
    }

    fn log_in(&self) -> String {
        format!("Run `gh auth login --hostname {}`.", self.place.server)
    }
}

fn parse<T: DeserializeOwned>(method: Method, route: &str, body: Value) -> Result<T> {
    json::from_value(&body).map_err(|mistake| unreadable(method, route, mistake))
}

fn unreadable(method: Method, route: &str, mistake: json::Mistake) -> Failure {
    Failure::usage(format!("GitHub's answer to {method} {route} cannot be read: {mistake}."))
}

/// For a path or a query. It also keeps gh from filling in `{owner}` or `:repo`.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn pause(tries: u32) -> SignedDuration {
    SignedDuration::from_secs(3_i64.pow(tries - 1))
}
