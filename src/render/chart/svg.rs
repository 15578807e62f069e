//! Odds as a picture: columns along an axis for numbers, and a row each for anything else.

use std::fmt::{self, Write};

use minijinja::HtmlEscape;

use super::bars::{Bar, Bars, round_step};
use super::columns::Columns;
use super::figures::{one_in, percent, short_percent};
use crate::base::text::printable;
use crate::odds::{Odds, OddsBy};
use crate::render::grid::{clipped, width};

const MOST_COLUMNS: usize = 110;
const MOST_ROWS: usize = 40;

const WIDTH: f64 = 720.0;
const MARGIN: f64 = 24.0;
const PLOT_HEIGHT: f64 = 260.0;
const ROW_HEIGHT: f64 = 24.0;
/// The least room for one of several columns, and how much of it is for the figures.
const COLUMN_WIDTH: f64 = 112.0;
const FIGURE_WIDTH: f64 = 64.0;
/// A generous width for a letter, since the reader's font is not known.
const LETTER: f64 = 7.2;

const BAR: &str = r##"fill="#3f6f9f""##;
const RULE: &str = r##"stroke="#e0e3e7""##;
const TICK: &str = r##"stroke="#9aa2ab""##;
const WHISKER: &str = r##"stroke="#1f2328" stroke-width="1.5""##;
const TITLE: &str = r#"font-size="16" font-weight="bold""#;
const MUTED: &str = r##"fill="#59636e""##;
const BOLD: &str = r#"font-weight="bold""#;
const CENTRED: &str = r#"text-anchor="middle""#;
const TO_RIGHT: &str = r#"text-anchor="end""#;
const SMALL: &str = r##"text-anchor="middle" font-size="10" fill="#59636e""##;

/// The elements so far, and how far down the picture they reach.
struct Picture {
    elements: String,
    bottom: f64,
}

pub fn draw(odds: &Odds, title: &str) -> String {
    let chart = Bars::new(odds, if odds.are_numbers() { MOST_COLUMNS } else { MOST_ROWS });
    framed(
        title,
        &chart.notes,
        |picture| if chart.are_numbers { picture.columns(&chart) } else { picture.rows(&chart) },
    )
}

pub fn draw_columns(odds: &OddsBy, title: &str) -> String {
    let chart = Columns::new(odds);
    framed(title, &chart.notes, |picture| picture.side_by_side(&chart))
}

fn framed(title: &str, notes: &[String], draw: impl FnOnce(&mut Picture)) -> String {
    let (mut picture, title) =
        (Picture { elements: String::new(), bottom: MARGIN - 8.0 }, clipped(&printable(title), 200));
    for line in textwrap::wrap(&title, 70) {
        picture.bottom += 22.0;
        picture.text(MARGIN, picture.bottom, TITLE, &line);
    }
    for note in notes.iter().flat_map(|note| textwrap::wrap(note, 100)) {
        picture.bottom += 18.0;
        picture.text(MARGIN, picture.bottom, MUTED, &note);
    }
    draw(&mut picture);
    let height = picture.bottom + MARGIN;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>{}</title>
<rect width="{WIDTH}" height="{height}" fill="#fff"/>
{}</svg>
"##,
        escaped(&title),
        picture.elements
    )
}

/// XML has no way at all to write the two code points that are taken out here.
fn escaped(text: &str) -> String {
    HtmlEscape(&text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).to_string()
}

impl Picture {
    fn add(&mut self, element: fmt::Arguments) {
        _ = writeln!(self.elements, "{element}");
    }

