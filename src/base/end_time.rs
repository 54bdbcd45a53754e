//! When work ends: the times and spans that people type, and the instants that they mean.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use crate::base::failure::{Failure, Result};
use crate::base::{text, zones};

/// No shift or night is longer. It catches `for 600h` typed for `for 600m`.
pub const LONGEST: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The zone that the variable `TZ` gives as a POSIX rule, such as `CET-1CEST,M3.5.0,M10.5.0/3`. JavaScript knows zones
/// only by name, and takes a rule for UTC.
pub fn zone_of_rule(variable: &str) -> Option<TimeZone> {
    if zones::named(variable).is_some() {
        return None;
    }
    // The C library gives a summer time without dates those of the United States.
    TimeZone::posix(variable).or_else(|_| TimeZone::posix(&format!("{variable},M3.2.0,M11.1.0"))).ok()
}

/// The next time that a clock in `zone` shows what was typed: `8`, `8.30am`, `07:30`, `noon`.
pub fn until(typed: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    Ok(next_occurrence(parse_clock(typed)?, now, zone))
}

/// `now` plus what was typed: `6h`, `1h 30m`, `90 minutes`, `1.5 hours`.
pub fn after(typed: &str, now: Timestamp) -> Result<Timestamp> {
    let refuse = |cause: &str| Err(Failure::usage(format!("\"{}\" {cause}", text::one_line(typed))));
    match parse_span(typed) {
        None => refuse("is not a length of time. Give it a unit, as in 6h, 90m or 1h30m."),
        Some(span) if !span.is_positive() => refuse("leaves no time to work."),
        Some(span) if span > LONGEST => refuse("is longer than the limit of 7 days."),
        Some(span) => Ok(now + span),
    }
}

/// Either of those, as a person says it: `until 8`, `8.30am`, `for 6h`, `in 5 minutes`, `6h`.
pub fn in_words(typed: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let words = text::one_line(typed).to_lowercase();
    match words.split_once(' ') {
        Some(("until" | "till" | "til" | "to", time)) => until(time, now, zone),
        Some(("for" | "in", span)) => after(span, now),
        _ if !words.contains(':') && parse_span(&words).is_some() => after(&words, now),
        _ => until(&words, now, zone),
    }
}

/// `now` less what was typed: `3d`, `12h`.
pub fn before(typed: &str, now: Timestamp) -> Result<Timestamp> {
    let refusal = || format!("\"{}\" is not a length of time. Give it a unit, as in 12h or 3d.", text::one_line(typed));
    parse_span(typed).and_then(|span| now.checked_sub(span.abs()).ok()).ok_or_else(|| Failure::usage(refusal()))
}

pub fn parse_span(typed: &str) -> Option<SignedDuration> {
    let span: jiff::Span = typed.trim().to_lowercase().parse().ok()?;
    span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()
}

/// Without am or pm, the clock has 24 hours.
pub fn parse_clock(typed: &str) -> Result<Time> {
    let refuse = |cause: &str| {
        let typed = text::one_line(typed);
        Failure::usage(format!("\"{typed}\" is not a time of day: {cause}.")).hint("Write it as 8, 8.30am or 07:30.")
    };
    let compact = typed.to_lowercase().replace(char::is_whitespace, "").replace('：', ":");
    let compact = compact.replace("a.m", "am").replace("p.m", "pm");
    let compact = match compact.trim_end_matches('.') {
        "noon" | "midday" => "12:00",
        "midnight" | "24:00" => "0:00",
        other => other,
    };
    let (digits, half) = match (compact.strip_suffix("am"), compact.strip_suffix("pm")) {
        (Some(digits), _) => (digits, Some(0)),
        (_, Some(digits)) => (digits, Some(12)),
        _ => (compact, None),
    };
    let (hour, minute) = match digits.split_once([':', '.']) {
        Some((hour, minute)) => (hour, minute.strip_suffix(":00").unwrap_or(minute)),
        None if digits.len() > 2 && digits.is_ascii() => digits.split_at(digits.len() - 2),
        None => (digits, "00"),
    };
    let number = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.bytes().all(|b| b.is_ascii_digit()));
    let (Some(hour), Some(minute), 2) = (number(hour), number(minute), minute.len()) else {
        return Err(refuse("it needs an hour and, if any minutes, two digits for them"));
    };
    let hour = match half {
        Some(_) if !(1..=12).contains(&hour) => return Err(refuse("with am or pm, hours run from 1 to 12")),
        Some(half) => hour % 12 + half,
        None if hour > 23 => return Err(refuse("hours run from 0 to 23")),
        None => hour,
    };
    Time::new(hour, minute, 0, 0).map_err(|_| refuse("minutes run from 00 to 59"))
}

/// A time that daylight saving skips means the same distance past the gap. A doubled one means the next of the two.
pub fn next_occurrence(time: Time, now: Timestamp, zone: &TimeZone) -> Timestamp {
    let today = zone.to_datetime(now).date();
    let days = std::iter::successors(Some(today), |day| day.tomorrow().ok()).take(3);
    days.flat_map(|day| instants(day, time, zone)).find(|instant| *instant > now).unwrap_or(now)
}

pub(super) fn instants(day: Date, time: Time, zone: &TimeZone) -> impl Iterator<Item = Timestamp> + use<> {
    let ambiguous = zone.to_ambiguous_timestamp(day.to_datetime(time));
    [ambiguous.compatible(), ambiguous.later()].into_iter().flatten()
}

/// `today 23:00`, `tomorrow 08:00`, `Mon 9 Mar 08:00`.
pub fn moment(instant: Timestamp, now: Timestamp, zone: &TimeZone) -> String {
    format!("{} {}", day(instant, now, zone), clock(instant, zone))
}

/// `tomorrow`, or `Mon 4 Jan`.
pub fn day(instant: Timestamp, now: Timestamp, zone: &TimeZone) -> String {
    let today = zone.to_datetime(now).date();
    match zone.to_datetime(instant).date() {
        day if day == today => "today".to_owned(),
        day if today.tomorrow().is_ok_and(|tomorrow| tomorrow == day) => "tomorrow".to_owned(),
        day if today.yesterday().is_ok_and(|yesterday| yesterday == day) => "yesterday".to_owned(),
        day => day.strftime("%a %-d %b").to_string(),
    }
}

/// `CET`, or `UTC-03` where the zone has no letters.
pub fn zone_name(instant: Timestamp, zone: &TimeZone) -> String {
    let info = zone.to_offset_info(instant);
    match info.abbreviation() {
        letters if letters.starts_with(char::is_alphabetic) => letters.into(),
        _ => format!("UTC{}", info.offset()),
    }
}

/// `08:00`.
pub fn clock(instant: Timestamp, zone: &TimeZone) -> String {
    let time = zone.to_datetime(instant);
    format!("{:02}:{:02}", time.hour(), time.minute())
}

/// `tomorrow 08:00, 13 h`.
pub fn describe(end: Timestamp, now: Timestamp, zone: &TimeZone) -> String {
    format!("{}, {}", moment(end, now, zone), text::span(end.duration_since(now)))
}
