//! Printing the results of a job in one format, piece by piece.

use super::Template;
use super::html::Html;
use super::markdown::Markdown;
use super::medium::{Batch, Piece};
use super::text::Text;
use crate::api::Job;
use crate::base::diagnostic::Error;
use crate::base::text::printable;
use crate::render::contents::Sheet;
use crate::render::csv::{Columns, Dialect};
use crate::value::ValueRef;

/// A way to print results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "command", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// A sheet of 80 columns.
    #[default]
    Text,
    /// A sheet for notes.
    #[cfg_attr(feature = "command", value(alias = "md"))]
    Markdown,
    /// One self-contained page, for the screen and for paper.
    Html,
    /// One JSON value, or an array of several.
    Json,
    /// One JSON value a line.
    Jsonl,
    /// A header, and a row for each result.
    Csv,
    /// CSV as Excel needs it, to keep accents and to read `5-8` as text.
    Excel,
}

/// Prints the results of one job. Each result is printed on its own, so threads can share the work.
pub struct Printer {
    batch: Batch,
    method: Method,
}

enum Method {
    Sheet(fn(&Batch, &mut Vec<u8>, Piece)),
    Json,
    Jsonl,
    Csv(Columns),
    /// Boxed, so that a program that uses no template is built without their engine.
    Template {
        wants_sheet: bool,
        render: Box<Render>,
    },
}

type Render = dyn Fn(&mut Vec<u8>, &Batch, u64, ValueRef, Option<&Sheet>) -> Result<(), Error> + Send + Sync;

impl Printer {
    /// A printer for `count` results, or for a single one that is not part of a list.
    pub fn new(job: &Job, format: Format, seed: u64, count: Option<u64>) -> Self {
        let procedure = job.program.procedures.first().filter(|_| job.has_sheet());
        let title = printable(procedure.and_then(|procedure| procedure.title.as_deref()).unwrap_or_default()).into();
        let method = match format {
            Format::Text => Method::Sheet(Batch::draw::<Text>),
            Format::Markdown => Method::Sheet(Batch::draw::<Markdown>),
            Format::Html => Method::Sheet(Batch::draw::<Html>),
            Format::Json => Method::Json,
            Format::Jsonl => Method::Jsonl,
            Format::Csv => Method::Csv(Columns::new(job, Dialect::Plain)),
            Format::Excel => Method::Csv(Columns::new(job, Dialect::Excel)),
        };
        let compact = procedure.is_some_and(|procedure| procedure.compact);
        Self { batch: Batch { seed, count, title, compact, names_steps: false }, method }
    }

    /// In HTML, gives each entry a `data-step` and a `data-label`, and each sheet the `data-within` that the names of
    /// its steps start with.
    pub fn naming_steps(mut self) -> Self {
        self.batch.names_steps = true;
        self
    }

    /// Prints each sheet as a stat block, whether or not its procedure asks for that.
    pub fn compact(mut self) -> Self {
        self.batch.compact = true;
        self
    }

    /// Prints each result through a template, in place of the format.
    pub fn template(self, template: Template) -> Self {
        let wants_sheet = template.wants_sheet();
        let render: Box<Render> =
            Box::new(move |output, batch, item, value, sheet| template.render(output, batch, item, value, sheet));
        Self { method: Method::Template { wants_sheet, render }, ..self }
    }

    /// Whether [`Printer::item`] needs the sheet as well as the value.
    pub fn wants_sheet(&self) -> bool {
        match &self.method {
            Method::Sheet(_) => true,
            Method::Template { wants_sheet, .. } => *wants_sheet,
            Method::Json | Method::Jsonl | Method::Csv(_) => false,
        }
    }

    /// What comes before the first result.
    pub fn start(&self, output: &mut Vec<u8>) {
        match &self.method {
            Method::Sheet(draw) => draw(&self.batch, output, Piece::Start),
            Method::Json if self.batch.count.is_some() => output.push(b'['),
            Method::Csv(columns) => columns.header(output),
            _ => {}
        }
    }

    /// One result, by its number from 0.
    pub fn item(&self, output: &mut Vec<u8>, item: u64, value: ValueRef, sheet: Option<&Sheet>) -> Result<(), Error> {
        // Writing to memory cannot fail.
        match &self.method {
            Method::Sheet(draw) => draw(&self.batch, output, Piece::Item(item, value, sheet)),
            Method::Jsonl => {
                value.write_json(output);
                output.push(b'\n');
            }
            Method::Json => {
                if self.batch.count.is_some() {
                    output.extend_from_slice(if item == 0 { b"\n" } else { b",\n" });
                }
                _ = serde_json::to_writer_pretty(&mut *output, &value);
            }
            Method::Csv(columns) => columns.row(output, value)?,
            Method::Template { render, .. } => render(output, &self.batch, item, value, sheet)?,
        }
        Ok(())
    }

    /// What comes after the last result.
    pub fn end(&self, output: &mut Vec<u8>) {
        match &self.method {
            Method::Sheet(draw) => draw(&self.batch, output, Piece::End),
            Method::Json => output.extend_from_slice(if self.batch.count.is_some() { b"\n]\n" } else { b"\n" }),
            _ => {}
        }
    }
}
