//! A machine in virtual time that runs the real opencode plugin against a stand-in for opencode.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{AbortHandle, abortable, select};
use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::base::failure::Exit;
use thirdshift::system::host::Bridge;
use thirdshift::system::machine::Machine;
use thirdshift::system::tasks::Tasks;
use thirdshift::testing::{MemoryMachine, RecordedConsole};
use thirdshift::ui::cli;
use thirdshift::ui::plugins::opencode::events::Event;
use thirdshift::ui::plugins::opencode::v1::Opencode1;

pub const SHIFT_FILE: &str = "/home/user/.local/share/thirdshift/night-shift.json";
pub const LOG: &str = "/home/user/.local/share/thirdshift/night-shift.log";

#[derive(Clone)]
pub struct Computer {
    pub machine: MemoryMachine,
    pub tasks: Tasks,
    /// opencode's processes share one database.
    pub database: Rc<RefCell<BTreeMap<String, Stored>>>,
}

#[derive(Default)]
pub struct Stored {
    info: Value,
    messages: BTreeMap<String, Value>,
}

/// One opencode process.
pub struct Process {
    pub plugin: Opencode1,
    pub server: Rc<Server>,
    machine: MemoryMachine,
    running: AbortHandle,
}

pub struct Server {
    database: Rc<RefCell<BTreeMap<String, Stored>>>,
    busy: RefCell<BTreeMap<String, Value>>,
    pub calls: RefCell<Vec<(String, Value)>>,
    pub plugins: RefCell<Vec<String>>,
    /// A method that fails.
    pub broken: RefCell<&'static str>,
}

/// Runs a scenario that starts at 22:00.
pub fn night(scenario: impl AsyncFnOnce(Computer)) {
    let (machine, (tasks, run)) = (MemoryMachine::default(), Tasks::new());
    machine.put("/project/README.md", "");
    let computer = Computer { machine: machine.clone(), tasks, database: Rc::default() };
    machine.run(select(pin!(scenario(computer)), pin!(run)));
}

impl Computer {
    pub fn opencode(&self) -> Process {
        let (machine, (tasks, run)) = (self.machine.another_process(), Tasks::new());
        let (run, running) = abortable(run);
        self.tasks.spawn(run.map(drop));
        let server = Rc::new(Server {
            database: self.database.clone(),
            busy: RefCell::default(),
            calls: RefCell::default(),
            plugins: RefCell::default(),
            broken: RefCell::default(),
        });
        let plugin = Opencode1::new(Rc::new(machine.clone()), server.clone(), tasks, "/project".into());
        Process { plugin, server, machine, running }
    }

    /// A process whose session `a` is on shift until 08:00 and in its first turn.
    pub async fn working(&self) -> Process {
        let process = self.opencode();
        process.open("a");
        process.slash("a", "until 8").await;
        self.pass(20).await;
        assert_eq!(process.sends("a").len(), 1);
        process.begin("a");
        process
    }

    pub async fn pass(&self, seconds: i64) {
        self.machine.sleep(SignedDuration::from_secs(seconds)).await;
    }

    pub async fn cli(&self, line: &str) -> (Exit, String) {
        let console = Rc::new(RecordedConsole::default());
        let exit = cli::run(self.machine.context("/project", console.clone()), &shlex::split(line).unwrap()).await;
        (exit, console.out.take() + &console.err.take())
    }

    /// What the report says of a session's latest shift.
    pub async fn shift(&self, session: &str) -> Value {
        let report: Value = serde_json::from_str(&self.cli("report --json").await.1).unwrap();
        report["shifts"].as_array().unwrap().iter().rfind(|shift| shift["session"] == session).unwrap().clone()
    }

    pub async fn standing(&self, session: &str) -> String {
        self.shift(session).await["standing"].as_str().unwrap().to_owned()
    }

    pub fn shift_file(&self) -> Value {
        serde_json::from_str(&self.machine.text(SHIFT_FILE).unwrap()).unwrap()
    }

    pub fn edit_shift_file(&self, edit: impl FnOnce(&mut Value)) {
        let mut shift_file = self.shift_file();
        edit(&mut shift_file);
        self.machine.put(SHIFT_FILE, shift_file.to_string());
    }
}

impl Process {
    pub fn kill(&self) {
        self.running.abort();
        self.machine.kill();
    }

    /// Stores what the event tells of, as opencode has by then, and passes it to the plugin.
    pub fn emit(&self, kind: &str, properties: Value) {
        let session = properties["sessionID"].as_str().unwrap().to_owned();
        let mut database = self.server.database.borrow_mut();
        let stored = database.entry(session.clone()).or_default();
        let id = |id: &Value| id.as_str().unwrap().to_owned();
        match kind {
            "session.created" | "session.updated" => stored.info = properties["info"].clone(),
            "session.deleted" => drop(database.remove(&session)),
            "session.status" if properties["status"]["type"] == "idle" => {
                drop(self.server.busy.borrow_mut().remove(&session))
            }
            "session.status" => drop(self.server.busy.borrow_mut().insert(session, properties["status"].clone())),
            "message.updated" => {
                let message = stored.messages.entry(id(&properties["info"]["id"])).or_insert(json!({ "parts": [] }));
                message["info"] = properties["info"].clone();
            }
            "message.part.updated" if properties["part"]["type"] == "text" => {
                stored.messages.get_mut(&id(&properties["part"]["messageID"])).unwrap()["parts"] =
                    json!([properties["part"]]);
            }
            _ => {}
        }
        drop(database);
        if let Some(event) = Event::parse(kind, properties) {
            self.plugin.common.event(event);
        }
    }

