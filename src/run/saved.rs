//! Going on from a saved result: what was rolled or chosen stands, and all else is worked out again.

use std::fmt::Display;

use super::refusal::{because, refuses};
use super::{Client, Event, Machine, Refusal, Setting, Stepped, Stop};
use crate::base::problem::{Fallible, Problem};
use crate::program::{Body, NodeId, Step};
use crate::value::{Arena, Datum};

/// Something of the open step or round that can be saved.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    Body,
    /// The value of all its rounds together.
    Whole,
    /// Another key that rolls, such as `when`.
    Key(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It comes from new dice or a new setting, so its tests hold as usual.
    New,
    /// A saved roll, which is not tested again.
    Rolled,
    /// Chosen before, or worked out from what is saved. A failed test is only told.
    Settled,
}

impl<C: Client> Machine<'_, C> {
    #[inline]
    pub(super) fn is_keeping(&self) -> bool {
        self.client.keeps() && !self.context.quiet
    }

    /// Works out a key of the open step, unless it rolls and has been saved.
    #[inline]
    pub(super) fn kept_key(&mut self, name: impl Display, node: NodeId) -> Fallible<Datum> {
        if !self.is_keeping() || !self.program.node(node).rolls {
            return self.evaluate(node);
        }
        let name = name.to_string();
        let part = Part::Key(&name);
        if let Some(saved) = C::saved(self, part, false)? {
            return self.arena.import(&saved);
        }
        self.evaluate(node).inspect(|&value| self.note(Event::Made { part, value, is_set: false }))
    }

    #[inline]
    pub(super) fn kept_key_as<T>(
        &mut self,
        name: impl Display,
        node: NodeId,
        read: impl FnOnce(&Arena, Datum) -> Fallible<T>,
    ) -> Fallible<T> {
        let datum = self.kept_key(name, node)?;
        read(&self.arena, datum).map_err(|problem| problem.or_at(self.program.span(node)))
    }

    #[inline(never)]
    pub(super) fn kept_body(&mut self, index: u32, setting: Option<&Setting>) -> Stepped {
        let (step, is_set) = (self.program.step(index), setting.is_some());
        let value = match (C::saved(self, Part::Body, is_set)?, &step.body) {
            (None, _) => self.new_body(index, setting)?,
            // Options that are rolled cannot be had again, to hold a choice against.
            (Some(saved), Body::Choice(_)) if !step.inputs_when_set.rolls => {
                self.new_body(index, Some(&Setting::Given(saved)))?
            }
            (Some(saved), body) => {
                let value = self.arena.import(&saved)?;
                if matches!(body, Body::Arrangement(_)) && !step.inputs_when_set.rolls {
                    self.check_arrangement(index, &Setting::Whole(saved));
                }
                self.note(Event::Chosen(value, super::Manner::Saved));
                return Ok(value);
            }
        };
        self.note(Event::Made { part: Part::Body, value, is_set });
        Ok(value)
    }

    fn check_arrangement(&mut self, index: u32, saved: &Setting) {
        let words_from = self.context.words_from.replace(0);
        let outcome = self.quietly(|machine| machine.guarded(|machine| machine.new_body(index, Some(saved))));
        self.context.words_from = words_from;
        if let Err(Stop::Fault(mut problem) | Stop::Refused(Refusal { why: Some(mut problem), .. })) = outcome {
            problem.0.message = format!("step `{}` cannot arrange its numbers so", self.program.step(index).name);
            self.note(Event::Waived(&problem));
        }
    }

    /// Whether a step's value passes one of its tests, or is let off.
    #[inline]
    pub(super) fn passes(&mut self, step: &Step, test: NodeId, value: Datum) -> Fallible<bool> {
        let standing = if self.is_keeping() { C::standing(self) } else { Standing::New };
        let is_due = step.reroll_unless != Some(test) && !self.program.node(test).rolls;
        if standing == Standing::Rolled || standing == Standing::Settled && !is_due {
            return Ok(true);
        }
        let holds = self.with_locals(&[value], |machine| machine.holds(test))?;
        if !holds && standing == Standing::Settled {
            let problem = match step.body {
                Body::Value(_) | Body::Choice(_) => refuses(step, &self.arena.borrow(value)),
                _ => Problem::new(format!("the requirement of step `{}` is not met", step.name)),
            };
            self.note(Event::Waived(&because(problem.label(self.program.span(test), "this is false"), step)));
        }
        Ok(holds || standing == Standing::Settled)
    }
}
