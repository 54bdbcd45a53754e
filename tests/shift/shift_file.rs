//! The shift file as people type it.

use jiff::{Timestamp, tz::TimeZone};
use thirdshift::rules::shift::shift_file::ShiftFile;

/// When the first session's shift ends, or why the file is refused.
fn understood(text: &str) -> String {
    let read = || {
        let mut shift_file = ShiftFile::parse("s.json", text)?;
        shift_file.settle("2027-01-01T22:00Z".parse::<Timestamp>().unwrap(), &TimeZone::UTC)?;
        thirdshift::base::failure::Result::Ok(shift_file.end_of(&shift_file.armed()[0]).to_string())
    };
    read().unwrap_or_else(|failure: thirdshift::base::failure::Failure| failure.to_string())
}

fn with(fields: &str) -> String {
    format!("{{ \"enabled\": true, \"sessions\": [{{ \"id\": \"a\" }}],\n{fields}\n}}")
}

#[test]
fn marks_line_ends_and_fields_of_other_tools_change_nothing() {
    let clean = with(r#""endTime": "7am", "note": "mine", "endedAt": 1"#);
    for text in [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace(' ', "\t"), clean] {
        assert_eq!(understood(&text), "2027-01-02T07:00:00Z");
    }
}

#[test]
fn each_slip_is_named() {
    for (fields, cause) in [
        (r#""maxTurns": 5,"#, "s.json:3:1: trailing comma"),
        ("// until breakfast", "s.json:2:1: JSON has no comments"),
        (r#""maxTurns": 5 # five"#, "JSON has no comments"),
        (r#"“endTime”: "7""#, "s.json:2:1: a curly quote"),
        (r#""endTime": “7”"#, "a curly quote"),
        (r#""endTime": "7”"#, "a curly quote"),
        (r#""endTime": "7"#, "a quote is not closed"),
        ("'endTime': '7'", "double quotes, not single"),
        (r#"endTime: "7""#, "a key must be in double quotes"),
        (r#""endTime": 07:30"#, "Put a time or other text in double quotes"),
        (r#""endTime": 7:30"#, "Put a time or other text in double quotes"),
        (r#""endTime": none"#, "in lower case"),
        (r#""message": "C:\users\me""#, r"as in C:\\tools"),
        (r#""maxTurns": -1"#, "integer `-1`, expected a whole number."),
        (r#""endTime": 7"#, "s.json:2: endTime: invalid type: integer `7`, expected text in double quotes."),
        (r#""endTime"："7""#, "full-width"),
        ("\u{a0}\"endTime\": \"7\"", "an invisible character"),
        (r#""maxTurns": "5""#, "maxTurns: invalid type: string \"5\", expected a whole number. Remove the quotes."),
        (r#""recoverErrors": False"#, "in lower case"),
        (r#""message": "See C:\work""#, r"as in C:\\tools"),
        (r#""end_time": "7""#, "`end_time` would be ignored. Write `endTime`."),
        (r#""maxCost": 5"#, "Write `maxCostUsd`"),
        (r#""MaxTurn": 5"#, "Write `maxTurns`"),
        (&format!(r#""deep": {}"#, "[".repeat(100_000)), "limit of 127 levels"),
    ] {
        let said = understood(&with(fields));
        assert!(said.contains(cause), "no {cause:?} in {said:?}");
    }
    assert!(understood("\u{feff}\r\n").contains("the file is empty"));
    assert!(understood(r#"{ "sessions": ["#).contains("ends before"));
    assert!(understood(&format!(r#"{{ "sessions": [{}{{}}] }}"#, "{},".repeat(1000))).contains("limit is 1000"));
}

#[test]
fn an_end_at_the_edge_of_time_is_refused() {
    assert!(understood(&with(r#""endAt": 253402207100000"#)).contains("more than 7 days away"));
    assert_eq!(understood(&with(r#""understood": { "end": "9027-01-01T00:00Z" }"#)), "2027-01-02T08:30:00Z");
}
