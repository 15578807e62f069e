//! Writing the house rule for a change to a [`Grid`](super::Grid). The rest of the file, comments and all, stays.

use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::table::{cells_of, range};
use super::{View, typed};
use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::number_set::NumberSet;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::source::Sources;
use crate::base::text;
use crate::language::range::Range;
use crate::language::{Expression, Form};
use crate::load::document::toml_error;
use crate::load::rules::{Row, RowKey, Table, TableKind};

/// A change to a table. Rows and columns are those of its [`Grid`](super::Grid), counted from 0.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Amendment {
    /// New words for a cell or a key. A range takes its rolls from other rows, and leaves those that it gives up to
    /// the rows beside it.
    Cell {
        /// Its row.
        row: usize,
        /// Its column, counting the keys.
        column: usize,
        /// What it is to be.
        typed: String,
    },
    /// One more row: its keys, and then its cells.
    Row(Vec<String>),
    /// Takes out all that the file adds to the table or changes in it.
    Withdraw,
}

impl Rulebook {
    /// `file` is the text of the last file of these rules. Gives that text with the amendment in it. Whether the new
    /// rules make sense is for loading to say.
    pub fn amend(&self, file: &str, table: &str, amendment: &Amendment) -> Result<String, Error> {
        let (view, table, _) = self.find_table(table)?;
        edited(file, |document| {
            let mut writer = Writer { view, table, document };
            match amendment {
                Amendment::Cell { row, column, typed } => writer.cell(*row, *column, typed),
                Amendment::Row(typed) => writer.new_row(typed),
                Amendment::Withdraw => {
                    ["add", "change"].into_iter().for_each(|verb| writer.withdraw(verb));
                    Ok(())
                }
            }
        })
    }
}

/// The text of a file with one more name at the end of its `include`, unless that is there already.
pub fn including(file: &str, name: &str) -> Result<String, Error> {
    edited(file, |document| {
        let include = document.entry("include").or_insert(Array::new().into());
        if let Some(only) = include.as_str() {
            *include = Array::from_iter([only]).into();
        }
        let names = include.as_array_mut().ok_or_else(|| by_hand("include"))?;
        if names.iter().all(|known| known.as_str() != Some(name)) {
            names.push(name);
        }
        Ok(())
    })
}

fn edited(file: &str, edit: impl FnOnce(&mut DocumentMut) -> Fallible<()>) -> Result<String, Error> {
    let mut sources = Sources::default();
    let source = sources.add("the house rules", file.to_owned());
    let write = || {
        toml::de::DeTable::parse(file).map_err(|error| toml_error::reword(&error, source, file))?;
        let mut document = file.parse().map_err(|_| by_hand("the file"))?;
        edit(&mut document)?;
        Ok(document.to_string())
    };
    write().map_err(|problem: Problem| Error::new([problem], &sources))
}

fn wrong(message: impl Into<String>) -> Problem {
    Problem::new(message.into()).of_kind(Kind::WrongCall)
}

fn by_hand(what: &str) -> Problem {
    wrong(format!("`{what}` is written in a way that this change does not fit")).help("make the change in the file")
}

fn no_such_cell() -> Problem {
    wrong("the table has no such cell to change").help("look at the table again")
}

struct Writer<'w> {
    view: View<'w>,
    table: &'w Table,
    document: &'w mut DocumentMut,
}

