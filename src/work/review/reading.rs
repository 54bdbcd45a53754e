//! A round: reviewers read, we run their commands, and a skeptic rules on what those did not show.

use jiff::SignedDuration;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Target;
use super::copies::Desk;
use super::driver::Driver;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::base::text::section;
use crate::base::together::join_all;
use crate::engine::agents::Request;
use crate::rules::review::replies::{Report, Ruling, Rulings};
use crate::rules::review::{Assignment, Attempt, Next, Reading, Reproduction, patch, prompts};

/// One reviewer's share of a round.
struct Share<'a> {
    assignment: &'a Assignment,
    /// What it is shown of the artifact.
    part: &'a str,
    key: String,
    /// Its place among the round's reviewers.
    seat: usize,
}

impl Driver<'_> {
    /// Every call runs to its end, even after another has failed: its reply is paid for, and a resume will use it.
    pub(super) async fn round(&mut self) -> Result<()> {
        let key = format!("round-{}", self.review.rounds + 1);
        let whole = self.artifact.whole(&self.review.version).await?;
        self.look_over(&key, &whole).await?;
        let Next::Read(assignments) = self.review.next() else { return Ok(()) };

        // By the versions that a reviewer signed, which are none for one that reads everything.
        let mut parts = FxHashMap::from_iter([(Vec::new(), self.artifact.parts_of(&whole))]);
        for Assignment { since, .. } in &assignments {
            if !parts.contains_key(since) {
                parts.insert(since.clone(), self.artifact.parts_since(since, &self.review.version).await?);
            }
        }
        if self.run.recorded::<()>(&key)?.is_none() {
            if let Some(refusal) = self.refuse_too_many_parts(&assignments, parts[&Vec::new()].len()) {
                self.fail(refusal);
                return Ok(());
            }
            self.artifact.restore(&self.review.version).await?;
        }

        let mut seats = 0..;
        let mut readers = Vec::new();
        for assignment in &assignments {
            self.show_reader(assignment, "reading");
            let lead = &self.review.rules.dimensions_of(assignment)[0].name;
            let numbered = parts[&assignment.since].iter().zip(1..).zip(&mut seats);
            let shares = numbered.map(|((part, number), seat)| Share {
                assignment,
                part,
                key: format!("{key}/{lead}/{number}"),
                seat,
            });
            readers.push(self.read_all(assignment, shares.collect()));
        }
        let readings = join_all(readers).await;
        self.in_flight.take();
        let round: Vec<_> = assignments.into_iter().zip(readings).collect();
        self.review.take_round(&round);
        if !self.has_failed() {
            self.run.step(&key, async |_| Ok(())).await?;
        }
        Ok(())
    }

    /// What code can see in a change: which lines are new, and which specialists it calls for. A fix may call for more.
    async fn look_over(&mut self, key: &str, diff: &str) -> Result<()> {
        let Target::Change { .. } = self.brief.target else { return Ok(()) };
        let change = patch::files(diff);
        self.review.take_change(&change);
        let specialists = &self.review.rules.specialists;
        if !specialists.dimensions.is_empty() {
            let signs = self.run.step(&format!("{key}/signs"), async |_| Ok(specialists.signs(&change))).await?;
            self.review.take_signs(signs);
        }
        Ok(())
    }

    /// A review that cannot finish within its calls spends none.
    fn refuse_too_many_parts(&self, assignments: &[Assignment], parts: usize) -> Option<Failure> {
        let has_holistic = assignments.iter().any(|assignment| assignment.is_holistic);
        let needed = parts * (assignments.len() + usize::from(!has_holistic));
        let limit = self.run.state().budget.calls as usize;
        if self.review.rounds > 0 || parts == 1 || needed <= limit {
            return None;
        }
        let message = format!(
            "This is {parts} parts, which take at least {needed} calls, and the limit is {limit} (--max-calls)."
        );
        Some(Failure::new(Reason::BudgetSpent, message))
    }

    async fn read_all(&self, assignment: &Assignment, shares: Vec<Share<'_>>) -> Vec<Option<Reading>> {
        let readings = join_all(shares.iter().map(|share| self.read(share))).await;
        self.show_reader(assignment, "read");
        readings
    }

    async fn read(&self, share: &Share<'_>) -> Option<Reading> {
        let mut desk = self.desk(share.seat).await;
        let report = self.unless_failed(self.report(share, &mut desk).await)?;
        let mut attempts = FxHashMap::default();
        let ruled = async {
            for one in self.review.to_reproduce(&report) {
                let Some(reproduction) = &one.claim.reproduction else { continue };
                let key = format!("{}/attempt-{}", share.key, one.number);
                if let Some(attempt) = self.attempt(&key, &mut desk, reproduction).await? {
                    attempts.insert(one.number, attempt);
                }
            }
            self.rulings(share, &mut desk, &report, &attempts).await
        };
        let rulings = self.unless_failed(ruled.await);
        Some(Reading { report, attempts, rulings })
    }

    async fn report(&self, share: &Share<'_>, desk: &mut Option<Desk<'_>>) -> Result<Report> {
        let assignment = share.assignment;
        let rules = &self.review.rules;
        let names: Vec<&str> = rules.dimensions_of(assignment).iter().map(|one| one.name.as_str()).collect();
        let rows: Vec<&str> = rules.rows.iter().filter(|_| assignment.is_holistic).map(|row| &*row.id).collect();
        // One that has the other dimensions too is a reviewer first, and costs what one does.
        let role = if assignment.is_holistic && names.len() == 1 { "holistic" } else { "reviewer" };
        let prompt = prompts::reviewer(self.brief.subject, &self.review, assignment, desk.is_some());
        let request = Request {
            tier: rules.tier_of(assignment),
            model: self.brief.model.clone().or(rules.model_of(assignment)),
            task: json!({ "dimensions": names, "rows": rows, "changesOnly": !assignment.since.is_empty() }),
            ..self.reader(role, share.part, prompt)
        };
        let validate = |report: &Report| report.validate(&names, &rows);
        let mut report = self.ask_at(desk, &format!("{}/report", share.key), request, validate).await?;
        for claim in &mut report.findings {
            claim.file = self.path_from_the_top(&claim.file, desk);
        }
        Ok(report)
    }

    async fn rulings(
        &self,
        share: &Share<'_>,
        desk: &mut Option<Desk<'_>>,
        report: &Report,
        attempts: &FxHashMap<u32, Attempt>,
    ) -> Result<Vec<Ruling>> {
        let claims = self.review.for_the_skeptic(report, attempts);
        if claims.is_empty() {
            return Ok(Vec::new());
        }
        self.show_reader(share.assignment, "with the skeptic");
        let numbers: Vec<u32> = claims.iter().map(|one| one.number).collect();
        let listed: Value = claims.iter().map(|one| json!({ "finding": one.number, "claim": one.claim })).collect();
        let prompt = prompts::skeptic(self.brief.subject, &claims, attempts);
        let request = Request { task: json!({ "claims": listed }), ..self.reader("skeptic", share.part, prompt) };
        self.ask_skeptic(desk, &format!("{}/rulings", share.key), request, &numbers).await
    }

    pub(super) async fn ask_skeptic(
        &self,
        desk: &mut Option<Desk<'_>>,
        key: &str,
        request: Request,
        claims: &[u32],
    ) -> Result<Vec<Ruling>> {
        let reply = self.ask_at(desk, key, request, |reply: &Rulings| reply.validate(claims)).await?;
        Ok(reply.rulings)
    }

    /// `None` where there is no shell. It waits until the seat's copy is free.
    pub(super) async fn desk(&self, seat: usize) -> Option<Desk<'_>> {
        Some(self.copies.as_ref()?.desk(seat).await)
    }

    /// Runs a model's command on the current version, once under this key. `None` where there is no shell,
    /// which is journalled too: a resume may have one, and must come the same way.
    pub(super) async fn attempt(
        &self,
        key: &str,
        desk: &mut Option<Desk<'_>>,
        reproduction: &Reproduction,
    ) -> Result<Option<Attempt>> {
        let attempt = async |_| match desk {
            Some(desk) => desk.attempt(&self.review.version, reproduction).await.map(Some),
            None => Ok(None),
        };
        self.run.step(key, attempt).await
    }

    /// A reviewer or a skeptic that is shown `part`.
    pub(super) fn reader(&self, role: &str, part: &str, prompt: String) -> Request {
        Request {
            shared: self.brief.preamble() + part,
            tier: self.review.rules.tier(self.brief.subject),
            limit: SignedDuration::from_secs(self.brief.reader_seconds.into()),
            ..Request::reader(role, self.dir, prompt)
        }
    }

    /// At a desk, the reader works in a clean copy and has a shell. A reply that is journalled needs no copy.
    async fn ask_at<T: DeserializeOwned + JsonSchema>(
        &self,
        desk: &mut Option<Desk<'_>>,
        key: &str,
        mut request: Request,
        validate: impl Fn(&T) -> Result<(), String>,
    ) -> Result<T> {
        if let Some(reply) = self.run.recorded(key)? {
            return Ok(reply);
        }
        if let Some(desk) = desk {
            self.run.allowance()?;
            request = desk.seat(request, &self.review.version).await?;
            request.prompt += &section("The project's checks", &self.brief.commands.join("\n"));
        }
        let reply = self.run.ask(key, &request, validate).await;
        if let Some(desk) = desk {
            desk.keep_screenshots(&self.review.version).await;
        }
        reply
    }

    /// Reviewers also give whole paths, in the platform's form.
    fn path_from_the_top(&self, typed: &str, desk: &Option<Desk<'_>>) -> String {
        let file = paths::from_native(typed.trim(), self.run.machine().facts().platform);
        let in_copy = desk.as_ref().and_then(|desk| desk.inside(&file));
        let inside = in_copy.or(paths::below(self.dir, &file));
        inside.filter(|path| !path.is_empty()).unwrap_or(&file).into()
    }
}
