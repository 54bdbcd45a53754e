//! What reviewers look for, and how a project changes that.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::base::failure::{Failure, Result};
use crate::rules::config::{AddedReviewer, Reviewers};
use crate::rules::knowledge::{Audience, Knowledge};
use crate::rules::tier::Tier;

/// The holistic reviewer's dimension. Every review has it, last.
pub const WHOLE: &str = "whole";
const OPTIONAL: &str = " (optional)";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Subject {
    Code,
    Plan,
    Spec,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dimension {
    pub name: String,
    pub criteria: String,
    /// Only for [`super::Rules::in_panels`]: dimensions of one panel share a reviewer.
    #[serde(default)]
    pub panel: usize,
    /// Of a reviewer that has this dimension alone.
    pub tier: Tier,
    /// A model or a tier from the project's config.
    pub model: Option<String>,
}

struct BuiltIn {
    dimension: Dimension,
    is_optional: bool,
}

/// A name in the config. `spec:clarity` is for specs alone.
struct Typed {
    subject: Option<Subject>,
    /// Ours for it.
    name: String,
}

/// second-shift's names, where they differ from ours by more than a final `-reviewer`.
const ALIASES: [(&str, &str); 10] = [
    ("performance", "efficiency"),
    ("complexity", "quality"),
    ("scope-completeness", "scope"),
    ("unit-test-mutation", "test-mutation"),
    ("db", "database"),
    ("a11y", "accessibility"),
    ("auth", "authentication"),
    ("design-faithful", "design"),
    ("figma-faithful", "design"),
    ("holistic", WHOLE),
];

/// The dimensions that every review of this project has, with its knowledge files worked in.
pub fn for_project(subject: Subject, config: &Reviewers, knowledge: &Knowledge) -> Result<Vec<Dimension>> {
    if let Some(typed) = config.default.iter().find(|typed| !is_known(typed, config)) {
        let optional: Vec<String> = optional(Subject::Code).map(|dimension| dimension.name).collect();
        return Err(Failure::usage(format!("reviewers.default: there is no `{typed}`."))
            .hint(format!("Choose from: {}.", optional.join(", "))));
    }
    let is_chosen = |one: &BuiltIn| !one.is_optional || subject.is_listed(&config.default, &one.dimension.name);
    let mut dimensions: Vec<Dimension> = built_in(subject).filter(is_chosen).map(|one| one.dimension).collect();
    for added in added_for(subject, config) {
        add(&mut dimensions, subject, added)?;
    }
    dimensions.retain(|dimension| !subject.is_listed(&config.remove, &dimension.name));
    dimensions.push(Dimension::new(WHOLE, include_str!("prompts/whole.md"), Tier::Reasoning));
    Ok(dimensions.into_iter().map(|dimension| dimension.tailored(subject, config, knowledge)).collect())
}

/// The optional dimensions that the project has neither chosen nor removed.
pub fn specialists(subject: Subject, config: &Reviewers, knowledge: &Knowledge) -> Vec<Dimension> {
    let is_settled = |name: &str| {
        subject.is_listed(&config.default, name)
            || subject.is_listed(&config.remove, name)
            || added_for(subject, config).any(|added| subject.means(&added.name, name))
    };
    let open = optional(subject).filter(|dimension| !is_settled(&dimension.name));
    open.map(|dimension| dimension.tailored(subject, config, knowledge)).collect()
}

/// Whether `reviewers.add` has a reviewer of this name, in any of its spellings.
pub fn is_added(subject: Subject, config: &Reviewers, name: &str) -> bool {
    let name = Typed::read(name).name;
    added_for(subject, config).any(|added| subject.means(&added.name, &name))
}

/// Our name for the optional dimension of code that `typed` means.
pub fn optional_named(typed: &str) -> Option<String> {
    optional(Subject::Code).map(|dimension| dimension.name).find(|name| Subject::Code.means(typed, name))
}

/// The names under `reviewers.remove` that remove nothing.
pub fn unknown_removals(config: &Reviewers) -> impl Iterator<Item = &String> {
    config.remove.iter().filter(|typed| !is_known(typed, config))
}

impl Subject {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn tier(self) -> Tier {
        if self == Self::Code { Tier::Code } else { Tier::Reasoning }
    }

    /// Whether a name in the config means this subject's dimension `name`.
    fn means(self, typed: &str, name: &str) -> bool {
        let typed = Typed::read(typed);
        typed.subject.is_none_or(|subject| subject == self) && typed.name == name
    }

    fn is_listed(self, list: &[String], name: &str) -> bool {
        list.iter().any(|typed| self.means(typed, name))
    }
}

impl Dimension {
    fn new(name: &str, criteria: &str, tier: Tier) -> Self {
        Self { name: name.into(), criteria: criteria.trim().into(), panel: 0, tier, model: None }
    }

    /// With the project's model and files for it.
    fn tailored(mut self, subject: Subject, config: &Reviewers, knowledge: &Knowledge) -> Self {
        let overrides = config.model_overrides.iter().filter(|(typed, _)| subject.means(typed, &self.name));
        let narrowest = overrides.max_by_key(|(typed, _)| Typed::read(typed).subject.is_some());
        self.model = narrowest.map(|(_, model)| model.clone());
        for file in knowledge.files.iter().filter(|file| is_for(&file.audience, subject, &self.name)) {
            self.criteria += &format!("\n\nFrom {}:\n\n{}", file.path, file.text.trim());
        }
        if let ("accessibility" | "design", Some(globs)) = (self.name.as_str(), &config.web_component_globs) {
            self.criteria += &format!("\n\nThe web components are: {}.", globs.join(", "));
        }
        self
    }
}

impl Typed {
    /// A prefix that is no subject is a plugin's name, and is dropped.
    fn read(typed: &str) -> Self {
        let typed = typed.trim().to_lowercase().replace([' ', '_'], "-");
        let (prefix, name) = typed.split_once(':').unwrap_or(("", &typed));
        let name = name.strip_suffix("-reviewer").unwrap_or(name);
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, ours)| ours);
        Self { subject: Subject::iter().find(|subject| subject.name() == prefix), name: name.into() }
    }
}

