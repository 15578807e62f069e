//! What the operators and the built-in functions do to values.

mod arithmetic;
mod lists;
mod numbers;
mod unknowns;
mod words;

use std::ops::RangeInclusive;

pub use arithmetic::Combine;
pub use lists::{covers, empty, sort_descending, too_few};
pub use unknowns::{Calculating, any_unknown, are_of_one_roll};

use super::{NodeId, Operation, Shape};
use crate::base::problem::Fallible;
use crate::base::work::Work;
use crate::value::{Arena, Datum};

/// All that it takes to make values from values, with no dice and no steps.
pub struct Calculator<'m> {
    pub arena: &'m mut Arena,
    pub work: &'m mut Work,
}

/// All that there is to a built-in function.
pub struct Definition {
    pub builtin: Builtin,
    /// A call as it might be written, which starts with the name.
    pub usage: &'static str,
    pub arguments: RangeInclusive<usize>,
    pub meaning: Meaning,
}

pub enum Meaning {
    /// All that it might give, and then what it does give.
    Gives(fn(&[Shape]) -> Shape, fn(&mut Calculator, &[Datum]) -> Fallible<Datum>),
    /// It rolls, or decides how often an argument is worked out, so it is an operation of the interpreter.
    Becomes(fn(&[NodeId]) -> Operation),
}

use Meaning::{Becomes, Gives};

macro_rules! builtins {
    ($($builtin:ident $usage:literal $arguments:expr => $meaning:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $($builtin),* }

        pub const BUILTINS: &[Definition] =
            &[$(Definition { builtin: Builtin::$builtin, usage: $usage, arguments: $arguments, meaning: $meaning }),*];
    };
}

const MANY: usize = usize::MAX;

builtins! {
    Abs      "abs(number)"                1..=1    => Gives(number, numbers::abs),
    All      "all(list)"                  1..=1    => Gives(flag, lists::all),
    Any      "any(list)"                  1..=1    => Gives(flag, lists::any),
    Ceil     "ceil(number)"               1..=1    => Gives(number, numbers::ceil),
    Clamp    "clamp(number, low, high)"   3..=3    => Gives(any_argument, numbers::clamp),
    Covers   "covers(scores, minimums)"   2..=2    => Gives(flag, lists::can_cover),
    Draw     "draw(@table, count)"        2..=2    => Becomes(|nodes| Operation::DrawItems(nodes[0], nodes[1])),
    First    "first(list)"                1..=1    => Gives(one_item, lists::first),
    Flatten  "flatten(list)"              1..=1    => Gives(inner_items, lists::flatten),
    Floor    "floor(number)"              1..=1    => Gives(number, numbers::floor),
    Get      "get(record, key, fallback)" 3..=3    => Becomes(|nodes| Operation::Get(nodes[0], nodes[1], nodes[2])),
    Highest  "highest(list, count)"       2..=2    => Gives(some_items, lists::highest),
    Join     "join(list, ', ')"           1..=2    => Gives(any_text, words::join),
    Keys     "keys(record)"               1..=1    => Gives(|shapes| Shape::list(shapes[0].keys()), lists::keys),
    Last     "last(list)"                 1..=1    => Gives(one_item, lists::last),
    Len      "len(list)"                  1..=1    => Gives(number, lists::len),
    Lowest   "lowest(list, count)"        2..=2    => Gives(some_items, lists::lowest),
    Max      "max(a, b)"                  1..=MANY => Gives(extreme, numbers::max),
    Maximum  "maximum(dice)"              1..=1    => Becomes(|nodes| Operation::Maximum(nodes[0])),
    Merge    "merge(record, changes)"     2..=MANY => Gives(any_argument, lists::merge),
    Min      "min(a, b)"                  1..=MANY => Gives(extreme, numbers::min),
    Mod      "mod(number, divisor)"       2..=2    => Gives(number, numbers::remainder),
    Pick     "pick(list)"                 1..=1    => Becomes(|nodes| Operation::Pick(nodes[0])),
    Pool     "pool(count, dice)"          2..=2    => Becomes(|nodes| repeat(nodes, true)),
    Range    "range(first, last)"         2..=2    => Gives(|_| Shape::list(Shape::number()), numbers::range),
    Record   "record(keys, values)"       2..=2    => Gives(paired, lists::record),
    Repeat   "repeat(count, dice)"        2..=2    => Becomes(|nodes| repeat(nodes, false)),
    Reverse  "reverse(list)"              1..=1    => Gives(some_items, lists::reverse),
    Round    "round(number)"              1..=1    => Gives(number, numbers::round),
    Signed   "signed(number)"             1..=1    => Gives(any_text, words::signed),
    Sort     "sort(list, by)"             1..=2    => Gives(some_items, lists::sort),
    Split    "split(text, '/')"           2..=2    => Gives(|_| Shape::list(Shape::any_text()), words::split),
    Sum      "sum(list)"                  1..=1    => Gives(|shapes| extreme(shapes).or(&Shape::number()), numbers::sum),
    Take     "take(list, count)"          2..=2    => Gives(some_items, lists::take),
    Tally    "tally(list)"                1..=1    => Gives(counted, lists::tally),
    Text     "text(value)"                1..=1    => Gives(written, words::text),
    Unique   "unique(list)"               1..=1    => Gives(some_items, lists::unique),
    Values   "values(record)"             1..=1    => Gives(some_items, lists::values),
    // New ones go below, where they give way to a function of the same name that a user already has.
    An       "an('eel')"                  1..=1    => Gives(any_text, words::an),
    Capital  "capital(text)"              1..=1    => Gives(any_text, words::capital),
        HouseRuled "house_ruled(@table)"      0..=MANY => Becomes(|_| unreachable!("it is known at load")),
    Listing  "listing(list)"              1..=1    => Gives(any_text, words::listing),
    Number   "number('12')"               1..=1    => Gives(number, words::number),
    Plural   "plural('wolf', count)"      1..=2    => Gives(any_text, words::plural),
    Roll     "roll('2d4+1')"              1..=1    => Becomes(|nodes| Operation::Roll(nodes[0])),
}

