//! Doing a step more than once: for each item of a list, or in a loop.

use std::borrow::Cow;

use super::setting::numbered;
use super::{Client, Event, Machine, Part, Planned, Scope, Setting, Stepped, Stream};
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::{limits, text};
use crate::program::{Loop, Rounds};
use crate::value::{Arena, Datum, Fields, Slice, stable_hash};

/// What the rounds of one step share.
pub(super) struct Series<'s> {
    step: u32,
    /// What each round's stream is derived from, if the step rolls.
    key: Option<u64>,
    settings: Option<Cow<'s, [(String, Setting)]>>,
}

impl<C: Client> Machine<'_, C> {
    pub(super) fn rounds(&mut self, index: u32, setting: Option<&Setting>) -> Stepped {
        let step = self.program.step(index);
        self.note(Event::Attempt(index));
        if self.is_keeping()
            && let Some(whole) = C::saved(self, Part::Whole, setting.is_some())?
        {
            return Ok(self.arena.import(&whole)?);
        }
        match (step.rounds, setting) {
            (Rounds::Once, _) => self.body(index, setting),
            (Rounds::Each(items), _) => {
                let items = self.kept_key_as("each", items, Arena::need_keys)?;
                let keys = self.arena.keys(items).map_err(|problem| problem.at(step.span))?;
                Ok(Datum::Record(Fields::new(keys, self.each_round(index, setting, items, Some(keys))?)))
            }
            (Rounds::For(items), _) => {
                let items = self.kept_key_as("for", items, Arena::need_keys)?;
                self.each_round(index, setting, items, None).map(Datum::List)
            }
            (Rounds::Loop(_), Some(setting)) if !step.has_rounds() => {
                let value = self.replace(index, setting)?;
                self.note(Event::Made { part: Part::Whole, value, is_set: true });
                Ok(value)
            }
            (Rounds::Loop(parts), _) => self.carry(index, setting, parts),
        }
    }

    fn each_round(
        &mut self,
        step: u32,
        setting: Option<&Setting>,
        items: Slice,
        keys: Option<Slice>,
    ) -> Stepped<Slice> {
        let (series, start) = (self.series(step, setting, items.len(), keys)?, self.arena.pending.len());
        self.work.spend(items.len() as u64)?;
        self.arena.check_length(items.len())?;
        for index in 0..items.len() {
            let key = keys.map_or(Datum::Whole(index as i64 + 1), |keys| self.arena.item(keys, index));
            let value = match if C::EVERY_PATH && keys.is_some() { C::field(self, step, key)? } else { None } {
                Some(value) => value,
                None => self.with_locals(&[self.arena.item(items, index)], |machine| machine.round(&series, key))?,
            };
            self.arena.pending.push(value);
        }
        Ok(self.arena.collect(start)?)
    }

    /// The keys and the items of an `each` step, unless it is skipped.
    pub fn round_keys(&mut self, planned: &Planned) -> Fallible<Option<(Slice, Slice)>> {
        let step = self.program.step(planned.step);
        self.context.place = Some(step.place);
        let Rounds::Each(items) = step.rounds else { return Ok(None) };
        if !step.when.map_or(Ok(true), |when| self.holds(when))? {
            return Ok(None);
        }
        let items = self.items(items)?;
        Ok(Some((self.arena.keys(items)?, items)))
    }

    /// One field of an `each` step on its own, or `None` if the step has no such field this time.
    pub fn one_round(&mut self, planned: &Planned, key: Datum) -> Fallible<Option<Datum>> {
        let Some((keys, items)) = self.round_keys(planned)? else { return Ok(None) };
        let series = self.series(planned.step, planned.setting.as_ref(), items.len(), Some(keys))?;
        let Some(at) = self.arena.position(keys, key) else { return Ok(None) };
        Ok(Some(self.with_locals(&[self.arena.item(items, at)], |machine| machine.round(&series, key))?))
    }

    /// An error unless each part of the setting names a round.
    #[inline]
    pub(super) fn series<'s>(
        &mut self,
        index: u32,
        setting: Option<&'s Setting>,
        count: usize,
        keys: Option<Slice>,
    ) -> Fallible<Series<'s>> {
        let (step, settings) = (self.program.step(index), setting.map(Setting::parts).transpose()?);
        for (name, _) in settings.iter().flat_map(|settings| settings.iter()) {
            let names =
                || keys.iter().flat_map(|&keys| self.arena.items(keys)).filter_map(|&key| self.arena.as_str(key));
            let is_number = keys.is_none() && name.parse::<u64>().is_ok();
            let is_known = match is_number {
                true => numbered(name, count).is_some(),
                false => self.program.inner_steps(step).is_some() || names().any(|known| text::same(known, name)),
            };
            if !is_known {
                let problem = Problem::new(format!("step `{}` has no part `{name}` to set", step.name));
                let help = format!("its parts are numbered from 1 to {count}");
                return Err(problem.of_kind(Kind::WrongCall).suggest(name, names()).or_help(help));
            }
        }
        Ok(Series { step: index, key: step.inputs.rolls.then(|| self.stream.word()), settings })
    }

    #[inline]
    fn round(&mut self, series: &Series, key: Datum) -> Stepped {
        self.in_round(series, key, |machine, setting| machine.body(series.step, setting))
    }

    /// Each round has dice of its own, so that adding or setting one leaves the others as they were.
    #[inline(always)]
    pub(super) fn in_round(
        &mut self,
        series: &Series,
        key: Datum,
        work: impl FnOnce(&mut Self, Option<&Setting>) -> Stepped,
    ) -> Stepped {
        self.work.spend(0)?;
        let outer = self.stream.clone();
        if let Some(base) = series.key {
            let own = match key {
                Datum::Whole(number) => number as u64,
                Datum::Symbol(name) => self.arena.symbols.lower_hash(name),
                _ => stable_hash(&text::lower(self.arena.as_str(key).unwrap_or_default())),
            };
            self.stream = Stream::new(Stream::derive(base, own));
        }
        let setting = series.settings.as_ref().and_then(|parts| self.round_setting(series.step, key, parts));
        let value = self.watched(Scope::Round(key), |machine| work(machine, setting.as_ref()));
        drop(setting);
        self.finally(value, |machine| machine.stream = outer)
    }

    #[inline(never)]
    fn round_setting(&self, step: u32, key: Datum, parts: &[(String, Setting)]) -> Option<Setting> {
        let name = self.arena.export(key).to_string();
        let own = parts.iter().find(|(part, _)| text::same(part, &name)).map(|(_, setting)| setting.clone());
        let Some(inner) = self.program.inner_steps(self.program.step(step)) else { return own };
        // `members.class` is for every member, and `members.2.class` for one.
        let is_step = |part: &str| {
            part.parse::<u64>().is_err() && (!key.is_text() || self.program.find_among(inner, part).is_ok())
        };
        let shared = Setting::Parts(parts.iter().filter(|(part, _)| is_step(part)).cloned().collect());
        Some(own.into_iter().fold(shared, Setting::with))
    }

    #[inline(never)]
    fn carry(&mut self, step: u32, setting: Option<&Setting>, parts: Loop) -> Stepped {
        let start = self.kept_key("start", parts.start)?;
        let items = parts.items.map(|items| self.kept_key_as("for", items, Arena::need_keys)).transpose()?;
        let series = self.series(step, setting, items.map_or(limits::ROUNDS, Slice::len), None)?;
        C::rounds(self, start, |machine, state, index| {
            if items.is_some_and(|items| index >= items.len()) {
                return Ok(None);
            }
            machine.work.spend(2)?;
            let locals = [state, items.map_or(state, |items| machine.arena.item(items, index))];
            machine.with_locals(&locals[..1 + usize::from(items.is_some())], |machine| {
                let goes_on =
                    |condition| machine.kept_key_as(format_args!("while.{}", index + 1), condition, Arena::need_flag);
                if !parts.condition.map_or(Ok(true), goes_on)? {
                    return Ok(None);
                }
                let result = machine.round(&series, Datum::Whole(index as i64 + 1))?;
                let next = machine.with_locals(&[result], |machine| {
                    machine.kept_key(format_args!("next.{}", index + 1), parts.next)
                })?;
                machine.note(Event::Carried(next));
                Ok(Some(next))
            })
        })
    }
}
