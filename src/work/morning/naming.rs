//! How well the words that a person has typed name an item. `show`, `merge` and the other acts all go by this.

/// From the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// Of its title.
    Part,
    /// Of its title or its key.
    Start,
    Title,
    /// Its key, its branch, its run's id, or its pull request's address or number.
    Key,
}

pub struct Names<'a> {
    pub key: &'a str,
    pub title: &'a str,
    pub branch: &'a str,
    pub run: &'a str,
    pub url: Option<&'a str>,
}

impl Names<'_> {
    pub fn fit(&self, typed: &str) -> Fit {
        let wanted = crate::base::text::one_line(typed).to_lowercase();
        let bare = wanted.trim_start_matches('#');
        let title = self.title.to_lowercase();
        let number = self.url.and_then(|url| url.rsplit('/').next());
        let mut keys = [self.key, self.branch, self.run].into_iter().chain(self.url).chain(number);
        if bare.is_empty() {
            Fit::None
        } else if keys.any(|key| key.to_lowercase() == bare) {
            Fit::Key
        } else if title == wanted {
            Fit::Title
        } else if title.starts_with(&wanted) || self.key.starts_with(&wanted) {
            Fit::Start
        } else if title.contains(&wanted) {
            Fit::Part
        } else {
            Fit::None
        }
    }
}
