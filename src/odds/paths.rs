//! Following every path through the chances that a piece of the interpreter meets, like an odometer.

use std::rc::Rc;

use dashu_int::UBig;

use super::counter::{Counting, Outcomes};
use super::distribution::Tally;
use crate::base::limits;
use crate::base::problem::{Fact, Fallible, Kind, Problem};
use crate::program::NodeId;
use crate::run::{Refusal, Stepped, Stop, unless_refused};
use crate::value::{Datum, Mark};

/// Units of work for following one path, apart from what the interpreter charges.
pub const PATH_WORK: u64 = 16;

static ONE: UBig = UBig::ONE;

/// One chance on the current path.
struct Fork {
    outcomes: Rc<Outcomes>,
    taken: usize,
    /// The odds of the path as far as here.
    weight: UBig,
    total: UBig,
    /// How much had been worked out when the path first came here, all of which holds for every outcome.
    worked: (usize, Mark),
}

#[derive(Default)]
pub struct Path {
    forks: Vec<Fork>,
    reached: usize,
    /// What took no chance to work out, in order, so that the next path need not do it again.
    worked: Vec<Option<Datum>>,
    replayed: usize,
    /// Whether the next path will also come to what is now being worked out.
    is_shared: bool,
}

impl Path {
    /// Moves to the next path, if there is one, and gives how much of the arena that needs.
    fn advance(&mut self) -> Option<Mark> {
        while let Some(fork) = self.forks.last_mut() {
            fork.taken += 1;
            if fork.taken < fork.outcomes.outcomes.len() {
                let (worked, mark) = fork.worked;
                self.worked.truncate(worked);
                self.weigh_last();
                return Some(mark);
            }
            self.forks.pop();
        }
        None
    }

    fn weigh_last(&mut self) {
        if let [before @ .., last] = &mut self.forks[..] {
            let own = last.outcomes.outcomes.get(last.taken).map_or(&ONE, |(_, weight)| weight);
            last.weight = before.last().map_or_else(|| own.clone(), |fork| &fork.weight * own);
        }
    }
}

impl Counting<'_> {
    /// The odds of what `attempt` gives. One that gives `None` is made again, so the others share its chance.
    pub fn count(&mut self, attempt: impl Fn(&mut Self) -> Stepped<Option<Datum>>) -> Fallible<Outcomes> {
        let (outer, mark) = (std::mem::take(&mut self.client.path), self.arena.mark());
        let outcomes = limits::with_stack(|| self.follow_paths(attempt));
        self.client.path = outer;
        self.arena.release(mark);
        outcomes
    }

    fn follow_paths(&mut self, attempt: impl Fn(&mut Self) -> Stepped<Option<Datum>>) -> Fallible<Outcomes> {
        let mut tally = Tally::new();
        loop {
            let path = &mut self.client.path;
            (path.reached, path.replayed, path.is_shared) = (0, 0, true);
            self.work.spend(PATH_WORK)?;
            let made = unless_refused(self.guarded(&attempt));
            self.check_unseen()?;
            match made {
                Ok(made) => {
                    self.work.spent += made.flatten().map_or(0, |made| 12 * self.arena.size(made));
                    let outcome = made.map_or(Some(None), |made| made.map(|made| Some(self.arena.set_aside(made))));
                    let (weight, total) = self
                        .client
                        .path
                        .forks
                        .last()
                        .map_or((UBig::ONE, &ONE), |fork| (fork.weight.clone(), &fork.total));
                    tally.add(outcome, weight, total, &mut self.work)?;
                }
                Err(problem) if problem.fact() == Some(&Fact::CutShort) => {}
                Err(problem) => match &mut self.client.faults {
                    Some(faults) if problem.kind() == Kind::Error => {
                        faults.report(problem);
                        self.work.spent += self.client.fault_work;
                    }
                    _ => return Err(problem),
                },
            }
            let Some(mark) = self.client.path.advance() else { return Ok(tally.finish()) };
            self.arena.release(mark);
        }
    }

    /// What follows a look at an unknown rests on a stand-in, so it must not be kept.
    pub(super) fn check_unseen(&self) -> Fallible<()> {
        self.arena.unknowns.look.get().map_or(Ok(()), |_| Err(Problem::signal(Fact::Looked)))
    }

    /// Does something that later paths will skip.
    fn once<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_shared = std::mem::replace(&mut self.client.path.is_shared, false);
        let result = work(self);
        self.client.path.is_shared = is_shared;
        result
    }

    /// Works out a node that takes no chance, unless an earlier path has.
    pub(super) fn replay(&mut self, node: NodeId) -> Fallible<Datum> {
        let path = &mut self.client.path;
        if !path.is_shared {
            return self.compute(node);
        }
        let (at, reached) = (path.replayed, path.reached);
        path.replayed += 1;
        path.worked.resize(path.worked.len().max(at + 1), None);
        if let Some(datum) = path.worked[at] {
            self.work.spent += 1;
            return Ok(datum);
        }
        let datum = self.once(|machine| machine.compute(node))?;
        let path = &mut self.client.path;
        // Only what lies before the path's last fork outlasts it in the arena.
        path.worked[at] = Some(datum).filter(|_| reached == path.forks.len());
        Ok(datum)
    }

    /// Takes the current path's outcome of a chance, whose odds are worked out when the path first comes to it.
    /// `None` if the chance has no outcomes because every attempt at it is made again.
    pub(super) fn branch(&mut self, odds: impl FnOnce(&mut Self) -> Fallible<Rc<Outcomes>>) -> Stepped<Option<Datum>> {
        if self.client.path.reached == self.client.path.forks.len() {
            let outcomes = self.once(odds)?;
            let (mark, path) = (self.arena.mark(), &mut self.client.path);
            let total = path.forks.last().map_or(UBig::ONE, |fork| fork.total.clone());
            let total = if outcomes.outcomes.is_empty() { total } else { total * &outcomes.total };
            path.forks.push(Fork { outcomes, taken: 0, weight: UBig::ZERO, total, worked: (path.replayed, mark) });
            path.weigh_last();
        }
        let path = &mut self.client.path;
        let fork = &path.forks[path.reached];
        path.reached += 1;
        self.work.spent += 2;
        match fork.outcomes.outcomes.get(fork.taken) {
            Some((Some(value), _)) => {
                let datum = self.arena.import(value)?;
                self.work.spent += 6 * self.arena.size(datum);
                Ok(Some(datum))
            }
            Some((None, _)) => Err(Stop::Refused(Refusal::default())),
            None if fork.outcomes.total.is_zero() => Ok(None),
            None => Err(Problem::signal(Fact::CutShort).into()),
        }
    }

    pub(super) fn fork(&mut self, odds: impl FnOnce(&mut Self) -> Fallible<Rc<Outcomes>>) -> Fallible<Datum> {
        self.branch(odds)?.ok_or_else(|| Problem::signal(Fact::CutShort))
    }
}
