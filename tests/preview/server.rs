//! Who the server answers, what it gives them, and when it stops.

mod dashboard;

use std::cell::Cell;

use async_trait::async_trait;
use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::base::failure::Exit;
use thirdshift::project::backlog::BacklogDir;
use thirdshift::system::machine::*;
use thirdshift::testing::MemoryMachine;
use thirdshift::ui::preview::server::Server;

const OWN: &str = "127.0.0.1:7000";
const INDEX: &str = "### [A](features/a.md)\n\n**Requires:** none.\n\n### [B](../docs/b.md)\n\n**Requires:** none.\n";

struct World {
    machine: MemoryMachine,
    server: Server,
    /// The token between its slashes.
    base: String,
}

fn world() -> World {
    world_on(MemoryMachine::default())
}

fn world_on(machine: MemoryMachine) -> World {
    machine.put("/app/.claude/FEATURES.md", INDEX);
    ["/app/.claude/features/a.md", "/app/docs/b.md"].iter().for_each(|path| machine.put(path, "old"));
    let private =
        ["/app/.env", "/app/.claude/settings.json", "/app/.claude/commands/x.md", "/app/.claude/features/z.md"];
    private.iter().for_each(|path| machine.put(path, "private"));
    let assets = ["page.wasm", "preview/page.js", "preview/page.css", "preview/review.css", "preview/licences.txt"];
    assets.iter().for_each(|name| machine.put(&format!("/opt/thirdshift/lib/{name}"), "asset"));
    let folder = machine.run(BacklogDir::require(&machine, "/app")).unwrap();
    let server = Server::new(&machine.context("/app", Default::default()), folder, 7000);
    World { base: path_of(&server.url()), machine, server }
}

fn path_of(url: &str) -> String {
    url.strip_prefix(&format!("http://{OWN}")).unwrap().into()
}

struct Sent {
    request: HttpRequest,
    body: String,
    was_read: Cell<bool>,
}

fn sent(method: &str, target: &str, headers: &[(&str, &str)], body: &str) -> Sent {
    let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    let headers = headers.chain([("content-length".into(), body.len().to_string())]).collect();
    let request = HttpRequest { method: method.into(), target: target.into(), headers };
    Sent { request, body: body.into(), was_read: Cell::new(false) }
}

#[async_trait(?Send)]
impl Exchange for Sent {
    fn request(&self) -> &HttpRequest {
        &self.request
    }

    async fn body(&self) -> MachineResult<Vec<u8>> {
        self.was_read.set(true);
        Ok(self.body.clone().into())
    }

    fn respond(&self, _: HttpResponse) {}
}

impl World {
    fn send(&self, sent: &Sent) -> HttpResponse {
        self.machine.run(self.server.answer(sent))
    }

    fn get(&self, target: &str) -> HttpResponse {
        self.send(&sent("GET", target, &[("host", OWN)], ""))
    }

    fn changes(&self, known: u32) -> Value {
        serde_json::from_slice(&self.get(&format!("{}api/backlog?known={known}", self.base)).body).unwrap()
    }

    fn post(&self, headers: &[(&str, &str)], body: &str) -> (u16, bool) {
        let sent = sent("POST", &format!("{}api/backlog/save", self.base), headers, body);
        (self.send(&sent).status, sent.was_read.get())
    }

    fn save(&self, path: &str, base: &str) -> u16 {
        self.post(&FROM_PAGE, &json!({ "path": path, "base": base, "text": "new" }).to_string()).0
    }
}

const FROM_PAGE: [(&str, &str); 2] = [("host", OWN), ("origin", "http://127.0.0.1:7000")];

#[test]
fn nothing_is_answered_without_the_token() {
    let world = world();
    let nearly = format!("{}/api/backlog", &world.base[..world.base.len() - 2]);
    for target in ["/", "//", "/api/backlog", "/core.wasm", &nearly, &format!("/x{}", world.base), ""] {
        assert_eq!(world.get(target).status, 403, "{target}");
    }
    assert_eq!(world.get(&world.base).status, 200);
}

#[test]
fn the_launch_address_works_once_and_is_no_token() {
    let world = world();
    let ticket = path_of(&world.server.launch_url());
    assert_eq!(world.get(&format!("{ticket}/api/backlog")).status, 403);
    assert!(world.get(&ticket).headers.contains(&("location".into(), world.base.clone())));
    assert_eq!(world.get(&ticket).status, 403);
}

#[test]
fn the_launch_address_lapses_if_no_browser_comes() {
    let world = world();
    world.machine.run(world.machine.sleep(SignedDuration::from_mins(3)));
    assert_eq!(world.get(&path_of(&world.server.launch_url())).status, 403);
}

#[test]
fn other_hosts_and_origins_are_refused_before_the_body_is_read() {
    let world = world();
    let read = |headers: &[(&str, &str)]| world.send(&sent("GET", &world.base, headers, "")).status;
    for host in ["a.invalid:7000", "localhost.a.invalid:7000", "127.0.0.1:7001", "127.0.0.1", ""] {
        assert_eq!(read(&[("host", host)]), 403, "{host}");
    }
    assert_eq!((read(&[]), read(&[("host", "localhost:7000")])), (403, 200));
    for origin in ["http://a.invalid", "null", "http://127.0.0.1:7001", "https://127.0.0.1:7000"] {
        assert_eq!(read(&[("host", OWN), ("origin", origin)]), 403, "{origin}");
        assert_eq!(world.post(&[("host", OWN), ("origin", origin)], "{}"), (403, false), "{origin}");
    }
    assert_eq!(world.post(&[("host", OWN)], "{}"), (403, false));
    assert_eq!(world.post(&[FROM_PAGE[0], FROM_PAGE[1], ("content-length", "999999999")], ""), (413, false));
    assert_eq!(world.post(&FROM_PAGE, "{"), (400, true));
}