impl Definition {
    pub fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }
}

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Definition> {
        BUILTINS.iter().find(|known| known.usage.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
    }

    /// Whether a file may have a function of this name, as it could before this one was built in.
    pub fn gives_way(self) -> bool {
        self as usize > Self::Values as usize
    }

    pub fn shape(self, arguments: &[Shape]) -> Shape {
        if let Gives(shape, _) = BUILTINS[self as usize].meaning { shape(arguments) } else { Shape::any() }
    }

    #[inline]
    pub fn apply(self, mut calculator: Calculator, arguments: &[Datum]) -> Fallible<Datum> {
        let Gives(_, work) = BUILTINS[self as usize].meaning else { unreachable!("it became an operation") };
        work(&mut calculator, arguments)
    }
}

fn repeat(nodes: &[NodeId], sorted: bool) -> Operation {
    Operation::Repeat { count: nodes[0], item: nodes[1], sorted }
}

fn number(_: &[Shape]) -> Shape {
    Shape::number()
}

fn flag(_: &[Shape]) -> Shape {
    Shape::flag()
}

fn any_text(_: &[Shape]) -> Shape {
    Shape::any_text()
}

fn written(shapes: &[Shape]) -> Shape {
    Shape::of(&"".into()).followed_by(&shapes[0])
}

fn any_argument(shapes: &[Shape]) -> Shape {
    shapes.iter().cloned().collect()
}

fn one_item(shapes: &[Shape]) -> Shape {
    shapes[0].values()
}

fn some_items(shapes: &[Shape]) -> Shape {
    Shape::list(shapes[0].values())
}

fn inner_items(shapes: &[Shape]) -> Shape {
    Shape::list(shapes[0].values().or(&shapes[0].values().values()))
}

fn paired(shapes: &[Shape]) -> Shape {
    Shape::record_of(&shapes[0].keys(), &shapes[1].values())
}

fn counted(shapes: &[Shape]) -> Shape {
    Shape::record_of(&shapes[0].values(), &Shape::number())
}

fn extreme(shapes: &[Shape]) -> Shape {
    if let [list] = shapes { list.values().combined(&Shape::number()) } else { any_argument(shapes) }
}
