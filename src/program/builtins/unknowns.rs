//! Working with unknown numbers while looking at them as little as possible. Only a count has any.
//!
//! Nothing here changes a result: without it, each would be looked at in full.

use smallvec::SmallVec;

use super::{Builtin, Calculator, Combine};
use crate::base::problem::{Fallible, Kind};
use crate::language::Operator;
use crate::value::{Datum, Roll, Slice, Unknown, each_side};

type Items = SmallVec<[Datum; 16]>;

fn unknown(datum: &Datum) -> Option<Unknown> {
    if let Datum::Unknown(unknown) = datum { Some(*unknown) } else { None }
}

/// Whether there is an unknown among these, and all of them follow from one roll.
pub fn are_of_one_roll(data: &[Datum]) -> bool {
    let mut rolls = data.iter().filter_map(unknown).map(Unknown::roll);
    rolls.next().is_some_and(|first| rolls.all(|other| other == first))
}

pub fn any_unknown(data: &[Datum]) -> bool {
    data.iter().find_map(unknown).is_some()
}

/// Whatever has a calculator.
pub trait Calculating: Sized {
    fn calculator(&mut self) -> Calculator<'_>;

    /// Does `work` for each side of the roll that some unknown operands follow from.
    fn side_by_side(
        &mut self,
        operands: &[Datum],
        work: impl Fn(&mut Self, &[Datum]) -> Fallible<Datum>,
    ) -> Fallible<Datum> {
        let mut known = Items::from_slice(operands);
        if let Some(sole) = operands.iter().find_map(unknown).filter(|_| are_of_one_roll(operands)) {
            let Calculator { arena, work: spent } = self.calculator();
            let (sides, pending) = (arena.table(sole).len(), arena.pending.len());
            let mut results = SmallVec::<[Option<Datum>; 16]>::new();
            spent.spend(3 * sides as u64)?;
            for side in 0..sides {
                let arena = self.calculator().arena;
                for (known, operand) in known.iter_mut().zip(operands) {
                    *known = unknown(operand).map_or(*operand, |unknown| arena.table(unknown)[side]);
                }
                match work(self, &known) {
                    Err(problem) if problem.kind() != Kind::Error => return Err(problem),
                    result => results.push(result.ok()),
                }
                self.calculator().arena.pending.truncate(pending);
            }
            // A fault matters only on a side that can still come up.
            let arena = self.calculator().arena;
            let possible = arena.unknowns.region.sides(sole.roll());
            if let Some(first) = results[possible.trailing_zeros() as usize]
                && each_side(possible).all(|side| results[side].is_some())
            {
                let table: Items = results.into_iter().map(|result| result.unwrap_or(first)).collect();
                return Ok(arena.by_side(sole.roll(), &table));
            }
        }
        let arena = self.calculator().arena;
        known.iter_mut().zip(operands).for_each(|(known, &operand)| *known = arena.look_at(operand));
        work(self, &known)
    }
}

impl Calculating for Calculator<'_> {
    fn calculator(&mut self) -> Calculator<'_> {
        Calculator { arena: self.arena, work: self.work }
    }
}

