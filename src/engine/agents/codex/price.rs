//! Codex tells tokens and no dollars, so its cost is estimated.

use std::collections::BTreeMap;

use serde::Deserialize;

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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tokens {
    /// They include the two counts of the cache.
    input_tokens: f64,
    cached_input_tokens: Option<f64>,
    cache_write_input_tokens: Option<f64>,
    output_tokens: f64,
}

impl Tokens {
    pub fn usd_at(&self, price: Price) -> f64 {
        let read = self.cached_input_tokens.unwrap_or_default();
        let written = self.cache_write_input_tokens.unwrap_or_default();
        let fresh = self.input_tokens - read - written;
        let input = fresh + CACHE_READ * read + CACHE_WRITE * written;
        (input * price.input + self.output_tokens * price.output) / 1e6
    }
}

pub fn of(model: &str, users_prices: &BTreeMap<String, Price>) -> Price {
    let family = FAMILIES.iter().find(|(ending, _)| model.ends_with(ending)).map(|(_, price)| price);
    *users_prices.get(model).or(family).unwrap_or(&OTHER_MODEL)
}
