//! What reviewers look for, and how a project changes that.

use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::rules::config::Reviewers;
use crate::rules::knowledge::{Audience, Knowledge};
use crate::rules::tier::Tier;

/// The holistic reviewer's dimension. Every review has it, last.
pub const WHOLE: &str = "whole";
const PANELS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Code,
    Plan,
    Spec,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dimension {
    pub name: String,
    pub criteria: String,
    /// Dimensions of one panel share a reviewer at standard rigor.
    pub panel: usize,
    pub tier: Tier,
    /// A model or a tier from the project's config.
    pub model: Option<String>,
}

/// second-shift's names, where they differ from ours by more than a final `-reviewer`.
const ALIASES: [(&str, &str); 9] = [
    ("performance", "efficiency"),
    ("complexity", "quality"),
    ("scope-completeness", "scope"),
    ("unit-test-mutation", "test-mutation"),
    ("db", "database"),
    ("a11y", "accessibility"),
    ("design-faithful", "design"),
    ("figma-faithful", "design"),
    ("holistic", WHOLE),
];

/// The dimensions of one review, with the project's knowledge files worked in.
pub fn for_project(subject: Subject, config: &Reviewers, knowledge: &Knowledge) -> Result<Vec<Dimension>> {
    let named = |names: &[String], name: &str| names.iter().any(|typed| subject.means(typed, name));
    if let Some(typed) = config.default.iter().find(|typed| !is_known(typed, config)) {
        let optional: Vec<_> = built_in(Subject::Code).filter(|(_, optional)| *optional).map(|(d, _)| d.name).collect();
        let optional = optional.join(", ");
        return Err(Failure::usage(format!("reviewers.default: there is no `{typed}`."))
            .hint(format!("Choose from: {optional}.")));
    }
    let chosen = built_in(subject).filter(|(dimension, optional)| !optional || named(&config.default, &dimension.name));
    let mut dimensions: Vec<Dimension> = chosen.map(|(dimension, _)| dimension).collect();
    for added in config.add.iter().filter(|added| split(&added.name).0.unwrap_or(Subject::Code) == subject) {
        let name = split(&added.name).1;
        let criteria = if added.dimensions.is_empty() { name.replace('-', " ") } else { added.dimensions.join("; ") };
        let criteria = format!("The project asks you to look at: {criteria}.");
        match dimensions.iter_mut().find(|dimension| dimension.name == name) {
            Some(dimension) => dimension.criteria += &format!("\n\n{criteria}"),
            None if name == WHOLE => return Err(Failure::usage(format!("reviewers.add: `{}` is taken.", added.name))),
            None => {
                let panel = dimensions.len() % PANELS;
                dimensions.push(Dimension { name, criteria, panel, tier: subject.tier(), model: None });
            }
        }
    }
    dimensions.retain(|dimension| !named(&config.remove, &dimension.name));
    let criteria = include_str!("prompts/whole.md").trim().into();
    dimensions.push(Dimension { name: WHOLE.into(), criteria, panel: 0, tier: Tier::Reasoning, model: None });
    for dimension in &mut dimensions {
        let name = dimension.name.as_str();
        let overrides = config.model_overrides.iter().filter(|(typed, _)| subject.means(typed, name));
        dimension.model = overrides.max_by_key(|(typed, _)| split(typed).0.is_some()).map(|(_, model)| model.clone());
        for file in knowledge.files.iter().filter(|file| is_for(&file.audience, subject, name)) {
            dimension.criteria += &format!("\n\nFrom {}:\n\n{}", file.path, file.text.trim());
        }
        if let ("accessibility" | "design", Some(globs)) = (name, &config.web_component_globs) {
            dimension.criteria += &format!("\n\nThe web components are: {}.", globs.join(", "));
        }
    }
    Ok(dimensions)
}

/// The names under `reviewers.remove` that remove nothing.
pub fn unknown_removals(config: &Reviewers) -> impl Iterator<Item = &String> {
    config.remove.iter().filter(|typed| !is_known(typed, config))
}

impl Subject {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Plan => "plan",
            Self::Spec => "spec",
        }
    }

    pub fn tier(self) -> Tier {
        if self == Self::Code { Tier::Code } else { Tier::Reasoning }
    }

    /// Whether a name in the config means this subject's dimension `name`.
    fn means(self, typed: &str, name: &str) -> bool {
        let (subject, typed) = split(typed);
        subject.is_none_or(|subject| subject == self) && typed == name
    }
}

const SUBJECTS: [Subject; 3] = [Subject::Code, Subject::Plan, Subject::Spec];

/// `spec:clarity` is for specs alone. Any other prefix is a plugin's name, and is dropped.
fn split(typed: &str) -> (Option<Subject>, String) {
    let typed = typed.trim().to_lowercase().replace([' ', '_'], "-");
    let (prefix, name) = typed.split_once(':').unwrap_or(("", &typed));
    let name = name.strip_suffix("-reviewer").unwrap_or(name);
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, ours)| ours);
    (SUBJECTS.into_iter().find(|subject| subject.name() == prefix), name.into())
}

fn is_known(typed: &str, config: &Reviewers) -> bool {
    let name = split(typed).1;
    config.add.iter().any(|added| split(&added.name).1 == name)
        || SUBJECTS.into_iter().flat_map(built_in).any(|(dimension, _)| dimension.name == name)
}

fn is_for(audience: &Audience, subject: Subject, name: &str) -> bool {
    match audience {
        Audience::Reviewer(typed) => subject.means(typed, name),
        Audience::Security => name == "security",
        Audience::TestReviewers => matches!(name, "correctness" | "test-coverage" | "test-mutation"),
        Audience::Design => name == "design",
        _ => false,
    }
}

/// Each with whether it is optional. In the files, `#` starts a panel and `##` a dimension.
fn built_in(subject: Subject) -> impl Iterator<Item = (Dimension, bool)> {
    let text = match subject {
        Subject::Code => include_str!("prompts/code-dimensions.md"),
        Subject::Plan => include_str!("prompts/plan-dimensions.md"),
        Subject::Spec => include_str!("prompts/spec-dimensions.md"),
    };
    text.split("\n# ").enumerate().flat_map(move |(panel, text)| {
        text.split("\n## ").skip(1).filter_map(move |section| {
            let (heading, criteria) = section.split_once('\n')?;
            let name = heading.trim().trim_end_matches(" (optional)");
            let (criteria, tier) = (criteria.trim().into(), subject.tier());
            Some((Dimension { name: name.into(), criteria, panel, tier, model: None }, heading.contains("(optional)")))
        })
    })
}
