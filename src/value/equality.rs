//! When two data are the same, and finding one among many.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Arena, Datum, Fields, Slice, view};

impl Arena {
    #[inline]
    pub fn equal(&self, left: Datum, right: Datum) -> bool {
        match (left, right) {
            (Datum::Symbol(left), Datum::Symbol(right)) => left.folded() == right.folded(),
            (Datum::Whole(left), Datum::Whole(right)) => left == right,
            (Datum::Null | Datum::Whole(_), Datum::Symbol(_)) | (Datum::Symbol(_), Datum::Null | Datum::Whole(_)) => {
                false
            }
            (Datum::Null, Datum::Whole(_) | Datum::List(_) | Datum::Record(_))
            | (Datum::Whole(_) | Datum::List(_) | Datum::Record(_), Datum::Null) => false,
            _ => left == right || view::same(self.borrow(left), self.borrow(right)),
        }
    }

    #[inline]
    pub fn position(&self, list: Slice, wanted: Datum) -> Option<usize> {
        self.position_in(self.items(list), wanted)
    }

    #[inline]
    fn position_in(&self, items: &[Datum], wanted: Datum) -> Option<usize> {
        if let Datum::Symbol(wanted) = wanted {
            for (at, item) in items.iter().enumerate() {
                match item {
                    Datum::Symbol(item) if item.folded() == wanted.folded() => return Some(at),
                    Datum::Symbol(_) => {}
                    _ => return self.position_among_others(items, Datum::Symbol(wanted)),
                }
            }
            return None;
        }
        self.position_among_others(items, wanted)
    }

    #[inline(never)]
    fn position_among_others(&self, items: &[Datum], wanted: Datum) -> Option<usize> {
        items.iter().position(|&item| self.equal(item, wanted))
    }

    #[inline(always)]
    pub fn field(&self, fields: Fields, key: Datum) -> Option<Datum> {
        self.position(fields.keys(), key).map(|at| self.item(fields.values(), at))
    }

    /// The same for data that are equal.
    fn fingerprint(&self, datum: Datum) -> u64 {
        fn hash(parts: impl Hash) -> u64 {
            FxBuildHasher.hash_one(parts)
        }
        match datum {
            Datum::Symbol(_) | Datum::Text(_) => self.text_hash(datum),
            Datum::List(list) | Datum::LargeFraction(list) => {
                self.items(list).iter().fold(1, |so_far, &item| hash((so_far, self.fingerprint(item))))
            }
            Datum::Record(fields) => self
                .fields(fields)
                .fold(2, |so_far, (key, value)| so_far ^ hash((self.text_hash(key), self.fingerprint(value)))),
            Datum::Unknown(_) => hash(self.look_at(datum)),
            _ => hash(datum),
        }
    }
}

/// Different data, in the order first seen. A few are searched in turn, and many through a hash.
#[derive(Default)]
pub struct Seen {
    pub items: SmallVec<[Datum; Seen::FEW]>,
    /// Each item's fingerprint and place, once there are many.
    places: HashTable<(u64, usize)>,
}

impl Seen {
    const FEW: usize = 24;

    pub fn of(arena: &Arena, list: Slice) -> Self {
        let mut seen = Self::default();
        for &item in arena.items(list) {
            seen.insert(arena, item);
        }
        seen
    }

    pub fn find(&self, arena: &Arena, datum: Datum) -> Option<usize> {
        if self.items.len() <= Self::FEW {
            return arena.position_in(&self.items, datum);
        }
        let wanted = arena.fingerprint(datum);
        self.places
            .find(wanted, |&(print, at)| print == wanted && arena.equal(self.items[at], datum))
            .map(|found| found.1)
    }

    /// The datum's place, and whether it is new.
    pub fn insert(&mut self, arena: &Arena, datum: Datum) -> (usize, bool) {
        if let Some(at) = self.find(arena, datum) {
            return (at, false);
        }
        self.items.push(datum);
        if self.items.len() > Self::FEW {
            if self.places.is_empty() {
                self.places = HashTable::with_capacity(4 * Self::FEW);
            }
            for at in self.places.len()..self.items.len() {
                let print = arena.fingerprint(self.items[at]);
                self.places.insert_unique(print, (print, at), |&(print, _)| print);
            }
        }
        (self.items.len() - 1, true)
    }
}
