//! Any bytes as a file, alone and as a house rule: no panic in loading, running or printing.
#![no_main]

use rollbook::{Error, Format, Memory, Printer, Request, Rulebook};

const BASE: &str = include_str!("../../fixtures/seeds/chance.toml");
const PART: &str = include_str!("../../fixtures/seeds/part.toml");

fn run(rulebook: &Rulebook) -> Result<(), Error> {
    let job = rulebook.job(&Request::new())?;
    let mut runner = job.runner(1);
    let (value, sheet) = runner.run_with_sheet(0)?;
    for format in [Format::Text, Format::Html, Format::Markdown, Format::Csv] {
        Printer::new(&job, format, 1, None).item(&mut Vec::new(), 0, value, sheet.as_ref())?;
    }
    rulebook.run_examples();
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = Memory::default().with("a.toml", bytes).with("base.toml", BASE).with("part.toml", PART);
    let changes = bytes.windows(4).any(|word| word == b"add." || word == b"nge.");
    let loaded = Rulebook::load_with(&files, if changes { "base.toml" } else { "a.toml" }, ["a.toml"]);
    if let Err(error) = loaded.and_then(|rulebook| run(&rulebook)) {
        assert!(!error.to_string().is_empty());
    }
});
