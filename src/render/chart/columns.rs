//! Odds side by side, with a column for each value of a step.

use std::collections::BTreeMap;

use super::bars::{self, label};
use super::figures::{decimal, percent, thousands, uncertain};
use crate::base::text::{self, printable};
use crate::odds::{Odds, OddsBy};
use crate::render::csv::Dialect;
use crate::render::grid::{self, GAP, Side, WIDTH};
use crate::value::Value;

const MOST_ROWS: usize = 40;
const WIDEST_LABEL: usize = 28;

/// What the columns hold, however they are drawn.
pub struct Columns {
    pub labels: Vec<String>,
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
}

pub struct Column {
    pub heading: String,
    /// One for each label, with its figure.
    pub chances: Vec<(f64, String)>,
    pub mean: Option<String>,
}

/// Every outcome, with its chance in each column.
fn rows(odds: &OddsBy) -> BTreeMap<&Value, Vec<f64>> {
    let mut rows = BTreeMap::<&Value, Vec<f64>>::new();
    for (at, (_, column)) in odds.columns.iter().enumerate() {
        for outcome in column.outcomes() {
            let chance = if column.is_certain() { 1.0 } else { uncertain(outcome.probability()) };
            rows.entry(outcome.value()).or_insert_with(|| vec![0.0; odds.columns.len()])[at] = chance;
        }
    }
    rows
}

impl Columns {
    pub fn new(odds: &OddsBy) -> Self {
        let (rows, mut notes) = (rows(odds), notes(odds));
        let shares = rows.iter().map(|(&value, chances)| (value, chances.iter().sum::<f64>() / chances.len() as f64));
        let groups = bars::groups(shares.collect(), MOST_ROWS, &mut notes);
        let column = |(at, (value, odds)): (usize, &(Value, Odds))| {
            let mark = if odds.is_exact() { "" } else { "~" };
            let chance = |(_, members): &(String, Vec<bars::Share>)| {
                let chance: f64 = members.iter().map(|(value, _)| rows[value][at]).sum();
                (chance, format!("{mark}{}", percent(chance, 2)))
            };
            let mean = odds.mean().map(|mean| format!("{mark}{}", decimal(mean, 2)));
            Column {
                heading: grid::clipped(&label(value), WIDEST_LABEL),
                chances: groups.iter().map(chance).collect(),
                mean,
            }
        };
        let labels = groups.iter().map(|(label, _)| grid::clipped(label, WIDEST_LABEL)).collect();
        Self { labels, columns: odds.columns.iter().enumerate().map(column).collect(), notes }
    }

    pub fn has_means(&self) -> bool {
        self.columns.iter().any(|column| column.mean.is_some())
    }
}

fn notes(odds: &OddsBy) -> Vec<String> {
    let columns = || odds.columns.iter().map(|(_, column)| column);
    let kind = match columns().filter_map(Odds::samples).min() {
        None => "Exact odds.".to_owned(),
        Some(runs) => format!("~ marks an estimate from {} runs or more; JSON has the intervals.", thousands(runs)),
    };
    let tail = bars::tail(columns().map(Odds::remainder).fold(0.0, f64::max));
    let refused: Vec<String> = odds.refused.iter().map(label).collect();
    let refused = (!refused.is_empty())
        .then(|| format!("The rules refuse {}: {}.", text::count(refused.len(), "value"), refused.join(", ")));
    [kind].into_iter().chain(tail).chain(refused).collect()
}

/// As many tables as it takes to keep within the width.
pub fn text(odds: &OddsBy) -> String {
    let chart = Columns::new(odds);
    let mean = chart.has_means().then(|| "Mean".to_owned());
    let cells = |column: &Column| {
        let mean = mean.as_ref().map(|_| column.mean.clone().unwrap_or_default());
        let chances = column.chances.iter().map(|(_, figure)| figure.clone());
        [column.heading.clone()].into_iter().chain(chances).chain(mean).collect()
    };
    let measured = |cells: Vec<String>| (cells.iter().map(|cell| grid::width(cell)).max().unwrap_or(0), cells);
    let corner = grid::clipped(&printable(&odds.step), WIDEST_LABEL);
    let labels = measured([corner].into_iter().chain(chart.labels.clone()).chain(mean.clone()).collect());
    let (mut columns, mut tables) = (chart.columns.iter().map(cells).map(measured).peekable(), Vec::new());
    while columns.peek().is_some() {
        let (mut shown, mut used) = (vec![labels.clone()], labels.0);
        while let Some(column) = columns.next_if(|(width, _)| used + GAP.len() + width <= WIDTH) {
            used += GAP.len() + column.0;
            shown.push(column);
        }
        let side = |at| if at == 0 { Side::Left } else { Side::Right };
        let line = |row: usize| {
            grid::line(shown.iter().enumerate().map(|(at, (width, cells))| (&*cells[row], *width, side(at))), GAP)
                + "\n"
        };
        let can_happen =
            |&row: &usize| shown[1..].iter().any(|(_, cells)| !matches!(&*cells[row], "0%" | "~0%")) || row == 0;
        tables.push((0..labels.1.len()).filter(can_happen).map(line).collect());
    }
    tables.push(chart.notes.iter().map(|note| grid::wrapped("", note, 0) + "\n").collect::<String>());
    tables.join("\n")
}

pub fn csv(odds: &OddsBy, dialect: Dialect) -> String {
    let heading = |(value, column): &(Value, Odds)| match column.is_exact() {
        true => dialect.field(value),
        false => dialect.field(&format!("{value} (estimate)").as_str().into()),
    };
    let line = |first: String, rest: Vec<String>| format!("{first},{}\n", rest.join(","));
    let figures = |chances: &[f64]| chances.iter().map(|chance| format!("{chance:?}")).collect();
    let mut lines = line(format!("{}value", dialect.start()), odds.columns.iter().map(heading).collect());
    lines.extend(rows(odds).iter().map(|(value, chances)| line(dialect.field(value), figures(chances))));
    let tails: Vec<f64> = odds.columns.iter().map(|(_, column)| column.remainder()).collect();
    lines.extend(tails.iter().any(|&tail| tail > 0.0).then(|| line("(remainder)".to_owned(), figures(&tails))));
    lines
}
