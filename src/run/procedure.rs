//! Running a procedure: its steps in order, starting over when a test fails.

use fixedbitset::FixedBitSet;

use super::{Client, Event, Machine, Patience, Plan, Planned, Refusal, Setting, Stepped, Stop, Stream};
use crate::base::limits;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::program::{Body, Call, HowMany, Operation};
use crate::value::{Datum, Fields, Kept, Mark};

/// Refusals are put into words only after this many, since most runs get past them sooner.
const SILENT_FAILURES: u32 = 16;
/// About what it takes a called procedure to put a refusal into words.
const WORDING_WORK: u64 = 50_000;
/// Arena items that abandoned attempts may leave behind.
const LITTER: usize = 50_000;

#[derive(Default)]
struct Progress {
    /// How often each step has been rolled again, by position. Empty until one has.
    rolls: Vec<u64>,
    failures: u32,
    /// The refusal that got furthest, by its position and then within its step.
    furthest: Option<((usize, u32), Problem)>,
    /// When steps are rolled again on request, the steps that should take the blame for a failed test, so that no other changes.
    rerolled: FixedBitSet,
}

impl Progress {
    /// How far a refusal at this position has to get to be the furthest.
    fn words_from(&self, at: usize) -> Option<u32> {
        match self.furthest {
            Some(((furthest, reached), _)) if at <= furthest => (at == furthest).then_some(reached + 1),
            _ => Some(0),
        }
    }
}

