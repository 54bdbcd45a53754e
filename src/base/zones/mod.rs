//! Time zones by name, as they have been since 2025.
//!
//! Use this, and not `TimeZone::get`, which would add 200 KB of history to the core.

use jiff::tz::TimeZone;

enum Clocks {
    /// Such as `CET-1CEST,M3.5.0,M10.5.0/3`.
    Rule(&'static str),
    /// For a zone that changed of late, or follows no rule.
    File(&'static [u8]),
}

/// Made by `build.rs`.
static ZONES: &[(&str, Clocks)] = include!(concat!(env!("OUT_DIR"), "/zones.rs"));

/// Such as `Europe/Berlin`, in any case.
pub fn named(wanted: &str) -> Option<TimeZone> {
    match ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))? {
        (_, Clocks::Rule(rule)) => TimeZone::posix(rule).ok(),
        (name, Clocks::File(file)) => TimeZone::tzif(name, file).ok(),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::{self, TimeZone};

    /// The offset and its letters at the start of 2025, and at each of the next changes.
    fn clocks(zone: &TimeZone) -> Vec<String> {
        let start: Timestamp = "2025-01-01T00:00:01Z".parse().unwrap();
        let changes = zone.following(start).take(40).map(|change| change.timestamp());
        let describe = |time| {
            let info = zone.to_offset_info(time);
            format!("{time} {} {}", info.offset(), info.abbreviation())
        };
        std::iter::once(start).chain(changes).map(describe).collect()
    }

    #[test]
    fn every_zone_agrees_with_the_whole_database() {
        assert!(tz::db().available().count() > 500);
        for name in tz::db().available() {
            let ours = super::named(&name.as_str().to_lowercase()).unwrap();
            assert_eq!(clocks(&ours), clocks(&TimeZone::get(name.as_str()).unwrap()), "{name}");
        }
        assert_eq!(super::named("Mars/Olympus"), None);
    }
}
