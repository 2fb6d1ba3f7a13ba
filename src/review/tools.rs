//! The further kinds of lookup that a review offers to the stages that test claims.

use super::Review;
use super::lookup::Tool;
use super::run::Run;
use crate::config::Settings;
use crate::error::Result;
use crate::snapshot::Snapshot;

impl Review<'_> {
    pub(super) fn tools<'a>(
        &'a self,
        settings: &'a Settings,
        snapshot: &'a Snapshot,
    ) -> Result<Vec<Box<dyn Tool + 'a>>> {
        let mut tools: Vec<Box<dyn Tool>> = Vec::new();
        if let Some(sandbox) = &self.sandbox {
            tools.push(Box::new(Run::new(sandbox, &self.asker, settings, snapshot)?));
        }
        Ok(tools)
    }
}
