//! `rollbook run` and `rollbook roll`.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueHint};
use rand::TryRng;
use rollbook::{Disk, Format, Job, Printer, Request, Resumed, Saved, Session, Template, Update};

use super::bulk::{self, Bulk};
use super::files::whole_file;
use super::options::{Asked, Conditions, HouseRules, quote};
use super::{WrongCall, prompts, saved, tell};

/// Run a procedure and print its sheet
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook run adnd/character
  rollbook run adnd/character --seed 7 --set class=Paladin
  rollbook run basic/character -n 100 --where 'hp >= 8' --format jsonl
  rollbook run campaign/character --interactive --format html > sheet.html
  rollbook run campaign/character --interactive --save aldith.toml
  rollbook run adnd/npc -n 30 --format csv")]
pub struct Run {
    /// A path, a name from `rollbook list`, or a saved character
    procedure: PathBuf,
    #[command(flatten)]
    house_rules: HouseRules,
    #[command(flatten)]
    conditions: Conditions,
    /// Roll this step again, and keep all that does not depend on it. `rooms.3` is one item. May be repeated
    #[arg(long, value_name = "STEP", conflicts_with = "dice")]
    reroll: Vec<String>,
    /// Ask each choice, and end with the command that makes the same again
    #[arg(short, long, conflicts_with_all = ["count", "reroll"])]
    interactive: bool,
    /// Keep the result in a new file, for `rollbook run` and `rollbook update`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "count")]
    save: Option<PathBuf>,
    #[command(flatten)]
    rolling: Rolling,
}

/// Roll dice, a table or any expression
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook roll 4d6kh3 -n 6
  rollbook roll '@race' --in fayetteville/character
  rollbook roll '2d6 + 1' --dice 3,4
  rollbook roll '4d6!kh3' --explain")]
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
    format: Option<Format>,
    /// Print each through a Jinja template of your own
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    template: Option<PathBuf>,
    /// Print each sheet as a stat block of a few lines
    #[arg(long, conflicts_with = "template")]
    compact: bool,
    #[command(flatten)]
    table: prompts::AtTheTable,
    /// Show the working: each die, row and choice, with the file and line of its rule
    #[arg(long)]
    explain: bool,
    /// How many threads share a long run. The output is the same for any number [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        if let Some(saved) = saved::open(&self.procedure) {
            return self.open(&saved?);
        }
        let (items, steps): (Vec<&String>, Vec<&String>) = self.reroll.iter().partition(|name| name.contains('.'));
        let request = steps.into_iter().fold(self.conditions.request(), Request::reroll);
        if self.save.is_some() || !items.is_empty() {
            return self.keep(request, &items);
        }
        bulk::prepare(self.rolling.count, self.rolling.threads);
        let rulebook = self.house_rules.load(&self.procedure)?;
        let job = rulebook.job(&request)?;
        // The process is about to end, and freeing the rules piece by piece would only delay that.
        std::mem::forget(rulebook);
        let (job, seed) = (std::mem::ManuallyDrop::new(job), self.rolling.seed()?);
        if !self.interactive {
            return self.rolling.print(&job, seed, false, None).map(drop);
        }
        let settings = self.rolling.print(&job, seed, true, None)?;
        match settings.and_then(|settings| self.command(seed, &settings)) {
            Some(command) => {
                tell(format_args!("\nTo make the same again:\n{}", rollbook::tooling::printable(&command)))
            }
            None => tell("\nNo `--set` can make this result again, so keep the sheet."),
        }
        Ok(())
    }

    /// Prints a saved result. The options are only tried out on it.
    fn open(&self, saved: &Saved) -> Result<()> {
        let Rolling { seed, count, table, .. } = &self.rolling;
        let is_misused =
            seed.is_some() || count.is_some() || self.save.is_some() || self.interactive || table.has_dice();
        let message =
            "a saved result takes no --seed, -n, --where, --save, --dice or -i; to change it, use `rollbook update`";
        ensure!(!is_misused && self.conditions.conditions.is_empty(), WrongCall(message.to_owned()));
        let update = self.reroll.iter().fold(Update::new().request(self.conditions.request()), Update::reroll);
        let resumed =
            saved.resume(&Disk, &saved::with_house_rules(update, &self.procedure, &self.house_rules.with)?)?;
        self.rolling.print(resumed.job(), saved.seed(), false, Some((&resumed, None))).map(drop)
    }

    /// Makes a result to be saved, or one of which some items are then made again.
    fn keep(&self, request: Request, items: &[&String]) -> Result<()> {
        ensure!(
            self.rolling.count.is_none(),
            WrongCall("an item can be made again only in a single result".to_owned())
        );
        let (path, seed) = (self.save.as_deref().unwrap_or(Path::new("result")), self.rolling.seed()?);
        // Said now, and not after every question has been answered.
        let taken = format!("`{}` is already there, and --save never overwrites; give another name", path.display());
        ensure!(self.save.is_none() || path.symlink_metadata().is_err(), WrongCall(taken));
        self.house_rules.load(&self.procedure)?;
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let house_rules =
            self.house_rules.with.iter().map(|file| saved::reference(path, file)).collect::<Result<Vec<_>>>()?;
        let blank = Saved::new(path, &saved::reference(path, &self.procedure)?, &house_rules, seed)?;
        let mut resumed = blank.resume(&Disk, &Update::new().request(request))?;
        if !items.is_empty() {
            let first = Saved::parse(path, &resumed.text(&resumed.session().run(0)?)?)?;
            resumed = first.resume(
                &Disk,
                &items.iter().copied().fold(Update::new().request(self.conditions.request()), Update::reroll),
            )?;
        }
        self.rolling.print(resumed.job(), seed, self.interactive, Some((&resumed, self.save.as_deref()))).map(drop)
    }

    /// This command with the player's decisions in place of the player, quoted for a shell.
    fn command(&self, seed: u64, settings: &[(String, String)]) -> Option<String> {
        let mut words = vec![format!("rollbook run {} --seed {seed}", quote(self.procedure.to_str()?)?)];
        for file in &self.house_rules.with {
            words.push(format!("--with {}", quote(file.to_str()?)?));
        }
        for condition in &self.conditions.conditions {
            words.push(format!("--where {}", quote(condition)?));
        }
        for (name, value) in self.conditions.set.iter().chain(settings) {
            words.push(format!("--set {}", quote(&format!("{name}={value}"))?));
        }
        Some(words.join(" "))
    }
}

