//! A value during a run: two words that can be copied freely, with any contents kept in an [`Arena`](super::Arena).

/// Every payload is one 64-bit word, so that a datum travels in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Null,
    False,
    True,
    Whole(i64),
    Fraction(Ratio),
    /// The numerator and denominator, in the arena, of one that is too large for a [`Ratio`].
    LargeFraction(Slice),
    /// Text that the program knew when it was compiled.
    Symbol(Symbol),
    /// Text made during the run.
    Text(Slice),
    List(Slice),
    Record(Fields),
    /// A number that a count has not yet had to look at.
    Unknown(super::Unknown),
}

impl From<bool> for Datum {
    fn from(flag: bool) -> Self {
        if flag { Datum::True } else { Datum::False }
    }
}

impl Datum {
    pub fn is_text(self) -> bool {
        matches!(self, Datum::Symbol(_) | Datum::Text(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self, Datum::Whole(_) | Datum::Unknown(_)) || self.is_fraction()
    }

    pub fn is_fraction(self) -> bool {
        matches!(self, Datum::Fraction(_) | Datum::LargeFraction(_))
    }
}

/// A fraction in lowest terms, with 40 bits for its numerator and 24 for its denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio(i64);

impl Ratio {
    pub fn new(numerator: i64, denominator: i64) -> Option<Self> {
        Some(Self(numerator << 24 | denominator))
            .filter(|ratio| (ratio.numerator(), ratio.denominator()) == (numerator, denominator))
    }

    pub fn numerator(self) -> i64 {
        self.0 >> 24
    }

    pub fn denominator(self) -> i64 {
        self.0 & 0xff_ffff
    }
}

/// A run of arena items or of text bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slice(u64);

impl Slice {
    pub fn new(start: usize, length: usize) -> Self {
        Self(start as u64 | (length as u64) << 32)
    }

    pub fn start(self) -> usize {
        self.0 as u32 as usize
    }

    pub fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start()..self.start() + self.len()
    }
}

/// Two lists of one length. Records made by the same expression share their keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields(u64);

// The packing relies on these.
const _: () = assert!(crate::base::limits::ARENA_ITEMS < 1 << 24 && crate::base::limits::RECORD_FIELDS < 1 << 16);

impl Fields {
    pub fn new(keys: Slice, values: Slice) -> Self {
        Self(keys.start() as u64 | (values.start() as u64) << 24 | (values.len() as u64) << 48)
    }

    pub fn keys(self) -> Slice {
        Slice::new(self.0 as usize & 0xff_ffff, (self.0 >> 48) as usize)
    }

    pub fn values(self) -> Slice {
        Slice::new((self.0 >> 24) as usize & 0xff_ffff, (self.0 >> 48) as usize)
    }
}

/// A known text, and the one that it folds to, so that comparing two is comparing numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u64);

impl Symbol {
    /// The limits on files keep a program far below 2^24 texts.
    pub fn new(index: usize, folded: u32, bytes: usize) -> Self {
        Self((index as u64) << 40 | (bytes as u64 / 8).min(0xffff) << 24 | u64::from(folded))
    }

    pub fn index(self) -> usize {
        (self.0 >> 40) as usize
    }

    pub fn folded(self) -> u32 {
        self.0 as u32 & 0xff_ffff
    }

    /// An eighth of the text's length, which is how it counts toward the size of a value.
    pub fn eighths(self) -> u64 {
        self.0 >> 24 & 0xffff
    }
}
