//! Reading other programs' JSON, in which a part of an unexpected shape must not cost us the rest.

use crate::base::json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The default, if `value` has another shape.
pub fn read<T: DeserializeOwned + Default>(value: &Value) -> T {
    json::from_value::<T>(value).unwrap_or_default()
}

/// The same for one field, as its `deserialize_with`.
pub fn field<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(read(&Value::deserialize(deserializer)?))
}
