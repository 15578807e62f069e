//! Counting through the steps of a procedure.
//!
//! A state holds what has been counted and can still be read, so states merge as values fall out of use. While its
//! values hold unknowns, its chance is shared among the regions of their pool that lead to it.

use std::rc::Rc;

use dashu_int::UBig;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counter::{Counter, Counting, Outcomes};
use super::distribution::{Distribution, Tally, too_many};
use super::needed;
use super::reading::{Asked, Readings};
use super::regions::{NO_POOL, RegionId};
use super::tasks::Task;
use super::verdicts::{Done, Id, Judge, Verdict};
use crate::base::problem::{Fact, Fallible, Kind};
use crate::base::work::Work;
use crate::program::{Operation, Program};
use crate::run::Plan;
use crate::value::Value;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    agenda: Id,
    /// All of the pool that its unknowns follow from.
    pool: RegionId,
    /// In order of task.
    done: Vec<Done>,
}

type Shares = Vec<(RegionId, UBig)>;

struct Walk<'w, 'p> {
    judge: Judge<'w, 'p>,
    /// Each is a task, and the agenda that is left after it.
    agendas: IndexSet<(Id, Id), FxBuildHasher>,
    /// The steps that can still be read, by the agenda and the tasks that are done.
    live: FxHashMap<(Id, Vec<Id>), Rc<FixedBitSet>>,
    /// The agendas with any step that is ready put first, by the tasks that are done and whether each holds an unknown.
    hastened: FxHashMap<(Id, Vec<(Id, bool)>), Id>,
    /// What the weights of this round's states are out of.
    total: UBig,
    next_states: IndexSet<State, FxBuildHasher>,
    next: Tally<(Id, RegionId)>,
    answers: Tally<Option<Value>>,
}

/// The odds of what is asked, given that all the plan's tests pass. The total is 0 if they never do.
pub fn count(program: &Program, plan: &Plan, asked: Asked, depth: usize, work: &mut Work) -> Fallible<Outcomes> {
    let mut machine = Counter::machine(program, depth, work.limit);
    machine.work = *work;
    let outcomes = count_on(&mut machine, plan, asked);
    *work = machine.work;
    outcomes
}

fn count_on(machine: &mut Counting, plan: &Plan, asked: Asked) -> Fallible<Outcomes> {
    let program = machine.program;
    if let (Asked::Expression(question), true) = (asked, plan.steps.is_empty()) {
        if let Operation::Dice(dice) = program.operation(question) {
            return machine.count_dice(dice);
        }
        let outcomes = machine.odds_of(question)?;
        machine.client = Counter::default();
        return Ok(Rc::unwrap_or_clone(outcomes));
    }
    let readings = Readings::new(program, plan, asked);
    let plan = needed::trimmed(program, plan, &readings);
    let (agendas, live, hastened, next_states) = Default::default();
    let judge = Judge::new(machine, &plan, asked, &readings);
    Walk { judge, agendas, live, hastened, total: UBig::ONE, next_states, next: Tally::new(), answers: Tally::new() }
        .finish(&plan)
}

impl Walk<'_, '_> {
    fn finish(mut self, plan: &Plan) -> Fallible<Outcomes> {
        let program = self.judge.machine.program;
        let tests =
            plan.steps.iter().filter(|planned| planned.is_test(program)).map(|planned| Task::Step(planned.step));
        let agenda = [Task::Question].into_iter().chain(tests.rev()).fold(0, |rest, task| {
            let task = self.judge.task_id(task);
            self.agendas.insert_full((task, rest)).0 as Id
        });
        let mut states = IndexSet::from_iter([State { agenda, pool: NO_POOL, done: Vec::new() }]);
        let mut weights = Distribution::certain((0, NO_POOL));
        while !weights.outcomes.is_empty() {
            self.total = weights.total;
            let mut outcomes = weights.outcomes.into_iter().peekable();
            for (id, state) in (0..).zip(&states) {
                let own = std::iter::from_fn(|| outcomes.next_if(|((other, _), _)| *other == id));
                let advanced = self.advance(state, own.map(|((_, region), weight)| (region, weight)).collect());
                advanced.map_err(|problem| match self.judge.last_step {
                    Some(step) if problem.kind() == Kind::TooMuchWork => problem.about(Fact::Uncounted(step)),
                    _ => problem,
                })?;
            }
            states = std::mem::take(&mut self.next_states);
            weights = std::mem::replace(&mut self.next, Tally::new()).finish();
        }
        Ok(self.answers.finish())
    }

