//! The build stage: the whole item at once, or a plan's tasks, the independent ones side by side.

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::branch::ItemBranch;
use super::builder::{Blocked, Builder, RULES, Work};
use super::commits::Committer;
use super::design;
use super::history::Place;
use super::pass::Pass;
use super::plan::{Plan, Task};
use crate::base::failure::Result;
use crate::base::text::{clip, section};
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::rules::review::shards::without_secrets;
use crate::system::git::{Merge, Patch, RefName};

/// How many tasks are built at once, each in a worktree of its own.
const LANES: usize = 4;
/// How much of a patch goes into a prompt.
pub const PATCH_BYTES: usize = 60_000;

pub(super) struct Build<'a> {
    builder: Builder<'a>,
    run: Run,
    /// As Markdown. It may be empty.
    plan: &'a str,
    pass: &'a Pass,
}

#[derive(Clone, Copy)]
struct NumberedTask<'a> {
    number: usize,
    task: &'a Task,
}

impl<'a> Build<'a> {
    pub fn new(builder: Builder<'a>, plan: &'a str, pass: &'a Pass) -> Self {
        Self { builder, run: builder.setting.run.scope("build"), plan, pass }
    }

    pub async fn carry_out(&self) -> Result<()> {
        let Some(plan) = Plan::parse(self.plan) else {
            let request = self.builder.request(format!("{RULES}\n{}", section("The plan", self.plan)), Value::Null);
            let blocked = self.builder.build(&self.run, "all", &request).await?;
            return self.get_past(blocked, "all", "").await;
        };
        for numbers in plan.waves() {
            let numbered = |number: &usize| NumberedTask { number: *number, task: &plan.tasks[number - 1] };
            let wave: Vec<NumberedTask> = numbers.iter().map(numbered).collect();
            let key = format!("wave-{}", numbers[0]);
            let blocked = match wave[..] {
                [only] => self.build_on_branch(only, &only.key(), "").await?,
                _ => Box::pin(self.build_side_by_side(&key, &wave)).await?,
            };
            let texts: Vec<String> = wave.iter().map(|one| one.text()).collect();
            let rest = section("Then finish this part of the plan, and no later one", &texts.join("\n\n"));
            self.get_past(blocked, &key, &rest).await?;
        }
        Ok(())
    }

    /// Ends the run if this part of the build is still blocked. A pass later than the one that it stopped brings the
    /// person's answer. Once a builder has built that, and the `rest` of the part, the build goes on.
    async fn get_past(&self, blocked: Blocked, key: &str, rest: &str) -> Result<()> {
        let part = self.run.scope(key);
        let Some(mut cause) = blocked else { return Ok(()) };
        if part.recorded::<()>("unblocked")?.is_some() {
            return Ok(());
        }
        let blocked_in_pass = part.step("blocked", async |_| Ok(self.pass.number)).await?;
        if blocked_in_pass != self.pass.number {
            match Box::pin(self.builder.amend(self.pass, rest)).await? {
                None => return part.step("unblocked", async |_| Ok(())).await,
                Some(still) => cause = still,
            }
        }
        Err(self.builder.setting.progress.blocked_by(&cause))
    }

    async fn build_on_branch(&self, task: NumberedTask<'_>, key: &str, more: &str) -> Result<Blocked> {
        let request = self.request(self.builder.worktree, task, more);
        self.builder.build(&self.run, key, &request).await
    }

