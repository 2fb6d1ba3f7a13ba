//! Shows what is running, on stderr: a spinner for each call on a terminal, and a plain line otherwise.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::time::Duration;

#[derive(Default)]
pub struct Progress {
    lines: MultiProgress,
}

impl Progress {
    /// The spinner goes when the returned value is dropped.
    pub fn start(&self, what: String) -> Option<ProgressBar> {
        if self.lines.is_hidden() {
            let _ = writeln!(std::io::stderr(), "git-adversary: {what}");
            return None;
        }
        let style = ProgressStyle::with_template("{spinner} {msg} · {elapsed}").ok()?;
        let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        let spinner = self.lines.add(spinner.with_message(what));
        spinner.enable_steady_tick(Duration::from_millis(100));
        Some(spinner)
    }
}
