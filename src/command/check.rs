//! `rollbook check`.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rollbook::tooling::printable;
use rollbook::{Disk, Findings, Kind};

use super::files::paths;
use super::options::HouseRules;
use super::{Reported, describe, saved, tell};

/// Each holds a whole procedure and its states.
const MOST_THREADS: NonZero<usize> = NonZero::new(8).unwrap();

/// Find mistakes in tables, procedures and house rules before play
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook check
  rollbook check our-rules.toml encounters/
  rollbook check adnd/character --with our-rules.toml")]
pub struct Check {
    /// Files, folders or bundled names [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    house_rules: HouseRules,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let files = paths::rule_files(&self.paths)?;
        let mut rules = paths::with_users(&self.paths, &files)?;
        let saved = saved::check_among(&mut rules, &self.house_rules.with)?;
        let house_rules = if rules.is_empty() { &[][..] } else { &self.house_rules.with };
        let threads =
            std::thread::available_parallelism().map_or(NonZero::<usize>::MIN, |cores| cores.min(MOST_THREADS));
        let mut findings = Findings::check_on_threads(&Disk, &rules, house_rules, threads);
        for diagnostic in saved.into_iter().flat_map(|(_, diagnostics)| diagnostics) {
            findings.diagnostics.extend((!findings.diagnostics.contains(&diagnostic)).then_some(diagnostic));
        }
        for diagnostic in &findings.diagnostics {
            tell(format_args!("{}\n", describe([diagnostic])));
        }
        for file in &findings.syntax_only {
            let file = file.display().to_string();
            let file = printable(&file);
            tell(format_args!("note: `{file}` changes rules that it does not include, so only its syntax was checked"));
            tell(format_args!("      for the rest: rollbook check PROCEDURE --with {file}"));
        }
        let errors = findings.errors();
        if findings.diagnostics.iter().any(|diagnostic| diagnostic.kind() == Kind::WrongCall) {
            return Err(Reported(2).into());
        }
        tell(format_args!(
            "checked {}: {}",
            count(files.len(), "file"),
            summary(errors, findings.diagnostics.len() - errors)
        ));
        if errors > 0 { Err(Reported(1).into()) } else { Ok(()) }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn summary(errors: usize, warnings: usize) -> String {
    match (errors, warnings) {
        (0, 0) => "no mistakes found".to_owned(),
        (_, 0) => count(errors, "error"),
        (0, _) => count(warnings, "warning"),
        _ => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    }
}
