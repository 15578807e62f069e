//! Questions that need no list of every roll: mostly those about many rolls whose order does not matter.

use std::rc::Rc;

use super::counter::{Counting, Outcomes};
use super::distribution::{Distribution, Tally, check_outcomes};
use super::pools;
use super::regions::Rolls;
use super::unrolled::MOST_ROLLS;
use crate::base::problem::Fallible;
use crate::language::Operator;
use crate::program::{Builtin, Clause, Comprehension, NodeId, Operation, Program};
use crate::value::{Datum, Roll, Value};

/// `repeat` or `pool`, perhaps within `highest` or `lowest`.
#[derive(Clone, Copy)]
struct Pool {
    rolls: NodeId,
    item: NodeId,
    kept: Option<NodeId>,
    lowest: bool,
    sorted: bool,
}

/// A pool whose numbers are known.
struct Counted {
    one: Rc<Outcomes>,
    rolls: usize,
    kept: usize,
    lowest: bool,
}

impl Pool {
    fn at(program: &Program, node: NodeId) -> Option<Pool> {
        match *program.operation(node) {
            Operation::Repeat { count, item, sorted } => {
                Some(Pool { rolls: count, item, kept: None, lowest: false, sorted })
            }
            Operation::Builtin(end @ (Builtin::Highest | Builtin::Lowest), ref arguments) => {
                let pool = Pool::at(program, arguments[0]).filter(|pool| pool.kept.is_none())?;
                Some(Pool { kept: Some(arguments[1]), lowest: end == Builtin::Lowest, sorted: true, ..pool })
            }
            _ => None,
        }
    }

    /// `None` for anything out of the ordinary, which is left to the interpreter to run or to refuse.
    fn counted(self, machine: &mut Counting) -> Fallible<Option<Counted>> {
        let (Some(rolls), Some(kept)) =
            (fixed_count(machine, self.rolls)?, fixed_count(machine, self.kept.unwrap_or(self.rolls))?)
        else {
            return Ok(None);
        };
        if rolls == 0 || kept > rolls {
            return Ok(None);
        }
        Ok(Some(Counted { one: machine.odds_of(self.item)?, rolls, kept, lowest: self.lowest }))
    }
}

fn fixed(machine: &mut Counting, node: NodeId) -> Fallible<Option<Datum>> {
    if machine.program.node(node).rolls {
        Ok(None)
    } else {
        machine.guarded(|machine| machine.evaluate(node)).map(Some)
    }
}

fn fixed_count(machine: &mut Counting, node: NodeId) -> Fallible<Option<usize>> {
    Ok(if let Some(Datum::Whole(count @ 0..=1_000_000)) = fixed(machine, node)? { Some(count as usize) } else { None })
}

pub fn whole_numbers(outcomes: &Outcomes) -> Option<Distribution<i64>> {
    let numbers = outcomes.outcomes.iter().map(|(value, weight)| Some((value.as_ref()?.as_i64()?, weight.clone())));
    Some(Distribution { outcomes: numbers.collect::<Option<_>>()?, total: outcomes.total.clone() })
}

/// If the node is a pool of whole numbers: the odds of each roll, and which rolls make up its list.
pub fn rolls_of(machine: &mut Counting, node: NodeId) -> Fallible<Option<(Rolls, Vec<Roll>)>> {
    let Some(pool) = Pool::at(machine.program, node) else { return Ok(None) };
    let Some(Counted { one, rolls: rolls @ ..=MOST_ROLLS, kept, lowest }) = pool.counted(machine)? else {
        return Ok(None);
    };
    let roll = |at| {
        if pool.sorted { Roll::Rank(if lowest { rolls - 1 - at } else { at } as u8) } else { Roll::Place(at as u8) }
    };
    Ok(whole_numbers(&one).map(|one| (vec![one; rolls], (0..kept).map(roll).collect())))
}

/// The odds of a node, if it is one of these questions.
pub fn count(machine: &mut Counting, node: NodeId) -> Fallible<Option<Outcomes>> {
    if let Some(pool) = Pool::at(machine.program, node) {
        return pool.counted(machine)?.map_or(Ok(None), |counted| list(machine, &counted, pool.sorted));
    }
    if let Operation::Binary(operator, left, right) = *machine.program.operation(node) {
        return against_a_number(machine, operator, left, right);
    }
    let Operation::Builtin(builtin, arguments) = machine.program.operation(node) else { return Ok(None) };
    if let Some(pool) = Pool::at(machine.program, arguments[0])
        && matches!((builtin, arguments.len()), (Builtin::Sum | Builtin::Min | Builtin::Max, 1) | (Builtin::Covers, 2))
        && let Some(counted) = pool.counted(machine)?
        && let Some(one) = whole_numbers(&counted.one)
    {
        return of_numbers(machine, *builtin, arguments, &one, &counted);
    }
    match (builtin, &arguments[..]) {
        (Builtin::Sum | Builtin::Len | Builtin::Any | Builtin::All | Builtin::Min | Builtin::Max, &[list]) => {
            in_pieces(machine, *builtin, list)
        }
        _ => Ok(None),
    }
}

/// One plain die compared with a number has only three cases, however many sides it has.
fn against_a_number(
    machine: &mut Counting,
    operator: Operator,
    left: NodeId,
    right: NodeId,
) -> Fallible<Option<Outcomes>> {
    use Operator::*;
    let Operation::Dice(dice) = machine.program.operation(left) else { return Ok(None) };
    let compares = matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual);
    let (true, Some(sides)) = (compares, dice.plain_sides()) else { return Ok(None) };
    let Some(Datum::Whole(number)) = fixed(machine, right)? else { return Ok(None) };
    let (below, at_most) = (number.saturating_sub(1).clamp(0, sides), number.clamp(0, sides));
    let mut tally = Tally::new();
    for (face, ways) in [(1, below), (number, at_most - below), (sides, sides - at_most)] {
        let answer = machine.calculator().binary(operator, Datum::Whole(face), Datum::Whole(number))?;
        let (answer, over) = (Some(machine.arena.export(answer)), sides.unsigned_abs().into());
        tally.add(Some(answer), ways.unsigned_abs().into(), &over, &mut machine.work)?;
    }
    Ok(Some(tally.finish()))
}

