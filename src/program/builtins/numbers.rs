//! The built-in functions on numbers, most of which work on records of numbers too.

use super::{Calculator, Combine};
use crate::base::limits;
use crate::base::number::{Number, overflow};
use crate::base::problem::{Fallible, Problem};
use crate::value::{Datum, Fields};

pub fn floor(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(Datum::Whole(calculator.arena.need_number(arguments[0])?.floor()))
}

pub fn ceil(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(Datum::Whole(calculator.arena.need_number(arguments[0])?.ceil()))
}

pub fn round(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(Datum::Whole(calculator.arena.need_number(arguments[0])?.round()))
}

pub fn abs(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let is_negative = calculator.arena.need_number(arguments[0])?.numerator() < 0;
    calculator.combine(if is_negative { Combine::Subtract } else { Combine::Add }, Datum::Whole(0), arguments[0])
}

pub fn remainder(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (number, divisor) = (calculator.arena.need_number(arguments[0])?, calculator.arena.need_number(arguments[1])?);
    calculator.arena.number(number.minus(Number::from(number.over(divisor)?.floor()).times(divisor)?)?)
}

pub fn range(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (low, high) = (calculator.arena.need_whole(arguments[0])?, calculator.arena.need_whole(arguments[1])?);
    let length = high.checked_sub(low).ok_or_else(overflow)?.saturating_add(1).max(0) as u64;
    calculator.arena.check_length(limits::length(length))?;
    calculator.work.spend(length)?;
    calculator.list((low..=high).map(Datum::Whole))
}

pub fn sum(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(calculator.fold(Combine::Add, arguments)?.unwrap_or(Datum::Whole(0)))
}

pub fn min(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.fold(Combine::Least, arguments)?.ok_or_else(|| super::lists::empty("min"))
}

pub fn max(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.fold(Combine::Greatest, arguments)?.ok_or_else(|| super::lists::empty("max"))
}

pub fn clamp(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.clamped(arguments[0], arguments[1], arguments[2])
}

impl Calculator<'_> {
    /// Combines several values, or the items of one list.
    fn fold(&mut self, how: Combine, arguments: &[Datum]) -> Fallible<Option<Datum>> {
        if let [first, rest @ ..] = arguments
            && !rest.is_empty()
        {
            return rest.iter().try_fold(*first, |so_far, &next| self.combine(how, so_far, next)).map(Some);
        }
        let mut list = self.walked(arguments[0])?;
        if let [Datum::Unknown(_), ..] = self.arena.items(list) {
            let mut items = self.copied(list);
            self.rank(&mut items);
            list = self.arena.list(&items)?;
        }
        let items = self.arena.items(list);
        // `+` would quietly join text, so that two forgotten braces made '1d81d8'.
        if let Some(&odd) =
            items.iter().find(|item| !item.is_number() && !matches!(item, Datum::Record(_) | Datum::List(_)))
        {
            return Err(self.arena.expected("a number", odd));
        }
        let Some(&first) = items.first() else { return Ok(None) };
        (1..list.len()).try_fold(first, |so_far, at| self.combine(how, so_far, self.arena.item(list, at))).map(Some)
    }

    fn clamped(&mut self, value: Datum, low: Datum, high: Datum) -> Fallible<Datum> {
        let Datum::Record(fields) = value else {
            if self.arena.need_number(low)? > self.arena.need_number(high)? {
                let (low, high) = (self.arena.describe(low), self.arena.describe(high));
                return Err(Problem::new(format!("nothing is between {low} and {high}"))
                    .help("write `clamp(number, low, high)`"));
            }
            let raised = self.combine(Combine::Greatest, value, low)?;
            return self.combine(Combine::Least, raised, high);
        };
        let start = self.arena.pending.len();
        self.work.spend((fields.keys().len() * (1 + fields.keys().len() / 4)) as u64)?;
        for index in 0..fields.keys().len() {
            let (key, mut value) = (self.arena.item(fields.keys(), index), self.arena.item(fields.values(), index));
            for (how, bound) in [(Combine::Greatest, low), (Combine::Least, high)] {
                if let Some(bound) =
                    if let Datum::Record(bounds) = bound { self.arena.field(bounds, key) } else { Some(bound) }
                {
                    value = self.combine(how, value, bound)?;
                }
            }
            self.arena.pending.push(value);
        }
        Ok(Datum::Record(Fields::new(fields.keys(), self.arena.collect(start)?)))
    }
}
