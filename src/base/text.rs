//! Small pieces of wording that every command shares.

use jiff::SignedDuration;

/// A whole backlog may be in a night, and a list of it would hide the rest of a report.
const MOST_LISTED: usize = 12;

/// `1 turn`, `2 turns`, `2 entries`.
pub fn count(number: usize, noun: &str) -> String {
    let consonant_y = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match consonant_y {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

/// `13 h`, `2 h 5 min`, `45 s`.
pub fn span(span: SignedDuration) -> String {
    let seconds = (span.as_millis().max(0) + 500) / 1000;
    let minutes = (seconds + 30) / 60;
    match (minutes / 60, minutes % 60) {
        _ if seconds < 60 => format!("{seconds} s"),
        (0, minutes) => format!("{minutes} min"),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

/// At most `limit` characters, the last of them an ellipsis if any were cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    // Most text is ASCII, whose characters need no counting.
    if text.as_bytes()[..=limit].is_ascii() {
        return [&text[..limit.saturating_sub(1)], "…"].concat();
    }
    let mut starts = text.char_indices().skip(limit.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some((cut, _)), Some(_)) => [&text[..cut], "…"].concat(),
        _ => text.to_owned(),
    }
}

/// The last `limit` bytes or fewer, cut between characters.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

/// About `limit` bytes of a log: its start, which often names the cause, and its end, which has the result.
pub fn head_and_tail(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(limit / 3)];
    let tail = tail(text, limit - head.len());
    let left_out = text.len() - head.len() - tail.len();
    format!("{head}\n[… {} left out …]\n{tail}", count(left_out, "byte"))
}

/// Other people's text on one line, with nothing that a terminal would obey.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The runs of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Other people's text with its lines and tabs, and with nothing else that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// Lowercase hex of the SHA-256 of `bytes`.
pub fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// An amount of money as a person types it.
pub fn dollars(typed: &str) -> Result<f64, &'static str> {
    let amount = typed.trim().trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|usd| usd.is_finite() && *usd > 0.0).ok_or("write an amount above 0, such as 5 or 2.50")
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Without a byte order mark, and with `\n` line ends.
pub fn plain_lines(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// The front matter, which may be empty, and the rest. `text` has [`plain_lines`].
pub fn split_front_matter(text: &str) -> (&str, &str) {
    let is_fence = |line: &str| line.trim_end() == "---";
    let Some((_, rest)) = text.split_once('\n').filter(|(first, _)| is_fence(first)) else { return ("", text) };
    let length = rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum();
    match rest.split_at(length) {
        (_, "") => ("", text),
        (front_matter, closed) => (front_matter, closed.split_once('\n').map_or("", |(_, body)| body)),
    }
}

/// Other people's text under a heading, in a fence that nothing in it can close. Empty if `text` is.
pub fn section(heading: &str, text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let fence = fence_for(text);
    format!("## {heading}\n\n{fence}\n{}\n{fence}\n\n", text.trim_end_matches('\n'))
}

/// A Markdown fence that nothing in `text` can close.
pub fn fence_for(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(longest.max(2) + 1)
}

/// The first few, and how many more there are.
pub fn first_few(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    first_few_of(&mut lines)
}

/// Compiled once, whatever the iterator.
fn first_few_of(lines: &mut dyn Iterator<Item = String>) -> Vec<String> {
    let mut shown: Vec<String> = lines.take(MOST_LISTED).collect();
    shown.extend(Some(lines.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    shown
}

pub fn short_id(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_take_the_right_plural() {
        let plurals = ["turn", "entry", "day", "fix"].map(|noun| count(2, noun));
        assert_eq!(plurals, ["2 turns", "2 entries", "2 days", "2 fixes"]);
        assert_eq!(count(1, "entry"), "1 entry");
    }

    #[test]
    fn spans_round_to_what_a_person_would_say() {
        let spans = [45, 90, 3599, 7500].map(|seconds| span(SignedDuration::from_secs(seconds)));
        assert_eq!(spans, ["45 s", "2 min", "1 h", "2 h 5 min"]);
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(clip("夜间任务", 3), "夜间…");
        assert_eq!(tail("夜间任务", 7), "任务");
        assert_eq!(one_line("a\n\u{1b}[2J  b"), "a [2J b");
    }
}
