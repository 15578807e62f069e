//! `rollbook run` and `rollbook roll`.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rand::TryRng;
use rollbook::{Disk, Format, Job, Printer, Template};

use super::options::{Asked, Conditions, HouseRules};
use super::{bulk, tell};

/// Run a procedure and print its sheet
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook run adnd/character
  rollbook run adnd/character --seed 7 --set class=Paladin
  rollbook run basic/character -n 100 --where 'hp >= 8' --format jsonl")]
pub struct Run {
    /// A path, or a name from `rollbook list`
    procedure: PathBuf,
    #[command(flatten)]
    house_rules: HouseRules,
    #[command(flatten)]
    conditions: Conditions,
    /// Roll this step again, and keep all that does not depend on it. May be repeated
    #[arg(long, value_name = "STEP", conflicts_with = "dice")]
    reroll: Vec<String>,
    #[command(flatten)]
    rolling: Rolling,
}

/// Roll dice, a table or any expression
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook roll 4d6kh3 -n 6
  rollbook roll @race --in fayetteville/character
  rollbook roll '2d6 + 1' --dice 3,4")]
pub struct Roll {
    #[command(flatten)]
    asked: Asked,
    #[command(flatten)]
    rolling: Rolling,
}

#[derive(Args)]
struct Rolling {
    /// The same seed and rules always give the same result
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many to make
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<u64>,
    /// How to print them [default: text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<FormatName>,
    /// Print each through a Jinja template of your own
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Use these faces of real dice, left to right
    #[arg(long, value_name = "4,2,6", value_parser = faces, allow_hyphen_values = true)]
    dice: Option<Faces>,
    /// How many threads share a long run. The output is the same for any number [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormatName {
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
    Json,
    Jsonl,
    Csv,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Text => Format::Text,
            FormatName::Markdown => Format::Markdown,
            FormatName::Html => Format::Html,
            FormatName::Csv => Format::Csv,
            FormatName::Json => Format::Json,
            FormatName::Jsonl => Format::Jsonl,
        }
    }
}

#[derive(Clone)]
struct Faces(Vec<i64>);

fn faces(written: &str) -> Result<Faces, String> {
    let faces = written.split([',', ' ']).filter(|face| !face.is_empty());
    // Percentile dice show 100 as 00.
    let read = |face: &str| {
        if face == "00" { Ok(100) } else { face.parse().map_err(|_| format!("`{face}` is not a whole number")) }
    };
    faces.map(read).collect::<Result<_, _>>().map(Faces)
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let request = self.reroll.iter().fold(self.conditions.request(), rollbook::Request::reroll);
        let rulebook = self.house_rules.load(&self.procedure)?;
        let job = rulebook.job(&request)?;
        // The process is about to end, and freeing the rules piece by piece would only delay that.
        std::mem::forget(rulebook);
        self.rolling.print(&std::mem::ManuallyDrop::new(job))
    }
}

impl Roll {
    pub fn execute(self) -> Result<()> {
        self.rolling.print(&self.asked.job()?)
    }
}

/// Short enough to copy from a printed sheet.
fn fresh_seed() -> Result<u64> {
    Ok(rand::rngs::SysRng.try_next_u64().context("cannot get a random seed; give one with --seed")? % 1_000_000_000)
}

impl Rolling {
    fn print(&self, job: &Job) -> Result<()> {
        let seed = self.seed.map_or_else(fresh_seed, Ok)?;
        let format = self.format.map(Format::from);
        let mut printer = Printer::new(job, format.unwrap_or_default(), seed, self.count);
        if let Some(path) = &self.template {
            printer = printer.template(Template::load(&Disk, path, format)?);
        }
        let (count, mut buffer) = (self.count.unwrap_or(1), Vec::new());
        printer.start(&mut buffer);
        match &self.dice {
            None => bulk::print(job, &printer, seed, count, self.threads, &mut buffer)?,
            Some(faces) => {
                let mut session = job.session(seed).dice(faces.0.clone());
                for item in 0..count {
                    let report = session.run(item)?;
                    printer.item(&mut buffer, item, report.value, report.sheet.as_ref())?;
                }
                session.finish()?;
            }
        }
        printer.end(&mut buffer);
        io::stdout().write_all(&buffer)?;
        if self.seed.is_none()
            && job.has_sheet()
            && !printer.wants_sheet()
            && io::IsTerminal::is_terminal(&io::stderr())
        {
            tell(format_args!("seed {seed}"));
        }
        Ok(io::stdout().flush()?)
    }
}
