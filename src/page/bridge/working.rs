//! The working behind a step. A saved file has no dice in it, so the page remembers those and hands them back.

use std::collections::VecDeque;

use rollbook::tooling::About;
use rollbook::{Rulebook, Update, Working};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::character::Character;
use crate::problem::Fallible;
use crate::shelf::Shelf;

const MOST_ROLLS_BEHIND: usize = 3;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Line {
    what: String,
    value: Option<String>,
    words: String,
    place: Option<String>,
    is_house_rule: bool,
    has_dice: bool,
    parts: Vec<Line>,
}

impl From<&Working> for Line {
    fn from(working: &Working) -> Self {
        let (words, parts) = working.line();
        Self {
            what: working.what.clone(),
            value: working.value.as_ref().map(ToString::to_string),
            // Every choice here is a saved one.
            words: words.strip_suffix(" (saved)").unwrap_or(&words).to_owned(),
            place: working.place.clone(),
            is_house_rule: working.house_rule,
            has_dice: working.has_dice(),
            parts: parts.iter().map(Line::from).collect(),
        }
    }
}

impl Line {
    /// The steps that rolled.
    pub fn rolls(working: &[Working]) -> Vec<Line> {
        let rolled = working.iter().filter(|step| step.has_dice());
        // A call has no value of its own, and most of its steps roll nothing.
        let line = |step: &Working| match step.value {
            None => Line { parts: Line::rolls(&step.parts), ..step.into() },
            Some(_) => step.into(),
        };
        rolled.map(line).collect()
    }

    /// Puts in the dice of each part that came to the same when it was rolled.
    fn recall(&mut self, rolls: &[Line]) {
        for earlier in rolls.iter().rev() {
            match &self.value {
                _ if earlier.what != self.what || !earlier.has_dice => {}
                Some(_) if self.value == earlier.value && !self.has_dice => *self = earlier.clone(),
                _ => self.parts.iter_mut().for_each(|part| part.recall(&earlier.parts)),
            }
        }
    }

    fn find(&self, name: &str) -> Option<&Line> {
        name.split('.').try_fold(self, |line, part| {
            line.parts.iter().find(|line| line.what == part || line.what.strip_prefix("round ") == Some(part))
        })
    }
}

#[derive(Deserialize)]
pub struct Wanted {
    character: Character,
    rolls: Vec<Line>,
    /// None for the list of all steps.
    step: Option<String>,
}

impl Wanted {
    pub fn answer(mut self, shelf: &mut Shelf) -> Fallible<Value> {
        let opened = self.character.open(shelf, &Update::new())?;
        let mut session = opened.resumed.session().telling_private_steps();
        let report = session.run(0)?;
        // One from a file or a link may still be just what its seed gives.
        if self.rolls.is_empty()
            && let Ok(seeded) = opened.resumed.job().session(opened.saved.seed()).telling_private_steps().run(0)
            && seeded.value.to_value() == report.value.to_value()
        {
            self.rolls = Line::rolls(&seeded.working);
        }
        let mut whole = Line { parts: report.working.iter().map(Line::from).collect(), ..Line::default() };
        whole.parts.iter_mut().for_each(|step| step.recall(&self.rolls));

        let about = self.step.as_ref().map(|step| about(&opened.loaded, step)).transpose()?;
        let line = self.step.as_ref().and_then(|step| whole.find(step));
        let steps_within = |name: &str| -> Fallible<Vec<_>> {
            Ok(opened.loaded.steps(name)?.into_iter().map(|step| (step.name, step.label)).collect())
        };
        let sources = match (&about, line) {
            (None, _) => steps_within("")?,
            (Some(about), Some(Line { value: None, parts, .. })) => {
                // Only a step has a place.
                let rounds = parts.iter().filter(|part| part.place.is_none() && !part.parts.is_empty());
                let rounds = rounds.map(|round| round.what.trim_start_matches("round "));
                let rounds =
                    rounds.map(|round| (format!("{}.{round}", about.name), format!("{} {round}", about.label)));
                rounds.chain(steps_within(&about.name)?).collect()
            }
            (Some(about), _) => about.reads.clone(),
        };
        let source = |(name, label): (String, String)| {
            let line = whole.find(&name).filter(|line| line.value.as_deref() != Some("null"))?;
            Some(json!({ "name": name, "label": label, "value": line.value, "has_dice": line.has_dice }))
        };
        let rolled = self.step.as_ref().map(|step| rolls_behind(&opened.loaded, &whole, step)).transpose()?;
        Ok(
            json!({ "about": about, "line": line, "rolled": rolled.unwrap_or_default(), "sources": Vec::from_iter(sources.into_iter().filter_map(source)) }),
        )
    }
}

/// A round, such as `members.2`, is told as its step is.
fn about(rulebook: &Rulebook, name: &str) -> Fallible<About> {
    let of_round = |(step, round)| {
        let mut about = rulebook.about(step).ok()?;
        (about.name, about.label) = (name.to_owned(), format!("{} {round}", about.label));
        Some(about)
    };
    Ok(rulebook.about(name).or_else(|error| name.rsplit_once('.').and_then(of_round).ok_or(error))?)
}

/// The nearest rolls that a step is worked out from.
fn rolls_behind(rulebook: &Rulebook, whole: &Line, step: &str) -> Fallible<Vec<Value>> {
    let mut unseen = rulebook.steps(step.rsplit_once('.').map_or("", |(within, _)| within))?;
    let (mut pending, mut rolled) = (VecDeque::from([step.to_owned()]), Vec::new());
    while let Some(name) = pending.pop_front().filter(|_| rolled.len() < MOST_ROLLS_BEHIND) {
        let Some(about) = unseen.extract_if(.., |about| about.name == name).next() else { continue };
        match whole.find(&name) {
            Some(line) if about.rolls && !about.is_choice && line.has_dice && name != step => {
                rolled.push(json!({ "name": name, "label": about.label, "line": line }));
            }
            Some(line) if line.value.as_deref() != Some("null") => {
                pending.extend(about.reads.into_iter().map(|(name, _)| name))
            }
            _ => {}
        }
    }
    Ok(rolled)
}
