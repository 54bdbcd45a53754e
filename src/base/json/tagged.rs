//! Enums that hold the variant's name beside its fields: `{"type": "spawned", "pid": 7}`.
//!
//! Serde's own `tag` reads them through a second reader, and so compiles every type inside them twice. In its place,
//! give the enum `#[serde(remote = "Self")]`, which makes its derives plain functions, and follow it with
//! `json::tagged!(Enum, "type")`, which builds the traits on those.

use serde_json::Value;

use super::Mistake;
use super::reader::Variant;

/// Implements `Deserialize` alone.
macro_rules! read_tagged {
    ($enum:ty, $tag:literal) => {
        impl<'de> serde::Deserialize<'de> for $enum {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let object = <serde_json::Value as serde::Deserialize>::deserialize(deserializer)?;
                let variant = $crate::base::json::tagged::variant(&object, $tag);
                variant.and_then(<$enum>::deserialize).map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Implements `Serialize` and `Deserialize`.
macro_rules! tagged {
    ($enum:ty, $tag:literal) => {
        $crate::base::json::read_tagged!($enum, $tag);

        impl serde::Serialize for $enum {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                let plain =
                    <$enum>::serialize(self, serde_json::value::Serializer).map_err(serde::ser::Error::custom)?;
                serde::Serialize::serialize(&$crate::base::json::tagged::with_tag(plain, $tag), serializer)
            }
        }
    };
}

pub(crate) use {read_tagged, tagged};

pub(crate) fn variant<'a>(object: &'a Value, tag: &'static str) -> Result<Variant<'a>, Mistake> {
    Variant::tagged(object, tag)
}

/// Takes what a derive writes for a variant: `"name"`, or `{"name": {…}}`.
pub(crate) fn with_tag(plain: Value, tag: &str) -> Value {
    let (name, mut fields) = match plain {
        Value::Object(only) => match only.into_iter().next() {
            Some((name, Value::Object(fields))) => (name.into(), fields),
            _ => unreachable!("a tagged variant holds named fields, or nothing"),
        },
        name => (name, serde_json::Map::new()),
    };
    fields.shift_insert(0, tag.into(), name);
    fields.into()
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};
    use serde_json::json;

    use crate::base::json;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Point {
        x: u32,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(remote = "Self", rename_all = "camelCase")]
    enum Shape {
        NotDrawn,
        Dot(Point),
        Line { to: Point, label: Option<String> },
    }
    json::tagged!(Shape, "kind");

    #[test]
    fn the_tag_comes_first_and_is_read_back() {
        for (shape, text) in [
            (Shape::NotDrawn, r#"{"kind":"notDrawn"}"#),
            (Shape::Dot(Point { x: 1 }), r#"{"kind":"dot","x":1}"#),
            (Shape::Line { to: Point { x: 2 }, label: None }, r#"{"kind":"line","to":{"x":2},"label":null}"#),
        ] {
            assert_eq!(serde_json::to_string(&shape).unwrap(), text);
            assert_eq!(json::from_text::<Shape>(text).unwrap(), shape);
        }
    }

    #[test]
    fn the_tag_may_stand_anywhere_among_unknown_keys() {
        assert_eq!(json::from_value::<Shape>(&json!({ "new": 1, "kind": "notDrawn" })).unwrap(), Shape::NotDrawn);
    }

    #[test]
    fn a_misfit_says_what_is_wrong() {
        for (value, words) in [
            (json!("dot"), "expected an object"),
            (json!({ "x": 1 }), "missing field `kind`"),
            (json!({ "kind": 3 }), "kind: invalid type"),
            (json!({ "kind": "ring" }), "unknown value `ring`"),
            (json!({ "kind": "line", "to": { "x": "far" } }), "to.x: invalid type"),
        ] {
            let said = json::from_value::<Shape>(&value).unwrap_err().to_string();
            assert!(said.contains(words), "{said}");
        }
    }
}
