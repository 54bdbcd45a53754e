//! The [`Machine`] trait over an object that a shim supplies.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use js_sys::{Function, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::listener::ListenerShim;
use super::values::{describe, from_js, settle, text_field, to_js};
use crate::base::paths;
use crate::base::zones;
use crate::system::machine::*;
use crate::system::repairs::Repairs;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export type Eventually<T> = T | Promise<T>;

/** Errors carry Node's `code`, or end with it. */
export interface MachineShim {
  facts: Facts;
  /** What programs inherit now, where that can differ from the facts. */
  listVariables?(): Promise<Facts["env"]>;
  timeZone(): string;
  /** Returns the way to cancel. */
  after(ms: number, wake: () => void): () => void;
  read(path: string): Eventually<Uint8Array>;
  write(path: string, bytes: Uint8Array, options: WriteOptions): Eventually<void>;
  sync(path: string): Eventually<void>;
  rename(from: string, to: string): Eventually<void>;
  hardLink?(file: string, name: string): Eventually<void>;
  remove(path: string): Eventually<void>;
  list(dir: string): Eventually<DirEntry[]>;
  stat(path: string): Eventually<Stat>;
  realPath(path: string): Eventually<string>;
  spawn(command: Command): Eventually<ChildShim>;
  spawnDetached(command: Command, log: string): Eventually<number>;
  isAlive(pid: number): Eventually<boolean>;
  signalTree(pid: number, signal: Signal): Eventually<void>;
  listen?(address: string, port: number): Promise<ListenerShim>;
}

export interface ChildShim {
  pid: number | undefined;
  next(): Promise<ChildEvent>;
  signal(signal: Signal): void;
}
"#;

type Call = Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HostShim")]
    pub type MachineShim;
    #[wasm_bindgen(method, getter)]
    fn facts(this: &MachineShim) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = listVariables)]
    fn variables_lister(this: &MachineShim) -> Option<Function>;
    #[wasm_bindgen(method, js_name = timeZone)]
    fn time_zone(this: &MachineShim) -> String;
    #[wasm_bindgen(method)]
    fn after(this: &MachineShim, ms: f64, wake: &Function) -> Function;
    #[wasm_bindgen(method, catch)]
    fn read(this: &MachineShim, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &MachineShim, path: &str, bytes: Uint8Array, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn sync(this: &MachineShim, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn rename(this: &MachineShim, from: &str, to: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = hardLink)]
    fn hard_link(this: &MachineShim, file: &str, name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn remove(this: &MachineShim, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn list(this: &MachineShim, dir: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn stat(this: &MachineShim, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = realPath)]
    fn real_path(this: &MachineShim, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn spawn(this: &MachineShim, command: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = spawnDetached)]
    fn spawn_detached(this: &MachineShim, command: JsValue, log: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = isAlive)]
    fn is_alive(this: &MachineShim, pid: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = signalTree)]
    fn signal_tree(this: &MachineShim, pid: u32, signal: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn listen(this: &MachineShim, address: &str, port: u16) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;

    type ChildShim;
    #[wasm_bindgen(method, getter)]
    fn pid(this: &ChildShim) -> Option<u32>;
    #[wasm_bindgen(method, catch)]
    fn next(this: &ChildShim) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn signal(this: &ChildShim, signal: JsValue);
}

pub struct JsMachine {
    shim: MachineShim,
    facts: Facts,
    repairs: Repairs,
    latest_variables: RefCell<BTreeMap<String, Option<String>>>,
    environment_changes: RefCell<BTreeMap<String, Option<String>>>,
}

impl JsMachine {
    pub fn new(shim: MachineShim) -> Result<Rc<Self>, JsValue> {
        let mut facts: Facts = from_js(shim.facts())?;
        facts.home = paths::from_native(&facts.home, facts.platform);
        facts.package_root = paths::from_native(&facts.package_root, facts.platform);
        Ok(Rc::new(Self {
            shim,
            facts,
            repairs: Repairs::default(),
            latest_variables: RefCell::default(),
            environment_changes: RefCell::default(),
        }))
    }

    fn as_started(&self, command: &Command) -> Command {
        let mut env = self.environment_changes.borrow().clone();
        env.extend(command.env.clone());
        Command { env, ..command.clone() }.as_started(&self.facts)
    }
}

#[async_trait(?Send)]
impl Machine for JsMachine {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn repairs(&self) -> &Repairs {
        &self.repairs
    }

    fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(js_sys::Date::now() as i64).expect("the clock shows a real date")
    }

    fn awake_time(&self) -> SignedDuration {
        SignedDuration::from_millis(performance_now() as i64)
    }

    fn time_zone(&self) -> TimeZone {
        if let Some(zone) = self.facts.var("TZ").and_then(crate::base::end_time::zone_of_rule) {
            return zone;
        }
        // A zone that is newer than our database still has today's offset.
        zones::named(&self.shim.time_zone()).unwrap_or_else(|| {
            let seconds = js_sys::Date::new_0().get_timezone_offset() as i32 * -60;
            jiff::tz::Offset::from_seconds(seconds).map_or(TimeZone::UTC, TimeZone::fixed)
        })
    }

    fn random(&self) -> u64 {
        getrandom::u64().expect("every host has Web Crypto")
    }

    async fn sleep(&self, span: SignedDuration) {
        // A longer delay overflows JavaScript's timers, which then fire at once.
        let ms = span.as_millis_f64().clamp(0.0, f64::from(i32::MAX));
        let mut timer = None;
        let woken = Promise::new(&mut |wake, _| timer = Some(CancelOnDrop(self.shim.after(ms, &wake))));
        let _ = JsFuture::from(woken).await;
    }

    async fn read(&self, path: &str) -> MachineResult<Vec<u8>> {
        let bytes: Uint8Array = outcome(self.shim.read(path), path).await?.unchecked_into();
        // Our memory never shrinks, and a host's session holds it until it ends.
        if bytes.length() > 256 << 20 {
            let message = format!("{path} is over the limit of 256 MiB. Make it smaller.");
            return Err(MachineError { kind: MachineErrorKind::Other, message });
        }
        Ok(bytes.to_vec())
    }

    async fn write(&self, path: &str, bytes: &[u8], options: WriteOptions) -> MachineResult<()> {
        outcome(self.shim.write(path, bytes.into(), to_js(&options)), path).await.map(drop)
    }

    async fn sync(&self, path: &str) {
        // Windows cannot sync a folder, and some file systems cannot sync at all.
        let _ = settle(self.shim.sync(path)).await;
    }

    async fn rename(&self, from: &str, to: &str) -> MachineResult<()> {
        outcome(self.shim.rename(from, to), to).await.map(drop)
    }

    async fn hard_link(&self, file: &str, name: &str) -> MachineResult<()> {
        outcome(self.shim.hard_link(file, name), name).await.map(drop)
    }

    async fn remove(&self, path: &str) -> MachineResult<()> {
        outcome(self.shim.remove(path), path).await.map(drop)
    }

    async fn list(&self, dir: &str) -> MachineResult<Vec<DirEntry>> {
        typed(self.shim.list(dir), dir).await
    }

    async fn stat(&self, path: &str) -> MachineResult<Stat> {
        typed(self.shim.stat(path), path).await
    }

    async fn real_path(&self, path: &str) -> MachineResult<String> {
        let real: String = typed(self.shim.real_path(path), path).await?;
        Ok(paths::from_native(&real, self.facts.platform))
    }

    fn use_environment(&self, changes: BTreeMap<String, Option<String>>) {
        self.environment_changes.replace(changes);
    }

    fn variables(&self) -> BTreeMap<String, Option<String>> {
        let mut variables = self.facts.env.clone();
        variables.extend(self.latest_variables.borrow().clone());
        variables.extend(self.environment_changes.borrow().clone());
        variables
    }

    async fn refresh_variables(&self) -> MachineResult<()> {
        if let Some(list) = self.shim.variables_lister() {
            self.latest_variables.replace(typed(list.call0(&self.shim), "The environment").await?);
        }
        Ok(())
    }

    async fn spawn(&self, command: &Command) -> MachineResult<Box<dyn Child>> {
        let shim = outcome(self.shim.spawn(to_js(&self.as_started(command))), &command.argv[0]).await?.unchecked_into();
        Ok(Box::new(JsChild { shim, awaited: RefCell::default() }))
    }

    async fn spawn_detached(&self, command: &Command, log: &str) -> MachineResult<u32> {
        typed(self.shim.spawn_detached(to_js(&self.as_started(command)), log), &command.argv[0]).await
    }

    async fn is_alive(&self, pid: u32) -> bool {
        settle(self.shim.is_alive(pid)).await.map_or(true, |alive| alive.is_truthy())
    }

    async fn signal_tree(&self, pid: u32, signal: Signal) {
        // It fails when the tree is gone, which is the aim.
        let _ = settle(self.shim.signal_tree(pid, to_js(&signal))).await;
    }

    async fn listen(&self, address: &str, port: u16) -> MachineResult<Box<dyn Listener>> {
        Ok(Box::new(outcome(self.shim.listen(address, port), address).await?.unchecked_into::<ListenerShim>()))
    }
}

