//! Which dice a count leaves unrolled: a large pool that is a step's only roll, or the many fields of one step.

use super::counter::Counting;
use super::distribution::Distribution;
use super::folds;
use super::regions::{Rolls, Unrolled};
use super::tasks::{Task, field_keys, one_field};
use crate::base::problem::Fallible;
use crate::program::{Body, NodeId, Operation, Program, Rounds, Step};
use crate::run::Planned;
use crate::value::{Datum, Roll, Sides, Value};

/// A pool that can fall in no more ways than this is quicker to list.
const FEW_WAYS: u64 = 1_000;
/// With more rolls than this, looking at each in turn takes far longer than listing them.
pub const MOST_ROLLS: usize = 16;

/// Whether a step has one value to roll and no other dice.
pub fn rolls_once(program: &Program, planned: &Planned) -> bool {
    let step = program.step(planned.step);
    let others = [step.when, step.otherwise, step.until, step.reroll_unless, step.require];
    matches!(step, Step { body: Body::Value(_), rounds: Rounds::Once, .. })
        && planned.setting.is_none()
        && !others.into_iter().flatten().any(|node| program.node(node).rolls)
}

/// Whether a node rolls nothing before it comes to one expression that may.
pub fn only_leads_on(program: &Program, node: NodeId) -> bool {
    let rolls = |&node: &NodeId| program.node(node).rolls;
    match program.operation(node) {
        Operation::If(first, ..) | Operation::Let(first, _) => !rolls(first),
        Operation::Call(_, arguments) => !arguments.iter().any(rolls),
        Operation::Read(read) => !read.keys.is_empty() && !read.keys.iter().chain(&read.column).any(rolls),
        _ => false,
    }
}

/// A list of unknowns, if the only roll of a step is worth leaving unrolled.
pub fn list(machine: &mut Counting, step: u32, node: NodeId) -> Fallible<Option<Value>> {
    let Some((rolls, kept)) = folds::rolls_of(machine, node)? else { return Ok(None) };
    leave(machine, step, rolls, &kept, |unknowns| Value::List(unknowns.into()))
}

/// Asks for the fields of a step that are read to be left unrolled, if they are worth it.
pub fn fields(machine: &mut Counting, planned: &Planned, is_read: impl Fn(Datum) -> bool) -> Fallible<()> {
    let step = machine.program.step(planned.step);
    if !step.inputs.rolls || step.until.is_some_and(|until| machine.program.node(until).rolls) {
        return Ok(());
    }
    let keys: Vec<Datum> = field_keys(machine, planned)?.into_iter().filter(|&key| is_read(key)).collect();
    if !(2..=MOST_ROLLS).contains(&keys.len()) {
        return Ok(());
    }
    let mut rolls = Vec::new();
    for &key in &keys {
        let odds = machine.count(|machine| one_field(machine, planned, key).map(Some))?;
        let Some(one) = folds::whole_numbers(&odds) else { return Ok(()) };
        rolls.push(one);
    }
    let names: Vec<_> = keys.iter().map(|&key| machine.arena.as_str(key).unwrap_or_default().into()).collect();
    let places = Vec::from_iter((0..keys.len() as u8).map(Roll::Place));
    let record = |unknowns| Value::Record(names.into_iter().zip(unknowns).collect());
    leave(machine, planned.step, rolls, &places, record).map(drop)
}

fn leave(
    machine: &mut Counting,
    step: u32,
    rolls: Rolls,
    kept: &[Roll],
    value: impl FnOnce(Vec<Value>) -> Value,
) -> Fallible<Option<Value>> {
    let sides = rolls.iter().map(|one| one.outcomes.len() as u64);
    let ways = sides.clone().take(kept.len()).fold(1, u64::saturating_mul);
    if ways <= FEW_WAYS || sides.max() > Some(Sides::BITS.into()) {
        return Ok(None);
    }
    let unknown = |(&roll, one): (&Roll, &Distribution<i64>)| {
        let faces: Vec<Datum> = one.outcomes.iter().map(|&(face, _)| Datum::Whole(face)).collect();
        machine.arena.unknown(roll, &faces).into()
    };
    let value = value(kept.iter().zip(&rolls).map(unknown).collect());
    let demand = &mut machine.client.demand;
    let whole = demand.regions.whole(Unrolled { rolls, value });
    demand.part(Task::Pool(step, whole))
}
