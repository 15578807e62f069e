//! A table, laid out as a book would have it.

use super::{View, grid, lines};
use crate::base::number::Number;
use crate::base::number_set::NumberSet;
use crate::base::source::Span;
use crate::base::text;
use crate::language::range::Range;
use crate::language::{Expression, Form};
use crate::load::rules::{Pattern, Row, RowKey, Table, TableKind};

impl View<'_> {
    pub(super) fn table_summary(self, table: &Table) -> Vec<String> {
        let changes = self.places_of_changes(table).into_iter().map(|span| self.mark("changed at", span));
        let facts = [format!("@{}", table.name), self.how(table), text::count(table.rows.len(), "row")];
        facts.into_iter().chain(self.added(&table.name)).chain(changes).collect()
    }

    /// What picks a row.
    pub(super) fn how(self, table: &Table) -> String {
        match (&table.roll, table.kind) {
            (Some(roll), _) => self.one_line(roll.written),
            (None, TableKind::List) => "list".to_owned(),
            (None, _) => "lookup".to_owned(),
        }
    }

    pub(super) fn table(self, table: &Table) -> String {
        let is_weighted = is_weighted(table);
        let mut rows = vec![self.header(table, is_weighted)];
        for (number, row) in (1..).zip(&table.rows) {
            rows.push(
                [keys(table, row, number, is_weighted), self.cells(table, &row.cell), self.row_marks(table, row)]
                    .concat(),
            );
        }
        for (numbers, span) in &table.reroll {
            rows.push(
                [range(numbers, table), "(roll again)".to_owned()]
                    .into_iter()
                    .chain(self.change(table, *span))
                    .collect(),
            );
        }
        if let Some(cell) = &table.otherwise {
            let mut keys = vec!["(otherwise)".to_owned()];
            keys.resize(table.match_keys.len().max(1), String::new());
            rows.push([keys, self.cells(table, cell), self.change(table, cell.span).into_iter().collect()].concat());
        }
        let description = table.description.iter().map(|line| line.text.clone());
        let key = table.key.iter().map(|key| format!("Cells read the roll or key as `{key}`."));
        let changes =
            self.places_of_changes(table).into_iter().map(|span| format!("Changed at {}", self.sources.place(span)));
        self.heading("Table", &table.name)
            + &lines(description.chain(key).chain(changes))
            + &grid(rows)
            + &self.removals(table.removed.iter())
    }

    /// One for each line, which may ban many names.
    fn places_of_changes(self, table: &Table) -> Vec<Span> {
        let mut changes = table.changes.clone();
        changes.dedup_by_key(|span| self.sources.place(*span));
        changes
    }

    /// The names of the keys, and then of the cells.
    pub(super) fn column_names(self, table: &Table, is_weighted: bool) -> Vec<String> {
        let mut header = match (&table.roll, table.kind) {
            (Some(roll), _) => vec![self.one_line(roll.written)],
            (None, TableKind::Match) => table.match_keys.iter().map(|key| key.text.clone()).collect(),
            (None, TableKind::List) => vec![if is_weighted { "weight" } else { "row" }.to_owned()],
            (None, TableKind::Keyed) => vec!["key".to_owned()],
        };
        header.extend(table.columns.iter().map(|column| column.text.clone()));
        header.extend(table.columns.is_empty().then(|| "result".to_owned()));
        header
    }

    fn header(self, table: &Table, is_weighted: bool) -> Vec<String> {
        let mut header = self.column_names(table, is_weighted);
        let die = table.roll.iter().map(|roll| ("die changed".to_owned(), roll.written));
        let columns = table.columns.iter().map(|column| (format!("{column} added"), column.span));
        let changed = die.chain(columns).filter(|(_, span)| self.change(table, *span).is_some());
        header.extend(changed.map(|(what, span)| self.mark(&format!("{what} at"), span)));
        header
    }

    fn cells(self, table: &Table, row: &Expression) -> Vec<String> {
        cells_of(table, row).iter().map(|cell| self.cell(cell)).collect()
    }

    /// The mark for a part of a table that was written in another file than the table itself.
    fn change(self, table: &Table, span: Span) -> Option<String> {
        (span.source != table.name.span.source).then(|| self.mark("from", span))
    }

    /// One mark for a row that is all new, or else one for each cell that is.
    fn row_marks(self, table: &Table, row: &Row) -> Vec<String> {
        if let Some(ban) = row.banned {
            return vec![self.mark("banned at", ban)];
        }
        let whole = self
            .change(table, row.span)
            .or_else(|| self.change(table, row.cell.span))
            .or_else(|| row.changed.then(|| self.mark("from", row.span)));
        let (Form::List(cells), false) = (&row.cell.form, table.columns.is_empty()) else {
            return Vec::from_iter(whole);
        };
        let line = |span: Span| (span.source, self.sources.get(span.source).line(span.start as usize));
        // What an added column starts with is marked once, in the header.
        let own = || table.columns.iter().zip(cells).filter(|(column, cell)| line(column.span) != line(cell.span));
        if whole.is_none() || own().all(|(_, cell)| cell.span.source == row.span.source) {
            return Vec::from_iter(whole);
        }
        let changed = own().filter(|(_, cell)| self.change(table, cell.span).is_some());
        let marks: Vec<String> =
            changed.map(|(column, cell)| self.mark(&format!("{column} from"), cell.span)).collect();
        if marks.is_empty() { Vec::from_iter(whole) } else { marks }
    }
}

/// A cell for each column, or one that gives the whole row.
pub(super) fn cells_of<'e>(table: &Table, row: &'e Expression) -> &'e [Expression] {
    match &row.form {
        Form::List(cells) if !table.columns.is_empty() => cells,
        _ => std::slice::from_ref(row),
    }
}

pub(super) fn is_weighted(table: &Table) -> bool {
    table.rows.iter().any(|row| matches!(row.key, RowKey::Weight(weight) if weight != Number::from(1)))
}

pub(super) fn keys(table: &Table, row: &Row, number: i64, is_weighted: bool) -> Vec<String> {
    match &row.key {
        RowKey::Range(numbers) => vec![range(numbers, table)],
        RowKey::Name(name) => vec![name.clone()],
        RowKey::Weight(weight) => vec![if is_weighted { *weight } else { Number::from(number) }.to_string()],
        RowKey::Match(patterns) => patterns.iter().map(pattern).collect(),
    }
}

/// Percentile dice are printed as they are read, from `01` to `00`.
pub(super) fn range(numbers: &NumberSet, table: &Table) -> String {
    let die = NumberSet::run(1, 100);
    if table.faces.as_ref() != Some(&die) || !numbers.without(&die).is_empty() {
        return numbers.parts().join(", ");
    }
    let part = |(low, high): (i64, i64)| match low == high {
        true => format!("{:02}", low % 100),
        false => format!("{low:02}-{:02}", high % 100),
    };
    numbers.runs().map(part).collect::<Vec<_>>().join(", ")
}

fn pattern(pattern: &Pattern) -> String {
    let words = pattern.values.iter().filter(|(value, _)| value.as_str().and_then(Range::parse).is_none());
    let choices: Vec<String> = words.map(|(value, _)| value.to_string()).chain(pattern.numbers.parts()).collect();
    if pattern.any { "*".to_owned() } else { choices.join(" or ") }
}
