//! A value that is fixed from outside: by the request, by a calling procedure or by an example.

use std::borrow::Cow;

use crate::base::problem::{Fallible, Input, Kind, Problem};
use crate::base::text;
use crate::program::{Body, Origin, Program, Rounds, Step};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// Taken as it stands, with no rule checked.
    Given(Value),
    Whole(Value),
    /// Only some rounds, fields or steps of a called procedure.
    Parts(Vec<(String, Setting)>),
}

impl Setting {
    /// Whether this leaves nothing of the step's value to chance or to other steps.
    pub fn settles(&self, step: &Step) -> bool {
        match self {
            Setting::Given(_) => true,
            Setting::Whole(_) => !step.has_rounds() && !matches!(step.body, Body::Call(_)),
            Setting::Parts(_) => false,
        }
    }

    /// Whether a run has to see that the step could give this. A whole number may overrule any roll.
    pub fn is_checked(&self, step: &Step, by_round: bool) -> bool {
        let is_rolled =
            matches!(step.body, Body::Value(_)) || matches!(step.rounds, Rounds::Loop(_)) && !step.has_rounds();
        is_rolled && !step.is_parameter() && !self.is_numbers(by_round)
    }

    /// Refuses a number that the step's `settable` rules out.
    pub fn check_numbers(&self, step: &Step) -> Fallible<()> {
        let Some((allowed, span)) = &step.settable else { return Ok(()) };
        match self {
            Setting::Whole(Value::Number(number))
                if !allowed.contains(number.floor()) || !allowed.contains(number.ceil()) =>
            {
                let problem = Problem::new(format!("`{}` cannot be set to {number}", step.name)).of_kind(Kind::Refused);
                Err(problem.at(*span).help(format!("keep to {allowed}")))
            }
            _ => self.parts().iter().flat_map(|parts| parts.iter()).try_for_each(|(_, part)| part.check_numbers(step)),
        }
    }

    fn is_numbers(&self, by_round: bool) -> bool {
        match self {
            Setting::Given(_) => true,
            Setting::Whole(value) if !by_round => value.as_i64().is_some(),
            _ => self.parts().is_ok_and(|parts| parts.iter().all(|(_, part)| part.is_numbers(false))),
        }
    }

    /// The parts by name; those of a list are named by their numbers.
    pub fn parts(&self) -> Fallible<Cow<'_, [(String, Setting)]>> {
        let whole = |value: &Value| Setting::Whole(value.clone());
        Ok(match self {
            Setting::Parts(parts) => Cow::Borrowed(parts),
            Setting::Whole(Value::Record(fields)) => {
                fields.iter().map(|(key, value)| (key.to_string(), whole(value))).collect()
            }
            Setting::Whole(Value::List(items)) => {
                (1..).zip(items.iter()).map(|(number, item): (u32, _)| (number.to_string(), whole(item))).collect()
            }
            Setting::Whole(value) | Setting::Given(value) => {
                let problem = Problem::new(format!("this step has several parts, so it cannot be set to `{value}`"))
                    .of_kind(Kind::WrongCall);
                return Err(problem.help("set one part, as in `step.key=value`, or give a list or a record"));
            }
        })
    }

    /// This setting with another laid over it.
    pub fn with(self, later: Setting) -> Setting {
        let (Ok(parts), Setting::Parts(later)) = (self.parts(), &later) else { return later };
        let mut parts = parts.into_owned();
        for (name, setting) in later.iter().cloned() {
            match parts.iter_mut().find(|(known, _)| text::same(known, &name)) {
                Some((_, earlier)) => *earlier = earlier.clone().with(setting),
                None => parts.push((name, setting)),
            }
        }
        Setting::Parts(parts)
    }
}

impl Program {
    /// The step of a procedure that a user means. Letter case does not count.
    pub fn find_step(&self, procedure: usize, name: &str) -> Fallible<u32> {
        let order = self.procedures.get(procedure).map_or(&[][..], |procedure| &procedure.order);
        self.find_among(order, name).map_err(|problem| {
            let step = self.steps_of(procedure).map(|step| self.step(step)).find(|step| text::same(&step.name, name));
            let block = step.and_then(|step| step.block).map(|block| &self.step(block).name);
            block
                .into_iter()
                .fold(problem, |problem, block| problem.help(format!("it is within a block: write `{block}.{name}`")))
        })
    }

    pub fn find_among(&self, steps: &[u32], name: &str) -> Fallible<u32> {
        let steps = || steps.iter().copied().filter(|&step| self.step(step).origin == Origin::Written);
        let found = steps()
            .find(|&step| self.step(step).name == name)
            .or_else(|| steps().find(|&step| text::same(&self.step(step).name, name)));
        found.ok_or_else(|| {
            Problem::unknown("step", name, steps().map(|step| &*self.step(step).name)).of_kind(Kind::WrongCall)
        })
    }

    /// Refuses to set a step that only follows from others, since its value would then contradict them.
    pub fn check_settable(&self, step: u32) -> Fallible<()> {
        let step = self.step(step);
        let is_requirement = matches!(step.body, Body::Nothing) && matches!(step.rounds, Rounds::Once);
        if !is_requirement
            && (step.inputs.rolls || step.is_choice() || step.is_parameter() || matches!(step.body, Body::Block(_)))
        {
            return Ok(());
        }
        let problem = Problem::new(format!("`{}` is only worked out from other steps, so it cannot be set", step.name))
            .at(step.span);
        Err(problem.of_kind(Kind::WrongCall).help_with(
            format!("set the steps that it comes from, or ask for `{} == ...`", step.name),
            Input::Condition,
        ))
    }
}

/// The place, counted from 0, of the part that a name such as `2` stands for.
pub fn numbered(name: &str, count: usize) -> Option<usize> {
    name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < count)
}
