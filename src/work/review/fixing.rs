//! A fixer's pass, and what follows from it: running the findings' commands again, and ruling on a dispute.

use serde_json::{Value, json};

use super::driver::Driver;
use crate::base::failure::{Failure, Result};
use crate::base::text::count;
use crate::engine::agents::{Request, Tools};
use crate::rules::review::replies::Repair;
use crate::rules::review::{Finding, Reproduction, Status, prompts};

impl Driver<'_> {
    pub(super) async fn fix(&mut self) -> Result<()> {
        let key = format!("fix-{}", self.review.fixes + 1);
        let before = self.review.version.clone();
        let request = self.fixer().await?;
        if self.run.recorded::<Repair>(&key)?.is_none() {
            self.artifact.restore(&before).await?;
        }
        let numbers: Vec<u32> = self.review.ledger.to_mend().map(|finding| finding.id).collect();
        let pass = self.review.fixes + 1;
        let most = self.review.rules.max_fixes;
        self.show(&format!("fixing {}, pass {pass} of at most {most}", count(numbers.len(), "finding")));

        let document = self.artifact.document(&before).map(str::to_owned);
        let validate = |repair: &Repair| {
            repair.validate(&numbers)?;
            document.iter().try_for_each(|text| repair.apply(text).map(drop))
        };
        let Some(repair) = self.unless_failed(self.run.ask(&key, &request, validate).await) else { return Ok(()) };

        let edited_version = match document {
            Some(text) => Some(self.artifact.keep(repair.apply(&text).map_err(Failure::failed)?)),
            None => None,
        };
        let keep = async |_| {
            if let Some(version) = &edited_version {
                self.artifact.restore(version).await?;
            }
            self.hooks.after_fix(&self.run.scope(&key), &repair.summary).await?;
            self.artifact.capture(self.hooks).await
        };
        let capture = self.run.step(&format!("{key}/kept"), keep).await?;
        self.review.take_fix(&repair.fixes, self.artifact.keep(capture));
        if self.review.version != before {
            for check in self.hooks.broken_in(&self.review.version).await? {
                self.review.ledger.add_broken_check(&check);
            }
            self.reproduce_again(&key).await;
        }
        Ok(())
    }

    /// Work that would pass is not put at risk for small faults: half of each limit must be left for the fixer and
    /// the next reading.
    pub(super) async fn polish(&mut self) -> Result<()> {
        self.review.weigh_polish();
        let has_room = async |_| {
            let budget = self.run.state().budget;
            let spent = self.run.spent();
            let has_calls = 2 * spent.calls <= budget.calls;
            let has_money = 2.0 * spent.usd <= budget.usd;
            let has_time = 2 * spent.seconds <= u64::from(budget.minutes) * 60;
            Ok(has_calls && has_money && has_time && self.run.allowance().is_ok())
        };
        if self.run.step("room-to-polish", has_room).await? { self.fix().await } else { Ok(()) }
    }

    pub(super) async fn settle(&mut self) -> Result<()> {
        let disputed: Vec<&Finding> = self.review.ledger.with(Status::Disputed).collect();
        self.show(&format!("ruling on {}", count(disputed.len(), "disputed finding")));
        let numbers: Vec<u32> = disputed.iter().map(|finding| finding.id).collect();
        let listed: Value = disputed.iter().map(|finding| json!({ "finding": finding.id, "claim": finding })).collect();
        let prompt = prompts::dispute(self.brief.subject, &self.review);
        let shown = self.whole_if_it_fits().await?;
        let request = Request { task: json!({ "claims": listed }), ..self.reader("skeptic", &shown, prompt) };

        let key = format!("fix-{}/disputes", self.review.fixes);
        let ruled = self.ask_skeptic(&mut self.desk(0).await, &key, request, &numbers).await;
        if let Some(rulings) = self.unless_failed(ruled) {
            self.review.ledger.note_disputes(&rulings);
        }
        Ok(())
    }

    async fn fixer(&self) -> Result<Request> {
        let returns_edits = self.artifact.document(&self.review.version).is_some();
        let prompt = prompts::fixer(&self.review, returns_edits);
        let mut request = if returns_edits {
            Request::reader("fixer", self.dir, prompt)
        } else {
            Request::editor("fixer", self.dir, prompt, &self.brief.commands)
        };
        // Outside the walls a fixer runs commands only in a run, where a person has agreed to that.
        let may_run_commands = self.copies.is_some() || self.hooks.site().is_some();
        if !returns_edits && !may_run_commands {
            request.tools = Tools::EditOnly;
        }
        let findings: Vec<&Finding> = self.review.ledger.to_mend().collect();
        Ok(Request {
            shared: self.brief.preamble() + &self.whole_if_it_fits().await?,
            tier: self.review.rules.tier(self.brief.subject),
            allow: self.brief.allow.clone(),
            task: json!({ "findings": findings }),
            ..request
        })
    }

    /// An agent has the files, so an artifact too large to show is only named by its findings.
    async fn whole_if_it_fits(&self) -> Result<String> {
        let whole = self.artifact.whole(&self.review.version).await?;
        let mut parts = self.artifact.parts_of(&whole);
        Ok(if parts.len() == 1 { parts.remove(0) } else { String::new() })
    }

    /// Those of earlier passes too, since one fix can undo another.
    async fn reproduce_again(&mut self, key: &str) {
        let fixed = self.review.ledger.with(Status::Fixed);
        let commands: Vec<(u32, Reproduction)> =
            fixed.filter_map(|finding| Some((finding.id, finding.reproduced.clone()?.reproduction))).collect();
        for (id, reproduction) in commands {
            let key = format!("{key}/attempt-{id}");
            let attempted = self.attempt(&key, &mut self.desk(0).await, &reproduction).await;
            match self.unless_failed(attempted) {
                Some(Some(attempt)) => self.review.ledger.note_attempt(id, attempt),
                Some(None) => {}
                None => return,
            }
        }
    }
}
