//! The names of the built-in functions, and what each takes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Abs,
    All,
    Any,
    Ceil,
    Clamp,
    Covers,
    Draw,
    First,
    Flatten,
    Floor,
    Get,
    Highest,
    Join,
    Keys,
    Last,
    Len,
    Lowest,
    Max,
    Maximum,
    Merge,
    Min,
    Mod,
    Pick,
    Pool,
    Range,
    Record,
    Repeat,
    Reverse,
    Round,
    Signed,
    Sort,
    Split,
    Sum,
    Take,
    Tally,
    Text,
    Unique,
    Values,
}

pub struct Signature {
    pub builtin: Builtin,
    /// A call as it might be written, which starts with the name.
    pub usage: &'static str,
    pub arguments: std::ops::RangeInclusive<usize>,
}

impl Signature {
    pub fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }
}

const fn takes(builtin: Builtin, least: usize, most: usize, usage: &'static str) -> Signature {
    Signature { builtin, usage, arguments: least..=most }
}

pub const SIGNATURES: &[Signature] = &[
    takes(Builtin::Abs, 1, 1, "abs(number)"),
    takes(Builtin::All, 1, 1, "all(list)"),
    takes(Builtin::Any, 1, 1, "any(list)"),
    takes(Builtin::Ceil, 1, 1, "ceil(number)"),
    takes(Builtin::Clamp, 3, 3, "clamp(number, low, high)"),
    takes(Builtin::Covers, 2, 2, "covers(scores, minimums)"),
    takes(Builtin::Draw, 2, 2, "draw(@table, count)"),
    takes(Builtin::First, 1, 1, "first(list)"),
    takes(Builtin::Flatten, 1, 1, "flatten(list)"),
    takes(Builtin::Floor, 1, 1, "floor(number)"),
    takes(Builtin::Get, 3, 3, "get(record, key, fallback)"),
    takes(Builtin::Highest, 2, 2, "highest(list, count)"),
    takes(Builtin::Join, 1, 2, "join(list, ', ')"),
    takes(Builtin::Keys, 1, 1, "keys(record)"),
    takes(Builtin::Last, 1, 1, "last(list)"),
    takes(Builtin::Len, 1, 1, "len(list)"),
    takes(Builtin::Lowest, 2, 2, "lowest(list, count)"),
    takes(Builtin::Max, 1, usize::MAX, "max(a, b)"),
    takes(Builtin::Maximum, 1, 1, "maximum(dice)"),
    takes(Builtin::Merge, 2, usize::MAX, "merge(record, changes)"),
    takes(Builtin::Min, 1, usize::MAX, "min(a, b)"),
    takes(Builtin::Mod, 2, 2, "mod(number, divisor)"),
    takes(Builtin::Pick, 1, 1, "pick(list)"),
    takes(Builtin::Pool, 2, 2, "pool(count, dice)"),
    takes(Builtin::Range, 2, 2, "range(first, last)"),
    takes(Builtin::Record, 2, 2, "record(keys, values)"),
    takes(Builtin::Repeat, 2, 2, "repeat(count, dice)"),
    takes(Builtin::Reverse, 1, 1, "reverse(list)"),
    takes(Builtin::Round, 1, 1, "round(number)"),
    takes(Builtin::Signed, 1, 1, "signed(number)"),
    takes(Builtin::Sort, 1, 2, "sort(list, by)"),
    takes(Builtin::Split, 2, 2, "split(text, '/')"),
    takes(Builtin::Sum, 1, 1, "sum(list)"),
    takes(Builtin::Take, 2, 2, "take(list, count)"),
    takes(Builtin::Tally, 1, 1, "tally(list)"),
    takes(Builtin::Text, 1, 1, "text(value)"),
    takes(Builtin::Unique, 1, 1, "unique(list)"),
    takes(Builtin::Values, 1, 1, "values(record)"),
];

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Signature> {
        SIGNATURES.iter().find(|signature| signature.usage.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
    }

    pub fn signature(self) -> &'static Signature {
        &SIGNATURES[self as usize]
    }
}

#[test]
fn signatures_are_in_the_order_of_the_enum() {
    assert!(SIGNATURES.iter().enumerate().all(|(index, signature)| signature.builtin as usize == index));
}
