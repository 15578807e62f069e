//! The rules as they stand after all house rules, in words that do not depend on how or where they were typed.
//! A snapshot prints this, and a diff compares two.

mod chances;
mod names;
mod words;

use std::collections::BTreeMap;

pub use chances::{Chance, Chances};

use crate::api::Rulebook;
use crate::base::text::printable;
use crate::language::wording::{self, Wording};
use crate::language::{Expression, Form};
use crate::load::document::{self, Content, StepKey};
use crate::load::rules::{self, RowKey};
use crate::program::{Body, Program, Table};

/// What an item is, with its number in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Table(u32),
    Function(u32),
    Step(u32),
    Sheet,
}

pub struct Item {
    /// `table race`, or within a called procedure `members: table race`. No two items have the same.
    pub heading: String,
    pub subject: Subject,
    /// All but the rows, as keys and values.
    pub keys: Vec<(String, String)>,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The tables and functions that it names, and the steps of a procedure that it calls.
    pub names: Vec<Subject>,
}

pub struct Row {
    /// Empty in a list.
    pub key: String,
    /// One for each column, or one for the whole row.
    pub cells: Vec<String>,
    pub chance: Option<Chance>,
}

/// Every table and function in use, and every step. Only the steps keep the order in which they were written.
pub fn outline(rulebook: &Rulebook) -> Vec<Item> {
    let (program, mut items) = (&*rulebook.program, Vec::new());
    let mut chances = Chances::new(program);
    for ((rules, procedure), prefix) in rulebook.rules.procedures.iter().zip(&program.procedures).zip(prefixes(program))
    {
        let has_both = |table: &str, name: &str| {
            rules.tables.get(table).is_some_and(|table| words::has_row_and_column(table, name))
        };
        let (wording, first) = (Wording::new(&program.sources).with_tables(&has_both), items.len());
        let tables = (procedure.first_table..).zip(rules.tables.values()).filter(|(at, _)| program.table(*at).wanted);
        items.extend(tables.map(|(at, rules)| table(wording, at, rules, program.table(at), &mut chances)));
        items[first..].sort_by(|left: &Item, right| left.heading.cmp(&right.heading));
        let functions = (procedure.first_function..).zip(rules.functions.values());
        let functions = functions.filter(|(at, _)| program.functions[*at as usize].wanted);
        let functions: BTreeMap<_, _> = functions.map(|(at, rules)| (&rules.name.text, (at, rules))).collect();
        items.extend(functions.into_values().map(|(at, rules)| function(wording, at, rules)));
        items.extend(procedure.steps.clone().zip(&rules.steps).map(|(at, rules)| step(wording, at, rules)));
        items.extend(Some(sheet(wording, rules)).filter(|sheet| !sheet.keys.is_empty()));
        for item in &mut items[first..] {
            item.heading.insert_str(0, &prefix);
            item.names = names::named_by(item.subject, program, rules, procedure);
        }
    }
    items
}

/// A called procedure goes by the step that calls it, since its file's path is no part of the rules.
fn prefixes(program: &Program) -> Vec<String> {
    let mut prefixes = vec![String::new(); program.procedures.len()];
    for caller in 0..prefixes.len() {
        for step in program.steps_of(caller).map(|step| program.step(step)) {
            if let Body::Call(call) = &step.body {
                prefixes[call.procedure] = format!("{}{}: ", prefixes[caller], step.name);
            }
        }
    }
    prefixes
}

impl Item {
    fn new<K: ToString>(
        heading: String,
        subject: Subject,
        keys: impl IntoIterator<Item = (K, Option<String>)>,
    ) -> Self {
        let filled = |(key, value): (K, Option<String>)| {
            Some((printable(&key.to_string()).into(), value.filter(|value| !value.is_empty())?))
        };
        let keys = keys.into_iter().filter_map(filled).collect();
        Self { heading, subject, keys, columns: Vec::new(), rows: Vec::new(), names: Vec::new() }
    }
}

