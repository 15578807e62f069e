//! Totals, and the blocks that carry them from round to round.
//!
//! When every path is followed, a total within a block is worked out only when it is read, and then only the field
//! that is read. A question about one score thus never has to list all six.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::refusal::refuses_setting;
use super::setting::numbered;
use super::{Client, Event, Machine, Planned, Refusal, Setting, Stepped, blame};
use crate::base::limits;
use crate::base::problem::{Fallible, Problem};
use crate::program::{Block, Body, Carried, Change, Rounds, Step, Total};
use crate::value::{Arena, Datum, Fields, Slice};

type Amounts = SmallVec<[Datum; 4]>;

impl<C: Client> Machine<'_, C> {
    pub fn read_step(&mut self, step: u32) -> Fallible<Datum> {
        match (self.values[step as usize], self.program.step(step)) {
            (Some(value), _) => Ok(value),
            (None, Step { body: Body::Total(total), block: Some(_), .. }) if C::EVERY_PATH => {
                limits::with_stack(|| self.total(total))
            }
            _ => Err(C::missing(self, step)),
        }
    }

    /// One field of a step that has not run, if it can be had without the rest.
    pub fn field_of(&mut self, step: u32, key: Datum) -> Fallible<Option<Datum>> {
        let total = match (self.values[step as usize], &self.program.step(step).body) {
            (Some(Datum::Record(fields)), _) => return Ok(self.arena.field(fields, key)),
            (Some(_), _) => return Ok(None),
            (None, Body::Total(total)) => total,
            (None, _) => return C::field(self, step, key),
        };
        let amounts = self.amounts(total)?;
        let fields = |&amount: &Datum| if let Datum::Record(fields) = amount { Some(fields) } else { None };
        let adds = amounts.is_empty() || matches!(total.change, Some((Change::Add, _)));
        let Some(amounts) = amounts
            .iter()
            .filter(|amount| **amount != Datum::Null)
            .map(fields)
            .collect::<Option<Vec<_>>>()
            .filter(|_| adds)
        else {
            return Ok(None);
        };
        let Some(mut field) = limits::with_stack(|| self.field_of(total.previous, key))? else { return Ok(None) };
        for amount in amounts {
            let amount = self.arena.field(amount, key).unwrap_or(Datum::Null);
            field = self.calculator().added(field, amount)?;
        }
        Ok(Some(field))
    }

    pub(super) fn total(&mut self, total: &Total) -> Fallible<Datum> {
        let amounts = self.amounts(total)?;
        let Some((change, source)) = total.change.filter(|_| !amounts.is_empty()) else {
            return self.read_step(total.previous);
        };
        let before = if change == Change::Carry {
            self.values[total.previous as usize]
        } else {
            Some(self.read_step(total.previous)?)
        };
        amounts.into_iter().try_fold(before.unwrap_or(Datum::Null), |before, amount| {
            let after = match change {
                Change::Add => self.calculator().added(before, amount)?,
                Change::Put => self.calculator().replaced(before, amount)?,
                Change::Carry => amount,
            };
            let is_news = total.previous != source && !matches!(self.program.step(source).body, Body::Nothing);
            if is_news && after != before {
                self.note(Event::Changed { amount, total: after });
            }
            Ok(after)
        })
    }

    /// What a total's source has for it.
    fn amounts(&mut self, total: &Total) -> Fallible<Amounts> {
        fn gather(arena: &Arena, source: Datum, key: Datum, amounts: &mut Amounts) -> Fallible<()> {
            match source {
                Datum::Null => {}
                Datum::Record(fields) => amounts.extend(arena.field(fields, key)),
                Datum::List(items) => {
                    return arena.items(items).iter().try_for_each(|&item| gather(arena, item, key, amounts));
                }
                _ => {
                    let problem =
                        Problem::new(format!("expected a record of steps to change, found {}", arena.describe(source)));
                    return Err(problem.help("write it like `{ gold = 100 }`, or `{}` for no change"));
                }
            }
            Ok(())
        }
        let (Some((_, step)), mut amounts) = (total.change, Amounts::new()) else { return Ok(Amounts::new()) };
        let mut source = self.read_step(step)?;
        if let (Rounds::Each(_), Datum::Record(rounds)) = (self.program.step(step).rounds, source) {
            source = Datum::List(rounds.values());
        }
        self.work.spend(if let Datum::List(items) = source { items.len() as u64 } else { 1 })?;
        gather(&self.arena, source, total.key, &mut amounts).map(|()| amounts)
    }

    #[inline(never)]
    pub(super) fn block(&mut self, planned: &Planned, block: &Block) -> Stepped {
        let (index, setting, needed) = (planned.step, planned.setting.as_ref(), planned.needed.as_deref());
        self.note(Event::Attempt(index));
        let items = block.items.map(|items| self.kept_key_as("for", items, Arena::need_keys)).transpose()?;
        let keys = items.filter(|_| block.is_keyed).map(|items| self.arena.keys(items)).transpose()?;
        let series = self.series(index, setting, items.map_or(limits::ROUNDS, Slice::len), keys)?;
        let most = items.map_or(usize::MAX, Slice::len).min(needed.map_or(usize::MAX, |needed| needed.rounds));
        // A state is the totals and then the rounds so far. One path has no need to copy those in every round.
        let played = RefCell::new(Vec::new());
        let state = C::rounds(self, Datum::List(Slice::default()), |machine, state, at| {
            if at >= most {
                return Ok(None);
            }
            let mut state = machine.arena.items(machine.arena.need_values(state)?).to_vec();
            machine.work.spend(2 + state.len() as u64)?;
            block.order.iter().for_each(|&step| machine.values[step as usize] = None);
            for (carried, &left) in block.carried.iter().zip(&state) {
                let key = machine.total_of(carried.last).key;
                let left = if carried.is_sum { machine.arena.record_of(&[key], &[left])? } else { left };
                machine.values[carried.first as usize] = Some(left);
            }
            let key = keys.map_or(Datum::Whole(at as i64 + 1), |keys| machine.arena.item(keys, at));
            let item = items.map(|items| machine.arena.item(items, at));
            let record = machine.with_locals(item.as_slice(), |machine| {
                machine.in_round(&series, key, |machine, setting| machine.block_round(planned, block, setting))
            })?;
            if record == Datum::Null {
                return Ok(None);
            }
            state.resize(state.len().max(block.carried.len()), Datum::Null);
            for (total, carried) in state.iter_mut().zip(&block.carried) {
                if needed.is_none_or(|needed| needed.carried.contains(&carried.last)) {
                    *total = if carried.is_sum { machine.sum(carried)? } else { machine.read_step(carried.last)? };
                }
            }
            if C::EVERY_PATH {
                let read = needed.and_then(|needed| needed.rounds_read.as_ref());
                state.push(if read.is_none_or(|read| read.contains(&(at + 1))) { record } else { Datum::Null })
            } else {
                played.borrow_mut().push(record)
            }
            Ok(Some(Datum::List(machine.arena.list(&state)?)))
        })?;

        let mut values = self.arena.items(self.arena.need_values(state)?).to_vec();
        let rounds = [values.split_off(block.carried.len().min(values.len())), played.into_inner()].concat();
        let parts = setting.map(Setting::parts).transpose()?;
        let mut numbers =
            parts.iter().flat_map(|parts| parts.iter()).filter_map(|(name, _)| numbered(name, limits::ROUNDS));
        if let Some(missed) = numbers.find(|&at| at >= rounds.len() && keys.is_none()) {
            let step = self.program.step(index);
            let why = || refuses_setting(step, &format!("it ends before round {}", missed + 1)).at(step.span);
            return self.refuse(step, Refusal::WHOLE_STEP, |_| Ok(why()));
        }
        let rounds = match keys {
            Some(keys) => self.record_of_first(keys, &rounds)?,
            None => Datum::List(self.arena.list(&rounds)?),
        };
        values.insert(0, rounds);
        Ok(self.record_of_first(block.keys, &values)?)
    }

    fn total_of(&self, step: u32) -> Total {
        let Body::Total(total) = self.program.step(step).body else { unreachable!("a block carries only totals") };
        total
    }

    /// All that a block has added to a total, up to the end of this round.
    fn sum(&mut self, carried: &Carried) -> Fallible<Datum> {
        let earlier =
            |total: &Total| (total.change != Some((Change::Add, carried.first))).then(|| self.total_of(total.previous));
        let mut sum = Datum::Null;
        for total in Vec::from_iter(std::iter::successors(Some(self.total_of(carried.last)), earlier)).iter().rev() {
            for amount in self.amounts(total)? {
                sum = self.calculator().added(sum, amount)?;
            }
        }
        Ok(sum)
    }

    /// A record of as many of the keys as there are values.
    fn record_of_first(&mut self, keys: Slice, values: &[Datum]) -> Fallible<Datum> {
        let keys = self.arena.items(keys)[..values.len()].to_vec();
        self.arena.record_of(&keys, values)
    }

    /// The record of one round, or null if `while` keeps it from being played.
    fn block_round(&mut self, planned: &Planned, block: &Block, setting: Option<&Setting>) -> Stepped {
        let (program, mut settings) = (self.program, Vec::new());
        for (name, setting) in setting.map(Setting::parts).transpose()?.iter().flat_map(|parts| parts.iter()) {
            let step = program.find_among(&block.order, name)?;
            program.check_settable(step)?;
            settings.push((step, setting.clone()));
        }
        let outer_key = std::mem::replace(&mut self.item_key, self.stream.word());
        let mut run = || -> Stepped<bool> {
            for &index in planned.needed.as_ref().map_or(&block.order, |needed| &needed.steps) {
                let step = program.step(index);
                if self.values[index as usize].is_some() || C::EVERY_PATH && matches!(step.body, Body::Total(_)) {
                    continue;
                }
                let setting = settings.iter().find(|(set, _)| *set == index).map(|(_, setting)| setting.clone());
                let inner = Planned::new(program, index, setting);
                self.start_stream(index, 0);
                // Counted on its own, a step's paths that come to the same value go on as one.
                let value = C::until(self, |machine| machine.step(&inner).map(Some))?.unwrap_or(Datum::Null);
                self.values[index as usize] = Some(value);
                if block.condition == Some(index)
                    && !self.arena.need_flag(value).map_err(|problem| blame(problem, step))?
                {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let is_played = run();
        self.item_key = outer_key;
        if !is_played? {
            return Ok(Datum::Null);
        }
        self.returned(planned.step, Some(block.end))?;
        let is_needed = |step: &u32| planned.needed.as_ref().is_none_or(|needed| needed.outputs.contains(step));
        let values =
            block.outputs.iter().map(|step| if is_needed(step) { self.read_step(*step) } else { Ok(Datum::Null) });
        let values = values.collect::<Fallible<Vec<Datum>>>()?;
        Ok(Datum::Record(Fields::new(block.output_keys, self.arena.list(&values)?)))
    }
}
