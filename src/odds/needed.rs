//! Leaving out the steps and rounds of a block or a call that a question does not read.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::counter::{Counting, Outcomes};
use super::question::bearing_on;
use super::reading::{Asked, Reading, Readings};
use super::states;
use crate::base::limits;
use crate::base::problem::Fallible;
use crate::program::{Block, Body, Program, Rounds, Total};
use crate::run::{Needed, Plan, Planned, can_refuse};
use crate::value::Datum;

pub fn trimmed(program: &Program, plan: &Plan, readings: &Readings) -> Plan {
    let trim = |planned: &Planned| {
        let mut planned = planned.clone();
        if let Body::Block(block) = &program.step(planned.step).body {
            planned.needed = Some(Box::new(needed(program, &planned, block, readings)));
        }
        planned
    };
    plan.with_steps(plan.steps.iter().map(trim).collect())
}

fn needed(program: &Program, planned: &Planned, block: &Block, readings: &Readings) -> Needed {
    let (index, reading) = (planned.step, readings.of(planned.step));
    let total = |step: u32| if let Body::Total(total) = program.step(step).body { Some(total) } else { None };
    let from_block = |total: &Total| total.change.is_some_and(|(_, source)| source == index);
    let read_after: Vec<u32> =
        readings.steps.iter().filter_map(|&step| total(step)).filter(from_block).map(|total| total.first).collect();
    let is_read_after = |step: &u32| total(*step).is_some_and(|total| read_after.contains(&total.first));
    let mut carried: Vec<u32> = block.carried.iter().map(|carried| carried.last).filter(is_read_after).collect();

    let tests =
        block.order.iter().filter(|&&step| planned.setting.is_some() || can_refuse(program, program.step(step)));
    let outputs = reading.any_part().of_outputs(&program.arena, &block.outputs, block.output_keys);
    let outputs: Vec<u32> = outputs.into_iter().map(|(step, _)| step).collect();
    let round = |(key, _): &(Option<Datum>, Reading)| match key {
        Some(Datum::Whole(round @ 1..)) if !block.is_keyed => Some(limits::length(*round as u64)),
        _ => None,
    };
    let rounds_read = reading.parts.iter().map(round).collect::<Option<Vec<usize>>>().filter(|_| !reading.is_whole);
    let rounds = match &rounds_read {
        Some(read) if carried.is_empty() && tests.clone().next().is_none() => read.iter().copied().max().unwrap_or(0),
        _ => usize::MAX,
    };

    let mut pending: Vec<u32> = outputs.iter().chain(tests).chain(&block.condition).chain(&carried).copied().collect();
    let mut wanted = BTreeSet::new();
    while let Some(step) = pending.pop() {
        if program.step(step).block == Some(index) && wanted.insert(step) {
            pending.extend(&program.step(step).inputs.steps);
            let next_round =
                block.carried.iter().find(|carried| carried.first == step && rounds > 1).map(|carried| &carried.last);
            pending.extend(next_round);
            carried.extend(next_round);
        }
    }
    Needed {
        steps: block.order.iter().copied().filter(|step| wanted.contains(step)).collect(),
        rounds,
        outputs,
        rounds_read,
        carried,
    }
}

/// What is read of each called procedure's record.
pub fn calls(program: &Program, readings: &Readings) -> FxHashMap<usize, Rc<Reading>> {
    let mut calls = FxHashMap::<usize, Rc<Reading>>::default();
    for (index, step) in readings.steps.iter().map(|&index| (index, program.step(index))) {
        if let Body::Call(call) = &step.body {
            let reading = readings.of(index);
            let reading = if let Rounds::Once = step.rounds { reading } else { reading.any_part() };
            Rc::make_mut(calls.entry(call.procedure).or_default()).merge(&reading);
        }
    }
    calls
}

/// The odds of a called procedure's record, which is null where it is not read. It knows nothing of its caller, so it
/// is counted as a question of its own.
pub fn count_call(machine: &mut Counting, plan: &Plan, reading: &Reading) -> Fallible<Outcomes> {
    let (program, asked) = (machine.program, Asked::Outputs(reading));
    machine.work.spend(program.nodes.len() as u64)?;
    let plan = bearing_on(program, plan, &asked.steps(program, plan))?;
    states::count(program, &plan, asked, machine.client.depth, &mut machine.work)
}

/// The record that [`count_call`] asks for.
pub fn outputs(machine: &mut Counting, plan: &Plan, reading: &Reading) -> Fallible<Datum> {
    let (program, mut values) = (machine.program, Vec::new());
    let procedure = &program.procedures[plan.procedure];
    for (&step, &name) in procedure.outputs.iter().zip(program.arena.items(procedure.output_keys)) {
        values.push(match reading.field(&program.arena, name) {
            Some(reading) => fields_read(machine, step, &reading)?.map_or_else(|| machine.read_step(step), Ok)?,
            None => Datum::Null,
        });
    }
    machine.arena.record(procedure.output_keys, &values)
}

/// A record of only the fields that are read, if the step has them all.
fn fields_read(machine: &mut Counting, step: u32, reading: &Reading) -> Fallible<Option<Datum>> {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for &(key, _) in &reading.parts {
        let Some(key) = key.filter(|key| key.is_text() && !reading.is_whole) else { return Ok(None) };
        let field = match machine.field_of(step, key)? {
            Some(field) => Some(field),
            None => machine.read_step(step).and_then(|_| machine.field_of(step, key))?,
        };
        let Some(field) = field else { return Ok(None) };
        if !keys.iter().any(|&known| machine.arena.equal(known, key)) {
            keys.push(key);
            values.push(field);
        }
    }
    (!keys.is_empty()).then(|| machine.arena.record_of(&keys, &values)).transpose()
}
