//! `rollbook diff`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rollbook::{Effort, Rulebook};

use super::options::{Conditions, HouseRules};
use super::progress::Progress;
use super::{changes, tell};

/// Show what a change of rules does to the tables, the odds and the results
#[derive(Args)]
#[command(
    override_usage = "rollbook diff [OPTIONS] <PROCEDURE> --with <FILE>...\n       rollbook diff [OPTIONS] <OLD> <NEW>",
    after_help = "\
With OLD and NEW, any house rules apply to both.

Examples:
  rollbook diff adnd/character --with house-rules/half-ogre
  rollbook diff adnd/character --with house-rules/reroll-ones --set level=9
  rollbook diff fayetteville/character our-table.toml"
)]
pub struct Diff {
    /// The rules before the change: a path, or a name from `rollbook list`
    #[arg(value_name = "OLD")]
    old: PathBuf,
    /// The rules after it
    #[arg(value_name = "NEW", required_unless_present = "with")]
    new: Option<PathBuf>,
    #[command(flatten)]
    house_rules: HouseRules,
    #[command(flatten)]
    conditions: Conditions,
    /// The seed of the results that are compared
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// List every change, where a long list would be cut short
    #[arg(long)]
    all: bool,
    /// Count every field that `odds` can, however long that takes
    #[arg(long)]
    exact: bool,
}

impl Diff {
    pub fn execute(self) -> Result<()> {
        let (old, new) = match &self.new {
            Some(new) => (self.house_rules.load(&self.old)?, self.house_rules.load(new)?),
            None => (Rulebook::load(&self.old)?, self.house_rules.load(&self.old)?),
        };
        let effort = if self.exact { Effort::Full } else { Effort::Bounded };
        let diff =
            old.diff_with_progress(&new, &self.conditions.request(), self.seed, effort, Progress::of_shares())?;
        let report = diff.render(self.all);
        changes::print(&report)?;
        if report != diff.render(true) {
            tell("\nAdd --all to see every change.");
        }
        if diff.could_count_more() {
            tell("Add --exact to try counting the fields that were only sampled.");
        }
        Ok(())
    }
}
