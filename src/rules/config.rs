//! The project's config: second-shift's version 3 keys, plus ours.
//! Doc comments become the JSON Schema's descriptions, and `docs/config.md`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const CONFIG_VERSION: u32 = 3;

/// Keys that load but change nothing, for `doctor`. `*` stands for any one key or index.
/// Remove a line when its key gains an effect.
pub const WITHOUT_EFFECT: &[&str] =
    &["commands.*.extraLanes.*.failureClass", "commands.*.testRunners", "commands.*.testSupport", "paths.runtimeData"];

/// Thirdshift's settings for one project.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
#[schemars(title = "Thirdshift project config")]
pub struct Config {
    /// The path of the schema that `thirdshift onboard --schema` prints, for your editor.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// Always 3.
    pub config_version: Option<u32>,
    pub tracker: Tracker,
    /// The project's checks, under a name of your choice. With several names, the checkout's folder name picks one.
    pub commands: BTreeMap<String, Commands>,
    pub reviewers: Reviewers,
    pub paths: Paths,
    pub design: Option<Design>,
    pub run: Run,
    /// How much planning and review to pay for. Default: `light` for a quick win, else `standard`.
    pub rigor: Option<Rigor>,
    pub budgets: Budgets,
    pub worktree: Worktree,
    pub sandbox: super::sandbox::Openings,
    /// The branch that pull requests go against. Default: the remote's default branch.
    pub default_branch: Option<String>,
    /// How work other than tickets is delivered. Default: `branch`.
    pub deliver: Option<Delivery>,
    /// How `thirdshift merge` merges. Default: `merge`; for a pull request, the first that the repository allows.
    pub merge: Option<MergeMethod>,
    /// Whether commits get your `Signed-off-by`. Default: git's `format.signOff`.
    pub sign_off: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    Branch,
    Pr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MergeMethod {
    Merge,
    Rebase,
    Squash,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Rigor {
    Light,
    Standard,
    Thorough,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Tracker {
    /// Where work comes from. Default: detected.
    #[serde(rename = "type")]
    pub kind: Option<TrackerKind>,
    /// Whether to write to tickets. Default: true on GitHub, false on JIRA.
    pub writes: Option<bool>,
    /// Starts each delivered branch's name. Default: `thirdshift/`, or `thirdshift-` beside a branch of that name.
    pub branch_prefix: Option<String>,
    /// A regular expression that a whole ticket key must match.
    pub key_pattern: Option<String>,
    pub labels: Labels,
    pub bot: Option<Bot>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrackerKind {
    Backlog,
    Github,
    Jira,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Labels {
    /// Marks a ticket that is agreed. Default: `ready-for-dev`.
    pub queue: String,
    /// Marks a ticket that a run has taken. Default: `in-progress`.
    pub claimed: String,
    /// Keep a ticket from starting. Default: `epic`, `needs-intake-review`, `needs-spec-work`, `needs-plan-review`.
    pub blockers: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Bot {
    /// Whether a bot writes to GitHub in your place.
    pub enabled: bool,
    /// The variable that names a wrapper around `gh`. Default: `GH_BOT`.
    pub env_var: Option<String>,
    /// The wrapper otherwise, outside the repository. Default: `~/.config/REPO/gh-as-bot.sh`.
    pub wrapper_path: Option<String>,
    /// A GitHub App to use if there is no wrapper. Its key is in `~/.config/REPO/`.
    pub app: Option<BotApp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct BotApp {
    pub client_id: Option<String>,
    pub app_name: Option<String>,
    pub private_key_filename: Option<String>,
    pub installation_id: Option<String>,
}

/// Shell command lines, run at the project's root. Null means none, and so does absent unless `detect` is on.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Commands {
    /// Whether checks that are not named here are detected. Otherwise they are off.
    pub detect: bool,
    /// A shell line that lints. `null` switches a check off.
    #[serde(deserialize_with = "null_as_empty")]
    pub lint: Option<String>,
    /// A shell line that checks types.
    #[serde(deserialize_with = "null_as_empty")]
    pub typecheck: Option<String>,
    /// A shell line that runs the tests.
    #[serde(deserialize_with = "null_as_empty")]
    pub test: Option<String>,
    /// A shell line that formats. It runs only in Thirdshift's own worktrees.
    #[serde(deserialize_with = "null_as_empty")]
    pub format: Option<String>,
    /// Lets work be delivered although there is no check.
    pub allow_unverified: bool,
    /// Set-up that runs before the checks.
    pub lanes: Vec<Lane>,
    /// More checks. One with `when` runs only if a changed file matches one of those globs, in which `*` also crosses
    /// folders. `failureClass` has no effect.
    pub extra_lanes: Vec<ExtraLane>,
    /// Has no effect.
    pub test_runners: Option<serde_json::Value>,
    /// Has no effect.
    pub test_support: Option<serde_json::Value>,
}

/// A check that is switched off must differ from one that is not named. An empty line is never run.
fn null_as_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

impl Commands {
    /// This entry, and with `detect` the detected checks and packages that it does not name.
    pub fn or_detected(mut self, detected: Self) -> Self {
        if !self.detect {
            return self;
        }
        self.lint = self.lint.or(detected.lint);
        self.typecheck = self.typecheck.or(detected.typecheck);
        self.test = self.test.or(detected.test);
        self.format = self.format.or(detected.format);
        for lane in detected.extra_lanes {
            if self.extra_lanes.iter().all(|own| own.name != lane.name) {
                self.extra_lanes.push(lane);
            }
        }
        self
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Lane {
    pub name: String,
    pub cwd: Option<String>,
    pub commands: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct ExtraLane {
    pub name: String,
    #[serde(default)]
    pub when: Vec<String>,
    pub commands: Vec<String>,
    pub failure_class: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Reviewers {
    /// Reviewers of your own. Each looks for its `dimensions`, and also reads `.claude/agents/NAME.md`.
    pub add: Vec<AddedReviewer>,
    /// Dimensions to leave out. `code:`, `plan:` or `spec:` before a name narrows it to that kind of review.
    pub remove: Vec<String>,
    /// Specialists that join every review.
    pub default: Vec<String>,
    /// A model or a tier for a dimension or a role, as in `{"skeptic": "opus"}`.
    pub model_overrides: BTreeMap<String, String>,
    /// The model of each tier.
    pub tier_map: BTreeMap<String, String>,
    /// The files that are web components. Default: `**/*.{tsx,jsx,vue,svelte}`.
    pub web_component_globs: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct AddedReviewer {
    pub name: String,
    #[serde(default)]
    pub dimensions: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Paths {
    /// Where a delivered branch holds its decision record. Default: `docs/plans`.
    pub plans_dir: Option<String>,
    /// Where second-shift's records are looked for. Default: `.claude/pipeline-state`.
    pub pipeline_state_dir: Option<String>,
    /// Has no effect.
    pub runtime_data: Option<serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Design {
    /// Where designs come from. Intake then asks for their frames.
    pub provider: DesignProvider,
    pub live_render: Option<LiveRender>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DesignProvider {
    Figma,
    ClaudeDesign,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct LiveRender {
    /// Writes a screenshot of `{route}` in `{state}` to `{out}`.
    pub command: String,
    /// Fails unless `{route}` shows `{mustShow}`.
    pub smoke_command: Option<String>,
    /// An address that answers once the app is up.
    pub ready_probe: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Run {
    /// The most rounds of code review. Default: 3.
    pub max_rounds: Option<NonZeroU32>,
    /// How often the checks may fail before a run stops. Default: 3.
    pub checks_red_max: Option<NonZeroU32>,
    /// The time for one builder. Default: 7200.
    #[schemars(range(min = 60))]
    pub build_timeout_seconds: Option<u32>,
    /// The time for one reviewer. Default: 1800.
    #[schemars(range(min = 60))]
    pub review_timeout_seconds: Option<u32>,
    /// second-shift's name for `budgets.run.usd`. With both, the lower holds.
    pub cost_ceiling_usd: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Budgets {
    /// The limits of a review. Default: $10, 100 calls, 120 minutes.
    pub review: Limits,
    /// The limits of one item. Default: $25, 200 calls, 240 minutes.
    pub run: Limits,
    /// The limits of a night. Default: $50, 1,000 calls, 24 hours.
    pub night: Limits,
}

/// Work stops at whichever limit it reaches first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Limits {
    pub usd: Option<f64>,
    pub calls: Option<NonZeroU32>,
    pub minutes: Option<NonZeroU32>,
}

/// [`Limits`] with the defaults filled in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub usd: f64,
    pub calls: u32,
    pub minutes: u32,
}

/// What a fresh worktree needs before the checks can pass.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Worktree {
    /// Installs the dependencies. Default: detected. An empty string means none.
    pub install: Option<String>,
    /// Ignored files to copy in, such as `.env`. Agents can read them. They are never committed. Default: none.
    pub copy: Option<Vec<String>>,
    /// Runs after the install. It must be safe to repeat.
    pub set_up: Option<String>,
    /// Runs before the worktree is removed.
    pub tear_down: Option<String>,
    /// Whether checks may run in several worktrees at once.
    pub overlap_checks: bool,
}

impl Config {
    pub fn json_schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Self>()
    }

    pub fn review_budget(&self) -> Budget {
        self.budgets.review.or(Budget { usd: 10.0, calls: 100, minutes: 120 })
    }

    pub fn run_budget(&self) -> Budget {
        let usd = self.budgets.run.usd.into_iter().chain(self.run.cost_ceiling_usd).reduce(f64::min);
        Limits { usd, ..self.budgets.run }.or(Budget { usd: 25.0, calls: 200, minutes: 240 })
    }

    pub fn night_budget(&self) -> Budget {
        self.budgets.night.or(Budget { usd: 50.0, calls: 1000, minutes: 24 * 60 })
    }

    pub fn branch_prefix(&self) -> &str {
        self.tracker.branch_prefix.as_deref().unwrap_or("thirdshift/")
    }

    pub fn plans_dir(&self) -> &str {
        self.paths.plans_dir.as_deref().unwrap_or("docs/plans")
    }
}

impl Limits {
    fn or(self, default: Budget) -> Budget {
        Budget {
            usd: self.usd.unwrap_or(default.usd),
            calls: self.calls.map_or(default.calls, NonZeroU32::get),
            minutes: self.minutes.map_or(default.minutes, NonZeroU32::get),
        }
    }
}

impl Rigor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Standard => "standard",
            Self::Thorough => "thorough",
        }
    }
}

impl Default for Labels {
    fn default() -> Self {
        let blockers = ["epic", "needs-intake-review", "needs-spec-work", "needs-plan-review"];
        Self { queue: "ready-for-dev".into(), claimed: "in-progress".into(), blockers: blockers.map(Into::into).into() }
    }
}

/// A ticket key's pattern. It must match a whole key, in any case.
pub fn key_pattern(written: &str) -> Result<regex_lite::Regex, regex_lite::Error> {
    regex_lite::Regex::new(&format!("(?i)^(?:{written})$"))
}
