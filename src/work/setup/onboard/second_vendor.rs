//! Offering to have work reviewed by another vendor's model than the one that built it.

use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::engine::agents::back_end;
use crate::project::json_file::JsonFile;
use crate::project::programs;
use crate::project::user_config::UserConfig;
use crate::rules::decisions::recipients::Recipient;
use crate::system::context::Context;
use crate::system::files;
use crate::system::machine::Machine;

pub struct SecondVendor {
    pub builder: BackEndName,
    pub reviewer: BackEndName,
    pub recipient: Recipient,
}

impl SecondVendor {
    /// `None` unless both are there and logged in, and the user has not cast the reviewer themselves.
    pub async fn find(context: &Context, checkout: &str) -> Result<Option<Self>> {
        let machine = &*context.machine;
        let user = UserConfig::load(machine).await?.agents;
        if user.command.is_some() || user.review.is_some() || user.roles.contains_key("reviewer") {
            return Ok(None);
        }
        let builder = match context.session().map(|session| session.host.into()).or(user.host) {
            Some(name) => name,
            None if programs::find(machine, BackEndName::Claude).await.is_some() => BackEndName::Claude,
            None if programs::find(machine, BackEndName::Opencode).await.is_some() => BackEndName::Opencode,
            None => return Ok(None),
        };
        let reviewer = if builder == BackEndName::Codex { BackEndName::Claude } else { BackEndName::Codex };
        if programs::find(machine, reviewer).await.is_none() {
            return Ok(None);
        }
        let back_end = back_end::named(reviewer, checkout, &user);
        let Ok(recipient) = back_end.recipient(machine, "").await else { return Ok(None) };
        let is_logged_in = back_end.missing_login(machine).await.is_none();
        Ok(is_logged_in.then_some(Self { builder, reviewer, recipient }))
    }

    /// Writes it to the user's own config, whose comments and other keys stay.
    pub async fn accept(&self, machine: &dyn Machine) -> Result<()> {
        let config = JsonFile::read(machine, &UserConfig::path(machine)).await?;
        config.set(&["agents", "review"], &self.reviewer.program().into())?;
        files::replace(machine, &config.path, config.text().as_bytes()).await
    }
}
