//! The few words that steer a shift: the agent's markers and the person's stop phrases.

use pulldown_cmark::{Event, Parser, Tag};

use crate::base::text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Marker {
    Done,
    Blocked(String),
}

/// The marker that is the whole last line of `answer`. One that is quoted, fenced or part of a sentence is only talk.
pub fn marker(answer: &str) -> Option<Marker> {
    let answer = answer.trim_end();
    let line = answer.rsplit(['\n', '\r']).next()?;
    let bare = line.trim_matches(|c: char| c.is_whitespace() || "*_`".contains(c));
    let inside = bare.strip_prefix(['[', '［', '【'])?.strip_suffix([']', '］', '】'])?;
    let inside = text::one_line(inside.trim_matches(['*', '_']));
    let (word, reason) = inside.split_once([':', '：']).unwrap_or((&inside, ""));
    let marker = match (word.trim().to_lowercase().as_str(), reason.trim()) {
        ("task done" | "night shift done" | "夜间任务完成" | "任务完成", "") => Marker::Done,
        ("blocked", "") => Marker::Blocked("it gave no reason".into()),
        ("blocked", reason) => Marker::Blocked(text::clip(reason, 500)),
        _ => return None,
    };
    (!ends_in_code(answer)).then_some(marker)
}

fn ends_in_code(markdown: &str) -> bool {
    let mut events = Parser::new(markdown).into_offset_iter();
    events.any(|(event, range)| matches!(event, Event::Start(Tag::CodeBlock(_))) && range.end == markdown.len())
}

/// Whether a person's message is an order to end the shift, and little else.
pub fn is_stop_phrase(message: &str) -> bool {
    let message = message.trim();
    message.len() <= 80 && (stops_in_chinese(message) || stops_in_english(message))
}

fn stops_in_chinese(message: &str) -> bool {
    let order = message.strip_prefix('先').unwrap_or(message);
    message.chars().count() <= 20
        && ["收工", "停止夜班", "停止夜间", "结束夜班", "关掉夜班"].iter().any(|phrase| order.starts_with(phrase))
        && !["别", "不要", "还没", "没有", "未", "不用"].iter().any(|negation| message.contains(negation))
}

fn stops_in_english(message: &str) -> bool {
    const COURTESIES: &[&str] =
        &["ok", "okay", "alright", "please", "now", "let's", "lets", "thanks", "thank", "you", "good", "great"];
    let lower = message.to_lowercase().replace('’', "'");
    let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let words: Vec<&str> = words.filter(|word| !word.is_empty() && !COURTESIES.contains(word)).collect();
    matches!(
        words[..],
        ["call", "it", "a", "night"]
            | ["stop" | "end", "shift"]
            | ["stop" | "end", "the" | "this" | "night", "shift"]
            | ["stop" | "end", "the", "night", "shift"]
    )
}
