//! The built-in functions on lists and records.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::{Calculator, any_unknown};
use crate::base::problem::{Fallible, Problem};
use crate::base::text;
use crate::value::{Arena, Datum, Fields, Seen, Slice};

type Items = SmallVec<[Datum; 16]>;

pub fn len(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(Datum::Whole(match calculator.arena.as_str(arguments[0]) {
        Some(text) => text.chars().count(),
        None => calculator.arena.need_values(arguments[0])?.len(),
    } as i64))
}

pub fn keys(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(Datum::List(calculator.arena.need_record(arguments[0])?.keys()))
}

pub fn values(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.arena.need_values(arguments[0]).map(Datum::List)
}

pub fn first(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.arena.items(calculator.arena.need_values(arguments[0])?).first().copied().ok_or_else(|| empty("first"))
}

pub fn last(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.arena.items(calculator.arena.need_values(arguments[0])?).last().copied().ok_or_else(|| empty("last"))
}

pub fn all(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok((!calculator.has_flag(arguments[0], false)?).into())
}

pub fn any(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    Ok(calculator.has_flag(arguments[0], true)?.into())
}

pub fn can_cover(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (numbers, minimums) = (calculator.walked(arguments[0])?, calculator.walked(arguments[1])?);
    let minimums = calculator.arena.descending(minimums)?;
    if any_unknown(calculator.arena.items(numbers)) {
        return calculator.covers_unknown(numbers, &minimums).map(Datum::from);
    }
    Ok(covers(calculator.arena.descending(numbers)?.iter(), minimums.iter()).into())
}

pub fn unique(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let list = calculator.walked(arguments[0])?;
    calculator.list(Seen::of(calculator.arena, list).items)
}

pub fn reverse(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let list = calculator.walked(arguments[0])?;
    calculator.list(calculator.copied(list).into_iter().rev())
}

pub fn flatten(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (list, mut items) = (calculator.walked(arguments[0])?, Items::new());
    for &item in calculator.arena.items(list) {
        match item {
            Datum::List(inner) => items.extend_from_slice(calculator.arena.items(inner)),
            _ => items.push(item),
        }
    }
    calculator.list(items)
}

pub fn take(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (list, count) = (calculator.walked(arguments[0])?, calculator.arena.need_count(arguments[1])?);
    calculator.list(calculator.copied(list).into_iter().take(count))
}

pub fn highest(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.sorted(arguments, true)
}

pub fn lowest(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    calculator.sorted(arguments, false)
}

pub fn sort(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let [list, by] = *arguments else { return calculator.sorted(arguments, false) };
    let (list, by) = (calculator.walked(list)?, calculator.arena.need_values(by)?);
    if list.len() != by.len() {
        let problem = Problem::new(format!("there are {} items, but {} values to sort them by", list.len(), by.len()));
        return Err(problem.help("give one for each item"));
    }
    check_sortable(calculator.arena, calculator.arena.items(by))?;
    calculator.work.spend(4 * list.len() as u64)?;
    let mut pairs: SmallVec<[_; 16]> = calculator.copied(by).into_iter().zip(calculator.copied(list)).collect();
    pairs.sort_by(|left, right| order(calculator.arena, left.0, right.0));
    calculator.list(pairs.into_iter().map(|(_, item)| item))
}

pub fn tally(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (list, mut seen, mut counts) =
        (calculator.walked(arguments[0])?, Seen::default(), SmallVec::<[i64; 24]>::new());
    for &item in calculator.arena.items(list) {
        match seen.insert(calculator.arena, item) {
            (_, true) => counts.push(1),
            (at, false) => counts[at] += 1,
        }
    }
    calculator.arena.record_of(&seen.items, &counts.into_iter().map(Datum::Whole).collect::<Items>())
}

pub fn record(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    let (keys, values) = (calculator.arena.need_keys(arguments[0])?, calculator.arena.need_values(arguments[1])?);
    if keys.len() != values.len() {
        let problem = Problem::new(format!("there are {} keys for {} values", keys.len(), values.len()));
        return Err(problem.help("give one value for each key"));
    }
    Ok(Datum::Record(Fields::new(calculator.arena.keys(keys)?, values)))
}

pub fn merge(calculator: &mut Calculator, arguments: &[Datum]) -> Fallible<Datum> {
    arguments[1..].iter().try_fold(arguments[0], |so_far, &next| {
        calculator.join_records(calculator.arena.need_record(so_far)?, calculator.arena.need_record(next)?, None)
    })
}

