//! Printing results: sheets for people, and data for programs.

mod layout;
mod text;
mod words;

use crate::api::{Job, ValueRef};
use crate::common::diagnostic::Error;
use crate::common::text::printable;
use crate::run::Sheet;
use layout::{Page, StatBlock};

/// A way to print results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A sheet of 80 columns.
    #[default]
    Text,
    /// One JSON value, or an array of several.
    Json,
    /// One JSON value a line.
    Jsonl,
}

/// A format for people, which draws what [`layout`] has arranged. A stamp says how to make the same again.
trait Document: Default {
    /// The head of a numbered list of stat blocks.
    fn roster(&mut self, title: &str, stamp: &str);
    fn pages(&mut self, pages: &[Page], stamp: &str);
    fn stat_block(&mut self, block: &StatBlock, number: Option<u64>);
    fn footer(&mut self, stamp: &str);
    /// What separates two results.
    fn gap(&mut self);
    fn finish(self) -> String;
}

/// Prints the results of one job. Each result is printed on its own, so threads can share the work.
pub struct Printer {
    format: Format,
    seed: u64,
    /// How many results there will be, if a number was asked for.
    count: Option<u64>,
    title: String,
    /// Whether the results are stat blocks under one heading.
    is_roster: bool,
}

impl Printer {
    /// A printer for `count` results, or for a single one that is not part of a list.
    pub fn new(job: &Job, format: Format, seed: u64, count: Option<u64>) -> Self {
        let procedure = job.program.procedures.first().filter(|_| job.has_sheet());
        let title = printable(procedure.and_then(|procedure| procedure.title.as_deref()).unwrap_or_default()).into();
        let is_roster = count.is_some() && procedure.is_some_and(|procedure| procedure.compact);
        Self { format, seed, count, title, is_roster }
    }

    /// Whether [`Printer::item`] needs the sheet as well as the value.
    pub fn wants_sheet(&self) -> bool {
        self.format == Format::Text
    }

    /// What comes before the first result.
    pub fn start(&self, output: &mut Vec<u8>) {
        if self.format == Format::Json && self.count.is_some() {
            output.push(b'[');
        } else if self.format == Format::Text && self.is_roster {
            let mut document = text::Text::default();
            document.roster(&self.title, &format!("Seed {}", self.seed));
            output.extend(document.finish().bytes());
        }
    }

    /// One result, by its number from 0.
    pub fn item(&self, output: &mut Vec<u8>, item: u64, value: ValueRef, sheet: Option<&Sheet>) -> Result<(), Error> {
        // Writing to memory cannot fail.
        match self.format {
            Format::Text => match sheet {
                Some(sheet) => return Ok(output.extend(self.sheet::<text::Text>(item, sheet).bytes())),
                None => output.extend(printable(&value.to_string()).bytes()),
            },
            Format::Jsonl => _ = serde_json::to_writer(&mut *output, &value),
            Format::Json => {
                if self.count.is_some() {
                    output.extend_from_slice(if item == 0 { b"\n" } else { b",\n" });
                }
                _ = serde_json::to_writer_pretty(&mut *output, &value);
                return Ok(());
            }
        }
        output.push(b'\n');
        Ok(())
    }

    fn sheet<D: Document>(&self, item: u64, sheet: &Sheet) -> String {
        let (mut document, number) = (D::default(), self.count.map(|_| item + 1));
        if item > 0 || self.is_roster {
            document.gap();
        }
        if !sheet.compact {
            let number = number.map(|number| format!(", number {number}")).unwrap_or_default();
            document.pages(&layout::pages(sheet), &format!("Seed {}{number}", self.seed));
        } else {
            document.stat_block(&StatBlock::new(sheet), number);
            if !self.is_roster {
                document.footer(&format!("Seed {}", self.seed));
            }
        }
        document.finish()
    }

    /// What comes after the last result.
    pub fn end(&self, output: &mut Vec<u8>) {
        if self.format == Format::Json {
            output.extend_from_slice(if self.count.is_some() { b"\n]\n" } else { b"\n" });
        }
    }
}
