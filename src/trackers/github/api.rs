//! One REST request at a time, with the waits and repeats that GitHub asks for. No text of a ticket is an argument.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Place;
use super::bot::Bot;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line, span};
use crate::engine::workflow::Run;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::process::{self, Output};

const TRIES: u32 = 4;
const MOST_PAGES: usize = 50;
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
    writers: RefCell<BTreeMap<String, bool>>,
}

pub(super) struct Response {
    /// 0 if there was no answer.
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Value,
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
        let (current, login, writers) = Default::default();
        Ok(Self { machine, place, current, patience, run: None, bot: None, login, writers })
    }

    /// `route` is below the repository's. `None` for a 404.
    pub async fn get(&self, route: &str) -> Result<Option<Value>> {
        match self.request("GET", &self.below(route), None).await? {
            Response { status: 404 | 410, .. } => Ok(None),
            response => self.expect("GET", route, response).map(Some),
        }
    }

    /// Every page of a list. `query` is empty, or ends with `&`.
    pub async fn list(&self, route: &str, query: &str) -> Result<Vec<Value>> {
        let (mut all, mut query) = (Vec::new(), format!("{query}per_page=100"));
        for _ in 0..MOST_PAGES {
            let response = self.request("GET", &format!("{}?{query}", self.below(route)), None).await?;
            let next = response.next_query();
            if let Value::Array(page) = self.expect("GET", route, response)? {
                all.extend(page);
            }
            match next {
                Some(next) => query = next,
                None => return Ok(all),
            }
        }
        Err(Failure::usage(format!("GitHub has over {} entries at {route}, too many to read.", MOST_PAGES * 100)))
    }

    /// A write that does no harm if it happens twice. Removing what is not there succeeds.
    pub async fn put(&self, method: &str, route: &str, body: Option<Value>) -> Result<Value> {
        match self.request(method, &self.below(route), body.as_ref()).await? {
            Response { status: 404, .. } if method == "DELETE" => Ok(Value::Null),
            response => self.expect(method, route, response),
        }
    }

    /// Creates something exactly once. A 502 may come after the deed, so `find` looks before each further try.
    pub async fn create(
        &self,
        route: &str,
        body: &Value,
        find: impl AsyncFn() -> Result<Option<Value>>,
    ) -> Result<Value> {
        let mut tries = 0;
        loop {
            tries += 1;
            let response = self.within_limits("POST", &self.below(route), Some(body), true).await?;
            if response.is_passing_fault() && tries < TRIES {
                self.wait(pause(tries)).await?;
            } else if response.status != 422 {
                return self.expect("POST", route, response);
            }
            match find().await? {
                Some(found) => return Ok(found),
                None if response.status == 422 => return self.expect("POST", route, response),
                None => {}
            }
        }
    }

    /// The login that our writes carry.
    pub async fn login(&self) -> Result<&str> {
        if let Some(known) = self.login.get().or(self.bot.as_ref().and_then(|bot| bot.login.as_ref())) {
            return Ok(known);
        }
        let login = match self.repeated("GET", "user", None, true).await? {
            // An app's token, such as that of GitHub Actions, may not ask this way.
            Response { status: 403, .. } => {
                let query = json!({ "query": "{viewer{login}}" });
                let answer = self.expect("POST", "graphql", self.request("POST", "graphql", Some(&query)).await?)?;
                format!("{}[bot]", text_of(&answer["data"]["viewer"]["login"]).trim_end_matches("[bot]"))
            }
            response => text_of(&self.expect("GET", "user", response)?["login"]),
        };
        Ok(self.login.get_or_init(|| login))
    }

    /// Fails if a bot is configured and cannot log in.
    pub async fn check_bot(&self) -> Result<()> {
        if self.bot.is_none() {
            return Ok(());
        }
        let response = self.repeated("GET", &self.below(""), None, true).await?;
        self.expect("GET", "the repository as the bot", response).map(drop)
    }

    pub async fn can_write(&self, login: &str) -> Result<bool> {
        if let Some(known) = self.writers.borrow().get(login) {
            return Ok(*known);
        }
        let access = match login {
            "" => None,
            _ => self.get(&format!("collaborators/{}/permission", encoded(login))).await?,
        };
        let can = access.is_some_and(|access| access["permission"] == "admin" || access["permission"] == "write");
        self.writers.borrow_mut().insert(login.to_owned(), can);
        Ok(can)
    }

    /// Outside every repository, so that no file of one can be taken for a script or a setting.
    pub(super) fn command(&self, method: &str, path: &str, body: Option<&Value>) -> Command {
        let argv = ["gh", "api", "--include", "--hostname", &self.place.server, "--method", method, path];
        let mut command = Command::new(&self.machine.facts().package_root, argv);
        if let Some(body) = body {
            command.argv.extend(["--input".into(), "-".into()]);
            command.stdin = body.to_string();
        }
        let plain = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"].into_iter().fold(command, Command::without_env);
        plain.env("GH_PROMPT_DISABLED", "1").env("GH_NO_UPDATE_NOTIFIER", "1")
    }

    pub(super) async fn send(&self, command: &Command) -> Result<Response> {
        let program = &command.argv[0];
        let missing =
            || Failure::usage(format!("Cannot start `{program}`. Tickets and pull requests need GitHub's CLI."));
        match process::run(&*self.machine, command, LIMIT).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => Err(missing()),
            Err(error) => Err(error.into()),
            Ok(Output { code: Some(127), .. }) => Err(missing()),
            Ok(Output { code: Some(4), .. }) => Err(Failure::usage(format!("gh is not logged in. {}", self.log_in()))),
            Ok(output) => Ok(Response::parse(&output)),
        }
    }

    pub(super) fn expect(&self, method: &str, route: &str, response: Response) -> Result<Value> {
        let (said, repository) = (response.message(), &self.place.repository);
        Err(Failure::usage(match response.status {
            200..300 => return Ok(response.body),
            0 => format!("GitHub gave no answer to {method} {route}: {said}. Check the network, and try again."),
            401 => format!("GitHub refused the login: {said}. {}", self.log_in()),
            status @ (403 | 404) => {
                format!("GitHub answered {status} to {method} {route}: {said}. Check your access to {repository}.")
            }
            status => format!("GitHub answered {status} to {method} {route}: {said}."),
        }))
    }

    pub(super) async fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Response> {
        self.repeated(method, path, body, method != "GET").await
    }

    async fn repeated(&self, method: &str, path: &str, body: Option<&Value>, as_writer: bool) -> Result<Response> {
        let mut tries = 0;
        loop {
            tries += 1;
            let response = self.within_limits(method, path, body, as_writer).await?;
            if !response.is_passing_fault() || tries == TRIES || pause(tries + 1) > self.patience {
                return Ok(response);
            }
            self.wait(pause(tries)).await?;
        }
    }

    /// A request that a rate limit turned away had no effect, so any kind can be sent again.
    async fn within_limits(&self, method: &str, path: &str, body: Option<&Value>, as_writer: bool) -> Result<Response> {
        let (mut path, mut waited) = (path.to_owned(), SignedDuration::ZERO);
        loop {
            let command = match self.bot.as_ref().filter(|_| as_writer) {
                Some(bot) => bot.dress(self, self.command(method, &path, body)).await?,
                None => self.command(method, &path, body),
            };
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
                return Err(Failure::usage(format!("GitHub's rate limit is used up. Try again in {}.", span(wait))));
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

    fn below(&self, route: &str) -> String {
        let Place { repository, .. } = self.current.get().unwrap_or(&self.place);
        format!("repos/{repository}/{route}").trim_end_matches('/').to_owned()
    }

    fn log_in(&self) -> String {
        format!("Run `gh auth login --hostname {}`.", self.place.server)
    }
}

impl Response {
    fn parse(output: &Output) -> Self {
        let text = output.stdout.replace("\r\n", "\n");
        let (head, body) = text.split_once("\n\n").unwrap_or((&text, ""));
        let status = head.strip_prefix("HTTP/").and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
        let body = serde_json::from_str(if body.trim().is_empty() { "null" } else { body });
        let headers = head.lines().filter_map(|line| line.split_once(':'));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
        match (status, body) {
            (Some(status @ 300..), body) => Self { status, headers, body: body.unwrap_or_default() },
            (Some(status), Ok(body)) if output.succeeded() => Self { status, headers, body },
            // An answer that was cut off is none.
            _ => Self { status: 0, headers, body: json!({ "message": crate::base::secrets::secrets(&output.stderr) }) },
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn message(&self) -> String {
        // Only an error with the code `custom` is sure to have a message.
        let detail = |error: &Value| match error.get("message").unwrap_or(error).as_str() {
            Some(message) => Some(message.to_owned()),
            None => Some(format!("`{}` is {}", error["field"].as_str()?, error["code"].as_str()?)),
        };
        let errors = self.body["errors"].as_array().into_iter().flatten();
        let parts: Vec<_> = [&self.body].into_iter().chain(errors).filter_map(detail).collect();
        let said = clip(one_line(&parts.join(": ")).trim_end_matches('.'), 400);
        if said.is_empty() { "it gave no reason".into() } else { said }
    }

    fn is_passing_fault(&self) -> bool {
        self.status == 0 || self.status >= 500
    }

    /// How long to wait, if a rate limit turned the request away.
    fn rate_limit(&self, now: Timestamp) -> Option<SignedDuration> {
        let number = |name: &str| self.header(name)?.parse::<i64>().ok();
        let sent =
            self.header("date").and_then(|date| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok());
        let seconds = match (self.status, number("retry-after"), number("x-ratelimit-reset")) {
            (403 | 429, Some(seconds), _) => seconds,
            (403 | 429, _, Some(reset)) if number("x-ratelimit-remaining") == Some(0) => {
                reset.saturating_sub(sent.unwrap_or(now).as_second())
            }
            (429, ..) => 60,
            (403, ..) if self.message().to_lowercase().contains("rate limit") => 60,
            // The limit on creating comments and pull requests.
            (422, ..) if self.message().contains("submitted too quickly") => 60,
            _ => return None,
        };
        Some(SignedDuration::from_secs(seconds.clamp(1, 86_400)))
    }

    /// Only the query is taken from the link, so no answer can send the next request elsewhere.
    fn next_query(&self) -> Option<String> {
        let link = self.header("link")?.split('<').find(|link| link.contains(r#"rel="next""#))?;
        Some(link.split_once('>')?.0.split_once('?')?.1.to_owned())
    }
}

/// A field's text. Empty for null, as GitHub gives for an empty body or a deleted account.
pub fn text_of(field: &Value) -> String {
    field.as_str().unwrap_or_default().replace("\r\n", "\n")
}

/// For a path or a query. It also keeps gh from filling in `{owner}` or `:repo`.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn pause(tries: u32) -> SignedDuration {
    SignedDuration::from_secs(3_i64.pow(tries - 1))
}
