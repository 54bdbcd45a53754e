//! Writing as a bot: through a wrapper around gh, or as a GitHub App.

use std::cell::RefCell;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::GitHub;
use super::api::{Method, encoded};
use super::replies::AppToken;
use super::response::Response;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::one_line;
use crate::project::Project;
use crate::system::machine::{Command, Machine, found};
use crate::system::process;

/// GitHub's tokens last an hour.
const TOKEN_USE: SignedDuration = SignedDuration::from_mins(50);
/// Node signs, so the key never enters our process.
const SIGN: &str = "const fs = require('fs'); process.stdout.write(require('crypto')\
    .sign('sha256', fs.readFileSync(0), fs.readFileSync(process.argv[1])).toString('base64url'))";

pub(super) struct Bot {
    /// Where the config names the app.
    pub login: Option<String>,
    means: Means,
}

enum Means {
    Wrapper(String),
    App(App),
}

struct App {
    client: String,
    installation: String,
    key_file: String,
    token: RefCell<Option<Token>>,
}

struct Token {
    text: String,
    usable_until: Timestamp,
}

/// Whether the project's bot is a GitHub App, and no wrapper.
pub async fn bot_needs_curl(machine: &dyn Machine, project: &Project) -> bool {
    matches!(Bot::configured(machine, project).await, Ok(Some(Bot { means: Means::App(_), .. })))
}

impl Bot {
    /// One that is enabled and cannot be found is an error: its writes must not go out under a person's name.
    pub async fn configured(machine: &dyn Machine, project: &Project) -> Result<Option<Self>> {
        let Some(config) = project.config.tracker.bot.as_ref().filter(|bot| bot.enabled) else { return Ok(None) };
        let facts = machine.facts();
        let folder = paths::join(&facts.home, &format!(".config/{}", project.name()));
        let place = |name: &str| match paths::from_native(name, facts.platform) {
            name if name.starts_with("~/") => paths::join(&facts.home, &name[2..]),
            name => paths::join(&folder, &name),
        };
        let app = config.app.clone().unwrap_or_default();
        let login = app.app_name.map(|name| format!("{}[bot]", name.trim_end_matches("[bot]")));
        let variable = config.env_var.as_deref().unwrap_or("GH_BOT");
        let wrapper = place(facts.var(variable).or(config.wrapper_path.as_deref()).unwrap_or("gh-as-bot.sh"));
        if let Some(real) = found(machine.real_path(&wrapper).await)? {
            let top = machine.real_path(project.main_checkout()).await?;
            let ours = [format!("{top}-worktrees"), machine.real_path(&project.root).await?, top];
            if ours.iter().any(|folder| paths::below(folder, &real).is_some()) {
                return Err(broken(format!(
                    "{wrapper} is inside the repository. Install it elsewhere, as in {folder}/"
                )));
            }
            return Ok(Some(Self { login, means: Means::Wrapper(wrapper) }));
        }
        let (Some(client), Some(installation), Some(key)) =
            (app.client_id, app.installation_id, app.private_key_filename)
        else {
            return Err(broken(format!(
                "there is no {wrapper}. Name the wrapper in ${variable}, or fill in `tracker.bot.app`"
            )));
        };
        let key_file = place(&key);
        if found(machine.stat(&key_file).await)?.is_none() {
            return Err(broken(format!("the app's private key is not at {key_file}. Put it there")));
        }
        let app = App { client, installation, key_file, token: RefCell::default() };
        Ok(Some(Self { login, means: Means::App(app) }))
    }

    /// The same call to gh, made as the bot.
    pub async fn dress(&self, github: &GitHub, mut command: Command) -> Result<Command> {
        match &self.means {
            Means::App(app) => Ok(with_token(command, &app.token(github).await?)),
            Means::Wrapper(path) => {
                command.argv[0].clone_from(path);
                Ok(command)
            }
        }
    }
}

