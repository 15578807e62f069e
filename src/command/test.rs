//! `rollbook test`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rollbook::Rulebook;

use super::tell;

/// Run the worked examples of procedures
#[derive(Args)]
pub struct Test {
    /// Procedure files
    paths: Vec<PathBuf>,
}

impl Test {
    pub fn execute(self) -> Result<()> {
        let mut outcomes = Vec::new();
        for path in &self.paths {
            outcomes.extend(Rulebook::load(path)?.run_examples());
        }
        let failed = outcomes
            .iter()
            .filter_map(|(_, outcome)| outcome.as_ref().err())
            .inspect(|error| tell(error.render(true)))
            .count();
        tell(format_args!("{} passed, {failed} failed", outcomes.len() - failed));
        ensure!(failed == 0, "some examples failed");
        Ok(())
    }
}