impl Calculator<'_> {
    /// The values of a list or record, with the work of walking them paid for.
    pub(super) fn walked(&mut self, datum: Datum) -> Fallible<Slice> {
        let list = self.arena.need_values(datum)?;
        self.work.spend(self.arena.size(Datum::List(list))).map(|()| list)
    }

    pub(super) fn copied(&self, list: Slice) -> Items {
        Items::from_slice(self.arena.items(list))
    }

    pub(super) fn list(&mut self, items: impl IntoIterator<Item = Datum>) -> Fallible<Datum> {
        let start = self.arena.pending.len();
        self.arena.pending.extend(items);
        self.arena.collect(start).map(Datum::List)
    }

    fn has_flag(&mut self, list: Datum, wanted: bool) -> Fallible<bool> {
        let list = self.walked(list)?;
        self.arena
            .items(list)
            .iter()
            .try_fold(false, |found, &item| Ok((self.arena.need_flag(item)? == wanted) | found))
    }

    /// A list in order, or as many of it as a second argument asks for.
    fn sorted(&mut self, arguments: &[Datum], descending: bool) -> Fallible<Datum> {
        let list = self.walked(arguments[0])?;
        let count = arguments.get(1).map_or(Ok(list.len()), |&count| self.arena.need_count(count))?;
        if count > list.len() {
            return Err(too_few(count, list.len()));
        }
        let mut items = self.copied(list);
        self.sort(&mut items, descending)?;
        self.arena.list(&items[..count]).map(Datum::List)
    }

    pub fn sort(&mut self, items: &mut [Datum], descending: bool) -> Fallible<()> {
        let whole = |item: &Datum| if let Datum::Whole(whole) = item { Some(*whole) } else { None };
        let mut numbers: SmallVec<[i64; 16]> = items.iter().map_while(whole).collect();
        if descending && numbers.len() == items.len() {
            sort_descending(&mut numbers);
            items.iter_mut().zip(&numbers).for_each(|(item, &number)| *item = Datum::Whole(number));
        } else if any_unknown(items) {
            check_sortable(self.arena, items)?;
            self.sort_unknown(items)?;
            if !descending {
                items.reverse();
            }
        } else {
            check_sortable(self.arena, items)?;
            items.sort_by(
                |&left, &right| {
                    if descending { order(self.arena, right, left) } else { order(self.arena, left, right) }
                },
            );
        }
        self.work.spend(4 * items.len() as u64)
    }
}

/// The order of a sorted list: numbers by size, and text by the alphabet.
fn order(arena: &Arena, left: Datum, right: Datum) -> Ordering {
    let by_text = || arena.as_str(left).map(text::fold).cmp(&arena.as_str(right).map(text::fold));
    arena.as_number(left).cmp(&arena.as_number(right)).then_with(by_text)
}

fn check_sortable(arena: &Arena, items: &[Datum]) -> Fallible<()> {
    let like_first = |item: &&Datum| if items[0].is_text() { item.is_text() } else { item.is_number() };
    let Some(&odd) = items.iter().find(|item| !like_first(item)) else { return Ok(()) };
    let problem = Problem::new(format!("cannot sort {} among these", arena.describe(odd)));
    Err(problem.help("sort all numbers or all text; `sort(list, by)` sorts anything else"))
}

impl Arena {
    /// The numbers of a list, highest first.
    pub fn descending(&self, list: Slice) -> Fallible<SmallVec<[i64; 16]>> {
        let mut numbers: SmallVec<[i64; 16]> = smallvec::smallvec![0; list.len()];
        for (number, &item) in numbers.iter_mut().zip(self.items(list)) {
            *number = self.need_whole(item)?;
        }
        sort_descending(&mut numbers);
        Ok(numbers)
    }
}

/// Whether the numbers can be dealt out so that each minimum is met. Both must be sorted, highest first.
pub fn covers<T: PartialOrd>(mut numbers: impl Iterator<Item = T>, mut minimums: impl Iterator<Item = T>) -> bool {
    minimums.all(|minimum| numbers.next().is_some_and(|number| number >= minimum))
}

/// A handful of rolls is sorted without branches, since which way each comparison goes cannot be predicted.
pub fn sort_descending(numbers: &mut [i64]) {
    if numbers.len() > 16 {
        return numbers.sort_unstable_by(|left, right| right.cmp(left));
    }
    for sorted in 1..numbers.len() {
        let mut next = numbers[sorted];
        for place in &mut numbers[..sorted] {
            (*place, next) = (next.max(*place), next.min(*place));
        }
        numbers[sorted] = next;
    }
}

pub fn empty(function: &str) -> Problem {
    let problem = Problem::new(format!("`{function}` needs at least one item, and this list is empty"));
    problem.help("test for that first, with `if len(list) == 0`")
}

pub fn too_few(wanted: usize, there: usize) -> Problem {
    Problem::new(format!("cannot take {wanted} from only {there}")).help(format!("ask for at most {there}"))
}
