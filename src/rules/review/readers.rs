//! The fixed rules of one review, and how they share its dimensions out among reviewers.

use serde::{Deserialize, Serialize};

use super::signs::Specialists;
use super::{Dimension, Subject};
use crate::rules::config::Rigor;
use crate::rules::tier::Tier;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// The last is the holistic reviewer's.
    pub dimensions: Vec<Dimension>,
    pub rigor: Rigor,
    /// With 0, it only reports.
    pub max_fixes: u32,
    /// Decisions that the holistic reviewer must score.
    pub rows: Vec<Row>,
    #[serde(default)]
    pub specialists: Specialists,
    /// Release 0.1 began this review, and it must go on as its journal does: standard rigor is three panels and then
    /// a holistic reviewer, and no minor finding is mended.
    #[serde(default = "in_panels_unless_stored")]
    pub in_panels: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub text: String,
}

/// One reviewer's work in a round.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assignment {
    /// Indexes into the rules' dimensions.
    pub dimensions: Vec<usize>,
    /// The versions that they signed, if it is to read only what changed since.
    pub since: Vec<String>,
    /// It includes the last dimension, and so scores the rows.
    pub is_holistic: bool,
}

fn in_panels_unless_stored() -> bool {
    true
}

impl Rules {
    pub fn dimensions_of(&self, assignment: &Assignment) -> Vec<&Dimension> {
        assignment.dimensions.iter().map(|index| &self.dimensions[*index]).collect()
    }

    /// The tier of the skeptic and the fixer.
    pub fn tier(&self, subject: Subject) -> Tier {
        if self.has_one_strong_reviewer() { Tier::Reasoning } else { subject.tier() }
    }

    pub fn tier_of(&self, assignment: &Assignment) -> Tier {
        if self.has_one_strong_reviewer() { Tier::Reasoning } else { self.dimensions[assignment.dimensions[0]].tier }
    }

    /// The model that the config gives to all of its dimensions.
    pub fn model_of(&self, assignment: &Assignment) -> Option<String> {
        let dimensions = self.dimensions_of(assignment);
        let model = &dimensions[0].model;
        model.clone().filter(|_| dimensions.iter().all(|dimension| dimension.model == *model))
    }

    /// Who reads `version` next. `signed` holds the version that each dimension last found clean.
    /// Nobody does, if all have signed this one.
    pub(super) fn assignments(&self, version: &str, signed: &[Option<&str>]) -> Vec<Assignment> {
        let all: Vec<usize> = (0..self.dimensions.len()).collect();
        let is_wanting = |index: &usize| signed[*index] != Some(version);
        let teams = if self.rigor == Rigor::Light {
            vec![all]
        } else if self.has_one_strong_reviewer() {
            self.teams(all, |index| self.own_model(index))
        } else {
            self.next_on_the_ladder(all.into_iter().filter(is_wanting).collect(), signed)
        };
        let wanted = teams.into_iter().filter(|team| team.iter().any(is_wanting));
        wanted.map(|team| self.assign(team, signed)).collect()
    }

    fn has_one_strong_reviewer(&self) -> bool {
        self.rigor == Rigor::Standard && !self.in_panels
    }

    /// To ask for the strongest tier is to ask for the one reviewer.
    fn own_model(&self, index: usize) -> Option<&str> {
        self.dimensions[index].model.as_deref().filter(|model| *model != Tier::Reasoning.name())
    }

    /// First the open dimensions, then those that signed an older version, and last the holistic reviewer.
    fn next_on_the_ladder(&self, wanting: Vec<usize>, signed: &[Option<&str>]) -> Vec<Vec<usize>> {
        let narrow = wanting.iter().copied().filter(|index| *index != self.whole());
        let (open, stale): (Vec<usize>, Vec<usize>) = narrow.partition(|index| signed[*index].is_none());
        if open.is_empty() && stale.is_empty() {
            return vec![wanting];
        }
        let are_open = !open.is_empty();
        let next = if are_open { open } else { stale };
        if self.rigor == Rigor::Thorough {
            return next.into_iter().map(|index| vec![index]).collect();
        }
        self.teams(next, |index| {
            let Dimension { panel, model, .. } = &self.dimensions[index];
            (are_open.then_some(*panel), model)
        })
    }

    /// Dimensions with the same key go together.
    fn teams<K: PartialEq>(&self, indexes: Vec<usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
        let mut teams: Vec<Vec<usize>> = Vec::new();
        for index in indexes {
            match teams.iter_mut().find(|team| key(team[0]) == key(index)) {
                Some(team) => team.push(index),
                None => teams.push(vec![index]),
            }
        }
        teams
    }

    fn assign(&self, team: Vec<usize>, signed: &[Option<&str>]) -> Assignment {
        let is_holistic = team.contains(&self.whole());
        let reads_everything = is_holistic || team.iter().any(|index| signed[*index].is_none());
        let mut since: Vec<String> = Vec::new();
        for version in team.iter().filter_map(|index| signed[*index]) {
            if !reads_everything && !since.iter().any(|known| known == version) {
                since.push(version.into());
            }
        }
        Assignment { dimensions: team, since, is_holistic }
    }

    pub(super) fn whole(&self) -> usize {
        self.dimensions.len() - 1
    }
}