#[test]
fn only_the_backlog_is_served_and_every_answer_is_confined() {
    let world = world();
    for path in ["../.env", "%2e%2e/.env", ".claude/settings.json", "FEATURES.md", "api/backlog/../../.env"] {
        assert_eq!(world.get(&format!("{}{path}", world.base)).status, 404, "{path}");
    }
    let files = world.changes(0)["snapshot"]["files"].clone();
    assert_eq!(files, json!({ "../docs/b.md": "old", "FEATURES.md": INDEX, "features/a.md": "old" }));
    for response in [world.get("/"), world.get(&world.base), world.get(&format!("{}api/backlog", world.base))] {
        let policy = &response.headers.iter().find(|(name, _)| name == "content-security-policy").unwrap().1;
        assert!(policy.starts_with("default-src 'none'") && policy.ends_with("frame-ancestors 'none'"), "{policy}");
        assert!(policy.split("; ").all(|rule| !rule.contains("unsafe-inline") || rule.starts_with("style-src-attr")));
    }
}

#[test]
fn a_save_needs_an_unchanged_file_of_the_backlog() {
    let world = world();
    let before = world.machine.files();
    for path in ["../.env", "/app/.env", "settings.json", "commands/x.md", "features/z.md", "features/new.md"] {
        assert_eq!(world.save(path, "private"), 404, "{path}");
    }
    assert_eq!((world.save("../docs/b.md", "old"), world.save("features/a.md", "older")), (422, 409));
    assert_eq!(world.machine.files(), before);
    assert_eq!(world.save("features/a.md", "old"), 200);
    assert_eq!(world.changes(1)["snapshot"]["files"]["features/a.md"], "new");
}

#[test]
fn conflict_markers_are_never_saved_unless_they_are_quoted_as_code() {
    let world = world();
    let markers = "<<<<<<< yours\na\n=======\nb\n>>>>>>> on disk\n";
    for (path, base) in [("FEATURES.md", INDEX), ("features/a.md", "old")] {
        let save =
            |text: String| world.post(&FROM_PAGE, &json!({ "path": path, "base": base, "text": text }).to_string()).0;
        assert_eq!(save(format!("{base}\n\n{markers}")), 422);
        assert_eq!(world.machine.text(&format!("/app/.claude/{path}")).unwrap(), base);
        assert_eq!(save(format!("{base}\n\n```\n{markers}```\n")), 200);
    }
}

#[test]
fn a_breakout_is_still_followed_and_saved_once_its_entry_has_shipped() {
    let world = world();
    world.changes(0);
    assert_eq!(world.machine.cli("/app", &["ship", "A"]).0, Exit::Done);
    assert_eq!(world.changes(1)["snapshot"]["files"]["features/a.md"], "old");
    assert_eq!(world.save("features/a.md", "old"), 200);
    assert_eq!(world.machine.text("/app/.claude/features/a.md").unwrap(), "new");
}

#[test]
fn a_change_is_seen_even_within_one_tick_of_the_file_clock() {
    let world = world();
    assert_eq!((world.changes(0)["revision"].clone(), world.changes(1)), (json!(1), Value::Null));
    world.machine.put("/app/.claude/features/a.md", "two");
    assert_eq!(world.changes(1)["revision"], 2);

    world.machine.run(world.machine.sleep(SignedDuration::from_secs(60)));
    assert_eq!(world.changes(2), Value::Null);
    world.machine.put("/app/.claude/BUGS.md", "# Bugs");
    assert_eq!(world.changes(2)["snapshot"]["files"]["BUGS.md"], "# Bugs");
}

/// A request every ten minutes: three from the page, then strangers' for ever.
struct Visitors<'a>(&'a World, Cell<u32>);

#[async_trait(?Send)]
impl Listener for Visitors<'_> {
    fn port(&self) -> u16 {
        7000
    }

    async fn next(&self) -> Option<Box<dyn Exchange>> {
        self.0.machine.sleep(SignedDuration::from_mins(10)).await;
        let target = if self.1.replace(self.1.get() + 1) < 3 { &self.0.base } else { "/" };
        Some(Box::new(sent("GET", target, &[("host", OWN)], "")))
    }
}

#[test]
fn the_server_stops_once_its_page_falls_silent() {
    let world = world();
    let started = world.machine.now();
    world.machine.run(world.server.run(&Visitors(&world, Cell::new(0)), SignedDuration::from_mins(25)));
    assert_eq!(world.machine.now().duration_since(started), SignedDuration::from_mins(55));
}

#[test]
fn an_export_holds_only_the_backlog_and_replaces_only_a_page() {
    let World { machine, .. } = world();
    machine.put("/app/.claude/features/a.md", b"caf\xe9".to_vec());
    machine.put("/app/docs/b.md", "</script><!--");
    for _ in 0..2 {
        let (exit, said, _) = machine.cli("/app", &["preview", "--out", "out/page.html"]);
        assert!(exit == Exit::Done && said.ends_with("outside its folder: docs/b.md.\n"), "{said}");
    }
    let page = machine.text("/app/out/page.html").unwrap();
    assert!(page.contains("not UTF-8") && page.contains("connect-src 'none'"));
    assert!(!page.contains("private") && !page.contains("/app/") && !page.contains("</script><!--"));

    let (exit, _, said) = machine.cli("/app", &["preview", "--out", ".claude/FEATURES.md"]);
    assert!(exit == Exit::Usage && said.contains("is not an HTML page"), "{said}");
    assert_eq!(machine.text("/app/.claude/FEATURES.md").unwrap(), INDEX);
}
