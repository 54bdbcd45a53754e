//! Which rows of a record a person stands behind. Only a host's own events say so.

use serde::{Deserialize, Serialize};

use super::Record;
use super::record::{Decision, Provenance};
use crate::base::text::{one_line, sha256};

/// Something that a person said in a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    /// The question in the host's dialog. Absent for a typed message.
    pub question: Option<String>,
    pub words: String,
}

/// The person's latest answer to this question.
pub fn answer_to<'a>(heard: &'a [Said], question: &str) -> Option<&'a Said> {
    let wanted = comparable(question);
    heard.iter().rfind(|said| said.question.as_deref().is_some_and(|asked| comparable(asked) == wanted))
}

/// The whole sentences of a typed message that hold `quote`, so that "do not use X" cannot become "use X".
pub fn quoted(heard: &[Said], quote: &str) -> Option<String> {
    let wanted: Vec<String> = words(quote).map(|(_, word)| word).collect();
    let mut typed = heard.iter().rev().filter(|said| said.question.is_none() && !wanted.is_empty());
    typed.find_map(|said| {
        let text = &said.words;
        let all = words(&said.words).collect::<Vec<_>>();
        let run = all.windows(wanted.len()).find(|run| run.iter().map(|(_, word)| word).eq(&wanted))?;
        let first = run[0].0;
        let last = run[run.len() - 1].0;
        let start = sentence_ends(text).take_while(|end| *end <= first).last().unwrap_or(0);
        Some(one_line(&text[start..sentence_ends(text).find(|end| *end > last).unwrap_or(text.len())]))
    })
}

/// Stands for one row as code wrote it. A change to its words or its provenance gives another.
pub fn voucher(row: &Decision) -> String {
    let text = format!("{}\n{}\n{}", one_line(&row.decision), one_line(&row.resolution), row.provenance.name());
    sha256(text.as_bytes())[..24].to_owned()
}

/// Relabels each row that claims a person and has no voucher, and returns their ids.
pub fn demote_unbacked(record: &mut Record, vouchers: &[String]) -> Vec<String> {
    let claims = record.decisions.iter_mut().filter(|row| row.provenance.claims_a_person());
    let unbacked = claims.filter(|row| !vouchers.contains(&voucher(row))).map(|row| {
        row.provenance = Provenance::AgentProposed;
        row.id.clone()
    });
    unbacked.collect()
}

fn comparable(text: &str) -> Vec<String> {
    words(text).map(|(_, word)| word).collect()
}

/// Lowercase words and where each starts. In a script without spaces, each character is one.
fn words(text: &str) -> impl Iterator<Item = (usize, String)> {
    let is_spaced = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = letters.find(|(_, c)| c.is_alphanumeric() || matches!(c, '+' | '#'))?;
        let rest = std::iter::from_fn(|| letters.next_if(|(_, c)| is_spaced(first) && is_spaced(*c)).map(|(_, c)| c));
        Some((start, std::iter::once(first).chain(rest).flat_map(char::to_lowercase).collect()))
    })
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.char_indices().map(|(at, c)| (at + c.len_utf8(), c));
    let is_end = move |(after, c): &(usize, char)| match c {
        '.' | '!' | '?' => text[*after..].starts_with(char::is_whitespace),
        '\n' => text[*after..].starts_with(['\n', '\r']),
        _ => matches!(c, '。' | '！' | '？'),
    };
    ends.filter(is_end).map(|(after, _)| after)
}
