//! The other commands, which have no peer, on a small input and on a large one.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::timing::{each, written};
use crate::{compare, launches, process, wanted};

pub const FOLDER: &str = "tests/benchmark/target/scratch";

fn write_inputs() -> Result<()> {
    let write = |name: &str, text: String| fs::write(format!("{FOLDER}/{name}"), text);
    let table =
        |rows: u32| (1..=rows).fold(format!("d{rows},Result\n"), |text, row| text + &format!("{row},Row {row}\n"));
    let call = |n| format!("[[steps]]\nname = 'character_{n}'\ncall = 'campaign/character'\n");
    fs::create_dir_all(FOLDER)?;
    write("small.toml", "include = ['campaign/character']".into())?;
    // Each call is compiled on its own, so this has ten times the tables and steps.
    write("large.toml", (1..=10).map(call).collect())?;
    write("rule.toml", "include = ['adnd/character']\nchange.steps.starting_gold.value = 'original + 10'".into())?;
    write("small.csv", table(20))?;
    Ok(write("large.csv", table(100_000))?)
}

/// The best of three, in seconds.
fn time(line: &str) -> Result<f64> {
    let mut command = process("ROLLBOOK", &line.split(' ').collect::<Vec<_>>())?;
    command.current_dir(FOLDER).stderr(Stdio::null());
    (0..3).try_fold(f64::MAX, |best, _| {
        let start = Instant::now();
        ensure!(command.status()?.success(), "rollbook {line} failed");
        Ok(best.min(start.elapsed().as_secs_f64()))
    })
}

/// An update of a saved 9th-level character, beside making one.
pub fn time_update() -> Result<()> {
    let (first, copy) = (format!("{FOLDER}/ninth"), format!("{FOLDER}/updated"));
    let run = ["run", "campaign/character", "--seed", "1", "--set", "level=9"];
    fs::create_dir_all(FOLDER)?;
    _ = fs::remove_file(&first);
    ensure!(process("ROLLBOOK", &run)?.args(["--save", &first]).status()?.success(), "cannot save {first}");
    let mut update = process("ROLLBOOK", &["update", &copy, "--add", "experience=1500"])?;
    let updates = each(|| assert!(fs::copy(&first, &copy).is_ok() && update.status().unwrap().success()));
    compare("update", 0.5, updates, vec![("a run", launches(process("ROLLBOOK", &run)?))]);
    Ok(())
}

pub fn time_all() -> Result<()> {
    write_inputs()?;
    let formats = ["text", "markdown", "html", "json", "jsonl", "csv"];
    let runs = formats.map(|format| format!("run #.toml --seed 1 -n 1000 --threads 1 --format {format}"));
    let others = [
        "run #.toml --explain",
        "check #.toml",
        "test #.toml --update",
        "diff #.toml --with rule.toml",
        "import #.csv",
    ];
    for line in runs.iter().map(String::as_str).chain(others).filter(|line| wanted(line)) {
        let (small, large) = (time(&line.replace('#', "small"))?, time(&line.replace('#', "large"))?);
        println!("{line:58} small {:>10}   large {:>10}", written(small), written(large));
    }
    Ok(())
}
