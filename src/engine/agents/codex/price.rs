//! Codex tells tokens and no dollars, so its cost is estimated.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use crate::project::user_config::Price;

/// By the last word of a model's name.
const FAMILIES: [(&str, Price); 3] = [
    ("-luna", Price { input: 1.0, output: 6.0 }),
    ("-terra", Price { input: 2.5, output: 15.0 }),
    ("-sol", Price { input: 5.0, output: 30.0 }),
];
/// A model that we do not know is taken to be a dear one.
const OTHER_MODEL: Price = Price { input: 15.0, output: 90.0 };
/// What the cache's tokens cost, in input tokens.
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;

/// What to multiply each of Codex's counts by. Its count of input tokens includes the two of the cache.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct UsdPerToken {
    input_tokens: f64,
    cached_input_tokens: f64,
    cache_write_input_tokens: f64,
    output_tokens: f64,
}

pub fn of(model: &str, users_prices: &BTreeMap<String, Price>) -> UsdPerToken {
    let family = FAMILIES.iter().find(|(ending, _)| model.ends_with(ending)).map(|(_, price)| price);
    let price = users_prices.get(model).or(family).unwrap_or(&OTHER_MODEL);
    let input = price.input / 1e6;
    UsdPerToken {
        input_tokens: input,
        cached_input_tokens: input * (CACHE_READ - 1.0),
        cache_write_input_tokens: input * (CACHE_WRITE - 1.0),
        output_tokens: price.output / 1e6,
    }
}
