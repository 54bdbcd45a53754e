//! A repository that was renamed or transferred. Git follows, so clones keep its old name for years.

use super::{GitHub, Place, replies};
use crate::base::failure::Result;

impl GitHub {
    /// The repository under the name that it has now. It costs one request, unless an issue has shown that name.
    pub async fn current(&self) -> Result<&Place> {
        if let Some(known) = self.current.get() {
            return Ok(known);
        }
        // Boxed, since a request may itself need the name.
        let about: replies::Repository = Box::pin(self.fetch("")).await?.unwrap_or_default();
        let named = Place::parse(&format!("{}:{}", self.place.server, about.full_name.0));
        Ok(self.current.get_or_init(|| named.unwrap_or_else(|| self.place.clone())))
    }

    /// [`Place::number_in`], for a link under either name.
    pub async fn number_in(&self, typed: &str, kind: &str) -> Result<Option<u64>> {
        match self.place.number_in(typed, kind) {
            Err(_) => self.current().await?.number_in(typed, kind),
            number => number,
        }
    }

    /// Whether `repository` is ours, under either name.
    pub async fn is_named(&self, repository: &str) -> Result<bool> {
        let is = |place: &Place| place.repository.eq_ignore_ascii_case(repository);
        Ok(is(&self.place) || is(self.current().await?))
    }

    /// Whether the address that GitHub gave for an issue is in this repository.
    pub(super) async fn holds(&self, url: &str) -> Result<bool> {
        if self.place.number_in(url, "issues").is_ok() {
            self.current.get_or_init(|| self.place.clone());
            return Ok(true);
        }
        Ok(self.current().await?.number_in(url, "issues").is_ok())
    }
}
