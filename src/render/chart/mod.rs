//! Showing odds: a bar chart for the terminal or the page, and data for programs.

mod bars;
mod columns;
mod csv;
pub mod figures;
mod svg;
mod text;

pub use bars::label;

use crate::odds::{Odds, OddsBy};
use crate::render::csv::Dialect;

/// A way to show [`Odds`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "command", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ChartFormat {
    /// A bar chart of 80 columns.
    #[default]
    Text,
    /// Every outcome, as one JSON object.
    Json,
    /// Every outcome, one a row.
    Csv,
    /// CSV as Excel needs it.
    Excel,
    /// A bar chart as a picture.
    Svg,
}

impl Odds {
    /// The odds as `rollbook odds` prints them. The title heads a picture; the other formats have none.
    pub fn chart(&self, format: ChartFormat, title: &str) -> String {
        match format {
            ChartFormat::Text => text::draw(self),
            ChartFormat::Json => serde_json::to_string(self).unwrap_or_default() + "\n",
            ChartFormat::Csv => csv::write(self, Dialect::Plain),
            ChartFormat::Excel => csv::write(self, Dialect::Excel),
            ChartFormat::Svg => svg::draw(self, title),
        }
    }
}

impl OddsBy {
    /// The odds as `rollbook odds --by` prints them. The title heads a picture; the other formats have none.
    pub fn chart(&self, format: ChartFormat, title: &str) -> String {
        match format {
            ChartFormat::Text => columns::text(self),
            ChartFormat::Json => serde_json::to_string(self).unwrap_or_default() + "\n",
            ChartFormat::Csv => columns::csv(self, Dialect::Plain),
            ChartFormat::Excel => columns::csv(self, Dialect::Excel),
            ChartFormat::Svg => svg::draw_columns(self, title),
        }
    }
}
