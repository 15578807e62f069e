//! Bounds on everything that an author can make loop, nest or grow. `docs/limits.md` states them.

pub const FILE_BYTES: usize = 16 << 20;
pub const LOADED_BYTES: usize = 32 << 20;
/// Punctuation in those files that can start a key, a value or an operand. Each can cost 500 bytes to parse.
pub const LOADED_MARKS: usize = 1_500_000;
pub const SAVED_BYTES: usize = 2 << 20;
pub const FILES: usize = 1_000;
pub const INCLUDE_DEPTH: usize = 32;
/// Procedures in one program, counting those that are called.
pub const PROCEDURES: usize = 64;
pub const STEPS: usize = 5_000;
/// Compiled expression parts, which `original` and called procedures can multiply.
pub const NODES: usize = 4_000_000;

/// Columns of one imported table, cells of one import, and the bytes that a workbook unpacks to.
pub const IMPORTED_COLUMNS: usize = 200;
pub const IMPORTED_CELLS: usize = 3_000_000;
#[cfg(feature = "workbooks")]
pub const WORKBOOK_BYTES: u64 = 128 << 20;

pub const EXPRESSION_BYTES: usize = 20_000;
pub const BRACKET_DEPTH: usize = 100;
/// Operators piled on one another, as in `1 + 1 + 1 + ...`.
pub const OPERATOR_DEPTH: u16 = 500;

pub const DICE: i64 = 100_000;
pub const SIDES: i64 = 1_000_000_000_000;
/// Tables and functions that are being read at one moment.
pub const RECURSION: u32 = 500;
/// Tries of an `until`, a rerolled row or a rerolled die.
pub const ATTEMPTS: u32 = 1_000_000;
pub const ROUNDS: usize = 100_000;

/// Items in one value, counting those of nested lists and each byte of text as an eighth.
pub const VALUE_SIZE: u64 = 1_000_000;
pub const VALUE_DEPTH: u64 = 64;
pub const RECORD_FIELDS: usize = 10_000;
pub const TEXT_BYTES: usize = 1 << 20;
/// Items in all the lists and records of one result, working values included.
pub const ARENA_ITEMS: usize = 8_000_000;
pub const ARENA_TEXT_BYTES: usize = 64 << 20;

/// Units of work for one result. A unit is one operation, die or list item.
pub const WORK: u64 = 100_000_000;
/// Work spent on starting over, after which a setting or requirement is given up.
pub const RESTART_WORK: u64 = 50_000_000;
/// The same for `--where`, which is often aimed at rare results.
pub const SEARCH_WORK: u64 = 500_000_000;

/// Work spent on exact odds before they are sampled instead, and then on the samples.
pub const COUNTING_WORK: u64 = 200_000_000;
pub const SAMPLING_WORK: u64 = 200_000_000;
pub const SAMPLES: u64 = 1_000_000;
/// No estimate rests on fewer runs, and these may take this much work.
pub const FEWEST_SAMPLES: u64 = 1_000;
pub const LONGEST_SAMPLING: u64 = 20_000_000_000;
/// A diff makes this many pairs of runs, or as many as this work allows.
pub const DIFF_RUNS: u64 = 20_000;
pub const DIFF_WORK: u64 = 100_000_000;
/// Work that a diff spends on the exact odds of the fields that a change reaches first, and on those of all the rest.
pub const DIFF_FIRST_WORK: u64 = 1_000_000_000;
pub const DIFF_COUNTING_WORK: u64 = 150_000_000;
/// Values of a step whose odds are set side by side.
pub const COLUMNS: usize = 40;
/// Outcomes or states that a count holds at one time.
pub const OUTCOMES: usize = 500_000;
/// An endless tail is cut once it is less than this share of the answer.
pub const TAIL: f64 = 1e-9;

/// What a template may do and print for one result. A unit of its work is one instruction or 64 bytes.
pub const TEMPLATE_WORK: u64 = 2_000_000;
pub const TEMPLATE_BYTES: usize = 4 << 20;
/// Words and signs in one expression of a template, and `elif`s in all of it.
pub const TEMPLATE_CHAIN: usize = 1_000;

/// Work that `check` aims to spend on following one procedure's outcomes. Large tables earn more.
pub const CHECKING_WORK: u64 = 16_000_000;

/// Runs `work` with room for the deepest single expression, whatever thread the caller is on.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    maybe_grow(1 << 20, 8 << 20, work)
}

#[cfg(not(target_family = "wasm"))]
pub use stacker::maybe_grow;

/// A browser's stack cannot be grown.
#[cfg(target_family = "wasm")]
pub fn maybe_grow<T>(_least: usize, _size: usize, work: impl FnOnce() -> T) -> T {
    work()
}

/// A user's number as a length. One that is past every limit is held to a size that any platform's `usize` can take.
pub fn length(number: u64) -> usize {
    number.min(1 << 30) as usize
}
