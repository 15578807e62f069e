//! Every text that a program mentions, stored once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

use super::Symbol;
use crate::common::text;

#[derive(Clone, Debug, Default)]
pub struct Symbols(IndexMap<Arc<str>, Known, FxBuildHasher>);

#[derive(Clone, Copy, Debug)]
struct Known {
    folded: u32,
    hash: u64,
}

/// A hash that is the same on every platform and in every release, since seeds depend on it.
pub fn stable_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

impl Symbols {
    pub fn add(&mut self, text: &str) -> Symbol {
        if let Some(symbol) = self.find(text) {
            return symbol;
        }
        let folded = text::fold(text);
        let known = match self.0.get_full(&*folded) {
            Some((_, _, known)) => *known,
            None => {
                let known = Known { folded: self.0.len() as u32, hash: stable_hash(&folded) };
                self.0.insert(folded.into(), known);
                known
            }
        };
        self.find(text)
            .unwrap_or_else(|| Symbol::new(self.0.insert_full(text.into(), known).0, known.folded, text.len()))
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.0.get_full(text).map(|(index, _, known)| Symbol::new(index, known.folded, text.len()))
    }

    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        self.0.get_index(symbol.index()).map(|(text, _)| text).expect("a symbol comes from this table")
    }

    /// The [`stable_hash`] of the folded text.
    pub fn hash(&self, symbol: Symbol) -> u64 {
        self.0[symbol.index()].hash
    }
}
