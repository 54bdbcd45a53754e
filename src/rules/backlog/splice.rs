//! Edits that leave every other byte as it is.

use serde::Serialize;

use super::Span;
use crate::base::order::Order;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::new(at..at, text)
    }

    pub fn delete(span: Span) -> Self {
        Self::new(span, "")
    }
}

/// Spans refer to `text` as given, in any order. Where they overlap, the shared bytes go once.
pub fn apply_splices<'a>(text: &str, splices: impl IntoIterator<Item = &'a Splice>) -> String {
    replace_spans(text, splices.into_iter().map(|splice| (splice.span.clone(), splice.text.as_str())).collect())
}

pub(super) fn replace_spans(text: &str, mut replacements: Vec<(Span, &str)>) -> String {
    replacements.order_by_key(|(span, _)| (span.start, span.end));
    let added: usize = replacements.iter().map(|(_, new)| new.len()).sum();
    let mut result = String::with_capacity(text.len() + added);
    let mut at = 0;
    for (span, new) in replacements {
        result.push_str(&text[at..span.start.max(at)]);
        result.push_str(new);
        at = at.max(span.end);
    }
    result + &text[at..]
}

/// The line ending that `text` uses.
pub fn line_ending(text: &str) -> &'static str {
    match memchr::memchr2(b'\r', b'\n', text.as_bytes()).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
