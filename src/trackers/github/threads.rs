//! Which threads on a pull request's lines are resolved. Only GraphQL tells.

use serde_json::{Value, json};

use super::GitHub;
use super::api::{MOST_PAGES, Method, Request};
use super::response::Response;
use crate::base::failure::{Failure, Result};

const QUERY: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 100) { nodes { fullDatabaseId } } }
  } } }
}";

pub(super) enum Resolved {
    /// The ids, as the REST API has them, of the first hundred comments of each resolved thread.
    Comments(Vec<u64>),
    /// GitHub will not say, as to a token without that right or on an older server. These are its words.
    Refused(String),
}

impl GitHub {
    pub(super) async fn resolved_comments(&self, number: u64) -> Result<Resolved> {
        let (owner, name) = self.current().await?.repository.split_once('/').unwrap_or_default();
        let mut resolved = Vec::new();
        let mut after = Value::Null;
        for _ in 0..MOST_PAGES {
            let variables = json!({ "owner": owner, "name": name, "number": number, "after": after });
            let body = json!({ "query": QUERY, "variables": variables });
            let response = self.request(Request::query(&body)).await?;
            if is_lasting_refusal(&response) {
                return Ok(Resolved::Refused(response.message()));
            }
            let answer: Value = self.reply(Method::Post, "graphql", response)?;
            let threads = threads_in(&answer)?;
            resolved.extend(resolved_among(threads));
            if threads["pageInfo"]["hasNextPage"] != true {
                return Ok(Resolved::Comments(resolved));
            }
            after = threads["pageInfo"]["endCursor"].clone();
        }
        Err(Failure::usage(format!("#{number} has over {} threads, too many to read.", MOST_PAGES * 100)))
    }
}

/// GraphQL reports a failure with the status 200. A fault that may pass is no reason to do without the answer.
fn is_lasting_refusal(response: &Response) -> bool {
    let error = &response.body["errors"][0];
    // A query that does not fit the server's schema has no type, but a code among its extensions.
    let is_misfit = error["extensions"]["code"].is_string() && error["type"].is_null();
    let is_forbidden = matches!(error["type"].as_str(), Some("FORBIDDEN" | "INSUFFICIENT_SCOPES" | "NOT_FOUND"));
    (400..500).contains(&response.status) || is_misfit || is_forbidden
}

fn threads_in(answer: &Value) -> Result<&Value> {
    let threads = &answer["data"]["repository"]["pullRequest"]["reviewThreads"];
    match answer["errors"][0]["message"].as_str() {
        None if threads["nodes"].is_array() => Ok(threads),
        said => {
            let said = said.unwrap_or("its answer has none").trim_end_matches('.');
            Err(Failure::usage(format!("GitHub does not say which threads are resolved: {said}.")))
        }
    }
}

fn resolved_among(threads: &Value) -> Vec<u64> {
    let resolved = nodes(threads).filter(|thread| thread["isResolved"] == true);
    let comments = resolved.flat_map(|thread| nodes(&thread["comments"]));
    // An id may not fit GraphQL's integers, so it comes as text.
    comments.filter_map(|comment| comment["fullDatabaseId"].as_str()?.parse().ok()).collect()
}

fn nodes(connection: &Value) -> impl Iterator<Item = &Value> {
    connection["nodes"].as_array().into_iter().flatten()
}
