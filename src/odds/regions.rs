//! The parts into which a count has divided its unrolled pools, and the chance of each.

use dashu_int::UBig;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::distribution::{Distribution, check_outcomes};
use crate::base::problem::Fallible;
use crate::base::work::Work;
use crate::value::{Region, Roll, Sides, Value, each_side};

/// The odds of each roll.
pub type Rolls = Vec<Distribution<i64>>;

/// A pool that is left unrolled.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Unrolled {
    pub rolls: Rolls,
    /// The list or record of unknowns that it gives.
    pub value: Value,
}

impl Unrolled {
    fn whole(&self) -> Region {
        let places: SmallVec<_> =
            self.rolls.iter().map(|one| Sides::MAX >> (Sides::BITS as usize - one.outcomes.len())).collect();
        let are_alike = self.rolls.iter().all(|one| *one == self.rolls[0]);
        Region { ranks: if are_alike { places.clone() } else { SmallVec::new() }, places }
    }

    /// Whether the sides that these rolls may show are all that they have.
    fn is_free(&self, rolls: &[Sides]) -> bool {
        rolls.iter().zip(&self.rolls).all(|(sides, one)| sides.count_ones() as usize == one.outcomes.len())
    }
}

/// An index into [`Regions`].
pub type RegionId = u32;

/// Where there is no pool.
pub const NO_POOL: RegionId = 0;

pub struct Regions {
    pools: IndexSet<Unrolled, FxBuildHasher>,
    /// Each with its pool, and its weight once that has been needed.
    all: IndexMap<(usize, Region), Option<UBig>, FxBuildHasher>,
}

impl Default for Regions {
    fn default() -> Self {
        Self {
            pools: [Unrolled::default()].into_iter().collect(),
            all: [((0, Region::default()), None)].into_iter().collect(),
        }
    }
}

impl Regions {
    fn add(&mut self, pool: usize, region: Region) -> RegionId {
        let entry = self.all.entry((pool, region));
        let index = entry.index();
        entry.or_default();
        index as RegionId
    }

    fn key(&self, region: RegionId) -> &(usize, Region) {
        self.all.get_index(region as usize).expect("a region comes from this table").0
    }

    pub fn get(&self, region: RegionId) -> &Region {
        &self.key(region).1
    }

    pub fn pool(&self, region: RegionId) -> &Unrolled {
        &self.pools[self.key(region).0]
    }

    /// All the ways for a pool to fall.
    pub fn whole(&mut self, pool: Unrolled) -> RegionId {
        let region = pool.whole();
        let pool = self.pools.insert_full(pool).0;
        self.add(pool, region)
    }

    /// The part of a region in which a roll shows one of these sides, unless that cannot happen.
    pub fn narrowed(&mut self, id: RegionId, roll: Roll, sides: Sides, work: &mut Work) -> Fallible<Option<RegionId>> {
        let (pool, region) = self.key(id);
        let shared = region.sides(roll) & sides;
        if shared == 0 || shared == region.sides(roll) {
            return Ok((shared != 0).then_some(id));
        }
        work.spend(24)?;
        let Some(narrow) = region.narrowed(roll, sides) else { return Ok(None) };

        // Only then can a region that looks possible have nothing in it.
        let is_mixed = !self.pools[*pool].is_free(&narrow.places) && !self.pools[*pool].is_free(&narrow.ranks);
        check_outcomes((self.all.len() * narrow.places.len().div_ceil(8)) as u64)?;
        let id = self.add(*pool, narrow);
        Ok((!is_mixed || !self.weight(id, work)?.is_zero()).then_some(id))
    }

    /// What the weights of a pool's regions are out of.
    pub fn total(&self, region: RegionId) -> UBig {
        self.pool(region).rolls.iter().map(|one| &one.total).product()
    }

    pub fn weight(&mut self, region: RegionId, work: &mut Work) -> Fallible<&UBig> {
        let ((pool, region), weight) = self.all.get_index_mut(region as usize).expect("a region comes from this table");
        Ok(match weight {
            Some(weight) => weight,
            None => weight.insert(ways(&self.pools[*pool], region, work)?),
        })
    }
}

/// Goes through the sides from the highest, giving each to some of the rolls that have none yet. Places that may show
/// the same sides are alike, so it matters only how many of each kind have one.
fn ways(pool: &Unrolled, Region { places, ranks }: &Region, work: &mut Work) -> Fallible<UBig> {
    if pool.is_free(ranks) {
        work.spend(places.iter().map(|sides| u64::from(sides.count_ones())).sum())?;
        let ways =
            |(&sides, one): (_, &Distribution<i64>)| each_side(sides).map(|side| &one.outcomes[side].1).sum::<UBig>();
        return Ok(places.iter().zip(&pool.rolls).map(ways).product());
    }
    let one = &pool.rolls[0];
    let mut kinds = IndexMap::<Sides, usize, FxBuildHasher>::default();
    places.iter().for_each(|&sides| *kinds.entry(sides).or_default() += 1);
    // A state is a number with one digit for each kind: how many of that kind have a side.
    let states: usize = kinds.values().map(|count| count + 1).product();
    work.spend((one.outcomes.len() * kinds.len() * states * 2) as u64)?;
    let given =
        |state| kinds.values().fold((0, state), |(sum, rest), count| (sum + rest % (count + 1), rest / (count + 1)));
    let given: Vec<usize> = (0..states).map(|state| given(state).0).collect();
    let mut ways = vec![UBig::ZERO; states];
    ways[0] = UBig::ONE;
    for side in (0..one.outcomes.len()).rev() {
        let (shows, mut digit) = (|sides: &&Sides| **sides >> side & 1 == 1, 1);
        for (sides, &count) in &kinds {
            // From the last state down, so that what this side adds is not added to again.
            for state in (0..states).rev().filter(|_| shows(&sides)) {
                if ways[state].is_zero() {
                    continue;
                }
                let (left, mut further) = (count - state / digit % (count + 1), ways[state].clone());
                for more in 1..=ranks[given[state]..].iter().take(left).take_while(shows).count() {
                    further = further * (left + 1 - more) / more * &one.outcomes[side].1;
                    ways[state + more * digit] += &further;
                }
            }
            digit *= count + 1;
        }
    }
    Ok(ways.swap_remove(states - 1))
}
