//! Every parser that we wrote, in one libFuzzer target. The first byte picks the parser, and the rest is its text.
#![no_main]

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use libfuzzer_sys::fuzz_target;
use thirdshift::base::platform::Platform;
use thirdshift::base::quota::{self, ProviderError, Trouble};
use thirdshift::base::{end_time, secrets};
use thirdshift::project::detect::{Detected, Tree, reach};
use thirdshift::project::redact::Redactor;
use thirdshift::rules::backlog::{Backlog, Request, Sources};
use thirdshift::rules::config::Config;
use thirdshift::rules::decisions::{Item, Posted, Record};
use thirdshift::rules::import::backlog_md::{self, Shelf, TaskFile};
use thirdshift::rules::import::{beads, checklist, ralph};
use thirdshift::rules::review::replies::{RowScore, Score};
use thirdshift::rules::review::stamp;
use thirdshift::rules::sandbox::loans::{LOCKFILES, Lender};
use thirdshift::rules::sandbox::{self, Format, SettingsFile, Surroundings, home, path_dependencies};
use thirdshift::rules::shift::events::Pace;
use thirdshift::rules::shift::phrases;
use thirdshift::rules::shift::shift_file::ShiftFile;
use thirdshift::trackers::github::markdown::without_hidden;
use thirdshift::trackers::github::verdict::PullVerdict;
use thirdshift::ui::plugins::commands;
use thirdshift::work::run::plan::Plan;

fuzz_target!(|data: &[u8]| {
    let Some((selector, Ok(text))) = data.split_first().map(|(first, rest)| (first, str::from_utf8(rest))) else {
        return;
    };
    match selector {
        b'b' => backlog(text),
        b'c' => drop(Config::parse("config.json", text).map(|config| config.run_budget())),
        b'd' => record(text),
        b'e' => end_times(text),
        b'h' => stamps(text),
        b'i' => import(text),
        b'j' => detection(text),
        b'k' => drop((phrases::marker(text), phrases::is_stop_phrase(text))),
        b'l' => sandbox_files(text),
        b'm' => preview(text),
        b'p' => drop(Plan::parse(text).map(|plan| (plan.waves(), plan.to_markdown()))),
        b'q' => provider_error(text),
        b'r' => shift_file(text),
        b's' => secrets_in(text),
        b'v' => comments(text),
        b'w' => drop(commands::slash_arguments("thirdshift:add", text)),
        _ => {}
    }
});

/// The evening before the clocks go forward.
fn evening() -> (Timestamp, TimeZone) {
    ("2027-03-27T21:00:00Z".parse().unwrap(), TimeZone::get("Europe/London").unwrap())
}

/// A form feed starts the next file.
fn backlog(text: &str) {
    let names = ["FEATURES.md", "BUGS.md", "QUICK_WINS.md", "FEATURES_HISTORY.md", "features/watering-rota.md"];
    let backlog = Backlog::resolve(Sources::from_iter(names.into_iter().zip(text.split('\u{c}'))));
    drop((backlog.report(), backlog.lint(), backlog.recommend()));
    backlog.ids().for_each(|id| drop((backlog.excerpt(id), backlog.own_text(id), backlog.waits_for(id))));
    Backlog::resolve(backlog.repair().after());
}

/// Whatever a source says, it can be imported, and only once.
fn import(text: &str) {
    let file = TaskFile { path: "task.md".into(), shelf: Shelf::Tasks, text: text.into() };
    let readings = [
        Ok(checklist::read("TODO.md", text)),
        backlog_md::read(&Default::default(), &[file]),
        beads::read("issues.jsonl", text, evening().0),
        ralph::read("prd.json", text),
    ];
    for reading in readings.into_iter().flatten() {
        let request = Request::Import(reading.tasks);
        let edit = Backlog::resolve(Sources::default()).plan(&request).expect("an empty backlog takes any task");
        assert!(Backlog::resolve(edit.after()).plan(&request).expect("so does this").files.is_empty());
    }
    Item::of_spec("spec.md", text.into()).criteria();
}

/// A form feed starts the next file.
fn detection(text: &str) {
    let names = ".github/workflows/ci.yml Makefile justfile deno.json pyproject.toml Cargo.toml .gitlab-ci.yml";
    let tree = Tree::of_texts(names.split(' ').map(Into::into).zip(text.split('\u{c}').map(Into::into)).collect());
    if let Ok(detected) = Detected::in_tree(&tree, Platform::Linux) {
        reach::of_checks(&tree, &detected.as_commands().checks());
    }
}

