//! Answering a question: exactly if the count fits its work, and otherwise by sampling.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::answer::{Odds, share};

use super::distribution::Distribution;
use super::reading::Asked;
use super::states;
use crate::base::limits;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::work::{Batch, Progress, Work};
use crate::language::Operator;
use crate::program::{Forecast, NodeId, Operation, Origin, Program};
use crate::run::{Machine, Plan, Planned, Seeded, Setting, Stream};
use crate::value::Value;

/// How far an endless tail is followed at first.
const FIRST_DEPTH: usize = 4;

pub fn answer(program: &Program, plan: &Plan, question: NodeId, progress: Progress) -> Fallible<Odds> {
    let plan = bearing_on(program, plan, &program.steps_read(&[question]))?;
    match exactly(program, &plan, question, &mut Work::up_to(limits::COUNTING_WORK)) {
        Err(problem) if problem.kind() == Kind::TooMuchWork => sample(program, &plan, progress),
        Err(problem) if problem.kind() == Kind::Refused => Err(trial(program, &plan).err().unwrap_or(problem)),
        exact => exact,
    }
}

/// Counts, following endless tails further until what is cut is too little to matter.
pub fn exactly(program: &Program, plan: &Plan, question: NodeId, work: &mut Work) -> Fallible<Odds> {
    let mut depth = FIRST_DEPTH;

    loop {
        let counted = states::count(program, plan, Asked::Expression(question), depth, work)?;
        if counted.total.is_zero() {
            return Err(Problem::new("no result meets the conditions").of_kind(Kind::Refused).help("ask for less"));
        }
        let remainder = share(&(&counted.total - counted.known()), &counted.total);
        if remainder < limits::TAIL {
            return Ok(Odds::counted(counted.map(Option::unwrap_or_default), remainder));
        }
        // A tail shrinks about geometrically, which says how much further to go.
        let factor = ((limits::TAIL / 2.0).ln() / remainder.ln().min(-f64::EPSILON)).min(3.0);
        work.spend(10_000 + depth as u64)?;
        depth = (depth as f64 * factor) as usize + 1;
    }
}

/// One seeded run, which puts into words why a plan can never succeed.
fn trial(program: &Program, plan: &Plan) -> Fallible<()> {
    Machine::new(program, Seeded).run_item(plan, 0).map(drop)
}

/// The plan without the settings and conditions that have no bearing on some steps, once they are seen to be possible.
pub fn bearing_on(program: &Program, plan: &Plan, wanted: &[u32]) -> Fallible<Plan> {
    if plan.steps.is_empty() {
        return Ok(plan.clone());
    }
    let narrow = pinned(program, plan, wanted).unwrap_or_else(|| plan.narrowed(program, wanted, |_| false));
    let is_tested =
        |planned: &Planned| narrow.steps.iter().any(|kept| kept.step == planned.step && kept.is_test(program));
    let left_out = |planned: &Planned| planned.is_test(program) && !is_tested(planned);
    if plan.steps.iter().any(left_out) {
        let mut others = plan.narrowed(program, &[], left_out);
        others.question = None;
        trial(program, &others)?;
    }
    Ok(narrow)
}

/// A condition such as `race == 'Human'` tells later steps all that they need. If the question shares no roll with
/// how that step came about, the step can be taken as given, however hard it would be to count.
fn pinned(program: &Program, plan: &Plan, wanted: &[u32]) -> Option<Plan> {
    let dependencies = plan.dependencies(program);
    let (mut steps, mut sources) = (plan.steps.clone(), FixedBitSet::with_capacity(plan.steps.len()));
    for (at, condition) in
        plan.steps.iter().enumerate().filter(|(_, planned)| program.step(planned.step).origin == Origin::Condition)
    {
        if let Operation::Binary(Operator::Equal, left, right) =
            *program.operation(program.step(condition.step).require?)
            && let (&Operation::Step(step), Some(value)) = (program.operation(left), program.constant(right))
        {
            let value = program.arena.export(value);
            let spelled =
                value.as_str().and_then(|text| Forecast::new(program).step(step).spelling(text).map(Value::from));
            steps[plan.position(step)?] = Planned::new(program, step, Some(Setting::Given(spelled.unwrap_or(value))));
            sources.union_with(&dependencies.sources[at]);
        }
    }
    dependencies.link_tests(&mut sources, plan.steps.len());
    let narrow = plan.with_steps(steps).narrowed(program, wanted, |_| false);
    let shares_a_roll =
        |planned: &Planned| planned.inputs(program).rolls && plan.position(planned.step).is_some_and(|at| sources[at]);
    (!narrow.steps.iter().any(shares_a_roll)).then_some(narrow)
}

/// The seed is fixed and the work is counted, so the same question always gets the same estimate.
fn sample(program: &Program, plan: &Plan, progress: Progress) -> Fallible<Odds> {
    let (mut machine, seed_key) = (Machine::new(program, Seeded).with_cache(1), Stream::seed_key(0));
    let (mut counts, mut batch) =
        (FxHashMap::<Value, u64>::default(), Batch::new(limits::SAMPLES, limits::SAMPLING_WORK));
    for item in 0.. {
        if !batch.goes_on(progress)? {
            break;
        }
        let made = machine.run_item(plan, Stream::derive(seed_key, item));
        batch.work.spent += machine.work.spent;
        // A run that gives up on a rare result leaves the odds of the others as they are.
        if batch.runs > 0 && made.as_ref().is_err_and(|problem| problem.kind() == Kind::Refused) {
            continue;
        }
        let made = made?;
        let count = counts.entry(machine.arena.export(made)).or_default();
        // A new outcome takes memory, and time to sort and to print.
        batch.work.spent += (10 + 10 * machine.arena.size(made)) * if *count == 0 { 40 } else { 1 };
        *count += 1;
        batch.runs += 1;
    }
    let mut outcomes: Vec<_> = counts.into_iter().map(|(value, count)| (value, count.into())).collect();
    outcomes.sort_unstable();
    Ok(Odds::sampled(Distribution { outcomes, total: batch.runs.into() }, batch.runs))
}
