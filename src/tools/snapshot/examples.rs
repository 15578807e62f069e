//! Running the `[[examples]]` of a file.

use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::problem::{Fallible, Kind, Problem, Problems};
use crate::base::source::Span;
use crate::base::text;
use crate::load::document::{Document, Example};
use crate::play::{Guided, RealDice, Recorder};
use crate::program::compile::Compiler;
use crate::program::{Forecast, NodeId, Program};
use crate::run::{Machine, Plan, Planned, Setting, Stream};

impl Rulebook {
    /// Runs the worked examples of the loaded files, and of the untitled files that they include or call. Gives each one's name, and how it failed if it did.
    pub fn run_examples(&self) -> Vec<(String, Result<(), Error>)> {
        let (mut program, mut examples, mut outcomes) =
            (Program::clone(&self.program), self.rules.examples.clone(), Vec::new());
        for &file in &self.rules.example_files {
            let (source, mut problems) = (program.sources.get(file), Problems::default());
            let document = Document::parse(file, &source.text, &mut problems).unwrap_or_default();
            problems.keep(document.check_only_examples().map_err(|problem| problem.at(Span::new(file, 0..0))));
            if problems.has_errors() {
                outcomes.push((source.name.to_string(), Err(Error::new(problems.0, &program.sources))));
            } else {
                examples.extend(document.examples);
            }
        }
        let run = |example: &Example| {
            let (procedure, questions, mut problems) = self.compile_example(&mut program, example);
            if !problems.has_errors() {
                let outcome = check(&program, procedure, example, &questions, &mut problems);
                problems.keep(outcome.map_err(|problem| problem.label(example.name.span, "in this example")));
            }
            (
                example.name.text.clone(),
                if problems.has_errors() { Err(Error::new(problems.0, &program.sources)) } else { Ok(()) },
            )
        };
        outcomes.extend(examples.iter().map(run));
        outcomes
    }

    /// An example is about the first procedure that its file is part of and that has all the names that it uses.
    fn compile_example(&self, program: &mut Program, example: &Example) -> (usize, Vec<NodeId>, Problems) {
        let mut first = None;
        for (procedure, rules) in self.rules.procedures.iter().enumerate() {
            if !rules.files.contains(&example.name.span.source) {
                continue;
            }
            let mut problems = Problems::default();
            let mut compiler = Compiler::new(&self.rules.procedures, program, &mut problems);
            compiler.enter(procedure);
            let questions = example.expect.iter().map(|(question, ..)| compiler.question(question)).collect();
            for (name, _) in example.given.iter().chain(&example.set) {
                let step = program.find_step(procedure, name.text.split('.').next().unwrap_or_default());
                problems
                    .keep(step.map_err(|problem| problem.at(name.span).label(example.name.span, "in this example")));
            }
            if !problems.has_errors() {
                return (procedure, questions, problems);
            }
            first.get_or_insert((procedure, questions, problems));
        }
        first.unwrap_or_else(|| {
            let problem = Problem::new("this example cannot run, because its file is not in use").at(example.name.span);
            (0, Vec::new(), Problems(vec![problem.help("apply the file to a procedure that it changes")]))
        })
    }
}

fn plan(program: &Program, procedure: usize, example: &Example, questions: &[NodeId]) -> Fallible<Plan> {
    let mut steps: Vec<Planned> = Plan::whole(program, procedure).steps;
    for (name, value) in &example.given {
        let step = program.find_step(procedure, &name.text).map_err(|problem| problem.at(name.span))?;
        steps
            .iter_mut()
            .filter(|planned| planned.step == step)
            .for_each(|planned| *planned = Planned::new(program, step, Some(Setting::Given(value.clone()))));
    }
    let mut plan = Plan::new(procedure, steps);
    for (name, value) in &example.set {
        let written = value.as_str().map_or_else(|| serde_json::to_string(value).unwrap_or_default(), str::to_owned);
        let set = plan.set(program, &mut Forecast::new(program), &name.text, &written);
        set.map_err(|problem| problem.or_at(name.span).of_kind(Kind::Refused))?;
    }
    Ok(plan.only(program, &program.steps_read(questions), |planned| {
        planned.setting.as_ref().is_some_and(|setting| !matches!(setting, Setting::Given(_)))
    }))
}

fn check(
    program: &Program,
    procedure: usize,
    example: &Example,
    questions: &[NodeId],
    problems: &mut Problems,
) -> Fallible<()> {
    if example.refused && !example.expect.is_empty() {
        return Err(Problem::new("a refused example has no result, so its `expect` would never be checked")
            .help("remove `expect`, or make it an example of its own"));
    }
    if !example.refused && example.expect.is_empty() && example.set.is_empty() {
        return Err(Problem::new("this example expects nothing").help("add `expect = { step = value }`"));
    }
    let mut machine =
        Machine::new(program, Guided::new(example.dice.clone().map(RealDice::new), None, Recorder::default()));
    let item_key = Stream::derive(Stream::seed_key(0), 0);
    let outcome =
        plan(program, procedure, example, questions).and_then(|plan| Guided::run(&mut machine, &plan, item_key, false));
    match outcome {
        Err(problem) if example.refused && problem.kind() == Kind::Refused => return Ok(()),
        Ok(_) if example.refused => {
            return Err(Problem::new("the rules accept what this example expects them to refuse")
                .help("correct the rule, or the example"));
        }
        outcome => outcome?,
    };
    machine.stream = Stream::new(item_key);
    for (&question, (asked, expected, span)) in questions.iter().zip(&example.expect) {
        let found = machine.evaluate(question)?;
        let found = machine.arena.export(found);
        if !found.same(expected) {
            let json = |value| serde_json::to_string(value).unwrap_or_default();
            let problem =
                Problem::new(format!("`{}` is {}", text::shorten(program.sources.text(asked.span)), json(&found)))
                    .label(*span, "but this was expected");
            problems
                .report(problem.label(example.name.span, "in this example").help("correct the rule, or the example"));
        }
    }
    machine.client.real_dice.iter().try_for_each(RealDice::check_all_used)
}