impl Writer<'_> {
    /// The heading `[verb.tables.name]`, or one below it, which is made if need be.
    fn section(&mut self, verb: &str, below: Option<&str>) -> Fallible<&mut dyn TableLike> {
        let mut outer: &mut dyn TableLike = self.document.as_table_mut();
        for key in [verb, "tables", &self.table.name.text].into_iter().chain(below) {
            if !outer.contains_key(key) {
                let mut table = toml_edit::Table::new();
                table.set_implicit(true);
                outer.insert(key, table.into());
            }
            outer = outer.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| by_hand(key))?;
        }
        Ok(outer)
    }

    fn withdraw(&mut self, verb: &str) {
        let verb = self.document.get_mut(verb).and_then(Item::as_table_like_mut);
        let tables = verb.and_then(|verb| verb.get_mut("tables")?.as_table_like_mut());
        tables.into_iter().for_each(|tables| _ = tables.remove(&self.table.name.text));
    }

    fn toml(&self, cell: &Expression) -> Value {
        self.view.toml(self.table, cell)
    }

    fn cell(&mut self, at: usize, column: usize, typed: &str) -> Fallible<()> {
        let (table, row) = (self.table, self.table.rows.get(at));
        if table.kind == TableKind::Match && row.is_some() {
            let mut rows = self.match_rows();
            let old = rows[at].get(column).ok_or_else(no_such_cell)?;
            let new = typed::read(typed, Some(old));
            rows[at].replace(column, new);
            return self.replace(rows);
        }
        let Some(column) = column.checked_sub(table.match_keys.len().max(1)) else {
            return self.key(at, row.ok_or_else(no_such_cell)?, typed);
        };
        let old = row.map(|row| &row.cell).or(table.otherwise.as_ref().filter(|_| at == table.rows.len()));
        let old = old.ok_or_else(no_such_cell)?;
        let new = typed::read(typed, Some(&self.toml(cells_of(table, old).get(column).ok_or_else(no_such_cell)?)));
        let name = table.columns.get(column).filter(|_| matches!(old.form, Form::List(_)));
        // What the file already says of the row's other columns stays.
        let merged = |said: Option<Value>| match (name, said) {
            (None, _) => new,
            (Some(_), Some(Value::Array(mut cells))) if column < cells.len() => {
                cells.replace(column, new);
                cells.into()
            }
            (Some(name), said) => {
                let mut cells =
                    said.as_ref().and_then(Value::as_inline_table).cloned().unwrap_or_else(InlineTable::new);
                cells.retain(|known, _| !text::same(known, &name.text));
                cells.insert(&name.text, new);
                cells.fmt();
                cells.into()
            }
        };
        let (below, key) = match row.map(|row| &row.key) {
            Some(RowKey::Range(numbers)) => return self.give(numbers, merged),
            Some(RowKey::Name(name)) => (Some("rows"), name.clone()),
            Some(_) => (Some("rows"), self.number(at)),
            None => (None, "otherwise".to_owned()),
        };
        let section = self.section("change", below)?;
        let key = section.iter().find(|(known, _)| text::same(known, &key)).map_or(key, |(known, _)| known.to_owned());
        let said = section.get(&key).and_then(|said| said.clone().into_value().ok());
        put(section, &key, merged(said));
        Ok(())
    }

    /// The key for a row of a list. Names are sought before numbers, so it must not be one.
    fn number(&self, at: usize) -> String {
        let is_free = |key: &String| self.table.rows.iter().all(|row| row.name().is_none_or(|name| name.trim() != key));
        (0..).map(|zeros| format!("{}{}", "0".repeat(zeros), at + 1)).find(is_free).unwrap_or_default()
    }

    fn key(&mut self, at: usize, row: &Row, typed: &str) -> Fallible<()> {
        let Some(old) = row.range() else {
            let key = Some(self.number(at)).filter(|_| self.table.kind == TableKind::List).ok_or_else(no_such_cell)?;
            put(self.section("change", Some("weights"))?, &key, typed::read(typed, None));
            return Ok(());
        };
        let new = self.numbers(typed)?;
        let freed = old.without(&new);
        let below = freed.intersection(&NumberSet::run(i64::MIN, new.lowest().unwrap_or_default()));
        let others =
            || self.table.rows.iter().filter_map(|other| Some((other.range().filter(|own| *own != old)?, other)));
        let before = others().filter(|(own, _)| own.lowest() < old.lowest()).max_by_key(|(own, _)| own.lowest());
        let after = others().filter(|(own, _)| own.lowest() > old.lowest()).min_by_key(|(own, _)| own.lowest());
        let mut gifts = vec![(new.clone(), row)];
        for (numbers, neighbour) in [(below.clone(), before), (freed.without(&below), after)] {
            if !numbers.is_empty() {
                let orphaned = || wrong(format!("no row is there to take {}", range(&numbers, self.table)));
                let (own, neighbour) = neighbour.ok_or_else(|| orphaned().help("add a row for that instead"))?;
                gifts.push((NumberSet::union([own, &numbers]).without(&new), neighbour));
            }
        }
        gifts.sort_by_key(|(numbers, _)| numbers.lowest());
        gifts.into_iter().try_for_each(|(numbers, row)| {
            let cell = self.toml(&row.cell);
            self.give(&numbers, |_| cell)
        })
    }

    fn numbers(&self, key: &str) -> Fallible<NumberSet> {
        let unread =
            || wrong(format!("`{}` is not a range", text::shorten(key))).help("write it like `7`, `01-80` or `11+`");
        let faces = self.table.faces.as_ref();
        let zero_is_ten = faces.is_some_and(|faces| faces.highest() == Some(10) && !faces.contains(0));
        Range::parse(key).ok_or_else(unread)?.numbers(faces, zero_is_ten)
    }

    /// Gives numbers to a cell, taking them from the file's other rows. `cell` is told what those said.
    fn give(&mut self, numbers: &NumberSet, cell: impl FnOnce(Option<Value>) -> Value) -> Fallible<()> {
        let keys = Vec::from_iter(self.section("change", Some("rows"))?.iter().map(|(key, _)| key.to_owned()));
        let held = keys.into_iter().filter_map(|key| Some((self.numbers(&key).ok()?, key)));
        let (held, table) = (Vec::from_iter(held.filter(|(own, _)| own.overlaps(numbers))), self.table);
        let (rows, mut said, mut key) = (self.section("change", Some("rows"))?, None, range(numbers, table));
        for (own, written) in held {
            said = rows.get(&written).and_then(|said| said.clone().into_value().ok());
            if own == *numbers {
                key = written;
                continue;
            }
            rows.remove(&written);
            let rest = own.without(numbers);
            said.iter().filter(|_| !rest.is_empty()).for_each(|said| put(rows, &range(&rest, table), said.clone()));
        }
        put(rows, &key, cell(said));
        Ok(())
    }

    fn new_row(&mut self, typed: &[String]) -> Fallible<()> {
        let (table, key_count) = (self.table, self.table.match_keys.len().max(1));
        let (keys, cells) =
            typed.split_at_checked(key_count).filter(|(_, cells)| !cells.is_empty()).ok_or_else(no_such_cell)?;
        let model = table.rows.first().map_or(&[][..], |row| cells_of(table, &row.cell));
        let cell = |(at, cell): (usize, &String)| typed::read(cell, model.get(at).map(|old| self.toml(old)).as_ref());
        let mut cells = Vec::from_iter(cells.iter().enumerate().map(cell));
        if table.kind == TableKind::Match {
            let row = keys.iter().map(|key| typed::read(key, None)).chain(cells).collect();
            return self.replace([vec![row], self.match_rows()].concat());
        }
        let cell = if table.columns.is_empty() { cells.swap_remove(0) } else { Array::from_iter(cells).into() };
        let (key, held) = (keys[0].trim(), NumberSet::union(table.rows.iter().filter_map(Row::range)));
        match self.numbers(key) {
            _ if table.kind == TableKind::List => {
                let rows = self.section("add", None)?.entry("rows").or_insert(Array::new().into());
                rows.as_array_mut().ok_or_else(|| by_hand("rows"))?.push(cell);
            }
            Ok(numbers) if table.roll.is_some() || numbers.overlaps(&held) => self.give(&numbers, |_| cell)?,
            Err(problem) if table.roll.is_some() => return Err(problem),
            _ if key.is_empty() => return Err(wrong("this row has no key").help("give it a name or a range")),
            _ => put(self.section("add", Some("rows"))?, key, cell),
        }
        Ok(())
    }

    fn match_rows(&self) -> Vec<Array> {
        let row = |row: &Row| {
            let patterns = if let RowKey::Match(patterns) = &row.key { &patterns[..] } else { &[] };
            let cells = cells_of(self.table, &row.cell).iter().map(|cell| self.toml(cell));
            patterns.iter().map(typed::pattern).chain(cells).collect()
        };
        self.table.rows.iter().map(row).collect()
    }

    /// The first row that matches wins, so a match table keeps its meaning only if it is written whole.
    fn replace(&mut self, rows: Vec<Array>) -> Fallible<()> {
        let otherwise = self.table.otherwise.as_deref().map(|cell| self.toml(cell));
        let mut lines = Array::new();
        rows.into_iter().for_each(|row| lines.push_formatted(Value::from(row).decorated("\n  ", "")));
        lines.set_trailing_comma(true);
        lines.set_trailing("\n");
        let section = self.section("change", None)?;
        // The rows have it in them by now.
        section.remove("every");
        put(section, "replace", true.into());
        otherwise.into_iter().for_each(|cell| put(section, "otherwise", cell));
        put(section, "rows", lines.into());
        Ok(())
    }
}

/// Sets a key, whose comments stay.
fn put(section: &mut dyn TableLike, key: &str, mut value: Value) {
    match section.get_mut(key) {
        Some(Item::Value(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        _ => _ = section.insert(key, value.into()),
    }
}
