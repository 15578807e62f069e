//! Deciding which fields have really moved, and what to say of each.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::Both;
use super::counting::{Counting, Path};
use super::field::{Field, Total};
use crate::base::work::Progress;
use crate::render::chart::label;
use crate::value::Value;

/// The chance that a whole diff reports anything that is only sampling noise.
const FALSE_ALARM: f64 = 1e-6;
/// More than floating point can lose in adding up chances.
const ROUNDING: f64 = 1e-11;

#[derive(Debug, Default)]
pub struct Findings {
    /// Largest first.
    pub moved: Vec<Moved>,
    /// The fields that only one set of rules has.
    pub lone: Both<Vec<String>>,
    /// Whether some field could only be sampled, so that a small change in it may have gone unseen.
    pub has_estimates: bool,
    /// Whether more effort might have counted some of those.
    pub is_cut_short: bool,
}

#[derive(Debug)]
pub struct Moved {
    pub name: String,
    pub is_exact: bool,
    /// Largest first.
    pub shifts: Vec<Shift>,
    /// The most by which the chance of anything about it has changed.
    size: f64,
}

#[derive(Debug)]
pub struct Shift {
    pub label: String,
    pub figures: Both<f64>,
    /// If not, the figures are means.
    pub is_chance: bool,
}

#[derive(Clone, Copy)]
enum Evidence {
    Exact { remainder: f64 },
    Sampled { runs: f64, deviations: f64 },
}

impl Evidence {
    /// If a chance is the same under both sets of rules, then a pair that differs is as likely to differ one way as
    /// the other. Hoeffding's inequality bounds how lopsided such pairs can come out, in all the comparisons at once.
    fn sampled(runs: u64, comparisons: usize) -> Self {
        Self::Sampled { runs: runs as f64, deviations: (2.0 * (2.0 * comparisons as f64 / FALSE_ALARM).ln()).sqrt() }
    }

    /// The total of a chance that is certain.
    fn whole(self) -> f64 {
        if let Self::Sampled { runs, .. } = self { runs } else { 1.0 }
    }

    fn tells_apart(self, total: Total) -> bool {
        let least = match self {
            Self::Exact { remainder } => remainder + ROUNDING * total.sides[0].abs(),
            Self::Sampled { deviations, .. } => (deviations * total.squares.max(0.0).sqrt()).max(1.0),
        };
        total.gap().abs() > least
    }

    fn chance(self, label: String, total: Total) -> Option<Shift> {
        let whole = |share: f64| if share > 1.0 - ROUNDING { 1.0 } else { share };
        let figures = total.sides.map(|side| whole(side / self.whole()));
        self.tells_apart(total).then_some(Shift { label, figures, is_chance: true })
    }

    /// The mean among the results that have the field. `scale` is about the largest value that went into it.
    fn mean(self, label: &str, sum: Total, presence: Total, scale: f64) -> Option<Shift> {
        let figures = [0, 1].map(|side| sum.sides[side] / presence.sides[side]);
        let differs = match self {
            Self::Exact { remainder } => (figures[1] - figures[0]).abs() > 4.0 * scale * (remainder + ROUNDING),
            // Means of different runs would differ by chance.
            Self::Sampled { .. } => presence.squares < ROUNDING && self.tells_apart(sum),
        };
        differs.then(|| Shift { label: label.to_owned(), figures, is_chance: false })
    }
}

impl Findings {
    pub fn gather(
        &mut self,
        steps: &IndexMap<String, Both<u32>>,
        first: &FixedBitSet,
        fields: &[Field],
        runs: u64,
        mut counting: Counting,
        progress: Progress,
    ) {
        let (sampled, mut paths) = (Evidence::sampled(runs, fields.iter().map(Field::comparisons).sum()), Vec::new());
        for ((name, steps), field) in steps.iter().zip(fields) {
            self.take_apart(
                Path { step: steps[1], name: name.clone(), expression: name.clone() },
                field,
                sampled,
                &mut paths,
            );
        }
        // Where the runs show which fields of a step a change moves, the others can wait their turn.
        let has_moved = |field| !shifts(field, sampled).0.is_empty();
        let moved: FixedBitSet =
            paths.iter().filter(|(_, field)| has_moved(field)).map(|(path, _)| path.step as usize).collect();
        let is_first = |(path, field): &(Path, _)| {
            first.contains(path.step as usize) && (!moved.contains(path.step as usize) || has_moved(*field))
        };
        let counted = counting.count_all(&paths, &Vec::from_iter(paths.iter().map(is_first)), progress);
        for ((path, field), counted) in paths.into_iter().zip(counted) {
            self.has_estimates |= match counted {
                Some((field, remainder)) => self.judge(path.name, &field, Evidence::Exact { remainder }),
                None => self.judge(path.name, field, sampled),
            };
        }
        self.is_cut_short = counting.is_cut_short();
        self.moved.sort_by_key(|field| std::cmp::Reverse((field.size / ROUNDING).round() as u64));
    }

