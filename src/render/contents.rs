//! What goes on a sheet, before any layout.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::problem::Fallible;
use crate::base::text;
use crate::program::{Body, Layout, NodeId, Procedure, Program, Rounds, Shown};
use crate::run::{Chance, Client, Course, Decisions, Event, Machine, Observer, Plan};
use crate::value::{Datum, Value};

/// One result, captioned and sorted into sections as the procedure's steps ask.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sheet {
    /// The procedure's title.
    pub title: Option<String>,
    /// What the procedure's `heading` came to, such as a name.
    pub heading: Option<String>,
    /// Whether a stat block of a few lines is wanted.
    pub compact: bool,
    /// The sections that have something in them.
    pub sections: Vec<Section>,
    /// What the procedure's `stat_block` came to, if it has one.
    pub stat_block: Option<Value>,
    /// What follows the heading in a roster.
    pub summary: Option<Value>,
    /// Captions of spaces to write in.
    pub blanks: Vec<String>,
    /// The key of the round that called it, if that has one.
    pub(crate) round: Option<Arc<str>>,
}

/// The entries under one heading of a [`Sheet`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// None for the steps that have no section.
    pub title: Option<String>,
    /// In the order of the steps.
    pub entries: Vec<Entry>,
}

/// One step on a [`Sheet`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The step's name.
    pub step: String,
    /// The step's caption.
    pub label: String,
    /// The value after `show`, with captions for the keys of its records.
    pub value: Value,
    /// The sheets of a called procedure, to be printed in place of the value.
    pub sheets: Vec<Sheet>,
    pub(crate) layout: Option<Layout>,
}

impl Procedure {
    pub fn caption(&self, name: &str) -> String {
        self.labels.get(&*text::fold(name)).cloned().unwrap_or_else(|| text::caption(name))
    }