/// One with no subject in its name is for code.
fn added_for(subject: Subject, config: &Reviewers) -> impl Iterator<Item = &AddedReviewer> {
    config.add.iter().filter(move |added| Typed::read(&added.name).subject.unwrap_or(Subject::Code) == subject)
}

fn add(dimensions: &mut Vec<Dimension>, subject: Subject, added: &AddedReviewer) -> Result<()> {
    let name = Typed::read(&added.name).name;
    if name == WHOLE {
        return Err(Failure::usage(format!("reviewers.add: `{}` is taken.", added.name)));
    }
    let topics = if added.dimensions.is_empty() { name.replace('-', " ") } else { added.dimensions.join("; ") };
    let criteria = format!("The project asks you to look at: {topics}.");
    if !dimensions.iter().any(|dimension| dimension.name == name) {
        dimensions.extend(optional(subject).find(|dimension| dimension.name == name));
    }
    match dimensions.iter_mut().find(|dimension| dimension.name == name) {
        Some(dimension) => dimension.criteria += &format!("\n\n{criteria}"),
        None => dimensions.push(Dimension::new(&name, &criteria, subject.tier())),
    }
    Ok(())
}

fn is_known(typed: &str, config: &Reviewers) -> bool {
    let name = Typed::read(typed).name;
    config.add.iter().any(|added| Typed::read(&added.name).name == name)
        || Subject::iter().flat_map(built_in).any(|one| one.dimension.name == name)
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

fn optional(subject: Subject) -> impl Iterator<Item = Dimension> {
    built_in(subject).filter(|one| one.is_optional).map(|one| one.dimension)
}

/// In the files, `##` starts a dimension.
fn built_in(subject: Subject) -> impl Iterator<Item = BuiltIn> {
    let text = match subject {
        Subject::Code => include_str!("prompts/code-dimensions.md"),
        Subject::Plan => include_str!("prompts/plan-dimensions.md"),
        Subject::Spec => include_str!("prompts/spec-dimensions.md"),
    };
    text.split("## ").filter_map(move |section| {
        let (heading, criteria) = section.split_once('\n')?;
        let name = heading.trim().trim_end_matches(OPTIONAL);
        let dimension = Dimension::new(name, criteria, subject.tier());
        Some(BuiltIn { dimension, is_optional: heading.contains(OPTIONAL) })
    })
}
