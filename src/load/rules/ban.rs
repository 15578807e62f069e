//! `ban`: a name that nothing gives any more, though its rows can still be looked up.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Procedure;
use super::layer::over;
use super::row::{Row, RowKey};
use super::table::Table;
use crate::base::problem::{Kind, Problem, Problems};
use crate::base::source::{Name, Span};
use crate::base::text;
use crate::language::{self, Clause, Expression, Form, Operator, Origin};
use crate::load::document::{Content, Entry, Formula, Step, StepKey};

/// The test that a choice gains.
const ALLOW: &str = "not any([part == banned for part in [text(option)] + split(text(option), '/')])";

fn is_banned(cell: &Expression, name: &Name) -> bool {
    cell.text().is_some_and(|text| text::is_or_has_part(text, &name.text))
}

/// Where a table has one banned name or another, so that each ban need not search all of it.
pub(super) struct Mentions {
    rows: Vec<usize>,
    in_lists: bool,
}

impl Procedure {
    /// By table.
    pub(super) fn mentions_of_bans(&self) -> Vec<Mentions> {
        let names = FxHashSet::from_iter(self.bans.iter().map(|(name, _)| text::fold(&name.text)));
        let is_any = |text: &str| text::whole_and_parts(text).any(|part| names.contains(&text::fold(part)));
        let gives_any = |cell: &Expression| cell.text().is_some_and(is_any);
        let in_table = |table: &Table| {
            let has_any = |row: &Row| row.name().is_some_and(is_any) || table.cells_of(&row.cell).iter().any(gives_any);
            let rows = (0..table.rows.len()).filter(|&at| has_any(&table.rows[at])).collect();
            Mentions { rows, in_lists: table.cells().any(|cell| cell.has_in_list(gives_any)) }
        };
        if names.is_empty() { Vec::new() } else { self.tables.values().map(in_table).collect() }
    }

    /// Tells whether the name was found.
    pub(super) fn ban(&mut self, name: &Name, line: Span, mentions: &[Mentions], problems: &mut Problems) -> bool {
        let offers = |step: &Step| {
            [StepKey::Choose, StepKey::Allow]
                .into_iter()
                .filter_map(|key| step.formula(key))
                .any(|key| self.can_give(key, name))
        };
        let choices: Vec<usize> = (0..self.steps.len()).filter(|&at| offers(&self.steps[at])).collect();
        choices.iter().for_each(|&at| forbid(&mut self.steps[at], name, line));
        let tables =
            self.tables.values_mut().zip(mentions).map(|(table, mentions)| table.ban(name, mentions, problems));
        tables.filter(|&found| found).count() + choices.len() > 0
    }

    /// Whether the name can be in a formula's value. Other choices get only their usual rules, so that one with no
    /// legal option is still an error.
    fn can_give(&self, formula: &Formula, name: &Name) -> bool {
        let (mut pending, mut seen) = (Vec::from_iter(formula.versions()), FxHashSet::default());
        while let Some(expression) = pending.pop() {
            match &expression.form {
                _ if is_banned(expression, name) => return true,
                Form::Call(call, arguments)
                    if call.text == "keys" && self.tables_of(&arguments[..]).next().is_some() =>
                {
                    let mut rows = self.tables_of(arguments).flat_map(|table| &table.rows);
                    if rows.any(|row| row.name().is_some_and(|row| text::is_or_has_part(row, &name.text))) {
                        return true;
                    }
                }
                Form::Name(step) if seen.insert(("step", step)) => {
                    let step = self.position(step).map(|at| &self.steps[at]);
                    let keys = [
                        StepKey::Value,
                        StepKey::Otherwise,
                        StepKey::Start,
                        StepKey::Next,
                        StepKey::Each,
                        StepKey::For,
                    ];
                    pending.extend(keys.into_iter().filter_map(|key| step?.formula(key)).flat_map(Formula::versions));
                }
                Form::Index(target, _) => pending.push(target),
                Form::If(parts) => pending.extend(&parts[1..]),
                Form::Comprehension { key, item, clauses } => {
                    let lists = clauses
                        .iter()
                        .filter_map(|clause| if let Clause::For(_, list) = clause { Some(list) } else { None });
                    pending.extend(lists.chain(key.as_deref()).chain([&**item]));
                }
                _ => {
                    let tables = self.tables_of(std::slice::from_ref(expression));
                    pending
                        .extend(tables.filter(|table| seen.insert(("table", &table.name.text))).flat_map(Table::cells));
                    if let Form::Call(call, _) = &expression.form
                        && let Some(function) =
                            self.functions.get(&call.text).filter(|_| seen.insert(("function", &call.text)))
                    {
                        pending.extend(function.value.iter().flat_map(Formula::versions));
                    }
                    expression.for_each_child(|child| pending.push(child));
                }
            }
        }
        false
    }

