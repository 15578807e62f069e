//! Documents laid over one another: each table, function and step as it stands after all house rules.

mod again;
mod ban;
mod calls;
mod cells;
mod coverage;
mod faces;
mod lacking;
mod layer;
mod like;
mod original;
mod row;
mod steps;
mod table;
mod table_change;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use faces::faces;
pub use row::{Pattern, Row, RowKey};
pub use table::{Kind as TableKind, Table};

use crate::base::source::{Name, Span};
use crate::language::{Expression, Form};
use crate::load::document::{Example, Function, Sheet, Step, StepKey};

/// One procedure with its own names.
#[derive(Clone, Debug, Default)]
pub struct Procedure {
    /// The files that made it, in the order applied.
    pub files: Vec<u32>,
    /// How many of them it takes to make a whole procedure. The rest are house rules on that.
    pub base_files: usize,
    pub title: Option<Name>,
    pub description: Option<Name>,
    pub tables: IndexMap<String, Table, FxBuildHasher>,
    pub functions: IndexMap<String, Function, FxBuildHasher>,
    pub steps: Vec<Step>,
    /// Steps that a house rule took out, each where it did so.
    pub removed: Vec<Name>,
    /// The other changes to its steps, in the order applied.
    pub changed_steps: Vec<Step>,
    /// Each with the line that bans it.
    pub bans: Vec<(Name, Span)>,
    /// New steps and changes that are for what the procedure lacks.
    pub passed_over: Vec<Name>,
    /// Where the tables and functions are named that read what it lacks. They are mistakes only if they are used.
    pub idle: Vec<Span>,
    /// By name in lower case.
    pub labels: IndexMap<String, String, FxBuildHasher>,
    pub sheet: Sheet,
    /// For the `call` key at each place, the procedure that it runs.
    pub calls: Vec<(Span, usize)>,
}

/// The procedure that was asked for, then those that it calls.
#[derive(Clone, Debug)]
pub struct Rules {
    pub procedures: Vec<Procedure>,
    pub examples: Vec<Example>,
    /// Files with further examples, which have not been parsed.
    pub example_files: Vec<u32>,
    /// The bundled procedure that these rules change, if any: its name, and what to load to have it alone.
    pub base: Option<(String, std::path::PathBuf)>,
}

impl Procedure {
    /// The places of the table that an expression is, or of all that it can choose among.
    pub fn tables_named_by(&self, expression: &Expression) -> Vec<usize> {
        match (&expression.form, expression.chosen_table()) {
            (Form::Table(name), _) => Vec::from_iter(self.tables.get_index_of(name)),
            (_, Some((prefix, _))) => {
                // Only the copies that `again` makes have a space.
                let fits = |name: &str| name.len() > prefix.len() && name.starts_with(prefix) && !name.contains(' ');
                self.tables.keys().enumerate().filter(|(_, name)| fits(name)).map(|(at, _)| at).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The positions of a step and of all that are within it.
    pub fn extent(&self, at: usize) -> std::ops::Range<usize> {
        let mut blocks = vec![&self.steps[at].name.text];

        let mut end = at + 1;
        while let Some(step) =
            self.steps.get(end).filter(|step| step.block.as_ref().is_some_and(|block| blocks.contains(&&block.text)))
        {
            blocks.extend(step.has(StepKey::Steps).then_some(&step.name.text));
            end += 1;
        }
        at..end
    }

    /// The blocks that a step is in, innermost first.
    pub fn blocks_of<'p>(&'p self, step: &'p Step) -> impl Iterator<Item = (usize, &'p Step)> {
        let outer = |step: &Step| self.position(&step.block.as_ref()?.text).map(|at| (at, &self.steps[at]));
        std::iter::successors(outer(step), move |(_, block)| outer(block))
    }

    pub fn position(&self, step: &str) -> Option<usize> {
        let step = crate::language::composed(step);
        self.steps.iter().position(|known| known.name.text == step)
    }
}
