//! The exact odds of a field under both sets of rules.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::Both;
use super::field::Field;
use crate::api::{Job, Rulebook};
use crate::base::limits;
use crate::base::problem::{Fact, Problem, Problems};
use crate::base::work::{Progress, Work};
use crate::language::{self, Origin};
use crate::odds::{self, Odds};
use crate::program::compile::Compiler;

/// With bounded effort, every field gets the first of these before any gets the second, lest a hard one starve the rest.
const TRIES: [u64; 2] = [limits::DIFF_COUNTING_WORK / 20, limits::DIFF_COUNTING_WORK / 3];

/// How much work a diff spends on exact odds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// A second or two in all, on the easiest and earliest fields first.
    #[default]
    Bounded,
    /// For every field, as much as [`Job::odds`] would.
    Full,
}

/// An expression that reads one step of the new rules.
pub struct Path {
    pub step: u32,
    pub name: String,
    pub expression: String,
}

/// A field's exact odds, and the chance that endless tails leave out.
pub type Counted = (Field, f64);

pub struct Counting<'r> {
    rulebooks: Both<&'r Rulebook>,
    jobs: Both<Job>,
    effort: Effort,
    /// What all the counts have spent, and may.
    work: Work,
    /// Steps of the new rules that were too much to count, or that follow from one.
    too_hard: FixedBitSet,
    /// Whether some field was given less than its full chance to be counted.
    pub is_cut_short: bool,
}

impl<'r> Counting<'r> {
    pub fn new(rulebooks: Both<&'r Rulebook>, jobs: Both<Job>, effort: Effort) -> Self {
        let work = Work::up_to(if effort == Effort::Full { u64::MAX } else { limits::DIFF_COUNTING_WORK });
        Self { rulebooks, jobs, effort, work, too_hard: FixedBitSet::new(), is_cut_short: false }
    }

    /// The odds of each path that can be counted. With each is what the runs made of it.
    pub fn count_all(&mut self, paths: &[(Path, &Field)], progress: Progress) -> Vec<Option<Counted>> {
        let mut counted: Vec<Option<Counted>> = paths.iter().map(|_| None).collect();
        for &most in if self.effort == Effort::Full { &[limits::COUNTING_WORK][..] } else { &TRIES } {
            (self.too_hard, self.is_cut_short) = (FixedBitSet::with_capacity(self.jobs[1].program.steps.len()), false);
            for (at, (path, field)) in paths.iter().enumerate() {
                // A list that is not quickly counted seldom can be.
                let is_unlikely = self.too_hard[path.step as usize] || field.is_list && most > TRIES[0];
                if counted[at].is_some() {
                    continue;
                } else if self.effort == Effort::Bounded && is_unlikely || self.work.spent >= self.work.limit {
                    self.is_cut_short = true;
                    continue;
                }
                counted[at] = self.count(path, most).ok();
                progress(match self.effort {
                    Effort::Bounded => (self.work.spent as f64 / self.work.limit as f64).min(1.0),
                    Effort::Full => (at + 1) as f64 / paths.len() as f64,
                });
            }
        }
        counted
    }

    fn count(&mut self, path: &Path, most: u64) -> Result<Counted, Problem> {
        let (mut field, mut remainder) = (Field::default(), 0.0);
        for side in [1, 0] {
            let mut work = Work::up_to(most.min(self.work.limit.saturating_sub(self.work.spent)));
            let odds = self.odds(side, &path.expression, &mut work);
            self.work.spent += work.spent.min(work.limit) + self.jobs[side].program.nodes.len() as u64;
            self.is_cut_short |= work.spent > work.limit && work.limit < limits::COUNTING_WORK;
            if let (Err(Some(&Fact::Uncounted(step))), 1) = (odds.as_ref().map_err(Problem::fact), side) {
                self.give_up_on(step);
            }
            let odds = odds?;
            odds.outcomes().for_each(|outcome| field.note(outcome.value(), side, outcome.probability()));
            remainder += odds.remainder();
        }
        field.settle();
        Ok((field, remainder))
    }

    fn odds(&mut self, side: usize, expression: &str, work: &mut Work) -> Result<Odds, Problem> {
        let Job { program, plan } = &mut self.jobs[side];
        let (program, mut problems) = (Arc::make_mut(program), Problems::default());
        let source = program.sources.add("expression", expression.to_owned());
        let expression = language::parse_expression(expression, &Origin::at(source, 0))?;
        let question =
            Compiler::new(&self.rulebooks[side].rules.procedures, program, &mut problems).question(&expression);
        problems.0.pop().map_or(Ok(()), Err)?;
        odds::exactly(program, &odds::bearing_on(program, plan, &program.steps_read(&[question]))?, question, work)
    }

    fn give_up_on(&mut self, step: u32) {
        self.too_hard.insert(step as usize);
        let Job { program, plan } = &self.jobs[1];
        for planned in plan.steps.iter().filter(|planned| !planned.settled) {
            if planned.inputs(program).steps.iter().any(|&read| self.too_hard[read as usize]) {
                self.too_hard.insert(planned.step as usize);
            }
        }
    }
}
