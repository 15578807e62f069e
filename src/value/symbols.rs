//! Every text that a program mentions, stored once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

use super::Symbol;

use crate::base::text;

/// Copies share their table. Bare dice need none, and making one would be a tenth of parsing and rolling them.
#[derive(Clone, Debug, Default)]
pub struct Symbols(Option<Arc<Table>>);

type Table = IndexMap<Arc<str>, Known, FxBuildHasher>;

#[derive(Clone, Copy, Debug)]
struct Known {
    folded: u32,
    hash: u64,
    /// It has nothing that JSON must escape.
    is_plain: bool,
    is_ascii: bool,
}

/// A hash that is the same on every platform and in every release, since seeds depend on it.
pub fn stable_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

impl Known {
    fn new(text: &str, folded: u32, hash: u64) -> Self {
        let is_plain = text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
        Self { folded, hash, is_plain, is_ascii: text.is_ascii() }
    }
}

impl Symbols {
    #[inline]
    fn entry(&self, symbol: Symbol) -> (&Arc<str>, &Known) {
        self.0.as_ref().and_then(|table| table.get_index(symbol.index())).expect("a symbol comes from this table")
    }

    pub fn add(&mut self, text: &str) -> Symbol {
        let (table, folded) = (Arc::make_mut(self.0.get_or_insert_default()), text::fold(text));
        let new = Known::new(&folded, table.len() as u32, stable_hash(&folded));
        let (mut index, known) = match table.get_full(&*folded) {
            Some((index, _, known)) => (index, *known),
            None => (table.insert_full((*folded).into(), new).0, new),
        };
        if folded != text {
            index = table.insert_full(text.into(), Known::new(text, known.folded, known.hash)).0;
        }
        Symbol::new(index, known.folded, text.len())
    }

    pub(super) fn reserve(&mut self, count: usize) {
        Arc::make_mut(self.0.get_or_insert_default()).reserve(count);
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.0.as_ref()?.get_full(text).map(|(index, _, known)| Symbol::new(index, known.folded, text.len()))
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        self.entry(symbol).0
    }

    /// The text, unless it has something that JSON must escape.
    #[inline]
    pub(super) fn plain_text(&self, symbol: Symbol) -> Option<&str> {
        Some(self.entry(symbol)).filter(|(_, known)| known.is_plain).map(|(text, _)| &**text)
    }

    /// The [`stable_hash`] of the text in [lower case](text::lower), which for ASCII is its folded form.
    #[inline]
    pub fn lower_hash(&self, symbol: Symbol) -> u64 {
        let known = self.entry(symbol).1;
        if known.is_ascii { known.hash } else { stable_hash(&text::lower(self.text(symbol))) }
    }

    /// The [`stable_hash`] of the folded text.
    pub fn hash(&self, symbol: Symbol) -> u64 {
        self.entry(symbol).1.hash
    }
}
