//! What comes of a task in a state, worked out once for all the states that agree on what it reads.
//!
//! Tasks and values go by number here, so that a state is small and quick to compare.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counter::{Counting, Outcomes};
use super::distribution::{Distribution, check_outcomes};
use super::needed;
use super::reading::{Asked, Reading, Readings};
use super::regions::{NO_POOL, RegionId};
use super::tasks::{self, Task};
use crate::base::limits;
use crate::base::problem::{Fallible, Kind};
use crate::program::{Body, NodeId};
use crate::run::{Plan, Planned};
use crate::value::{Datum, Look, Value, each_side};

pub type Id = u32;
/// A task and its value.
pub type Done = (Id, Id);

#[derive(Clone)]
pub enum Verdict {
    Counted(Rc<Distribution<Id>>),
    /// It read something that has not been counted.
    Needs(Id),
    Looked(Rc<Look>),
}

pub struct Judge<'w, 'p> {
    pub machine: &'w mut Counting<'p>,
    /// The step of the last task that was judged, unless that was the question.
    pub last_step: Option<u32>,
    plan: &'w Plan,
    asked: Asked<'w>,
    /// By step: its plan, what is read of it, and the steps that the question may have it read.
    steps: Vec<Option<(&'w Planned, Reading, Vec<u32>)>>,
    /// Each with the steps whose values can have a say in it.
    tasks: IndexMap<Task, FixedBitSet, FxBuildHasher>,
    /// Each with whether it holds an unknown. `None` is a refusal.
    values: IndexMap<Option<Value>, bool, FxBuildHasher>,
    values_size: u64,
    known: FxHashMap<(Id, RegionId, Vec<Done>), Verdict>,
    known_size: usize,
}

impl<'w, 'p> Judge<'w, 'p> {
    pub fn new(machine: &'w mut Counting<'p>, plan: &'w Plan, asked: Asked<'w>, readings: &Readings) -> Self {
        let (program, demand) = (machine.program, &mut machine.client.demand);
        demand.calls = needed::calls(program, readings);
        let mut steps = vec![None; program.steps.len()];
        for planned in &plan.steps {
            demand.divisible.extend(tasks::tested_keys(program, planned).map(|keys| (planned.step, keys)));
            let (reading, place) = (readings.of(planned.step), Some(program.step(planned.step).place));
            // To read a field that is not there is to read the whole.
            let has_all = |&(keys, _): &_| {
                reading.parts.iter().filter_map(|(key, _)| *key).all(|key| program.arena.position(keys, key).is_some())
            };
            let inputs = tasks::written_fields(program, planned).filter(has_all).map(|(keys, cells)| {
                let cells: Vec<NodeId> =
                    reading.of_outputs(&program.arena, cells, keys).into_iter().map(|(cell, _)| cell).collect();
                program.reads_at(&cells, place).into_iter().map(|(step, _)| step).collect()
            });
            steps[planned.step as usize] =
                Some((planned, reading, inputs.unwrap_or_else(|| planned.inputs(program).steps.clone())));
        }
        let (tasks, values, known) = Default::default();
        Self { machine, last_step: None, plan, asked, steps, tasks, values, values_size: 0, known, known_size: 0 }
    }

    fn inputs(&self, step: u32) -> &[u32] {
        self.steps[step as usize].as_ref().map_or(&[], |(.., inputs)| inputs)
    }

    pub fn task(&self, id: Id) -> &Task {
        self.tasks.get_index(id as usize).expect("a task comes from this table").0
    }

    pub fn task_id(&mut self, task: Task) -> Id {
        if let Some(id) = self.tasks.get_index_of(&task) {
            return id as Id;
        }
        let (program, mut reads) = (self.machine.program, FixedBitSet::with_capacity(self.steps.len()));
        let mut pending =
            task.step().map_or_else(|| self.asked.steps(program, self.plan), |step| self.inputs(step).to_vec());
        while let Some(step) = pending.pop() {
            // A total that has no value yet can still be read, from what it is made of.
            if !reads.put(step as usize) && matches!(program.step(step).body, Body::Total(_)) {
                pending.extend(self.inputs(step));
            }
        }
        if let Task::Step(step) = task {
            reads.insert(step as usize);
        }
        self.tasks.insert_full(task, reads).0 as Id
    }

