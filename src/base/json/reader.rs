//! Fills our types from a JSON value.
//!
//! Each method checks the value's kind in code that all types share, and calls one method of the visitor. The
//! visitor's other methods are then never compiled.

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, Unexpected, VariantAccess, Visitor,
};
use serde_json::Value;

use super::Mistake;

type Read<T> = Result<T, Mistake>;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a Value);

impl<'a> Reader<'a> {
    fn is_not(self, wanted: &str) -> Mistake {
        let found = match self.0 {
            Value::String(text) => Unexpected::Str(text),
            Value::Bool(flag) => Unexpected::Bool(*flag),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => Unexpected::Signed(whole),
                None => Unexpected::Float(number.as_f64().unwrap_or_default()),
            },
            Value::Object(_) => Unexpected::Other("an object"),
            Value::Array(_) => Unexpected::Other("a list"),
            Value::Null => Unexpected::Other("null"),
        };
        Mistake::invalid_type(found, &wanted)
    }

    fn text(self) -> Read<&'a str> {
        self.0.as_str().ok_or_else(|| self.is_not("text in double quotes"))
    }

    fn items(self) -> Read<Items<'a>> {
        let all = self.0.as_array().ok_or_else(|| self.is_not("a list"))?;
        Ok(Items { all, next: 0 })
    }

    fn fields(self) -> Read<Fields<'a>> {
        let object = self.0.as_object().ok_or_else(|| self.is_not("an object"))?;
        Ok(Fields { rest: object.iter(), key: "", value: &Value::Null })
    }

    /// A name, or an object whose only key is one.
    fn variant(self, variants: &[&str]) -> Read<Variant<'a>> {
        if let Some(name) = self.0.as_str() {
            return Ok(Variant::bare(name));
        }
        match self.0.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next()) {
            Some((name, content)) => Ok(Variant { name, content, is_under_name: true }),
            None => Err(self.is_not(&format!("one of \"{}\"", variants.join("\", \"")))),
        }
    }

    /// Only the visitor knows whether 0 will do, and it can be asked just once.
    fn read_whole<V: Visitor<'a>>(self, most: u64, visitor: V) -> Read<V::Value> {
        const ABOVE_ZERO: &str = "a whole number above 0";
        match self.0.as_u64() {
            Some(whole) if whole > most => Err(self.is_not(&format!("a whole number up to {most}"))),
            Some(whole) => visitor.visit_u64::<Mistake>(whole).map_err(|_| self.is_not(ABOVE_ZERO)),
            None if visitor.visit_u64::<Mistake>(0).is_ok() => Err(self.is_not("a whole number")),
            None => Err(self.is_not(ABOVE_ZERO)),
        }
    }
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.0 {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Null => visitor.visit_unit(),
            Value::Object(_) => self.deserialize_map(visitor),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (None, Some(negative)) => visitor.visit_i64(negative),
                (None, None) => self.deserialize_f64(visitor),
            },
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.0.as_bool().ok_or_else(|| self.is_not("true or false"))?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.text()?)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.0.as_f64().ok_or_else(|| self.is_not("a number"))?)
    }

    fn deserialize_u8<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.read_whole(u8::MAX.into(), visitor)
    }

    fn deserialize_u16<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.read_whole(u16::MAX.into(), visitor)
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.read_whole(u32::MAX.into(), visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(self.items()?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        let items = self.items()?;
        if items.all.len() > length {
            return Err(Mistake::invalid_length(items.all.len(), &"a shorter list"));
        }
        visitor.visit_seq(items)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_map(self.fields()?)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _name: &str, _fields: &[&str], visitor: V) -> Read<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _name: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _name: &str, variants: &[&str], visitor: V) -> Read<V::Value> {
        visitor.visit_enum(self.variant(variants)?)
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 i128 u64 u128 f32 char bytes byte_buf unit unit_struct tuple_struct
    }
}

struct Items<'a> {
    all: &'a [Value],
    next: usize,
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let index = self.next;
        let Some(item) = self.all.get(index) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(Reader(item)).map(Some).map_err(|mistake| mistake.at_index(index))
    }
}

struct Fields<'a> {
    rest: serde_json::map::Iter<'a>,
    /// The field that is being read.
    key: &'a str,
    value: &'a Value,
}

impl Fields<'_> {
    fn advance(&mut self) -> bool {
        let Some((key, value)) = self.rest.next() else { return false };
        self.key = key;
        self.value = value;
        true
    }
}

impl<'a> MapAccess<'a> for Fields<'a> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if !self.advance() {
            return Ok(None);
        }
        seed.deserialize(Key(self.key)).map(Some).map_err(|mistake| mistake.under_key(self.key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<S::Value> {
        seed.deserialize(Reader(self.value)).map_err(|mistake| mistake.under_key(self.key))
    }
}

/// One variant of an enum.
#[derive(Clone, Copy)]
pub(crate) struct Variant<'a> {
    name: &'a str,
    content: &'a Value,
    /// Whether the name is the content's key, and so a step on the way to a mistake.
    is_under_name: bool,
}

impl<'a> Variant<'a> {
    fn bare(name: &'a str) -> Self {
        Self { name, content: &Value::Null, is_under_name: false }
    }

    /// An object that has the variant's name under the key `tag`, beside its fields.
    pub(super) fn tagged(content: &'a Value, tag: &'static str) -> Read<Self> {
        let object = content.as_object().ok_or_else(|| Reader(content).is_not("an object"))?;
        let name = object.get(tag).ok_or_else(|| Mistake::missing_field(tag))?;
        let name = Reader(name).text().map_err(|mistake| mistake.under_key(tag))?;
        Ok(Self { name, content, is_under_name: false })
    }

    fn locate(&self, mistake: Mistake) -> Mistake {
        if self.is_under_name { mistake.under_key(self.name) } else { mistake }
    }
}

impl<'a> Deserializer<'a> for Variant<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_enum(self)
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'a> EnumAccess<'a> for Variant<'a> {
    type Error = Mistake;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Read<(S::Value, Self)> {
        let which = seed.deserialize(Key(self.name)).map_err(|mistake| self.locate(mistake))?;
        Ok((which, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'a> {
    type Error = Mistake;

    fn unit_variant(self) -> Read<()> {
        if self.is_under_name && !self.content.is_null() {
            return Err(self.locate(Reader(self.content).is_not("null")));
        }
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(Reader(self.content)).map_err(|mistake| self.locate(mistake))
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        Reader(self.content).deserialize_tuple(length, visitor).map_err(|mistake| self.locate(mistake))
    }

    fn struct_variant<V: Visitor<'a>>(self, _fields: &[&str], visitor: V) -> Read<V::Value> {
        Reader(self.content).deserialize_map(visitor).map_err(|mistake| self.locate(mistake))
    }
}

/// JSON writes every key as text, also that of a map by number or by name.
struct Key<'a>(&'a str);

impl<'a> Deserializer<'a> for Key<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.0.parse().map_err(Mistake::custom)?)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _name: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _name: &str, _variants: &[&str], visitor: V) -> Read<V::Value> {
        visitor.visit_enum(Variant::bare(self.0))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u128 f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}
