//! A table cell by cell, for a program that draws it and lets it be changed.

use serde::Serialize;

use super::table::{cells_of, is_weighted, keys, range};
use super::{View, typed};
use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::source::Span;
use crate::language::Expression;
use crate::load::rules::{RowKey, Table};
use crate::render::chart::figures::short_percent;
use crate::tools::import::exact;
use crate::tools::outline::Chances;

/// A table as it stands after all house rules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Grid {
    /// Without its `@`.
    pub name: String,
    /// One line about it.
    pub description: Option<String>,
    /// The file and line where it is defined.
    pub place: String,
    /// The names of the keys, and then of the cells.
    pub header: Vec<String>,
    /// How many of those are keys.
    pub keys: usize,
    /// The rows, then `otherwise`, then the rolls that are rolled again.
    pub rows: Vec<GridRow>,
}

/// One row of a [`Grid`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GridRow {
    /// The keys and then the cells. Where there are fewer than the header has, the last stands for the rest.
    pub cells: Vec<GridCell>,
    /// As a percentage, if the table is rolled and its chances can be counted.
    pub chance: Option<String>,
    /// Whether a house rule keeps it from being rolled or chosen.
    pub is_banned: bool,
}

/// One key or cell of a [`Grid`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct GridCell {
    /// As a book would print it.
    pub words: String,
    /// What an [`Amendment`](super::Amendment) would have to say to leave it as it is. None if it cannot be changed.
    pub typed: Option<String>,
    /// The file that it comes from, if that is not the table's own.
    pub changed_in: Option<String>,
}

impl Rulebook {
    /// One table with the chance of each row. The `@` of its name may be left out.
    pub fn grid(&self, name: &str) -> Result<Grid, Error> {
        let (view, table, at) = self.find_table(name)?;
        let mut chances = Chances::new(&self.program).of(table, self.program.table(at)).into_iter().flatten();
        let (is_weighted, key_count) = (is_weighted(table), table.match_keys.len().max(1));
        let plain = |words: &str| GridCell { words: words.to_owned(), ..GridCell::default() };
        let mut rows = Vec::new();
        for (number, row) in (1..).zip(&table.rows) {
            let key = |(at, words): (usize, String)| GridCell {
                typed: match &row.key {
                    RowKey::Range(_) => Some(words.clone()),
                    RowKey::Weight(_) => is_weighted.then(|| words.clone()),
                    RowKey::Match(patterns) => Some(typed::words(&typed::pattern(&patterns[at]))),
                    RowKey::Name(_) => None,
                },
                changed_in: view.changed_in(table, row.span),
                words,
            };
            let keys = keys(table, row, number, is_weighted).into_iter().enumerate().map(key);
            let chance = chances.next().map(|chance| short_percent(chance.share, 2));
            let cells = keys.chain(view.grid_cells(table, &row.cell)).collect();
            rows.push(GridRow { cells, chance, is_banned: row.banned.is_some() });
        }
        let mut push = |cells| rows.push(GridRow { cells, chance: None, is_banned: false });
        if let Some(cell) = &table.otherwise {
            let keys = (0..key_count).map(|at| plain(if at == 0 { exact::OTHERWISE } else { "" }));
            push(keys.chain(view.grid_cells(table, cell)).collect());
        }
        table.reroll.iter().for_each(|(numbers, _)| push(vec![plain(&range(numbers, table)), plain(exact::REROLL)]));
        Ok(Grid {
            name: table.name.text.clone(),
            description: table.description.as_ref().map(|line| line.text.clone()),
            place: view.sources.place(table.name.span),
            header: view.column_names(table, is_weighted),
            keys: key_count,
            rows,
        })
    }
}

impl View<'_> {
    fn changed_in(self, table: &Table, span: Span) -> Option<String> {
        (span.source != table.name.span.source).then(|| self.sources.get(span.source).name.to_string())
    }

    fn grid_cells(self, table: &Table, row: &Expression) -> Vec<GridCell> {
        let cell = |cell: &Expression| GridCell {
            words: typed::with_again(table, self.cell(cell)),
            typed: Some(typed::words(&self.toml(table, cell))),
            changed_in: self.changed_in(table, cell.span),
        };
        cells_of(table, row).iter().map(cell).collect()
    }
}
