//! Running one step: whether it applies, what it does, and the tests on it.

use super::cache::Cached;
use super::refusal::{because, blame, refuses, refuses_setting};
use super::{Client, Decision, Event, Machine, Offer, Planned, Refusal, Scope, Setting, Stepped, Stop};
use crate::base::problem::{Fallible, Kind, Problem};
use crate::program::{Body, NodeId, Origin, Rounds, Step};
use crate::value::{Arena, Datum};

impl<'p, C: Client> Machine<'p, C> {
    #[inline]
    pub fn step(&mut self, planned: &Planned) -> Stepped {
        let step = self.program.step(planned.step);
        self.work.spent += 2;
        let outer = self.context.place.replace(step.place);
        let scope = Scope::Step(planned.step);
        let value = match step.body {
            Body::Value(value) if step.is_plain && planned.setting.is_none() && !self.client.keeps() => {
                self.watched(scope, |machine| machine.evaluate(value)).map_err(Stop::Fault)
            }
            _ => self.watched(scope, |machine| match planned.setting {
                None => machine.cached(Cached::Step(planned.step), |machine| machine.whole_step(step, planned)),
                Some(_) => machine.whole_step(step, planned),
            }),
        };
        self.finally(value, |machine| machine.context.place = outer)
            .map_err(|stop| if let Stop::Fault(problem) = stop { Stop::Fault(blame(problem, step)) } else { stop })
    }

    fn whole_step(&mut self, step: &'p Step, planned: &Planned) -> Stepped {
        let (program, setting) = (self.program, planned.setting.as_ref());
        if let Some(Setting::Given(value)) = setting {
            return Ok(self.arena.import(value)?);
        }
        if let Some(when) = step.when
            && !self.kept_key_as("when", when, Arena::need_flag)?
        {
            if setting.is_some() {
                let why = || refuses_setting(step, "it is skipped").label(program.span(when), "this is false");
                return self.refuse(step, 0, |_| Ok(why()));
            }
            return Ok(step.otherwise.map_or(Ok(Datum::Null), |otherwise| self.kept_key("otherwise", otherwise))?);
        }
        let value = if let Body::Block(block) = &step.body {
            self.block(planned, block)?
        } else if step.until.is_some() || step.reroll_unless.is_some() {
            self.attempts(step, planned)?
        } else {
            self.rounds(planned.step, setting)?
        };
        let Some(require) = step.require else { return Ok(value) };
        if self.passes(step, require, value)? {
            return Ok(value);
        }
        self.refuse(step, Refusal::WHOLE_STEP, |machine| {
            let never = |message| Problem::new(message).at(program.span(require));
            Ok(match (step.origin, setting) {
                (Origin::Condition, _) => never("no result meets this condition".to_owned()),
                (_, Some(_)) => machine.forbidden(step, value, require),
                _ => never(format!("the requirement of step `{}` is never met", step.name)),
            })
        })
    }

    fn forbidden(&self, step: &Step, value: Datum, test: NodeId) -> Problem {
        refuses(step, &self.arena.borrow(value)).label(self.program.span(test), "this rule forbids it")
    }

    /// Makes the step's value until it passes `until`, and the player or the procedure keeps it.
    #[inline(never)]
    fn attempts(&mut self, step: &'p Step, planned: &Planned) -> Stepped {
        let setting = planned.setting.as_ref();
        let is_fixed = setting.is_some() && (planned.settled || self.is_all_set(step, planned)?);
        let attempt = |machine: &mut Self| {
            let value = machine.rounds(planned.step, setting)?;
            let failed = match (step.until, step.reroll_unless.filter(|_| setting.is_none())) {
                (Some(until), _) if !machine.passes(step, until, value)? => until,
                (_, Some(good))
                    if !machine.passes(step, good, value)? && !machine.player_keeps(planned.step, value)? =>
                {
                    good
                }
                _ => return Ok(Some(value)),
            };
            machine.note(Event::Failed(failed));
            match is_fixed {
                true => machine.refuse(step, Refusal::WHOLE_STEP, |machine| Ok(machine.forbidden(step, value, failed))),
                false => Ok(None),
            }
        };
        let value = if step.inputs.rolls && !is_fixed { C::until(self, attempt)? } else { attempt(self)? };
        let Some(value) = value else {
            let test = self.program.span(step.until.or(step.reroll_unless).unwrap_or_default());
            let message = format!("step `{}` was rolled again and again, and never passed this test", step.name);
            let help = "make the test one that the dice can pass; to go back to earlier steps, use `require`";
            return Err(match setting {
                Some(_) => because(refuses_setting(step, "the rest never passes this test with it").at(test), step)
                    .of_kind(Kind::Refused)
                    .help("set other values"),
                None => because(Problem::new(message).at(test), step).help(help),
            }
            .into());
        };
        Ok(value)
    }

