//! Turns what the review wants next into agent calls.

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::json;

use super::artifact::Artifact;
use super::{Brief, Hooks};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text;
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::rules::review::replies::{Repair, Report, Rulings};
use crate::rules::review::{Assignment, Conclusion, Next, Reading, Review, ReviewOutcome, Status, prompts};

pub struct Driver<'a> {
    run: &'a Run,
    dir: &'a str,
    brief: &'a Brief,
    hooks: &'a dyn Hooks,
    artifact: Artifact<'a>,
    review: Review,
    /// How the dimensions of the round in flight stand.
    in_flight: RefCell<BTreeMap<usize, &'static str>>,
    /// Why calls gave no reply.
    failures: RefCell<Vec<Failure>>,
}

impl<'a> Driver<'a> {
    pub async fn start(run: &'a Run, dir: &'a str, brief: &'a Brief, hooks: &'a dyn Hooks) -> Result<Self> {
        let (artifact, version) = Artifact::open(run, dir, &brief.target, hooks).await?;
        let review = Review::new(brief.rules.clone(), version);
        Ok(Self {
            run,
            dir,
            brief,
            hooks,
            artifact,
            review,
            in_flight: RefCell::default(),
            failures: RefCell::default(),
        })
    }

    pub async fn drive(mut self) -> Result<ReviewOutcome> {
        let conclusion = loop {
            match self.review.next() {
                Next::Read(assignments) => self.round(assignments).await?,
                Next::Fix => self.fix().await?,
                Next::End(conclusion) => {
                    self.run.step("end", async |_| self.artifact.restore(&self.review.version).await).await?;
                    break conclusion;
                }
            }
            let is_outcome = |failure: &Failure| matches!(failure.exit(), Exit::BudgetSpent | Exit::Failed);
            match self.failures.take().into_iter().min_by_key(is_outcome) {
                None => {}
                Some(failure) if is_outcome(&failure) => {
                    self.artifact.restore(&self.review.version).await?;
                    break Conclusion::Halted { exit: failure.exit(), message: failure.to_string() };
                }
                Some(failure) => return Err(failure),
            }
        };
        self.show(if conclusion == Conclusion::Passed { "passed" } else { "unresolved" }.into());
        let document = self.artifact.text(&self.review.version).map(Into::into);
        Ok(ReviewOutcome { document, ..self.review.outcome(conclusion) })
    }

    /// Every call runs to its end, even after another has failed: its reply is paid for, and a resume will use it.
    async fn round(&mut self, assignments: Vec<Assignment>) -> Result<()> {
        let mut shards: BTreeMap<&[String], Vec<String>> = BTreeMap::new();
        for assignment in &assignments {
            if !shards.contains_key(&assignment.since[..]) {
                shards.insert(&assignment.since, self.artifact.shards(&self.review.version, &assignment.since).await?);
            }
            self.in_flight.borrow_mut().extend(assignment.dimensions.iter().map(|index| (*index, "reading")));
        }
        let parts = shards.values().map(Vec::len).max().unwrap_or_default();
        let (needed, limit) = (
            parts * (assignments.len() + usize::from(!assignments[0].is_holistic)),
            self.run.state().budget.calls as usize,
        );
        let key = format!("round-{}", self.review.rounds + 1);
        if self.run.recorded::<()>(&key)?.is_none() {
            if self.review.rounds == 0 && parts > 1 && needed > limit {
                let message = format!(
                    "This is {parts} parts, which take at least {needed} calls, and the limit is {limit} (--max-calls)."
                );
                self.in_flight.take();
                self.note::<()>(Err(Failure::new(Reason::BudgetSpent, message)));
                return Ok(());
            }
            self.artifact.restore(&self.review.version).await?;
        }
        self.show_round();
        let this = &*self;
        let readings = join_all(assignments.iter().map(|assignment| {
            let parts = shards[&assignment.since[..]].iter().zip(1..);
            let readings = join_all(parts.map(|(shard, number)| this.read(assignment, shard, number)));
            async move {
                let readings = readings.await;
                this.mark(assignment, "read");
                readings
            }
        }))
        .await;
        self.in_flight.take();
        self.review.take_round(&assignments.into_iter().zip(readings).collect::<Vec<_>>());
        if self.failures.borrow().is_empty() {
            self.run.step(&key, async |_| Ok(())).await?;
        }
        Ok(())
    }

