//! `rollbook odds`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use rollbook::ChartFormat;

use super::options::Asked;
use super::progress::Progress;

/// Work out the exact odds of dice, a table, a step or any expression
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook odds 4d6kh3
  rollbook odds race --in fayetteville/character
  rollbook odds rolled.str --in adnd/method-v --set class=Fighter
  rollbook odds class --in adnd/character --by race
  rollbook odds 'd20 + 3 >= 15'
  rollbook odds 2d6 --format svg > 2d6.svg")]
pub struct Odds {
    #[command(flatten)]
    asked: Asked,
    /// Give a column for each value of a step, as if it were set, or for only those that are named
    #[arg(long, value_name = "STEP[=A,B]")]
    by: Option<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ChartFormat,
    /// The heading of an SVG chart [default: the question]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Odds {
    pub fn execute(self) -> Result<()> {
        let chart = match self.by.as_deref().map(|by| by.split_once('=').unwrap_or((by, ""))) {
            Some((step, values)) => {
                let values: Vec<&str> = values.split(',').map(str::trim).filter(|value| !value.is_empty()).collect();
                let (rulebook, step) = (self.asked.rulebook()?, step.trim());
                let odds = rulebook.odds_by(&self.asked.request(), step, &values, Progress::of_shares())?;
                odds.chart(self.format, &self.title.unwrap_or_else(|| format!("{}, by {step}", self.asked.in_words())))
            }
            None => {
                let odds = self.asked.job()?.odds_with_progress(Progress::of_shares())?;
                odds.chart(self.format, &self.title.unwrap_or_else(|| self.asked.in_words()))
            }
        };
        Ok(io::stdout().write_all(chart.as_bytes())?)
    }
}
