//! Moving values, promises and errors across the boundary.

use js_sys::{Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// Maps become objects and `None` becomes `null`, as in JSON.
pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("our types have text keys")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(value).map_err(JsValue::from)
}

/// A shim may answer at once or with a promise. Node's answers at once, which saves a trip through the event loop.
pub async fn settle(call: Result<JsValue, JsValue>) -> Result<JsValue, JsValue> {
    match call?.dyn_into::<Promise>() {
        Ok(promise) => JsFuture::from(promise).await,
        Err(value) => Ok(value),
    }
}

pub fn text_field(value: &JsValue, name: &str) -> Option<String> {
    Reflect::get(value, &name.into()).ok()?.as_string()
}

pub fn describe(error: &JsValue) -> String {
    text_field(error, "message").or_else(|| error.as_string()).unwrap_or_else(|| format!("{error:?}"))
}
