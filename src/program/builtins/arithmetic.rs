//! Operators on numbers, text, lists and records.

use std::cmp::Ordering;

use super::Calculator;
use crate::base::problem::{Fallible, Problem};

use crate::language::Operator;

use crate::value::{Datum, Fields, Seen};

/// A way to make one number of two, which also works field by field on records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    Subtract,
    Multiply,
    Divide,
    Least,
    Greatest,
    /// As [`Calculator::added`], for the fields of a total.
    Grow,
}

impl Calculator<'_> {
    /// Some values written one after another.
    pub fn text(&mut self, parts: &[Datum], separator: Option<Datum>) -> Fallible<Datum> {
        let start = self.arena.pending.len();
        self.arena.pending.extend_from_slice(parts);
        let text = self.arena.collect_text(start, separator)?;
        self.work.spent += parts.len() as u64 + self.arena.size(text);
        Ok(text)
    }

    #[inline(always)]
    pub fn binary(&mut self, operator: Operator, left: Datum, right: Datum) -> Fallible<Datum> {
        Ok(match operator {
            Operator::Add => return self.combine(Combine::Add, left, right),
            Operator::Subtract => return self.combine(Combine::Subtract, left, right),
            Operator::Multiply => return self.combine(Combine::Multiply, left, right),
            Operator::Divide => return self.combine(Combine::Divide, left, right),
            Operator::Equal | Operator::NotEqual => self.equal(left, right)? == (operator == Operator::Equal),
            Operator::In | Operator::NotIn => self.contains(right, left)? == (operator == Operator::In),
            Operator::Less => self.compare(left, right)?.is_lt(),
            Operator::LessOrEqual => self.compare(left, right)?.is_le(),
            Operator::Greater => self.compare(left, right)?.is_gt(),
            Operator::GreaterOrEqual => self.compare(left, right)?.is_ge(),
            Operator::And => self.arena.need_flag(left)? && self.arena.need_flag(right)?,
            Operator::Or => self.arena.need_flag(left)? || self.arena.need_flag(right)?,
        }
        .into())
    }

    #[inline]
    fn equal(&mut self, left: Datum, right: Datum) -> Fallible<bool> {
        if !matches!(left, Datum::Whole(_) | Datum::Symbol(_)) {
            self.work.spend(self.arena.size(left))?;
        }
        Ok(self.arena.equal(left, right))
    }

    #[inline]
    fn compare(&self, left: Datum, right: Datum) -> Fallible<Ordering> {
        match (left, right) {
            (Datum::Whole(left), Datum::Whole(right)) => Ok(left.cmp(&right)),
            _ => self.compare_fractions(left, right),
        }
    }

    fn compare_fractions(&self, left: Datum, right: Datum) -> Fallible<Ordering> {
        Ok(self.arena.need_number(left)?.cmp(&self.arena.need_number(right)?))
    }

    fn contains(&mut self, collection: Datum, item: Datum) -> Fallible<bool> {
        let list = self.arena.need_keys(collection).map_err(|problem| {
            if collection.is_text() {
                problem.help("compare text with `==`, or look in `split(text, '/')`")
            } else {
                problem
            }
        })?;
        let item =
            if matches!(collection, Datum::Record(_)) && item.is_number() { self.arena.key(item)? } else { item };
        self.work.spend(self.arena.size(Datum::List(list)) / 4)?;
        Ok(self.arena.position(list, item).is_some())
    }

    #[inline(always)]
    pub fn combine(&mut self, how: Combine, left: Datum, right: Datum) -> Fallible<Datum> {
        if let (Datum::Whole(left), Datum::Whole(right)) = (left, right)
            && let Some(whole) = match how {
                Combine::Add => left.checked_add(right),
                Combine::Subtract => left.checked_sub(right),
                Combine::Multiply => left.checked_mul(right),
                Combine::Least => Some(left.min(right)),
                Combine::Greatest => Some(left.max(right)),
                Combine::Divide | Combine::Grow => None,
            }
        {
            return Ok(Datum::Whole(whole));
        }
        self.combine_others(how, left, right)
    }

    #[inline(never)]
    fn combine_others(&mut self, how: Combine, left: Datum, right: Datum) -> Fallible<Datum> {
        let start = self.arena.pending.len();
        match (how, left, right) {
            (Combine::Grow, ..) => self.added(left, right),
            (Combine::Add, ..) if left.is_text() || right.is_text() => self.text(&[left, right], None),
            (_, Datum::Record(left), Datum::Record(right)) => self.join_records(left, right, Some(how)),
            (_, Datum::Record(fields), _) | (_, _, Datum::Record(fields)) if left.is_number() || right.is_number() => {
                self.work.spend(fields.values().len() as u64)?;
                for index in 0..fields.values().len() {
                    let field = self.arena.item(fields.values(), index);
                    let value = if left.is_number() {
                        self.combine(how, left, field)
                    } else {
                        self.combine(how, field, right)
                    }?;
                    self.arena.pending.push(value);
                }
                Ok(Datum::Record(Fields::new(fields.keys(), self.arena.collect(start)?)))
            }
            (Combine::Add, Datum::List(first), Datum::List(second)) if first.is_empty() || second.is_empty() => {
                Ok(if first.is_empty() { right } else { left })
            }
            (Combine::Add, Datum::List(first), Datum::List(second)) => {
                self.work.spend((first.len() + second.len()) as u64 / 4)?;
                self.arena.pend(first);
                self.arena.pend(second);
                self.arena.collect(start).map(Datum::List)
            }
            (Combine::Subtract, Datum::List(items), Datum::List(unwanted)) => {
                self.work.spend(self.arena.size(left) + self.arena.size(right))?;
                // An index repays its making only when both lists are long.
                let index = (items.len().min(unwanted.len()) > 16).then(|| Seen::of(self.arena, unwanted));
                let mut kept = self.copied(items);
                kept.retain(|&mut item| match &index {
                    Some(index) => index.find(self.arena, item).is_none(),
                    None => self.arena.position(unwanted, item).is_none(),
                });
                self.list(kept)
            }
            (_, Datum::Unknown(_), _) | (_, _, Datum::Unknown(_)) => self.combine_unknown(how, left, right),
            _ => self.combine_numbers(how, left, right),
        }
    }

    fn combine_numbers(&mut self, how: Combine, left: Datum, right: Datum) -> Fallible<Datum> {
        let (a, b) = (self.arena.need_number(left)?, self.arena.need_number(right)?);
        let number = match how {
            Combine::Add | Combine::Grow => a.plus(b)?,
            Combine::Subtract => a.minus(b)?,
            Combine::Multiply => a.times(b)?,
            Combine::Divide => a.over(b)?,
            Combine::Least => return Ok(if b < a { right } else { left }),
            Combine::Greatest => return Ok(if b > a { right } else { left }),
        };
        self.arena.number(number)
    }

    /// A total with an amount added to it.
    pub fn added(&mut self, total: Datum, amount: Datum) -> Fallible<Datum> {
        match (total, amount) {
            (Datum::Null, only) | (only, Datum::Null) => Ok(only),
            (Datum::Record(total), Datum::Record(amount)) => self.join_records(total, amount, Some(Combine::Grow)),
            (Datum::List(_), Datum::List(_)) => self.combine(Combine::Add, total, amount),
            (Datum::List(_), _) => {
                let amount = self.list([amount])?;
                self.combine(Combine::Add, total, amount)
            }
            _ if total.is_number() && amount.is_number() => self.combine(Combine::Add, total, amount),
            _ => {
                let message = format!("cannot add {} to {}", self.arena.describe(amount), self.arena.describe(total));
                Err(Problem::new(message).help(
                    "add a number to a number, a record to a record, or anything to a list; `put` replaces a value",
                ))
            }
        }
    }

    /// A total with a value put in its place, or in place of some of its fields.
    pub fn replaced(&mut self, total: Datum, value: Datum) -> Fallible<Datum> {
        let (Datum::Record(total), Datum::Record(fields)) = (total, value) else { return Ok(value) };
        let is_known = |&key: &Datum| self.arena.field(total, key).is_some();
        let is_partial = !fields.keys().is_empty() && self.arena.items(fields.keys()).iter().all(is_known);
        if is_partial { self.join_records(total, fields, None) } else { Ok(value) }
    }

    /// The fields of both records. Those that they share are combined, or with no `how` taken from the right.
    pub(super) fn join_records(&mut self, left: Fields, right: Fields, how: Option<Combine>) -> Fallible<Datum> {
        let (start, length) = (self.arena.pending.len(), left.keys().len());
        self.work.spend(((length + 8) * (right.keys().len() + 8) / 16) as u64)?;
        self.arena.pend(left.values());
        let mut new_keys = smallvec::SmallVec::<[Datum; 16]>::new();
        for index in 0..right.keys().len() {
            let (key, value) = (self.arena.item(right.keys(), index), self.arena.item(right.values(), index));
            // Records of one kind have their keys in one order.
            let shared = if index < length && self.arena.item(left.keys(), index) == key {
                Some(index)
            } else {
                self.arena.position(left.keys(), key)
            };
            let value = match (how, shared) {
                (Some(how), Some(at)) => self.combine(how, self.arena.pending[start + at], value)?,
                (Some(how @ (Combine::Subtract | Combine::Multiply | Combine::Divide)), None) => {
                    self.combine(how, Datum::Whole(0), value)?
                }
                _ => value,
            };
            match shared {
                Some(at) => self.arena.pending[start + at] = value,
                None => (self.arena.pending.push(value), new_keys.push(key)).0,
            }
        }
        let values = self.arena.collect(start)?;
        if new_keys.is_empty() {
            return Ok(Datum::Record(Fields::new(left.keys(), values)));
        }
        new_keys.insert_from_slice(0, self.arena.items(left.keys()));
        let keys = self.arena.list(&new_keys)?;
        Ok(Datum::Record(Fields::new(self.arena.keys(keys)?, values)))
    }
}
