//! Printing results: sheets for people, and data for programs.

mod text;

use crate::api::{Job, ValueRef};
use crate::common::diagnostic::Error;
use crate::run::Sheet;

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

/// Prints the results of one job. Each result is printed on its own, so threads can share the work.
pub struct Printer {
    format: Format,
    seed: u64,
    /// How many results there will be, if a number was asked for.
    count: Option<u64>,
}

impl Printer {
    /// A printer for `count` results, or for a single one that is not part of a list.
    pub fn new(_job: &Job, format: Format, seed: u64, count: Option<u64>) -> Self {
        Self { format, seed, count }
    }

    /// Whether [`Printer::item`] needs the sheet as well as the value.
    pub fn wants_sheet(&self) -> bool {
        self.format == Format::Text
    }

    /// What comes before the first result.
    pub fn start(&self, output: &mut Vec<u8>) {
        if self.format == Format::Json && self.count.is_some() {
            output.push(b'[');
        }
    }

    /// One result, by its number from 0.
    pub fn item(&self, output: &mut Vec<u8>, item: u64, value: ValueRef, sheet: Option<&Sheet>) -> Result<(), Error> {
        // Writing to memory cannot fail.
        match self.format {
            Format::Text => text::write(output, value, sheet, self.seed, item),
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

    /// What comes after the last result.
    pub fn end(&self, output: &mut Vec<u8>) {
        if self.format == Format::Json {
            output.extend_from_slice(if self.count.is_some() { b"\n]\n" } else { b"\n" });
        }
    }
}