impl App {
    async fn token(&self, github: &GitHub) -> Result<String> {
        let now = github.machine.now();
        if let Some(token) = &*self.token.borrow()
            && now < token.usable_until
        {
            return Ok(token.text.clone());
        }
        let text = self.new_token(github).await?;
        self.token.replace(Some(Token { text: text.clone(), usable_until: now + TOKEN_USE }));
        Ok(text)
    }

    /// It is good for this one repository.
    async fn new_token(&self, github: &GitHub) -> Result<String> {
        let proof = signed_proof(&*github.machine, &self.client, &self.key_file).await?;
        let route = format!("app/installations/{}/access_tokens", encoded(&self.installation));
        let scope = json!({ "repositories": [paths::file_name(&github.current().await?.repository)] });
        let response = post_with_proof(github, &route, &scope, &proof).await?;
        let granted: AppToken = github
            .reply(Method::Post, &route, response)
            .map_err(|failure| broken(failure.to_string().trim_end_matches('.')))?;
        if granted.token.0.is_empty() {
            return Err(broken("GitHub gave the app no token"));
        }
        Ok(granted.token.0)
    }
}

/// GitHub takes an app's proof only as `Bearer`. gh could be given that header only as an argument, which every user
/// of the machine can read. curl takes it from its input.
async fn post_with_proof(github: &GitHub, route: &str, body: &Value, proof: &str) -> Result<Response> {
    let machine = &*github.machine;
    let here = &machine.facts().package_root;
    let mut settings = vec![
        ("url", format!("{}/{route}", api_address(&github.place.server))),
        ("header", format!("Authorization: Bearer {proof}")),
        ("header", "Content-Type: application/json".into()),
        ("data", body.to_string()),
    ];
    let socket = github.run_gh(&Command::new(here, ["gh", "config", "get", "http_unix_socket"])).await?.stdout;
    if !socket.trim().is_empty() {
        settings.push(("unix-socket", socket.trim().into()));
    }
    let config: String = settings.iter().map(|(name, value)| format!("{name} = {}\n", json!(value))).collect();
    let flags = ["--disable", "--silent", "--show-error", "--include", "--suppress-connect-headers", "--config", "-"];
    let curl = Command::new(here, ["curl"].into_iter().chain(flags)).stdin(config);
    let output = process::run(machine, &curl, SignedDuration::from_mins(1)).await;
    Ok(Response::parse(&output.map_err(|error| broken(format!("an app logs in through `curl` ({error})")))?))
}

/// As gh has it.
fn api_address(server: &str) -> String {
    match server {
        "github.localhost" => format!("http://api.{server}"),
        _ if server == "github.com" || server.ends_with(".ghe.com") => format!("https://api.{server}"),
        _ => format!("https://{server}/api/v3"),
    }
}

/// A JSON Web Token that is good for a minute.
async fn signed_proof(machine: &dyn Machine, client: &str, key_file: &str) -> Result<String> {
    let now = machine.now().as_second();
    let header = json!({ "alg": "RS256", "typ": "JWT" });
    let payload = json!({ "iat": now - 60, "exp": now + 60, "iss": client });
    let claim = [header, payload].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let facts = machine.facts();
    let sign = Command::new(&facts.package_root, [&facts.node, "-e", SIGN, key_file]).stdin(&claim);
    let output = process::run(machine, &sign, SignedDuration::from_mins(1)).await?;
    if !output.succeeded() {
        let said = output.stderr.lines().find(|line| line.contains("Error")).unwrap_or_default();
        return Err(broken(format!("{key_file} is no RSA key in PEM form ({})", one_line(said))));
    }
    Ok(format!("{claim}.{}", output.stdout))
}

fn with_token(command: Command, token: &str) -> Command {
    command.env("GH_TOKEN", token).env("GH_ENTERPRISE_TOKEN", token)
}

fn broken(cause: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("The bot in `tracker.bot` cannot write: {cause}."))
}
