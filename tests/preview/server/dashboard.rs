//! The dashboard's routes, and the report as a page.

use thirdshift::engine::workflow::{Folder, Kind, NewRun};
use thirdshift::project::Project;
use thirdshift::rules::config::Budget;
use thirdshift::rules::decisions::{Base, Item, Record, Rigor};
use thirdshift::rules::night::Cause;
use thirdshift::system::places::{Repository, data_dir};
use thirdshift::work::consent::records;
use thirdshift::work::night::{Entry, NightSummary, Span};
use thirdshift::work::shift::{Store, overview};

use super::*;

const BUDGET: Budget = Budget { usd: 50.0, calls: 100, minutes: 600 };

impl World {
    /// Sessions `a` and `b` are open in this project, and `c` in another.
    fn with_sessions(self) -> Self {
        let open = |id, dir| json!({ "id": id, "host": "opencode", "title": id, "dir": dir });
        let sessions = [open("c", "/other"), open("a", "/app"), open("b", "/app")];
        let presence = json!({ "format": 1, "pid": self.machine.facts().pid, "sessions": sessions });
        self.machine.put(&format!("{}/sessions/1.json", data_dir(&self.machine)), presence.to_string());
        self.check("/app", "make test");
        self.check("/other", "make \u{202e}other");
        self
    }

    fn check(&self, root: &str, line: &str) {
        let config = json!({ "commands": { "app": { "test": line } } });
        self.machine.put(&format!("{root}/.claude/thirdshift.json"), config.to_string());
    }

    fn read(&self, route: &str) -> Value {
        let body = self.get(&format!("{}api/{route}", self.base)).body;
        serde_json::from_slice(&body).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&body)))
    }

    fn order(&self, route: &str, body: &Value) -> Result<Value, String> {
        let answer = self.send(&sent("POST", &format!("{}api/{route}", self.base), &FROM_PAGE, &body.to_string()));
        let text = String::from_utf8(answer.body).unwrap();
        if answer.status == 200 { Ok(serde_json::from_str(&text).unwrap()) } else { Err(text) }
    }

    fn plan(&self, changes: Value) -> Result<Value, String> {
        let mut wish = json!({ "sessions": ["a"], "when": "6h", "maxTurns": "", "maxCost": "", "message": "", "allowChecks": false });
        wish.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.order("shifts/plan", &wish)
    }

    fn store(&self) -> Store {
        self.machine.run(Store::open(std::rc::Rc::new(self.machine.clone()))).unwrap()
    }

    fn pass(&self, minutes: i64) {
        self.machine.run(self.machine.sleep(SignedDuration::from_mins(minutes)));
    }

    /// A night whose items spent these minutes, one span after another.
    fn night(&self, items: &[(&str, &[(Cause, i64)])]) -> Folder {
        self.machine.put("/app/.git/HEAD", "");
        let (machine, begun) = (&self.machine, self.machine.now());
        let entry = |(title, spans): &(&str, &[(Cause, i64)])| {
            let mut to = begun;
            let span = |&(cause, minutes): &(Cause, i64)| {
                let from = to;
                to += SignedDuration::from_mins(minutes);
                Span { from, to, cause }
            };
            Entry { spans: spans.iter().map(span).collect(), ..Entry::new("key", title, Rigor::Light, BUDGET) }
        };
        let items: Vec<Entry> = items.iter().map(entry).collect();
        let through = items.iter().filter_map(|entry| Some(entry.spans.last()?.to)).max().unwrap_or(begun);
        let (base, branch, notes) = (Base { name: "main".into(), commit: "0".into() }, String::new(), Vec::new());
        let (end, jobs, reserve, is_proved, trial) = (through, 1, 0.2, true, None);
        let summary = NightSummary {
            begun,
            end,
            through,
            jobs,
            reserve,
            base,
            is_proved,
            branch,
            items,
            trial,
            notes,
            repairs: Vec::new(),
        };
        machine.run(async {
            let new = NewRun { kind: Kind::Night, title: "", root: "/app", budget: BUDGET, host: None, session: None };
            let folder =
                Folder::create(machine, &Repository::require(machine, "/app").await.unwrap(), new, &()).await.unwrap();
            summary.save(machine, &folder).await.unwrap();
            folder
        })
    }
}

