//! Applying one document to a procedure.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lacking::Lacking;
use super::original::Copied;
use super::{Procedure, Table};
use crate::base::problem::{Input, Problem, Problems};
use crate::base::source::{Name, Span};
use crate::base::text;
use crate::load::document::{Document, Formula, Function};

/// How a file comes to be applied to a procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is for this procedure alone.
    Own,
    /// It is for this procedure, but its changes may be meant for one that this calls.
    Shared,
    /// It is a house rule on a caller, which reaches whatever it names here.
    Passed,
    /// It holds the call. Its steps and sheet are the caller's, but its changes reach here.
    Caller,
}

#[derive(Default)]
pub struct Layering {
    pub problems: Problems,
    /// Changes whose target some procedure lacks. That is a mistake only if every procedure does.
    missed: Vec<(Span, Problem)>,
    landed: FxHashSet<Span>,
    /// Changes that some procedure need not have a target for.
    excused: FxHashSet<Span>,
    copied: Copied,
}

impl Layering {
    pub fn finish(self, problems: &mut Problems) {
        let missed =
            self.missed.into_iter().filter(|(span, _)| !self.landed.contains(span) && !self.excused.contains(span));
        let mut reported = FxHashSet::default();
        missed
            .filter(|(span, _)| reported.insert(*span))
            .map(|(_, problem)| problem)
            .chain(self.problems.0)
            .for_each(|problem| problems.report(problem));
    }

