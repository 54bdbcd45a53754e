//! The server's answers, and the headers that every one of them carries.

use serde::Serialize;

use crate::base::failure::Failure;
use crate::system::machine::{HttpResponse, MachineError};

/// A route's early answer. The page shows its text to the user.
pub struct Refusal(pub HttpResponse);

pub type Reply = Result<HttpResponse, Refusal>;

impl Refusal {
    pub fn new(status: u16, why: &str) -> Self {
        Self(text(status, why))
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::new(422, &failure.to_string())
    }
}

impl From<MachineError> for Refusal {
    fn from(error: MachineError) -> Self {
        Failure::from(error).into()
    }
}

pub fn bytes(kind: &str, body: Vec<u8>) -> HttpResponse {
    HttpResponse { status: 200, headers: vec![("content-type".into(), kind.into())], body }
}

pub fn text(status: u16, text: &str) -> HttpResponse {
    HttpResponse { status, ..bytes("text/plain; charset=utf-8", text.into()) }
}

pub fn json(value: &impl Serialize) -> HttpResponse {
    bytes("application/json", serde_json::to_vec(value).expect("our types have text keys"))
}

pub fn redirect(path: &str) -> HttpResponse {
    with_header(text(303, ""), "location", path)
}

pub fn with_policy(response: HttpResponse, policy: &str) -> HttpResponse {
    with_header(response, POLICY, &format!("{policy}; frame-ancestors 'none'"))
}

/// Nothing is cached, framed, sniffed or told to another site. Without a policy of its own, it may load nothing.
pub fn confined(mut response: HttpResponse) -> HttpResponse {
    if response.headers.iter().all(|(name, _)| name != POLICY) {
        response = with_policy(response, "default-src 'none'");
    }
    let headers = [
        ("cache-control", "no-store"),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
        ("cross-origin-resource-policy", "same-origin"),
        ("cross-origin-opener-policy", "same-origin"),
    ];
    headers.iter().fold(response, |response, (name, value)| with_header(response, name, value))
}

const POLICY: &str = "content-security-policy";

fn with_header(mut response: HttpResponse, name: &str, value: &str) -> HttpResponse {
    response.headers.push((name.into(), value.into()));
    response
}
