//! `rollbook list`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use rollbook::Rulebook;

/// List the bundled procedures and house rules
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook list")]
pub struct List {}

impl List {
    pub fn execute(self) -> Result<()> {
        let mut titled = Rulebook::bundled();
        titled.retain(|file| file.title.is_some());
        let width = titled.iter().map(|file| file.name.len()).max().unwrap_or(0);
        let mut output = io::stdout().lock();
        for file in titled {
            writeln!(output, "{:width$}  {}", file.name, file.description.or(file.title).unwrap_or_default())?;
        }
        Ok(())
    }
}
