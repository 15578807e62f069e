//! Chance that takes every outcome in turn.
//!
//! Each part that can roll is first counted on its own and merged by value, so a path branches on the 16 totals of
//! `3d6` and not on its 216 rolls.

use std::rc::Rc;

use dashu_int::UBig;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::distribution::{Distribution, Tally};
use super::paths::{PATH_WORK, Path};
use super::regions::{NO_POOL, RegionId};
use super::tasks::{Demand, Task};
use super::{dice, folds, needed, unrolled};
use crate::base::limits;
use crate::base::problem::{Fact, Fallible, Kind, Problem, Problems};
use crate::language::dice::Dice;
use crate::program::{Body, NodeId, Operation, Program, Unit};
use crate::run::{
    Chance, Chances, Course, Decision, Decisions, Machine, Observer, Offer, Plan, Setting, Stepped, endless_loop,
    unless_refused,
};
use crate::value::{Datum, Value};

/// `None` is a refusal by the rules.
pub type Outcomes = Distribution<Option<Value>>;
pub type Counting<'p> = Machine<'p, Counter>;

/// What a node's odds can depend on.
struct Inputs {
    locals: Vec<u32>,
    steps: Vec<u32>,
    /// Whether it starts on a table or function that can lead back to itself.
    recurs: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Site {
    /// With how many recursive calls are open.
    Node(NodeId, usize),
    Dice(Dice),
    /// A procedure, and the setting of each step.
    Call(usize, Vec<Option<Setting>>),
}

/// What was counted, what its unknowns were held to, and its inputs.
type Key = (Site, RegionId, Vec<Option<Value>>);

#[derive(Default)]
pub struct Counter {
    /// How far recursion and explosions are followed; loops go further in proportion.
    pub depth: usize,
    /// Follow every legal option of a choice, not the procedure's own pick. The weights then mean nothing.
    pub explores: bool,
    /// If present, a fault is noted here and ends only its own path.
    pub faults: Option<Problems>,
    /// What each such fault is charged, since putting it into words can take long.
    pub fault_work: u64,
    pub demand: Demand,
    pub(super) path: Path,
    level: usize,
    inputs: FxHashMap<(NodeId, Option<u32>), Rc<Inputs>>,
    known: FxHashMap<Key, Rc<Outcomes>>,
    known_size: usize,
}

impl Counter {
    /// A machine that counts for at most `work`.
    pub fn machine(program: &Program, depth: usize, work: u64) -> Counting<'_> {
        let mut machine = Machine::new(program, Counter { depth, ..Counter::default() });
        machine.work.limit = work;
        machine
    }
}

