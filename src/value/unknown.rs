//! Numbers that a count has not yet had to look at.
//!
//! Six scores can fall in 16.7 million ways, but a rule asks little of them. So a count leaves such a pool unrolled,
//! and runs the interpreter on numbers that are unknown. Whatever looks at one is given a stand-in, and the look is
//! noted. The count then throws that result away, and tries again for each thing that could have been seen.

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Arena, Datum, Value};
use crate::base::number::Number;

/// Some of the results of one roll, a bit for each, from the lowest.
pub type Sides = u64;

/// One roll of a pool, counted from 0: by the order of rolling, or from the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Roll {
    Place(u8),
    Rank(u8),
}

/// What each roll of a pool may show. Only rolls that are all alike have ranks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    pub places: SmallVec<[Sides; 6]>,
    pub ranks: SmallVec<[Sides; 6]>,
}

/// A roll, and a table that has a number for each side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unknown(u64);

/// The groups of a roll's sides that something has told apart.
#[derive(Clone, Debug)]
pub struct Look {
    pub roll: Roll,
    pub groups: Vec<Sides>,
}

#[derive(Clone, Debug, Default)]
pub struct Unknowns {
    /// Each with whether its numbers are in ascending order.
    tables: IndexMap<Box<[Datum]>, bool, FxBuildHasher>,
    pub region: Region,
    /// The first since the count last took it.
    pub look: OnceLock<Look>,
}

pub fn each_side(sides: Sides) -> impl Iterator<Item = usize> + Clone {
    let rest = |sides: &Sides| Some(sides & (sides - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(sides).filter(|&sides| sides != 0), rest).map(|sides| sides.trailing_zeros() as usize)
}

impl Region {
    pub fn sides(&self, roll: Roll) -> Sides {
        match roll {
            Roll::Place(place) => self.places[usize::from(place)],
            Roll::Rank(rank) => self.ranks[usize::from(rank)],
        }
    }

    /// The part in which a roll shows one of these sides. `None` if the ranks could then not be in order.
    pub fn narrowed(&self, roll: Roll, sides: Sides) -> Option<Self> {
        let mut narrow = self.clone();
        match roll {
            Roll::Place(place) => narrow.places[usize::from(place)] &= sides,
            Roll::Rank(rank) => narrow.ranks[usize::from(rank)] &= sides,
        }
        let (mut least, mut most) = (Sides::MAX, Sides::MAX);
        for rank in &mut narrow.ranks {
            *rank &= most;
            most = Sides::MAX.checked_shr(rank.leading_zeros())?;
        }
        for rank in narrow.ranks.iter_mut().rev() {
            *rank &= least;
            least = Sides::MAX.checked_shl(rank.trailing_zeros())?;
        }
        Some(narrow).filter(|narrow| narrow.sides(roll) != 0)
    }
}

impl Unknown {
    pub fn roll(self) -> Roll {
        if self.0 & 0x100 == 0 { Roll::Place(self.0 as u8) } else { Roll::Rank(self.0 as u8) }
    }

    fn table(self) -> usize {
        (self.0 >> 9) as usize
    }

    /// The same numbers, by another roll.
    pub fn of(self, roll: Roll) -> Self {
        let (Roll::Place(at) | Roll::Rank(at)) = roll;
        Self(self.0 & !0x1ff | u64::from(roll == Roll::Rank(at)) << 8 | u64::from(at))
    }
}

/// Outside the arena, an unknown is a record with the same key twice, which no other value can be.
impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Value::Record([("".into(), Value::Null), ("".into(), (unknown.0 as i64).into())].into())
    }
}

impl Value {
    pub(super) fn as_unknown(&self) -> Option<Unknown> {
        let Value::Record(fields) = self else { return None };
        let [(key, _), (again, bits)] = &fields[..] else { return None };
        bits.as_i64().filter(|_| key == again).map(|bits| Unknown(bits as u64))
    }

    pub(crate) fn holds_unknown(&self) -> bool {
        match self {
            _ if self.as_unknown().is_some() => true,
            Value::List(items) => items.iter().any(Value::holds_unknown),
            Value::Record(fields) => fields.iter().any(|(_, value)| value.holds_unknown()),
            _ => false,
        }
    }
}