    pub fn value(&self, id: Id) -> Option<&Value> {
        self.values.get_index(id as usize)?.0.as_ref()
    }

    pub fn holds_unknown(&self, id: Id) -> bool {
        self.values[id as usize]
    }

    pub fn value_id(&mut self, value: Option<Value>) -> Fallible<Id> {
        let entry = self.values.entry(value);
        let id = entry.index() as Id;
        entry.or_insert_with_key(|value| {
            self.values_size += value.as_ref().map_or(0, size);
            value.as_ref().is_some_and(Value::holds_unknown)
        });
        check_outcomes(self.values_size / 4).map(|()| id)
    }

    /// The steps that can still be read, with these tasks left and these done.
    pub fn live(&mut self, left: impl Iterator<Item = Id>, done: &[Id]) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.steps.len());
        for task in left {
            match self.task(task).step() {
                Some(step) => live.insert(step as usize),
                None => live.union_with(&self.tasks[task as usize]),
            }
        }
        for step in self.plan.steps.iter().rev().map(|planned| planned.step) {
            if live[step as usize] && done.iter().all(|&task| *self.task(task) != Task::Step(step)) {
                live.extend(self.inputs(step).iter().map(|&step| step as usize));
            }
        }
        self.machine.work.spent += 8 * self.plan.steps.len() as u64;
        live
    }

    /// A step that may be read and takes no chance, whose inputs are all `plain`. Counting it at once makes no more
    /// states, and may let a value fall out of use before more dice multiply them.
    pub fn ready(&mut self, live: &FixedBitSet, done: &[Id], plain: &[Id]) -> Option<Id> {
        let program = self.machine.program;
        let is_among = |step, tasks: &[Id]| tasks.iter().any(|&task| *self.task(task) == Task::Step(step));
        let is_ready = |planned: &&Planned| {
            let inputs = planned.inputs(program);
            !inputs.rolls
                && inputs.steps.iter().all(|&input| is_among(input, plain))
                && !self.machine.client.demand.divisible.contains_key(&planned.step)
        };
        let left =
            self.plan.steps.iter().filter(|planned| live[planned.step as usize] && !is_among(planned.step, done));
        // A test may be all that keeps a later step from a fault.
        let step = left.take_while(|planned| !planned.is_test(program)).find(is_ready)?.step;
        Some(self.task_id(Task::Step(step)))
    }

    /// `is_first` says that the region is a whole pool, as nothing has been looked at.
    pub fn verdict(&mut self, task: Id, done: &[Done], region: RegionId, is_first: bool) -> Fallible<Verdict> {
        let is_read =
            |&(other, _): &Done| self.task(other).step().is_some_and(|step| self.tasks[task as usize][step as usize]);
        let key = (task, region, Vec::from_iter(done.iter().copied().filter(is_read)));
        self.last_step = self.task(task).step();
        self.machine.work.spend(20 + 2 * done.len() as u64)?;
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let mut verdict = self.try_task(task, &key.2, region)?;
        if let (Verdict::Looked(look), Task::Step(_) | Task::Field(..), true) = (&verdict, self.task(task), is_first) {
            verdict = self.as_unknown(task, &key.2, region, look)?.unwrap_or(verdict);
        }
        // Another state can have the same inputs only if this one holds something else as well.
        if key.2.len() < done.len() {
            self.known_size += 2 + if let Verdict::Counted(counted) = &verdict { counted.outcomes.len() } else { 0 };
            if self.known_size > limits::OUTCOMES {
                (self.known, self.known_size) = Default::default();
            }
            self.known.insert(key, verdict.clone());
        }
        Ok(verdict)
    }

    /// A task that looks at one roll only to make a number of it can leave that number unknown too.
    fn as_unknown(&mut self, task: Id, inputs: &[Done], pool: RegionId, look: &Look) -> Fallible<Option<Verdict>> {
        let mut values = Vec::new();
        for side in each_side(self.machine.client.demand.regions.get(pool).sides(look.roll)) {
            let machine = &mut *self.machine;
            let region = machine.client.demand.regions.narrowed(pool, look.roll, 1 << side, &mut machine.work)?;
            let counted = match self.try_task(task, inputs, region.unwrap_or(pool)) {
                Ok(Verdict::Counted(counted)) => counted,
                Err(problem) if problem.kind() == Kind::TooMuchWork => return Err(problem),
                _ => return Ok(None),
            };
            let certain = counted.outcomes.first().filter(|(_, weight)| *weight == counted.total);
            let Some(number) = certain.and_then(|&(value, _)| self.value(value)?.as_i64()) else { return Ok(None) };
            values.push(Datum::Whole(number));
        }
        let unknown = match values[..] {
            [Datum::Whole(first), ..] if values.iter().all(|value| *value == values[0]) => first.into(),
            _ => self.machine.arena.unknown(look.roll, &values).into(),
        };
        Ok(Some(Verdict::Counted(Rc::new(Distribution::certain(self.value_id(Some(unknown))?)))))
    }

    fn try_task(&mut self, task: Id, inputs: &[Done], region: RegionId) -> Fallible<Verdict> {
        let demand = &mut self.machine.client.demand;
        demand.region = region;
        self.machine.arena.unknowns.region.clone_from(demand.regions.get(region));
        self.load(inputs)?;
        let counted = self.count(&self.task(task).clone(), region != NO_POOL);
        Ok(match (self.machine.arena.unknowns.look.take(), self.machine.client.demand.needed.take()) {
            (Some(look), _) => Verdict::Looked(Rc::new(look)),
            (_, Some(needed)) if counted.is_err() => Verdict::Needs(self.task_id(needed)),
            _ => {
                let Distribution { outcomes, total } = counted?;
                let outcomes = outcomes.into_iter().map(|(value, weight)| Ok((self.value_id(value)?, weight)));
                Verdict::Counted(Rc::new(Distribution { outcomes: outcomes.collect::<Fallible<_>>()?, total }))
            }
        })
    }

    fn load(&mut self, inputs: &[Done]) -> Fallible<()> {
        self.machine.arena.clear();
        self.plan.steps.iter().for_each(|planned| self.machine.values[planned.step as usize] = None);
        self.machine.client.demand.parts.clear();
        self.machine.work.spend(120 + self.plan.steps.len() as u64 / 4)?;
        for &(task, value) in inputs {
            match (self.task(task).clone(), self.value(value).cloned()) {
                (Task::Step(step), Some(value)) => {
                    self.machine.values[step as usize] = Some(self.machine.arena.import(&value)?);
                    self.machine.work.spent += 4 + 6 * self.machine.arena.size(self.machine.value(step));
                }
                part => self.machine.client.demand.parts.push(part),
            }
        }
        Ok(())
    }

    fn count(&mut self, task: &Task, has_pool: bool) -> Fallible<Outcomes> {
        let (machine, plan, asked) = (&mut *self.machine, self.plan, self.asked);
        if let Task::Pool(_, pool) = task {
            let value = machine.client.demand.regions.pool(*pool).value.clone();
            machine.client.demand.parts.push((task.clone(), Some(value)));
        }
        if let Some((planned, reading, _)) = task.step().and_then(|step| self.steps[step as usize].as_ref()) {
            return tasks::count(machine, task, planned, reading, has_pool);
        }
        (machine.context.place, machine.client.demand.rolls_once) = (None, None);
        machine.count(|machine| {
            let answer = match asked {
                Asked::Expression(question) => machine.evaluate(question)?,
                Asked::Outputs(reading) => needed::outputs(machine, plan, reading)?,
            };
            // An answer can hold no unknown, so it is looked at.
            if has_pool {
                machine.arena.export(answer);
            }
            Ok(Some(answer))
        })
    }
}

fn size(value: &Value) -> u64 {
    1 + match value {
        Value::List(items) => items.iter().map(size).sum(),
        Value::Record(fields) => fields.iter().map(|(_, value)| size(value)).sum(),
        Value::Text(text) => text.len() as u64 / 32,
        _ => 0,
    }
}
