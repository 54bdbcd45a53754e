//! [`Listener`] over the object that `js/listen.ts` supplies.

use async_trait::async_trait;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::values::{describe, from_js, settle, to_js};
use crate::system::machine::{
    Exchange, HttpRequest, HttpResponse, Listener, MachineError, MachineErrorKind, MachineResult,
};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface ListenerShim {
  port: number;
  next(): Promise<ExchangeShim>;
}

export interface ExchangeShim {
  request: HttpRequest;
  body(): Promise<Uint8Array>;
  respond(status: number, headers: [string, string][], body: Uint8Array): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    pub type ListenerShim;
    #[wasm_bindgen(method, getter, js_name = port)]
    fn bound_port(this: &ListenerShim) -> u16;
    #[wasm_bindgen(method, catch, js_name = next)]
    fn next_exchange(this: &ListenerShim) -> Result<JsValue, JsValue>;

    type ExchangeShim;
    #[wasm_bindgen(method, getter)]
    fn request(this: &ExchangeShim) -> JsValue;
    #[wasm_bindgen(method, catch)]
    fn body(this: &ExchangeShim) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn respond(this: &ExchangeShim, status: u16, headers: JsValue, body: Uint8Array);
}

#[async_trait(?Send)]
impl Listener for ListenerShim {
    fn port(&self) -> u16 {
        self.bound_port()
    }

    async fn next(&self) -> Option<Box<dyn Exchange>> {
        let shim: ExchangeShim = settle(self.next_exchange()).await.ok()?.unchecked_into();
        Some(Box::new(JsExchange { request: from_js(shim.request()).unwrap_or_default(), shim }))
    }
}

struct JsExchange {
    shim: ExchangeShim,
    request: HttpRequest,
}

#[async_trait(?Send)]
impl Exchange for JsExchange {
    fn request(&self) -> &HttpRequest {
        &self.request
    }

    async fn body(&self) -> MachineResult<Vec<u8>> {
        let body = settle(self.shim.body()).await.map(|body| body.unchecked_into::<Uint8Array>().to_vec());
        body.map_err(|error| MachineError { kind: MachineErrorKind::Other, message: describe(&error) })
    }

    fn respond(&self, response: HttpResponse) {
        self.shim.respond(response.status, to_js(&response.headers), response.body.as_slice().into());
    }
}
