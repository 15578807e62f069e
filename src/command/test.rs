//! `rollbook test`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use rollbook::tooling::{Comparison, Role, printable};
use rollbook::{Disk, Rulebook};

use super::files::paths::{rule_files, with_users};
use super::files::stored::Stored;
use super::options::HouseRules;
use super::{WrongCall, changes, describe, report, saved, tell};

/// Run the worked examples of procedures, and compare their rules with stored snapshots
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook test
  rollbook test our-table.toml --update
  rollbook test adnd/character --with no-monks.toml")]
pub struct Test {
    /// Files, folders or bundled names [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept the rules as they stand, and write their snapshots
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    house_rules: HouseRules,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    /// Only the snapshot is amiss, so `--update` would mend it.
    Outdated,
    Failed,
}

impl Test {
    pub fn execute(self) -> Result<()> {
        let (mut outcomes, mut files) = (Vec::new(), with_users(&self.paths, &rule_files(&self.paths)?)?);
        for (path, diagnostics) in saved::check_among(&mut files, &self.house_rules.with)? {
            saved::tell_warnings(&diagnostics);
            let opens = diagnostics.iter().all(|diagnostic| diagnostic.kind() == rollbook::Kind::Warning);
            let words = if opens { "a saved result, which opens" } else { "a saved result, which FAILED to open" };
            unless_closed(changes::print(&format!("{}: {words}", printable(&path.to_string_lossy()))))?;
            outcomes.push(if opens { Outcome::Passed } else { Outcome::Failed });
        }
        let procedures = self.procedures(files);
        if procedures.is_empty() && outcomes.is_empty() {
            bail!(WrongCall("there is no procedure to test".to_owned()));
        }
        for procedure in procedures {
            outcomes.push(match self.test(&procedure) {
                Ok((outcome, words)) => {
                    unless_closed(changes::print(&format!("{}: {words}", printable(&procedure.to_string_lossy()))))?;
                    outcome
                }
                Err(error) if is_wrong_call(&error) => return Err(error),
                Err(error) => {
                    report(&error);
                    Outcome::Failed
                }
            });
        }
        let failed = outcomes.iter().filter(|&&outcome| outcome != Outcome::Passed).count();
        let advice = "; if the rules are as you want them, run this again with --update";
        let advice = if outcomes.contains(&Outcome::Outdated) { advice } else { "" };
        if failed > 0 {
            bail!("{failed} of {} failed{advice}", outcomes.len());
        }
        Ok(())
    }

    /// The files that can be loaded on their own. Their parts are tested through them.
    fn procedures(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let applied: Vec<PathBuf> = self.house_rules.with.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let mut procedures = Vec::new();
        for (role, file) in Role::of_each(&Disk, &files).into_iter().zip(files) {
            let is_applied = file.canonicalize().is_ok_and(|file| applied.contains(&file));
            match role {
                Role::Root if !is_applied => procedures.push(file),
                Role::HouseRule if !is_applied => {
                    let name = printable(&file.to_string_lossy()).into_owned();
                    tell(format_args!("skipped {name}, which includes no base: rollbook test PROCEDURE --with {name}"));
                }
                _ => {}
            }
        }
        procedures
    }

    fn test(&self, procedure: &Path) -> Result<(Outcome, String)> {
        let rulebook = self.house_rules.load(procedure)?;
        let examples = rulebook.run_examples();
        let faults = examples.iter().filter_map(|(_, outcome)| outcome.as_ref().err());
        let failed = faults.inspect(|fault| tell(format_args!("{}\n", describe(fault.diagnostics())))).count();
        let examples = match (examples.len(), failed) {
            (0, _) => "no examples".to_owned(),
            (1, 0) => "1 example passed".to_owned(),
            (count, 0) => format!("{count} examples passed"),
            (1, _) => "1 example FAILED".to_owned(),
            (count, _) => format!("{failed} of {count} examples FAILED"),
        };
        let (outcome, snapshot) = self.compare(procedure, &rulebook)?;
        Ok((if failed > 0 { Outcome::Failed } else { outcome }, format!("{examples}, {snapshot}")))
    }

    fn compare(&self, procedure: &Path, rulebook: &Rulebook) -> Result<(Outcome, String)> {
        let Some(stored) = Stored::of(procedure, &self.house_rules.with) else {
            // Its sample sheets must still come out.
            rulebook.snapshot()?;
            return Ok((Outcome::Passed, "no snapshot is kept for bundled rules".to_owned()));
        };
        let (earlier, name) = (stored.read()?, printable(&stored.0.to_string_lossy()).into_owned());
        let Comparison { file, is_unchanged, changes, .. } = rulebook.compare_snapshot(&Disk, earlier.as_deref())?;
        if is_unchanged {
            return Ok((Outcome::Passed, "snapshot unchanged".to_owned()));
        }
        if self.update {
            stored.write(&file)?;
            return Ok((Outcome::Passed, format!("wrote {name}")));
        }
        let words =
            changes.map_or(format!("snapshot {name} is MISSING"), |changes| format!("snapshot CHANGED\n{changes}"));
        Ok((Outcome::Outdated, words))
    }
}

fn is_wrong_call(error: &anyhow::Error) -> bool {
    error.downcast_ref::<rollbook::Error>().is_some_and(|error| error.kind() == rollbook::Kind::WrongCall)
}

/// A reader that has gone away must not turn a failed test into a success, nor stop an update half done.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    Ok(written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}
