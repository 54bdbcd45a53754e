//! What a provider's error means, and how long to leave it alone. Shifts, reviews and nights all wait by this.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use regex_lite::Regex;

use crate::base::end_time;
use crate::base::zones;

/// The longest wait between two tries when no reset is stated.
pub const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(30);
/// A reset beyond this is a provider's slip, and counts as not stated. Adding to one could overflow.
const FURTHEST_RESET: SignedDuration = SignedDuration::from_hours(400 * 24);

/// What a host reported of a failed request. Hosts give different parts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProviderError {
    pub status: Option<u16>,
    /// The provider's text, with the host's name for the error if it has one.
    pub message: String,
    /// The `retry-after` header: seconds, or an HTTP date.
    pub retry_after: Option<String>,
    /// A reset that the host gave as a field.
    pub resets_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// Waiting cures it. With a stated reset, it is no failure.
    Quota { reset: Option<Timestamp> },
    /// Worth another try after a [`backoff`].
    Transient,
    /// Login or billing: only a person can cure it.
    NeedsPerson,
}

impl ProviderError {
    /// Whether the provider, or the way to it, is down. Any other error may be this request's own.
    pub fn is_outage(&self) -> bool {
        const SIGNS: [&str; 10] = [
            "connect",
            "econn",
            "enotfound",
            "fetch failed",
            "network",
            "overloaded",
            "server error",
            "socket",
            "timed out",
            "unavailable",
        ];
        match self.status {
            Some(status) if status >= 400 => status >= 500 || status == 408,
            _ => SIGNS.iter().any(|sign| self.message.to_lowercase().contains(sign)),
        }
    }
}

pub fn classify(error: &ProviderError, now: Timestamp, zone: &TimeZone) -> Trouble {
    let text = error.message.to_lowercase().replace('_', " ");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let reset = error
        .resets_at
        .or_else(|| retry_after(error.retry_after.as_deref()?, now))
        .or_else(|| reset_in_text(&error.message, now, zone))
        .filter(|reset| *reset > now && reset.duration_since(now) <= FURTHEST_RESET);
    let is_limit = error.status == Some(429)
        || says(&["rate limit", "usage limit", "limit reached", "hit your", "quota", "too many requests"]);
    let is_billing = error.status == Some(402)
        || says(&["credit balance", "billing error", "insufficient quota", "insufficient balance", "account on hold"])
        || says(&["usage credits required", "usage credits are required"]);
    let is_login = matches!(error.status, Some(401 | 403))
        || says(&["authentication", "providerautherror", "invalid api key", "/login", "credential error"])
        || says(&["org not allowed", "verification required"]);
    match reset {
        Some(_) if is_limit || !(is_billing || is_login) => Trouble::Quota { reset },
        _ if is_billing || is_login => Trouble::NeedsPerson,
        _ if is_limit => Trouble::Quota { reset: None },
        _ => Trouble::Transient,
    }
}

/// The wait after the `failures`-th failure in a row: `least`, doubling, plus up to a quarter so that waiters spread out.
pub fn backoff(failures: u32, least: SignedDuration, random: u64) -> SignedDuration {
    let doubled = least.saturating_mul(1 << failures.saturating_sub(1).min(20)).min(LONGEST_BACKOFF.max(least));
    doubled + doubled / 4000 * (random % 1000) as i32
}

fn retry_after(header: &str, now: Timestamp) -> Option<Timestamp> {
    match header.trim().parse::<f64>() {
        Ok(seconds) => now.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?).ok(),
        Err(_) => jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok(),
    }
}

fn reset_in_text(text: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    thread_local! {
        static PATTERNS: [Regex; 5] = [
            r#"(?i)(?:limit reached\||resets?_?at"?[:= ]+)(\d{10})\b"#,
            r"(?i)(?:reset|try again|retry|available|regain access)\D{0,24}?\b(?:in|after) ((?:\d+(?:\.\d+)? ?[a-z]+,? ?)+)",
            r"(?i)(?:reset|try again|available|regain access)\D{0,24}(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))",
            r"(?ix) (?:resets?|try\ again|regain\ access) (?:\ (?:at|on))? \ (?<day>
                \d{4}-\d\d-\d\d | (?:mon|tue|wed|thu|fri|sat|sun|tom|tod)[a-z]* | [a-z]{3,9}\ \d\d?(?:st|nd|rd|th)?\b(?:,\ \d{4})?
            )?? ,?\ ?(?:at\ )? (?<time> \d\d?(?:[:.]\d\d)?\ ?[ap]m | \d\d?:\d\d ) (?:\ \(?(?<zone> [a-z_]+(?:/[\w+-]+)+ | UTC | GMT ))?",
            r"(?i)resets? (?:on )?([a-z]{3,9} \d\d?)\b",
        ]
        .map(|pattern| Regex::new(pattern).expect("the patterns are fixed"));
    }
    PATTERNS.with(|[epoch, span, instant, clock, day_alone]| {
        let found = |pattern: &Regex| Some(pattern.captures(text)?.get(1)?.as_str());
        let stated_clock = || {
            let parts = clock.captures(text)?;
            let zone = parts.name("zone").and_then(|name| zones::named(name.as_str())).unwrap_or(zone.clone());
            reset_on(parts.name("day").map(|day| day.as_str()), &parts["time"], now, &zone)
        };
        (found(epoch).and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok()))
            .or_else(|| now.checked_add(end_time::parse_span(found(span)?.trim_end_matches([',', ' ']))?).ok())
            .or_else(|| found(instant)?.parse().ok())
            .or_else(stated_clock)
            .or_else(|| reset_on(Some(found(day_alone)?), "0:00", now, zone))
    })
}

fn reset_on(day: Option<&str>, time: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let time = end_time::parse_clock(time).ok()?;
    // The text drops seconds and clocks differ: a reset that has only just passed is not tomorrow's.
    let lately = now - SignedDuration::from_mins(10);
    let today = zone.to_datetime(now).date();
    let days = std::iter::successors(zone.to_datetime(lately).date().into(), |day| day.tomorrow().ok()).take(367);
    let named = days.filter(|date| day.is_none_or(|day| names(&day.to_lowercase(), *date, today)));
    named.flat_map(|date| end_time::instants(date, time, zone)).find(|instant| *instant > lately)
}

/// Whether `day`, as providers write days, can mean `date`.
fn names(day: &str, date: Date, today: Date) -> bool {
    let starts_as = |format: &str| day.starts_with(&date.strftime(format).to_string().to_lowercase());
    match day.split_once(' ') {
        Some((_, number)) => {
            let number = number.split(|c: char| !c.is_ascii_digit()).next();
            starts_as("%b") && number.and_then(|number| number.parse().ok()) == Some(date.day())
        }
        None if day == "today" => date == today,
        None if day == "tomorrow" => date > today,
        None => starts_as("%a") || starts_as("%F"),
    }
}
