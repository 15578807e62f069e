//! From the answers so far to the next question.
//!
//! A run that starts over may make thousands of decisions and throw them out. So it is first scouted with the
//! procedure's own picks, and then made again, asking only what will count. The questions that follow if the player
//! takes the defaults are found in the same pass, more of them each time, so that a long run of defaults is quick.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::pass::{Asked, Asking, Pass};
use super::{Answer, Guided, Keeper, Keeping, Question, RealDice, Recorder, question};
use crate::base::problem::{Fallible, Kind, Problem};
use crate::program::Program;
use crate::run::{Decision, Machine, Plan};

/// What a run is played with.
#[derive(Clone, Default)]
pub struct Setup {
    pub real_dice: Option<RealDice>,
    pub asks_dice: bool,
    pub leaves_choices: bool,
    pub tells_private_steps: bool,
    pub keeping: Option<Arc<Keeping>>,
}

/// What is known of one item. It only saves work: the same answers always lead to the same question.
#[derive(Default)]
pub struct Interview {
    item_key: u64,
    /// As it was when the item began.
    setup: Setup,
    /// The questions in order, each with the answer that those after it take for granted, if that is not its default.
    trail: Vec<(Asked, Option<Decision>)>,
    /// How many of them have been answered.
    answered: usize,
    /// No question comes after the trail.
    is_complete: bool,
}

impl Interview {
    pub fn new(item_key: u64, setup: Setup) -> Self {
        Self { item_key, setup, ..Self::default() }
    }

    pub fn item_key(&self) -> u64 {
        self.item_key
    }

    /// `None` once there is nothing more to ask.
    pub fn next(
        &mut self,
        machine: &mut Machine<Guided>,
        plan: &Plan,
        answers: &[Answer],
    ) -> Fallible<Option<Question>> {
        let mut standing: Vec<&Answer> = Vec::new();
        for answer in answers {
            match answer {
                Answer::Quit => return Err(Problem::new("stopped before the end").of_kind(Kind::Interrupted)),
                Answer::Back => drop(standing.pop().ok_or_else(|| not_allowed(answer))?),
                _ => standing.push(answer),
            }
        }
        for at in 0..=standing.len() {
            self.answered = at;
            if standing.get(at) == Some(&&Answer::Finish) {
                return Ok(None);
            }
            if at == self.trail.len() && !self.is_complete {
                self.look_ahead(machine, plan);
            }
            let (asked, taken, answer) = match (self.trail.get_mut(at), standing.get(at)) {
                (Some((asked, taken)), Some(answer)) => (asked, taken, answer),
                (None, Some(answer)) => return Err(not_allowed(answer)),
                (next, None) => {
                    return Ok(next.map(|(asked, _)| Question { may_go_back: at > 0, ..asked.question.clone() }));
                }
            };
            let decision = asked.question.decision(answer).ok_or_else(|| not_allowed(answer))?;
            let decision = Some(decision)
                .filter(|decision| *decision != asked.question.default.map_or(Decision::Done, Decision::Option));
            if decision != *taken {
                (*taken, self.is_complete) = (decision, false);
                self.trail.truncate(at + 1);
            }
        }
        Ok(None)
    }

    fn pass(&self, has_player: bool, asking: Option<Asking>) -> Pass {
        let trail = &self.trail[..self.answered];
        let known = trail.iter().flat_map(|(asked, _)| asked.told.iter().chain([&asked.moment])).copied();
        let mut pass = Pass::default();
        pass.answers = trail.iter().map(|(asked, answer)| (asked.moment, answer.clone())).collect();
        (pass.known, pass.asking, pass.keeper) = (known.collect(), asking, self.setup.keeping.clone().map(Keeper::new));
        (pass.asks_choices, pass.asks_dice) =
            (has_player && !self.setup.leaves_choices, has_player && self.setup.asks_dice);
        pass
    }

    /// A client for the finished run.
    pub fn client(&self, has_player: bool, recorder: Recorder) -> Guided {
        let pass = (has_player || self.setup.keeping.is_some()).then(|| self.pass(has_player, None));
        Guided::new(self.setup.real_dice.clone(), pass, recorder)
    }

    /// After the finished run: if it threw out something that the player had been asked or told, why.
    pub fn started_over(program: &Program, client: &Guided) -> Option<String> {
        Some(question::refusal(program, client.pass.as_ref()?.undone_by?))
    }

    fn look_ahead(&mut self, machine: &mut Machine<Guided>, plan: &Plan) {
        // A pass may fail for a pick that the player would not make, so only the finished run's fault is reported.
        let mut run = |asking| {
            machine.client =
                Guided::new(self.setup.real_dice.clone(), Some(self.pass(true, asking)), Recorder::default());
            _ = Guided::run(machine, plan, self.item_key, false);
            machine.client.pass.take().unwrap_or_default()
        };
        let scout = run(None);
        let mut standing = FxHashSet::default();
        scout.journal.whole.for_each_moment(&mut |moment| _ = standing.insert(moment));
        let attempt = |moment| {
            let next = scout.restarts.partition_point(|&restart| restart <= moment);
            next.checked_sub(1).map_or(0, |last| scout.restarts[last])
                ..scout.restarts.get(next).copied().unwrap_or(u64::MAX)
        };
        let mut doomed: Vec<_> = self
            .trail
            .iter()
            .map(|(asked, _)| asked.moment)
            .filter(|moment| !standing.contains(moment))
            .map(attempt)
            .collect();
        doomed.dedup();
        let after = self.trail.last().map_or(0, |(asked, _)| asked.moment);
        let wanted = 1 + 3 * self.trail.iter().rev().take_while(|(_, answer)| answer.is_none()).count();
        // Real dice are spent by an attempt that is thrown out, so the player has a say in that too.
        let standing = (self.setup.real_dice.is_none() && !self.setup.asks_dice).then_some(standing);
        let pass = run(Some(Asking { after, standing, doomed, wanted }));
        self.is_complete = pass.asked.len() < wanted;
        self.trail.extend(pass.asked.into_iter().map(|asked| (asked, None)));
    }
}

fn not_allowed(answer: &Answer) -> Problem {
    let problem = Problem::new(format!("the answer `{answer:?}` is not allowed here")).of_kind(Kind::WrongCall);
    problem.help("give an answer that the question offers")
}
