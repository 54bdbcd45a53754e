//! `preview`: serve the page, start a server that outlives the command, or write the page to a file.

use std::pin::pin;

use clap::{Args, Subcommand};
use futures_util::future::{Either, select};
use jiff::SignedDuration;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::failure::{Exit, Failure, Result};
use crate::base::hosts::{AGENT_VARIABLE, LOGIN_TOKEN_VARIABLE};
use crate::base::platform::Platform;
use crate::base::{paths, text};
use crate::project::Project;
use crate::project::backlog::{BacklogDir, FOLDERS};
use crate::system::context::{Caller, Context};
use crate::system::machine::{self, Signal};
use crate::system::places::Repository;
use crate::system::{files, places, process};
use crate::ui::html;
use crate::ui::preview::server::{ADDRESS, Server};
use crate::ui::preview::{Snapshot, deliveries, page};
use crate::work::morning;

/// How long a server that has no terminal goes on after the page's last request.
const PATIENCE: SignedDuration = SignedDuration::from_mins(30);
const START_LIMIT: SignedDuration = SignedDuration::from_secs(60);

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Review and merge finished work in a browser, and see and edit the backlog
    Preview(PreviewArgs),
}

#[derive(Args)]
pub struct PreviewArgs {
    /// The project [default: found upward from the current folder]
    dir: Option<String>,
    /// Open on the review screen, or on one item of it
    #[arg(long, value_name = "ITEM", num_args = 0..=1, default_missing_value = "", conflicts_with = "out")]
    review: Option<String>,
    /// Write one HTML file that works offline, and start no server
    #[arg(long, value_name = "FILE", conflicts_with_all = ["port", "detach"])]
    out: Option<String>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Leave the server running in the background
    #[arg(long)]
    detach: bool,
    /// Where a detached server leaves its address for the command that started it.
    #[arg(long, hide = true)]
    address_file: Option<String>,
    /// That address is for a session's transcript.
    #[arg(long, hide = true)]
    for_session: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let Self::Preview(mut args) = self;
        let machine = &*context.machine;
        let start = super::backlog::existing_folder(context, args.dir.as_deref()).await?;
        if let Some(file) = &args.out {
            return export(context, &BacklogDir::require(machine, &start).await?, &context.path(file)).await;
        }
        // Shifts, runs and reports need no backlog.
        let folder = match BacklogDir::find(machine, &start).await? {
            Some(folder) => folder,
            None => BacklogDir::open(machine, &Project::find(machine, &start).await?.0.root, FOLDERS[0]).await?,
        };
        if let Some(item) = args.review.as_mut().filter(|item| !item.is_empty()) {
            *item = morning::find_item(machine, &Repository::require(machine, &start).await?, item).await?.key;
        }
        match args.detach || context.caller != Caller::Process {
            true => detach(context, &folder, &args).await,
            false => serve(context, folder, &args).await,
        }
    }
}

async fn export(context: &Context, folder: &BacklogDir, path: &str) -> Result<Exit> {
    let machine = &*context.machine;
    let snapshot =
        Snapshot { delivered: deliveries(machine, &folder.root).await?, ..Snapshot::read(machine, folder, &[]).await? };
    let mut held = text::count(snapshot.files.len(), "backlog file");
    let outside: Vec<&str> = snapshot.files.keys().filter_map(|file| file.strip_prefix("../")).collect();
    if !outside.is_empty() {
        held += &format!(", among them breakouts from outside its folder: {}", text::one_line(&outside.join(", ")));
    }
    html::write(machine, path, &page::standalone(machine, snapshot).await?.html).await?;
    context.console.out(&format!("Wrote {path}. It works offline, and holds the full text of {held}.\n"));
    Ok(Exit::Done)
}