    async fn build_side_by_side(&self, key: &str, wave: &[NumberedTask<'_>]) -> Result<Blocked> {
        let worktree = self.builder.worktree;
        let start: String = self.run.step(key, async |_| Ok(worktree.head())).await?;
        let lanes = wave.iter().map(|task| self.build_in_lane(*task, &start));
        // Every lane runs to its end, even after another has failed: its work is paid for.
        let built: Vec<Result<(Work, String)>> = stream::iter(lanes).buffered(LANES).collect().await;
        let built = built.into_iter().collect::<Result<Vec<_>>>()?;

        let mut causes = Vec::new();
        for (task, (work, end)) in wave.iter().zip(built) {
            let integrate = async |_| self.integrate(*task, &start, &end, &work).await;
            let conflicting_patch = self.run.step(&format!("{}/integrated", task.key()), integrate).await?;
            causes.extend(match conflicting_patch {
                None => self.builder.take_in(work),
                Some(patch) => {
                    let more = section(include_str!("prompts/conflict.md").trim(), &patch);
                    self.build_on_branch(*task, &format!("{}/again", task.key()), &more).await?
                }
            });
            worktree.git().delete_ref(&self.lane_ref(*task)).await?;
        }
        worktree.shelf().give_back().await?;
        Ok((!causes.is_empty()).then(|| causes.join(" ")))
    }

    /// Builds one task from `start` in a worktree of its own, and returns the commit that holds it.
    /// A ref keeps its work, finished or not.
    async fn build_in_lane(&self, task: NumberedTask<'_>, start: &str) -> Result<(Work, String)> {
        let setting = self.builder.setting;
        let build = async |_| {
            setting.require_time_left()?;
            let _worker = self.run.add_worker();
            let lane = self.open_lane(task, start).await?;
            let work = self.ask_in_lane(&lane, task).await;
            let committer = Committer::moving(setting, &lane, vec![RefName::head(), self.lane_ref(task)]);
            committer.commit_unfinished().await?;
            ItemBranch::of(setting).put_away(&lane).await?;
            lane.close().await?;
            Ok((work?, lane.head()))
        };
        self.run.step(&format!("{}/built", task.key()), build).await
    }

    async fn open_lane(&self, task: NumberedTask<'_>, start: &str) -> Result<Worktree> {
        let lane = self.builder.setting.open_worktree(&format!("{}-{}", self.run.id(), task.key())).await?;
        let kept = lane.git().resolve(&self.lane_ref(task)).await?;
        let was_left_by_a_kill = kept.as_ref().is_some_and(|kept| *kept == lane.head());
        if !was_left_by_a_kill {
            let commit = kept.as_deref().unwrap_or(start);
            lane.check_out_detached(commit).await?;
            lane.git().set_ref(&self.lane_ref(task), commit).await?;
        }
        Ok(lane)
    }

    async fn ask_in_lane(&self, lane: &Worktree, task: NumberedTask<'_>) -> Result<Work> {
        lane.set_up().reinstall().await?;
        design::lay_out_frames(self.builder.setting.job, lane).await?;
        Work::ask_for(&self.run, &task.key(), &self.request(lane, task, "")).await
    }

    /// Commits a lane's work on the branch. If it conflicts, returns its patch instead.
    async fn integrate(&self, task: NumberedTask<'_>, start: &str, end: &str, work: &Work) -> Result<Option<String>> {
        let worktree = self.builder.worktree;
        let git = worktree.git();
        worktree.restore().await?;
        let whole = git.commit_tree(end, start, &format!("Task {}", task.number)).await?;
        if let Merge::Clean(_) = git.stage_change(&whole).await? {
            self.builder.committer().commit_work(&work.summary, &work.why, Place::AsWork).await?;
            return Ok(None);
        }
        worktree.restore().await?;
        let patch = git.diff(Patch { finds_renames: false, ..Patch::between(start, end) }).await?;
        Ok(Some(clip(&without_secrets(&patch), PATCH_BYTES)))
    }

    fn request(&self, worktree: &Worktree, one: NumberedTask<'_>, more: &str) -> Request {
        let NumberedTask { number, task } = one;
        let yours = section(&format!("Your task: number {number} of the plan, and no other"), &one.text());
        let part = json!({ "number": number, "title": task.title, "steps": task.steps });
        let mut request = self.builder.briefing.for_builder(worktree, format!("{RULES}\n{yours}{more}"), part);
        request.shared += &section("The plan", self.plan);
        request
    }

    fn lane_ref(&self, task: NumberedTask<'_>) -> RefName {
        RefName::ours(&format!("{}/{}", self.run.id(), task.key()))
    }
}

impl NumberedTask<'_> {
    fn key(self) -> String {
        format!("task-{}", self.number)
    }

    fn text(self) -> String {
        format!("{}\n\n{}", self.task.title, self.task.steps)
    }
}
