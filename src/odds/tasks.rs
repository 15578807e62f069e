//! Counting one step, or one field of it, from what has been counted before.
//!
//! A step is counted only when something tries to read it, and a field on its own where that is possible.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::counter::{Counter, Counting, Outcomes};
use super::reading::Reading;
use super::regions::{RegionId, Regions};
use super::unrolled;
use crate::base::problem::{Fact, Fallible, Problem};
use crate::base::text;
use crate::program::{Body, NodeId, Operation, Program, Rounds};
use crate::run::{Course, Planned, Refusal, Stepped, Stop, blame};
use crate::value::{Datum, Slice, Value};

/// Something to be counted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Step(u32),
    /// One field of a step, by its folded key.
    Field(u32, Arc<str>),
    /// The fields of a step that its `until` reads, which have to be rolled together.
    Tested(u32),
    /// The pool that a step leaves unrolled, by the region that is all of it.
    Pool(u32, RegionId),
    Question,
}

impl Task {
    pub fn step(&self) -> Option<u32> {
        match self {
            Task::Step(step) | Task::Field(step, _) | Task::Tested(step) | Task::Pool(step, _) => Some(*step),
            Task::Question => None,
        }
    }
}

/// What the count in progress has been given, and what it turned out to lack.
#[derive(Default)]
pub struct Demand {
    pub needed: Option<Task>,
    /// The steps that can be counted field by field, each with the keys that its `until` reads.
    pub divisible: FxHashMap<u32, Vec<Value>>,
    /// `None` where the step turned out to have no such field.
    pub parts: Vec<(Task, Option<Value>)>,
    /// What is read of each called procedure.
    pub calls: FxHashMap<usize, Rc<Reading>>,
    pub regions: Regions,
    /// What the unknowns are held to.
    pub region: RegionId,
    /// The step that is being counted, for as long as its next roll is sure to be its only one.
    pub rolls_once: Option<u32>,
}

impl Demand {
    pub fn need(&mut self, task: Task) -> Problem {
        let step = task.step().unwrap_or_default();
        self.needed = Some(task);
        Problem::signal(Fact::NotRun(step))
    }

    pub fn part(&mut self, task: Task) -> Fallible<Option<Value>> {
        let known = self.parts.iter().find(|(done, _)| *done == task).map(|(_, value)| value.clone());
        known.ok_or_else(|| self.need(task))
    }

    /// The unknowns that a step has left unrolled.
    pub fn pool(&self, step: u32) -> Option<&Value> {
        self.parts.iter().find(|(task, _)| matches!(task, Task::Pool(own, _) if *own == step))?.1.as_ref()
    }

    pub fn field(&mut self, step: u32, key: &str) -> Fallible<Option<Value>> {
        let Some(tested) = self.divisible.get(&step) else { return Ok(None) };
        let is_tested = tested.iter().any(|tested| tested.same(&key.into()));
        let task = if is_tested { Task::Tested(step) } else { Task::Field(step, text::fold(key).into()) };
        // A field that was rolled before the others were left unrolled stays as it fell.
        match self.pool(step).and_then(|pool| pool.get(key)) {
            Some(unknown) if self.parts.iter().all(|(done, _)| *done != task) => Ok(Some(unknown.clone())),
            _ if is_tested => Ok(self.part(task)?.and_then(|fields| fields.get(key).cloned())),
            _ => self.part(task),
        }
    }

    /// The known fields of some steps, spelled out so that no two sets of them look alike.
    pub fn parts_of<'d>(&'d self, steps: &'d [u32]) -> impl Iterator<Item = Option<Value>> + 'd {
        let parts = self
            .parts
            .iter()
            .filter_map(|(task, value)| Some((task.step().filter(|step| steps.contains(step))?, task, value)));
        parts.flat_map(|(step, task, value)| {
            let key = match task {
                Task::Field(_, key) => Some(Value::Text(key.clone())),
                _ => Some(matches!(task, Task::Pool(..)).into()),
            };
            [Some(i64::from(step).into()), key, value.clone()]
        })
    }
}

/// The keys and cells of a step that is only a record, written out.
pub fn written_fields<'p>(program: &'p Program, planned: &Planned) -> Option<(Slice, &'p [NodeId])> {
    let step = program.step(planned.step);
    let Body::Value(value) = step.body else { return None };
    let Operation::Record(keys, cells) = program.operation(value) else { return None };
    (step.is_plain && planned.setting.is_none()).then_some((*keys, cells))
}

