//! The stages between the build and the checks: trying the work out, and updating the docs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::FollowUp;
use super::builder::{Builder, RULES};
use super::setting::Setting;
use super::summary::Route;
use super::tasks::PATCH_BYTES;
use crate::base::failure::{Exit, Result};
use crate::base::text::{clip, one_line, section};
use crate::engine::agents::Request;
use crate::engine::checks::Inspection;
use crate::engine::worktree::Worktree;
use crate::rules::review::Row;
use crate::rules::review::replies::filled;
use crate::rules::review::shards::without_secrets;
use crate::rules::tier::Tier;
use crate::system::git::{Git, Patch};

// Doc comments on the fields of replies are read by the model.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// What you ran or traced, and what you saw.
    evidence: String,
    /// Each way in which it does not do what was agreed.
    #[serde(default)]
    pub problems: Vec<String>,
}

/// A fresh agent tries the feature, and a builder mends what it finds. Whether that worked is for the code
/// review to say, so each problem is a row for it.
pub(super) async fn verify(builder: Builder<'_>) -> Result<Inspection> {
    or_without(builder.setting, builder.worktree, "verify", try_and_mend(builder)).await
}

async fn try_and_mend(builder: Builder<'_>) -> Result<Inspection> {
    let progress = &builder.setting.progress;
    let run = builder.setting.run.scope("verify");
    let request = builder.request(include_str!("prompts/verifier.md").into(), Value::Null);
    let request = Request { role: "verifier".into(), model: None, tier: Tier::Code, ..request };
    let try_out = async |_| {
        let trial = run.ask("trial", &request, |trial: &Trial| filled(&trial.evidence, "evidence")).await;
        builder.worktree.restore().await?;
        trial
    };
    let Trial { evidence, problems } = run.step("tried", try_out).await?;
    progress.note(format!("The verifier says: {}", one_line(&evidence)));
    if !problems.is_empty() {
        let found = section("An agent tried the work and found this. Mend it", &problems.join("\n"));
        let request = builder.request(format!("{RULES}\n{found}"), json!({ "problems": problems }));
        if let Some(cause) = builder.edit(&run, "mend", &request).await? {
            progress.ask_later(&cause);
        }
    }
    let row = |(problem, number): (&String, usize)| Row {
        id: format!("V-{number}"),
        text: format!(
            "This no longer happens, or is no fault. A trial found it, and nobody has tried since: {}",
            one_line(problem)
        ),
    };
    Ok(Inspection { rows: problems.iter().zip(1..).map(row).collect(), ..Inspection::default() })
}

pub(super) async fn revise_docs(builder: Builder<'_>) -> Result<()> {
    let Builder { setting, worktree, .. } = builder;
    let revise = async {
        let job = setting.job;
        let prompt = docs_prompt(worktree.git(), &job.base().commit, &worktree.head(), &job.doc_routing).await?;
        let request = Request { role: "documenter".into(), tier: Tier::Code, ..builder.request(prompt, Value::Null) };
        builder.edit(setting.run, "docs", &request).await?;
        Ok(())
    };
    or_without(setting, worktree, "docs", revise).await
}

/// What the documenter is asked about the change between two commits.
pub async fn docs_prompt(git: Git<'_>, from: &str, to: &str, routing: &str) -> Result<String> {
    let patch = git.diff(Patch { has_summary: true, ..Patch::between(from, to) }).await?;
    let routing = section("Where this project documents what", routing);
    let change = section("The change", &clip(&without_secrets(&patch), PATCH_BYTES));
    Ok(format!("{}\n{routing}{change}", include_str!("prompts/documenter.md")))
}

/// For work that the run can go on without, if its agent gives no usable reply. The person is told.
pub(super) async fn or_without<T: Default>(
    setting: &Setting<'_>,
    worktree: &Worktree,
    name: &str,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let key = format!("{name}/passed-over");
    let cause: String = match setting.run.recorded(&key)? {
        Some(cause) => cause,
        None => match work.await {
            Err(failure) if failure.exit() == Exit::Failed => {
                let pass_over = async |_| {
                    worktree.restore().await?;
                    Ok(failure.to_string())
                };
                setting.run.step(&key, pass_over).await?
            }
            done => return done,
        },
    };
    let text = format!("The run went on without its {name} step");
    setting.progress.defer(FollowUp::new("skipped", &text, &cause, Route::Track));
    Ok(T::default())
}