    /// Whether every round of an `each` or `for` is set, so that trying again would change nothing.
    fn is_all_set(&mut self, step: &Step, planned: &Planned) -> Fallible<bool> {
        match (step.rounds, &planned.setting, &step.body) {
            (Rounds::Each(items) | Rounds::For(items), Some(setting), Body::Value(_) | Body::Choice(_))
                if !self.program.node(items).rolls =>
            {
                Ok(setting.parts()?.len() >= self.items(items)?.len())
            }
            _ => Ok(false),
        }
    }

    fn player_keeps(&mut self, step: u32, value: Datum) -> Fallible<bool> {
        if !self.client.asks() {
            return Ok(false);
        }
        let options = [(self.arena.text("Keep it")?, None), (self.arena.text("Roll again")?, None)];
        let offer = Offer { step, options: &options, default: Some(1), rolled: Some(value), ..Offer::default() };
        let keeps = C::ask(self, &offer)? == Decision::Option(0);
        if keeps {
            self.note(Event::Decided(value));
        }
        Ok(keeps)
    }

    /// What the step does in one round.
    #[inline]
    pub(super) fn body(&mut self, index: u32, setting: Option<&Setting>) -> Stepped {
        if self.is_keeping()
            && matches!(self.program.step(index).body, Body::Value(_) | Body::Choice(_) | Body::Arrangement(_))
        {
            return self.kept_body(index, setting);
        }
        self.new_body(index, setting)
    }

    #[inline]
    pub(super) fn new_body(&mut self, index: u32, setting: Option<&Setting>) -> Stepped {
        match (&self.program.step(index).body, setting) {
            (Body::Nothing | Body::Block(_), _) => Ok(Datum::Null),
            (Body::Total(total), _) => Ok(self.total(total)?),
            (Body::Value(value), None) => Ok(self.evaluate(*value)?),
            (Body::Value(_), Some(setting)) => self.replace(index, setting),
            (Body::Choice(choice), _) => self.choose(index, choice, setting),
            (Body::Arrangement(arrangement), _) => self.arrange(index, arrangement, setting),
            (Body::Call(call), _) => self.call_procedure(index, call, setting),
        }
    }

    /// What a setting takes the place of: the value of one round, or that of a loop whose rounds cannot be set.
    pub(super) fn replaced(&mut self, index: u32) -> Stepped {
        let is_loop = matches!(self.program.step(index).rounds, Rounds::Loop(_));
        if is_loop { self.rounds(index, None) } else { self.body(index, None) }
    }

    /// A setting in place of what would be rolled, or of some of its parts.
    #[inline(never)]
    pub(super) fn replace(&mut self, index: u32, setting: &Setting) -> Stepped {
        let step = self.program.step(index);
        setting.check_numbers(step)?;
        self.note(Event::Set);
        let rolled = if let Setting::Parts(_) = setting { self.replaced(index)? } else { Datum::Null };
        let value =
            self.replace_parts(rolled, setting).map_err(|problem| problem.of_kind(Kind::WrongCall).at(step.span))?;
        if setting.is_checked(step, false) {
            self.check_possible(index, setting, value)?;
        }
        Ok(value)
    }

    fn replace_parts(&mut self, rolled: Datum, setting: &Setting) -> Fallible<Datum> {
        let parts = match setting {
            Setting::Whole(value) | Setting::Given(value) => return self.arena.import(value),
            Setting::Parts(parts) => parts,
        };
        let mut values = self.arena.items(self.arena.need_values(rolled)?).to_vec();
        for (name, setting) in parts {
            let key = self.arena.text(name)?;
            let at = match rolled {
                Datum::Record(fields) => self.arena.position(fields.keys(), key),
                _ => super::setting::numbered(name, values.len()),
            };
            let at = at.ok_or_else(|| self.arena.no_such_part(rolled, key))?;
            values[at] = self.replace_parts(values[at], setting)?;
        }
        if let Datum::Record(fields) = rolled {
            self.arena.record(fields.keys(), &values)
        } else {
            self.arena.list(&values).map(Datum::List)
        }
    }
}
