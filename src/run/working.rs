//! The working of a run, as a tree.

use serde::Serialize;

use crate::common::value::Value;

/// One thing that happened in a run: a step, a roll, a row that was read or a choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Working {
    /// The step's name, or the dice, table or function as written.
    pub what: String,
    /// The dice, if this is a roll.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dice: Vec<RolledDie>,
    /// The row that was hit, or how a choice was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What it came to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The file and line of the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// What it took, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Working>,
}

/// The history of one die.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RolledDie {
    /// Faces that were rolled again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rerolled: Vec<i64>,
    /// The faces that make up its total: several if it exploded.
    pub faces: Vec<i64>,
    /// Whether it was left out of the total.
    pub dropped: bool,
}

impl Working {
    /// The most parts that one keeps. The latest matter most, since earlier ones are attempts that were thrown out.
    const MOST_PARTS: usize = 400;

    pub(super) fn add(&mut self, part: Working) {
        // Reading one row twice tells nothing new.
        let repeats = !part.has_dice()
            && part.place.is_some()
            && self.parts.iter().rev().take(40).any(|earlier| *earlier == part);
        if self.parts.len() >= Self::MOST_PARTS {
            self.parts.splice(
                ..Self::MOST_PARTS / 2,
                [Working { what: "(earlier working left out)".to_owned(), ..Working::default() }],
            );
        }
        if !repeats {
            self.parts.push(part);
        }
    }

    /// Whether any die was rolled for this.
    pub fn has_dice(&self) -> bool {
        !self.dice.is_empty() || self.parts.iter().any(Working::has_dice)
    }
}