/// If a step's fields can be counted apart, the keys that its `until` reads.
pub fn tested_keys(program: &Program, planned: &Planned) -> Option<Vec<Value>> {
    fn gather(program: &Program, node: NodeId, own: u32, keys: &mut Vec<Value>) -> bool {
        let is_own = |node| matches!(program.operation(node), Operation::Local(local) if *local == own);
        if let Operation::Index(target, key) = *program.operation(node)
            && let (true, Some(key)) = (is_own(target), program.constant(key))
        {
            let key = Value::from(&*program.arena.export(key).to_string());
            keys.extend(Some(key).filter(|key| !keys.iter().any(|known| known.same(key))));
            return true;
        }
        let mut by_field = !is_own(node);
        program.operation(node).for_each_child(|child, named| by_field &= gather(program, child, own + named, keys));
        by_field
    }
    let (step, mut keys) = (program.step(planned.step), Vec::new());
    let Rounds::Each(items) = step.rounds else { return written_fields(program, planned).map(|_| keys) };
    let shares_dice = [Some(items), step.when].into_iter().flatten().any(|node| program.node(node).rolls);
    let apart = !shares_dice && !planned.settled && !planned.is_test(program) && step.reroll_unless.is_none();
    (apart && step.until.is_none_or(|until| gather(program, until, 0, &mut keys) && !keys.is_empty())).then_some(keys)
}

/// The keys of a step that can be counted field by field.
pub fn field_keys(machine: &mut Counting, planned: &Planned) -> Fallible<Vec<Datum>> {
    let keys = match written_fields(machine.program, planned) {
        Some((keys, _)) => keys,
        None => machine.round_keys(planned)?.map(|(keys, _)| keys).unwrap_or_default(),
    };
    Ok(machine.arena.items(keys).to_vec())
}

/// Refused if the step has no such field this time.
pub fn one_field(machine: &mut Counting, planned: &Planned, key: Datum) -> Stepped {
    let field = match written_fields(machine.program, planned) {
        Some((keys, cells)) => machine.arena.position(keys, key).map(|at| machine.evaluate(cells[at])).transpose(),
        None => machine.one_round(planned, key),
    };
    field.map_err(|problem| blame(problem, machine.program.step(planned.step)))?.ok_or_else(no_field)
}

/// The odds of a task of this step. Only one pool is left unrolled at a time, and `has_pool` says that one is.
pub fn count(
    machine: &mut Counting,
    task: &Task,
    planned: &Planned,
    reading: &Reading,
    has_pool: bool,
) -> Fallible<Outcomes> {
    let (program, written) = (machine.program, written_fields(machine.program, planned));
    let (step, demand) = (program.step(planned.step), &mut machine.client.demand);
    let may_leave = (!has_pool || demand.pool(planned.step).is_some()) && written.is_none();
    demand.rolls_once = Some(planned.step).filter(|_| may_leave && unrolled::rolls_once(program, planned));
    machine.context.place = Some(step.place);
    if let (Task::Field(..) | Task::Tested(_), false) = (task, has_pool) {
        let is_read = |key| !matches!(key, Datum::Symbol(_)) || reading.field(&program.arena, key).is_some();
        machine
            .guarded(|machine| unrolled::fields(machine, planned, is_read))
            .map_err(|problem| blame(problem, step))?;
    }
    machine.count(|machine| {
        Ok(Some(match (task, written) {
            (Task::Field(_, key), _) => {
                let key = machine.arena.text(key)?;
                one_field(machine, planned, key)?
            }
            (Task::Tested(_), _) => tested_fields(machine, planned)?,
            (Task::Pool(..), _) => kept_pool(machine, planned)?,
            // Some of its fields may have been rolled already.
            (_, Some((keys, _))) if step.inputs.rolls => {
                let field = |&key: &Datum| Ok(Counter::field(machine, planned.step, key)?.unwrap_or(Datum::Null));
                let fields = program.arena.items(keys).iter().map(field).collect::<Fallible<Vec<_>>>()?;
                machine.arena.record(keys, &fields)?
            }
            _ => machine.step(planned)?,
        }))
    })
}

/// Refused if the step would roll its pool again.
fn kept_pool(machine: &mut Counting, planned: &Planned) -> Stepped {
    let step = machine.program.step(planned.step);
    for test in [step.until, step.reroll_unless].into_iter().flatten() {
        let value = match (&step.body, step.rounds) {
            (Body::Value(value), Rounds::Once) => machine.evaluate(*value)?,
            _ => machine.arena.import(machine.client.demand.pool(planned.step).unwrap_or(&Value::Null))?,
        };
        if !machine.with_locals(&[value], |machine| machine.holds(test))? {
            return Err(no_field());
        }
    }
    Ok(Datum::Null)
}

/// The fields that a step's `until` reads, rolled until they pass it. Refused if the step has no such fields this time.
fn tested_fields(machine: &mut Counting, planned: &Planned) -> Stepped {
    let names = machine.client.demand.divisible[&planned.step].clone();
    let keys = names.iter().map(|name| machine.arena.import(name)).collect::<Fallible<Vec<Datum>>>()?;
    let until = machine.program.step(planned.step).until.unwrap_or_default();
    let fields = Counter::until(machine, |machine| {
        let values = keys.iter().map(|&key| one_field(machine, planned, key)).collect::<Stepped<Vec<_>>>()?;
        let fields = machine.arena.record_of(&keys, &values)?;
        Ok(machine.with_locals(&[fields], |machine| machine.holds(until))?.then_some(fields))
    });
    // If they never pass, the step as a whole is run, and says so in its own words.
    fields?.ok_or_else(no_field)
}

fn no_field() -> Stop {
    Stop::Refused(Refusal::default())
}
