//! Features that have no peer, through the command and the library, at a usual size and at ten times that.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use rollbook::{Answer, Disk, Format, Import, Player, Printer, Question, Request, Rulebook, Saved, Update};

use crate::commands::FOLDER;
use crate::timing::written;
use crate::{process, wanted};

/// What is done with a feature's file.
#[derive(Clone, Copy)]
enum Use {
    Run(u64),
    Save,
    /// After so many updates for each unit of size.
    Update(usize),
    Answer,
    Dice,
    OddsBy,
    Import(&'static str),
}

/// A name, the usual size, a use, and the file for a size.
type Feature = (&'static str, usize, Use, fn(usize) -> String);

const FEATURES: [Feature; 12] = [
    ("save characters", 6, Use::Save, company),
    ("update one of them", 6, Use::Update(0), company),
    ("update after log entries", 50, Use::Update(1), |_| company(1)),
    ("answer questions", 30, Use::Answer, |size| steps(size, "choose = ['Left', 'Right']")),
    ("give real dice", 20, Use::Dice, |size| steps(size, "value = 'd6'")),
    ("300 sheets at a level", 2, Use::Run(300), |level| {
        format!("[[steps]]\nname = 'hero'\ncall = 'adnd/character'\nset.level = {level}")
    }),
    ("1,000 runs of a block's rounds", 20, Use::Run(1000), |rounds| {
        let find = "{ name = 'find', value = '2d6', add.gold = '{find}' }";
        let trips = format!("{{ name = 'trips', for = 'n in range(1, {rounds})', steps = [{find}] }}");
        format!("steps = [{{ name = 'gold', value = 0 }}, {trips}]")
    }),
    ("like, of names", 3, Use::Run(1), |names| {
        format!("include = ['adnd/character']\n[add.like]\n{}", lines(names, |n| format!("'Witch {n}' = 'Magic-User'")))
    }),
    ("ban, of rows", 10, Use::Run(1), |banned| {
        let [banned, rows] = [banned, 100 * banned].map(|count| lines(count, |n| format!("'Row {n}',")));
        format!("change.ban = [{banned}]\ntables.find.rows = [{rows}]\n{}", steps(1, "value = '@find'"))
    }),
    ("odds by values of a step", 4, Use::OddsBy, |values| {
        format!("[[steps]]\nname = 'level'\nchoose = 'range(1, {values})'\n{}", steps(1, "value = '(level)d8'"))
    }),
    ("import HTML rows", 1000, Use::Import("html"), |rows| {
        let cells = lines(rows, |n| format!("<tr><td>{n}<td>Row {n}"));
        format!("<table><tr><th>d{rows}<th>Result\n{cells}</table>")
    }),
    ("import Foundry rows", 1000, Use::Import("json"), |rows| {
        let results = lines(rows, |n| format!(r#"{{"type": "text", "text": "Row {n}", "range": [{n}, {n}]}},"#));
        format!(r#"{{"name": "Finds", "formula": "1d{rows}", "results": [{}]}}"#, results.trim_end_matches([',', '\n']))
    }),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn steps(count: usize, body: &str) -> String {
    lines(count, |n| format!("[[steps]]\nname = 'step_{n}'\n{body}"))
}

fn company(size: usize) -> String {
    format!("[[steps]]\nname = 'members'\nfor = 'n in range(1, {size})'\ncall = 'campaign/character'")
}

/// Takes the first option, and rolls only ones.
struct Plain;

impl Player for Plain {
    fn answer(&mut self, question: &Question) -> Answer {
        if question.options.is_empty() { Answer::Faces(vec![1]) } else { Answer::Option(0) }
    }
}

/// The new text of a saved file.
fn updated(saved: &Saved, update: &Update) -> Result<String> {
    let resumed = saved.resume(&Disk, update)?;
    Ok(resumed.text(&resumed.session().run(0)?)?)
}

impl Use {
    fn line(self, file: &str) -> String {
        match self {
            Use::Run(count) => format!("run {file} --seed 1 -n {count} --threads 1"),
            Use::Save => format!("run {file} --seed 1 --save kept.toml"),
            Use::Update(_) => "update kept.toml --add members.1.experience=10".to_owned(),
            Use::Answer => format!("run {file} --seed 1 --interactive"),
            Use::Dice => format!("run {file} --seed 1 --dice ask"),
            Use::OddsBy => format!("odds step_1 --in {file} --by level"),
            Use::Import(_) => format!("import {file}"),
        }
    }

    /// What the command does, less its printing of anything but a run.
    fn in_library(self, file: &str) -> Result<()> {
        let (path, kept) = (format!("{FOLDER}/{file}"), format!("{FOLDER}/kept.toml"));
        let job = || anyhow::Ok(Rulebook::load(&path)?.job(&Request::new())?);
        match self {
            Use::Run(count) => {
                let (job, mut output) = (job()?, Vec::new());
                let (mut runner, printer) = (job.runner(1), Printer::new(&job, Format::Text, 1, Some(count)));
                for item in 0..count {
                    let (value, sheet) = runner.run_with_sheet(item)?;
                    printer.item(&mut output, item, value, sheet.as_ref())?;
                    output.clear();
                }
            }
            Use::Save => _ = updated(&Saved::new(kept, file, &[], 1)?, &Update::new())?,
            Use::Update(_) => _ = updated(&Saved::parse(&kept, &fs::read_to_string(&kept)?)?, &experience())?,
            Use::Answer => _ = job()?.session(1).player(&mut Plain).run(0)?,
            Use::Dice => _ = job()?.session(1).asking_for_dice().player(&mut Plain).run(0)?,
            Use::OddsBy => {
                _ = Rulebook::load(&path)?.odds_by(&Request::new().expression("step_1"), "level", &[], |_| {})?
            }
            Use::Import(_) => {
                ensure!(Import::read(file, &fs::read(&path)?, None)?.faults.is_none(), "{file} has faults")
            }
        }
        Ok(())
    }
}

fn experience() -> Update {
    Update::new().adding("members.1.experience", 10)
}

/// The best of five in seconds, through the command and through the library.
fn time((_, _, used, text): Feature, size: usize) -> Result<[f64; 2]> {
    let file = format!("feature.{}", if let Use::Import(ending) = used { ending } else { "toml" });
    let (kept, answers) = (format!("{FOLDER}/kept.toml"), format!("{FOLDER}/answers"));
    fs::write(format!("{FOLDER}/{file}"), text(size))?;
    fs::write(&answers, "1\n".repeat(size))?;
    let mut saved = None;
    if let Use::Update(earlier) = used {
        let first = updated(&Saved::new(&kept, &file, &[], 1)?, &Update::new())?;
        let later = |text: String, _| updated(&Saved::parse(&kept, &text)?, &experience());
        saved = Some((0..earlier * size).try_fold(first, later)?);
    }
    let line = used.line(&file);
    let in_command = || {
        let mut command = process("ROLLBOOK", &Vec::from_iter(line.split(' ')))?;
        command.current_dir(FOLDER).stdin(File::open(&answers)?).stderr(Stdio::null());
        ensure!(command.status()?.success(), "rollbook {line} failed");
        Ok(())
    };
    let best = |work: &dyn Fn() -> Result<()>| {
        (0..5).try_fold(f64::MAX, |best, _| {
            _ = fs::remove_file(&kept);
            saved.iter().try_for_each(|text| fs::write(&kept, text))?;
            let start = Instant::now();
            work().map(|()| best.min(start.elapsed().as_secs_f64()))
        })
    };
    Ok([best(&in_command)?, best(&|| used.in_library(&file))?])
}

pub fn time_all() -> Result<()> {
    fs::create_dir_all(FOLDER)?;
    for feature @ (name, size, ..) in FEATURES.into_iter().filter(|(name, ..)| wanted(&format!("feature {name}"))) {
        let [usual, large] = [time(feature, size)?, time(feature, 10 * size)?].map(|times| times.map(written));
        println!(
            "{name:32} {size:>5}   command {:>10} {:>10}   library {:>10} {:>10}",
            usual[0], large[0], usual[1], large[1]
        );
    }
    Ok(())
}
