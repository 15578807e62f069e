//! Dealing numbers into a record, each at or above its minimum.

use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::base::problem::{Fallible, Kind, Problem};
use crate::program::builtins::{any_unknown, covers, sort_descending, too_few};
use crate::program::{Arrangement, NodeId};
use crate::run::refusal::{because, refuses_setting};
use crate::run::setting::numbered;
use crate::run::{Chances, Client, Decision, Event, Machine, Manner, Offer, Setting, Stepped};
use crate::value::{Arena, Datum, Fields, Slice, Value};

type Numbers = SmallVec<[i64; 16]>;

/// An arrangement in progress.
struct Dealing {
    keys: Slice,
    /// By key.
    minimums: Numbers,
    /// Null until a number is dealt.
    values: SmallVec<[Datum; 16]>,
    /// What has not been dealt, and the minimums of the keys that have nothing yet, each highest first.
    numbers: Numbers,
    unmet: Numbers,
    /// If the numbers only stand in for unknown ones, those.
    unknown: Vec<Datum>,
    /// With `swaps`: the arrangements that are still open, those with the fewest swaps first.
    hands: Option<Vec<Numbers>>,
}

impl Dealing {
    /// Whether the number at `at` suits a key and leaves enough for the others.
    fn fits(&self, key: usize, at: usize) -> bool {
        if let Some(hands) = &self.hands {
            return hands.iter().any(|hand| hand[key] == self.numbers[at]);
        }
        let minimum = self.minimums[key];
        let met = self.unmet.iter().position(|&unmet| unmet == minimum).unwrap_or(0);
        fn without(list: &[i64], gone: usize) -> impl Iterator<Item = &i64> {
            list[..gone].iter().chain(&list[gone + 1..])
        }
        self.numbers[at] >= minimum && covers(without(&self.numbers, at), without(&self.unmet, met))
    }

    fn deal(&mut self, key: usize, at: usize) {
        self.hands.iter_mut().for_each(|hands| hands.retain(|hand| hand[key] == self.numbers[at]));
        let number = Datum::Whole(self.numbers.remove(at));
        self.values[key] = if self.unknown.is_empty() { number } else { self.unknown.remove(at) };
        let met = self.unmet.iter().position(|&unmet| unmet == self.minimums[key]).unwrap_or(0);
        self.unmet.remove(met);
    }
}

