//! Every text that a program mentions, stored once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

use super::Symbol;

use crate::base::text;

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    known: IndexMap<Arc<str>, Known, FxBuildHasher>,
}

#[derive(Clone, Copy, Debug)]
struct Known {
    folded: u32,
    hash: u64,
    is_plain: bool,
}

/// A hash that is the same on every platform and in every release, since seeds depend on it.
pub fn stable_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\')
}

impl Symbols {
    pub fn add(&mut self, text: &str) -> Symbol {
        let folded = text::fold(text);
        let new = Known { folded: self.known.len() as u32, hash: stable_hash(&folded), is_plain: is_plain(&folded) };
        let (mut index, known) = match self.known.get_full(&*folded) {
            Some((index, _, known)) => (index, *known),
            None => (self.known.insert_full((*folded).into(), new).0, new),
        };
        if folded != text {
            index = self.known.insert_full(text.into(), Known { is_plain: is_plain(text), ..known }).0;
        }
        Symbol::new(index, known.folded, text.len())
    }

    pub(super) fn reserve(&mut self, count: usize) {
        self.known.reserve(count);
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.known.get_full(text).map(|(index, _, known)| Symbol::new(index, known.folded, text.len()))
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        self.known.get_index(symbol.index()).map(|(text, _)| text).expect("a symbol comes from this table")
    }

    /// The text, unless it has something that JSON must escape.
    #[inline]
    pub(super) fn plain_text(&self, symbol: Symbol) -> Option<&str> {
        self.known.get_index(symbol.index()).filter(|(_, known)| known.is_plain).map(|(text, _)| &**text)
    }

    /// The [`stable_hash`] of the folded text.
    pub fn hash(&self, symbol: Symbol) -> u64 {
        self.known[symbol.index()].hash
    }
}
