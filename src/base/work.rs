//! Work is counted and never timed, so that a limit falls in the same place on every machine.

use super::limits;
use super::problem::{Fallible, Kind, Problem};

/// In units of about one operation, die or list item.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub spent: u64,
    pub limit: u64,
}

impl Work {
    pub fn up_to(limit: u64) -> Self {
        Self { spent: 0, limit }
    }

    #[inline]
    pub fn spend(&mut self, units: u64) -> Fallible<()> {
        self.spent += units;
        if self.spent > self.limit { Err(too_much_work()) } else { Ok(()) }
    }
}

#[cold]
fn too_much_work() -> Problem {
    let problem = Problem::new("this takes too much work").of_kind(Kind::TooMuchWork);
    problem
        .note(format!("one result may take {} operations", limits::WORK))
        .help("look for loops within loops, or a table or function that calls itself twice")
}

/// Told how much of some long work is done, from 0 to 1.
pub type Progress<'p> = &'p mut dyn FnMut(f64);

/// Runs for an estimate: as many as some work allows, but never too few to trust.
pub struct Batch {
    pub runs: u64,
    pub work: Work,
    most_runs: u64,
    told: f64,
}

impl Batch {
    pub fn new(most_runs: u64, work: u64) -> Self {
        Self { runs: 0, work: Work::up_to(work), most_runs, told: 0.0 }
    }

    pub fn goes_on(&mut self, progress: Progress) -> Fallible<bool> {
        let share = |done: u64, all: u64| done as f64 / all as f64;
        let enough = share(self.runs, limits::FEWEST_SAMPLES);
        let done = share(self.work.spent, self.work.limit).min(enough).max(share(self.runs, self.most_runs));
        // The first runs say little of what the rest will take, so there is room for them to be unlucky.
        if share(self.work.spent.saturating_sub(self.work.limit), limits::LONGEST_SAMPLING) > enough {
            let problem = Problem::new("these odds can be neither counted nor estimated").of_kind(Kind::TooMuchWork);
            let note = format!("an estimate needs {} runs, and each takes too long", limits::FEWEST_SAMPLES);
            return Err(problem.note(note).help("set the rolls that make the result so rare, or ask about less"));
        }
        if done > self.told + 0.002 {
            self.told = done;
            progress(done.min(1.0));
        }
        Ok(done < 1.0)
    }
}
