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

/// How much work a diff spends on exact odds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// As much as [`Job::odds`] would on the fields that a change reaches first, and a second or two on all the rest.
    #[default]
    Bounded,
    /// As much as [`Job::odds`] would on every field.
    Full,
}

/// One turn through the fields that have not been counted.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// A little work for each, lest a hard one starve the rest.
    Glance,
    FirstReached,
    Others,
    Every,
}

impl Pass {
    /// The work that it allows for one field under one set of rules.
    fn work(self) -> u64 {
        match self {
            Pass::Glance => limits::DIFF_COUNTING_WORK / 20,
            Pass::Others => limits::DIFF_COUNTING_WORK / 3,
            Pass::FirstReached | Pass::Every => limits::COUNTING_WORK,
        }
    }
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
    /// Steps of the new rules that were too much to count, or that follow from one.
    too_hard: FixedBitSet,
    /// The paths that more work might count.
    open: FixedBitSet,
}

impl<'r> Counting<'r> {
    pub fn new(rulebooks: Both<&'r Rulebook>, jobs: Both<Job>, effort: Effort) -> Self {
        Self { rulebooks, jobs, effort, too_hard: FixedBitSet::new(), open: FixedBitSet::new() }
    }

    /// Whether some field was given less than its full chance to be counted.
    pub fn is_cut_short(&self) -> bool {
        !self.open.is_clear()
    }

    /// The odds of each path that can be counted. With each is what the runs made of it.
    pub fn count_all(
        &mut self,
        paths: &[(Path, &Field)],
        is_first: &[bool],
        progress: Progress,
    ) -> Vec<Option<Counted>> {
        let passes = match self.effort {
            Effort::Bounded => &[Pass::Glance, Pass::FirstReached, Pass::Others][..],
            Effort::Full => &[Pass::Every],
        };
        let mut counted: Vec<Option<Counted>> = paths.iter().map(|_| None).collect();
        let [mut shared, mut own, mut endless] =
            [limits::DIFF_COUNTING_WORK, limits::DIFF_FIRST_WORK, u64::MAX].map(Work::up_to);
        self.open = (0..paths.len()).collect();
        for (number, &pass) in passes.iter().enumerate() {
            self.too_hard = FixedBitSet::with_capacity(self.jobs[1].program.steps.len());
            for (at, (path, field)) in paths.iter().enumerate() {
                let is_easy = !self.too_hard[path.step as usize];
                let (work, is_tried) = match pass {
                    Pass::Glance => (&mut shared, is_easy),
                    Pass::FirstReached => (&mut own, is_easy && is_first[at]),
                    // A list that is not quickly counted seldom can be.
                    Pass::Others => (&mut shared, is_easy && !field.is_list),
                    Pass::Every => (&mut endless, true),
                };
                if is_tried && self.open[at] && work.spent < work.limit {
                    counted[at] = self.count(at, path, pass.work(), work).ok();
                    progress((number * paths.len() + at + 1) as f64 / (passes.len() * paths.len()) as f64);
                }
            }
        }
        counted
    }

    fn count(&mut self, at: usize, path: &Path, most: u64, all: &mut Work) -> Result<Counted, Problem> {
        let (mut field, mut remainder) = (Field::default(), 0.0);
        for side in [1, 0] {
            let mut work = Work::up_to(most.min(all.limit.saturating_sub(all.spent)));
            let odds = self.odds(side, &path.expression, &mut work);
            all.spent += work.spent.min(work.limit) + self.jobs[side].program.nodes.len() as u64;
            self.open.set(at, work.spent > work.limit && work.limit < limits::COUNTING_WORK);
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
