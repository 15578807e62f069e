//! What an owned value and a datum have in common, so that they share one equality and one JSON.

use serde::{Serialize, Serializer};

use super::{Datum, Value, ValueRef};
use crate::base::number::Number;
use crate::base::text;

#[derive(PartialEq)]
pub enum View<'v> {
    Null,
    Bool(bool),
    Number(Number),
    Text(&'v str),
    /// With its length.
    List(usize),
    Record(usize),
}

pub trait Viewed<'v>: Copy {
    fn view(self) -> View<'v>;
    /// An item of a list, or the value of a field.
    fn part(self, at: usize) -> Self;
    fn key(self, at: usize) -> &'v str;

    fn field(self, name: &str) -> Option<Self> {
        let View::Record(length) = self.view() else { return None };
        (0..length).find(|&at| text::same(self.key(at), name)).map(|at| self.part(at))
    }
}

impl<'v> Viewed<'v> for &'v Value {
    fn view(self) -> View<'v> {
        match self {
            Value::Null => View::Null,
            Value::Bool(flag) => View::Bool(*flag),
            Value::Number(number) => View::Number(*number),
            Value::Text(text) => View::Text(text),
            Value::List(items) => View::List(items.len()),
            Value::Record(fields) => View::Record(fields.len()),
        }
    }

    fn part(self, at: usize) -> Self {
        match self {
            Value::List(items) => &items[at],
            Value::Record(fields) => &fields[at].1,
            _ => self,
        }
    }

    fn key(self, at: usize) -> &'v str {
        if let Value::Record(fields) = self { &fields[at].0 } else { "" }
    }
}

impl<'v> Viewed<'v> for ValueRef<'v> {
    #[inline]
    fn view(self) -> View<'v> {
        match self.datum {
            Datum::Null => View::Null,
            Datum::False | Datum::True => View::Bool(self.datum == Datum::True),
            Datum::Whole(_) | Datum::Fraction(_) | Datum::LargeFraction(_) | Datum::Unknown(_) => {
                self.arena.as_number(self.datum).map_or(View::Null, View::Number)
            }
            Datum::Symbol(_) | Datum::Text(_) => View::Text(self.as_str().unwrap_or_default()),
            Datum::List(items) => View::List(items.len()),
            Datum::Record(fields) => View::Record(fields.values().len()),
        }
    }

    #[inline]
    fn part(self, at: usize) -> Self {
        match self.datum {
            Datum::List(items) => self.arena.borrow(self.arena.item(items, at)),
            Datum::Record(fields) => self.arena.borrow(self.arena.item(fields.values(), at)),
            _ => self,
        }
    }

    #[inline]
    fn key(self, at: usize) -> &'v str {
        let Datum::Record(fields) = self.datum else { return "" };
        self.arena.as_str(self.arena.item(fields.keys(), at)).unwrap_or_default()
    }
}

/// Equality as the language has it: letter case and the order of fields do not count.
pub fn same<'l, 'r>(left: impl Viewed<'l>, right: impl Viewed<'r>) -> bool {
    match (left.view(), right.view()) {
        (View::Text(left), View::Text(right)) => text::same(left, right),
        (View::List(length), View::List(other)) => {
            length == other && (0..length).all(|at| same(left.part(at), right.part(at)))
        }
        (View::Record(length), View::Record(other)) if length == other => {
            let is_same =
                |(own, other)| text::same(left.key(own), right.key(other)) && same(left.part(own), right.part(other));
            match (0..length).all(|at| left.key(at) == right.key(at)) {
                true => (0..length).zip(0..length).all(is_same),
                false => by_key(left, length).into_iter().zip(by_key(right, length)).all(is_same),
            }
        }
        (left, right) => left == right,
    }
}

fn by_key<'v>(record: impl Viewed<'v>, length: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..length).collect();
    order.sort_by_cached_key(|&at| text::fold(record.key(at)));
    order
}

fn serialize<'v, S: Serializer>(value: impl Viewed<'v> + Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    match value.view() {
        View::Null => serializer.serialize_unit(),
        View::Bool(flag) => serializer.serialize_bool(flag),
        View::Number(number) => number.serialize(serializer),
        View::Text(text) => serializer.serialize_str(text),
        View::List(length) => serializer.collect_seq((0..length).map(|at| value.part(at))),
        View::Record(length) => serializer.collect_map((0..length).map(|at| (value.key(at), value.part(at)))),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(self, serializer)
    }
}

impl Serialize for ValueRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(*self, serializer)
    }
}