    pub fn open(&self, session: &str) {
        self.update(session, json!({}));
    }

    pub fn update(&self, session: &str, fields: Value) {
        let model = json!({ "id": "m1", "providerID": "p", "variant": "default" });
        let info = json!({ "id": session, "directory": "/project", "agent": "build", "model": model });
        self.emit("session.updated", json!({ "sessionID": session, "info": merged(info, fields) }));
    }

    pub fn status(&self, session: &str, status: &str) {
        self.emit("session.status", json!({ "sessionID": session, "status": { "type": status } }));
    }

    pub fn begin(&self, session: &str) {
        self.status(session, "busy");
    }

    pub fn idle(&self, session: &str) {
        self.status(session, "idle");
        self.emit("session.idle", json!({ "sessionID": session }));
    }

    /// A completed assistant message with these fields.
    pub fn step(&self, session: &str, text: &str, fields: Value) {
        let id = format!("msg_{:05}", self.server.database.borrow()[session].messages.len());
        let info = json!({ "id": id, "sessionID": session, "role": "assistant", "providerID": "p", "time": { "completed": 1 } });
        self.begin(session);
        self.emit("message.updated", json!({ "sessionID": session, "info": merged(info, fields) }));
        let part = json!({ "type": "text", "text": text, "messageID": id });
        self.emit("message.part.updated", json!({ "sessionID": session, "part": part }));
    }

    /// A turn that calls no tool.
    pub fn say(&self, session: &str, text: &str) {
        self.step(session, text, json!({ "finish": "stop" }));
        self.idle(session);
    }

    pub fn work(&self, session: &str, text: &str) {
        self.step(session, "", json!({ "finish": "tool-calls" }));
        self.say(session, text);
    }

    pub fn fail(&self, session: &str, status: u16, message: &str) {
        let error = json!({ "name": "APIError", "data": { "statusCode": status, "message": message } });
        self.step(session, "", json!({ "error": error }));
        self.idle(session);
    }

    pub fn ask_permission(&self, session: &str, id: &str, command: &str) {
        let asked = json!({ "id": id, "sessionID": session, "permission": "bash", "patterns": [command] });
        self.emit("permission.asked", merged(asked, json!({ "metadata": { "command": command } })));
    }

    pub async fn type_as(&self, session: &str, text: &str, agent: &str) {
        let model = json!({ "providerID": "p", "modelID": "m2", "variant": "high" });
        let message = json!({ "sessionID": session, "agent": agent, "model": model });
        let output = json!({ "message": message, "parts": [{ "type": "text", "text": text }] });
        self.plugin.message(serde_json::from_value(output).unwrap()).await;
    }

    pub async fn type_in(&self, session: &str, text: &str) {
        self.type_as(session, text, "build").await;
    }

    /// Types `/thirdshift:shift ARGUMENTS`, and returns what the person is shown.
    pub async fn slash(&self, session: &str, arguments: &str) -> String {
        self.plugin.before_command(session.into(), "thirdshift:shift".into(), arguments.into());
        self.type_in(session, "").await;
        self.shown()
    }

    pub fn shown(&self) -> String {
        let last = self.calls("session.prompt").pop().unwrap_or_default();
        last["body"]["parts"][0]["text"].as_str().unwrap_or_default().to_owned()
    }

    pub fn calls(&self, method: &str) -> Vec<Value> {
        let calls = self.server.calls.borrow();
        calls.iter().filter(|(name, _)| name == method).map(|(_, options)| options.clone()).collect()
    }

    pub fn sends(&self, session: &str) -> Vec<String> {
        let sends = self.calls("session.promptAsync").into_iter().filter(|call| call["path"]["id"] == session);
        sends.map(|call| call["body"]["parts"][0]["text"].as_str().unwrap().to_owned()).collect()
    }

    pub fn toasts(&self) -> String {
        self.calls("tui.showToast").iter().map(|call| call["body"]["message"].to_string()).collect()
    }
}

fn merged(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

#[async_trait(?Send)]
impl Bridge for Server {
    async fn call(&self, method: &str, options: Value) -> Result<Value, String> {
        self.calls.borrow_mut().push((method.to_owned(), options.clone()));
        let database = self.database.borrow();
        let stored = options["path"]["id"].as_str().map(|id| database.get(id));
        let data = match (method, stored) {
            _ if !self.broken.borrow().is_empty() && method.starts_with(*self.broken.borrow()) => {
                return Err("broken".into());
            }
            (_, Some(None)) => return Ok(json!({ "error": { "data": { "message": "Session not found" } } })),
            ("session.status", _) => json!(*self.busy.borrow()),
            ("session.get", Some(Some(stored))) => stored.info.clone(),
            ("session.message", Some(Some(stored))) => {
                stored.messages[options["path"]["messageID"].as_str().unwrap()].clone()
            }
            ("session.messages", Some(Some(stored))) => stored.messages.values().cloned().collect(),
            ("config.get", _) => json!({ "plugin": *self.plugins.borrow() }),
            _ => Value::Null,
        };
        Ok(json!({ "data": data }))
    }
}