async fn serve(context: &Context, folder: BacklogDir, args: &PreviewArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let console = &*context.console;
    let listener = machine.listen(ADDRESS, args.port.unwrap_or(0)).await.map_err(|error| {
        Failure::usage(format!("The previewer cannot listen: {error}.")).hint("Choose another --port, or leave it out.")
    })?;
    let server = Server::new(context, folder, listener.port());
    let patience = if console.is_terminal() { SignedDuration::MAX } else { PATIENCE };
    let view = match args.review.as_deref() {
        None => String::new(),
        Some("") => "#review".into(),
        Some(key) => format!("#review/{}", utf8_percent_encode(key, NON_ALPHANUMERIC).to_string().replace("%2D", "-")),
    };
    let url = if args.for_session { server.session_url() } else { server.url() } + &view;
    match &args.address_file {
        Some(file) => files::replace_private(machine, file, url.as_bytes()).await?,
        None if console.is_terminal() => console.out(&announcement(&url, "Press Ctrl-C to stop it.")),
        None => console.out(&announcement(&url, &stops_by_itself())),
    }
    if !args.no_open {
        open_browser(context, &(server.launch_url() + &view)).await;
    }
    Ok(match select(pin!(server.run(&*listener, patience)), console.signalled()).await {
        Either::Left(_) => Exit::Done,
        Either::Right((Signal::Interrupt, _)) => Exit::Interrupted,
        Either::Right(_) => Exit::Terminated,
    })
}

async fn detach(context: &Context, folder: &BacklogDir, args: &PreviewArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let stem = paths::join(&places::data_dir(machine), &format!("preview/{:016x}", machine.random()));
    let address_file = format!("{stem}.address");
    let log = format!("{stem}.log");
    let mut words = vec!["preview".to_owned(), format!("--address-file={address_file}")];
    words.extend(args.port.map(|port| format!("--port={port}")));
    words.extend(args.no_open.then(|| "--no-open".to_owned()));
    words.extend(args.review.iter().map(|item| format!("--review={item}")));
    words.extend((context.caller != Caller::Process).then(|| "--for-session".to_owned()));
    let mut command = process::worker(machine, &folder.root, words);
    if context.is_agent() {
        command = command.env(AGENT_VARIABLE, "preview");
    }
    let pid = machine.spawn_detached(&command, &log).await?;
    let started = async {
        while machine.is_alive(pid).await {
            match files::read_text(machine, &address_file).await {
                Ok(None) => machine.sleep(SignedDuration::from_millis(40)).await,
                address => return address.ok().flatten(),
            }
        }
        None
    };
    let url = process::within(machine, START_LIMIT, started).await.flatten();
    let said = files::read_text(machine, &log).await?.unwrap_or_default();
    for file in [address_file, log] {
        // Windows keeps a file that is open, and nothing depends on its going.
        let _ = machine.remove(&file).await;
    }
    let Some(url) = url else {
        machine.signal_tree(pid, Signal::Terminate).await;
        let said = text::tail(said.trim().trim_start_matches("error: "), 2000);
        return Err(Failure::usage(format!("The previewer did not start. {said}")));
    };
    context.console.out(&announcement(&url, &format!("{} Its process is {pid}.", stops_by_itself())));
    Ok(Exit::Done)
}

fn announcement(url: &str, ending: &str) -> String {
    format!("The previewer is at {url}\n{ending}\n")
}

fn stops_by_itself() -> String {
    format!("It stops once nobody has looked at it for {}.", text::span(PATIENCE))
}

async fn open_browser(context: &Context, url: &str) {
    let facts = context.machine.facts();
    let program: &[&str] = match (facts.var("BROWSER"), facts.platform) {
        (Some(browser), _) => &[browser],
        (None, Platform::Macos) => &["open"],
        (None, Platform::Windows) => &["rundll32", "url.dll,FileProtocolHandler"],
        (None, Platform::Linux) => &["xdg-open"],
    };
    let command = machine::Command::new(&facts.home, program.iter().copied().chain([url]));
    // The server holds it for the agents that it starts. A browser would inherit it, and keep it long after.
    let command = command.without_env(LOGIN_TOKEN_VARIABLE);
    let log = paths::join(&places::data_dir(&*context.machine), "preview/browser.log");
    let _ = context.machine.remove(&log).await;
    // Detached, or stopping the server could take a newly started browser with it.
    if context.machine.spawn_detached(&command, &log).await.is_err() {
        context.console.err("No browser could be started. Open the address yourself.\n");
    }
}
