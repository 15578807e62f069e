//! Matching up two sequences, to show how one became the other.

use std::hash::Hash;
use std::ops::Range;

use indexmap::IndexSet;
use similar::algorithms::{Capture, Compact, Replace, patience};

/// Positions in an old sequence, and those that stand for them in a new one. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// In the old sequence.
    pub old: Range<usize>,
    /// In the new one.
    pub new: Range<usize>,
    /// Whether the items there are the same in both.
    pub is_same: bool,
}

/// All of both sequences, in order.
pub fn stretches<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Stretch> {
    let mut known = IndexSet::new();
    let [old, new] = [old, new].map(|items| Vec::from_iter(items.iter().map(|item| known.insert_full(item).0)));
    of_numbers(&old, &new)
}

/// `similar`'s shortcuts compile all its algorithms for each type of item, which came to an eighth of the program.
fn of_numbers(old: &[usize], new: &[usize]) -> Vec<Stretch> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = patience::diff(&mut found, old, 0..old.len(), new, 0..new.len());
    let stretch = |found: &similar::DiffOp| {
        let (tag, old, new) = found.as_tag_tuple();
        Stretch { old, new, is_same: tag == similar::DiffTag::Equal }
    };
    found.into_inner().into_inner().ops().iter().map(stretch).collect()
}
