//! Rendering each screen with the project's own command. With no render there is no review, and so no approval.

use async_trait::async_trait;
use jiff::SignedDuration;

use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::base::text::sha256;
use crate::engine::checks::Inspection;
use crate::engine::workflow::Run;
use crate::engine::worktree::{SCRATCH, Worktree};
use crate::project::Project;
use crate::rules::config::LiveRender;
use crate::rules::decisions::Terms;
use crate::rules::decisions::record::Frame;
use crate::rules::review::Row;
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine, found};
use crate::work::consent::frames::{self, image_kind};
use crate::work::run::RunJob;
use crate::work::run::extensions::Inspector;

const PROBE: &str = "fetch(process.argv[1], { redirect: 'manual' })\
    .then((answer) => process.exit(answer.status < 400 ? 0 : 1), () => process.exit(1))";

pub struct DesignCheck(pub LiveRender);

/// Refuses, before anything is spent, work whose screens could never be checked.
pub fn require_renderer(project: &Project, Terms { item, record, routine, .. }: &Terms) -> Result<()> {
    let (reason, message) = match &routine.render {
        _ if project.config.design.is_none() => return Ok(()),
        _ if item.ticket().is_some() && !record.declares_design() => (
            Reason::DesignUndeclared,
            "The record names no design frames, and does not say `Design: none`. Run `thirdshift intake`.",
        ),
        None if !record.frames.is_empty() => (
            Reason::RendererNotReady,
            "The record has design frames, and nothing renders them. Set design.liveRender.command.",
        ),
        Some(render) if !render.command.contains("{out}") => {
            (Reason::RendererNotReady, "design.liveRender.command must write its image to {out}.")
        }
        _ => return Ok(()),
    };
    Err(Failure::new(reason, message))
}

#[async_trait(?Send)]
impl Inspector for DesignCheck {
    async fn inspect(&self, run: &Run, job: &RunJob, worktree: &Worktree) -> Result<Inspection> {
        let machine = run.machine();
        let Terms { item, record, .. } = &job.terms;
        let git = Git::new(machine, &worktree.dir);
        frames::fetch_missing(git, &item.key, record)
            .await
            .map_err(|failure| failure.because(Reason::RendererNotReady))?;
        self.await_ready(run, worktree).await?;
        let mut inspection = Inspection::default();
        let mut seen = Vec::new();
        for frame in &record.frames {
            let Frame { id, route, state, must_show, .. } = frame;
            let render = match self.render(machine, worktree, frame, &mut seen).await? {
                Ok(render) => render,
                Err(log) => return Ok(Inspection { red: Some(format!("render of {id}: {log}\n\n")), ..inspection }),
            };
            write_frame(worktree, frame).await?;
            let against = match frame_file(frame) {
                None => "No image of its design was saved, so judge the render alone.".into(),
                Some(name) => format!("Open the design, {name}, too: layout, wording and states must match it."),
            };
            let text = format!(
                "The screen {route}, in the state \"{state}\", shows {must_show}. Open its render, {render}. {against}"
            );
            inspection.rows.push(Row { id: id.clone(), text });
        }
        inspection.notes.push(include_str!("compare.md").trim().into());
        copy_files(machine, &scratch(worktree), &kept(run, worktree)).await.map(|()| inspection)
    }

    async fn restore(&self, run: &Run, job: &RunJob, worktree: &Worktree) -> Result<()> {
        if files::file_names(run.machine(), &kept(run, worktree)).await?.is_empty() {
            return match self.inspect(run, job, worktree).await?.red {
                Some(log) => Err(Failure::new(Reason::RendererNotReady, log)),
                None => Ok(()),
            };
        }
        copy_files(run.machine(), &kept(run, worktree), &scratch(worktree)).await
    }
}

impl DesignCheck {
    /// The image's path from the top of the worktree, or a log for the builder.
    async fn render(
        &self,
        machine: &dyn Machine,
        worktree: &Worktree,
        frame: &Frame,
        seen: &mut Vec<(String, String)>,
    ) -> Result<Result<String, String>> {
        let name = render_file(frame);
        let out = paths::join(&worktree.dir, &name);
        // It makes the folder, and leaves no earlier render to pass for this one.
        files::replace_private(machine, &out, b"").await?;
        files::remove_if_present(machine, &out).await?;
        let run_line = async |template: &str| {
            let line = render_line(template, worktree, frame);
            worktree.shell().check("", &line).await.map(|log| log.map(|log| format!("{line}\n{log}")))
        };
        if let Some(log) = run_line(&self.0.command).await? {
            return Ok(Err(log));
        }
        let image = found(machine.read(&out).await)?.unwrap_or_default();
        if image_kind(&image).is_none() {
            return Ok(Err(format!("`{}` left no image at {name}.", self.0.command)));
        }
        let hash = sha256(&image);
        if let Some((_, twin)) = seen.iter().find(|(known, _)| *known == hash) {
            return Ok(Err(format!("it is the same image as {twin}, so the state \"{}\" does not show.", frame.state)));
        }
        seen.push((hash, frame.id.clone()));
        Ok(match &self.0.smoke_command {
            Some(smoke) => run_line(smoke).await?.map_or(Ok(name), Err),
            None => Ok(name),
        })
    }