impl Counting<'_> {
    /// Works out what may be the only roll of a step, and so may be left unrolled.
    fn sole_roll(&mut self, step: u32, node: NodeId) -> Fallible<Datum> {
        if unrolled::only_leads_on(self.program, node) {
            return self.compute(node);
        }
        self.client.demand.rolls_once = None;
        let datum = self.fork(|machine| match unrolled::list(machine, step, node)? {
            Some(list) => Ok(Rc::new(Distribution::certain(Some(list)))),
            None => machine.odds_of(node),
        });
        self.client.demand.rolls_once = Some(step);
        datum
    }

    /// The odds of a node, merged by value.
    pub fn odds_of(&mut self, node: NodeId) -> Fallible<Rc<Outcomes>> {
        let program = self.program;
        if let (Operation::Dice(dice), false) = (program.operation(node), self.context.at_highest) {
            return self.dice_odds(dice);
        }
        if !program.node(node).rolls {
            return self.count(|machine| Ok(Some(machine.evaluate(node)?))).map(Rc::new);
        }
        let place = self.context.place;
        let inputs = self
            .client
            .inputs
            .entry((node, place))
            .or_insert_with(|| Rc::new(Inputs::of(program, node, place)))
            .clone();
        let level = self.client.level;
        if inputs.recurs && level > self.client.depth {
            return Ok(Rc::new(Distribution { outcomes: Vec::new(), total: UBig::ONE }));
        }
        let locals: Vec<Datum> = inputs.locals.iter().map(|&local| self.local(local)).collect();
        let key = self.key(&locals, &inputs.steps);
        self.remembered(Site::Node(node, level), key, |machine| {
            machine.client.level = level + usize::from(inputs.recurs);
            let outcomes = folds::count(machine, node).and_then(|folded| {
                folded.map_or_else(|| machine.count(|machine| Ok(Some(machine.compute(node)?))), Ok)
            });
            machine.client.level = level;
            outcomes.map_err(|problem| problem.or_at(program.span(node)))
        })
    }

    /// All that is known of some locals and steps.
    fn key(&mut self, locals: &[Datum], steps: &[u32]) -> Vec<Option<Value>> {
        // A total that has no value yet can still be read, from what it is made of.
        let mut steps: IndexSet<u32> = steps.iter().copied().collect();
        let mut next = 0;
        while let Some(&index) = steps.get_index(next) {
            let step = self.program.step(index);
            if matches!(step.body, Body::Total(_)) && self.values[index as usize].is_none() {
                steps.extend(&step.inputs.steps);
            }
            next += 1;
        }
        let steps = &Vec::from_iter(steps);
        let data = locals.iter().copied().map(Some).chain(steps.iter().map(|&step| self.values[step as usize]));
        self.work.spent +=
            data.clone().map(|datum| 4 + 8 * datum.map_or(0, |datum| self.arena.size(datum))).sum::<u64>();
        let whole = data.map(|datum| datum.map(|datum| self.arena.set_aside(datum)));
        whole.chain(self.client.demand.parts_of(steps)).collect()
    }

    fn remembered(
        &mut self,
        site: Site,
        key: Vec<Option<Value>>,
        count: impl FnOnce(&mut Self) -> Fallible<Outcomes>,
    ) -> Fallible<Rc<Outcomes>> {
        let has_unknown = key.iter().flatten().any(Value::holds_unknown);
        let key = (site, if has_unknown { self.client.demand.region } else { NO_POOL }, key);
        if let Some(known) = self.client.known.get(&key) {
            return Ok(known.clone());
        }
        self.check_unseen()?;
        let outcomes = Rc::new(count(self)?);
        self.check_unseen()?;
        self.work.spend(4 * PATH_WORK)?;
        self.client.known_size += 4 + key.2.len() + outcomes.outcomes.len();
        if self.client.known_size > limits::OUTCOMES {
            (self.client.known, self.client.known_size) = Default::default();
        }
        self.client.known.insert(key, outcomes.clone());
        Ok(outcomes)
    }

    pub(super) fn count_dice(&mut self, dice: &Dice) -> Fallible<Outcomes> {
        Ok(dice::count(dice, self.client.depth, &mut self.work)?.map(|total| Some(total.into())))
    }

    fn dice_odds(&mut self, dice: &Dice) -> Fallible<Rc<Outcomes>> {
        self.remembered(Site::Dice(dice.clone()), Vec::new(), |machine| machine.count_dice(dice))
    }

    fn index_among(&mut self, chances: Chances) -> Fallible<usize> {
        let odds = |machine: &mut Self| {
            machine.work.spend(chances.len() as u64)?;
            let possible = (0..chances.len()).filter(|&at| chances.weight(at) > 0);
            let outcomes = possible.map(|at| (Some((at as i64).into()), chances.weight(at).into())).collect();
            Ok(Rc::new(Distribution { outcomes, total: chances.total().into() }))
        };
        Ok(if let Datum::Whole(at) = self.fork(odds)? { at as usize } else { 0 })
    }
}

impl Inputs {
    fn of(program: &Program, node: NodeId, place: Option<u32>) -> Self {
        let recurs = |unit: Unit| program.reach(program.uses(unit).iter().copied()).contains(&unit);
        let steps = program.reads_at(&[node], place).into_iter().map(|(step, _)| step).collect();
        Self { locals: program.free_locals(node), steps, recurs: program.operation(node).units().any(recurs) }
    }
}

impl Chance for Counter {
    fn dice(machine: &mut Counting, dice: &Dice, _: NodeId) -> Fallible<i64> {
        Ok(if let Datum::Whole(total) = machine.fork(|machine| machine.dice_odds(dice))? { total } else { 0 })
    }

    fn option(machine: &mut Counting, chances: Chances) -> Fallible<usize> {
        // An explorer goes on to try every option, so the procedure's own pick can be any one.
        if machine.client.explores {
            Ok((0..chances.len()).find(|&at| chances.weight(at) > 0).unwrap_or(0))
        } else {
            machine.index_among(chances)
        }
    }

    fn row(machine: &mut Counting, chances: Chances) -> Fallible<usize> {
        machine.index_among(chances)
    }
}

impl Observer for Counter {}

impl Course for Counter {
    const EVERY_PATH: bool = true;