impl<C: Client> Machine<'_, C> {
    /// Makes one item: the answer to the plan's question, or else the record of its steps.
    #[inline]
    pub fn run_item(&mut self, plan: &Plan, item_key: u64) -> Fallible<Datum> {
        self.cache.next_item(self.program, &mut self.arena);
        self.arena.clear();
        (self.item_key, self.work.spent) = (item_key, 0);
        if !plan.steps.is_empty() {
            self.work.limit = limits::WORK + plan.restart_work();
            self.guarded(|machine| machine.run_steps(plan))?;
        }
        let Some(question) = plan.question else { return self.outputs(plan) };
        self.stream = Stream::new(item_key);
        match self.program.operation(question) {
            // Bare dice take less time to roll than to find through `evaluate`.
            Operation::Dice(dice) => self.roll(dice, question).map(Datum::Whole),
            _ => self.guarded(|machine| machine.evaluate(question)),
        }
    }

    pub fn outputs(&mut self, plan: &Plan) -> Fallible<Datum> {
        let (procedure, start) = (&self.program.procedures[plan.procedure], self.arena.pending.len());
        self.arena
            .pending
            .extend(procedure.outputs.iter().map(|&step| self.values[step as usize].unwrap_or(Datum::Null)));
        Ok(Datum::Record(Fields::new(procedure.output_keys, self.arena.collect(start)?)))
    }

    pub(super) fn run_steps(&mut self, plan: &Plan) -> Fallible<()> {
        plan.steps.iter().for_each(|planned| self.values[planned.step as usize] = None);
        let (mut progress, start) = (Progress::default(), (self.arena.mark(), self.work.spent));
        self.complete(plan, &mut progress, start)?;
        for at in plan.rerolls.iter().filter_map(|&step| plan.position(step)) {
            progress.rolls.resize(plan.steps.len(), 0);
            // Far from any count that starting over can reach, so that these dice are new.
            progress.rolls[at] += 1 << 32;
            progress.rerolled.grow_and_insert(at);
            self.clear(plan, plan.dependencies(self.program).following(&progress.rerolled));
        }
        if !plan.rerolls.is_empty() {
            self.work.spent = start.1;
            self.complete(plan, &mut progress, start)?;
        }
        Ok(())
    }

    fn clear(&mut self, plan: &Plan, positions: impl IntoIterator<Item = usize>) {
        positions.into_iter().for_each(|at| self.values[plan.steps[at].step as usize] = None);
        self.note(Event::Cleared);
    }

    /// Runs each step that has no value.
    fn complete(&mut self, plan: &Plan, progress: &mut Progress, start: (Mark, u64)) -> Fallible<()> {
        let (mut at, mut litter, context) = (0, start.0.items + LITTER, self.context);
        let (locals, pending) = (self.locals.len(), self.arena.pending.len());
        self.context.words_from = None;
        while let Some(planned) = plan.steps.get(at) {
            if self.values[planned.step as usize].is_some() {
                at += 1;
                continue;
            }
            self.start_stream(planned.step, progress.rolls.get(at).copied().unwrap_or(0));
            if progress.failures >= SILENT_FAILURES {
                self.context.words_from = progress.words_from(at);
            }
            match self.step(planned) {
                Ok(value) => (self.values[planned.step as usize], at) = (Some(value), at + 1),
                Err(Stop::Fault(problem)) => return Err(problem),
                Err(Stop::Refused(refusal)) => {
                    self.locals.truncate(locals);
                    self.arena.pending.truncate(pending);
                    at = self.start_over(plan, at, refusal, progress, self.work.spent - start.1)?;
                    if self.arena.mark().items > litter {
                        self.sweep(plan, start.0);
                        litter = 2 * self.arena.mark().items + LITTER;
                    }
                }
            }
        }
        self.context = context;
        Ok(())
    }

    /// `rolls` is how often the step has been rolled again.
    #[inline]
    pub(super) fn start_stream(&mut self, step: u32, rolls: u64) {
        let step = self.program.step(step);
        if step.inputs.rolls {
            let own = step.stream.wrapping_add(rolls.wrapping_mul(0xd134_2543_de82_ef95));
            self.stream = Stream::new(Stream::derive(self.item_key, own));
        }
    }

    /// Clears what the failed test at `test` depends on, and gives the position to go on from.
    #[inline(never)]
    fn start_over(
        &mut self,
        plan: &Plan,
        test: usize,
        refusal: Refusal,
        progress: &mut Progress,
        work: u64,
    ) -> Fallible<usize> {
        self.note(Event::StartOver(plan.steps[test].step));
        self.work.spent += 4;
        progress.failures += 1;
        if let Some(problem) = refusal.why {
            if self.is_hopeless(plan, test) {
                return Err(problem);
            }
            if progress.words_from(test).is_some_and(|least| refusal.reached >= least) {
                progress.furthest = Some(((test, refusal.reached), problem));
            }
        }
        if let (true, Some((_, problem))) = (work > plan.restart_work(), &progress.furthest) {
            return Err(problem.clone().note(format!("gave up after {} tries", progress.failures)));
        }
        progress.rolls.resize(plan.steps.len(), 0);
        let dependencies = plan.dependencies(self.program);
        if work < plan.restart_work() / 2 && !progress.rerolled.is_disjoint(&dependencies.sources[test]) {
            let blamed: FixedBitSet = progress.rerolled.intersection(&dependencies.sources[test]).collect();
            blamed.ones().for_each(|at| progress.rolls[at] += 1);
            self.clear(plan, dependencies.following(&blamed));
            return Ok(0);
        }
        let restart = plan.restart(self.program, test);
        restart.rolled.ones().for_each(|at| progress.rolls[at] += 1);
        if progress.rerolled.is_empty() {
            self.clear(plan, restart.cleared.iter().copied());
        } else {
            self.clear(plan, dependencies.following(&restart.rolled));
        }
        self.work.spent += (test - restart.cleared[0]) as u64 / 4;
        Ok(restart.cleared[0])
    }

    /// Whether a step refuses without looking at anything that starting over could change.
    fn is_hopeless(&mut self, plan: &Plan, test: usize) -> bool {
        if self.client.is_stuck() {
            return true;
        }
        let dependencies = plan.dependencies(self.program);
        let step = self.program.step(plan.steps[test].step);
        // A single choice's own chance plays no part in its having no legal option.
        let single = matches!(&step.body, Body::Choice(choice) if matches!(choice.how_many, HowMany::One));
        let only_offers = single
            && !step.inputs_when_set.rolls
            && step.require.is_none()
            && !step.has_rounds()
            && !self.client.asks();
        if dependencies.sources[test].contains(test) && !only_offers {
            return false;
        }
        let values = self.values.clone();
        self.context.words_from = None;
        let outcome = self.quietly(|machine| {
            machine
                .clear(plan, (0..test).filter(|&at| !dependencies.settled[at] && !dependencies.sources[at].is_clear()));
            machine.guarded(|machine| machine.step(&plan.steps[test]))
        });
        self.values = values;
        matches!(outcome, Err(Stop::Refused(_)))
    }

    /// Frees what abandoned attempts left on the arena.
    fn sweep(&mut self, plan: &Plan, mark: Mark) {
        let (steps, mut kept) = (plan.steps.iter().map(|planned| planned.step as usize), Kept::default());
        // Values that share their parts would each get a copy.
        if steps.clone().filter_map(|step| self.values[step]).map(|value| self.arena.size(value)).sum::<u64>()
            > limits::VALUE_SIZE
        {
            return;
        }
        for step in steps {
            self.values[step] = self.values[step].map(|value| self.arena.keep(value, mark, &mut kept));
        }
        self.arena.release_keeping(mark, &mut kept);
    }

    #[inline(never)]
    pub(super) fn call_procedure(&mut self, step: u32, call: &Call, setting: Option<&Setting>) -> Stepped {
        let plan = self.plan_call(call, setting)?;
        self.note(Event::Calling(&plan));
        let outer_key = std::mem::replace(&mut self.item_key, self.stream.word());
        let (stream, name) = (self.stream.clone(), &self.program.step(step).name);
        let record = self.guarded(|machine| machine.nested(name, |machine| C::procedure(machine, &plan)));
        (self.item_key, self.stream) = (outer_key, stream);
        match record {
            // What the user set may suit the called procedure once the caller has set the rest otherwise.
            Err(problem) if problem.kind() == Kind::Refused && setting.is_some() => {
                self.work.spent += WORDING_WORK;
                Err(Stop::Refused(Refusal { reached: 1, why: Some(problem) }))
            }
            Err(problem) => Err(problem.into()),
            Ok(record) => Ok(self.returned(step, None).map(|()| record)?),
        }
    }

    /// `place` is where the observer sees the totals from.
    pub(super) fn returned(&mut self, step: u32, place: Option<u32>) -> Fallible<()> {
        let outer = std::mem::replace(&mut self.context.place, place);
        let seen = C::returned(self, step);
        self.context.place = outer;
        seen
    }

    fn plan_call(&mut self, call: &Call, setting: Option<&Setting>) -> Fallible<Plan> {
        let program = self.program;
        let mut plan = Plan::whole(program, call.procedure);
        self.work.spend(plan.steps.len() as u64)?;
        let mut fix = |step: u32, setting: Setting| {
            program.check_settable(step)?;
            let at = plan.position(step).unwrap_or_default();
            plan.steps[at] = Planned::new(program, step, Some(setting));
            Ok::<(), Problem>(())
        };
        for &(step, node) in &call.settings {
            let value = self.kept_key(format_args!("set.{}", program.step(step).name), node)?;
            if value != Datum::Null {
                self.work.spend(self.arena.size(value))?;
                fix(step, Setting::Whole(self.arena.export(value)))
                    .map_err(|problem| problem.of_kind(Kind::Error).label(program.span(node), "set here"))?;
            }
        }
        for (name, setting) in setting.map(Setting::parts).transpose()?.iter().flat_map(|parts| parts.iter()) {
            fix(program.find_step(call.procedure, name)?, setting.clone())?;
        }

        plan.patience = if setting.is_some() { Patience::Shared } else { Patience::Ordinary };
        Ok(plan)
    }
}
