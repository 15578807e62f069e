//! Runs with someone at the table: real dice, a player's answers, and the working.

use super::{Job, ValueRef};
use crate::common::diagnostic::Error;
use crate::common::problem::{Fallible, Kind, Problem, Problems};
use crate::common::text;
use crate::common::value::Value;
use crate::program::Datum;
use crate::run::{Guided, Machine, Player, Seeded, Sheet, Stream, Working};

/// Like a [`Runner`](crate::Runner), but slower and able to take dice, ask a player and show its working.
/// Left alone, it gives the same results.
pub struct Session<'j> {
    job: &'j Job,
    seed_key: u64,
    machine: Machine<'j, Guided<'j>>,
}

/// One result of a [`Session`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'s> {
    /// The record of the steps, or the expression's value.
    pub value: ValueRef<'s>,
    /// The sheet, which an expression does not have.
    pub sheet: Option<Sheet>,
    /// Each step with its dice, rows and choices.
    pub working: Vec<Working>,
    /// If a player was asked: the settings to add to the request, to get this result again from the same seed.
    /// `None` if no settings can.
    pub settings: Option<Vec<(String, String)>>,
}

impl Job {
    /// A session for this seed.
    pub fn session(&self, seed: u64) -> Session<'_> {
        Session { job: self, seed_key: Stream::seed_key(seed), machine: Machine::new(&self.program, Guided::default()) }
    }
}

impl<'j> Session<'j> {
    /// Takes the dice from these faces, left to right, in place of the seed.
    pub fn dice(mut self, faces: impl Into<Vec<i64>>) -> Self {
        self.machine.chance.script = Some((faces.into(), 0));
        self
    }

    /// Puts each choice to a player.
    pub fn player(mut self, player: &'j mut dyn Player) -> Self {
        self.machine.chance.player = Some(player);
        self
    }

    /// The result with this number, counted from 0. If the player quits, the error's kind is [`Kind::Interrupted`].
    pub fn run(&mut self, item: u64) -> Result<Report<'_>, Error> {
        let item_key = Stream::derive(self.seed_key, item);
        let (datum, sheet) = self.play(item_key).map_err(|problem| self.job.error(problem))?;
        let settings = if self.machine.chance.player.is_some() { self.settings(item_key) } else { Some(Vec::new()) };
        let working = std::mem::take(&mut self.machine.chance.working.parts);
        Ok(Report { value: ValueRef { heap: &self.machine.heap, datum }, sheet, working, settings })
    }

    /// An error if some of the faces given to [`Session::dice`] have not been used.
    pub fn finish(&self) -> Result<(), Error> {
        self.machine.chance.check_all_used().map_err(|problem| self.job.error(problem))
    }

    fn play(&mut self, item_key: u64) -> Fallible<(Datum, Option<Sheet>)> {
        let script = self.machine.chance.script.clone();
        self.machine.chance.answers.clear();
        loop {
            self.machine.chance.rewind();
            match self.machine.run_with_sheet(&self.job.plan, item_key) {
                Err(_) if self.machine.chance.going_back => self.machine.chance.script = script.clone(),
                Err(problem) if problem.kind() == Kind::Interrupted => {
                    return Err(Problem::new("stopped before the end").of_kind(Kind::Interrupted));
                }
                result => return result.map_err(|problem| self.machine.chance.explain(&self.job.program, problem)),
            }
        }
    }

    /// The player's decisions are usually enough. Where real dice or starting over took the run elsewhere, the
    /// steps that come out differently are set as well, one at a time.
    fn settings(&self, item_key: u64) -> Option<Vec<(String, String)>> {
        let (program, played) = (&self.job.program, &self.machine);
        let mut pairs: Vec<(String, String)> =
            played.chance.decisions.iter().map(|(path, value)| (path.clone(), value.written())).collect();
        loop {
            let (mut job, mut problems) = (self.job.clone(), Problems::default());
            job.set(&pairs, &mut problems);
            let mut replay = Machine::new(program, Seeded);
            let finished = replay.run_item(&job.plan, item_key).is_ok() && !problems.has_errors();
            let wanted = |step: u32| played.heap.export(played.values[step as usize]);
            let mut differing = program
                .steps_of(0)
                .filter(|&step| replay.heap.export(replay.values[step as usize]) != wanted(step))
                .peekable();
            if differing.peek().is_none() {
                return finished.then_some(pairs);
            }
            let is_new = |step: &u32| !pairs.iter().any(|(name, _)| text::same(name, &program.step(*step).name));
            let step = differing
                .filter(is_new)
                .find(|&step| program.step(step).inputs.rolls && wanted(step) != Value::Null)?;
            pairs.push((program.step(step).name.clone(), wanted(step).written()));
        }
    }
}
