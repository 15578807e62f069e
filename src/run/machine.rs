//! The state of a run, and the small services that every part of the interpreter uses.

use super::cache::Cache;
use super::{Client, Event, Scope, Stream};
use crate::base::limits;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::work::Work;
use crate::program::builtins::{Calculating, Calculator};
use crate::program::{NodeId, Program};
use crate::value::{Arena, Datum, Slice};

pub struct Machine<'p, C> {
    pub program: &'p Program,
    pub client: C,
    pub arena: Arena,
    /// By step. None until the step has run.
    pub values: Vec<Option<Datum>>,
    /// Innermost last.
    pub locals: Vec<Datum>,
    pub context: Context,
    pub stream: Stream,
    /// What the steps' streams are derived from.
    pub(super) item_key: u64,
    pub work: Work,
    pub(super) cache: Cache,
}

/// What holds for a stretch of a run, and is put back after it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Tables and functions that are being read.
    depth: u32,
    /// Within `maximum`.
    pub at_highest: bool,
    /// That of the step that is running, which says how far on the totals are.
    pub place: Option<u32>,
    /// The observer is told nothing.
    pub(super) quiet: bool,
    /// Wording a refusal is costly, so it is done only for one that has got at least this far.
    pub(super) words_from: Option<u32>,
}

impl<'p, C: Client> Machine<'p, C> {
    #[inline]
    pub fn new(program: &'p Program, client: C) -> Self {
        let mut arena = program.arena.clone();
        arena.floor = arena.mark();
        Self::around(program, client, arena, vec![None; program.steps.len()])
    }

    #[inline]
    pub(super) fn around(program: &'p Program, client: C, arena: Arena, values: Vec<Option<Datum>>) -> Self {
        let (locals, context, cache) = Default::default();
        let (stream, work) = (Stream::new(0), Work::up_to(limits::WORK));
        Self { program, client, arena, values, locals, context, stream, item_key: 0, work, cache }
    }

    #[inline]
    pub fn calculator(&mut self) -> Calculator<'_> {
        Calculator { arena: &mut self.arena, work: &mut self.work }
    }

    /// What a step came to in a run that has finished.
    #[inline]
    pub fn value(&self, step: u32) -> Datum {
        self.values[step as usize].unwrap_or(Datum::Null)
    }

    /// Runs `work`, and if it fails part-way puts back what it had changed, so that the run can go on.
    #[inline]
    pub fn guarded<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let (locals, pending, context) = (self.locals.len(), self.arena.pending.len(), self.context);
        work(self).inspect_err(|_| {
            self.locals.truncate(locals);
            self.arena.pending.truncate(pending);
            self.context = context;
        })
    }

    /// Tidies up and passes a result on. One that is taken apart stays in registers; moving it whole is much slower.
    #[inline]
    pub(super) fn finally<T, E>(&mut self, result: Result<T, E>, tidy: impl FnOnce(&mut Self)) -> Result<T, E> {
        match result {
            Ok(value) => {
                tidy(self);
                Ok(value)
            }
            Err(error) => {
                tidy(self);
                Err(error)
            }
        }
    }

    #[inline]
    pub fn with_locals<T, E>(
        &mut self,
        locals: &[Datum],
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let outside = self.locals.len();
        self.locals.extend(locals.iter().copied());
        let result = work(self);
        self.finally(result, |machine| machine.locals.truncate(outside))
    }

    /// Works out the body of a function or the cell of a table, which may lead back to itself.
    #[inline]
    pub(super) fn nested<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.work.spend(1)?;
        self.context.depth += 1;
        let result = match self.context.depth {
            ..4 => work(self),
            4..=limits::RECURSION => limits::with_stack(|| work(self)),
            _ => Err(too_deep(name)),
        };
        self.finally(result, |machine| machine.context.depth -= 1)
    }

    #[inline(always)]
    pub(super) fn watched<E>(
        &mut self,
        scope: Scope,
        work: impl FnOnce(&mut Self) -> Result<Datum, E>,
    ) -> Result<Datum, E> {
        let is_watched = !self.context.quiet;
        if is_watched {
            C::open(self, scope);
        }
        let result = work(self);
        let value = result.as_ref().ok().copied();
        self.finally(result, |machine| {
            if is_watched {
                C::close(machine, value);
            }
        })
    }

    #[inline]
    pub(super) fn note(&mut self, event: Event) {
        if !self.context.quiet {
            C::note(self, event);
        }
    }

    #[inline]
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.context.quiet, true);
        let result = work(self);
        self.context.quiet = before;
        result
    }

    /// Works out a node and reads it as one kind of value, blaming that node if it is another.
    #[inline]
    pub fn evaluate_as<T>(&mut self, node: NodeId, read: impl FnOnce(&Arena, Datum) -> Fallible<T>) -> Fallible<T> {
        let datum = self.evaluate(node)?;
        read(&self.arena, datum).map_err(|problem| problem.or_at(self.program.span(node)))
    }

    #[inline]
    pub fn holds(&mut self, condition: NodeId) -> Fallible<bool> {
        self.evaluate_as(condition, Arena::need_flag)
    }

    /// The items of a list, or the keys of a record.
    #[inline]
    pub fn items(&mut self, node: NodeId) -> Fallible<Slice> {
        self.evaluate_as(node, Arena::need_keys)
    }
}

impl<C: Client> Calculating for Machine<'_, C> {
    fn calculator(&mut self) -> Calculator<'_> {
        Machine::calculator(self)
    }
}

#[cold]
fn too_deep(name: &str) -> Problem {
    let problem = Problem::new(format!("`{name}` is nested more than {} deep", limits::RECURSION));
    problem.of_kind(Kind::TooMuchWork).help("a table or function that leads back to itself needs a likely way out")
}
