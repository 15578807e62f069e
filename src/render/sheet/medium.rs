//! What the formats for people have in common: which pieces are drawn, and in what order.

use super::layout::{self, Page, StatBlock};
use crate::base::text::printable;
use crate::render::contents::Sheet;
use crate::value::Value;
use crate::value::ValueRef;

/// Draws what [`layout`] has arranged. A stamp says how to make the same result again.
pub trait Medium: Default {
    /// Has it say which step each entry is, if it has a way to.
    fn name_steps(&mut self) {}
    /// What a file starts with.
    fn open(&mut self, _title: &str) {}
    fn close(&mut self) {}
    /// The head of a numbered list of stat blocks.
    fn list_head(&mut self, title: &str, stamp: &str);
    fn pages(&mut self, pages: &[Page], stamp: &str);
    fn stat_block(&mut self, block: &StatBlock, number: Option<u64>);
    /// The stamp of a stat block that stands alone.
    fn footer(&mut self, stamp: &str);
    /// What separates two sheets.
    fn gap(&mut self);
    /// An expression's value, which has no sheet.
    fn value(&mut self, value: &Value, number: Option<u64>);
    fn finish(self) -> String;
}

/// What is known of a run before its first result.
#[derive(Clone)]
pub struct Batch {
    pub seed: u64,
    /// How many results there will be, if a number was asked for.
    pub count: Option<u64>,
    pub title: String,
    pub compact: bool,
    pub names_steps: bool,
}

/// A piece of the output.
#[derive(Clone, Copy)]
pub enum Piece<'r> {
    Start,
    Item(u64, ValueRef<'r>, Option<&'r Sheet>),
    End,
}

impl Batch {
    pub fn draw<D: Medium>(&self, output: &mut Vec<u8>, piece: Piece) {
        let mut medium = D::default();
        if self.names_steps {
            medium.name_steps();
        }
        match piece {
            Piece::Start if self.count.is_none() => {}
            Piece::Start => {
                medium.open(&self.title);
                if self.compact {
                    medium.list_head(&self.title, &self.stamp(None));
                }
            }
            Piece::Item(item, value, sheet) => self.item(&mut medium, item, value, sheet),
            Piece::End => medium.close(),
        }
        output.extend_from_slice(medium.finish().as_bytes());
    }

    fn item(&self, medium: &mut impl Medium, item: u64, value: ValueRef, sheet: Option<&Sheet>) {
        let number = self.count.map(|_| item + 1);
        // A file with one result is named after it, so it could not be opened sooner.
        if number.is_none() {
            medium
                .open(&sheet.and_then(|sheet| sheet.heading.as_deref()).map_or(self.title.as_str().into(), printable));
        }
        let Some(sheet) = sheet else { return medium.value(&value.to_value(), number) };
        if item > 0 || (self.compact && number.is_some()) {
            medium.gap();
        }
        if !self.compact {
            return medium.pages(&layout::pages(sheet), &self.stamp(number));
        }
        medium.stat_block(&StatBlock::new(sheet), number);
        if number.is_none() {
            medium.footer(&self.stamp(None));
        }
    }

    fn stamp(&self, number: Option<u64>) -> String {
        number.map_or_else(|| format!("Seed {}", self.seed), |number| format!("Seed {}, number {number}", self.seed))
    }
}