impl Calculator<'_> {
    pub fn apply_unknown(&mut self, builtin: Builtin, arguments: &[Datum]) -> Fallible<Datum> {
        let apply = |own: &mut Self, arguments: &[Datum]| builtin.apply(own.calculator(), arguments);
        // These combine their arguments two at a time, and may be able to tell the order of two rolls.
        if let Builtin::Min | Builtin::Max = builtin {
            apply(self, arguments)
        } else {
            self.side_by_side(arguments, apply)
        }
    }

    pub fn binary_unknown(&mut self, operator: Operator, left: Datum, right: Datum) -> Fallible<Datum> {
        self.side_by_side(&[left, right], |calculator, pair| calculator.binary(operator, pair[0], pair[1]))
    }

    pub(super) fn combine_unknown(&mut self, how: Combine, left: Datum, right: Datum) -> Fallible<Datum> {
        let mut orders =
            [[left, right], [right, left]].into_iter().filter(|_| matches!(how, Combine::Greatest | Combine::Least));
        match orders.find(|&[upper, lower]| self.arena.is_surely_above(upper, lower)) {
            Some([upper, lower]) => Ok(if how == Combine::Greatest { upper } else { lower }),
            None => self.side_by_side(&[left, right], |calculator, pair| calculator.combine(how, pair[0], pair[1])),
        }
    }

    /// For work that does not care about order: if these are all the rolls of the pool, the same by rank.
    pub(super) fn rank(&self, items: &mut [Datum]) {
        let Some(first) = items.first().and_then(unknown) else { return };
        let has = |place| items.contains(&Datum::Unknown(first.of(Roll::Place(place as u8))));
        if items.len() == self.arena.unknowns.region.ranks.len() && (0..items.len()).all(has) {
            (0..).zip(items).for_each(|(rank, item)| *item = self.arena.settled(first.of(Roll::Rank(rank))));
        }
    }

    /// Sorts numbers, highest first.
    pub(super) fn sort_unknown(&mut self, items: &mut [Datum]) -> Fallible<()> {
        self.rank(items);
        for sorted in 1..items.len() {
            for at in (0..sorted).rev() {
                self.work.spend(4)?;
                let (upper, lower) = (items[at], items[at + 1]);
                if self.arena.is_surely_above(upper, lower)
                    || !self.arena.is_surely_above(lower, upper)
                        && self.binary_unknown(Operator::Less, upper, lower)? == Datum::False
                {
                    break;
                }
                items.swap(at, at + 1);
            }
        }
        Ok(())
    }

    /// The items of a list, highest first, once they are seen to be whole numbers.
    fn descending_unknown(&mut self, list: Slice) -> Fallible<Items> {
        let mut items = self.copied(list);
        let is_whole = |unknown| self.arena.table(unknown).iter().all(|number| matches!(number, Datum::Whole(_)));
        for item in items.iter().filter(|item| !unknown(item).is_some_and(is_whole)) {
            self.arena.need_whole(*item)?;
        }
        self.sort_unknown(&mut items).map(|()| items)
    }

    /// The highest of some minimums that a whole number meets, or else the least number that there is.
    fn highest_met(&self, number: Datum, minimums: &[i64]) -> Fallible<i64> {
        let met = |number: Datum| {
            let number = if let Datum::Whole(number) = number { number } else { i64::MIN };
            Datum::Whole(minimums.iter().copied().filter(|&minimum| minimum <= number).max().unwrap_or(i64::MIN))
        };
        let Datum::Unknown(unknown) = number else { return self.arena.need_whole(met(number)) };
        let table = self.arena.table(unknown);
        self.arena.need_whole(self.arena.tell_apart(unknown.roll(), |side| met(table[side])))
    }

    /// The numbers of a list, highest first, and what can stand in for each where only some minimums matter.
    pub fn stand_ins(&mut self, list: Slice, minimums: &[i64]) -> Fallible<(Vec<Datum>, SmallVec<[i64; 16]>)> {
        let items = self.descending_unknown(list)?;
        self.work.spend((items.len() * (8 + minimums.len())) as u64)?;
        let stand_ins = items.iter().map(|&item| self.highest_met(item, minimums)).collect::<Fallible<_>>()?;
        Ok((items.into_vec(), stand_ins))
    }

    /// The minimums are highest first.
    pub(super) fn covers_unknown(&mut self, list: Slice, minimums: &[i64]) -> Fallible<bool> {
        let items = self.descending_unknown(list)?;
        self.work.spend(8 * items.len() as u64)?;
        let is_short = |(&item, &minimum): (&Datum, &i64)| {
            let is_short = |number| matches!(number, Datum::Whole(number) if number < minimum);
            unknown(&item)
                .map_or(is_short(item), |unknown| self.arena.possible(unknown).all(|(_, side)| is_short(side)))
        };
        // One number that is sure to fall short saves looking at the others.
        if items.len() < minimums.len() || items.iter().zip(minimums).any(is_short) {
            return Ok(false);
        }
        // Rules mostly agree on their lowest minimums, so one look at those serves many.
        for (&item, &minimum) in items.iter().zip(minimums).rev() {
            if self.highest_met(item, &[minimum])? < minimum {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
