//! The JSON that people write: the configs and the shift file.
//!
//! It is read from a syntax tree with an error type of our own, so serde hands us the facts of a mistake, such as the
//! valid keys, and we choose the words.

use std::fmt::Display;

use jsonc_parser::ast::{ObjectPropName, Value};
use jsonc_parser::common::Ranged;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Number;

use crate::base::failure::{Failure, Result};
use crate::base::{json, text};

/// An error names the line, the key's path and, for a slip, the nearest valid word.
pub fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    // The tree's parser lets comments and more pass, which JSON does not.
    json::parse_json::<serde_json::Value>(path, text)?;
    let text = text::without_bom(text);
    let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let root = tree.ok().and_then(|tree| tree.value).ok_or_else(|| Failure::usage(format!("{path} is not JSON.")))?;
    serde_path_to_error::deserialize(Node(root)).map_err(|error| {
        let key = error.path().to_string();
        error.into_inner().explain(path, text, &key)
    })
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct Mistake {
    cause: String,
    /// In the text, of the innermost key or value that holds it.
    offset: Option<usize>,
}

impl Mistake {
    fn at(self, offset: usize) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    fn unknown(what: &str, stray: &str, valid: &[&str]) -> Self {
        let likeness = |word: &str| strsim::jaro_winkler(&stray.to_lowercase(), &word.to_lowercase());
        let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
        de::Error::custom(format!("unknown {what} `{stray}`. The nearest valid {what} is `{nearest}`"))
    }

    fn explain(self, path: &str, text: &str, key: &str) -> Failure {
        let line = text[..self.offset.unwrap_or_default()].matches('\n').count() + 1;
        let key = if key == "." { String::new() } else { format!("{key}: ") };
        Failure::usage(format!("{path}:{line}: {key}{}.", text::clip(&self.cause, 300)))
    }
}

impl de::Error for Mistake {
    fn custom<T: Display>(cause: T) -> Self {
        Self { cause: cause.to_string(), offset: None }
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let is_quoted = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        let remedy = match found {
            Unexpected::Str(text) if is_quoted(text) => ". Remove the quotes",
            _ => "",
        };
        Self::custom(format!("invalid type: {found}, expected {expected}{remedy}"))
    }

    fn unknown_field(stray: &str, valid: &'static [&'static str]) -> Self {
        Self::unknown("key", stray, valid)
    }

    fn unknown_variant(stray: &str, valid: &'static [&'static str]) -> Self {
        Self::unknown("value", stray, valid)
    }
}

/// A key or a value, which knows its place in the text.
struct Node<'a>(Value<'a>);

impl<'a> Node<'a> {
    fn number(&self) -> Option<Number> {
        self.0.as_number_lit()?.value.parse().ok()
    }

    fn found(&self) -> Unexpected<'_> {
        match &self.0 {
            Value::StringLit(text) => Unexpected::Str(&text.value),
            Value::BooleanLit(flag) => Unexpected::Bool(flag.value),
            Value::NumberLit(number) => match number.value.parse() {
                Ok(whole) => Unexpected::Signed(whole),
                Err(_) => Unexpected::Float(number.value.parse().unwrap_or_default()),
            },
            Value::Object(_) => Unexpected::Other("an object"),
            Value::Array(_) => Unexpected::Other("a list"),
            Value::NullKeyword(_) => Unexpected::Other("null"),
        }
    }

    fn is_not(&self, wanted: &str) -> Mistake {
        <Mistake as de::Error>::invalid_type(self.found(), &wanted).at(self.0.start())
    }

    fn read_as<V: Visitor<'a>>(self, fits: bool, wanted: &str, visitor: V) -> Result<V::Value, Mistake> {
        if fits { self.deserialize_any(visitor) } else { Err(self.is_not(wanted)) }
    }

    /// Only the visitor knows whether 0 will do, and it can be asked just once.
    fn read_whole<V: Visitor<'a>>(self, most: u64, visitor: V) -> Result<V::Value, Mistake> {
        const ABOVE_ZERO: &str = "a whole number above 0";
        match self.number().and_then(|number| number.as_u64()) {
            Some(whole) if whole > most => Err(self.is_not(&format!("a whole number up to {most}"))),
            Some(whole) => visitor.visit_u64::<Mistake>(whole).map_err(|_| self.is_not(ABOVE_ZERO)),
            None if visitor.visit_u64::<Mistake>(0).is_ok() => Err(self.is_not("a whole number")),
            None => Err(self.is_not(ABOVE_ZERO)),
        }
    }
}

type Entries<'a> = MapDeserializer<'a, std::vec::IntoIter<(Node<'a>, Node<'a>)>, Mistake>;

fn entries(object: jsonc_parser::ast::Object<'_>) -> Entries<'_> {
    let pairs = object.properties.into_iter().filter_map(|property| match property.name {
        ObjectPropName::String(key) => Some((Node(Value::StringLit(key)), Node(property.value))),
        ObjectPropName::Word(_) => None,
    });
    MapDeserializer::new(pairs.collect::<Vec<_>>().into_iter())
}

impl<'a> IntoDeserializer<'a, Mistake> for Node<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let start = self.0.start();
        let number = self.number();
        let read = match self.0 {
            Value::StringLit(text) => visitor.visit_str(&text.value),
            Value::BooleanLit(flag) => visitor.visit_bool(flag.value),
            Value::NullKeyword(_) => visitor.visit_unit(),
            Value::Object(object) => visitor.visit_map(entries(object)),
            Value::Array(list) => SeqDeserializer::new(list.elements.into_iter().map(Node)).deserialize_any(visitor),
            Value::NumberLit(_) => match number {
                Some(number) => number.deserialize_any(visitor).map_err(de::Error::custom),
                None => Err(de::Error::custom("this number is too large")),
            },
        };
        read.map_err(|mistake: Mistake| mistake.at(start))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.0 {
            Value::NullKeyword(_) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fits = matches!(self.0, Value::BooleanLit(_));
        self.read_as(fits, "true or false", visitor)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fits = matches!(self.0, Value::StringLit(_));
        self.read_as(fits, "text in double quotes", visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fits = matches!(self.0, Value::NumberLit(_));
        self.read_as(fits, "a number", visitor)
    }

    fn deserialize_u8<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.read_whole(u8::MAX.into(), visitor)
    }

    fn deserialize_u16<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.read_whole(u16::MAX.into(), visitor)
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.read_whole(u32::MAX.into(), visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fits = matches!(self.0, Value::Array(_));
        self.read_as(fits, "a list", visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fits = matches!(self.0, Value::Object(_));
        self.read_as(fits, "an object", visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _name: &'static str, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let start = self.0.start();
        let read = match self.0 {
            Value::StringLit(name) => visitor.visit_enum(name.value.into_deserializer()),
            Value::Object(object) => visitor.visit_enum(MapAccessDeserializer::new(entries(object))),
            _ => Err(self.is_not(&format!("one of \"{}\"", variants.join("\", \"")))),
        };
        read.map_err(|mistake: Mistake| mistake.at(start))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 i128 u64 u128 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct identifier
        ignored_any
    }
}