fn table(wording: Wording, at: u32, table: &rules::Table, compiled: &Table, chances: &mut Chances) -> Item {
    let cells = |cell: &Expression| match &cell.form {
        Form::List(cells) if !table.columns.is_empty() => {
            cells.iter().map(|cell| wording.cell_among(cell, &[" | "])).collect()
        }
        _ => vec![wording.cell(cell)],
    };
    // A row that rolls again has no chance to show its weight by, yet the weight moves what a seed gives.
    let weights =
        table.rows.iter().filter_map(|row| if let RowKey::Weight(weight) = row.key { Some(weight) } else { None });
    let weights: Vec<_> = weights.collect();
    let hides_weight = compiled.rolls_again && weights.windows(2).any(|pair| pair[0] != pair[1]);
    let banned = table.rows.iter().filter(|row| row.banned.is_some());
    let banned: Vec<String> =
        banned.map(|row| row.name().map_or_else(|| words::key(&row.key), str::to_owned)).collect();
    let keys = [
        ("roll", table.roll.as_ref().map(|roll| words::formula(wording, roll, &[], false))),
        ("weights", hides_weight.then(|| wording::series(&weights, ToString::to_string))),
        ("banned", Some(wording::series(&banned, |name| wording::listed(name)))),
        ("reroll", Some(table.rerolled().parts().join(", "))),
        ("key", table.key.as_ref().map(ToString::to_string)),
        ("match", Some(words::names(&table.match_keys))),
        ("columns", Some(words::names(&table.columns))),
        ("otherwise", table.otherwise.as_deref().map(|cell| cells(cell).join(" | "))),
    ];
    let mut chances = chances.of(table, compiled).into_iter().flatten();
    let row = |row: &rules::Row| Row { key: words::key(&row.key), cells: cells(&row.cell), chance: chances.next() };
    let lowest = |row: &rules::Row| if let RowKey::Range(numbers) = &row.key { numbers.lowest() } else { None };
    let mut rows: Vec<(Option<i64>, Row)> = table.rows.iter().map(lowest).zip(table.rows.iter().map(row)).collect();
    if !compiled.order_matters {
        rows.sort_by_key(|(lowest, _)| *lowest);
    }
    Item {
        columns: table.columns.iter().map(ToString::to_string).collect(),
        rows: rows.into_iter().map(|(_, row)| row).collect(),
        ..Item::new(format!("table {}", table.name), Subject::Table(at), keys)
    }
}

fn function(wording: Wording, at: u32, function: &document::Function) -> Item {
    let parameters = Vec::from_iter(function.parameters.iter().flatten());
    let keys = [
        ("parameters", function.parameters.as_deref().map(words::names)),
        ("value", function.value.as_ref().map(|value| words::formula(wording, value, &parameters, false))),
    ];
    Item::new(format!("function {}", function.name), Subject::Function(at), keys)
}

fn step<'s>(wording: Wording, at: u32, step: &'s document::Step) -> Item {
    let locals =
        Vec::from_iter([Some(&step.name), step.text(StepKey::Each), step.text(StepKey::For)].into_iter().flatten());
    let expression = |formula| words::formula(wording, formula, &locals, false);
    let written = |entry: &'s document::Entry| match &entry.content {
        _ if entry.key == StepKey::Steps => "a block".to_owned(),
        _ if entry.key == StepKey::Call => "a procedure".to_owned(),
        Content::Formula(formula) if matches!(entry.key, StepKey::Show | StepKey::Money | StepKey::Detail) => {
            words::formula(wording, formula, &locals, true)
        }
        Content::Formula(formula) => expression(formula),
        Content::Binding(name, list) => format!("{name} in {}", expression(list)),
        Content::Text(text) => wording::text(&text.text),
        Content::Texts(texts) => words::names(texts),
        Content::Flag(flag) => flag.to_string(),
        Content::Settings(settings) => {
            let settings = settings.iter().map(|(name, value)| format!("{name}: {}", expression(value)));
            format!("{{{}}}", printable(&settings.collect::<Vec<_>>().join(", ")))
        }
    };
    // `gains` bears on no result and no sheet.
    let keys =
        StepKey::rules().filter(|&key| key != StepKey::Gains).map(|key| (key.name(), step.entry(key).map(written)));
    let keys = [("within", step.block.as_ref().map(ToString::to_string))].into_iter().chain(keys);
    Item::new(format!("step {}", step.name), Subject::Step(at), keys)
}

fn sheet(wording: Wording, procedure: &rules::Procedure) -> Item {
    let keys = [
        (
            "heading".to_owned(),
            procedure.sheet.heading.as_ref().map(|heading| words::formula(wording, heading, &[], true)),
        ),
        ("sections".to_owned(), procedure.sheet.sections.as_deref().map(words::names)),
        ("compact".to_owned(), procedure.sheet.compact.map(|compact| compact.to_string())),
        (
            "stat_block".to_owned(),
            procedure.sheet.stat_block.as_ref().map(|cell| words::formula(wording, cell, &[], true)),
        ),
        ("summary".to_owned(), procedure.sheet.summary.as_ref().map(|cell| words::formula(wording, cell, &[], true))),
        ("blanks".to_owned(), procedure.sheet.blanks.as_deref().map(words::names)),
    ];
    let labels = procedure.labels.iter().map(|(name, label)| (format!("labels.{name}"), Some(wording::text(label))));
    Item::new("sheet".to_owned(), Subject::Sheet, keys.into_iter().chain(labels.collect::<BTreeMap<_, _>>()))
}