fn list(machine: &mut Counting, pool: &Counted, sorted: bool) -> Fallible<Option<Outcomes>> {
    if !sorted {
        // The interpreter lists these itself, but there is no use in its starting on too many.
        return check_outcomes((pool.one.outcomes.len() as u64).saturating_pow(pool.rolls as u32)).map(|()| None);
    }
    let numbers: Option<Vec<&Value>> =
        pool.one.outcomes.iter().map(|(value, _)| value.as_ref().filter(|value| value.as_number().is_some())).collect();
    let Some(numbers) = numbers else { return Ok(None) };
    let hands = pools::hands(&pool.one, pool.rolls, pool.kept, pool.lowest, &mut machine.work)?;
    Ok(Some(hands.map(|hand| Some(Value::List(hand.iter().map(|&side| numbers[side as usize].clone()).collect())))))
}

fn of_numbers(
    machine: &mut Counting,
    builtin: Builtin,
    arguments: &[NodeId],
    one: &Distribution<i64>,
    pool: &Counted,
) -> Fallible<Option<Outcomes>> {
    let places = if pool.lowest { pool.rolls - pool.kept..pool.rolls } else { 0..pool.kept };
    let places = match builtin {
        Builtin::Covers => {
            let (Some(minimums), 0) = (fixed(machine, arguments[1])?, places.start) else { return Ok(None) };
            let minimums = machine.arena.descending(machine.arena.need_values(minimums)?)?;
            if minimums.len() > pool.kept {
                return Ok(Some(Distribution::certain(Some(false.into()))));
            }
            return Ok(Some(pools::covers(one, pool.rolls, &minimums, &mut machine.work)?.map(|met| Some(met.into()))));
        }
        Builtin::Sum => places,
        _ if places.is_empty() => return Ok(None),
        Builtin::Max => places.start..places.start + 1,
        _ => places.end - 1..places.end,
    };
    Ok(Some(pools::sum(one, pool.rolls, places, &mut machine.work)?.map(|sum| Some(sum.into()))))
}

/// Asks the question of each item's share of a list, then combines the answers two at a time.
fn in_pieces(machine: &mut Counting, builtin: Builtin, list: NodeId) -> Fallible<Option<Outcomes>> {
    let program = machine.program;
    let (source, rest): (NodeId, Option<&Comprehension>) = match program.operation(list) {
        Operation::Comprehension(whole) => match whole.clauses[..] {
            // A share may be empty after an `if`, and an empty list has no least or greatest.
            [_, _, ..] if matches!(builtin, Builtin::Min | Builtin::Max) => return Ok(None),
            [Clause::For(source), ..] if whole.key.is_none() => (source, Some(whole)),
            _ => return Ok(None),
        },
        _ => (list, None),
    };
    let piece = |machine: &mut Counting, item: &dyn Fn(&mut Counting) -> Fallible<Datum>| {
        let answer = machine.count(|machine| {
            let item = item(machine)?;
            let alone = machine.arena.list(&[item])?;
            let share = rest.map_or(Ok(Datum::List(alone)), |whole| machine.comprehension_over(whole, alone))?;
            Ok(Some(builtin.apply(machine.calculator(), &[share])?))
        });
        answer.map(Rc::new)
    };
    let mut pieces = Vec::new();
    if let Some(pool) = Pool::at(program, source).filter(|pool| pool.kept.is_none()) {
        let Some(rolls @ 1..) = fixed_count(machine, pool.rolls)? else { return Ok(None) };
        let one = piece(machine, &|machine| machine.evaluate(pool.item))?;
        if let (Builtin::Sum | Builtin::Len, Some(one)) = (builtin, whole_numbers(&one)) {
            return Ok(Some(pools::sum(&one, rolls, 0..rolls, &mut machine.work)?.map(|sum| Some(sum.into()))));
        }
        pieces.resize(rolls, one);
    } else if let Operation::List(items) = program.operation(source) {
        pieces =
            items.iter().map(|&item| piece(machine, &|machine| machine.evaluate(item))).collect::<Fallible<_>>()?;
    } else if let Some(items) = fixed(machine, source)? {
        for item in machine.arena.items(machine.arena.need_keys(items)?).to_vec() {
            pieces.push(piece(machine, &|_| Ok(item))?);
        }
    }
    // A sum of lists joins them, in an order that sorting the pool would have changed.
    let joins_lists = |piece: &Rc<Outcomes>| {
        piece.outcomes.iter().any(|(value, _)| matches!(value, Some(Value::List(_) | Value::Record(_))))
    };
    let Some((first, others)) = pieces.split_first().filter(|_| !pieces.iter().any(joins_lists)) else {
        return Ok(None);
    };
    let combined = others.iter().try_fold(first.clone(), |so_far, next| {
        let both = machine.count(|machine| {
            let pair = [machine.fork(|_| Ok(so_far.clone()))?, machine.fork(|_| Ok(next.clone()))?];
            let pair = Datum::List(machine.arena.list(&pair)?);
            let builtin = if builtin == Builtin::Len { Builtin::Sum } else { builtin };
            Ok(Some(builtin.apply(machine.calculator(), &[pair])?))
        });
        both.map(Rc::new)
    });
    Ok(Some(Rc::unwrap_or_clone(combined?)))
}