    /// Starting over amounts to trying the whole procedure until nothing refuses.
    fn procedure(machine: &mut Counting, plan: &Plan) -> Fallible<Datum> {
        let settings = || plan.steps.iter().map(|planned| planned.setting.clone()).collect();
        let record = match machine.client.demand.calls.get(&plan.procedure).cloned() {
            Some(reading) => machine.branch(|machine| {
                machine.remembered(Site::Call(plan.procedure, settings()), Vec::new(), |machine| {
                    needed::count_call(machine, plan, &reading)
                })
            }),
            // An explorer has no question, and wants the faults of every step.
            None => Self::until(machine, |machine| {
                for planned in &plan.steps {
                    let value = unless_refused(Self::until(machine, |machine| machine.step(planned).map(Some)))?;
                    let Some(value) = value.flatten() else { return Ok(None) };
                    machine.values[planned.step as usize] = Some(value);
                }
                Ok(Some(machine.outputs(plan)?))
            }),
        };
        let never = || Problem::new("the called procedure never accepts what is set").of_kind(Kind::Refused);
        record?.ok_or_else(|| never().help("set less, or other values"))
    }

    fn node(machine: &mut Counting, node: NodeId) -> Fallible<Datum> {
        match machine.client.demand.rolls_once {
            _ if !machine.program.node(node).rolls || machine.context.at_highest => machine.replay(node),
            Some(step) => machine.sole_roll(step, node),
            None => machine.fork(|machine| machine.odds_of(node)),
        }
    }

    fn one_of<'p>(
        machine: &mut Counting<'p>,
        list: impl FnOnce(&mut Counting<'p>) -> Fallible<Vec<(Datum, u64)>>,
    ) -> Stepped<Option<Datum>> {
        machine.branch(|machine| {
            // An explorer goes on to try every option, so the procedure's own pick can be any one.
            let options = list(machine)?.into_iter().take(if machine.client.explores { 1 } else { usize::MAX });
            let outcomes =
                options.map(|(option, weight)| (Some(machine.arena.set_aside(option)), weight.into())).collect();
            let odds = Distribution { outcomes, total: UBig::ZERO };
            Ok(Rc::new(Distribution { total: odds.known(), ..odds }))
        })
    }

    fn until<'p>(
        machine: &mut Counting<'p>,
        attempt: impl Fn(&mut Counting<'p>) -> Stepped<Option<Datum>>,
    ) -> Stepped<Option<Datum>> {
        machine.branch(|machine| machine.count(attempt).map(Rc::new))
    }

    /// All paths go through each round together, and those that reach the same state merge.
    fn rounds<'p>(
        machine: &mut Counting<'p>,
        start: Datum,
        round: impl Fn(&mut Counting<'p>, Datum, usize) -> Stepped<Option<Datum>>,
    ) -> Stepped {
        let odds = |machine: &mut Counting<'p>| {
            let (mut going, mut ended) = (Distribution::certain(machine.arena.set_aside(start)), Tally::new());
            for number in 0..16 * machine.client.depth {
                if number > limits::ROUNDS {
                    return Err(endless_loop());
                }
                let mut next = Tally::new();
                for (value, weight) in &going.outcomes {
                    // A round that is not played gives an empty list, and one that is gives a list of its result.
                    let played = machine.count(|machine| {
                        let state = machine.arena.import(value)?;
                        let result = round(machine, state, number)?;
                        Ok(Some(Datum::List(machine.arena.list(result.as_slice())?)))
                    })?;
                    let over = &going.total * &played.total;
                    for (result, further) in played.outcomes {
                        match result {
                            Some(Value::List(result)) if !result.is_empty() => {
                                next.add(Some(result[0].clone()), further * weight, &over, &mut machine.work)?
                            }
                            result => ended.add(
                                Some(result.map(|_| value.clone())),
                                further * weight,
                                &over,
                                &mut machine.work,
                            )?,
                        }
                    }
                }
                going = next.finish();
                if going.outcomes.is_empty() {
                    break;
                }
            }
            Ok(Rc::new(ended.finish()))
        };
        machine.branch(odds)?.ok_or_else(|| Problem::signal(Fact::CutShort).into())
    }

    fn missing(machine: &mut Counting, step: u32) -> Problem {
        machine.client.demand.need(Task::Step(step))
    }

    fn field(machine: &mut Counting, step: u32, key: Datum) -> Fallible<Option<Datum>> {
        let key = machine.arena.export(key).to_string();
        machine.client.demand.field(step, &key)?.map(|value| machine.arena.import(&value)).transpose()
    }
}

impl Decisions for Counter {
    fn asks(&self) -> bool {
        self.explores
    }

    fn ask(machine: &mut Counting, offer: &Offer) -> Fallible<Decision> {
        machine.index_among(Chances::Even(offer.ways())).map(|at| offer.way(at))
    }
}