    /// Counts a state's next task, or else the first thing that it turns out to need.
    fn advance(&mut self, state: &State, shares: Shares) -> Fallible<()> {
        let mut pending = vec![(self.agenda_of(state), shares)];
        while let Some((agenda, shares)) = pending.pop() {
            let (task, rest) = self.agendas[agenda as usize];
            if state.done.iter().any(|&(done, _)| done == task) {
                pending.push((rest, shares));
                continue;
            }
            let (pool, verdicts) = match *self.judge.task(task) {
                Task::Pool(_, pool) => (pool, self.leave_unrolled(state, task, pool, shares)?),
                _ => (state.pool, self.verdicts(state, task, state.pool, shares)?),
            };
            for (verdict, shares) in verdicts {
                match verdict {
                    Verdict::Counted(outcomes) => self.pass_on(&state.done, (task, rest), pool, &shares, &outcomes)?,
                    Verdict::Needs(needed) => {
                        // A pool takes the place of a field. One that has to wait is asked for again, if none is open by then.
                        let waits = match (self.judge.task(task), self.judge.task(needed)) {
                            (Task::Pool(..), _) | (Task::Field(..) | Task::Tested(_), Task::Pool(..)) => rest,
                            _ => agenda,
                        };
                        pending.push((self.agendas.insert_full((needed, waits)).0 as Id, shares));
                    }
                    Verdict::Looked(_) => unreachable!("the regions have been divided"),
                }
            }
        }
        Ok(())
    }

    fn agenda_of(&mut self, state: &State) -> Id {
        let key = (
            state.agenda,
            Vec::from_iter(state.done.iter().map(|&(task, value)| (task, self.judge.holds_unknown(value)))),
        );
        if let Some(&agenda) = self.hastened.get(&key) {
            return agenda;
        }
        let done = Vec::from_iter(key.1.iter().map(|&(task, _)| task));
        let plain = Vec::from_iter(key.1.iter().filter(|(_, is_unknown)| !is_unknown).map(|&(task, _)| task));
        let live = self.live(state.agenda, done.clone());
        let ready = self.judge.ready(&live, &done, &plain);
        let agenda = ready.map_or(state.agenda, |task| self.agendas.insert_full((task, state.agenda)).0 as Id);
        *self.hastened.entry(key).or_insert(agenda)
    }

    /// Divides the regions until the task has no more to look at in any part.
    fn verdicts(
        &mut self,
        state: &State,
        task: Id,
        pool: RegionId,
        shares: Shares,
    ) -> Fallible<Vec<(Verdict, Shares)>> {
        let (mut pending, mut verdicts) = (vec![(pool, shares)], Vec::new());
        while let Some((seen, shares)) = pending.pop() {
            let look = match self.judge.verdict(task, &state.done, seen, seen == pool)? {
                Verdict::Looked(look) => look,
                verdict => {
                    verdicts.push((verdict, shares));
                    continue;
                }
            };
            let machine = &mut *self.judge.machine;
            machine.work.spend((look.groups.len() * (4 + 2 * shares.len())) as u64)?;
            for &group in &look.groups {
                let mut narrowed =
                    |region| machine.client.demand.regions.narrowed(region, look.roll, group, &mut machine.work);
                let mut part = Shares::new();
                for (region, weight) in &shares {
                    part.extend(narrowed(*region)?.map(|region| (region, weight.clone())));
                }
                if !part.is_empty() {
                    pending.extend(narrowed(seen)?.map(|seen| (seen, part)));
                }
            }
        }
        Ok(verdicts)
    }

