//! Compiling steps, and checking that their keys make sense together.

use super::Compiler;
use crate::base::number_set::NumberSet;
use crate::base::problem::{Fallible, Problem};
use crate::base::source::{Name, Span};
use crate::base::text;
use crate::language::Operator;
use crate::language::range::Range;
use crate::load::document::{self, Entry, Formula, StepKey};
use crate::load::rules;
use crate::program::{
    Arrangement, Block, Body, Builtin, Call, Choice, HowMany, Layout, Loop, NodeId, Operation, Rounds, Shown, Step,
};
use crate::value::{Datum, stable_hash};

/// `is_gated` says that a block gives it a `when`.
fn check_keys(step: &document::Step, is_gated: bool) -> Fallible<()> {
    let entries = Vec::from_iter(StepKey::rules().filter_map(|key| step.entry(key)));
    for first in &entries {
        if let Some(second) = entries.iter().find(|second| first.key.clashes_with(second.key)) {
            return Err(Problem::new(format!("a step takes `{}` or `{}`, not both", first.key, second.key))
                .at(second.span)
                .at(first.span)
                .help("remove one, or make two steps"));
        }
    }
    if !StepKey::BODIES
        .iter()
        .chain(&[StepKey::Start, StepKey::Require, StepKey::Add, StepKey::Put])
        .any(|&key| step.has(key))
    {
        return Err(Problem::new(format!("step `{}` does nothing", step.name))
            .help("give it `value`, `choose`, `arrange`, `call`, `start`, `add`, `put`, `steps` or `require`"));
    }
    for Entry { key, span, .. } in &step.entries {
        if let Some(needs) =
            key.needs().find(|needs| !needs.iter().any(|&need| step.has(need) || need == StepKey::When && is_gated))
        {
            let either = needs.iter().map(|need| format!("`{need}`")).collect::<Vec<_>>().join(" or ");
            let problem = Problem::new(format!("`{key}` needs {either}")).at(*span);
            return Err(problem.help(format!("add {either} to the step, or remove `{key}`")));
        }
    }
    let has_rounds = [StepKey::Each, StepKey::For, StepKey::Start].into_iter().any(|key| step.has(key));
    let has_body = StepKey::BODIES.iter().chain(&[StepKey::Start]).any(|&key| step.has(key));
    let is_group = step.has(StepKey::Steps) && !step.repeats();
    let misfits = [
        (StepKey::Pay, has_rounds, "a step that repeats", "put the choice in a block that repeats"),
        (StepKey::Otherwise, !has_body, "a step with no value", "add a step with the opposite `when`"),
        (StepKey::Show, is_group, "a block that only groups", "move it to the steps within"),
        (StepKey::Private, is_group, "a block that only groups", "move it to the steps within"),
    ];
    for (key, _, what, help) in misfits.into_iter().filter(|(_, is_misfit, ..)| *is_misfit) {
        if let Some(entry) = step.entry(key).filter(|_| key != StepKey::Otherwise || !step.has(StepKey::Require)) {
            return Err(Problem::new(format!("`{key}` cannot go on {what}")).at(entry.span).help(help));
        }
    }
    Ok(())
}

/// The local names that blocks give a step.
pub(super) fn block_items<'r>(rules: &'r rules::Procedure, step: &'r document::Step) -> Vec<&'r str> {
    let mut items: Vec<&str> = rules.blocks_of(step).flat_map(|(_, block)| round_names(block)).collect();
    items.reverse();
    items
}

fn layout(step: &document::Step) -> Fallible<Option<Layout>> {
    let Some(name) = step.text(StepKey::Layout) else { return Ok(None) };
    match name.text.as_str() {
        "row" => Ok(Some(Layout::Row)),
        "boxes" => Ok(Some(Layout::Boxes)),
        "roster" if step.has(StepKey::Call) => Ok(Some(Layout::Roster)),
        "roster" => Err(Problem::new("a roster lists the sheets of a called procedure")
            .at(name.span)
            .help("put it on a step that has `call`")),
        other => Err(Problem::unknown("layout", other, ["row", "boxes", "roster"]).at(name.span)),
    }
}

fn settable(written: &Name) -> Fallible<(NumberSet, Span)> {
    let unread = || Problem::new(format!("`{written}` is not a range")).help("write it like \"3-18\" or \"1+\"");
    let numbers = Range::parse(&written.text).ok_or_else(unread).and_then(|range| range.numbers(None, false));
    Ok((numbers.map_err(|problem| problem.at(written.span))?, written.span))
}

/// The local names of a round: the value of a loop, and the item.
pub(super) fn round_names(step: &document::Step) -> Vec<&str> {
    let state = step.has(StepKey::Start).then_some(&step.name);
    state
        .into_iter()
        .chain(step.text(StepKey::Each).or(step.text(StepKey::For)))
        .map(|name| name.text.as_str())
        .collect()
}