/// As each lockfile, manifest and settings file that the walls are planned from.
fn sandbox_files(text: &str) {
    let lender = Lender { home: "/home/me", users: &Default::default(), caches: "/caches" };
    for name in LOCKFILES {
        lender.for_lockfile(name, text);
    }
    for manifest in ["/app/package.json", "/app/Cargo.toml"] {
        path_dependencies::named_in(manifest, text, "/home/me");
    }
    let formats = [Format::Npmrc, Format::RegistrySettings, Format::PythonProject, Format::Netrc];
    let settings = formats.map(|format| SettingsFile { path: "/home/me/.rc".into(), format, text: text.into() });
    home::places_named_in(&settings[0], "/home/me");
    home::toolchain_places("/home/me", &[("LDFLAGS".into(), text.into())].into());
    let around = Surroundings { home: "/home/me".into(), settings: settings.into(), ..Default::default() };
    sandbox::Policy::new(&around, &Default::default(), &sandbox::PrivateFolder::new("/tmp", 1));
}

fn secrets_in(text: &str) {
    let mut known = secrets::Secrets::default();
    known.learn_data("data.json", text.as_bytes());
    known.learn("KEY", "dummy/hörse");
    drop((secrets::secrets(text), Redactor::with(known).target(text)));
}

fn record(text: &str) {
    let (record, violations) = Record::parse(text);
    let (again, _) = Record::parse(&record.to_markdown());
    if violations.is_empty() {
        assert_eq!((again.decisions, again.checks), (record.decisions, record.checks), "saving changed the record");
    }
}

fn end_times(text: &str) {
    let (now, zone) = evening();
    for end in [end_time::until(text, now, &zone), end_time::after(text, now)].into_iter().flatten() {
        assert!(now < end && end <= now + end_time::LONGEST);
        end_time::describe(end, now, &zone);
    }
    drop(end_time::before(text, now));
}

fn stamps(text: &str) {
    stamp::with_body(text, "Another body.\n");
    if let Ok(stamped) = stamp::append(text, "revise-spec graduated", jiff::civil::date(2027, 1, 1).into(), "abcdef0") {
        stamp::is_hardened(&stamped, "spec");
    }
}

fn preview(text: &str) {
    let html = thirdshift::ui::preview::markdown::to_html(text, &|link| Some(link.into()));
    assert!(!["<script", "<img", "href=\"javascript"].iter().any(|active| html.contains(active)), "{html}");
}

/// The first line is the `retry-after` header.
fn provider_error(text: &str) {
    let ((now, zone), (header, message)) = (evening(), text.split_once('\n').unwrap_or(("", text)));
    let error = ProviderError { message: message.into(), retry_after: Some(header.into()), ..Default::default() };
    if let Trouble::Quota { reset: Some(reset) } = quota::classify(&error, now, &zone) {
        // Callers add a margin to it.
        end_time::describe(reset + quota::LONGEST_BACKOFF, now, &zone);
    }
}

fn shift_file(text: &str) {
    let ((now, zone), wait) = (evening(), SignedDuration::from_secs(1));
    let Ok(mut shift_file) = ShiftFile::parse("night-shift.json", text) else { return };
    if shift_file.settle(now, &zone).is_ok() {
        for entry in shift_file.armed() {
            let pace = Pace { settle: wait, delay: wait, least_gap: wait, first_backoff: wait };
            let orders = shift_file.orders(entry, pace, &zone);
            assert!(orders.end <= now + end_time::LONGEST + SignedDuration::from_hours(24));
            end_time::describe(orders.end, now + orders.grace + orders.attended, &zone);
        }
        shift_file.expire(now);
        ShiftFile::parse("night-shift.json", &shift_file.to_text()).expect("we read what we wrote");
    }
}

fn comments(text: &str) {
    drop((Posted::parse(text), without_hidden(text)));
    let rows = vec![RowScore { id: text.into(), score: Score::Honored, evidence: text.into() }];
    let verdict = PullVerdict { head: "abc".into(), approves: false, cause: text.into(), rows, findings: Vec::new() };
    let comment = verdict.to_comment("run", &Redactor::default());
    assert_eq!(comment.lines().filter(|line| line.starts_with("verdict:")).count(), 1, "{comment}");
}
