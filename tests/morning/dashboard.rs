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
struct Get(HttpRequest);

#[async_trait::async_trait(?Send)]
impl Exchange for Get {
    fn request(&self) -> &HttpRequest {
        &self.0
    }

    async fn body(&self) -> MachineResult<Vec<u8>> {
        Ok(Vec::new())
    }

    fn respond(&self, _: HttpResponse) {}
}

fn context(scene: &Scene) -> Context {
    scene.machine().context(&scene.dir, Default::default())
}

fn read(scene: &Scene, route: &str) -> Value {
    let context = context(scene);
    let folder = scene.block_on(BacklogDir::require(&*context.machine, &context.dir)).unwrap();
    let server = Server::new(&context, folder, 7000);
    let target = format!("{}api/{route}", server.url().split_once(HOST).unwrap().1);
    let request = HttpRequest { method: "GET".into(), target, headers: vec![("host".into(), HOST.into())] };
    serde_json::from_slice(&scene.block_on(server.answer(&Get(request))).body).unwrap()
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