impl Roll {
    pub fn execute(self) -> Result<()> {
        bulk::prepare(self.rolling.count, self.rolling.threads);
        self.rolling.print(&self.asked.job()?, self.rolling.seed()?, false, None).map(drop)
    }
}

/// What a player decided, as [`rollbook::Report::settings`] has it.
type Settings = Option<Vec<(String, String)>>;

/// The saved result that is being printed, and any new file that it is to go in.
type Kept<'k> = Option<(&'k Resumed, Option<&'k Path>)>;

impl Rolling {
    fn seed(&self) -> Result<u64> {
        let fresh = || rand::rngs::SysRng.try_next_u64().context("cannot get a random seed; give one with --seed");
        // Short enough to copy from a printed sheet.
        self.seed.map_or_else(|| Ok(fresh()? % 1_000_000_000), Ok)
    }

    fn print(&self, job: &Job, seed: u64, is_played: bool, kept: Kept) -> Result<Settings> {
        let mut printer = Printer::new(job, self.format.unwrap_or_default(), seed, self.count);
        if self.compact {
            let message = "`--compact` shortens a sheet, so it needs `rollbook run` and text, markdown or html";
            ensure!(job.has_sheet() && printer.wants_sheet(), WrongCall(message.to_owned()));
            printer = printer.compact();
        }
        if let Some(path) = &self.template {
            printer = printer.template(Template::load(&Disk, path, self.format)?);
        }
        let (mut buffer, mut settings, mut player) = (Vec::new(), None, self.table.player(is_played));
        printer.start(&mut buffer);
        if self.table.has_dice() || self.explain || is_played || kept.is_some() {
            let session = kept.map_or_else(|| job.session(seed), |(resumed, _)| resumed.session());
            settings =
                self.print_session(self.table.seat(session, &mut player, is_played), kept, &printer, &mut buffer)?;
        } else {
            Bulk { job, printer: &printer, seed, count: self.count.unwrap_or(1), threads: self.threads }
                .print(&mut buffer)?;
        }
        printer.end(&mut buffer);
        io::stdout().write_all(&buffer)?;
        io::stdout().flush()?;
        let shows_seed = is_played || (printer.wants_sheet() && self.template.is_none());
        if self.seed.is_none() && job.has_sheet() && !shows_seed && io::IsTerminal::is_terminal(&io::stderr()) {
            tell(format_args!("seed {seed}"));
        }
        Ok(settings)
    }

    /// One result after another, with its working if that is wanted. What is left in `buffer` is still to be printed.
    fn print_session(
        &self,
        mut session: Session,
        kept: Kept,
        printer: &Printer,
        buffer: &mut Vec<u8>,
    ) -> Result<Settings> {
        let is_text = self.template.is_none() && self.format.is_none_or(|format| format == Format::Text);
        let (mut settings, mut text) = (None, None);
        for item in 0..self.count.unwrap_or(1) {
            let report = session.run(item)?;
            report.started_over.iter().for_each(|refusal| prompts::tell_of_starting_over(refusal));
            saved::tell_warnings(&report.warnings);
            if let Some((resumed, Some(path))) = kept {
                text = Some((resumed.text(&report)?, path));
            }
            printer.item(buffer, item, report.value, report.sheet.as_ref())?;
            if self.explain {
                let working: String = report.working.iter().map(ToString::to_string).collect();
                match (is_text, report.sheet.is_some()) {
                    (true, true) => write!(buffer, "\n{:-<80}\n{working}", "WORKING ")?,
                    (true, false) => buffer.extend(working.bytes()),
                    (false, _) if self.count.is_some() => tell(format_args!("Number {}\n{working}", item + 1)),
                    (false, _) => tell(working.trim_end()),
                }
            }
            settings = report.settings;
            // With real dice, nothing is printed until it is known that their number was right.
            if !self.table.has_dice() && text.is_none() {
                io::stdout().write_all(&std::mem::take(buffer))?;
            }
        }
        session.finish()?;
        if let Some((text, path)) = text {
            whole_file::create(path, text.as_bytes()).with_context(|| format!("cannot write `{}`", path.display()))?;
        }
        Ok(settings)
    }
}
