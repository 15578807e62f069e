//! What is wanted of a rulebook, and the plan for getting it.

use std::sync::Arc;

use super::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::problem::{Fallible, Input, Kind, Problem, Problems};
use crate::base::text;
use crate::language::{self, Expression, Form, Operator, Origin};
use crate::odds::{self, Odds};
use crate::program::compile::Compiler;
use crate::program::{self, Forecast, Program, spelling};
use crate::run::{Machine, Patience, Plan, Planned, Seeded, Stream};
use crate::value::stable_hash;

/// What to make, and under which conditions. The default asks for the whole procedure, left to itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    expression: Option<String>,
    pub(super) settings: Vec<(String, String)>,
    conditions: Vec<String>,
    rerolls: Vec<String>,
}

impl Request {
    /// Asks for the whole procedure.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for one expression instead. Only the steps that bear on it are run.
    pub fn expression(mut self, expression: impl Into<String>) -> Self {
        self.expression = Some(expression.into());
        self
    }

    /// Fixes a choice or replaces a roll, as `--set` does. The value is never an expression.
    pub fn set(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// Starts over until a condition holds, as `--where` does.
    pub fn condition(mut self, condition: impl Into<String>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    /// Rolls one step again, as `--reroll` does.
    pub fn reroll(mut self, step: impl Into<String>) -> Self {
        self.rerolls.push(step.into());
        self
    }
}

/// A checked [`Request`], which can be run with any seed, on any number of threads, or asked for its odds.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) program: Arc<Program>,
    pub(crate) plan: Plan,
}

impl Rulebook {
    /// Checks a request against these rules.
    pub fn job(&self, request: &Request) -> Result<Job, Error> {
        let job = Job::new(self, request)?;
        let misspelt = spelling::in_questions(&self.program, &job.program, &self.rules);
        if misspelt.is_empty() { Ok(job) } else { Err(Error::new(misspelt, &job.program.sources)) }
    }
}

fn parse(program: &mut Program, name: &'static str, text: &str) -> Fallible<Expression> {
    let source = program.sources.add(name, text.to_owned());
    language::parse_expression(text, &Origin::at(source, 0))
}

impl Job {
    /// An expression on its own, such as `4d6kh3`.
    #[inline]
    pub fn expression(text: &str) -> Result<Job, Error> {
        let (mut program, mut problems) = (Program::default(), Problems::default());
        let question = match parse(&mut program, "expression", text) {
            Ok(ref expression) => Compiler::new(&[], &mut program, &mut problems).question(expression),
            Err(problem) => return Err(Error::new([problem], &program.sources)),
        };
        if problems.has_errors() {
            return Err(Error::new(problems.0, &program.sources));
        }
        Ok(Job { program: Arc::new(program), plan: Plan::asking(question) })
    }

    /// Spelling is left to the caller.
    pub(crate) fn new(rulebook: &Rulebook, request: &Request) -> Result<Job, Error> {
        let (mut program, mut problems) = (rulebook.program.clone(), Problems::default());
        let mut plan = Plan::whole(&program, 0);
        if request.expression.is_some() || !request.conditions.is_empty() {
            add_expressions(rulebook, Arc::make_mut(&mut program), &mut plan, request, &mut problems);
        } else if plan.steps.is_empty() {
            let file =
                rulebook.rules.procedures[0].files.last().map_or("this file", |&file| &program.sources.get(file).name);
            let table = program.tables.first().map_or("table", |table| &table.name);
            let help = format!("add `[[steps]]`, or roll one of its tables, such as `@{table}`, bringing them in");
            problems.report(Problem::new(format!("`{file}` has no steps to run")).help_with(help, Input::Rules));
        }
        let mut job = Job { program, plan };
        if !problems.has_errors() {
            job.set(&request.settings, &mut problems);
            job.plan.rerolls =
                request.rerolls.iter().filter_map(|name| problems.keep(job.step_to_reroll(name))).collect();
        }
        if problems.has_errors() {
            return Err(Error::new(problems.0, &job.program.sources));
        }
        if let Some(question) = job.plan.question {
            job.try_settings()?;
            let asked_for = |planned: &Planned| {
                planned.setting.is_some() && planned.is_test(&job.program)
                    || job.program.step(planned.step).origin == program::Origin::Condition
            };
            job.plan = job.plan.narrowed(&job.program, &job.program.steps_read(&[question]), asked_for);
        }
        Ok(job)
    }

    /// Applies `--set` pairs over those that the plan already has.
    pub(crate) fn set(&mut self, pairs: &[(String, String)], problems: &mut Problems) {
        let mut forecast = Forecast::new(&self.program);
        pairs
            .iter()
            .for_each(|(name, value)| _ = problems.keep(self.plan.set(&self.program, &mut forecast, name, value)));
    }

