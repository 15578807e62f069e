//! Which parts of each step's value a question can come to read.

use rustc_hash::FxHashMap;

use crate::program::{Body, Builtin, Clause, NodeId, Operation, Program, Rounds};
use crate::run::Plan;
use crate::value::{Arena, Datum, Slice};

/// What is read of a value. With no parts, it matters only that it is there.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub is_whole: bool,
    /// By key, if that is known before the run.
    pub parts: Vec<(Option<Datum>, Reading)>,
}

/// What a count is for.
#[derive(Clone, Copy)]
pub enum Asked<'a> {
    Expression(NodeId),
    /// This much of the record of a called procedure.
    Outputs(&'a Reading),
}

/// A step as it was written, and the keys that lead to a part of it.
type Path = (u32, Vec<Option<Datum>>);

pub struct Readings<'p> {
    program: &'p Program,
    /// The steps of the plan, and then those of its blocks.
    pub steps: Vec<u32>,
    by_step: FxHashMap<u32, Reading>,
}

impl Reading {
    fn at(&mut self, key: Option<Datum>) -> &mut Reading {
        let known = self.parts.iter().position(|(known, _)| *known == key);
        let at = known.unwrap_or_else(|| (self.parts.len(), self.parts.push((key, Reading::default()))).0);
        &mut self.parts[at].1
    }

    pub fn merge(&mut self, other: &Reading) {
        self.is_whole |= other.is_whole;
        other.parts.iter().for_each(|(key, part)| self.at(*key).merge(part));
    }

    fn merged<'r>(&'r self, parts: impl Iterator<Item = &'r (Option<Datum>, Reading)>) -> Reading {
        let mut merged = Reading { is_whole: self.is_whole, parts: Vec::new() };
        parts.for_each(|(_, part)| merged.merge(part));
        merged
    }

    /// What is read of one part or another.
    pub fn any_part(&self) -> Reading {
        self.merged(self.parts.iter())
    }

    /// What is read of one field, unless nothing is. A key that is a number may be that field's name.
    pub fn field(&self, arena: &Arena, name: Datum) -> Option<Reading> {
        let may_be = |key: Datum| !key.is_text() || arena.equal(key, name);
        let mut parts = self.parts.iter().filter(|(key, _)| key.is_none_or(may_be)).peekable();
        (self.is_whole || parts.peek().is_some()).then(|| self.merged(parts))
    }

    /// The outputs of a procedure or block that are read.
    pub fn of_outputs(&self, arena: &Arena, outputs: &[u32], names: Slice) -> Vec<(u32, Reading)> {
        let named = outputs.iter().zip(arena.items(names));
        named.filter_map(|(&step, &name)| Some((step, self.field(arena, name)?))).collect()
    }
}

impl Asked<'_> {
    fn outputs(self, program: &Program, plan: &Plan) -> Vec<(u32, Reading)> {
        let Asked::Outputs(reading) = self else { return Vec::new() };
        let procedure = &program.procedures[plan.procedure];
        reading.of_outputs(&program.arena, &procedure.outputs, procedure.output_keys)
    }

    /// The steps that it reads directly.
    pub fn steps(self, program: &Program, plan: &Plan) -> Vec<u32> {
        match self {
            Asked::Expression(node) => program.steps_read(&[node]),
            Asked::Outputs(_) => self.outputs(program, plan).into_iter().map(|(step, _)| step).collect(),
        }
    }
}

impl<'p> Readings<'p> {
    pub fn new(program: &'p Program, plan: &Plan, asked: Asked) -> Self {
        let mut steps = Vec::from_iter(plan.steps.iter().map(|planned| planned.step));
        let (mut roots, mut next) = (if let Asked::Expression(node) = asked { vec![node] } else { Vec::new() }, 0);
        while let Some(step) = steps.get(next).map(|&step| program.step(step)) {
            roots.extend(step.expressions().into_iter().map(|(node, _)| node));
            if let Body::Block(block) = &step.body {
                steps.extend(&block.order);
            }
            next += 1;
        }
        let mut units = Vec::new();
        roots.iter().for_each(|&root| program.walk(root, &mut |node| units.extend(program.operation(node).units())));
        roots.extend(program.reach(units).into_iter().flat_map(|unit| program.roots(unit)));

        let mut readings = Self { program, steps, by_step: FxHashMap::default() };
        roots.into_iter().for_each(|root| readings.scan(root, &[], false));
        asked.outputs(program, plan).iter().for_each(|(step, reading)| readings.step(*step).merge(reading));
        readings.add_what_steps_read(plan);
        readings
    }