    /// A server that is not up is no fault of the builder's.
    async fn await_ready(&self, run: &Run, worktree: &Worktree) -> Result<()> {
        let (machine, Some(url)) = (run.machine(), &self.0.ready_probe) else { return Ok(()) };
        let probe = Command::new(&worktree.root, [&machine.facts().node, "-e", PROBE, "--", url]);
        for seconds in [0, 1, 4] {
            run.unless_stopped(machine.sleep(SignedDuration::from_secs(seconds))).await?;
            if run.exec(probe.clone(), SignedDuration::from_secs(30)).await?.succeeded() {
                return Ok(());
            }
        }
        let message = format!("{url} is not ready, so no screen can be rendered. Start it, then resume.");
        Err(Failure::new(Reason::RendererNotReady, message))
    }
}

/// Where the image of the frame's design goes, from the top of the worktree. `None` if none was saved.
pub(super) fn frame_file(frame: &Frame) -> Option<String> {
    let (_, kind) = frames::image_of(frame)?;
    Some(format!("{SCRATCH}/design/{}-frame.{kind}", frame.id))
}

pub(super) fn render_file(frame: &Frame) -> String {
    format!("{SCRATCH}/design/{}-render.png", frame.id)
}

pub(super) async fn write_frame(worktree: &Worktree, frame: &Frame) -> Result<()> {
    let (Some((blob, _)), Some(name)) = (frames::image_of(frame), frame_file(frame)) else { return Ok(()) };
    frames::write_out(worktree.git(), blob, &paths::join(&worktree.dir, &name)).await
}

/// The render or smoke command for one frame.
pub(super) fn render_line(template: &str, worktree: &Worktree, frame: &Frame) -> String {
    let out = paths::join(&worktree.dir, &render_file(frame));
    let values = [("route", &frame.route), ("state", &frame.state), ("mustShow", &frame.must_show), ("out", &out)];
    let values = values.map(|(name, value)| (name, value.trim_matches('`')));
    filled(template, &values, worktree.run.machine().facts().platform)
}

/// Each `{name}` becomes its value, quoted for the shell, also where the template has quotes of its own around it.
/// One pass, so that no value is searched for names.
fn filled(template: &str, values: &[(&str, &str)], platform: Platform) -> String {
    let mut line = String::new();
    let mut rest = template;
    let mut open = None;
    while let Some(next) = rest.chars().next() {
        let named = values.iter().find_map(|(name, value)| Some((rest.strip_prefix(&format!("{{{name}}}"))?, value)));
        if let Some((after, value)) = named {
            let quoted = match platform {
                Platform::Windows => format!("\"{}\"", value.replace(['"', '%', '!'], "")),
                _ => format!("'{}'", value.replace('\'', r"'\''")),
            };
            line.extend(open.into_iter().chain(quoted.chars()).chain(open));
            rest = after;
            continue;
        }
        let is_quote = next == '"' || next == '\'' && platform != Platform::Windows;
        if is_quote && (open == Some('\'') || !line.ends_with('\\')) {
            open = if open == Some(next) { None } else { open.or(Some(next)) };
        }
        line.push(next);
        rest = &rest[next.len_utf8()..];
    }
    line
}

fn scratch(worktree: &Worktree) -> String {
    format!("{}/{SCRATCH}/design", worktree.dir)
}

/// The images of one commit, for a resume in a new worktree and for the morning.
fn kept(run: &Run, worktree: &Worktree) -> String {
    run.folder().path(&format!("design/{:.10}", worktree.head()))
}

async fn copy_files(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
    for name in files::file_names(machine, from).await? {
        files::replace_private(machine, &paths::join(to, &name), &machine.read(&paths::join(from, &name)).await?)
            .await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text_inside_and_outside_quotes() {
        let values = [("route", "/a b"), ("state", "it's $(x) {route}")];
        let line = filled(r#"shot "http://h{route}?x" {state} '{state}' {other}"#, &values, Platform::Linux);
        let state = "it's $(x) {route}";
        assert_eq!(shlex::split(&line).unwrap(), ["shot", "http://h/a b?x", state, state, "{other}"]);
    }
}
