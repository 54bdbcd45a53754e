//! What a project tells particular agents, and which agents those are.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Knowledge {
    pub files: Vec<KnowledgeFile>,
    /// Markdown files that no agent reads, relative to the project's root.
    pub strays: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnowledgeFile {
    /// Relative to the project's root.
    pub path: String,
    pub audience: Audience,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    /// `review-context.md`
    AllReviewers,
    /// `review-context/NAME.md`
    Reviewer(String),
    /// `security-rules.md`
    Security,
    /// `blocker-mutants.md`
    TestReviewers,
    /// `doc-routing.md`
    Docs,
    /// `design-tokens/*.md`
    Design,
    /// `intake.md`
    Intake,
}

impl Knowledge {
    pub fn texts_for<'a>(&'a self, audience: &'a Audience) -> impl Iterator<Item = &'a str> {
        self.files.iter().filter(move |file| file.audience == *audience).map(|file| file.text.as_str())
    }
}

impl Audience {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let stem = name.strip_suffix(".md")?;
        Some(match stem.split_once('/').unwrap_or((stem, "")) {
            ("review-context", "") => Self::AllReviewers,
            ("review-context", reviewer) => Self::Reviewer(reviewer.into()),
            ("security-rules", "") => Self::Security,
            ("blocker-mutants", "") => Self::TestReviewers,
            ("doc-routing", "") => Self::Docs,
            ("design-tokens", _) => Self::Design,
            ("intake", "") => Self::Intake,
            _ => return None,
        })
    }
}
