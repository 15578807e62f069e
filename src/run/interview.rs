//! Which of a run's decisions are put to the player, and what was answered.
//!
//! A run that starts over may make thousands of decisions and throw them out. So the run is first scouted with the
//! procedure's own picks, and then made again, asking only what will count. An answer that differs from the pick, or
//! going back, ends that pass, and the rest is scouted afresh. Decisions are known by their number within the run.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::is_within;
use super::{Answer, Player, Question};

pub struct Interview<'a> {
    player: &'a mut dyn Player,
    /// The answers that differ from the procedure's picks.
    answers: BTreeMap<usize, Answer>,
    /// The decisions that the player has made, in order.
    asked: Vec<usize>,
    /// Those that this pass is to ask.
    to_ask: BTreeSet<usize>,
    /// The player has left the rest to the procedure.
    finished: bool,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    /// For each decision, how often the run had started over before it.
    attempts: Vec<u32>,
    restarts: u32,
    /// The decisions that have not been thrown out, each with its step's path.
    standing: BTreeMap<usize, String>,
    /// The step that made the run start over, since the last question and at the cost of one of the player's answers.
    refused_by: Option<u32>,
    undone_by: Option<u32>,
    ending: Option<Ending>,
}

/// Why a pass was cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Changed,
    Quit,
}

impl<'a> Interview<'a> {
    pub fn new(player: &'a mut dyn Player) -> Self {
        let (answers, asked, to_ask, finished, pass) = Default::default();
        Self { player, answers, asked, to_ask, finished, pass }
    }

    /// Makes ready for another result.
    pub fn reset(self) -> Self {
        Self::new(self.player)
    }

    pub fn begin_pass(&mut self) {
        self.pass = Pass::default();
    }

    /// After a pass that scouted: settles what the next is to ask, and says whether that is anything.
    pub fn plan(&mut self, ask_everything: bool) -> bool {
        let Pass { attempts, standing, .. } = &self.pass;
        // If the picks would lose an answer of the player's, other answers in the same attempt might save it.
        let doomed = self.asked.iter().filter(|number| !standing.contains_key(number));
        let doomed: Vec<u32> = doomed.filter_map(|&number| attempts.get(number).copied()).collect();
        let counts =
            |number: &usize| ask_everything || standing.contains_key(number) || doomed.contains(&attempts[*number]);
        let first = self.asked.last().map_or(0, |last| last + 1);
        self.to_ask = (first..attempts.len()).filter(counts).collect();
        !self.to_ask.is_empty() && !self.finished
    }

    /// After a pass that asked.
    pub fn ending(&mut self) -> Option<Ending> {
        self.to_ask.clear();
        self.pass.ending
    }

    pub fn started_over(&mut self, step: u32) {
        self.pass.restarts += 1;
        self.pass.refused_by = self.pass.refused_by.or(Some(step));
    }

    /// A step is being run, perhaps again.
    pub fn forget(&mut self, path: &str) {
        let Pass { standing, refused_by, undone_by, .. } = &mut self.pass;
        standing.retain(|number, own| {
            let is_lost = is_within(own, path);
            if is_lost && self.asked.binary_search(number).is_ok() {
                *undone_by = undone_by.or(*refused_by);
            }
            !is_lost
        });
    }

    /// Numbers the next decision, which the step at `path` makes.
    pub fn next(&mut self, path: String) -> Decision {
        let number = self.pass.attempts.len();
        self.pass.attempts.push(self.pass.restarts);
        self.pass.standing.insert(number, path);
        let is_new = !self.finished && self.to_ask.contains(&number);
        if !is_new && self.asked.binary_search(&number).is_err() {
            return Decision::Unseen;
        }
        self.pass.refused_by = None;
        let undone_by = self.pass.undone_by.take();
        if is_new { Decision::New { undone_by } } else { Decision::Made(self.answers.get(&number).cloned()) }
    }

    /// Puts the latest decision to the player. False if the pass must end.
    pub fn ask(&mut self, mut question: Question) -> bool {
        let number = self.pass.attempts.len() - 1;
        question.may_go_back = !self.asked.is_empty();
        let answers = std::iter::repeat_with(|| self.player.answer(&question));
        match answers.filter_map(|answer| question.accept(answer)).next().unwrap_or(Answer::Quit) {
            Answer::Quit => self.pass.ending = Some(Ending::Quit),
            Answer::Finish => self.finished = true,
            Answer::Back => {
                self.asked.pop().and_then(|last| self.answers.remove(&last));
                self.pass.ending = Some(Ending::Changed);
            }
            answer => {
                self.asked.push(number);
                if answer != question.default.map_or(Answer::Done, Answer::Option) {
                    self.answers.insert(number, answer);
                    self.pass.ending = Some(Ending::Changed);
                }
            }
        }
        self.pass.ending.is_none()
    }
}

pub enum Decision {
    /// Left to the procedure.
    Unseen,
    /// Asked in an earlier pass, with the answer if that was not the procedure's pick.
    Made(Option<Answer>),
    /// To be asked now. `undone_by` is the step whose refusal threw out an earlier answer.
    New { undone_by: Option<u32> },
}
