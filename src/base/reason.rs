//! Why work stops. Each reason has one exit code, and one slug for second-shift's `terminal: SLUG` line.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator};

/// The slug of a run that delivered.
pub const APPROVED: &str = "approved";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NotAgreed = 3,
    BudgetSpent = 4,
    ReviewUnbound = 5,
    Overtaken = 7,
    Interrupted = 130,
    Terminated = 143,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter)]
pub enum Reason {
    // The general reasons, one for each exit code.
    /// The work failed, or findings or structural errors remain.
    Failed,
    /// The command line or the environment is wrong.
    Usage,
    NotAgreed,
    /// A limit on money, calls or minutes was reached.
    BudgetSpent,
    /// No usable verdict names the head.
    ReviewUnbound,
    /// The base moved into the work.
    Overtaken,
    Interrupted,
    Terminated,

    // Agents and limits.
    /// The provider wants a person to log in or to pay.
    LoginRefused,
    ProviderDown,
    /// The quota of one model is used up, and work that needs only others can go on.
    ModelQuotaSpent,
    EndTime,
    ChecksStayRed,
    RoundsSpent,

    // The command line and the project.
    UnknownItem,
    MissingItem,
    /// A night has no work, so the person may be asked for some.
    NothingToDo,
    UnexpectedArgument,
    ConfigUnreadable,
    NoChecks,
    NoRepository,
    NoRecord,
    /// A file that the work cannot do without is missing, or damaged beyond repair.
    StateLost,

    // Git, the worktree and the branch.
    /// git gave an error, which is never the answer "no".
    GitFailed,
    WorktreeUnusable,
    BranchUnusable,
    BranchDiverged,
    BranchHeld,
    SandboxUnavailable,
    SetUpFailed,
    BaseRed,
    BaseUnreadable,
    RecordUncommitted,
    RendererNotReady,
    DesignUndeclared,

    // Trackers and remotes.
    NotQueued,
    ClaimedElsewhere,
    ClaimFailed,
    TicketAlreadyClosed,
    /// It was closed during the work.
    TicketClosed,
    TrackerUnreadable,
    RemoteUnreadable,
    /// Whether the base has moved could not be found out.
    StalenessUnreadable,
    BotUnusable,
    PushRefused,
    PullRequestRefused,
    PullRequestAmbiguous,
}

impl Reason {
    pub fn exit(self) -> Exit {
        self.slug_and_exit().1
    }

    pub fn slug(self) -> &'static str {
        self.slug_and_exit().0
    }

    /// Whether a person or a signal asked for it.
    pub fn is_stop(self) -> bool {
        matches!(self, Self::Interrupted | Self::Terminated)
    }

    /// The general reason behind a stored exit code. Success has none.
    pub fn of_exit(exit: Exit) -> Option<Self> {
        Self::iter().find(|reason| reason.exit() == exit)
    }

    /// The most general reason behind a stored slug and exit code. Success has none.
    pub fn of_slug(slug: &str, exit: Exit) -> Option<Self> {
        Self::iter().find(|reason| reason.slug_and_exit() == (slug, exit)).or(Self::of_exit(exit))
    }

    fn slug_and_exit(self) -> (&'static str, Exit) {
        match self {
            Self::Failed => ("build-blocked", Exit::Failed),
            Self::Usage => ("env-fault", Exit::Usage),
            Self::NotAgreed => ("not-agreed", Exit::NotAgreed),
            Self::BudgetSpent => ("cost-spent", Exit::BudgetSpent),
            Self::ReviewUnbound => ("review-unbound", Exit::ReviewUnbound),
            Self::Overtaken => ("staleness-expired", Exit::Overtaken),
            Self::Interrupted => ("stopped", Exit::Interrupted),
            Self::Terminated => ("stopped", Exit::Terminated),
            Self::LoginRefused => ("env-fault", Exit::Usage),
            Self::ProviderDown => ("env-fault", Exit::Usage),
            Self::ModelQuotaSpent => ("cost-spent", Exit::BudgetSpent),
            Self::EndTime => ("cost-spent", Exit::BudgetSpent),
            Self::ChecksStayRed => ("checks-red-spent", Exit::BudgetSpent),
            Self::RoundsSpent => ("rounds-spent", Exit::BudgetSpent),
            Self::UnknownItem => ("usage-key", Exit::Usage),
            Self::MissingItem => ("usage-missing-issue", Exit::Usage),
            Self::NothingToDo => ("usage-missing-issue", Exit::Usage),
            Self::UnexpectedArgument => ("usage-unexpected-argument", Exit::Usage),
            Self::ConfigUnreadable => ("env-config-unparseable", Exit::Usage),
            Self::NoChecks => ("env-config-lanes", Exit::Usage),
            Self::NoRepository => ("env-no-git-repo", Exit::Usage),
            Self::NoRecord => ("env-no-record", Exit::NotAgreed),
            Self::StateLost => ("env-fault", Exit::Usage),
            Self::GitFailed => ("env-fault", Exit::Usage),
            Self::WorktreeUnusable => ("env-worktree", Exit::Usage),
            Self::BranchUnusable => ("env-worktree-mismatch", Exit::Usage),
            Self::BranchDiverged => ("env-worktree-diverged", Exit::Usage),
            Self::BranchHeld => ("env-branch-held", Exit::Usage),
            Self::SandboxUnavailable => ("env-sandbox", Exit::Usage),
            Self::SetUpFailed => ("env-set-up", Exit::Usage),
            Self::BaseRed => ("env-base-red", Exit::Usage),
            Self::BaseUnreadable => ("env-base-unreadable", Exit::Usage),
            Self::RecordUncommitted => ("env-record-commit", Exit::Usage),
            Self::RendererNotReady => ("env-not-ready", Exit::Usage),
            Self::DesignUndeclared => ("env-design-undeclared", Exit::Usage),
            Self::NotQueued => ("not-queued", Exit::NotAgreed),
            Self::ClaimedElsewhere => ("claimed-elsewhere", Exit::Usage),
            Self::ClaimFailed => ("env-claim-failed", Exit::Usage),
            Self::TicketAlreadyClosed => ("env-ticket-closed", Exit::Usage),
            Self::TicketClosed => ("ticket-closed", Exit::Overtaken),
            Self::TrackerUnreadable => ("env-tracker-unreadable", Exit::Usage),
            Self::RemoteUnreadable => ("env-remote-unreadable", Exit::Usage),
            Self::StalenessUnreadable => ("staleness-unreadable", Exit::Failed),
            Self::BotUnusable => ("env-bot", Exit::Usage),
            Self::PushRefused => ("env-push", Exit::Usage),
            Self::PullRequestRefused => ("build-no-pr", Exit::Usage),
            Self::PullRequestAmbiguous => ("pr-ambiguous", Exit::Failed),
        }
    }
}