    /// Refuses the settings that a whole run would, for work that is to leave out some of the steps.
    pub(crate) fn try_settings(&self) -> Result<(), Error> {
        const TRIES: u64 = 3;
        let (program, mut faults) = (&*self.program, Vec::new());
        let whole = |with_settings: bool| {
            let written = self
                .plan
                .steps
                .iter()
                .filter(|planned| program.step(planned.step).origin != program::Origin::Condition);
            let plan = |planned: &Planned| {
                Planned::new(program, planned.step, planned.setting.clone().filter(|_| with_settings))
            };
            Plan::new(0, written.map(plan).collect())
        };
        let run = |plan: &Plan, item| Machine::new(program, Seeded).run_item(plan, Stream::seed_key(item)).err();
        for item in (0..TRIES).filter(|_| self.plan.steps.iter().any(|planned| planned.setting.is_some())) {
            match run(&whole(true), item) {
                Some(problem) if problem.kind() != Kind::Error => return Err(self.error(problem)),
                // A fault that only some runs meet, or that they meet anyway, is not the settings' doing.
                Some(fault) if run(&whole(false), item).is_none() => faults.push(fault),
                _ => return Ok(()),
            }
        }
        faults.pop().map_or(Ok(()), |fault| Err(self.error(fault)))
    }

    fn step_to_reroll(&self, name: &str) -> Fallible<u32> {
        let step = self.program.find_step(0, name)?;
        let at = self.plan.position(step).unwrap_or_default();
        let (planned, refuse) =
            (&self.plan.steps[at], |message: String| Problem::new(message).of_kind(Kind::WrongCall));
        if planned.settled {
            return Err(
                refuse(format!("`{name}` is set, so it cannot be rolled again")).help("either set it or roll it again")
            );
        }
        if planned.inputs(&self.program).rolls {
            return Ok(step);
        }
        let sources: Vec<&str> = self.plan.dependencies(&self.program).sources[at]
            .ones()
            .map(|at| &*self.program.step(self.plan.steps[at].step).name)
            .collect();
        let help = if sources.is_empty() {
            "it is always the same".to_owned()
        } else {
            format!("roll again a step that it comes from: {}", text::list(&sources))
        };
        Err(refuse(format!("step `{name}` rolls nothing")).at(self.program.step(step).span).help(help))
    }

    /// The chance of each value of the job's expression: exact if that can be counted in a second or two, and
    /// otherwise estimated from seeded runs.
    pub fn odds(&self) -> Result<Odds, Error> {
        self.odds_with_progress(|_| {})
    }

    /// The same, telling `progress` how much of an estimate is done, from 0 to 1. One of a rare result can take minutes.
    pub fn odds_with_progress(&self, mut progress: impl FnMut(f64)) -> Result<Odds, Error> {
        let unasked =
            || Problem::new("odds need an expression to ask about").help("give one with `Request::expression`");
        let question = self.plan.question.ok_or_else(|| unasked().of_kind(Kind::WrongCall));
        question
            .and_then(|question| odds::answer(&self.program, &self.plan, question, &mut progress))
            .map_err(|problem| self.error(problem))
    }

    /// Whether each result is the record of a procedure's steps, which has a sheet, and not an expression's value.
    pub fn has_sheet(&self) -> bool {
        self.plan.question.is_none()
    }

    #[cold]
    pub(crate) fn error(&self, problem: Problem) -> Error {
        Error::new([problem], &self.program.sources)
    }
}

fn add_expressions(
    rulebook: &Rulebook,
    program: &mut Program,
    plan: &mut Plan,
    request: &Request,
    problems: &mut Problems,
) {
    let question = request.expression.as_ref().and_then(|text| problems.keep(parse(program, "expression", text)));
    let conditions: Vec<Expression> =
        request.conditions.iter().filter_map(|text| problems.keep(parse(program, "condition", text))).collect();
    let mut compiler = Compiler::new(&rulebook.rules.procedures, program, problems);
    plan.question = question.as_ref().map(|question| compiler.question(question));
    let conditions: Vec<u32> = (0..)
        .zip(conditions.iter().flat_map(conjuncts))
        .map(|(number, condition)| compiler.condition(condition, stable_hash(&format!("where {number}"))))
        .collect();
    // Tested as early as it can be, so that a rare result costs only the steps that decide it.
    let mut earliest = 0;
    for step in conditions {
        let last_read = program.step(step).inputs.steps.iter().filter_map(|&read| plan.position(read)).max();
        // Conditions keep their order, since one may guard the next.
        earliest = earliest.max(last_read.map_or(0, |at| at + 1));
        plan.steps.insert(earliest, Planned::new(program, step, None));
        earliest += 1;
        plan.patience = Patience::Searching;
    }
}

/// The parts of `a and b`, each of which can be tested as soon as its own steps are known.
fn conjuncts(condition: &Expression) -> Vec<&Expression> {
    match &condition.form {
        Form::Binary(Operator::And, parts) => parts.iter().flat_map(conjuncts).collect(),
        _ => vec![condition],
    }
}