    /// Shares a state's chance among the regions of a new pool. Those that its step would roll again get none.
    fn leave_unrolled(
        &mut self,
        state: &State,
        task: Id,
        pool: RegionId,
        shares: Shares,
    ) -> Fallible<Vec<(Verdict, Shares)>> {
        let whole = self.judge.machine.client.demand.regions.total(pool);
        let (mut kept, mut total) = (Shares::new(), whole.clone());
        for (verdict, part) in self.verdicts(state, task, pool, vec![(pool, UBig::ONE)])? {
            match verdict {
                Verdict::Counted(counted)
                    if counted.outcomes.iter().any(|&(value, _)| self.judge.value(value).is_none()) =>
                {
                    total -= self.weigh(&part)?
                }
                Verdict::Counted(_) => kept.extend(part.into_iter().map(|(region, _)| (region, shares[0].1.clone()))),
                needs => return Ok(vec![(needs, shares)]),
            }
        }
        // If none is kept, a real run will say so.
        if kept.is_empty() {
            return Err(too_many());
        }
        let value = self.judge.machine.client.demand.regions.pool(pool).value.clone();
        let outcomes = Distribution { outcomes: vec![(self.judge.value_id(Some(value))?, whole)], total };
        Ok(vec![(Verdict::Counted(Rc::new(outcomes)), kept)])
    }

    /// The weight of some shares, out of their pool's total.
    fn weigh(&mut self, shares: &Shares) -> Fallible<UBig> {
        let machine = &mut *self.judge.machine;
        shares.iter().try_fold(UBig::ZERO, |sum, (region, weight)| {
            machine.work.spend_on(1, weight)?;
            Ok(sum + weight * machine.client.demand.regions.weight(*region, &mut machine.work)?)
        })
    }

    /// Makes a state or an answer of each outcome of a task.
    fn pass_on(
        &mut self,
        done: &[Done],
        (id, agenda): (Id, Id),
        pool: RegionId,
        shares: &Shares,
        outcomes: &Distribution<Id>,
    ) -> Fallible<()> {
        let (live, task) =
            (self.live(agenda, done.iter().map(|&(task, _)| task).chain([id]).collect()), self.judge.task(id).clone());
        let is_kept = |other: &Task| {
            other
                .step()
                .is_some_and(|step| live[step as usize] && (*other == Task::Step(step) || task != Task::Step(step)))
        };
        let done: Vec<Done> = done.iter().copied().filter(|&(done, _)| is_kept(self.judge.task(done))).collect();
        let (place, over) = (done.partition_point(|&(done, _)| done < id), &self.total * &outcomes.total);
        // The same chance with the regions added up, for where no unknown is left.
        let mut summed = None;
        for (value, further) in &outcomes.outcomes {
            self.judge.machine.work.spend(20 + 2 * done.len() as u64)?;
            let mut state = State { agenda, pool, done: done.clone() };
            if is_kept(&task) {
                state.done.insert(place, (id, *value));
            }
            let is_refused = matches!(task, Task::Step(_)) && self.judge.value(*value).is_none();
            if !is_refused
                && task != Task::Question
                && state.done.iter().any(|&(_, value)| self.judge.holds_unknown(value))
            {
                let state = self.next_states.insert_full(state).0 as Id;
                let work = &mut self.judge.machine.work;
                for (region, weight) in shares {
                    self.next.add(Some((state, *region)), weight * further, &over, work)?;
                }
                continue;
            }
            let (weight, over) = match &summed {
                Some(summed) => summed,
                None => {
                    summed.insert((self.weigh(shares)?, &over * self.judge.machine.client.demand.regions.total(pool)))
                }
            };
            let (value, weight) = (self.judge.value(*value).cloned(), weight * further);
            let work = &mut self.judge.machine.work;
            match task {
                Task::Question => self.answers.add(Some(value), weight, over, work)?,
                _ if is_refused => self.answers.add(None, weight, over, work)?,
                _ => {
                    let state = self.next_states.insert_full(State { pool: NO_POOL, ..state }).0 as Id;
                    self.next.add(Some((state, NO_POOL)), weight, over, work)?;
                }
            }
        }
        Ok(())
    }

    /// The steps that can still be read once some tasks are done.
    fn live(&mut self, agenda: Id, done: Vec<Id>) -> Rc<FixedBitSet> {
        let (judge, agendas) = (&mut self.judge, &self.agendas);
        let live = self.live.entry((agenda, done)).or_insert_with_key(|(_, done)| {
            // The question is the first agenda, and what is left after it.
            let left = std::iter::successors(Some(agenda), |&agenda| (agenda > 0).then(|| agendas[agenda as usize].1));
            Rc::new(judge.live(left.map(|agenda| agendas[agenda as usize].0), done))
        });
        live.clone()
    }
}
