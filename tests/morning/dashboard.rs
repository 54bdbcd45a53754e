//! What the dashboard is told of real agreements and runs, and an answer that is given there.

use std::cell::RefCell;

use serde_json::{Value, json};
use thirdshift::base::failure::Result;
use thirdshift::project::backlog::BacklogDir;
use thirdshift::system::context::Context;
use thirdshift::system::machine::{Exchange, HttpRequest, HttpResponse, MachineResult};
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;
use thirdshift::ui::preview::server::Server;
use thirdshift::work::morning::acts::Person;
use thirdshift::work::morning::{self, Answered, Route};

const HOST: &str = "127.0.0.1:7000";

/// Handed straight to the server, which listens on no socket.
struct Request {
    head: HttpRequest,
    body: String,
}

#[async_trait::async_trait(?Send)]
impl Exchange for Request {
    fn request(&self) -> &HttpRequest {
        &self.head
    }

    async fn body(&self) -> MachineResult<Vec<u8>> {
        Ok(self.body.clone().into())
    }

    fn respond(&self, _: HttpResponse) {}
}

fn context(scene: &Scene) -> Context {
    scene.machine().context(&scene.dir, Default::default())
}

fn server(scene: &Scene) -> Server {
    let context = context(scene);
    let folder = scene.block_on(BacklogDir::require(&*context.machine, &context.dir)).unwrap();
    Server::new(&context, folder, 7000)
}

/// With a body it is a POST. An error is the server's refusal.
fn ask(scene: &Scene, server: &Server, url: &str, body: Option<Value>) -> std::result::Result<Value, String> {
    let method = if body.is_some() { "POST" } else { "GET" }.into();
    let body = body.map(|body| body.to_string()).unwrap_or_default();
    let headers = vec![
        ("host".into(), HOST.into()),
        ("origin".into(), format!("http://{HOST}")),
        ("content-length".into(), body.len().to_string()),
    ];
    let head = HttpRequest { method, target: url.split_once(HOST).unwrap().1.into(), headers };
    let answer = scene.block_on(server.answer(&Request { head, body }));
    serde_json::from_slice(&answer.body).map_err(|_| String::from_utf8(answer.body).unwrap())
}

fn read(scene: &Scene, route: &str) -> Value {
    let server = server(scene);
    ask(scene, &server, &format!("{}api/{route}", server.url()), None).unwrap()
}

#[test]
fn only_the_persons_own_address_of_their_own_server_acts() {
    let scene = project(&[]);
    run(&scene, &[]).assert_code(0);
    let own = server(&scene);
    let act = json!({ "merge": [] });
    let preview = ask(&scene, &own, &format!("{}api/review/preview", own.url()), Some(act.clone())).unwrap();
    let order = json!({ "act": act, "fingerprint": preview["fingerprint"] });
    scene.set_variable("THIRDSHIFT_AGENT", "builder");
    let agents = server(&scene);
    for (server, url, cause) in
        [(&own, own.session_url(), "shown in a session"), (&agents, agents.url(), "An agent started")]
    {
        let model = ask(&scene, server, &format!("{url}api/review"), None).unwrap();
        assert_eq!(column(&model["items"], "standing"), ["To merge"]);
        assert_matches(text(&model["refusal"]), cause);
        for (route, body) in [("preview", &act), ("act", &order)] {
            assert_matches(
                &ask(&scene, server, &format!("{url}api/review/{route}"), Some(body.clone())).unwrap_err(),
                cause,
            );
        }
        scene.block_on(server.carry_out_order());
    }
    assert!(!scene.exists("sum.js"));
}

#[test]
fn the_page_orders_one_act_at_a_time_and_only_on_the_work_that_it_was_shown() {
    let scene = project(&[]);
    run(&scene, &[]).assert_code(0);
    let server = server(&scene);
    let post = |route: &str, body| ask(&scene, &server, &format!("{}api/review/{route}", server.url()), Some(body));
    let order = || {
        let act = json!({ "merge": ["add-sums"] });
        json!({ "act": act, "fingerprint": post("preview", act.clone()).unwrap()["fingerprint"] })
    };
    let outcome = || {
        scene.block_on(server.carry_out_order());
        ask(&scene, &server, &format!("{}api/review", server.url()), None).unwrap()["act"]["outcome"].clone()
    };
    let stale = order();
    scene.git(&["switch", "--quiet", BRANCH]);
    scene.write("unseen.js", "");
    scene.commit("Slip something in");
    scene.git(&["switch", "--quiet", "main"]);
    post("act", stale.clone()).unwrap();
    assert_matches(&post("act", stale).unwrap_err(), "has not ended yet");
    assert_matches(text(&outcome()["lines"][0]), "has changed since you were asked");
    assert!(!scene.exists("sum.js"));

    post("act", order()).unwrap();
    assert_eq!(outcome()["isWhole"], true);
    assert!(scene.exists("sum.js"));
}

