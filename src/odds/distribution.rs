//! Whole-number weights over one denominator.

use std::hash::Hash;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd};
use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::work::Work;

/// Outcomes in ascending order, none with a weight of 0. What the weights lack of the total is a tail that was cut.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Distribution<T> {
    pub outcomes: Vec<(T, UBig)>,
    pub total: UBig,
}

impl<T> Distribution<T> {
    pub fn certain(outcome: T) -> Self {
        Self { outcomes: vec![(outcome, UBig::ONE)], total: UBig::ONE }
    }

    /// The weight that is not cut.
    pub fn known(&self) -> UBig {
        self.outcomes.iter().map(|(_, weight)| weight).sum()
    }

    /// `change` must keep the outcomes distinct and in order.
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Distribution<U> {
        let outcomes = self.outcomes.into_iter().map(|(outcome, weight)| (change(outcome), weight)).collect();
        Distribution { outcomes, total: self.total }
    }

    /// The same odds in lowest terms, which keeps later products small.
    fn reduced(mut self) -> Self {
        let mut divisor = self.total.clone();
        for (_, weight) in &self.outcomes {
            if divisor.is_one() {
                return self;
            }
            divisor = (&divisor).gcd(weight);
        }
        if !divisor.is_zero() {
            self.outcomes.iter_mut().for_each(|(_, weight)| *weight /= &divisor);
            self.total /= divisor;
        }
        self
    }
}

impl Work {
    /// Pays in advance for some products and sums of numbers as large as `size`.
    pub fn spend_on(&mut self, operations: u64, size: &UBig) -> Fallible<()> {
        self.spend_on_bits(operations, size.bit_len() as u64)
    }

    pub fn spend_on_bits(&mut self, operations: u64, bits: u64) -> Fallible<()> {
        let words = bits / 64;
        let each = if words < 2 { 3 } else { 12 + words + words.saturating_mul(words) / 32 };
        self.spent = self.spent.saturating_add(operations.saturating_mul(each)).min(u64::MAX / 2);
        if self.spent > self.limit { Err(too_many()) } else { Ok(()) }
    }
}

/// Never shown: it is the cue to sample instead.
pub fn too_many() -> Problem {
    Problem::new("there are too many outcomes to count").of_kind(Kind::TooMuchWork)
}

pub fn check_outcomes(count: u64) -> Fallible<()> {
    if count > limits::OUTCOMES as u64 { Err(too_many()) } else { Ok(()) }
}

/// Adds up fractions by outcome, whatever their denominators.
pub struct Tally<T> {
    weights: FxHashMap<T, UBig>,
    /// The weight of attempts that are made again, which leaves the total.
    retried: UBig,
    total: UBig,
    /// The last denominator, and what turns it into the total. Neighbouring fractions mostly share one.
    scale: (UBig, UBig),
}

impl<T: Hash + Eq + Ord> Tally<T> {
    pub fn new() -> Self {
        Self { weights: FxHashMap::default(), retried: UBig::ZERO, total: UBig::ONE, scale: (UBig::ONE, UBig::ONE) }
    }

    /// With no outcome, the weight is that of an attempt to be made again.
    pub fn add(&mut self, outcome: Option<T>, mut weight: UBig, over: &UBig, work: &mut Work) -> Fallible<()> {
        if self.scale.0 != *over {
            let shared = (&self.total).gcd(over);
            let growth = over / &shared;
            self.scale = (over.clone(), &self.total / shared);
            work.spend_on(if growth.is_one() { 20 } else { 20 + self.weights.len() as u64 }, &self.total)?;
            if !growth.is_one() {
                self.weights
                    .values_mut()
                    .chain([&mut self.retried, &mut self.total])
                    .for_each(|weight| *weight *= &growth);
            }
        }
        if !self.scale.1.is_one() {
            weight *= &self.scale.1;
        }
        *outcome.map_or(&mut self.retried, |outcome| self.weights.entry(outcome).or_default()) += weight;
        work.spend_on(4, &self.total)?;
        check_outcomes(self.weights.len() as u64)
    }

    /// The total is 0 if every attempt was one to be made again.
    pub fn finish(self) -> Distribution<T> {
        let mut outcomes: Vec<(T, UBig)> = self.weights.into_iter().filter(|(_, weight)| !weight.is_zero()).collect();
        outcomes.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        Distribution { outcomes, total: self.total - self.retried }.reduced()
    }
}