    /// The tables that the first of some expressions stands for.
    fn tables_of<'p>(&'p self, expressions: &'p [Expression]) -> impl Iterator<Item = &'p Table> {
        expressions.iter().take(1).flat_map(|first| self.tables_named_by(first)).map(|at| &self.tables[at])
    }
}

fn forbid(step: &mut Step, name: &Name, line: Span) {
    let span = name.span;
    let origin = Origin { source: span.source, start: span.start, shifted: Some(vec![span.start, span.end]) };
    let test = language::parse_expression(ALLOW, &origin).expect("the test of a ban parses");
    let mut test = test.rewritten(&mut |part| match &part.form {
        Form::Name(local) if local == "banned" => Expression::new(Form::Text(name.text.clone()), span),
        _ => part,
    });
    let earlier = step.formula(StepKey::Allow).cloned();
    if earlier.is_some() {
        let original = Expression::new(Form::Name("original".to_owned()), span);
        test = Expression::new(Form::Binary(Operator::And, Box::new([test, original])), span);
    }
    // The working quotes it, and the name alone would read as if it were wanted.
    test.span = line;
    let allow = over(Some(Formula { expression: Arc::new(test), original: None, written: span }), earlier);
    let start_over = (step.flag(StepKey::StartOver) != Some(true)).then_some((StepKey::StartOver, Content::Flag(true)));
    for (key, content) in allow.map(|allow| (StepKey::Allow, Content::Formula(allow))).into_iter().chain(start_over) {
        step.entries.retain(|entry| entry.key != key);
        step.entries.push(Entry { key, span, written: span, content });
    }
}

impl Table {
    fn ban(&mut self, name: &Name, mentions: &Mentions, problems: &mut Problems) -> bool {
        let is_banned = |cell: &Expression| is_banned(cell, name);
        let mut found = mentions.in_lists && self.cells().any(|cell| cell.has_in_list(is_banned));
        if found {
            self.edit_lists(name.span, is_banned, |items| items.retain(|item| !is_banned(item)));
        }
        for &at in &mentions.rows {
            let (row, is_rolled) = (&self.rows[at], self.is_rolled());
            let gives = self.cells_of(&row.cell).iter().any(is_banned);
            let is_named = row.name().is_some_and(|row| text::is_or_has_part(row, &name.text));
            if is_named || gives && is_rolled {
                let row = &mut self.rows[at];
                (row.banned, found) = (Some(name.span), true);
                if is_rolled {
                    row.roll_again(&self.name, name.span);
                }
            } else if gives && matches!(row.key, RowKey::Range(_)) {
                let problem =
                    Problem::new(format!("table `{}` has no die to roll again, so it still gives `{name}`", self.name));
                let problem = problem.at(name.span).label(row.span, "in this row").of_kind(Kind::Warning);
                problems.report(problem.help(format!("change that row under [change.tables.{}.rows]", self.name)));
                found = true;
            }
        }
        if found {
            self.changes.push(name.span);
            if self.is_rolled() && self.rows.iter().all(|row| row.banned.is_some() || row.is_weightless()) {
                let problem = Problem::new(format!("this leaves table `{}` nothing to roll", self.name)).at(name.span);
                problems.report(problem.help(format!("give it another row under [add.tables.{}]", self.name)));
            }
        }
        found
    }
}