    /// Takes a record one field at a time, since the whole may have far too many outcomes to count.
    fn take_apart<'f>(&mut self, path: Path, field: &'f Field, sampled: Evidence, paths: &mut Vec<(Path, &'f Field)>) {
        let is_always = |field: &Field| field.presence.sides == [sampled.whole(); 2];
        if field.parts.is_empty() || field.is_list || !field.outcomes.is_empty() {
            return paths.push((path, field));
        }
        for (key, part) in &field.parts {
            let (record, quoted) =
                (&path.expression, if key.contains('\'') { format!("\"{key}\"") } else { format!("'{key}'") });
            let expression = match (is_always(part), is_always(field)) {
                (true, _) => format!("{record}[{quoted}]"),
                (_, true) => format!("get({record}, {quoted}, null)"),
                _ => format!("(if {record} == null then null else get({record}, {quoted}, null))"),
            };
            let name = format!("{}.{key}", path.name);
            match (0..2)
                .find(|&side| part.presence.sides[side] == sampled.whole() && part.presence.sides[1 - side] == 0.0)
            {
                Some(side) if sampled.tells_apart(part.presence) => self.lone[side].push(name),
                _ => self.take_apart(Path { step: path.step, name, expression }, part, sampled, paths),
            }
        }
    }

    /// Gives whether the verdict rests on runs.
    fn judge(&mut self, name: String, field: &Field, evidence: Evidence) -> bool {
        let is_exact = matches!(evidence, Evidence::Exact { .. });
        let (shifts, size) = shifts(field, evidence);
        if !shifts.is_empty() {
            self.moved.push(Moved { name: name.clone(), is_exact, shifts, size });
        }
        field.parts.iter().for_each(|(key, part)| _ = self.judge(format!("{name}.{key}"), part, evidence));
        !is_exact
    }
}

impl Shift {
    fn size(&self) -> f64 {
        (self.figures[1] - self.figures[0]).abs()
    }
}

/// What to say of a field, and the largest change of chance in it.
fn shifts(field: &Field, evidence: Evidence) -> (Vec<Shift>, f64) {
    let mut outcomes = Vec::from_iter(&field.outcomes);
    outcomes.sort_unstable_by_key(|(value, _)| std::cmp::Reverse(*value));
    let named = |value: &Value| if field.lists_words { format!("has {}", label(value)) } else { label(value) };
    let mut each: Vec<Shift> =
        outcomes.iter().rev().filter_map(|(value, outcome)| evidence.chance(named(value), outcome.total)).collect();
    each.sort_by_key(|shift| std::cmp::Reverse((shift.size() / ROUNDING).round() as u64));
    let numbers: Option<Vec<f64>> = outcomes.iter().map(|(value, _)| Some(value.as_number()?.to_f64().abs())).collect();
    let mut higher = Total::default();
    let thresholds = outcomes.iter().filter(|_| numbers.is_some()).filter_map(|(value, outcome)| {
        higher.sides = [0, 1].map(|side| higher.sides[side] + outcome.total.sides[side]);
        higher.squares += outcome.further_squares;
        evidence.chance(format!("at least {value}"), higher)
    });
    let threshold =
        thresholds.reduce(|widest, next| if next.size() > widest.size() + ROUNDING { next } else { widest });
    let presence = evidence.chance("(present)".to_owned(), field.presence);
    let size = each.iter().chain(&threshold).chain(&presence).map(Shift::size).fold(0.0, f64::max);
    let mut shifts = Vec::from_iter(presence);
    if let Some(numbers) = numbers.filter(|_| size > 0.0) {
        let scale = numbers.into_iter().fold(1.0, f64::max);
        let is_summed = !field.is_list || field.length.sides.iter().all(|&length| length > 0.0);
        shifts.extend(evidence.mean("mean", field.sum, field.presence, scale).filter(|_| is_summed));
        shifts.extend(threshold.filter(|_| shifts.is_empty()));
        each.retain(|_| shifts.is_empty());
    }
    shifts.extend(each);
    shifts.extend(evidence.mean("mean length", field.length, field.presence, 100.0));
    (shifts, size)
}
