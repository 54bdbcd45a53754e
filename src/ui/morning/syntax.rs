//! Light colouring for one line of code. A page with no script cannot use the dashboard's highlighter.

const KEYWORDS: &str = "as async await break case catch class const continue def default defer do done elif else end \
    enum except export extends false False fi finally fn for from func function if impl import in interface lambda let \
    match mod module new nil None null package private pub public raise return self static struct switch then this \
    throw trait true True try type use var void when while with yield";
const WITH_SLASHES: &str =
    "c cc cjs cpp cs css dart go h hpp java js json jsx kt mjs php rs scala scss swift ts tsx zig";
const WITH_HASHES: &str = "bash ex exs pl py r rb sh toml yaml yml zsh";

#[derive(Clone, Copy)]
pub struct Language {
    /// How a comment begins. `None` for prose and for what we do not know, which stay plain.
    comment: Option<&'static str>,
    /// In Rust, a single quote mostly begins a lifetime.
    quotes: &'static str,
}

pub struct Token<'a> {
    pub text: &'a str,
    pub class: Option<&'static str>,
}

impl Language {
    pub fn of(path: &str) -> Self {
        let extension = path.rsplit('.').next().unwrap_or_default();
        let is_among = |extensions: &str| extensions.split(' ').any(|known| known == extension);
        let comment = [(WITH_SLASHES, "//"), (WITH_HASHES, "#")].into_iter().find(|(known, _)| is_among(known));
        Self { comment: comment.map(|(_, start)| start), quotes: if extension == "rs" { "\"" } else { "\"'`" } }
    }

    /// They add up to the line.
    pub fn tokens(self, line: &str) -> Vec<Token<'_>> {
        let mut tokens = Vec::new();
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let token = self.token_at(rest, first);
            rest = &rest[token.text.len()..];
            tokens.push(token);
        }
        tokens
    }

    fn token_at(self, rest: &str, first: char) -> Token<'_> {
        let word_length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let text = &rest[..word_length.max(first.len_utf8())];
        let Some(comment) = self.comment else { return Token { text, class: None } };
        if rest.starts_with(comment) {
            Token { text: rest, class: Some("comment") }
        } else if let Some(length) = self.quotes.contains(first).then(|| quoted_length(rest, first)).flatten() {
            Token { text: &rest[..length], class: Some("string") }
        } else if first.is_ascii_digit() {
            Token { text, class: Some("number") }
        } else {
            Token { text, class: KEYWORDS.split(' ').any(|keyword| keyword == text).then_some("keyword") }
        }
    }
}

/// With both quotes. `None` if the line does not close it.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == quote && !is_escaped {
            return Some(at + 1);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}
