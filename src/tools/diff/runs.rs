//! One batch of runs in pairs: the old rules and the new, with the same dice.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Both;
use super::field::Field;
use crate::api::Job;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::work::{Batch, Progress};
use crate::render::chart::label;
use crate::run::{Machine, Seeded, Stream};
use crate::value::Value;

const EXAMPLES: usize = 3;
/// The examples are picked from the first so many results that differ.
const CANDIDATES: usize = 40;
/// Units of work for tallying one value, beside what the interpreter charges.
const TALLY_WORK: u64 = 40;

#[derive(Debug, Default)]
pub struct Runs {
    pub seed: u64,
    pub count: u64,
    pub differing: u64,
    /// A few results that differ, by their numbers from 0.
    pub examples: Vec<Example>,
}

type Example = (u64, Vec<Difference>);

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub field: String,
    pub values: Both<String>,
}

impl Runs {
    /// Gives a field for each step too. The batch is ended by work and not by time, so that it is always the same.
    pub fn make(
        jobs: &Both<Job>,
        steps: &IndexMap<String, Both<u32>>,
        seed: u64,
        progress: Progress,
    ) -> Result<(Runs, Vec<Field>), Error> {
        let mut machines = jobs.each_ref().map(|job| Machine::new(&job.program, Seeded).with_cache(1));
        // Each step has its own dice, so leaving out those that have no bearing changes no result.
        let plans = [0, 1].map(|side| {
            let wanted: FxHashSet<u32> = steps.values().map(|steps| steps[side]).collect();
            jobs[side].plan.narrowed(&jobs[side].program, &[], |planned| wanted.contains(&planned.step))
        });
        let mut fields: Vec<Field> = steps.keys().map(|_| Field::default()).collect();
        let (mut runs, mut batch) =
            (Runs { seed, ..Runs::default() }, Batch::new(limits::DIFF_RUNS, limits::DIFF_WORK));
        while batch.goes_on(progress).map_err(|problem| jobs[1].error(problem))? {
            for ((job, plan), machine) in jobs.iter().zip(&plans).zip(&mut machines) {
                let item_key = Stream::derive(Stream::seed_key(seed), runs.count);
                machine.run_item(plan, item_key).map_err(|problem| job.error(problem))?;
                batch.work.spent += machine.work.spent;
            }
            let (mut differs, mut differences) = (false, Vec::new());
            for ((name, steps), field) in steps.iter().zip(&mut fields) {
                let [old, new] = [0, 1].map(|side| machines[side].arena.export(machines[side].value(steps[side])));
                field.note(&old, 0, 1.0);
                field.note(&new, 1, 1.0);
                batch.work.spent += TALLY_WORK * field.settle();
                differs |= old != new;
                if runs.examples.len() < CANDIDATES {
                    compare(name.clone(), &old, &new, &mut differences);
                }
            }
            runs.examples.extend((!differences.is_empty()).then_some((runs.count, differences)));
            runs.differing += u64::from(differs);
            runs.count += 1;
            batch.runs = runs.count;
        }
        runs.examples = clearest(runs.examples);
        Ok((runs, fields))
    }
}

/// Those that show something new with the fewest differences, since a change is plainest where little else follows.
fn clearest(mut candidates: Vec<Example>) -> Vec<Example> {
    let mut picked: Vec<Example> = Vec::new();
    while picked.len() < EXAMPLES && !candidates.is_empty() {
        let rank = |&at: &usize| {
            let differences = &candidates[at].1;
            let is_shown = |(_, shown): &Example| shown[0] == differences[0];
            let shares_field = |(_, shown): &Example| shown[0].field == differences[0].field;
            (picked.iter().any(is_shown), picked.iter().any(shares_field) || differences.len() > 12, differences.len())
        };
        let best = (0..candidates.len()).min_by_key(rank).unwrap_or_default();
        picked.push(candidates.remove(best));
    }
    picked.sort_by_key(|(item, _)| *item);
    picked
}

/// Finds the smallest parts in which two values differ.
fn compare(field: String, old: &Value, new: &Value, differences: &mut Vec<Difference>) {
    let is_record = |value: &Value| matches!(value, Value::Record(_));
    match (old, new) {
        _ if old == new => {}
        (Value::Record(olds), Value::Record(news)) => {
            for (key, _) in news.iter().chain(olds.iter().filter(|(key, _)| new.get(key).is_none())) {
                let [old, new] = [old, new].map(|record| record.get(key).unwrap_or(&Value::Null));
                compare(format!("{field}.{key}"), old, new, differences);
            }
        }
        (Value::List(olds), Value::List(news)) if olds.iter().chain(news.iter()).all(is_record) => {
            for at in 0..olds.len().max(news.len()) {
                let [old, new] = [olds, news].map(|items| items.get(at).unwrap_or(&Value::Null));
                compare(format!("{field}[{}]", at + 1), old, new, differences);
            }
        }
        _ => differences.push(Difference { field, values: unshared_words(old, new).unwrap_or([old, new].map(label)) }),
    }
}

/// Of two long lists of words, what each has that the other lacks.
fn unshared_words(old: &Value, new: &Value) -> Option<Both<String>> {
    let (Value::List(old), Value::List(new)) = (old, new) else { return None };
    let lists = [old, new];
    let sets = lists.map(|items| items.iter().collect::<FxHashSet<_>>());
    let are_words = sets.iter().flatten().all(|item| item.as_str().is_some());
    let own = |side: usize| {
        let words = lists[side].iter().filter(|item| !sets[1 - side].contains(item)).map(label);
        ["…".to_owned()].into_iter().chain(words).collect::<Vec<_>>().join(", ")
    };
    (are_words && sets[0] != sets[1] && sets[0].intersection(&sets[1]).count() > 1).then(|| [own(0), own(1)])
}
