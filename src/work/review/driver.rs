//! Carries out what the review wants next, until it ends. [`super::reading`] and [`super::fixing`] hold the steps.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::artifact::Artifact;
use super::copies::Copies;
use super::{Brief, Hooks};
use crate::base::failure::{Exit, Failure, Result};
use crate::engine::workflow::Run;
use crate::rules::review::{Assignment, Conclusion, Next, Review, ReviewOutcome};

pub struct Driver<'a> {
    pub(super) run: &'a Run,
    pub(super) dir: &'a str,
    pub(super) brief: &'a Brief,
    pub(super) hooks: &'a dyn Hooks,
    pub(super) artifact: Artifact<'a>,
    pub(super) review: Review,
    /// `None` where reviewers have no shell. No command of a model's is then run.
    pub(super) copies: Option<Copies<'a>>,
    /// How the dimensions of the round in flight stand.
    pub(super) in_flight: RefCell<FxHashMap<usize, &'static str>>,
    /// Why calls gave no reply.
    failures: RefCell<Vec<Failure>>,
}

impl<'a> Driver<'a> {
    pub async fn start(run: &'a Run, dir: &'a str, brief: &'a Brief, hooks: &'a dyn Hooks) -> Result<Self> {
        let mut artifact = Artifact::open(run, dir, &brief.target, hooks).await?;
        let review = Review::new(brief.rules.clone(), artifact.first_version());
        let copies = match brief.base_to_try() {
            Some(base) => Copies::if_walled(run, dir, base, hooks.site()).await?,
            None => None,
        };
        let (in_flight, failures) = Default::default();
        Ok(Self { run, dir, brief, hooks, artifact, review, copies, in_flight, failures })
    }

    pub async fn drive(mut self) -> Result<ReviewOutcome> {
        let concluded = self.conclude().await;
        if let Some(copies) = &self.copies {
            copies.throw_away().await?;
        }
        let conclusion = concluded?;
        self.show(if conclusion == Conclusion::Passed { "passed" } else { "unresolved" });
        let document = self.artifact.document(&self.review.version).map(Into::into);
        let lacked_sandbox = self.brief.base_to_try().is_some() && self.copies.is_none();
        Ok(ReviewOutcome { document, lacked_sandbox, ..self.review.outcome(conclusion) })
    }

    async fn conclude(&mut self) -> Result<Conclusion> {
        loop {
            let version_before = self.review.version.clone();
            match self.review.next() {
                Next::Read(_) => self.round().await?,
                Next::Fix => self.fix().await?,
                Next::Polish => self.polish().await?,
                Next::Settle => self.settle().await?,
                Next::End(conclusion) => {
                    self.run.step("end", async |_| self.artifact.restore(&self.review.version).await).await?;
                    return Ok(conclusion);
                }
            }
            if self.review.version != version_before {
                self.artifact.follow(&mut self.review.ledger.findings, &version_before, &self.review.version).await?;
            }
            if let Some(halted) = self.halted()? {
                self.artifact.restore(&self.review.version).await?;
                return Ok(halted);
            }
        }
    }

    /// A spent budget or a silent agent is an outcome. Any other failure, such as a stop, is an error, and comes first.
    fn halted(&self) -> Result<Option<Conclusion>> {
        let failures = self.failures.take();
        let is_outcome = |failure: &Failure| matches!(failure.exit(), Exit::BudgetSpent | Exit::Failed);
        if let Some(error) = failures.iter().find(|failure| !is_outcome(failure)) {
            return Err(error.clone());
        }
        Ok(failures.first().map(|failure| Conclusion::Halted { exit: failure.exit(), message: failure.to_string() }))
    }

    /// Puts a failure by for the end of the step, so that the calls beside it can finish.
    pub(super) fn unless_failed<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|failure| self.fail(failure)).ok()
    }

    pub(super) fn fail(&self, failure: Failure) {
        self.failures.borrow_mut().push(failure);
    }

    pub(super) fn has_failed(&self) -> bool {
        !self.failures.borrow().is_empty()
    }

    pub(super) fn show_reader(&self, assignment: &Assignment, standing: &'static str) {
        self.in_flight.borrow_mut().extend(assignment.dimensions.iter().map(|index| (*index, standing)));
        self.show(&format!("round {}", self.review.rounds + 1));
    }

    pub(super) fn show(&self, activity: &str) {
        let dimensions = self.review.rules.dimensions.iter().enumerate();
        let parts = dimensions.map(|(index, dimension)| (dimension.name.clone(), self.standing_of(index).into()));
        self.hooks.progress(self.run, activity.into(), parts.collect());
    }

    fn standing_of(&self, dimension: usize) -> &'static str {
        if let Some(standing) = self.in_flight.borrow().get(&dimension) {
            return standing;
        }
        let name = &self.review.rules.dimensions[dimension].name;
        let mut findings = self.review.ledger.findings.iter();
        match self.review.signed(dimension) {
            Some(version) if version == self.review.version => "clean",
            Some(_) => "clean before the last fix",
            None if findings.any(|finding| finding.status.remains() && finding.dimension == *name) => "findings",
            None => "open",
        }
    }
}
