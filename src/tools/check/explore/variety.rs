//! Thinning a group so that rare values outlast common ones.
//!
//! An aspect is a way of telling rows apart: by a step, by one of its fields or items, or by several steps that are
//! read together. Each aspect shares the rows that are kept equally among its values, so that one with few values has
//! each many times before one with thousands has each once.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::beam::{Group, Values};
use crate::value::{Value, mix};

/// A step with more values than this would make every combination with it unique.
const FEW: usize = 64;
const MOST_COMBINATIONS: usize = 12;
const MOST_PARTS: usize = 8;

/// Puts the rows in order of what they add, and keeps `width` of them. `together` is what each later step reads.
pub fn thin<'r>(group: &mut Group, width: usize, values: &Values, together: impl Iterator<Item = &'r [u32]>) {
    let count = group.rows.len();
    // Neighbouring rows are alike, and the first to have a value is the one that is kept for it.
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&row| crate::run::Stream::seed_key(row as u64));
    let rows: Vec<&[u32]> = order.iter().map(|&row| &*group.rows[row]).collect();
    let mut ranks = vec![usize::MAX; count];
    let mut few = Vec::new();
    for column in 0..group.steps.len() {
        let distinct = rank(&mut ranks, rows.iter().map(|row| u64::from(row[column])).enumerate());
        if (2..=FEW).contains(&distinct) {
            few.push(column);
        } else if distinct > FEW {
            let parts = |(at, row): (usize, &&[u32])| parts(&values[row[column] as usize]).map(move |part| (at, part));
            rank(&mut ranks, rows.iter().enumerate().flat_map(parts));
            // It is the highest and lowest that run off the end of a table.
            let totals: Vec<i64> = rows.iter().map(|row| total(&values[row[column] as usize])).collect();
            let ends = [(0..count).min_by_key(|&at| totals[at]), (0..count).max_by_key(|&at| totals[at])];
            ends.into_iter().flatten().for_each(|at| ranks[at] = 0);
        }
    }
    let mut known = FxHashSet::default();
    let combinations = together
        .map(|steps| few.iter().copied().filter(|&column| steps.contains(&group.steps[column])).collect::<Vec<_>>())
        .filter(|columns| columns.len() > 1 && known.insert(columns.clone()));
    for columns in combinations.take(MOST_COMBINATIONS) {
        let key = |row: &&[u32]| columns.iter().fold(0, |key, &column| mix(key, row[column].into()));
        rank(&mut ranks, rows.iter().map(key).enumerate());
    }
    let mut best: Vec<usize> = (0..count).collect();
    best.sort_by_key(|&at| ranks[at]);
    group.rows = best.into_iter().take(width).map(|at| std::mem::take(&mut group.rows[order[at]])).collect();
}

/// Lowers each row's rank to the size at which one aspect would want it. Gives how many values the aspect has.
fn rank(ranks: &mut [usize], keys: impl Iterator<Item = (usize, u64)>) -> usize {
    let mut counts = FxHashMap::<u64, usize>::default();
    let turns: Vec<(usize, usize)> =
        keys.map(|(row, key)| (row, *counts.entry(key).and_modify(|count| *count += 1).or_insert(1))).collect();
    // An aspect with one value would only favour the rows that happen to be first.
    if counts.len() > 1 {
        turns.into_iter().for_each(|(row, turn)| ranks[row] = ranks[row].min(turn * counts.len()));
    }
    counts.len()
}

/// A number, or the sum of the first few in a list or record.
fn total(value: &Value) -> i64 {
    let whole = |value: &Value| value.as_number().map_or(0, |number| number.floor());
    match value {
        Value::List(items) => items.iter().take(MOST_PARTS).map(whole).fold(0, i64::saturating_add),
        Value::Record(fields) => {
            fields.iter().take(MOST_PARTS).map(|(_, field)| whole(field)).fold(0, i64::saturating_add)
        }
        _ => whole(value),
    }
}

/// A hash of each of the first few items or fields.
fn parts(value: &Value) -> impl Iterator<Item = u64> {
    let items = if let Value::List(items) = value { &items[..] } else { &[] };
    let fields = if let Value::Record(fields) = value { &fields[..] } else { &[] };
    let is_plain = |value: &Value| !matches!(value, Value::List(_) | Value::Record(_));
    let items = items.iter().take(MOST_PARTS).filter(move |item| is_plain(item));
    let fields = fields.iter().take(MOST_PARTS).filter(move |(_, field)| is_plain(field));
    items.map(|item| FxBuildHasher.hash_one(item)).chain(fields.map(|field| FxBuildHasher.hash_one(field)))
}