impl<'c> Compiler<'c> {
    pub(super) fn step(&mut self, index: u32, written: &'c document::Step) -> Step {
        let (rules, first) = (&self.rules[self.procedure], self.program.steps_of(self.procedure).start);
        let groups = || rules.blocks_of(written).take_while(|(_, block)| !block.repeats());
        let gate = groups().find(|(_, group)| group.has(StepKey::When)).map(|(at, _)| first + at as u32);
        let block = rules.blocks_of(written).find(|(_, block)| block.repeats()).map(|(at, _)| first + at as u32);
        self.with_locals(&block_items(rules, written), |compiler| Step {
            block,
            ..compiler.own_step(index, written, gate)
        })
    }

    /// `gate` is the block whose `when` has to hold too.
    fn own_step(&mut self, index: u32, written: &'c document::Step, gate: Option<u32>) -> Step {
        let name = written.name.text.as_str();
        self.problems.keep(check_keys(written, gate.is_some()).map_err(|problem| problem.or_at(written.name.span)));
        let words = |key| written.text(key).map(|text| text.text.clone());
        let in_round = round_names(written);
        let gate = gate.map(|gate| self.add(Operation::Step(gate), written.name.span));
        let mut when = match (gate, self.key(written, StepKey::When, &[])) {
            (Some(gate), Some(own)) => {
                Some(self.add(Operation::Binary(Operator::And, gate, own), self.program.span(own)))
            }
            (gate, own) => gate.or(own),
        };
        let otherwise = self.key(written, StepKey::Otherwise, &[]);
        let mut body = self.with_locals(&in_round, |compiler| compiler.body(written));
        let mut only_acts = false;
        if written.repeats() {
            let items = self.key(written, StepKey::Each, &[]).or(self.key(written, StepKey::For, &[]));
            body = Body::Block(Box::new(Block { items, is_keyed: written.has(StepKey::Each), ..Block::default() }));
        } else if written.has(StepKey::Steps) {
            // Its value is whether it applies, which its steps then read.
            let applies = when.take().unwrap_or_else(|| self.add(Operation::Constant(Datum::True), written.name.span));
            (body, only_acts) = (Body::Value(applies), true);
        }
        if let Some(amounts) = self.changes(index, written, &in_round) {
            (body, only_acts) = (Body::Value(amounts), true);
        }
        let rounds = if written.repeats() {
            Rounds::Once
        } else {
            self.rounds(written, &in_round, !matches!(body, Body::Nothing))
        };
        let has_value = written.has(StepKey::Start) || !matches!(body, Body::Nothing);
        let own = [if has_value { name } else { "" }];
        let shown = match (written.flag(StepKey::Show), written.formula(StepKey::Show)) {
            _ if written.flag(StepKey::Private) == Some(true) || !has_value => Shown::Private,
            (None, None) if only_acts && !written.has(StepKey::Private) => Shown::Private,
            (Some(false), _) => Shown::DataOnly,
            (_, Some(cell)) => Shown::As(self.formula(cell)),
            _ => Shown::Plain,
        };
        Step {
            name: name.to_owned(),
            span: written.name.span,
            stream: stable_hash(name),
            when,
            otherwise,
            rounds,
            body,
            until: self.key(written, StepKey::Until, &own),
            reroll_unless: self.key(written, StepKey::RerollUnless, &own),
            require: self.key(written, StepKey::Require, &own),
            is_plain: written.has(StepKey::Value)
                && gate.is_none()
                && written.entries.iter().all(|entry| entry.key.leaves_plain()),
            start_over: written.flag(StepKey::StartOver) == Some(true),
            settable: written.text(StepKey::Settable).and_then(|range| self.problems.keep(settable(range))),
            because: words(StepKey::Because),
            label: words(StepKey::Label),
            gains: words(StepKey::Gains),
            section: words(StepKey::Section).filter(|section| !section.trim().is_empty()),
            shown,
            layout: self.problems.keep(layout(written)).flatten(),
            ..Step::default()
        }
    }