    async fn read(&self, assignment: &Assignment, shard: &str, number: usize) -> Option<Reading> {
        let (subject, rules) = (self.brief.subject, &self.review.rules);
        let dimensions = || assignment.dimensions.iter().map(|index| &rules.dimensions[*index]);
        let names: Vec<&str> = dimensions().map(|dimension| dimension.name.as_str()).collect();
        let rows: Vec<&str> = rules.rows.iter().filter(|_| assignment.is_holistic).map(|row| &*row.id).collect();
        let key = format!("round-{}/{}/{number}", self.review.rounds + 1, names[0]);
        let reader = |role, prompt| Request {
            shared: self.brief.preamble() + shard,
            tier: subject.tier(),
            limit: SignedDuration::from_secs(self.brief.reader_seconds.into()),
            ..Request::reader(role, self.dir, prompt)
        };

        // The single reviewer of light rigor is a reviewer first, and costs what one does.
        let role = if assignment.is_holistic && names.len() == 1 { "holistic" } else { "reviewer" };
        let lead = dimensions().next()?;
        let request = Request {
            tier: lead.tier,
            model: self
                .brief
                .model
                .clone()
                .or(lead.model.clone().filter(|_| dimensions().all(|d| d.model == lead.model))),
            task: json!({ "dimensions": names, "rows": rows, "changesOnly": !assignment.since.is_empty() }),
            ..reader(role, prompts::reviewer(subject, &self.review, assignment))
        };
        let validate = |report: &Report| report.validate(&names, &rows);
        let mut report = self.note(self.run.ask(&format!("{key}/report"), &request, validate).await)?;
        for claim in &mut report.findings {
            let file = crate::base::paths::from_native(claim.file.trim(), self.run.machine().facts().platform);
            claim.file =
                crate::base::paths::below(self.dir, &file).filter(|file| !file.is_empty()).unwrap_or(&file).into();
        }

        let claims = self.review.unsettled(&report);
        if claims.is_empty() {
            return Some(Reading { report, rulings: Some(Vec::new()) });
        }
        self.mark(assignment, "with the skeptic");
        let numbers: Vec<u32> = claims.iter().map(|(number, _)| *number).collect();
        let listed: Vec<_> =
            claims.iter().map(|(number, claim)| json!({ "finding": number, "claim": claim })).collect();
        let request =
            Request { task: json!({ "claims": listed }), ..reader("skeptic", prompts::skeptic(subject, &claims)) };
        let validate = |rulings: &Rulings| rulings.validate(&numbers);
        let rulings = self.note(self.run.ask(&format!("{key}/rulings"), &request, validate).await);
        Some(Reading { report, rulings: rulings.map(|rulings| rulings.rulings) })
    }

    async fn fix(&mut self) -> Result<()> {
        let (key, version) = (format!("fix-{}", self.review.fixes + 1), &self.review.version);
        let findings: Vec<_> = self.review.ledger.with(Status::Confirmed).collect();
        let numbers: Vec<u32> = findings.iter().map(|finding| finding.id).collect();
        let what = text::count(findings.len(), "finding");
        self.show(format!("fixing {what}, pass {} of at most {}", self.review.fixes + 1, self.review.rules.max_fixes));

        let document = self.artifact.text(version).map(str::to_owned);
        let prompt = prompts::fixer(&self.review, document.is_some());
        let request = match document {
            Some(_) => Request::reader("fixer", self.dir, prompt),
            None => Request::editor("fixer", self.dir, prompt, &self.brief.commands),
        };
        // A fixer has the files, so an artifact too large to show is only named by its findings.
        let shards = self.artifact.shards(version, &[]).await?;
        let request = Request {
            shared: self.brief.preamble() + if shards.len() == 1 { &shards[0] } else { "" },
            tier: self.brief.subject.tier(),
            allow: self.brief.allow.clone(),
            task: json!({ "findings": findings }),
            ..request
        };
        if self.run.recorded::<Repair>(&key)?.is_none() {
            self.artifact.restore(version).await?;
        }
        let edited = |repair: &Repair| document.as_ref().map(|text| repair.apply(text)).transpose();
        let validate = |repair: &Repair| repair.validate(&numbers).and(edited(repair).map(drop));
        let Some(repair) = self.note(self.run.ask(&key, &request, validate).await) else { return Ok(()) };

        let edited = edited(&repair).map_err(Failure::failed)?.map(|text| self.artifact.keep(text));
        let keep = async |_| {
            if let Some(edited) = &edited {
                self.artifact.restore(edited).await?;
            }
            self.hooks.after_fix(&self.run.scope(&key), &repair.summary).await?;
            self.artifact.capture(self.hooks).await
        };
        let capture = self.run.step(&format!("{key}/kept"), keep).await?;
        let version = self.artifact.keep(capture);
        self.review.take_fix(&repair.fixes, version);
        Ok(())
    }

    fn note<T>(&self, reply: Result<T>) -> Option<T> {
        reply.map_err(|failure| self.failures.borrow_mut().push(failure)).ok()
    }

    fn mark(&self, assignment: &Assignment, standing: &'static str) {
        self.in_flight.borrow_mut().extend(assignment.dimensions.iter().map(|index| (*index, standing)));
        self.show_round();
    }

    fn show_round(&self) {
        self.show(format!("round {}", self.review.rounds + 1));
    }

    fn show(&self, activity: String) {
        let standing = |index: usize, name: &str| match (self.in_flight.borrow().get(&index), self.review.signed(index))
        {
            (Some(standing), _) => *standing,
            (None, Some(version)) if *version == self.review.version => "clean",
            (None, Some(_)) => "clean before the last fix",
            _ if self.review.ledger.findings.iter().any(|f| f.status.remains() && f.dimension == name) => "findings",
            (None, None) => "open",
        };
        let dimensions = self.review.rules.dimensions.iter().enumerate();
        let parts =
            dimensions.map(|(index, dimension)| (dimension.name.clone(), standing(index, &dimension.name).into()));
        self.hooks.progress(self.run, activity, parts.collect());
    }
}
