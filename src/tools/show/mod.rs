//! The rules as they stand after all layers, for a person to read, with the place that each change came from.

mod about;
mod amend;
mod export;
mod laid_out;
mod names;
mod steps;
mod table;
mod typed;
mod written;

pub use about::About;
pub use amend::{Amendment, including};
pub use export::TableFormat;
pub use laid_out::{Grid, GridCell, GridRow};
pub use names::{Named, Sort};

use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::problem::{Kind, Problem};
use crate::base::source::{Name, Sources, Span};
use crate::base::text::{self, printable};
use crate::load::rules::{Procedure, Table};
use crate::render::grid::align;

const ARROW: &str = "<-";

/// One procedure, with the texts that it was written in.
#[derive(Clone, Copy)]
struct View<'r> {
    procedure: &'r Procedure,
    sources: &'r Sources,
}

impl Rulebook {
    /// The steps, and a line for each table and function, of the procedure and of those that it calls.
    pub fn show(&self) -> String {
        let outlines = self.views().map(|(view, caller)| [caller.unwrap_or_default(), view.outline()].concat());
        outlines.collect::<Vec<_>>().join("\n")
    }

    /// The table, step and function that have a name. `@name` is only the table.
    pub fn show_named(&self, name: &str) -> Result<String, Error> {
        let mut shown: Vec<(String, String)> = Vec::new();
        for (view, caller) in self.views() {
            let found = view.named(name.trim());
            if !found.is_empty() && shown.iter().all(|(_, earlier)| *earlier != found) {
                shown.push((caller.unwrap_or_default(), found));
            }
        }
        if shown.is_empty() {
            return Err(Error::new([self.unknown(name.trim())], &self.program.sources));
        }
        Ok(shown.into_iter().map(|(caller, found)| caller + &found).collect::<Vec<_>>().join("\n"))
    }

    /// Each procedure, and if it is a called one, a line that says so.
    fn views(&self) -> impl Iterator<Item = (View<'_>, Option<String>)> {
        let (procedures, sources) = (&self.rules.procedures, &self.program.sources);
        procedures.iter().enumerate().map(move |(index, procedure)| {
            let call = procedures.iter().flat_map(|caller| &caller.calls).find(|(_, called)| *called == index);
            let caller = call.map(|(span, _)| {
                format!("In {}, called at {}:", sources.text(*span).trim_matches(['"', '\'']), sources.place(*span))
            });
            (View { procedure, sources }, caller.map(|line| lines([line, String::new()])))
        })
    }

    /// A table, whose `@` may be left out, with its procedure and its number in the program.
    fn find_table(&self, name: &str) -> Result<(View<'_>, &Table, u32), Error> {
        let name = name.trim().trim_start_matches('@');
        let mut tables = self.views().zip(&self.program.procedures).flat_map(|((view, _), compiled)| {
            view.procedure.tables.values().zip(compiled.first_table..).map(move |(table, at)| (view, table, at))
        });
        let found = tables.find(|(_, table, _)| text::same(&table.name.text, name));
        found.ok_or_else(|| Error::new([self.unknown(&format!("@{name}"))], &self.program.sources))
    }

    fn unknown(&self, name: &str) -> Problem {
        let procedures = || self.rules.procedures.iter();
        let tables = procedures().flat_map(|procedure| procedure.tables.keys()).map(String::as_str);
        let functions = procedures().flat_map(|procedure| procedure.functions.keys()).map(String::as_str);
        let steps = procedures().flat_map(|procedure| &procedure.steps).map(|step| step.name.text.as_str());
        let problem = match name.strip_prefix('@') {
            Some(table) => Problem::unknown("table", table, tables),
            None => Problem::unknown("table, step or function", name, tables.chain(steps).chain(functions)),
        };
        problem.of_kind(Kind::WrongCall)
    }
}

impl View<'_> {
    fn outline(self) -> String {
        let Procedure { title, description, files, tables, functions, .. } = self.procedure;
        let heading = [title, description].into_iter().flatten().map(|line| line.text.clone());
        let part = |name: &str, body: String| if body.is_empty() { body } else { format!("{name}\n{body}") };
        let parts = [
            lines(heading),
            part("Steps", self.steps(|_| true)),
            part("Tables", grid(tables.values().map(|table| self.table_summary(table)).collect())),
            part("Functions", grid(functions.values().map(|function| self.function_summary(function)).collect())),
            part(
                "Passed over, for lack of what they need",
                grid(
                    self.procedure
                        .passed_over
                        .iter()
                        .map(|name| vec![name.text.clone(), self.mark("from", name.span)])
                        .collect(),
                ),
            ),
            part("Files", grid(files.iter().map(|&file| vec![self.sources.get(file).name.to_string()]).collect())),
        ];
        paragraphs(parts)
    }

    fn named(self, name: &str) -> String {
        let is_named = |known: &Name| text::same(&known.text, name);
        let table_name = name.strip_prefix('@').unwrap_or(name);
        let tables = self.procedure.tables.values().filter(|table| text::same(&table.name.text, table_name));
        let mut parts: Vec<String> = tables.map(|table| self.table(table)).collect();

        let steps = self.procedure.steps.iter().map(|step| &step.name).chain(&self.procedure.removed);
        parts.extend(
            steps
                .into_iter()
                .find(|step| is_named(step))
                .map(|step| self.heading("Step", step) + &self.steps(is_named)),
        );
        let functions = self.procedure.functions.values().filter(|function| is_named(&function.name));
        parts.extend(
            functions.map(|function| self.heading("Function", &function.name) + &grid(self.function(function))),
        );
        paragraphs(parts)
    }

    fn heading(self, what: &str, name: &Name) -> String {
        lines([format!("{what} {name} ({})", self.sources.place(name.span))])
    }

    /// Points from a line to where it was changed.
    fn mark(self, what: &str, span: Span) -> String {
        format!("{ARROW} {what} {}", self.sources.place(span))
    }

    fn removals<'n>(self, names: impl Iterator<Item = &'n Name>) -> String {
        grid(names.map(|name| vec![format!("({name})"), self.mark("removed at", name.span)]).collect())
    }

    /// The mark for a name that a house rule brought in, if this is one.
    fn added(self, name: &Name) -> Option<String> {
        let later = &self.procedure.files[self.procedure.base_files..];
        later.contains(&name.span.source).then(|| self.mark("added at", name.span))
    }
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect()
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Rows in columns. Those with a mark get a star in the margin too, since the mark may be far to the right.
fn grid(mut rows: Vec<Vec<String>>) -> String {
    rows.iter_mut().flatten().for_each(|cell| *cell = printable(cell).into_owned());
    align(&mut rows);
    let margin = |row: &[String]| if row.iter().any(|cell| cell.starts_with(ARROW)) { '*' } else { ' ' };
    lines(rows.into_iter().map(|row| format!("{} {}", margin(&row), row.join("  "))))
}