impl<C: Client> Machine<'_, C> {
    #[inline(never)]
    pub(in crate::run) fn arrange(
        &mut self,
        index: u32,
        arrangement: &Arrangement,
        setting: Option<&Setting>,
    ) -> Stepped {
        let step = self.program.step(index);
        let mut dealing = self.dealing(arrangement, setting.is_some())?;
        if !covers(dealing.numbers.iter(), dealing.unmet.iter()) || dealing.hands.as_ref().is_some_and(Vec::is_empty) {
            let span = self.program.span(arrangement.minimums.unwrap_or(arrangement.numbers));
            let problem =
                || Problem::new(format!("the numbers of step `{}` cannot meet its minimums", step.name)).at(span);
            if step.start_over || setting.is_some() {
                return self.refuse(step, 1, |_| Ok(problem()));
            }
            return Err(because(problem(), step)
                .help("test `covers(numbers, minimums)` in an earlier step, or write `start_over = true` to roll again")
                .into());
        }
        for (name, part) in setting.map(Setting::parts).transpose()?.iter().flat_map(|parts| parts.iter()) {
            let key = self.arena.text(name)?;
            let by_number = || numbered(name, dealing.keys.len());
            let key = self.arena.position(dealing.keys, key).or_else(by_number).ok_or_else(|| {
                self.arena
                    .no_such_part(Datum::Record(Fields::new(dealing.keys, dealing.keys)), key)
                    .of_kind(Kind::WrongCall)
            })?;
            let wanted = if let Setting::Whole(Value::Number(number)) = part { number.whole() } else { None };
            match dealing
                .numbers
                .iter()
                .position(|&number| Some(number) == wanted)
                .filter(|&at| dealing.values[key] == Datum::Null && dealing.fits(key, at))
            {
                Some(at) => dealing.deal(key, at),
                None => {
                    return self.refuse(step, 2, |_| {
                        Ok(refuses_setting(
                            step,
                            &format!("that number for `{name}` was not rolled, or cannot go there"),
                        )
                        .at(step.span)
                        .help("set the numbers that it arranges too"))
                    });
                }
            }
        }
        let wishes = arrangement
            .prefer
            .filter(|_| !dealing.unmet.is_empty())
            .map(|prefer| self.items(prefer))
            .transpose()?
            .unwrap_or_default();
        for at in 0..wishes.len() {
            let wish = self.arena.item(wishes, at);
            let key = self
                .arena
                .position(dealing.keys, wish)
                .ok_or_else(|| self.arena.no_such_part(Datum::Record(Fields::new(dealing.keys, dealing.keys)), wish))?;
            self.deal_to(index, &mut dealing, key, None, setting.is_none())?;
        }
        let mut rest: SmallVec<[usize; 16]> =
            (0..dealing.keys.len()).filter(|&key| dealing.values[key] == Datum::Null).collect();
        while !rest.is_empty() {
            let hand = dealing.hands.as_ref().map(|hands| &hands[0]);
            let key = if hand.is_some() {
                rest.remove(0)
            } else {
                rest.swap_remove(C::option(self, Chances::Even(rest.len()))?)
            };
            let kept = hand.map(|hand| hand[key]);
            self.deal_to(index, &mut dealing, key, kept, setting.is_none())?;
        }
        let value = self.arena.record(dealing.keys, &dealing.values)?;
        self.note(Event::Chosen(value, if setting.is_some() { Manner::Set } else { Manner::Arranged }));
        self.note(Event::Decided(value));
        Ok(value)
    }

    fn dealing(&mut self, arrangement: &Arrangement, is_set: bool) -> Fallible<Dealing> {
        let read = |arena: &Arena, given| {
            let list = arena.need_values(given)?;
            let is_unknown = C::EVERY_PATH && !is_set && any_unknown(arena.items(list));
            Ok((given, list, if is_unknown { None } else { Some(arena.descending(list)?) }))
        };
        let (given, list, numbers) = self.evaluate_as(arrangement.numbers, read)?;
        let keys = match arrangement.into {
            Some(into) => self.items(into)?,
            None => self
                .arena
                .need_record(given)
                .map_err(|problem| problem.at(self.program.span(arrangement.numbers)))?
                .keys(),
        };
        let keys = self.arena.keys(keys)?;
        if keys.len() > list.len() {
            return Err(too_few(keys.len(), list.len())
                .at(self.program.span(arrangement.numbers))
                .help("give a number for each key of `into`"));
        }
        self.work.spend((list.len() * keys.len()) as u64)?;
        let mut minimums: Numbers = smallvec::smallvec![i64::MIN; keys.len()];
        if let Some(node) = arrangement.minimums {
            self.evaluate_as(node, |arena, record| {
                let Datum::Record(fields) = record else {
                    return Err(arena.expected("a record of minimums", record));
                };
                arena.fields(fields).try_for_each(|(key, minimum)| {
                    let at = arena
                        .position(keys, key)
                        .ok_or_else(|| arena.no_such_part(Datum::Record(Fields::new(keys, keys)), key))?;
                    arena.need_whole(minimum).map(|minimum| minimums[at] = minimum)
                })
            })?;
        }
        let (unknown, numbers) = match numbers {
            Some(numbers) => (Vec::new(), numbers),
            None => self
                .calculator()
                .stand_ins(list, &minimums)
                .map_err(|problem| problem.or_at(self.program.span(arrangement.numbers)))?,
        };
        let mut unmet = Numbers::from_slice(&minimums);
        sort_descending(&mut unmet);
        let mut hands = arrangement.swaps.map(|swaps| self.swapped(given, swaps)).transpose()?;
        hands
            .iter_mut()
            .for_each(|hands| hands.retain(|hand| hand.iter().zip(&minimums).all(|(number, least)| number >= least)));
        Ok(Dealing {
            keys,
            minimums,
            values: smallvec::smallvec![Datum::Null; keys.len()],
            numbers,
            unmet,
            unknown,
            hands,
        })
    }

    /// Every way to have the numbers of a record after at most so many swaps, the fewest first.
    fn swapped(&mut self, record: Datum, swaps: NodeId) -> Fallible<Vec<Numbers>> {
        let values = self.arena.items(self.arena.need_values(record)?).iter();
        let mut hands =
            IndexSet::from([values.map(|&value| self.arena.need_whole(value)).collect::<Fallible<Numbers>>()?]);
        let (length, mut from) = (hands[0].len(), 0);
        for _ in 0..self.evaluate_as(swaps, Arena::need_count)?.min(length) {
            let newest = std::mem::replace(&mut from, hands.len())..hands.len();
            for (at, one) in newest.flat_map(|at| (0..length).map(move |one| (at, one))) {
                self.work.spend(20 * one as u64 * length as u64)?;
                for other in 0..one {
                    let mut hand = hands[at].clone();
                    hand.swap(one, other);
                    hands.insert(hand);
                }
            }
        }
        Ok(hands.into_iter().collect())
    }

    /// Gives a key the number that is to be `kept`, or else the highest that fits, unless the player wants another.
    fn deal_to(
        &mut self,
        step: u32,
        dealing: &mut Dealing,
        key: usize,
        kept: Option<i64>,
        may_ask: bool,
    ) -> Fallible<()> {
        if dealing.values[key] != Datum::Null {
            return Ok(());
        }
        let mut at = (0..dealing.numbers.len())
            .find(|&at| kept.map_or_else(|| dealing.fits(key, at), |kept| kept == dealing.numbers[at]))
            .unwrap_or(0);
        self.work.spend((at * dealing.numbers.len()) as u64)?;
        if may_ask && self.client.asks() {
            let mut places: Vec<usize> = (0..dealing.numbers.len()).filter(|&at| dealing.fits(key, at)).collect();
            places.dedup_by_key(|at| dealing.numbers[*at]);
            let options: Vec<_> = places.iter().map(|&at| (Datum::Whole(dealing.numbers[at]), None)).collect();
            let offer = Offer {
                step,
                subject: Some(self.arena.item(dealing.keys, key)),
                options: &options,
                default: places.iter().position(|&place| place == at),
                is_forced: options.len() == 1,
                ..Offer::default()
            };
            if let Decision::Option(chosen) = C::ask(self, &offer)? {
                at = places[chosen];
            }
        }
        dealing.deal(key, at);
        Ok(())
    }
}
