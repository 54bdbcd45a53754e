//! What the builder of a design gets: the frames, the tokens, and the commands that render each screen.

use super::render::{frame_file, render_file, render_line, write_frame};
use crate::base::failure::{Reason, Result};
use crate::base::paths;
use crate::base::text::section;
use crate::engine::worktree::Worktree;
use crate::rules::decisions::record::Frame;
use crate::system::files;
use crate::work::consent::frames;
use crate::work::run::RunJob;

/// Puts the images of the frames into a builder's worktree.
pub async fn lay_out_frames(job: &RunJob, worktree: &Worktree) -> Result<()> {
    let record = &job.terms.record;
    let fetched = frames::fetch_missing(worktree.git(), &job.terms.item.key, record).await;
    fetched.map_err(|failure| failure.because(Reason::RendererNotReady))?;
    for frame in &record.frames {
        // It makes the folder that the render goes to.
        let out = paths::join(&worktree.dir, &render_file(frame));
        files::replace_private(worktree.run.machine(), &out, b"").await?;
        files::remove_if_present(worktree.run.machine(), &out).await?;
        write_frame(worktree, frame).await?;
    }
    Ok(())
}

pub fn render_commands(job: &RunJob, worktree: &Worktree) -> Vec<String> {
    job.terms.record.frames.iter().filter_map(|frame| render_command(job, worktree, frame)).collect()
}

/// Empty for work without frames.
pub fn briefing(job: &RunJob, worktree: &Worktree) -> String {
    let frames = &job.terms.record.frames;
    if frames.is_empty() {
        return String::new();
    }
    let mut screens = String::new();
    for frame @ Frame { id, route, state, must_show, .. } in frames {
        screens += &format!("{id}: {route}, in the state \"{state}\", shows {must_show}\n");
        let design = frame_file(frame).map_or_else(|| frame.frame.clone(), |file| paths::join(&worktree.dir, &file));
        screens += &format!("  Design: {design}\n");
        screens.extend(render_command(job, worktree, frame).map(|line| format!("  Render it with: {line}\n")));
    }
    section(include_str!("build.md").trim(), &screens) + &section("The design tokens to use", &job.design_tokens)
}

fn render_command(job: &RunJob, worktree: &Worktree, frame: &Frame) -> Option<String> {
    Some(render_line(&job.terms.routine.render.as_ref()?.command, worktree, frame))
}
