//! Which steps a change of rules can reach. The others are certain to keep their odds and their values.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Both;
use super::edits::Edit;
use crate::api::Job;
use crate::program::Program;
use crate::tools::outline::{Item, Subject};

/// The steps that appear in results, by name.
fn outputs(program: &Program) -> IndexMap<&str, u32> {
    program.procedures[0].outputs.iter().map(|&step| (program.step(step).name.as_str(), step)).collect()
}

/// The fields that only one set of rules has.
pub fn lone(programs: Both<&Program>) -> Both<Vec<String>> {
    let outputs = programs.map(outputs);
    [0, 1].map(|side| {
        outputs[side].keys().filter(|name| !outputs[1 - side].contains_key(*name)).map(ToString::to_string).collect()
    })
}

/// The fields of both sets of rules that a change can reach, with their steps in each, and the steps of the new rules
/// that it reaches through no other such field.
pub fn affected(
    jobs: &Both<Job>,
    outlines: &Both<Vec<Item>>,
    edits: &[Edit],
) -> (IndexMap<String, Both<u32>>, FixedBitSet) {
    let [olds, news] = jobs.each_ref().map(|job| outputs(&job.program));
    let edited =
        |side: usize| edits.iter().filter(|edit| edit.can_alter_values).filter_map(move |edit| edit.subjects[side]);
    let mut reached = [0, 1].map(|side| readers(&jobs[side], &users(&outlines[side], edited(side))));
    let mut shared: IndexMap<String, Both<u32>> =
        news.into_iter().filter_map(|(name, new)| Some((name.to_owned(), [*olds.get(name)?, new]))).collect();
    let mut read = reached[1].clone();
    read.extend(shared.values().filter(|steps| reached[0][steps[0] as usize]).map(|steps| steps[1] as usize));
    let first = first_among(&jobs[1], &read, &shared.values().map(|steps| steps[1] as usize).collect());
    jobs.iter().zip(&mut reached).for_each(|(job, reached)| add_rolled_again(job, reached));
    shared.retain(|_, steps| (0..2).any(|side| reached[side][steps[side] as usize]));
    (shared, first)
}

/// The fields that are reached before any other that they read. A total is reached when any of its versions is.
fn first_among(job: &Job, reached: &FixedBitSet, fields: &FixedBitSet) -> FixedBitSet {
    let program = &job.program;
    let [mut first, mut after_one] = [(); 2].map(|()| FixedBitSet::with_capacity(program.steps.len()));
    for planned in &job.plan.steps {
        let field = program.version(program.first_version(planned.step), None) as usize;
        let is_field = reached[planned.step as usize] && fields.contains(field);
        let follows = planned.inputs(program).steps.iter().any(|&read| after_one[read as usize]);
        first.extend((is_field && !follows).then_some(field));
        after_one.set(planned.step as usize, is_field || follows);
    }
    first
}

/// The edited items, and all that name one at any remove.
fn users(outline: &[Item], edited: impl Iterator<Item = Subject>) -> FxHashSet<Subject> {
    let mut named_by = FxHashMap::<Subject, Vec<Subject>>::default();
    for item in outline {
        item.names.iter().for_each(|&named| named_by.entry(named).or_default().push(item.subject));
    }
    let (mut users, mut pending) = (FxHashSet::default(), Vec::from_iter(edited));
    while let Some(subject) = pending.pop() {
        users.insert(subject);
        pending.extend(named_by.remove(&subject).unwrap_or_default());
    }
    users
}

/// The altered steps, and those that read one at any remove.
fn readers(job: &Job, altered: &FxHashSet<Subject>) -> FixedBitSet {
    let (program, plan) = (&*job.program, &job.plan);
    let mut reached = FixedBitSet::with_capacity(program.steps.len());
    // A `--where` is in no outline, so it is taken to use every table and function.
    let alters_conditions = altered.iter().any(|subject| matches!(subject, Subject::Table(_) | Subject::Function(_)));
    for planned in &plan.steps {
        let is_altered = altered.contains(&Subject::Step(program.written(planned.step)))
            || alters_conditions && program.step(planned.step).origin == crate::program::Origin::Condition;
        let reads_reached = planned.inputs(program).steps.iter().any(|&read| reached[read as usize]);
        reached.set(planned.step as usize, is_altered || reads_reached);
    }
    reached
}

/// Adds the steps whose dice those that are reached can have rolled again, and what follows from them.
fn add_rolled_again(job: &Job, reached: &mut FixedBitSet) {
    let (plan, dependencies) = (&job.plan, job.plan.dependencies(&job.program));
    let mut sources = FixedBitSet::with_capacity(plan.steps.len());
    for &test in dependencies.tests.iter().filter(|&&test| reached[plan.steps[test].step as usize]) {
        sources.union_with(&dependencies.sources[test]);
    }
    dependencies.link_tests(&mut sources, plan.steps.len());
    reached.extend(dependencies.following(&sources).map(|at| plan.steps[at].step as usize));
}
