//! Steps and functions, a line for each key.

use super::{View, grid};
use crate::base::source::{Name, Span};
use crate::load::document::{Content, Entry, Formula, Function, Step, StepKey};

type Rows = Vec<Vec<String>>;

impl View<'_> {
    /// The steps that are wanted, in order, and then those that were removed.
    pub(super) fn steps(self, wanted: impl Fn(&Name) -> bool) -> String {
        let steps = self.procedure.steps.iter().filter(|step| wanted(&step.name));
        let removed = self.procedure.removed.iter().filter(|name| wanted(name));
        grid(steps.flat_map(|step| self.step(step)).collect()) + &self.removals(removed)
    }

    fn step(self, step: &Step) -> Rows {
        let changes: Vec<&Step> =
            self.procedure.changed_steps.iter().filter(|change| change.name.text == step.name.text).collect();
        let changed_entries = || changes.iter().flat_map(|change| &change.entries);
        let mut rows = Rows::new();
        for entry in StepKey::rules().filter_map(|key| step.entry(key)) {
            let is_changed =
                changed_entries().any(|changed| changed.span == entry.span) || self.ban_at(entry.span).is_some();
            // Nearly every step has a section, and it says nothing of the rule.
            if entry.key == StepKey::Steps {
                let inner = self.procedure.steps.iter().filter(|inner| inner.block.as_ref() == Some(&step.name));
                rows.push(vec![
                    entry.key.to_string(),
                    inner.map(|inner| &*inner.name.text).collect::<Vec<_>>().join(", "),
                ]);
            } else if entry.key != StepKey::Section || is_changed {
                rows.extend(self.entry(entry, is_changed.then(|| self.mark("changed at", entry.span))));
            }
        }
        let added = self.added(&step.name).or_else(|| step.anchor().map(|_| self.mark("added at", step.name.span)));
        if let (Some(first), Some(added)) = (rows.first_mut(), added) {
            first.insert(2, added);
        }
        for entry in changed_entries().filter(|entry| is_placing(entry) || entry.key == StepKey::Drop) {
            let verb = if is_placing(entry) { "moved at" } else { "dropped at" };
            rows.push(vec![entry.key.to_string(), self.one_line(entry.written), self.mark(verb, entry.span)]);
        }
        let names = ["  ".repeat(self.procedure.blocks_of(step).count()) + &step.name.text]
            .into_iter()
            .chain(std::iter::repeat(String::new()));
        names.zip(rows).map(|(name, row)| [vec![name], row].concat()).collect()
    }

    fn entry(self, entry: &Entry, mark: Option<String>) -> Rows {
        match &entry.content {
            Content::Formula(formula) | Content::Binding(_, formula) => self.formula(entry.key.name(), formula, mark),
            // Each may come from another file.
            Content::Settings(settings) => {
                let setting = |(name, value): &(Name, Formula)| {
                    let mark = mark.clone().filter(|_| name.span.source == entry.span.source);
                    keyed(entry.key.name(), vec![format!("{name} = {}", self.one_line(value.written))], mark)
                };
                settings.iter().flat_map(setting).collect()
            }
            Content::Flag(flag) => keyed(entry.key.name(), vec![flag.to_string()], mark),
            _ => keyed(entry.key.name(), self.value_lines(entry.written), mark),
        }
    }

    fn ban_at(&self, span: Span) -> Option<&Name> {
        self.procedure.bans.iter().map(|(name, _)| name).find(|name| name.span == span)
    }

    /// A formula, then each earlier one that it builds on.
    fn formula(self, key: &str, formula: &Formula, mark: Option<String>) -> Rows {
        let lines = |formula: &Formula| match self.ban_at(formula.written) {
            Some(name) => vec![format!("({name} is banned)")],
            None => self.value_lines(formula.written),
        };
        let mut rows = keyed(key, lines(formula), mark);
        let mut later = formula;
        while let Some(earlier) = later.original.as_deref().filter(|_| later.expression.reads_original()) {
            rows.extend(keyed("original", lines(earlier), Some(self.mark("from", earlier.written))));
            later = earlier;
        }
        rows
    }

    pub(super) fn function(self, function: &Function) -> Rows {
        let description =
            function.description.iter().flat_map(|line| keyed("description", vec![line.text.clone()], None));
        let parameters = function.parameters.iter().filter(|names| !names.is_empty()).flat_map(|names| {
            let mark =
                (names[0].span.source != function.name.span.source).then(|| self.mark("changed at", names[0].span));
            keyed("parameters", vec![parameters(function)], mark)
        });
        let value =
            function.value.iter().flat_map(|value| self.formula("value", value, self.function_change(function)));
        description.chain(parameters).chain(value).collect()
    }

    pub(super) fn function_summary(self, function: &Function) -> Vec<String> {
        let words = [
            function.description.as_ref().map(|line| line.text.clone()),
            self.added(&function.name),
            self.function_change(function),
        ];
        [usage(function)].into_iter().chain(words.into_iter().flatten()).collect()
    }

    fn function_change(self, function: &Function) -> Option<String> {
        function
            .value
            .as_ref()
            .filter(|value| value.original.is_some())
            .map(|value| self.mark("changed at", value.written))
    }
}

fn is_placing(entry: &Entry) -> bool {
    matches!(entry.key, StepKey::After | StepKey::Before)
}

pub(super) fn usage(function: &Function) -> String {
    format!("{}({})", function.name, parameters(function))
}

fn parameters(function: &Function) -> String {
    function.parameters.iter().flatten().map(|name| name.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// Lines with their key, and any mark, beside the first.
fn keyed(key: &str, lines: Vec<String>, mut mark: Option<String>) -> Rows {
    let keys = [key].into_iter().chain(std::iter::repeat(""));
    keys.zip(lines).map(|(key, line)| [key.to_owned(), line].into_iter().chain(mark.take()).collect()).collect()
}
