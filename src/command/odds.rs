//! `rollbook odds`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;

use super::options::Asked;

/// Work out the exact odds of dice, a table, a step or any expression
#[derive(Args)]
pub struct Odds {
    #[command(flatten)]
    asked: Asked,
}

impl Odds {
    pub fn execute(self) -> Result<()> {
        let odds = self.asked.job()?.odds()?;
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&odds)?)?)
    }
}
