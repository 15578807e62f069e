//! The amounts of a saved result's log, each made into one more step that has an `add`.

use std::sync::Arc;

use super::Rulebook;
use super::setting_text::{conform, no_part};
use crate::base::limits;
use crate::base::problem::{Fallible, Problem, Problems};
use crate::base::source::{Name, Span};
use crate::language::{Expression, Form};
use crate::load::document::{Content, Entry, Formula, Step, StepKey};
use crate::load::saved;
use crate::play::{Address, Amount};
use crate::program::compile::compile;
use crate::program::{Forecast, Program, Shape};
use crate::value::Value;

/// What a name such as `members.2.abilities.con` leads to.
pub(super) struct Target {
    step: u32,
    /// The steps and rounds that it is within, and the fields of it that are meant.
    outer: Address,
    fields: Vec<String>,
    shape: Shape,
}

impl Target {
    pub fn find(program: &Program, forecast: &mut Forecast, name: &str) -> Fallible<Self> {
        let path: Vec<String> =
            name.split('.').take(limits::VALUE_DEPTH as usize).map(|part| part.trim().to_owned()).collect();
        let (mut step, mut at) = (program.find_step(0, &path[0])?, 0);
        while let Some(inner) = program.inner_steps(program.step(step)) {
            let names_round = path.len() > at + 2
                && program.step(step).has_rounds()
                && program.find_among(inner, &path[at + 1]).is_err();
            at += 1 + usize::from(names_round);
            let unfinished = || {
                let problem = Problem::new(format!("`{name}` has steps of its own, so nothing can be added to it"));
                problem.help(format!("name one of them, as in `{name}.step`"))
            };
            step = program
                .find_among(inner, path.get(at).filter(|part| part.parse::<u64>().is_err()).ok_or_else(unfinished)?)?;
        }
        let (mut shape, fields) = (forecast.step(program.version(step, None)), path[at + 1..].to_vec());
        for field in &fields {
            shape = shape
                .part(field)
                .filter(|_| shape.any || shape.can_be_record())
                .ok_or_else(|| no_part(&shape, field))?;
        }
        Ok(Self { step, outer: path[..at].to_vec(), fields, shape })
    }

    /// An amount as a user has typed it. A list takes any words, as one item.
    pub fn read(&self, written: &str) -> Fallible<Value> {
        let written = written.trim();
        match &self.shape {
            _ if written.is_empty() => {
                Err(Problem::new("there is nothing to add").help("write the amount after the `=`"))
            }
            shape if shape.can_be_list() => match conform(written, &shape.values().or(&Shape::any()), 0) {
                Ok(list @ Value::List(_)) if written.starts_with('[') => Ok(list),
                item => Ok(Value::List([item.unwrap_or_else(|_| written.into())].into())),
            },
            shape if shape.number => conform(written.trim_start_matches('+'), &Shape::number(), 0).map_err(|_| {
                Problem::new(format!("`{written}` is not a number")).help("give a number; an amount is never rolled")
            }),
            shape if shape.any || shape.can_be_record() || !shape.can_be_text() && !shape.flag => {
                conform(written, &Shape::any().or(shape), 0)
            }
            _ => {
                Err(Problem::new("only numbers, lists and records can be added to")
                    .help("set it to another value instead"))
            }
        }
    }

    pub fn span(&self, program: &Program) -> Span {
        program.step(self.step).span
    }

    pub fn amount(&self, program: &Program, value: Value, unreached: Problem) -> Amount {
        let name = &program.step(self.step).name;
        let within = |value, key: &String| Value::Record([(key.as_str().into(), value)].into());
        let address = [&self.outer[..], &[saved::for_amounts(name)]].concat();
        Amount { address, value: [name].into_iter().chain(&self.fields).rfold(value, within), unreached }
    }
}

impl Rulebook {
    /// Gives each target a step that adds nothing, after the last that changes it. A run is handed that step's value.
    pub(super) fn open_to_amounts(&mut self, targets: &[(Target, Span)], problems: &mut Problems) {
        let (program, mut has_grown) = (self.program.clone(), false);
        for (Target { step, .. }, span) in targets {
            let Some(procedure) = program.procedures.iter().position(|procedure| procedure.steps.contains(step)) else {
                continue;
            };
            let (rules, target) = (&mut self.rules.procedures[procedure], &program.step(*step).name);
            let last = &program.step(program.written(program.version(*step, None))).name;
            let name = Name { text: saved::for_amounts(target), span: *span };
            let (Some(first), Some(last), None) =
                (rules.position(target), rules.position(last), rules.position(&name.text))
            else {
                continue;
            };
            // A block that does not hold the target may be skipped, so the amount goes after it.
            let apart =
                rules.blocks_of(&rules.steps[last]).map(|(at, _)| at).filter(|&at| !rules.extent(at).contains(&first));
            let last = apart.last().unwrap_or(last);
            let part = |form| Expression::new(form, *span);
            let record = part(Form::Record(vec![(part(Form::Text(target.clone())), part(Form::Null))]));
            let content = Content::Formula(Formula { expression: Arc::new(record), original: None, written: *span });
            let entries = vec![Entry { key: StepKey::Add, span: *span, written: *span, content }];
            let (at, block) = (rules.extent(last).end, rules.steps[last].block.clone());
            rules.steps.insert(at, Step { name, entries, block });
            has_grown = true;
        }
        if has_grown {
            self.program = Arc::new(compile(&self.rules, program.sources.clone(), problems));
        }
    }
}