    /// Finds what a change names, and remembers whether it was there.
    pub fn target<'n>(
        &mut self,
        what: &str,
        name: &Name,
        found: Option<usize>,
        known: impl Iterator<Item = &'n str>,
    ) -> Option<usize> {
        if found.is_some() {
            self.landed.insert(name.span);
        } else if self.missed.len() < 1_000 {
            let problem = Problem::unknown(what, &name.text, known).at(name.span);
            let help = "`include` the rules that this file changes, or apply it to them";
            let problem = if problem.0.help.is_some() { problem } else { problem.help_with(help, Input::HouseRule) };
            self.missed.push((name.span, problem));
        }
        found
    }

    pub fn has_landed(&self, name: &Name) -> bool {
        self.landed.contains(&name.span)
    }

    fn pass_over(&mut self, procedure: &mut Procedure, name: &Name) {
        self.excused.insert(name.span);
        procedure.passed_over.push(name.clone());
    }

    pub fn apply(&mut self, procedure: &mut Procedure, document: &Document, reach: Reach, lacking: &mut Lacking) {
        for table in &document.tables {
            match procedure.tables.get(&table.name.text) {
                Some(first) => self.defined_twice("table", &table.name, &first.name, reach),
                None => drop(procedure.tables.insert(table.name.text.clone(), Table::new(table, &mut self.problems))),
            }
        }
        for function in &document.functions {
            match procedure.functions.get(&function.name.text) {
                Some(first) => self.defined_twice("function", &function.name, &first.name, reach),
                None => drop(procedure.functions.insert(function.name.text.clone(), function.clone())),
            }
        }
        let left_out = lacking.leave_out(procedure, &document.steps);
        left_out.iter().for_each(|step| self.pass_over(procedure, &step.name));
        self.excused.extend(left_out.iter().filter_map(|step| Some(step.anchor()?.span)));
        self.add_steps(
            procedure,
            document.steps.iter().filter(|step| left_out.iter().all(|out| out.name != step.name)),
            reach,
        );
        self.change_tables(procedure, document, lacking);
        for change in &document.changed_functions {
            let found = procedure.functions.get_index_of(&change.name.text);
            let is_passed_over = found.map_or_else(
                || lacking.has("function", &change.name.text),
                |at| {
                    let parameters = change.parameters.as_deref().or(procedure.functions[at].parameters.as_deref());
                    lacking.stops(procedure, change.value.as_ref(), parameters)
                },
            );
            if is_passed_over {
                self.pass_over(procedure, &change.name);
            } else if let Some(at) =
                self.target("function", &change.name, found, procedure.functions.keys().map(String::as_str))
            {
                change_function(&mut procedure.functions[at], change);
            }
        }
        for change in &document.changed_steps {
            let is_lacking = |name: &Name| procedure.position(&name.text).is_none() && lacking.has("step", &name.text);
            self.excused.extend(change.anchor().filter(|anchor| is_lacking(anchor)).map(|anchor| anchor.span));
            if is_lacking(&change.name) || lacking.stops_change(procedure, change) {
                self.pass_over(procedure, &change.name);
            } else if !(reach == Reach::Caller && self.has_landed(&change.name)) {
                self.change_step(procedure, change);
            }
        }
        self.excused.extend(document.bans.iter().filter(|name| lacking.has("name", &name.text)).map(|name| name.span));
        procedure.bans.extend(document.bans.iter().map(|name| (name.clone(), document.ban_line)));
        if reach != Reach::Caller {
            procedure.labels.extend(
                document.labels.iter().map(|(name, label)| (text::lower(&name.text).into_owned(), label.clone())),
            );
        }
        if reach <= Reach::Shared {
            let mut later = document.sheet.clone();
            for cell in [&mut later.heading, &mut later.summary, &mut later.stat_block] {
                cell.take_if(|cell| lacking.stops(procedure, Some(cell), None));
            }
            let sheet = &mut procedure.sheet;
            sheet.heading = over(later.heading, sheet.heading.take());
            sheet.sections = later.sections.or(sheet.sections.take());
            sheet.summary = over(later.summary, sheet.summary.take());
            sheet.blanks = later.blanks.or(sheet.blanks.take());
            // A file that makes a stat block of another's sheet wants its own steps in it too.
            let is_kept = later.compact != Some(true) || later.stat_block.is_some();
            sheet.stat_block = over(later.stat_block, sheet.stat_block.take().filter(|_| is_kept));
            sheet.compact = later.compact.or(sheet.compact);
        }
    }

    pub fn defined_twice(&mut self, what: &str, again: &Name, first: &Name, reach: Reach) {
        if reach <= Reach::Shared {
            let problem = Problem::new(format!("there is already a {what} called `{again}`"))
                .label(again.span, "defined again here");
            let help = format!("give this one another name, or alter the first under [change.{what}s.{again}]");
            self.problems.report(problem.label(first.span, "first defined here").help(help));
        }
    }

    /// What needs the rules as all the files leave them.
    pub fn complete(&mut self, procedure: &mut Procedure, lacking: &Lacking) {
        let (bans, mentions) = (procedure.bans.clone(), procedure.mentions_of_bans());
        for (at, (name, line)) in bans.iter().enumerate() {
            let is_banned = bans[..at].iter().any(|(earlier, _)| text::is_or_has_part(&name.text, &earlier.text));
            let found = is_banned || procedure.ban(name, *line, &mentions, &mut self.problems);
            self.named_anywhere(procedure, name, found);
        }
        procedure.lower_again(&mut self.problems);
        if !lacking.is_empty() {
            let tables =
                procedure.tables.values().enumerate().filter(|(at, _)| lacking.is_read_by_table(procedure, *at));
            let functions = procedure
                .functions
                .values()
                .filter(|function| lacking.stops(procedure, function.value.as_ref(), function.parameters.as_deref()));
            procedure.idle =
                tables.map(|(_, table)| table.name.span).chain(functions.map(|function| function.name.span)).collect();
        }
    }

    fn named_anywhere(&mut self, procedure: &Procedure, name: &Name, found: bool) {
        let mut known = std::collections::BTreeSet::new();
        for table in procedure.tables.values().filter(|_| !found && self.missed.len() < 50) {
            known.extend(table.rows.iter().filter_map(super::Row::name));
            table.cells().for_each(|cell| cell.for_each_free(&mut Vec::new(), &mut |part| known.extend(part.text())));
        }
        let nearest =
            text::nearest(&name.text, &Vec::from_iter(known)).filter(|nearest| !text::same(nearest, &name.text));
        self.target("name", name, found.then_some(0), nearest.into_iter());
    }

    fn change_tables(&mut self, procedure: &mut Procedure, document: &Document, lacking: &Lacking) {
        let mut touched = Vec::new();
        for written in &document.added_tables {
            if let Some(at) = self.find_table(procedure, &written.name, lacking) {
                procedure.tables[at].add(written, &mut self.problems);
                touched.push(at);
            }
        }
        for (new, model) in &document.likes {
            let mut found = false;
            for table in procedure.tables.values_mut() {
                let added = table.add_like(new, model, &mut self.copied).map_err(|problem| problem.at(new.span));
                found |= self.problems.keep(added).unwrap_or(true);
            }
            if !found && lacking.has("name", &model.text) {
                self.pass_over(procedure, model);
            }
            self.named_anywhere(procedure, model, found);
        }
        for written in &document.changed_tables {
            if let Some(at) = self.find_table(procedure, &written.name, lacking) {
                procedure.tables[at].change(written, &mut self.copied, &mut self.problems);
                touched.push(at);
            }
        }
        // A file may change a die in one place and add the rows for it in another.
        touched.into_iter().for_each(|at| procedure.tables[at].check_coverage(&mut self.problems));
    }

    fn find_table(&mut self, procedure: &mut Procedure, name: &Name, lacking: &Lacking) -> Option<usize> {
        let found = procedure.tables.get_index_of(&name.text);
        if found.is_none() && lacking.has("table", &name.text) {
            self.pass_over(procedure, name);
        }
        let at = self.target("table", name, found, procedure.tables.keys().map(String::as_str))?;
        procedure.tables[at].changes.push(name.span);
        Some(at)
    }
}

fn change_function(function: &mut Function, change: &Function) {
    function.description = change.description.clone().or(function.description.take());
    function.parameters = change.parameters.clone().or(function.parameters.take());
    function.value = over(change.value.clone(), function.value.take());
}

/// A later formula in place of an earlier one, which it can still refer to.
pub fn over(later: Option<Formula>, earlier: Option<Formula>) -> Option<Formula> {
    match later {
        Some(later) => Some(Formula { original: earlier.map(Arc::new), ..later }),
        None => earlier,
    }
}
