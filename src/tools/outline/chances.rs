//! The chance of each row of a rolled table.

use std::rc::Rc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::work::Work;
use crate::load::rules;
use crate::odds::{self, Odds};
use crate::program::{NodeId, NumberIndex, Program, Table};
use crate::render::chart::figures::uncertain;
use crate::run::Plan;

/// A table's die is seldom more than a few dice, and one file may have thousands of tables.
const WORK: u64 = limits::COUNTING_WORK / 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Chance {
    pub share: f64,
    /// In lowest terms, unless the die has an endless tail.
    pub fraction: Option<String>,
}

pub struct Chances<'p> {
    program: &'p Program,
    /// By the roll as it was written, for rolls that are only dice.
    counted: FxHashMap<&'p str, Option<Rc<Odds>>>,
}

impl<'p> Chances<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, counted: FxHashMap::default() }
    }

    /// One for each row. `None` if the table is only looked up, or if its roll reads steps or is too much to count.
    pub fn of(&mut self, rules: &rules::Table, table: &Table) -> Option<Vec<Chance>> {
        let (mut weights, mut is_exact) = (vec![UBig::ZERO; table.rows.len()], true);
        match (&table.chances, table.roll) {
            _ if !rules.is_rolled() => return None,
            (Some(running), _) => {
                let steps = running.iter().zip([&0].into_iter().chain(running));
                weights.iter_mut().zip(steps).for_each(|(weight, (after, before))| *weight += after - before);
            }
            (None, None) => weights[..table.listed().len()].fill(UBig::ONE),
            (None, Some(roll)) => {
                let odds = self.count(rules, roll)?;
                for outcome in odds.outcomes() {
                    let row = table.numbers.row(outcome.value().as_i64()?).or(table.otherwise)?;
                    if row != NumberIndex::AGAIN {
                        weights[row as usize] += outcome.weight();
                    }
                }
                is_exact = odds.remainder() == 0.0;
            }
        }
        weights
            .iter_mut()
            .zip(&table.rows)
            .filter(|(_, row)| row.rolls_again)
            .for_each(|(weight, _)| *weight = UBig::ZERO);
        let total: UBig = weights.iter().sum();
        (!total.is_zero()).then(|| weights.into_iter().map(|weight| Chance::new(weight, &total, is_exact)).collect())
    }

    fn count(&mut self, rules: &rules::Table, roll: NodeId) -> Option<Rc<Odds>> {
        let program = self.program;
        let count = || odds::exactly(program, &Plan::default(), roll, &mut Work::up_to(WORK)).ok().map(Rc::new);
        match (&rules.roll, &rules.faces) {
            (Some(written), Some(_)) => {
                self.counted.entry(program.sources.text(written.written)).or_insert_with(count).clone()
            }
            _ => program.reads(&[roll]).is_empty().then(count)?,
        }
    }
}

impl Chance {
    fn new(weight: UBig, total: &UBig, is_exact: bool) -> Self {
        let share = odds::share(&weight, total);
        Self {
            share: if is_exact && (weight.is_zero() || weight == *total) { share } else { uncertain(share) },
            fraction: is_exact.then(|| RBig::from_parts(weight.into(), total.clone()).to_string()),
        }
    }
}
