//! The stages in which agents edit: the build, verifying it, the docs, and mending red checks. We make the commits.

use futures_util::{StreamExt, stream};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::FollowUp;
use super::flow::{Pass, Pipeline};
use super::plan::{Plan, Task};
use super::summary::Route;
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::{clip, count, one_line, section, tail};
use crate::engine::agents::Request;
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::rules::review::replies::filled;
use crate::rules::review::shards::without_secrets;

/// How many tasks are built at once, each in a worktree of its own.
const LANES: usize = 4;
const PATCH_BYTES: usize = 60_000;

// Doc comments on the fields of replies are read by the model.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Work {
    /// What you changed, as a commit's subject.
    pub summary: String,
    /// For the person: each choice that was theirs to make, with what you did meanwhile.
    #[serde(default)]
    pub questions: Vec<String>,
    /// Only if the work cannot be done at all without the person: what is missing.
    #[serde(default)]
    pub blocked: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Trial {
    /// What you ran or traced, and what you saw.
    evidence: String,
    /// Each way in which it does not do what was agreed.
    #[serde(default)]
    problems: Vec<String>,
}

impl Pipeline<'_> {
    /// Returns what blocks it, if anything does.
    pub async fn build(&self, worktree: &Worktree, spec: &str, plan: &str, pass: &Pass) -> Result<Option<String>> {
        let (run, rules) = (self.run.scope("build"), include_str!("prompts/builder.md"));
        let Some(tasks) = Plan::parse(plan) else {
            let request = self.builder(worktree, spec, format!("{rules}\n{}", section("The plan", plan)), Value::Null);
            let blocked = self.edit(&run, "all", worktree, &request).await?;
            return self.unblock(&run.scope("all"), blocked, self.amend(worktree, spec, pass, ""), pass).await;
        };
        let request = |worktree: &Worktree, number: usize, more: &str| {
            let Task { title, steps, .. } = &tasks.tasks[number - 1];
            let task = section(
                &format!("Your task: number {number} of the plan, and no other"),
                &format!("{title}\n\n{steps}"),
            );
            let data = json!({ "number": number, "title": title, "steps": steps });
            let request = self.builder(worktree, spec, format!("{rules}\n{task}{more}"), data);
            Request { shared: request.shared.clone() + &section("The plan", plan), ..request }
        };
        for wave in tasks.waves() {
            let mut blocked = None;
            if let [number] = wave[..] {
                blocked = self.edit(&run, &format!("task-{number}"), worktree, &request(worktree, number, "")).await?;
            } else {
                let start: String = run.step(&format!("wave-{}", wave[0]), async |_| Ok(worktree.head())).await?;
                let lanes =
                    wave.iter().map(|number| self.lane(&run, *number, &start, |lane| request(lane, *number, "")));
                // Every lane runs to its end, even after another has failed: its work is paid for.
                let built: Vec<_> = stream::iter(lanes).buffered(LANES).collect().await;
                for (number, (work, commit)) in wave.iter().zip(built.into_iter().collect::<Result<Vec<_>>>()?) {
                    let integrate = async |_| self.integrate(worktree, *number, [&start, &commit], &work.summary).await;
                    let stuck = match run.step(&format!("task-{number}/integrated"), integrate).await? {
                        None => self.take_in(work),
                        Some(patch) => {
                            let more = section(include_str!("prompts/conflict.md").trim(), &patch);
                            let again = format!("task-{number}/again");
                            self.edit(&run, &again, worktree, &request(worktree, *number, &more)).await?
                        }
                    };
                    blocked = [blocked, stuck].into_iter().flatten().reduce(|first, next| format!("{first} {next}"));
                    worktree.write(&["update-ref", "-d", &self.lane_ref(*number)], "").await?;
                }
                worktree.unshelve().await?;
            }
            let own = wave.iter().map(|number| &tasks.tasks[number - 1]);
            let own: Vec<String> = own.map(|Task { title, steps, .. }| format!("{title}\n\n{steps}")).collect();
            let more = section("Then finish this part of the plan, and no later one", &own.join("\n\n"));
            let amend = self.amend(worktree, spec, pass, &more);
            blocked = self.unblock(&run.scope(&format!("wave-{}", wave[0])), blocked, amend, pass).await?;
            if blocked.is_some() {
                return Ok(blocked);
            }
        }
        Ok(None)
    }

    /// What still blocks this `part` of the build. A pass later than the one that it stopped brings the person's
    /// answer, and once `amend` has built that, the build goes on.
    async fn unblock(
        &self,
        part: &Run,
        blocked: Option<String>,
        amend: impl Future<Output = Result<Option<String>>>,
        pass: &Pass,
    ) -> Result<Option<String>> {
        if blocked.is_none() || part.recorded::<()>("unblocked")?.is_some() {
            return Ok(None);
        } else if part.step("blocked", async |_| Ok(pass.number)).await? == pass.number {
            return Ok(blocked);
        }
        match Box::pin(amend).await? {
            None => part.step("unblocked", async |_| Ok(())).await.map(|()| None),
            still => Ok(still),
        }
    }

    /// Builds one task from `start` in a worktree of its own. A ref keeps its work, finished or not.
    async fn lane(
        &self,
        run: &Run,
        number: usize,
        start: &str,
        request: impl Fn(&Worktree) -> Request,
    ) -> Result<(Work, String)> {
        let (key, name) = (format!("task-{number}"), format!("{}-task-{number}", run.id()));
        let build = async |_| {
            self.in_time()?;
            let (lane, refs) = (self.worktree(&name).await?, ["HEAD".into(), self.lane_ref(number)]);
            match lane.git().query(&["rev-parse", "--verify", "--quiet", &refs[1]]).await? {
                Some(kept) if kept == lane.head() => {}
                kept => {
                    let commit = kept.as_deref().unwrap_or(start);
                    lane.move_head(&["checkout", "--quiet", "--force", "--detach", commit]).await?;
                    lane.write(&["update-ref", &refs[1], commit], "").await?;
                }
            }
            let work =
                async { lane.reinstall().await.and(Ok(self.ask_builder(run, &key, &request(&lane)).await))? }.await;
            self.commit(&lane, &refs, "Keep the work on a task").await?;
            self.put_away(&lane).await?;
            lane.close().await?;
            Ok((work?, lane.head()))
        };
        run.step(&format!("{key}/built"), build).await
    }

    /// Commits a lane's work on the branch. If it conflicts, returns its patch instead.
    async fn integrate(
        &self,
        worktree: &Worktree,
        task: usize,
        ends: [&str; 2],
        subject: &str,
    ) -> Result<Option<String>> {
        let [start, end] = ends;
        worktree.restore().await?;
        let whole =
            worktree.write(&["commit-tree", &format!("{end}^{{tree}}"), "-p", start], &format!("Task {task}")).await?;
        if worktree.write(&["cherry-pick", "--no-commit", &whole], "").await.is_ok() {
            return self.commit(worktree, &self.refs(), &self.message(subject)).await.map(|()| None);
        }
        worktree.restore().await?;
        Ok(Some(clip(&without_secrets(&worktree.git().patch(&[start, end]).await?), PATCH_BYTES)))
    }

    /// A fresh agent tries the feature, and a builder mends what it finds. Returns notes for the code review.
    pub async fn verify(&self, worktree: &Worktree, spec: &str) -> Result<Vec<String>> {
        let run = self.run.scope("verify");
        let request = self.builder(worktree, spec, include_str!("prompts/verifier.md").into(), Value::Null);
        let request = Request { role: "verifier".into(), model: None, ..request };
        let try_out = async |_| {
            let trial = run.ask("trial", &request, |trial: &Trial| filled(&trial.evidence, "evidence")).await;
            worktree.restore().await.and(trial)
        };
        let Trial { evidence, problems } = run.step("tried", try_out).await?;
        self.summary.borrow_mut().note(format!("The verifier says: {}", one_line(&evidence)));
        if !problems.is_empty() {
            let found = section("An agent tried the work and found this. Mend it", &problems.join("\n"));
            let prompt = format!("{}\n{found}", include_str!("prompts/builder.md"));
            let request = self.builder(worktree, spec, prompt, json!({ "problems": problems }));
            if let Some(cause) = self.edit(&run, "mend", worktree, &request).await? {
                self.defer(FollowUp::new("question", &cause, "", Route::Track));
            }
        }
        Ok(problems.iter().map(|problem| format!("Before a fix, a trial found: {}", one_line(problem))).collect())
    }

    pub async fn revise_docs(&self, worktree: &Worktree, spec: &str) -> Result<()> {
        let prompt =
            docs_prompt(worktree.git(), [&self.job.base().commit, &worktree.head()], &self.job.doc_routing).await?;
        let request = self.builder(worktree, spec, prompt, Value::Null);
        self.edit(self.run, "docs", worktree, &Request { role: "documenter".into(), ..request }).await.map(drop)
    }

    /// For work that the run can go on without, if its agent gives no usable reply. The person is told.
    pub async fn or_without<T: Default>(
        &self,
        name: &str,
        worktree: &Worktree,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let key = format!("{name}/passed-over");
        let cause: String = match self.run.recorded(&key)? {
            Some(cause) => cause,
            None => match work.await {
                Err(failure) if failure.exit() == Exit::Failed => {
                    self.run.step(&key, async |_| worktree.restore().await.map(|()| failure.to_string())).await?
                }
                done => return done,
            },
        };
        self.defer(FollowUp::new("skipped", &format!("The run went on without its {name} step"), &cause, Route::Track));
        Ok(T::default())
    }

    /// Builds what the person has ordered since, once in a pass. Returns what blocks it, if anything does.
    pub async fn amend(&self, worktree: &Worktree, spec: &str, pass: &Pass, more: &str) -> Result<Option<String>> {
        let run = &self.run.scope(&format!("pass-{}", pass.number));
        let fixes = self.orders.fixes.get(pass.fixes.clone()).unwrap_or_default();
        let asked = section("The person has seen the work so far, and asks for this", &fixes.join("\n\n"));
        let prompt = format!("{}\n{asked}{more}", include_str!("prompts/builder.md"));
        self.edit(run, "amend", worktree, &self.builder(worktree, spec, prompt, json!({ "fixes": fixes }))).await
    }

    /// Checks the head, and sends red back to a builder with the log. `pass` counts the reds, wherever they fall.
    pub async fn until_green(&self, pass: &Run, key: &str, worktree: &Worktree, spec: &str) -> Result<CheckResults> {
        let (run, limit) = (pass.scope(key), self.orders.max_red.unwrap_or(self.job.max_red) as usize);
        let mut blocked = None;
        for turn in 1.. {
            let verdict = run.step(&format!("checked-{turn}"), async |_| self.check(worktree).await).await?;
            let mut summary = self.summary.take();
            (summary.checks, summary.checked) = (verdict.runs.clone(), Some(verdict.head.clone()));
            self.summary.replace(summary);
            if verdict.red.is_empty() {
                return Ok(verdict);
            } else if let Some(cause) = blocked {
                return Err(self.blocked_by(cause));
            }
            let mend = format!("red-{turn}");
            let reds =
                1 + pass.calls().iter().filter(|call| call.key.contains("/red-") && call.fault.is_none()).count();
            if reds >= limit && run.recorded::<Work>(&mend)?.is_none() {
                let (names, log) = (verdict.red_names(), verdict.red.trim_end());
                let text = format!("The work leaves {names} red");
                self.defer(FollowUp::new("checks", &text, tail(log, 1500), Route::FixNow));
                let message = format!("{text}, after {} (--max-red).\n{}", count(reds, "red run"), tail(log, 1500));
                return Err(Failure::new(Reason::ChecksStayRed, message));
            }
            self.run.update(|state| state.activity = format!("mending {}", verdict.red_names()));
            let prompt = format!("{}\n{}", include_str!("prompts/red.md"), section("What failed", &verdict.red))
                + &section(include_str!("prompts/ignored.md").trim(), &verdict.ignored.join("\n"));
            let request = self.builder(worktree, spec, prompt, json!({ "redChecks": verdict.red }));
            blocked = self.edit(&run, &mend, worktree, &request).await?;
        }
        unreachable!("the limit on reds ends the loop")
    }

    async fn check(&self, worktree: &Worktree) -> Result<CheckResults> {
        self.in_time()?;
        let (job, base) = (self.job, &self.job.base().commit);
        if self.built(worktree).await?.is_empty() {
            let red = "The work changes no file. Make the change that was agreed.".into();
            return Ok(CheckResults { head: worktree.head(), red, ..CheckResults::default() });
        }
        let keep = async |files: &[String], subject: &str| self.commit_rewritten(worktree, files, subject).await;
        let mut undone = self.put_away(worktree).await?;
        let all = async {
            if !undone.is_empty() {
                if let Some((name, line, log)) = worktree.furnish(&job.root).await? {
                    let mut verdict = CheckResults { head: worktree.head(), ..CheckResults::default() };
                    verdict.add(name, &line, Some(log), 0);
                    return Ok(verdict);
                }
                worktree.close_edits().await?;
            }
            let mut verdict = checks::run_all(worktree, Some(base), keep).await?;
            for inspector in &self.extensions.inspectors {
                if verdict.red.is_empty() {
                    let inspection = inspector.inspect(self.run, job, worktree).await?;
                    verdict.red.extend(inspection.red.clone());
                    verdict.inspections.push(inspection);
                }
            }
            Ok(verdict)
        };
        let verdict = checks::in_turn(worktree, job.overlap_checks, all).await;
        let mut verdict = worktree.drop_output().await.and(verdict)?;
        undone.extend(worktree.shelved().await?);
        verdict.ignored = undone;
        verdict.red = self.redactor.without_known(&verdict.red);
        worktree.unshelve().await.map(|()| verdict)
    }

    /// One agent's edits, as one commit. Returns what blocks it, if anything does.
    async fn edit(&self, run: &Run, key: &str, worktree: &Worktree, request: &Request) -> Result<Option<String>> {
        let work = self.ask_builder(run, key, request).await?;
        let kept = format!("{key}/kept");
        // Before the step, which a stop would refuse: finished work is committed under its own name.
        if run.recorded::<()>(&kept)?.is_none() {
            self.commit(worktree, &self.refs(), &self.message(&work.summary)).await?;
        }
        run.step(&kept, async |_| Ok(())).await?;
        Ok(self.take_in(work))
    }

    /// Ends the run, and leaves the person the question.
    pub fn blocked_by(&self, cause: String) -> Failure {
        self.defer(FollowUp::new("blocked", &cause, "The build cannot go on without this.", Route::FixNow));
        Failure::failed(format!("The builder cannot go on: {}", one_line(&cause)))
    }

    async fn ask_builder(&self, run: &Run, key: &str, request: &Request) -> Result<Work> {
        run.ask(key, request, |work: &Work| filled(&work.summary, "summary")).await
    }

    fn take_in(&self, work: Work) -> Option<String> {
        for question in work.questions.iter().filter(|question| !question.trim().is_empty()) {
            self.defer(FollowUp::new("question", question, "", Route::Track));
        }
        work.blocked.filter(|cause| !cause.trim().is_empty())
    }

    fn builder(&self, worktree: &Worktree, spec: &str, prompt: String, task: Value) -> Request {
        let (job, commands) = (self.job, self.commands());
        Request {
            shared: self.background(spec)
                + &section("What the person has said since", &self.orders.fixes.join("\n\n"))
                + &section("The checks, which you may run", &commands.join("\n")),
            allow: Some(job.terms.permissions.allow.clone()),
            model: job.options.build_model.clone(),
            limit: SignedDuration::from_secs(job.build_seconds.into()),
            task: json!({ "item": job.terms.item.key, "title": job.terms.item.title, "part": task }),
            ..Request::editor("builder", &worktree.root, prompt, &commands)
        }
    }

    /// What every agent of the run is told about the work.
    pub fn background(&self, spec: &str) -> String {
        let record = self.job.terms.record.without_item_text();
        self.job.rules.clone() + &section("The agreed work", spec) + &section("The decision record", &record)
    }

    pub fn commands(&self) -> Vec<String> {
        self.job.terms.routine.checks.iter().map(|check| check.line.clone()).collect()
    }

    fn lane_ref(&self, number: usize) -> String {
        format!("refs/thirdshift/{}/task-{number}", self.run.id())
    }
}

/// What the documenter is asked about the change between two commits.
pub async fn docs_prompt(git: crate::system::git::Git<'_>, [from, to]: [&str; 2], routing: &str) -> Result<String> {
    let patch = without_secrets(&git.patch(&["--stat=200", "-M", from, to]).await?);
    let (routing, change) =
        (section("Where this project documents what", routing), section("The change", &clip(&patch, PATCH_BYTES)));
    Ok(format!("{}\n{routing}{change}", include_str!("prompts/documenter.md")))
}
