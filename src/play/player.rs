//! Asking a person to decide.

use crate::base::number::Number;
use crate::base::text;
use crate::language::dice::Die;
use crate::render::contents::Entry;
use crate::run::Decision;
use crate::value::Value;

/// Someone who makes a procedure's choices.
pub trait Player {
    /// Decides one question. An answer that the question does not allow gets the question again, up to
    /// twenty times in a row, and after that the run is an error.
    fn answer(&mut self, question: &Question) -> Answer;
}

/// One decision, with only its legal options.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The step's name.
    pub step: String,
    /// What to ask.
    pub prompt: String,
    /// Each option, with its cost if the choice has a budget.
    pub options: Vec<(Value, Option<Number>)>,
    /// For each option, what to say beside it, such as its price. It may be empty.
    pub notes: Vec<String>,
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
    /// The same as the rules word it.
    pub purse_words: Option<String>,
    /// What this step has picked so far.
    pub picked: Vec<Value>,
    /// The steps that have been rolled or worked out since the last question, and any roll that it is asking about.
    pub news: Vec<Entry>,
    /// If the run has started over since the last question and thrown out some answers: which step refused, and why.
    pub started_over: Option<String>,
    /// The real dice that it asks for, in place of a choice. [`Answer::Done`] leaves them to the seed.
    pub dice: Option<WantedDice>,
}

/// Dice for a player to roll.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedDice {
    /// How many.
    pub count: usize,
    pub(super) die: Die,
}

impl WantedDice {
    /// What each can show, such as `1-6`.
    pub fn faces(&self) -> String {
        self.die.faces().to_string()
    }
}

/// The faces of real dice as a person types them, with commas or spaces between.
pub fn faces(written: &str) -> Result<Vec<i64>, String> {
    let faces = written.split([',', ' ']).filter(|face| !face.is_empty());
    // Percentile dice show 100 as 00.
    let read = |face: &str| {
        if face == "00" { Ok(100) } else { face.parse().map_err(|_| format!("`{face}` is not a whole number")) }
    };
    faces.map(read).collect()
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
    /// What the dice show.
    Faces(Vec<i64>),
    /// Leave these dice and all later ones to the seed.
    RollTheRest,
    /// Undo the last answer.
    Back,
    /// Leave this decision and all the rest to the procedure.
    Finish,
    /// Abandon the run.
    Quit,
}

impl Question {
    /// An option or a pick as the sheet will have it.
    pub fn name(option: &Value) -> String {
        match option {
            Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
            _ => text::printable(&option.to_string()).into_owned(),
        }
    }

    /// What an answer decides, if it is allowed and decides anything. Words that spell an option are that option.
    pub(super) fn decision(&self, answer: &Answer) -> Option<Decision> {
        match answer {
            Answer::Option(at) if *at < self.options.len() => Some(Decision::Option(*at)),
            Answer::Words(words) if self.open && !words.trim().is_empty() => {
                let spelled = self.options.iter().position(|(option, _)| text::same(&option.to_string(), words));
                Some(spelled.map_or_else(|| Decision::Words(words.trim().to_owned()), Decision::Option))
            }
            Answer::Faces(faces) => {
                let fits = |dice: &&WantedDice| {
                    faces.len() == dice.count && faces.iter().all(|&face| dice.die.faces().contains(face))
                };
                self.dice.as_ref().filter(fits).map(|_| Decision::Faces(faces.clone()))
            }
            Answer::RollTheRest if self.dice.is_some() => Some(Decision::RollTheRest),
            Answer::Done if self.may_stop => Some(Decision::Done),
            _ => None,
        }
    }

    /// Whether this is an answer to the question.
    pub fn allows(&self, answer: &Answer) -> bool {
        match answer {
            Answer::Back => self.may_go_back,
            Answer::Finish | Answer::Quit => true,
            _ => self.decision(answer).is_some(),
        }
    }
}