    fn text(&mut self, x: f64, y: f64, style: &str, text: &str) {
        self.add(format_args!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escaped(text)));
    }

    fn line(&mut self, [x1, y1, x2, y2]: [f64; 4], style: &str) {
        self.add(format_args!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" {style}/>"#));
    }

    fn bar(&mut self, [x, y, width, height]: [f64; 4], label: &str, chance: f64) {
        let tip = escaped(&format!("{}: {}", clipped(label, 200), percent(chance, 2)));
        self.add(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {BAR}><title>{tip}</title></rect>"#
        ));
    }

    fn columns(&mut self, chart: &Bars) {
        let (left, base) = (MARGIN + 44.0, self.bottom + 30.0 + PLOT_HEIGHT);
        let step = round_step(chart.reach() / 6.0);
        let steps = (chart.reach() / step - 1e-9).ceil();
        let height = |chance: f64| PLOT_HEIGHT * chance / (steps * step);
        for chance in (0..=steps as u32).map(|line| f64::from(line) * step) {
            self.line([left, base - height(chance), WIDTH - MARGIN, base - height(chance)], RULE);
            self.text(left - 8.0, base - height(chance) + 4.0, TO_RIGHT, &short_percent(chance, 1));
        }
        let slot = (WIDTH - MARGIN - left) / chart.bars.len() as f64;
        let every = ((widest(chart) as f64 * LETTER + 8.0) / slot).ceil() as usize;
        let is_round = |bar: &Bar| bar.label.parse::<usize>().is_ok_and(|number| number % every == 0);
        let first_label = chart.bars.iter().take(every).position(is_round).unwrap_or((every - 1) / 2);
        for (at, bar) in chart.bars.iter().enumerate() {
            let (middle, width) = (left + slot * (at as f64 + 0.5), (slot * 0.82).min(80.0));
            let tall = height(bar.chance).max(0.5);
            self.bar([middle - width / 2.0, base - tall, width, tall], &bar.label, bar.chance);
            if let Some((low, high)) = bar.interval {
                self.line([middle, base - height(low), middle, base - height(high)], WHISKER);
            }
            if slot >= 34.0 {
                self.text(middle, base - height(bar.reach()) - 5.0, SMALL, &percent(bar.chance, 1));
            }
            if at % every == first_label {
                self.line([middle, base, middle, base + 4.0], TICK);
                self.text(middle, base + 18.0, CENTRED, &bar.label);
            }
        }
        self.bottom = base + 14.0;
    }

    fn rows(&mut self, chart: &Bars) {
        let letters = widest(chart).min(40);
        let left = MARGIN + letters as f64 * LETTER + 8.0;
        let scale = (WIDTH - MARGIN - left - 130.0) / chart.reach();
        self.bottom += 18.0;
        for bar in &chart.bars {
            let middle = self.bottom + ROW_HEIGHT / 2.0;
            self.text(left - 8.0, middle + 4.0, TO_RIGHT, &clipped(&bar.label, letters));
            self.bar([left, middle - 9.0, (bar.chance * scale).max(0.5), 18.0], &bar.label, bar.chance);
            if let Some((low, high)) = bar.interval {
                self.line([left + low * scale, middle, left + high * scale, middle], WHISKER);
            }
            let rarity = if bar.chance < 0.01 { format!(" ({})", one_in(bar.chance)) } else { String::new() };
            self.text(left + bar.reach() * scale + 6.0, middle + 4.0, MUTED, &(percent(bar.chance, 2) + &rarity));
            self.bottom += ROW_HEIGHT;
        }
    }

    /// Every bar is to the same scale.
    fn side_by_side(&mut self, chart: &Columns) {
        let letters = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| width(text)).max().unwrap_or(0).max(4) as f64 * LETTER + 8.0
        };
        let (left, heading) = (
            MARGIN + letters(&mut chart.labels.iter()),
            letters(&mut chart.columns.iter().map(|column| &column.heading)),
        );
        let across = (((WIDTH - MARGIN - left) / heading.max(COLUMN_WIDTH)) as usize).clamp(1, chart.columns.len());
        let slot = (WIDTH - MARGIN - left) / across as f64;
        let reach =
            chart.columns.iter().flat_map(|column| &column.chances).map(|(chance, _)| *chance).fold(0.0, f64::max);
        for columns in chart.columns.chunks(across) {
            let top = self.bottom + 12.0;
            let line = |row: usize| top + ROW_HEIGHT * row as f64 + 16.0;
            let labels = chart.labels.iter().map(String::as_str).chain(chart.has_means().then_some("Mean"));
            for (row, label) in (1..).zip(labels) {
                self.text(left - 8.0, line(row), TO_RIGHT, label);
                self.bottom = line(row) + 8.0;
            }
            for (at, column) in columns.iter().enumerate() {
                let x = left + slot * at as f64;
                self.line([x, top, x, self.bottom], TICK);
                self.text(x + 4.0, line(0), BOLD, &column.heading);
                for (row, (label, (chance, figure))) in (1..).zip(chart.labels.iter().zip(&column.chances)) {
                    let length = (slot - FIGURE_WIDTH) * chance / reach;
                    self.bar([x, line(row) - 13.0, length, 18.0], &format!("{}, {label}", column.heading), *chance);
                    self.text(x + length + 4.0, line(row), MUTED, figure);
                }
                column.mean.iter().for_each(|mean| self.text(x + 4.0, line(chart.labels.len() + 1), "", mean));
            }
        }
    }
}

fn widest(chart: &Bars) -> usize {
    chart.bars.iter().map(|bar| width(&bar.label)).max().unwrap_or(0)
}
