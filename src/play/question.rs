//! Putting a decision, and what led up to it, into words for the player.

use super::journal::Journal;
use super::pass::News;
use super::{Guided, Question, WantedDice};
use crate::base::number::Number;
use crate::program::{Body, NodeId, Origin, Program};
use crate::render::contents::{self, Entry};
use crate::run::{Machine, Offer};
use crate::value::Value;

pub(super) fn of(machine: &mut Machine<Guided>, offer: &Offer, journal: &Journal, mut news: Vec<Entry>) -> Question {
    let (program, step) = (machine.program, machine.program.step(offer.step));
    // Whether to keep a roll cannot be answered without seeing it, whatever the sheet would show.
    let rolled = offer.rolled.map(|rolled| machine.arena.export(rolled));
    news.extend(rolled.and_then(|rolled| Entry::new(program, offer.step, &rolled, Vec::new())));
    let options: Vec<_> = offer.options.iter().map(|&(option, cost)| (machine.arena.export(option), cost)).collect();
    let mut about = about(program, journal, offer.step);
    about.extend(
        offer.subject.map(|key| program.procedure_of(offer.step).caption(&machine.arena.export(key).to_string())),
    );
    // A choice's prompt is for its rounds, which are over by the time that the whole may be kept.
    let prompt = step.prompt.filter(|_| offer.rolled.is_none() || !step.is_choice());
    let prompt = prompt.and_then(|prompt| contents::displayed(machine, prompt).ok());
    let choice = if let (Body::Choice(choice), None) = (&step.body, offer.rolled) { Some(choice) } else { None };
    let (money, detail) = (choice.and_then(|choice| choice.money), choice.and_then(|choice| choice.detail));
    let mut worded = |cell: Option<NodeId>, of: Value| {
        let local = machine.arena.import(&of).ok()?;
        let words =
            cell.and_then(|cell| machine.with_locals(&[local], |machine| contents::displayed(machine, cell)).ok());
        words.filter(|words| *words != Value::Null).map(|words| words.to_string()).filter(|words| !words.is_empty())
    };
    let purse_words = offer.purse.map(|purse| worded(money, Value::Number(purse)).unwrap_or_else(|| purse.to_string()));
    let note = |(option, cost): &(Value, Option<Number>)| {
        let cost = cost.map(|cost| worded(money, Value::Number(cost)).unwrap_or_else(|| format!("costs {cost}")));
        cost.into_iter().chain(worded(detail, option.clone())).collect::<Vec<_>>().join("; ")
    };
    Question {
        notes: options.iter().map(note).collect(),
        purse_words,
        news,
        step: step.name.clone(),
        prompt: qualified(prompt.map_or_else(|| program.label(offer.step), |prompt| prompt.to_string()), &about),
        options,
        default: offer.default,
        may_stop: offer.may_stop,
        open: offer.open,
        purse: offer.purse,
        picked: offer.picked.iter().map(|&pick| machine.arena.export(pick)).collect(),
        ..Question::default()
    }
}

pub(super) fn refusal(program: &Program, step: u32) -> String {
    let step = program.step(step);
    let who = if step.origin == Origin::Condition { "A condition".to_owned() } else { format!("Step `{}`", step.name) };
    format!("{who} refused that{}", step.because.as_ref().map(|because| format!(": {because}")).unwrap_or_default())
}

/// Which member, round or key a step is being run for.
pub(super) fn about(program: &Program, journal: &Journal, step: u32) -> Vec<String> {
    let rounds = journal.open.iter().filter_map(|page| Some((page.step, page.round.as_ref()?)));
    let caption = |(owner, key): (u32, &Value)| {
        let caption = program.procedure_of(owner).caption(&key.to_string());
        if owner == step || key.as_str().is_some() { caption } else { format!("{} {caption}", program.label(owner)) }
    };
    rounds.map(caption).collect()
}

/// Its prompt is like "4d6 for scores (roll 2)". An expression on its own belongs to no step.
pub(super) fn for_dice(program: &Program, journal: &Journal, written: &str, dice: WantedDice) -> Question {
    let question = Question { prompt: written.to_owned(), may_stop: true, dice: Some(dice), ..Question::default() };
    let Some(page) = journal.open.last() else { return question };
    let (step, mut about) = (program.step(program.written(page.step)).name.clone(), about(program, journal, page.step));
    about.extend((page.rolls > 1).then(|| format!("roll {}", page.rolls)));
    Question { prompt: qualified(format!("{written} for {}", step.replace('_', " ")), &about), step, ..question }
}

fn qualified(words: String, about: &[String]) -> String {
    if about.is_empty() { words } else { format!("{words} ({})", about.join(", ")) }
}

/// As the sheet will have it, or plainly if its `show` reads steps that are still to come.
pub(super) fn entry(machine: &mut Machine<Guided>, news: &News) -> Option<Entry> {
    let value = machine.arena.import(&news.value).ok()?;
    let last = machine.program.version(news.step, None) as usize;
    let own = machine.values[last].replace(value);
    let entry = contents::entry(machine, news.step);
    machine.values[last] = own;
    let entry = entry.unwrap_or_else(|_| Entry::new(machine.program, news.step, &news.value, Vec::new()))?;
    Some(Entry { label: qualified(entry.label.clone(), &news.about), ..entry })
}