    /// A value with captions for keys, and without the parts that are null.
    fn captioned(&self, value: &Value) -> Value {
        match value {
            Value::List(items) => Value::List(
                items.iter().filter(|item| **item != Value::Null).map(|item| self.captioned(item)).collect(),
            ),
            Value::Record(fields) => {
                let filled = fields.iter().filter(|(_, value)| *value != Value::Null);
                Value::Record(filled.map(|(key, value)| (self.caption(key).into(), self.captioned(value))).collect())
            }
            _ => value.clone(),
        }
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Text(text) => text.trim().is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Record(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

impl Program {
    pub fn label(&self, index: u32) -> String {
        let step = self.step(index);
        step.label.clone().unwrap_or_else(|| self.procedure_of(index).caption(&step.name))
    }
}

impl Entry {
    /// None if there is nothing to show.
    pub(crate) fn new(program: &Program, step: u32, shown: &Value, sheets: Vec<Sheet>) -> Option<Entry> {
        let value = Some(program.procedure_of(step).captioned(shown)).filter(|value| !is_blank(value))?;
        Some(Entry {
            step: program.step(step).name.clone(),
            label: program.label(step),
            value,
            sheets,
            layout: program.step(step).layout,
        })
    }
}

/// While a sheet is wanted, those of called procedures by the step that called. On its own it is the client of a
/// seeded run.
#[derive(Default)]
pub struct CalledSheets(Option<FxHashMap<u32, Vec<Sheet>>>);

impl CalledSheets {
    #[inline]
    pub fn note(&mut self, event: Event) {
        if let (Event::Attempt(step), Some(sheets)) = (event, &mut self.0) {
            sheets.remove(&step);
        }
    }

    pub fn add<C: Client + AsMut<Self>>(machine: &mut Machine<C>, step: u32) -> Fallible<()> {
        if machine.client.as_mut().0.is_some() && machine.program.step(step).shown == Shown::Plain {
            let sheet = match &machine.program.step(step).body {
                Body::Call(call) => sheet(machine, call.procedure)?,
                _ => {
                    let inner = machine.program.inner_steps(machine.program.step(step)).unwrap_or_default();
                    let entries =
                        inner.iter().filter_map(|&inner| entry(machine, inner).transpose()).collect::<Fallible<_>>()?;
                    Sheet { sections: vec![Section { title: None, entries }], ..Sheet::default() }
                }
            };
            machine.client.as_mut().0.get_or_insert_default().entry(step).or_default().push(sheet);
        }
        Ok(())
    }
}

impl AsMut<Self> for CalledSheets {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Chance for CalledSheets {}
impl Decisions for CalledSheets {}
impl Course for CalledSheets {}

impl Observer for CalledSheets {
    #[inline]
    fn note(machine: &mut Machine<Self>, event: Event) {
        machine.client.note(event);
    }

    fn returned(machine: &mut Machine<Self>, step: u32) -> Fallible<()> {
        Self::add(machine, step)
    }
}

/// Makes one item, and its sheet if that is wanted and the plan does not ask only for an expression.
pub fn run<C: Client + AsMut<CalledSheets>>(
    machine: &mut Machine<C>,
    plan: &Plan,
    item_key: u64,
    with_sheet: bool,
) -> Fallible<(Datum, Option<Sheet>)> {
    let with_sheet = with_sheet && plan.question.is_none();
    machine.client.as_mut().0 = with_sheet.then(Default::default);
    let made = machine.run_item(plan, item_key);
    let made = made.and_then(|value| Ok((value, with_sheet.then(|| sheet(machine, plan.procedure)).transpose()?)));
    machine.client.as_mut().0 = None;
    made
}

/// A cell that is only there to be read.
pub fn displayed<C: Client>(machine: &mut Machine<C>, cell: NodeId) -> Fallible<Value> {
    let shown = machine.quietly(|machine| machine.guarded(|machine| machine.evaluate(cell)))?;
    Ok(machine.arena.export(shown))
}

/// One step as its sheet has it, unless it is left off.
pub fn entry<C: Client + AsMut<CalledSheets>>(machine: &mut Machine<C>, index: u32) -> Fallible<Option<Entry>> {
    let (program, step, value) =
        (machine.program, machine.program.step(index), machine.value(machine.program.version(index, None)));
    let shown = match step.shown {
        _ if value == Datum::Null => return Ok(None),
        Shown::Private | Shown::DataOnly => return Ok(None),
        Shown::As(cell) => displayed(machine, cell)?,
        Shown::Plain => machine.arena.export(value),
    };
    machine.work.spend(machine.arena.size(value))?;
    let sheets = machine.client.as_mut().0.as_ref().and_then(|sheets| sheets.get(&index));
    let is_as_called = step.shown == Shown::Plain && !matches!(step.rounds, Rounds::Loop(_));
    let mut sheets = sheets.filter(|_| is_as_called).cloned().unwrap_or_default();
    if matches!(step.body, Body::Block(_)) && !sheets.is_empty() {
        let row = |sheet: Sheet| {
            Value::Record(
                sheet
                    .sections
                    .into_iter()
                    .flat_map(|section| section.entries)
                    .map(|entry| (entry.label.into(), entry.value))
                    .collect(),
            )
        };
        let rows = sheets.into_iter().map(row);
        let rounds = match &shown {
            Value::Record(rounds) => Value::Record(
                rounds.iter().map(|(key, _)| key.clone()).zip(rows).filter(|(_, row)| !is_blank(row)).collect(),
            ),
            _ => Value::List(rows.filter(|row| !is_blank(row)).collect()),
        };
        return Ok(Entry::new(program, index, &rounds, Vec::new()));
    }
    if let (Rounds::Each(_), Value::Record(rounds)) = (step.rounds, &shown) {
        for (sheet, (key, _)) in sheets.iter_mut().zip(rounds.iter()) {
            sheet.round = Some(key.clone());
            let key = program.procedure_of(index).caption(key);
            sheet.heading = Some(sheet.heading.as_ref().map_or(key.clone(), |own| format!("{key}: {own}")));
        }
    }
    Ok(Entry::new(program, index, &shown, sheets))
}

/// The sheet of a procedure that has just run.
fn sheet<C: Client + AsMut<CalledSheets>>(machine: &mut Machine<C>, procedure: usize) -> Fallible<Sheet> {
    let procedure = &machine.program.procedures[procedure];
    let titles = [None].into_iter().chain(procedure.sections.iter().cloned().map(Some));
    let mut sections: Vec<Section> = titles.map(|title| Section { title, entries: Vec::new() }).collect();
    for &index in &procedure.order {
        let Some(entry) = entry(machine, index)? else { continue };
        let title = &machine.program.step(index).section;
        let is_named = |section: &&mut Section| match (&section.title, title) {
            (Some(own), Some(title)) => text::same(own, title),
            (own, title) => own == title,
        };
        // A step is most often in the section that came last.
        match sections.iter_mut().rfind(is_named) {
            Some(section) => section.entries.push(entry),
            None => sections.push(Section { title: title.clone(), entries: vec![entry] }),
        }
    }
    sections.retain(|section| !section.entries.is_empty());
    let mut cell = |cell: Option<NodeId>| cell.map(|cell| displayed(machine, cell)).transpose();
    let heading = cell(procedure.heading)?.filter(|heading| !is_blank(heading));
    Ok(Sheet {
        title: procedure.title.clone(),
        heading: heading.map(|heading| heading.to_string()),
        compact: procedure.compact,
        sections,
        stat_block: cell(procedure.stat_block)?,
        summary: cell(procedure.summary)?,
        blanks: procedure.blanks.clone(),
        round: None,
    })
}
