use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use thirdshift::base::quota::{ProviderError, Trouble, backoff, classify};

/// At 00:32 on Tuesday 3 March in Denver.
fn trouble(error: ProviderError) -> Trouble {
    classify(&error, "2026-03-03T07:32Z".parse().unwrap(), &TimeZone::UTC)
}

fn saying(message: &str) -> Trouble {
    trouble(ProviderError { message: message.into(), ..ProviderError::default() })
}

fn resets(at: &str) -> Trouble {
    Trouble::Quota { reset: Some(at.parse::<Timestamp>().unwrap()) }
}

#[test]
fn a_reset_is_read_from_the_providers_words() {
    for (message, reset) in [
        ("You've hit your limit · resets 3:40am (America/Denver)", "2026-03-03T10:40Z"),
        ("Your limit will reset at 3pm (Asia/Tokyo).", "2026-03-04T06:00Z"),
        ("Weekly limit reached · resets Mar 9, 5pm (Europe/Berlin)", "2026-03-09T16:00Z"),
        ("Weekly limit reached · resets March 9 at 17:00", "2026-03-09T17:00Z"),
        ("Weekly limit reached · resets Mar 9", "2026-03-09T00:00Z"),
        ("You've hit your weekly limit · resets Mon 12:00am", "2026-03-09T00:00Z"),
        ("Usage limit. Try again at Mar 5th, 2026 3:04 PM.", "2026-03-05T15:04Z"),
        ("Claude AI usage limit reached|1772535600", "2026-03-03T11:00Z"),
        ("Rate limit. Please try again in 1m3s.", "2026-03-03T07:33:03Z"),
        ("Quota exceeded; it resets in 2 hours 5 minutes", "2026-03-03T09:37Z"),
        ("You will regain access on 2026-04-01 at 00:00 UTC.", "2026-04-01T00:00Z"),
        ("The limit resets at 2026-03-03T09:00:00+01:00", "2026-03-03T08:00Z"),
    ] {
        assert_eq!(saying(message), resets(reset), "{message}");
    }
}

#[test]
fn a_reset_that_has_just_passed_is_not_tomorrows() {
    assert_eq!(saying("You've hit your limit · resets 12:30am (America/Denver)"), Trouble::Quota { reset: None });
}

#[test]
fn fields_and_headers_state_resets_too() {
    let with_header = |value: &str| {
        trouble(ProviderError { status: Some(429), retry_after: Some(value.into()), ..ProviderError::default() })
    };
    assert_eq!(with_header("63"), resets("2026-03-03T07:33:03Z"));
    assert_eq!(with_header("Tue, 03 Mar 2026 09:00:00 GMT"), resets("2026-03-03T09:00Z"));
    assert_eq!(with_header("1e300"), Trouble::Quota { reset: None });
    let resets_at = "2026-03-03T08:00Z".parse().ok();
    assert_eq!(trouble(ProviderError { resets_at, ..ProviderError::default() }), resets("2026-03-03T08:00Z"));
}

#[test]
fn login_and_billing_need_a_person_and_the_rest_may_pass() {
    for message in ["Your credit balance is too low", "authentication_failed", "insufficient_quota"] {
        assert_eq!(saying(message), Trouble::NeedsPerson, "{message}");
    }
    assert_eq!(trouble(ProviderError { status: Some(401), ..ProviderError::default() }), Trouble::NeedsPerson);
    assert_eq!(saying("Overloaded"), Trouble::Transient);
}

#[test]
fn backoff_doubles_from_the_least_gap_up_to_a_cap() {
    let least = SignedDuration::from_secs(30);
    assert_eq!([1, 2, 3, 99].map(|failures| backoff(failures, least, 0).as_secs()), [30, 60, 120, 1800]);
    assert_eq!(backoff(1, least, 999).as_secs(), 37);
}

#[test]
fn a_reset_at_the_edge_of_time_counts_as_not_stated() {
    for message in ["Rate limit. Try again in 69888888h", "Quota available at 9999-12-30T21:59:59Z"] {
        assert_eq!(saying(message), Trouble::Quota { reset: None }, "{message}");
    }
}
