//! Looking over a saved file's values for slips, and for what the rules have since left behind.

use toml_edit::Item;

use crate::base::problem::{Kind, Problem, Problems};
use crate::load::saved;
use crate::program::{Body, Forecast, Origin, Program, Rounds, Shape};
use crate::run::Setting;
use crate::value::Value;

pub(super) struct Inspection<'a, 'p> {
    pub program: &'p Program,
    pub forecast: &'a mut Forecast<'p>,
    pub source: u32,
    pub problems: &'a mut Problems,
}

impl Inspection<'_, '_> {
    /// The values of a procedure, or of a round of a block.
    pub fn steps(&mut self, order: &[u32], values: &Item) {
        for (name, item) in saved::parts(values) {
            let (own, key) = name.split_once('.').unwrap_or((&name, ""));
            match self.program.find_among(order, own) {
                _ if self.problems.is_full() => return,
                Ok(step) if key.is_empty() => self.step(step, item),
                found if found.is_ok() || key == "while" => _ = self.problems.keep(saved::read(item, self.source)),
                _ => {
                    let known =
                        order.iter().map(|&step| self.program.step(step)).filter(|step| step.origin == Origin::Written);
                    let meant = crate::base::text::nearest(own, &Vec::from_iter(known.map(|step| &*step.name)));
                    let help = meant.map_or("leave it in case the step comes back, or remove it".to_owned(), |meant| {
                        format!("did you mean `{meant}`?")
                    });
                    let problem = Problem::new(format!("the rules have no step `{own}`, so this is not used"));
                    self.problems.report(
                        problem.at(saved::key_span(values, &name, self.source)).of_kind(Kind::Warning).help(help),
                    );
                }
            }
        }
    }

    fn step(&mut self, index: u32, item: &Item) {
        let step = self.program.step(index);
        let is_split = (step.has_rounds() || !matches!(step.rounds, Rounds::Once)) && saved::has_parts(item);
        let rounds = if is_split { saved::parts(item) } else { vec![(String::new(), item)] };
        for (_, item) in rounds.into_iter().filter(|(round, _)| !round.contains(".set.")) {
            let span = saved::span(item, self.source);
            match self.program.inner_steps(step) {
                Some(order) if item.is_table_like() => self.steps(order, item),
                Some(_) if is_split || matches!(step.body, Body::Block(_)) => {
                    let problem =
                        Problem::new(format!("`{}` has steps of its own, and this is not a table of them", step.name));
                    self.problems
                        .report(problem.at(span).help("write `{ step = value }`, or remove it to have it made again"));
                }
                _ => {
                    let Some(value) = self.problems.keep(saved::read(item, self.source)) else { continue };
                    // A choice is held against its options as the run comes to it.
                    if step.is_parameter() || matches!(step.body, Body::Choice(_) | Body::Call(_)) {
                        continue;
                    }
                    let shape = self.forecast.body(index);
                    if !fits(&value, &shape) || Setting::Whole(value.clone()).check_numbers(step).is_err() {
                        let problem =
                            Problem::new(format!("step `{}` cannot give this, but what is saved stays", step.name));
                        let problem = problem.at(span).label(step.span, "this is the step").of_kind(Kind::Warning);
                        let problem = problem.suggest(&value.to_string(), shape.known_texts());
                        self.problems.report(problem.or_help("correct it, or remove it to have it rolled again"));
                    }
                }
            }
        }
    }
}

fn fits(value: &Value, shape: &Shape) -> bool {
    shape.any
        || match value {
            Value::Null => shape.null,
            Value::Bool(_) => shape.flag,
            Value::Number(_) => shape.number,
            Value::Text(text) => shape.allows_text(text),
            Value::List(items) => shape.can_be_list() && items.iter().all(|item| fits(item, &shape.values())),
            Value::Record(fields) => {
                shape.can_be_record()
                    && fields.iter().all(|(key, value)| shape.part(key).is_some_and(|part| fits(value, &part)))
            }
        }
}
