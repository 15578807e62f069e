//! From the answers so far to the next question, with the story of how they led there.

use rollbook::tooling::faces;
use rollbook::{Answer, Entry, Question, Report, Session, Turn};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::problem::Fallible;

#[derive(Deserialize)]
pub struct Asking {
    choices: bool,
    dice: bool,
    answers: Vec<Given>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Given {
    Option(usize),
    Words(String),
    Faces(String),
    Done,
    RollTheRest,
    Finish,
}

pub enum Outcome<'s> {
    Asks(Value),
    Finished(Box<Report<'s>>),
}

impl Asking {
    pub fn seat<'j>(asking: Option<&Self>, session: Session<'j>) -> Session<'j> {
        let session = if asking.is_some_and(|asking| asking.dice) { session.asking_for_dice() } else { session };
        if asking.is_some_and(|asking| asking.choices) { session } else { session.leaving_choices() }
    }

    pub fn interview<'s>(self, session: &'s mut Session) -> Fallible<Outcome<'s>> {
        let (mut answers, mut story) = (Vec::new(), Vec::new());
        for given in self.answers {
            let Turn::Question(question) = session.turn(0, &answers)? else { break };
            let (answer, words) = given.read(&question)?;
            story.push(json!({ "news": news(&question), "prompt": question.prompt, "answer": words }));
            answers.push(answer);
        }
        Ok(match session.turn(0, &answers)? {
            Turn::Finished(report) => Outcome::Finished(report.into()),
            Turn::Question(question) => Outcome::Asks(json!({ "question": worded(&question), "story": story })),
        })
    }
}

impl Given {
    /// The answer, and how the story tells it.
    fn read(self, question: &Question) -> Result<(Answer, String), String> {
        let (answer, words) = match self {
            Self::Option(at) => (
                Answer::Option(at),
                question.options.get(at).map(|(option, _)| Question::name(option)).unwrap_or_default(),
            ),
            Self::Words(words) => (Answer::Words(words.clone()), words),
            Self::Faces(typed) => (Answer::Faces(faces(&typed)?), typed),
            Self::Done if question.dice.is_none() => (Answer::Done, "no more".to_owned()),
            Self::Done => (Answer::Done, "rolled for you".to_owned()),
            Self::RollTheRest => (Answer::RollTheRest, "rolled for you".to_owned()),
            Self::Finish => (Answer::Finish, String::new()),
        };
        match &question.dice {
            _ if question.allows(&answer) => Ok((answer, words)),
            Some(dice) if dice.count == 1 => Err(format!("type one face, of {}", dice.faces())),
            Some(dice) => Err(format!("type {} faces, each of {}", dice.count, dice.faces())),
            None => Err(format!("that is not an answer to `{}`", question.prompt)),
        }
    }
}

fn news(question: &Question) -> String {
    question.news.iter().map(Entry::html).collect()
}

fn worded(question: &Question) -> Value {
    let options =
        question.options.iter().zip(&question.notes).map(|((option, _), note)| (Question::name(option), note));
    json!({
        "prompt": question.prompt,
        "options": Vec::from_iter(options),
        "default": question.default,
        "may_stop": question.may_stop,
        "is_open": question.open,
        "purse": question.purse_words,
        "picked": Vec::from_iter(question.picked.iter().map(Question::name)),
        "news": news(question),
        "started_over": question.started_over,
        "dice": question.dice.as_ref().map(|dice| json!({ "count": dice.count, "faces": dice.faces() })),
    })
}
