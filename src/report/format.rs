//! The formats of a report.

use super::terminal::{self, View};
use super::{Report, annotations, log, markdown, sarif};
use crate::words::words;

words! {
    pub enum Format { Text = "text", Json = "json", Sarif = "sarif", Markdown = "markdown", Github = "github" }
}

impl Format {
    /// Text comes with its colours.
    pub fn render(self, report: &Report, view: View) -> String {
        match self {
            Self::Text => terminal::render(report, view),
            Self::Json => log::inert_json(report),
            Self::Sarif => log::inert_json(&sarif::log(report)),
            Self::Markdown => markdown::render(report),
            Self::Github => annotations::render(report),
        }
    }
}