    pub(super) fn key(&mut self, step: &'c document::Step, key: StepKey, locals: &[&'c str]) -> Option<NodeId> {
        let formula = step.formula(key)?;
        Some(self.with_locals(locals, |compiler| compiler.formula(formula)))
    }

    fn rounds(&mut self, written: &'c document::Step, in_round: &[&'c str], has_body: bool) -> Rounds {
        let (each, items) = (self.key(written, StepKey::Each, &[]), self.key(written, StepKey::For, &[]));
        let result = if has_body { "result" } else { "" };
        let next = self.key(written, StepKey::Next, &[in_round, &[result]].concat());
        match (self.key(written, StepKey::Start, &[]), next) {
            (Some(start), Some(next)) => {
                Rounds::Loop(Loop { start, items, condition: self.key(written, StepKey::While, in_round), next })
            }
            _ => each.map(Rounds::Each).or(items.map(Rounds::For)).unwrap_or(Rounds::Once),
        }
    }

    fn body(&mut self, written: &'c document::Step) -> Body {
        if let Some(value) = self.key(written, StepKey::Value, &[]) {
            Body::Value(value)
        } else if let Some(options) = self.key(written, StepKey::Choose, &[]) {
            Body::Choice(Box::new(self.choice(written, options)))
        } else if let Some(numbers) = self.key(written, StepKey::Arrange, &[]) {
            Body::Arrangement(Arrangement {
                numbers,
                into: self.key(written, StepKey::Into, &[]),
                swaps: self.key(written, StepKey::Swaps, &[]),
                minimums: self.key(written, StepKey::Minimums, &[]),
                prefer: self.key(written, StepKey::Prefer, &[]),
            })
        } else {
            let called = written
                .text(StepKey::Call)
                .and_then(|call| self.scope()?.calls.iter().find(|(span, _)| *span == call.span));
            called
                .map_or(Body::Nothing, |&(_, procedure)| Body::Call(self.procedure_call(procedure, written.settings())))
        }
    }

    fn choice(&mut self, written: &'c document::Step, options: NodeId) -> Choice {
        let exactly = self.key(written, StepKey::Count, &[]).map(HowMany::Exactly);
        let how_many = exactly.or(self.key(written, StepKey::UpTo, &[]).map(HowMany::UpTo)).unwrap_or(HowMany::One);
        // In a loop the step's name already stands for the loop's value.
        let picks =
            if matches!(how_many, HowMany::One) || written.has(StepKey::Start) { "" } else { &written.name.text };
        let [allow, cost, best, weight] = [StepKey::Allow, StepKey::Cost, StepKey::Best, StepKey::Weight]
            .map(|key| self.key(written, key, &[picks, "option"]));
        let default = self.key(written, StepKey::Default, &[]).map(|default| {
            match matches!(how_many, HowMany::One) || !self.is_list(default) {
                true => self.add(Operation::List([default].into()), self.program.span(default)),
                false => default,
            }
        });
        Choice {
            options,
            how_many,
            repeats: written.flag(StepKey::Repeats) == Some(true),
            open: written.flag(StepKey::Open) == Some(true),
            allow,
            purse: self.budget(written).zip(cost),
            money: self.key(written, StepKey::Money, &["amount"]),
            detail: self.key(written, StepKey::Detail, &["option"]),
            ask: self.key(written, StepKey::Ask, &[]),
            wishes: default.or(self.key(written, StepKey::Prefer, &[])),
            best,
            weight,
            reads_picks: [allow, cost, best, weight]
                .into_iter()
                .flatten()
                .any(|judge| self.program.free_locals(judge).contains(&1)),
        }
    }

    fn budget(&mut self, written: &'c document::Step) -> Option<NodeId> {
        let cap = self.key(written, StepKey::Budget, &[]);
        let Some(pay) = written.text(StepKey::Pay) else { return cap };
        let purse = match self.name(&pay.text, pay.span) {
            Ok(purse) => self.add(purse, pay.span),
            Err(problem) => self.refuse(problem, pay.span),
        };
        Some(cap.map_or(purse, |cap| self.add(Operation::Builtin(Builtin::Min, [purse, cap].into()), pay.span)))
    }

    fn is_list(&self, node: NodeId) -> bool {
        matches!(self.program.operation(node), Operation::List(_) | Operation::Constant(Datum::List(_)))
    }

    fn procedure_call(&mut self, procedure: usize, settings: &'c [(Name, Formula)]) -> Call {
        let called = &self.rules[procedure];
        let setting = |(name, value): &'c (Name, Formula)| {
            let value = self.formula(value);
            let unknown = || {
                let problem = Problem::new(format!("the called procedure has no step `{}`", text::shorten(&name.text)))
                    .at(name.span);
                problem.suggest(&name.text, called.steps.iter().map(|step| &*step.name.text))
            };
            let is_outer = |&at: &usize| called.blocks_of(&called.steps[at]).all(|(_, block)| !block.repeats());
            let position = self.problems.keep(called.position(&name.text).filter(is_outer).ok_or_else(unknown))?;
            Some((self.program.steps_of(procedure).start + position as u32, value))
        };
        Call { procedure, settings: settings.iter().filter_map(setting).collect() }
    }
}