#[test]
fn unsent_comments_outlast_their_server_and_those_of_two_pages_add_up() {
    let scene = project(&[]);
    let draft = |line: u32, text: &str| json!({ "item": "a", "head": "1", "file": "a.js", "line": line, "isRemoved": false, "code": "", "text": text });
    for changes in [[draft(1, "One"), draft(2, "Two")], [draft(3, "Three"), draft(2, "")]] {
        let server = server(&scene);
        ask(&scene, &server, &format!("{}api/review/drafts", server.url()), Some(json!(changes))).unwrap();
    }
    assert_eq!(read(&scene, "review/drafts"), json!([draft(1, "One"), draft(3, "Three")]));
}

#[test]
fn decisions_lists_what_was_agreed_without_an_intake_and_says_when_an_agreement_has_ended() {
    let scene = project(&[]);
    scene.write(".git/thirdshift/records/add-sums.md", DECIDED);
    let agree = |title| scene.cli_answering(&["agree", title], &["yes"]).assert_code(0).code;
    let agreement = |key: &str| text(&read(&scene, &format!("records?key={key}"))["shown"]["agreement"]).to_owned();
    agree("Add sums");
    agree("Add totals");
    let totals = read(&scene, "records?key=add-totals");
    assert_eq!(column(&totals["records"], "key"), ["add-sums", "add-totals"]);
    assert_eq!(totals["shown"]["title"], "Add totals");
    assert_eq!(read(&scene, "records?key=add-more")["shown"], Value::Null);
    assert_matches(&agreement("add-totals"), "^Agreed today");

    scene.write(".claude/FEATURES.md", BACKLOG.replace("Total a list.", "Total any number of lists."));
    assert_matches(&agreement("add-totals"), "has ended: its item, its record or the settings have changed");
    assert_matches(&agreement("add-sums"), "^Agreed today");
    scene.commit("Total more");
    assert_matches(&agreement("add-sums"), "has ended: main has moved");
}

#[test]
fn runs_labels_an_item_as_the_report_does_and_sets_no_unpriced_call_against_a_limit() {
    let scene = project(&[]);
    scene.cast(
        Cast::writing(&[("sum.js", RED)]).role("builder", |_, honest| Answer::whole(json!({ "reply": honest() }))),
    );
    run(&scene, &[]).assert_code(4);
    scene.cast(Cast::writing(&[]).role("builder", |_, _| Answer::never()));
    scene.night(&["Add sums", "--rigor", "light", "--for", "100m"]);
    let runs = read(&scene, "runs");
    assert_eq!(column(&runs, "state")[1..], ["unfinished", "parked"], "{runs}");
    assert_eq!(runs[2]["meters"][0]["words"], "no price reported");
    assert_eq!(column(&scene.json(&["report", "--since", "1d"])["items"], "standing"), ["Parked", "Unfinished"]);
}

#[test]
fn answers_on_the_page_are_checked_together_and_words_go_to_a_builder_with_no_further_question() {
    let scene = project(&[]);
    let build = |call: &AgentCall| call.write(if call.part().is_null() { "sum.js" } else { "round.js" }, GOOD);
    let questions = RefCell::new(json!(["Round the sum?", "Log it?"]));
    scene.cast(Cast::building(build).changing("builder", move |_, reply| {
        reply["questions"] = questions.replace(json!([]));
    }));
    let run = run(&scene, &[]).text("id").to_owned();
    let open = || column(&scene.json(&["show", "add-sums"])["questions"], "id");
    let ids = open();
    let context = context(&scene);
    let person = Person::at_the_page(&context).unwrap();
    let answer = |words: &str| -> Result<Answered> {
        let answers = [
            (text(&ids[1]).to_owned(), morning::Answer::Route(Route::Track)),
            (text(&ids[0]).to_owned(), morning::Answer::Words(words.into())),
        ];
        scene.block_on(morning::answer(&context, &run, &answers, Some(&person)))
    };
    assert_matches(&scene.block_on(morning::limits_of_answers(&context, &run)).unwrap(), r"Limits: \$25");
    assert!(answer(" \n").is_err());
    assert_eq!(open(), ids);

    assert!(answer("To cents").unwrap().to_carry.is_some());
    assert_matches(&answer("To cents").err().unwrap().to_string(), "no longer waits");
    scene.json(&["run", "--resume", &run]).assert_ended(0, "approved");
    assert_matches(scene.calls_to("builder")[1].prompt(), "The person answers: To cents");
    assert_matches(&scene.read(".claude/QUICK_WINS.md"), r"Log it\?");
}