    pub fn of(&self, step: u32) -> Reading {
        self.by_step.get(&step).cloned().unwrap_or_default()
    }

    fn step(&mut self, step: u32) -> &mut Reading {
        self.by_step.entry(self.program.first_version(step)).or_default()
    }

    fn part(&mut self, (step, keys): &Path) -> &mut Reading {
        keys.iter().fold(self.step(*step), |reading, &key| reading.at(key))
    }

    /// Tests, loops and totals read values with no expression to show it, and a block passes on its steps' values.
    fn add_what_steps_read(&mut self, plan: &Plan) {
        let program = self.program;
        let is_block = |step: u32| matches!(program.step(step).body, Body::Block(_));
        for index in self.steps.clone() {
            let step = program.step(index);
            let is_tested = step.until.or(step.require).or(step.reroll_unless).is_some();
            self.step(index).is_whole |= is_tested || matches!(step.rounds, Rounds::Loop(_));
            if let Body::Total(total) = step.body {
                let source = total.change.map(|(_, source)| source);
                self.step(index).is_whole |= source != Some(total.first) || !is_block(total.first);
                source
                    .filter(|&source| !is_block(source))
                    .into_iter()
                    .for_each(|source| self.step(source).is_whole = true);
            }
        }
        for planned in plan.steps.iter().filter(|planned| planned.setting.is_some() && is_block(planned.step)) {
            self.step(planned.step).is_whole = true;
        }
        for index in self.steps.clone() {
            if let Body::Block(block) = &program.step(index).body {
                let outputs = self.of(index).any_part().of_outputs(&program.arena, &block.outputs, block.output_keys);
                outputs.iter().for_each(|(step, reading)| self.step(*step).merge(reading));
            }
        }
    }

    /// The part of a step that a node stands for, if it is just that. `named` are the local names that stand for one.
    fn path(&mut self, node: NodeId, named: &[(u32, Path)]) -> Option<Path> {
        match *self.program.operation(node) {
            Operation::Step(step) | Operation::Total(step) => Some((step, Vec::new())),
            Operation::Local(local) => named.iter().find(|(known, _)| *known == local).map(|(_, path)| path.clone()),
            Operation::Index(target, key) => {
                let mut path = self.path(target, named)?;
                path.1.push(self.program.constant(key));
                self.scan(key, named, false);
                Some(path)
            }
            _ => None,
        }
    }

    /// `is_counted` says that the node is a list of which only the length matters.
    fn scan(&mut self, node: NodeId, named: &[(u32, Path)], is_counted: bool) {
        if let Some(path) = self.path(node, named) {
            self.part(&path).is_whole = true;
            return;
        }
        let operation = self.program.operation(node);
        let walked = match operation {
            Operation::Builtin(Builtin::Len, list) => Some(list[0]),
            Operation::Comprehension(whole) => {
                whole.clauses.first().map(|&(Clause::For(list) | Clause::If(list))| list)
            }
            _ => None,
        };
        let item =
            walked.and_then(|list| self.path(list, named)).map(|(step, keys)| (step, [keys, vec![None]].concat()));
        item.iter().for_each(|item| _ = self.part(item));
        operation.for_each_child(|child, more| {
            let outer = named.iter().map(|(local, path)| (local + more, path.clone()));
            let named: Vec<_> = outer.chain(more.checked_sub(1).zip(item.clone())).collect();
            let is_item = matches!(operation, Operation::Comprehension(whole) if whole.item == child);
            let is_only_counted = is_counted && is_item && matches!(self.program.operation(child), Operation::Local(_));
            if !is_only_counted && (item.is_none() || Some(child) != walked) {
                self.scan(child, &named, matches!(operation, Operation::Builtin(Builtin::Len, _)));
            }
        });
    }
}
