//! Asking a person to decide.

use super::Entry;
use crate::common::number::Number;
use crate::common::value::Value;

/// Someone who makes a procedure's choices.
pub trait Player {
    /// Decides one question. An answer that the question does not allow gets the question again.
    fn answer(&mut self, question: &Question) -> Answer;
}

/// One decision, with only its legal options.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The step's name.
    pub step: String,
    /// What to ask.
    pub prompt: String,
    /// Each option, with its cost if the choice has a budget.
    pub options: Vec<(Value, Option<Number>)>,
    /// The option that the procedure would take. None if it would answer [`Answer::Done`].
    pub default: Option<usize>,
    /// Whether [`Answer::Done`] is allowed.
    pub may_stop: bool,
    /// Whether [`Answer::Words`] is allowed.
    pub open: bool,
    /// Whether [`Answer::Back`] is allowed.
    pub may_go_back: bool,
    /// What is left to spend.
    pub purse: Option<Number>,
    /// What this step has picked so far, or the roll that may be kept.
    pub picked: Vec<Value>,
    /// The steps that have been rolled or worked out since the last question.
    pub news: Vec<Entry>,
}

/// A [`Player`]'s decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The option at this index.
    Option(usize),
    /// The player's own words, in place of an option.
    Words(String),
    /// Pick no more.
    Done,
    /// Undo the last answer.
    Back,
    /// Abandon the run.
    Quit,
}

impl Question {
    pub(super) fn allows(&self, answer: &Answer) -> bool {
        match answer {
            Answer::Option(at) => *at < self.options.len(),
            Answer::Words(words) => self.open && !words.trim().is_empty(),
            Answer::Done => self.may_stop,
            Answer::Back => self.may_go_back,
            Answer::Quit => true,
        }
    }
}
