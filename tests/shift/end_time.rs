use jiff::{Timestamp, tz::TimeZone};
use thirdshift::base::end_time::{after, describe, in_words, until, zone_of_rule};

fn understood(typed: &str, now: &str) -> String {
    let (now, zone) = (now.parse::<Timestamp>().unwrap(), TimeZone::get("Europe/Berlin").unwrap());
    until(typed, now, &zone).map_or_else(|failure| failure.to_string(), |end| describe(end, now, &zone))
}

#[test]
fn times_are_read_as_people_type_them() {
    for (typed, expected) in [
        ("8", "tomorrow 08:00, 13 h"),
        ("8.30am", "tomorrow 08:30, 13 h 30 min"),
        (" 8:30 A.M. ", "tomorrow 08:30, 13 h 30 min"),
        ("0830", "tomorrow 08:30, 13 h 30 min"),
        ("08：30", "tomorrow 08:30, 13 h 30 min"),
        ("08:30:00", "tomorrow 08:30, 13 h 30 min"),
        ("11pm", "today 23:00, 4 h"),
        ("12am", "tomorrow 00:00, 5 h"),
        ("noon", "tomorrow 12:00, 17 h"),
        ("19:00", "tomorrow 19:00, 24 h"),
    ] {
        assert_eq!(understood(typed, "2026-03-02T19:00+01:00"), expected, "{typed}");
    }
}

#[test]
fn a_bad_time_names_its_fault() {
    for (typed, cause) in
        [("25:99", "0 to 23"), ("8:75", "00 to 59"), ("13pm", "1 to 12"), ("8.5", "two digits"), ("八点", "an hour")]
    {
        assert!(understood(typed, "2026-03-02T19:00+01:00").contains(cause), "{typed}");
    }
}

#[test]
fn spans_need_a_unit_and_have_a_limit() {
    let minutes =
        |typed| after(typed, Timestamp::UNIX_EPOCH).map(|end| end.as_second() / 60).map_err(|f| f.to_string());
    assert_eq!(["6h", "1H30M", "90 minutes", "1.5 hours", "1d"].map(minutes), [360, 90, 90, 90, 1440].map(Ok));
    assert!(minutes("6").unwrap_err().contains("unit"));
    assert!(minutes("-1h").unwrap_err().contains("no time"));
    assert!(minutes("600h").unwrap_err().contains("7 days"));
}

#[test]
fn a_night_across_a_clock_change_lasts_what_the_wall_clock_says() {
    assert_eq!(understood("08:30", "2026-03-28T23:00+01:00"), "tomorrow 08:30, 8 h 30 min");
    assert_eq!(understood("08:30", "2026-10-24T23:00+02:00"), "tomorrow 08:30, 10 h 30 min");
}

#[test]
fn a_missing_hour_ends_after_the_gap_and_a_doubled_one_at_its_next_showing() {
    assert_eq!(understood("02:30", "2026-03-28T23:00+01:00"), "tomorrow 03:30, 3 h 30 min");
    assert_eq!(understood("02:30", "2026-10-24T23:00+02:00"), "tomorrow 02:30, 3 h 30 min");
    assert_eq!(understood("02:30", "2026-10-25T02:45+02:00"), "today 02:30, 45 min");
}

#[test]
fn without_until_or_for_a_colon_means_a_time_of_day() {
    let evening: Timestamp = "2026-03-02T22:00Z".parse().unwrap();
    let hours = |typed| in_words(typed, evening, &TimeZone::UTC).ok().map(|end| end.duration_since(evening).as_hours());
    assert_eq!(
        ["08:00:00", "8", "8h", "for 8:00:00", "8:30:15"].map(hours),
        [Some(10), Some(10), Some(8), Some(8), None]
    );
}

#[test]
fn a_zone_given_as_a_posix_rule_keeps_its_offset_and_its_summer_time() {
    let seven =
        |rule: &str, now: &str| until("7", now.parse().unwrap(), &zone_of_rule(rule).unwrap()).unwrap().to_string();
    assert_eq!(seven("JST-9", "2026-03-02T13:00:00Z"), "2026-03-02T22:00:00Z");
    assert_eq!(seven("CET-1CEST,M3.5.0,M10.5.0/3", "2026-03-28T21:00:00Z"), "2026-03-29T05:00:00Z");
    assert_eq!(seven("AAA5BBB", "2026-07-01T03:00:00Z"), "2026-07-01T11:00:00Z");
    for name in ["Europe/Berlin", "EST5EDT", ":/etc/localtime", "nonsense"] {
        assert!(zone_of_rule(name).is_none(), "{name}");
    }
}