impl Arena {
    /// The numbers must be small enough to need no arena.
    pub fn unknown(&mut self, roll: Roll, table: &[Datum]) -> Unknown {
        let index = self.unknowns.tables.get_index_of(table).unwrap_or_else(|| {
            let rises = table.is_sorted_by_key(|&number| self.as_number(number));
            self.unknowns.tables.insert_full(table.into(), rises).0
        });
        Unknown((index as u64) << 9).of(roll)
    }

    pub fn table(&self, unknown: Unknown) -> &[Datum] {
        self.unknowns.tables.get_index(unknown.table()).map_or(&[], |(table, _)| table)
    }

    /// The sides that an unknown's roll can still show, each with its number.
    pub fn possible(&self, unknown: Unknown) -> impl Iterator<Item = (usize, Datum)> + Clone {
        let table = self.table(unknown);
        each_side(self.unknowns.region.sides(unknown.roll())).map(move |side| (side, table[side]))
    }

    /// An unknown that can now be only one number is that number.
    pub fn settled(&self, unknown: Unknown) -> Datum {
        let mut numbers = self.possible(unknown).map(|(_, number)| number);
        numbers.next().filter(|&first| numbers.all(|other| other == first)).unwrap_or(Datum::Unknown(unknown))
    }

    /// What has a value for each side of a roll. Only small numbers can stay unknown.
    pub fn by_side(&mut self, roll: Roll, table: &[Datum]) -> Datum {
        if !table.iter().all(|value| matches!(value, Datum::Whole(_) | Datum::Fraction(_))) {
            return self.tell_apart(roll, |side| table[side]);
        }
        let unknown = self.unknown(roll, table);
        self.settled(unknown)
    }

    /// Whether a number is sure to be no less than another, as far as can be told without looking.
    pub fn is_surely_above(&self, upper: Datum, lower: Datum) -> bool {
        if let (Datum::Unknown(upper), Datum::Unknown(lower)) = (upper, lower)
            && let (Roll::Rank(own), Roll::Rank(other)) = (upper.roll(), lower.roll())
            && upper.table() == lower.table()
            && self.unknowns.tables[upper.table()]
        {
            return own <= other;
        }
        self.bounds(upper).zip(self.bounds(lower)).is_some_and(|([least, _], [_, most])| least >= most)
    }

    fn bounds(&self, number: Datum) -> Option<[Number; 2]> {
        let Datum::Unknown(unknown) = number else { return self.as_number(number).map(|number| [number; 2]) };
        let numbers = self.possible(unknown).filter_map(|(_, number)| self.as_number(number));
        Some([numbers.clone().min()?, numbers.max()?])
    }

    /// One of the numbers that an unknown can be, with the look noted.
    #[cold]
    pub fn look_at(&self, datum: Datum) -> Datum {
        let Datum::Unknown(unknown) = datum else { return datum };
        self.tell_apart(unknown.roll(), |side| self.table(unknown)[side])
    }

    /// What is seen on one side of a roll. If other sides would show something else, the look is noted.
    pub fn tell_apart(&self, roll: Roll, seen: impl Fn(usize) -> Datum) -> Datum {
        let sides = self.unknowns.region.sides(roll);
        let first = seen(sides.trailing_zeros() as usize);
        if each_side(sides).any(|side| !self.identical(seen(side), first)) {
            self.unknowns.look.get_or_init(|| {
                let mut groups: Vec<Sides> = Vec::new();
                for side in each_side(sides) {
                    match groups
                        .iter_mut()
                        .find(|group| self.identical(seen(group.trailing_zeros() as usize), seen(side)))
                    {
                        Some(group) => *group |= 1 << side,
                        None => groups.push(1 << side),
                    }
                }
                Look { roll, groups }
            });
        }
        first
    }

    /// Exports a datum for the count's own use, which is not to look at it.
    pub fn set_aside(&mut self, datum: Datum) -> Value {
        let is_unseen = self.unknowns.look.set(Look { roll: Roll::Place(0), groups: Vec::new() }).is_ok();
        let value = self.export(datum);
        if is_unseen {
            self.unknowns.look.take();
        }
        value
    }
}