#[test]
fn a_plan_changes_nothing_and_starts_once_exactly_as_it_was_shown() {
    let world = world().with_sessions();
    let ids: Vec<_> =
        world.read("shifts")["sessions"].as_array().unwrap().iter().map(|one| one["id"].clone()).collect();
    assert_eq!(ids, ["a", "b", "c"]);
    let (before, end) = (world.machine.files(), world.machine.now() + SignedDuration::from_hours(6));
    let plan = world.plan(json!({ "sessions": ["a", "b", "c"], "maxCost": " $7.50 " })).unwrap();
    assert!(plan["conditions"][0].as_str().unwrap().starts_with("At most 200 turns and $7.50 a session"));
    assert_eq!(plan["projects"][0]["sessions"], json!(["a", "b"]));
    assert_eq!(plan["projects"][1]["checks"], json!([["test", "make \\u{202e}other"]]));
    assert!(world.order("shifts/baseline", &plan["id"]).is_err());
    assert!(world.machine.files() == before && world.machine.spawned().is_empty());

    let store = world.store();
    world.check("/app", "unseen");
    world.machine.put(&store.shift_file_path, r#"{ "maxTurns": 5000 }"#);
    world.pass(9);
    world.order("shifts/start", &plan["id"]).unwrap();
    let shift_file = world.machine.run(store.shift_file()).unwrap();
    let frozen = shift_file.armed().iter().map(|entry| {
        let record =
            world.machine.run(store.record(&store.record_path(&entry.id, world.machine.now()))).unwrap().unwrap();
        assert_eq!((shift_file.end_of(entry), entry.max_turns, entry.max_cost_usd), (end, Some(200), Some(7.5)));
        format!("{} {} {}", entry.id, record.terms.root, record.terms.checks[0].line)
    });
    assert_eq!(frozen.collect::<Vec<_>>(), ["a /app make test", "b /app make test", "c /other make \u{202e}other"]);
    assert!(world.order("shifts/start", &plan["id"]).unwrap_err().contains("Nothing was started"));
    assert_eq!(world.read("shifts")["shifts"][0]["standing"], "starting");
    world.pass(1);
    assert_eq!(world.read("shifts")["shifts"][0]["state"], "orphaned");

    world.order("shifts/stop", &json!(["b"])).unwrap();
    assert_eq!(world.read("shifts")["sessions"][0]["id"], "b");
    assert!(world.order("shifts/stop", &json!([])).unwrap().as_str().unwrap().starts_with("Stopped 2 shifts"));
}

#[test]
fn a_plan_lapses_after_ten_minutes_or_at_its_end() {
    let world = world().with_sessions();
    for (when, minutes) in [("6h", 10), ("for 2m", 2)] {
        let plan = world.plan(json!({ "when": when })).unwrap();
        world.pass(minutes);
        assert!(world.order("shifts/start", &plan["id"]).unwrap_err().contains("out of date"));
    }
    assert!(world.order("shifts/start", &json!(1)).is_err());
    assert_eq!(world.machine.run(overview::current(&world.store())).unwrap(), []);
}

#[test]
fn a_session_that_closed_since_the_plan_is_not_armed() {
    let world = world().with_sessions();
    let plan = world.plan(json!({})).unwrap();
    world.machine.run(world.machine.remove(&format!("{}/sessions/1.json", data_dir(&world.machine)))).unwrap();
    assert!(world.order("shifts/start", &plan["id"]).unwrap_err().contains("no longer open"));
    assert_eq!(world.machine.run(overview::current(&world.store())).unwrap(), []);
}

#[test]
fn no_address_that_an_agent_has_starts_a_shift_but_it_can_stop_one() {
    let agents = world_on(MemoryMachine::default().with_var("THIRDSHIFT_SESSION", "b")).with_sessions();
    assert!(agents.plan(json!({})).unwrap_err().contains("An agent started this server"));

    let mut world = world().with_sessions();
    let plan = world.plan(json!({})).unwrap();
    world.base = path_of(&world.server.session_url());
    assert!(world.plan(json!({})).unwrap_err().contains("shown in a session"));
    for route in ["shifts/start", "shifts/baseline", "review/drafts"] {
        assert!(world.order(route, &plan["id"]).unwrap_err().contains("shown in a session"), "{route}");
    }
    assert_eq!(world.machine.run(overview::current(&world.store())).unwrap(), []);
    world.order("shifts/stop", &json!([])).unwrap();
}

#[test]
fn a_bad_form_is_refused_by_its_cause() {
    let world = world().with_sessions();
    for (form, cause) in [
        (json!({ "sessions": [] }), "Tick at least one"),
        (json!({ "sessions": ["gone"] }), "no longer open"),
        (json!({ "when": " " }), "Say when"),
        (json!({ "when": "600h" }), "longer than the limit"),
        (json!({ "maxTurns": "0" }), "whole number"),
        (json!({ "maxTurns": "1.5" }), "whole number"),
        (json!({ "maxCost": "7,50" }), "in dollars"),
        (json!({ "maxCost": "inf" }), "in dollars"),
    ] {
        assert!(world.plan(form.clone()).unwrap_err().contains(cause), "{form}");
    }
}

#[test]
fn no_route_agrees_or_starts_work_and_only_a_listed_run_can_be_stopped() {
    let world = world();
    let night = world.night(&[]);
    for route in ["agree", "records", "runs", "runs/start", "runs/resume", "report"] {
        assert!(world.order(route, &json!("key")).unwrap_err().contains("no such page"));
    }
    assert!(world.order("runs/stop", &json!({ "id": "../..", "now": true })).unwrap_err().contains("not running"));
    for _click in 0..2 {
        world.order("runs/stop", &json!({ "id": night.id, "now": false })).unwrap();
    }
    assert_eq!(world.machine.text(&night.path("stop")).unwrap(), "after-step\n");
    world.pass(2);
    let run = &world.read("runs")[0];
    assert_eq!(run["state"], "crashed");
    assert_eq!(run["resumeCommand"], format!("thirdshift night --resume {}", night.id));
}

#[test]
fn a_record_credits_a_person_only_while_its_row_is_backed() {
    let world = world();
    world.machine.put("/app/.git/HEAD", "");
    let text = include_str!("../../decisions/fixtures/record.md");
    let (machine, item) = (&world.machine, Item::of_conversation("export", String::new()));
    let project = machine.run(Project::load(machine, "/app")).unwrap();
    let path = machine.run(records::save(machine, &project, &item, &Record::parse(text).0)).unwrap();
    let by = || world.read("records?key=export")["shown"]["decisions"][0]["by"].clone();
    assert_eq!(by(), "You answered");
    machine.put(&path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(by(), "You answered");
    machine.put(&path, text.replace("Commas", "Tabs"));
    assert_eq!(by(), "Claims a person; unconfirmed here");

    let committed = records::committed_path(&project, &Item::of_conversation("old", String::new()));
    machine.put(&format!("/app/{committed}"), b"caf\xe9".to_vec());
    let answer = world.read("records?key=old");
    assert_eq!(answer["records"][1]["note"], "0 decisions, 1 problem, committed");
    assert!(answer["shown"]["problems"][0].as_str().unwrap().contains("not UTF-8"));
    assert_eq!(world.read("records?key=..%2F..%2F..%2Fdocs%2Fb")["shown"], Value::Null);
}

#[test]
fn the_timeline_places_each_span_and_adds_up_each_cause() {
    use Cause::*;
    let world = world();
    let late = ("Late", &[(Blocker, 60), (Quota, 60), (Slot, 60), (Working, 60)][..]);
    world.night(&[late, ("\"><script>", &[(Working, 60)]), ("Gated", &[])]);
    let (exit, html, _) = world.machine.cli("/app", &["report", "--html"]);
    assert!(exit == Exit::Done && html.starts_with("<!doctype html>") && !html.contains("<script"));
    let in_order = [
        r#"left:0.00%">22:00"#,
        r#"left:100.00%">02:00"#,
        "&quot;&gt;&lt;script&gt;</span>",
        "Late</span>",
        r#"style="left:25.00%;width:25.00%" title="Waiting for quota, 23:00 to 00:00""#,
        "added up over 2 items",
        r#"width:100.00%"></i></span><span class="count">2 h<"#,
        r#"bar blocker" style="width:50.00%"></i></span><span class="count">1 h<"#,
    ];
    in_order.iter().fold(&*html, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part} in {html}")).1);
    assert!(html.contains(world.read("report")[0]["html"].as_str().unwrap()));
}

#[test]
fn a_long_night_of_many_items_stays_a_short_page() {
    let world = world();
    world.night(&vec![("Item", &[(Cause::Stopped, 40 * 24 * 60)][..]); 2000]);
    let html = world.machine.cli("/app", &["report", "--html"]).1;
    assert!(html.len() < 40_000 && html.contains("and 1970 more items that did not start"), "{}", html.len());
    assert!((2..=11).contains(&html.matches(r#"<span style="left:"#).count()));
}

#[test]
fn the_report_replaces_only_a_page_of_ours() {
    let machine = world().machine;
    let (exit, _, error) = machine.cli("/app", &["report", "--out", "docs/b.md"]);
    assert!(exit == Exit::Usage && error.contains("is not an HTML page"));
    assert_eq!(machine.text("/app/docs/b.md").unwrap(), "old");
    let own_page = "<!doctype html>\n<title>My site</title>";
    machine.put("/app/index.html", own_page);
    assert_eq!(machine.cli("/app", &["report", "--out", "index.html"]).0, Exit::Usage);
    assert_eq!(machine.text("/app/index.html").unwrap(), own_page);
    for _ in 0..2 {
        assert_eq!(machine.cli("/app", &["report", "--html", "--out", "r.html"]).0, Exit::Done);
    }
    assert!(machine.text("/app/r.html").unwrap().contains("There is nothing to report yet."));
}

#[test]
fn a_report_that_is_made_to_be_passed_on_holds_no_other_projects_shifts() {
    let world = world().with_sessions();
    let machine = &world.machine;
    machine.put("/app/.git/HEAD", "");
    machine.put("/other/.git/HEAD", "");
    let plan = world.plan(json!({ "sessions": ["a", "c"] })).unwrap();
    world.order("shifts/start", &plan["id"]).unwrap();
    let shifts =
        |flags: &[&str], heading: &str| machine.cli("/app", &[&["report"], flags].concat()).1.matches(heading).count();
    assert_eq!(shifts(&[], "Shift: "), 2);
    assert_eq!([shifts(&["--markdown"], "Shift: "), shifts(&["--html"], "<h3>")], [1, 1]);
    machine.cli("/app", &["report", "--out", "r.html"]);
    assert!(machine.text("/app/r.html").is_some_and(|page| page.contains("<h3>a") && !page.contains("<h3>c")));
}
