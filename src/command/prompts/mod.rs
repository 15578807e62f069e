//! Asking the player, for `--interactive`. Everything goes to standard error, so that the sheet can be redirected.

mod dice;
mod lines;
mod menus;

use std::io::{self, IsTerminal};

pub use dice::AtTheTable;
use rollbook::tooling::printable;
use rollbook::{Player, Question, Value};

use super::tell;

/// Menus on a terminal that can draw them, and otherwise plain lines.
fn player() -> Box<dyn Player> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if io::stdin().is_terminal() && io::stderr().is_terminal() && !is_dumb {
        Box::new(menus::Menus)
    } else {
        Box::new(lines::Lines)
    }
}

pub fn tell_of_starting_over(refusal: &str) {
    tell(format_args!("\n{}. Starting over.", printable(refusal.trim_end_matches('.'))));
}

/// Tells what has happened since the last question.
fn tell_news(question: &Question) {
    question.started_over.iter().for_each(|refusal| tell_of_starting_over(refusal));
    if !question.news.is_empty() {
        tell(format_args!("\n{}", question.news.iter().map(ToString::to_string).collect::<String>()));
    }
}

/// The question, with the purse if there is one.
fn prompt(question: &Question) -> String {
    let purse = question
        .purse_words
        .as_deref()
        .map(printable)
        .map(|purse| format!(" ({purse} left to spend)"))
        .unwrap_or_default();
    format!("{}{purse}", printable(&question.prompt))
}

/// What the step has so far, if anything.
fn so_far(question: &Question) -> Option<String> {
    let picked: Vec<String> = question.picked.iter().map(Question::name).collect();
    (!picked.is_empty()).then(|| format!("So far: {}", picked.join(", ")))
}

/// Each option, with what is said beside it.
fn options(question: &Question) -> impl Iterator<Item = String> {
    let caption = |((option, _), note): (&(Value, _), &String)| match printable(note) {
        note if note.is_empty() => Question::name(option),
        note => format!("{} ({note})", Question::name(option)),
    };
    question.options.iter().zip(&question.notes).map(caption)
}
