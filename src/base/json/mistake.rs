//! Why a JSON value does not fit a type, and where in the value.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

/// Boxed, since every result of every reader holds one.
#[derive(Debug)]
pub struct Mistake(Box<Facts>);

#[derive(Debug)]
struct Facts {
    cause: Cause,
    /// From the outermost value inwards.
    steps: Vec<Step>,
}

#[derive(Debug, Clone)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug)]
enum Cause {
    /// `what` is "key" or "value".
    Unknown {
        what: &'static str,
        stray: String,
        valid: &'static [&'static str],
    },
    Other(String),
}

impl Mistake {
    fn new(cause: Cause) -> Self {
        Self(Box::new(Facts { cause, steps: Vec::new() }))
    }

    pub(super) fn under_key(mut self, key: &str) -> Self {
        self.0.steps.insert(0, Step::Key(key.into()));
        self
    }

    pub(super) fn at_index(mut self, index: usize) -> Self {
        self.0.steps.insert(0, Step::Index(index));
        self
    }

    pub fn steps(&self) -> &[Step] {
        &self.0.steps
    }

    /// An unknown word comes with all the valid ones.
    pub fn cause(&self) -> String {
        match &self.0.cause {
            Cause::Unknown { what, stray, valid } => {
                format!("unknown {what} `{stray}`, expected one of `{}`", valid.join("`, `"))
            }
            Cause::Other(cause) => cause.clone(),
        }
    }

    /// An unknown word is taken for a typing slip, and comes with the nearest valid one.
    pub fn cause_as_typed(&self) -> String {
        let Cause::Unknown { what, stray, valid } = &self.0.cause else { return self.cause() };
        let likeness = |word: &str| strsim::jaro_winkler(&stray.to_lowercase(), &word.to_lowercase());
        let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
        format!("unknown {what} `{stray}`. The nearest valid {what} is `{nearest}`")
    }
}

/// Such as `rows[2].answer: `, or nothing for the outermost value.
pub(super) fn place(steps: &[Step]) -> String {
    let mut place = String::new();
    for step in steps {
        match step {
            Step::Key(key) if place.is_empty() => place += key,
            Step::Key(key) => place += &format!(".{key}"),
            Step::Index(index) => place += &format!("[{index}]"),
        }
    }
    if place.is_empty() { place } else { place + ": " }
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", place(self.steps()), self.cause())
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(Cause::Other(cause.to_string()))
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let is_quoted = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        let remedy = match found {
            Unexpected::Str(text) if is_quoted(text) => ". Remove the quotes",
            _ => "",
        };
        Self::custom(format!("invalid type: {found}, expected {expected}{remedy}"))
    }

    /// Only an alias can repeat a key. Leaving out its name saves bytes at each field of every struct.
    #[inline(never)]
    fn duplicate_field(_: &'static str) -> Self {
        Self::custom("a key is given under both of its names")
    }

    fn unknown_field(stray: &str, valid: &'static [&'static str]) -> Self {
        Self::new(Cause::Unknown { what: "key", stray: stray.into(), valid })
    }

    fn unknown_variant(stray: &str, valid: &'static [&'static str]) -> Self {
        Self::new(Cause::Unknown { what: "value", stray: stray.into(), valid })
    }
}
