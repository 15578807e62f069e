//! What a chart holds, however it is drawn: the outcomes in order, grouped or cut if they are too many.

use super::figures::{decimal, one_in, thousands, uncertain};
use crate::base::text::printable;
use crate::odds::{Odds, interval};
use crate::value::Value;

/// When numbers are grouped, each end of about this chance becomes one bar, so that the rest have room.
const THIN_END: f64 = 1e-4;
const GROUPS: f64 = 36.0;
/// How many outcomes are shown of too many that are not numbers.
const LIKELIEST: usize = 25;

pub struct Bar {
    pub label: String,
    pub chance: f64,
    /// The chance of this bar or a later one.
    pub at_least: f64,
    pub interval: Option<(f64, f64)>,
}

pub struct Bars {
    pub bars: Vec<Bar>,
    /// Whether the outcomes are numbers, in ascending order. Any others come likeliest first.
    pub are_numbers: bool,
    /// Sentences on what the odds are and what was left out.
    pub notes: Vec<String>,
}

pub type Share<'o> = (&'o Value, f64);
type Group<'o> = (String, Vec<Share<'o>>);

/// Ascending outcomes as they are shown, each under a label. A note says so if some had to share one.
pub fn groups<'o>(mut shares: Vec<Share<'o>>, most: usize, notes: &mut Vec<String>) -> Vec<Group<'o>> {
    let (are_numbers, count) =
        (shares.iter().all(|(value, _)| value.as_number().is_some()), thousands(shares.len() as u64));
    if !are_numbers {
        shares.sort_by(|left, right| right.1.total_cmp(&left.1));
    }
    let others = if shares.len() <= most {
        None
    } else if are_numbers {
        notes.push(format!("The {count} outcomes are grouped; CSV and JSON list each one."));
        return grouped(&shares);
    } else {
        notes.push(format!("Only the likeliest of {count} outcomes are shown; CSV and JSON list each one."));
        Some(shares.split_off(LIKELIEST)).map(|others| (format!("({} others)", thousands(others.len() as u64)), others))
    };
    shares.into_iter().map(|share| (label(share.0), vec![share])).chain(others).collect()
}

impl Bars {
    pub fn new(odds: &Odds, most: usize) -> Self {
        let (shares, mut notes) =
            (odds.outcomes().map(|outcome| (outcome.value(), outcome.probability())), summary(odds));
        let labelled =
            groups(shares.collect(), most, &mut notes).into_iter().map(|(label, members)| (label, total(&members)));
        Self { bars: bars(odds, labelled.collect()), are_numbers: odds.are_numbers(), notes }
    }

    /// The chance that the longest bar or interval reaches.
    pub fn reach(&self) -> f64 {
        self.bars.iter().map(Bar::reach).fold(0.0, f64::max)
    }
}

impl Bar {
    pub fn reach(&self) -> f64 {
        self.interval.map_or(self.chance, |(_, high)| high)
    }
}

impl Odds {
    pub(super) fn are_numbers(&self) -> bool {
        self.outcomes().all(|outcome| outcome.value().as_number().is_some())
    }
}

/// A value on one line, which is never blank.
pub fn label(value: &Value) -> String {
    let written = value.to_string();
    match value {
        Value::Null => "(none)".to_owned(),
        _ if written.trim().is_empty() => "(empty)".to_owned(),
        _ => printable(written.trim()).into_owned(),
    }
}

fn total(shares: &[Share]) -> f64 {
    shares.iter().map(|(_, chance)| chance).sum()
}

fn bars(odds: &Odds, labelled: Vec<(String, f64)>) -> Vec<Bar> {
    let (is_complete, is_alone) = (odds.is_exact() && odds.remainder() == 0.0, labelled.len() == 1);
    let mut later = 0.0;
    let bar = |(at, (label, chance)): (usize, (String, f64))| {
        later += chance;
        let interval = odds.samples().map(|samples| interval(chance.min(1.0), samples));
        Bar {
            label,
            chance: if is_complete && is_alone { 1.0 } else { uncertain(chance) },
            at_least: if is_complete && at == 0 { 1.0 } else { uncertain(later) },
            interval: interval.map(|(low, high)| (uncertain(low), uncertain(high))),
        }
    };
    let mut bars: Vec<Bar> = labelled.into_iter().enumerate().rev().map(bar).collect();
    bars.reverse();
    bars
}

fn summary(odds: &Odds) -> Vec<String> {
    let about = if odds.is_exact() { "" } else { "about " };
    let centre = |(mean, spread)| format!("Mean {about}{}, spread {about}{}.", decimal(mean, 2), decimal(spread, 2));
    let centre = odds.mean().zip(odds.deviation()).map(centre);
    let kind = match odds.samples() {
        None => "Exact odds.".to_owned(),
        Some(samples) => format!("An estimate from {} runs, with 95% intervals.", thousands(samples)),
    };
    centre.into_iter().chain([kind]).chain(tail(odds.remainder())).collect()
}

pub fn tail(remainder: f64) -> Option<String> {
    (remainder > 0.0)
        .then(|| format!("An endless tail is cut; what is left out has a chance of {}.", one_in(remainder)))
}

/// Ascending numbers in groups of one round width.
fn grouped<'o>(shares: &[Share<'o>]) -> Vec<Group<'o>> {
    let number = |share: &Share| share.0.as_number().map_or(0.0, |number| number.to_f64());
    let (first, last) = (&shares[thin_end(shares.iter())], &shares[shares.len() - 1 - thin_end(shares.iter().rev())]);
    let width = round_step((number(last) - number(first)) / GROUPS);
    // Dice count from 1, so that 1 to 10 is a more natural group than 0 to 9.
    let group = |share: &Share| (number(share) / width).ceil();
    let (lowest, highest) = (group(first) - 1.0, group(last) + 1.0);
    let groups =
        shares.chunk_by(|left, right| group(left).clamp(lowest, highest) == group(right).clamp(lowest, highest));
    let labelled = |members: &[Share<'o>]| match members {
        [(low, _), .., (high, _)] => (format!("{low} to {high}"), members.to_vec()),
        _ => (label(members[0].0), members.to_vec()),
    };
    groups.map(labelled).collect()
}

fn thin_end<'s>(shares: impl Iterator<Item = &'s Share<'s>>) -> usize {
    let mut passed = 0.0;
    let is_thin = |share: &&Share| {
        passed += share.1;
        passed < THIN_END
    };
    shares.take_while(is_thin).count()
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|times| times * power)
        .into_iter()
        .find(|&step| step >= rough && step > 0.0)
        .unwrap_or(1.0)
}