struct CancelOnDrop(Function);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let _ = self.0.call0(&JsValue::UNDEFINED);
    }
}

struct JsChild {
    shim: ChildShim,
    /// The event already asked of the shim, kept so that a caller who stops waiting loses nothing.
    awaited: RefCell<Option<Shared<LocalBoxFuture<'static, ChildEvent>>>>,
}

#[async_trait(?Send)]
impl Child for JsChild {
    fn pid(&self) -> Option<u32> {
        self.shim.pid()
    }

    async fn next(&self) -> ChildEvent {
        let ask = || {
            let answer = settle(self.shim.next()).map(|event| event.and_then(from_js));
            answer.map(|event| event.unwrap_or(ChildEvent::Exit { code: None })).boxed_local().shared()
        };
        let awaited = self.awaited.borrow_mut().get_or_insert_with(ask).clone();
        let event = awaited.await;
        if !matches!(event, ChildEvent::Exit { .. }) {
            self.awaited.take();
        }
        event
    }

    fn signal(&self, signal: Signal) {
        self.shim.signal(to_js(&signal));
    }
}

async fn typed<T: DeserializeOwned>(call: Call, subject: &str) -> MachineResult<T> {
    settle(call).await.and_then(from_js).map_err(|error| machine_error(&error, subject))
}

async fn outcome(call: Call, subject: &str) -> MachineResult<JsValue> {
    settle(call).await.map_err(|error| machine_error(&error, subject))
}

fn machine_error(error: &JsValue, subject: &str) -> MachineError {
    let said = describe(error);
    let code = text_field(error, "code").unwrap_or_else(|| said.rsplit(' ').next().unwrap_or_default().to_owned());
    let kind = match code.as_str() {
        "ENOENT" | "ENOTDIR" => MachineErrorKind::NotFound,
        "EEXIST" => MachineErrorKind::AlreadyExists,
        _ => MachineErrorKind::Other,
    };
    MachineError { kind, message: if said.contains(subject) { said } else { format!("{subject}: {said}") } }
}
