//! Finding many texts in one pass, so that a large log takes no longer with a hundred secrets than with one.

use std::ops::Range;

/// Texts are filed under this many of their first bytes. No secret is shorter.
const KEY_LENGTH: usize = 4;
/// With this many shelves to a text, most places in a log meet an empty one.
const SHELVES_PER_TEXT: usize = 16;

pub struct Index<'a> {
    /// Their number is a power of two.
    shelves: Vec<Vec<Sought<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

pub struct Found<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
}

impl<'a> Index<'a> {
    pub fn new(all: &[Sought<'a>]) -> Self {
        let mut shelves = vec![Vec::new(); (all.len() * SHELVES_PER_TEXT).next_power_of_two()];
        let mask = shelves.len() - 1;
        for sought in all {
            let key = sought.text.bytes().take(KEY_LENGTH).fold(0, with_byte);
            shelves[hash(key) & mask].push(*sought);
        }
        Self { shelves }
    }

    /// Also those that overlap.
    pub fn find(&self, text: &[u8]) -> Vec<Found<'a>> {
        let mask = self.shelves.len() - 1;
        let mut found = Vec::new();
        let mut key = 0;
        let mut end = 0;
        while end < text.len() {
            key = with_byte(key, text[end]);
            end += 1;
            let shelf = &self.shelves[hash(key) & mask];
            if shelf.is_empty() || end < KEY_LENGTH {
                continue;
            }
            let start = end - KEY_LENGTH;
            for sought in shelf.iter().filter(|sought| text[start..].starts_with(sought.text.as_bytes())) {
                found.push(Found { name: sought.name, span: start..start + sought.text.len() });
            }
        }
        found
    }
}

/// The oldest of its four bytes falls out.
fn with_byte(key: u32, byte: u8) -> u32 {
    key << 8 | u32::from(byte)
}

/// Fibonacci hashing.
fn hash(key: u32) -> usize {
    (u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
}
